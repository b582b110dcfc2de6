# shellcheck shell=bash source=tests/java/cache/cache.sh
source "$HERE/cache.sh"

# A method that is only lukewarm is not compiled while the program runs, so this one was after the exit. The pipe shows
# that whatever runs on holds none of the program's files.
java -XX:StitchThreshold=0 -XX:-UseShippedCode -Dturns=1500000 cache.Work | timeout 20 cat >stdout
for _ in {1..60}; do
    hasten_heirs
    await_worker
    work
    ! grep -q 'cache\.Work\.seldom.* cached' log || break
    sleep 0.5
done
expect_line log 'cache\.Work\.seldom.* cached'

rm -r "$root"
java -XX:StitchThreshold=0 -XX:-UseShippedCode -XX:LingerSeconds=0 -Xlog:jit -Dturns=1500000 cache.Work >stdout
expect_no_line stdout 'Leaving the rest'

# What runs on is in a session of its own, since the kernel may share time among sessions before it looks at priorities.
worker_of() {
    local process
    for process in $(workers); do
        ! grep -qsx dewar-worker "$process/comm" || echo "$process"
    done
}
idle_worker() {
    local process fields
    for process in $(worker_of); do
        read -ra fields 2>/dev/null <"$process/stat" || continue
        [[ ${fields[5]} != "${fields[0]}" || ${fields[40]} != 5 ]] || echo "${fields[0]}"
    done
}
await_worker
rm -rf "$root"
mkdir -m 700 "$root"
# While another holds the cache's one turn, it waits and compiles nothing.
exec 8<"$root"
flock 8
java -XX:StitchThreshold=0 -XX:-UseShippedCode -XX:CacheDirectory="$(realpath --relative-to=. "$root")" \
    -Dturns=1500000 cache.Work >stdout 8<&-
for _ in {1..600}; do
    hasten_heirs
    idle=$(idle_worker)
    [[ ! $idle ]] || break
    sleep 0.05
done
[[ $idle ]] || fail "no worker ran on at idle priority"
[[ ! -e /proc/self/autogroup ]] || expect_line "/proc/$idle/autogroup" 'nice 19$'
work
expect_no_line log 'cache\.Work\.seldom.* cached'
exec 8<&-
hasten_heirs
await_worker
work
expect_line log 'cache\.Work\.seldom.* cached'

# The limit counts from the exit, however late the worker hears of it.
rm -r "$root"
"$JAVA_HOME/bin/java" -cp "$CLASSES" -XX:StitchThreshold=0 -XX:-UseShippedCode -XX:LingerSeconds=1 -Dturns=2000000000 \
    cache.Work >stdout &
has_packs() { compgen -G "$root/*/*.pack" >/dev/null; }
await has_packs
late=$(worker_of)
for process in $late; do kill -STOP "${process#/proc/}" 2>/dev/null || true; done
kill $!
wait $! || true
# The worker's idea of when the VM began, and so of when it ended, is late by the time that it took to start.
sleep 3
for process in $late; do kill -CONT "${process#/proc/}" 2>/dev/null || true; done
await_worker
work
expect_no_line log 'cache\.Work\.seldom.* cached'

# A worker that is killed cannot remove libgccjit's files, so the next one does. It takes nothing else.
rm -r "$root"
mkdir temporary
export TMPDIR=$PWD/temporary
"$JAVA_HOME/bin/java" -cp "$CLASSES" -Xbatch -XX:-UseShippedCode -XX:LingerSeconds=0 -XX:CompileThreshold=1 cache.Work >stdout &
until [[ $(ls temporary) ]]; do
    kill -0 $! || fail "the worker made no folder"
done
for process in $(worker_of); do kill -KILL "${process#/proc/}" 2>/dev/null || true; done
kill -KILL $!
await_worker
rm -r "$root"
mkdir -p temporary/dewar-worker.killed/libgccjit-000000 temporary/dewar-worker.mine temporary/dewar-worker.in-use
touch temporary/dewar-worker.killed/libgccjit-000000/fake.s temporary/dewar-worker.mine/notes
exec 9<temporary/dewar-worker.in-use
flock 9
fill -Dturns=60000 9<&-
[[ $(echo temporary/*) == 'temporary/dewar-worker.in-use temporary/dewar-worker.mine' ]] ||
    fail "the sweep left: $(echo temporary/*)"

# The compiler does not depend on the program's TMPDIR being there.
rm -r "$root"
TMPDIR=$PWD/missing fill -Dturns=60000
expect_line log 'cache\.Work\.mix.* fresh'

# A program that embeds the VM is left with no child, and with no copy of its descriptors.
rm -r "$root"
expect_status 0 "$NATIVE/host_main" "-Djava.class.path=$CLASSES" -XX:-UseShippedCode -Dturns=1500000 -Xlog:jit
expect_line stdout 'Leaving the rest'
expect_line stdout '^no children$'
expect_line stdout '^the pipe is closed$'
await_worker
