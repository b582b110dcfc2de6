# A launch that cannot work says why, in HotSpot's words, and ends with status 1.

expect_refusal 'java.lang.ClassNotFoundException: Missing' Missing
mkdir -p short/boot
head -c 100 "$CLASSES/boot/Show.class" >short/boot/Show.class
expect_refusal 'java.lang.ClassFormatError: Truncated class file' -cp short boot.Show

expect_refusal "Unrecognized VM option 'NoSuch'" -XX:+NoSuch boot.Show
expect_refusal 'Could not create the Java Virtual Machine' -XX:+NoSuch boot.Show
expect_refusal 'Unrecognized option: -Xnosuch' -Xnosuch boot.Show
expect_refusal "Missing +/- setting for VM option 'UseG1GC'" -XX:UseG1GC boot.Show
expect_refusal "Unexpected +/- setting in VM option 'MaxHeapSize'" -XX:+MaxHeapSize boot.Show
expect_refusal "Improperly specified VM option 'MaxMetaspaceSize=lots'" -XX:MaxMetaspaceSize=lots boot.Show
expect_refusal "Improperly specified VM option 'MaxGCPauseMillis=soon'" -XX:MaxGCPauseMillis=soon boot.Show
expect_refusal 'SurvivorRatio=0 is outside the allowed range' -XX:SurvivorRatio=0 boot.Show
expect_refusal 'Invalid maximum heap size: -Xmx12q' -Xmx12q boot.Show
expect_refusal 'Invalid maximum heap size' -Xmx99999999999t boot.Show
expect_refusal 'Too small maximum heap' -Xmx1k boot.Show
expect_refusal 'stack size specified is too small' -Xss1k boot.Show
expect_refusal "Invalid tag 'nosuch'" -Xlog:nosuch boot.Show
expect_refusal 'Error opening log file' -Xlog:gc:file=no/such/folder boot.Show
expect_refusal 'Could not find agent library nosuch' -agentlib:nosuch boot.Show
expect_refusal 'Module nosuch not found' --add-modules nosuch boot.Show
expect_refusal 'NoSuchManager' -Djava.security.manager=NoSuchManager boot.Show
JAVA_TOOL_OPTIONS='-Da="open' expect_refusal 'Unmatched quote in JAVA_TOOL_OPTIONS' boot.Show

expect_refusal 'does not support JDWP' -agentlib:jdwp=help boot.Show
expect_refusal 'does not support Flight Recorder' -XX:StartFlightRecording=filename=a.jfr boot.Show
