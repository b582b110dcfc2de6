# shellcheck shell=bash
expect_status 0 java -Xbatch -XX:StitchThreshold=0 -XX:-UseShippedCode -XX:LingerSeconds=0 -XX:+PrintCompilation -XX:DumpCodeCache=out/dump worker.Loops
expect_line stdout '^sum 2007500$'
expect_line stdout '^children 0$'
expect_line stdout 'warm +worker\.Loops\.step\(IZ\)I .* fresh'

expect_line out/dump/index.txt '^[0-9]+ worker\.Loops\.step\(IZ\)I$'
expect_line out/dump/index.json '"name": "worker\.Loops\.add'
step=$(echo out/dump/*-worker.Loops.step.txt)
expect_line "$step" 'warm, fresh, [0-9]+ bytes, compiled in [0-9.]+ ms'
expect_line "$step" 'inlined worker\.Loops\.twice'
expect_line "$step" 'exited 1 times for a path that had not run'
expect_line "$step" 'invokestatic #[0-9]+ worker/Loops twice:\(I\)I'
expect_line "$step" '^block0:'
expect_line "$step" '^0x[0-9a-f]+ +ret'
expect_line "$step" 'call .*; exit UNREACHED in step'
expect_no_line "$step" 'Kept only'
cat out/dump/*-worker.Loops.add.txt >add
expect_line add 'paddd'

touch file
expect_status 0 java -XX:DumpCodeCache=file/dump worker.Loops
expect_line stderr 'cannot dump the code cache to file/dump'

# A code cache that is too small for the program only slows it.
expect_status 0 java -Xbatch -XX:StitchThreshold=0 -XX:LingerSeconds=0 -XX:ReservedCodeCacheSize=2k worker.Loops
expect_line stdout '^sum 2007500$'

# With nowhere for libgccjit to work, the interpreter carries on and the log says why.
TMPDIR=$PWD/missing expect_status 0 java -Xbatch -XX:StitchThreshold=0 -XX:-UsePersistentCache -XX:-UseShippedCode -Xlog:jit worker.Loops
expect_line stdout '^sum 2007500$'
expect_line stdout 'worker cannot run'

# A frame that stays in a warm body's loop moves to a loop body.
await_loop_body() {
    for _ in {1..200}; do
        ! grep -q '% hot' late || break
        sleep 0.1
    done
}
touch late
await_loop_body | java -Xbatch -XX:StitchThreshold=0 -XX:-UsePersistentCache -XX:+PrintCompilation \
    '-XX:CompileCommand=compileonly,*::spin' worker.Late >>late
expect_line late 'warm +worker\.Late\.spin.* it was replaced'
expect_line late '% hot +worker\.Late\.spin'
