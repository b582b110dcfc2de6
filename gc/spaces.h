/* gc/spaces.h: where objects live. Private to gc.
 *
 *     HEAP_START                                    young_start                                young_end
 *     | old generation ...                          | survivor ... | survivor ... | Eden ...   |
 *
 * Each space has its own range of addresses and uses the front of it. The old generation's range could hold the whole
 * heap, so a full collection always has somewhere to put what survives.
 *
 * Invariant: at a safepoint the old generation is objects and fillers end to end, and card_objects names the one that
 * covers each card's first byte. The young spaces have gaps and are never walked. */
#pragma once

#include "gc/barrier.h"
#include "runtime/model/well_known.h"

#include <atomic_ops.h>
#include <sys/param.h>

enum { CARD_BYTES = 1 << CARD_SHIFT, HUGE_PAGE_BYTES = 2 << 20 };

struct space {
    _Alignas(CACHE_LINE_BYTES) AO_t top;
    uintptr_t start;
    uintptr_t end;                         /* of its present capacity */
    uintptr_t reserved_end;                /* of its range of addresses */
    uintptr_t touched_end;                 /* above both this and top, memory is zero */
    uintptr_t prefault_next, prefault_end; /* above the first as well, it is not resident */
    uintptr_t kept_end;                    /* below this it may be a file's, which releasing would not zero */
};

struct spaces {
    struct space eden, survivor, spare_survivor, old;
    ref_t young_start, young_end;
    ref_t *card_objects;
};

extern struct spaces spaces;

/* The addresses that a heap of these sizes takes. */
size_t spaces_reserved_bytes(size_t heap_bytes, size_t eden_bytes, size_t survivor_bytes);
MUST_CHECK bool spaces_map(size_t heap_bytes, size_t eden_bytes, size_t survivor_bytes);

/* Zeroed, lazily backed memory for a side table. Fatal if refused. */
void *table_map(size_t size_bytes);

static inline size_t space_used_bytes(const struct space *space) { return AO_load(&space->top) - space->start; }
static inline size_t space_capacity_bytes(const struct space *space) { return space->end - space->start; }
/* At most. */
static inline size_t space_resident_bytes(const struct space *space)
{
    return MAX(space->touched_end, AO_load(&space->top)) - space->start;
}
static inline bool space_holds(const struct space *space, ref_t object)
{
    return (uintptr_t)ref_address(object) - space->start < space_used_bytes(space);
}
static inline bool ref_is_young(ref_t object) { return object >= spaces.young_start; }

static inline size_t young_resident_bytes(void)
{
    return space_resident_bytes(&spaces.eden) + space_resident_bytes(&spaces.survivor) +
           space_resident_bytes(&spaces.spare_survivor);
}

/* Takes *size_bytes below bound, or what is left there if that is at least least_bytes. NULL if it is not.
 * The memory may be the end of a buffer that another thread wrote to, and gave back with a release. */
static inline char *space_claim(struct space *space, uintptr_t bound, size_t least_bytes, size_t *size_bytes)
{
    for (;;) {
        AO_t top = AO_load(&space->top);
        if (top + least_bytes > bound)
            return NULL;
        size_t taken_bytes = MIN(*size_bytes, bound - top);
        if (AO_compare_and_swap_acquire(&space->top, top, top + taken_bytes)) {
            *size_bytes = taken_bytes;
            return (char *)top;
        }
    }
}

/* The rest of these run while the world is stopped. */
void space_set_top(struct space *space, uintptr_t top);
/* Never below what it holds. Memory above the new end goes back to the system. */
void space_resize(struct space *space, size_t capacity_bytes);
void space_release_above(struct space *space, uintptr_t address);

static inline ref_t *card_object(const void *address)
{
    return &spaces.card_objects[((uintptr_t)address - HEAP_START) >> CARD_SHIFT];
}

/* For every object and filler that is placed in the old generation. */
static inline void old_record(const char *start, size_t size_bytes)
{
    for (uintptr_t card = align_up((uintptr_t)start, CARD_BYTES); card < (uintptr_t)start + size_bytes;
         card += CARD_BYTES)
        *card_object((const void *)card) = ref_from(start);
}

/* A filler has no class, and its size in words for a state. */
static inline void old_fill(char *start, size_t size_bytes)
{
    if (!size_bytes)
        return;
    *(union object_header *)start = (union object_header){.state = (uint32_t)(size_bytes / OBJECT_ALIGNMENT)};
    old_record(start, size_bytes);
}

/* A reference counts words, so adding these to one gives the next object's. */
static inline uint32_t object_words(ref_t object, const struct klass *klass)
{
    return (uint32_t)(object_size_bytes(object, klass) / OBJECT_ALIGNMENT);
}

static inline ref_t old_next(ref_t object_or_filler)
{
    const struct klass *klass = object_class(object_or_filler);
    return object_or_filler +
           (likely(klass) ? object_words(object_or_filler, klass) : object_header(object_or_filler)->state);
}

/* Calls each on every run of reference slots, last run first, but for a Reference's referent. */
static ALWAYS_INLINE void object_each_run(ref_t object, const struct klass *klass,
                                          void (*each)(void *context, ref_t *slots, size_t count), void *context)
{
    if (likely(klass->ref_map)) {
        ref_t *last = (ref_t *)ref_address(object) + REF_MAP_SLOTS - 1;
        for (uint64_t map = klass->ref_map; map != REF_MAP_END; map &= map - 1)
            each(context, last - __builtin_ctzll(map), 1);
        return;
    }
    if (klass->kind == KIND_REF_ARRAY) {
        each(context, ARRAY_DATA(ref_t, object), (size_t)array_length(object));
        return;
    }
    if (unlikely(klass->kind == KIND_MIRROR))
        each(context, &FIELD(ref_t, object, klass->instance_bytes),
             FIELD(uint32_t, object, offsets.Class_static_ref_count));
    const struct ref_run *first = klass->ref_runs;
    for (uint32_t run = klass->ref_run_count; run--;)
        each(context, &FIELD(ref_t, object, first[run].offset), first[run].count);
}

static inline ref_t *referent_slot(ref_t reference) { return &FIELD(ref_t, reference, offsets.Reference_referent); }
