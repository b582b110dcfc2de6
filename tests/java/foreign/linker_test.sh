# The incubating CLinker: calls and callbacks, with arguments in registers and on the stack.
"$SYSTEM_JDK/bin/javac" --add-modules jdk.incubator.foreign -d . "$HERE/data/Calls.java"
"$JAVA_HOME/bin/java" -Xbatch -XX:-TieredCompilation -XX:CompileThreshold=200 -XX:CompileCommand=quiet \
    '-XX:CompileCommand=compileonly,java.lang.invoke.LambdaForm*::*' --add-modules jdk.incubator.foreign \
    --enable-native-access=ALL-UNNAMED -cp . Calls >out
diff - out <<'END'
[1, 2, 3]
[3, 2]
360.5
499500.0
2.5 -3
daemon true
END
