# shellcheck shell=bash source=tests/java/cache/cache.sh
# A cached body that waits for a class serves as soon as it can.
source "$HERE/cache.sh"

options=(-XX:StitchThreshold=0 -XX:-UseShippedCode -XX:LingerSeconds=0 '-XX:CompileCommand=exclude,cache.Waiter::main')
expect_status 0 java "${options[@]}" -Xbatch -XX:+FinishCompilation cache.Waiter 100 Shape
await_worker
expect_status 0 java "${options[@]}" '-Xlog:jit*,codecache,class+load' cache.Waiter 40000 Square
expect_line stdout "^$(java -Xint cache.Waiter 40000 Square)\$"

# It does not wait for a class that only follows its long loop.
sed '/cache\.Waiter.Report source/q' stdout >before_report
expect_line before_report 'Waiter\.sumAndReport.* cached'

# It is tried again while its replacement is asked for, and then no worker is needed.
expect_line stdout ' 1 misses: needs what this run did not load'
expect_line stdout 'Waiter\.step.* cached'
expect_no_line stdout 'Starting the worker'

# Of the facts that have held, it keeps those that can still break.
expect_line stdout 'Waiter\.sidesOf.* cached'
expect_line stdout 'Waiter\.sidesOf.* a new class overrides a method'

# The time that it waited is no reason to start a worker, though many such waits add up to more than one is worth.
options+=('-XX:CompileCommand=compileonly,cache.Rewaiter*::applyAsInt')
expect_status 0 java "${options[@]}" -Xbatch -XX:+FinishCompilation cache.Rewaiter 1 100
await_worker
expect_status 0 java "${options[@]}" '-Xlog:jit*' cache.Rewaiter 30 60000
(($(grep -c 'applyAsInt.* cached' stdout) == 30)) || fail "a cached body was not used in every loader"
expect_no_line stdout 'Starting the worker'
