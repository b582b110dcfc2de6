/* Whatever leaves the body's own code: calls, slow paths and exits. */
#include "jit/gcc/emit.h"

#include "jit/gcc/object.h"
#include "jit/ir/exit_history.h"
#include "runtime/model/entry.h"
#include "runtime/model/klass.h"

#include <stdio.h>

/* A trap statement prints "#trap PLAN JUMP OPERAND...". JUMP is "-", or how assembly.c is to branch to it. */
static void emit_trap(struct emitter *e, struct asm_statement *statement, struct trap_plan plan, const char *test,
                      const char *jump)
{
    char operands[ASM_OPERANDS * 4 + 1] = "", *end = operands;
    for (unsigned i = 0; i < statement->output_count + statement->input_count; i++)
        end += sprintf(end, " %%%u", i);
    statement->is_volatile = statement->clobbers_memory = true;
    asm_emit(e, statement, "%s#trap %td %s%s", test, arrlen(e->maps->traps), jump, operands);
    arrput(e->maps->traps, plan);
}

void count_iteration(struct emitter *e)
{
    struct trap_plan plan = {.kind = TRAP_PROMOTE, .record = maps_entry_point(e->maps)};
    AUTO_FREE char *count = checked_format("subl $1, %zu(%%%%r15)\n", offsetof(struct thread, warm_turns_left));
    emit_trap(e, &(struct asm_statement){0}, plan, count, "js");
}

static void add_place(struct trap_plan *plan, uint32_t value, uint32_t operand, size_t frame_offset)
{
    arrput(plan->places, ((struct trap_place){value, operand, (uint32_t)frame_offset}));
}

void emit_slow_path(struct emitter *e, const struct job_instruction *instruction, enum trap_kind kind, rvalue first,
                    rvalue second, lvalue result)
{
    push_skipped_lock(e, instruction);
    struct whereabouts before = whereabouts_copy(e);
    struct trap_plan plan = {kind, store_roots(e, instruction), e->now.linked, NULL};
    struct asm_statement statement = {0};
    if (result)
        add_place(&plan, TRAP_RESULT, asm_output(&statement, "=r", result), JOB_NONE);
    add_place(&plan, TRAP_FRAME, asm_input(&statement, "m", read_of(e->frame)), 0);
    if (first)
        add_place(&plan, TRAP_FIRST, asm_input(&statement, "g", first), JOB_NONE);
    if (second)
        add_place(&plan, TRAP_SECOND, asm_input(&statement, "g", second), JOB_NONE);
    emit_trap(e, &statement, plan, "", "-");
    if (instruction->flags & JOB_PROPAGATES)
        propagate_exception(e);
    else if (e->raised)
        assign(e, e->raised, read_of(pending_exception(e)));

    uint32_t value = value_of(e, instruction);
    ref_set live = set_copy(&e->liveness, e->liveness.live_after[value]);
    if (e->liveness.members[value] != JOB_NONE)
        set_remove(live, e->liveness.members[value]);
    forget_loaded(e);
    conform(e, &before, live);
    e->now = before;
}

/* The statement may already have the operands of its test. */
static void emit_exit(struct emitter *e, const struct job_instruction *instruction, struct asm_statement *statement,
                      const char *test, const char *jump)
{
    bool at_word = instruction->operation == JOB_GUARD_WORD;
    struct trap_plan plan = {TRAP_EXIT, maps_state(e->maps, instruction->site),
                             exit_detail((uint32_t)instruction->number, e->now.linked, at_word,
                                         !at_word                             ? 0
                                         : instruction->number == EXIT_ALWAYS ? REPLACED_WORD
                                                                              : instruction->index),
                             NULL};
    uint32_t *values = state_values(e->job, instruction->site);
    uint32_t frame = JOB_NONE, operand_count = 0, spill_count = 0;
    for (ptrdiff_t i = 0; i < arrlen(values); i++) {
        uint32_t member = e->liveness.members[values[i]], number = maps_value(e->maps, values[i]);
        enum job_type type = e->job->instructions[values[i]].type;
        size_t offset = offsetof(struct compiled_frame, roots);
        if (member != JOB_NONE && set_has(e->now.stored, member)) {
            offset += e->liveness.slots[member] * sizeof(ref_t);
        } else if (operand_count++ < EXIT_OPERANDS) {
            const char *constraint = type == JOB_FLOAT || type == JOB_DOUBLE ? "xm" : "g";
            add_place(&plan, number, asm_input(statement, constraint, use_value(e, values[i])), JOB_NONE);
            continue;
        } else {
            offset += e->liveness.slot_count * sizeof(ref_t) + spill_count * sizeof(uint64_t);
            rvalue bits = cast(e, U64, to_bits(e, type, use_value(e, values[i])));
            assign(e, frame_element(e, e->frame_spills, spill_count++), bits);
        }
        if (frame == JOB_NONE)
            frame = asm_input(statement, "m", read_of(e->frame));
        add_place(&plan, number, frame, offset);
    }
    arrfree(values);
    emit_trap(e, statement, plan, test, jump);
}

static void emit_final_exit(struct emitter *e, const struct job_instruction *instruction)
{
    emit_exit(e, instruction, &(struct asm_statement){0}, "", "-");
    gcc_jit_block_add_eval(e->block, NULL, builtin(e, "__builtin_unreachable", 0, NULL));
    gcc_jit_block_end_with_return(e->block, NULL, constant(e, e->result, 0));
}

/* A guard that is one opaque statement costs GCC far less than a branch, but hides what it proves. */
static void emit_opaque_guard(struct emitter *e, const struct job_instruction *guard)
{
    const struct job_instruction *right = operand_of(e, guard, 1);
    char size = right->type == JOB_LONG ? 'q' : 'k', test[64], jump_name[8];
    struct asm_statement statement = {0};
    asm_input(&statement, "r", use_operand(e, guard, 0));
    if (right->operation == JOB_CONSTANT && !right->number) {
        snprintf(test, sizeof test, "test %%%c0, %%%c0\n", size, size);
    } else if (right->operation == JOB_BINDING && right->flags & JOB_IMMEDIATE) {
        snprintf(test, sizeof test, "cmp $binding%u, %%k0\n", right->index);
    } else {
        asm_input(&statement, size == 'q' ? "re" : "r", use_operand(e, guard, 1));
        if (right->operation == JOB_CONSTANT && size == 'k')
            statement.inputs[1].constraint = "i";
        snprintf(test, sizeof test, "cmp %%%c1, %%%c0\n", size, size);
    }
    snprintf(jump_name, sizeof jump_name, "j%s", condition_suffix(guard->detail ^ 1));
    emit_exit(e, guard, &statement, test, jump_name);
}

static void emit_guard(struct emitter *e, const struct job_instruction *guard)
{
    enum job_type type = operand_of(e, guard, 0)->type;
    if (e->job->tier == TIER_WARM && type != JOB_FLOAT && type != JOB_DOUBLE) {
        emit_opaque_guard(e, guard);
        return;
    }
    gcc_jit_block *after = begin_if(e, unary(e, GCC_JIT_UNARY_OP_LOGICAL_NEGATE, emit_condition(e, guard)), NEVER);
    emit_final_exit(e, guard);
    e->block = after;
}

/* The first argument is for the caller to fill in. */
static rvalue *call_arguments(struct emitter *e, const struct job_instruction *call, uint32_t first_operand)
{
    rvalue *arguments = NULL;
    arrput(arguments, NULL);
    for (uint32_t i = first_operand; i < call->operand_count; i++) {
        rvalue bits = to_bits(e, operand_of(e, call, i)->type, use_operand(e, call, i));
        arrput(arguments, bits);
    }
    return arguments;
}

static rvalue load_low(struct emitter *e, rvalue pointer, size_t offset)
{
    return hold(e, cast(e, U64, read_of(field_at(e, pointer, (int64_t)offset, U32, ALIAS_METASPACE))));
}

static void begin_call(struct emitter *e, const struct job_instruction *call)
{
    uint32_t point = store_roots(e, call);
    set_linked(e, true);
    assign(e, gcc_jit_lvalue_access_field(e->frame, NULL, e->frame_data), constant(e, U32, point));
}

static rvalue end_call(struct emitter *e, const struct job_instruction *call, rvalue bits)
{
    forget_loaded(e);
    if (call->flags & JOB_PROPAGATES)
        propagate_exception(e);
    return from_bits(e, call->type, bits);
}

static bool names_method(const struct job_instruction *call)
{
    return call->operation == JOB_CALL || call->operation == JOB_CALL_DISPATCH;
}

static rvalue called_method(struct emitter *e, const struct job_instruction *call)
{
    if (names_method(call))
        return use_unsigned(e, call, 0);
    /* The header may have been stored in this body, as another type; the allocation ended with a barrier. */
    rvalue klass = load_low(e, object_pointer(e, use_operand(e, call, 0)), offsetof(union object_header, klass));
    return load_low(e, klass, offsetof(struct klass, vtable) + call->index * sizeof(low_t));
}

/* Gives no entry for a method that is a binding. */
static struct callee find_callee(struct emitter *e, const struct job_instruction *call)
{
    if (call->operation == JOB_CALL_INTERFACE)
        return find_in_itable(e, call->index, use_operand(e, call, 0));
    rvalue method = called_method(e, call);
    if (call->operation == JOB_CALL_DISPATCH)
        return find_by_routine(e, method, use_operand(e, call, 1));
    const struct job_instruction *named = operand_of(e, call, 0);
    if (call->operation == JOB_CALL && named->operation == JOB_BINDING && named->flags & JOB_IMMEDIATE)
        return (struct callee){method, NULL};
    return (struct callee){method, load_low(e, method, offsetof(struct method, entry))};
}

/* Each call declares a function of its own, since the bodies of a batch give one binding different signatures. */
static rvalue call_binding(struct emitter *e, uint32_t binding, enum scalar result, size_t count, rvalue *arguments)
{
    static unsigned declared_count;
    gcc_jit_context *context = e->module->context;
    gcc_jit_param *parameters[count];
    for (size_t i = 0; i < count; i++)
        parameters[i] = gcc_jit_context_new_param(context, NULL, gcc_jit_rvalue_get_type(arguments[i]), "argument");
    AUTO_FREE char *name = checked_format(CALLEE_PREFIX "%u_%u", binding, declared_count++);
    gcc_jit_function *function = gcc_jit_context_new_function(
        context, NULL, GCC_JIT_FUNCTION_IMPORTED, e->module->types[result], name, (int)count, parameters, 0);
    return hold(e, gcc_jit_context_new_call(context, NULL, function, (int)count, arguments));
}

static rvalue emit_call(struct emitter *e, const struct job_instruction *call)
{
    rvalue *arguments = call_arguments(e, call, names_method(call));
    struct callee callee = find_callee(e, call);
    arguments[0] = callee.method;
    begin_call(e, call);
    enum scalar result = bits_scalar(call->type);
    rvalue bits = callee.entry ? call_pointer(e, callee.entry, result, arrlenu(arguments), arguments)
                               : call_binding(e, operand_of(e, call, 0)->index, result, arrlenu(arguments), arguments);
    arrfree(arguments);
    return end_call(e, call, bits);
}

static rvalue emit_native_call(struct emitter *e, const struct job_instruction *call)
{
    rvalue *words = call_arguments(e, call, 1);
    words[0] = use_unsigned(e, call, 0);
    begin_call(e, call);
    rvalue bits = call_native(e, call, words);
    arrfree(words);
    return end_call(e, call, bits);
}

static rvalue emit_leaf_call(struct emitter *e, const struct job_instruction *call)
{
    rvalue *arguments = call_arguments(e, call, 0);
    arguments[0] = constant(e, U64, 0);
    rvalue stub = constant(e, U64, STUB_ENTRY(STUB_FIRST_INTRINSIC + call->index));
    rvalue entry = read_of(field_at(e, stub, STUB_FUNCTION_OFFSET, U64, ALIAS_METASPACE));
    rvalue bits = call_pointer(e, entry, bits_scalar(call->type), arrlenu(arguments), arguments);
    arrfree(arguments);
    return from_bits(e, call->type, bits);
}

static rvalue emit_new_multi_array(struct emitter *e, const struct job_instruction *instruction)
{
    for (uint32_t i = 1; i < instruction->operand_count; i++)
        assign(e, frame_element(e, e->frame_spills, i - 1), cast(e, U64, use_operand(e, instruction, i)));
    rvalue arguments[] = {use_unsigned(e, instruction, 0), constant(e, U64, instruction->operand_count - 1),
                          bitcast(e, U64, gcc_jit_lvalue_get_address(frame_element(e, e->frame_spills, 0), NULL))};
    begin_call(e, instruction);
    return end_call(e, instruction, call_routine(e, ROUTINE_NEW_MULTI_ARRAY, U64, COUNT_OF(arguments), arguments));
}

/* The test is opaque, or GCC would move the load out of the loop. */
static void emit_poll(struct emitter *e, const struct job_instruction *instruction)
{
    lvalue wanted = new_local(e, BOOLEAN);
    struct asm_statement statement = {.is_volatile = true};
    asm_output(&statement, "=@ccnz", wanted);
    asm_emit(e, &statement, "cmpl $0, %zu(%%%%r15)", offsetof(struct thread, poll));
    gcc_jit_block *after = begin_if(e, read_of(wanted), NEVER);
    emit_slow_path(e, instruction, TRAP_POLL, NULL, NULL, NULL);
    end_if(e, after);
}

static void emit_initialize(struct emitter *e, const struct job_instruction *instruction)
{
    rvalue klass = hold(e, use_unsigned(e, instruction, 0));
    rvalue state = read_of(field_at(e, klass, offsetof(struct klass, state), U8, ALIAS_METASPACE));
    gcc_jit_block *after =
        begin_if(e, compare(e, GCC_JIT_COMPARISON_NE, state, constant(e, U8, CLASS_INITIALIZED)), NEVER);
    emit_slow_path(e, instruction, TRAP_INITIALIZE, klass, NULL, NULL);
    end_if(e, after);
    barrier(e);
}

static rvalue emit_new_exception(struct emitter *e, const struct job_instruction *instruction)
{
    static const uint8_t kinds[] = {[EXIT_NULL_CHECK] = TRAP_NULL_POINTER,
                                    [EXIT_RANGE_CHECK] = TRAP_BAD_INDEX,
                                    [EXIT_CAST] = TRAP_BAD_CAST,
                                    [EXIT_DIVISION] = TRAP_DIVISION_BY_ZERO};
    rvalue first = instruction->operand_count ? use_operand(e, instruction, 0) : NULL;
    rvalue second = instruction->operand_count ? use_operand(e, instruction, 1) : NULL;
    lvalue result = new_local(e, U64);
    emit_slow_path(e, instruction, kinds[instruction->number], first, second, result);
    return read_of(result);
}

/* Such an instruction throws only on its slow path, so GCC can take the test for that off the fast one. */
static bool is_tested_after_slow_path(const struct job_instruction *instruction)
{
    enum job_operation operation = instruction->operation;
    return (operation == JOB_NEW || operation == JOB_NEW_ARRAY || operation == JOB_POLL) &&
           instruction[1].operation == JOB_EXCEPTION;
}

rvalue emit_runtime(struct emitter *e, const struct job_instruction *instruction)
{
    lvalue raised = e->raised;
    e->raised = is_tested_after_slow_path(instruction) ? new_local(e, U32) : NULL;
    if (e->raised)
        assign(e, e->raised, constant(e, U32, 0));
    if (operation_calls(instruction->operation) || instruction->operation == JOB_CALL_LEAF)
        push_skipped_lock(e, instruction);
    switch (instruction->operation) {
    case JOB_IS_SUBTYPE: return emit_is_subtype(e, instruction);
    case JOB_CALL:
    case JOB_CALL_VIRTUAL:
    case JOB_CALL_DISPATCH:
    case JOB_CALL_INTERFACE: return emit_call(e, instruction);
    case JOB_CALL_NATIVE: return emit_native_call(e, instruction);
    case JOB_CALL_LEAF: return (instruction->detail ? emit_step : emit_leaf_call)(e, instruction);
    case JOB_NEW: return emit_new(e, instruction);
    case JOB_NEW_ARRAY: return emit_new_array(e, instruction);
    case JOB_NEW_MULTI_ARRAY: return emit_new_multi_array(e, instruction);
    case JOB_EXCEPTION: return cast(e, U64, read_of(raised ? raised : pending_exception(e)));
    case JOB_SET_EXCEPTION: assign(e, pending_exception(e), cast(e, U32, use_operand(e, instruction, 0))); break;
    case JOB_INITIALIZE: emit_initialize(e, instruction); break;
    case JOB_NEW_EXCEPTION: return emit_new_exception(e, instruction);
    case JOB_SKIPPED_LOCK: return cast(e, I32, read_of(e->skipped_lock));
    case JOB_MONITOR_ENTER: emit_monitor_enter(e, instruction); break;
    case JOB_MONITOR_EXIT: emit_monitor_exit(e, instruction); break;
    case JOB_POLL: emit_poll(e, instruction); break;
    case JOB_GUARD: emit_guard(e, instruction); break;
    case JOB_GUARD_WORD: emit_exit(e, instruction, &(struct asm_statement){0}, "", "word"); break;
    case JOB_EXIT: emit_final_exit(e, instruction); break;
    default: fatal("the worker cannot compile %s", job_operation_name(instruction->operation));
    }
    return NULL;
}
