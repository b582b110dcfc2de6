/* gc/cards.h: finding the old generation's references to young objects. Private to gc; the world is stopped. */
#pragma once

#include "gc/gang.h"

/* Splits the old generation, as it is before anything is promoted, into parts, and says how many. */
size_t cards_split(void);

/* Cleans the part's cards, and runs as a task the address of each slot on them that holds a young object and is to be
 * followed. Whoever leaves a young object in such a slot marks its card again. */
void cards_scan_part(struct worker *worker, size_t part);

/* For when the young generation is empty. */
void cards_clean_below(uintptr_t old_end);
