# shellcheck source=tests/java/inspect/subject.sh
source "$HERE/subject.sh"
start_subject -Xms80m -Xmx80m -Xmn20m -Dcolour=red -Xbatch -XX:-UseShippedCode -XX:StitchThreshold=0 -XX:CompileThreshold=200 \
    -XX:CompileCommand=quiet '-XX:CompileCommand=compileonly,inspect.Subject::square'
file=/tmp/hsperfdata_$(id -un)/$subject
await test -s "$file"

tool jps -lmv
expect_line stdout "^$subject inspect.Subject an-argument .*-Xmn20m -Dcolour=red -Xbatch "

column() { awk -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i } NR == 2 { print $at }' stdout; }
tool jstat -gc "$subject"
[[ "$(column EC) $(column S0C) $(column OC) $(column FGC)" == '16384.0 2048.0 61440.0 1' ]] || fail 'jstat -gc'
tool jstat -gcutil "$subject"
[[ $(column O) =~ ^[1-9][0-9]?\.[0-9]+$ ]] || fail 'the old generation holds a few megabytes'
tool jstat -gccause "$subject"
expect_line stdout 'System.gc\(\) +No GC'
tool jstat -class "$subject"
(($(column Loaded) > 300)) || fail 'jstat -class'
expect_line stdout '^ *[0-9]+ +[1-9][0-9]{2,}\.[0-9] +[0-9]+ +[0-9]+\.[0-9] +[0-9]+\.[0-9]+$'
tool jstat -printcompilation "$subject"
expect_line stdout '^ +1 +6 +1 inspect/Subject square$'
tool jstat -compiler "$subject"
expect_line stdout '^ +1 +[1-9][0-9]* +0 +[0-9]+\.[0-9]+ +[12] [a-z]+/.* .+$'
tool jcmd "$subject" PerfCounter.print
expect_line stdout '^sun\.zip\.zipFiles=1$'

stop_subject
[[ ! -e $file ]] || fail "$file is left behind"

start_subject -XX:-UsePerfData
tool jps -q
expect_no_line stdout "^$subject$"
stop_subject

# A VM in another container may have the same process id, and then holds the lock on this file.
# shellcheck disable=SC2016
"$BASH" -c 'exec 9>"$0/$$"; flock 9; echo theirs >&9; echo $$ >id; exec "$@"' "${file%/*}" \
    "$JAVA_HOME/bin/java" -cp "$CLASSES" inspect.Subject < <(sleep 1)
mv "${file%/*}/$(<id)" theirs
[[ $(<theirs) == theirs ]] || fail "another VM's file was overwritten"
