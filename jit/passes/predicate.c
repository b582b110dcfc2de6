/* Loop predication. A check of a value that is linear in the counter holds throughout if it holds in the first and the
 * last iteration, so one test in front of the loop replaces all such checks.
 *
 * Linear forms are worked out in 64 bits, where they cannot wrap. The int that the loop computes equals its form
 * whenever the form is within an int's range, which the test makes sure of. A long counter is tested to be within
 * that range too. */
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
    struct node *anchor;       /* from where on the moved checks hold; NULL if that is only where they were */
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
    if (phi->block != predication->loop->header || !loop_step(phi) || abs(step) != 1 || predication->counted->stride)
        return false;
    form->scale = graph_long(graph, (int64_t)loop_step(phi) * step);
    form->offset = graph_binary(graph, JOB_SUB, widen(graph, node_current(phi->inputs[0])),
                                graph_binary(graph, JOB_MUL, widen(graph, predication->counted->start), form->scale));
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
    if (!value || !node_is_integer(value) || depth > MAX_DEPTH)
        return false;
    if (value->operation == JOB_CONVERT && node_current(value->inputs[0]) == predication->counted->counter)
        value = predication->counted->counter;
    if (value->type != JOB_INT && value != predication->counted->counter)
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

static struct node *value_at(struct graph *graph, struct linear form, struct node *counter, uint32_t flags)
{
    struct node *product = ADD_NODE(graph, JOB_MUL, JOB_LONG, INPUTS(counter, form.scale), .flags = flags);
    return ADD_NODE(graph, JOB_ADD, JOB_LONG, INPUTS(product, form.offset), .flags = flags);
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
            access->inputs[1] = value_at(graph, form, widen(graph, counter), JOB_NO_OVERFLOW);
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
    if (test.left->type != JOB_INT || !(is_bound || (test.condition >= JOB_LT && test.condition <= JOB_LE)) ||
        loop_defines(predication->loop, test.right) || !find_form(predication, test.left, 0, &form) ||
        node_is(form.scale, 0))
        return false;
    struct node *limit = widen(graph, test.right);
    struct node *ends[] = {value_at(graph, form, predication->first, 0), value_at(graph, form, predication->last, 0)};
    if (is_bound && node_is_constant(form.scale)) {
        bool rises = (form.scale->number > 0) == (predication->counted->step > 0);
        require(predication, JOB_GE, ends[!rises], graph_long(graph, 0));
        require(predication, JOB_LT, ends[rises], limit);
    } else {
        if (is_bound)
            require(predication, JOB_GE, limit, graph_long(graph, 0));
        for (size_t end = 0; end < COUNT_OF(ends); end++) {
            require(predication, test.condition, ends[end], limit);
            if (!is_bound)
                require_int(predication, ends[end]);
        }
    }
    if (is_bound && graph->tier == TIER_HOT)
        widen_accesses(predication, guard, test.left, form);
    predication->bounds_counter |= guard->number == EXIT_RANGE_CHECK && node_is_constant(form.scale);
    if (predication->anchor)
        node_replace(guard, predication->anchor);
    else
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
    if (counted->stride) {
        struct node *stride = graph_binary(graph, JOB_MAX, widen(graph, counted->stride), graph_long(graph, 1));
        return graph_binary(graph, JOB_SUB, last,
                            graph_binary(graph, JOB_UNSIGNED_REM, graph_binary(graph, JOB_SUB, last, first), stride));
    }
    if (counted->step == direction)
        return last;
    struct node *short_by =
        graph_binary(graph, JOB_REM, graph_binary(graph, JOB_SUB, last, first), graph_long(graph, counted->step));
    return graph_binary(graph, JOB_SUB, last, short_by);
}

/* Where an iteration is known to be one between the first and the last. */
static struct block *tested_part(const struct loop *loop, const struct counted_loop *counted)
{
    return counted->tests_next ? loop->header : counted->past;
}

static struct node *add_anchor(struct graph *graph, const struct block *block)
{
    graph_move_before(graph, block_after_phis(block));
    return graph_place(graph, &(struct node){.operation = IR_ANCHOR});
}

static bool predicate_block(struct predication *predication, struct block *block)
{
    bool any = false;
    FOR_EACH_NODE(node, block)
        any |= node->operation == JOB_GUARD && predicate_guard(predication, node);
    return any;
}

/* Leaves out the iterations in which the test fails, if it compares the counter, give or take, with an invariant. */
static bool narrow_iterations(struct predication *whole, struct predication *arm, struct test test)
{
    struct graph *graph = arm->graph;
    struct linear form;
    test = loop_defines(arm->loop, test.right) ? test_swap(test) : test;
    if (test.left->type != JOB_INT || test.condition < JOB_NE || test.condition > JOB_LE ||
        loop_defines(arm->loop, test.right) || !find_form(arm, test.left, 0, &form) || !node_is(form.scale, 1))
        return false;
    require_int(whole, value_at(graph, form, whole->first, 0));
    require_int(whole, value_at(graph, form, whole->last, 0));
    struct node **low = arm->counted->step > 0 ? &arm->first : &arm->last;
    struct node **high = arm->counted->step > 0 ? &arm->last : &arm->first;
    struct node *bound = graph_binary(graph, JOB_SUB, widen(graph, test.right), form.offset);
    struct node *above = graph_binary(graph, JOB_ADD, bound, graph_long(graph, test.condition != JOB_GE));
    struct node *below = graph_binary(graph, JOB_SUB, bound, graph_long(graph, test.condition != JOB_LE));
    if (test.condition == JOB_NE) {
        *low = graph_select(graph, (struct test){JOB_EQ, *low, bound, false}, above, *low);
        *high = graph_select(graph, (struct test){JOB_EQ, *high, bound, false}, below, *high);
    } else if (test.condition == JOB_GT || test.condition == JOB_GE) {
        *low = graph_binary(graph, JOB_MAX, *low, above);
    } else {
        *high = graph_binary(graph, JOB_MIN, *high, below);
    }
    arm->anchor = NULL;
    return true;
}

/* False if a test on the way to the block may be there to keep an index in bounds, and is not understood. */
static bool find_iterations(struct predication *whole, struct predication *arm, const struct block *block)
{
    for (; !block_dominates(block, loop_latch(arm->loop)); block = block->dominator) {
        struct node *branch = block->dominator->last;
        if (branch->operation != JOB_BRANCH || loop_variation(arm->loop, branch) == VARIES_WITH_DATA)
            continue;
        node_refresh(branch);
        bool if_true = block->dominator->successors[0] == block;
        if (block->predecessor_count != 1 ||
            !narrow_iterations(whole, arm, if_true ? test_of(branch) : test_negate(test_of(branch))))
            return false;
    }
    return true;
}

static bool has_guard(const struct block *block)
{
    const struct node *node = block->first;
    while (node && node->operation != JOB_GUARD)
        node = node->next;
    return node != NULL;
}

/* For a block that not every iteration reaches. */
static bool predicate_arm(struct predication *whole, struct block *block)
{
    struct graph *graph = whole->graph;
    struct predication arm = *whole;
    arm.failed = graph_int(graph, 0);
    if (!has_guard(block) || !find_iterations(whole, &arm, block) || !predicate_block(&arm, block))
        return false;
    struct test runs = {whole->counted->step > 0 ? JOB_LE : JOB_GE, arm.first, arm.last, false};
    if (arm.anchor)
        whole->bounds_counter = arm.bounds_counter;
    else
        arm.failed = graph_binary(graph, JOB_AND, arm.failed, graph_compare(graph, runs));
    whole->failed = graph_binary(graph, JOB_OR, whole->failed, arm.failed);
    return true;
}

static void require_no_wrapping(struct predication *predication)
{
    struct graph *graph = predication->graph;
    const struct counted_loop *counted = predication->counted;
    struct node *step = counted->stride ? widen(graph, counted->stride) : graph_long(graph, counted->step);
    if (counted->stride) {
        require(predication, JOB_GT, step, graph_long(graph, 0));
        require_int(predication, step);
    }
    if (counted->counter->type == JOB_LONG) {
        require_int(predication, counted->start);
        require_int(predication, counted->limit);
    } else if (!counter_cannot_wrap(counted)) {
        require_int(predication, graph_binary(graph, JOB_ADD, predication->last, step));
    }
}

/* The checks that follow another phi with a constant step, which is a counter of its own over the same iterations. */
static bool predicate_by_phi(struct predication *whole, struct node *phi, struct block *block)
{
    struct graph *graph = whole->graph;
    const struct counted_loop *counted = whole->counted;
    struct counted_loop other = {.counter = phi, .start = node_current(phi->inputs[0]), .step = loop_step(phi)};
    if (phi == counted->counter || phi->type != JOB_INT || !other.step || abs(counted->step) == 1 || !has_guard(block))
        return false;
    struct predication predication = *whole;
    struct node *steps = graph_binary(graph, JOB_DIV, graph_binary(graph, JOB_SUB, whole->last, whole->first),
                                      graph_long(graph, counted->step));
    predication.counted = &other;
    predication.first = widen(graph, other.start);
    predication.last = graph_binary(graph, JOB_ADD, predication.first,
                                    graph_binary(graph, JOB_MUL, steps, graph_long(graph, other.step)));
    require_int(&predication, graph_binary(graph, JOB_ADD, predication.last, graph_long(graph, other.step)));
    if (!predicate_block(&predication, block))
        return false;
    whole->failed = predication.failed;
    struct node *next = node_current(phi->inputs[1]);
    if (block_dominates(tested_part(whole->loop, counted), next->block))
        next->flags |= JOB_NO_OVERFLOW;
    return true;
}

static bool predicate_always(struct predication *whole, struct block *block)
{
    bool any = predicate_block(whole, block);
    FOR_EACH_PHI(phi, whole->loop->header)
        any |= predicate_by_phi(whole, phi, block);
    return any;
}

bool loop_predicate(const struct loop_plan *plan, const struct counted_loop *counted)
{
    struct graph *graph = plan->graph;
    const struct loop *loop = plan->loop;
    struct block *preheader = loop_preheader(loop);
    struct predication predication = {graph, loop, counted, .anchor = add_anchor(graph, tested_part(loop, counted))};
    graph_move_before(graph, preheader->last);
    predication.first = widen(graph, counted->start);
    predication.last = last_value(graph, counted, predication.first);
    predication.failed = graph_int(graph, 0);
    bool guesses_for_arms = graph->tier == TIER_HOT && !loop_guess_failed(plan, EXIT_PREDICATE_ARM);
    bool any = false, any_arm = false;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        if (block->loop != loop || block->group != preheader->group ||
            !block_dominates(tested_part(loop, counted), block))
            continue;
        if (block_dominates(block, loop_latch(loop)))
            any |= predicate_always(&predication, block);
        else if (guesses_for_arms && loop_often_runs(loop, block))
            any_arm |= predicate_arm(&predication, block);
    }
    if (!any && !any_arm)
        return false;
    require_no_wrapping(&predication);
    struct node *failed = predication.failed;
    struct test runs = {counter_condition(counted), counted->start, counted->limit, false};
    if (!counted->tests_next)
        failed = graph_binary(graph, JOB_AND, failed, graph_compare(graph, runs));
    loop_guard_entry(plan, (struct test){JOB_EQ, failed, graph_int(graph, 0), false},
                     any_arm ? EXIT_PREDICATE_ARM : EXIT_PREDICATE);
    if (counted->tests_next || counted->test->block != loop->header)
        counted->counter->flags |= NODE_BOUND_LATE;
    return predication.bounds_counter;
}
