/* runtime/model/object.h: objects in the heap.
 *
 * A reference has one form everywhere (fields, frames, handles, compiled code): the address divided by 8, which x86
 * addressing scales for free. A bare ref_t, or an address made from one, is stale after any call that may collect;
 * keep it in a handle instead. Stores of references go through gc/barrier.h. */
#pragma once

#include "runtime/base/address_map.h"

typedef uint32_t ref_t; /* 0 is null */

/* One argument, result, local or operand. Types narrower than int are widened to .i; bits above a value's own width
 * are unspecified. */
union value {
    uint64_t bits;
    int32_t i;
    int64_t j;
    float f;
    double d;
    ref_t ref;
};

union object_header {
    struct {
        low_t klass;    /* the new reference, while forwarded */
        uint32_t state; /* identity hash : 26, age : 4, lock : 2. Changed only by compare-and-swap */
    };
    uint64_t word;
};

enum {
    LOCK_FREE = 0,
    LOCK_HELD = 1,     /* by the one thread that has the object on its lock stack */
    LOCK_INFLATED = 2, /* see the monitor table */
    LOCK_RESERVED = 3, /* see runtime/thread/reservation.h */
    LOCK_MASK = 3,
    AGE_SHIFT = 2,
    AGE_MASK = 15 << AGE_SHIFT,
    HASH_SHIFT = 6,
    FIRST_HASH = 1 << 20, /* a smaller number in its place is 0, or the token of a reservation */
    LOCK_FORWARDED = 3,   /* the whole state, which no reservation has; only during a young collection */

    OBJECT_ALIGNMENT = 8,
    OBJECT_FIELDS_OFFSET = 8,
    ARRAY_LENGTH_OFFSET = 8,
    ARRAY_DATA_OFFSET = 16,
};

static inline char *ref_address(ref_t object) { return (char *)(HEAP_BIAS + ((uintptr_t)object << 3)); }
static inline ref_t ref_from(const void *address) { return (ref_t)(((uintptr_t)address - HEAP_BIAS) >> 3); }
static inline union object_header *object_header(ref_t object) { return (union object_header *)ref_address(object); }
static inline struct klass *object_class(ref_t object) { return low_address(object_header(object)->klass); }

/* 0 if the object has no identity hash yet. */
static inline uint32_t state_hash(uint32_t state)
{
    return state >> HASH_SHIFT >= FIRST_HASH ? state >> HASH_SHIFT : 0;
}

/* A field, as an lvalue. */
#define FIELD(type, object, offset) (*(type *)(ref_address(object) + (offset)))
static inline ref_t field_ref(ref_t object, size_t offset) { return FIELD(ref_t, object, offset); }

static inline int32_t array_length(ref_t array) { return FIELD(int32_t, array, ARRAY_LENGTH_OFFSET); }
#define ARRAY_DATA(type, array) ((type *)(ref_address(array) + ARRAY_DATA_OFFSET))
static inline size_t array_size_bytes(unsigned element_shift, int32_t length)
{
    return align_up(ARRAY_DATA_OFFSET + ((size_t)length << element_shift), OBJECT_ALIGNMENT);
}

/* What the collector does to each place that holds a reference. A slot may hold null. Visit each slot only once. */
struct ref_visitor {
    void (*visit)(struct ref_visitor *visitor, ref_t *slot);
};
