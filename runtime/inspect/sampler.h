/* runtime/inspect/sampler.h: the record of a run that the HTML report shows.
 * A thread stops the world every few milliseconds and looks at stacks, threads and memory. The record changes only
 * while the world is stopped. Its size depends on the methods and threads seen, not on how long the run is. */
#pragma once

#include "runtime/model/thread.h"

#include <jansson.h>

void sampler_start(void);

/* An object with the members profile, threads, memory and pauses, which the caller releases. The profile lacks the
 * time that the member instructions has, as {body's id: {address: milliseconds}}. Stops the world. */
json_t *sampler_describe(struct thread *self);
