#include "jit/code/region.h"

#include "runtime/base/containers.h"

/* Sizes and starts are multiples of this, so that every hole is of some use. */
enum { GRANULE_BYTES = 32 };

void *region_alloc(struct region *region, size_t size_bytes, size_t alignment)
{
    size_bytes = align_up(size_bytes, GRANULE_BYTES);
    for (ptrdiff_t i = 0; i < arrlen(region->holes); i++) {
        struct hole *hole = &region->holes[i];
        if (hole->end - hole->start < size_bytes || hole->start % alignment)
            continue;
        void *memory = low_address(hole->start);
        hole->start += (low_t)size_bytes;
        if (hole->start == hole->end)
            arrdel(region->holes, i);
        region->used_bytes += size_bytes;
        return memory;
    }
    low_t padding = region->top, start = (low_t)align_up(region->top, alignment);
    if (start + size_bytes > region->end)
        return NULL;
    region->top = start + (low_t)size_bytes;
    region->used_bytes += region->top - padding;
    if (padding != start)
        region_free(region, low_address(padding), start - padding);
    return low_address(start);
}

void region_free(struct region *region, void *memory, size_t size_bytes)
{
    struct hole freed = {low_from(memory), low_from(memory) + (low_t)align_up(size_bytes, GRANULE_BYTES)};
    region->used_bytes -= freed.end - freed.start;
    ptrdiff_t at = arrlen(region->holes);
    while (at && region->holes[at - 1].start > freed.start)
        at--;
    if (at < arrlen(region->holes) && region->holes[at].start == freed.end) {
        freed.end = region->holes[at].end;
        arrdel(region->holes, at);
    }
    if (at && region->holes[at - 1].end == freed.start) {
        freed.start = region->holes[--at].start;
        arrdel(region->holes, at);
    }
    if (freed.end == region->top)
        region->top = freed.start;
    else
        arrins(region->holes, at, freed);
}
