# shellcheck shell=bash
# The VM takes the faults of Java's mapped files, and a program that embeds it takes its own.
class_path=-Djava.class.path=$CLASSES
expect_status 0 "$NATIVE/signals_main" before "$class_path"
expect_status 0 env LD_PRELOAD="$JAVA_HOME/lib/libjsig.so" "$NATIVE/signals_main" before "$class_path"
expect_status 0 env LD_PRELOAD="$JAVA_HOME/lib/libjsig.so" "$NATIVE/signals_main" after "$class_path"

expect_status 1 "$NATIVE/signals_main" once "$class_path"
expect_line stderr '^#  SIGBUS'

(
    trap '' BUS
    expect_status 0 java intrinsics.TruncatedMappingTest
)
