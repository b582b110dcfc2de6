# start_subject VM_OPTIONS...: runs Subject.java as $subject, until stop_subject or the script's end.
start_subject() {
    rm -f ready input
    mkfifo input
    # shellcheck disable=SC2086
    env --default-signal "$JAVA_HOME/bin/java" $JAVA_FLAGS -cp "$CLASSES" "$@" inspect.Subject an-argument \
        <input >subject.out &
    subject=$!
    exec 3>input
    await test -e ready
}

stop_subject() {
    exec 3>&-
    wait "$subject"
}

# tool NAME ARGUMENTS...: one of Debian's, on its own VM, which must succeed.
tool() { expect_status 0 "$SYSTEM_JDK/bin/$1" -J-XX:TieredStopAtLevel=1 "${@:2}"; }
