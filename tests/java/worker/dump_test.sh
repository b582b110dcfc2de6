# shellcheck shell=bash
dewar=$JAVA_HOME/bin/dewar
options=(-Xbatch -XX:StitchThreshold=0 -XX:-UseShippedCode -XX:+FinishCompilation)
first_dump() { find "$1" -name "*-worker.$2.txt" | sort -V | head -n 1; }
view() { sed -n "/^== $2 ==/,/^\$/p" "$1" >view; }

expect_status 0 java "${options[@]}" -XX:+PrintCompilation -XX:DumpCodeCache=out/dump -XX:SourcePath="missing:$HERE/.." \
    worker.Loops
expect_line stdout '^sum 2007500$'
expect_line stdout '^children 0$'
expect_line stdout 'warm +worker\.Loops\.step\(IZ\)I .* fresh'

expect_line out/dump/index.txt '^[0-9]+ worker\.Loops\.step\(IZ\)I$'
expect_line out/dump/index.txt 'vectorised a loop by (16|32) bytes, in worker\.Loops\.add\(\[I\[I\)V at [0-9]+ \(line 15\)'
step=$(first_dump out/dump Loops.step)
expect_line "$step" 'warm, fresh, [0-9]+ bytes, compiled in [0-9.]+ ms'
expect_line "$step" 'inlined worker\.Loops\.twice'
expect_line "$step" 'exited 1 times for a path that had not run, in worker\.Loops\.step.* \(line 10\)'
expect_no_line "$step" 'vectorised|Kept only'
expect_line "$step" '^worker\.Loops\.step at 10 calls worker\.Loops\.twice$'

# Every view ties the inlined method's multiplication to its bytecode, and to the call's.
view "$step" Source
expect_line view '^ +6 +return value \* 2;$'
view "$step" Bytecode
expect_line view '^ +10: invokestatic #[0-9]+ worker/Loops twice:\(I\)I'
expect_line view '^ +2: imul$'
view "$step" Inlining
expect_line view '^@10 worker\.Loops\.twice \(4 bytes\) inlined$'
for title in IR libgccjit; do
    view "$step" $title
    expect_line view '; Loops\.twice@2 line 6, from @10$'
done
view "$step" Assembly
expect_line view '^0x[0-9a-f]+ +(lea|add|inc) .*; Loops\.(twice@2 line 6, from @10|step@14 line 10)$'
expect_line view 'call .*; exit UNREACHED +; Loops\.step@[0-9]+ line 10$'

# The same bodies, from the cache: in the next run, and with no VM.
expect_status 0 java "${options[@]}" -XX:DumpCodeCache=again -XX:DumpCodeCacheFilter=Loops.add worker.Loops
expect_line again/index.txt '^    hot, cached, '
expect_line again/index.txt 'vectorised a loop'
expect_no_line again/index.txt 'Loops\.step'
expect_status 0 "$dewar" dump
expect_line stdout '^[0-9]+ worker\.Loops\.add\(\[I\[I\)V$'
expect_line stdout '^    hot, cached, .*, for worker\.Loops$'
expect_status 0 "$dewar" dump --program=worker.Loops --source-path="$HERE/.." Loops.add
expect_line stdout '^ +15 +sums\[i\] \+= terms\[i\];$'
expect_line stdout 'paddd .*; Loops\.add@[0-9]+ line 15$'
expect_no_line stdout 'Loops\.step'
expect_status 0 "$dewar" dump --json Loops.step
for json in stdout out/dump/index.json; do
    python3 - $json <<'END' || fail "$json does not describe step"
import json, sys
step = next(body for body in json.load(open(sys.argv[1])) if body["name"] == "worker.Loops.step(IZ)I")
assert step["scopes"][1] == {"method": "worker.Loops.twice(I)I", "call": [0, 10, 10]}
assert ["     2: imul", 1, 2, 6] in step["views"]["bytecode"]
END
done
expect_status 1 "$dewar" dump --program=other
expect_line stderr 'no such body'
expect_status 2 "$dewar" dump --colour
expect_status 0 "$dewar" explain Loops.twice
expect_line stdout '^worker\.Loops\.twice\(I\)I is inlined in worker\.Loops\.step'
expect_status 0 "$dewar" explain Loops.nothing
expect_line stdout '^No method with "Loops.nothing"'

# A run that plans no dump still leaves the reason why a call was not inlined.
expect_status 0 java "${options[@]}" -XX:CacheDirectory=plain -XX:CompileCommand=dontinline,worker.Loops::twice worker.Loops
expect_status 0 "$dewar" dump --directory=plain Loops.step
expect_line stdout '^@10 worker\.Loops\.twice \(4 bytes\) not inlined: CompileCommand says so$'
expect_line stdout '^ +10: invokestatic'
expect_line stdout '^Kept only for'

# Places hold in a body with very many inlined methods, and zeroing an array is not a vectorised loop.
expect_status 0 java "${options[@]}" -XX:-TieredCompilation -XX:DumpCodeCache=deep \
    -XX:DumpCodeCacheFilter=Nest.all worker.Nest
all=$(first_dump deep Nest.all)
(($(grep -c 'Nest\.leaf .*) inlined$' "$all") == 32)) || fail 'leaf is to be inlined 32 times'
view "$all" Assembly
expect_line view '^0x.* imul .*; Nest\.leaf@[0-9]+ line 8, from @[0-9]+$'
expect_no_line deep/index.txt 'vectorised'

"$JAVA_HOME/bin/java" "${options[@]}" -XX:+DumpPerfMapAtExit -cp "$CLASSES" worker.Loops >/dev/null &
wait $!
mv "/tmp/perf-$!.map" perf.map
expect_line perf.map '^[0-9a-f]+ [0-9a-f]+ worker\.Loops\.add\(\[I\[I\)V \[hot [0-9]+\]$'

touch file
expect_status 0 java -XX:DumpCodeCache=file/dump worker.Loops
expect_line stderr 'cannot dump the code cache to file/dump'

# A code cache that is too small for the program only slows it.
expect_status 0 java -Xbatch -XX:StitchThreshold=0 -XX:LingerSeconds=0 -XX:ReservedCodeCacheSize=2k worker.Loops
expect_line stdout '^sum 2007500$'

# A TMPDIR that is missing does not stop the compiler.
TMPDIR=$PWD/missing expect_status 0 java -Xbatch -XX:StitchThreshold=0 -XX:-UsePersistentCache -XX:-UseShippedCode \
    -XX:+PrintCompilation worker.Loops
expect_line stdout '^sum 2007500$'
expect_line stdout 'Loops\.step.* fresh'

# A frame that stays in a warm body's loop moves to a loop body.
await_loop_body() { await grep -q '% hot' late; }
touch late
await_loop_body | java -Xbatch -XX:StitchThreshold=0 -XX:-UsePersistentCache -XX:+PrintCompilation \
    '-XX:CompileCommand=compileonly,*::spin' worker.Late >>late
expect_line late 'warm +worker\.Late\.spin.* it was replaced'
expect_line late '% hot +worker\.Late\.spin'
