# shellcheck shell=bash
# modes: jit
LD_PRELOAD=$NATIVE/libthread_storage.so expect_status 0 java -Djava.library.path="$NATIVE" \
    '-XX:CompileCommand=compileonly,*::recurse' faults.Intruded
