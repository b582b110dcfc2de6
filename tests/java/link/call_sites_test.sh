# The sites that the VM links itself must behave as those that the JDK's bootstrap methods link.
expect_same() {
    expect_status 0 java -XX:-LinkCallSitesDirectly -XX:LingerSeconds=0 "${@:2}"
    mv stdout expected
    # shellcheck disable=SC2086
    expect_status 0 java -XX:LingerSeconds=0 $1 "${@:2}"
    diff expected stdout || fail "linking directly changes what this does: $*"
}

# With -Xverify:all the assembled classes are verified too.
for options in -Xmixed -Xverify:all '-Xint -XX:StressGC=300'; do
    expect_same "$options" link.UsualSites
done
expect_same -Xverify:all --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED link.RandomSites 1000
expect_line stdout 'LambdaConversionException'
expect_line stdout 'NoSuchMethodError'

expect_status 0 java -Xint -verbose:class link.UsualSites
expect_line stdout 'UsualSites[$][$]Lambda[$][0-9]+/.* source: link.UsualSites'
expect_no_line stdout 'LambdaMetafactory source|ObjectMethods source|LambdaForm.MH'

# The JDK's own debugging aid still sees every lambda.
mkdir dumped
expect_status 0 java -Xint -Djdk.internal.lambda.dumpProxyClasses=dumped link.UsualSites
[[ $(ls dumped/link) == *Lambda* ]] || fail "no lambda was dumped"
