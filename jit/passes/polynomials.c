/* A loop that only works out hash = hash * factor + term waits for each product before the next. Integers wrap, so the
 * sum may be regrouped exactly: a loop in front takes four iterations at a time, with one product that waits, and the
 * loop itself does the rest. */
#include "jit/passes/passes.h"
#include "jit/passes/replay.h"

enum { WAYS = 4, MAX_DEPTH = 4, MAX_NODES = 24, MAX_PHIS = 4 };
static const double MIN_TRIPS = 16;

/* The constant factor of the phi in a value that is linear in it. False if the value is not. */
static bool find_factor(struct node *value, const struct node *phi, uint32_t dependent, int depth, int64_t *factor)
{
    *factor = value == phi;
    if (value == phi || value->visit != dependent)
        return true;
    int64_t left, right;
    if (depth == MAX_DEPTH || value->input_count != 2 || value->operation == JOB_LOAD ||
        !find_factor(value->inputs[0], phi, dependent, depth + 1, &left) ||
        !find_factor(value->inputs[1], phi, dependent, depth + 1, &right))
        return false;
    const struct node *constant = node_is_constant(value->inputs[1]) ? value->inputs[1] : NULL;
    if (value->operation == JOB_ADD || value->operation == JOB_SUB)
        *factor = value->operation == JOB_ADD ? left + right : left - right;
    else if (value->operation == JOB_MUL && constant)
        *factor = left * constant->number;
    else if (value->operation == JOB_SHL && constant)
        *factor = (int64_t)((uint64_t)left << (constant->number & shift_mask(value->type)));
    else
        return false;
    return true;
}

/* The one phi that is not a counter, if the loop makes no other use of it than to compute its next value. */
static struct node *find_hash(struct graph *graph, const struct loop *loop, int64_t *factor)
{
    struct node *hash = NULL;
    unsigned phi_count = 0, node_count = 0;
    FOR_EACH_PHI(phi, loop->header) {
        if (++phi_count > MAX_PHIS || (!loop_step(phi) && (hash || !node_is_integer(phi))))
            return NULL;
        hash = loop_step(phi) ? hash : phi;
    }
    if (!hash)
        return NULL;
    uint32_t dependent = hash->visit = ++graph->visit;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        FOR_EACH_NODE(node, block) {
            node_refresh(node);
            /* Without a poll, the loop is known to end soon enough. */
            if (++node_count > MAX_NODES || node->operation == JOB_POLL)
                return NULL;
            if (node->operation == JOB_PHI || !node_uses_marked(node, dependent))
                continue;
            if (node->type != hash->type || !node_is_pure(node))
                return NULL;
            node->visit = dependent;
        }
    }
    /* GCC vectorises a plain sum. */
    return find_factor(hash->inputs[1], hash, dependent, 0, factor) && (*factor < -1 || *factor > 1) ? hash : NULL;
}

/* Adds the iterations' terms, times the powers of the factor, at the cursor. Leaves the counters' next values. */
static struct node *sum_terms(struct replay *replay, const struct node *hash, int64_t factor)
{
    struct graph *graph = replay->graph;
    struct node *zero = graph_constant(graph, hash->type, 0), *sum = zero;
    for (unsigned way = 0; way < WAYS; way++) {
        replay->copies[hash->id] = zero;
        replay_iteration(replay, replay->loop);
        sum = graph_binary(graph, JOB_ADD, graph_binary(graph, JOB_MUL, sum, graph_constant(graph, hash->type, factor)),
                           replay_value(replay, hash->inputs[1]));
        FOR_EACH_PHI(phi, replay->loop->header)
            replay->copies[phi->id] = replay_value(replay, phi->inputs[1]);
    }
    return sum;
}

/* The multiplication that an update is made from, or else the update itself. */
static struct node *product_in(struct node *update)
{
    for (uint32_t index = 0; index < update->input_count; index++)
        if (update->inputs[index]->operation == JOB_MUL)
            return update->inputs[index];
    return update;
}

static void regroup(struct graph *graph, const struct loop *loop, const struct node *hash, int64_t factor)
{
    struct block *preheader = loop_preheader(loop);
    struct block *header = graph_new_block(graph, loop->header->frequency / WAYS, preheader->group);
    struct block *rest = graph_split_edge(graph, preheader, loop->header, preheader->frequency);
    struct replay replay = replay_new(graph, loop, rest);
    preheader->successor_count = rest->predecessor_count = 0;
    block_link(&graph->cfg, preheader, header);
    FOR_EACH_PHI(phi, loop->header) {
        struct node *copy = replay.copies[phi->id] = graph_new_phi(graph, header, phi->type);
        copy->inputs[copy->input_count++] = copy->inputs[0] = phi->inputs[0];
        phi->inputs[0] = copy;
    }
    /* Profiles and dumps put the new products down to the bytecode of the old one. */
    const struct node *product = product_in(hash->inputs[1]);
    graph->scope = product->scope;
    graph->bci = product->bci;
    graph->block = header;
    struct node *sum = sum_terms(&replay, hash, factor),
                *power = graph_constant(graph, hash->type, factor * factor * factor * factor);
    replay.copies[hash->id] = graph_binary(graph, JOB_ADD, graph_binary(graph, JOB_MUL, hash->inputs[0], power), sum);
    FOR_EACH_PHI(phi, loop->header)
        phi->inputs[0]->inputs[1] = replay.copies[phi->id];
    graph_jump(graph, header);
}

void graph_regroup_polynomials(struct graph *graph)
{
    bool changed = false;
    for (uint32_t index = 0; index < graph->cfg.loop_count; index++) {
        const struct loop *loop = graph->cfg.loops[index];
        int64_t factor;
        const struct node *hash = loop_can_be_replayed(loop) && loop_average_trips(loop) >= MIN_TRIPS
                                      ? find_hash(graph, loop, &factor)
                                      : NULL;
        if (hash)
            regroup(graph, loop, hash, factor);
        changed |= hash != NULL;
    }
    if (changed)
        cfg_analyze(&graph->cfg);
}
