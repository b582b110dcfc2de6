/* Strip mining. A poll keeps GCC from vectorising a loop, so a long counted loop runs in strips, and polls between:
 *
 *     preheader -> strip -> header <-> body
 *                    ^        |
 *                  poll <-- more? -> after
 */
#include "jit/passes/counted.h"
#include "jit/passes/passes.h"

enum { STRIP_TRIPS = 4096 };
static const double MIN_TRIPS = 64;

static struct node *find_poll(const struct loop *loop)
{
    struct node *node = loop_latch(loop)->last->previous;
    while (node && (node_is_pure(node) || node->operation == IR_ANCHOR))
        node = node->previous;
    return node && node->operation == JOB_POLL ? node : NULL;
}

/* With anything else in it, the loop gains next to nothing. */
static bool only_computes(const struct loop *loop, const struct node *poll)
{
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        FOR_EACH_BLOCK(successor, block->successors, block->successor_count)
            if (block != loop->header && !loop_contains(loop, successor))
                return false;
        FOR_EACH_NODE(node, block)
            if (node != poll && (node_effects(node) & ~JOB_ENDS || node->operation == JOB_CALL_LEAF))
                return false;
    }
    return true;
}

/* The nearer of the limit and a strip's length from the start. The sum is not used if it wraps. */
static struct node *strip_limit(struct graph *graph, const struct counted_loop *counted, struct node *start)
{
    enum job_type type = start->type;
    struct node *end = graph_binary(graph, JOB_ADD, start, graph_constant(graph, type, STRIP_TRIPS * counted->step));
    enum job_condition before = counted->step > 0 ? JOB_LT : JOB_GT;
    return graph_select(graph, (struct test){before, start, end, false},
                        graph_binary(graph, counted->step > 0 ? JOB_MIN : JOB_MAX, end, counted->limit),
                        counted->limit);
}

static void mine(struct graph *graph, const struct loop *loop, const struct counted_loop *counted, struct node *poll)
{
    struct block *header = loop->header, *preheader = loop_preheader(loop);
    bool stays_if_true = header->successors[0] == counted->past;
    struct block *after = header->successors[stays_if_true];
    struct block *strip = graph_split_edge(graph, preheader, header, preheader->frequency);
    struct block *inner_preheader = graph_split_edge(graph, strip, header, preheader->frequency);
    struct block *more = graph_split_edge(graph, header, after, after->frequency);
    struct test staying = {counter_condition(counted), counted->counter, counted->limit, false};
    graph_place(graph, &(struct node){.operation = JOB_BRANCH,
                                      INPUTS(staying.left, staying.right),
                                      .detail = test_negate(staying).condition,
                                      .number = 500});
    node_remove(more->last);

    graph->block = graph_new_block(graph, preheader->frequency, header->group);
    graph->cursor = NULL;
    block_link(&graph->cfg, more, graph->block);
    node_remove(poll);
    node_insert(graph->block, NULL, poll);
    graph_jump(graph, strip);
    FOR_EACH_PHI(phi, header) {
        struct node *carried = graph_new_phi(graph, strip, phi->type);
        carried->inputs[0] = phi->inputs[0];
        carried->inputs[1] = phi;
        phi->inputs[0] = carried;
    }
    graph_move_before(graph, inner_preheader->last);
    staying.right = strip_limit(graph, counted, counted->counter->inputs[0]);
    test_store(counted->test, stays_if_true ? staying : test_negate(staying));
}

static bool try_mine(struct graph *graph, const struct loop *loop)
{
    struct counted_loop counted;
    if (loop->has_inner || !loop_find_counter(loop, COUNTER_PLAIN, &counted) || counted.tests_next ||
        counted.test->block != loop->header || block_after_phis(loop->header) != counted.test ||
        !counter_cannot_wrap(&counted) || loop_average_trips(loop) < MIN_TRIPS)
        return false;
    /* A poll with a state would need the values of another place. */
    struct node *poll = find_poll(loop);
    if (!poll || poll->state || !(poll->flags & JOB_PROPAGATES) || !only_computes(loop, poll))
        return false;
    mine(graph, loop, &counted, poll);
    return true;
}

void graph_mine_strips(struct graph *graph)
{
    for (uint32_t index = 0; index < graph->cfg.loop_count; index++)
        if (try_mine(graph, graph->cfg.loops[index]))
            cfg_analyze(&graph->cfg);
}
