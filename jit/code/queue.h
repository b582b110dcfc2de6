/* jit/code/queue.h: the compile thread, which turns requests into jobs, feeds the worker and installs what comes back.
 * Both start on first need. Unless noted, the caller holds the JIT's lock. */
#pragma once

#include "jit/code/policy.h"

/* Sets target->request, unless nothing can be compiled. */
void queue_add(struct target *target);
/* The target has cost more time, which makes a request for it more urgent. */
void queue_heat(struct target *target, uint32_t amount);
void queue_cancel(struct target *target);

/* These are called without the lock, and may collect. */
void queue_await(struct thread *self, uint64_t request);
/* At exit: has what is still wanted compiled for the next run, waiting only with FinishCompilation. */
void queue_shutdown(struct thread *self);
