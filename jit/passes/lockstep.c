/* An inner loop in which each iteration waits for the one before leaves the processor idle: an escape-time fractal, a
 * binary search, Euclid's algorithm. So it is first run in step with the inner loops of the next outer iterations, for
 * as long as all of them go on. Each of those later starts from where it had got to:
 *
 *     before -+-> ahead -> in step -+-> start -> inner loop -> ... -> latch
 *             +-> take from queue --+
 *
 * The inner loop itself is unchanged, and still does whatever can fail. */
#include "jit/passes/passes.h"
#include "jit/passes/replay.h"

enum { WAYS = 4, MAX_CARRIED = 6, MAX_BEFORE_BLOCKS = 8, MAX_BEFORE_NODES = 80, MAX_OPERATIONS = 24, MIN_LATENCY = 5 };
enum { MAX_STEPS = 4096 }; /* without a poll */
static const double MIN_INNER_TRIPS = 6, MIN_OUTER_TRIPS = 6, MIN_FREQUENCY = 20;

struct lockstep {
    struct graph *graph;
    const struct loop *outer, *inner;
    struct block *before[MAX_BEFORE_BLOCKS]; /* from the inner loop's preheader back to the outer header */
    unsigned before_count;
    /* What is queued for a later iteration: the inner loop's phis, and then its keys. Those are the inputs that came
     * from memory. They may have changed by the time of that iteration, which then starts afresh. */
    struct node *carried[MAX_CARRIED];
    unsigned phi_count, carried_count;
    struct replay ways[WAYS];
};

static unsigned latency_of(const struct node *node)
{
    switch (node->operation) {
    case IR_REFINE: return 0;
    case JOB_LOAD: return 5;
    case JOB_MUL: return 3;
    case JOB_SELECT:
    case JOB_MIN:
    case JOB_MAX: return 2;
    case JOB_DIV:
    case JOB_REM:
    case JOB_UNSIGNED_DIV:
    case JOB_UNSIGNED_REM: return node_is_power_of_two(node->inputs[1]) ? 3 : 10;
    case JOB_SQRT: return 10;
    default: return node_is_floating(node) ? 3 : 1;
    }
}

/* The cycles from one value of the phi to its next. */
static unsigned chain_length(struct graph *graph, const struct loop *loop, const struct node *phi)
{
    unsigned *ready = ARENA_NEW(&graph->arena, unsigned, graph->node_count);
    ready[phi->id] = 1;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        FOR_EACH_NODE(node, block) {
            node_refresh(node);
            for (uint32_t index = 0; node->operation != JOB_PHI && index < node->input_count; index++) {
                unsigned input = node->inputs[index] ? ready[node->inputs[index]->id] : 0;
                if (input && input + latency_of(node) > ready[node->id])
                    ready[node->id] = input + latency_of(node);
            }
        }
    }
    unsigned end = ready[node_current(phi->inputs[1])->id];
    return end ? end - 1 : 0;
}

static bool is_bound_by_latency(struct graph *graph, const struct loop *loop)
{
    unsigned operations = 0, latency = 0;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_NODE(node, block)
            operations += node->operation == JOB_CALL_LEAF
                              ? MAX_OPERATIONS
                              : node->operation > JOB_PHI && node->operation < JOB_OPERATION_COUNT &&
                                    node->operation != JOB_JUMP && node->operation != JOB_POLL;
    if (operations > MAX_OPERATIONS)
        return false;
    FOR_EACH_PHI(phi, loop->header) {
        unsigned length = chain_length(graph, loop, phi);
        latency = length > latency ? length : latency;
    }
    return latency >= MIN_LATENCY && latency * 2 >= operations;
}

/* The outer loop's test must be among them: its checks were moved only for the iterations that pass that. */
static bool find_before(struct lockstep *lockstep)
{
    const struct loop *outer = lockstep->outer;
    struct block *block = loop_preheader(lockstep->inner);
    struct counted_loop counted;
    if (!loop_find_counter(outer, COUNTER_PLAIN, &counted) || counted.tests_next ||
        !counters_keep_ranges(outer, &counted) || !block_dominates(counted.past, block) ||
        !block_dominates(block, loop_latch(outer)))
        return false;
    for (unsigned node_count = 0; lockstep->before_count < MAX_BEFORE_BLOCKS; block = block->predecessors[0]) {
        lockstep->before[lockstep->before_count++] = block;
        FOR_EACH_NODE(node, block)
            if (++node_count > MAX_BEFORE_NODES || node->flags & (JOB_VOLATILE | NODE_UNCHECKED) ||
                !(node_only_reads(node) || node->operation == JOB_STORE || node->operation == JOB_GUARD_WORD ||
                  node->operation == IR_LOOP_ENTRY))
                return false;
        if (block == outer->header || block->predecessor_count != 1)
            break;
    }
    return block == outer->header;
}

static bool add_carried(struct lockstep *lockstep, struct node *node)
{
    for (unsigned index = 0; index < lockstep->carried_count; index++)
        if (lockstep->carried[index] == node)
            return true;
    if (lockstep->carried_count == MAX_CARRIED)
        return false;
    lockstep->carried[lockstep->carried_count++] = node;
    return true;
}

static bool find_carried(struct lockstep *lockstep)
{
    uint32_t from_memory = ++lockstep->graph->visit;
    for (unsigned index = lockstep->before_count; index--;)
        FOR_EACH_NODE(node, lockstep->before[index])
            if (node->operation == JOB_PHI
                    ? !loop_step(node)
                    : (node->operation == JOB_LOAD && !node_is_pure(node)) || node_uses_marked(node, from_memory))
                node->visit = from_memory;
    bool fits = true;
    FOR_EACH_PHI(phi, lockstep->inner->header)
        fits &= add_carried(lockstep, phi);
    lockstep->phi_count = lockstep->carried_count;
    FOR_EACH_BLOCK(block, lockstep->inner->blocks, lockstep->inner->block_count)
        FOR_EACH_NODE(node, block)
            for (uint32_t index = 0; index < node->input_count; index++)
                if (node->inputs[index] && node->inputs[index]->visit == from_memory)
                    fits &= add_carried(lockstep, node->inputs[index]);
    return fits;
}

static bool is_fixed_array(const struct loop *loop, const struct node *access)
{
    return alias_is_array(access->index) && access->inputs[0]->type == JOB_REF &&
           node_current(access->inputs[0])->ref.non_null && !loop_defines(loop, node_origin(access->inputs[0]));
}

/* Gives up if the outer loop stores into the array that the load reads. False if that cannot be told. */
static bool require_unchanged(const struct lockstep *lockstep, const struct node *load, struct block *given_up)
{
    const struct loop *outer = lockstep->outer;
    FOR_EACH_BLOCK(block, outer->blocks, outer->block_count) {
        FOR_EACH_NODE(node, block) {
            struct writes writes = writes_of(node);
            if (!writes_affect(writes, load))
                continue;
            if (node->operation != JOB_STORE || writes.anything || !is_fixed_array(outer, node) ||
                !is_fixed_array(outer, load) || same_base(node, load))
                return false;
            graph_go_on_if(lockstep->graph,
                           (struct test){JOB_NE, node_origin(node->inputs[0]), node_origin(load->inputs[0]), false},
                           given_up);
        }
    }
    return true;
}

/* The first way is the current iteration, whose values are the nodes themselves. */
static bool replay_before(struct lockstep *lockstep, unsigned way, struct block *given_up)
{
    struct graph *graph = lockstep->graph;
    struct replay *replay = &lockstep->ways[way];
    *replay = replay_new(graph, lockstep->outer, given_up);
    for (unsigned index = 0; !way && index < lockstep->before_count; index++)
        FOR_EACH_NODE(node, lockstep->before[index])
            replay->copies[node->id] = node;
    if (!way)
        return true;
    FOR_EACH_PHI(phi, lockstep->outer->header)
        replay->copies[phi->id] =
            loop_step(phi)
                ? graph_binary(graph, JOB_ADD, phi, graph_constant(graph, phi->type, (int64_t)way * loop_step(phi)))
                : replay_value(replay - 1, phi->inputs[1]);
    for (unsigned index = lockstep->before_count; index--;)
        replay_block(replay, lockstep->before[index], index ? lockstep->before[index - 1] : NULL);
    for (unsigned index = 0; index < lockstep->carried_count; index++) {
        struct node *node = lockstep->carried[index];
        replay->failed |= !replay_value(replay, index < lockstep->phi_count ? node->inputs[0] : node);
    }
    return !replay->failed;
}

static struct node *new_phi_like(struct graph *graph, struct block *block, const struct node *model)
{
    struct node *phi = graph_new_phi(graph, block, model->type);
    if (phi->type == JOB_REF)
        phi->ref = model->ref;
    return phi;
}

static void close_phi(struct node *phi, struct node *first, struct node *next)
{
    phi->inputs[0] = first;
    phi->inputs[1] = next;
    phi->input_count = 2;
}

/* Adds the loop that runs all ways, which ends in stopped with the copies of the phis as they then are. */
static bool run_in_step(struct lockstep *lockstep, struct block *stopped)
{
    struct graph *graph = lockstep->graph;
    struct block *header = graph_new_block(graph, lockstep->inner->header->frequency / WAYS, graph->block->group);
    graph_jump(graph, header);
    graph->block = header;
    struct node *steps = graph_new_phi(graph, header, JOB_INT);
    for (struct replay *way = lockstep->ways; way < lockstep->ways + WAYS; way++)
        FOR_EACH_PHI(phi, lockstep->inner->header)
            way->copies[phi->id] = new_phi_like(graph, header, phi);
    graph_go_on_if(graph, (struct test){JOB_LT, steps, graph_int(graph, MAX_STEPS), false}, stopped);
    for (struct replay *way = lockstep->ways; way < lockstep->ways + WAYS; way++) {
        way->given_up = stopped;
        replay_iteration(way, lockstep->inner);
        FOR_EACH_PHI(phi, lockstep->inner->header) {
            close_phi(way->copies[phi->id], replay_value(way, phi->inputs[0]), replay_value(way, phi->inputs[1]));
            way->failed |= !way->copies[phi->id]->inputs[1];
        }
        if (way->failed)
            return false;
    }
    close_phi(steps, graph_int(graph, 0), graph_binary(graph, JOB_ADD, steps, graph_int(graph, 1)));
    graph_jump(graph, header);
    return true;
}

/* The ways into the block where the inner loop starts. */
enum source { STOPPED, TAKEN, AFRESH, SOURCE_COUNT };

static struct node *merge(struct graph *graph, struct block *start, struct node *stopped, struct node *taken,
                          struct node *afresh)
{
    struct node *phi = graph_new_phi(graph, start, stopped->type);
    phi->inputs[STOPPED] = stopped;
    phi->inputs[TAKEN] = taken;
    phi->inputs[AFRESH] = afresh;
    return phi;
}

static struct node *bits_of(struct graph *graph, struct node *value)
{
    return node_is_floating(value)
               ? ADD_NODE(graph, JOB_BITS, value->type == JOB_FLOAT ? JOB_INT : JOB_LONG, INPUTS(value))
               : value;
}

static void add_queue(const struct lockstep *lockstep, struct block *ahead, struct block *sources[SOURCE_COUNT])
{
    struct graph *graph = lockstep->graph;
    struct block *before = lockstep->before[0], *header = lockstep->inner->header;
    struct block *start = graph_split_edge(graph, before, header, before->frequency);
    struct node *queued = loop_new_phi(graph, lockstep->outer, JOB_INT), *queues[MAX_CARRIED][WAYS],
                *zero = graph_int(graph, 0);
    node_remove(before->last);
    before->successor_count = start->predecessor_count = 0;
    graph->block = before;
    struct block *is_empty = graph_fork(graph, (struct test){JOB_NE, queued, zero, false}, 1 - 1.0 / WAYS);
    for (unsigned index = 0; index < lockstep->carried_count; index++) {
        struct node *node = lockstep->carried[index];
        for (unsigned way = 1; way < WAYS; way++)
            queues[index][way] = loop_new_phi(graph, lockstep->outer, node->type);
        if (index >= lockstep->phi_count)
            graph_go_on_if(graph, (struct test){JOB_EQ, bits_of(graph, node), bits_of(graph, queues[index][1]), false},
                           sources[AFRESH]);
    }
    struct node *fewer = graph_binary(graph, JOB_ADD, queued, graph_int(graph, -1));
    sources[TAKEN] = graph->block;
    graph->block = is_empty;
    graph_jump(graph, ahead);
    FOR_EACH_BLOCK(source, sources, SOURCE_COUNT) {
        graph->block = source;
        graph_jump(graph, start);
    }

    queued->inputs[1] = merge(graph, start, graph_int(graph, WAYS - 1), fewer, zero);
    for (unsigned index = 0; index < lockstep->carried_count; index++) {
        struct node *node = lockstep->carried[index], **queue = queues[index];
        for (unsigned way = 1; way < WAYS; way++)
            queue[way]->inputs[1] = merge(graph, start, replay_value(&lockstep->ways[way], node),
                                          queue[way + (way + 1 < WAYS)], graph_constant(graph, node->type, 0));
        if (index < lockstep->phi_count)
            node->inputs[0] = merge(graph, start, replay_value(lockstep->ways, node), queue[1], node->inputs[0]);
    }
}

/* Its blocks are part of the graph only once all has gone well. */
static bool try_lockstep(struct graph *graph, const struct loop *inner)
{
    struct lockstep lockstep = {.graph = graph, .outer = inner->parent, .inner = inner};
    if (!inner->parent || !loop_can_be_replayed(inner) || inner->header->frequency < MIN_FREQUENCY ||
        loop_average_trips(inner) < MIN_INNER_TRIPS || loop_average_trips(inner->parent) < MIN_OUTER_TRIPS ||
        !find_before(&lockstep) || !is_bound_by_latency(graph, inner) || !find_carried(&lockstep))
        return false;
    const struct block *before = lockstep.before[0];
    graph_move_before(graph, before->last);
    struct block *ahead = graph->block = graph_new_block(graph, before->frequency / WAYS, before->group);
    struct block *sources[SOURCE_COUNT] = {[STOPPED] = graph_new_block(graph, ahead->frequency, before->group),
                                           [AFRESH] = graph_new_block(graph, ahead->frequency / WAYS, before->group)};
    graph->cursor = NULL;
    FOR_EACH_BLOCK(block, inner->blocks, inner->block_count)
        FOR_EACH_NODE(node, block)
            if (node->flags & NODE_UNCHECKED ||
                (node->operation == JOB_LOAD && !require_unchanged(&lockstep, node, sources[AFRESH])))
                return false;
    for (unsigned way = 0; way < WAYS; way++)
        if (!replay_before(&lockstep, way, sources[AFRESH]))
            return false;
    if (!run_in_step(&lockstep, sources[STOPPED]))
        return false;
    add_queue(&lockstep, ahead, sources);
    return true;
}

void graph_run_in_lockstep(struct graph *graph)
{
    /* A merge then precedes the inner loop, and the new one, so neither is taken again. */
    for (uint32_t index = 0; index < graph->cfg.loop_count; index++)
        if (try_lockstep(graph, graph->cfg.loops[index]))
            cfg_analyze(&graph->cfg);
}
