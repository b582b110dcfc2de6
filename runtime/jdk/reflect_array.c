/* java.lang.reflect.Array. */
#include "runtime/jdk/intrinsic.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/reflect.h"
#include "runtime/link/allocate.h"
#include "runtime/link/throw.h"
#include "runtime/model/value.h"

#include <classfile_constants.h>

/* libjava names a type as newarray does. */
static char type_for_code(unsigned code) { return "ZCFDBSIJ"[code - JVM_T_BOOLEAN]; }

static char element_type(ref_t array)
{
    const struct klass *element = object_class(array)->element;
    return class_is_primitive(element) ? element->primitive_type : 'L';
}

static void *element_address(ref_t array, int32_t index)
{
    return ARRAY_DATA(char, array) + ((size_t)index << object_class(array)->element_shift);
}

static bool check_array(struct thread *self, ref_t array)
{
    if (!array)
        return throw_null_pointer(self);
    return class_is_array(object_class(array)) || throw_new(self, EXC_ILLEGAL_ARGUMENT, "Argument is not an array");
}

static bool check_primitive_array(struct thread *self, ref_t array)
{
    return check_array(self, array) &&
           (element_type(array) != 'L' ||
            throw_new(self, EXC_ILLEGAL_ARGUMENT, "Argument is not an array of primitive type"));
}

static bool check_index(struct thread *self, ref_t array, int32_t index)
{
    return (uint32_t)index < (uint32_t)array_length(array) || throw_plain(self, EXC_ARRAY_INDEX);
}

static int32_t checked_length(struct thread *self, ref_t array)
{
    return check_array(self, array) ? array_length(array) : 0;
}

JNIEXPORT jint JVM_GetArrayLength(JNIEnv *env, jobject array)
{
    VM_ENTRY(env);
    return checked_length(self, jni_ref(array));
}

INTRINSIC(int32_t, array_getLength, ref_t array)
{
    INTRINSIC_FRAME(method);
    return checked_length(current_thread, array);
}

JNIEXPORT jobject JVM_GetArrayElement(JNIEnv *env, jobject handle, jint index)
{
    VM_ENTRY(env);
    ref_t array = jni_ref(handle);
    if (!check_array(self, array) || !check_index(self, array, index))
        return NULL;
    char type = element_type(array);
    union value value = value_load(type, element_address(array, index));
    return jni_local(self, type == 'L' ? value.ref : box_new(self, type, value));
}

JNIEXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv *env, jobject handle, jint index, jint code)
{
    VM_ENTRY(env);
    ref_t array = jni_ref(handle);
    if (!check_primitive_array(self, array) || !check_index(self, array, index))
        return (jvalue){.j = 0};
    union value value = value_load(element_type(array), element_address(array, index));
    return (jvalue){.j = reflect_widen(self, element_type(array), type_for_code(code), &value) ? value.j : 0};
}

JNIEXPORT void JVM_SetArrayElement(JNIEnv *env, jobject handle, jint index, jobject element)
{
    VM_ENTRY(env);
    ref_t array = jni_ref(handle);
    ref_t object = jni_ref(element);
    if (!check_array(self, array))
        return;
    /* HotSpot refuses null for a primitive before it looks at the index, and any other wrong value after. */
    if ((object || element_type(array) == 'L') && !check_index(self, array, index))
        return;
    union value value;
    if (element_type(array) != 'L') {
        if (reflect_unbox(self, object, element_type(array), &value))
            primitive_store(element_type(array), element_address(array, index), value);
    } else if (object && !class_is_subtype(object_class(object), object_class(array)->element)) {
        throw_new(self, EXC_ILLEGAL_ARGUMENT, "array element type mismatch");
    } else {
        array_set_ref(array, index, object);
    }
}

JNIEXPORT void JVM_SetPrimitiveArrayElement(JNIEnv *env, jobject handle, jint index, jvalue given, unsigned char code)
{
    VM_ENTRY(env);
    ref_t array = jni_ref(handle);
    union value value = value_load(type_for_code(code), &given);
    if (check_primitive_array(self, array) && check_index(self, array, index) &&
        reflect_widen(self, type_for_code(code), element_type(array), &value))
        primitive_store(element_type(array), element_address(array, index), value);
}

static bool check_length(struct thread *self, int32_t length)
{
    return length >= 0 || throw_new(self, EXC_NEGATIVE_ARRAY_SIZE, "%d", length);
}

static struct klass *class_with_dimensions(struct thread *self, struct klass *element, int32_t dimensions)
{
    if (element == primitive_class('V') || strspn(element->name->text, "[") + dimensions > MAX_DIMENSIONS) {
        throw_plain(self, EXC_ILLEGAL_ARGUMENT);
        return NULL;
    }
    for (; element && dimensions > 0; dimensions--)
        element = class_array_of(self, element);
    return element;
}

static ref_t checked_array_new(struct thread *self, ref_t element_mirror, int32_t length)
{
    if (!element_mirror)
        return throw_null_pointer(self);
    HANDLE_SCOPE(self);
    struct klass *element = mirror_class(*handle_new(self, element_mirror));
    if (!check_length(self, length))
        return 0;
    struct klass *array_class = load_acquire(&element->array);
    if (unlikely(!array_class))
        array_class = class_with_dimensions(self, element, 1);
    return array_class ? array_new(self, array_class, length) : 0;
}

JNIEXPORT jobject JVM_NewArray(JNIEnv *env, jclass element, jint length)
{
    VM_ENTRY(env);
    return jni_local(self, checked_array_new(self, jni_ref(element), length));
}

INTRINSIC(ref_t, array_newArray, ref_t element, int32_t length)
{
    INTRINSIC_FRAME(method);
    return checked_array_new(current_thread, element, length);
}

static ref_t multi_array_new(struct thread *self, ref_t element_mirror, ref_t length_array)
{
    if (!element_mirror || !length_array)
        return throw_null_pointer(self);
    int32_t dimensions = array_length(length_array);
    if (dimensions == 0 || dimensions > MAX_DIMENSIONS)
        return throw_plain(self, EXC_ILLEGAL_ARGUMENT);
    int32_t lengths[MAX_DIMENSIONS];
    for (int32_t i = 0; i < dimensions; i++)
        if (!check_length(self, lengths[i] = ARRAY_DATA(int32_t, length_array)[i]))
            return 0;
    struct klass *array_class = class_with_dimensions(self, mirror_class(element_mirror), dimensions);
    return array_class ? array_new_multi(self, array_class, dimensions, lengths) : 0;
}

JNIEXPORT jobject JVM_NewMultiArray(JNIEnv *env, jclass element, jintArray lengths)
{
    VM_ENTRY(env);
    return jni_local(self, multi_array_new(self, jni_ref(element), jni_ref(lengths)));
}
