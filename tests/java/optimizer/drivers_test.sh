# shellcheck shell=bash
# A method that is seldom called gets a hot body if the library spends long on its lambdas, and the next run uses it.
options=(-XX:CompileThreshold=200 -XX:-UseShippedCode '-XX:CompileCommand=compileonly,optimizer.Reports::with*')
expect_status 0 java -Xint optimizer.Reports
mv stdout expected
for run in first second; do
    expect_status 0 java "${options[@]}" -XX:+FinishCompilation "-Xlog:jit*:file=$run" optimizer.Reports
    diff expected stdout || fail "the $run run differs from the interpreter"
done
expect_line first 'hot .*Reports\.withLambdas'
expect_no_line first 'Reports\.withoutLambdas'
expect_line second 'hot .*Reports\.withLambdas.* cached'
