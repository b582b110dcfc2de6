#include "jit/code/queue.h"

#include "jit/cache/cache.h"
#include "jit/cache/classes.h"
#include "jit/cache/history.h"
#include "jit/channel.h"
#include "jit/code/dump.h"
#include "jit/code/loss.h"
#include "jit/code/worker.h"
#include "jit/passes/compile.h"
#include "jit/totals.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/futex.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/model/safepoint.h"
#include "runtime/thread/lifecycle.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MAX_WORKER_STARTS = 3, /* in a row, with no body from any */
    /* A worker that has jobs speaks every second. After this long without a word it is taken to have hung. */
    SILENCE_MILLIS = 8000,
    /* A run with this many hits leaves a request for its exit, unless it has this much heat or the run is long. */
    PATIENT_HITS = 32,
    URGENT_HEAT = 256,
    PATIENCE_MILLIS = 10 * 1000,
    /* The longer the worker is behind, the more heat it takes to join its queue. */
    BACKLOG_PER_HEAT = 4,
    /* A job that is still waiting is made again, from a riper profile, each time that its heat grows this much. */
    RIPENING_FACTOR = 8,
};

struct request {
    uint64_t key; /* its id */
    struct target *target;
    bool queued;                             /* in untranslated */
    uint32_t reported_heat, translated_heat; /* 0 until it is translated */
};

/* Guarded by the JIT's lock. */
static struct request *requests;
static uint64_t last_request;
static uint64_t *untranslated; /* oldest first, from next_untranslated */
static size_t next_untranslated;
static uint32_t backlog; /* requests that have been queued */
static uint8_t *outbox;
static bool started, reviewing, closed;
static int doorbell;

/* Changes whenever a request ends. */
static uint32_t endings;

/* The compile thread's own, until the VM exits. It holds the lock while it uses them as THREAD_SAFE. */
static pthread_mutex_t channel_lock = PTHREAD_MUTEX_INITIALIZER;
static struct channel channel = {.descriptor = -1};
static unsigned worker_starts;
static int64_t silent_since_nanos; /* or 0 */

static void end_request(struct request *request)
{
    request->target->request = 0;
    backlog -= request->queued || request->translated_heat;
    (void)hmdel(requests, request->key);
    __atomic_add_fetch(&endings, 1, __ATOMIC_RELEASE);
    if (!flags.BackgroundCompilation || closed)
        futex_wake_all(&endings);
}

static void end_all_requests(void)
{
    while (hmlen(requests))
        end_request(&requests[0]);
}

void queue_cancel(struct target *target)
{
    if (target->request)
        end_request(hmgetp(requests, target->request));
}

/* The worker treats the bindings that no fact of group 0 gives as patched while the code runs. */
static void mark_bindings(struct job *job, const struct facts *facts)
{
    AUTO_FREE bool *early = checked_calloc(facts->binding_count, sizeof *early);
    early[BINDING_ROOT] = true;
    for (const struct fact *fact = facts->facts; fact < facts->facts + facts->fact_count; fact++)
        if (fact->groups & 1 && fact->result != BINDING_NONE)
            early[fact->result] = true;
    for (struct job_instruction *at = job->instructions; at < job->instructions + arrlen(job->instructions); at++) {
        if (at->operation != JOB_BINDING)
            continue;
        unsigned kind = facts->binding_kinds[at->index];
        at->flags |=
            (early[at->index] ? 0 : JOB_LATE) | (kind == BINDING_OBJECT || kind == BINDING_NUMBER ? 0 : JOB_IMMEDIATE);
    }
}

static void send_profiles(const struct compilation *compilation)
{
    for (uint32_t index = 0; index < compilation->facts.binding_count && flags.UsePersistentCache; index++) {
        if (compilation->facts.binding_kinds[index] != BINDING_CODE)
            continue;
        const struct code *code = low_address((low_t)compilation->bindings[index].value.bits);
        uint8_t *record = history_record(code);
        if (record)
            message_append(&channel.output, MESSAGE_RECORD, cache_profile_key(code), record, arrlenu(record));
        arrfree(record);
    }
}

/* Nothing polls meanwhile, so the code is not unloaded. But a thread that finds a cached body may cancel the
 * request. */
static void translate(enum message_kind kind, uint64_t id, struct compile_request wanted, struct order_terms terms)
{
    struct compilation compilation;
    compile_method(&wanted, &compilation);
    uint64_t shape = compilation.refusal ? 0 : shape_of_bindings(&compilation.facts, compilation.bindings);
    if (!compilation.refusal) {
        terms.vectorizes = compilation.has_hot_loop && compilation.job->tier == TIER_HOT;
        send_profiles(&compilation);
        mark_bindings(compilation.job, &compilation.facts);
        struct order order = {terms, *compilation.job, facts_pack(&compilation.facts)};
        uint8_t *payload = NULL;
        order_encode(&payload, &order);
        message_append(&channel.output, kind, id, payload, arrlenu(payload));
        arrfree(payload);
        arrfree(order.facts);
    }
    jit_lock();
    struct request *request = hmgetp_null(requests, id);
    if (request)
        request->target->shape = shape;
    if (request && compilation.refusal) {
        policy_refused(request->target, compilation.refusal);
        end_request(request);
    }
    jit_unlock();
    compilation_free(&compilation);
    history_forget();
}

/* Returns whether there was one. */
static bool translate_next(void)
{
    jit_lock();
    struct request *request = NULL;
    for (; !request && next_untranslated < arrlenu(untranslated); next_untranslated++)
        request = hmgetp_null(requests, untranslated[next_untranslated]);
    if (!request) {
        arrfree(untranslated);
        next_untranslated = 0;
        jit_unlock();
        return false;
    }
    struct target *target = request->target;
    uint64_t id = request->key;
    enum message_kind kind = request->translated_heat ? MESSAGE_RIPER_JOB : MESSAGE_JOB;
    struct compile_request wanted = {.code = target->unit->code,
                                     .loop_bci = (int32_t)target->loop_bci,
                                     .tier = target->tier,
                                     .newest_class = flags.TrainShippedCode ? 0 : target->unit->newest_class,
                                     .explain = dump_is_planned()};
    struct order_terms terms = {cache_body_key(wanted.code, target->loop_bci), target->supersedes, target->heat + 1,
                                wanted.explain, false};
    request->queued = false;
    request->reported_heat = request->translated_heat = MAX(target->heat, 1);
    jit_unlock();
    translate(kind, id, wanted, terms);
    return true;
}

static void receive(const struct message *message)
{
    silent_since_nanos = 0;
    if (message->kind == MESSAGE_BUSY)
        return;
    worker_starts = 0;
    jit_lock();
    struct request *request = hmgetp_null(requests, message->id);
    if (request && message->kind == MESSAGE_BODY) {
        const struct image *image = (const struct image *)message->payload;
        size_t size_bytes = image_bytes(image);
        store_relaxed(&jit_totals.compile_nanos, jit_totals.compile_nanos + image->compile_micros * 1000L);
        uint64_t checksum =
            cache_checksum(cache_body_key(request->target->unit->code, image->loop_bci), image, size_bytes);
        policy_compiled(request->target, image, checksum);
    } else if (request) {
        log_info(LOG_JIT, "%.*s", (int)message->size_bytes, message->payload);
        policy_refused(request->target, "libgccjit failed");
    }
    if (request)
        end_request(request);
    jit_unlock();
}

static void abandon_requests(bool for_good)
{
    jit_lock();
    closed |= for_good;
    end_all_requests();
    jit_unlock();
}

static void lose_worker(void)
{
    if (channel.descriptor >= 0) {
        log_info(LOG_JIT, "The worker has gone");
        close(channel.descriptor);
    }
    arrfree(channel.input);
    arrfree(channel.output);
    channel = (struct channel){.descriptor = -1};
    silent_since_nanos = 0;
    if (worker_starts == MAX_WORKER_STARTS)
        warning("lib/" WORKER_NAME " keeps failing, so no more methods will be compiled; -Xlog:jit says more");
    abandon_requests(worker_starts == MAX_WORKER_STARTS);
}

static bool worker_has_hung(bool has_jobs)
{
    if (!has_jobs || !silent_since_nanos)
        silent_since_nanos = has_jobs ? monotonic_nanos() : 0;
    return has_jobs && monotonic_nanos() - silent_since_nanos > (int64_t)SILENCE_MILLIS * NANOS_PER_MILLI;
}

static void exchange_messages(struct thread *self, bool may_sleep)
{
    jit_lock();
    bytes_append(&channel.output, outbox, arrlenu(outbox));
    arrfree(outbox);
    bool needs_worker = channel.descriptor < 0 && hmlen(requests), has_jobs = backlog;
    jit_unlock();

    thread_enter_safe(self);
    pthread_mutex_lock(&channel_lock);
    if (needs_worker) {
        log_info(LOG_JIT, "Starting the worker");
        worker_starts++;
        channel.descriptor = worker_start();
    }
    bool alive = !needs_worker || channel.descriptor >= 0;
    if (channel.descriptor >= 0)
        channel_send(&channel);
    struct pollfd sources[] = {{channel.descriptor, channel_events(&channel), 0}, {doorbell, POLLIN, 0}};
    pthread_mutex_unlock(&channel_lock);
    if (alive && poll(sources, COUNT_OF(sources), !may_sleep ? 0 : has_jobs ? SILENCE_MILLIS / 4 : -1) > 0) {
        pthread_mutex_lock(&channel_lock);
        if (sources[1].revents)
            eventfd_read(doorbell, &(eventfd_t){0});
        if (sources[0].revents)
            alive = channel_receive(&channel);
        pthread_mutex_unlock(&channel_lock);
    }
    thread_leave_safe(self);

    for (const struct message *message; (message = channel_next(&channel));)
        receive(message);
    if (alive && channel.descriptor >= 0 && worker_has_hung(has_jobs)) {
        log_info(LOG_JIT, "The worker has hung");
        worker_kill();
        alive = false;
    }
    if (!alive)
        lose_worker();
}

static void run(struct thread *self, UNUSED void *argument)
{
    for (;;)
        exchange_messages(self, !translate_next());
}

static bool can_wait_for_exit(const struct target *target)
{
    if (flags.TrainShippedCode || !flags.BackgroundCompilation)
        return flags.TrainShippedCode;
    if ((!started && !loss_is_worth_a_worker()) || target->heat <= backlog / BACKLOG_PER_HEAT)
        return true;
    return (flags.LingerSeconds > 0 || flags.FinishCompilation) && cache_counted(CACHE_HIT) >= PATIENT_HITS &&
           target->heat < URGENT_HEAT && os_uptime_nanos() / NANOS_PER_MILLI < PATIENCE_MILLIS;
}

static void ring(void)
{
    if (!started) {
        started = true;
        doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
        if (doorbell < 0 || !thread_start_internal("Compiler", run, NULL)) {
            closed = true;
            end_all_requests();
        }
    }
    eventfd_write(doorbell, 1);
}

static void enqueue(struct request *request)
{
    backlog += !request->queued && !request->translated_heat;
    if (!request->queued)
        arrput(untranslated, request->key);
    request->queued = true;
}

static void attend_to(struct request *request)
{
    const struct target *target = request->target;
    if (request->queued || reviewing)
        return;
    if (request->translated_heat ? target->heat / RIPENING_FACTOR >= request->translated_heat
                                 : !can_wait_for_exit(target)) {
        enqueue(request);
        ring();
    } else if (request->translated_heat && target->heat > request->reported_heat + request->reported_heat / 2) {
        request->reported_heat = target->heat;
        message_append(&outbox, MESSAGE_HEAT, request->key, &target->heat, sizeof target->heat);
        ring();
    }
}

void queue_add(struct target *target)
{
    if (!last_request && !closed && !worker_is_installed()) {
        log_info(LOG_JIT, "The compiler's worker cannot run without libgccjit and as: only cached code is used");
        closed = true;
    }
    if (closed)
        return;
    target->request = ++last_request;
    hmputs(requests, ((struct request){.key = target->request, .target = target}));
    attend_to(hmgetp(requests, target->request));
}

void queue_heat(struct target *target, uint32_t amount)
{
    target->heat += amount;
    if (!target->refusal)
        loss_add_heat(amount, target->supersedes != 0);
    if (target->request && !closed)
        attend_to(hmgetp(requests, target->request));
}

/* A request of 0 stands for all of them. */
void queue_await(struct thread *self, uint64_t request)
{
    for (;;) {
        jit_lock();
        uint32_t seen = endings;
        bool pending = request ? hmgeti(requests, request) >= 0 : hmlen(requests) > 0;
        jit_unlock();
        if (!pending)
            return;
        thread_enter_safe(self);
        futex_wait(&endings, seen, NO_DEADLINE);
        thread_leave_safe(self);
    }
}

/* Every job that is still wanted is made again, from the final profiles. */
static void take_last_requests(void)
{
    jit_lock();
    reviewing = true;
    if (flags.UsePersistentCache)
        policy_review();
    closed = true;
    for (ptrdiff_t i = 0; i < hmlen(requests); i++)
        enqueue(&requests[i]);
    jit_unlock();
}

static void finish(struct thread *self)
{
    take_last_requests();
    jit_lock();
    if (hmlen(requests)) {
        message_append(&outbox, MESSAGE_HURRY, 0, NULL, 0);
        ring();
    }
    jit_unlock();
    saved_classes_write();
    queue_await(self, 0);
}

static _Noreturn void run_heir(bool has_jobs)
{
    saved_classes_write();
    if (!has_jobs)
        _exit(0);
    cache_open_packs();
    take_last_requests();
    if (channel.descriptor < 0 && hmlen(requests))
        channel.descriptor = worker_start();
    else if (channel.descriptor < 0)
        loss_count_run();
    while (channel.descriptor >= 0 && (translate_next() || channel.output)) {
        channel_send(&channel);
        if (channel.output)
            poll(&(struct pollfd){channel.descriptor, POLLOUT, 0}, 1, -1);
    }
    _exit(0);
}

/* The channel's lock is never released, so the compile thread leaves the channel to the heir. */
static void bequeath(struct thread *self, bool has_jobs)
{
    log_info(LOG_JIT, "Leaving the rest to the worker");
    world_stop(self);
    pthread_mutex_lock(&channel_lock);
    message_append(&channel.output, MESSAGE_EXITED, (uint64_t)os_uptime_nanos(), NULL, 0);
    if (channel.descriptor >= 0)
        channel_send(&channel);
    if (become_heir(channel.descriptor))
        run_heir(has_jobs);
    if (channel.descriptor >= 0) {
        close(channel.descriptor);
        channel.descriptor = -1;
        eventfd_write(doorbell, 1);
    }
    end_all_requests();
    closed = true;
    world_resume(self);
}

void queue_shutdown(struct thread *self)
{
    jit_lock();
    bool learns = loss_review(), has_jobs = !closed && (started || loss_is_worth_a_worker());
    jit_unlock();
    bool may_linger = flags.LingerSeconds > 0;
    if (flags.FinishCompilation) {
        finish(self);
        has_jobs = load_relaxed(&started);
        may_linger = false;
    }
    if (learns && !has_jobs)
        loss_count_run();
    if (may_linger && ((learns && saved_classes_review()) || has_jobs) && heir_is_affordable() && cache_is_writable())
        bequeath(self, has_jobs);
}
