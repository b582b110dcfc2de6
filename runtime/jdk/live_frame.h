/* runtime/jdk/live_frame.h: java.lang.LiveStackFrame, a StackFrame with its locals, operands and monitors. */
#pragma once

#include "runtime/model/frame.h"
#include "runtime/model/handle.h"

/* Fills a LiveStackFrameInfo from the place that a walk of self's stack has reached. May collect and throw. */
MUST_CHECK bool live_frame_fill(struct thread *self, handle_t info, const struct stack_walk *walk);
