/* Discovered references are settled in three rounds, each in parallel: soft and weak, final, phantom. */
#include "gc/references.h"

#include "gc/heap.h"
#include "gc/idle.h"
#include "gc/spaces.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/model/safepoint.h"

enum round { ROUND_WEAK, ROUND_FINAL, ROUND_PHANTOM, ROUND_COUNT };
enum { BATCH_LENGTH = 1024, REFERENCES_AHEAD = 8 };

/* The References whose referents a worker did not follow, in stb_ds arrays. */
struct discoveries {
    _Alignas(CACHE_LINE_BYTES) ref_t *references[ROUND_COUNT];
};

struct batch {
    const ref_t *first, *end;
};

static ref_t pending SAVED;
static uint32_t handler_wakings; /* a futex */
static bool discovering;
static struct discoveries discoveries[MAX_GC_THREADS];
static enum round current_round;
static struct batch *batches;
static struct tracer tracer;

/* A soft reference that was last used at or after this time keeps its referent. */
static int64_t soft_cutoff_millis;
static size_t free_bytes_after_collection;

void references_init(void) { free_bytes_after_collection = heap_max_bytes(); }

static int64_t *soft_clock(void) { return &FIELD(int64_t, classes.SoftReference->mirror, offsets.SoftReference_clock); }

static bool soft_clock_exists(void) { return classes.SoftReference && offsets.SoftReference_clock; }

void references_start_discovery(enum soft_policy policy)
{
    discovering = true;
    soft_cutoff_millis = policy == SOFT_KEEP_NONE ? INT64_MAX : INT64_MIN;
    if (policy == SOFT_KEEP_RECENT && soft_clock_exists())
        soft_cutoff_millis =
            *soft_clock() - (int64_t)(free_bytes_after_collection / MB) * flags.SoftRefLRUPolicyMSPerMB;
}

bool reference_discover(struct worker *worker, ref_t reference, const struct klass *klass)
{
    if (!discovering)
        return false;
    if (klass->strength == STRENGTH_SOFT &&
        FIELD(int64_t, reference, offsets.SoftReference_timestamp) >= soft_cutoff_millis)
        return false;
    /* A final reference keeps its referent once it is inactive, for the finalizer to run on. */
    if (klass->strength == STRENGTH_FINAL && field_ref(reference, offsets.Reference_next))
        return false;
    enum round round = klass->strength == STRENGTH_FINAL     ? ROUND_FINAL
                       : klass->strength == STRENGTH_PHANTOM ? ROUND_PHANTOM
                                                             : ROUND_WEAK;
    arrput(discoveries[worker->index].references[round], reference);
    return true;
}

/* Says whether it is now to be made pending. A final reference keeps its referent, and becomes inactive instead. */
static bool settle(ref_t reference)
{
    ref_t *slot = referent_slot(reference), survivor = tracer.survivor(*slot);
    if (!survivor && current_round == ROUND_FINAL)
        field_set_ref(reference, offsets.Reference_next, reference);
    else if (survivor != *slot || ref_is_young(survivor)) /* a stranded one needs its card marked too */
        ref_store(slot, survivor);
    return !survivor;
}

static void settle_batch(UNUSED struct worker *worker, size_t part)
{
    struct batch batch = batches[part];
    ref_t head = 0, tail = 0;
    for (const ref_t *at = batch.first; at < batch.end; at++) {
        if (batch.end - at > REFERENCES_AHEAD)
            __builtin_prefetch(referent_slot(at[REFERENCES_AHEAD]), 1);
        if (!settle(*at))
            continue;
        field_set_ref(*at, offsets.Reference_discovered, head);
        tail = head ? tail : *at;
        head = *at;
    }
    if (head)
        field_set_ref(tail, offsets.Reference_discovered, __atomic_exchange_n(&pending, head, __ATOMIC_RELAXED));
}

static void revive_batch(struct worker *worker, size_t part)
{
    for (const ref_t *at = batches[part].first; at < batches[part].end; at++) {
        if (field_ref(*at, offsets.Reference_next) != *at)
            continue;
        tracer.keep_alive(worker, referent_slot(*at));
        card_mark(referent_slot(*at));
    }
}

/* Returns how many references the round had. */
static size_t run_round(enum round round)
{
    size_t count = 0;
    for (unsigned index = 0; index < gang_size(); index++) {
        const ref_t *references = discoveries[index].references[round];
        size_t length = arrlenu(references);
        for (size_t at = 0; at < length; at += BATCH_LENGTH)
            arrput(batches, ((struct batch){references + at, references + MIN(at + BATCH_LENGTH, length)}));
        count += length;
    }
    if (!count)
        return 0;
    current_round = round;
    gang_run(&(struct job){.part_count = arrlenu(batches), .run_part = settle_batch});
    /* All are judged before any is revived, so objects that die together are finalized together. */
    if (round == ROUND_FINAL)
        gang_run(&(struct job){arrlenu(batches), revive_batch, tracer.drain});
    arrfree(batches);
    for (unsigned index = 0; index < gang_size(); index++)
        arrfree(discoveries[index].references[round]);
    return count;
}

void references_process(struct tracer with)
{
    discovering = false;
    tracer = with;
    size_t counts[ROUND_COUNT];
    for (enum round round = 0; round < ROUND_COUNT; round++)
        counts[round] = run_round(round);
    log_debug(LOG_GC_REF, "Discovered: %zu soft or weak, %zu final, %zu phantom", counts[ROUND_WEAK],
              counts[ROUND_FINAL], counts[ROUND_PHANTOM]);
}

void references_wake_handler(void)
{
    __atomic_add_fetch(&handler_wakings, 1, __ATOMIC_RELEASE);
    futex_wake_all(&handler_wakings);
}

void references_publish(void)
{
    free_bytes_after_collection = heap_max_bytes() - MIN(heap_used_bytes(), heap_max_bytes());
    if (soft_clock_exists())
        *soft_clock() = os_uptime_nanos() / NANOS_PER_MILLI; /* the clock starts at 0 */
    if (pending)
        references_wake_handler();
}

void references_visit_pending(struct ref_visitor *visitor) { visitor->visit(visitor, &pending); }

bool references_are_pending(void) { return load_relaxed(&pending); }

ref_t references_take_pending(void) { return __atomic_exchange_n(&pending, 0, __ATOMIC_ACQ_REL); }

/* The Reference Handler is always there and mostly asleep, so it also keeps the watch for an idle heap. */
void references_await_pending(struct thread *self)
{
    while (!references_are_pending()) {
        uint32_t seen = load_acquire(&handler_wakings);
        struct deadline next_look = idle_next_look();
        thread_enter_safe(self);
        bool woken = futex_wait(&handler_wakings, seen, next_look);
        thread_leave_safe(self);
        if (!woken)
            idle_look(self);
    }
}
