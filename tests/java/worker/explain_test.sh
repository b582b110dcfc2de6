# shellcheck shell=bash
options=(-Xbatch -XX:StitchThreshold=0 -XX:-UsePersistentCache -XX:-UseShippedCode)
explain() { expect_status 0 "$JAVA_HOME/bin/dewar" explain "$1" "${options[@]}" "${@:2}" -cp "$CLASSES" worker.Loops; }

explain Loops.
expect_line stderr 'It runs [0-9]+ bytes of lightly optimised code, compiled in this run'
expect_line stderr 'left for the interpreter 1 times at line 10 .* a path that had not run'
expect_line stderr 'It is inlined in worker\.Loops\.step'
expect_line stderr 'It is not hot: the interpreter counted 0 calls'
explain Loops.nothing -Xint
expect_line stderr '^No loaded method'

explain Loops. -XX:CompileCommand=quiet -XX:CompileCommand=exclude,worker.Loops::step '-XX:CompileCommand=exclude,*/Loops.a*([I'
[[ $(grep -c 'It cannot be compiled: CompileCommand excludes it' stderr) == 2 ]] || fail "two methods were to be excluded"
explain . -XX:CompileCommand=dontinline,worker/Loops.twice '-XX:CompileCommand=compileonly,worker.*::*' -XX:CompileCommand=exclude,step
expect_no_line stderr 'inlined in worker.Loops.step'
expect_line stderr 'needs a class and a method'
[[ $(grep -B1 'It runs' stderr | grep -c '^java') == 0 ]] || fail "a method outside compileonly was compiled"
