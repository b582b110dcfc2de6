# shellcheck shell=bash
# What the tests of faults share. Each fault is done to a copy of the home, or inside a namespace or a limit of its own.

expect_status 0 java -Xint faults.Busy
expected=$(<sum)
waits=(-Xbatch -XX:+FinishCompilation '-XX:CompileCommand=compileonly,faults.Busy::*' '-Xlog:jit*:file=log')
# shellcheck disable=SC2034
busy=("${waits[@]}" -cp "$CLASSES" faults.Busy)

# survives COMMAND...: it runs faults.Busy, which must get the right sum.
survives() {
    rm -rf sum log "$XDG_CACHE_HOME"
    expect_status 0 timeout 120 "$@"
    [[ $(<sum) == "$expected" ]] || fail "a wrong sum from: $*"
}

expect_compiled() { expect_line log 'Busy\.second.* fresh'; }

copy_home() {
    mkdir -p home/lib
    cp -a "$JAVA_HOME"/{bin,conf,release} home
    find "$JAVA_HOME/lib" -mindepth 1 -maxdepth 1 ! -name cache -exec cp -a -t home/lib {} +
}

# isolated SETUP COMMAND...: runs both in a mount namespace of their own.
# shellcheck disable=SC2016
isolated=(unshare --map-root-user --mount bash -ec 'eval "$0"; exec "$@"')

# Some containers allow none.
need_namespaces() {
    "${isolated[@]}" 'mount -t tmpfs none .' true || {
        echo "skipped: no mount namespace can be made here"
        exit 77
    }
}
