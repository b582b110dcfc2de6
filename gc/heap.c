/* Deciding to collect, and stopping the world for it.
 *
 * 1. Whoever collects holds collection_lock, so threads that run out of memory together cause one collection.
 * 2. Nothing moves while a thread is in a critical section. The collector sets draining and lets the world go on; that
 *    keeps threads out of new sections, and each that leaves its last one posts critical_left.
 * 3. The thread that collected takes its memory before any other can. */
#include "gc/heap.h"

#include "gc/allocation.h"
#include "gc/idle.h"
#include "gc/report.h"
#include "gc/roots.h"
#include "gc/sizing.h"
#include "gc/spaces.h"
#include "gc/stress.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/model/safepoint.h"

#include <inttypes.h>

/* As a class or as a reference, a word of these is an address that is never mapped. */
enum { POISON = 0x01 };
enum { STRESS_SLIDE_BYTES = 40 };

static pthread_mutex_t collection_lock = PTHREAD_MUTEX_INITIALIZER;
static bool draining;
static sem_t critical_left;
static __thread bool is_collecting;
static __thread bool overhead_limit_exceeded;

/* Under StressGC the old generation starts with a filler that each full collection shortens, so old objects move
 * too. */
static size_t stress_filler_bytes;
static uintptr_t eden_poisoned_end;

const char *heap_init(void)
{
    const char *failure = sizing_init();
    if (failure)
        return failure;
    if (!flags.ParallelGCThreads) {
        unsigned processors = os_processor_count();
        flags.ParallelGCThreads = processors <= 8 ? processors : 8 + (processors - 8) * 5 / 8;
    }
    flags.ParallelGCThreads = MIN(flags.ParallelGCThreads, MAX_GC_THREADS);
    sem_init(&critical_left, 0, 0);
    references_init();
    if (flags.StressGC) {
        flags.UseTLAB = false; /* so that every allocation is counted */
        stress_filler_bytes = MIN(MB, flags.MaxHeapSize / 32);
        old_fill((char *)HEAP_START, stress_filler_bytes);
        space_set_top(&spaces.old, HEAP_START + stress_filler_bytes);
        eden_poisoned_end = spaces.eden.start;
        safepoint_stress_hook = heap_stress_point;
    }
    report_heap_created();
    return NULL;
}

void heap_enter_critical(struct thread *self)
{
    while (!self->critical_depth && unlikely(load_relaxed(&draining))) {
        mutex_lock_safely(self, &collection_lock);
        pthread_mutex_unlock(&collection_lock);
    }
    self->critical_depth++;
}

void heap_exit_critical(struct thread *self)
{
    if (!--self->critical_depth && unlikely(load_relaxed(&draining)))
        sem_post(&critical_left);
}

/* The caller holds collection_lock. */
static void stop_for_collection(struct thread *self)
{
    is_collecting = true;
    for (;;) {
        world_stop(self);
        unsigned critical_threads = 0;
        for (const struct thread *thread = threads_first(); thread; thread = thread->next)
            critical_threads += thread->critical_depth != 0;
        store_relaxed(&draining, critical_threads != 0);
        if (!critical_threads)
            break;
        world_resume(self);
        thread_enter_safe(self);
        while (critical_threads)
            critical_threads -= !sem_wait(&critical_left);
        thread_leave_safe(self);
    }
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        tlab_retire_for_collection(&thread->tlab);
}

static void resume_after_collection(struct thread *self)
{
    idle_start_watch();
    world_resume(self);
    is_collecting = false;
}

static void poison(uintptr_t start, uintptr_t end)
{
    if (flags.StressGC && start < end)
        memset((void *)start, POISON, end - start);
}

static void empty_survivor_space(struct space *space)
{
    poison(space->start, space->top);
    space_set_top(space, space->start);
}

static void empty_young_spaces(enum gc_cause cause)
{
    empty_survivor_space(&spaces.survivor);
    poison(eden_poisoned_end, spaces.eden.top);
    /* Going on from where it was keeps new objects off the addresses that stale references hold. */
    if (cause != GC_STRESS || space_used_bytes(&spaces.eden) > space_capacity_bytes(&spaces.eden) / 4)
        space_set_top(&spaces.eden, spaces.eden.start);
    eden_poisoned_end = spaces.eden.top;
}

static void begin(struct collection *collection, enum heap_collector collector, enum gc_cause cause)
{
    if (flags.VerifyHeap)
        verify_heap("before a collection");
    report_start(collection, collector, cause);
}

static void finish(struct collection *collection)
{
    roots_sweep(collection->collector == COLLECTOR_YOUNG);
    references_publish();
    report_end(collection);
    if (flags.VerifyHeap)
        verify_heap(collection->collector == COLLECTOR_YOUNG ? "after a young collection" : "after a full collection");
}

/* False if promotion failed, and a full collection must follow. */
static bool run_young(enum gc_cause cause)
{
    struct collection collection;
    begin(&collection, COLLECTOR_YOUNG, cause);
    struct survival survival;
    struct young_request request = sizing_young_request();
    if (cause == GC_INSPECTION) /* only the old generation can be walked */
        request.tenuring_threshold = 0;
    collect_young(collection.id, request, &survival);
    if (survival.promotion_failed) {
        log_info(LOG_GC_PROMOTION, "GC(%" PRIu64 ") Promotion failed", collection.id);
    } else {
        empty_young_spaces(cause);
        struct space filled = spaces.spare_survivor;
        spaces.spare_survivor = spaces.survivor;
        spaces.survivor = filled;
    }
    sizing_after_young(&collection, &survival);
    finish(&collection);
    return !survival.promotion_failed;
}

/* Says whether the heap has room for wanted_bytes more. */
static bool run_full(enum gc_cause cause, enum soft_policy soft_policy, size_t wanted_bytes)
{
    struct collection collection;
    begin(&collection, COLLECTOR_FULL, cause);
    stress_filler_bytes -= MIN(stress_filler_bytes, STRESS_SLIDE_BYTES);
    bool leave_no_gaps = soft_policy == SOFT_KEEP_NONE || cause == GC_SYSTEM || cause == GC_INSPECTION;
    size_t most_gap_bytes = leave_no_gaps ? 0 : sizing_spare_bytes();
    uintptr_t old_top = spaces.old.top;
    collect_full(collection.id, &(struct full_request){soft_policy, most_gap_bytes, stress_filler_bytes});
    poison(spaces.old.top, old_top);
    empty_survivor_space(&spaces.spare_survivor);
    empty_young_spaces(cause);
    bool fits = sizing_after_full(&collection, wanted_bytes);
    finish(&collection);
    return fits;
}

/* Past the point where the old generation would rather be collected, up to the heap's limit. */
static char *allocate_anyhow(struct allocation allocation)
{
    char *memory = allocate_shared(allocation);
    size_t size_bytes = allocation.size_bytes;
    size_t young_bytes = space_capacity_bytes(&spaces.eden) + space_used_bytes(&spaces.survivor);
    return memory ? memory
                  : space_claim(&spaces.old, HEAP_START + heap_max_bytes() - young_bytes, size_bytes, &size_bytes);
}

static char *collect_for(struct allocation allocation)
{
    size_t size_bytes = allocation.size_bytes;
    if (allocation_is_young(allocation) && sizing_allows_young() && run_young(GC_ALLOCATION_FAILURE)) {
        char *memory = allocate_shared(allocation);
        if (memory)
            return memory;
    }
    bool fits = run_full(GC_ALLOCATION_FAILURE, SOFT_KEEP_RECENT, size_bytes);
    overhead_limit_exceeded = sizing_overhead_limit_exceeded();
    if (!fits || overhead_limit_exceeded) {
        size_t used_bytes = heap_used_bytes();
        fits = run_full(GC_ALLOCATION_FAILURE, SOFT_KEEP_NONE, size_bytes);
        overhead_limit_exceeded &= fits && used_bytes - heap_used_bytes() < heap_max_bytes() / HOPELESS_FREE_FRACTION;
    }
    return fits && !overhead_limit_exceeded ? allocate_anyhow(allocation) : NULL;
}

char *allocate_by_collecting(struct thread *self, struct allocation allocation)
{
    overhead_limit_exceeded = false;
    char *memory = allocate_shared(allocation);
    if (memory)
        return memory;
    /* JNI forbids this, and waiting for its own critical section would never end. */
    if (self->critical_depth)
        return allocate_anyhow(allocation);

    mutex_lock_safely(self, &collection_lock);
    memory = allocate_shared(allocation);
    if (!memory) {
        stop_for_collection(self);
        memory = collect_for(allocation);
        resume_after_collection(self);
    }
    pthread_mutex_unlock(&collection_lock);
    return memory;
}

const char *heap_failure_message(void)
{
    return overhead_limit_exceeded ? "GC overhead limit exceeded" : "Java heap space";
}

static void collect_then(struct thread *self, enum heap_collector collector, enum gc_cause cause,
                         void (*then)(void *context), void *context)
{
    if (self->critical_depth)
        return;
    mutex_lock_safely(self, &collection_lock);
    stop_for_collection(self);
    if (collector == COLLECTOR_FULL || !sizing_allows_young() || !run_young(cause))
        run_full(cause, cause == GC_METADATA_LAST_DITCH ? SOFT_KEEP_NONE : SOFT_KEEP_RECENT, 0);
    if (then)
        then(context);
    resume_after_collection(self);
    pthread_mutex_unlock(&collection_lock);
}

void heap_collect(struct thread *self, enum gc_cause cause) { collect_then(self, COLLECTOR_FULL, cause, NULL, NULL); }

void heap_inspect(struct thread *self, void (*inspect)(void *context), void *context)
{
    collect_then(self, COLLECTOR_FULL, GC_INSPECTION, inspect, context);
}

void heap_inspect_loosely(struct thread *self, void (*inspect)(void *context), void *context)
{
    collect_then(self, COLLECTOR_YOUNG, GC_INSPECTION, inspect, context);
}

ref_t heap_next_instance(ref_t previous, const struct klass *klass)
{
    enum { PREFETCH_BYTES = 1024 };
    ref_t top = ref_from((void *)spaces.old.top);
    ref_t object = previous ? old_next(previous) : ref_from((void *)HEAP_START);
    for (; object < top; object = old_next(object)) {
        __builtin_prefetch(ref_address(object) + PREFETCH_BYTES);
        if (object_class(object) && (!klass || class_is_subtype(object_class(object), klass)))
            return object;
    }
    return 0;
}

struct heap_image heap_image_describe(void)
{
    size_t object_bytes = space_used_bytes(&spaces.old);
    return (struct heap_image){object_bytes, spaces.card_objects, howmany(object_bytes, CARD_BYTES) * sizeof(ref_t)};
}

void heap_image_adopt(struct heap_image image)
{
    stress_filler_bytes = 0;
    memcpy(spaces.card_objects, image.table, image.table_bytes);
    spaces.old.kept_end = HEAP_START + image.object_bytes;
    space_set_top(&spaces.old, spaces.old.kept_end);
    spaces.old.end = MAX(spaces.old.end, spaces.old.top);
}

void heap_stress_point(struct thread *self)
{
    /* Until a thread has its java.lang.Thread, the classes that the collector reads may be incomplete. */
    enum heap_collector collector = COLLECTOR_FULL;
    if (unlikely(flags.StressGC) && self->object && !is_collecting && stress_is_due(self, &collector))
        collect_then(self, collector, GC_STRESS, NULL, NULL);
}
