/* runtime/model/metaspace.c: a buddy allocator of chunks, with arenas and small blocks carved from them.
 *
 * Invariants:
 * 1. A chunk's size is a power of two, and its address a multiple of that.
 * 2. Free memory is zero but for its links, so allocation clears nothing and touches no page early.
 * 3. Of a free chunk, only the page with the links is resident. */
#include "runtime/model/metaspace.h"

#include "runtime/model/symbol.h"

#include <pthread.h>
#include <sys/mman.h>

enum {
    MIN_ORDER = 10,
    PAGE_ORDER = 12,
    RELEASE_ORDER = 15, /* a smaller free chunk keeps its pages, since giving them back costs more than it saves */
    ARENA_MAX_ORDER = 17,
    MAX_ORDER = 29,
    SMALL_BLOCK_BYTES = 1 << MIN_ORDER,
    GRAIN_BYTES = 8,
    HELD_PER_LINK = 30,
};

/* One bit for each smallest chunk, set where a free chunk starts. */
#define FREE_BITS ((uint8_t *)METASPACE_START)
#define FREE_BITS_BYTES (256 * KB)
static_assert((METASPACE_END - METASPACE_START) >> MIN_ORDER <= 8 * FREE_BITS_BYTES, "the bitmap covers metaspace");

struct free_chunk {
    low_t next, previous;
    uint32_t order;
};

struct arena_chunk {
    low_t next;
    uint32_t order;
};

struct held_symbols {
    low_t next;
    uint32_t count;
    low_t symbols[HELD_PER_LINK];
};

struct meta_arena {
    low_t top, end;
    low_t chunks, held;
    uint32_t used_bytes;
    uint32_t next_order;
};

static struct {
    uintptr_t top;
    size_t used_bytes, committed_bytes;
    struct meta_arena *permanent;
    low_t free_chunks[MAX_ORDER + 1];
    low_t free_blocks[SMALL_BLOCK_BYTES / GRAIN_BYTES + 1];
} space SAVED;

static pthread_mutex_t space_lock = PTHREAD_MUTEX_INITIALIZER;

static size_t order_bytes(unsigned order) { return (size_t)1 << order; }

static unsigned order_for(size_t size_bytes)
{
    return size_bytes <= order_bytes(MIN_ORDER) ? MIN_ORDER : (unsigned)(64 - __builtin_clzl(size_bytes - 1));
}

static size_t grains_bytes(size_t size_bytes) { return size_bytes ? align_up(size_bytes, GRAIN_BYTES) : GRAIN_BYTES; }

static uint8_t *free_byte(low_t chunk) { return &FREE_BITS[(chunk - METASPACE_START) >> MIN_ORDER >> 3]; }
static uint8_t free_bit(low_t chunk) { return (uint8_t)(1 << (chunk >> MIN_ORDER & 7)); }
static struct free_chunk *links(low_t chunk) { return low_address(chunk); }

static void free_list_add(low_t chunk, unsigned order)
{
    low_t next = space.free_chunks[order];
    *links(chunk) = (struct free_chunk){.next = next, .order = order};
    if (next)
        links(next)->previous = chunk;
    space.free_chunks[order] = chunk;
    *free_byte(chunk) |= free_bit(chunk);
}

static void free_list_remove(low_t chunk)
{
    struct free_chunk removed = *links(chunk);
    *(removed.previous ? &links(removed.previous)->next : &space.free_chunks[removed.order]) = removed.next;
    if (removed.next)
        links(removed.next)->previous = removed.previous;
    *links(chunk) = (struct free_chunk){0};
    *free_byte(chunk) &= (uint8_t)~free_bit(chunk);
}

/* A new mapping, since MADV_DONTNEED would bring back the contents of a saved metaspace. */
static void chunk_clear(low_t chunk, unsigned order)
{
    int options = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    if (mmap(low_address(chunk), order_bytes(order), PROT_READ | PROT_WRITE, options, -1, 0) == MAP_FAILED)
        memset(low_address(chunk), 0, order_bytes(order));
}

static low_t chunk_from_top(unsigned order)
{
    if (order > MAX_ORDER || align_up(space.top, order_bytes(order)) + order_bytes(order) > METASPACE_END)
        fatal("metaspace has no address range left for %zu bytes", order_bytes(order));
    while (space.top & (order_bytes(order) - 1)) {
        unsigned gap_order = (unsigned)__builtin_ctzl(space.top);
        free_list_add((low_t)space.top, gap_order);
        space.top += order_bytes(gap_order);
    }
    space.top += order_bytes(order);
    return (low_t)(space.top - order_bytes(order));
}

static low_t chunk_take(unsigned order)
{
    space.committed_bytes += order_bytes(order);
    for (unsigned found = order; found <= MAX_ORDER; found++) {
        low_t chunk = space.free_chunks[found];
        if (!chunk)
            continue;
        free_list_remove(chunk);
        while (found-- > order)
            free_list_add(chunk + (low_t)order_bytes(found), found);
        return chunk;
    }
    return chunk_from_top(order);
}

static void chunk_free(low_t chunk, unsigned order)
{
    void *freed = low_address(chunk);
    size_t freed_bytes = order_bytes(order);
    space.committed_bytes -= freed_bytes;
    for (; order < MAX_ORDER; order++) {
        low_t buddy = chunk ^ (low_t)order_bytes(order);
        if (!(*free_byte(buddy) & free_bit(buddy)) || links(buddy)->order != order)
            break;
        free_list_remove(buddy);
        chunk &= buddy;
    }
    if (order >= RELEASE_ORDER)
        chunk_clear(chunk, order);
    else
        memset(freed, 0, freed_bytes);
    free_list_add(chunk, order);
}

/* The arena goes on in whichever chunk has more room left. */
static NOINLINE void *arena_alloc_in_new_chunk(struct meta_arena *arena, size_t size_bytes)
{
    unsigned order = order_for(size_bytes + sizeof(struct arena_chunk));
    if (order < arena->next_order)
        order = arena->next_order;
    if (arena->next_order < ARENA_MAX_ORDER)
        arena->next_order++;
    struct arena_chunk *chunk = low_address(chunk_take(order));
    /* An arena that has come this far will fill the chunk, and one call costs less than a fault for each page. */
    if (order == ARENA_MAX_ORDER && arena->chunks)
        madvise(chunk, order_bytes(order), MADV_POPULATE_WRITE);
    *chunk = (struct arena_chunk){arena->chunks, order};
    arena->chunks = low_from(chunk);
    low_t top = low_from(chunk + 1) + (low_t)size_bytes;
    low_t end = low_from(chunk) + (low_t)order_bytes(order);
    if (end - top >= arena->end - arena->top) {
        arena->top = top;
        arena->end = end;
    }
    return chunk + 1;
}

static void *arena_bump(struct meta_arena *arena, size_t size_bytes)
{
    if (unlikely(size_bytes > arena->end - arena->top))
        return arena_alloc_in_new_chunk(arena, size_bytes);
    arena->top += (low_t)size_bytes;
    return low_address(arena->top - (low_t)size_bytes);
}

static void *arena_alloc_locked(struct meta_arena *arena, size_t size_bytes)
{
    arena->used_bytes += (uint32_t)size_bytes;
    space.used_bytes += size_bytes;
    return arena_bump(arena, size_bytes);
}

void *meta_alloc(struct meta_arena *arena, size_t size_bytes)
{
    pthread_mutex_lock(&space_lock);
    void *memory = arena_alloc_locked(arena, grains_bytes(size_bytes));
    pthread_mutex_unlock(&space_lock);
    return memory;
}

/* The arena lives in its own first chunk, which is the last in its list. */
static struct meta_arena *arena_new(unsigned first_order)
{
    struct meta_arena founder = {.next_order = first_order};
    pthread_mutex_lock(&space_lock);
    struct meta_arena *arena = arena_alloc_locked(&founder, sizeof *arena);
    pthread_mutex_unlock(&space_lock);
    *arena = founder;
    return arena;
}

struct meta_arena *meta_arena_new(void) { return arena_new(MIN_ORDER); }
struct meta_arena *meta_arena_permanent(void) { return space.permanent; }

void meta_arena_hold(struct meta_arena *arena, const struct symbol *symbol)
{
    pthread_mutex_lock(&space_lock);
    struct held_symbols *held = low_address(arena->held);
    if (!held || held->count == HELD_PER_LINK) {
        held = arena_alloc_locked(arena, sizeof *held);
        held->next = arena->held;
        arena->held = low_from(held);
    }
    held->symbols[held->count++] = low_from(symbol);
    pthread_mutex_unlock(&space_lock);
}

void meta_arena_free(struct meta_arena *arena)
{
    assert(arena != space.permanent);
    for (const struct held_symbols *held = low_address(arena->held); held; held = low_address(held->next))
        for (uint32_t i = 0; i < held->count; i++)
            symbol_release_and_free(low_address(held->symbols[i]));

    pthread_mutex_lock(&space_lock);
    space.used_bytes -= arena->used_bytes;
    for (low_t chunk = arena->chunks; chunk;) {
        struct arena_chunk header = *(struct arena_chunk *)low_address(chunk);
        chunk_free(chunk, header.order);
        chunk = header.next;
    }
    pthread_mutex_unlock(&space_lock);
}

static void *small_block_take(size_t size_bytes)
{
    low_t *list = &space.free_blocks[size_bytes / GRAIN_BYTES];
    low_t *block = low_address(*list);
    if (!block)
        return arena_bump(space.permanent, size_bytes);
    *list = *block;
    *block = 0;
    return block;
}

void *meta_block_alloc(size_t size_bytes)
{
    size_bytes = grains_bytes(size_bytes);
    pthread_mutex_lock(&space_lock);
    space.used_bytes += size_bytes;
    void *block =
        size_bytes <= SMALL_BLOCK_BYTES ? small_block_take(size_bytes) : low_address(chunk_take(order_for(size_bytes)));
    pthread_mutex_unlock(&space_lock);
    return block;
}

void meta_block_free(void *block, size_t size_bytes)
{
    size_bytes = grains_bytes(size_bytes);
    pthread_mutex_lock(&space_lock);
    space.used_bytes -= size_bytes;
    if (size_bytes <= SMALL_BLOCK_BYTES) {
        low_t *list = &space.free_blocks[size_bytes / GRAIN_BYTES];
        memset(block, 0, size_bytes);
        *(low_t *)block = *list;
        *list = low_from(block);
    } else {
        chunk_free(low_from(block), order_for(size_bytes));
    }
    pthread_mutex_unlock(&space_lock);
}

void meta_block_retire(void *block, size_t size_bytes)
{
    assert(size_bytes >= order_bytes(PAGE_ORDER));
    pthread_mutex_lock(&space_lock);
    space.used_bytes -= grains_bytes(size_bytes);
    space.committed_bytes -= order_bytes(order_for(size_bytes));
    chunk_clear(low_from(block), order_for(size_bytes));
    pthread_mutex_unlock(&space_lock);
}

bool metaspace_init(void)
{
    if (!map_fixed(METASPACE_START, METASPACE_END - METASPACE_START, PROT_READ | PROT_WRITE))
        return false;
    space.top = METASPACE_START + FREE_BITS_BYTES;
    space.permanent = arena_new(ARENA_MAX_ORDER);
    return true;
}

size_t metaspace_used_bytes(void) { return load_relaxed(&space.used_bytes); }
size_t metaspace_committed_bytes(void) { return load_relaxed(&space.committed_bytes); }
uintptr_t metaspace_top(void) { return load_relaxed(&space.top); }
