#include "runtime/link/allocate.h"

#include "gc/barrier.h"
#include "gc/heap.h"
#include "runtime/link/call.h"
#include "runtime/link/initialize.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"
#include "runtime/link/out_of_memory.h"
#include "runtime/link/throw.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/well_known.h"
#include "runtime/thread/reservation.h"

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

static const char box_types[] = "IJZCDFBS";
static const char *const box_names[] = {"java/lang/Integer",   "java/lang/Long",   "java/lang/Boolean",
                                        "java/lang/Character", "java/lang/Double", "java/lang/Float",
                                        "java/lang/Byte",      "java/lang/Short"};

const char *box_class_name(char type) { return box_names[strchr(box_types, type) - box_types]; }

char box_type(const struct klass *klass)
{
    for (size_t index = 0; index < COUNT_OF(box_names) && klass->loader == boot_loader; index++)
        if (!strcmp(klass->name->text, box_names[index]))
            return box_types[index];
    return 0;
}

/* Each is filled when its class is first met, the offset before the class. */
static struct box_class {
    struct klass *klass;
    uint32_t value_offset;
} box_classes[COUNT_OF(box_names)] SAVED;

static void remember_box_class(struct box_class *box, struct klass *klass)
{
    store_relaxed(&box->value_offset, class_field_offset(klass, "value"));
    store_release(&box->klass, klass);
}

ref_t box_new(struct thread *self, char type, union value value)
{
    size_t index = (size_t)(strchr(box_types, type) - box_types);
    struct box_class *box = &box_classes[index];
    if (unlikely(!load_acquire(&box->klass))) {
        struct klass *klass = class_load_boot(self, box_names[index]);
        if (!klass)
            return 0;
        remember_box_class(box, klass);
    }
    ref_t object = object_new(self, box->klass);
    if (object)
        memcpy(ref_address(object) + box->value_offset, &value, (size_t)1 << type_shift(type));
    return object;
}

char box_read(ref_t object, union value *value)
{
    if (!object)
        return 0;
    struct klass *klass = object_class(object);
    for (size_t index = 0; index < COUNT_OF(box_classes); index++) {
        struct box_class *box = &box_classes[index];
        if (!load_acquire(&box->klass) && klass->loader == boot_loader && !strcmp(klass->name->text, box_names[index]))
            remember_box_class(box, klass);
        if (load_acquire(&box->klass) != klass)
            continue;
        char type = box_types[index];
        value->bits = 0;
        memcpy(value, ref_address(object) + box->value_offset, (size_t)1 << type_shift(type));
        if (type == 'B' || type == 'S')
            value->i = type == 'B' ? (int8_t)value->i : (int16_t)value->i;
        return type;
    }
    return 0;
}

/* Marsaglia's xorshift, one sequence a thread. */
static uint32_t next_identity_hash(struct thread *self)
{
    uint32_t seed = self->hash_seed ? self->hash_seed : self->id * 0x9E3779B9U;
    do {
        seed ^= seed << 13;
        seed ^= seed >> 17;
        seed ^= seed << 5;
    } while (!state_hash(seed));
    self->hash_seed = seed;
    return seed >> HASH_SHIFT;
}

int32_t object_identity_hash(struct thread *self, ref_t object)
{
    uint32_t *state = &object_header(object)->state;
    for (;;) {
        uint32_t seen = load_relaxed(state);
        if (state_hash(seen))
            return (int32_t)state_hash(seen);
        reservation_before_hashing(self, object, seen);
        uint32_t hash = next_identity_hash(self);
        if (compare_and_swap(state, seen, (seen & (AGE_MASK | LOCK_MASK)) | hash << HASH_SHIFT))
            return (int32_t)hash;
    }
}
