ulimit -c 0
expect_status 134 java -Xmx40m -XX:ErrorFile=crash.log '-XX:OnError=echo %p >ran' boot.Crash
for report in stderr crash.log; do
    expect_line $report 'SIGSEGV .* address=0x0+10$'
    expect_line $report '^V  \[libjvm.so\+0x'
    expect_line $report '^j  boot.Crash.main\(Crash.java:8\)'
    expect_line $report 'MaxHeapSize=41943040'
done
expect_line crash.log "pid=$(cat ran),"

expect_status 134 java -XX:ErrorFile=/dev/stdout boot.Crash
expect_line stdout 'boot.Crash.main'

expect_status 1 java -XX:-CreateCoredumpOnCrash boot.Crash
expect_line stderr 'no core file dumped'

expect_status 134 java -Xbatch -XX:StitchThreshold=0 -XX:ErrorFile=/dev/stdout boot.CompiledCrash
expect_line stdout '^J  [0-9]+ boot.CompiledCrash.store\(.*\+0x[0-9a-f]+$'
