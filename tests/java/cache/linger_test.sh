# shellcheck shell=bash source=tests/java/cache/cache.sh
source "$HERE/cache.sh"

# A method that is only lukewarm is not compiled while the program runs, so this one was after the exit. The pipe shows
# that whatever runs on holds none of the program's files.
java -XX:StitchThreshold=0 -XX:-UseShippedCode -Dturns=1500000 cache.Work | timeout 20 cat >stdout
for _ in {1..60}; do
    await_worker
    work
    ! grep -q 'cache\.Work\.seldom.* cached' log || break
    sleep 0.5
done
expect_line log 'cache\.Work\.seldom.* cached'

rm -r "$root"
java -XX:StitchThreshold=0 -XX:-UseShippedCode -XX:LingerSeconds=0 -Xlog:jit -Dturns=1500000 cache.Work >stdout
expect_no_line stdout 'Leaving the rest'
