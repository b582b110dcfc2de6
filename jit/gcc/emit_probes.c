/* Each of these is one asm statement that tries the commonest case and otherwise, out of line, calls a routine that
 * preserves the registers. So GCC sees no branch and no call. The result is in rax, and the arguments in rdi and
 * rsi. */
#include "jit/gcc/emit.h"

#include "runtime/model/klass.h"

rvalue call_preserving(struct emitter *e, enum routine routine, enum scalar type, rvalue first, rvalue second)
{
    lvalue result = new_local(e, type);
    struct asm_statement statement = {.is_volatile = true, .clobbers_memory = true};
    asm_output(&statement, "=a", result);
    asm_input(&statement, "D", first);
    if (second)
        asm_input(&statement, "S", second);
    asm_emit(e, &statement, "call *%lu", routine_slot(routine));
    return read_of(result);
}

struct callee find_by_routine(struct emitter *e, rvalue method, rvalue receiver)
{
    rvalue both = call_preserving(e, ROUTINE_DISPATCH, U64, method, receiver);
    return (struct callee){cast(e, U64, cast(e, U32, both)), binary_constant(e, GCC_JIT_BINARY_OP_RSHIFT, both, 32)};
}

/* Turns the class in operand 1 into its table of secondary supertypes, and leaves the slot's index in rax. */
#define FIRST_PROBE "mov $hash%1$u, %%%%eax\nand %2$zu(%%1), %%%%eax\nmov %3$zu(%%1), %%1\n3: "
#define SLOT "(%%1,%%%%rax,8)"
/* Tries the next slot, unless this one is empty. The class is in that operand. */
#define NEXT_PROBE(operand) "cmpl $0, " SLOT "\nje 4f\ninc %%%%eax\nand %2$zu(" operand "), %%%%eax\njmp 3b\n4: "
#define PROBE_ARGUMENTS(binding, routine) \
    binding, offsetof(struct klass, secondary_mask), offsetof(struct klass, secondary), routine_slot(routine)

struct callee find_in_itable(struct emitter *e, uint32_t method_binding, rvalue receiver)
{
    lvalue entry = new_local(e, U64), method = new_local(e, U64);
    struct asm_statement statement = {.is_volatile = true, .clobbers_memory = true};
    asm_output(&statement, "=&a", entry);
    asm_output(&statement, "=&D", method);
    asm_output(&statement, "=&r", new_local(e, U64));
    asm_input(&statement, "S", receiver);
    asm_input(&statement, "m", read_of(field_at(e, object_pointer(e, receiver), 0, U32, ALIAS_METASPACE)));
    asm_emit(e, &statement,
             "mov %%4, %%k1\n" FIRST_PROBE "cmpl $holder%1$u, " SLOT "\njne 1f\nmov 4" SLOT ", %%%%eax\n"
             "mov itable%1$u(%%%%rax), %%k1\ntest %%k1, %%k1\njz 4f\nmov (%%1), %%%%eax" OUT_OF_LINE(
                 "mov %%4, %%k2\n" NEXT_PROBE(
                     "%%2") "mov $binding%1$u, %%k1\ncall *%4$lu\nmov %%%%eax, %%k1\nshr $32, %%%%rax"),
             PROBE_ARGUMENTS(method_binding, ROUTINE_DISPATCH));
    return (struct callee){read_of(method), read_of(entry)};
}

/* The word that follows the display is not a class, so a secondary supertype fails the first test. */
static rvalue is_subtype_of_any(struct emitter *e, rvalue klass, rvalue super)
{
    static_assert(offsetof(struct klass, display[DISPLAY_DEPTH]) == offsetof(struct klass, secondary), "see above");
    lvalue result = new_local(e, I32);
    struct asm_statement statement = {.is_volatile = true};
    asm_output(&statement, "=&a", result);
    asm_input(&statement, "D", klass);
    asm_input(&statement, "S", super);
    asm_emit(e, &statement,
             "movzbl %zu(%%2), %%0\ncmp %%k2, %zu(%%1,%%q0,4)\njne 1f\nmov $1, %%0" OUT_OF_LINE("call *%lu"),
             offsetof(struct klass, depth), offsetof(struct klass, display), routine_slot(ROUTINE_IS_SUBTYPE));
    return read_of(result);
}

rvalue emit_is_subtype(struct emitter *e, const struct job_instruction *instruction)
{
    const struct job_instruction *super = operand_of(e, instruction, 1);
    rvalue klass = use_unsigned(e, instruction, 0);
    if (super->operation != JOB_BINDING)
        return is_subtype_of_any(e, klass, use_unsigned(e, instruction, 1));
    lvalue fits = new_local(e, BOOLEAN);
    struct asm_statement statement = {.is_volatile = true};
    asm_output(&statement, "=@ccz", fits);
    asm_output(&statement, "=&S", new_local(e, U64));
    asm_output(&statement, "=&a", new_local(e, U64));
    asm_input(&statement, "D", klass);
    asm_emit(
        e, &statement,
        "mov %%3, %%1\n" FIRST_PROBE "cmpl $binding%1$u, " SLOT "\nje 2f\ncmpl $absent%1$u, " SLOT "\njne 1f\n"
        "cmp $binding%1$u, %%k3" OUT_OF_LINE(NEXT_PROBE("%%3") "mov $binding%1$u, %%k1\ncall *%4$lu\ncmp $1, %%k2"),
        PROBE_ARGUMENTS(super->index, ROUTINE_IS_SUBTYPE));
    return cast(e, I32, read_of(fits));
}
