/* JNI's arrays. Get<Type>ArrayElements copies; only the critical form holds up collection. */
#include "gc/barrier.h"
#include "gc/heap.h"
#include "runtime/jdk/jni_functions.h"
#include "runtime/link/allocate.h"
#include "runtime/link/initialize.h"
#include "runtime/link/throw.h"

#include <stdlib.h>

static jsize get_length(JNIEnv *env, jarray array)
{
    VM_ENTRY(env);
    return array_length(jni_ref(array));
}

static jobjectArray new_object_array(JNIEnv *env, jsize length, jclass element_mirror, jobject initial)
{
    VM_ENTRY_TO_JAVA(env);
    struct klass *element = jni_class(element_mirror);
    ref_t array = class_initialize(self, element) ? array_new_of(self, element, length) : 0;
    if (array && jni_ref(initial))
        for (jsize i = 0; i < length; i++)
            array_set_ref(array, i, jni_ref(initial));
    return jni_result(self, array);
}

static bool check_index(struct thread *self, jarray array, jsize index)
{
    jsize length = array_length(jni_ref(array));
    return (index >= 0 && index < length) || throw_array_index(self, index, length);
}

static jobject get_element(JNIEnv *env, jobjectArray array, jsize index)
{
    VM_ENTRY(env);
    return check_index(self, array, index) ? jni_result(self, ARRAY_DATA(ref_t, jni_ref(array))[index]) : NULL;
}

static void set_element(JNIEnv *env, jobjectArray array, jsize index, jobject value)
{
    VM_ENTRY(env);
    if (!check_index(self, array, index))
        return;
    const struct klass *array_class = object_class(jni_ref(array));
    if (!jni_ref(value) || class_is_subtype(object_class(jni_ref(value)), array_class->element)) {
        array_set_ref(jni_ref(array), index, jni_ref(value));
        return;
    }
    AUTO_FREE char *value_name = class_external_name(object_class(jni_ref(value)));
    AUTO_FREE char *array_name = descriptor_external_name(array_class->name->text);
    int bracket = (int)strcspn(array_name, "[");
    throw_new(self, EXC_ARRAY_STORE, "type mismatch: can not store %s to %.*s[%d%s", value_name, bracket, array_name,
              index, array_name + bracket + 1);
}

static size_t bytes_of(jarray array, jsize count)
{
    return (size_t)count << object_class(jni_ref(array))->element_shift;
}

static char *element_address(jarray array, jsize index)
{
    return ARRAY_DATA(char, jni_ref(array)) + bytes_of(array, index);
}

static jarray new_array(JNIEnv *env, char type, jsize length)
{
    VM_ENTRY(env);
    return jni_result(self, array_new(self, primitive_class(type)->array, length));
}

static void *get_elements(JNIEnv *env, jarray array, jboolean *is_copy)
{
    VM_ENTRY(env);
    void *copy = malloc(jni_array_bytes(array) + 1);
    if (copy) {
        jni_say_copied(is_copy, jni_array_bytes(array) > 0);
        memcpy(copy, element_address(array, 0), jni_array_bytes(array));
    }
    return copy;
}

static void release_elements(JNIEnv *env, jarray array, void *copy, jint mode)
{
    VM_ENTRY(env);
    if (mode == 0 || mode == JNI_COMMIT)
        memcpy(element_address(array, 0), copy, jni_array_bytes(array));
    if (mode == 0 || mode == JNI_ABORT)
        free(copy);
}

/* Whether there is something to copy. */
static bool check_region(struct thread *self, jarray array, jsize start, jsize count)
{
    jsize length = array_length(jni_ref(array));
    if (count < 0)
        return throw_new(self, EXC_ARRAY_INDEX, "Length %d is negative", count);
    if (start < 0 || start > length - count)
        return throw_new(self, EXC_ARRAY_INDEX, "Array region %d..%ld out of bounds for length %d", start,
                         (long)start + count, length);
    return count > 0;
}

static void get_region(JNIEnv *env, jarray array, jsize start, jsize count, void *buffer)
{
    VM_ENTRY(env);
    if (check_region(self, array, start, count))
        memcpy(buffer, element_address(array, start), bytes_of(array, count));
}

static void set_region(JNIEnv *env, jarray array, jsize start, jsize count, const void *buffer)
{
    VM_ENTRY(env);
    if (check_region(self, array, start, count))
        memcpy(element_address(array, start), buffer, bytes_of(array, count));
}

static void *get_critical(JNIEnv *env, jarray array, jboolean *is_copy)
{
    VM_ENTRY(env);
    heap_enter_critical(self);
    jni_say_copied(is_copy, false);
    return element_address(array, 0);
}

static void release_critical(JNIEnv *env, UNUSED jarray array, UNUSED void *elements, UNUSED jint mode)
{
    VM_ENTRY(env);
    heap_exit_critical(self);
}

#define DEFINE_NEW(Name, type, letter) \
    static jarray new_##Name##_array(JNIEnv *env, jsize length) { return new_array(env, letter, length); }
JNI_PRIMITIVES(DEFINE_NEW)

/* The functions for different types differ only in what their pointers point to. */
#define INSTALL_AS(member, function) table->member = (__typeof__(table->member))(function);
#define INSTALL_ARRAY(Name, ...)                               \
    INSTALL_AS(New##Name##Array, new_##Name##_array)           \
    INSTALL_AS(Get##Name##ArrayElements, get_elements)         \
    INSTALL_AS(Release##Name##ArrayElements, release_elements) \
    INSTALL_AS(Get##Name##ArrayRegion, get_region)             \
    INSTALL_AS(Set##Name##ArrayRegion, set_region)

void jni_install_arrays(jni_table *table)
{
    table->GetArrayLength = get_length;
    table->NewObjectArray = new_object_array;
    table->GetObjectArrayElement = get_element;
    table->SetObjectArrayElement = set_element;
    table->GetPrimitiveArrayCritical = get_critical;
    table->ReleasePrimitiveArrayCritical = release_critical;
    JNI_PRIMITIVES(INSTALL_ARRAY)
}
