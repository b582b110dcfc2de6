/* The full collection: mark, plan, update the roots, and slide.
 *
 * The plan gives each block the address of its first live word, so an object's new place is that plus the marked words
 * before it in the block. A worker takes the next chunk, updates the references of the objects that start in it, waits
 * until the chunks whose objects lie where its own are going have moved, and moves them. Updating is most of the work
 * and never waits.
 *
 * The dense prefix is the front of the old generation that has too little garbage to be worth moving. */
#include "gc/cards.h"
#include "gc/collectors.h"
#include "gc/mark.h"
#include "gc/roots.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"

#include <inttypes.h>
#include <pthread.h>
#include <sys/mman.h>

enum { DENSE_GARBAGE_FRACTION = 32, WAITING_SLOTS = 128, AHEAD_BYTES = 2048, HUGE_TABLES_FROM_BYTES = 96 << 20 };

struct part {
    ref_t start; /* of a chunk that is in use */
    bool moved;
};

static struct plan {
    const uint64_t *blocks;
    ref_t *destinations; /* for each block after the dense prefix */
    ref_t dense_end;
} plan;

/* The old generation is growing into memory that the heap's limit leaves it only if the young one gives it up. */
static bool releases_young;

static struct part *parts;
static size_t moved_parts; /* all before this one have moved */
static pthread_mutex_t moved_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t more_moved = PTHREAD_COND_INITIALIZER;

/* The old generation comes first, so nothing slides up. */
static struct space *const spaces_in_use[] = {&spaces.old, &spaces.survivor, &spaces.spare_survivor, &spaces.eden};

/* A zeroed table with an entry for every so many words, indexed from reference 0. */
static void *side_table_map(unsigned shift, size_t entry_bytes)
{
    size_t size_bytes = ((spaces.young_end >> shift) + 1) * entry_bytes;
    char *table = table_map(size_bytes);
    if (flags.UseTransparentHugePages && shift == BLOCK_SHIFT && space_used_bytes(&spaces.old) > HUGE_TABLES_FROM_BYTES)
        madvise(table, size_bytes, MADV_HUGEPAGE);
    /* One call is cheaper than a fault to read each page and another to write it. */
    for (size_t index = 0; index < COUNT_OF(spaces_in_use); index++) {
        const struct space *space = spaces_in_use[index];
        size_t from = (ref_from((void *)space->start) >> shift) * entry_bytes / PAGE_BYTES * PAGE_BYTES;
        madvise(table + from, (ref_from((void *)space->top) >> shift) * entry_bytes - from, MADV_POPULATE_WRITE);
    }
    return table;
}

static void side_table_unmap(void *table, unsigned shift, size_t entry_bytes)
{
    munmap(table, ((spaces.young_end >> shift) + 1) * entry_bytes);
}

static inline ref_t forward(struct plan with, ref_t object)
{
    if (object < with.dense_end)
        return object;
    uint64_t before = with.blocks[object >> BLOCK_SHIFT] & (((uint64_t)1 << (object % BLOCK_WORDS)) - 1);
    return with.destinations[object >> BLOCK_SHIFT] + (ref_t)__builtin_popcountll(before);
}

/* The first word in [from, limit) that is marked, or that is not; limit if there is none. */
static inline ref_t find_word(ref_t from, ref_t limit, bool marked)
{
    uint64_t flip = marked ? 0 : UINT64_MAX;
    for (; from < limit; from = (from | (BLOCK_WORDS - 1)) + 1) {
        uint64_t bits = (marks.blocks[from >> BLOCK_SHIFT] ^ flip) >> (from % BLOCK_WORDS);
        if (bits)
            return MIN(from + (ref_t)__builtin_ctzll(bits), limit);
    }
    return limit;
}

static void list_parts(void)
{
    for (size_t index = 0; index < COUNT_OF(spaces_in_use); index++) {
        const struct space *space = spaces_in_use[index];
        for (ref_t start = ref_from((void *)space->start); start < ref_from((void *)space->top); start += CHUNK_WORDS)
            arrput(parts, (struct part){.start = start});
    }
    moved_parts = 0;
}

/* The longest prefix with little garbage in all, that ends in a chunk with little of its own. */
static ref_t find_dense_end(const struct full_request *request)
{
    ref_t start = ref_from((void *)HEAP_START), dense_end = start;
    size_t garbage_words = 0, fraction = DENSE_GARBAGE_FRACTION;
    size_t most_garbage_words =
        MIN(space_used_bytes(&spaces.old) / fraction, request->most_gap_bytes) / OBJECT_ALIGNMENT;
    for (ref_t end = start + CHUNK_WORDS; end <= ref_from((void *)spaces.old.top); end += CHUNK_WORDS) {
        size_t chunk_garbage_words = CHUNK_WORDS;
        for (size_t block = (end - CHUNK_WORDS) >> BLOCK_SHIFT; block < end >> BLOCK_SHIFT; block++)
            chunk_garbage_words -= (size_t)__builtin_popcountll(marks.blocks[block]);
        garbage_words += chunk_garbage_words;
        if (garbage_words > most_garbage_words || request->leading_bytes)
            break;
        if (garbage_words <= (end - start) / fraction && chunk_garbage_words <= CHUNK_WORDS / fraction)
            dense_end = end;
    }
    return dense_end;
}

/* Returns the old generation's new top. */
static ref_t make_plan(const struct full_request *request)
{
    plan.blocks = marks.blocks;
    plan.dense_end = find_dense_end(request);
    ref_t next = plan.dense_end + (ref_t)(request->leading_bytes / OBJECT_ALIGNMENT);
    for (size_t part = 0; part < arrlenu(parts); part++) {
        ref_t start = parts[part].start;
        if (start < plan.dense_end)
            continue;
        for (size_t block = start >> BLOCK_SHIFT; block < (start + CHUNK_WORDS) >> BLOCK_SHIFT; block++) {
            plan.destinations[block] = next;
            next += (ref_t)__builtin_popcountll(marks.blocks[block]);
        }
    }
    return next;
}

/* A slot that keeps its value is not written, so pages that are mapped from a file stay shared. */
static inline void update_slot(struct plan with, ref_t *slot)
{
    ref_t moved = forward(with, *slot);
    if (moved != *slot)
        *slot = moved;
}

static void update_root(UNUSED struct ref_visitor *visitor, ref_t *slot) { update_slot(plan, slot); }

static void update_weak_root(UNUSED struct ref_visitor *visitor, ref_t *slot)
{
    if (*slot && !is_marked(*slot))
        *slot = 0;
    update_slot(plan, slot);
}

static void update_roots(UNUSED struct worker *worker, size_t part)
{
    roots_visit_part(part, &(struct ref_visitor){update_root}, false);
}

/* Slots wait here while their entries in the plan are fetched. */
struct updater {
    struct plan plan;
    ref_t **next, **end;
};

static NOINLINE void update_slots(ref_t **first, ref_t **end)
{
    struct plan with = plan;
    for (ref_t **slot = first; slot < end; slot++)
        update_slot(with, *slot);
}

static ALWAYS_INLINE void update_run(void *context, ref_t *slots, size_t count)
{
    struct updater *updater = context;
    for (ref_t *slot = slots; slot < slots + count; slot++) {
        ref_t object = MAX(*slot, updater->plan.dense_end - 1);
        __builtin_prefetch(&updater->plan.blocks[object >> BLOCK_SHIFT]);
        __builtin_prefetch(&updater->plan.destinations[object >> BLOCK_SHIFT]);
        *updater->next = slot;
        updater->next += object >= updater->plan.dense_end;
        if (unlikely(updater->next == updater->end)) {
            updater->next -= WAITING_SLOTS;
            update_slots(updater->next, updater->end);
        }
    }
}

static inline void prefetch_beyond(ref_t object, size_t size_bytes)
{
    size_t offset = 0;
    do
        __builtin_prefetch(ref_address(object) + AHEAD_BYTES + offset, 1);
    while (unlikely((offset += CACHE_LINE_BYTES) < size_bytes) && offset < AHEAD_BYTES);
}

/* Updates the live objects that start in [first, limit), and returns the end of the last. */
static ref_t update_objects(ref_t first, ref_t limit)
{
    ref_t *waiting[WAITING_SLOTS];
    struct updater updater = {plan, waiting, waiting + WAITING_SLOTS};
    ref_t object = first, destination = forward(plan, first);
    for (ref_t run = first; run < limit; run = find_word(object, limit, true)) {
        ref_t run_end = find_word(run, limit, false);
        for (object = run; object < run_end;) {
            const struct klass *klass = object_class(object);
            uint32_t words = object_words(object, klass);
            prefetch_beyond(object, (size_t)words * OBJECT_ALIGNMENT);
            if (unlikely(klass->kind == KIND_REFERENCE))
                update_run(&updater, referent_slot(object), 1);
            object_each_run(object, klass, update_run, &updater);
            if (first >= updater.plan.dense_end)
                old_record(ref_address(destination), (size_t)words * OBJECT_ALIGNMENT);
            destination += words;
            object += words;
        }
    }
    update_slots(waiting, updater.next);
    return object;
}

/* A dead object may name a class that is about to be freed, so the old generation could not be walked across it. */
static void fill_gaps(ref_t start, ref_t limit)
{
    for (ref_t gap = find_word(start, limit, false); gap < limit;) {
        ref_t end = find_word(gap, limit, true);
        old_fill(ref_address(gap), (size_t)(end - gap) * OBJECT_ALIGNMENT);
        gap = find_word(end, limit, false);
    }
}

static bool is_vacant_below(size_t part, ref_t destination_end)
{
    size_t unmoved = load_acquire(&moved_parts);
    /* Memory is released in order, so no worker may run far ahead of one that is held up. */
    if (releases_young && part - unmoved > HUGE_PAGE_BYTES / OBJECT_ALIGNMENT / CHUNK_WORDS)
        return false;
    return unmoved == part || parts[unmoved].start >= destination_end;
}

static void await_vacancy(size_t part, ref_t destination_end)
{
    int64_t deadline = 0;
    while (!is_vacant_below(part, destination_end) && gang_keep_spinning(&deadline))
        continue;
    pthread_mutex_lock(&moved_lock);
    while (!is_vacant_below(part, destination_end))
        pthread_cond_wait(&more_moved, &moved_lock);
    pthread_mutex_unlock(&moved_lock);
}

/* Every part before this one has moved. */
static void release_before(size_t part)
{
    char *start = ref_address(parts[part].start);
    if (ref_is_young(parts[part].start) && (uintptr_t)start % HUGE_PAGE_BYTES == 0)
        madvise(start - HUGE_PAGE_BYTES, HUGE_PAGE_BYTES, MADV_DONTNEED);
}

static void note_moved(size_t part)
{
    pthread_mutex_lock(&moved_lock);
    parts[part].moved = true;
    size_t unmoved = moved_parts;
    for (; unmoved < arrlenu(parts) && parts[unmoved].moved; unmoved++)
        if (releases_young)
            release_before(unmoved);
    store_release(&moved_parts, unmoved);
    pthread_mutex_unlock(&moved_lock);
    if (unmoved > part)
        pthread_cond_broadcast(&more_moved);
}

static void move_objects(ref_t first, ref_t end)
{
    ref_t destination = forward(plan, first);
    for (ref_t run = first; run < end;) {
        ref_t run_end = find_word(run, end, false);
        if (destination != run)
            memmove(ref_address(destination), ref_address(run), (size_t)(run_end - run) * OBJECT_ALIGNMENT);
        destination += run_end - run;
        run = find_word(run_end, end, true);
    }
}

static void compact_part(UNUSED struct worker *worker, size_t part)
{
    ref_t start = parts[part].start, limit = start + CHUNK_WORDS;
    const struct chunk *chunk = &marks.chunks[start >> CHUNK_SHIFT];
    ref_t first = find_word(MAX(start, chunk->overhang_end), limit, true);
    if (start < plan.dense_end) {
        fill_gaps(start, limit);
        if (chunk->highest_target >= plan.dense_end)
            update_objects(first, limit);
    } else if (first < limit) {
        ref_t end = update_objects(first, limit);
        await_vacancy(part, forward(plan, end - 1) + 1);
        move_objects(first, end);
    }
    note_moved(part);
}

/* Returns when the next phase starts. */
static int64_t log_phase(uint64_t id, const char *name, int64_t start_nanos)
{
    int64_t now = monotonic_nanos();
    log_info(LOG_GC_PHASES, "GC(%" PRIu64 ") %s %.3fms", id, name, (double)(now - start_nanos) / NANOS_PER_MILLI);
    return now;
}

void collect_full(uint64_t id, const struct full_request *request)
{
    int64_t phase_nanos = monotonic_nanos();
    marks.blocks = side_table_map(BLOCK_SHIFT, sizeof *marks.blocks);
    marks.chunks = side_table_map(CHUNK_SHIFT, sizeof *marks.chunks);
    mark_heap(request->soft_policy);
    phase_nanos = log_phase(id, "Marking Phase", phase_nanos);

    list_parts();
    plan.destinations = side_table_map(BLOCK_SHIFT, sizeof *plan.destinations);
    ref_t top = make_plan(request);
    releases_young = (uintptr_t)ref_address(top) - HEAP_START + young_resident_bytes() > flags.MaxHeapSize;
    phase_nanos = log_phase(id, "Summary Phase", phase_nanos);

    gang_run(&(struct job){.part_count = roots_split(), .run_part = update_roots});
    roots_visit_weak(&(struct ref_visitor){update_weak_root}, false);
    phase_nanos = log_phase(id, "Adjust Roots", phase_nanos);

    gang_run(&(struct job){.part_count = arrlenu(parts), .run_part = compact_part});
    old_fill((char *)HEAP_START, request->leading_bytes);
    phase_nanos = log_phase(id, "Compaction Phase", phase_nanos);

    cards_clean_below(spaces.old.top);
    space_set_top(&spaces.old, (uintptr_t)ref_address(top));
    side_table_unmap(marks.blocks, BLOCK_SHIFT, sizeof *marks.blocks);
    side_table_unmap(marks.chunks, CHUNK_SHIFT, sizeof *marks.chunks);
    side_table_unmap(plan.destinations, BLOCK_SHIFT, sizeof *plan.destinations);
    arrfree(parts);
    log_phase(id, "Post Compact", phase_nanos);
}
