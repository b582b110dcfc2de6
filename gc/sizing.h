/* gc/sizing.h: how large each space is, and when a young collection will not do. Private to gc.
 * But for sizing_init(), these run while the world is stopped. */
#pragma once

#include "gc/collectors.h"
#include "gc/statistics.h"

/* Settles the heap's flags, and maps and sizes the spaces. Returns NULL, or why the VM cannot start. */
const char *sizing_init(void);

size_t sizing_max_bytes(enum heap_pool pool);

/* Whether what a young collection is likely to promote fits in the old generation. */
bool sizing_allows_young(void);
struct young_request sizing_young_request(void);

/* By -Xms. */
size_t sizing_granted_bytes(void);

/* What a full collection may waste without bringing the next much nearer. */
size_t sizing_spare_bytes(void);

void sizing_after_young(const struct collection *collection, const struct survival *survival);

/* Makes room for wanted_bytes as well as what is live, and says whether the heap can hold both. */
bool sizing_after_full(const struct collection *collection, size_t wanted_bytes);

enum { HOPELESS_FREE_FRACTION = 50 };

/* True, once, when several full collections in a row have taken nearly all the time and freed nearly nothing. */
bool sizing_overhead_limit_exceeded(void);
