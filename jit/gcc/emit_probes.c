/* Each of these is one asm statement that tries the commonest case and otherwise, out of line, calls a routine that
 * preserves the registers. So GCC sees no branch and no call. The result is in rax, and the arguments in rdi and rsi.
 */
#include "jit/gcc/emit.h"

#include "runtime/model/klass.h"

#define OUT_OF_LINE(code) "\n2:\n.subsection 1\n1: " code "\njmp 2b\n.subsection 0"

/* second may be NULL. */
static rvalue call_preserving(struct emitter *e, enum routine routine, enum scalar type, rvalue first, rvalue second)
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

/* runtime/thread/monitor.h has the protocol. A monitor that this thread has reserved comes first, then one that is free
 * or is held once. Any other goes to the routine without a write, which would take the line from its owner.
 * Operands 1 and 2 are scratch, 3 is the object, and 4 and 5 are its class and state. Zero in the flags is failure. */
#define LOAD_TOP "mov %1$zu(%%%%r15), %%1\n"
#define STORE_TOP "mov %%1, %1$zu(%%%%r15)"
#define SWAP_LOCK(from, to)                                                                                 \
    "mov %%5, %%k1\nand $-4, %%k1\nlea " from "(%%1), %%k2\nor $" to ", %%k1\nlock cmpxchg %%k1, %%5\njne " \
    "4f\n" LOAD_TOP
#define OR_ROUTINE "jmp 3b\n4: call *%2$lu\ntest %%k2, %%k2"
#define ENTER_RESERVED                                          \
    LOAD_TOP "cmp %4$zu(%%%%r15), %%1\nje 4f\nmov %%3, (%%1)\n" \
             "mov %%5, %%k2\nor $60, %%k2\ncmp %3$zu(%%%%r15), %%k2\njne 1f\n3: add $8, %%1\n" STORE_TOP
#define ENTER_FREE                                                                      \
    "test $3, %%b2\njnz 4f\nmov %%4, %%k1\ncmpb $0, %5$zu(%%1)\nje 4f\n" SWAP_LOCK("0", \
                                                                                   "1") "movl $1, 4(%%1)\n" OR_ROUTINE
#define EXIT_KEEPING LOAD_TOP "cmp %%3, -8(%%1)\njne 1f\n3: sub $8, %%1\n" STORE_TOP
#define EXIT_FREEING "cmp %%k3, -8(%%1)\njne 4f\n" SWAP_LOCK("1", "0") OR_ROUTINE

static rvalue state_of(struct emitter *e, rvalue object)
{
    return read_of(field_at(e, object_pointer(e, object), offsetof(union object_header, state), U32, ALIAS_METASPACE));
}

rvalue is_unreserved(struct emitter *e, rvalue object)
{
    lvalue differs = new_local(e, BOOLEAN);
    struct asm_statement statement = {.is_volatile = true};
    asm_output(&statement, "=@ccnz", differs);
    asm_output(&statement, "=r", new_local(e, U32));
    asm_input(&statement, "m", state_of(e, object));
    asm_emit(e, &statement, "mov %%2, %%1\nor $%d, %%1\ncmp %zu(%%%%r15), %%1", AGE_MASK,
             offsetof(struct thread, reservation));
    return read_of(differs);
}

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
    asm_input(&statement, "m", state_of(e, object));
    if (routine == ROUTINE_TRY_ENTER)
        asm_emit(e, &statement, ENTER_RESERVED OUT_OF_LINE(ENTER_FREE), offsetof(struct thread, lock_top),
                 routine_slot(routine), offsetof(struct thread, reservation), offsetof(struct thread, lock_end),
                 offsetof(struct klass, shares_monitors));
    else
        asm_emit(e, &statement, EXIT_KEEPING OUT_OF_LINE(EXIT_FREEING), offsetof(struct thread, lock_top),
                 routine_slot(routine));
    return read_of(succeeded);
}

rvalue try_monitor(struct emitter *e, bool entering, rvalue object)
{
    enum routine routine = entering ? ROUTINE_TRY_ENTER : ROUTINE_TRY_EXIT;
    if (e->job->tier == TIER_WARM)
        return call_preserving(e, routine, I32, object, NULL);
    return cast(e, I32, try_monitor_in_line(e, routine, object));
}
