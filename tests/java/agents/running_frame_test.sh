# modes: jit hot
# A compiled frame stops using what it has inlined as soon as that is redefined, though it was compiled with no agent.
expect_status 0 java -XX:LingerSeconds=0 -Djdk.attach.allowAttachSelf \
    '-XX:CompileCommand=compileonly,agents.RunningFrame::of*' '-XX:CompileCommand=dontinline,agents.RunningFrame::below*' \
    --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED agents.RunningFrame "$JARS/RunningFrame.jar"
