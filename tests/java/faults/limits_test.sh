# shellcheck shell=bash source=tests/java/faults/faults.sh
# Under a tight limit the program gives its result, or a message that names the cause. It never crashes.
source "$HERE/faults.sh"

# copes CAUSE COMMAND...
copes() {
    local status=0
    rm -rf sum "$XDG_CACHE_HOME"
    timeout 120 "${@:2}" >stdout 2>stderr || status=$?
    if ((status == 0)); then
        [[ $(<sum) == "$expected" ]] || fail "a wrong sum from: ${*:2}"
    elif ((status != 1)) || ! grep -Eq "$1" stdout stderr; then
        fail "status $status, and no word of '$1', from: ${*:2}"
    fi
}

for descriptors in 5 6 7 8 9 10 12; do
    copes 'Too many open files' prlimit --nofile="$descriptors" "$JAVA_HOME/bin/java" "${busy[@]}"
done
survives prlimit --nofile=16 "$JAVA_HOME/bin/java" "${busy[@]}"
expect_compiled

for megabytes in 100 400 1000 1600 1800 2000 2200 2400 2600 {2950..3100..25}; do
    copes 'Could not (reserve|allocate)|unable to create native thread|out of native memory' \
        prlimit --as=$((megabytes << 20)) "$JAVA_HOME/bin/java" -Xmx32m "${busy[@]}"
done
# With no -Xmx, the heap is chosen to fit.
survives prlimit --as=$((4 << 30)) "$JAVA_HOME/bin/java" "${busy[@]}"

# The VM's own files must not take the place of a closed stream.
for closed in '<&-' '>&-' '2>&-' '<&- >&- 2>&-'; do
    survives bash -c "exec \"\$@\" $closed" - "$JAVA_HOME/bin/java" "${busy[@]}"
    expect_compiled
    expect_no_line log 'half way'
done
