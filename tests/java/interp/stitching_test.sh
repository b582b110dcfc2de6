# Runs the VM and prints the methods that it stitched.
stitched() {
    CLASSPATH=$CLASSES "$JAVA_HOME/bin/java" -XX:+DumpPerfMapAtExit -XX:CompileThreshold=1000000000 "$@" interp.StitchTest &
    local process=$!
    wait "$process" || fail "StitchTest failed with: $*"
    if [[ -e /tmp/perf-$process.map ]]; then
        grep stitched "/tmp/perf-$process.map" || true
        rm "/tmp/perf-$process.map"
    fi
}

stitched >default
expect_line default '^[0-9a-f]+ [0-9a-f]+ interp.StitchTest.twiceAt\(.* \[stitched\]$'
expect_no_line default 'StitchTest.main'
for option in -Xint -XX:StitchThreshold=0; do
    stitched "$option" >none
    expect_no_line none .
done
