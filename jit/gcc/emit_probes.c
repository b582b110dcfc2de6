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

/* The word that follows the display is not a class, so a secondary supertype fails the first test. */
static rvalue is_subtype_of_any(struct emitter *e, rvalue klass, rvalue super)
{
    static_assert(offsetof(struct klass, display[DISPLAY_DEPTH]) == offsetof(struct klass, secondary), "see above");
    lvalue result = new_local(e, I32);
    struct asm_statement statement = begin(e, result, 0);
    statement.outputs[0].constraint = "=&a";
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

/* runtime/thread/monitor.h has the protocol. A monitor that this thread has reserved comes first, then one that is free
 * or is held once. Any other goes to the routine without a write, which would take the line from its owner.
 * Operands 1 and 2 are scratch, 3 is the object, and 4 and 5 are its class and state. Zero in the flags is failure. */
#define SWAP_LOCK(from, to)                                                                                  \
    "mov %%5, %%k1\nand $-4, %%k1\nlea " from "(%%1), %%k2\nor $" to ", %%k1\nlock cmpxchg %%k1, %%5\njne 4f\n" \
    "mov %1$zu(%%%%r15), %%1\njmp 3b\n4: call *%2$lu\ntest %%k2, %%k2"

static rvalue try_monitor_in_line(struct emitter *e, enum routine routine, rvalue object)
{
    static_assert(LOCK_FREE == 0 && LOCK_HELD == 1 && LOCK_MASK == 3 && AGE_MASK == 60 &&
                      sizeof(struct lock_entry) == 8 && offsetof(union object_header, state) == 4,
                  "see the text");
    lvalue succeeded = new_local(e, BOOLEAN);
    struct asm_statement statement = {.is_volatile = true, .clobbers_memory = true};
    asm_output(&statement, "=@ccnz", succeeded);
    asm_output(&statement, "=&r", new_local(e, U64));
    asm_output(&statement, "=&a", new_local(e, U64));
    asm_input(&statement, "D", object);
    asm_input(&statement, "m", read_of(field_at(e, object_pointer(e, object), 0, U32, ALIAS_METASPACE)));
    asm_input(
        &statement, "m",
        read_of(field_at(e, object_pointer(e, object), offsetof(union object_header, state), U32, ALIAS_METASPACE)));
    if (routine == ROUTINE_TRY_ENTER)
        asm_emit(e, &statement,
                 "mov %%5, %%k2\nor $60, %%k2\ncmp %3$zu(%%%%r15), %%k2\nmov %1$zu(%%%%r15), %%1\njne 1f\n"
                 "cmp %4$zu(%%%%r15), %%1\nje 4f\nmovl $1, 4(%%1)\n"
                 "3: mov %%k3, (%%1)\nadd $8, %%1\nmov %%1, %1$zu(%%%%r15)" OUT_OF_LINE(
                     "test $3, %%b2\njnz 4f\ncmp %4$zu(%%%%r15), %%1\nje 4f\nmovl $0, 4(%%1)\n"
                     "mov %%4, %%k1\ncmpb $0, %5$zu(%%1)\nje 4f\n" SWAP_LOCK("0", "1")),
                 offsetof(struct thread, lock_top), routine_slot(routine), offsetof(struct thread, reservation),
                 offsetof(struct thread, lock_end), offsetof(struct klass, shares_monitors));
    else
        asm_emit(e, &statement,
                 "mov %1$zu(%%%%r15), %%1\ncmp %%k3, -8(%%1)\njne 4f\ncmpl $0, -4(%%1)\nje 1f\n"
                 "3: sub $8, %%1\nmov %%1, %1$zu(%%%%r15)" OUT_OF_LINE(SWAP_LOCK("1", "0")),
                 offsetof(struct thread, lock_top), routine_slot(routine));
    return read_of(succeeded);
}

rvalue try_monitor(struct emitter *e, bool entering, rvalue object)
{
    enum routine routine = entering ? ROUTINE_TRY_ENTER : ROUTINE_TRY_EXIT;
    if (e->job->tier == TIER_WARM)
        return call_preserving(e, routine, I32, object, NULL);
    return cast(e, I32, try_monitor_in_line(e, routine, object));
}
