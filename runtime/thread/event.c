#include "runtime/thread/event.h"

#include "runtime/model/safepoint.h"

#include <sched.h>
#include <sys/param.h>

enum { EVENT_CLEAR, EVENT_SIGNALLED, EVENT_SLEEPER };

enum {
    SPIN_NANOS = 30 * 1000, /* about what it costs to sleep and be woken */
    /* A waiter that comes back at once keeps a lock contended, and its owner is better off alone for a while. */
    LOOK_INTERVAL_NANOS = 5 * 1000,
    /* A yield that lasts this long went to a thread with other work, which a sleeper would have displaced. */
    LATE_NANOS = 500 * 1000,
    SKIPS_AFTER_LATENESS = 1000,
    MOST_DOUBLINGS = 6, /* of the spins that are skipped after each failure */
};

static __thread struct {
    unsigned skips_left, failures;
} spins __attribute__((tls_model("initial-exec")));

bool spinning_pays;

void event_signal(uint32_t *event)
{
    if (__atomic_exchange_n(event, EVENT_SIGNALLED, __ATOMIC_SEQ_CST) == EVENT_SLEEPER)
        futex_wake_all(event);
}

bool event_take(uint32_t *event)
{
    return __atomic_exchange_n(event, EVENT_CLEAR, __ATOMIC_SEQ_CST) == EVENT_SIGNALLED;
}

/* Yields, and does not pause, since the thread that will signal may be waiting for this processor. */
static void spin(const uint32_t *event, struct deadline deadline)
{
    if (spins.skips_left) {
        spins.skips_left--;
        return;
    }
    int64_t start = monotonic_nanos(), now = start;
    if (!deadline.wall_clock && deadline.nanos - start < LATE_NANOS)
        return;
    while (load_relaxed(event) != EVENT_SIGNALLED && now - start < SPIN_NANOS)
        for (int64_t look = now + LOOK_INTERVAL_NANOS; now < look; now = monotonic_nanos())
            sched_yield();
    spins.failures = load_relaxed(event) == EVENT_SIGNALLED ? 0 : MIN(spins.failures + 1, MOST_DOUBLINGS);
    spins.skips_left = now - start > LATE_NANOS ? SKIPS_AFTER_LATENESS : (1U << spins.failures) - 1;
}

void event_spin(struct thread *self, const uint32_t *event, struct deadline deadline)
{
    thread_enter_safe(self);
    spin(event, deadline);
    thread_leave_safe(self);
}

bool event_await(struct thread *self, uint32_t *event, struct deadline deadline)
{
    if (compare_and_swap(event, EVENT_CLEAR, EVENT_SLEEPER)) {
        thread_enter_safe(self);
        while (futex_wait(event, EVENT_SLEEPER, deadline) && load_relaxed(event) == EVENT_SLEEPER) {
        }
        thread_leave_safe(self);
    }
    return event_take(event);
}
