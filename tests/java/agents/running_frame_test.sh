# A compiled frame stops using what it has inlined as soon as that is redefined, however the agent arrived and
# whatever the cache holds.
prints() {
    expect_status 0 java -Xbatch -XX:CompileThreshold=200 -XX:LingerSeconds=0 -XX:+FinishCompilation \
        '-XX:CompileCommand=compileonly,agents.RunningFrame::of*' -XX:CompileCommand=dontinline,agents.RunningFrame::below \
        --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED "${@:2}"
    expect_line stdout "^$1\$"
}

prints 'old false' agents.RunningFrame
prints 'new new' "-javaagent:$JARS/RunningFrame.jar" agents.RunningFrame
prints 'new new' -Djdk.attach.allowAttachSelf agents.RunningFrame "$JARS/RunningFrame.jar"
