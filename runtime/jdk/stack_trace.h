/* runtime/jdk/stack_trace.h: StackTraceElements, for any thread's frames.
 * Whatever takes self may collect, and gives 0 with an exception pending. */
#pragma once

#include "runtime/model/frame.h"
#include "runtime/model/handle.h"

/* Something else keeps the activation's class alive meanwhile. */
ref_t stack_trace_element_new(struct thread *self, struct activation activation);

/* A copy of a thread's activations, innermost first and hidden ones included, that keeps their classes alive. */
struct stack_snapshot {
    struct activation *activations; /* an stb_ds array */
    handle_t *mirrors;
};

/* The thread is stopped, or is the caller. Never collects. */
struct stack_snapshot stack_snapshot_take(const struct thread *thread, size_t max_depth);
/* A StackTraceElement[]. */
ref_t stack_snapshot_elements(struct thread *self, const struct stack_snapshot *snapshot);
/* A zeroed snapshot is empty, and may be freed too. */
void stack_snapshot_free(struct stack_snapshot *snapshot);
