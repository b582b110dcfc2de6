/* ThreadMXBean. Threads are sampled first, and the objects are made afterwards. As on HotSpot, the world stops only
 * for stacks and held locks: without those, a thread that changes its state meanwhile may be seen half way. */
#include "gc/statistics.h"
#include "runtime/base/containers.h"
#include "runtime/base/futex.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/management/table.h"
#include "runtime/jdk/stack_trace.h"
#include "runtime/link/allocate.h"
#include "runtime/link/call.h"
#include "runtime/link/throw.h"
#include "runtime/model/safepoint.h"
#include "runtime/thread/lifecycle.h"
#include "runtime/thread/lock_report.h"
#include "runtime/thread/status.h"

#define THREAD_INFO_CLASS "java/lang/management/ThreadInfo"

enum { STATE_SUSPENDED = 0x100000, STATE_IN_NATIVE = 0x400000 };

static jlong java_id(ref_t thread) { return FIELD(jlong, thread, offsets.Thread_tid); }

/* An stb_ds map. */
struct thread_by_id {
    jlong key;
    struct thread *value;
};

/* The list is locked, and guards the result, which is kept until a thread comes or goes. */
static struct thread_by_id *index_threads(void)
{
    static struct thread_by_id *index;
    static struct roll {
        int64_t started, live, newest;
    } indexed;
    struct roll now = {thread_counts.started, thread_counts.live, threads_first()->id};
    /* A thread that is attaching has no id until its constructor gives it one. */
    if (!memcmp(&now, &indexed, sizeof now) && hmgeti(index, 0) < 0)
        return index;
    indexed = now;
    hmfree(index);
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        if (thread_is_visible(thread))
            hmput(index, java_id(thread->object), thread);
    return index;
}

static bool check_ids(struct thread *self, jlongArray ids)
{
    if (!jni_ref(ids))
        return throw_null_pointer(self);
    for (jint i = 0; i < array_length(jni_ref(ids)); i++)
        if (ARRAY_DATA(jlong, jni_ref(ids))[i] <= 0)
            return throw_new(self, EXC_ILLEGAL_ARGUMENT, "Invalid thread ID entry");
    return true;
}

enum measure { CPU_TIME, USER_TIME, ALLOCATION };

static jlong measure(const struct thread *thread, enum measure what)
{
    return what == ALLOCATION ? (jlong)heap_thread_allocated_bytes(thread)
                              : thread_cpu_nanos(thread, what == USER_TIME);
}

/* id is 0 for the caller. */
static jlong measure_one(JNIEnv *env, jlong id, enum measure what)
{
    VM_ENTRY(env);
    if (id == 0 || id == java_id(self->object))
        return measure(self, what);
    threads_lock(self);
    struct thread_by_id *index = index_threads();
    const struct thread *thread = hmget(index, id);
    jlong result = thread ? measure(thread, what) : -1;
    threads_unlock();
    return result;
}

/* The result for a thread that is not alive is left as it is. */
static void measure_many(JNIEnv *env, jlongArray ids, jlongArray results, enum measure what)
{
    VM_ENTRY(env);
    if (!check_ids(self, ids))
        return;
    threads_lock(self);
    struct thread_by_id *index = index_threads();
    for (jint i = 0; i < array_length(jni_ref(ids)) && i < array_length(jni_ref(results)); i++) {
        const struct thread *thread = hmget(index, ARRAY_DATA(jlong, jni_ref(ids))[i]);
        if (thread)
            ARRAY_DATA(jlong, jni_ref(results))[i] = measure(thread, what);
    }
    threads_unlock();
}

static jlong get_cpu(JNIEnv *env, jlong id) { return measure_one(env, id, CPU_TIME); }

static jlong get_cpu_of_kind(JNIEnv *env, jlong id, jboolean with_system)
{
    return measure_one(env, id, with_system ? CPU_TIME : USER_TIME);
}

static void get_cpus_of_kind(JNIEnv *env, jlongArray ids, jlongArray times, jboolean with_system)
{
    measure_many(env, ids, times, with_system ? CPU_TIME : USER_TIME);
}

static jlong get_allocation(JNIEnv *env, jlong id) { return measure_one(env, id, ALLOCATION); }

static void get_allocations(JNIEnv *env, jlongArray ids, jlongArray sizes)
{
    measure_many(env, ids, sizes, ALLOCATION);
}

static jlong get_total_allocation(JNIEnv *env)
{
    VM_ENTRY(env);
    threads_lock(self);
    jlong total = (jlong)heap_exited_threads_allocated_bytes();
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        total += measure(thread, ALLOCATION);
    threads_unlock();
    return total;
}

static void reset_delay(struct delay_record *record, bool time)
{
    *(time ? &record->nanos : &record->count) = 0;
    if (time && record->since_nanos)
        record->since_nanos = monotonic_nanos();
}

bool jmm_reset_delays(struct thread *self, jlong id, bool times)
{
    bool found = false;
    world_stop(self);
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (thread_is_visible(thread) && (id == 0 || java_id(thread->object) == id)) {
            reset_delay(&thread->blocking.blocked, times);
            reset_delay(&thread->blocking.waited, times);
            found = true;
        }
    }
    world_resume(self);
    return found;
}

/* The arrays are stb_ds's. */
struct sample {
    handle_t thread; /* NULL if it is not alive */
    handle_t blocker, blocker_owner;
    jint state;
    jlong blocked_count, blocked_millis, waited_count, waited_millis;
    struct stack_snapshot stack;
    handle_t *monitors, *synchronizers;
    jint *monitor_depths;
};

struct survey {
    struct thread *self;
    jlongArray ids; /* NULL for all threads */
    jint max_depth; /* negative for no limit */
    bool monitors, synchronizers;
    struct sample *samples;
};

static jlong delay_millis(const struct delay_record *record)
{
    return contention_is_monitored ? delay_total_nanos(record) / NANOS_PER_MILLI : -1;
}

static bool is_in_native(const struct thread *self, const struct thread *thread)
{
    const struct frame *top = load_relaxed(&thread->top_frame);
    return thread != self && thread_status(thread) == STATUS_RUNNABLE &&
           (!top || (load_relaxed(&top->site) & FRAME_KIND_MASK) == FRAME_NATIVE);
}

static void sample_monitors(struct thread *self, const struct thread *thread, struct sample *sample)
{
    struct held_monitor *held = thread_held_monitors(thread);
    for (ptrdiff_t i = 0; i < arrlen(held); i++) {
        if (held[i].object != thread->blocking.monitor && held[i].depth < arrlen(sample->stack.activations)) {
            arrput(sample->monitors, handle_new(self, held[i].object));
            arrput(sample->monitor_depths, held[i].depth);
        }
    }
    arrfree(held);
}

static struct sample sample_thread(const struct survey *survey, const struct thread *thread)
{
    struct thread *self = survey->self;
    if (!thread)
        return (struct sample){0};
    struct sample sample = {
        .thread = handle_new(self, thread->object),
        .blocker = handle_new(self, thread_blocker(thread)),
        .blocker_owner = handle_new(self, thread_blocker_owner(thread)),
        .state = thread_status(thread),
        .blocked_count = thread->blocking.blocked.count,
        .blocked_millis = delay_millis(&thread->blocking.blocked),
        .waited_count = thread->blocking.waited.count,
        .waited_millis = delay_millis(&thread->blocking.waited),
        .stack = stack_snapshot_take(thread, survey->max_depth < 0 ? SIZE_MAX : (size_t)survey->max_depth),
    };
    /* A thread that has been woken but has not run yet is blocked by nobody. */
    if (sample.state == STATUS_BLOCKED && !*sample.blocker_owner) {
        sample.state = STATUS_RUNNABLE;
        *sample.blocker = 0;
    }
    sample.state |=
        (thread_is_suspended(thread) ? STATE_SUSPENDED : 0) | (is_in_native(self, thread) ? STATE_IN_NATIVE : 0);
    if (survey->monitors)
        sample_monitors(self, thread, &sample);
    return sample;
}

static void sample_synchronizers(struct survey *survey)
{
    struct {
        ref_t key;
        struct sample *value;
    } *by_thread = NULL;
    for (ptrdiff_t i = 0; i < arrlen(survey->samples); i++)
        if (survey->samples[i].thread)
            hmput(by_thread, *survey->samples[i].thread, &survey->samples[i]);
    ref_t *owned = synchronizers_with_owners();
    for (ptrdiff_t i = 0; i < arrlen(owned); i++) {
        struct sample *sample = hmget(by_thread, synchronizer_owner(owned[i]));
        if (sample)
            arrput(sample->synchronizers, handle_new(survey->self, owned[i]));
    }
    arrfree(owned);
    hmfree(by_thread);
}

static void take_samples(void *context)
{
    struct survey *survey = context;
    struct thread_by_id *index = index_threads();
    if (survey->ids) {
        for (jint i = 0; i < array_length(jni_ref(survey->ids)); i++)
            arrput(survey->samples, sample_thread(survey, hmget(index, ARRAY_DATA(jlong, jni_ref(survey->ids))[i])));
    } else {
        for (ptrdiff_t i = hmlen(index); i-- > 0;)
            arrput(survey->samples, sample_thread(survey, index[i].value));
    }
    if (survey->synchronizers)
        sample_synchronizers(survey);
}

/* Does nothing if an exception is pending. */
static handle_t array_from_handles(struct thread *self, struct klass *element, const handle_t *handles)
{
    handle_t array = handle_new(self, self->exception ? 0 : array_new_of(self, element, (int32_t)arrlen(handles)));
    for (int32_t i = 0; *array && i < arrlen(handles); i++)
        array_set_ref(*array, i, *handles[i]);
    return array;
}

static ref_t thread_info(struct thread *self, struct klass *info_class, const struct sample *sample)
{
    HANDLE_SCOPE(self);
    handle_t stack = handle_new(self, stack_snapshot_elements(self, &sample->stack));
    handle_t monitors = array_from_handles(self, classes.Object, sample->monitors);
    handle_t synchronizers = array_from_handles(self, classes.Object, sample->synchronizers);
    ref_t depths = self->exception ? 0 : array_new(self, primitive_class('I')->array, array_length(*monitors));
    if (!depths)
        return 0;
    for (ptrdiff_t i = 0; i < arrlen(sample->monitor_depths); i++)
        ARRAY_DATA(jint, depths)[i] = sample->monitor_depths[i];
    return call_new(self, info_class,
                    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
                    "[Ljava/lang/Object;[I[Ljava/lang/Object;)V",
                    ARGUMENTS({.ref = *sample->thread}, {.i = sample->state}, {.ref = *sample->blocker},
                              {.ref = *sample->blocker_owner}, {.j = sample->blocked_count},
                              {.j = sample->blocked_millis}, {.j = sample->waited_count}, {.j = sample->waited_millis},
                              {.ref = *stack}, {.ref = *monitors}, {.ref = depths}, {.ref = *synchronizers}));
}

/* Fills infos, or a new array if that is NULL. */
static jobjectArray run_survey(struct survey *survey, jobjectArray infos)
{
    struct thread *self = survey->self;
    struct klass *info_class = JDK_CLASS(self, THREAD_INFO_CLASS);
    if (!info_class || (survey->ids && !check_ids(self, survey->ids)))
        return NULL;
    if (survey->synchronizers) {
        heap_inspect_loosely(self, take_samples, survey);
    } else if (survey->max_depth == 0 && !survey->monitors) {
        threads_lock(self);
        take_samples(survey);
        threads_unlock();
    } else {
        world_stop(self);
        take_samples(survey);
        world_resume(self);
    }
    if (!infos)
        infos = jni_local(self, array_new_of(self, info_class, (int32_t)arrlen(survey->samples)));
    for (int32_t i = 0; i < arrlen(survey->samples); i++) {
        struct sample *sample = &survey->samples[i];
        if (sample->thread && !self->exception && i < array_length(jni_ref(infos)))
            array_set_result(self, (handle_t)infos, i, thread_info(self, info_class, sample));
        stack_snapshot_free(&sample->stack);
        arrfree(sample->monitors);
        arrfree(sample->monitor_depths);
        arrfree(sample->synchronizers);
    }
    arrfree(survey->samples);
    return infos;
}

static jint get_thread_info(JNIEnv *env, jlongArray ids, jint max_depth, jobjectArray infos)
{
    VM_ENTRY(env);
    run_survey(&(struct survey){.self = self, .ids = ids, .max_depth = max_depth}, infos);
    return self->exception ? -1 : 0;
}

static jobjectArray dump_threads(JNIEnv *env, jlongArray ids, jboolean monitors, jboolean synchronizers, jint max_depth)
{
    VM_ENTRY(env);
    return run_survey(&(struct survey){self, ids, max_depth, monitors, synchronizers, NULL}, NULL);
}

static jobjectArray find_deadlocks(JNIEnv *env, jboolean monitors_only)
{
    VM_ENTRY(env);
    handle_t *members = NULL;
    world_stop(self);
    struct thread **cycles = threads_find_deadlocks(monitors_only);
    for (ptrdiff_t i = 0; i < arrlen(cycles); i++)
        if (cycles[i])
            arrput(members, handle_new(self, cycles[i]->object));
    world_resume(self);
    arrfree(cycles);
    jobjectArray result = members ? (jobjectArray)array_from_handles(self, classes.Thread, members) : NULL;
    arrfree(members);
    return result;
}

static jobjectArray find_monitor_deadlocks(JNIEnv *env) { return find_deadlocks(env, true); }

void jmm_install_threads(void **table)
{
    table[JMM_GET_THREAD_INFO] = get_thread_info;
    table[JMM_DUMP_THREADS] = dump_threads;
    table[JMM_FIND_DEADLOCKS] = find_deadlocks;
    table[JMM_FIND_MONITOR_DEADLOCKS] = find_monitor_deadlocks;
    table[JMM_GET_THREAD_CPU] = get_cpu;
    table[JMM_GET_THREAD_CPU_OF_KIND] = get_cpu_of_kind;
    table[JMM_GET_THREAD_CPUS_OF_KIND] = get_cpus_of_kind;
    table[JMM_GET_ONE_THREAD_ALLOCATION] = get_allocation;
    table[JMM_GET_THREAD_ALLOCATIONS] = get_allocations;
    table[JMM_GET_TOTAL_ALLOCATION] = get_total_allocation;
}
