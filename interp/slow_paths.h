/* interp/slow_paths.h: the rare parts of operations, as ordinary C.
 *
 * Each routine is called with its frame stopped at op and the operands still visible to the collector, so any may
 * collect. It returns the operation that finishes the job on the same operands, or DO_UNWIND with an exception. */
#pragma once

#include "interp/operation.h"

typedef enum operation slow_path(struct thread *thread, struct op *op, union value *registers);

/* In slow_paths.c. */
slow_path slow_null_pointer, slow_division_by_zero, slow_bad_index, slow_bad_constant_index, slow_bad_element,
    slow_bad_cast, slow_throw;
slow_path slow_allocate, slow_new_multi_array, slow_register_finalizer;
slow_path slow_monitor_enter, slow_monitor_exit, slow_lock_method, slow_unlock_method, slow_unbalanced_return;
slow_path slow_attend, slow_new_type;

/* Throws the pending exception in thread->top_frame, which is interpreted, and pops frames until one catches it or a
 * nested one has been popped. */
struct unwound {
    struct frame *frame; /* that one */
    struct op *handler;  /* NULL if it was popped */
};
struct unwound unwind_frames(struct thread *thread);

/* In trace.c. */
slow_path slow_trace_entry, slow_trace_step;

/* In linking.c. These resolve, and make op do the job directly from now on, unless a class is still initialising. */
slow_path slow_link_field, slow_link_class, slow_link_constant, slow_link_call;

/* What the call at op runs on its receiver, which is not null; NULL with an exception. May collect. */
struct method *link_receiver(struct thread *thread, struct op *op, union value *registers);

/* Whether calls run this code in line, so that it may have run without being translated. */
bool code_is_trivial(const struct code *code);

static inline struct code *registers_code(const union value *registers)
{
    return translation_code(frame_translation(registers_frame(registers)));
}

static inline void op_replace(struct op *op, enum operation to) { store_release(&op->handler, handler_of(to)); }

/* Changes a handler unless someone else has. */
static inline void op_rewrite(struct op *op, enum operation from, enum operation to)
{
    compare_and_swap(&op->handler, handler_of(from), handler_of(to));
}
