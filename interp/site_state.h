/* interp/site_state.h: which register holds each slot that has a value, at one point of a translation.
 * A local that is never read again is still a root, as in HotSpot's interpreter: programs keep locks and loggers so.
 * Worked out when first asked for, and kept. Any thread may ask, a collector's too; nothing polls or collects. */
#pragma once

#include "interp/operation.h"

enum { NO_SLOT = UINT32_MAX };

struct live_slot {
    uint32_t slot; /* a local, or max_locals plus an operand's position; NO_SLOT for a register of the interpreter's */
    uint16_t home; /* its register */
    char type;
    bool is_root : 1;    /* set for only one of the slots that share a register */
    bool is_unread : 1;  /* no path reads it, so compiled code does not hand it over */
    bool is_operand : 1; /* of the operation, so gone once that has passed it on */
};

struct site_state {
    low_t next;
    low_t site;      /* the operation at which a frame in this state is stopped */
    uint32_t offset; /* of the operation that runs next */
    uint32_t monitors;
    bool is_fused_branch; /* see struct probe */
    struct op stand_in;   /* the site of an instruction's start, which may have no operation with its bci */
    uint32_t count;
    struct live_slot slots[];
};

const struct site_state *site_state_of_op(struct translation *translation, const struct op *op);
const struct site_state *site_state_of_instruction(struct translation *translation, uint32_t bci);
