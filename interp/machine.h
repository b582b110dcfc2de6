/* interp/machine.h: the interpreter's state, in machine registers, and the steps that operations are made of.
 *
 * Handlers and transfers take no stack: each ends by jumping to another, until LEAVE returns. C has no way to insist
 * on that, so these files are always optimised, nothing in them takes a local's address, and a test looks at the code.
 * The registers are callee-saved in C, so they survive calls to the rest of the VM, which knows nothing of them. */
#pragma once

#include "interp/class_table.h"
#include "interp/operation.h"

/* Clang, which only lints this, has no global register variables. */
#ifdef __clang__
#define MACHINE_REGISTER(declaration, name) extern declaration
#else
#define MACHINE_REGISTER(declaration, name) register declaration __asm__(name)
#endif

MACHINE_REGISTER(union value *fp, "rbx"); /* the current frame's registers */
MACHINE_REGISTER(const char *handler_base, "r13");
MACHINE_REGISTER(struct op *ip, "r14");
MACHINE_REGISTER(struct thread *self, "r15");

#pragma GCC visibility push(hidden)

#define OP(name, ...) void handler_##name(void);
#include "interp/operations.def"

/* In transfer.c. The calls are those of the operation at ip. */
void transfer_call(low_t callee);
void transfer_call_with_arguments_placed(struct method *method);
void transfer_missed_receiver(void);
void transfer_counted_call(void);
void transfer_counted_loop(void);
void transfer_unwind(void);
/* Stops at ip and runs the routine, then the operation that it names, on the same operands. */
void transfer_slow_path(enum operation (*routine)(struct thread *thread, struct op *op, union value *registers));

#pragma GCC visibility pop

static ALWAYS_INLINE void dispatch(void) { ((void (*)(void))(handler_base + ip->handler))(); }

static ALWAYS_INLINE bool frame_fits(const union value *registers, const struct translation *translation)
{
    return (uintptr_t)registers + translation->frame_bytes < load_relaxed(&self->interp_limit);
}

/* Starts a callee whose arguments are in place. */
static ALWAYS_INLINE void enter_frame(const struct op *call, union value *registers, low_t translation)
{
    struct frame *caller = registers_frame(fp), *frame = registers_frame(registers);
    caller->site = low_from(call);
    frame->caller = caller;
    frame->data = translation;
    fp = registers;
    ip = translation_op(low_address(translation), 0);
    dispatch();
}

static ALWAYS_INLINE void return_to(struct frame *caller, uint64_t result)
{
    struct op *call = low_address(caller->site);
    fp = frame_registers(caller);
    fp[call->a].bits = result;
    ip = op_at(call, CALL_BYTES);
    dispatch();
}

static ALWAYS_INLINE void leave_frame(uint64_t result) { return_to(registers_frame(fp)->caller, result); }

/* Calls through an entry check the stack too, which keeps resumed frames within its reserve. */
static ALWAYS_INLINE bool may_call_entry(low_t entry, const union value *arguments)
{
    return likely(entry != STUB_ENTRY(STUB_INTERPRETER)) &&
           likely((uintptr_t)arguments < load_relaxed(&self->interp_limit));
}

static ALWAYS_INLINE void stop_in_call(const struct op *call, union value *arguments)
{
    registers_frame(fp)->site = low_from(call);
    self->top_frame = registers_frame(fp);
    self->interp_top = arguments;
}

typedef uint64_t (*method_entry)(struct method *method, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

static inline method_entry entry_function(low_t entry) { return (method_entry)(uintptr_t)entry; }
