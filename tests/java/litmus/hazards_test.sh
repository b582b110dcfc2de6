# shellcheck shell=bash
# GCC keeps Java's memory model only because of the barriers and options that it is given. HAZARDS picks some.
# modes: hot jit
read -ra hazards <<<"${HAZARDS:-repeatedLoad sunkStore hoistedLoad bufferedStore libraryCopy mixedTypes registersAcrossExit}"

# shellcheck disable=SC2016
expect_status 0 java --add-exports java.base/jdk.internal.misc=ALL-UNNAMED -XX:-UsePersistentCache '-Xlog:jit*:file=log' \
    '-XX:CompileCommand=compileonly,litmus.Hazards$Compiled::*' '-XX:CompileCommand=dontinline,*::exitsOnce' \
    litmus.Hazards "${hazards[@]}"
expect_line log 'Hazards.Compiled.* fresh'
expect_no_line log 'libgccjit failed'
