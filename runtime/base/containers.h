/* runtime/base/containers.h: growable arrays and hash maps (stb_ds) and scratch arenas (obstack), on the C heap.
 * None is thread-safe, and an stb_ds lookup writes to its map. */
#pragma once

#include "runtime/base/base.h"

#include <obstack.h>
#include <stdlib.h>
#include <string.h>

#define STBDS_REALLOC(context, memory, size_bytes) checked_realloc(memory, size_bytes)
#define STBDS_FREE(context, memory) free(memory)
#include <stb/stb_ds.h>

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free

/* To an stb_ds array. */
void bytes_append(uint8_t **bytes, const void *data, size_t size_bytes);

/* Appends zeros up to a multiple of alignment, and returns the new length. */
uint32_t bytes_pad(uint8_t **bytes, size_t alignment);

/* Zeroed. */
static inline void *arena_alloc(struct obstack *arena, size_t size_bytes)
{
    return memset(obstack_alloc(arena, (int)size_bytes), 0, size_bytes);
}
