/* gc/mark.h: the first half of a full collection. Private to gc; the world is stopped.
 *
 * The bitmap has a bit for each word of the heap, and every word of a live object is marked. So counting bits gives the
 * distance that an object slides, with no need to store anything in it. */
#pragma once

#include "gc/references.h"
#include "gc/spaces.h"

/* A block is the heap that one word of the bitmap covers. A chunk is the unit of parallel compaction. */
enum { BLOCK_SHIFT = 6, BLOCK_WORDS = 1 << BLOCK_SHIFT, CHUNK_SHIFT = 14, CHUNK_WORDS = 1 << CHUNK_SHIFT };

struct chunk {
    ref_t overhang_end;   /* of a live object that starts in an earlier chunk; 0 if there is none */
    ref_t highest_target; /* of the references in the live objects that start here */
};

/* Indexed by a reference, shifted. */
struct marks {
    uint64_t *blocks;
    struct chunk *chunks;
};

extern struct marks marks;

static inline bool is_marked(ref_t object)
{
    return load_relaxed(&marks.blocks[object >> BLOCK_SHIFT]) >> (object % BLOCK_WORDS) & 1;
}

/* Marks what is reachable, in zeroed tables, and settles the References. Weak roots are left as they are. */
void mark_heap(enum soft_policy soft_policy);
