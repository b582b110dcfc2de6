#include "jit/code/queue.h"

#include "jit/channel.h"
#include "jit/code/listing.h"
#include "jit/code/worker.h"
#include "jit/passes/compile.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/futex.h"
#include "runtime/base/log.h"
#include "runtime/model/safepoint.h"
#include "runtime/thread/lifecycle.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { MAX_WORKER_STARTS = 3 };

struct request {
    uint64_t key; /* its id */
    struct target *target;
    json_t *texts;
};

/* Guarded by the JIT's lock. */
static struct request *requests;
static uint64_t last_request, last_translated;
static uint8_t *outbox;
static bool started, closed;
static int doorbell;

/* Changes whenever a request ends. */
static uint32_t endings;

/* The compile thread's own. */
static struct channel channel = {.descriptor = -1};
static unsigned worker_starts;

static void end_request(struct request *request)
{
    request->target->request = 0;
    json_decref(request->texts);
    (void)hmdel(requests, request->key);
    __atomic_add_fetch(&endings, 1, __ATOMIC_RELEASE);
    if (!flags.BackgroundCompilation || closed)
        futex_wake_all(&endings);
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

static json_t *compiler_texts(const struct compilation *compilation)
{
    return json_pack("{s:o?, s:o?}", "ir", json_text(compilation->ir_text), "inlining",
                     json_text(compilation->inlining_text));
}

/* Nothing polls meanwhile, so the request outlasts this. */
static void translate(uint64_t id, struct compile_request wanted, struct order_terms terms)
{
    struct compilation compilation;
    compile_method(&wanted, &compilation);
    if (!compilation.refusal) {
        mark_bindings(compilation.job, &compilation.facts);
        struct order order = {terms, *compilation.job, facts_pack(&compilation.facts)};
        uint8_t *payload = NULL;
        order_encode(&payload, &order);
        message_append(&channel.output, MESSAGE_JOB, id, payload, arrlenu(payload));
        arrfree(payload);
        arrfree(order.facts);
    }
    jit_lock();
    struct request *request = hmgetp(requests, id);
    if (compilation.refusal) {
        policy_refused(request->target, compilation.refusal);
        end_request(request);
    } else if (wanted.explain) {
        request->texts = compiler_texts(&compilation);
    }
    jit_unlock();
    compilation_free(&compilation);
}

/* Returns whether there was one. */
static bool translate_next(void)
{
    jit_lock();
    const struct request *request = NULL;
    while (!request && last_translated < last_request) {
        last_translated++;
        request = hmgetp_null(requests, last_translated);
    }
    if (!request) {
        jit_unlock();
        return false;
    }
    struct target *target = request->target;
    uint64_t id = request->key;
    struct compile_request wanted = {.code = target->unit->code,
                                     .loop_bci = (int32_t)target->loop_bci,
                                     .tier = target->tier,
                                     .explain = flags.DumpCodeCache};
    struct order_terms terms = {.supersedes = target->supersedes, .heat = target->heat, .explain = wanted.explain};
    target->reported_heat = target->heat;
    jit_unlock();
    translate(id, wanted, terms);
    return true;
}

static void receive(const struct message *message)
{
    jit_lock();
    struct request *request = hmgetp_null(requests, message->id);
    if (request && message->kind == MESSAGE_BODY) {
        const struct image *image = (const struct image *)message->payload;
        size_t size_bytes = image_bytes(image);
        if (request->texts)
            json_object_set_new(request->texts, "c",
                                json_stringn((const char *)image + size_bytes, message->size_bytes - size_bytes));
        code_cache_add_compile_time(image->compile_micros);
        policy_compiled(request->target, image, 0, json_incref(request->texts));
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
    while (hmlen(requests))
        end_request(&requests[0]);
    jit_unlock();
}

static void lose_worker(void)
{
    if (channel.descriptor >= 0)
        close(channel.descriptor);
    arrfree(channel.input);
    arrfree(channel.output);
    channel = (struct channel){.descriptor = -1};
    if (worker_starts == MAX_WORKER_STARTS)
        log_at(LOG_JIT, LEVEL_INFO, "The compiler's worker cannot run: no more methods will be compiled");
    abandon_requests(worker_starts == MAX_WORKER_STARTS);
}

static void exchange_messages(struct thread *self, bool may_sleep)
{
    jit_lock();
    bytes_append(&channel.output, outbox, arrlenu(outbox));
    arrfree(outbox);
    bool needs_worker = channel.descriptor < 0 && hmlen(requests);
    jit_unlock();

    thread_enter_safe(self);
    if (needs_worker) {
        worker_starts++;
        channel.descriptor = worker_start();
    }
    bool alive = !needs_worker || channel.descriptor >= 0;
    if (channel.descriptor >= 0)
        channel_send(&channel);
    struct pollfd sources[] = {{channel.descriptor, channel_events(&channel), 0}, {doorbell, POLLIN, 0}};
    if (alive && poll(sources, COUNT_OF(sources), may_sleep ? -1 : 0) > 0) {
        if (sources[1].revents)
            eventfd_read(doorbell, &(eventfd_t){0});
        if (sources[0].revents)
            alive = channel_receive(&channel);
    }
    thread_leave_safe(self);

    for (const struct message *message; (message = channel_next(&channel));)
        receive(message);
    if (!alive)
        lose_worker();
}

static void run(struct thread *self, UNUSED void *argument)
{
    for (;;)
        exchange_messages(self, !translate_next());
}

void queue_add(struct target *target)
{
    if (!started && !closed) {
        started = true;
        doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
        closed = doorbell < 0 || !thread_start_internal("Compiler", run, NULL);
    }
    if (closed)
        return;
    target->request = ++last_request;
    hmputs(requests, ((struct request){target->request, target, NULL}));
    eventfd_write(doorbell, 1);
}

void queue_reheat(struct target *target)
{
    if (target->request > last_translated || target->heat < target->reported_heat * 2)
        return;
    target->reported_heat = target->heat;
    message_append(&outbox, MESSAGE_HEAT, target->request, &target->heat, sizeof target->heat);
    eventfd_write(doorbell, 1);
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

void queue_shutdown(struct thread *self)
{
    jit_lock();
    closed = true;
    bool waits = flags.FinishCompilation && hmlen(requests);
    if (waits) {
        message_append(&outbox, MESSAGE_HURRY, 0, NULL, 0);
        eventfd_write(doorbell, 1);
    }
    jit_unlock();
    if (waits)
        queue_await(self, 0);
}
