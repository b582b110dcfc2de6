# -Xcheck:jni reports each kind of mistake, and lets correct calls through.
checked() { java -Xcheck:jni -Djava.library.path="$NATIVE" "$@"; }

expect_status 0 checked jni.Misuse none none
[[ ! -s stdout ]] || fail 'a correct call was reported'
expect_status 0 checked -Xmx32m jni.JniTest

expect_status 0 checked jni.Misuse pending unasked critical
expect_line stdout '^WARNING in native method: JNI call made with exception pending$'
expect_line stdout '^WARNING .* without checking exceptions when required to from CallIntMethod'
expect_line stdout '^Warning: Calling other JNI functions in the scope of Get/ReleasePrimitiveArrayCritical'
expect_line stdout $'^\tat jni.Misuse.commit\\(Native Method\\)$'

ulimit -c 0
while read -r mistake complaint; do
    expect_status 134 checked jni.Misuse "$mistake"
    expect_line stdout "^FATAL ERROR in native method: $complaint"
done <<END
deleted Bad global or local ref
not-global Invalid global JNI handle
not-class JNI received a class argument that is not a class
not-string JNI string operation received a non-string
element-type Array element type mismatch
field-type Field type .instance. mismatch
not-static Non-static field ID
receiver Wrong object class or methodID
overrun ReleaseIntArrayElements: failed bounds check
END
