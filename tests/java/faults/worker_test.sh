# shellcheck shell=bash source=tests/java/faults/faults.sh
# Whatever becomes of the worker, the program runs to its end, even one that waits for each compilation.
source "$HERE/faults.sh"
copy_home
worker=home/lib/dewar-worker

# The worker's process group has the id of the process that the VM started.
mv "$worker" real-worker
# shellcheck disable=SC2016
printf '#!/bin/sh\necho $$ >"%s/group"\nexec "%s/real-worker" "$@"\n' "$PWD" "$PWD" >"$worker"
chmod +x "$worker"

for signal in KILL SEGV STOP; do
    rm -f go stdout
    survives home/bin/java "${busy[@]}" go &
    await grep -qs 'half way' stdout
    victim=$(<group)
    kill -"$signal" -- -"$victim"
    touch go
    wait $! || {
        kill -KILL -- -"$victim"
        exit 1
    }
    expect_compiled
done

gives_up() {
    survives home/bin/java "${busy[@]}"
    expect_line stderr 'warning: .*dewar-worker'
}
cp /bin/false "$worker"
gives_up
echo 'not a program' >"$worker"
gives_up
rm "$worker"
gives_up
