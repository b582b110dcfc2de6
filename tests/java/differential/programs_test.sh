# shellcheck shell=bash
# Random programs give HotSpot's results in every tier. FIRST_SEED and SEEDS choose others; a failure shows the seed.
# modes: int jit stress
[[ $JAVA_FLAGS == *-Dstress=true* ]] && usual=1 || usual=6
seeds=("${FIRST_SEED:-1}" "${SEEDS:-$usual}")

"$SYSTEM_JDK/bin/java" -XX:TieredStopAtLevel=1 --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED \
    -cp "$CLASSES" differential.Driver "${seeds[@]}" >expected

for run in first cached; do
    expect_status 0 java --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED \
        differential.Driver "${seeds[@]}"
    diff expected stdout || fail "the $run run differs from HotSpot's"
done
