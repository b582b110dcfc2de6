/* A branch that the data decide is mispredicted about as often as its rarer arm runs. Where both arms are short, both
 * are computed and selections choose the results. Where a short arm ends in a further test, as for && and ||, it is
 * computed in any case and one branch decides both. */
#include "jit/passes/arms.h"
#include "jit/passes/counted.h"
#include "jit/passes/passes.h"

enum { MAX_ROUNDS = 6, MAX_DEPTH = 5, OPERATIONS_TO_MASK = 4, OPERATIONS_TO_STORE = 3, OPERATIONS_TO_JOIN = 3 };
/* Operations that can run in the time that a misprediction takes, allowing for branches that follow a pattern. */
static const double OPERATIONS_PER_MISS = 40;
static const double MIN_FREQUENCY = 0.1, MAX_PREDICTABLE_SHARE = 0.02, MIN_CHAINED_SHARE = 0.15;

/* Whether one, of the first arm, also gives the other's value when the second is taken. A masked load does not. */
static bool equivalent(struct node *one, struct node *other, bool masks, int depth)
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
    if (masks && one->guard && one->guard->block == one->block)
        return false;
    /* Within these arms no load follows a store, which is not so of those before them. */
    if (!node_is_pure(one) && (one->block == other->block || one->block->dominator != other->block->dominator))
        return false;
    for (uint32_t index = 0; index < one->input_count; index++)
        if (!equivalent(one->inputs[index], other->inputs[index], masks, depth + 1))
            return false;
    return true;
}

/* Then the first arm's stores can serve both. masks says whether that arm's guards are to be masked. */
static bool stores_match(const struct arm *one, const struct arm *other, bool masks)
{
    if (one->store_count != other->store_count || one->loads_after_store || other->loads_after_store ||
        one->checks_after_store || other->checks_after_store)
        return false;
    for (unsigned index = 0; index < one->store_count; index++) {
        struct node *store = one->stores[index], *twin = other->stores[index];
        if (store->operation != JOB_STORE || !node_same_operation(store, twin) ||
            (store->flags ^ twin->flags) & ~(uint32_t)JOB_CARD_MARK ||
            !equivalent(store->inputs[0], twin->inputs[0], masks, 0) ||
            !equivalent(store->inputs[1], twin->inputs[1], masks, 0))
            return false;
    }
    return true;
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

static double rarer_of(double share) { return share < 0.5 ? share : 1 - share; }

static double share_of(const struct block *arm)
{
    const struct block *block = arm->predecessors[0];
    double if_true = (double)block->last->number / 1000;
    return arm == block->successors[0] ? if_true : 1 - if_true;
}

static bool is_worth(unsigned operations, double misses)
{
    return operations <= MAX_ARM_OPERATIONS && operations <= misses * OPERATIONS_PER_MISS;
}

/* What it costs to run the arm in any case, but for its stores. */
static unsigned cost_of(const struct arm *arm, const struct node *early_exit)
{
    if (early_exit || !arm->guard_count)
        return arm->operations + arm->guard_count;
    return arm_may_mask_guards(arm) ? arm->operations + arm->guard_count * OPERATIONS_TO_MASK : MAX_ARM_OPERATIONS + 1;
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

struct diamond {
    struct node *branch;
    struct arm arms[2];
    const struct node *early_exits[2];
    bool shares_stores;
};

/* The processor starts on a dispatched call's target at once if a branch chose the receiver. */
static bool is_dispatched_on(struct node *phi)
{
    for (const struct node *node = phi->next; phi->type == JOB_REF && node; node = node->next)
        if ((node->operation == JOB_CALL_VIRTUAL || node->operation == JOB_CALL_INTERFACE ||
             node->operation == IR_CLASS_OF) &&
            node_origin(node->inputs[0]) == phi)
            return node->operation != IR_CLASS_OF || phi->block->successor_count > 1;
    return false;
}

/* Whether the value is computed from what the iteration before left, other than counters. */
static bool follows_last_iteration(const struct loop *loop, struct node *value, int depth)
{
    value = node_current(value);
    if (!loop_defines(loop, value) || value->operation == JOB_PHI)
        return loop_defines(loop, value) && !loop_step(value);
    bool follows = false;
    for (uint32_t index = 0; depth < MAX_DEPTH && index < value->input_count; index++)
        follows |= follows_last_iteration(loop, value->inputs[index], depth + 1);
    return follows;
}

static bool pays(const struct diamond *diamond)
{
    const struct node *branch = diamond->branch;
    const struct arm *arms = diamond->arms;
    unsigned operations = cost_of(&arms[0], diamond->early_exits[0]) + cost_of(&arms[1], diamond->early_exits[1]);
    bool is_chained = branch->block->loop && follows_last_iteration(branch->block->loop, diamond->branch, 0);
    /* The next iteration may then have to wait for the test, where a predicted branch would let it start. */
    if (is_chained && rarer_of(share_of(arms[0].block)) < MIN_CHAINED_SHARE)
        return false;
    FOR_EACH_PHI(phi, arms[0].block->successors[0]) {
        unsigned cost = selection_cost(branch, *input_from(phi, &arms[0]), *input_from(phi, &arms[1]));
        if (cost && is_dispatched_on(phi))
            return false;
        operations += cost;
    }
    for (unsigned index = 0; diamond->shares_stores && index < arms[0].store_count; index++)
        operations += selection_cost(branch, arms[0].stores[index]->inputs[2], arms[1].stores[index]->inputs[2]);
    if (!diamond->shares_stores)
        operations += (arms[0].store_count + arms[1].store_count) * OPERATIONS_TO_STORE;
    return is_worth(operations, rarer_of(share_of(arms[0].block)));
}

/* Gives the phis that follow the kept block what they would have had by way of the dropped one too. The
 * selections are added at the cursor. */
static void select_phi_inputs(struct graph *graph, struct node *branch, const struct arm *kept_arm,
                              const struct block *kept, struct block *dropped)
{
    struct block *join = dropped->successors[0];
    FOR_EACH_PHI(phi, join) {
        struct node **input = &phi->inputs[block_predecessor_index(join, kept)];
        *input = arm_select(graph, kept_arm, branch, *input, phi->inputs[block_predecessor_index(join, dropped)]);
        if (phi->type == JOB_REF && (*input)->operation == JOB_SELECT && (*input)->next == graph->cursor)
            (*input)->ref = phi->ref;
    }
    block_remove_predecessor(join, dropped);
    dropped->first = NULL;
}

static void go_only_to(struct node *branch, struct block *arm)
{
    arm->frequency = branch->block->frequency;
    branch->block->successors[0] = arm;
    branch->block->successor_count = 1;
    branch->operation = JOB_JUMP;
    branch->flags = 0;
    branch->input_count = 0;
}

/* The first arm keeps the stores. */
static void share_stores(struct graph *graph, const struct diamond *diamond)
{
    const struct arm *arms = diamond->arms;
    for (unsigned side = 0; side < 2; side++) {
        FOR_EACH_NODE(node, arms[side].block) {
            if (node->operation != JOB_STORE && node->operation != JOB_JUMP) {
                node_remove(node);
                node_insert(diamond->branch->block, diamond->branch, node);
            }
        }
    }
    graph_move_before(graph, diamond->branch);
    for (unsigned index = 0; index < arms[0].store_count; index++) {
        struct node *store = arms[0].stores[index], *twin = arms[1].stores[index];
        store->inputs[2] = arm_select(graph, &arms[0], diamond->branch, store->inputs[2], twin->inputs[2]);
        store->flags |= twin->flags;
    }
}

static void convert(struct graph *graph, const struct diamond *diamond)
{
    const struct arm *arms = diamond->arms;
    /* No guard that is made early may follow a store. */
    for (unsigned side = 0; side < 2; side++)
        arm_move_reads(graph, &arms[side], diamond->branch, diamond->early_exits[side]);
    if (diamond->shares_stores)
        share_stores(graph, diamond);
    for (unsigned side = 0; side < 2 && !diamond->shares_stores; side++)
        arm_move_writes(graph, &arms[side], diamond->branch);
    graph_move_before(graph, diamond->branch);
    select_phi_inputs(graph, diamond->branch, &arms[0], arms[0].block, arms[1].block);
    go_only_to(diamond->branch, arms[0].block);
}

static bool is_arm_of(const struct block *arm, const struct block *block, enum job_operation ending)
{
    return arm->predecessor_count == 1 && arm->last->operation == ending && arm->group == block->group;
}

static bool data_decide(const struct block *block)
{
    return !block->loop || loop_variation(block->loop, block->last) == VARIES_WITH_DATA;
}

/* A load that may read what a conditional store wrote waits for the condition, as a parser's would for its position. So
 * such stores are made only in loops that are wholly in view. GCC has masked stores for those that it vectorises. */
static bool suits_conditional_stores(struct graph *graph, const struct loop *loop, const struct arm arms[2])
{
    if (!loop || loop->has_inner || !arm_may_store_conditionally(&arms[0]) || !arm_may_store_conditionally(&arms[1]))
        return false;
    struct writes stored = {0};
    for (unsigned side = 0; side < 2; side++)
        for (unsigned index = 0; index < arms[side].store_count; index++)
            writes_add(&stored, arms[side].stores[index]);
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_NODE(node, block)
            if (node->operation == JOB_LOAD && !node->inputs[1] && writes_affect(stored, node))
                return false;
    return !loop_writes(loop).anything && !loop_suits_vectors(graph, loop);
}

static bool find_diamond(struct block *block, struct diamond *diamond)
{
    struct block *one = block->successors[0], *other = block->successors[1];
    *diamond = (struct diamond){.branch = block->last, .arms = {{.block = one}, {.block = other}}};
    return is_arm_of(one, block, JOB_JUMP) && is_arm_of(other, block, JOB_JUMP) &&
           one->successors[0] == other->successors[0];
}

static bool try_extreme(struct graph *graph, struct block *block)
{
    struct diamond diamond;
    if (!find_diamond(block, &diamond) || !data_decide(block) || !picks_extreme(block->last, diamond.arms))
        return false;
    convert(graph, &diamond);
    return true;
}

static bool try_convert(struct graph *graph, struct block *block)
{
    struct diamond diamond;
    if (!find_diamond(block, &diamond))
        return false;
    struct arm *arms = diamond.arms;
    /* GCC would make a conditional move of it whatever the odds, and so lengthen a chain through the loop. */
    if (block->loop && rarer_of(share_of(arms[0].block)) <= MAX_PREDICTABLE_SHARE)
        block->last->flags |= JOB_PREDICTABLE;
    uint32_t round = ++graph->visit;
    if (!data_decide(block) || !arm_scan(&arms[0], round) || !arm_scan(&arms[1], round))
        return false;
    for (unsigned side = 0; side < 2; side++)
        diamond.early_exits[side] = arm_early_exit(&arms[side], block->last);
    diamond.shares_stores = stores_match(&arms[0], &arms[1], arms[0].guard_count && !diamond.early_exits[0]);
    if ((!diamond.shares_stores && !suits_conditional_stores(graph, block->loop, arms)) || !pays(&diamond))
        return false;
    convert(graph, &diamond);
    return true;
}

/* Where an arm that ends in a jump leads, or NULL. */
static struct block *passed_on_to(const struct block *arm, const struct block *block)
{
    return is_arm_of(arm, block, JOB_JUMP) ? arm->successors[0] : NULL;
}

/* As in a search that tells less, greater and equal apart. */
static bool both_mean_equal(struct test one, struct test other)
{
    other = one.left == other.left ? other : test_swap(other);
    return node_is_integer(one.left) && one.left == other.left && one.right == other.right &&
           ((one.condition == JOB_GE && other.condition == JOB_LE) ||
            (one.condition == JOB_LE && other.condition == JOB_GE));
}

/* The arm ends in a second branch, whose way out leads where the first one's does. */
static void join_tests(struct graph *graph, const struct arm *arm, struct block *first_out, struct block *second_out,
                       const struct node *early_exit)
{
    struct node *first = arm->block->predecessors[0]->last, *second = arm->block->last;
    bool out_if_true = arm->block->successors[0] == second_out;
    double onward = share_of(arm->block) * (1 - share_of(second_out));
    arm_move_reads(graph, arm, first, early_exit);
    graph_move_before(graph, first);
    node_refresh(second);
    struct test goes_on = out_if_true ? test_negate(test_of(second)) : test_of(second);
    if (!both_mean_equal(arm_test(arm, first), goes_on))
        goes_on =
            (struct test){JOB_NE, arm_select(graph, arm, first, graph_compare(graph, goes_on), graph_int(graph, 0)),
                          graph_int(graph, 0), false};
    else
        goes_on.condition = JOB_EQ;
    second->flags = 0;
    test_store(second, out_if_true ? test_negate(goes_on) : goes_on);
    second->number = (int64_t)((out_if_true ? 1 - onward : onward) * 1000);
    second_out->frequency += first_out->frequency;
    while (first_out->first != first_out->last) {
        struct node *node = first_out->first;
        node_remove(node);
        node_insert(second_out, second_out->last, node);
    }
    graph_move_before(graph, second_out->last);
    select_phi_inputs(graph, first, arm, second_out, first_out);
    go_only_to(first, arm->block);
}

static bool try_join(struct graph *graph, struct block *block, unsigned side)
{
    struct arm arm = {.block = block->successors[side]}, outs[2] = {{.block = block->successors[!side]}};
    struct block *join = passed_on_to(outs[0].block, block);
    if (!join || !is_arm_of(arm.block, block, JOB_BRANCH) || arm.block->loop != block->loop)
        return false;
    outs[1].block = arm.block->successors[passed_on_to(arm.block->successors[0], block) != join];
    uint32_t round = ++graph->visit;
    if (passed_on_to(outs[1].block, block) != join || !data_decide(block) || !arm_scan(&arm, round) || arm.store_count)
        return false;
    const struct node *early_exit = arm_early_exit(&arm, block->last);
    unsigned operations = cost_of(&arm, early_exit) + OPERATIONS_TO_JOIN;
    for (struct arm *out = outs; out < outs + 2; out++) {
        bool follows_masks = arm.guard_count && !early_exit && out->block->first != out->block->last;
        if (follows_masks || !arm_scan(out, round) || out->guard_count || out->store_count)
            return false;
        operations += out->operations;
    }
    FOR_EACH_PHI(phi, join)
        operations += selection_cost(block->last, *input_from(phi, &outs[0]), *input_from(phi, &outs[1]));
    double first = share_of(arm.block), second = 1 - share_of(outs[1].block);
    if (!is_worth(operations, rarer_of(first) + first * rarer_of(second) - rarer_of(first * second)) ||
        (block->loop && loop_suits_vectors(graph, block->loop)))
        return false;
    join_tests(graph, &arm, outs[0].block, outs[1].block, early_exit);
    return true;
}

static bool try_join_either(struct graph *graph, struct block *block)
{
    return try_join(graph, block, 0) || try_join(graph, block, 1);
}

static bool try_everywhere(struct graph *graph, bool (*attempt)(struct graph *graph, struct block *block))
{
    bool changed = false;
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count) {
        if (block->first && block->last->operation == JOB_BRANCH && block->frequency >= MIN_FREQUENCY) {
            node_refresh(block->last);
            changed |= attempt(graph, block);
        }
    }
    if (changed)
        graph_sweep(graph);
    return changed;
}

/* GCC's vectoriser does better than a conditional move, but cannot see through one. */
static void spare_vector_loop(const struct loop *loop)
{
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_NODE(node, block)
            node->flags &= ~(uint32_t)(JOB_BRANCHLESS | JOB_PREDICTABLE | JOB_SMALL_QUOTIENT);
}

void graph_pick_extremes(struct graph *graph)
{
    graph_sweep(graph);
    try_everywhere(graph, try_extreme);
}

void graph_convert_branches(struct graph *graph)
{
    int round = 0;
    while (round < MAX_ROUNDS && (try_everywhere(graph, try_convert) || try_everywhere(graph, try_join_either)))
        round++;
    graph_mark_small_quotients(graph);
    for (uint32_t index = 0; index < graph->cfg.loop_count; index++)
        if (loop_suits_vectors(graph, graph->cfg.loops[index]))
            spare_vector_loop(graph->cfg.loops[index]);
}
