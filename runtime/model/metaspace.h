/* runtime/model/metaspace.h: native memory for classes, at a fixed address.
 *
 * Invariant: metaspace holds no address from malloc, libjvm or pthreads, so it can be saved and mapped again.
 * Every call is thread-safe and none blocks for a safepoint, collects or throws. Allocation never fails below the end
 * of the address range: MaxMetaspaceSize is enforced by whoever defines a class, where throwing is possible. */
#pragma once

#include "runtime/base/address_map.h"

struct meta_arena;
struct symbol;

MUST_CHECK bool metaspace_init(void);

/* The arena that is never freed. */
struct meta_arena *meta_arena_permanent(void);
/* An arena costs little when nearly empty: each unloadable hidden class has its own. */
struct meta_arena *meta_arena_new(void);
/* Frees all that the arena holds and releases its symbols. Only at a safepoint. */
void meta_arena_free(struct meta_arena *arena);
/* Hands one use of the symbol to the arena, which gives it up when freed. */
void meta_arena_hold(struct meta_arena *arena, const struct symbol *symbol);

/* Zeroed and 8-byte aligned. */
void *meta_alloc(struct meta_arena *arena, size_t size_bytes) __attribute__((returns_nonnull));

/* Zeroed blocks outside any arena, for what is freed singly. */
void *meta_block_alloc(size_t size_bytes) __attribute__((returns_nonnull));
void meta_block_free(void *block, size_t size_bytes);
/* Zeroes a block and gives its pages back, but never reuses it: for a table that lock-free readers may still be in. */
void meta_block_retire(void *block, size_t size_bytes);

size_t metaspace_used_bytes(void);
size_t metaspace_committed_bytes(void);
/* Everything from here to METASPACE_END is zero. */
uintptr_t metaspace_top(void);
