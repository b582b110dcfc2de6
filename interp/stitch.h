/* interp/stitch.h: warm methods as machine code, made by copying their operations' templates end to end.
 *
 * Stitched code is still the interpreter: it has the same frames, sites and profile. It is entered through the handlers
 * of some of the operations, which are pointed at it. It holds only the paths that have run, and whatever is rare it
 * leaves to the operation's own handler. Nothing here polls, collects or throws. */
#pragma once

#include "interp/operation.h"

/* Stitches the method, or stitches it again, if its total of calls and iterations says so. counter has just run out. */
void stitch_if_due(struct translation *translation, const struct op *counter, uint64_t total);

/* While the world is stopped. Afterwards no thread runs stitched code until a method is stitched anew. */
void unstitch_all(void);

void stitch_init(void);
