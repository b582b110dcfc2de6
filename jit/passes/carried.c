/* A field that a loop both reads and writes, such as a buffer's position, is carried round the loop in a value. The
 * stores stay, so exits and other threads see no difference; after anything else that may write it, it is read again.
 */
#include "jit/ir/memory.h"
#include "jit/passes/counted.h"

enum { MAX_CARRIED = 4 };

static bool is_plain_access(const struct node *node)
{
    return (node->operation == JOB_LOAD || node->operation == JOB_STORE) && node->index >= ALIAS_FIRST_FIELD &&
           !(node->flags & JOB_VOLATILE) && !node->inputs[1];
}

static bool same_field(const struct node *node, const struct node *model)
{
    return is_plain_access(node) && node->index == model->index &&
           node_origin(node->inputs[0]) == node_origin(model->inputs[0]);
}

static bool may_overwrite(const struct node *node, const struct node *model)
{
    if (node->operation == JOB_STORE && is_plain_access(node))
        return node->index == model->index;
    struct writes writes = {0};
    writes_add(&writes, node);
    return writes.anything;
}

static bool pays(const struct loop *loop, const struct node *model)
{
    double saved = 0, reloaded = loop_preheader(loop)->frequency;
    bool stored = false;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        FOR_EACH_NODE(node, block) {
            if (!same_field(node, model))
                reloaded += may_overwrite(node, model) ? block->frequency : 0;
            else if (node->operation == JOB_LOAD)
                saved += block->frequency;
            else
                stored = true;
        }
    }
    return stored && saved > 3 * reloaded;
}

static struct node *read_before(struct graph *graph, const struct node *model, struct node *place)
{
    graph_move_before(graph, place);
    return graph_place(graph, model);
}

static struct node *carry_through_block(struct graph *graph, const struct node *model, struct block *block,
                                        struct node *value)
{
    FOR_EACH_NODE(node, block) {
        if (!same_field(node, model)) {
            value = may_overwrite(node, model) ? read_before(graph, model, node->next) : value;
        } else if (node->operation == JOB_STORE) {
            graph_move_before(graph, node);
            value = value_as_stored(graph, node_current(node->inputs[2]), node->detail);
        } else {
            node_replace(node, value);
        }
    }
    return value;
}

static void carry(struct graph *graph, const struct loop *loop, const struct node *load)
{
    struct node model = *load;
    struct node **leaving = ARENA_NEW(&graph->arena, struct node *, graph->cfg.block_count);
    struct node **phis = ARENA_NEW(&graph->arena, struct node *, graph->cfg.block_count);
    leaving[loop_preheader(loop)->index] = read_before(graph, &model, loop_preheader(loop)->last);
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        struct node *value = leaving[block->predecessors[0]->index];
        if (block->predecessor_count > 1)
            value = phis[block->index] = graph_new_phi(graph, block, model.type);
        leaving[block->index] = carry_through_block(graph, &model, block, value);
    }
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        for (uint32_t position = 0; phis[block->index] && position < block->predecessor_count; position++)
            phis[block->index]->inputs[position] = leaving[block->predecessors[position]->index];
}

static const struct node *find_field_to_carry(const struct loop *loop)
{
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        if (block->group != loop->header->group || block->frequency <= loop_preheader(loop)->frequency)
            continue;
        FOR_EACH_NODE(node, block)
            if (node->operation == JOB_LOAD && is_plain_access(node) && node->type != JOB_REF && !node->guard &&
                !loop_defines(loop, node_current(node->inputs[0])) && pays(loop, node))
                return node;
    }
    return NULL;
}

void loop_carry_fields(struct graph *graph, const struct loop *loop)
{
    const struct node *load;
    for (int count = 0; count < MAX_CARRIED && (load = find_field_to_carry(loop)); count++)
        carry(graph, loop, load);
}
