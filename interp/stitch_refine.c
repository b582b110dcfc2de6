/* Copying small callees into a plan, and leaving out null checks.
 *
 * A copied callee has no frame, so it can neither stop nor throw: wherever it would give up, the interpreter makes the
 * outermost call afresh. Hence it must not write its arguments, and must not give up once it has stored to the heap.
 * Its other registers are where its frame would have been. */
#include "interp/class_table.h"
#include "interp/stitch_plan.h"
#include "runtime/base/containers.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/intrinsics.h"

enum {
    LARGEST_CALLEE_BYTES = 512,
    MOST_COPIED_STEPS = 28,
    DEEPEST_COPY = 4,
    RARE_EDGE_SHARE = 32, /* an edge taken less often than one time in this many is left to the interpreter */
    REMEMBERED_OBJECTS = 4,
    NO_STEP = UINT32_MAX,
};

/* One method, or one call of a callee, whose steps are being added. */
struct scope {
    const struct scope *caller;
    const struct method *method;
    uint16_t arguments[CALL_OPERANDS], base, result;
    uint16_t receiver; /* a register that is never null; or NO_REGISTER */
    unsigned depth;
};

struct refiner {
    struct step *steps;
    uint16_t checked[REMEMBERED_OBJECTS]; /* registers that are not null since the last label; or NO_REGISTER */
    unsigned next_checked;

    /* Of the outermost call being copied. */
    uint32_t call;
    bool has_stored;
};

static bool is_among(enum operation operation, enum operation first, enum operation last)
{
    return operation >= first && operation <= last;
}

static bool stores_to_heap(enum operation operation)
{
    return is_among(operation, DO_ARRAY_STORE_8, DO_ARRAY_STORE_REF_K) ||
           is_among(operation, DO_PUT_FIELD_BOOLEAN, DO_PUT_VOLATILE_STATIC_REF) ||
           is_among(operation, DO_SETTER_BOOLEAN, DO_SETTER_REF_IF_USUAL);
}

static bool writes_register(const struct step *step)
{
    return step_template(step)->names_a && !stores_to_heap(step->stitched_as);
}

/* Null checks. */

static void forget_checks(struct refiner *refiner) { memset(refiner->checked, 0xFF, sizeof refiner->checked); }
static void remember_check(struct refiner *refiner, uint16_t object)
{
    refiner->checked[refiner->next_checked++ % REMEMBERED_OBJECTS] = object;
}

static bool is_known_object(const struct refiner *refiner, const struct scope *scope, uint16_t object)
{
    for (; scope; scope = scope->caller)
        if (scope->receiver == object)
            return true;
    for (unsigned i = 0; i < REMEMBERED_OBJECTS; i++)
        if (refiner->checked[i] == object)
            return true;
    return false;
}

static bool checks_null(const struct step *step)
{
    const struct template *variants = templates[step->stitched_as];
    unsigned without_check = variants[step->variant | VARIANT_NOT_NULL].piece_count;
    return without_check && without_check < variants[step->variant].piece_count;
}

static struct step *add_step(struct refiner *refiner, const struct scope *scope, struct step step)
{
    if (step.is_label || !step.is_stitched)
        forget_checks(refiner);
    if (step.is_stitched && checks_null(&step)) {
        if (is_known_object(refiner, scope, step.registers[STEP_B]))
            step.variant |= VARIANT_NOT_NULL;
        else
            remember_check(refiner, step.registers[STEP_B]);
    }
    for (unsigned i = 0; i < REMEMBERED_OBJECTS; i++)
        if (refiner->checked[i] == step.registers[STEP_A] && writes_register(&step))
            refiner->checked[i] = NO_REGISTER;
    if (step.is_stitched && is_among(step.stitched_as, DO_NEW, DO_NEW_ARRAY))
        remember_check(refiner, step.registers[STEP_A]);
    step.redone = scope->caller ? refiner->call : (uint32_t)arrlen(refiner->steps);
    arrput(refiner->steps, step);
    return &arrlast(refiner->steps);
}

static uint16_t lasting_receiver(const struct code *code)
{
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci))
        if (opcode_has(bytecode_opcode(code->bytes, bci), BC_STORES) && bytecode_local(code->bytes, bci) == 0)
            return NO_REGISTER;
    return method_is_static(code->method) ? NO_REGISTER : 0;
}

/* Callees. */

static uint16_t outer_register(const struct scope *scope, uint16_t own)
{
    bool is_operand = scope->caller && own < CALL_OPERANDS && own < scope->method->argument_count;
    return is_operand ? scope->arguments[own] : (uint16_t)(scope->base + own);
}

static void place_registers(struct step *step, const struct scope *scope)
{
    const uint16_t own[STEP_OPERANDS] = {step->op->a, step->op->b, step->op->c, step->op->d, step->op->e};
    for (unsigned i = 0; i < STEP_OPERANDS; i++)
        step->registers[i] = outer_register(scope, own[i]);
}

static bool needs_no_frame(enum operation operation)
{
    return is_among(operation, DO_MOVE, DO_GOTO) || is_among(operation, DO_ARRAY_LOAD_BYTE, DO_NEW_ARRAY) ||
           is_among(operation, DO_CHECKCAST_PRIMARY, DO_WATCH_NULL) ||
           is_among(operation, DO_GETTER_BYTE, DO_OBJECT_CONSTRUCTOR) ||
           is_among(operation, DO_GET_CLASS, DO_SQUARE_ROOT);
}

static bool has_one_callee(enum operation operation)
{
    return is_among(operation, DO_CALL_STATIC_0, DO_CALL_VIRTUAL_4);
}

static bool add_copied_step(struct refiner *refiner, const struct scope *scope, struct step step)
{
    const struct template *template = step_template(add_step(refiner, scope, step));
    bool may_give_up =
        template->exits || (operation_is_branch(step.stitched_as) && step.edge_seen[0] != step.edge_seen[1]);
    if (!template->piece_count || (may_give_up && refiner->has_stored) ||
        arrlen(refiner->steps) - refiner->call > MOST_COPIED_STEPS)
        return false;
    refiner->has_stored |= stores_to_heap(step.stitched_as);
    return true;
}

/* The jump's target is left as NO_STEP, for the end of the callee. */
static bool add_return(struct refiner *refiner, const struct scope *scope, struct step step, bool is_last)
{
    step.stitched_as = scope->method->result_type == 'V' ? DO_EMPTY_STATIC
                       : step.operation == DO_RETURN     ? DO_MOVE
                       : step.operation == DO_RETURN_K   ? DO_CONSTANT_SHORT
                                                         : DO_I2Z;
    step.registers[STEP_A] = scope->result;
    struct step jump = {.op = step.op, .stitched_as = DO_GOTO, .is_stitched = true, .target = NO_STEP};
    return add_copied_step(refiner, scope, step) && (is_last || add_copied_step(refiner, scope, jump));
}

/* Marks the steps on a callee's usual paths, and gives the last; or NULL if one of them jumps back. */
static const struct step *find_usual_paths(struct step *steps)
{
    const struct step *last = NULL;
    steps->is_stitched = true;
    for (struct step *step = steps; step < steps + arrlen(steps); step++) {
        if (!step->is_stitched)
            continue;
        last = step;
        bool jumps = step->operation == DO_GOTO;
        bool continues = !jumps && !is_among(step->operation, DO_RETURN, DO_RETURN_BOOLEAN);
        if (operation_is_branch(step->operation)) {
            uint32_t taken = edge_count(step->op->edge_counts[EDGE_TAKEN]);
            uint32_t not_taken = edge_count(step->op->edge_counts[EDGE_NOT_TAKEN]);
            jumps = step->edge_seen[EDGE_TAKEN] = taken > not_taken / RARE_EDGE_SHARE;
            continues = step->edge_seen[EDGE_NOT_TAKEN] = not_taken > taken / RARE_EDGE_SHARE;
            if (!jumps && !continues)
                return NULL;
        } else if (continues && step->operation != DO_COUNTED_CALL && !needs_no_frame(step->operation) &&
                   !has_one_callee(step->operation)) {
            return NULL;
        }
        if (jumps && step->op->jump <= 0)
            return NULL;
        if (jumps) {
            struct step *target = step_of(steps, op_at(step->op, step->op->jump));
            target->is_stitched = target->is_label = true;
            step->target = (uint32_t)(target - steps);
        }
        if (continues)
            step[1].is_stitched = true;
    }
    return last;
}

static bool copy_call(struct refiner *refiner, const struct scope *scope, struct step call);

static bool copy_step(struct refiner *refiner, const struct scope *scope, struct step step, bool is_last)
{
    if (step.operation == DO_COUNTED_CALL)
        return true;
    if (is_among(step.operation, DO_RETURN, DO_RETURN_BOOLEAN))
        return add_return(refiner, scope, step, is_last);
    if (writes_register(&step) && step.op->a < scope->method->argument_count)
        return false;
    return has_one_callee(step.operation) ? copy_call(refiner, scope, step) : add_copied_step(refiner, scope, step);
}

static bool copy_steps(struct refiner *refiner, const struct scope *scope, struct step *steps)
{
    const struct step *last = find_usual_paths(steps);
    uint32_t first = (uint32_t)arrlen(refiner->steps);
    for (struct step *step = steps; last && step <= last; step++) {
        step->start = (uint32_t)arrlen(refiner->steps);
        place_registers(step, scope);
        if (step->is_stitched && !copy_step(refiner, scope, *step, step == last))
            return false;
    }
    for (const struct step *step = steps; last && step <= last; step++)
        if (step->is_stitched && step->target)
            refiner->steps[step->start].target = steps[step->target].start;

    /* Every return but the last jumps to a step that does nothing. */
    bool has_join = false;
    for (struct step *step = refiner->steps + first; step < refiner->steps + arrlen(refiner->steps); step++) {
        has_join |= step->target == NO_STEP;
        if (step->target == NO_STEP)
            step->target = (uint32_t)arrlen(refiner->steps);
    }
    struct step join = {.op = steps->op, .stitched_as = DO_EMPTY_STATIC, .is_stitched = true, .is_label = true};
    return last && (!has_join || add_copied_step(refiner, scope, join));
}

static const struct translation *small_callee(const struct step *call, const struct scope *scope)
{
    low_t met = load_acquire(&call->op->x), callee = load_acquire(&call->op->y);
    if (!callee || (call->operation >= DO_CALL_VIRTUAL_1 && (!met || met & CLASS_TABLE_TAG)) ||
        scope->depth == DEEPEST_COPY)
        return NULL;
    const struct method *method = callee_method(callee);
    if (!method->code || method_base_entry(method) != STUB_ENTRY(STUB_INTERPRETER))
        return NULL;
    const struct translation *translation = low_address(load_acquire(&method->code->translation));
    bool is_small = translation && translation->op_bytes <= LARGEST_CALLEE_BYTES &&
                    ((uint32_t)scope->base + call->op->base) * sizeof(union value) + translation->frame_bytes <=
                        LARGEST_CACHED_FRAME_BYTES;
    return is_small ? translation : NULL;
}

/* The call itself becomes the check of its receiver. */
static bool copy_call(struct refiner *refiner, const struct scope *scope, struct step call)
{
    const struct translation *translation = small_callee(&call, scope);
    if (!translation)
        return false;
    const struct method *method = translation_code(translation)->method;
    struct scope callee = {.caller = scope,
                           .method = method,
                           .base = (uint16_t)(scope->base + call.op->base),
                           .result = call.registers[STEP_A],
                           .receiver = method_is_static(method) ? NO_REGISTER : call.registers[STEP_B],
                           .depth = scope->depth + 1};
    memcpy(callee.arguments, &call.registers[STEP_B], sizeof callee.arguments);
    call.variant = VARIANT_PLAIN;
    call.stitched_as = call.operation >= DO_CALL_VIRTUAL_1   ? DO_EMPTY_METHOD_IF_USUAL
                       : call.operation >= DO_CALL_SPECIAL_1 ? DO_EMPTY_METHOD
                                                             : DO_EMPTY_STATIC;
    struct step *steps = list_steps(translation);
    bool is_copied = add_copied_step(refiner, scope, call) && copy_steps(refiner, &callee, steps);
    arrfree(steps);
    return is_copied;
}

static bool try_copying(struct refiner *refiner, const struct scope *scope, struct step call)
{
    refiner->call = (uint32_t)arrlen(refiner->steps);
    refiner->has_stored = false;
    struct refiner before = *refiner;
    if (copy_call(refiner, scope, call)) {
        /* The interpreter may have made the call instead, and checked other things. */
        forget_checks(refiner);
        return true;
    }
    before.steps = refiner->steps;
    *refiner = before;
    arrsetlen(refiner->steps, refiner->call);
    return false;
}

struct step *stitch_refine(const struct translation *translation, struct step *plan)
{
    const struct code *code = translation_code(translation);
    struct scope scope = {.method = code->method, .receiver = lasting_receiver(code)};
    struct refiner refiner = {0};
    arrsetcap(refiner.steps, arrlenu(plan) + MOST_COPIED_STEPS);
    for (struct step *step = plan; step < plan + arrlen(plan); step++) {
        step->start = (uint32_t)arrlen(refiner.steps);
        if (step->is_stitched)
            place_registers(step, &scope);
        if (!step->is_stitched || !has_one_callee(step->operation) || !try_copying(&refiner, &scope, *step))
            add_step(&refiner, &scope, *step);
    }
    for (const struct step *step = plan; step < plan + arrlen(plan); step++)
        refiner.steps[step->start].target = plan[step->target].start;
    arrfree(plan);
    return refiner.steps;
}
