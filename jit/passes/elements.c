#include "jit/passes/elements.h"

enum { MAX_DEPTH = 4 };

static bool add_term(const struct loop *loop, struct node *term, int depth, struct element *element)
{
    term = node_current(term);
    if (node_is_constant(term)) {
        element->constant += (int32_t)term->number;
        return true;
    }
    bool varies = loop_defines(loop, term);
    if (term->operation == JOB_ADD && depth < MAX_DEPTH && (varies || node_is_constant(node_current(term->inputs[1]))))
        return add_term(loop, term->inputs[0], depth + 1, element) &&
               add_term(loop, term->inputs[1], depth + 1, element);
    struct node **part = varies ? &element->counter : &element->invariant;
    if (*part || term->type != JOB_INT || (varies && (term->block != loop->header || !loop_step(term))))
        return false;
    *part = term;
    return true;
}

static bool is_into_invariant_array(const struct loop *loop, const struct node *access)
{
    return (access->operation == JOB_LOAD || access->operation == JOB_STORE) && alias_is_array(access->index) &&
           !(access->flags & JOB_VOLATILE) && access->inputs[0]->type == JOB_REF &&
           !loop_defines(loop, node_origin(access->inputs[0]));
}

bool element_of(const struct loop *loop, const struct node *access, struct element *element)
{
    if (!is_into_invariant_array(loop, access) || access->flags & NODE_MISMATCHED ||
        !node_current(access->inputs[0])->ref.non_null)
        return false;
    int64_t offset_bytes = access->number - ARRAY_DATA_OFFSET, size_bytes = 1 << memory_shift(access->detail);
    *element = (struct element){.constant = (int32_t)(offset_bytes / size_bytes)};
    struct node *index = access->inputs[1];
    return offset_bytes % size_bytes == 0 && (!index || (index->type == JOB_INT && add_term(loop, index, 0, element)));
}

/* Whether the moving element is the loop's counter, which starts beyond the fixed one and moves away from it. */
static bool moves_away(const struct loop *loop, struct element moving, struct element fixed)
{
    struct counted_loop counted;
    struct element start = {0};
    if (fixed.counter || moving.invariant || moving.constant || !loop_find_counter(loop, COUNTER_PLAIN, &counted) ||
        counted.counter != moving.counter || !counter_cannot_wrap(&counted) ||
        !add_term(loop, counted.start, 0, &start) || start.invariant != fixed.invariant)
        return false;
    return counted.step > 0 ? start.constant > fixed.constant : start.constant < fixed.constant;
}

/* Whether the moving element is the loop's counter, and the fixed one is the limit that it never reaches. */
static bool stops_short(const struct loop *loop, const struct node *moving, const struct node *fixed)
{
    struct counted_loop counted;
    return loop_find_counter(loop, COUNTER_PLAIN, &counted) && !counted.inclusive && !counted.tests_next &&
           node_current(moving->inputs[1]) == counted.counter && node_current(fixed->inputs[1]) == counted.limit &&
           moving->number == fixed->number && block_dominates(counted.past, moving->block);
}

enum overlap element_overlap(const struct loop *loop, const struct node *access, const struct node *load)
{
    struct element other, read;
    if (!is_into_invariant_array(loop, access))
        return OVERLAP_UNKNOWN;
    if (access->index != load->index || !same_base(access, load))
        return OVERLAP_NONE;
    if (!element_of(loop, access, &other) || !element_of(loop, load, &read))
        return OVERLAP_UNKNOWN;
    if (other.counter != read.counter || other.invariant != read.invariant)
        return stops_short(loop, access, load) || moves_away(loop, other, read) ? OVERLAP_NONE : OVERLAP_UNKNOWN;
    int32_t distance = other.constant - read.constant;
    return !distance ? OVERLAP_SAME : read.counter && distance == loop_step(read.counter) ? OVERLAP_NEXT : OVERLAP_NONE;
}

static bool may_write(const struct node *node, const struct node *load) { return writes_affect(writes_of(node), load); }

unsigned loop_overlaps(const struct loop_plan *plan, const struct node *load)
{
    struct element element;
    if (!plan->separates_arrays || !element_of(plan->loop, load, &element))
        return OVERLAP_UNKNOWN;
    unsigned overlaps = OVERLAP_NONE;
    for (uint32_t index = 0; index < plan->array_writer_count; index++)
        if (may_write(plan->array_writers[index], load))
            overlaps |= element_overlap(plan->loop, plan->array_writers[index], load);
    return overlaps;
}

void loop_guard_apart(const struct loop_plan *plan, const struct node *load)
{
    struct graph *graph = plan->graph;
    struct element read, written;
    element_of(plan->loop, load, &read);
    graph_move_before(graph, loop_preheader(plan->loop)->last);
    for (uint32_t index = 0; index < plan->array_writer_count; index++) {
        const struct node *store = plan->array_writers[index];
        if (!may_write(store, load))
            continue;
        if (!same_base(store, load)) {
            struct test differ = {JOB_NE, node_origin(store->inputs[0]), node_origin(load->inputs[0]), false};
            loop_guard_entry(plan, differ, EXIT_OVERLAP);
        } else if (element_of(plan->loop, store, &written) && written.counter != read.counter &&
                   !stops_short(plan->loop, store, load)) {
            /* The start may have wrapped. */
            struct node *fixed = load->inputs[1] ? node_current(load->inputs[1]) : graph_int(graph, read.constant);
            struct test beyond = {loop_step(written.counter) > 0 ? JOB_GT : JOB_LT,
                                  node_current(written.counter->inputs[0]), fixed, false};
            loop_guard_entry(plan, beyond, EXIT_OVERLAP);
        }
    }
}
