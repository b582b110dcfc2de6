# shellcheck shell=bash
# What every NAME_test.sh starts with.

fail() {
    echo "FAILED: $*" >&2
    tail -n 60 stdout stderr >&2 2>/dev/null || true
    exit 1
}

# The VM under test, in the test's mode, with the compiled tests on its class path.
java() {
    # shellcheck disable=SC2086
    CLASSPATH=$CLASSES "$JAVA_HOME/bin/java" $JAVA_FLAGS "$@"
}

# expect_status STATUS COMMAND...: runs it, leaving its output in the files stdout and stderr.
expect_status() {
    local status=0
    "${@:2}" >stdout 2>stderr || status=$?
    ((status == $1)) || fail "status $status, not $1, from: ${*:2}"
}

# expect_line FILE PATTERN, and its opposite. The pattern is an extended regular expression.
expect_line() { grep -Eq -- "$2" "$1" || fail "no line of $1 matches: $2"; }
expect_no_line() { ! grep -Eq -- "$2" "$1" || fail "a line of $1 matches: $2"; }

# expect_refusal TEXT JAVA-ARGUMENTS...: the VM ends with status 1, and has said this on either stream.
expect_refusal() {
    expect_status 1 java "${@:2}"
    grep -qF -- "$1" stdout stderr || fail "expected '$1' from: ${*:2}"
}

# await COMMAND...: runs it until it succeeds, for a minute at most.
await() {
    local _
    for _ in {1..1200}; do
        "$@" && return
        sleep 0.05
    done
    fail "gave up waiting for: $*"
}
