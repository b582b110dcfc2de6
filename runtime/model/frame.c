#include "runtime/model/frame.h"

static bool native_activation(const struct frame *frame, uint32_t *place, struct activation *activation)
{
    *activation = (struct activation){.method = low_address(frame->site & ~(low_t)FRAME_KIND_MASK)};
    return (*place)++ == 0;
}

struct frame_operations frame_operations[FRAME_KIND_MASK + 1] = {[FRAME_NATIVE] = {.activation = native_activation}};

bool stack_walk_next(struct stack_walk *walk)
{
    for (; walk->frame; walk->frame = walk->frame->caller, walk->depth = walk->place = 0) {
        const struct frame_operations *operations = &frame_operations[walk->frame->site & FRAME_KIND_MASK];
        walk->depth++;
        if (operations->activation && operations->activation(walk->frame, &walk->place, &walk->at))
            return true;
    }
    return false;
}
