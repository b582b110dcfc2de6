# shellcheck shell=bash source=tests/java/cache/cache.sh
# Compiled code holds the offsets of the JDK's well-known fields, so none serves a JDK that has moved one.
source "$HERE/cache.sh"

for kind in static instance; do
    java -Xint --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED cache.Patcher $kind $kind
done
fill -Dturns=60000
work --patch-module java.base=static
expect_hit
work --patch-module java.base=instance
expect_miss
