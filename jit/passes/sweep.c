/* Removes dead values, and joins blocks that always follow each other. */
#include "jit/passes/passes.h"

struct sweeper {
    uint32_t round;
    struct node **pending;
};

static void mark(struct node *node, void *context)
{
    struct sweeper *sweeper = context;
    if (node && node->block && node->visit != sweeper->round) {
        node->visit = sweeper->round;
        arrput(sweeper->pending, node);
    }
}

static bool has_effect(const struct node *node)
{
    switch (node->operation) {
    case JOB_PHI:
    case JOB_PARAMETER:
    case JOB_EXCEPTION:
    case IR_ANCHOR:
    case JOB_NEW_EXCEPTION:
    case IR_BOX: return false;
    case JOB_LOAD: return node->flags & JOB_VOLATILE;
    default: return !node_is_pure(node);
    }
}

static void absorb_successors(struct block *block)
{
    while (block->last->operation == JOB_JUMP) {
        struct block *next = block->successors[0];
        if (next->predecessor_count != 1 || next->group != block->group)
            return;
        node_remove(block->last);
        FOR_EACH_NODE(node, next) {
            if (node->operation == JOB_PHI) {
                node_replace(node, node->inputs[0]);
            } else {
                node_remove(node);
                node_insert(block, NULL, node);
            }
        }
        block->successors = next->successors;
        block->successor_count = next->successor_count;
        FOR_EACH_BLOCK(successor, next->successors, next->successor_count)
            successor->predecessors[block_predecessor_index(successor, next)] = block;
    }
}

void graph_sweep(struct graph *graph)
{
    struct cfg *cfg = &graph->cfg;
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count)
        if (block->first)
            absorb_successors(block);
    cfg_analyze(cfg);

    struct sweeper sweeper = {.round = ++graph->visit};
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count)
        FOR_EACH_NODE(node, block)
            if (has_effect(node))
                mark(node, &sweeper);
    while (arrlen(sweeper.pending)) {
        struct node *node = arrpop(sweeper.pending);
        node_refresh(node);
        for (uint32_t index = 0; index < node->input_count; index++)
            mark(node->inputs[index], &sweeper);
        mark(node->guard, &sweeper);
        node_visit_state(node, sweeper.round, mark, &sweeper);
    }
    arrfree(sweeper.pending);
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count)
        FOR_EACH_NODE(node, block)
            if (node->visit != sweeper.round)
                node_remove(node);
}
