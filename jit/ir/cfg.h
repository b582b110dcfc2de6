/* jit/ir/cfg.h: control-flow graphs, of bytecode and of the IR alike: order, dominators and loops. */
#pragma once

#include "runtime/base/containers.h"

#include <string.h>

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

/* An array that is only ever grown by ARENA_PUSH, whose capacity is its count rounded up to a power of two. */
void *arena_grow(struct obstack *arena, void *array, size_t count, size_t element_bytes);
#define ARENA_PUSH(arena, array, count, element) \
    ((array) = arena_grow(arena, array, count, sizeof(__typeof__(*(array)))), (array)[(count)++] = (element))

struct block {
    struct block **predecessors, **successors;
    uint32_t predecessor_count, successor_count;
    struct node *first, *last; /* phis first, with an input for each predecessor; the terminator last */
    double frequency;          /* runs for each entry to the body */
    unsigned group;            /* the facts that hold here; see query.h */

    /* Set by cfg_analyze(). */
    uint32_t index; /* in cfg.order */
    struct block *dominator;
    struct loop *loop; /* the innermost, or NULL */
    uint32_t search_first, search_last, dominated_first, dominated_count;
    uint32_t visit;
};

struct loop {
    struct block *header;
    struct loop *parent;
    struct block **blocks; /* in order, inner loops' too */
    uint32_t block_count;
    uint32_t depth; /* from 0 */
    bool has_inner;
};

struct cfg {
    struct obstack *arena;
    struct block *entry;
    struct block **order; /* reverse postorder */
    struct loop **loops;  /* each before its parent */
    uint32_t block_count, loop_count;
    bool irreducible; /* some loop is entered other than by its header */
    uint32_t visit;
};

void block_link(struct cfg *cfg, struct block *from, struct block *to);
/* Drops one edge's end at to, with its phi inputs. */
void block_remove_predecessor(struct block *to, const struct block *from);
uint32_t block_predecessor_index(const struct block *to, const struct block *from);

/* Also cuts off the blocks that cannot be reached. */
void cfg_analyze(struct cfg *cfg);

static inline bool block_dominates(const struct block *above, const struct block *below)
{
    return below->dominated_first - above->dominated_first < above->dominated_count;
}

static inline bool block_is_header(const struct block *block) { return block->loop && block->loop->header == block; }

static inline bool loop_contains(const struct loop *loop, const struct block *block)
{
    const struct loop *inner = block->loop;
    while (inner && inner->depth > loop->depth)
        inner = inner->parent;
    return inner == loop;
}

#define FOR_EACH_BLOCK(name, blocks, count) \
    for (struct block **name##_at = (blocks), *name; name##_at < (blocks) + (count) && (name = *name##_at); name##_at++)
