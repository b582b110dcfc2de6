/* The simple questions that java.lang.Class asks about a class. */
#include "runtime/jdk/intrinsic.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/reflect.h"
#include "runtime/link/allocate.h"
#include "runtime/link/throw.h"

static bool class_is_hidden(const struct klass *klass) { return klass->hidden && !class_is_array(klass); }

static int32_t class_access_flags(struct klass *klass) { return klass->pool ? klass->access : class_modifiers(klass); }

/* A question that is both an intrinsic and an entry point of libjava's. */
#define CLASS_QUERY(result, entry_point, answer)             \
    JNIEXPORT result entry_point(JNIEnv *env, jclass mirror) \
    {                                                        \
        VM_ENTRY(env);                                       \
        return answer(jni_class(mirror));                    \
    }
#define INTRINSIC_QUERY(result, entry_point, id, answer) \
    CLASS_QUERY(result, entry_point, answer)             \
    INTRINSIC(int32_t, id, ref_t mirror) { return answer(mirror_class(mirror)); }

INTRINSIC_QUERY(jboolean, JVM_IsArrayClass, class_isArray, class_is_array)
INTRINSIC_QUERY(jboolean, JVM_IsPrimitiveClass, class_isPrimitive, class_is_primitive)
INTRINSIC_QUERY(jboolean, JVM_IsInterface, class_isInterface, class_is_interface)
INTRINSIC_QUERY(jboolean, JVM_IsHiddenClass, class_isHidden, class_is_hidden)
INTRINSIC_QUERY(jint, JVM_GetClassModifiers, class_getModifiers, class_modifiers)
INTRINSIC_QUERY(jint, JVM_GetClassAccessFlags, reflection_getClassAccessFlags, class_access_flags)
CLASS_QUERY(jboolean, JVM_IsRecord, class_is_record)

INTRINSIC(int32_t, class_isInstance, ref_t mirror, ref_t object)
{
    return object && class_is_assignable(object_class(object), mirror_class(mirror));
}

INTRINSIC(int32_t, class_isAssignableFrom, ref_t mirror, ref_t other_mirror)
{
    if (unlikely(!other_mirror)) {
        INTRINSIC_FRAME(method);
        return throw_null_pointer(current_thread);
    }
    return class_is_assignable(mirror_class(other_mirror), mirror_class(mirror));
}

INTRINSIC(ref_t, class_getSuperclass, ref_t mirror) { return superclass_mirror(mirror_class(mirror)); }

JNIEXPORT jstring JVM_InitClassName(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    return jni_local(self, class_name_string(self, jni_class(mirror)));
}

JNIEXPORT jobjectArray JVM_GetClassInterfaces(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    struct klass *of_arrays[] = {classes.Cloneable, classes.Serializable};
    return jni_local(self, class_is_array(klass) ? mirror_array_new(self, of_arrays, COUNT_OF(of_arrays))
                                                 : mirror_array_new(self, klass->interfaces, klass->interface_count));
}

JNIEXPORT jobjectArray JVM_GetClassSigners(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    handle_t signers = handle_new(self, field_ref(jni_ref(mirror), offsets.Class_signers));
    ref_t copy = *signers ? array_new(self, object_class(*signers), array_length(*signers)) : 0;
    for (int32_t i = 0; copy && i < array_length(copy); i++)
        array_set_ref(copy, i, ARRAY_DATA(ref_t, *signers)[i]);
    return jni_local(self, copy);
}

JNIEXPORT void JVM_SetClassSigners(JNIEnv *env, jclass mirror, jobjectArray signers)
{
    VM_ENTRY(env);
    if (jni_class(mirror)->pool)
        field_set_ref(jni_ref(mirror), offsets.Class_signers, jni_ref(signers));
}

JNIEXPORT jobject JVM_GetProtectionDomain(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    if (!jni_ref(mirror)) {
        throw_null_pointer(self);
        return NULL;
    }
    return jni_local(self, field_ref(jni_ref(mirror), offsets.Class_protection_domain));
}
