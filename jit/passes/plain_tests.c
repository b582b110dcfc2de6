/* Loops are also written with i != n, as an iterator's is, and with i + k < n. Each means the same as a plain test of i
 * unless something wraps, which guards in front of the loop rule out. It pays only if checks can then be moved. */
#include "jit/passes/counted.h"

static void guard_int(const struct loop_plan *plan, struct node *value)
{
    struct graph *graph = plan->graph;
    struct node *wrapped = graph_convert(graph, JOB_LONG, graph_convert(graph, JOB_INT, value));
    loop_guard_entry(plan, (struct test){JOB_EQ, value, wrapped, false}, EXIT_PREDICATE);
}

static struct node *wide_sum(struct graph *graph, enum job_operation operation, struct node *one, struct node *other)
{
    return graph_binary(graph, operation, graph_convert(graph, JOB_LONG, one), graph_convert(graph, JOB_LONG, other));
}

/* No sum wraps at the start, nor one step beyond the limit, so none does in between. */
static struct test without_addend(const struct loop_plan *plan, struct test staying, struct node *counter,
                                  struct node *addend)
{
    struct graph *graph = plan->graph;
    struct node *step = graph_int(graph, loop_step(counter)), *limit = wide_sum(graph, JOB_SUB, staying.right, addend);
    guard_int(plan, wide_sum(graph, JOB_ADD, node_current(counter->inputs[0]), addend));
    guard_int(plan, wide_sum(graph, JOB_ADD, staying.right, step));
    guard_int(plan, wide_sum(graph, JOB_ADD, limit, step));
    guard_int(plan, limit);
    return (struct test){staying.condition, counter, graph_convert(graph, JOB_INT, limit), false};
}

static int32_t step_in(const struct loop *loop, struct node *node)
{
    return node->block == loop->header ? loop_step(node) : 0;
}

/* False if there is no plainer test for the loop to go on by. */
static bool simplify_test(const struct loop_plan *plan, struct test *staying)
{
    const struct loop *loop = plan->loop;
    struct node *tested = staying->left;
    if (staying->condition == JOB_NE && abs(step_in(loop, tested)) == 1) {
        bool rises = step_in(loop, tested) > 0;
        loop_guard_entry(plan,
                         (struct test){rises ? JOB_LE : JOB_GE, node_current(tested->inputs[0]), staying->right, false},
                         EXIT_PREDICATE);
        staying->condition = rises ? JOB_LT : JOB_GT;
        return true;
    }
    for (uint32_t side = 0; tested->operation == JOB_ADD && side < 2; side++) {
        struct node *counter = node_current(tested->inputs[side]), *addend = node_current(tested->inputs[!side]);
        int32_t step = step_in(loop, counter);
        if (step && !loop_defines(loop, addend) &&
            (step > 0 ? staying->condition == JOB_LT || staying->condition == JOB_LE
                      : staying->condition == JOB_GT || staying->condition == JOB_GE)) {
            *staying = without_addend(plan, *staying, counter, addend);
            return true;
        }
    }
    return false;
}

static bool has_guard_below(const struct loop *loop, const struct block *top)
{
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_NODE(node, block)
            if (node->operation == JOB_GUARD && block->loop == loop && block_dominates(top, block))
                return true;
    return false;
}

void loop_simplify_test(const struct loop_plan *plan)
{
    const struct loop *loop = plan->loop;
    struct block *header = loop->header;
    while (header->last->operation == JOB_JUMP && header->successors[0]->predecessor_count == 1)
        header = header->successors[0];
    if (!loop_is_whole(loop) || header->last->operation != JOB_BRANCH)
        return;
    bool stays_if_true = loop_contains(loop, header->successors[0]);
    if (loop_contains(loop, header->successors[stays_if_true]) ||
        !has_guard_below(loop, header->successors[!stays_if_true]))
        return;
    node_refresh(header->last);
    struct test staying = stays_if_true ? test_of(header->last) : test_negate(test_of(header->last));
    staying = loop_defines(loop, staying.right) ? test_swap(staying) : staying;
    graph_move_before(plan->graph, loop_preheader(loop)->last);
    if (staying.left->type == JOB_INT && !loop_defines(loop, staying.right) && simplify_test(plan, &staying))
        test_store(header->last, stays_if_true ? staying : test_negate(staying));
}
