/* jit/code/region.h: first-fit allocation in one stretch of the code cache's addresses. Not thread-safe. */
#pragma once

#include "runtime/base/address_map.h"

struct region {
    low_t start, top, end;
    size_t used_bytes;
    struct hole {
        low_t start, end;
    } * holes; /* below top, in order, never adjacent; an stb_ds array */
};

/* Not zeroed. NULL if the region is full. alignment is a power of two. */
void *region_alloc(struct region *region, size_t size_bytes, size_t alignment);
void region_free(struct region *region, void *memory, size_t size_bytes);
