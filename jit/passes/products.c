/* GCC 12.2 vectorises any chain of integer multiplications that a loop carries as a product of independent factors,
 * even x *= x. It may see a square where we do not, so each such product is hidden from it. */
#include "jit/passes/counted.h"
#include "jit/passes/passes.h"

/* Whether GCC may take it for a copy of an input, or for a constant multiple of one. */
static bool passes_product_on(const struct node *node)
{
    switch (node->operation) {
    case JOB_MUL:
    case JOB_SHL:
    case JOB_NEG:
    case JOB_CONVERT:
    case JOB_NARROW:
    case JOB_SELECT:
    case JOB_PHI: return true;
    case JOB_AND: return node_is_constant(node->inputs[1]);
    case JOB_ADD: return node->inputs[0] == node->inputs[1];
    default: return false;
    }
}

static void hide_products_in(struct graph *graph, const struct loop *loop, struct node *carried)
{
    struct node **pending = NULL;
    arrput(pending, carried);
    while (arrlen(pending)) {
        struct node *node = node_current(arrpop(pending));
        if (node->visit == graph->visit || !node_is_integer(node) || !loop_defines(loop, node))
            continue;
        node->visit = graph->visit;
        node_refresh(node);
        if (node->operation == JOB_MUL && !node_is_constant(node->inputs[1]))
            node->flags |= JOB_HIDDEN;
        else if (passes_product_on(node))
            for (uint32_t index = first_data_input(node); index < node->input_count; index++)
                arrput(pending, node->inputs[index]);
    }
    arrfree(pending);
}

void graph_hide_carried_products(struct graph *graph)
{
    for (uint32_t index = 0; index < graph->cfg.loop_count; index++) {
        const struct loop *loop = graph->cfg.loops[index];
        graph->visit++;
        FOR_EACH_PHI(phi, loop->header)
            hide_products_in(graph, loop, phi);
        FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
            FOR_EACH_NODE(node, block) {
                node_refresh(node);
                /* GCC may keep what is at one place in a register. */
                if (node->operation == JOB_STORE && loop_keeps_address(loop, node))
                    hide_products_in(graph, loop, node->inputs[2]);
            }
        }
    }
}
