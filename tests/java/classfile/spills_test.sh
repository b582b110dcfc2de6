# shellcheck shell=bash
# modes: jit
# Reflection's accessor for 255 parameters is small, but each of its checks would store every argument so far.
expect_status 0 java -ea -Xss8m --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED -XX:+PrintCompilation \
    '-XX:CompileCommand=compileonly,*GeneratedMethodAccessor*::invoke' classfile.LimitsTest
expect_line stdout 'GeneratedMethodAccessor.* SKIPPED: too many values are live at its exits'
