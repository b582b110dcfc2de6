/* runtime/thread/main_stack.h: a scaled stack for the launcher's main thread.
 * Given -Xss, the launcher makes that thread itself, with exactly that much stack. */
#pragma once

#include "runtime/thread/lifecycle.h"

/* Unless its own is scaled already, gives the caller a second stack as large as that of a thread that the VM starts.
 * Without memory it does nothing. */
void main_stack_create(struct thread *self);

/* Whether self has such a stack and is not on it. */
bool main_stack_is_waiting(const struct thread *self);

void main_stack_run(struct thread *self, thread_body body, void *argument);
