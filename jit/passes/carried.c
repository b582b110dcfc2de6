/* What a loop stores and then reads back is carried round it in a value: a field, such as a buffer's position; one
 * element, such as a sum; or the element that each iteration leaves for the next. The stores stay, so exits and other
 * threads see no difference; after anything else that may write a field, it is read again. */
#include "jit/passes/elements.h"

enum { MAX_CARRIED = 4 };

struct carrier {
    const struct loop_plan *plan;
    struct node model;   /* a load of it */
    bool moves;          /* the loads read what the iteration before stored */
    struct node *handed; /* the header's phi */
};

enum role { BYSTANDER, READS, WRITES, MAY_WRITE };

static bool is_field_access(const struct node *node)
{
    return (node->operation == JOB_LOAD || node->operation == JOB_STORE) && node->index >= ALIAS_FIRST_FIELD &&
           !(node->flags & JOB_VOLATILE) && !node->inputs[1];
}

static enum role role_of(const struct carrier *carrier, const struct node *node)
{
    const struct node *model = &carrier->model;
    if (alias_is_array(model->index)) {
        enum overlap overlap = element_overlap(carrier->plan->loop, node, model);
        if (node->operation == JOB_LOAD)
            return overlap == OVERLAP_SAME ? READS : BYSTANDER;
        return overlap == OVERLAP_SAME || overlap == OVERLAP_NEXT ? WRITES : BYSTANDER;
    }
    if (!is_field_access(node))
        return writes_of(node).anything ? MAY_WRITE : BYSTANDER;
    if (node->index != model->index)
        return BYSTANDER;
    if (same_base(node, model))
        return node->operation == JOB_LOAD ? READS : WRITES;
    return node->operation == JOB_LOAD ? BYSTANDER : MAY_WRITE;
}

static bool pays(const struct carrier *carrier)
{
    const struct loop *loop = carrier->plan->loop;
    double frequencies[MAY_WRITE + 1] = {[MAY_WRITE] = loop_preheader(loop)->frequency};
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_NODE(node, block)
            frequencies[role_of(carrier, node)] += block->frequency;
    return frequencies[WRITES] > 0 && frequencies[READS] > 3 * frequencies[MAY_WRITE];
}

static bool every_iteration_writes(const struct carrier *carrier)
{
    const struct loop *loop = carrier->plan->loop;
    struct graph *graph = carrier->plan->graph;
    bool *written = ARENA_NEW(&graph->arena, bool, graph->cfg.block_count);
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        bool before = true;
        FOR_EACH_BLOCK(from, block->predecessors, block->predecessor_count)
            before &= written[from->index];
        written[block->index] = before;
        FOR_EACH_NODE(node, block)
            written[block->index] |= role_of(carrier, node) == WRITES;
    }
    return written[loop_latch(loop)->index];
}

static struct node *read_before(struct graph *graph, const struct node *model, struct node *place)
{
    graph_move_before(graph, place);
    return graph_place(graph, model);
}

/* The loop may never come to read it, so an index out of bounds is a failed guess. */
static struct node *read_first_element(const struct carrier *carrier)
{
    struct graph *graph = carrier->plan->graph;
    struct node *array = carrier->model.inputs[0], first = carrier->model;
    struct element element;
    element_of(carrier->plan->loop, &carrier->model, &element);
    struct node *index =
        graph_binary(graph, JOB_ADD, node_current(element.counter->inputs[0]), graph_int(graph, element.constant));
    index = element.invariant ? graph_binary(graph, JOB_ADD, index, element.invariant) : index;
    struct test in_bounds = {JOB_BELOW, index, ADD_NODE(graph, IR_LENGTH, JOB_INT, INPUTS(array)), false};
    first.guard = loop_guard_entry(carrier->plan, in_bounds, EXIT_OVERLAP);
    first.inputs = (struct node *[]){array, index};
    return graph_place(graph, &first);
}

static struct node *carry_through_block(const struct carrier *carrier, struct block *block, struct node *value)
{
    struct graph *graph = carrier->plan->graph;
    FOR_EACH_NODE(node, block) {
        switch (role_of(carrier, node)) {
        case READS: node_replace(node, carrier->moves ? carrier->handed : value); break;
        case WRITES:
            graph_move_before(graph, node);
            value = value_as_stored(graph, node_current(node->inputs[2]), node->detail);
            break;
        case MAY_WRITE: value = read_before(graph, &carrier->model, node->next); break;
        case BYSTANDER: break;
        }
    }
    return value;
}

static void carry(struct carrier *carrier)
{
    struct graph *graph = carrier->plan->graph;
    const struct loop *loop = carrier->plan->loop;
    struct block *preheader = loop_preheader(loop);
    struct node **leaving = ARENA_NEW(&graph->arena, struct node *, graph->cfg.block_count);
    struct node **phis = ARENA_NEW(&graph->arena, struct node *, graph->cfg.block_count);
    if (alias_is_array(carrier->model.index))
        loop_guard_apart(carrier->plan, &carrier->model);
    leaving[preheader->index] =
        carrier->moves ? read_first_element(carrier) : read_before(graph, &carrier->model, preheader->last);
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        struct node *value = leaving[block->predecessors[0]->index];
        if (block->predecessor_count > 1) {
            value = phis[block->index] = graph_new_phi(graph, block, carrier->model.type);
            value->inputs[1] = value; /* for loop_step(), until the real input is known */
        }
        carrier->handed = phis[loop->header->index];
        leaving[block->index] = carry_through_block(carrier, block, value);
    }
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        for (uint32_t position = 0; phis[block->index] && position < block->predecessor_count; position++)
            phis[block->index]->inputs[position] = leaving[block->predecessors[position]->index];
}

static bool may_carry(struct carrier *carrier)
{
    const struct loop *loop = carrier->plan->loop;
    const struct node *load = &carrier->model;
    if (load->type == JOB_REF || loop_defines(loop, load->inputs[0]))
        return false;
    if (!alias_is_array(load->index))
        return is_field_access(load) && !load->guard && pays(carrier);
    unsigned overlaps = loop_overlaps(carrier->plan, load);
    carrier->moves = overlaps == OVERLAP_NEXT;
    if (carrier->moves)
        return !loop->has_inner && pays(carrier) && every_iteration_writes(carrier);
    return overlaps == OVERLAP_SAME && !loop_defines(loop, load->inputs[1]) && !loop_defines(loop, load->guard) &&
           pays(carrier);
}

static bool carry_one(const struct loop_plan *plan)
{
    const struct loop *loop = plan->loop;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        if (block->group != loop->header->group || block->frequency <= loop_preheader(loop)->frequency)
            continue;
        FOR_EACH_NODE(node, block) {
            if (node->operation != JOB_LOAD)
                continue;
            node_refresh(node);
            struct carrier carrier = {.plan = plan, .model = *node};
            if (may_carry(&carrier)) {
                carry(&carrier);
                return true;
            }
        }
    }
    return false;
}

void loop_carry_values(const struct loop_plan *plan)
{
    int count = 0;
    while (count < MAX_CARRIED && carry_one(plan))
        count++;
}
