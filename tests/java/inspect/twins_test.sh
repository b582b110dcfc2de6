# shellcheck source=tests/java/inspect/subject.sh
# Two VMs in different containers have one process id and share /tmp. A tool must reach the one that it names.
source "$HERE/subject.sh"
contained=(unshare --map-current-user --keep-caps --pid --fork --kill-child --mount-proc)
"${contained[@]}" sh -c 'echo 100 >/proc/sys/kernel/ns_last_pid' || {
    echo "skipped: no process namespace can be made here"
    exit 77
}

start_subject -Dwho=first
socket=/tmp/.java_pid$subject
tool jcmd "$subject" VM.system_properties
[[ -e $socket ]] || fail 'a VM that is alone gave up its socket'

rm ready
# shellcheck disable=SC2016
"${contained[@]}" bash -c 'echo $(($0 - 1)) >/proc/sys/kernel/ns_last_pid; env --default-signal "$@"; true' "$subject" \
    "$JAVA_HOME/bin/java" -cp "$CLASSES" -Dwho=second inspect.Subject <input 3>&- >second.out &
container=$!
await test -e ready
child_of() { tr -d ' ' <"/proc/$1/task/$1/children"; }
second=$(child_of "$(child_of "$container")")
expect_line "/proc/$second/status" "^NSpid:.*\s$subject\$"

tool jcmd "$second" VM.system_properties
expect_line stdout '^who=second$'
await test ! -e "$socket"
tool jcmd "$subject" VM.system_properties
expect_line stdout '^who=first$'
stop_subject
wait "$container"
