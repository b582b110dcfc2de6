# shellcheck shell=bash source=tests/java/cache/cache.sh
source "$HERE/cache.sh"

fill
expect_miss
expect_line log 'cache\.Work\.mix.* fresh'
work
expect_hit
expect_line log 'cache\.Work\.run.* @ .* cached'

# Constants that were computed at run time are bound anew, and never stored.
work -Dfactor=1234605616436508552
expect_hit
root=$PWD/secret fill -Dfactor=1234605616436508552 -XX:CacheDirectory=secret
! LC_ALL=C grep -rqaP '\x88\x77\x66\x55\x44\x33\x22\x11' secret || fail "a static final's value is in the cache"

# A path that the cached code lacks is taken, compiled, and then kept together with the old one.
fill -Dlimit=0
expect_line log 'exits for a path that had not run'
work -Dlimit=30000
expect_no_line log 'exits for a path that had not run, in cache\.Work\.rare'

# A class that is generated under a new name in each run keeps its code, and gets its own constants.
script() {
    expect_status 0 java -XX:-UseShippedCode -XX:LingerSeconds=0 -Xlog:jit+compilation "${@:2}" \
        --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED cache.Script "$1"
    expect_line stdout "^from script$1\$"
}
script 1700000001 -Xbatch -XX:+FinishCompilation -XX:CacheDirectory=scripts
flock scripts true
script 1700000b2f -XX:CacheDirectory=scripts
expect_line stdout 'script1700000b2f\.name.* cached'

# It converges.
for _ in 1 2 3; do fill; done
before=$(cat "$root"/cache.Work.*/*.pack | cksum)
work -XX:LingerSeconds=60
expect_no_line log 'Starting the worker|Leaving the rest'
[[ $(cat "$root"/cache.Work.*/*.pack | cksum) == "$before" ]] || fail "the cache is still growing"

expect_status 0 "$dewar" cache
expect_line stdout '^cache\.Work$'
expect_line stdout '[1-9][0-9]* bodies and [1-9][0-9]* profiles in 1 packs'
expect_line stdout ' [1-9][0-9]* hits$'

work -XX:-UsePersistentCache
expect_miss
work -XX:CacheDirectory=elsewhere
expect_miss

# Clearing takes only what is ours.
mkdir "$root/notes.dewar-mine" && touch "$root/notes.dewar-mine/keep"
expect_status 0 "$dewar" cache clear nothing
work
expect_hit
expect_status 0 "$dewar" cache clear
[[ -e $root/notes.dewar-mine/keep ]] || fail "clearing removed a stranger's file"
work
expect_miss
expect_status 2 "$dewar" cache purge

# A cached body can be dumped while the classes of its rare paths are not loaded.
fill -Drare=true
work -XX:DumpCodeCache=dump
expect_line dump/index.txt 'cached'
