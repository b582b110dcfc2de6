/* A remainder whose quotient is probably 0 or 1 is first tried as a subtraction. This only says which those are. */
#include "jit/ir/fold.h"
#include "jit/passes/passes.h"

enum { MIN_MODULUS = 24, MAX_DEPTH = 5 };
static const double MIN_FREQUENCY = 0.1;

/* The terms of a sum that may be nearly as large as the divisor; many, if one looks as if it could be any size. */
static unsigned count_residues(struct node *term, const struct node *divisor, int depth)
{
    enum { MANY = 3 };
    term = node_current(term);
    if (term == divisor || !term->block)
        return 0;
    if (term->operation == JOB_CONVERT && node_is_integer(term->inputs[0]))
        return count_residues(term->inputs[0], divisor, depth);
    if ((term->operation == JOB_ADD || term->operation == JOB_SUB) && depth < MAX_DEPTH)
        return count_residues(term->inputs[0], divisor, depth + 1) +
               count_residues(term->inputs[1], divisor, depth + 1);
    bool is_reduced = term->operation == JOB_REM || term->operation == JOB_UNSIGNED_REM || term->operation == JOB_AND;
    return is_reduced || term->operation == JOB_LOAD || term->operation == JOB_PHI || term->operation == JOB_PARAMETER
               ? 1
               : MANY;
}

/* As in modular addition and the index of a ring. GCC has cheap ways with a small constant or a power of two. */
static bool has_small_quotient(const struct node *node)
{
    if ((node->operation != JOB_REM && node->operation != JOB_UNSIGNED_REM) || !node_is_integer(node))
        return false;
    struct node *sum = node_current(node->inputs[0]), *divisor = node_current(node->inputs[1]);
    return sum->operation == JOB_ADD && count_residues(sum, divisor, 0) <= 2 &&
           (!node_is_constant(divisor) || (divisor->number >= MIN_MODULUS && !node_is_power_of_two(divisor)));
}

void graph_mark_small_quotients(struct graph *graph)
{
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count)
        FOR_EACH_NODE(node, block)
            if (block->frequency >= MIN_FREQUENCY && has_small_quotient(node))
                node->flags |= JOB_SMALL_QUOTIENT;
}
