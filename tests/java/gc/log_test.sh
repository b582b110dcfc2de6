# shellcheck shell=bash
# The log has HotSpot's lines, and shows that one young collection was shared between threads.

expect_status 0 java -Xmx200m -Xmn40m -XX:ParallelGCThreads=2 -Xlog:gc,gc+task=debug gc.Load trees 12
expect_line stdout '^\[[0-9.]+s\]\[info ?\]\[gc *\] GC\(0\) Pause Young \(Allocation Failure\) [0-9]+M->[0-9]+M\([0-9]+M\) [0-9.]+ms$'
expect_line stdout 'Pause Full \(System\.gc\(\)\)'
awk '/Worker . copied/ && $(NF - 1) > 100000 { if (++workers[$(NF - 5)] == 2) shared = 1 } END { exit !shared }' stdout ||
    fail "no collection had two threads copying"

expect_status 0 java -Xmn20m '-Xlog:gc*:file=gc.log' -XX:+DisableExplicitGC gc.Load trees 1
expect_line gc.log 'GC\(0\) PSYoungGen: [0-9]+K\(18432K\)->[0-9]+K\(18432K\) Eden: [0-9]+K\(16384K\)->0K\(16384K\) From: 0K\(2048K\)'
expect_line gc.log 'GC\(0\) ParOldGen: '
expect_line gc.log 'GC\(0\) User=[0-9.]+s Sys=[0-9.]+s Real=[0-9.]+s'
expect_line gc.log 'gc,heap,exit.*eden space 16384K'
expect_no_line gc.log 'Pause Full'

expect_status 0 java -XX:+PrintGCDetails -XX:ActiveProcessorCount=24 -Xmn20m -XX:PretenureSizeThreshold=64k gc.Load blocks
expect_line stdout 'CPUs: [0-9]+ total, 24 available$'
expect_line stdout 'Parallel Workers: 18$'
expect_line stdout 'GC\(0\) ParOldGen: (9[0-9]{3}|1[0-9]{4})K'
expect_status 0 java -Xloggc:old-style.log -Xmn20m gc.Load blocks
expect_line old-style.log 'GC\(0\) Pause Full \(System\.gc\(\)\) (9|1[0-9])M->'

expect_status 0 java -verbose:gc -XX:MetaspaceSize=4m gc.Load classes
expect_line stdout 'Pause Full \(Metadata GC Threshold\)'
expect_status 0 java -verbose:gc -XX:MetaspaceSize=100m gc.Load classes
expect_no_line stdout Metadata

# What keeps surviving is promoted at once, and Eden takes the survivor spaces' memory, unless their ratio was given.
expect_status 0 java -Xms400m -Xmn40m -Xlog:gc+heap gc.Load keep
expect_line stdout 'GC\(0\) .* From: 0K\(4096K\)'
expect_line stdout 'Eden: [0-9]+K\(38912K\)->.* From: [0-9]+K\(512K\)->'
expect_line <(grep Eden stdout | tail -n 1) '>0K\(32768K\) From: .*\(4096K\)$'
expect_status 0 java -Xms400m -Xmn40m -XX:SurvivorRatio=8 -Xlog:gc+heap gc.Load keep
expect_no_line stdout '\(512K\)'

# Of twenty brief spells of survival, only the first shrinks them.
expect_status 0 java -Xms400m -Xmn40m -Xlog:gc+heap gc.Load spells
[[ $(grep -c '(512K)$' stdout) == 1 ]] || fail "the survivor spaces did not shrink just once"

# Eden holds more live objects than the old generation has room for.
expect_status 0 java -Xmx22m -Xmn18m -XX:+VerifyHeap '-Xlog:gc*' gc.Load trees 1
expect_line stdout 'GC\(0\) Promotion failed'
expect_line stdout 'GC\(1\) Pause Full \(Allocation Failure\)'
