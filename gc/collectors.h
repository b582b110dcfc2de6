/* gc/collectors.h: the two collections. Private to gc; the world is stopped and no thread has a TLAB. */
#pragma once

#include "gc/references.h"

enum { MAX_AGE = AGE_MASK >> AGE_SHIFT };

struct survival {
    size_t bytes_by_age[MAX_AGE + 1]; /* in the survivor space */
    size_t promoted_bytes;
    size_t again_bytes;    /* of what was in the survivor space already, wherever it went */
    bool promotion_failed; /* then all three young spaces hold live objects, until a full collection */
};

struct young_request {
    unsigned tenuring_threshold;
    size_t most_old_bytes;
};

/* Copies what is live in Eden and the survivor space to the spare survivor space, or to the old generation if it is old
 * enough or does not fit. What fits in neither stays where it is. The caller empties the spaces left behind. */
void collect_young(uint64_t id, struct young_request request, struct survival *survival);

struct full_request {
    enum soft_policy soft_policy;
    size_t most_gap_bytes; /* to leave in all, where closing them would move much */
    size_t leading_bytes;  /* of filler to leave first; less than is there now */
};

/* Slides everything live to the front of the old generation. The caller empties the young spaces. */
void collect_full(uint64_t id, const struct full_request *request);

/* Fatal if a reachable object, or the old generation's tables, break an invariant. */
void verify_heap(const char *when);
