/* The young collection: a parallel, depth-first copy.
 *
 * A task is the address of a slot that holds an object in Eden or the survivor space. A worker copies that object into
 * a buffer of its own, claims it by swapping its header for a forwarding reference, and pushes the copy's slots. No
 * worker reads another's copy, so the copy's header may come last.
 *
 * When promotion fails, the object is stranded: it is claimed and scanned where it is (stranded.h). */
#include "gc/cards.h"
#include "gc/collectors.h"
#include "gc/roots.h"
#include "gc/spaces.h"
#include "gc/stranded.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"

#include <inttypes.h>

enum { FIRST_BUFFER_BYTES = 2 << 10, LARGE_BUFFER_BYTES = 64 << 10, BUFFER_WASTE_FRACTION = 8 };
enum { NEIGHBOUR_BYTES = 1024, SWEEP_WORDS = 16 << 10 };

/* A worker's slice of the space that it copies into. */
struct buffer {
    char *top, *end;
    size_t taken_bytes; /* from the space, in this collection */
};

struct copier {
    _Alignas(CACHE_LINE_BYTES) struct ref_visitor root_visitor;
    struct worker *worker;
    struct buffer survivor, old;
    unsigned tenuring_threshold; /* 0 once the survivor space is full */
    size_t bytes_by_age[MAX_AGE + 1];
    size_t again_bytes;
};

static struct copier *copiers;
static size_t root_parts;
static uintptr_t promotion_bound;

/* The rest goes back to the space if nothing was taken after it. */
static void retire(struct buffer *buffer, struct space *space)
{
    size_t rest_bytes = (size_t)(buffer->end - buffer->top);
    if (rest_bytes && !AO_compare_and_swap_release(&space->top, (AO_t)buffer->end, (AO_t)buffer->top) &&
        space == &spaces.old)
        old_fill(buffer->top, rest_bytes);
    buffer->taken_bytes -= rest_bytes;
    buffer->top = buffer->end = NULL;
}

/* Buffers grow with what the worker has copied, so the last wastes little, and few restart the prefetching. */
static size_t next_buffer_bytes(size_t taken_bytes)
{
    return align_up(MIN(FIRST_BUFFER_BYTES + taken_bytes / 4, LARGE_BUFFER_BYTES + taken_bytes / 16), CARD_BYTES);
}

static char *refill(struct buffer *buffer, struct space *space, uintptr_t bound, size_t size_bytes)
{
    size_t buffer_bytes = next_buffer_bytes(buffer->taken_bytes);
    bool alone = size_bytes > buffer_bytes / BUFFER_WASTE_FRACTION;
    if (alone)
        buffer_bytes = size_bytes;
    else
        retire(buffer, space);
    char *memory = space_claim(space, bound, size_bytes, &buffer_bytes);
    if (!memory)
        return NULL;
    buffer->taken_bytes += buffer_bytes;
    if (!alone) {
        buffer->top = memory + size_bytes;
        buffer->end = memory + buffer_bytes;
    }
    return memory;
}

static ALWAYS_INLINE char *buffer_take(struct buffer *buffer, size_t size_bytes)
{
    char *memory = buffer->top;
    if (unlikely(size_bytes > (size_t)(buffer->end - memory)))
        return NULL;
    buffer->top = memory + size_bytes;
    return memory;
}

/* NULL if there is no room in either space. */
static NOINLINE char *allocate_slowly(struct copier *copier, bool stays_young, size_t size_bytes)
{
    if (stays_young) {
        char *memory = refill(&copier->survivor, &spaces.spare_survivor, spaces.spare_survivor.end, size_bytes);
        if (memory)
            return memory;
        if (size_bytes < FIRST_BUFFER_BYTES)
            copier->tenuring_threshold = 0;
    }
    return buffer_take(&copier->old, size_bytes) ?: refill(&copier->old, &spaces.old, promotion_bound, size_bytes);
}

/* Another worker claimed the object first. */
static COLD void give_back(struct copier *copier, char *memory, size_t size_bytes)
{
    bool young = ref_is_young(ref_from(memory));
    struct buffer *buffer = young ? &copier->survivor : &copier->old;
    /* The rest of a buffer may go back to being memory that was never used, which must be zero. */
    if (buffer->top == memory + size_bytes)
        buffer->top = memset(memory, 0, size_bytes);
    else if (!young)
        old_fill(memory, size_bytes);
}

/* The header is left to the caller. Each move ends inside the object, since what follows it may be another worker's. */
static ALWAYS_INLINE void copy_body(char *copy, const char *original, size_t object_bytes)
{
    char *to = copy + OBJECT_FIELDS_OFFSET;
    const char *from = original + OBJECT_FIELDS_OFFSET;
    size_t size_bytes = object_bytes - OBJECT_FIELDS_OFFSET;
    if (size_bytes <= 16) {
        if (unlikely(!size_bytes))
            return;
        memcpy(to, from, 8);
        memcpy(to + size_bytes - 8, from + size_bytes - 8, 8);
    } else if (size_bytes <= 32) {
        memcpy(to, from, 16);
        memcpy(to + size_bytes - 16, from + size_bytes - 16, 16);
    } else if (size_bytes <= 64) {
        memcpy(to, from, 32);
        memcpy(to + size_bytes - 32, from + size_bytes - 32, 32);
    } else {
        memcpy(to, from, size_bytes);
    }
}

/* What the inner loop keeps in registers. */
struct pusher {
    struct worker *worker;
    task_t *top;
    ref_t young_start;
    ptrdiff_t ahead_bytes; /* to where the objects that come next probably are */
};

static inline struct pusher pusher_of(struct worker *worker)
{
    return (struct pusher){worker, worker->top, spaces.young_start, 0};
}

/* Last first, so that objects are copied in the order in which fields and elements name them. */
static ALWAYS_INLINE void push_run(void *context, ref_t *slots, size_t count)
{
    struct pusher *pusher = context;
    task_t *top = worker_reserve(pusher->worker, pusher->top, count);
    for (ref_t *slot = slots + count; slot-- != slots;) {
        ref_t object = *slot;
        if (object >= pusher->young_start) {
            __builtin_prefetch(ref_address(object), 1);
            *top++ = (task_t)slot;
        }
    }
    pusher->top = top;
}

static ALWAYS_INLINE void push_slots(struct pusher *pusher, ref_t copy, const struct klass *klass, size_t size_bytes)
{
    if (unlikely(klass->kind == KIND_REF_ARRAY && size_bytes > ARRAY_SLICE_LENGTH * sizeof(ref_t))) {
        pusher->top = worker_reserve(pusher->worker, pusher->top, 1);
        *pusher->top++ = slice_task(copy, 0);
        return;
    }
    if (unlikely(klass->kind == KIND_REFERENCE) && ref_is_young(*referent_slot(copy)) &&
        !reference_discover(pusher->worker, copy, klass))
        push_run(pusher, referent_slot(copy), 1);
    object_each_run(copy, klass, push_run, pusher);
}

/* Where the object now is, or 0 if no worker has claimed it. */
static inline ref_t claimed_place(ref_t object)
{
    union object_header header = {.word = load_relaxed(&object_header(object)->word)};
    return header.state == LOCK_FORWARDED ? header.klass : header_is_stranded(header) ? object : 0;
}

static COLD ref_t leave_in_place(struct worker *worker, ref_t object, union object_header header)
{
    if (!strand(object, header))
        return claimed_place(object);
    const struct klass *klass = low_address(header.klass);
    struct pusher pusher = pusher_of(worker);
    push_slots(&pusher, object, klass, object_size_bytes(object, klass));
    worker->top = pusher.top;
    return object;
}

static ALWAYS_INLINE ref_t evacuate(struct copier *copier, struct pusher *pusher, ref_t object, bool shared)
{
    union object_header *original = object_header(object);
    union object_header header = {.word = load_relaxed(&original->word)};
    if (header.state == LOCK_FORWARDED)
        return header.klass;
    if (unlikely(header_is_stranded(header)))
        return object;

    const struct klass *klass = low_address(header.klass);
    size_t size_bytes = object_size_bytes(object, klass);
    unsigned age = (header.state & AGE_MASK) >> AGE_SHIFT;
    bool stays_young = age < copier->tenuring_threshold;
    char *memory = stays_young ? buffer_take(&copier->survivor, size_bytes) : buffer_take(&copier->old, size_bytes);
    if (unlikely(!memory) && unlikely(!(memory = allocate_slowly(copier, stays_young, size_bytes)))) {
        pusher->worker->top = pusher->top;
        ref_t place = leave_in_place(pusher->worker, object, header);
        pusher->top = pusher->worker->top;
        return place;
    }

    copy_body(memory, (const char *)original, size_bytes);
    ref_t copy = ref_from(memory);
    union object_header forwarding = {.klass = copy, .state = LOCK_FORWARDED};
    if (!shared) {
        original->word = forwarding.word;
    } else if (unlikely(!compare_and_swap(&original->word, header.word, forwarding.word))) {
        give_back(copier, memory, size_bytes);
        return claimed_place(object);
    }

    __builtin_prefetch((const char *)original + pusher->ahead_bytes, 1);
    __builtin_prefetch(memory + NEIGHBOUR_BYTES, 1);
    if (age)
        copier->again_bytes += size_bytes;
    if (copy >= pusher->young_start) {
        header.word += (union object_header){.state = 1 << AGE_SHIFT}.word;
        copier->bytes_by_age[age + 1] += size_bytes;
    } else {
        old_record(memory, size_bytes);
    }
    object_header(copy)->word = header.word;
    push_slots(pusher, copy, klass, size_bytes);
    return copy;
}

/* Objects that refer to each other were often made one after another, and then the copying sweeps through Eden, up or
 * down. Where it jumps about instead, fetching ahead would only take the memory's time. */
static ptrdiff_t guess_ahead_bytes(ref_t earlier, ref_t latest)
{
    if (latest - earlier + SWEEP_WORDS > 2 * SWEEP_WORDS)
        return 0;
    return latest > earlier ? NEIGHBOUR_BYTES : -NEIGHBOUR_BYTES;
}

/* Runs tasks until it is time to share, and returns the last object that it met. */
static ALWAYS_INLINE ref_t run_batch(struct copier *copier, ptrdiff_t ahead_bytes, bool shared)
{
    struct worker *worker = copier->worker;
    struct pusher pusher = pusher_of(worker);
    pusher.ahead_bytes = ahead_bytes;
    ref_t object = 0;
    for (unsigned budget = TASKS_PER_SHARE; budget && pusher.top != worker->bottom; budget--) {
        task_t task = *--pusher.top;
        if (unlikely(task_is_slice(task))) {
            size_t count = 0;
            ref_t *slots = slice_open(worker, &pusher.top, task, &count);
            push_run(&pusher, slots, count);
            break;
        }
        ref_t *slot = (ref_t *)task;
        object = *slot;
        ref_t copy = evacuate(copier, &pusher, object, shared);
        *slot = copy;
        if (ref_from(slot) < pusher.young_start && copy >= pusher.young_start)
            card_mark(slot);
    }
    worker->top = pusher.top;
    return object;
}

static void drain(struct worker *worker)
{
    struct copier *copier = &copiers[worker->index];
    ptrdiff_t ahead_bytes = 0;
    for (ref_t earlier = 0; worker->top != worker->bottom;) {
        ref_t latest = gang_is_shared ? run_batch(copier, ahead_bytes, true) : run_batch(copier, ahead_bytes, false);
        ahead_bytes = guess_ahead_bytes(earlier, latest);
        earlier = latest;
        if (worker->top != worker->bottom)
            gang_share(worker);
    }
}

static bool is_condemned(ref_t object) { return ref_is_young(object) && !space_holds(&spaces.spare_survivor, object); }

static void visit_root(struct ref_visitor *visitor, ref_t *slot)
{
    if (!is_condemned(*slot))
        return;
    struct copier *copier = (struct copier *)visitor;
    struct pusher pusher = pusher_of(copier->worker);
    *slot = evacuate(copier, &pusher, *slot, gang_is_shared);
    copier->worker->top = pusher.top;
}

static void run_part(struct worker *worker, size_t part)
{
    if (part < root_parts)
        roots_visit_part(part, &copiers[worker->index].root_visitor, true);
    else
        cards_scan_part(worker, part - root_parts);
}

static ref_t survivor(ref_t object) { return is_condemned(object) ? claimed_place(object) : object; }

static void visit_weak_root(UNUSED struct ref_visitor *visitor, ref_t *slot)
{
    if (ref_is_young(*slot))
        *slot = survivor(*slot);
}

static void keep_alive(struct worker *worker, ref_t *slot) { visit_root(&copiers[worker->index].root_visitor, slot); }

void collect_young(uint64_t id, struct young_request request, struct survival *survival)
{
    unsigned threads = (unsigned)flags.ParallelGCThreads;
    if (!copiers)
        copiers = table_map(threads * sizeof *copiers);
    for (unsigned index = 0; index < threads; index++)
        copiers[index] = (struct copier){.root_visitor = {visit_root},
                                         .worker = gang_worker(index),
                                         .tenuring_threshold = request.tenuring_threshold};
    size_t old_bytes = space_used_bytes(&spaces.old);
    promotion_bound = spaces.old.start + request.most_old_bytes;

    references_start_discovery(SOFT_KEEP_ALL);
    root_parts = roots_split();
    gang_run(&(struct job){root_parts + cards_split(), run_part, drain});
    references_process((struct tracer){survivor, keep_alive, drain});
    roots_visit_weak(&(struct ref_visitor){visit_weak_root}, true);

    *survival = (struct survival){.promotion_failed = stranded_restore_all()};
    for (unsigned index = 0; index < gang_size(); index++) {
        struct copier *copier = &copiers[index];
        retire(&copier->survivor, &spaces.spare_survivor);
        retire(&copier->old, &spaces.old);
        for (unsigned age = 0; age <= MAX_AGE; age++)
            survival->bytes_by_age[age] += copier->bytes_by_age[age];
        survival->again_bytes += copier->again_bytes;
        log_debug(LOG_GC_TASK, "GC(%" PRIu64 ") Worker %u copied %zu bytes", id, index,
                  copier->survivor.taken_bytes + copier->old.taken_bytes);
    }
    survival->promoted_bytes = space_used_bytes(&spaces.old) - old_bytes;
}
