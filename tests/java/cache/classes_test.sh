# shellcheck shell=bash source=tests/java/cache/cache.sh
# A saved class must behave as one that is checked afresh, whatever has happened to the classes that it depends on.
source "$HERE/cache.sh"

save() { java -XX:-UseShippedCode -XX:CompileThreshold=1000000 -XX:+FinishCompilation "$@" >/dev/null; }

# expect_unchanged ARGUMENTS...: the loaders are asked the same, in the same order, and the outcome is the same.
expect_unchanged() {
    java -XX:-UsePersistentCache -XX:-UseShippedCode -XX:LingerSeconds=0 "$@" >expected
    rm -f log
    expect_status 0 java -XX:-UseShippedCode -XX:LingerSeconds=0 -Xlog:codecache*=debug:file=log "$@"
    diff expected stdout || fail "the cache changed what this does: $*"
}

# The older version has the other verifier.
for version in 49 61; do
    rm -rf "$root"
    java -Xint --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED cache.Versions $version
    save cache.Classes sound
    expect_unchanged cache.Classes sound
    expect_line stdout 'it ran'
    expect_line stdout 'asked for Other'
    expect_line log 'Recalled the verification of User'
    expect_line log ' [1-9][0-9]* classes found'
    for folders in unrelated 'split sound' 'protected sound'; do
        # shellcheck disable=SC2086
        expect_unchanged cache.Classes $folders
        expect_line stdout 'VerifyError'
    done
    expect_unchanged cache.Classes missing
    expect_line stdout 'NoClassDefFoundError: Other from java.lang.ClassNotFoundException'
    expect_unchanged cache.Classes interface
    expect_no_line log 'Recalled the verification of User'
done

# Register code serves wherever its classes lie, and an agent is shown what it would be without the cache.
expect_unchanged -XX:-UseSnapshot cache.Classes sound
expect_line log 'Recalled the verification of cache/Classes'
save "-javaagent:$JARS/Renamer.jar" cache.Classes sound
expect_unchanged "-javaagent:$JARS/Renamer.jar" cache.Classes sound
expect_line stdout 'it RAN'
expect_line log 'Recalled the verification of User'
expect_unchanged cache.Classes sound
expect_line stdout 'it ran'

# What was saved without checks is checked when they are back.
rm -r "$root"
save -XX:-BytecodeVerificationRemote cache.Classes unrelated
expect_unchanged cache.Classes unrelated
expect_line stdout 'VerifyError'
LC_ALL=C sed -i 's/second/sec;nd/' unrelated/User.class
save -XX:-BytecodeVerificationRemote cache.Classes unrelated
expect_unchanged cache.Classes unrelated
expect_line stdout 'ClassFormatError'

# Each fault is a quiet miss, and is healed.
rm -r "$root"
save cache.Classes sound
pack=$(echo "$root"/cache.Classes.*/*.pack)
cp "$pack" sound.pack
size=$(stat -c %s "$pack") start=$((16 + 24 * $(od -An -tu4 -j8 -N4 "$pack")))
RANDOM=1
for fault in truncated index records records records; do
    rm "${pack%/*}"/*.pack
    cp sound.pack "$pack"
    case $fault in
    truncated) truncate -s $((start + 8)) "$pack" ;;
    index) printf '\xa5\x5a' | dd of="$pack" bs=1 seek=20 conv=notrunc status=none ;;
    records) for _ in {1..40}; do
        printf '\xa5' | dd of="$pack" bs=1 seek=$((start + (RANDOM * 32768 + RANDOM) % (size - start))) conv=notrunc status=none
    done ;;
    esac
    expect_unchanged cache.Classes sound
    expect_line log ' [1-9][0-9]* misses: a file was damaged'
    save cache.Classes sound
    expect_unchanged cache.Classes sound
    expect_line log ' 0 misses: a file was damaged'
    expect_line log 'Recalled the verification of User'
done

# With no option, classes are saved once they have been seen twice; those that differ in every run never are.
rm -r "$root"
generate() { java -XX:-UseShippedCode -XX:CompileThreshold=100000000 -Xlog:jit,codecache --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED cache.Generator "$1" >stdout; }
generate 1
expect_no_line stdout 'Leaving the rest'
generate 2
expect_line stdout 'Leaving the rest'
for _ in {1..600}; do
    hasten_heirs
    [[ ! $(find "$root" -name '*.pack') ]] || break
    sleep 0.05
done
generate 3
expect_line stdout ' [1-9][0-9]{2,} classes found'
head -c 100 sound.pack >"$(echo "$root"/cache.Generator.*/unsaved-classes)"
for run in 4 5; do
    generate $run
    expect_no_line stdout 'Leaving the rest'
done
