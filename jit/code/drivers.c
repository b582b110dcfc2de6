#include "jit/code/drivers.h"

#include "jit/cache/history.h"
#include "jit/code/body.h"
#include "jit/ir/block_map.h"

/* More than the stages of a stream take. */
enum { MAX_LIBRARY_DEPTH = 24 };

static bool is_compiled(const struct frame *frame)
{
    return frame && (frame->site & FRAME_KIND_MASK) == FRAME_COMPILED;
}

struct code *driver_of_library(const struct thread *self)
{
    struct stack_walk walk = stack_walk_start(self);
    /* A body that is not at a call has not said where it is. */
    if (is_compiled(walk.frame))
        walk.frame = walk.frame->caller;
    for (unsigned depth = 0; depth < MAX_LIBRARY_DEPTH && stack_walk_next(&walk); depth++) {
        if (class_is_shipped(walk.at.method->holder))
            continue;
        if (!walk.at.code || !code_makes_lambdas(walk.at.code))
            return NULL;
        return is_compiled(walk.frame) ? frame_body(walk.frame)->root : (struct code *)walk.at.code;
    }
    return NULL;
}
