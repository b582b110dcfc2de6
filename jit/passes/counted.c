#include "jit/passes/counted.h"

enum { MAX_STEP = 1 << 16, MAX_DEPTH = 4 };

struct node *loop_entry(const struct loop *loop)
{
    struct node *node = loop_preheader(loop)->last;
    while (node->operation != IR_LOOP_ENTRY)
        node = node->previous;
    return node;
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

/* staying is what holds while the loop goes on. */
static bool match_counter(const struct loop *loop, struct test staying, bool any_limit, struct counted_loop *counted)
{
    struct node *tested = node_current(staying.left), *limit = node_current(staying.right);
    struct node *counter = tested->operation == JOB_ADD ? node_current(tested->inputs[0]) : tested;
    int32_t step = counter->block == loop->header ? loop_step(counter) : 0;
    if (!step || (tested != counter && tested != node_current(counter->inputs[1])) ||
        (!any_limit && loop_defines(loop, limit)))
        return false;
    enum job_condition strict = step > 0 ? JOB_LT : JOB_GT, inclusive = step > 0 ? JOB_LE : JOB_GE;
    *counted = (struct counted_loop){.counter = counter,
                                     .next = node_current(counter->inputs[1]),
                                     .start = node_current(counter->inputs[0]),
                                     .limit = limit,
                                     .step = step,
                                     .inclusive = staying.condition == inclusive,
                                     .tests_next = tested != counter};
    return staying.condition == strict || staying.condition == inclusive;
}

bool loop_find_counter(const struct loop *loop, bool any_limit, struct counted_loop *counted)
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
        if (match_counter(loop, staying, any_limit, &candidate) ||
            match_counter(loop, test_swap(staying), any_limit, &candidate)) {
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
    /* Where only the next value is tested, the first one is stepped unseen. */
    if (counted->tests_next && !may_add(counted->start->range, counted->step, all))
        return false;
    return may_add(counted->limit->range, counted->step - (counted->inclusive ? 0 : counted->step > 0 ? 1 : -1), all);
}

static enum variation variation_of(const struct loop *loop, struct node *node, int depth)
{
    node = node_current(node);
    if (!loop_defines(loop, node))
        return VARIES_NEVER;
    if (node->block == loop->header && loop_step(node))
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

bool loop_guess_failed(const struct loop_plan *plan, enum exit_reason reason)
{
    return exit_history_has(plan->entry->state->scope->code, plan->entry->state->bci, reason);
}

struct node *loop_guard_entry(const struct loop_plan *plan, struct test test, enum exit_reason reason)
{
    graph_move_before(plan->graph, loop_preheader(plan->loop)->last);
    return graph_guard_like(plan->graph, test, reason, plan->entry);
}
