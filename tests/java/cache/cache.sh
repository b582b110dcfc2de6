# shellcheck shell=bash
# What the cache's tests share.

root=$XDG_CACHE_HOME/dewar
export dewar=$JAVA_HOME/bin/dewar

# work OPTIONS...: runs cache.Work, which must be quiet and print what the interpreter does. Its log goes to "log".
work() {
    local expected
    expected=$(java -Xint -XX:-UsePersistentCache "$@" cache.Work)
    rm -f log
    expect_status 0 java -XX:StitchThreshold=0 -XX:-UseShippedCode -XX:LingerSeconds=0 '-Xlog:jit*,codecache:file=log' "$@" cache.Work
    [[ $(<stdout) == "$expected" && ! -s stderr ]] || fail "the cache changed what the program does, with: $*"
}

# Returns once the last worker has made its last change: it holds the root open until then.
await_worker() {
    for _ in {1..600}; do
        [[ $(find /proc/[0-9]*/fd/4 -maxdepth 0 -lname "$root" 2>/dev/null || true) ]] || return 0
        sleep 0.05
    done
    fail "the worker did not end"
}

fill() {
    work -Xbatch -XX:+FinishCompilation "$@"
    await_worker
}

expect_hit() { expect_line log 'cache\.Work\.mix.* cached'; }
expect_miss() { expect_no_line log 'cache\.Work\.mix.* cached'; }
