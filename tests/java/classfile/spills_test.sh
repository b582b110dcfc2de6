# shellcheck shell=bash
# modes: jit
# Reflection's accessor for 255 parameters is small, but each of its checks would store every argument so far.
expect_status 0 java -ea -Xss8m --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED -XX:+PrintCompilation \
    '-XX:CompileCommand=compileonly,*GeneratedMethodAccessor*::invoke' classfile.LimitsTest
expect_line stdout 'GeneratedMethodAccessor.* SKIPPED: too many values are live at its exits'

# Where it is inlined checks that store so much, the method is compiled with calls instead.
{
    echo 'class Wide { static int[] table = new int[256];'
    echo 'static int walk(int at) { return table[table[table[table[table[table[table[table[at]]]]]]]]; }'
    echo 'static int wide(int at) {'
    for n in {1..240}; do echo "int live$n = at ^ $n;"; done
    for _ in {1..40}; do echo 'at = walk(at);'; done
    echo "return at $(printf '+ live%d ' {1..240}); }"
    echo 'public static void main(String[] a) { int sum = 0; for (int i = 0; i < 900; i++) sum = wide(i & 1); System.out.println(sum); } }'
} >Wide.java
"$SYSTEM_JDK/bin/javac" Wide.java
expect_status 0 java -cp . -XX:-TieredCompilation -XX:+PrintCompilation Wide
expect_line stdout 'Wide\.wide.* fresh'
expect_line stdout '^28920$'
