/* runtime/thread/attention.h: what Java code does when a poll or a stack check fails.
 * Both may collect; false means that an exception is pending. */
#pragma once

#include "runtime/model/thread.h"

/* At a loop's back edge: stops for a safepoint or a suspension, and delivers Thread.stop. */
MUST_CHECK bool thread_attend(struct thread *self);

/* At a method's entry: the same, then StackOverflowError if the C stack is nearly full or if an interpreter frame
 * ending at frame_end (NULL for none) does not fit. */
MUST_CHECK bool thread_check_stack(struct thread *self, const union value *frame_end);
