/* Loops, innermost first: what is invariant moves in front, then range checks do, and needless polls go.
 * A check that is moved exits to the loop's start, so the interpreter still fails at the right iteration. */
#include "jit/ir/memory.h"
#include "jit/passes/counted.h"
#include "jit/passes/passes.h"
#include "runtime/model/intrinsics.h"

/* The least average number of iterations that pays for checking in advance. */
static const double MIN_TRIPS_TO_HOIST = 1.5, MIN_TRIPS_TO_PREDICATE = 3, MIN_TRIPS_TO_VECTORIZE = 8;
static const double OFTEN = 0.1;
enum { MAX_TRIPS_WITHOUT_POLL = 1 << 17, MAX_NODES_WITHOUT_POLL = 300 };

struct hoisting {
    struct graph *graph;
    const struct loop *loop;
    struct node *entry;
    struct writes writes;
    enum exit_reason reason; /* of a moved guard; EXIT_ALWAYS if none may move */
};

static double average_trips(const struct loop *loop)
{
    return loop->header->frequency / loop_preheader(loop)->frequency;
}

static struct node *find_entry(const struct loop *loop)
{
    struct node *node = loop_preheader(loop)->last;
    while (node->operation != IR_LOOP_ENTRY)
        node = node->previous;
    return node;
}

static bool has_failed(const struct node *entry, enum exit_reason reason)
{
    return exit_history_has(entry->state->scope->code, entry->state->bci, reason);
}

static bool is_invariant(const struct loop *loop, const struct node *node)
{
    for (uint32_t index = 0; index < node->input_count; index++)
        if (loop_defines(loop, node->inputs[index]))
            return false;
    return !loop_defines(loop, node->guard);
}

/* The first try is bolder: an object that the loop often uses is taken to be there from the start. */
static bool may_hoist_guard(const struct hoisting *hoisting, const struct node *guard)
{
    const struct loop *loop = hoisting->loop;
    bool always_runs = block_dominates(guard->block, loop_latch(loop));
    if (hoisting->reason == EXIT_HOISTED)
        return always_runs ||
               (guard->number == EXIT_NULL_CHECK && guard->block->frequency >= loop->header->frequency * OFTEN);
    return hoisting->reason == EXIT_HOISTED_AGAIN && always_runs && guard->number != EXIT_ARRAY_TYPE;
}

static bool may_hoist(const struct hoisting *hoisting, const struct node *node)
{
    switch (node->operation) {
    case JOB_GUARD: return may_hoist_guard(hoisting, node);
    case JOB_GUARD_WORD: return node->flags & NODE_FRESH_WORD && node->inputs[0];
    case IR_REFINE: return node->guard != NULL;
    case JOB_LOAD:
        return node->index != ALIAS_ANY && !(node->flags & JOB_VOLATILE) && !writes_affect(hoisting->writes, node);
    default: return node_is_pure(node);
    }
}

/* An equal guard that was moved already serves for this one, wherever it is. */
static struct node *hoisted_twin(const struct hoisting *hoisting, const struct node *guard)
{
    for (struct node *node = hoisting->entry; node; node = node->next)
        if (node->operation == JOB_GUARD && node->detail == guard->detail &&
            !((node->flags ^ guard->flags) & JOB_UNORDERED) &&
            node_origin(node->inputs[0]) == node_origin(guard->inputs[0]) &&
            node_origin(node->inputs[1]) == node_origin(guard->inputs[1]))
            return node;
    return NULL;
}

static void hoist_invariants(struct hoisting *hoisting)
{
    const struct loop *loop = hoisting->loop;
    struct block *preheader = loop_preheader(loop);
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        if (block->loop != loop || block->group != preheader->group ||
            (block->frequency < preheader->frequency && !block_dominates(block, loop_latch(loop))))
            continue;
        FOR_EACH_NODE(node, block) {
            node_refresh(node);
            struct node *twin = node->operation == JOB_GUARD ? hoisted_twin(hoisting, node) : NULL;
            if (twin)
                node_replace(node, twin);
            if (twin || !is_invariant(loop, node) || !may_hoist(hoisting, node))
                continue;
            if (node->operation == JOB_GUARD)
                node->number = hoisting->reason;
            if (node->state) {
                node->state = hoisting->entry->state;
                node->snapshots = hoisting->entry->snapshots;
            }
            node_remove(node);
            node_insert(preheader, preheader->last, node);
        }
    }
}

/* Every Java method polls on entry. */
static bool always_calls(const struct loop *loop)
{
    for (const struct block *block = loop_latch(loop); block != loop_preheader(loop); block = block->dominator) {
        FOR_EACH_NODE(node, block) {
            const struct node *target = node->operation == JOB_CALL ? node->inputs[0] : NULL;
            const struct method *method =
                target && target->operation == JOB_BINDING ? low_address((low_t)target->number) : NULL;
            if (node->operation == JOB_CALL_INTERFACE || (method && !method->intrinsic))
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

static bool has_few_trips(const struct counted_loop *counted)
{
    struct range span = range_join(counted->start->range, counted->limit->range);
    return (span.high - span.low) / abs(counted->step) <= MAX_TRIPS_WITHOUT_POLL;
}

static bool walks_array(const struct loop *loop, const struct counted_loop *counted)
{
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_NODE(node, block)
            if ((node->operation == JOB_LOAD || node->operation == JOB_STORE) && node->inputs[1] == counted->counter)
                return true;
    return false;
}

/* Beside more work than this, a poll costs nothing that counts. */
static bool is_light(const struct loop *loop)
{
    unsigned count = 0;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        FOR_EACH_NODE(node, block) {
            if (node->operation >= JOB_CALL && node->operation <= JOB_NEW_MULTI_ARRAY &&
                block->frequency >= loop->header->frequency * OFTEN)
                return false;
            count += node->operation != IR_REFINE && node->operation != IR_ANCHOR;
        }
    }
    return count <= MAX_NODES_WITHOUT_POLL;
}

/* An innermost loop that walks an array ends within a time that the heap's size bounds, so it need not poll. */
static void optimize_counted(struct hoisting *hoisting, const struct counted_loop *counted)
{
    const struct loop *loop = hoisting->loop;
    bool predicates = average_trips(loop) >= MIN_TRIPS_TO_PREDICATE && !has_failed(hoisting->entry, EXIT_PREDICATE);
    bool bounded = predicates && loop_predicate(hoisting->graph, loop, counted, hoisting->entry);
    if (!bounded && !counter_cannot_wrap(counted))
        return;
    remove_from_latch(loop, JOB_GUARD_WORD, NODE_ENDLESS);
    if (counted->tests_next || block_dominates(counted->past, counted->next->block))
        counted->next->flags |= JOB_NO_OVERFLOW;
    if (!loop->has_inner && is_light(loop) && (bounded || has_few_trips(counted) || walks_array(loop, counted)))
        remove_from_latch(loop, JOB_POLL, 0);
}

static void optimize_loop(struct graph *graph, const struct loop *loop)
{
    struct hoisting hoisting = {graph, loop, find_entry(loop), {0}, EXIT_HOISTED};
    /* The first failure most often means only that the profile has changed. */
    if (has_failed(hoisting.entry, EXIT_HOISTED))
        hoisting.reason = EXIT_HOISTED_AGAIN;
    if (average_trips(loop) < MIN_TRIPS_TO_HOIST || has_failed(hoisting.entry, EXIT_HOISTED_AGAIN))
        hoisting.reason = EXIT_ALWAYS;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_NODE(node, block)
            writes_add(&hoisting.writes, node);
    hoist_invariants(&hoisting);
    if (graph->tier == TIER_HOT)
        loop_carry_fields(graph, loop);
    struct counted_loop counted;
    if (loop_find_counter(loop, false, &counted))
        optimize_counted(&hoisting, &counted);
    graph->has_hot_loop |= !loop->has_inner && !hoisting.writes.anything &&
                           average_trips(loop) >= MIN_TRIPS_TO_VECTORIZE &&
                           loop->header->frequency >= MIN_TRIPS_TO_VECTORIZE;
    if (always_calls(loop))
        remove_from_latch(loop, JOB_POLL, 0);
}

void graph_optimize_loops(struct graph *graph)
{
    for (uint32_t index = 0; index < graph->cfg.loop_count; index++)
        optimize_loop(graph, graph->cfg.loops[index]);
}
