#include "runtime/inspect/sampler.h"

#include "gc/statistics.h"
#include "jit/code/body.h"
#include "jit/ir/listing.h"
#include "jit/job.h"
#include "runtime/base/containers.h"
#include "runtime/base/json_text.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/inspect/memory_history.h"
#include "runtime/inspect/pc_sample.h"
#include "runtime/inspect/stack_text.h"
#include "runtime/inspect/thread_dump.h"
#include "runtime/model/safepoint.h"
#include "runtime/thread/lifecycle.h"
#include "runtime/thread/status.h"

#include <sys/param.h>
#include <unistd.h>

enum { PERIOD_MICROS = 4000, SAMPLES_A_SURVEY = 25, MOST_FRAMES = 256, MOST_THREADS = 2000 };

/* In the order that the report's script has them. */
enum shown_tier { SHOWN_INTERPRETED, SHOWN_WARM, SHOWN_HOT, SHOWN_NATIVE, SHOWN_TIER_COUNT };

/* An unloaded method's address may be used again, but hardly under the same names. */
struct method_key {
    const struct method *method;
    const struct symbol *class_name, *name;
};

static struct method_time {
    struct method_key key;
    char *name;
    int64_t own_nanos[SHOWN_TIER_COUNT];
    int64_t total_nanos; /* with its callees */
    uint64_t last_stack; /* so that recursion counts once */
} * methods;

/* Time in compiled code is kept by instruction, since only a description says which inlined method that is of. */
static struct instruction_time {
    struct instruction {
        uint32_t body_id;
        low_t address;
    } key;
    int64_t value;
} * instructions;

static struct thread_record {
    uint32_t key; /* its id */
    int64_t cpu_nanos;
    json_t *description;
} * threads;

static struct method_time *time_of(struct activation at)
{
    struct method_key key = {at.method, at.method->holder->name, at.method->name};
    if (hmgeti(methods, key) < 0) {
        char *name = listing_name(at.code ?: &(struct code){.method = at.method});
        hmputs(methods, ((struct method_time){.key = key, .name = name}));
    }
    return hmgetp(methods, key);
}

static enum shown_tier tier_of(const struct frame *frame)
{
    switch (frame->site & FRAME_KIND_MASK) {
    case FRAME_INTERPRETED: return SHOWN_INTERPRETED;
    case FRAME_COMPILED: return frame_body(frame)->image->tier == TIER_HOT ? SHOWN_HOT : SHOWN_WARM;
    default: return SHOWN_NATIVE;
    }
}

static void charge_stack(const struct thread *thread, int64_t nanos)
{
    static uint64_t stack_number;
    stack_number++;
    const void *pc = pc_sampled(thread);
    const struct body *body = pc ? body_at(pc) : NULL;
    if (body) {
        struct instruction instruction = {body->id, low_from(pc)};
        int64_t sum_nanos = hmget(instructions, instruction) + nanos;
        hmput(instructions, instruction, sum_nanos);
    }
    struct stack_walk walk = stack_walk_start(thread);
    for (int depth = 0; depth < MOST_FRAMES && stack_walk_next(&walk); depth++) {
        struct method_time *time = time_of(walk.at);
        if (depth == 0 && !body)
            time->own_nanos[tier_of(walk.frame)] += nanos;
        if (time->last_stack != stack_number)
            time->total_nanos += nanos;
        time->last_stack = stack_number;
    }
}

static struct thread_record *record_of(const struct thread *thread)
{
    if (hmgeti(threads, thread->id) < 0)
        hmputs(threads, ((struct thread_record){.key = thread->id}));
    return hmgetp(threads, thread->id);
}

/* A stack is charged the processor time that its thread used, so one that is blocked in native code counts for none. */
static void sample_stacks(int64_t most_nanos)
{
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (!thread->object || thread_status(thread) != STATUS_RUNNABLE)
            continue;
        struct thread_record *record = record_of(thread);
        int64_t cpu_nanos = thread_cpu_nanos(thread, false);
        if (cpu_nanos > record->cpu_nanos) {
            charge_stack(thread, MIN(cpu_nanos - record->cpu_nanos, most_nanos));
            record->cpu_nanos = cpu_nanos;
        }
    }
}

static json_t *describe_thread(const struct thread *thread)
{
    json_t *frames = json_array();
    struct stack_walk walk = stack_walk_start(thread);
    while (json_array_size(frames) < MOST_FRAMES && stack_walk_next(&walk)) {
        struct text_stream text;
        activation_print(text_stream_open(&text), walk.at);
        AUTO_FREE char *place = text_stream_close(&text);
        json_array_append_new(frames,
                              json_pack("{s:o, s:o*, s:i}", "place", json_text(place), "pc",
                                        walk.at.code ? json_integer(walk.at.bci) : NULL, "tier", tier_of(walk.frame)));
    }
    AUTO_FREE char *name = thread_name_text(thread);
    return json_pack("{s:o, s:s, s:f, s:f, s:I, s:i, s:o}", "name", json_text(name), "state", thread_state_text(thread),
                     "seen_ms", to_millis(os_uptime_nanos()), "cpu_ms", to_millis(thread_cpu_nanos(thread, false)),
                     "allocated", (json_int_t)heap_thread_allocated_bytes(thread), "tlab", thread->tlab.refill_bytes,
                     "frames", frames);
}

/* A thread that ends keeps its last description, until there are too many; then all are described anew. */
static void survey_threads(void)
{
    if (hmlen(threads) > MOST_THREADS + thread_counts.live) {
        for (ptrdiff_t i = 0; i < hmlen(threads); i++)
            json_decref(threads[i].description);
        hmfree(threads);
    }
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (thread->object && (thread->top_frame || !record_of(thread)->description)) {
            struct thread_record *record = record_of(thread);
            json_decref(record->description);
            record->description = describe_thread(thread);
        }
    }
}

/* The clock, less the time spent collecting. */
static int64_t program_nanos(void)
{
    return os_uptime_nanos() - collector_statistics[COLLECTOR_YOUNG].total_nanos -
           collector_statistics[COLLECTOR_FULL].total_nanos;
}

static void sample_for_ever(struct thread *self, UNUSED void *argument)
{
    for (int64_t count = 0, previous_nanos = program_nanos();; count++) {
        thread_enter_safe(self);
        usleep(PERIOD_MICROS);
        thread_leave_safe(self);
        pc_sample_and_stop_world(self);
        sample_stacks(program_nanos() - previous_nanos);
        memory_history_sample();
        if (count % SAMPLES_A_SURVEY == 0)
            survey_threads();
        previous_nanos = program_nanos();
        world_resume(self);
    }
}

void sampler_start(void)
{
    memory_history_start();
    if (!thread_start_internal("Report Sampler", sample_for_ever, NULL))
        warning("the report will have no profile: %m");
}

static json_t *describe_instructions(void)
{
    json_t *bodies = json_object();
    for (const struct instruction_time *time = instructions; time < instructions + hmlen(instructions); time++) {
        AUTO_FREE char *id = checked_format("%u", time->key.body_id);
        AUTO_FREE char *address = checked_format("%#x", time->key.address);
        if (!json_object_get(bodies, id))
            json_object_set_new(bodies, id, json_object());
        json_object_set_new(json_object_get(bodies, id), address, json_real(to_millis(time->value)));
    }
    return bodies;
}

json_t *sampler_describe(struct thread *self)
{
    json_t *profile = json_array(), *thread_list = json_array();
    world_stop(self);
    survey_threads();
    for (const struct method_time *time = methods; time < methods + hmlen(methods); time++)
        json_array_append_new(
            profile, json_pack("{s:o, s:[f,f,f,f], s:f}", "name", json_text(time->name), "own_ms",
                               to_millis(time->own_nanos[SHOWN_INTERPRETED]), to_millis(time->own_nanos[SHOWN_WARM]),
                               to_millis(time->own_nanos[SHOWN_HOT]), to_millis(time->own_nanos[SHOWN_NATIVE]),
                               "total_ms", to_millis(time->total_nanos)));
    for (ptrdiff_t i = 0; i < hmlen(threads); i++)
        if (threads[i].description)
            json_array_append_new(thread_list, json_deep_copy(threads[i].description));
    json_t *run = memory_history_describe();
    json_object_update_new(run, json_pack("{s:o, s:o, s:o}", "instructions", describe_instructions(), "profile",
                                          profile, "threads", thread_list));
    world_resume(self);
    return run;
}
