# shellcheck shell=bash
# modes: hot
# Compiled code calls JNI functions in line under StressGC too, so each such call may collect.
expect_status 0 java -ea -Djava.library.path="$NATIVE" -XX:StressGC=1000 -XX:+VerifyHeap -XX:CompileCommand=quiet \
    '-XX:CompileCommand=compileonly,jni.HotCallTest::hot*' jni.HotCallTest
