/* gc/idle.h: giving memory back when the program has stopped allocating, and so causes no collection. Private to gc. */
#pragma once

#include "gc/heap.h"
#include "runtime/base/futex.h"

/* After a collection, while the world is stopped. Starts the watch if the heap has grown since it was last idle. */
void idle_start_watch(void);

/* For the one thread that watches, while it is THREAD_RUNNING. Looking may collect. */
struct deadline idle_next_look(void);
void idle_look(struct thread *self);
