/* runtime/thread/patience.h: how long a thread stays awake for a signal or a monitor before it sleeps. */
#pragma once

#include "runtime/base/base.h"

enum {
    SPIN_NANOS = 30 * 1000, /* about what it costs to sleep and be woken */
    /* A waiter that comes back at once keeps a lock contended, and its owner is better off alone for a while. */
    LOOK_INTERVAL_NANOS = 5 * 1000,
    /* A yield that lasts this long went to a thread with other work, which a sleeper would have displaced. */
    LATE_NANOS = 500 * 1000,
    SKIPS_AFTER_LATENESS = 1000,
    MOST_DOUBLINGS = 6, /* of the spins that are skipped after each failure */
};

/* One thread's waits for a signal. A zeroed one spins. */
struct spin_history {
    unsigned skips_left, failures;
};

/* Call it once for each wait. */
static inline bool spin_is_due(struct spin_history *history)
{
    bool is_due = !history->skips_left;
    history->skips_left -= !is_due;
    return is_due;
}

static inline void spin_note_outcome(struct spin_history *history, bool signalled, int64_t spent_nanos)
{
    history->failures = signalled ? 0 : history->failures + (history->failures < MOST_DOUBLINGS);
    history->skips_left = spent_nanos > LATE_NANOS ? SKIPS_AFTER_LATENESS : (1U << history->failures) - 1;
}

/* The pauses between two looks at a held monitor double, so that a spinner seldom takes the owner's cache line. */
enum { FIRST_BACKOFF_TURNS = 8, CROWDED_BACKOFF_TURNS = 256, LAST_BACKOFF_TURNS = 512, CROWDED_NANOS = 2000 };

/* Threads that collide again at once get more done by taking long turns. */
static inline unsigned first_backoff_turns(int64_t nanos_since_collision)
{
    return nanos_since_collision < CROWDED_NANOS ? CROWDED_BACKOFF_TURNS : FIRST_BACKOFF_TURNS;
}
