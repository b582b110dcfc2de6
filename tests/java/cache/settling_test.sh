# shellcheck shell=bash source=tests/java/cache/cache.sh
# A program that meets new hot code in every run settles all the same, and learns again once it changes.
source "$HERE/cache.sh"

# The threshold is passed once, at the end of the loop, so the loss does not depend on when the worker answers.
fickle() {
    expect_status 0 java -XX:-UseShippedCode -XX:CompileThreshold=1600000 '-Xlog:jit*,codecache' "${@:3}" cache.Fickle "$1" "$2"
    expect_line stdout "^$((($1 + 1) * $2))\$"
}

await_learnt_runs() {
    for _ in {1..600}; do
        hasten_heirs
        await_worker
        (($(od -An -tu4 -N4 "$root"/cache.Fickle.*/progress) != $1)) || return 0
        sleep 0.05
    done
    fail "run $1 was not counted"
}

fickle 0 1700000 -XX:LingerSeconds=0
await_learnt_runs 0
for run in 1 2 3 4; do
    fickle $run 1700000
    expect_line stdout "after learning from $((run - 1)) runs: learning"
    expect_line stdout 'Leaving the rest'
    await_learnt_runs $run
done
await_worker

before=$(cat "$root"/cache.Fickle.*/*.pack | cksum)
for way in 5 6; do
    fickle $way 1700000
    expect_line stdout 'runs: settled'
    expect_no_line stdout 'Starting the worker|Leaving the rest'
done
[[ $(cat "$root"/cache.Fickle.*/*.pack | cksum) == "$before" ]] || fail "a settled cache grew"

expect_status 0 "$dewar" cache
expect_line stdout '^    settled: '

# However little it costs, damage is healed.
for fault in 'truncate -s 20 *.pack' 'rm *.pack' 'printf x | dd of=progress bs=1 seek=6 conv=notrunc status=none'; do
    rm -rf damaged
    cp -a "$root" damaged
    (cd damaged/cache.Fickle.* && eval "$fault")
    fickle 5 1700000 -XX:CacheDirectory=damaged -XX:LingerSeconds=0
    expect_line stdout 'runs: learning'
done

fickle 6 17000000
expect_line stdout 'after learning from 4 runs: learning'
await_learnt_runs 1
fickle 6 17000000 -XX:LingerSeconds=0
expect_line stdout 'Fickle\.lambda.* cached'
await_worker
