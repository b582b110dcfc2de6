/* GCC does not keep Java's memory model: it repeats loads, and reorders accesses of different types. So a loaded value
 * is hidden from it unless the job says otherwise, and an access that may overlap one of another type stands between
 * barriers. */
#include "jit/gcc/emit.h"

#include "gc/barrier.h"

static_assert((int)U32 == (int)JOB_REF32, "enum scalar starts with enum job_memory");

struct address {
    rvalue pointer, offset;
};

/* Signedness is not part of a location's type. */
static enum scalar access_scalar(enum job_memory memory)
{
    return memory == JOB_U8 ? I8 : memory == JOB_U16 ? I16 : (enum scalar)memory;
}

static bool is_plain_access(const struct job_instruction *instruction)
{
    return instruction->operation >= JOB_LOAD && instruction->operation <= JOB_STORE_IF;
}

void choose_alias_memories(struct emitter *e)
{
    for (ptrdiff_t i = 0; i < arrlen(e->job->instructions); i++) {
        const struct job_instruction *instruction = &e->job->instructions[i];
        if (!is_plain_access(instruction))
            continue;
        uint8_t scalar = access_scalar(instruction->detail);
        if (hmgeti(e->alias_memories, instruction->index) < 0 || scalar < hmget(e->alias_memories, instruction->index))
            hmput(e->alias_memories, instruction->index, scalar);
    }
}

static bool is_hidden(const struct job_instruction *load)
{
    return load->operation == JOB_LOAD && !(load->flags & JOB_RELAXED);
}

static uint32_t index_of(const struct emitter *e, const struct job_instruction *access)
{
    return e->job->operands[access->first_operand + 1];
}

/* An x86 address scales only one register, so the others are to be ready as they are. */
void choose_wide_values(struct emitter *e)
{
    for (ptrdiff_t i = 0; i < arrlen(e->job->instructions); i++) {
        const struct job_instruction *access = &e->job->instructions[i];
        if (!is_plain_access(access) || index_of(e, access) == JOB_NONE)
            continue;
        const struct job_instruction *base = operand_of(e, access, 0), *index = operand_of(e, access, 1);
        if (access->shift && base->type == JOB_REF && !is_rematerialized(base) && !e->wide[value_of(e, base)])
            e->wide[value_of(e, base)] = new_local(e, U64);
        if (index->type == JOB_INT && is_hidden(index) && !e->wide[value_of(e, index)])
            e->wide[value_of(e, index)] = new_local(e, U64);
    }
}

static void separate(struct emitter *e, const struct job_instruction *access)
{
    if (access->flags & JOB_VOLATILE || !access->index ||
        hmget(e->alias_memories, access->index) != access_scalar(access->detail))
        barrier(e);
}

rvalue object_pointer(struct emitter *e, rvalue reference)
{
    rvalue pointer = binary_constant(e, GCC_JIT_BINARY_OP_MULT, reference, OBJECT_ALIGNMENT);
    return HEAP_BIAS ? binary_constant(e, GCC_JIT_BINARY_OP_PLUS, pointer, HEAP_BIAS) : pointer;
}

/* With a product for the shift, GCC would add first, and then base every access to the array on that sum. */
rvalue elements_pointer(struct emitter *e, rvalue array)
{
    rvalue unbiased = binary_constant(e, GCC_JIT_BINARY_OP_LSHIFT, array, __builtin_ctz(OBJECT_ALIGNMENT));
    return binary_constant(e, GCC_JIT_BINARY_OP_PLUS, unbiased, HEAP_BIAS + ARRAY_DATA_OFFSET);
}

static rvalue base_pointer(struct emitter *e, const struct job_instruction *access)
{
    const struct job_instruction *base = operand_of(e, access, 0);
    if (base->operation == JOB_THREAD)
        return read_of(e->module->thread);
    if (base->type == JOB_INT)
        return use_unsigned(e, access, 0);
    rvalue value = use_operand(e, access, 0);
    return base->type == JOB_REF ? object_pointer(e, value) : cast(e, U64, value);
}

/* Extending with zeros is most often free, but GCC follows only a signed index round a loop. */
static rvalue wide_index(struct emitter *e, const struct job_instruction *access)
{
    if (operand_of(e, access, 1)->type == JOB_LONG || access->flags & JOB_STEPPED)
        return use_operand(e, access, 1);
    return e->wide[index_of(e, access)] ? read_of(e->wide[index_of(e, access)]) : use_unsigned(e, access, 1);
}

/* GCC would add an array's header to the index before scaling it, which takes an instruction or two. */
static struct address address_of(struct emitter *e, const struct job_instruction *access)
{
    if (index_of(e, access) == JOB_NONE)
        return (struct address){base_pointer(e, access), constant(e, I64, access->number)};
    const struct job_instruction *base = operand_of(e, access, 0);
    bool is_element = base->type == JOB_REF && access->number;
    rvalue pointer = is_element ? elements_pointer(e, use_operand(e, access, 0)) : base_pointer(e, access);
    if (is_element && access->shift && e->wide[value_of(e, base)])
        pointer = read_of(e->wide[value_of(e, base)]);
    rvalue scaled = binary_constant(e, GCC_JIT_BINARY_OP_MULT, cast(e, I64, wide_index(e, access)), 1 << access->shift);
    int64_t rest_bytes = access->number - (is_element ? ARRAY_DATA_OFFSET : 0);
    return (struct address){pointer, binary_constant(e, GCC_JIT_BINARY_OP_PLUS, scaled, rest_bytes)};
}

static lvalue place_of(struct emitter *e, const struct job_instruction *access, struct address address)
{
    return memory_at(e, address.pointer, address.offset, access_scalar(access->detail), access->index);
}

rvalue first_byte_of(struct emitter *e, const struct job_instruction *load)
{
    struct address address = address_of(e, load);
    return read_of(memory_at(e, address.pointer, address.offset, I8, 0));
}

static rvalue widen(struct emitter *e, const struct job_instruction *access, rvalue value)
{
    return cast(e, scalar_of(access->type), cast(e, access->detail, value));
}

/* Hot code does as card_mark() does. Warm code is shorter without the test. */
static void mark_card(struct emitter *e, const struct job_instruction *access, struct address address)
{
    if (!(access->flags & JOB_CARD_MARK))
        return;
    rvalue slot = binary(e, GCC_JIT_BINARY_OP_PLUS, address.pointer, cast(e, U64, address.offset));
    rvalue card = binary_constant(e, GCC_JIT_BINARY_OP_RSHIFT, slot, CARD_SHIFT);
    lvalue place = field_at(e, card, (int64_t)(CARD_TABLE_START - (HEAP_BIAS >> CARD_SHIFT)), U8, ALIAS_CARD);
    if (e->job->tier == TIER_WARM) {
        assign(e, place, constant(e, U8, CARD_DIRTY));
        return;
    }
    struct asm_statement statement = {0};
    asm_output(&statement, "=m", place);
    asm_emit(e, &statement, "cmpb $%d, %%0\nje 1f" OUT_OF_LINE("movb $%d, %%0"), CARD_CLEAN, CARD_DIRTY);
}

static void full_fence(struct emitter *e)
{
    asm_emit(e, &(struct asm_statement){.is_volatile = true, .clobbers_memory = true}, "lock addl $0, -64(%%%%rsp)");
}

void prepare_loads(struct emitter *e)
{
    for (ptrdiff_t i = 0; i < arrlen(e->job->instructions); i++) {
        const struct job_instruction *load = &e->job->instructions[i];
        if (!(load->flags & JOB_READ_ONCE))
            continue;
        enum job_type type = load->flags & JOB_QUIETED ? load->type : JOB_INT;
        if (e->hidden_zeros[type])
            continue;
        int64_t sign_bit = type == JOB_INT ? 0 : is_wide(type) ? INT64_MIN : INT32_MIN;
        e->hidden_zeros[type] = new_local(e, scalar_of(type));
        assign(e, e->hidden_zeros[type], constant(e, scalar_of(type), sign_bit));
        hide_value(e, type, e->hidden_zeros[type]);
    }
}

/* An asm would keep the loop from being vectorised. So the load's only use is a step that changes nothing, and that GCC
 * cannot regroup with what follows: adding -0.0, or a shift by 0. */
static rvalue detach(struct emitter *e, const struct job_instruction *load, rvalue value)
{
    if (load->flags & JOB_QUIETED)
        return binary(e, GCC_JIT_BINARY_OP_PLUS, value, read_of(e->hidden_zeros[load->type]));
    rvalue zero = cast(e, bits_scalar(load->type), read_of(e->hidden_zeros[JOB_INT]));
    return from_bits(e, load->type, binary(e, GCC_JIT_BINARY_OP_RSHIFT, to_bits(e, load->type, value), zero));
}

static rvalue emit_load(struct emitter *e, const struct job_instruction *access)
{
    lvalue place = place_of(e, access, address_of(e, access));
    lvalue wide = access->type == JOB_INT ? e->wide[value_of(e, access)] : NULL;
    lvalue result = wide ? wide : new_local(e, scalar_of(access->type));
    separate(e, access);
    rvalue value = widen(e, access, read_of(place));
    if (access->flags & JOB_READ_ONCE)
        value = detach(e, access, value);
    assign(e, result, wide ? cast(e, U64, cast(e, U32, value)) : value);
    if (is_hidden(access))
        hide_value(e, access->type, result);
    separate(e, access);
    return cast(e, scalar_of(access->type), read_of(result));
}

/* A store that is not wanted goes below the stack pointer, where nothing is kept. */
static struct address address_or_sink(struct emitter *e, struct address address, rvalue condition)
{
    lvalue chosen = new_local(e, U64);
    struct asm_statement statement = {0};
    asm_output(&statement, "=&r", chosen);
    asm_input(&statement, "r", binary(e, GCC_JIT_BINARY_OP_PLUS, address.pointer, cast(e, U64, address.offset)));
    asm_input(&statement, "r", condition);
    asm_emit(e, &statement, "lea -16(%%%%rsp), %%0\ntest %%2, %%2\ncmovnz %%1, %%0");
    return (struct address){read_of(chosen), constant(e, I64, 0)};
}

static void emit_store(struct emitter *e, const struct job_instruction *access)
{
    struct address address = address_of(e, access);
    if (access->operation == JOB_STORE_IF)
        address = address_or_sink(e, address, use_operand(e, access, 3));
    rvalue value = cast(e, access_scalar(access->detail), use_operand(e, access, 2));
    separate(e, access);
    assign(e, place_of(e, access, address), value);
    if (access->flags & JOB_VOLATILE)
        full_fence(e);
    else
        separate(e, access);
    mark_card(e, access, address);
}

static rvalue emit_atomic(struct emitter *e, const struct job_instruction *access)
{
    enum scalar scalar = access_scalar(access->detail);
    struct address address = address_of(e, access);
    bool compares = access->operation == JOB_COMPARE_EXCHANGE;
    lvalue result = new_local(e, scalar);
    struct asm_statement statement = {.is_volatile = true, .clobbers_memory = true};
    asm_output(&statement, compares ? "=a" : "=r", result);
    asm_input(&statement, "m", read_of(place_of(e, access, address)));
    asm_input(&statement, "0", cast(e, scalar, use_operand(e, access, 2)));
    if (compares) {
        asm_input(&statement, "r", cast(e, scalar, use_operand(e, access, 3)));
        asm_emit(e, &statement, "lock cmpxchg %%3, %%1");
    } else {
        asm_emit(e, &statement, "%s %%0, %%1", access->operation == JOB_EXCHANGE ? "xchg" : "lock xadd");
    }
    mark_card(e, access, address);
    return access->type == JOB_VOID ? NULL : widen(e, access, read_of(result));
}

rvalue emit_memory(struct emitter *e, const struct job_instruction *instruction)
{
    switch (instruction->operation) {
    case JOB_LOAD: return emit_load(e, instruction);
    case JOB_STORE:
    case JOB_STORE_IF: emit_store(e, instruction); return NULL;
    case JOB_FENCE: (instruction->flags & JOB_VOLATILE ? full_fence : barrier)(e); return NULL;
    case JOB_KEEP_ALIVE: return NULL; /* liveness has already kept it in the roots */
    default: return emit_atomic(e, instruction);
    }
}
