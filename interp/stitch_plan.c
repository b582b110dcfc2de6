#include "interp/stitch_plan.h"

#include "interp/class_table.h"
#include "runtime/base/containers.h"

/* Handlers are aligned, and lie within one small file's code. */
enum { HANDLER_ALIGNMENT = 16, HANDLER_TABLE_SIZE = 4096 };
_Static_assert(OPERATION_COUNT < HANDLER_TABLE_SIZE / 2, "the table of handlers needs free slots");

/* OPERATION_COUNT if the handler is not one of the interpreter's. */
static enum operation operation_with_handler(int32_t handler)
{
    static uint16_t table[HANDLER_TABLE_SIZE]; /* open addressing; one more than the operation */
    static bool is_filled;
    for (enum operation operation = 0; !is_filled && operation < OPERATION_COUNT; operation++) {
        uint32_t probe = (uint32_t)handler_of(operation) / HANDLER_ALIGNMENT;
        while (table[probe % HANDLER_TABLE_SIZE])
            probe++;
        table[probe % HANDLER_TABLE_SIZE] = (uint16_t)(operation + 1);
    }
    is_filled = true;
    for (uint32_t probe = (uint32_t)handler / HANDLER_ALIGNMENT; table[probe % HANDLER_TABLE_SIZE]; probe++)
        if (handler_of(table[probe % HANDLER_TABLE_SIZE] - 1U) == handler)
            return table[probe % HANDLER_TABLE_SIZE] - 1U;
    return OPERATION_COUNT;
}

static bool is_switch(enum operation operation) { return operation == DO_TABLESWITCH || operation == DO_LOOKUPSWITCH; }

static bool always_jumps(enum operation operation)
{
    return operation == DO_GOTO || operation == DO_LOOP || operation == DO_COUNTED_LOOP;
}

static bool may_continue(enum operation operation)
{
    bool is_unlinked = operation >= DO_LINK_FIELD && operation <= DO_LINK_CALL;
    bool leaves = (operation >= DO_RET && operation <= DO_RETURN_BOOLEAN) || operation == DO_ATHROW;
    return !is_unlinked && !leaves && !always_jumps(operation) && !is_switch(operation);
}

struct step *list_steps(const struct translation *translation)
{
    struct step *steps = NULL;
    arrsetcap(steps, translation->op_bytes / 8);
    const struct redirection *earlier = stitch_redirections(translation), *end = earlier + arrlen(earlier);
    for (uint32_t offset = 0; offset < translation->op_bytes;) {
        struct op *op = translation_op(translation, offset);
        enum operation operation = operation_with_handler(load_acquire(&op->handler));
        while (earlier < end && earlier->op < op)
            earlier++;
        if (operation == OPERATION_COUNT) {
            assert(earlier < end && earlier->op == op);
            operation = earlier->operation;
        }
        arrput(steps, ((struct step){.op = op, .operation = (uint16_t)operation, .stitched_as = (uint16_t)operation}));
        offset += operation_sizes[operation];
        if (is_switch(operation))
            offset += (op->y + 1) * (uint32_t)sizeof(struct switch_case);
    }
    return steps;
}

static int compare_step(const void *op, const void *step)
{
    return (int)((const char *)op - (const char *)((const struct step *)step)->op);
}

struct step *step_of(struct step *steps, const struct op *op)
{
    return bsearch(op, steps, arrlenu(steps), sizeof *steps, compare_step);
}

static void note_run(struct step *step, struct step ***work)
{
    if (!step->has_run)
        arrput(*work, step);
    step->has_run = true;
}

/* The interpreter may arrive at any label, from a path that is not stitched. */
static uint32_t mark_label(struct step *steps, const struct op *op, bool has_run, struct step ***work)
{
    struct step *label = step_of(steps, op);
    label->is_label = true;
    if (has_run)
        note_run(label, work);
    return (uint32_t)(label - steps);
}

/* What the profile itself shows to have run. */
static void read_profile(struct step *steps, struct step *step, struct step ***work)
{
    const struct op *op = step->op;
    if (operation_is_branch(step->operation)) {
        step->edge_seen[EDGE_TAKEN] = op->edge_counts[EDGE_TAKEN];
        step->edge_seen[EDGE_NOT_TAKEN] = op->edge_counts[EDGE_NOT_TAKEN];
        step->target = mark_label(steps, op_at(op, op->jump), step->edge_seen[EDGE_TAKEN], work);
        if (step->edge_seen[EDGE_TAKEN] || step->edge_seen[EDGE_NOT_TAKEN])
            note_run(step, work);
    } else if (always_jumps(step->operation)) {
        step->target = mark_label(steps, op_at(op, op->jump), false, work);
    } else if (is_switch(step->operation)) {
        for (const struct switch_case *row = switch_cases(op); row <= switch_cases(op) + op->y; row++)
            mark_label(steps, op_at(op, row->jump), row->count, work);
    }
}

static void find_paths(const struct translation *translation, struct step *steps, const struct op *counter)
{
    struct step **work = NULL;
    mark_label(steps, steps->op, true, &work);
    note_run(step_of(steps, counter), &work);
    bool may_land = translation->has_subroutines || ((const struct notes *)low_address(translation->notes))->exceptions;
    for (unsigned i = 0; i < translation->landing_count; i++)
        mark_label(steps, translation_op(translation, translation_landings(translation)[i].offset), may_land, &work);
    for (struct step *step = steps; step < steps + arrlen(steps); step++)
        read_profile(steps, step, &work);

    while (arrlen(work)) {
        struct step *step = arrpop(work);
        if (always_jumps(step->operation))
            note_run(&steps[step->target], &work);
        else if (operation_is_branch(step->operation) ? step->edge_seen[EDGE_NOT_TAKEN] : may_continue(step->operation))
            note_run(step + 1, &work);
    }
    arrfree(work);
}

/* Whether most of a call's callees are called through their entries, and all of those with registers alone. */
static bool mostly_calls_entries(const struct step *step)
{
    struct class_row one;
    struct class_rows callees = class_table_rows(step->op, true, &one);
    int64_t balance = 0;
    for (const struct class_row *row = callees.rows; row < callees.rows + callees.count; row++) {
        low_t callee = load_acquire(&row->callee);
        if (callee && callee_method(callee)->argument_count > ENTRY_REGISTER_ARGUMENTS)
            return false;
        if (callee)
            balance += callee_of(callee_method(callee)) & CALLEE_IS_METHOD ? row->count : -(int64_t)row->count;
    }
    return balance > 0;
}

/* Whether the interpreter often goes on to the next operation: after a return, or after a countdown. */
static bool hands_over(const struct step *step)
{
    enum operation operation = step->operation;
    return !step->is_stitched || operation == DO_COUNTED_CALL || operation_sizes[operation] == CALL_BYTES;
}

struct step *stitch_plan(const struct translation *translation, const struct op *counter)
{
    struct step *steps = list_steps(translation);
    find_paths(translation, steps, counter);
    for (struct step *step = steps; step < steps + arrlen(steps); step++) {
        if (step->has_run && templates[step->operation][VARIANT_TO_ENTRY].piece_count && mostly_calls_entries(step))
            step->variant = VARIANT_TO_ENTRY;
        step->is_stitched = step->has_run && step_template(step)->piece_count;
        step->is_entry = step->is_label || hands_over(step - 1);
    }
    return stitch_refine(translation, steps);
}
