read_report() { expect_status 0 /usr/bin/python3 "$HERE/data/read_report.py" "$@"; }

name='</script><img src=x onerror=alert(1)>'
expect_status 0 java -Xbatch -Xmn8m -XX:HtmlReport=busy.html inspect.Busy "$name"
read_report busy.html 'busy.churn'
grep -qxF "title: inspect.Busy $name" stdout || fail 'the command line did not stay text'
grep -qxF "thread: $name" stdout || fail "the thread's name did not stay text"
expect_line stdout '^images: 0$'
expect_line stdout '^hottest: Busy.(churn|lambda)'
expect_line stdout '^most direct bytes: 31[0-9]{5}$'
expect_line stdout '^pauses: [1-9]'
expect_line stdout '^opened: inspect.Busy'
expect_line stdout '^Bytecode: .*[a-z]load'
expect_line stdout '^IR: '
expect_line stdout '^libgccjit: '
expect_line stdout '^Assembly: .*mov'
expect_line stdout '^views marked: [2-9]$'
expect_line stdout '^errors: \[\]$'

expect_status 0 "$JAVA_HOME/bin/javac" -J-XX:HtmlReport=javac.html -J-XX:+FinishCompilation -J-XX:CompileThreshold=20000 \
    -d classes "$HERE/Busy.java"
read_report javac.html 'String.charAt'
expect_line stdout '^Assembly: '
expect_line stdout '^errors: \[\]$'
