# shellcheck source=tests/java/inspect/subject.sh
source "$HERE/subject.sh"
start_subject -Xms80m -Xmx80m -Xmn20m -Dcolour=red
file=/tmp/hsperfdata_$(id -un)/$subject
await test -s "$file"

tool jps -lmv
expect_line stdout "^$subject inspect.Subject an-argument .*-Xmn20m -Dcolour=red$"

column() { awk -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i } NR == 2 { print $at }' stdout; }
tool jstat -gc "$subject"
[[ "$(column EC) $(column S0C) $(column OC) $(column FGC)" == '16384.0 2048.0 61440.0 1' ]] || fail 'jstat -gc'
tool jstat -gcutil "$subject"
[[ $(column O) =~ ^[1-9][0-9]?\.[0-9]+$ ]] || fail 'the old generation holds a few megabytes'
tool jstat -gccause "$subject"
expect_line stdout 'System.gc\(\) +No GC'
tool jstat -class "$subject"
(($(column Loaded) > 300)) || fail 'jstat -class'

stop_subject
[[ ! -e $file ]] || fail "$file is left behind"

start_subject -XX:-UsePerfData
tool jps -q
expect_no_line stdout "^$subject$"
stop_subject
