# shellcheck shell=bash
# A cached body may become usable while its replacement is being translated, which cancels the request.
options=(-XX:CompileThreshold=20 -XX:CacheDirectory=cache -cp "$CLASSES")
java "${options[@]}" -XX:+FinishCompilation cache.Latecomer 1 0 >/dev/null
java "${options[@]}" -XX:LingerSeconds=0 cache.Latecomer 300 9000 >stdout
expect_line stdout "^$("$SYSTEM_JDK/bin/java" -cp "$CLASSES" cache.Latecomer 300 9000)\$"
