/* interp/stitch_plan.h: choosing what of a method to stitch. The caller holds the stitcher's lock. */
#pragma once

#include "interp/stitch_code.h"

/* An operation whose handler was pointed at stitched code. */
struct redirection {
    struct op *op;
    int32_t handler;
    uint16_t operation;  /* that it had */
    uint32_t after_call; /* its start in the code, if a return address on some C stack may lead there; or 0 */
};

/* An stb_ds array of all the operations. earlier is an array of those that are redirected now, in order, and counter
 * is one that is known to run. */
struct step *stitch_plan(const struct translation *translation, const struct redirection *earlier,
                         const struct op *counter);
