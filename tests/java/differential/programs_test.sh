# shellcheck shell=bash
# Random programs give HotSpot's results interpreted, stitched, compiled as the mode says, and from the cache.
# FIRST_SEED and SEEDS choose the programs; a failure shows the seed.
# modes: jit hot exits invalidate
seeds=(programs "${FIRST_SEED:-$(cksum <<<"$JAVA_FLAGS" | cut -c 1-3)}" "${SEEDS:-3}")

# HotSpot's interpreter fuses pairs of instructions, and then blames the first for what the second throws.
hotspot() {
    "$SYSTEM_JDK/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-RewriteFrequentPairs -cp "$CLASSES" "$@"
}
hotspot --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED differential.Generator "${seeds[@]}"
hotspot differential.Driver "${seeds[@]}" >expected

# agrees HOW OPTIONS...
agrees() {
    local seed status=0
    java "${@:2}" differential.Driver "${seeds[@]}" >stdout 2>stderr || status=$?
    seed=$(grep -vxFf stdout expected | head -1 | cut -d : -f 1) || true
    [[ $status == 0 && ! $seed ]] ||
        fail "$seed differs from HotSpot when $1, with status $status and: $JAVA_FLAGS ${*:2}"
}

agrees interpreted -Xint
agrees stitched '-XX:CompileCommand=exclude,*::*' -XX:StitchThreshold=20

agrees compiled "@$HERE/compiled.args" '-Xlog:jit*:file=compiled'
expect_line compiled 'Main\.run'
if grep -A 5 'A compilation ended' compiled; then fail "the worker failed on one of these seeds: ${seeds[*]:1}"; fi
agrees cached "@$HERE/compiled.args" '-Xlog:jit*:file=cached' -XX:+VerifyHeap
expect_line cached 'Main\.run.* cached'
