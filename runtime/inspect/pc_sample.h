/* runtime/inspect/pc_sample.h: where running threads are in their machine code. For one thread, the sampler, to call.
 * A stopped thread shows only its latest poll, and compiled loops and leaves have none, so a signal asks it first. */
#pragma once

#include "runtime/model/thread.h"

/* Stops the world, as world_stop() does, just after asking. */
void pc_sample_and_stop_world(struct thread *self);

/* While the world stays stopped. NULL if the thread was not running Java code when it was asked. */
const void *pc_sampled(const struct thread *thread);
