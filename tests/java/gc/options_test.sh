# shellcheck shell=bash
# Options that size the heap, and those that act when it is full.

expect_status 0 java -XX:MaxRAM=1g -XX:MaxRAMPercentage=50 gc.Load size
expect_line stdout '^512$'
expect_status 0 java -XX:MaxRAM=128m gc.Load size
expect_line stdout '^64$'
expect_status 0 java -Xmx29g gc.Load size
expect_line stdout '^29696$'
# Young references have their top bit set.
expect_status 0 java -Xmx29g -XX:+VerifyHeap gc.Load trees 1

expect_status 0 java -Xms200m gc.Load resident
(($(<stdout) < 100)) || fail "-Xms was touched before use"
expect_status 0 java -Xms200m -XX:+AlwaysPreTouch gc.Load resident
(($(<stdout) > 190)) || fail "-Xms was not touched"

expect_refusal 'too large for 4-byte references: the limit is 29G' -Xmx40g -version
expect_refusal 'Too small maximum heap' -Xmx1k -version
expect_refusal 'Initial heap size set to a larger value than the maximum heap size' -Xms64m -Xmx32m -version

for options in -XX:-UseTLAB -XX:TLABSize=1g -XX:PretenureSizeThreshold=512 -XX:MaxTenuringThreshold=0 -Xmn1k -Xmn1g \
    -XX:SurvivorRatio=1 -XX:SurvivorRatio=100000 -XX:NewRatio=0 -XX:NewRatio=1000 -XX:ParallelGCThreads=1; do
    expect_status 0 java -Xmx8m -XX:+VerifyHeap "$options" gc.Load fill
    expect_line stdout '^caught Java heap space$'
done

expect_status 3 java -Xmx8m -XX:+ExitOnOutOfMemoryError gc.Load fill
expect_line stdout '^Terminating due to java.lang.OutOfMemoryError: Java heap space$'
expect_no_line stdout caught

expect_status 3 java -Xmx8m -XX:+ExitOnOutOfMemoryError gc.Load clone

expect_status 0 java -Xmx8m gc.Load thrash 20000
expect_line stdout '^GC overhead limit exceeded$'
expect_status 0 java -Xmx8m -XX:-UseGCOverheadLimit gc.Load thrash 400
expect_line stdout '^went on$'

ulimit -c 0
expect_status 134 java -Xmx8m -XX:+CrashOnOutOfMemoryError gc.Load fill
expect_line stdout '^Aborting due to java.lang.OutOfMemoryError: Java heap space$'

expect_status 0 java -Xmx8m '-XX:OnOutOfMemoryError=echo %p >>ran; echo second >>ran' gc.Load fill
[[ $(paste -s -d ' ' ran) =~ ^[0-9]+\ second$ ]] || fail "the commands did not run exactly once: $(<ran)"
