# shellcheck shell=bash
# A method that is seldom called gets a hot body if the library spends long on its lambdas.
expect_status 0 java -Xint optimizer.Reports
mv stdout expected
expect_status 0 java -XX:CompileThreshold=200 -XX:-UseShippedCode -XX:+FinishCompilation '-Xlog:jit*:file=compiled' \
    '-XX:CompileCommand=compileonly,optimizer.Reports::with*' optimizer.Reports
diff expected stdout || fail "compiled code differs from the interpreter"
expect_line compiled 'hot .*Reports\.withLambdas'
expect_no_line compiled 'Reports\.withoutLambdas'
