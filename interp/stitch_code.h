/* interp/stitch_code.h: assembling one method's templates. */
#pragma once

#include "interp/operation.h"
#include "interp/template.h"

/* One operation of the method, in order. */
struct step {
    struct op *op;
    uint16_t operation; /* as it was when the plan was made */
    uint8_t variant;
    bool has_run, is_stitched;
    bool is_label;     /* is the target of a jump */
    bool is_entry;     /* the interpreter may come in here */
    bool edge_seen[2]; /* of a branch */
    uint32_t target;   /* the step that its jump leads to */

    /* In the code; filled in by stitch_code(). */
    uint32_t start, entry;
};

static inline const struct template *step_template(const struct step *step)
{
    return &templates[step->operation][step->variant];
}

static inline bool operation_is_branch(enum operation operation)
{
    return operation >= DO_IF_INT_EQ && operation <= DO_IF_DOUBLE_LE;
}

/* Returns the code, in memory from allocate, or NULL if that gave none. With counting, it keeps the profile's counts up
 * to date, and must be replaced before they can overflow. */
uint8_t *stitch_code(struct step *steps, uint32_t count, bool counting, uint8_t *(*allocate)(size_t size_bytes),
                     size_t *size_bytes);

/* Overwrites the start of a step, and perhaps of the next few, so that the interpreter goes on from there. */
void stitch_cut(uint8_t *start, const struct op *op);
