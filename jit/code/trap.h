/* jit/code/trap.h: what compiled code does on its slow paths and exits (jit/image.h). */
#pragma once

#include "jit/code/body.h"
#include "runtime/model/entry.h"

enum { VECTOR_BYTES = 32 };

/* What jit_trap, in the file of assembly, keeps on the stack. It restores the registers from here, the stack pointer
 * last, and then returns through the word that the stack pointer names. */
struct trap_registers {
    uint8_t vectors[REGISTER_COUNT][VECTOR_BYTES];
    uint64_t general[REGISTER_COUNT];
    uint64_t body;
    const uint8_t *return_address;
};

void jit_trap(void);
extern bool jit_trap_saves_avx;
/* Returns whether the upper halves of the vector registers matter to what runs next. */
bool jit_handle_trap(struct trap_registers *registers, struct thread *self);

/* One trap, while it is handled. */
struct trap {
    struct thread *self;
    struct body *body;
    struct trap_registers *registers;
    struct trap_record record;
    bool vectors_live;
    const uint8_t *resume; /* just past the trap's inline words */
    void **places;         /* for each value that the trap names, where it is */
};

/* Goes on at this address with the stack pointer as given. */
void trap_continue(struct trap *trap, uintptr_t stack_pointer, const void *address);

/* The stack pointer at the trap. */
static inline uintptr_t trap_stack_pointer(const struct trap *trap) { return (uintptr_t)(trap->registers + 1); }

/* In exit.c. */
void trap_exit(struct trap *trap);

/* The operands are an index and a length, or a class and the one that was wanted; otherwise 0. */
struct failed_check {
    enum trap_kind kind;
    uint32_t first, second;
};

/* In failed_checks.c. The exception is not pending. May collect; 0 means that an error is pending instead. */
ref_t failed_check_exception(struct thread *self, struct failed_check check);

/* The entry for a call that routine_dispatch() cannot settle, which is passed the resolved method. */
enum { STUB_DISPATCH = STUB_FIRST_JIT };

/* In routines.c: fills the table that compiled code calls through. */
void routines_install(void);

/* In leaf_routines.c. These change no register but the result's. */
#define PRESERVING __attribute__((no_caller_saved_registers, target("general-regs-only")))
PRESERVING uint64_t routine_dispatch(const struct method *resolved, uint64_t receiver);
PRESERVING int routine_try_enter(uint64_t object);
PRESERVING int routine_try_exit(uint64_t object);
PRESERVING int routine_push_skipped(uint64_t object);
PRESERVING int routine_is_subtype(const struct klass *klass, const struct klass *super);
