# libjvm.so exports all that the installed JDK's libraries import from a VM.
nm -Du "$SYSTEM_JDK"/lib/lib{java,nio,net,zip,verify,management,management_ext,instrument,attach,awt,jimage}.so |
    grep -oE '\b(JVM|jio)_\w+' | sort -u >imported
nm -D --defined-only --just-symbols --without-symbol-versions "$JAVA_HOME/lib/server/libjvm.so" | sort >exported
(($(wc -l <imported) > 150)) || fail 'found too few imports'
missing=$(comm -23 imported exported)
[[ -z $missing ]] || fail "not exported: $missing"
