#include "runtime/thread/event.h"

#include "runtime/model/safepoint.h"

enum { EVENT_CLEAR, EVENT_SIGNALLED, EVENT_SLEEPER };

/* The longest spin is about what it costs to sleep and be woken. A thread whose spins fail soon spins no more, but for
 * a trial now and then. */
enum { MOST_SPIN_TURNS = 1024, FAILURES_BETWEEN_TRIALS = 32 };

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

bool event_spin(struct thread *self, uint32_t *event)
{
    if (!spinning_pays)
        return false;
    struct thread_blocking *blocking = &self->blocking;
    bool trial = blocking->spin_failures % FAILURES_BETWEEN_TRIALS == FAILURES_BETWEEN_TRIALS - 1;
    for (unsigned turns = trial ? MOST_SPIN_TURNS : blocking->spin_turns; turns > 0; turns--) {
        if (load_relaxed(event) == EVENT_SIGNALLED) {
            blocking->spin_turns = MOST_SPIN_TURNS;
            blocking->spin_failures = 0;
            return event_take(event);
        }
        safepoint_poll(self);
        spin_pause();
    }
    blocking->spin_turns /= 4;
    blocking->spin_failures++;
    return false;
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
