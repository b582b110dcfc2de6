# shellcheck shell=bash
# The guesses that loops make about arrays are made, and give the interpreter's results when they fail.
expect_status 0 java -Xint optimizer.Elements
mv stdout expected
expect_status 0 java -Xbatch -XX:CompileThreshold=200 -XX:-TieredCompilation -XX:DumpCodeCache=dump \
    '-XX:CompileCommand=compileonly,optimizer.Elements::lambda*' optimizer.Elements
diff expected stdout || fail "compiled code differs from the interpreter"
cat dump/*.txt >bodies
for sign in 'GUARD .*\(OVERLAP\)' 'GUARD .*\(AHEAD\)' 'GUARD .*\(PREDICATE_ARM\)' 'GUARD .*\(EARLY\)' 'cmov' \
    STORE_IF 'BRANCH v[0-9]+ < 4096' 'MUL v[0-9]+ 923521'; do
    expect_line bodies "$sign"
done
