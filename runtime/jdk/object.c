/* The natives of Object, System and the number classes that only need a few instructions, and clone(). */
#include "gc/heap.h"
#include "runtime/jdk/intrinsic.h"
#include "runtime/jdk/intrinsics/copy.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/link/allocate.h"
#include "runtime/link/throw.h"

static int32_t hash_or_zero(struct thread *self, ref_t object)
{
    return object ? object_identity_hash(self, object) : 0;
}

JNIEXPORT jint JVM_IHashCode(JNIEnv *env, jobject object)
{
    VM_ENTRY(env);
    return hash_or_zero(self, jni_ref(object));
}

JNIEXPORT jboolean JVM_SupportsCX8(void) { return JNI_TRUE; }

INTRINSIC(int32_t, object_hashCode, ref_t object) { return object_identity_hash(current_thread, object); }
INTRINSIC(int32_t, system_identityHashCode, ref_t object) { return hash_or_zero(current_thread, object); }
INTRINSIC(ref_t, object_getClass, ref_t object) { return object_class(object)->mirror; }
INTRINSIC(ref_t, thread_currentThread) { return current_thread->object; }

INTRINSIC(int32_t, reference_refersTo, ref_t reference, ref_t object)
{
    return field_ref(reference, offsets.Reference_referent) == object;
}

INTRINSIC(union value, float_toRawBits, union value value) { return value; }
INTRINSIC(union value, float_fromBits, union value value) { return value; }
INTRINSIC(union value, double_toRawBits, union value value) { return value; }
INTRINSIC(union value, double_fromBits, union value value) { return value; }

/* Its one caller has checked for null. */
INTRINSIC(int64_t, instrumentation_getObjectSize, UNUSED ref_t instrumentation, UNUSED int64_t agent, ref_t object)
{
    return (int64_t)object_size_bytes(object, object_class(object));
}

static void copy_body(ref_t copy, ref_t original, size_t size_bytes)
{
    move_elements(ref_address(copy) + OBJECT_FIELDS_OFFSET, ref_address(original) + OBJECT_FIELDS_OFFSET,
                  (size_bytes - OBJECT_FIELDS_OFFSET) / OBJECT_ALIGNMENT, __builtin_ctz(OBJECT_ALIGNMENT));
}

static NOINLINE ref_t clone_slowly(struct thread *self, struct method *method, ref_t object)
{
    INTRINSIC_FRAME(method);
    struct klass *klass = object_class(object);
    if (!class_is_array(klass) && (!klass->cloneable || klass->kind != KIND_INSTANCE))
        return throw_naming_class(self, EXC_CLONE_NOT_SUPPORTED, klass);

    HANDLE_SCOPE(self);
    handle_t original = handle_new(self, object);
    size_t size_bytes = object_size_bytes(object, klass);
    handle_t copy = handle_new(self, object_allocate(self, klass, size_bytes, LIFETIME_UNKNOWN));
    if (!*copy)
        return 0;
    copy_body(*copy, *original, size_bytes);
    if (klass->kind != KIND_PRIMITIVE_ARRAY && !heap_is_young(*copy))
        card_mark_range((const ref_t *)ref_address(*copy), size_bytes / sizeof(ref_t));
    return klass->has_finalizer && !object_register_finalizer(self, *copy) ? 0 : *copy;
}

INTRINSIC(ref_t, object_clone, ref_t object)
{
    struct thread *self = current_thread;
    struct klass *klass = object_class(object);
    bool plain = class_is_array(klass) || (klass->kind == KIND_INSTANCE && klass->cloneable && !klass->has_finalizer);
    size_t size_bytes = object_size_bytes(object, klass);
    union object_header *copy = plain ? tlab_try_alloc(&self->tlab, size_bytes) : NULL;
    if (unlikely(!copy))
        return clone_slowly(self, method, object);
    copy->word = low_from(klass);
    copy_body(ref_from(copy), object, size_bytes);
    return ref_from(copy);
}
