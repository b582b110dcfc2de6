/* A new object is young until something collects, so stores into it need no card; and what is stored before anything
 * can look at it need not be zeroed first. */
#include "jit/passes/passes.h"

enum { MAX_TRACKED_BYTES = 64, UNIT_BYTES = 4 };

static bool stores_into(const struct node *node, const struct node *object)
{
    return node->operation == JOB_STORE && node_origin(node->inputs[0]) == object;
}

static void drop_card_marks(const struct node *object)
{
    for (struct node *node = object->next; node && !(node_effects(node) & JOB_COLLECTS); node = node->next)
        if (stores_into(node, object))
            node->flags &= ~(uint32_t)JOB_CARD_MARK;
}

/* A bit for each of the object's units that the stores straight after it fill. */
static uint32_t stored_units(const struct node *object)
{
    uint32_t units = 0;
    for (const struct node *node = object->next;; node = node->next) {
        if (stores_into(node, object) && !node->inputs[1] && node->number < object->number &&
            node->number % UNIT_BYTES == 0)
            units |= ((1U << (1 << memory_shift(node->detail)) / UNIT_BYTES) - 1) << node->number / UNIT_BYTES;
        else if (!node_is_pure(node) && !stores_into(node, object) &&
                 !(node->operation == JOB_LOAD && node_origin(node->inputs[0]) != object))
            return units;
    }
}

static void drop_zeroing(struct graph *graph, struct node *object)
{
    uint32_t all = (1U << object->number / UNIT_BYTES) - (1U << OBJECT_FIELDS_OFFSET / UNIT_BYTES);
    uint32_t missing = all & ~stored_units(object);
    if (__builtin_popcount(missing) * 2 >= __builtin_popcount(all))
        return;
    object->flags |= JOB_UNZEROED;
    graph_move_before(graph, object->next);
    for (; missing; missing &= missing - 1)
        ADD_NODE(graph, JOB_STORE, JOB_VOID, INPUTS(object, NULL, graph_int(graph, 0)), .detail = JOB_I32,
                 .number = (int64_t)__builtin_ctz(missing) * UNIT_BYTES);
}

void graph_trim_initialization(struct graph *graph)
{
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count) {
        FOR_EACH_NODE(node, block) {
            if (node_is_allocation(node))
                drop_card_marks(node);
            if (node->operation == JOB_NEW && node->number <= MAX_TRACKED_BYTES)
                drop_zeroing(graph, node);
        }
    }
}
