/* interp/stitch_code.h: assembling one method's templates. */
#pragma once

#include "interp/operation.h"
#include "interp/template.h"

/* In the order of the holes for them. */
enum { STEP_A, STEP_B, STEP_OPERANDS = 5 };

/* One operation of the method, or of a callee that is copied into it, in order. */
struct step {
    struct op *op;
    uint16_t operation; /* that op had when the plan was made */
    uint16_t stitched_as;
    uint16_t registers[STEP_OPERANDS]; /* in the method's own frame */
    uint8_t variant;
    bool has_run, is_stitched;
    bool is_label;     /* is the target of a jump */
    bool is_entry;     /* the interpreter may come in here */
    bool edge_seen[2]; /* of a branch */
    uint32_t target;   /* the step that its jump leads to */
    uint32_t redone;   /* the step that the interpreter redoes if this one gives up: itself, or the outermost call */

    /* In the code; filled in by stitch_code(). */
    uint32_t start, entry;
};

static inline const struct template *step_template(const struct step *step)
{
    return &templates[step->stitched_as][step->variant];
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
