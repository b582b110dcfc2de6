/* runtime/base/futex.h: sleeping on a word of memory. */
#pragma once

#include "runtime/base/base.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct deadline {
    int64_t nanos; /* INT64_MAX for never */
    bool wall_clock;
};

#define NO_DEADLINE ((struct deadline){INT64_MAX, false})

static inline bool deadline_is_set(struct deadline deadline) { return deadline.nanos != INT64_MAX; }

/* amount is not negative. A time too far off to count is still a deadline. */
static inline int64_t nanos_after(int64_t start, int64_t amount, int64_t unit_nanos)
{
    return amount < (INT64_MAX - 1 - start) / unit_nanos ? start + amount * unit_nanos : INT64_MAX - 1;
}

static inline struct deadline deadline_in(int64_t amount, int64_t unit_nanos)
{
    return (struct deadline){nanos_after(monotonic_nanos(), amount, unit_nanos), false};
}

/* Sleeps if the word holds expected, and may wake for no reason. False once the deadline has passed. */
static inline bool futex_wait(uint32_t *word, uint32_t expected, struct deadline deadline)
{
    struct timespec time = {deadline.nanos / NANOS_PER_SECOND, deadline.nanos % NANOS_PER_SECOND};
    int operation = FUTEX_WAIT_BITSET_PRIVATE | (deadline.wall_clock ? FUTEX_CLOCK_REALTIME : 0);
    return syscall(SYS_futex, word, operation, expected, deadline_is_set(deadline) ? &time : NULL, NULL,
                   FUTEX_BITSET_MATCH_ANY) == 0 ||
           errno != ETIMEDOUT;
}

static inline void futex_wake_all(uint32_t *word) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX); }

/* One turn of a busy wait. */
static inline void spin_pause(void) { __builtin_ia32_pause(); }
