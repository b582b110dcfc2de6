/* System.arraycopy. */
#include "runtime/jdk/intrinsic.h"
#include "runtime/jdk/intrinsics/copy.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/link/throw.h"

static const char *element_word(const struct klass *array_class)
{
    return array_class->kind == KIND_REF_ARRAY ? "object array" : array_class->element->name->text;
}

static bool check_is_array(struct thread *self, const char *role, const struct klass *klass)
{
    if (class_is_array(klass))
        return true;
    AUTO_FREE char *name = class_external_name(klass);
    return throw_new(self, EXC_ARRAY_STORE, "arraycopy: %s type %s is not an array", role, name);
}

static bool throw_type_mismatch(struct thread *self, const char *from, const char *to)
{
    return throw_new(self, EXC_ARRAY_STORE, "arraycopy: type mismatch: can not copy %s[] into %s[]", from, to);
}

static bool check_types(struct thread *self, const struct klass *from, const struct klass *to)
{
    if (!check_is_array(self, "source", from) || !check_is_array(self, "destination", to))
        return false;
    return from == to || (from->kind == KIND_REF_ARRAY && to->kind == KIND_REF_ARRAY) ||
           throw_type_mismatch(self, element_word(from), element_word(to));
}

static bool check_index(struct thread *self, const char *role, ref_t array, int64_t index, int64_t limit)
{
    return (index >= 0 && index <= limit) ||
           throw_new(self, EXC_ARRAY_INDEX, "arraycopy: %s index %ld out of bounds for %s[%d]", role, index,
                     element_word(object_class(array)), array_length(array));
}

static bool check_ranges(struct thread *self, ref_t from, int32_t from_index, ref_t to, int32_t to_index, int32_t count)
{
    return check_index(self, "source", from, from_index, INT32_MAX) &&
           check_index(self, "destination", to, to_index, INT32_MAX) &&
           (count >= 0 || throw_new(self, EXC_ARRAY_INDEX, "arraycopy: length %d is negative", count)) &&
           check_index(self, "last source", from, (int64_t)from_index + count, array_length(from)) &&
           check_index(self, "last destination", to, (int64_t)to_index + count, array_length(to));
}

static void throw_element_mismatch(struct thread *self, const struct klass *from, const struct klass *to)
{
    AUTO_FREE char *from_name = class_external_name(from);
    AUTO_FREE char *to_name = class_external_name(to);
    if (!class_is_subtype(to, from))
        throw_type_mismatch(self, from_name, to_name);
    else
        throw_new(self, EXC_ARRAY_STORE,
                  "arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type of the "
                  "destination array, %s",
                  from_name, to_name);
}

/* Stops at the first element that does not fit, and returns how many came before it. */
static int32_t copy_fitting(const ref_t *from, ref_t *to, int32_t count, const struct klass *bound)
{
    const struct klass *last_fit = bound;
    int32_t copied = 0;
    for (; copied < count; copied++) {
        ref_t element = load_relaxed(&from[copied]);
        if (element && object_class(element) != last_fit) {
            last_fit = object_class(element);
            if (!class_is_subtype(last_fit, bound))
                break;
        }
        store_relaxed(&to[copied], element);
    }
    if (copied)
        card_mark_range(to, copied);
    return copied;
}

static ALWAYS_INLINE void copy_unchecked(ref_t from, int32_t from_index, ref_t to, int32_t to_index, int32_t count)
{
    const struct klass *klass = object_class(to);
    unsigned shift = klass->element_shift;
    char *target = ARRAY_DATA(char, to) + ((size_t)to_index << shift);
    const char *source = ARRAY_DATA(char, from) + ((size_t)from_index << shift);
    /* No poll comes between, so the marks may go first. */
    if (klass->kind == KIND_REF_ARRAY && count)
        card_mark_range((const ref_t *)target, count);
    move_elements(target, source, (size_t)count, shift);
}

/* Between arrays of references of different classes. A prefix that it has copied before giving up does no harm. */
static NOINLINE bool try_copy_across(ref_t from, int32_t from_index, ref_t to, int32_t to_index, int32_t count)
{
    if (!class_is_subtype(object_class(from), object_class(to)))
        return copy_fitting(ARRAY_DATA(ref_t, from) + from_index, ARRAY_DATA(ref_t, to) + to_index, count,
                            object_class(to)->element) == count;
    copy_unchecked(from, from_index, to, to_index, count);
    return true;
}

static ALWAYS_INLINE bool are_alike(const struct klass *from, const struct klass *to)
{
    return from == to ? class_is_array(to) : from->kind == KIND_REF_ARRAY && to->kind == KIND_REF_ARRAY;
}

static ALWAYS_INLINE bool try_copy(ref_t from, int32_t from_index, ref_t to, int32_t to_index, int32_t count)
{
    if (unlikely(!from || !to || !are_alike(object_class(from), object_class(to)) ||
                 (from_index | to_index | count) < 0 || from_index > array_length(from) - count ||
                 to_index > array_length(to) - count))
        return false;
    if (object_class(from) != object_class(to) && object_class(to) != classes.object_array)
        return try_copy_across(from, from_index, to, to_index, count);
    copy_unchecked(from, from_index, to, to_index, count);
    return true;
}

static void array_copy(struct thread *self, ref_t from, int32_t from_index, ref_t to, int32_t to_index, int32_t count)
{
    if (!from || !to) {
        throw_null_pointer(self);
        return;
    }
    const struct klass *from_class = object_class(from);
    const struct klass *to_class = object_class(to);
    if (!check_types(self, from_class, to_class) || !check_ranges(self, from, from_index, to, to_index, count))
        return;
    if (!try_copy(from, from_index, to, to_index, count))
        throw_element_mismatch(self, from_class->element, to_class->element);
}

JNIEXPORT void JVM_ArrayCopy(JNIEnv *env, UNUSED jclass ignored, jobject from, jint from_index, jobject to,
                             jint to_index, jint count)
{
    VM_ENTRY(env);
    array_copy(self, jni_ref(from), from_index, jni_ref(to), to_index, count);
}

static NOINLINE int32_t copy_or_decline(struct method *method, ref_t from, int32_t from_index, ref_t to,
                                        int32_t to_index, int32_t count)
{
    if (!method)
        return INTRINSIC_DECLINED;
    INTRINSIC_FRAME(method);
    array_copy(current_thread, from, from_index, to, to_index, count);
    return DONE;
}

INTRINSIC(int32_t, system_arraycopy, ref_t from, int32_t from_index, ref_t to, int32_t to_index, int32_t count)
{
    return try_copy(from, from_index, to, to_index, count)
               ? DONE
               : copy_or_decline(method, from, from_index, to, to_index, count);
}
