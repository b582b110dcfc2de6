#include "runtime/link/allocate.h"

#include "gc/barrier.h"
#include "gc/heap.h"
#include "runtime/link/call.h"
#include "runtime/link/initialize.h"
#include "runtime/link/load.h"
#include "runtime/link/out_of_memory.h"
#include "runtime/link/throw.h"
#include "runtime/model/well_known.h"

/* HotSpot's limit, which the class library's collections know. */
enum { MAX_ARRAY_LENGTH = INT32_MAX - 2 };

ref_t object_allocate(struct thread *self, struct klass *klass, size_t size_bytes, enum lifetime lifetime)
{
    ref_t object =
        lifetime == LIFETIME_LONG ? heap_allocate_old(self, klass, size_bytes) : heap_allocate(self, klass, size_bytes);
    if (unlikely(!object))
        throw_exhausted(self, heap_failure_message());
    return object;
}

ref_t object_new(struct thread *self, struct klass *klass)
{
    if (unlikely(klass->access & (ACC_ABSTRACT | ACC_INTERFACE) || klass->kind >= KIND_MIRROR)) {
        AUTO_FREE char *name = class_external_name(klass);
        throw_new(self, klass->kind == KIND_MIRROR ? EXC_ILLEGAL_ACCESS : EXC_INSTANTIATION_ERROR, "%s", name);
        return 0;
    }
    if (!class_initialize(self, klass))
        return 0;
    return object_allocate(self, klass, klass->instance_bytes, LIFETIME_UNKNOWN);
}

bool object_register_finalizer(struct thread *self, ref_t object)
{
    call_static(self, classes.Finalizer, "register", "(Ljava/lang/Object;)V", ARGUMENTS({.ref = object}));
    return !self->exception;
}

static bool check_not_negative(struct thread *self, int32_t length)
{
    return likely(length >= 0) || throw_new(self, EXC_NEGATIVE_ARRAY_SIZE, "%d", length);
}

ref_t array_allocate(struct thread *self, struct klass *array_class, int32_t length, enum lifetime lifetime)
{
    if (!check_not_negative(self, length))
        return 0;
    if (unlikely(length > MAX_ARRAY_LENGTH)) {
        throw_exhausted(self, "Requested array size exceeds VM limit");
        return 0;
    }
    ref_t array = object_allocate(self, array_class, array_size_bytes(array_class->element_shift, length), lifetime);
    if (likely(array))
        FIELD(int32_t, array, ARRAY_LENGTH_OFFSET) = length;
    return array;
}

ref_t array_new(struct thread *self, struct klass *array_class, int32_t length)
{
    return array_allocate(self, array_class, length, LIFETIME_UNKNOWN);
}

ref_t array_new_of(struct thread *self, struct klass *element, int32_t length)
{
    if (!check_not_negative(self, length))
        return 0;
    struct klass *array_class = class_array_of(self, element);
    return array_class ? array_new(self, array_class, length) : 0;
}

static ref_t new_dimension(struct thread *self, struct klass *array_class, unsigned dimensions, const int32_t *lengths)
{
    ref_t matrix = dimensions == 2 ? tlab_try_new_matrix(&self->tlab, array_class, lengths[0], lengths[1]) : 0;
    if (matrix)
        return matrix;
    HANDLE_SCOPE(self);
    handle_t array = handle_new(self, array_new(self, array_class, lengths[0]));
    for (int32_t index = 0; *array && dimensions > 1 && index < lengths[0]; index++) {
        ref_t row = new_dimension(self, array_class->element, dimensions - 1, lengths + 1);
        if (!row)
            return 0;
        array_set_ref(*array, index, row);
    }
    return *array;
}

ref_t array_new_multi(struct thread *self, struct klass *array_class, unsigned dimensions, const int32_t *lengths)
{
    for (unsigned dimension = 0; dimension < dimensions; dimension++)
        if (!check_not_negative(self, lengths[dimension]))
            return 0;
    return new_dimension(self, array_class, dimensions, lengths);
}
