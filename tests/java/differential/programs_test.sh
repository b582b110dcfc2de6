# shellcheck shell=bash
# Random programs give HotSpot's results interpreted, stitched, compiled as the mode says, and from the cache.
# FIRST_SEED and SEEDS choose the programs; a failure shows the seed.
# modes: jit hot exits invalidate
first=${FIRST_SEED:-$(cksum <<<"$JAVA_FLAGS" | cut -c 1-4)} count=${SEEDS:-25}
seq "$first" $((first + count - 1)) | sort >seeds

"$SYSTEM_JDK/bin/java" "@$HERE/hotspot.args" -cp "$CLASSES" differential.Generator programs "$first" "$count" >expected
expect_no_line expected failed

# agrees HOW OPTIONS...
agrees() {
    local differing status=0
    (
        ulimit -t $((60 + count))
        java "${@:2}" differential.Runner programs "$first" "$count" >stdout 2>stderr
    ) || status=$?
    differing=$(grep -vxFf stdout expected | head -16 | cut -d : -f 1 | xargs) || true
    [[ $status == 0 && ! $differing ]] ||
        fail "not HotSpot's results when $1, with status $status and $JAVA_FLAGS ${*:2}: $differing"
}

# each_was LOG PATTERN: every program has a method whose line in the log goes on so.
each_was() {
    local missing
    missing=$(grep -oP "Main\K\d+(?=\..*$2)" "$1" | sort -u | comm -13 - seeds | xargs) || true
    [[ ! $missing ]] || fail "no method was $1 of these seeds: $missing"
}

agrees interpreted -Xint -XX:StitchThreshold=0
agrees stitched '-XX:CompileCommand=exclude,*::*' -XX:StitchThreshold=20 -Xlog:jit=debug:file=stitched
each_was stitched stitched

agrees compiled "@$HERE/compiled.args" '-Xlog:jit*:file=compiled'
if grep -A 5 'A compilation ended' compiled || grep 'libgccjit failed' compiled; then fail "the worker failed"; fi
each_was compiled fresh

# In the background, a run that is mostly cached leaves its compiling for the exit.
agrees cached "@$HERE/compiled.args" -XX:+BackgroundCompilation -XX:+KeepOutgrownCode -XX:+VerifyHeap \
    -XX:CompileThreshold=50 '-Xlog:jit*:file=cached'
each_was cached ' cached'
