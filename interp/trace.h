/* interp/trace.h: -XX:TraceFrames, which prints each step of one method on standard output.
 * Its translation has fusion off and a TRACE_STEP before each instruction. Nothing here collects or throws. */
#pragma once

#include "interp/operation.h"
#include "runtime/base/flags.h"
#include "runtime/link/resolve.h"

bool trace_names(const struct method *method);
static inline bool method_is_traced(const struct method *method) { return flags.TraceFrames && trace_names(method); }

/* What the operation's constant resolved to. They print only in a traced frame. */
void trace_class(const struct op *op, const union value *registers, const struct klass *klass);
void trace_field(const struct op *op, const union value *registers, const struct field *field);
void trace_method(const struct op *op, const union value *registers, const struct call_target *target);
void trace_constant(const struct op *op, const union value *registers, ref_t constant);

/* Prints the frame of a native method that is traced, or is called by a method that is. If so, returns true, and the
 * call must stay unlinked so that it comes here again. */
bool trace_native_call(const struct op *op, const union value *registers, const struct method *method);

/* The pending exception goes to the top frame's handler at this bci, or leaves the frame if that is -1. */
void trace_exception(const struct thread *thread, int target);
