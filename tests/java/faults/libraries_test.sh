# shellcheck shell=bash
# modes: jit
LD_PRELOAD=$NATIVE/libthread_storage.so expect_status 0 java -Djava.library.path="$NATIVE" \
    '-XX:CompileCommand=compileonly,*::recurse' faults.Intruded

# A parent, or a host's thread, may have blocked every signal.
expect_status 0 env --block-signal "$JAVA_HOME/bin/java" -XX:LingerSeconds=0 -cp "$CLASSES" intrinsics.TruncatedMappingTest
