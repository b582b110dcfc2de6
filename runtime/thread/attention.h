/* runtime/thread/attention.h: what Java code does when a poll or a stack check fails.
 * Both may collect; false means that an exception is pending. */
#pragma once

#include "runtime/model/handle.h"

/* At a loop's back edge: stops for a safepoint or a suspension, and delivers Thread.stop. */
MUST_CHECK bool thread_attend(struct thread *self);

/* At a method's entry: the same, then StackOverflowError if the C stack is nearly full or if an interpreter frame
 * ending at frame_end (NULL for none) does not fit. */
MUST_CHECK bool thread_check_stack(struct thread *self, const union value *frame_end);

/* Thread.suspend, resume and stop. They do nothing to a thread that is not alive, and may collect. Once
 * thread_suspend() has returned, the thread runs no Java code. A stopped thread gets its exception when it next polls
 * in Java code or returns from a native method. */
void thread_suspend(struct thread *self, handle_t object);
void thread_resume(struct thread *self, handle_t object);
void thread_stop(struct thread *self, handle_t object, handle_t exception);
