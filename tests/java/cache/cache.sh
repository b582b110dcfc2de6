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

# What runs on after exit is idle, so on a busy machine a test lifts it again if it may. The argument is /proc/PID.
hasten() { ! grep -qs 'nice 19$' "$1/autogroup" || echo 0 2>/dev/null >"$1/autogroup" || true; }

hasten_heirs() {
    local name
    while read -r name; do
        ! grep -qszFx "XDG_CACHE_HOME=$XDG_CACHE_HOME" "${name%/comm}/environ" || hasten "${name%/comm}"
    done < <(grep -lsx dewar-heir /proc/[0-9]*/comm)
}

# /proc/PID of each process of this cache's workers, which hold the root open until their last change.
workers() { find /proc/[0-9]*/fd/4 -maxdepth 0 -lname "$root" 2>/dev/null | sed 's|/fd/4$||' || true; }

await_worker() {
    local running process
    for _ in {1..600}; do
        running=$(workers)
        [[ $running ]] || return 0
        for process in $running; do hasten "$process"; done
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
