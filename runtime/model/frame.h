/* runtime/model/frame.h: a thread's chain of frames, and the one walker that hides their kinds.
 * The chain is complete whenever its thread calls into the VM, polls or is THREAD_SAFE. */
#pragma once

#include "runtime/model/method.h"
#include "runtime/model/thread.h"

/* The low two bits of a frame's site. */
enum frame_kind {
    FRAME_INTERPRETED, /* site is the current operation */
    FRAME_COMPILED,    /* site describes the current call or poll */
    FRAME_NATIVE,      /* site is the method; its arguments are in handles */
    FRAME_BOUNDARY,    /* holds what a call needs while the interpreter prepares it; has no activation */
    FRAME_KIND_MASK = 3,
};

struct frame {
    struct frame *caller;
    low_t site;
    uint32_t data; /* belongs to the frame's kind */
};

/* One Java activation. A compiled frame has one for each inlined call. */
struct activation {
    struct method *method;
    const struct code *code; /* NULL in a native method */
    uint32_t bci;
};

struct frame_operations {
    /* The next activation, innermost first; false past the last. *place starts at 0 and is this function's own. */
    bool (*activation)(const struct frame *frame, uint32_t *place, struct activation *activation);
    /* Every live reference in the frame. GC threads call this in parallel, for different threads' frames. */
    void (*visit_roots)(struct frame *frame, struct ref_visitor *visitor);
    /* A bound on the monitors that its activations hold, for a kind of frame that may elide some of those that their
     * bytecode enters. The elided ones are the innermost. May be NULL. */
    uint32_t (*most_monitors)(const struct frame *frame);
};

/* interp and jit install theirs when they start. */
extern struct frame_operations frame_operations[FRAME_KIND_MASK + 1];

/* Innermost first: for (struct stack_walk walk = stack_walk_start(thread); stack_walk_next(&walk);) use(walk.at); */
struct stack_walk {
    struct activation at;
    const struct frame *frame;
    unsigned depth; /* activations of that frame so far */
    uint32_t place;
};

static inline struct stack_walk stack_walk_start(const struct thread *thread)
{
    return (struct stack_walk){.frame = thread->top_frame};
}

bool stack_walk_next(struct stack_walk *walk);

static inline void frame_push_native(struct thread *self, struct frame *frame, const struct method *method)
{
    *frame = (struct frame){self->top_frame, low_from(method) | FRAME_NATIVE, 0};
    self->top_frame = frame;
}

static inline void frame_pop(struct thread *self, const struct frame *frame) { self->top_frame = frame->caller; }
