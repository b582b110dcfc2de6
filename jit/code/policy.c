#include "jit/code/policy.h"

#include "interp/interp.h"
#include "interp/profile.h"
#include "jit/cache/cache.h"
#include "jit/cache/history.h"
#include "jit/code/direct_calls.h"
#include "jit/code/drivers.h"
#include "jit/code/dump.h"
#include "jit/code/loss.h"
#include "jit/code/queue.h"
#include "jit/directives.h"
#include "jit/ir/exit_history.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/os.h"
#include "runtime/link/load.h"
#include "runtime/model/entry.h"

#include <sys/param.h>

enum {
    MAX_COMPILATIONS = 16,
    MAX_RETRIES = 12, /* of a body whose facts cannot be asked yet */
    LOOP_STREAK = 6,  /* thresholds that one activation passes before its loop is compiled */
    /* Iterations a call from which a method goes straight to the hot tier: at once, or when it has this heat. */
    LONG_LOOP = 900,
    SHORT_LOOP = 64,
    HEAT_FOR_LOOPS = 7,
    LUKEWARM_SHARE = 8, /* of the threshold, from which a method is compiled for the next run */
    EXITS_TO_REVIEW = 12,
    PROMOTION_THRESHOLDS = 100, /* that a warm body passes before it is promoted */
    HEAT_FOR_HOT_TIER = 100,    /* a method that waited this long for its first body would soon be promoted */
    PROFILING_THRESHOLDS = 10,  /* that a shipped body passes before the interpreter looks again */
    SAMPLE_THRESHOLDS = 2,      /* that a thread passes in warm bodies between two samples, on average */
    DRIVER_HEAT = 64,           /* of library code, from which the method that gave it lambdas gets a hot body, */
    DRIVER_CALLS = 8,           /* once it has been called this often */
    SAMPLES_PER_WALK = 8,
    EARLY_CALLS = 3,
    EXITS_TO_REMEMBER = 4,
    EXITS_TO_RECOMPILE = 64,
    LOOP_EXIT_WEIGHT = 16, /* after it, the interpreter runs a threshold's worth of iterations */
};

/* code->compilation is an index here, plus one. It may be stale, since metaspace can outlive a process. */
static struct unit **units;
#define NOT_CACHED UINT32_MAX
#define NOT_IN_OWN_CACHE (UINT32_MAX - 1)
static uint32_t *free_indexes;

struct unit *unit_of(const struct code *code)
{
    size_t index = code->compilation - 1;
    return index < arrlenu(units) && units[index] && units[index]->code == code ? units[index] : NULL;
}

static struct unit *ensure_unit(struct code *code)
{
    struct unit *unit = unit_of(code);
    if (unit)
        return unit;
    unit = checked_calloc(1, sizeof *unit);
    *unit = (struct unit){.code = code, .entry = {.unit = unit, .loop_bci = JOB_NONE}};
    if (!arrlen(free_indexes)) {
        arrput(free_indexes, (uint32_t)arrlen(units));
        arrput(units, NULL);
    }
    code->compilation = arrpop(free_indexes) + 1;
    return units[code->compilation - 1] = unit;
}

static void note_running(struct unit *unit) { unit->newest_class = (uint32_t)load_relaxed(&class_counts.loaded); }

static struct target *loop_target(struct unit *unit, uint32_t bci)
{
    struct target **link = &unit->entry.next;
    while (*link && (*link)->loop_bci != bci)
        link = &(*link)->next;
    if (!*link) {
        *link = checked_calloc(1, sizeof **link);
        **link = (struct target){.unit = unit, .loop_bci = bci, .tier = TIER_HOT};
    }
    return *link;
}

static void drop_waiting(struct target *target)
{
    while (arrlen(target->waiting))
        body_discard(arrpop(target->waiting));
    arrfree(target->waiting);
}

/* Their bodies are broken first, since each binds its own code. */
static void forget_unloaded(void)
{
    facts_classes_unloading(body_break);
    for (uint32_t index = 0; index < arrlenu(units); index++) {
        struct unit *unit = units[index];
        if (!unit || unit->code->method->holder->mirror)
            continue;
        for (struct target *target = &unit->entry, *next; target; target = next) {
            next = target->next;
            queue_cancel(target);
            drop_waiting(target);
            if (target != &unit->entry)
                free(target);
        }
        history_forget_records();
        free(unit);
        units[index] = NULL;
        arrput(free_indexes, index);
    }
}

void policy_body_gone(struct body *body)
{
    struct target *target = body->target;
    body->target = NULL;
    if (!target)
        return;
    for (ptrdiff_t i = 0; i < arrlen(target->waiting); i++)
        if (target->waiting[i] == body)
            arrdel(target->waiting, i);
    if (body->state == BODY_OPEN && target->loop_bci == JOB_NONE)
        body_withdraw(body);
    if (target->body != body)
        return;
    target->body = NULL;
    target->supersedes = body->checksum;
}

static void reset_samples(struct body *body)
{
    int32_t thresholds = body->profiled ? PROMOTION_THRESHOLDS : PROFILING_THRESHOLDS;
    store_relaxed(&body->samples_left, thresholds / SAMPLE_THRESHOLDS);
}

static void open_body(struct target *target, struct body *body)
{
    struct body *old = target->body;
    body->profiled = body->origin != ORIGIN_SHIPPED || cache_has_own_packs();
    reset_samples(body);
    body->state = BODY_OPEN;
    target->body = body;
    target->tier = (uint8_t)body->image->tier;
    target->supersedes = body->checksum;
    if (target->loop_bci == JOB_NONE) {
        body_publish(body);
        profile_report_at_next_call(body->root);
    }
    if (body->origin != ORIGIN_FRESH)
        cache_count(body->origin == ORIGIN_CACHED ? CACHE_HIT : CACHE_SHIPPED, 1);
    /* It was only waiting for a cached body, so its heat is no reason to start a worker. */
    if (body->origin == ORIGIN_CACHED)
        loss_forgive_heat(target->heat);
    dump_note_arrival(body);
    if (old)
        body_retire(old);
}

/* Opens the first waiting body whose facts hold, and drops those whose facts never will. */
static void try_waiting(struct target *target, ptrdiff_t first)
{
    struct code *code = target->unit->code;
    for (ptrdiff_t i = first; i < arrlen(target->waiting) && code->method->code == code;) {
        struct body *body = target->waiting[i];
        body_open_groups(body, UINT64_MAX);
        if (!((body->open_groups | body->broken_groups) & 1)) {
            i++;
            continue;
        }
        arrdel(target->waiting, i);
        if (body->open_groups & 1) {
            drop_waiting(target);
            open_body(target, body);
            return;
        }
        body_discard(body);
    }
}

/* Loads cached bodies until one opens. Shipped ones are tried only if the program's own cannot ever serve. */
static void search_cache(struct target *target, struct cache_search *search, struct cache_record record)
{
    target->was_searched = true;
    do {
        struct body *body =
            record.shipped && arrlen(target->waiting) ? NULL : body_load(record.bytes, target->unit->code);
        free(record.bytes);
        if (!body)
            break;
        body->target = target;
        body->origin = record.shipped ? ORIGIN_SHIPPED : ORIGIN_CACHED;
        body->checksum = record.checksum;
        arrput(target->waiting, body);
        target->was_cached = true;
        try_waiting(target, arrlen(target->waiting) - 1);
    } while (!target->body && cache_search_next(search, &record));
}

static bool is_interpreted(const struct code *code)
{
    return code->method->code == code && load_relaxed(&code->method->entry) == STUB_ENTRY(STUB_INTERPRETER);
}

/* Most methods are not cached, and finding that out takes no lock. */
static void search_for_entry(struct code *code, low_t searched, bool own_only)
{
    struct cache_search search = {.key = cache_body_key(code, JOB_NONE), .own_only = own_only};
    struct cache_record record;
    if (!compare_and_swap(&code->compilation, searched, own_only ? NOT_IN_OWN_CACHE : NOT_CACHED) ||
        !cache_search_next(&search, &record))
        return;
    jit_lock();
    if (is_interpreted(code))
        search_cache(&ensure_unit(code)->entry, &search, record);
    else
        free(record.bytes);
    jit_unlock();
}

/* A hot body may be for a method that is called only a few dozen times, whose first call links what the body needs. */
static bool is_due_at_next_call(const struct target *entry)
{
    return arrlen(entry->waiting) && entry->waiting[0]->image->tier == TIER_HOT &&
           profile_calls(entry->unit->code) <= EARLY_CALLS;
}

/* Shipped code waits until the method warms, since most that are called at all are called too seldom to repay
 * loading. */
static void first_call(UNUSED struct thread *self, struct code *code)
{
    search_for_entry(code, 0, true);
    if (load_relaxed(&code->compilation) == NOT_IN_OWN_CACHE)
        return;
    jit_lock();
    bool is_due = unit_of(code) && is_due_at_next_call(&unit_of(code)->entry);
    jit_unlock();
    if (is_due)
        profile_report_at_first_call(code);
}

/* A method that is hot cannot wait, or it would be compiled afresh. */
static bool is_too_early_for_shipped(const struct code *code)
{
    return cache_is_too_early_for_shipped() &&
           profile_calls(code) + profile_loop_iterations(code) < (uint64_t)flags.CompileThreshold;
}

/* A cached body often needs classes that its method's first calls load, so it is tried again ever less often. */
static void warming(struct code *code)
{
    low_t compilation = load_relaxed(&code->compilation);
    if (!compilation || compilation == NOT_IN_OWN_CACHE) {
        bool own_only = is_too_early_for_shipped(code);
        if (!own_only || !compilation)
            search_for_entry(code, compilation, own_only);
    } else if (compilation != NOT_CACHED && is_interpreted(code)) {
        jit_lock();
        struct target *target = &ensure_unit(code)->entry;
        bool is_early = is_due_at_next_call(target);
        target->warmings += !is_early;
        if (is_early || !(target->warmings & (target->warmings - 1)))
            try_waiting(target, 0);
        if (is_early)
            profile_report_at_next_call(code);
        jit_unlock();
    }
}

static enum cache_event reason_to_compile(const struct target *target)
{
    return target->supersedes        ? CACHE_OUTGROWN
           : arrlen(target->waiting) ? CACHE_UNSETTLED
           : target->was_cached      ? CACHE_CHANGED
                                     : CACHE_ABSENT;
}

static void request(struct target *target)
{
    if (!target->refusal && directives_exclude(target->unit->code->method))
        policy_refused(target, "CompileCommand excludes it");
    if (target->request || target->refusal || target->compilations == MAX_COMPILATIONS)
        return;
    if (flags.TrainShippedCode &&
        (target->loop_bci != JOB_NONE || !class_is_shipped(target->unit->code->method->holder)))
        return;
    cache_count(reason_to_compile(target), 1);
    target->compilations++;
    queue_add(target);
    if (!flags.KeepOutgrownCode && target->body && target->request) {
        body_retire(target->body);
        profile_report_at_next_call(target->unit->code);
    }
}

/* With the cache full, the oldest half of the bodies go; those that are still hot come back. */
static void make_room(void)
{
    uint32_t skipped = code_cache_usage().body_count / 2;
    for (struct body *body = bodies_first(); body; body = body->next) {
        if (skipped)
            skipped--;
        else if (body->state == BODY_OPEN)
            body_retire(body);
    }
}

void policy_compiled(struct target *target, const struct image *image, uint64_t checksum)
{
    static size_t evicted_at_bytes;
    struct body *body = body_load(image, target->unit->code);
    if (!body) {
        /* What was retired is freed by the next collection; until then there is no more to gain. */
        if (evicted_at_bytes != code_cache_usage().used_bytes)
            make_room();
        evicted_at_bytes = code_cache_usage().used_bytes;
        return;
    }
    body->target = target;
    body->checksum = checksum;
    drop_waiting(target);
    target->retries = 0;
    body_open_groups(body, UINT64_MAX);
    if (body->open_groups & 1) {
        open_body(target, body);
        return;
    }
    /* All its facts held when it was translated, so there is nothing to wait for. */
    dump_note_obstacle(body);
    body_discard(body);
}

void policy_refused(struct target *target, const char *why)
{
    target->refusal = why;
    dump_note_refusal(target, why);
}

static void search_for_hot_target(struct target *target)
{
    struct cache_search search = {.key = cache_body_key(target->unit->code, target->loop_bci)};
    struct cache_record record;
    if (cache_search_next(&search, &record))
        search_cache(target, &search, record);
    target->was_searched = true;
}

/* Returns whether the target has no body, and should be compiled. */
static bool warm_up(struct target *target)
{
    if (!target->body && !target->request && !target->was_searched && cache_has_packs())
        search_for_hot_target(target);
    if (target->body)
        return false;
    if (target->heat >= HEAT_FOR_HOT_TIER && !flags.TrainShippedCode)
        target->tier = TIER_HOT;
    queue_heat(target, 1);
    try_waiting(target, 0);
    if (target->body)
        queue_cancel(target);
    if (target->body || target->request)
        return false;
    return !arrlen(target->waiting) || ++target->retries > MAX_RETRIES;
}

static void heat_entry(struct unit *unit)
{
    struct code *code = unit->code;
    if (unit->entry.body && is_interpreted(code))
        body_publish(unit->entry.body);
    uint64_t per_call = profile_loop_iterations(code) / (profile_calls(code) + 1);
    if (!unit->entry.body && per_call >= (unit->entry.heat < HEAT_FOR_LOOPS ? LONG_LOOP : SHORT_LOOP))
        unit->entry.tier = TIER_HOT;
    if (!warm_up(&unit->entry) || !is_interpreted(code))
        return;
    request(&unit->entry);
}

static void request_if_driver(struct unit *unit)
{
    struct target *entry = &unit->entry;
    if (unit->library_heat < DRIVER_HEAT || unit->code->method->code != unit->code || arrlen(entry->waiting) ||
        (entry->body ? entry->body->image->tier == TIER_HOT : profile_calls(unit->code) < DRIVER_CALLS))
        return;
    entry->tier = TIER_HOT;
    queue_heat(entry, PROMOTION_THRESHOLDS / 10);
    request(entry);
    unit->library_heat = 0;
}

static void credit_driver(const struct thread *self, const struct code *running, uint32_t heat)
{
    struct code *driver = class_is_shipped(running->method->holder) ? driver_of_library(self) : NULL;
    if (!driver || flags.TrainShippedCode)
        return;
    jit_lock();
    struct unit *unit = ensure_unit(driver);
    note_running(unit);
    /* Once it has a unit, warming() no longer searches for it. */
    if (!unit->library_heat && !unit->entry.body && !unit->entry.request && cache_has_own_packs() &&
        is_interpreted(driver)) {
        search_for_hot_target(&unit->entry);
        profile_report_at_next_call(driver);
    }
    unit->library_heat += heat;
    request_if_driver(unit);
    jit_unlock();
}

static void hot_call(struct thread *self, struct code *code)
{
    credit_driver(self, code, 1);
    jit_lock();
    struct unit *unit = ensure_unit(code);
    note_running(unit);
    heat_entry(unit);
    uint64_t awaited = unit->entry.request;
    jit_unlock();
    if (awaited && !flags.BackgroundCompilation)
        queue_await(self, awaited);
}

static loop_body hot_loop(struct thread *self, struct code *code, uint32_t bci)
{
    uint64_t calls = profile_calls(code);
    if (calls > 1)
        hot_call(self, code);
    jit_lock();
    struct unit *unit = ensure_unit(code);
    note_running(unit);
    unit->loop_streak = unit->calls_seen == calls ? unit->loop_streak + 1 : 1;
    unit->calls_seen = calls;
    struct target *target = loop_target(unit, bci);
    if (warm_up(target) && unit->loop_streak >= LOOP_STREAK && code->method->code == code) {
        unit->loop_streak = 0;
        request(target);
    }
    if (target->request && !target->body && !flags.BackgroundCompilation) {
        uint64_t awaited = target->request;
        jit_unlock();
        queue_await(self, awaited);
        jit_lock();
    }
    loop_body body = target->body ? (loop_body)(void *)target->body->code : NULL;
    jit_unlock();
    return body;
}

/* A shipped body keeps the interpreter from seeing this program's classes and paths. So once it matters, its method and
 * those that it inlined are interpreted until they are next hot. */
static void profile_afresh(const struct body *shipped)
{
    for (uint32_t index = 0; index < shipped->facts.binding_count; index++) {
        if (shipped->facts.binding_kinds[index] != BINDING_CODE || !shipped->bindings[index].bound)
            continue;
        const struct unit *unit = unit_of(low_address((low_t)shipped->bindings[index].value.bits));
        struct body *body = unit ? unit->entry.body : NULL;
        if (body && !body->profiled) {
            body->profiled = true;
            body_withdraw(body);
        }
    }
}

static void promote(struct body *body)
{
    jit_lock();
    bool is_due = body->profiled;
    if (body->target && !is_due)
        profile_afresh(body);
    struct target *target = body->target;
    reset_samples(body);
    if (target && is_due) {
        note_running(target->unit);
        /* Compiled code costs about a tenth of what the interpreter does. */
        target->tier = TIER_HOT;
        queue_heat(target, PROMOTION_THRESHOLDS / 10);
        request(target);
    }
    jit_unlock();
}

/* Of random length, so that it does not keep step with a loop. */
static int32_t next_countdown(void)
{
    static uint32_t seed;
    uint32_t random = (__atomic_add_fetch(&seed, 1, __ATOMIC_RELAXED) * 0x9E3779B9U) >> 16;
    int64_t mean = MIN(MAX(flags.CompileThreshold, 1), INT32_MAX / 2 / SAMPLE_THRESHOLDS) * SAMPLE_THRESHOLDS;
    return (int32_t)(2 * mean * random >> 16);
}

void policy_sample(struct thread *self, struct body *body)
{
    if (self->has_countdown && !__atomic_sub_fetch(&body->samples_left, 1, __ATOMIC_RELAXED))
        promote(body);
    self->has_countdown = true;
    self->warm_turns_left = next_countdown();
    if (self->warm_turns_left % SAMPLES_PER_WALK == 0)
        credit_driver(self, body->root, SAMPLES_PER_WALK * SAMPLE_THRESHOLDS);
}

static struct exit_tally *tally_for(struct body *body, uint32_t state, unsigned reason)
{
    for (ptrdiff_t i = 0; i < arrlen(body->exits); i++)
        if (body->exits[i].state == state && body->exits[i].reason == reason)
            return &body->exits[i];
    arrput(body->exits, ((struct exit_tally){state, reason, 0}));
    return &arrlast(body->exits);
}

bool policy_open_word(struct body *body, uint32_t state, unsigned group)
{
    if (group == REPLACED_WORD)
        return false;
    jit_lock();
    uint32_t count = tally_for(body, state, EXIT_CLOSED)->count;
    if (count < 8 || !(count & (count - 1)))
        body_open_groups(body, (uint64_t)1 << group);
    bool open = body->state != BODY_BROKEN && body->open_groups >> group & 1;
    jit_unlock();
    return open;
}

static void consider_recompiling(struct body *body, const struct exit_tally *tally)
{
    struct target *target = body->target;
    uint32_t weight = target->loop_bci == JOB_NONE ? 1 : LOOP_EXIT_WEIGHT;
    uint32_t period = (uint32_t)EXITS_TO_RECOMPILE << target->compilations / 2;
    if (tally->count * weight % period)
        return;
    queue_heat(target, 1);
    request(target);
}

void policy_note_exit(struct body *body, uint32_t state, unsigned reason)
{
    enum exit_action action = exit_reason_info[reason].action;
    if (action == EXIT_ACTION_NOTHING && !dump_is_planned() && body->exit_count > EXITS_TO_RECOMPILE)
        return;
    jit_lock();
    struct exit_tally *tally = tally_for(body, state, reason);
    tally->count++;
    body->exit_count++;
    if (body->target && action != EXIT_ACTION_NOTHING) {
        if (tally->count == EXITS_TO_REMEMBER) {
            struct activation at = body_activation(body, state);
            exit_history_record(at.code, at.bci, reason);
            dump_note_exit(body, at, reason);
        }
        note_running(body->target->unit);
        body->target->unit->loop_streak = 0;
        consider_recompiling(body, tally);
    }
    jit_unlock();
}

uint64_t shape_of_bindings(const struct facts *facts, const struct binding *bindings)
{
    uint64_t shape = 0;
    for (uint32_t index = 0; index < facts->binding_count; index++)
        if (facts->binding_kinds[index] == BINDING_CODE && bindings[index].bound)
            shape += history_shape(low_address((low_t)bindings[index].value.bits));
    return shape;
}

static bool is_outgrown(const struct target *target)
{
    const struct body *body = target->body;
    for (const struct exit_tally *tally = body->exits; tally < body->exits + arrlen(body->exits); tally++)
        if (exit_reason_info[tally->reason].action != EXIT_ACTION_NOTHING && tally->count >= EXITS_TO_REVIEW)
            return true;
    return body->origin == ORIGIN_FRESH && target->shape != shape_of_bindings(&body->facts, body->bindings);
}

static void request_if_lukewarm(struct code *code)
{
    if (!code || !is_interpreted(code) ||
        (profile_calls(code) + profile_loop_iterations(code)) * LUKEWARM_SHARE < (uint64_t)flags.CompileThreshold)
        return;
    struct target *entry = &ensure_unit(code)->entry;
    if (!entry->body && (!arrlen(entry->waiting) || entry->heat))
        request(entry);
}

void policy_review(void)
{
    for (ptrdiff_t index = 0; index < arrlen(units); index++)
        if (units[index])
            request_if_driver(units[index]);
    for (ptrdiff_t index = 0; index < arrlen(units); index++)
        for (struct target *target = units[index] ? &units[index]->entry : NULL; target; target = target->next)
            if (target->body ? is_outgrown(target) : target->supersedes != 0)
                request(target);
    for (struct klass *klass = classes_first(); klass; klass = klass->next_loaded)
        for (unsigned index = 0; index < klass->method_count; index++)
            request_if_lukewarm(klass->methods[index].code);
}

void policy_init(void)
{
    interp_hooks.first_call = cache_has_own_packs() ? first_call : NULL;
    interp_hooks.warming = cache_has_packs() ? warming : NULL;
    interp_hooks.hot_call = hot_call;
    interp_hooks.hot_loop = hot_loop;
    classes_on_unloading(forget_unloaded);
}
