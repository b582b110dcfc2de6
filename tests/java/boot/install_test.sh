# An installed home works after it is moved, starts from its own snapshots, and needs nothing of the build.
expect_status 0 cmake --install "$JAVA_HOME/.." --prefix "$PWD/first"
mv first 'moved away'
home="$PWD/moved away/lib/jvm/dewar-17"
[[ -z $(find "$home" -lname "$JAVA_HOME/*") ]] || fail 'the installed home links into the build'
expect_status 0 "$home/bin/java" -verbose:gc -cp "$CLASSES" boot.Show java.home java.vm.vendor gc
expect_line stdout "^java.home=$home$"
expect_line stdout '^java.vm.vendor=Dewar$'
expect_status 0 'moved away/bin/dewar' cache

# What an upgrade of the JDK leaves stale.
rm "$home/bin/javac" "$home/lib/system-jdk.state" "$home"/lib/server/*.snapshot
expect_status 0 "$home/lib/refresh-home"
[[ -s $home/lib/server/modules-mixed.snapshot ]] || fail 'the snapshots were not saved again'
expect_status 0 "$home/bin/javac" -version
