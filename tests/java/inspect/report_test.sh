read_report() { expect_status 0 /usr/bin/python3 "$HERE/data/read_report.py" "$@"; }

name='</script><img src=x onerror=alert(1)>'
expect_status 0 java -Xbatch -Xmn8m '-XX:CompileCommand=dontinline,*onerror*::*' \
    -XX:HtmlReport=busy.html -XX:SourcePath="$HERE/.." \
    --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED inspect.Busy "$name"
read_report busy.html 'busy.churn(' imul 'onerror' ldc
grep -qxF "title: inspect.Busy $name" stdout || fail 'the command line did not stay text'
grep -qxF "thread: $name" stdout || fail "the thread's name did not stay text"
expect_line stdout '^images: 0$'
expect_line stdout '^hottest: Busy.(churn|lambda)'
expect_line stdout '^most direct bytes: 31[0-9]{5}$'
expect_line stdout '^pauses: [1-9]'
expect_line stdout '^opened: inspect.Busy'
expect_line stdout '^timed lines: [1-9]'
expect_line stdout '^Source marks: +[0-9]+ +seed = seed \* 31 \+ i;$'
expect_line stdout '^Bytecode marks: +[0-9]+: imul$'
expect_line stdout '^IR marks: .*(MUL|SHL)'
expect_line stdout '^libgccjit marks: .*(31|<<)'
expect_line stdout '^Assembly marks: 0x.* (imul|shl|sub|lea) '
grep -qF "opened: <.script><img src=x onerror=alert(1)>.\"'&amp?%s" stdout || fail "a method's name did not stay text"
grep -qF "\"$name\"" stdout || fail 'a constant did not stay text'
expect_line stdout '^errors: \[\]$'

expect_status 0 "$JAVA_HOME/bin/javac" -J-XX:HtmlReport=javac.html -J-Xbatch \
    '-J-XX:CompileCommand=compileonly,java.lang.String*::*' -d classes "$HERE/Subject.java"
read_report javac.html 'String.charAt(' invokevirtual
expect_line stdout '^opened: java\.lang\.String\.charAt'
expect_line stdout '^Inlining marks: .*isLatin1'
expect_line stdout '^Assembly marks: '
expect_line stdout '^errors: \[\]$'
