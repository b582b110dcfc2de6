#include "gc/spaces.h"

#include "gc/heap.h"
#include "runtime/base/flags.h"

#include <sys/mman.h>

struct spaces spaces;

/* A huge page costs as much to touch as a few dozen small ones, and is resident as a whole. So the front of each space,
 * which is all that a short program uses, has small pages. */
enum { EDEN_SMALL_BYTES = 256 << 10, SURVIVOR_SMALL_BYTES = 1 << 20, OLD_SMALL_BYTES = HUGE_PAGE_BYTES };

/* A full collection has no way to fail, so it has a margin for the spaces' rounding and for a heap image. */
static size_t old_reserved_bytes(size_t heap_bytes) { return align_up(heap_bytes + 32 * MB, HUGE_PAGE_BYTES); }

static size_t young_reserved_bytes(size_t space_bytes)
{
    return HUGE_PAGE_BYTES + align_up(space_bytes, HUGE_PAGE_BYTES);
}

size_t spaces_reserved_bytes(size_t heap_bytes, size_t eden_bytes, size_t survivor_bytes)
{
    return old_reserved_bytes(heap_bytes) + 2 * young_reserved_bytes(survivor_bytes) + young_reserved_bytes(eden_bytes);
}

/* Starts the space so that its small pages end where a huge one can begin, and returns the end of the range. */
static uintptr_t place(struct space *space, uintptr_t range, size_t range_bytes, size_t small_page_bytes)
{
    uintptr_t start = range + HUGE_PAGE_BYTES - small_page_bytes, end = range + range_bytes;
    *space = (struct space){.top = start, .start = start, .end = start, .reserved_end = end, .touched_end = start};
    if (flags.UseTransparentHugePages && start + small_page_bytes < end)
        madvise((void *)(start + small_page_bytes), end - start - small_page_bytes, MADV_HUGEPAGE);
    return end;
}

bool spaces_map(size_t heap_bytes, size_t eden_bytes, size_t survivor_bytes)
{
    size_t reserved_bytes = spaces_reserved_bytes(heap_bytes, eden_bytes, survivor_bytes);
    if (!map_fixed(HEAP_START, reserved_bytes, PROT_READ | PROT_WRITE) ||
        !map_fixed((uintptr_t)card_for((void *)HEAP_START), reserved_bytes >> CARD_SHIFT, PROT_READ | PROT_WRITE))
        return false;

    size_t old_bytes = old_reserved_bytes(heap_bytes);
    uintptr_t next = place(&spaces.old, HEAP_START, old_bytes, OLD_SMALL_BYTES);
    spaces.young_start = ref_from((void *)next);
    next = place(&spaces.survivor, next, young_reserved_bytes(survivor_bytes), SURVIVOR_SMALL_BYTES);
    next = place(&spaces.spare_survivor, next, young_reserved_bytes(survivor_bytes), SURVIVOR_SMALL_BYTES);
    next = place(&spaces.eden, next, young_reserved_bytes(eden_bytes), EDEN_SMALL_BYTES);
    spaces.young_end = ref_from((void *)next);
    spaces.card_objects = table_map((old_bytes >> CARD_SHIFT) * sizeof(ref_t));
    return true;
}

void *table_map(size_t size_bytes)
{
    void *table = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (table == MAP_FAILED)
        cannot_continue("Could not reserve %zu bytes for the garbage collector: %m", size_bytes);
    return table;
}

void space_set_top(struct space *space, uintptr_t top)
{
    space->touched_end = MAX(space->touched_end, MAX(space->top, top));
    space->top = top;
}

void space_resize(struct space *space, size_t capacity_bytes)
{
    space->end = MAX(space->start + capacity_bytes / OBJECT_ALIGNMENT * OBJECT_ALIGNMENT, space->top);
    space_release_above(space, space->end);
}

void space_release_above(struct space *space, uintptr_t address)
{
    uintptr_t from = align_up(MAX(MAX(address, space->top), space->kept_end), HUGE_PAGE_BYTES);
    store_relaxed(&space->prefault_end, MIN(space->prefault_end, from));
    uintptr_t resident_end = align_up(MAX(space->touched_end, load_relaxed(&space->prefault_next)), HUGE_PAGE_BYTES);
    if (from >= resident_end || madvise((void *)from, resident_end - from, MADV_DONTNEED))
        return;
    space->touched_end = MIN(space->touched_end, from);
    store_relaxed(&space->prefault_next, from);
}

bool heap_is_young(ref_t object) { return ref_is_young(object); }
