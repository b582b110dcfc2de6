/* Loop predication. A check of a value that is linear in the counter holds throughout if it holds in the first and the
 * last iteration, so one test in front of the loop replaces all such checks.
 *
 * Linear forms are worked out in 64 bits, where they cannot wrap. The int that the loop computes equals its form
 * whenever the form is within an int's range, which the test makes sure of. */
#include "jit/passes/counted.h"

enum { MAX_DEPTH = 6 };

/* scale * counter + offset, both longs that are computed in the preheader. */
struct linear {
    struct node *scale, *offset;
};

struct predication {
    struct graph *graph;
    const struct loop *loop;
    const struct counted_loop *counted;
    struct node *first, *last; /* values of the counter, as longs */
    struct node *failed;       /* an int that is not 0 if any check would fail */
    bool bounds_counter;
};

static struct node *widen(struct graph *graph, struct node *value) { return graph_convert(graph, JOB_LONG, value); }

static struct linear scaled(struct graph *graph, struct linear form, struct node *factor)
{
    return (struct linear){graph_binary(graph, JOB_MUL, form.scale, factor),
                           graph_binary(graph, JOB_MUL, form.offset, factor)};
}

/* Another phi that is stepped along with a counter whose step is 1 or -1. */
static bool follows_counter(const struct predication *predication, struct node *phi, struct linear *form)
{
    struct graph *graph = predication->graph;
    int32_t step = predication->counted->step;
    if (phi->block != predication->loop->header || !loop_step(phi) || abs(step) != 1)
        return false;
    form->scale = graph_long(graph, (int64_t)loop_step(phi) * step);
    form->offset = graph_binary(graph, JOB_SUB, widen(graph, node_current(phi->inputs[0])),
                                graph_binary(graph, JOB_MUL, predication->first, form->scale));
    return true;
}

static bool find_form(const struct predication *predication, struct node *value, int depth, struct linear *form);

static bool combine_forms(const struct predication *predication, const struct node *value, int depth,
                          struct linear *form)
{
    struct graph *graph = predication->graph;
    struct linear left, right;
    if (value->input_count != 2 || !node_is_pure(value) || value->operation > JOB_SHL ||
        !find_form(predication, value->inputs[0], depth + 1, &left) ||
        !find_form(predication, value->inputs[1], depth + 1, &right))
        return false;
    if (value->operation == JOB_ADD || value->operation == JOB_SUB)
        *form = (struct linear){graph_binary(graph, value->operation, left.scale, right.scale),
                                graph_binary(graph, value->operation, left.offset, right.offset)};
    else if (value->operation == JOB_SHL && node_is(right.scale, 0) && node_is_constant(right.offset))
        *form = scaled(graph, left, graph_long(graph, 1LL << (right.offset->number & 31)));
    else if (value->operation == JOB_MUL && (node_is(left.scale, 0) || node_is(right.scale, 0)))
        *form = node_is(left.scale, 0) ? scaled(graph, right, left.offset) : scaled(graph, left, right.offset);
    else
        return false;
    return range_within(form->scale->range, range_of_type(JOB_INT)) &&
           range_within(form->offset->range, (struct range){INT64_MIN / 4, INT64_MAX / 4});
}

static bool find_form(const struct predication *predication, struct node *value, int depth, struct linear *form)
{
    struct graph *graph = predication->graph;
    value = node_current(value);
    if (!value || value->type != JOB_INT || depth > MAX_DEPTH)
        return false;
    if (!loop_defines(predication->loop, value))
        *form = (struct linear){graph_long(graph, 0), widen(graph, value)};
    else if (value == predication->counted->counter)
        *form = (struct linear){graph_long(graph, 1), graph_long(graph, 0)};
    else if (value->operation == JOB_PHI)
        return follows_counter(predication, value, form);
    else
        return combine_forms(predication, value, depth, form);
    return true;
}

static struct node *value_at(struct graph *graph, struct linear form, struct node *counter)
{
    struct node *product = ADD_NODE(graph, JOB_MUL, JOB_LONG, INPUTS(counter, form.scale), .flags = JOB_NO_OVERFLOW);
    return ADD_NODE(graph, JOB_ADD, JOB_LONG, INPUTS(product, form.offset), .flags = JOB_NO_OVERFLOW);
}

static void require(struct predication *predication, enum job_condition condition, struct node *left,
                    struct node *right)
{
    struct graph *graph = predication->graph;
    struct node *fails = graph_compare(graph, (struct test){condition ^ 1, left, right, false});
    predication->failed = graph_binary(graph, JOB_OR, predication->failed, fails);
}

static void require_int(struct predication *predication, struct node *value)
{
    struct graph *graph = predication->graph;
    require(predication, JOB_GE, value, graph_long(graph, INT32_MIN));
    require(predication, JOB_LE, value, graph_long(graph, INT32_MAX));
}

/* GCC can see that an address advances evenly only if no int on the way to it might wrap. */
static void widen_accesses(const struct predication *predication, const struct node *guard, struct node *index,
                           struct linear form)
{
    struct graph *graph = predication->graph;
    struct node *counter = predication->counted->counter;
    FOR_EACH_BLOCK(block, predication->loop->blocks, predication->loop->block_count) {
        FOR_EACH_NODE(access, block) {
            if ((access->operation != JOB_LOAD && access->operation != JOB_STORE) ||
                node_current(access->guard) != guard || node_current(access->inputs[1]) != index || index == counter)
                continue;
            graph_move_before(graph, access);
            access->inputs[1] = value_at(graph, form, widen(graph, counter));
        }
    }
    graph_move_before(graph, loop_preheader(predication->loop)->last);
}

static bool predicate_guard(struct predication *predication, struct node *guard)
{
    struct graph *graph = predication->graph;
    node_refresh(guard);
    struct test test = loop_defines(predication->loop, guard->inputs[1]) ? test_swap(test_of(guard)) : test_of(guard);
    bool is_bound = test.condition == JOB_BELOW;
    struct linear form;
    if (!(is_bound || (test.condition >= JOB_LT && test.condition <= JOB_LE)) ||
        loop_defines(predication->loop, test.right) || !find_form(predication, test.left, 0, &form) ||
        node_is(form.scale, 0))
        return false;
    struct node *limit = widen(graph, test.right), *ends[] = {predication->first, predication->last};
    if (is_bound)
        require(predication, JOB_GE, limit, graph_long(graph, 0));
    for (size_t end = 0; end < COUNT_OF(ends); end++) {
        struct node *value = value_at(graph, form, ends[end]);
        require(predication, test.condition, value, limit);
        if (!is_bound)
            require_int(predication, value);
    }
    if (is_bound && graph->tier == TIER_HOT)
        widen_accesses(predication, guard, test.left, form);
    predication->bounds_counter |= guard->number == EXIT_RANGE_CHECK && node_is_constant(form.scale);
    node_turn_into_anchor(guard);
    return true;
}

/* The counter in the last iteration, provided that there is one. */
static struct node *last_value(struct graph *graph, const struct counted_loop *counted, struct node *first)
{
    int32_t direction = counted->step > 0 ? 1 : -1;
    struct node *last = graph_binary(graph, JOB_SUB, widen(graph, counted->limit),
                                     graph_long(graph, counted->inclusive ? 0 : direction));
    if (counted->tests_next)
        last = graph_binary(graph, direction > 0 ? JOB_MAX : JOB_MIN, last, first);
    if (counted->step == direction)
        return last;
    struct node *short_by =
        graph_binary(graph, JOB_REM, graph_binary(graph, JOB_SUB, last, first), graph_long(graph, counted->step));
    return graph_binary(graph, JOB_SUB, last, short_by);
}

bool loop_predicate(struct graph *graph, const struct loop *loop, const struct counted_loop *counted,
                    const struct node *entry)
{
    struct block *preheader = loop_preheader(loop);
    graph_move_before(graph, preheader->last);
    struct predication predication = {graph, loop, counted, widen(graph, counted->start), NULL, graph_int(graph, 0),
                                      false};
    predication.last = last_value(graph, counted, predication.first);
    bool any = false;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        if (block->loop != loop || block->group != preheader->group || !block_dominates(block, loop_latch(loop)) ||
            !(counted->tests_next || block_dominates(counted->past, block)))
            continue;
        FOR_EACH_NODE(node, block)
            any |= node->operation == JOB_GUARD && predicate_guard(&predication, node);
    }
    if (!any)
        return false;
    if (!counter_cannot_wrap(counted))
        require_int(&predication, graph_binary(graph, JOB_ADD, predication.last, graph_long(graph, counted->step)));
    struct node *failed = predication.failed, *zero = graph_int(graph, 0);
    enum job_condition runs =
        counted->step > 0 ? (counted->inclusive ? JOB_LE : JOB_LT) : (counted->inclusive ? JOB_GE : JOB_GT);
    if (!counted->tests_next)
        failed = graph_binary(graph, JOB_AND, failed,
                              graph_compare(graph, (struct test){runs, counted->start, counted->limit, false}));
    graph_place(graph, &(struct node){.operation = JOB_GUARD,
                                      INPUTS(failed, zero),
                                      .detail = JOB_EQ,
                                      .number = EXIT_PREDICATE,
                                      .state = entry->state,
                                      .snapshots = entry->snapshots});
    return predication.bounds_counter;
}
