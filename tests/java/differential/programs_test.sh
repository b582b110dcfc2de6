# shellcheck shell=bash
# Random programs give HotSpot's results interpreted, stitched, compiled as the mode says, and from the cache.
# FIRST_SEED and SEEDS choose the programs; a failure shows the seed.
# modes: jit hot exits invalidate
first=${FIRST_SEED:-$(cksum <<<"$JAVA_FLAGS" | cut -c 1-4)} count=${SEEDS:-25}

"$SYSTEM_JDK/bin/java" "@$HERE/hotspot.args" -cp "$CLASSES" differential.Generator programs "$first" "$count" >expected
expect_no_line expected failed

# agrees HOW OPTIONS...
agrees() {
    local differing status=0
    (
        ulimit -t $((60 + count))
        java "${@:2}" differential.Runner programs "$first" "$count" >results 2>stderr
    ) || status=$?
    differing=$(grep -vxFf results expected | grep -oP '^seed \K\d+' | head -16 | xargs) || true
    [[ $status == 0 && ! $differing ]] ||
        fail "not HotSpot's results when $1, with status $status and $JAVA_FLAGS ${*:2}; seeds: $differing"
}

# never LOG PATTERN: the seeds that have no method whose line in the log goes on so.
never() {
    comm -23 <(seq "$first" $((first + count - 1)) | sort) <(grep -oP "Main\K\d+(?=\..*$2)" "$1" | sort -u) | xargs
}

each_was() {
    local seeds
    seeds=$(never "$@")
    [[ $seeds ]] || return 0
    grep -E "Main(${seeds// /|})\\.|worker" "$1" | head -20 || true
    fail "no method was $1 of these seeds: $seeds"
}

# In the background, a run that is mostly cached leaves its compiling for the exit.
agrees_cached() {
    agrees cached "@$HERE/compiled.args" -XX:+BackgroundCompilation -XX:+KeepOutgrownCode -XX:CompileThreshold=50 \
        -XX:+VerifyHeap '-Xlog:jit*:file=cached' "$@"
}

agrees interpreted -Xint
agrees stitched '-XX:CompileCommand=exclude,*::*' -XX:StitchThreshold=20 -Xlog:jit=debug:file=stitched
each_was stitched stitched

agrees compiled "@$HERE/compiled.args" '-Xlog:jit*:file=compiled'
if grep -A 5 'A compilation ended' compiled || grep 'libgccjit failed' compiled; then fail "the worker failed"; fi
each_was compiled fresh

agrees_cached

# The cache keeps a method's last body, which may rest on what holds only late in a run. Its first one does not.
mv expected all-expected
for seed in $(never cached ' cached'); do
    first=$seed count=1
    grep "^seed $seed:" all-expected >expected
    java "@$HERE/compiled.args" -XX:CacheDirectory="$seed" -Dphases=1 differential.Runner programs "$seed" 1 >/dev/null
    agrees_cached -XX:CacheDirectory="$seed"
    each_was cached ' cached'
done
