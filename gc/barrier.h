/* gc/barrier.h: every store of a reference into an object.
 *
 * Invariant: at a safepoint, each slot of an old object that holds a young one lies on a dirty card. The card is the
 * slot's own, in arrays and instances alike, and no poll may come between a store and its mark. */
#pragma once

#include "runtime/model/object.h"

#include <string.h>

enum { CARD_SHIFT = 9, CARD_CLEAN = 0, CARD_DIRTY = 1 };

static inline uint8_t *card_for(const void *slot)
{
    return (uint8_t *)CARD_TABLE_START + (((uintptr_t)slot - HEAP_BIAS) >> CARD_SHIFT);
}

/* A cache line of cards covers 32 KB, so threads that wrote to cards already dirty would take it from one another. */
static inline void card_mark(const ref_t *slot)
{
    if (unlikely(*card_for(slot) == CARD_CLEAN))
        *card_for(slot) = CARD_DIRTY;
}

/* After count references were copied to slots. */
static inline void card_mark_range(const ref_t *slots, size_t count)
{
    if (!count)
        return;
    card_mark(slots);
    card_mark(slots + count - 1);
    uint8_t *first = card_for(slots), *last = card_for(slots + count - 1);
    if (unlikely(last - first > 1))
        memset(first, CARD_DIRTY, (size_t)(last - first));
}

static inline void ref_store(ref_t *slot, ref_t value)
{
    store_release(slot, value);
    card_mark(slot);
}

/* Compute a value that may collect before the call: C does not order the evaluation of arguments. */
static inline void field_set_ref(ref_t object, size_t offset, ref_t value)
{
    ref_store(&FIELD(ref_t, object, offset), value);
}
static inline void array_set_ref(ref_t array, int32_t index, ref_t value)
{
    ref_store(&ARRAY_DATA(ref_t, array)[index], value);
}
