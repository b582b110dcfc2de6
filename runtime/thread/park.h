/* runtime/thread/park.h: parking, sleeping and interrupts. Those that take self may block and collect. */
#pragma once

#include "runtime/base/futex.h"
#include "runtime/model/thread.h"

void thread_park(struct thread *self, struct deadline deadline);
void thread_unpark(struct thread *thread);

/* False means that InterruptedException is pending. */
MUST_CHECK bool thread_sleep(struct thread *self, int64_t millis);

/* Ends a park, a sleep or a wait, after Thread.interrupted was set. */
void thread_wake_for_interrupt(struct thread *thread);

bool thread_is_interrupted(const struct thread *thread);
/* The same, and clears the flag. */
bool thread_take_interrupt(struct thread *self);
