/* Java code checks an index with two tests, index < 0 and index >= length. Where both are guards with no effect between
 * them, one unsigned test will do, which exits to the first of them. */
#include "jit/passes/passes.h"

#include "jit/ir/fold.h"

enum { MAX_DISTANCE = 8 };

/* Whether the node can run for a negative index too. */
static bool may_run_first(const struct node *node)
{
    if (node->operation == JOB_GUARD)
        return node->number == EXIT_NULL_CHECK;
    if (node->operation == JOB_LOAD)
        return !node->inputs[1] && !node->guard && !(node->flags & JOB_VOLATILE);
    return node->operation == IR_REFINE || node->operation == IR_LENGTH;
}

static void fuse_with_upper_bound(struct node *lower)
{
    struct node *upper = lower->next;
    for (int distance = 0; distance < MAX_DISTANCE && may_run_first(upper); distance++)
        upper = upper->next;
    if (upper->operation != JOB_GUARD || upper->number != EXIT_UNREACHED)
        return;
    node_refresh(upper);
    struct test test = upper->detail == JOB_GT ? test_swap(test_of(upper)) : test_of(upper);
    if (test.condition != JOB_LT || test.left != lower->inputs[0] || test.right->range.low < 0)
        return;
    test.condition = JOB_BELOW;
    test_store(upper, test);
    for (struct node *node = lower->next; node != upper->next; node = node->next)
        if (node->state)
            node->state = lower->state;
    node_turn_into_anchor(lower);
}

void graph_fuse_bounds(struct graph *graph)
{
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count)
        FOR_EACH_NODE(node, block)
            if (node->operation == JOB_GUARD && node->number == EXIT_UNREACHED && node->detail == JOB_GE &&
                node_is_integer(node->inputs[0]) && node_is(node->inputs[1], 0))
                fuse_with_upper_bound(node);
}
