/* The natives of Unsafe that deal with classes, layouts and the C heap. */
#include "runtime/base/text.h"
#include "runtime/jdk/intrinsic.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/reflect.h"
#include "runtime/link/allocate.h"
#include "runtime/link/initialize.h"
#include "runtime/link/java_string.h"
#include "runtime/link/throw.h"

#include <stdlib.h>

#define UNSAFE(result, name, ...) \
    JNIEXPORT result Java_jdk_internal_misc_Unsafe_##name(UNUSED JNIEnv *env, UNUSED jobject unsafe, ##__VA_ARGS__)

UNSAFE(void, registerNatives) {}

UNSAFE(jlong, allocateMemory0, jlong size_bytes) { return (jlong)malloc(size_bytes); }
UNSAFE(jlong, reallocateMemory0, jlong address, jlong size_bytes)
{
    return (jlong)realloc((void *)address, size_bytes);
}
UNSAFE(void, freeMemory0, jlong address) { free((void *)address); }

static const struct field *checked_field(struct thread *self, jobject reflected, bool want_static)
{
    const struct field *field = reflected_field(jni_ref(reflected));
    if (field_is_static(field) == want_static)
        return field;
    throw_plain(self, EXC_ILLEGAL_ARGUMENT);
    return NULL;
}

static jlong field_offset(JNIEnv *env, jobject reflected, bool want_static)
{
    VM_ENTRY(env);
    const struct field *field = checked_field(self, reflected, want_static);
    return field ? field->offset : 0;
}

UNSAFE(jlong, objectFieldOffset0, jobject field) { return field_offset(env, field, false); }
UNSAFE(jlong, staticFieldOffset0, jobject field) { return field_offset(env, field, true); }

UNSAFE(jobject, staticFieldBase0, jobject reflected)
{
    VM_ENTRY(env);
    const struct field *field = checked_field(self, reflected, true);
    return field ? jni_mirror(self, field->holder) : NULL;
}

UNSAFE(jlong, objectFieldOffset1, jclass mirror, jstring name)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    AUTO_FREE char *text = string_to_utf8(jni_ref(name));
    for (unsigned i = 0; i < klass->field_count; i++)
        if (!klass->fields[i].injected && strcmp(klass->fields[i].name->text, text) == 0)
            return klass->fields[i].offset;
    return throw_plain(self, EXC_INTERNAL);
}

UNSAFE(jboolean, shouldBeInitialized0, jclass mirror)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    return klass->pool && !class_is_initialized(klass);
}

UNSAFE(void, ensureClassInitialized0, jclass mirror)
{
    VM_ENTRY(env);
    struct klass *klass = jni_class(mirror);
    if (klass->pool && !class_initialize(self, klass))
        return;
}

static const struct klass *checked_array_class(JNIEnv *env, jclass mirror)
{
    VM_ENTRY(env);
    const struct klass *klass = jni_class(mirror);
    if (class_is_array(klass))
        return klass;
    /* HotSpot tries to throw a class of this name, which does not exist. */
    throw_new(self, EXC_NO_CLASS_DEF, "java/lang/InvalidClassException");
    return NULL;
}

UNSAFE(jint, arrayBaseOffset0, jclass mirror) { return checked_array_class(env, mirror) ? ARRAY_DATA_OFFSET : 0; }

UNSAFE(jint, arrayIndexScale0, jclass mirror)
{
    const struct klass *klass = checked_array_class(env, mirror);
    return klass ? 1 << klass->element_shift : 0;
}

INTRINSIC(ref_t, unsafe_allocateInstance, UNUSED ref_t unsafe, ref_t mirror)
{
    struct thread *self = current_thread;
    INTRINSIC_FRAME(method);
    HANDLE_SCOPE(self);
    return mirror ? reflect_allocate(self, mirror_class(*handle_new(self, mirror))) : throw_null_pointer(self);
}

UNSAFE(jclass, defineClass0, jstring name, jbyteArray data, jint offset, jint length, jobject loader, jobject domain)
{
    VM_ENTRY(env);
    if (offset < 0 || length < 0 || offset > array_length(jni_ref(data)) - length) {
        throw_plain(self, EXC_ARRAY_INDEX);
        return NULL;
    }
    AUTO_FREE uint8_t *bytes = checked_calloc((size_t)length + 1, 1);
    memcpy(bytes, ARRAY_DATA(char, jni_ref(data)) + offset, length);
    AUTO_FREE char *internal_name = jni_ref(name) ? text_replace(string_to_utf8(jni_ref(name)), '.', '/') : NULL;
    struct class_definition definition = {
        .loader = loader_for(jni_ref(loader)),
        .name = internal_name,
        .bytes = bytes,
        .size_bytes = length,
        .protection_domain = (handle_t)domain,
    };
    return jni_mirror(self, class_define(self, &definition));
}

UNSAFE(void, throwException, jthrowable throwable)
{
    VM_ENTRY(env);
    self->exception = jni_ref(throwable);
    if (!self->exception)
        throw_null_pointer(self);
}

UNSAFE(jint, getLoadAverage0, jdoubleArray averages, jint count)
{
    VM_ENTRY(env);
    return getloadavg(ARRAY_DATA(double, jni_ref(averages)), count);
}

/* The address is that of a slot in the VM's own form, a handle. */
UNSAFE(jobject, getUncompressedObject, jlong address)
{
    VM_ENTRY(env);
    return jni_local(self, handle_get((handle_t)address));
}
