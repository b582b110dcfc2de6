/* A class is only an address in compiled code, which the collector does not see. It could be unloaded between being
 * read from an object and being used, so that object, or that mirror, stays reachable until the use.
 * Such an address is never a value of Java's, so no phi or select carries one. */
#include "jit/passes/passes.h"

/* The read from an object that an address in metaspace comes from, perhaps by way of other classes; or NULL. */
static struct node *first_read(struct node *value)
{
    for (value = node_current(value); value; value = node_current(value->inputs[0])) {
        bool loads_address =
            value->operation == JOB_LOAD && value->index == ALIAS_IMMUTABLE && value->detail == JOB_I32;
        if (!loads_address && value->operation != IR_CLASS_OF)
            return NULL;
        if (value->inputs[0]->type == JOB_REF)
            return value;
    }
    return NULL;
}

static bool may_collect_since(const struct node *read, const struct node *user)
{
    while (user && user != read && !(node_effects(user) & JOB_COLLECTS))
        user = user->previous;
    return user != read;
}

static void keep_for(struct graph *graph, struct node *user)
{
    for (uint32_t index = 0; index < user->input_count; index++) {
        const struct node *read = first_read(user->inputs[index]);
        if (!read || !node_origin(read->inputs[0])->block || !may_collect_since(read, user))
            continue;
        graph_move_before(graph, node_effects(user) & JOB_COLLECTS ? user->next : user);
        ADD_NODE(graph, JOB_KEEP_ALIVE, JOB_VOID, INPUTS(read->inputs[0]));
    }
}

void graph_keep_classes_loaded(struct graph *graph)
{
    uint32_t weight = graph->weight; /* these nodes cost no machine code */
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count)
        FOR_EACH_NODE(node, block)
            if (node->operation != JOB_PHI)
                keep_for(graph, node);
    graph->weight = weight;
}
