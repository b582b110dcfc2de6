/* runtime/inspect/heap_dump.h: the reachable objects, in the HPROF format. Each call runs a full collection. */
#pragma once

#include "runtime/model/thread.h"

#include <stdio.h>

/* The file must not exist. A gzip_level of 0 leaves it plain. Gives its size, or -1 with errno set. */
int64_t heap_dump_write(struct thread *self, const char *path, int gzip_level);

/* The same, saying how it went. */
void heap_dump_and_say(struct thread *self, const char *path, int gzip_level, FILE *out);

/* HeapDumpOnOutOfMemoryError. */
void heap_dump_on_exhaustion(struct thread *self, const char *message);
