#include "jit/passes/counted.h"

enum { MAX_STEP = 1 << 16, MAX_DEPTH = 4 };

struct node *loop_entry(const struct loop *loop)
{
    struct node *node = loop_preheader(loop)->last;
    while (node->operation != IR_LOOP_ENTRY)
        node = node->previous;
    return node;
}

struct writes loop_writes(const struct loop *loop)
{
    struct writes writes = {0};
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_NODE(node, block)
            writes_add(&writes, node);
    return writes;
}

struct node *loop_new_phi(struct graph *graph, const struct loop *loop, enum job_type type)
{
    struct node *phi = graph_new_phi(graph, loop->header, type);
    phi->inputs[0] = graph_constant(graph, type, 0);
    return phi;
}

int32_t loop_step(struct node *phi)
{
    if (phi->operation != JOB_PHI || !node_is_integer(phi) || phi->input_count != 2)
        return 0;
    struct node *next = node_current(phi->inputs[1]);
    if (next->operation != JOB_ADD || node_current(next->inputs[0]) != phi)
        return 0;
    const struct node *step = node_current(next->inputs[1]);
    return node_is_constant(step) && range_within(step->range, (struct range){-MAX_STEP, MAX_STEP})
               ? (int32_t)step->number
               : 0;
}

/* The invariant that the loop adds to this node in each iteration, if it is a phi of the header; or NULL. */
static struct node *stride_of(const struct loop *loop, const struct node *phi)
{
    if (phi->operation != JOB_PHI || phi->block != loop->header || !node_is_integer(phi))
        return NULL;
    const struct node *next = node_current(phi->inputs[1]);
    for (uint32_t side = 0; next->operation == JOB_ADD && side < 2; side++) {
        struct node *stride = node_current(next->inputs[!side]);
        if (node_current(next->inputs[side]) == phi && !loop_defines(loop, stride) && !node_is_constant(stride))
            return stride;
    }
    return NULL;
}

/* staying is what holds while the loop goes on. */
static bool match_counter(const struct loop *loop, struct test staying, enum counter_freedom freedom,
                          struct counted_loop *counted)
{
    struct node *tested = node_current(staying.left), *limit = node_current(staying.right);
    struct node *counter = tested->operation == JOB_ADD ? node_current(tested->inputs[0]) : tested;
    struct node *stride = freedom == COUNTER_ANY_STRIDE ? stride_of(loop, tested) : NULL;
    int32_t step = stride ? 1 : counter->block == loop->header ? loop_step(counter) : 0;
    if (!step || (tested != counter && tested != node_current(counter->inputs[1])) ||
        (freedom != COUNTER_ANY_LIMIT && loop_defines(loop, limit)))
        return false;
    enum job_condition strict = step > 0 ? JOB_LT : JOB_GT, inclusive = step > 0 ? JOB_LE : JOB_GE;
    *counted = (struct counted_loop){.counter = counter,
                                     .next = node_current(counter->inputs[1]),
                                     .start = node_current(counter->inputs[0]),
                                     .limit = limit,
                                     .step = step,
                                     .stride = stride,
                                     .inclusive = staying.condition == inclusive,
                                     .tests_next = tested != counter};
    return staying.condition == strict || staying.condition == inclusive;
}

bool loop_find_counter(const struct loop *loop, enum counter_freedom freedom, struct counted_loop *counted)
{
    if (!loop_is_whole(loop))
        return false;
    bool found = false;
    /* The test that is nearest the header covers most of the loop. */
    for (struct block *past = loop_latch(loop); past != loop->header; past = past->dominator) {
        struct block *block = past->dominator;
        if (block->loop != loop || block->last->operation != JOB_BRANCH || past->predecessor_count != 1)
            continue;
        bool stays_if_true = block->successors[0] == past;
        if (loop_contains(loop, block->successors[stays_if_true]))
            continue;
        struct test staying = stays_if_true ? test_of(block->last) : test_negate(test_of(block->last));
        struct counted_loop candidate;
        if (match_counter(loop, staying, freedom, &candidate) ||
            match_counter(loop, test_swap(staying), freedom, &candidate)) {
            *counted = candidate;
            counted->test = block->last;
            counted->past = past;
            found = true;
        }
    }
    return found;
}

enum job_condition counter_condition(const struct counted_loop *counted)
{
    return counted->step > 0 ? (counted->inclusive ? JOB_LE : JOB_LT) : (counted->inclusive ? JOB_GE : JOB_GT);
}

static bool may_add(struct range range, int32_t addend, struct range all)
{
    return addend > 0 ? range.high <= all.high - addend : range.low >= all.low - addend;
}

bool counter_cannot_wrap(const struct counted_loop *counted)
{
    struct range all = range_of_type(counted->counter->type);
    if (counted->stride)
        return false;
    /* Where only the next value is tested, the first one is stepped unseen. */
    if (counted->tests_next && !may_add(counted->start->range, counted->step, all))
        return false;
    return may_add(counted->limit->range, counted->step - (counted->inclusive ? 0 : counted->step > 0 ? 1 : -1), all);
}

bool counters_keep_ranges(const struct loop *loop, const struct counted_loop *counted)
{
    FOR_EACH_PHI(phi, loop->header)
        if (phi->flags & NODE_BOUND_LATE ||
            (phi != counted->counter && loop_step(phi) && !range_within(range_of_type(phi->type), phi->range)))
            return false;
    struct range known = counted->counter->range;
    struct range reach =
        range_meet(range_shifted(counted->limit->range, counted->step), range_of_type(counted->counter->type));
    return counted->step > 0 ? reach.high <= known.high : reach.low >= known.low;
}

static enum variation variation_of(const struct loop *loop, struct node *node, int depth)
{
    node = node_current(node);
    if (!loop_defines(loop, node))
        return VARIES_NEVER;
    if (node->block == loop->header && (loop_step(node) || stride_of(loop, node)))
        return VARIES_BY_STEPS;
    if (depth == MAX_DEPTH || !(node_is_pure(node) || node->operation == JOB_BRANCH))
        return VARIES_WITH_DATA;
    enum variation most = VARIES_NEVER;
    for (uint32_t index = 0; index < node->input_count; index++) {
        enum variation variation = variation_of(loop, node->inputs[index], depth + 1);
        most = variation > most ? variation : most;
    }
    return most;
}

enum variation loop_variation(const struct loop *loop, struct node *node) { return variation_of(loop, node, 0); }

enum variation loop_control(const struct loop *loop, const struct block *block)
{
    enum variation least = VARIES_WITH_DATA;
    while (!block_dominates(block, loop_latch(loop))) {
        block = block->dominator;
        enum variation variation =
            block->last->operation == JOB_BRANCH ? loop_variation(loop, block->last) : VARIES_WITH_DATA;
        least = variation < least ? variation : least;
    }
    return least;
}

struct node *loop_running_extreme(const struct loop *loop, const struct node *node)
{
    for (uint32_t side = 0; (node->operation == JOB_MIN || node->operation == JOB_MAX) && side < 2; side++) {
        struct node *phi = node_current(node->inputs[side]);
        if (phi->operation == JOB_PHI && phi->block == loop->header && node_current(phi->inputs[1]) == node)
            return phi;
    }
    return NULL;
}

static bool access_suits_vectors(const struct loop *loop, const struct node *access)
{
    /* There is no masked store of fewer than four bytes. */
    bool is_maskable = access->detail >= JOB_I32 || block_dominates(access->block, loop_latch(loop));
    return alias_is_array(access->index) && access->detail != JOB_REF32 && access->inputs[1] &&
           loop_variation(loop, access->inputs[1]) == VARIES_BY_STEPS && is_maskable;
}

/* Marks what depends on a value that is carried from one iteration to the next, other than a counter. */
static bool suits_vectors(const struct loop *loop, struct node *node, uint32_t round)
{
    bool is_carried = node->operation == JOB_PHI && node->block == loop->header && !loop_step(node);
    if (is_carried || node_uses_marked(node, round))
        node->visit = round;
    switch (node->operation) {
    case JOB_LOAD:
    case JOB_STORE: return node->visit != round && access_suits_vectors(loop, node);
    case JOB_SELECT:
    case JOB_BRANCH:
        return node_current(node->inputs[0])->visit != round && node_current(node->inputs[1])->visit != round;
    case JOB_MIN:
    case JOB_MAX: return node->visit != round || node_is_integer(node) || loop_running_extreme(loop, node);
    case JOB_ADD:
    case JOB_SUB:
    case JOB_AND:
    case JOB_OR:
    case JOB_XOR:
    case JOB_PHI:
    case JOB_JUMP:
    case IR_ANCHOR: return true;
    case JOB_CALL_LEAF: return false;
    default: return node_is_pure(node) && node->visit != round;
    }
}

bool loop_suits_vectors(struct graph *graph, const struct loop *loop)
{
    uint32_t round = ++graph->visit;
    struct counted_loop counted;
    if (loop->has_inner || !loop_find_counter(loop, COUNTER_PLAIN, &counted))
        return false;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        FOR_EACH_BLOCK(successor, block->successors, block->successor_count)
            if (!loop_contains(loop, successor) && block->last != counted.test)
                return false;
        FOR_EACH_NODE(node, block)
            if (!suits_vectors(loop, node, round))
                return false;
    }
    return true;
}

bool loop_guess_failed(const struct loop_plan *plan, enum exit_reason reason)
{
    return exit_history_has(plan->entry->state->scope->code, plan->entry->state->bci, reason);
}

struct node *loop_guard_entry(const struct loop_plan *plan, struct test test, enum exit_reason reason)
{
    graph_move_before(plan->graph, loop_preheader(plan->loop)->last);
    return graph_guard_like(plan->graph, test, reason, plan->entry);
}
