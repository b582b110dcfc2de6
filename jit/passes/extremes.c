/* A running Math.max or Math.min of floating-point numbers does not depend on their order, but GCC vectorises one only
 * if it may ignore NaN and the sign of zero. So it is kept as an integer rank, which orders the numbers as Java does
 * and puts every NaN beyond the infinity that wins. Each number has a rank of its own, so the result is one of them. */
#include "jit/passes/counted.h"
#include "jit/passes/passes.h"

#include <float.h>

static enum job_type bits_type(enum job_type type) { return type == JOB_FLOAT ? JOB_INT : JOB_LONG; }

/* Reverses the order of the negative ones. It undoes itself. */
static struct node *flip_negative(struct graph *graph, struct node *bits)
{
    struct node *sign = graph_binary(graph, JOB_SHR, bits, graph_int(graph, shift_mask(bits->type)));
    return graph_binary(graph, JOB_XOR, bits, graph_binary(graph, JOB_USHR, sign, graph_int(graph, 1)));
}

/* Adding this wraps the NaNs at the losing end round to the other. */
static struct node *rotation(struct graph *graph, const struct node *extreme)
{
    int64_t nan_count = ((int64_t)1 << ((extreme->type == JOB_FLOAT ? FLT_MANT_DIG : DBL_MANT_DIG) - 1)) - 1;
    return graph_constant(graph, bits_type(extreme->type), extreme->operation == JOB_MAX ? -nan_count : nan_count);
}

static struct node *rank_of(struct graph *graph, const struct node *extreme, struct node *number)
{
    struct node *bits = ADD_NODE(graph, JOB_BITS, bits_type(number->type), INPUTS(node_current(number)));
    return graph_binary(graph, JOB_ADD, flip_negative(graph, bits), rotation(graph, extreme));
}

static struct node *number_of(struct graph *graph, const struct node *extreme, struct node *rank)
{
    struct node *bits = flip_negative(graph, graph_binary(graph, JOB_SUB, rank, rotation(graph, extreme)));
    return ADD_NODE(graph, JOB_BITS, extreme->type, INPUTS(bits));
}

static void keep_as_rank(struct graph *graph, const struct loop *loop, struct node *phi)
{
    struct node *extreme = node_current(phi->inputs[1]),
                *rank = graph_new_phi(graph, loop->header, bits_type(phi->type));
    graph_move_before(graph, loop_preheader(loop)->last);
    rank->inputs[0] = rank_of(graph, extreme, phi->inputs[0]);
    graph_move_before(graph, extreme);
    struct node *number = extreme->inputs[node_current(extreme->inputs[0]) == phi];
    rank->inputs[1] = graph_binary(graph, extreme->operation, rank, rank_of(graph, extreme, number));
    node_replace(extreme, number_of(graph, extreme, rank->inputs[1]));
    graph_move_before(graph, block_after_phis(loop->header));
    node_replace(phi, number_of(graph, extreme, rank));
}

void graph_rank_extremes(struct graph *graph)
{
    for (uint32_t index = 0; index < graph->cfg.loop_count; index++) {
        const struct loop *loop = graph->cfg.loops[index];
        if (!loop_suits_vectors(graph, loop))
            continue;
        FOR_EACH_NODE(node, loop->header)
            if (node->operation == JOB_PHI && node_is_floating(node) &&
                loop_running_extreme(loop, node_current(node->inputs[1])) == node)
                keep_as_rank(graph, loop, node);
    }
}
