/* Entering and leaving monitors. The commonest cases are each one asm statement, as in emit_probes.c. */
#include "jit/gcc/emit.h"

#include "runtime/model/klass.h"

static const double UNRESERVED_PROBABILITY = 0.2;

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
/* Only the routine reserves, and it never does so for an object that has a hash or whose class shares its monitors. */
#define UNLESS_RESERVABLE "cmp $63, %%k2\nja 5f\nmov %%4, %%k1\ncmpb $0, %5$zu(%%1)\nje 4f\n5: "
#define STORE_FREEING_ENTRY "mov %%3, %%2\nbts $32, %%2\nmov %%2, (%%1)\n"
#define ENTER_FREE "test $3, %%b2\njnz 4f\n" UNLESS_RESERVABLE SWAP_LOCK("0", "1") STORE_FREEING_ENTRY OR_ROUTINE
#define EXIT_KEEPING LOAD_TOP "cmp %%3, -8(%%1)\njne 1f\n3: sub $8, %%1\n" STORE_TOP
#define EXIT_FREEING "cmp %%k3, -8(%%1)\njne 4f\n" SWAP_LOCK("1", "0") OR_ROUTINE

static rvalue state_of(struct emitter *e, rvalue object)
{
    return read_of(field_at(e, object_pointer(e, object), offsetof(union object_header, state), U32, ALIAS_METASPACE));
}

/* A condition: whether the monitor is anything but reserved by this thread. */
static rvalue is_unreserved(struct emitter *e, rvalue object)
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

static void emit_monitor(struct emitter *e, const struct job_instruction *instruction)
{
    bool entering = instruction->operation == JOB_MONITOR_ENTER;
    rvalue object = use_operand(e, instruction, 0);
    rvalue failed = compare(e, GCC_JIT_COMPARISON_EQ, try_monitor(e, entering, object), constant(e, I32, 0));
    gcc_jit_block *after = begin_if(e, failed, NEVER);
    if (entering)
        emit_slow_path(e, instruction, TRAP_MONITOR_ENTER, object, NULL, NULL);
    else
        call_routine(e, ROUTINE_MONITOR_EXIT, I32, 1, &object);
    end_if(e, after);
}

void forget_skipped_lock(struct emitter *e) { assign(e, e->skipped_lock, constant(e, U64, 0)); }

void push_skipped_lock(struct emitter *e, const struct job_instruction *instruction)
{
    if (!(instruction->flags & JOB_AFTER_SKIPPING))
        return;
    call_preserving(e, ROUTINE_PUSH_SKIPPED, I32, read_of(e->skipped_lock), NULL);
    forget_skipped_lock(e);
}

void emit_monitor_enter(struct emitter *e, const struct job_instruction *instruction)
{
    push_skipped_lock(e, instruction);
    if (!instruction->detail) {
        emit_monitor(e, instruction);
        return;
    }
    rvalue object = use_operand(e, instruction, 0);
    assign(e, e->skipped_lock, object);
    gcc_jit_block *after = begin_if(e, is_unreserved(e, object), UNRESERVED_PROBABILITY);
    forget_skipped_lock(e);
    emit_monitor(e, instruction);
    end_if(e, after);
}

void emit_monitor_exit(struct emitter *e, const struct job_instruction *instruction)
{
    if (!(instruction->flags & JOB_AFTER_SKIPPING)) {
        emit_monitor(e, instruction);
        return;
    }
    use_operand(e, instruction, 0); /* loaded on both ways */
    rvalue was_taken = compare(e, GCC_JIT_COMPARISON_EQ, read_of(e->skipped_lock), constant(e, U64, 0));
    gcc_jit_block *after = begin_if(e, was_taken, UNRESERVED_PROBABILITY);
    emit_monitor(e, instruction);
    end_if(e, after);
    forget_skipped_lock(e);
}
