#include "jit/passes/arms.h"

enum { MAX_DEPTH = 3 };

static unsigned operations_in(const struct node *node)
{
    switch (node->operation) {
    case IR_REFINE:
    case IR_ANCHOR:
    case IR_LENGTH: return 0;
    case JOB_DIV:
    case JOB_REM:
    case JOB_UNSIGNED_DIV:
    case JOB_UNSIGNED_REM:
        return node_is_integer(node) && node_is_constant(node->inputs[1]) && node->inputs[1]->number > 0
                   ? node_is_power_of_two(node->inputs[1]) ? 3 : 6
                   : MAX_ARM_OPERATIONS + 1;
    case JOB_SQRT:
    case JOB_IS_SUBTYPE:
    case JOB_CALL_LEAF: return MAX_ARM_OPERATIONS + 1;
    case JOB_CONVERT: return node_is_integer(node) && node_is_integer(node->inputs[0]) ? 0 : 4;
    case JOB_LOAD: return 1;
    default: return node_is_floating(node) ? 2 : !(node->flags & JOB_NO_OVERFLOW && node->type == JOB_LONG);
    }
}

/* Whether it is pinned beneath a branch, or needs something that was until a join of tests moved it up. */
static bool rests_on_branch(const struct node *node)
{
    for (uint32_t index = 0; index < node->input_count; index++)
        if (node->inputs[index] && node->inputs[index]->flags & NODE_MASKED)
            return true;
    return node->guard ? node->guard->flags & NODE_MASKED
                       : node->operation == IR_ANCHOR || node->operation == IR_REFINE;
}

/* Marks what holds only because of a branch. No read of memory may rest on that. */
bool arm_scan(struct arm *arm, uint32_t round)
{
    for (struct node *node = arm->block->first; node != arm->block->last; node = node->next) {
        node_refresh(node);
        if (rests_on_branch(node) || node_uses_marked(node, round))
            node->visit = round;
        bool is_safe = node->visit != round;
        if (node->flags & JOB_VOLATILE)
            return false;
        switch (node->operation) {
        case JOB_GUARD:
            if (!is_safe || arm->guard_count == MAX_ARM_GUARDS)
                return false;
            arm->checks_after_store |= arm->store_count;
            arm->guards[arm->guard_count++] = node;
            continue;
        case JOB_STORE:
        case JOB_STORE_IF:
            if (arm->store_count == MAX_ARM_STORES)
                return false;
            arm->stores[arm->store_count++] = node;
            continue;
        case JOB_LOAD:
            if (!is_safe || node->index == ALIAS_ANY)
                return false;
            arm->loads_after_store |= arm->store_count;
            break;
        case IR_ANCHOR:
        case IR_REFINE: break;
        default:
            if (!node_is_pure(node) || (!is_safe && node->operation > JOB_SELECT))
                return false;
        }
        arm->operations += operations_in(node);
    }
    return true;
}

/* The last guard before the branch, if the interpreter can redo all that follows it. */
static const struct node *guard_before(const struct node *branch)
{
    const struct node *node = branch->previous;
    while (node && (node_is_pure(node) || node->operation == IR_ANCHOR || node->flags & NODE_MASKED ||
                    (node->operation == JOB_LOAD && !(node->flags & JOB_VOLATILE))))
        node = node->previous;
    return node && node->operation == JOB_GUARD ? node : NULL;
}

static bool is_made_from(struct node *value, const struct node *source, int depth)
{
    value = node_origin(value);
    bool found = value == source;
    for (uint32_t index = 0; depth < MAX_DEPTH && node_is_pure(value) && index < value->input_count; index++)
        found |= value->inputs[index] && is_made_from(value->inputs[index], source, depth + 1);
    return found;
}

/* Whether the branch may be there to keep the guard from failing. */
static bool may_protect(const struct node *branch, const struct node *guard)
{
    for (uint32_t side = 0; side < 2; side++) {
        struct node *tested = node_origin(branch->inputs[side]);
        if (tested->operation == JOB_ADD || tested->operation == IR_CLASS_OF)
            tested = node_origin(tested->inputs[0]);
        if (tested->block && (is_made_from(guard->inputs[0], tested, 0) || is_made_from(guard->inputs[1], tested, 0)))
            return true;
    }
    return false;
}

const struct node *arm_early_exit(const struct arm *arm, const struct node *branch)
{
    const struct node *earlier = guard_before(branch);
    if (!earlier || arm->checks_after_store || exit_history_count(earlier->state->scope->code, EXIT_EARLY))
        return NULL;
    for (unsigned index = 0; index < arm->guard_count; index++)
        if (may_protect(branch, arm->guards[index]))
            return NULL;
    return earlier;
}

static bool is_store(const struct node *node)
{
    return node->operation == JOB_STORE || node->operation == JOB_STORE_IF;
}

/* Each guard must check an index, and only stores, and loads of numbers at that very index, may need it. */
bool arm_may_mask_guards(const struct arm *arm)
{
    for (unsigned index = 0; index < arm->guard_count; index++)
        if (arm->guards[index]->detail != JOB_BELOW || arm->guards[index]->inputs[0]->type != JOB_INT ||
            arm->guards[index]->inputs[1]->range.low < 0)
            return false;
    FOR_EACH_NODE(node, arm->block) {
        const struct node *guard = node->guard;
        if (guard && guard->block == arm->block && guard->operation == JOB_GUARD && !is_store(node) &&
            (node->operation != JOB_LOAD || node->type == JOB_REF || node->inputs[1] != guard->inputs[0]))
            return false;
    }
    return true;
}

bool arm_may_store_conditionally(const struct arm *arm)
{
    for (unsigned index = 0; index < arm->store_count; index++)
        if (arm->stores[index]->detail == JOB_REF32 || arm->stores[index]->index == ALIAS_ANY)
            return false;
    return true;
}

struct test arm_test(const struct arm *arm, const struct node *branch)
{
    return arm->block == branch->block->successors[0] ? test_of(branch) : test_negate(test_of(branch));
}

struct node *arm_select(struct graph *graph, const struct arm *arm, const struct node *branch, struct node *taken,
                        struct node *otherwise)
{
    struct test test = arm_test(arm, branch);
    return ADD_NODE(graph, JOB_SELECT, taken->type,
                    INPUTS(test.left, test.right, node_current(taken), node_current(otherwise)),
                    .detail = test.condition, .flags = (test.unordered ? JOB_UNORDERED : 0) | JOB_BRANCHLESS);
}

/* When its arm is not taken the index is -1, which passes the check, and at which the array's header can be read. */
static void mask_guard(struct graph *graph, const struct arm *arm, const struct node *branch, struct node *guard)
{
    struct node *index = arm_select(graph, arm, branch, ADD_NODE(graph, JOB_BITS, JOB_LONG, INPUTS(guard->inputs[0])),
                                    graph_long(graph, -1));
    test_store(guard, (struct test){JOB_LT, index, graph_convert(graph, JOB_LONG, guard->inputs[1]), false});
    guard->flags |= NODE_MASKED;
    FOR_EACH_NODE(load, guard->block)
        if (load->operation == JOB_LOAD && load->guard == guard)
            load->inputs[1] = index;
}

static void make_conditional(struct graph *graph, struct node *store, struct test test)
{
    struct node *condition = graph_compare(graph, test);
    if (store->operation == JOB_STORE_IF)
        condition = graph_binary(graph, JOB_AND, condition, store->inputs[3]);
    struct node *inputs[] = {store->inputs[0], store->inputs[1], store->inputs[2], condition};
    store->operation = JOB_STORE_IF;
    store->inputs = obstack_copy(&graph->arena, inputs, sizeof inputs);
    store->input_count = COUNT_OF(inputs);
}

static void move_first(struct graph *graph, const struct arm *arm, struct node *branch, const struct node *early_exit)
{
    struct node *node = arm->block->first;
    graph_move_before(graph, branch);
    if (is_store(node)) {
        make_conditional(graph, node, arm_test(arm, branch));
    } else if (node->operation == JOB_GUARD && early_exit) {
        node->number = EXIT_EARLY;
        node->state = early_exit->state;
        node->snapshots = early_exit->snapshots;
    } else if (node->operation == JOB_GUARD) {
        mask_guard(graph, arm, branch, node);
    } else if (node->operation != JOB_LOAD && rests_on_branch(node)) {
        node->flags |= NODE_MASKED;
    }
    node_remove(node);
    node_insert(branch->block, branch, node);
}

void arm_move_reads(struct graph *graph, const struct arm *arm, struct node *branch, const struct node *early_exit)
{
    while (arm->block->first != arm->block->last && !is_store(arm->block->first))
        move_first(graph, arm, branch, early_exit);
}

void arm_move_writes(struct graph *graph, const struct arm *arm, struct node *branch)
{
    while (arm->block->first != arm->block->last)
        move_first(graph, arm, branch, NULL);
}
