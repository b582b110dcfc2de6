# shellcheck shell=bash
# What the compiler concludes about new objects gives the interpreter's results, and lets those objects vanish.
compiled=(-Xbatch -XX:CompileThreshold=200 -XX:-TieredCompilation
    '-XX:CompileCommand=compileonly,optimizer.FreshObjects::try*'
    '-XX:CompileCommand=dontinline,optimizer.FreshObjects::outside*')
expect_status 0 java -Xint optimizer.FreshObjects
mv stdout expected
for option in -XX:DumpCodeCache=dump -XX:StressExits=20; do
    expect_status 0 java "${compiled[@]}" "$option" optimizer.FreshObjects
    diff expected stdout || fail "compiled code differs from the interpreter under $option"
done
for name in Ring Chain Stream Iterators Choice; do
    first=$(find dump -name "*tryVanishing$name*" | sort -V | head -1)
    expect_line "$first" 'RETURN'
    if grep -E ' NEW(_ARRAY)? ' "$first"; then fail "tryVanishing$name allocates"; fi
done
expect_line "$(find dump -name '*tryPeeledSum*' | sort -V | head -1)" 'long v[0-9]+ = PHI'
