/* interp/counting.h: the writing side of profile.h, where operations do not do it themselves. Nothing here collects. */
#pragma once

#include "interp/operation.h"

/* For a new COUNTED_CALL or COUNTED_LOOP. */
void countdown_start(struct op *op);

/* Makes it run out at its next turn. */
void countdown_shorten(struct op *op);

/* Adds a countdown that has run out to the method's totals, and starts it again. True each time that they have grown
 * by another CompileThreshold. */
bool countdown_report(struct translation *translation, struct op *op, bool is_loop);

/* target is the bci of the handler, or -1. */
void count_exception(struct translation *translation, uint32_t bci, int target);
