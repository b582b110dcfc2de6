/* runtime/jdk/local_frame.h: for where the VM itself calls code that uses JNI, such as an agent or libverify.
 * JNI takes a null handle in the innermost local frame for a deleted one and reuses it, so the VM's own handles must
 * lie outside that frame. */
#pragma once

#include "runtime/model/thread.h"

struct local_frame {
    struct thread *self;
    ref_t *outer_top, *outer_floor;
};

static inline struct local_frame local_frame_begin(struct thread *self)
{
    struct local_frame frame = {self, self->handle_top, self->locals.floor};
    self->locals.floor = self->handle_top;
    return frame;
}

static inline void local_frame_end(const struct local_frame *frame)
{
    frame->self->handle_top = frame->outer_top;
    frame->self->locals.floor = frame->outer_floor;
}

/* In place of HANDLE_SCOPE. The thread is THREAD_RUNNING here and at the end of the block. */
#define LOCAL_FRAME(thread) \
    struct local_frame local_frame __attribute__((cleanup(local_frame_end), unused)) = local_frame_begin(thread)
