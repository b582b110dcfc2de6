/* Generic signatures and annotations, which the class library parses itself. */
#include "runtime/jdk/class_attribute.h"

#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/reflect.h"
#include "runtime/link/java_string.h"

ref_t attribute_signature(struct thread *self, const struct klass *klass, const uint8_t *attributes)
{
    const uint8_t *index = attribute_find(klass->pool, attributes, "Signature").bytes;
    if (!index)
        return 0;
    return string_intern_symbol(self, pool_utf8(klass->pool, read_u16(index)));
}

ref_t attribute_annotations(struct thread *self, const struct klass *klass, const uint8_t *attributes, const char *name)
{
    struct attribute found = attribute_find(klass->pool, attributes, name);
    return found.bytes ? byte_array_new(self, found.bytes, found.size_bytes) : 0;
}

JNIEXPORT jstring JVM_GetClassSignature(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    return jni_local(self, attribute_signature(self, klass, klass->attributes));
}

static jbyteArray class_annotations(JNIEnv *env, jclass mirror, const char *name)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    return jni_local(self, attribute_annotations(self, klass, klass->attributes, name));
}

JNIEXPORT jbyteArray JVM_GetClassAnnotations(JNIEnv *env, jclass mirror)
{
    return class_annotations(env, mirror, ANNOTATIONS);
}

JNIEXPORT jbyteArray JVM_GetClassTypeAnnotations(JNIEnv *env, jclass mirror)
{
    return class_annotations(env, mirror, TYPE_ANNOTATIONS);
}

JNIEXPORT jbyteArray JVM_GetMethodTypeAnnotations(JNIEnv *env, jobject executable)
{
    VM_ENTRY(env);
    const struct method *method = reflected_method(jni_ref(executable));
    return jni_local(self, attribute_annotations(self, method->holder, method->attributes, TYPE_ANNOTATIONS));
}

JNIEXPORT jbyteArray JVM_GetFieldTypeAnnotations(JNIEnv *env, jobject reflected)
{
    VM_ENTRY(env);
    const struct field *field = reflected_field(jni_ref(reflected));
    return jni_local(self, attribute_annotations(self, field->holder, field->attributes, TYPE_ANNOTATIONS));
}
