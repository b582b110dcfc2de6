/* A requester sets a bit in each thread's poll word and waits until the thread is THREAD_SAFE. A thread that finds
 * ATTENTION_SAFEPOINT set turns THREAD_SAFE and sleeps until the count of resumptions changes. Only the holder of the
 * list's lock makes requests that it waits for. */
#include "runtime/model/safepoint.h"

#include "runtime/base/futex.h"
#include "runtime/base/log.h"

#include <inttypes.h>

enum {
    ARRIVAL_SPIN_TURNS = 500,
    ARRIVAL_RECHECK_NANOS = 1000 * 1000,
    /* How long threads get to run before the thread that last stopped them may do so again. */
    GRACE_NANOS = 200 * 1000,
};

void (*safepoint_stress_hook)(struct thread *self);
struct safepoint_totals safepoint_totals;

static pthread_mutex_t list_mutex = PTHREAD_MUTEX_INITIALIZER;
static __thread unsigned list_lock_depth __attribute__((tls_model("initial-exec")));

/* Guarded by the list's lock. */
static unsigned stop_depth;
static int64_t requested_at_nanos, stopped_at_nanos;

static uint32_t requester_sleeps; /* a futex */
static uint32_t resumptions;      /* a futex */
static bool threads_were_held;
static struct thread *last_requester;
static int64_t resumed_at_nanos;

static void arm_limits(struct thread *thread)
{
    store_relaxed(&thread->stack_limit, UINTPTR_MAX);
    store_relaxed(&thread->interp_limit, 0);
}

void thread_request_attention(struct thread *thread, enum attention bits)
{
    __atomic_fetch_or(&thread->poll, bits, __ATOMIC_SEQ_CST);
    arm_limits(thread);
}

void thread_restore_limits(struct thread *self)
{
    store_relaxed(&self->stack_limit, self->true_stack_limit);
    store_relaxed(&self->interp_limit, self->true_interp_limit);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (load_relaxed(&self->poll))
        arm_limits(self);
}

void safepoint_notify_arrival(void)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (load_relaxed(&requester_sleeps) && __atomic_exchange_n(&requester_sleeps, 0, __ATOMIC_SEQ_CST))
        futex_wake_all(&requester_sleeps);
}

/* The caller has just set its state to THREAD_RUNNING, or is polling. */
static void answer_requests(struct thread *self)
{
    for (;;) {
        uint32_t seen = load_acquire(&resumptions);
        uint32_t requests = load_acquire(&self->poll);
        if (requests & ATTENTION_HANDSHAKE) {
            thread_clear_attention(self, ATTENTION_HANDSHAKE);
            safepoint_notify_arrival();
        }
        if (!(requests & ATTENTION_SAFEPOINT))
            return;
        thread_enter_safe(self);
        __atomic_store_n(&threads_were_held, true, __ATOMIC_SEQ_CST);
        futex_wait(&resumptions, seen, NO_DEADLINE);
        __atomic_exchange_n(&self->state, THREAD_RUNNING, __ATOMIC_SEQ_CST);
    }
}

static void leave_safe_without_stress(struct thread *self)
{
    __atomic_exchange_n(&self->state, THREAD_RUNNING, __ATOMIC_SEQ_CST);
    answer_requests(self);
}

bool thread_uses_mutex(const struct thread *thread)
{
    return thread->wants_mutex ||
           (thread->outer_mutex && load_relaxed(&thread->outer_mutex->__data.__owner) == thread->os_id);
}

void thread_await_resumption(struct thread *self)
{
    for (uint32_t requests; (requests = load_acquire(&self->poll)) & ATTENTION_SUSPEND;) {
        thread_enter_safe(self);
        futex_wait(&self->poll, requests, NO_DEADLINE);
        leave_safe_without_stress(self);
    }
}

void safepoint_poll_slow(struct thread *self)
{
    int saved_errno = errno;
    answer_requests(self);
    if (safepoint_stress_hook && !self->stressing && !list_lock_depth) {
        self->stressing = true;
        safepoint_stress_hook(self);
        self->stressing = false;
    }
    if (thread_is_suspended(self) && !self->blocking.monitor && !thread_uses_mutex(self))
        thread_await_resumption(self);
    errno = saved_errno;
}

void mutex_lock_safely(struct thread *self, pthread_mutex_t *mutex)
{
    if (!thread_uses_mutex(self))
        self->outer_mutex = mutex;
    if (pthread_mutex_trylock(mutex) == 0)
        return;
    self->wants_mutex = true;
    thread_enter_safe(self);
    pthread_mutex_lock(mutex);
    leave_safe_without_stress(self);
    self->wants_mutex = false;
}

void condition_wait_safely(struct thread *self, pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    thread_enter_safe(self);
    pthread_cond_wait(condition, mutex);
    leave_safe_without_stress(self);
    if (thread_is_suspended(self)) {
        pthread_mutex_unlock(mutex);
        thread_await_resumption(self);
        mutex_lock_safely(self, mutex);
    }
}

void threads_lock(struct thread *self)
{
    if (list_lock_depth++)
        return;
    if (self)
        mutex_lock_safely(self, &list_mutex);
    else
        pthread_mutex_lock(&list_mutex);
}

void threads_unlock(void)
{
    if (--list_lock_depth == 0)
        pthread_mutex_unlock(&list_mutex);
}

static bool has_answered(struct thread *thread, enum attention request)
{
    return load_acquire(&thread->state) == THREAD_SAFE || !(load_acquire(&thread->poll) & request);
}

static void request_and_await(struct thread *self, enum attention request)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        if (thread != self)
            thread_request_attention(thread, request);

    unsigned turns = 0;
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        while (!has_answered(thread, request)) {
            if (turns++ < ARRIVAL_SPIN_TURNS) {
                spin_pause();
                continue;
            }
            __atomic_store_n(&requester_sleeps, 1, __ATOMIC_SEQ_CST);
            if (!has_answered(thread, request))
                futex_wait(&requester_sleeps, 1, deadline_in(ARRIVAL_RECHECK_NANOS, 1));
            store_relaxed(&requester_sleeps, 0);
        }
    }
}

static void withdraw(enum attention request)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        thread_clear_attention(thread, request);
}

/* A loop round System.gc() would otherwise stop the other threads again before they have woken. */
static void let_others_run(struct thread *self)
{
    if (list_lock_depth || load_relaxed(&last_requester) != self)
        return;
    struct deadline grace_end = {load_relaxed(&resumed_at_nanos) + GRACE_NANOS, false};
    if (monotonic_nanos() >= grace_end.nanos)
        return;
    uint32_t never_woken = 0;
    self->wants_mutex = true;
    thread_enter_safe(self);
    futex_wait(&never_woken, 0, grace_end);
    leave_safe_without_stress(self);
    self->wants_mutex = false;
}

void world_stop(struct thread *self)
{
    let_others_run(self);
    threads_lock(self);
    if (stop_depth++)
        return;
    requested_at_nanos = monotonic_nanos();
    request_and_await(self, ATTENTION_SAFEPOINT);
    stopped_at_nanos = monotonic_nanos();
    safepoint_totals.count++;
    safepoint_totals.stopping_nanos += stopped_at_nanos - requested_at_nanos;
}

void world_resume(struct thread *self)
{
    if (--stop_depth == 0) {
        int64_t now = monotonic_nanos();
        safepoint_totals.stopped_nanos += now - stopped_at_nanos;
        log_info(LOG_SAFEPOINT,
                 "Safepoint \"Stop\", Time since last: %" PRId64 " ns, Reaching safepoint: %" PRId64
                 " ns, At safepoint: %" PRId64 " ns, Total: %" PRId64 " ns",
                 resumed_at_nanos ? requested_at_nanos - resumed_at_nanos : 0, stopped_at_nanos - requested_at_nanos,
                 now - stopped_at_nanos, now - requested_at_nanos);
        store_relaxed(&resumed_at_nanos, now);
        withdraw(ATTENTION_SAFEPOINT);
        __atomic_fetch_add(&resumptions, 1, __ATOMIC_SEQ_CST);
        bool held = __atomic_exchange_n(&threads_were_held, false, __ATOMIC_SEQ_CST);
        store_relaxed(&last_requester, held ? self : NULL);
        if (held)
            futex_wake_all(&resumptions);
    }
    threads_unlock();
}

void handshake_all(struct thread *self)
{
    threads_lock(self);
    if (!stop_depth) {
        request_and_await(self, ATTENTION_HANDSHAKE);
        withdraw(ATTENTION_HANDSHAKE);
    }
    threads_unlock();
}
