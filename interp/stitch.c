#include "interp/stitch.h"

#include "gc/heap.h"
#include "interp/stitch_plan.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/perf_map.h"
#include "runtime/link/load.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <xxhash.h>

enum {
    /* A method is looked at again each time that its total has grown this many times, or by this much. */
    RESTITCH_FACTOR = 8,
    LONGEST_WAIT = 1 << 18,
    /* No edge is taken more often than the total, so code that is replaced by this one cannot overflow a count. */
    LAST_COUNTING_TOTAL = 24000,

    AREA_BYTES = 64 << 20,
    BLOCK_BYTES = 32,
    SIZES_PER_DOUBLING = 8,
    RETIRED_BYTES_LIMIT = 128 << 10,
};

struct version {
    struct translation *key;
    uint8_t *code;
    size_t size_bytes;
    uint64_t plan_hash;
    struct redirection *redirections;
};

/* Never held across a poll, so not needed while the world is stopped. */
static pthread_mutex_t stitch_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct version *current; /* a map */
static struct version *retired; /* replaced, but perhaps still running */
static size_t retired_bytes, retired_bytes_limit = RETIRED_BYTES_LIMIT;

/* Memory. It is part of libjvm, so that four bytes reach from any handler to any stitched code and back. */

static _Alignas(PAGE_BYTES) uint8_t area[AREA_BYTES];
static size_t area_used_bytes;

static struct {
    size_t key; /* a size */
    uint8_t **value;
} * free_blocks;

static size_t block_bytes(size_t size_bytes)
{
    size_t doubling = (size_t)1 << (63 - __builtin_clzl(size_bytes));
    return align_up(size_bytes, MAX(doubling / SIZES_PER_DOUBLING, BLOCK_BYTES));
}

static uint8_t *allocate_block(size_t size_bytes)
{
    size_bytes = block_bytes(size_bytes);
    uint8_t **blocks = hmget(free_blocks, size_bytes);
    if (arrlen(blocks))
        return arrpop(blocks);
    if (size_bytes > AREA_BYTES - area_used_bytes ||
        (!area_used_bytes && mprotect(area, AREA_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC) != 0))
        return NULL;
    area_used_bytes += size_bytes;
    return area + area_used_bytes - size_bytes;
}

static void free_version(struct version *version)
{
    size_t size_bytes = block_bytes(version->size_bytes);
    uint8_t **blocks = hmget(free_blocks, size_bytes);
    arrput(blocks, version->code);
    hmput(free_blocks, size_bytes, blocks);
    arrfree(version->redirections);
}

/* Versions. */

const struct redirection *stitch_redirections(const struct translation *translation)
{
    return hmgets(current, (struct translation *)translation).redirections;
}

/* An operation may have been relinked since it was redirected, and then keeps its new handler. */
static void retire(const struct version *version)
{
    for (const struct redirection *entry = version->redirections;
         entry < version->redirections + arrlen(version->redirections); entry++)
        compare_and_swap(&entry->op->handler, entry->handler, handler_of(entry->operation));
    arrput(retired, *version);
    retired_bytes += version->size_bytes;
}

static void redirect(struct version *version, const struct step *steps)
{
    for (const struct step *step = steps; step < steps + arrlen(steps); step++) {
        if (!step->is_stitched || !step->is_entry)
            continue;
        int32_t handler = (int32_t)((const char *)version->code + step->entry - HANDLER_BASE);
        bool follows_call = step > steps && step[-1].is_stitched && step_template(step - 1)->calls;
        arrput(version->redirections,
               ((struct redirection){step->op, handler, step->operation, follows_call ? step->start : 0}));
        compare_and_swap(&step->op->handler, handler_of(step->operation), handler);
    }
}

static uint64_t hash_plan(const struct step *steps, bool counting)
{
    uint64_t hash = counting;
    for (const struct step *step = steps; step < steps + arrlen(steps); step++) {
        const uint16_t choices[] = {step->stitched_as, step->variant, step->edge_seen[0], step->edge_seen[1]};
        hash = XXH3_64bits_withSeed(choices, step->is_stitched ? sizeof choices : 0, hash);
    }
    return hash;
}

static void announce(const struct version *version)
{
    const struct method *method = translation_code(version->key)->method;
    AUTO_FREE char *holder = class_external_name(method->holder);
    AUTO_FREE char *name = checked_format("%s.%s%s [stitched]", holder, method->name->text, method->descriptor->text);
    log_debug(LOG_JIT, "%s", name);
    if (flags.DumpPerfMapAtExit)
        perf_map_add(version->code, version->size_bytes, "%s", name);
}

static void stitch(struct translation *translation, const struct op *counter, bool counting)
{
    struct version old = hmgets(current, translation);
    struct step *steps = stitch_plan(translation, counter);
    struct version version = {.key = translation, .plan_hash = hash_plan(steps, counting)};
    if (!old.code || version.plan_hash != old.plan_hash) {
        version.code = stitch_code(steps, (uint32_t)arrlen(steps), counting, allocate_block, &version.size_bytes);
        if (old.code) {
            retire(&old);
            (void)hmdel(current, translation);
        }
        if (version.code) {
            redirect(&version, steps);
            hmputs(current, version);
            if (flags.DumpPerfMapAtExit || log_enabled(LOG_JIT, LEVEL_DEBUG))
                announce(&version);
        }
    }
    arrfree(steps);
}

void stitch_if_due(struct translation *translation, const struct op *counter, uint64_t total)
{
    struct notes *notes = translation_notes(translation);
    if (total < load_relaxed(&notes->next_stitch) || flags.StitchThreshold <= 0 ||
        total < (uint64_t)flags.StitchThreshold || flags.SaveSnapshot || pthread_mutex_trylock(&stitch_mutex) != 0)
        return;
    uint64_t next = MIN(total * RESTITCH_FACTOR, total + LONGEST_WAIT);
    bool counting = total < LAST_COUNTING_TOTAL / 2;
    notes->next_stitch = counting ? MIN(next, LAST_COUNTING_TOTAL) : next;
    stitch(translation, counter, counting);
    pthread_mutex_unlock(&stitch_mutex);
}

void unstitch_all(void)
{
    for (ptrdiff_t i = 0; i < hmlen(current); i++) {
        retire(&current[i]);
        translation_notes(current[i].key)->next_stitch = 0;
    }
    hmfree(current);
    for (const struct version *version = retired; version < retired + arrlen(retired); version++)
        for (ptrdiff_t i = 0; i < arrlen(version->redirections); i++)
            if (version->redirections[i].after_call)
                stitch_cut(version->code + version->redirections[i].after_call, version->redirections[i].op);
}

/* Freeing. While the world is stopped, a thread can only be in stitched code if it has a frame of that method. */

static void free_retired(ptrdiff_t index)
{
    retired_bytes -= retired[index].size_bytes;
    free_version(&retired[index]);
    arrdelswap(retired, index);
}

static void free_idle_versions(UNUSED bool young)
{
    /* perf's map has one name for each address. */
    if (retired_bytes < retired_bytes_limit || flags.DumpPerfMapAtExit)
        return;
    struct {
        struct translation *key;
    } *running = NULL;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        for (const struct frame *frame = thread->top_frame; frame; frame = frame->caller)
            if (frame_is_interpreted(frame))
                hmputs(running, ((typeof(*running)){frame_translation(frame)}));
    for (ptrdiff_t i = arrlen(retired); i-- > 0;)
        if (hmgeti(running, retired[i].key) < 0)
            free_retired(i);
    hmfree(running);
    retired_bytes_limit = 2 * retired_bytes + RETIRED_BYTES_LIMIT;
}

static bool is_unloading(const struct version *version)
{
    return !translation_code(version->key)->method->holder->mirror;
}

static void free_unloaded_versions(void)
{
    for (ptrdiff_t i = hmlen(current); i-- > 0;) {
        if (is_unloading(&current[i])) {
            struct translation *translation = current[i].key;
            free_version(&current[i]);
            (void)hmdel(current, translation);
        }
    }
    for (ptrdiff_t i = arrlen(retired); i-- > 0;)
        if (is_unloading(&retired[i]))
            free_retired(i);
}

void stitch_init(void)
{
    static struct root_source sweeper = {.sweep = free_idle_versions};
    heap_add_root_source(&sweeper);
    classes_on_unloading(free_unloaded_versions);
}
