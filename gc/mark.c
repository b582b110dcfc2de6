/* A task is a reference, shifted left by one. Tasks pass through a short queue on their way from the stack, which gives
 * the prefetches of the object and of its mark the time to finish. */
#include "gc/mark.h"

#include "gc/roots.h"

enum { QUEUE_LENGTH = 16 };

struct marks marks;

struct marker {
    struct ref_visitor root_visitor;
    struct worker *worker;
    task_t *top;
    const uint64_t *blocks;
    ref_t highest_target; /* of the object being scanned */
};

static ALWAYS_INLINE void push_run(void *context, ref_t *slots, size_t count)
{
    struct marker *marker = context;
    task_t *top = worker_reserve(marker->worker, marker->top, count);
    for (const ref_t *slot = slots + count; slot-- != slots;) {
        ref_t object = *slot;
        marker->highest_target = MAX(marker->highest_target, object);
        *top = (task_t)object << 1;
        top += object != 0;
    }
    marker->top = top;
}

static NOINLINE void mark_overhang(ref_t object, ref_t end)
{
    uint64_t *block = &marks.blocks[(object >> BLOCK_SHIFT) + 1];
    for (; block < &marks.blocks[end >> BLOCK_SHIFT]; block++)
        store_relaxed(block, UINT64_MAX);
    if (end % BLOCK_WORDS)
        __atomic_fetch_or(block, ((uint64_t)1 << (end % BLOCK_WORDS)) - 1, __ATOMIC_RELAXED);
    for (size_t chunk = (object >> CHUNK_SHIFT) + 1; chunk <= (end - 1) >> CHUNK_SHIFT; chunk++)
        marks.chunks[chunk].overhang_end = end;
}

/* False if it was marked already. */
static ALWAYS_INLINE bool try_mark(ref_t object, uint32_t words, bool shared)
{
    unsigned first = object % BLOCK_WORDS;
    bool overhangs = words > BLOCK_WORDS - first;
    uint64_t bits = (overhangs ? UINT64_MAX : UINT64_MAX >> (BLOCK_WORDS - words)) << first;
    uint64_t *block = &marks.blocks[object >> BLOCK_SHIFT];
    for (;;) {
        uint64_t seen = load_relaxed(block);
        if (seen & bits)
            return false;
        if (!shared)
            *block = seen | bits;
        if (!shared || compare_and_swap(block, seen, seen | bits))
            break;
    }
    if (overhangs)
        mark_overhang(object, object + words);
    return true;
}

static ALWAYS_INLINE void note_targets(ref_t object, ref_t highest_target)
{
    ref_t *noted = &marks.chunks[object >> CHUNK_SHIFT].highest_target;
    /* Rounding up to the end of the target's chunk makes most of these find nothing new. */
    for (ref_t seen; unlikely((seen = load_relaxed(noted)) < highest_target);)
        compare_and_swap(noted, seen, highest_target | (CHUNK_WORDS - 1));
}

static ALWAYS_INLINE void mark_object(struct marker *marker, ref_t object, bool shared)
{
    if (is_marked(object))
        return;
    const struct klass *klass = object_class(object);
    uint32_t words = object_words(object, klass);
    if (!try_mark(object, words, shared))
        return;
    if (unlikely(klass->unloadable))
        push_run(marker, &(ref_t){klass->mirror}, 1);
    if (klass->kind == KIND_PRIMITIVE_ARRAY)
        return;
    if (unlikely(klass->kind == KIND_REF_ARRAY && words > ARRAY_SLICE_LENGTH)) {
        marker->top = worker_reserve(marker->worker, marker->top, 1);
        *marker->top++ = slice_task(object, 0);
        return;
    }
    marker->highest_target = 0;
    if (unlikely(klass->kind == KIND_REFERENCE)) {
        ref_t referent = *referent_slot(object);
        if (referent && !is_marked(referent) && !reference_discover(marker->worker, object, klass))
            push_run(marker, referent_slot(object), 1);
        marker->highest_target = UINT32_MAX; /* it may yet be chained to any other */
    }
    object_each_run(object, klass, push_run, marker);
    note_targets(object, marker->highest_target);
}

static ALWAYS_INLINE void mark_slice(struct marker *marker, task_t task)
{
    size_t count = 0;
    ref_t *slots = slice_open(marker->worker, &marker->top, task, &count);
    marker->highest_target = 0;
    push_run(marker, slots, count);
    note_targets(slice_array(task), marker->highest_target);
}

static void drain(struct worker *worker)
{
    struct marker marker = {.worker = worker, .top = worker->top, .blocks = marks.blocks};
    ref_t queue[QUEUE_LENGTH];
    unsigned entered = 0, left = 0, budget = TASKS_PER_SHARE;
    bool shared = gang_is_shared;
    for (;;) {
        while (entered - left < QUEUE_LENGTH && marker.top != worker->bottom) {
            task_t task = *--marker.top;
            if (unlikely(task_is_slice(task))) {
                mark_slice(&marker, task);
                continue;
            }
            ref_t object = (ref_t)(task >> 1);
            __builtin_prefetch(ref_address(object));
            __builtin_prefetch(ref_address(object) + CACHE_LINE_BYTES);
            __builtin_prefetch(&marker.blocks[object >> BLOCK_SHIFT], 1);
            queue[entered++ % QUEUE_LENGTH] = object;
        }
        if (entered == left)
            break;
        mark_object(&marker, queue[left++ % QUEUE_LENGTH], shared);
        if (unlikely(!--budget)) {
            /* A few long lists live wholly in the queue, where no other worker could get at them. */
            marker.top = worker_reserve(worker, marker.top, QUEUE_LENGTH);
            while (entered != left)
                *marker.top++ = (task_t)queue[--entered % QUEUE_LENGTH] << 1;
            worker->top = marker.top;
            gang_share(worker);
            shared = gang_is_shared;
            budget = TASKS_PER_SHARE;
        }
    }
    worker->top = marker.top;
}

static void visit_root(struct ref_visitor *visitor, ref_t *slot)
{
    struct marker *marker = (struct marker *)visitor;
    marker->top = marker->worker->top;
    push_run(marker, slot, 1);
    marker->worker->top = marker->top;
}

static struct marker root_marker(struct worker *worker)
{
    return (struct marker){.root_visitor = {visit_root}, .worker = worker, .blocks = marks.blocks};
}

static void mark_roots(struct worker *worker, size_t part)
{
    struct marker marker = root_marker(worker);
    roots_visit_part(part, &marker.root_visitor, false);
    roots_visit_running_classes(part, &marker.root_visitor);
}

static ref_t survivor(ref_t object) { return is_marked(object) ? object : 0; }

static void keep_alive(struct worker *worker, ref_t *slot)
{
    struct marker marker = root_marker(worker);
    visit_root(&marker.root_visitor, slot);
}

void mark_heap(enum soft_policy soft_policy)
{
    references_start_discovery(soft_policy);
    gang_run(&(struct job){roots_split(), mark_roots, drain});
    references_process((struct tracer){survivor, keep_alive, drain});
}
