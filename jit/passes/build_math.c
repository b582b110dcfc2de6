/* Methods of Math whose Java code has branches that a few operations can do without. */
#include "jit/passes/builder.h"

static struct node *constant_double(struct graph *graph, double value)
{
    return graph_constant(graph, JOB_DOUBLE, (union value){.d = value}.j);
}

static struct node *floor_of(struct graph *graph, struct node *value)
{
    return ADD_NODE(graph, JOB_FLOOR, JOB_DOUBLE, INPUTS(value));
}

/* Adding a half to a float is exact enough in a double. A double's distance from its floor is too. */
struct node *build_round(struct builder *builder, struct node *value)
{
    struct graph *graph = builder->graph;
    struct node *half = constant_double(graph, 0.5);
    if (value->type == JOB_FLOAT)
        return graph_convert(
            graph, JOB_INT,
            floor_of(graph, graph_binary(graph, JOB_ADD, graph_convert(graph, JOB_DOUBLE, value), half)));
    struct node *floor = floor_of(graph, value);
    struct node *up =
        graph_compare(graph, (struct test){JOB_GE, graph_binary(graph, JOB_SUB, value, floor), half, false});
    return graph_binary(graph, JOB_ADD, graph_convert(graph, JOB_LONG, floor), graph_convert(graph, JOB_LONG, up));
}

static struct node *sign_bits(struct graph *graph, struct node *value)
{
    return graph_binary(graph, JOB_SHR, value, graph_int(graph, shift_mask(value->type)));
}

struct node *build_exact_product(struct builder *builder, struct node *left, struct node *right)
{
    struct graph *graph = builder->graph;
    if (!may_speculate(builder, EXIT_INTRINSIC))
        return NULL;
    struct node *low = graph_binary(graph, JOB_MUL, left, right),
                *high = graph_binary(graph, JOB_MUL_HIGH, left, right);
    build_guard(builder, (struct test){JOB_EQ, high, sign_bits(graph, low), false}, EXIT_INTRINSIC);
    return low;
}

struct node *build_floor_mod(struct builder *builder, struct node *dividend, struct node *divisor)
{
    struct graph *graph = builder->graph;
    if (node_is_power_of_two(divisor))
        return graph_binary(graph, JOB_AND, dividend, graph_constant(graph, divisor->type, divisor->number - 1));
    if (divisor->range.low <= 0 && !may_speculate(builder, EXIT_INTRINSIC))
        return NULL;
    struct test is_positive = {JOB_GT, divisor, graph_constant(graph, divisor->type, 0), false};
    struct node *guard = build_guard(builder, is_positive, EXIT_INTRINSIC);
    struct node *rest = ADD_NODE(graph, JOB_REM, dividend->type, INPUTS(dividend, divisor), .guard = guard);
    return graph_binary(graph, JOB_ADD, rest, graph_binary(graph, JOB_AND, sign_bits(graph, rest), divisor));
}
