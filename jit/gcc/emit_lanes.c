/* Operations on several numbers at once. To GCC each value is a vector of eight ints, of which four narrow lanes take
 * the lower half; the instructions are spelled out, since libgccjit can neither compare vectors nor convert them. */
#include "jit/gcc/emit.h"

enum { VECTOR_INTS = 8 };

/* How an operand is to be printed: as the whole register, or as its lower half. */
static char register_size(uint32_t shape)
{
    return is_wide(lanes_type(shape)) || lanes_count(shape) == VECTOR_INTS ? 't' : 'x';
}

static rvalue apply(struct emitter *e, const char *mnemonic, uint32_t shape, rvalue left, rvalue right)
{
    lvalue result = new_local(e, VECTOR);
    struct asm_statement statement = {0};
    asm_output(&statement, "=x", result);
    asm_input(&statement, "x", left);
    if (right)
        asm_input(&statement, "x", right);
    asm_emit(e, &statement, right ? "%1$s %%%2$c2, %%%2$c1, %%%2$c0" : "%1$s %%%2$c1, %%%2$c0", mnemonic,
             register_size(shape));
    return read_of(result);
}

static rvalue multiples_of(struct emitter *e, int64_t step, bool wide)
{
    rvalue ints[VECTOR_INTS];
    for (int index = 0; index < VECTOR_INTS; index++)
        ints[index] = constant(e, I32, wide ? step * (index / 2) >> index % 2 * 32 : step * index);
    return gcc_jit_context_new_rvalue_from_vector(e->module->context, NULL, e->module->types[VECTOR], VECTOR_INTS,
                                                  ints);
}

static rvalue broadcast(struct emitter *e, const struct job_instruction *instruction)
{
    enum job_type type = lanes_type(instruction->index);
    lvalue result = new_local(e, VECTOR);
    struct asm_statement statement = {0};
    asm_output(&statement, "=x", result);
    asm_input(&statement, "xm", use_operand(e, instruction, 0));
    asm_emit(e, &statement, "vpbroadcast%c %%1, %%t0", is_wide(type) ? 'q' : 'd');
    if (!instruction->number)
        return read_of(result);
    return apply(e, lanes_mnemonic(JOB_ADD, type), instruction->index, read_of(result),
                 multiples_of(e, instruction->number, is_wide(type)));
}

static rvalue convert(struct emitter *e, const struct job_instruction *instruction)
{
    enum job_type from = (enum job_type)instruction->number;
    lvalue result = new_local(e, VECTOR);
    struct asm_statement statement = {0};
    asm_output(&statement, "=x", result);
    asm_input(&statement, "x", use_operand(e, instruction, 0));
    asm_emit(e, &statement, "%s %%%c1, %%%c0", lanes_conversion_mnemonic(from, lanes_type(instruction->index)),
             register_size(lanes_shape(from, lanes_count(instruction->index))), register_size(instruction->index));
    return read_of(result);
}

static rvalue test(struct emitter *e, const struct job_instruction *instruction)
{
    enum job_type type = lanes_type(instruction->index);
    char precision = is_wide(type) ? 'd' : 's';
    AUTO_FREE char *comparison =
        is_floating(type)
            ? checked_format("vcmpp%c $%u,", precision, condition_predicate(instruction))
            : checked_format("vpcmp%s%c", instruction->detail == JOB_EQ ? "eq" : "gt", is_wide(type) ? 'q' : 'd');
    rvalue outcomes =
        apply(e, comparison, instruction->index, use_operand(e, instruction, 0), use_operand(e, instruction, 1));
    lvalue bits = new_local(e, I32);
    struct asm_statement statement = {0};
    asm_output(&statement, "=r", bits);
    asm_input(&statement, "x", outcomes);
    asm_emit(e, &statement, "vmovmskp%c %%%c1, %%0", precision, register_size(instruction->index));
    return read_of(bits);
}

/* GCC is shown only the first byte, so the statement is a barrier too. */
static rvalue load(struct emitter *e, const struct job_instruction *instruction)
{
    static const char *const widening[] = {
        [JOB_I8] = "vpmovsxbd", [JOB_U8] = "vpmovzxbd", [JOB_I16] = "vpmovsxwd", [JOB_U16] = "vpmovzxwd"};
    lvalue result = new_local(e, VECTOR);
    struct asm_statement statement = {.is_volatile = true, .clobbers_memory = true};
    asm_output(&statement, "=x", result);
    asm_input(&statement, "m", first_byte_of(e, instruction));
    asm_emit(e, &statement, "%s %%1, %%%c0", instruction->detail < JOB_I32 ? widening[instruction->detail] : "vmovdqu",
             register_size(instruction->index));
    return read_of(result);
}

rvalue emit_lanes(struct emitter *e, const struct job_instruction *instruction)
{
    switch (instruction->operation) {
    case JOB_LANES_OF: return broadcast(e, instruction);
    case JOB_LANES_TEST: return test(e, instruction);
    case JOB_LANES_LOAD: return load(e, instruction);
    default:
        if (instruction->detail == JOB_CONVERT)
            return convert(e, instruction);
        return apply(e, lanes_mnemonic(instruction->detail, lanes_type(instruction->index)), instruction->index,
                     use_operand(e, instruction, 0),
                     instruction->operand_count > 1 ? use_operand(e, instruction, 1) : NULL);
    }
}
