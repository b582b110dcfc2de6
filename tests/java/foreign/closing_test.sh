# shellcheck shell=bash
# modes: hot
"$SYSTEM_JDK/bin/javac" -d patch --patch-module "java.base=$HERE/data/patch" \
    "$HERE/data/patch/jdk/internal/misc/Closer.java"
expect_status 0 java --patch-module java.base=patch -XX:+PrintCompilation \
    -XX:CompileCommand=compileonly,jdk.internal.misc.Closer::access -m java.base/jdk.internal.misc.Closer
expect_line stdout 'Closer\.access.* fresh'
expect_line stdout '^kept$'
