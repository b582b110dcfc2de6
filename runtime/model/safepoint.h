/* runtime/model/safepoint.h: stopping threads.
 *
 * 1. Only a THREAD_RUNNING thread touches objects, and it polls within a bounded time.
 * 2. While the world is stopped, every other thread is THREAD_SAFE and cannot leave that state.
 * 3. So every call here may collect, on some other thread's behalf.
 * 4. A suspended thread stops at a poll, which includes leaving THREAD_SAFE, unless others would then wait for it: it
 *    holds a mutex, or is queued for a monitor. thread_suspend() and monitors see that it stops after that. */
#pragma once

#include "runtime/model/thread.h"

void safepoint_notify_arrival(void);

/* Stops here if asked to. Never throws. */
void safepoint_poll_slow(struct thread *self);
static inline void safepoint_poll(struct thread *self)
{
    if (unlikely(load_relaxed(&self->poll)))
        safepoint_poll_slow(self);
}

/* Around native code and anything that blocks. */
static inline void thread_enter_safe(struct thread *self)
{
    /* Without a fence this can miss a request that is being made; the requester looks again before it sleeps long. */
    store_release(&self->state, THREAD_SAFE);
    if (unlikely(load_relaxed(&self->poll)))
        safepoint_notify_arrival();
}

static inline void thread_leave_safe(struct thread *self)
{
    /* Invariant: either this thread sees the request, or the requester sees it running. Both sides fence. */
    __atomic_exchange_n(&self->state, THREAD_RUNNING, __ATOMIC_SEQ_CST);
    safepoint_poll(self);
}

/* If set before the first thread attaches, every poll and every thread_leave_safe() calls this, THREAD_RUNNING, unless
 * the thread has stopped the world or is already in the hook. The waits at the end of this file never call it. */
extern void (*safepoint_stress_hook)(struct thread *self);

/* Makes the thread's next poll or stack check fail, until the bits are cleared. */
void thread_request_attention(struct thread *thread, enum attention bits);
static inline void thread_clear_attention(struct thread *thread, enum attention bits)
{
    __atomic_fetch_and(&thread->poll, ~(uint32_t)bits, __ATOMIC_SEQ_CST);
}
static inline bool thread_is_suspended(const struct thread *thread)
{
    return load_acquire(&thread->poll) & ATTENTION_SUSPEND;
}
/* Whoever clears ATTENTION_SUSPEND wakes the poll word, as a futex. */
void thread_await_resumption(struct thread *self);
/* Whether it holds a mutex that it locked safely, or is about to. It is the caller, or the world is stopped. */
bool thread_uses_mutex(const struct thread *thread);

/* Puts the true stack limits back, unless attention is still wanted. */
void thread_restore_limits(struct thread *self);

/* Keeps threads from joining or leaving the list, and anyone else from stopping the world. They nest, also with
 * world_stop(). self is NULL for a caller that is not in the list. */
void threads_lock(struct thread *self);
void threads_unlock(void);

/* Between these the caller is the only thread running, and the list of threads does not change. They nest. */
void world_stop(struct thread *self);
void world_resume(struct thread *self);

struct safepoint_totals {
    int64_t count, stopping_nanos, stopped_nanos;
};
extern struct safepoint_totals safepoint_totals;

/* Returns once every other thread has polled or been THREAD_SAFE, and so sees the caller's earlier stores. */
void handshake_all(struct thread *self);

/* For a mutex whose holder may collect or block: the caller waits for it as THREAD_SAFE. Code that runs while the
 * world is stopped must not take such a mutex. A mutex that is never held across a poll needs none of this. */
void mutex_lock_safely(struct thread *self, pthread_mutex_t *mutex);
void condition_wait_safely(struct thread *self, pthread_cond_t *condition, pthread_mutex_t *mutex);
