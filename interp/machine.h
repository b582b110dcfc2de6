/* interp/machine.h: the interpreter's state, in machine registers, and the steps that operations are made of.
 *
 * Handlers and transfers take no stack: each ends by jumping to another, until a nested frame returns its result. C has
 * no way to insist on that, so these files are always optimised, nothing in them takes a local's address, and a test
 * looks at the code. The registers are callee-saved in C, so they survive calls to the rest of the VM, which knows
 * nothing of them. */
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

#define OP(name, ...) uint64_t handler_##name(void);
#include "interp/operations.def"

/* In transfer.c. The calls are those of the operation at ip. */
uint64_t transfer_call(low_t callee);
uint64_t transfer_call_with_arguments_placed(struct method *method);
uint64_t transfer_missed_receiver(void);
uint64_t transfer_counted_call(void);
uint64_t transfer_counted_loop(void);
uint64_t transfer_unwind(void);
/* Stops at ip and runs the routine, then the operation that it names, on the same operands. */
uint64_t transfer_slow_path(enum operation (*routine)(struct thread *thread, struct op *op, union value *registers));

#pragma GCC visibility pop

static ALWAYS_INLINE uint64_t dispatch(void) { return ((uint64_t(*)(void))(handler_base + ip->handler))(); }

/* These also fail while the thread's attention is wanted. */
static ALWAYS_INLINE bool stack_has_room(const union value *registers)
{
    bool is_below; // NOLINT(cppcoreguidelines-init-variables)
    __asm__ volatile("cmp %2, %1" : "=@ccb"(is_below) : "r"(registers), "m"(self->interp_limit));
    return likely(is_below);
}

static ALWAYS_INLINE bool c_stack_has_room(void)
{
    bool is_above; // NOLINT(cppcoreguidelines-init-variables)
    __asm__ volatile("cmp %1, %%rsp" : "=@cca"(is_above) : "m"(self->stack_limit));
    return likely(is_above);
}

/* Starts a callee whose arguments are in place. */
static ALWAYS_INLINE uint64_t enter_frame(const struct op *call, union value *registers, uintptr_t translation,
                                          unsigned flags)
{
    struct frame *caller = registers_frame(fp), *frame = registers_frame(registers);
    caller->site = low_from(call);
    frame->caller = caller;
    frame->data = (low_t)translation + flags;
    fp = registers;
    ip = translation_op((const struct translation *)translation, 0);
    return dispatch();
}

static ALWAYS_INLINE uint64_t return_to(struct frame *caller, uint64_t result)
{
    struct op *call = low_address(caller->site);
    fp = frame_registers(caller);
    fp[call->a].bits = result;
    ip = op_at(call, CALL_BYTES);
    return dispatch();
}

/* Calls through an entry check the stack too, which keeps resumed frames within its reserve. */
static ALWAYS_INLINE bool may_call_entry(low_t entry, const union value *arguments)
{
    return likely(entry != STUB_ENTRY(STUB_INTERPRETER)) && stack_has_room(arguments);
}

static ALWAYS_INLINE void stop_in_call(const struct op *call, union value *arguments)
{
    registers_frame(fp)->site = low_from(call);
    self->top_frame = registers_frame(fp);
    self->interp_top = arguments;
}

typedef uint64_t (*method_entry)(struct method *method, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

static inline method_entry entry_function(low_t entry) { return (method_entry)(uintptr_t)entry; }
