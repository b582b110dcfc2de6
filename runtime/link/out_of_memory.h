/* runtime/link/out_of_memory.h: running out of heap or metaspace, and the options that act on the first time. */
#pragma once

#include "runtime/model/thread.h"

/* Dumps the heap, runs a command, aborts or exits as the options say, then throws OutOfMemoryError. May collect. */
bool throw_exhausted(struct thread *self, const char *message);

/* Installed by whoever writes heap dumps; called under HeapDumpOnOutOfMemoryError. May collect; never throws. */
extern void (*out_of_memory_dump_heap)(struct thread *self, const char *message);
