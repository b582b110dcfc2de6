/* Each of these is one asm statement that tries the commonest case and otherwise, out of line, calls a routine that
 * preserves the registers. So GCC sees no branch and no call. The result is in rax, and the arguments in rdi and rsi.
 */
#include "jit/gcc/emit.h"

#include "runtime/model/klass.h"

#define OUT_OF_LINE(code) "\n2:\n.subsection 1\n1: " code "\njmp 2b\n.subsection 0"

static struct asm_statement begin(struct emitter *e, lvalue result, unsigned scratch_count)
{
    struct asm_statement statement = {.is_volatile = true};
    asm_output(&statement, scratch_count ? "=&a" : "=a", result);
    while (scratch_count--)
        asm_output(&statement, "=&r", new_local(e, U64));
    return statement;
}

/* second may be NULL. */
static rvalue call_preserving(struct emitter *e, enum routine routine, enum scalar type, rvalue first, rvalue second)
{
    lvalue result = new_local(e, type);
    struct asm_statement statement = begin(e, result, 0);
    statement.clobbers_memory = routine != ROUTINE_IS_SUBTYPE;
    asm_input(&statement, "D", first);
    if (second)
        asm_input(&statement, "S", second);
    asm_emit(e, &statement, "call *%lu", routine_slot(routine));
    return read_of(result);
}

rvalue find_by_routine(struct emitter *e, rvalue method, rvalue receiver)
{
    return call_preserving(e, ROUTINE_DISPATCH, U64, method, receiver);
}

/* Leaves a whole struct secondary_super in rax. The class is in operand 1. */
#define FIRST_PROBE \
    "mov $hash%1$u, %%%%eax\nand %2$zu(%%1), %%%%eax\nmov %3$zu(%%1), %%1\nmov (%%1,%%%%rax,8), %%%%rax\n"
#define PROBE_ARGUMENTS(binding, routine) \
    binding, offsetof(struct klass, secondary_mask), offsetof(struct klass, secondary), routine_slot(routine)

rvalue find_in_itable(struct emitter *e, uint32_t method_binding, rvalue receiver)
{
    lvalue result = new_local(e, U64);
    struct asm_statement statement = begin(e, result, 1);
    statement.outputs[1].constraint = "=&D";
    statement.clobbers_memory = true;
    asm_input(&statement, "S", receiver);
    asm_input(&statement, "m", read_of(field_at(e, object_pointer(e, receiver), 0, U32, ALIAS_METASPACE)));
    asm_emit(e, &statement,
             "mov %%3, %%k1\n" FIRST_PROBE "cmp $holder%1$u, %%%%eax\njne 1f\nshr $32, %%%%rax\n"
             "mov itable%1$u(%%%%rax), %%k1\ntest %%k1, %%k1\njz 1f\nmov (%%1), %%%%eax\nshl $32, %%%%rax\nor %%1, "
             "%%%%rax" OUT_OF_LINE("mov $binding%1$u, %%k1\ncall *%4$lu"),
             PROBE_ARGUMENTS(method_binding, ROUTINE_DISPATCH));
    return read_of(result);
}

rvalue emit_is_subtype(struct emitter *e, const struct job_instruction *instruction)
{
    const struct job_instruction *super = operand_of(e, instruction, 1);
    rvalue klass = use_unsigned(e, instruction, 0);
    if (super->operation != JOB_BINDING)
        return call_preserving(e, ROUTINE_IS_SUBTYPE, I32, klass, use_unsigned(e, instruction, 1));
    lvalue result = new_local(e, I32);
    struct asm_statement statement = begin(e, result, 1);
    statement.outputs[1].constraint = "=&S";
    asm_input(&statement, "D", klass);
    asm_emit(e, &statement,
             "mov %%2, %%1\n" FIRST_PROBE "cmp $absent%1$u, %%%%eax\ncmove %%k2, %%%%eax\nje 3f\n"
             "cmp $binding%1$u, %%%%eax\njne 1f\n3: cmp $binding%1$u, %%%%eax\nsete %%%%al\nmovzbl %%%%al, "
             "%%%%eax" OUT_OF_LINE("mov $binding%1$u, %%k1\ncall *%4$lu"),
             PROBE_ARGUMENTS(super->index, ROUTINE_IS_SUBTYPE));
    return read_of(result);
}

/* A lock that is free, or is held once and on top of the lock stack; runtime/thread/monitor.h has the protocol. One
 * that is held otherwise goes to the routine without a write, which would take the line from its owner. */
#define SWAP_LOCK(expected, change)                                                      \
    "mov %%4, %%%%eax\nlea -" expected "(%%%%rax), %%k2\ntest $3, %%b2\njnz 1f\n" change \
    "lock cmpxchg %%k2, %%4\njne 1f\n"
#define LOCK_ROUTINE OUT_OF_LINE("call *%2$lu")

rvalue try_monitor(struct emitter *e, bool entering, rvalue object)
{
    static_assert(LOCK_FREE == 0 && LOCK_HELD == 1 && LOCK_MASK == 3 && sizeof(struct lock_entry) == 8, "see the text");
    enum routine routine = entering ? ROUTINE_TRY_ENTER : ROUTINE_TRY_EXIT;
    if (e->job->tier == TIER_WARM)
        return call_preserving(e, routine, I32, object, NULL);
    lvalue result = new_local(e, I32);
    struct asm_statement statement = begin(e, result, 2);
    statement.clobbers_memory = true;
    asm_input(&statement, "D", object);
    asm_input(
        &statement, "m",
        read_of(field_at(e, object_pointer(e, object), offsetof(union object_header, state), U32, ALIAS_METASPACE)));
    size_t top = offsetof(struct thread, lock_top);
    if (entering)
        asm_emit(
            e, &statement,
            "mov %1$zu(%%%%r15), %%1\ncmp %3$zu(%%%%r15), %%1\nje 1f\n" SWAP_LOCK(
                "0", "inc %%k2\n") "mov %%3, (%%1)\nadd $8, %%1\nmov %%1, %1$zu(%%%%r15)\nmov $1, %%%%eax" LOCK_ROUTINE,
            top, routine_slot(routine), offsetof(struct thread, lock_end));
    else
        asm_emit(e, &statement,
                 "mov %1$zu(%%%%r15), %%1\nsub $8, %%1\ncmp (%%1), %%3\njne 1f\n" SWAP_LOCK(
                     "1", "") "mov %%1, %1$zu(%%%%r15)\nmov $1, %%%%eax" LOCK_ROUTINE,
                 top, routine_slot(routine));
    return read_of(result);
}
