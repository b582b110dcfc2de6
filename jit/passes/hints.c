#include "jit/passes/hints.h"

#include "jit/passes/counted.h"

struct uses {
    uint32_t reads; /* at most, in the code that GCC writes */
    bool copies;    /* its bits may be seen as they are */
};

struct hints {
    uint32_t steering_round; /* the visit of nodes that decide an address or a jump */
    struct uses *uses;       /* by node id */
    bool *stays_scalar;      /* by the index of a loop's header: whether it has a check or a call */
};

static void mark_steering(struct node ***pending, struct node *node, uint32_t round)
{
    node = node_current(node);
    if (node && node->type != JOB_REF && node->visit != round) {
        node->visit = round;
        arrput(*pending, node);
    }
}

/* GCC may load a relaxed value twice, which under a race could defeat the check of such a value. */
static void find_steering_values(struct graph *graph, struct hints *hints)
{
    const struct cfg *cfg = &graph->cfg;
    uint32_t round = hints->steering_round = ++graph->visit;
    struct node **pending = NULL;
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count) {
        FOR_EACH_NODE(node, block) {
            bool is_access = node->operation >= JOB_LOAD && node->operation <= JOB_FETCH_ADD;
            bool divides =
                node_is_integer(node) && (node->operation == JOB_DIV || node->operation == JOB_REM ||
                                          node->operation == JOB_UNSIGNED_DIV || node->operation == JOB_UNSIGNED_REM);
            if (is_access || divides || node->operation == JOB_NEW_ARRAY)
                mark_steering(&pending, node->inputs[1], round);
            bool is_step = node->operation == JOB_CALL_LEAF && node->detail;
            for (uint32_t index = 0; (is_step || node->operation == JOB_SWITCH) && index < node->input_count; index++)
                mark_steering(&pending, node->inputs[index], round);
        }
    }
    while (arrlen(pending)) {
        const struct node *node = arrpop(pending);
        for (uint32_t index = 0; index < node->input_count; index++)
            mark_steering(&pending, node->inputs[index], round);
    }
    arrfree(pending);
}

/* Other arithmetic may be written with two reads of an operand, or hand it on as it is. */
static bool reads_once(const struct node *node)
{
    switch (node->operation) {
    case JOB_ADD ... JOB_MUL:
    case JOB_NEG ... JOB_USHR:
    case JOB_SQRT:
    case JOB_FMA:
    case JOB_NARROW:
    case JOB_COMPARE: return true;
    case JOB_DIV: return node_is_floating(node);
    case JOB_CONVERT: return node_is_floating(node) || !node_is_floating(node->inputs[0]);
    default: return node->operation < JOB_ADD || node->operation > JOB_SELECT;
    }
}

static bool only_computes(const struct node *node)
{
    return (node->operation >= JOB_ADD && node->operation <= JOB_DIV) || node->operation == JOB_SQRT ||
           node->operation == JOB_FMA || node->operation == JOB_CONVERT || node->operation == JOB_COMPARE ||
           node->operation == JOB_BRANCH;
}

static void note_uses(struct hints *hints, const struct node *node)
{
    for (uint32_t index = 0; index < node->input_count; index++) {
        if (!node->inputs[index])
            continue;
        struct uses *uses = &hints->uses[node_origin(node->inputs[index])->id];
        uses->reads += reads_once(node) ? 1 : 2;
        uses->copies |= !only_computes(node);
    }
    if (node->block->loop && node_effects(node) & (JOB_EXITS | JOB_COLLECTS))
        hints->stays_scalar[node->block->loop->header->index] = true;
}

const struct hints *hints_find(struct graph *graph)
{
    struct hints *hints = ARENA_NEW(&graph->arena, struct hints, 1);
    find_steering_values(graph, hints);
    hints->uses = ARENA_NEW(&graph->arena, struct uses, graph->node_count);
    hints->stays_scalar = ARENA_NEW(&graph->arena, bool, graph->cfg.block_count);
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count)
        FOR_EACH_NODE(node, block)
            note_uses(hints, node);
    return hints;
}

/* When GCC runs out of registers, it loads a value again from where it came, so that two uses may disagree. That cannot
 * happen to one that was widened. */
static bool may_be_reloaded(const struct hints *hints, const struct node *load)
{
    bool is_whole = node_is_floating(load) || load->detail == JOB_I32 || load->detail == JOB_I64;
    return is_whole && hints->uses[load->id].reads > 1;
}

static bool may_be_vectorised(const struct hints *hints, const struct node *load)
{
    const struct loop *loop = load->block->loop;
    return alias_is_array(load->index) && loop && !loop->has_inner && !hints->stays_scalar[loop->header->index];
}

/* A load without these is hidden from GCC. */
static uint16_t hints_for_load(const struct hints *hints, const struct node *load)
{
    if (load->type == JOB_REF || load->flags & JOB_VOLATILE)
        return 0;
    if (load->index == ALIAS_IMMUTABLE)
        return JOB_RELAXED;
    if (!node_is_floating(load) && (!alias_is_array(load->index) || load->visit == hints->steering_round))
        return 0;
    if (!may_be_reloaded(hints, load))
        return JOB_RELAXED;
    if (!may_be_vectorised(hints, load))
        return 0;
    return JOB_RELAXED | JOB_READ_ONCE | (node_is_floating(load) && !hints->uses[load->id].copies ? JOB_QUIETED : 0);
}

static bool has_stepped_index(const struct node *access)
{
    struct node *index = access->inputs[1];
    return index && access->block->loop && (index->operation <= JOB_MUL || index->operation == JOB_SHL) &&
           loop_variation(access->block->loop, index) == VARIES_BY_STEPS;
}

uint16_t hints_for(const struct hints *hints, const struct node *node)
{
    uint16_t found = node->operation == JOB_LOAD ? hints_for_load(hints, node) : 0;
    if (node->operation >= JOB_LOAD && node->operation <= JOB_STORE_IF && has_stepped_index(node))
        found |= JOB_STEPPED;
    if (node->operation >= JOB_ADD && node->operation <= JOB_MUL && node_is_integer(node) &&
        !range_within(range_of_type(node->type), range_compute(node)))
        found |= JOB_NO_OVERFLOW;
    return found;
}
