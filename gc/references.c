#include "gc/references.h"

#include "gc/heap.h"
#include "gc/spaces.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/model/safepoint.h"

static ref_t pending SAVED;
static sem_t pending_added;
static bool discovering;

/* A soft reference that was last used at or after this time keeps its referent. */
static int64_t soft_cutoff_millis;
static size_t free_bytes_after_collection;

void references_init(void)
{
    sem_init(&pending_added, 0, 0);
    free_bytes_after_collection = heap_max_bytes();
}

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
    arrput(worker->discovered, reference);
    return true;
}

static void process_strengths(const struct tracer *tracer, enum reference_strength strongest,
                              enum reference_strength weakest)
{
    for (unsigned index = 0; index < gang_size(); index++) {
        const ref_t *discovered = gang_worker(index)->discovered;
        for (size_t at = 0; at < arrlenu(discovered); at++) {
            ref_t reference = discovered[at];
            enum reference_strength strength = object_class(reference)->strength;
            if (strength < strongest || strength > weakest)
                continue;
            ref_t survivor = tracer->survivor(*referent_slot(reference));
            if (survivor || strength != STRENGTH_FINAL) {
                if (survivor != *referent_slot(reference))
                    ref_store(referent_slot(reference), survivor);
            } else {
                field_set_ref(reference, offsets.Reference_next, reference);
            }
            if (!survivor) {
                field_set_ref(reference, offsets.Reference_discovered, pending);
                pending = reference;
            }
        }
    }
}

void references_process(const struct tracer *tracer)
{
    discovering = false;
    process_strengths(tracer, STRENGTH_SOFT, STRENGTH_WEAK);

    /* All are judged before any is revived, so objects that die together are finalized together. */
    ref_t before_finals = pending;
    process_strengths(tracer, STRENGTH_FINAL, STRENGTH_FINAL);
    for (ref_t final = pending; final != before_finals; final = field_ref(final, offsets.Reference_discovered)) {
        tracer->keep_alive->visit(tracer->keep_alive, referent_slot(final));
        card_mark(referent_slot(final));
    }
    if (pending != before_finals)
        tracer->finish_tracing();

    process_strengths(tracer, STRENGTH_PHANTOM, STRENGTH_PHANTOM);

    size_t count = 0;
    for (unsigned index = 0; index < gang_size(); index++) {
        count += arrlenu(gang_worker(index)->discovered);
        arrfree(gang_worker(index)->discovered);
    }
    log_debug(LOG_GC_REF, "Discovered: %zu", count);
}

void references_publish(void)
{
    free_bytes_after_collection = heap_max_bytes() - MIN(heap_used_bytes(), heap_max_bytes());
    if (soft_clock_exists())
        *soft_clock() = os_uptime_nanos() / 1000000; /* the clock starts at 0 */
    int wakings = 0;
    sem_getvalue(&pending_added, &wakings);
    if (pending && !wakings)
        sem_post(&pending_added);
}

void references_visit_pending(struct ref_visitor *visitor) { visitor->visit(visitor, &pending); }

bool references_are_pending(void) { return load_relaxed(&pending); }

ref_t references_take_pending(void) { return __atomic_exchange_n(&pending, 0, __ATOMIC_ACQ_REL); }

void references_await_pending(struct thread *self)
{
    while (!references_are_pending()) {
        thread_enter_safe(self);
        sem_wait(&pending_added);
        thread_leave_safe(self);
    }
}
