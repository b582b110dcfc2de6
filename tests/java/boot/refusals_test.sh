# A launch that cannot work says why, in HotSpot's words, and ends with status 1.
refused() {
    expect_status 1 java "${@:2}"
    cat stdout stderr >both
    grep -qF -- "$1" both || fail "expected '$1' from: ${*:2}"
}

refused 'java.lang.ClassNotFoundException: Missing' Missing
mkdir -p short/boot
head -c 100 "$CLASSES/boot/Show.class" >short/boot/Show.class
refused 'java.lang.ClassFormatError: Truncated class file' -cp short boot.Show

refused "Unrecognized VM option 'NoSuch'" -XX:+NoSuch boot.Show
refused 'Could not create the Java Virtual Machine' -XX:+NoSuch boot.Show
refused 'Unrecognized option: -Xnosuch' -Xnosuch boot.Show
refused "Missing +/- setting for VM option 'UseG1GC'" -XX:UseG1GC boot.Show
refused "Unexpected +/- setting in VM option 'MaxHeapSize'" -XX:+MaxHeapSize boot.Show
refused "Improperly specified VM option 'MaxMetaspaceSize=lots'" -XX:MaxMetaspaceSize=lots boot.Show
refused "Improperly specified VM option 'MaxGCPauseMillis=soon'" -XX:MaxGCPauseMillis=soon boot.Show
refused 'SurvivorRatio=0 is outside the allowed range' -XX:SurvivorRatio=0 boot.Show
refused 'Invalid maximum heap size: -Xmx12q' -Xmx12q boot.Show
refused 'Invalid maximum heap size' -Xmx99999999999t boot.Show
refused 'Too small maximum heap' -Xmx1k boot.Show
refused 'stack size specified is too small' -Xss1k boot.Show
refused "Invalid tag 'nosuch'" -Xlog:nosuch boot.Show
refused 'Error opening log file' -Xlog:gc:file=no/such/folder boot.Show
refused 'Could not find agent library nosuch' -agentlib:nosuch boot.Show
refused 'Module nosuch not found' --add-modules nosuch boot.Show
refused 'NoSuchManager' -Djava.security.manager=NoSuchManager boot.Show
JAVA_TOOL_OPTIONS='-Da="open' refused 'Unmatched quote in JAVA_TOOL_OPTIONS' boot.Show

refused 'does not support JDWP' -agentlib:jdwp=help boot.Show
refused 'does not support Flight Recorder' -XX:StartFlightRecording=filename=a.jfr boot.Show
