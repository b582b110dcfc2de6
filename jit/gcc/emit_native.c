/* A call of a JNI function in line. It does what native_call() does when the method is bound, the thread's attention is
 * not wanted, the handles fit and any monitor is to be had at once, and leaves every other case to the method's
 * entry. */
#include "jit/gcc/emit.h"

#include "runtime/model/entry.h"

static rvalue is_zero(struct emitter *e, rvalue value)
{
    return unary(e, GCC_JIT_UNARY_OP_LOGICAL_NEGATE, is_nonzero(e, value));
}

static void continue_if(struct emitter *e, rvalue condition, gcc_jit_block *otherwise)
{
    gcc_jit_block *next = new_block(e);
    branch(e, unary(e, GCC_JIT_UNARY_OP_LOGICAL_NEGATE, condition), NEVER, otherwise, next);
    e->block = next;
}

static rvalue bound_function(struct emitter *e, rvalue method)
{
    rvalue binding = read_of(field_at(e, method, offsetof(struct method, native_binding), U32, ALIAS_METASPACE));
    rvalue offset = binary_constant(e, GCC_JIT_BINARY_OP_MULT, cast(e, U64, binding), sizeof *native_functions);
    return hold(e, read_of(memory_at(e, constant(e, U64, NATIVE_FUNCTIONS_START), offset, U64, ALIAS_METASPACE)));
}

static rvalue handle_at(struct emitter *e, rvalue handles, unsigned index)
{
    return binary_constant(e, GCC_JIT_BINARY_OP_PLUS, handles, (int64_t)(index * sizeof(ref_t)));
}

static lvalue handle_content(struct emitter *e, rvalue handle) { return field_at(e, handle, 0, U32, ALIAS_THREAD); }

static bool is_synchronized(const struct job_instruction *call) { return call->number; }

/* A lock has a handle of its own, the first, since the native code may delete the one that it is given. */
static unsigned count_handles(const struct emitter *e, const struct job_instruction *call)
{
    unsigned count = is_synchronized(call);
    for (uint32_t i = 1; i < call->operand_count; i++)
        count += operand_of(e, call, i)->type == JOB_REF;
    return count;
}

/* Fills in the JNIEnv and each argument as C has it. */
static void convert_arguments(struct emitter *e, const struct job_instruction *call, const rvalue *words,
                              rvalue handles, rvalue *arguments)
{
    arguments[0] = read_of(e->module->thread);
    for (uint32_t i = 1, taken = is_synchronized(call); i < call->operand_count; i++) {
        enum job_type type = operand_of(e, call, i)->type;
        if (type != JOB_REF) {
            arguments[i] = from_bits(e, type, words[i]);
            continue;
        }
        rvalue handle = handle_at(e, handles, taken++);
        assign(e, handle_content(e, handle), cast(e, U32, words[i]));
        arguments[i] = i == 1 ? handle : choose(e, is_nonzero(e, words[i]), handle, constant(e, U64, 0));
    }
}

/* As thread_enter_safe() and thread_leave_safe(), round the call. */
static rvalue call_safely(struct emitter *e, const struct job_instruction *call, rvalue function, rvalue *arguments)
{
    barrier(e);
    assign(e, THREAD_FIELD(e, state, U32), constant(e, U32, THREAD_SAFE));
    rvalue result = call_pointer(e, function, scalar_of(call->type), call->operand_count, arguments);
    struct asm_statement exchange = {.is_volatile = true, .clobbers_memory = true};
    asm_output(&exchange, "=r", new_local(e, U32));
    asm_input(&exchange, "0", constant(e, U32, THREAD_RUNNING));
    asm_emit(e, &exchange, "xchg %%0, %zu(%%%%r15)", offsetof(struct thread, state));
    gcc_jit_block *after = begin_if(e, is_nonzero(e, read_of(THREAD_FIELD(e, poll, U32))), NEVER);
    call_routine(e, ROUTINE_ATTEND, I32, 0, NULL);
    end_if(e, after);
    return result;
}

static void unlock(struct emitter *e, rvalue object)
{
    gcc_jit_block *after = begin_if(e, is_zero(e, try_monitor(e, false, object)), NEVER);
    call_routine(e, ROUTINE_NATIVE_UNLOCK, I32, 1, &object);
    end_if(e, after);
}

/* A function that has thrown may return anything. */
static rvalue returned_object(struct emitter *e, rvalue handle)
{
    lvalue object = new_local(e, U64);
    gcc_jit_block *after = new_block(e);
    assign(e, object, constant(e, U64, 0));
    continue_if(e, is_zero(e, read_of(pending_exception(e))), after);
    continue_if(e, is_nonzero(e, handle), after);
    assign(e, object, cast(e, U64, read_of(handle_content(e, handle))));
    end_if(e, after);
    return read_of(object);
}

/* As value_from_jni(). */
static rvalue convert_result(struct emitter *e, char type, rvalue result)
{
    switch (type) {
    case 'L': return returned_object(e, result);
    case 'Z': return is_nonzero(e, cast(e, U8, result));
    case 'B': return cast(e, I8, result);
    case 'C': return cast(e, U16, result);
    case 'S': return cast(e, I16, result);
    default: return result;
    }
}

/* The native frame lies in the spills, which nothing else uses during a call. */
static void push_native_frame(struct emitter *e, rvalue method)
{
    static_assert(sizeof(struct frame) == NATIVE_FRAME_SPILLS * sizeof(uint64_t), "a caller, then a site");
    lvalue caller = frame_element(e, e->frame_spills, 0), top = THREAD_FIELD(e, top_frame, U64);
    assign(e, caller, bitcast(e, U64, gcc_jit_lvalue_get_address(e->frame, NULL)));
    assign(e, frame_element(e, e->frame_spills, 1), binary_constant(e, GCC_JIT_BINARY_OP_PLUS, method, FRAME_NATIVE));
    assign(e, top, bitcast(e, U64, gcc_jit_lvalue_get_address(caller, NULL)));
}

static void pop_native_frame(struct emitter *e)
{
    assign(e, THREAD_FIELD(e, top_frame, U64), bitcast(e, U64, gcc_jit_lvalue_get_address(e->frame, NULL)));
}

static rvalue call_entry(struct emitter *e, const struct job_instruction *call, const rvalue *words)
{
    rvalue arguments[call->index + 1];
    arguments[0] = words[0];
    for (uint32_t i = 0; i < call->index; i++)
        arguments[1 + i] = words[call->operand_count - call->index + i];
    return call_pointer(e, constant(e, U64, STUB_ENTRY(STUB_NATIVE)), bits_scalar(call->type), call->index + 1,
                        arguments);
}

rvalue call_native(struct emitter *e, const struct job_instruction *call, const rvalue *words)
{
    lvalue bits = new_local(e, bits_scalar(call->type));
    gcc_jit_block *unusual = new_block(e), *after = new_block(e);
    rvalue function = bound_function(e, words[0]), handles = hold(e, read_of(THREAD_FIELD(e, handle_top, U64)));
    rvalue handles_end = hold(e, handle_at(e, handles, count_handles(e, call)));
    continue_if(e, is_nonzero(e, function), unusual);
    continue_if(e, compare(e, GCC_JIT_COMPARISON_LE, handles_end, read_of(THREAD_FIELD(e, handle_end, U64))), unusual);
    /* StressGC wants attention always, and gets it after the call. */
    rvalue poll = read_of(THREAD_FIELD(e, poll, U32));
    continue_if(e, is_zero(e, binary_constant(e, GCC_JIT_BINARY_OP_BITWISE_AND, poll, ~ATTENTION_STRESS)), unusual);
    if (is_synchronized(call)) {
        continue_if(e, is_nonzero(e, try_monitor(e, true, words[1])), unusual);
        assign(e, handle_content(e, handles), cast(e, U32, words[1]));
    }

    rvalue arguments[call->operand_count], outer_floor = hold(e, read_of(THREAD_FIELD(e, locals.floor, U64)));
    convert_arguments(e, call, words, handles, arguments);
    assign(e, THREAD_FIELD(e, handle_top, U64), handles_end);
    assign(e, THREAD_FIELD(e, locals.floor, U64), handles_end);
    push_native_frame(e, words[0]);
    rvalue result = call_safely(e, call, function, arguments);
    if (is_synchronized(call))
        unlock(e, hold(e, cast(e, U64, read_of(handle_content(e, handles)))));
    assign(e, bits, to_bits(e, call->type, convert_result(e, (char)call->detail, result)));
    pop_native_frame(e);
    assign(e, THREAD_FIELD(e, locals.floor, U64), outer_floor);
    assign(e, THREAD_FIELD(e, handle_top, U64), handles);
    jump(e, after);

    e->block = unusual;
    assign(e, bits, call_entry(e, call, words));
    end_if(e, after);
    return read_of(bits);
}
