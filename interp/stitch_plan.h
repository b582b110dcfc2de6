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

/* Arrays here are those of stb_ds. In stitch.c: the method's operations that are redirected now, in order. */
const struct redirection *stitch_redirections(const struct translation *translation);

/* All the operations, with nothing chosen yet. */
struct step *list_steps(const struct translation *translation);
struct step *step_of(struct step *steps, const struct op *op);

/* counter is an operation that is known to run. */
struct step *stitch_plan(const struct translation *translation, const struct op *counter);

/* In stitch_refine.c. Frees the plan, and returns one with small callees copied in and null checks left out. */
struct step *stitch_refine(const struct translation *translation, struct step *plan);
