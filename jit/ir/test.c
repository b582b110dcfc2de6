/* Comparisons: their normal form, and their outcome where the operands tell it. */
#include "jit/ir/fold.h"

struct test test_negate(struct test test)
{
    return (struct test){test.condition ^ 1, test.left, test.right, node_is_floating(test.left) && !test.unordered};
}

struct test test_swap(struct test test)
{
    static const uint8_t mirrored[] = {JOB_EQ, JOB_NE,    JOB_GT,        JOB_LE,    JOB_LT,
                                       JOB_GE, JOB_ABOVE, JOB_NOT_ABOVE, JOB_BELOW, JOB_NOT_BELOW};
    return (struct test){mirrored[test.condition], test.right, test.left, test.unordered};
}

struct test test_of(const struct node *node)
{
    return (struct test){node->detail, node->inputs[0], node->inputs[1], node->flags & JOB_UNORDERED};
}

void test_store(struct node *node, struct test test)
{
    node->detail = test.condition;
    node->inputs[0] = test.left;
    node->inputs[1] = test.right;
    node->flags = (node->flags & ~(uint32_t)JOB_UNORDERED) | (test.unordered ? JOB_UNORDERED : 0);
}

static bool holds_for(struct test test, int64_t left)
{
    return ranges_decide(test.condition, (struct range){left, left}, test.right->range) == ALWAYS_TRUE;
}

struct test test_normalize(struct graph *graph, struct test test)
{
    if (!test.left->block && (test.right->block || node_is_constant(test.left)))
        test = test_swap(test);
    struct node *left = test.left;
    if (left->type == JOB_REF && node_origin(left)->operation == IR_MIRROR_OF) {
        struct node *other = class_behind(graph, test.right);
        return other ? (struct test){test.condition, class_behind(graph, left), other, false} : test;
    }
    if (!node_is_constant(test.right) || left->type != JOB_INT || test.condition >= JOB_BELOW)
        return test;
    if (left->operation == JOB_COMPARE3 && test.right->number == 0) {
        node_refresh(left);
        bool nan_holds = node_is_floating(left->inputs[0]) && holds_for(test, left->flags & JOB_UNORDERED ? 1 : -1);
        return test_normalize(graph, (struct test){test.condition, left->inputs[0], left->inputs[1], nan_holds});
    }
    if (!range_within(left->range, (struct range){0, 1}) || holds_for(test, 0) == holds_for(test, 1))
        return test;
    if (left->operation != JOB_COMPARE)
        return (struct test){holds_for(test, 1) ? JOB_NE : JOB_EQ, left, graph_int(graph, 0), false};
    node_refresh(left);
    return holds_for(test, 1) ? test_of(left) : test_negate(test_of(left));
}

/* Whether no other node of this sort can give the same object. */
static bool is_unique(const struct node *origin)
{
    return node_is_allocation(origin) || origin->operation == JOB_BINDING;
}

static bool objects_differ(struct node *one, struct node *other)
{
    if (node_is(node_origin(other), 0))
        return one->ref.non_null;
    one = node_origin(one);
    other = node_origin(other);
    return (is_unique(one) && is_unique(other)) || (node_is_allocation(one) && other->operation == JOB_PARAMETER);
}

enum truth test_decide(struct test test)
{
    static const struct range zero = {0, 0}, one = {1, 1};
    if (node_is_floating(test.left))
        return UNDECIDED;
    if (node_origin(test.left) == node_origin(test.right))
        return ranges_decide(test.condition, zero, zero);
    if (test.left->type == JOB_REF) {
        bool differ = objects_differ(test.left, test.right) || objects_differ(test.right, test.left);
        return differ ? ranges_decide(test.condition, zero, one) : UNDECIDED;
    }
    if (node_as_class(test.left) && node_as_class(test.right))
        return ranges_decide(test.condition, zero, one);
    return ranges_decide(test.condition, test.left->range, test.right->range);
}

struct node *graph_compare(struct graph *graph, struct test test)
{
    return ADD_NODE(graph, JOB_COMPARE, JOB_INT, INPUTS(test.left, test.right), .detail = test.condition,
                    .flags = test.unordered ? JOB_UNORDERED : 0);
}

struct node *graph_select(struct graph *graph, struct test test, struct node *if_true, struct node *if_false)
{
    return ADD_NODE(graph, JOB_SELECT, if_true->type, INPUTS(test.left, test.right, if_true, if_false),
                    .detail = test.condition, .flags = test.unordered ? JOB_UNORDERED : 0);
}

struct block *graph_fork(struct graph *graph, struct test test, double probability)
{
    struct block *from = graph->block;
    graph->cursor = NULL;
    test_store(graph_place(graph, &(struct node){.operation = JOB_BRANCH,
                                                 INPUTS(test.left, test.right),
                                                 .number = (int64_t)(probability * 1000)}),
               test);
    block_link(&graph->cfg, from, graph_new_block(graph, from->frequency * probability, from->group));
    block_link(&graph->cfg, from, graph_new_block(graph, from->frequency * (1 - probability), from->group));
    graph->block = from->successors[0];
    return from->successors[1];
}

void graph_go_on_if(struct graph *graph, struct test test, struct block *otherwise)
{
    struct block *failing = graph_fork(graph, test, 0.98), *holding = graph->block;
    graph->block = failing;
    graph_jump(graph, otherwise);
    graph->block = holding;
}

struct node *graph_guard_like(struct graph *graph, struct test test, enum exit_reason reason, const struct node *other)
{
    return graph_place(graph, &(struct node){.operation = JOB_GUARD,
                                             INPUTS(test.left, test.right),
                                             .detail = test.condition,
                                             .number = reason,
                                             .state = other->state,
                                             .snapshots = other->snapshots});
}
