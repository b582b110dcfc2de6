/* runtime/model/tlab.h: a thread's slice of Eden. Its memory is not zeroed.
 * Only the owner touches it, save the collector at a safepoint. A zeroed tlab is empty. */
#pragma once

#include "runtime/base/base.h"

struct tlab {
    char *top, *end;

    /* The rest belongs to gc. */
    uint64_t taken_bytes;         /* all that the thread has allocated, and what lies between top and end */
    uint64_t taken_at_collection; /* the same, when the last collection ended */
    uint32_t refill_bytes;        /* the size of the next buffer; 0 before the first */
    uint32_t misses;              /* objects that went to shared Eden since the last refill */
};
