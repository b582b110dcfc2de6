#include "jit/passes/replay.h"

struct replay replay_new(struct graph *graph, const struct loop *loop, struct block *given_up)
{
    return (struct replay){graph, loop, given_up, ARENA_NEW(&graph->arena, struct node *, graph->node_count), false};
}

struct node *replay_value(const struct replay *replay, struct node *node)
{
    node = node_current(node);
    return loop_defines(replay->loop, node) ? replay->copies[node->id] : node;
}

/* The polls and words that a loop has only so that it does not run unnoticed for ever can wait for a while. */
bool node_only_reads(const struct node *node)
{
    switch (node->operation) {
    case JOB_PHI:
    case JOB_GUARD:
    case JOB_POLL:
    case JOB_JUMP:
    case JOB_BRANCH:
    case IR_ANCHOR: return true;
    case JOB_LOAD: return !(node->flags & JOB_VOLATILE);
    default: return node_is_pure(node) || node->flags & NODE_ENDLESS;
    }
}

static void require(struct replay *replay, struct test test)
{
    test.left = replay_value(replay, test.left);
    test.right = replay_value(replay, test.right);
    replay->failed |= !test.left || !test.right;
    if (!replay->failed)
        graph_go_on_if(replay->graph, test, replay->given_up);
}

static struct node *copy_value(const struct replay *replay, const struct node *node)
{
    struct node *inputs[node->input_count + 1], model = *node;
    for (uint32_t index = 0; index < node->input_count; index++)
        if (!(inputs[index] = replay_value(replay, node->inputs[index])) && node->inputs[index])
            return NULL;
    model.inputs = inputs;
    model.guard = replay_value(replay, node->guard);
    model.visit = 0;
    return model.guard || !node->guard ? graph_add(replay->graph, &model) : NULL;
}

void replay_block(struct replay *replay, const struct block *block, const struct block *next)
{
    struct graph *graph = replay->graph;
    graph->cursor = NULL;
    FOR_EACH_NODE(node, block) {
        if (node->operation == JOB_BRANCH)
            require(replay, block->successors[0] == next ? test_of(node) : test_negate(test_of(node)));
        else if (node->operation == JOB_GUARD)
            require(replay, test_of(node));
        if (node->operation == JOB_GUARD || node->operation == JOB_GUARD_WORD || node->operation == IR_ANCHOR)
            replay->copies[node->id] = graph_place(graph, &(struct node){.operation = IR_ANCHOR});
        else if (node_is_pure(node) || node->operation == JOB_LOAD)
            replay->copies[node->id] = copy_value(replay, node);
    }
}

void replay_iteration(struct replay *replay, const struct loop *loop)
{
    for (uint32_t index = 0; index < loop->block_count; index++)
        replay_block(replay, loop->blocks[index], loop->blocks[(index + 1) % loop->block_count]);
}

bool loop_can_be_replayed(const struct loop *loop)
{
    if (loop->has_inner || !loop_is_whole(loop))
        return false;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        if (!block_dominates(block, loop_latch(loop)) || block->group != loop_preheader(loop)->group)
            return false;
        FOR_EACH_NODE(node, block)
            if (!node_only_reads(node) || (node->operation == JOB_PHI && block != loop->header))
                return false;
    }
    return true;
}
