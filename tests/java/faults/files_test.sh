# shellcheck shell=bash source=tests/java/faults/faults.sh
# The machine lacks something, or has changed under the home.
source "$HERE/faults.sh"
need_namespaces
vm=$JAVA_HOME/bin/java

survives "${isolated[@]}" 'mount --bind /dev/null /usr/bin/as' "$vm" -showversion "${busy[@]}"
expect_line stderr 'cached code only'

survives "${isolated[@]}" 'mount --bind /bin/false /usr/bin/as' "$vm" "${busy[@]}"
expect_line log 'as failed'

# A disk that is full from the start, and one that fills.
mkdir disk
for filled in 64k 56k; do
    survives "${isolated[@]}" "mount -t tmpfs -o size=64k,mode=700 none disk; head -c $filled /dev/zero >disk/filler" \
        env TMPDIR="$PWD/disk" "$vm" -XX:CacheDirectory=disk "${busy[@]}"
    expect_compiled
done

# As in a container whose root is read-only. The working folder stays writable, since it is open already.
survives "${isolated[@]}" 'mount --rbind /tmp /tmp; mount -o remount,bind,ro /tmp
    mount --bind -o ro /var/tmp /var/tmp; mount -t tmpfs none /dev/shm' env -u TMPDIR "$vm" "${busy[@]}"
expect_compiled
survives env TMPDIR=/no/such/folder "$vm" "${busy[@]}"
expect_compiled

# An upgrade replaces the JDK's classes. Nothing that was saved from the old ones may be used.
copy_home
survives home/bin/java "${busy[@]}"
expect_status 0 home/bin/java "${busy[@]}"
expect_line log 'Busy.* cached'
cp --remove-destination "$SYSTEM_JDK/lib/modules" home/lib/modules
expect_status 0 home/bin/java -Xlog:startuptime "${busy[@]}"
[[ $(<sum) == "$expected" ]] || fail 'a wrong sum after an upgrade'
expect_compiled
expect_no_line log 'Busy.* cached'
