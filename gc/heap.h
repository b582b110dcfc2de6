/* gc/heap.h: allocation and collection. Callers are THREAD_RUNNING. Nothing here throws. */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/model/thread.h"

/* Sizes the heap from the flags and maps it. Returns NULL, or why the VM cannot start. */
const char *heap_init(void);

/* Before a thread leaves the list of threads. */
void heap_thread_exit(struct thread *self);

static inline size_t tlab_free_bytes(const struct tlab *tlab) { return (size_t)(tlab->end - tlab->top); }

/* Uninitialised memory, or NULL. Never blocks or collects. The object must be whole before the next poll. */
static inline void *tlab_try_alloc(struct tlab *tlab, size_t size_bytes)
{
    if (unlikely(size_bytes > tlab_free_bytes(tlab)))
        return NULL;
    void *object = tlab->top;
    tlab->top += size_bytes;
    return object;
}

/* Likewise, an array whose elements are uninitialised, or 0. The shift is the class's, which the caller often knows. */
static inline ref_t tlab_try_new_array(struct tlab *tlab, const struct klass *klass, unsigned shift, int32_t length)
{
    union object_header *header = tlab_try_alloc(tlab, array_size_bytes(shift, length));
    if (unlikely(!header))
        return 0;
    header[0].word = low_from(klass);
    header[1].word = (uint32_t)length;
    return ref_from(header);
}

/* An array of zeroed arrays, or 0 if the TLAB has no room for them all. Never blocks or collects. */
ref_t tlab_try_new_matrix(struct tlab *tlab, const struct klass *klass, int32_t row_count, int32_t row_length);

/* A zeroed object with its header set, or 0 if the heap is full even after collecting. The caller sets an array's
 * length, or a mirror's size, before it next polls. The object may be old, so stores into it need their barrier.
 * May collect. */
ref_t heap_allocate(struct thread *self, struct klass *klass, size_t size_bytes);
ref_t heap_allocate_old(struct thread *self, struct klass *klass, size_t size_bytes);

/* The message of the OutOfMemoryError for an allocation that just gave 0 on this thread. */
const char *heap_failure_message(void);

bool heap_is_young(ref_t object);

enum gc_cause {
    GC_ALLOCATION_FAILURE,
    GC_SYSTEM,
    GC_METADATA_THRESHOLD,
    GC_METADATA_LAST_DITCH,
    GC_INSPECTION,
    GC_IDLE,
    GC_STRESS
};

/* A full collection, which also unloads classes. GC_METADATA_LAST_DITCH clears soft references. The caller has not
 * stopped the world. */
void heap_collect(struct thread *self, enum gc_cause cause);

/* Marks a place that may collect but seldom does, so that StressGC collects there too. */
void heap_stress_point(struct thread *self);

/* Objects stay where they are between these. They nest. Entering may collect. */
void heap_enter_critical(struct thread *self);
void heap_exit_critical(struct thread *self);

size_t heap_used_bytes(void);
size_t heap_committed_bytes(void);
size_t heap_max_bytes(void);

/* The heap as it is saved: the old generation's first bytes, from HEAP_START, and a table that goes with them. */
struct heap_image {
    size_t object_bytes;
    const void *table;
    size_t table_bytes;
};

/* Only inside heap_inspect(), when every object is old. */
struct heap_image heap_image_describe(void);

/* After heap_init() and before any allocation, once the caller has mapped or read the objects to HEAP_START. What
 * follows them in their last page must be zero. Copies the table. */
void heap_image_adopt(struct heap_image image);

/* References that a higher room keeps outside the heap. Threads and global handles need none. Each function may be
 * NULL, and runs while the world is stopped, on any one GC thread. */
struct root_source {
    /* Slots that keep their objects alive. In a young collection, those known to be old may be skipped. */
    void (*visit_strong)(struct ref_visitor *visitor, bool young);
    /* Slots that do not: after tracing, the visitor updates each, or clears it if its object is dead. */
    void (*visit_weak)(struct ref_visitor *visitor, bool young);
    /* Drops what was cleared. Runs when the heap is whole again, latest source first. */
    void (*sweep)(bool young);
    struct root_source *next;
};

void heap_add_root_source(struct root_source *source);

/* The references that collections have cleared, chained through Reference.discovered. */
bool references_are_pending(void);
ref_t references_take_pending(void);
void references_await_pending(struct thread *self);
