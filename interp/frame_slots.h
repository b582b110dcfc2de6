/* interp/frame_slots.h: the locals and operands of an interpreted frame, in the JVM specification's numbering. */
#pragma once

#include "runtime/model/frame.h"

struct frame_slot {
    char type;                /* one of IJFDLR, or 0 if the slot is dead or the first half of a long or a double */
    const union value *value; /* the frame's own, so a collection keeps it up to date */
};

/* max_locals locals, then the operands that the frame has not passed to a call, as an stb_ds array that the caller
 * frees. The frame is the calling thread's. Never collects. */
struct frame_slot *interpreted_frame_slots(const struct frame *frame);
