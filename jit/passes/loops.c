/* Loops, innermost first: what is invariant moves in front, then range checks do, and needless polls go.
 * A check that is moved exits to the loop's start, so the interpreter still fails at the right iteration. */
#include "jit/passes/elements.h"
#include "jit/passes/passes.h"
#include "runtime/model/intrinsics.h"

/* The least average number of iterations that pays for checking in advance. */
static const double MIN_TRIPS_TO_HOIST = 1.5, MIN_TRIPS_TO_PREDICATE = 2, MIN_TRIPS_TO_VECTORIZE = 8;
static const double MIN_TRIPS_TO_DIVIDE = 6;     /* which finds the last value of a counter whose step is a variable */
static const double MIN_ENTRIES_TO_UNROLL = 0.5; /* for each call */
enum { MAX_TRIPS_WITHOUT_POLL = 1 << 17, MAX_NODES_WITHOUT_POLL = 300, MAX_TRIPS_TO_UNROLL = 16 };

struct hoisting {
    const struct loop_plan *plan;
    enum exit_reason reason; /* of a moved guard; EXIT_ALWAYS if none may move */
    bool passes_stores;      /* an element may move past the stores into other arrays */
};

static bool is_invariant(const struct loop *loop, const struct node *node)
{
    for (uint32_t index = 0; index < node->input_count; index++)
        if (loop_defines(loop, node->inputs[index]))
            return false;
    return !loop_defines(loop, node->guard);
}

/* The first try is bolder: a check that the loop often makes is taken to pass from the start, unless an invariant
 * test may be there to avoid it. Out of a short loop, a check moves only so that it can leave the next one too. */
static bool may_hoist_guard(const struct hoisting *hoisting, const struct node *guard)
{
    const struct loop *loop = hoisting->plan->loop;
    if (guard->number == EXIT_OVERLAP || (loop_average_trips(loop) < MIN_TRIPS_TO_HOIST &&
                                          (!loop->parent || guard->block->frequency < loop_preheader(loop)->frequency)))
        return false;
    bool always_runs = block_dominates(guard->block, loop_latch(loop));
    if (hoisting->reason != EXIT_HOISTED)
        return hoisting->reason == EXIT_HOISTED_AGAIN && always_runs && guard->number != EXIT_ARRAY_TYPE;
    return always_runs || (loop_often_runs(loop, guard->block) &&
                           (guard->number == EXIT_NULL_CHECK ||
                            (!loop->has_inner && loop_control(loop, guard->block) != VARIES_NEVER)));
}

static bool may_hoist_load(const struct hoisting *hoisting, const struct node *load)
{
    const struct loop_plan *plan = hoisting->plan;
    if (load->index == ALIAS_ANY || load->flags & JOB_VOLATILE)
        return false;
    return !writes_affect(plan->writes, load) || (hoisting->passes_stores && loop_often_runs(plan->loop, load->block) &&
                                                  loop_overlaps(plan, load) == OVERLAP_NONE);
}

static bool may_hoist(const struct hoisting *hoisting, const struct node *node)
{
    switch (node->operation) {
    case JOB_GUARD: return may_hoist_guard(hoisting, node);
    case JOB_GUARD_WORD: return node->flags & NODE_FRESH_WORD && node->inputs[0];
    case IR_REFINE: return node->guard != NULL;
    case JOB_LOAD: return may_hoist_load(hoisting, node);
    default: return node_is_pure(node);
    }
}

/* An equal guard that was moved already serves for this one, wherever it is. */
static struct node *hoisted_guard(const struct loop_plan *plan, const struct node *guard)
{
    for (struct node *node = plan->entry; node; node = node->next)
        if (node->operation == JOB_GUARD && node->detail == guard->detail &&
            !((node->flags ^ guard->flags) & JOB_UNORDERED) &&
            node_origin(node->inputs[0]) == node_origin(guard->inputs[0]) &&
            node_origin(node->inputs[1]) == node_origin(guard->inputs[1]))
            return node;
    return NULL;
}

/* Arms often compute the same, and the passes that follow know an array by its node. */
static struct node *hoisted_value(const struct loop_plan *plan, const struct node *value)
{
    if (value->type == JOB_VOID || value->operation == IR_REFINE)
        return NULL;
    for (struct node *node = plan->entry; node; node = node->next)
        if (node_same_value(node, value) &&
            (value->type != JOB_REF || !value->input_count || value->inputs[0]->type != JOB_REF ||
             object_last_cast(node->inputs[0]) == object_last_cast(value->inputs[0])))
            return node;
    return NULL;
}

static void hoist(const struct hoisting *hoisting, struct node *node)
{
    const struct loop_plan *plan = hoisting->plan;
    if (node->operation == JOB_LOAD && writes_affect(plan->writes, node))
        loop_guard_apart(plan, node);
    struct node *twin = hoisted_value(plan, node);
    if (twin) {
        node_replace(node, node_share_twin(node, twin));
        return;
    }
    if (node->operation == JOB_GUARD)
        node->number = hoisting->reason;
    if (node->state) {
        node->state = plan->entry->state;
        node->snapshots = plan->entry->snapshots;
    }
    struct block *preheader = loop_preheader(plan->loop);
    node_remove(node);
    node_insert(preheader, preheader->last, node);
}

static void hoist_invariants(const struct hoisting *hoisting)
{
    const struct loop *loop = hoisting->plan->loop;
    struct block *preheader = loop_preheader(loop);
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        if (block->loop != loop || block->group != preheader->group ||
            (block->frequency < preheader->frequency && !block_dominates(block, loop_latch(loop))))
            continue;
        FOR_EACH_NODE(node, block) {
            node_refresh(node);
            struct node *twin = node->operation == JOB_GUARD ? hoisted_guard(hoisting->plan, node) : NULL;
            if (twin)
                node_replace(node, twin);
            else if (is_invariant(loop, node) && may_hoist(hoisting, node))
                hoist(hoisting, node);
        }
    }
}

/* Every method polls on entry, but for those that the VM implements. */
static bool always_calls(const struct loop *loop)
{
    for (const struct block *block = loop_latch(loop); block != loop_preheader(loop); block = block->dominator) {
        FOR_EACH_NODE(node, block) {
            const struct node *target = node->operation == JOB_CALL ? node->inputs[0] : NULL;
            const struct method *method =
                target && target->operation == JOB_BINDING ? low_address((low_t)target->number) : NULL;
            if (node->flags & NODE_POLLS || (method && !method->intrinsic))
                return true;
        }
    }
    return false;
}

static void remove_from_latch(const struct loop *loop, enum job_operation operation, uint32_t flags)
{
    for (struct node *node = loop_latch(loop)->last; node; node = node->previous) {
        if (node->operation == operation && (node->flags & flags) == flags) {
            node_remove(node);
            return;
        }
    }
}

static uint64_t most_trips(const struct counted_loop *counted)
{
    struct range span = range_join(counted->start->range, counted->limit->range);
    return (uint64_t)(span.high - span.low) / (uint32_t)abs(counted->step);
}

/* Whether every iteration is at another element of one array, so that its length bounds them. */
static bool walks_array(const struct loop *loop)
{
    struct element element;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_NODE(node, block)
            if (block_dominates(block, loop_latch(loop)) && element_of(loop, node, &element) && element.counter)
                return true;
    return false;
}

/* Beside more work than this, a poll costs nothing that counts. */
static bool is_light(const struct loop *loop)
{
    unsigned count = 0;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        FOR_EACH_NODE(node, block) {
            if (node->operation >= JOB_CALL && node->operation <= JOB_NEW_MULTI_ARRAY && loop_often_runs(loop, block))
                return false;
            count += node->operation != IR_REFINE && node->operation != IR_ANCHOR;
        }
    }
    return count <= MAX_NODES_WITHOUT_POLL;
}

/* Returns whether it ends within a time that the size of the heap bounds. */
static bool optimize_counted(const struct loop_plan *plan, const struct counted_loop *counted)
{
    const struct loop *loop = plan->loop;
    bool predicates = loop_average_trips(loop) >= MIN_TRIPS_TO_PREDICATE && !loop_guess_failed(plan, EXIT_PREDICATE);
    bool bounded = predicates && loop_predicate(plan, counted);
    if (!bounded && !counter_cannot_wrap(counted))
        return false;
    bounded |= most_trips(counted) <= MAX_TRIPS_WITHOUT_POLL;
    if (bounded || counted->counter->type == JOB_INT)
        remove_from_latch(loop, JOB_GUARD_WORD, NODE_ENDLESS);
    if (counted->tests_next || block_dominates(counted->past, counted->next->block))
        counted->next->flags |= JOB_NO_OVERFLOW;
    return bounded;
}

static void find_writes(struct loop_plan *plan)
{
    const struct loop *loop = plan->loop;
    bool has_room = true;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        FOR_EACH_NODE(node, block) {
            writes_add(&plan->writes, node);
            if (!(node->flags & NODE_WRITES_ARRAYS) && !(node->operation == JOB_STORE && alias_is_array(node->index)))
                continue;
            has_room &= plan->array_writer_count < MAX_ARRAY_WRITERS;
            if (has_room)
                plan->array_writers[plan->array_writer_count++] = node;
        }
    }
    plan->separates_arrays = plan->graph->tier == TIER_HOT && plan->array_writer_count && has_room &&
                             !plan->writes.anything && loop_average_trips(loop) >= MIN_TRIPS_TO_PREDICATE &&
                             !loop_guess_failed(plan, EXIT_OVERLAP);
}

static enum exit_reason reason_for_hoisting(const struct loop_plan *plan)
{
    if (loop_guess_failed(plan, EXIT_HOISTED_AGAIN))
        return EXIT_ALWAYS;
    /* The first failure most often means only that the profile has changed. */
    return loop_guess_failed(plan, EXIT_HOISTED) ? EXIT_HOISTED_AGAIN : EXIT_HOISTED;
}

static void optimize_loop(struct graph *graph, const struct loop *loop)
{
    struct loop_plan plan = {.graph = graph, .loop = loop, .entry = loop_entry(loop)};
    find_writes(&plan);
    hoist_invariants(&(struct hoisting){&plan, reason_for_hoisting(&plan), false});
    /* Only now are the arrays that it stores into known to be invariant. */
    if (plan.separates_arrays)
        hoist_invariants(&(struct hoisting){&plan, reason_for_hoisting(&plan), true});
    if (graph->tier == TIER_HOT)
        loop_carry_values(&plan);
    if (graph->tier == TIER_HOT && loop_average_trips(loop) >= MIN_TRIPS_TO_PREDICATE &&
        !loop_guess_failed(&plan, EXIT_PREDICATE))
        loop_simplify_test(&plan);
    struct counted_loop counted;
    bool is_bounded = walks_array(loop);
    if (is_bounded)
        remove_from_latch(loop, JOB_GUARD_WORD, NODE_ENDLESS);
    bool is_counted = loop_find_counter(loop, COUNTER_PLAIN, &counted) ||
                      (graph->tier == TIER_HOT && loop_average_trips(loop) >= MIN_TRIPS_TO_DIVIDE &&
                       loop_find_counter(loop, COUNTER_ANY_STRIDE, &counted));
    is_bounded |= is_counted && optimize_counted(&plan, &counted);
    graph->has_hot_loop |=
        !loop->has_inner && !plan.writes.anything &&
        (is_counted && most_trips(&counted) <= MAX_TRIPS_TO_UNROLL
             ? loop_preheader(loop)->frequency >= MIN_ENTRIES_TO_UNROLL
             : loop_average_trips(loop) >= MIN_TRIPS_TO_VECTORIZE && loop->header->frequency >= MIN_TRIPS_TO_VECTORIZE);
    if (always_calls(loop) || (is_bounded && !loop->has_inner && is_light(loop)))
        remove_from_latch(loop, JOB_POLL, 0);
}

void graph_optimize_loops(struct graph *graph)
{
    for (uint32_t index = 0; index < graph->cfg.loop_count; index++)
        optimize_loop(graph, graph->cfg.loops[index]);
}
