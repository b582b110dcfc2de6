/* runtime/base/containers.h: growable arrays and hash maps (stb_ds) and scratch arenas (obstack), on the C heap.
 * None is thread-safe, and an stb_ds lookup writes to its map. */
#pragma once

#include "runtime/base/base.h"

#include <obstack.h>
#include <stdlib.h>

#define STBDS_REALLOC(context, memory, size_bytes) checked_realloc(memory, size_bytes)
#define STBDS_FREE(context, memory) free(memory)
#include <stb/stb_ds.h>

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free
