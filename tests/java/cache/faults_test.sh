# shellcheck shell=bash source=tests/java/cache/cache.sh
# Each fault is done to a copy of real cache files. It must be a quiet miss, and the cache must heal.
source "$HERE/cache.sh"

fill
cp -a "$root" sound
name=$(basename "$root"/cache.Work.*)
folder=$root/$name

restore() {
    chmod -R u+w "$root"
    rm -rf "$root"
    cp -a sound "$root"
    pack=$(echo "$folder"/*.pack)
    size=$(stat -c %s "$pack")
}

expect_healing() {
    fill
    expect_miss
    work
    expect_hit
}

restore
truncate -s 100 "$pack"
expect_healing

restore
: >"$pack"
expect_healing

# Every record is damaged, but not the index.
restore
start=$((16 + 24 * $(od -An -tu4 -j8 -N4 "$pack")))
tail -c +$((start + 1)) "$pack" | tr '\000' '\001' | dd of="$pack" bs=64K seek="$start" oflag=seek_bytes conv=notrunc status=none
expect_healing

RANDOM=1
for _ in {1..8}; do
    restore
    for _ in {1..20}; do
        printf '\xa5' | dd of="$pack" bs=1 seek=$((start + (RANDOM * 32768 + RANDOM) % (size - start))) conv=notrunc status=none
    done
    work
done

# A writer was killed.
restore
head -c $((size / 2)) "$pack" >"$folder/unpublished"
rm "$pack"
expect_healing
[[ ! -e $folder/unpublished ]] || fail "half a pack was left behind"

# Another build's, or processor's, pack has strayed into this one's folder.
restore
java -Xbatch -XX:LingerSeconds=0 -XX:CacheDirectory=other cache.Other >/dev/null
root=$PWD/other await_worker
rm "$pack"
cp other/cache.Other.*/*.pack "$folder"
expect_healing

for open in "$root" "$folder"; do
    restore
    chmod o+w "$open"
    fill
    expect_miss
    [[ $(echo "$folder"/*.pack) == "$pack" ]] || fail "a folder that others can write was written to"
done

restore
chmod -R a-w "$root"
work -Xmx32m
expect_hit

# No file can grow, as on a full disk.
restore
rm "$pack"
(
    ulimit -f 1
    trap '' XFSZ
    expect_status 0 java -XX:-UsePerfData -XX:+FinishCompilation cache.Work
    [[ ! -s stderr ]] || fail "a full disk was not quiet"
)
await_worker
expect_healing

restore
rm -r "$root"
touch "$root"
fill
rm "$root"

# Many VMs write at once.
for i in 1 2 3 4; do java -XX:+FinishCompilation -XX:LingerSeconds=0 -Xbatch cache.Work >"out$i" & done
wait
await_worker
work
expect_hit
expect_line log ' 0 misses: a file was damaged'
[[ $(sort -u out? stdout | wc -l) == 1 ]] || fail "VMs that shared a cache disagree"

# The program that ran longest ago makes way.
mkdir -m 700 "$root/old.dewar-0000000000000000"
truncate -s 100M "$root/old.dewar-0000000000000000/0.pack"
touch -d 2001-01-01 "$root/old.dewar-0000000000000000"
fill -XX:MaxCacheSize=100m -Dlimit=0
[[ ! -e $root/old.dewar-0000000000000000 && -e $folder ]] || fail "the bound was not kept, oldest first"
