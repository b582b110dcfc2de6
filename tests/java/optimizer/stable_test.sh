# shellcheck shell=bash
# modes: hot
# A @Stable array that is merged with null is no constant. The annotation counts only on the boot class path.
"$SYSTEM_JDK/bin/javac" -d boot --add-exports java.base/jdk.internal.vm.annotation=ALL-UNNAMED "$HERE/data/Names.java"
expect_status 0 java -Xbootclasspath/a:boot -Xbatch -XX:+PrintCompilation '-XX:CompileCommand=compileonly,Names::*' Names
expect_line stdout 'Names\.second.* fresh'
expect_line stdout '^50000$'
