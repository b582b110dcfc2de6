/* runtime/link/backtrace.h: a stack trace in the compact form that Throwable.backtrace holds.
 * It keeps its classes alive, and becomes StackTraceElements only when someone asks. */
#pragma once

#include "runtime/model/frame.h"
#include "runtime/model/handle.h"

/* Sets the throwable's backtrace and depth from this thread's stack, without its constructors and hidden frames. With
 * no heap to spare it leaves the trace empty. May collect; never throws. */
void backtrace_fill(struct thread *self, handle_t throwable);

/* backtrace may be null. */
int32_t backtrace_depth(ref_t backtrace);
struct activation backtrace_at(ref_t backtrace, int32_t index);

/* Whether the frame that threw was hidden, so that index 0 is not where it happened. */
bool backtrace_top_is_hidden(ref_t backtrace);
