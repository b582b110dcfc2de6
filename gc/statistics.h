/* gc/statistics.h: the heap as management beans, counters and inspection see it.
 * Any thread may ask, in any state; nothing blocks or collects unless it says so. */
#pragma once

#include "gc/heap.h"

#include <stdio.h>

enum heap_pool { POOL_EDEN, POOL_SURVIVOR, POOL_OLD, POOL_COUNT };
enum heap_collector { COLLECTOR_YOUNG, COLLECTOR_FULL, COLLECTOR_COUNT };

/* used <= committed <= max. POOL_SURVIVOR is the one of the two spaces that is in use. */
struct pool_usage {
    size_t initial_bytes, used_bytes, committed_bytes, max_bytes;
};

struct pool_usage heap_pool_usage(enum heap_pool pool);
/* The bytes that are used and committed in all of them. */
struct pool_usage heap_usage(void);

/* The most that the pool has held and had committed, since the start or the last reset. */
struct pool_usage heap_pool_peak(enum heap_pool pool);
void heap_pool_reset_peak(enum heap_pool pool);

/* One finished collection. Times are os_uptime_nanos(). */
struct collection {
    uint64_t id; /* from 0, over both collectors */
    enum heap_collector collector;
    enum gc_cause cause;
    int64_t start_nanos, end_nanos;
    struct pool_usage before[POOL_COUNT], after[POOL_COUNT];
    size_t metaspace_before_bytes, metaspace_after_bytes;
};

/* Changes only while the world is stopped, so a THREAD_RUNNING reader sees it whole. */
struct collector_statistics {
    uint64_t count;
    int64_t total_nanos;
    struct collection last; /* zeroed while count is 0 */
};

extern struct collector_statistics collector_statistics[COLLECTOR_COUNT];

static inline uint64_t heap_collection_count(void)
{
    return collector_statistics[COLLECTOR_YOUNG].count + collector_statistics[COLLECTOR_FULL].count;
}

/* "Allocation Failure", "System.gc()" and so on, in HotSpot's words. */
const char *gc_cause_name(enum gc_cause cause);

/* The spaces and metaspace, as GC.heap_info and a crash report show them. */
void heap_print(FILE *out);
/* The same, to the log, as the VM exits. */
void heap_log_exit(void);

/* The age at which the next young collection promotes. */
unsigned heap_tenuring_threshold(void);

/* The thread must not exit meanwhile. */
uint64_t heap_thread_allocated_bytes(const struct thread *thread);
/* By the threads that have exited. */
uint64_t heap_exited_threads_allocated_bytes(void);

/* Told of each collection as it ends, while the world is still stopped. Add listeners while THREAD_RUNNING. */
struct collection_listener {
    void (*collected)(const struct collection *collection);
    struct collection_listener *next;
};

void heap_add_listener(struct collection_listener *listener);

/* Runs a full collection, then calls inspect before the world resumes. The caller is THREAD_RUNNING and has not
 * stopped the world itself. inspect must not allocate in the heap. */
void heap_inspect(struct thread *self, void (*inspect)(void *context), void *context);
/* The same for one who does not mind meeting garbage: a young collection is then usually enough. */
void heap_inspect_loosely(struct thread *self, void (*inspect)(void *context), void *context);

/* Only inside either: for (ref_t object = heap_next_object(0); object; object = heap_next_object(object)) */
ref_t heap_next_instance(ref_t previous, const struct klass *klass); /* of any class, if that is NULL */
static inline ref_t heap_next_object(ref_t previous) { return heap_next_instance(previous, NULL); }
