#include "runtime/thread/event.h"

#include "runtime/model/safepoint.h"
#include "runtime/thread/patience.h"

#include <sched.h>

enum { EVENT_CLEAR, EVENT_SIGNALLED, EVENT_SLEEPER };

static __thread struct spin_history spins __attribute__((tls_model("initial-exec")));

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
    if (!spin_is_due(&spins))
        return;
    int64_t start = monotonic_nanos(), now = start;
    if (!deadline.wall_clock && deadline.nanos - start < LATE_NANOS)
        return;
    while (load_relaxed(event) != EVENT_SIGNALLED && now - start < SPIN_NANOS)
        for (int64_t look = now + LOOK_INTERVAL_NANOS; now < look; now = monotonic_nanos())
            sched_yield();
    spin_note_outcome(&spins, load_relaxed(event) == EVENT_SIGNALLED, now - start);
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
