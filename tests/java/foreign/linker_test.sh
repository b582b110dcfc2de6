# The incubating CLinker: calls and callbacks, with arguments in registers and on the stack.
"$SYSTEM_JDK/bin/javac" --add-modules jdk.incubator.foreign -d . "$HERE/data/Calls.java"
"$JAVA_HOME/bin/java" --add-modules jdk.incubator.foreign --enable-native-access=ALL-UNNAMED -cp . Calls >out
diff - out <<'END'
[1, 2, 3]
[3, 2]
360.5
daemon true
END
