#include "jit/ir/cfg.h"

#include "jit/ir/graph.h"

void *arena_grow(struct obstack *arena, void *array, size_t count, size_t element_bytes)
{
    if (count & (count - 1))
        return array;
    void *grown = arena_alloc(arena, (count ? 2 * count : 1) * element_bytes);
    return count ? memcpy(grown, array, count * element_bytes) : grown;
}

void block_link(struct cfg *cfg, struct block *from, struct block *to)
{
    ARENA_PUSH(cfg->arena, from->successors, from->successor_count, to);
    ARENA_PUSH(cfg->arena, to->predecessors, to->predecessor_count, from);
}

uint32_t block_predecessor_index(const struct block *to, const struct block *from)
{
    uint32_t index = 0;
    while (to->predecessors[index] != from)
        index++;
    return index;
}

void block_remove_predecessor(struct block *to, const struct block *from)
{
    uint32_t index = block_predecessor_index(to, from), after = --to->predecessor_count - index;
    memmove(&to->predecessors[index], &to->predecessors[index + 1], after * sizeof(struct block *));
    FOR_EACH_PHI(phi, to) {
        memmove(&phi->inputs[index], &phi->inputs[index + 1], after * sizeof(struct node *));
        phi->input_count--;
    }
}

static void order_blocks(struct cfg *cfg)
{
    struct step {
        struct block *block;
        uint32_t remaining;
    } *stack = NULL;
    struct block **postorder = NULL;
    uint32_t visit = ++cfg->visit, searched = 0;
    for (struct block *next = cfg->entry; next || arrlen(stack);) {
        if (next && next->visit != visit) {
            next->visit = visit;
            next->search_first = searched++;
            arrput(stack, ((struct step){next, next->successor_count}));
        }
        struct step *top = &arrlast(stack);
        next = top->remaining ? top->block->successors[--top->remaining] : NULL;
        if (!next) {
            top->block->search_last = searched - 1;
            arrput(postorder, arrpop(stack).block);
        }
    }
    cfg->block_count = searched;
    cfg->order = ARENA_NEW(cfg->arena, struct block *, searched);
    for (uint32_t index = 0; index < searched; index++) {
        struct block *block = cfg->order[index] = arrpop(postorder);
        block->index = index;
        block->dominator = NULL;
        block->loop = NULL;
        block->dominated_count = 1;
        for (uint32_t at = block->predecessor_count; at--;)
            if (block->predecessors[at]->visit != visit)
                block_remove_predecessor(block, block->predecessors[at]);
    }
    arrfree(stack);
    arrfree(postorder);
}

/* One sweep is enough where every loop is entered by its header; elsewhere nobody asks. */
static void find_dominators(struct cfg *cfg)
{
    FOR_EACH_BLOCK(block, cfg->order + 1, cfg->block_count - 1) {
        FOR_EACH_BLOCK(from, block->predecessors, block->predecessor_count) {
            if (from->index >= block->index)
                continue;
            struct block *one = from, *other = block->dominator ? block->dominator : from;
            while (one != other) {
                if (one->index > other->index)
                    one = one->dominator;
                else
                    other = other->dominator;
            }
            block->dominator = one;
        }
    }
    for (uint32_t index = cfg->block_count - 1; index > 0; index--)
        cfg->order[index]->dominator->dominated_count += cfg->order[index]->dominated_count;
    uint32_t *next_free = ARENA_NEW(cfg->arena, uint32_t, cfg->block_count);
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count) {
        block->dominated_first = block->dominator ? next_free[block->dominator->index] : 0;
        if (block->dominator)
            next_free[block->dominator->index] += block->dominated_count;
        next_free[block->index] = block->dominated_first + 1;
    }
}

static bool found_under(const struct block *block, const struct block *header)
{
    return block->search_first >= header->search_first && block->search_first <= header->search_last;
}

static void adopt(struct loop *loop, struct block *block)
{
    struct loop *outermost = block->loop ? block->loop : (block->loop = loop);
    while (outermost->parent)
        outermost = outermost->parent;
    if (outermost != loop) {
        outermost->parent = loop;
        loop->has_inner = true;
    }
}

/* The loop is what the search found under its header and that leads back to it. */
static void find_loop(struct cfg *cfg, struct block *header)
{
    struct block **pending = NULL;
    FOR_EACH_BLOCK(from, header->predecessors, header->predecessor_count)
        if (found_under(from, header))
            arrput(pending, from);
    if (!pending)
        return;
    struct loop *loop = ARENA_NEW(cfg->arena, struct loop, 1);
    ARENA_PUSH(cfg->arena, cfg->loops, cfg->loop_count, loop);
    loop->header = header;
    header->loop = loop;
    header->visit = ++cfg->visit;
    while (arrlen(pending)) {
        struct block *block = arrpop(pending);
        if (!found_under(block, header)) {
            cfg->irreducible = true;
        } else if (block->visit != cfg->visit) {
            block->visit = cfg->visit;
            adopt(loop, block);
            FOR_EACH_BLOCK(from, block->predecessors, block->predecessor_count)
                arrput(pending, from);
        }
    }
    arrfree(pending);
}

void cfg_analyze(struct cfg *cfg)
{
    order_blocks(cfg);
    find_dominators(cfg);
    cfg->loop_count = 0;
    cfg->irreducible = false;
    for (uint32_t index = cfg->block_count; index--;)
        find_loop(cfg, cfg->order[index]);
    for (uint32_t index = cfg->loop_count; index--;) {
        struct loop *loop = cfg->loops[index];
        loop->depth = loop->parent ? loop->parent->depth + 1 : 0;
    }
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count)
        for (struct loop *loop = block->loop; loop; loop = loop->parent)
            ARENA_PUSH(cfg->arena, loop->blocks, loop->block_count, block);
}
