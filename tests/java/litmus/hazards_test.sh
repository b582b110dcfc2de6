# shellcheck shell=bash
# GCC keeps Java's memory model only because of the barriers and options that it is given. HAZARDS picks some.
# modes: hot jit
all='repeatedLoad sunkStore hoistedLoad bufferedStore libraryCopy mixedTypes registersAcrossExit'
all+=' registersBeforePrologue spilledLoad spilledElement'
read -ra hazards <<<"${HAZARDS:-$all}"

# shellcheck disable=SC2016
expect_status 0 java --add-exports java.base/jdk.internal.misc=ALL-UNNAMED -XX:-UsePersistentCache \
    '-XX:CompileCommand=compileonly,litmus.Hazards$Compiled::*' '-XX:CompileCommand=dontinline,*::exits*' \
    '-XX:CompileCommand=dontinline,*::opaque' '-Xlog:jit*:file=log' litmus.Hazards "${hazards[@]}"
expect_line log 'Hazards.Compiled.* fresh'
expect_no_line log 'libgccjit failed'
