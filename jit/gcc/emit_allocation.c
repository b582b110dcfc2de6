/* New objects and arrays, from the thread's TLAB. */
#include "jit/gcc/emit.h"

#include <stdio.h>
#include <sys/param.h>

enum { VECTOR_BYTES = 16, UNROLLED_ZEROING_BYTES = 128, ZEROING_STRIDE_BYTES = 64, PREFETCH_DISTANCE_BYTES = 256 };

static rvalue zero_extend(struct emitter *e, rvalue low) { return cast(e, U64, cast(e, U32, low)); }

/* It overruns the end by up to a stride, so short arrays of any length take the same way. */
static void zero_in_loop(struct emitter *e, rvalue start, rvalue end)
{
    struct asm_statement statement = {.is_volatile = true, .clobbers_memory = true};
    asm_output(&statement, "=&r", new_local(e, U64));
    asm_output(&statement, "=&x", new_local(e, F64));
    asm_input(&statement, "r", end);
    asm_input(&statement, "0", start);
    asm_emit(e, &statement, "%s\nadd $%d, %%0\ncmp %%2, %%0\njb 1b",
             e->module->v3
                 ? "vxorps %1, %1, %1\n1: vmovups %t1, (%0)\nvmovups %t1, 32(%0)"
                 : "xorps %1, %1\n1: movups %1, (%0)\nmovups %1, 16(%0)\nmovups %1, 32(%0)\nmovups %1, 48(%0)",
             ZEROING_STRIDE_BYTES);
}

static void store_word(struct emitter *e, rvalue object, int64_t offset, rvalue bits)
{
    assign(e, field_at(e, object, offset, U64, ALIAS_FRESH), bits);
}

/* Half as many stores as GCC would make. The last may overlap the one before it. */
static void zero_unrolled(struct emitter *e, rvalue object, int64_t from, int64_t to)
{
    if (to - from < VECTOR_BYTES) {
        if (from < to)
            store_word(e, object, from, constant(e, U64, 0));
        return;
    }
    char stores[UNROLLED_ZEROING_BYTES / VECTOR_BYTES * sizeof "\nvmovups %0, 128(%1)"], *end = stores;
    for (int64_t offset = from; offset < to; offset += VECTOR_BYTES)
        end += sprintf(end, "\n%smovups %%0, %d(%%1)", e->module->v3 ? "v" : "", (int)MIN(offset, to - VECTOR_BYTES));
    struct asm_statement statement = {.is_volatile = true, .clobbers_memory = true};
    asm_output(&statement, "=x", new_local(e, F64));
    asm_input(&statement, "r", object);
    asm_emit(e, &statement, "%s%s", e->module->v3 ? "vxorps %0, %0, %0" : "xorps %0, %0", stores);
}

/* length is NULL for an instance. known_bytes is 0 if the size is not a constant. */
static rvalue emit_allocation(struct emitter *e, const struct job_instruction *instruction, rvalue length, rvalue size,
                              int64_t known_bytes)
{
    rvalue klass = hold(e, use_unsigned(e, instruction, 0));
    lvalue result = new_local(e, U64);
    rvalue object = hold(e, read_of(THREAD_FIELD(e, tlab.top, U64)));
    rvalue end = hold(e, binary(e, GCC_JIT_BINARY_OP_PLUS, object, size));
    bool zeroes = !(instruction->flags & JOB_UNZEROED);
    bool loops = zeroes && (!known_bytes || known_bytes > UNROLLED_ZEROING_BYTES);
    rvalue reach = binary_constant(e, GCC_JIT_BINARY_OP_PLUS, end, loops ? ZEROING_STRIDE_BYTES : 0);
    gcc_jit_block *slow = new_block(e), *fast = new_block(e), *after = new_block(e);
    branch(e, compare(e, GCC_JIT_COMPARISON_GT, reach, read_of(THREAD_FIELD(e, tlab.end, U64))), NEVER, slow, fast);

    e->block = slow;
    emit_slow_path(e, instruction, length ? TRAP_NEW_ARRAY : TRAP_NEW, klass, length, result);
    jump(e, after);

    e->block = fast;
    assign(e, THREAD_FIELD(e, tlab.top, U64), end);
    int64_t header_bytes = length ? ARRAY_DATA_OFFSET : OBJECT_FIELDS_OFFSET;
    if (loops)
        zero_in_loop(e, binary_constant(e, GCC_JIT_BINARY_OP_PLUS, object, header_bytes), end);
    else if (zeroes)
        zero_unrolled(e, object, header_bytes, known_bytes);
    store_word(e, object, 0, klass);
    if (length)
        store_word(e, object, ARRAY_LENGTH_OFFSET, zero_extend(e, length));
    struct asm_statement prefetch = {.is_volatile = true, .clobbers_memory = true};
    asm_input(&prefetch, "r", end);
    asm_emit(e, &prefetch, "prefetchw %d(%%0)", PREFETCH_DISTANCE_BYTES);
    rvalue unbiased = HEAP_BIAS ? binary_constant(e, GCC_JIT_BINARY_OP_MINUS, object, HEAP_BIAS) : object;
    assign(e, result, binary_constant(e, GCC_JIT_BINARY_OP_RSHIFT, unbiased, 3));
    end_if(e, after);
    return read_of(result);
}

rvalue emit_new(struct emitter *e, const struct job_instruction *instruction)
{
    return emit_allocation(e, instruction, NULL, constant(e, U64, instruction->number), instruction->number);
}

rvalue emit_new_array(struct emitter *e, const struct job_instruction *instruction)
{
    const struct job_instruction *count = operand_of(e, instruction, 1);
    rvalue length = use_operand(e, instruction, 1);
    rvalue data = binary_constant(e, GCC_JIT_BINARY_OP_LSHIFT, zero_extend(e, length), instruction->shift);
    rvalue padded = binary_constant(e, GCC_JIT_BINARY_OP_PLUS, data, ARRAY_DATA_OFFSET + OBJECT_ALIGNMENT - 1);
    rvalue size = hold(e, binary_constant(e, GCC_JIT_BINARY_OP_BITWISE_AND, padded, -OBJECT_ALIGNMENT));
    size_t known_bytes =
        count->operation == JOB_CONSTANT ? array_size_bytes(instruction->shift, (int32_t)count->number) : 0;
    return emit_allocation(e, instruction, length, size, (int64_t)known_bytes);
}
