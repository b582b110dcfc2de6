/* JVM_GetManagement, and the beans' plain numbers and switches. */
#include "jit/totals.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/futex.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/management/memory.h"
#include "runtime/jdk/management/table.h"
#include "runtime/link/allocate.h"
#include "runtime/link/java_string.h"
#include "runtime/thread/lifecycle.h"
#include "runtime/thread/status.h"

enum { JMM_VERSION = 0x20030000 };

enum long_attribute {
    CLASSES_LOADED = 1,
    CLASSES_UNLOADED,
    THREADS_STARTED,
    THREADS_LIVE,
    THREADS_PEAK,
    THREADS_DAEMON,
    START_TIME,
    COMPILE_TIME,
    COLLECTOR_TIME,
    COLLECTOR_COLLECTIONS,
    UPTIME,
    CLASS_BYTES_LOADED = 101,
    CLASS_BYTES_UNLOADED,
    CLASS_LOADING_TIME,
    FLAG_COUNT,
    SAFEPOINT_COUNT,
    SAFEPOINT_SYNC_TIME,
    SAFEPOINT_TIME,
    APPLICATION_TIME,
    INTERNAL_THREAD_COUNT,
    PROCESS_ID = 201,
    PHYSICAL_MEMORY,
    COLLECTOR_ATTRIBUTE_COUNT = 401,
};

enum bool_attribute { VERBOSE_GC = 21, VERBOSE_CLASS, MONITOR_CONTENTION, MEASURE_CPU, MEASURE_ALLOCATION };

enum statistic { PEAK_THREADS = 801, DELAY_COUNTS, DELAY_TIMES, PEAK_POOL_USAGE = 805 };

/* Both are always measured; the JDK itself answers -1 while these are off. */
static bool measures_cpu = true, measures_allocation = true;

static jint get_version(UNUSED JNIEnv *env) { return JMM_VERSION; }

/* One bit a feature, all of which are there. */
static jint get_optional_support(UNUSED JNIEnv *env, uint32_t *features)
{
    *features = (1 << 9) - 1;
    return 0;
}

static jlong internal_threads(struct thread *self, jobjectArray names, jlongArray times)
{
    jint count = 0, room = names ? array_length(jni_ref(names)) : 0;
    const char *found[room + 1];
    threads_lock(self);
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (thread->internal_name && count < room) {
            found[count] = thread->internal_name;
            ARRAY_DATA(jlong, jni_ref(times))[count] = thread_cpu_nanos(thread, false);
        }
        count += thread->internal_name != NULL;
    }
    threads_unlock();
    for (jint i = 0; i < count && i < room; i++)
        if (!array_set_result(self, (handle_t)names, i, string_new(self, found[i])))
            return 0;
    return count;
}

static jint get_internal_thread_times(JNIEnv *env, jobjectArray names, jlongArray times)
{
    VM_ENTRY(env);
    return (jint)internal_threads(self, names, times);
}

static jlong collector_attribute(struct thread *self, jobject bean, enum long_attribute attribute)
{
    enum heap_collector collector;
    if (!collector_of_bean(self, bean, &collector))
        return -1;
    switch (attribute) {
    case COLLECTOR_TIME: return collector_statistics[collector].total_nanos / NANOS_PER_MILLI;
    case COLLECTOR_COLLECTIONS: return (jlong)collector_statistics[collector].count;
    case COLLECTOR_ATTRIBUTE_COUNT: return 1;
    default: return -1;
    }
}

static jlong get_long(JNIEnv *env, jobject bean, enum long_attribute attribute)
{
    VM_ENTRY(env);
    if (bean)
        return collector_attribute(self, bean, attribute);
    switch (attribute) {
    case CLASSES_LOADED: return (jlong)class_counts.loaded;
    case CLASSES_UNLOADED: return (jlong)class_counts.unloaded;
    case CLASS_BYTES_LOADED: return (jlong)class_counts.loaded_bytes;
    case CLASS_BYTES_UNLOADED: return (jlong)class_counts.unloaded_bytes;
    case CLASS_LOADING_TIME: return class_defining_nanos / NANOS_PER_MILLI;
    case THREADS_STARTED: return thread_counts.started;
    case THREADS_LIVE: return thread_counts.live;
    case THREADS_PEAK: return thread_counts.peak;
    case THREADS_DAEMON: return thread_counts.daemons;
    case START_TIME: return os_start_time_millis();
    case COMPILE_TIME: return jit_totals.compile_nanos / NANOS_PER_MILLI;
    case UPTIME: return os_uptime_nanos() / NANOS_PER_MILLI;
    case FLAG_COUNT: return (jlong)flag_count;
    case SAFEPOINT_COUNT: return safepoint_totals.count;
    case SAFEPOINT_SYNC_TIME: return safepoint_totals.stopping_nanos / NANOS_PER_MILLI;
    case SAFEPOINT_TIME: return safepoint_totals.stopped_nanos / NANOS_PER_MILLI;
    case APPLICATION_TIME: return (os_uptime_nanos() - safepoint_totals.stopped_nanos) / NANOS_PER_MILLI;
    case INTERNAL_THREAD_COUNT: return internal_threads(self, NULL, NULL);
    case PROCESS_ID: return getpid();
    case PHYSICAL_MEMORY: return (jlong)os_memory_bytes();
    default: return -1;
    }
}

static jint get_longs(JNIEnv *env, jobject bean, const enum long_attribute *attributes, jint count, jlong *results)
{
    jint known = 0;
    for (jint i = 0; i < count; i++) {
        results[i] = get_long(env, bean, attributes[i]);
        known += results[i] != -1;
    }
    return known;
}

static jboolean get_bool(UNUSED JNIEnv *env, enum bool_attribute attribute)
{
    switch (attribute) {
    case VERBOSE_GC: return log_enabled(LOG_GC, LEVEL_INFO);
    case VERBOSE_CLASS: return log_enabled(LOG_CLASS_LOAD, LEVEL_INFO);
    case MONITOR_CONTENTION: return contention_is_monitored;
    case MEASURE_CPU: return measures_cpu;
    case MEASURE_ALLOCATION: return measures_allocation;
    default: return false;
    }
}

static jboolean set_bool(JNIEnv *env, enum bool_attribute attribute, jboolean on)
{
    jboolean old = get_bool(env, attribute);
    switch (attribute) {
    case VERBOSE_GC: log_set_verbose(LOG_GC, on); break;
    case VERBOSE_CLASS:
        log_set_verbose(LOG_CLASS_LOAD, on);
        log_set_verbose(LOG_CLASS_UNLOAD, on);
        break;
    case MONITOR_CONTENTION: contention_is_monitored = on; break;
    case MEASURE_CPU: measures_cpu = on; break;
    case MEASURE_ALLOCATION: measures_allocation = on; break;
    }
    return old;
}

static jboolean reset_statistic(JNIEnv *env, jvalue subject, enum statistic statistic)
{
    VM_ENTRY(env);
    switch (statistic) {
    case PEAK_THREADS:
        threads_lock(self);
        thread_counts.peak = thread_counts.live;
        threads_unlock();
        return true;
    case DELAY_COUNTS:
    case DELAY_TIMES: return jmm_reset_delays(self, subject.j, statistic == DELAY_TIMES);
    case PEAK_POOL_USAGE: return pool_reset_peak(self, subject.l);
    default: return false;
    }
}

jobjectArray jmm_names(struct thread *self, const char *(*name_at)(unsigned index))
{
    jint count = 0;
    while (name_at(count))
        count++;
    jobjectArray names = jni_local(self, array_new_of(self, classes.String, count));
    for (jint i = 0; names && i < count; i++)
        if (!array_set_result(self, (handle_t)names, i, string_new(self, name_at(i))))
            return NULL;
    return names;
}

static void *table[JMM_SLOT_COUNT];

static void fill_table(void)
{
    table[JMM_GET_VERSION] = get_version;
    table[JMM_GET_OPTIONAL_SUPPORT] = get_optional_support;
    table[JMM_GET_INTERNAL_THREAD_TIMES] = get_internal_thread_times;
    table[JMM_GET_LONG] = get_long;
    table[JMM_GET_LONGS] = get_longs;
    table[JMM_GET_BOOL] = get_bool;
    table[JMM_SET_BOOL] = set_bool;
    table[JMM_RESET_STATISTIC] = reset_statistic;
    jmm_install_commands(table);
    jmm_install_flags(table);
    jmm_install_memory(table);
    jmm_install_notifications(table);
    jmm_install_threads(table);
}

JNIEXPORT void *JVM_GetManagement(jint version)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    return version == JMM_VERSION ? table : NULL;
}
