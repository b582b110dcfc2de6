/* A branch that the data decide is mispredicted about as often as its rarer arm runs. Where both arms are short, both
 * are computed and selections choose the results. The arms may check indexes, or make the same checks, and may store
 * alike; a store that only one arm makes would be a write that Java never made, so such a branch stays. */
#include "jit/passes/counted.h"
#include "jit/passes/passes.h"

enum { MAX_EFFECTS = 4, MAX_ROUNDS = 4, MAX_DEPTH = 5, MAX_OPERATIONS = 14, OPERATIONS_TO_MASK = 4 };
/* Operations that can run in the time that a misprediction takes, allowing for branches that follow a pattern. */
static const double OPERATIONS_PER_MISS = 40;
static const double MIN_FREQUENCY = 0.1, MAX_PREDICTABLE_SHARE = 0.02;

struct arm {
    struct block *block;
    struct node *guards[MAX_EFFECTS], *stores[MAX_EFFECTS];
    unsigned guard_count, store_count, operations;
};

static bool equivalent(struct node *one, struct node *other, int depth)
{
    if (!one || !other)
        return one == other;
    one = node_origin(one);
    other = node_origin(other);
    if (one == other)
        return true;
    bool is_value = node_is_pure(one) || one->operation == JOB_LOAD;
    if (depth == MAX_DEPTH || !one->block || !is_value || !node_same_operation(one, other))
        return false;
    /* Within the arms no load follows a store, which is not so of those before them. */
    if (!node_is_pure(one) && (one->block == other->block || one->block->dominator != other->block->dominator))
        return false;
    for (uint32_t index = 0; index < one->input_count; index++)
        if (!equivalent(one->inputs[index], other->inputs[index], depth + 1))
            return false;
    return true;
}

static bool has_marked_input(const struct node *node, uint32_t round)
{
    for (uint32_t index = 0; index < node->input_count; index++)
        if (node->inputs[index] && node_current(node->inputs[index])->visit == round)
            return true;
    return node->guard && node_current(node->guard)->visit == round;
}

/* What it costs to run the node needlessly. */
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
    case JOB_SQRT:
    case JOB_IS_SUBTYPE:
    case JOB_CALL_LEAF: return MAX_OPERATIONS + 1;
    case JOB_CONVERT: return node_is_integer(node) && node_is_integer(node->inputs[0]) ? 0 : 4;
    case JOB_LOAD: return 1;
    default: return node_is_floating(node) ? 2 : !(node->flags & JOB_NO_OVERFLOW && node->type == JOB_LONG);
    }
}

/* Marks what holds only because of the branch. No read of memory may rest on that. */
static bool scan_arm(struct arm *arm, uint32_t round)
{
    for (struct node *node = arm->block->first; node != arm->block->last; node = node->next) {
        node_refresh(node);
        if (node->operation == IR_ANCHOR || (node->operation == IR_REFINE && !node->guard) ||
            has_marked_input(node, round))
            node->visit = round;
        bool is_safe = node->visit != round;
        if (node->flags & JOB_VOLATILE)
            return false;
        switch (node->operation) {
        case JOB_GUARD:
            if (!is_safe || arm->store_count || arm->guard_count == MAX_EFFECTS)
                return false;
            arm->guards[arm->guard_count++] = node;
            continue;
        case JOB_STORE:
            if (arm->store_count == MAX_EFFECTS)
                return false;
            arm->stores[arm->store_count++] = node;
            continue;
        case JOB_LOAD:
            if (!is_safe || arm->store_count || node->index == ALIAS_ANY)
                return false;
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

/* Then they can be made before the branch, and exit to an earlier place. */
static bool guards_match(const struct arm *one, const struct arm *other)
{
    for (unsigned index = 0; index < one->guard_count && index < other->guard_count; index++) {
        struct node *guard = one->guards[index], *twin = other->guards[index];
        if (exit_reason_info[guard->number].action != EXIT_ACTION_NOTHING || !node_same_operation(guard, twin) ||
            !equivalent(guard->inputs[0], twin->inputs[0], 0) || !equivalent(guard->inputs[1], twin->inputs[1], 0))
            return false;
    }
    return one->guard_count == other->guard_count;
}

/* Whether each guard checks an index, and only stores, and loads of numbers at that very index, need it. */
static bool may_mask_guards(const struct arm *arm)
{
    for (unsigned index = 0; index < arm->guard_count; index++)
        if (arm->guards[index]->detail != JOB_BELOW || arm->guards[index]->inputs[0]->type != JOB_INT ||
            arm->guards[index]->inputs[1]->range.low < 0)
            return false;
    FOR_EACH_NODE(node, arm->block) {
        const struct node *guard = node->guard;
        if (guard && guard->block == arm->block && guard->operation == JOB_GUARD && node->operation != JOB_STORE &&
            (node->operation != JOB_LOAD || node->type == JOB_REF || node->inputs[1] != guard->inputs[0]))
            return false;
    }
    return true;
}

static bool stores_match(const struct arm *one, const struct arm *other)
{
    if (one->store_count != other->store_count)
        return false;
    for (unsigned index = 0; index < one->store_count; index++) {
        struct node *store = one->stores[index], *twin = other->stores[index];
        if (!node_same_operation(store, twin) || (store->flags ^ twin->flags) & ~(uint32_t)JOB_CARD_MARK ||
            !equivalent(store->inputs[0], twin->inputs[0], 0) || !equivalent(store->inputs[1], twin->inputs[1], 0))
            return false;
    }
    return true;
}

/* The last guard before the branch, if the interpreter can redo all that follows it. */
static const struct node *guard_before(const struct node *branch)
{
    const struct node *node = branch->previous;
    while (node && (node_is_pure(node) || node->operation == IR_ANCHOR ||
                    (node->operation == JOB_LOAD && !(node->flags & JOB_VOLATILE))))
        node = node->previous;
    return node && node->operation == JOB_GUARD ? node : NULL;
}

static struct node **input_from(struct node *phi, const struct arm *arm)
{
    return &phi->inputs[block_predecessor_index(phi->block, arm->block)];
}

static bool are_compared(const struct node *branch, struct node *one, struct node *other)
{
    one = node_current(one);
    other = node_current(other);
    return (one == branch->inputs[0] && other == branch->inputs[1]) ||
           (one == branch->inputs[1] && other == branch->inputs[0]);
}

/* Floating point has no conditional move, but can blend by a comparison of its own type. */
static unsigned selection_cost(const struct node *branch, struct node *one, struct node *other)
{
    if (node_current(one) == node_current(other))
        return 0;
    return !node_is_floating(one) ? 1 : one->type == branch->inputs[0]->type ? 2 : 4;
}

static double rarer_share(const struct node *branch)
{
    return (double)(branch->number < 500 ? branch->number : 1000 - branch->number) / 1000;
}

/* Whether the arms only choose one of the integers that are compared, as for a running minimum. */
static bool picks_extreme(const struct node *branch, const struct arm arms[2])
{
    if (arms[0].block->first != arms[0].block->last || arms[1].block->first != arms[1].block->last)
        return false;
    FOR_EACH_PHI(phi, arms[0].block->successors[0]) {
        struct node *one = node_current(*input_from(phi, &arms[0])), *other = node_current(*input_from(phi, &arms[1]));
        if (one != other && !are_compared(branch, one, other))
            return false;
    }
    return node_is_integer(branch->inputs[0]);
}

static bool pays(const struct node *branch, const struct arm arms[2], bool masks)
{
    unsigned operations = arms[0].operations + arms[1].operations;
    if (masks)
        operations += (arms[0].guard_count + arms[1].guard_count) * OPERATIONS_TO_MASK;
    FOR_EACH_PHI(phi, arms[0].block->successors[0])
        operations += selection_cost(branch, *input_from(phi, &arms[0]), *input_from(phi, &arms[1]));
    for (unsigned index = 0; index < arms[0].store_count; index++)
        operations += selection_cost(branch, arms[0].stores[index]->inputs[2], arms[1].stores[index]->inputs[2]);
    return picks_extreme(branch, arms) ||
           (operations <= MAX_OPERATIONS && operations <= rarer_share(branch) * OPERATIONS_PER_MISS);
}

static struct node *select_between(struct graph *graph, const struct node *branch, struct node *if_true,
                                   struct node *if_false)
{
    return ADD_NODE(graph, JOB_SELECT, if_true->type,
                    INPUTS(branch->inputs[0], branch->inputs[1], node_current(if_true), node_current(if_false)),
                    .detail = branch->detail, .flags = (branch->flags & JOB_UNORDERED) | JOB_BRANCHLESS);
}

/* When its arm is not taken the index is -1, which passes the check, and at which the array's header can be read. */
static void mask_guard(struct graph *graph, struct node *branch, struct node *guard)
{
    graph_move_before(graph, branch);
    struct node *index = ADD_NODE(graph, JOB_BITS, JOB_LONG, INPUTS(guard->inputs[0])), *none = graph_long(graph, -1);
    index = guard->block == branch->block->successors[0] ? select_between(graph, branch, index, none)
                                                         : select_between(graph, branch, none, index);
    test_store(guard, (struct test){JOB_LT, index, graph_convert(graph, JOB_LONG, guard->inputs[1]), false});
    FOR_EACH_NODE(load, guard->block)
        if (load->operation == JOB_LOAD && load->guard == guard)
            load->inputs[1] = index;
}

/* With no earlier guard, the arm's guards are masked. */
static void move_up(struct graph *graph, const struct arm *arm, struct node *branch, const struct node *earlier_guard)
{
    FOR_EACH_NODE(node, arm->block) {
        if (node->operation == JOB_STORE || node->operation == JOB_JUMP)
            continue;
        if (node->operation == JOB_GUARD && earlier_guard) {
            node->state = earlier_guard->state;
            node->snapshots = earlier_guard->snapshots;
        } else if (node->operation == JOB_GUARD) {
            mask_guard(graph, branch, node);
        }
        node_remove(node);
        node_insert(branch->block, branch, node);
    }
}

/* The first arm remains, with the stores, as the only way on. */
static void convert(struct graph *graph, struct node *branch, const struct arm arms[2],
                    const struct node *earlier_guard)
{
    move_up(graph, &arms[0], branch, earlier_guard);
    move_up(graph, &arms[1], branch, earlier_guard);
    graph_move_before(graph, branch);
    for (unsigned index = 0; index < arms[0].store_count; index++) {
        struct node *store = arms[0].stores[index], *twin = arms[1].stores[index];
        store->inputs[2] = select_between(graph, branch, store->inputs[2], twin->inputs[2]);
        store->flags |= twin->flags;
    }
    struct block *join = arms[0].block->successors[0];
    FOR_EACH_PHI(phi, join) {
        struct node **input = input_from(phi, &arms[0]);
        *input = select_between(graph, branch, *input, *input_from(phi, &arms[1]));
        if (phi->type == JOB_REF && (*input)->operation == JOB_SELECT && (*input)->next == branch)
            (*input)->ref = phi->ref;
    }
    block_remove_predecessor(join, arms[1].block);
    arms[1].block->first = NULL;
    arms[0].block->frequency = branch->block->frequency;
    branch->block->successor_count = 1;
    branch->operation = JOB_JUMP;
    branch->flags = 0;
    branch->input_count = 0;
}

static bool is_arm_of(const struct block *arm, const struct block *block)
{
    return arm->predecessor_count == 1 && arm->last->operation == JOB_JUMP && arm->group == block->group;
}

static bool try_convert(struct graph *graph, struct block *block)
{
    struct node *branch = block->last;
    if (branch->operation != JOB_BRANCH || block->frequency < MIN_FREQUENCY)
        return false;
    struct arm arms[] = {{.block = block->successors[0]}, {.block = block->successors[1]}};
    if (!is_arm_of(arms[0].block, block) || !is_arm_of(arms[1].block, block) ||
        arms[0].block->successors[0] != arms[1].block->successors[0])
        return false;
    node_refresh(branch);
    /* GCC would make a conditional move of it whatever the odds, and so lengthen a chain through the loop. */
    if (block->loop && rarer_share(branch) <= MAX_PREDICTABLE_SHARE)
        branch->flags |= JOB_PREDICTABLE;
    uint32_t round = ++graph->visit;
    if ((block->loop && loop_variation(block->loop, branch) != VARIES_WITH_DATA) || !scan_arm(&arms[0], round) ||
        !scan_arm(&arms[1], round) || !stores_match(&arms[0], &arms[1]))
        return false;
    const struct node *earlier_guard = guards_match(&arms[0], &arms[1]) ? guard_before(branch) : NULL;
    if ((!earlier_guard && !(may_mask_guards(&arms[0]) && may_mask_guards(&arms[1]))) ||
        !pays(branch, arms, !earlier_guard))
        return false;
    convert(graph, branch, arms, earlier_guard);
    return true;
}

/* Marks what depends on a value that is carried from one iteration to the next, other than a counter. */
static bool suits_vectors(const struct loop *loop, struct node *node, uint32_t round)
{
    bool is_carried = node->operation == JOB_PHI && node->block == loop->header && !loop_step(node);
    if (is_carried || has_marked_input(node, round))
        node->visit = round;
    switch (node->operation) {
    case JOB_LOAD:
    case JOB_STORE:
        return node->visit != round && alias_is_array(node->index) && node->detail != JOB_REF32 &&
               (!node->inputs[1] || loop_variation(loop, node->inputs[1]) != VARIES_WITH_DATA);
    case JOB_SELECT:
    case JOB_BRANCH:
        return node_current(node->inputs[0])->visit != round && node_current(node->inputs[1])->visit != round;
    case JOB_MIN:
    case JOB_MAX: return node->visit != round || node_is_integer(node);
    case JOB_PHI:
    case JOB_JUMP:
    case IR_ANCHOR: return true;
    case JOB_CALL_LEAF: return false;
    default: return node_is_pure(node);
    }
}

/* GCC's vectoriser does better than a conditional move, but cannot see through one. */
static void spare_vector_loop(struct graph *graph, const struct loop *loop)
{
    uint32_t round = ++graph->visit;
    struct counted_loop counted;
    if (loop->has_inner || !loop_find_counter(loop, false, &counted))
        return;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        FOR_EACH_BLOCK(successor, block->successors, block->successor_count)
            if (!loop_contains(loop, successor) && block->last != counted.test)
                return;
        FOR_EACH_NODE(node, block)
            if (!suits_vectors(loop, node, round))
                return;
    }
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_NODE(node, block)
            node->flags &= ~(uint32_t)(JOB_BRANCHLESS | JOB_PREDICTABLE);
}

void graph_convert_branches(struct graph *graph)
{
    const struct cfg *cfg = &graph->cfg;
    bool changed = true;
    for (int round = 0; round < MAX_ROUNDS && changed; round++) {
        graph_sweep(graph);
        changed = false;
        FOR_EACH_BLOCK(block, cfg->order, cfg->block_count)
            changed |= try_convert(graph, block);
    }
    if (changed)
        graph_sweep(graph);
    for (uint32_t index = 0; index < cfg->loop_count; index++)
        spare_vector_loop(graph, cfg->loops[index]);
}
