/* runtime/model/safepoint.h: stopping threads.
 *
 * 1. Only a THREAD_RUNNING thread touches objects, and it polls within a bounded time.
 * 2. While the world is stopped, every other thread is THREAD_SAFE and cannot leave that state.
 * 3. So every call here may collect, on some other thread's behalf. */
#pragma once

#include "runtime/model/thread.h"

#include <pthread.h>

/* Around native code and anything that blocks. */
void thread_enter_safe(struct thread *self);
void thread_leave_safe(struct thread *self);

/* Stops here if asked to. Never throws. */
void safepoint_poll_slow(struct thread *self);
static inline void safepoint_poll(struct thread *self)
{
    if (unlikely(load_relaxed(&self->poll)))
        safepoint_poll_slow(self);
}

/* Between these the caller is the only thread running, and the list of threads does not change. They nest. */
void world_stop(struct thread *self);
void world_resume(struct thread *self);

/* Returns once every other thread has polled or been THREAD_SAFE, and so sees the caller's earlier stores. */
void handshake_all(struct thread *self);

/* For a mutex whose holder may collect or block: the caller waits for it as THREAD_SAFE. Code that runs while the
 * world is stopped must not take such a mutex. A mutex that is never held across a poll needs none of this. */
void mutex_lock_safely(struct thread *self, pthread_mutex_t *mutex);
void condition_wait_safely(struct thread *self, pthread_cond_t *condition, pthread_mutex_t *mutex);
