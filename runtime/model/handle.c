#include "runtime/model/handle.h"

#include "runtime/model/metaspace.h"

struct cell {
    ref_t object; /* 0 while free */
    low_t link;   /* its enum handle_kind while in use; else the next free cell, or 0 */
};

enum { CHUNK_CELLS = 255 };

struct chunk {
    struct chunk *next;
    struct cell cells[CHUNK_CELLS];
};

static struct pool {
    struct chunk *chunks;
    low_t first_free;
} pools[HANDLE_WEAK + 1] SAVED;

static pthread_mutex_t pools_mutex = PTHREAD_MUTEX_INITIALIZER;

static void pool_release(struct pool *pool, struct cell *cell)
{
    *cell = (struct cell){0, pool->first_free};
    pool->first_free = low_from(cell);
}

static handle_t pool_take(enum handle_kind kind, ref_t object)
{
    struct pool *pool = &pools[kind];
    pthread_mutex_lock(&pools_mutex);
    if (!pool->first_free) {
        struct chunk *chunk = meta_block_alloc(sizeof *chunk);
        chunk->next = pool->chunks;
        pool->chunks = chunk;
        for (size_t i = CHUNK_CELLS; i-- > 0;)
            pool_release(pool, &chunk->cells[i]);
    }
    struct cell *cell = low_address(pool->first_free);
    pool->first_free = cell->link;
    *cell = (struct cell){object, kind};
    pthread_mutex_unlock(&pools_mutex);
    return &cell->object;
}

handle_t handle_new_global(ref_t object) { return pool_take(HANDLE_GLOBAL, object); }
handle_t handle_new_weak(ref_t object) { return pool_take(HANDLE_WEAK, object); }

enum handle_kind handle_kind(const ref_t *handle)
{
    if ((uintptr_t)handle < METASPACE_START || (uintptr_t)handle >= METASPACE_END)
        return HANDLE_LOCAL;
    low_t link = ((const struct cell *)handle)->link;
    return link == HANDLE_GLOBAL || link == HANDLE_WEAK ? (enum handle_kind)link : HANDLE_LOCAL;
}

void handle_free(handle_t global_or_weak)
{
    pthread_mutex_lock(&pools_mutex);
    enum handle_kind kind = handle_kind(global_or_weak);
    if (kind != HANDLE_LOCAL)
        pool_release(&pools[kind], (struct cell *)global_or_weak);
    pthread_mutex_unlock(&pools_mutex);
}

void handles_visit(enum handle_kind kind, struct ref_visitor *visitor)
{
    for (struct chunk *chunk = pools[kind].chunks; chunk; chunk = chunk->next)
        for (size_t i = 0; i < CHUNK_CELLS; i++)
            if (chunk->cells[i].object)
                visitor->visit(visitor, &chunk->cells[i].object);
}
