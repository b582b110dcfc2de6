/* gc/allocation.h: what allocating and collecting ask of each other. Private to gc. */
#pragma once

#include "gc/heap.h"

struct allocation {
    size_t size_bytes;
    bool old; /* whatever its size */
};

bool allocation_is_young(struct allocation allocation);

/* Memory from shared Eden or the old generation, as they are sized now, or NULL. Never blocks. */
char *allocate_shared(struct allocation allocation);

/* Collects, unless another thread does first, until the allocation succeeds or cannot. */
char *allocate_by_collecting(struct thread *self, struct allocation allocation);

/* Memory from the thread's buffer, from a new one, or from beside it; NULL if Eden is full. Never blocks. */
char *tlab_allocate_slowly(struct tlab *tlab, size_t size_bytes);

/* Before a collection: takes the buffer away, and sizes the next by what the thread has allocated since the last. */
void tlab_retire_for_collection(struct tlab *tlab);
