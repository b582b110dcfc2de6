# shellcheck shell=bash source=tests/java/cache/cache.sh
# A cached body does not wait for a class that only a later caller brought to a method that it inlines.
source "$HERE/cache.sh"

options=(-XX:StitchThreshold=0 -XX:-UseShippedCode -XX:LingerSeconds=0 '-XX:CompileCommand=exclude,cache.Phases::main')
expect_status 0 java "${options[@]}" -XX:+FinishCompilation cache.Phases
await_worker
expect_status 0 java "${options[@]}" '-Xlog:jit*,class+load' "-XX:DumpCodeCache=$PWD/code" cache.Phases
expect_line stdout '^50005$'

sed '/cache\.Phases.Square source/q' stdout >first_phase
expect_line first_phase 'Phases\.first.* cached'

# The later caller still has that class's method in line.
cat code/*Phases.second.txt >second
expect_line second 'Square\.sides.* inlined$'
