# shellcheck shell=bash source=tests/java/cache/cache.sh
# A settled program that strays from its compiled paths learns again only if that is lasting or costly.
source "$HERE/cache.sh"

# expect_run MISSES STATE [OPTIONS]
expect_run() {
    expect_status 0 java -XX:-UseShippedCode -XX:LingerSeconds=0 -XX:CompileCommand=quiet \
        -XX:CompileCommand=dontinline,cache.Unlucky::lookUp -Xlog:codecache "${@:3}" cache.Unlucky "$1"
    expect_line stdout "^$((2000000 + 4 * $1))\$"
    expect_line stdout "runs: $2"
}

for _ in 1 2 3 4; do
    expect_run 0 learning -Xbatch -XX:+FinishCompilation
    await_worker
done
cp -a "$root" costly

for misses in 200000 200000 0 200000 200000; do expect_run $misses settled; done
expect_run 200000 learning
expect_run 2000000 learning -XX:CacheDirectory=costly
await_worker
