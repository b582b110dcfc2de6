# shellcheck shell=bash source=tests/java/cache/cache.sh
source "$HERE/cache.sh"
old=("$NATIVE/old_kernel_main" "$JAVA_HOME/bin/java" -cp "$CLASSES" -XX:StitchThreshold=0 -XX:-UseShippedCode)

expect_status 0 "${old[@]}" -Xbatch -XX:+FinishCompilation '-Xlog:jit*:file=log' -Dturns=60000 cache.Work
expect_line log 'cache\.Work\.mix.* fresh'
await_worker

# The lock keeps the heir waiting, and the pipe shows that it holds none of the program's files meanwhile.
folder=$(echo "$root"/*/)
rm "$folder"*.pack
exec 8<"$folder"
flock 8
"${old[@]}" -Xlog:jit -XX:LingerSeconds=15 -Dturns=1500000 cache.Work 8<&- | timeout 14 cat >stdout
expect_line stdout 'Leaving the rest'
rm -r "$root"
