/* Pools and collectors have the names of HotSpot's parallel collector, whose shape they share, since monitoring tools
 * go by name. */
#include "runtime/jdk/management/memory.h"

#include "jit/totals.h"
#include "runtime/base/flags.h"
#include "runtime/base/futex.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/management/table.h"
#include "runtime/link/allocate.h"
#include "runtime/link/call.h"
#include "runtime/link/java_string.h"
#include "runtime/link/throw.h"

#include <sys/param.h>

#define UNLIMITED SIZE_MAX
#define FACTORY_CLASS "sun/management/ManagementFactoryHelper"
#define POOL_CLASS "java/lang/management/MemoryPoolMXBean"
#define MANAGER_CLASS "java/lang/management/MemoryManagerMXBean"

/* A manager is an enum heap_collector or one of these. */
enum { MANAGER_METASPACE = COLLECTOR_COUNT, MANAGER_CODE, MANAGER_COUNT };

static const char *const pool_names[ALL_POOL_COUNT] = {"PS Eden Space", "PS Survivor Space", "PS Old Gen", "Metaspace",
                                                       "CodeCache"};

static const struct {
    const char *name;
    unsigned pools; /* a bit for each */
} managers[MANAGER_COUNT] = {
    [COLLECTOR_YOUNG] = {"PS Scavenge", 1 << POOL_EDEN | 1 << POOL_SURVIVOR},
    [COLLECTOR_FULL] = {"PS MarkSweep", 1 << POOL_EDEN | 1 << POOL_SURVIVOR | 1 << POOL_OLD},
    [MANAGER_METASPACE] = {"Metaspace Manager", 1 << POOL_METASPACE},
    [MANAGER_CODE] = {"CodeCacheManager", 1 << POOL_CODE},
};

/* Global handles, made on first use. */
static handle_t pool_beans[ALL_POOL_COUNT] SAVED, manager_beans[MANAGER_COUNT] SAVED;

/* Of the pools outside the heap, as of the times when someone looked. */
static struct pool_usage peaks[ALL_POOL_COUNT];

struct pool_usage pool_usage_now(unsigned pool)
{
    if (pool < POOL_COUNT)
        return heap_pool_usage(pool);
    struct pool_usage usage = {0, jit_totals.code_used_bytes, jit_totals.code_committed_bytes,
                               flags.ReservedCodeCacheSize};
    if (pool == POOL_METASPACE)
        usage = (struct pool_usage){0, metaspace_used_bytes(), metaspace_committed_bytes(), flags.MaxMetaspaceSize};
    peaks[pool] = (struct pool_usage){0, MAX(peaks[pool].used_bytes, usage.used_bytes),
                                      MAX(peaks[pool].committed_bytes, usage.committed_bytes), usage.max_bytes};
    return usage;
}

struct pool_usage pool_usage_around(unsigned pool, const struct collection *collection, bool after)
{
    if (pool < POOL_COUNT)
        return (after ? collection->after : collection->before)[pool];
    struct pool_usage usage = pool_usage_now(pool);
    if (pool == POOL_METASPACE)
        usage.used_bytes = after ? collection->metaspace_after_bytes : collection->metaspace_before_bytes;
    return usage;
}

static bool manages(unsigned manager, unsigned pool) { return managers[manager].pools >> pool & 1; }

bool collector_manages(enum heap_collector collector, unsigned pool) { return manages(collector, pool); }

const char *collector_name(enum heap_collector collector) { return managers[collector].name; }

static ref_t keep_first(handle_t *bean, ref_t made)
{
    if (!made)
        return 0;
    handle_t handle = handle_new_global(made);
    if (!compare_and_swap(bean, NULL, handle))
        handle_free(handle);
    return **bean;
}

static ref_t pool_bean(struct thread *self, unsigned pool)
{
    if (load_acquire(&pool_beans[pool]))
        return *pool_beans[pool];
    struct klass *factory = JDK_CLASS(self, FACTORY_CLASS);
    ref_t name = factory ? string_new(self, pool_names[pool]) : 0;
    if (!name)
        return 0;
    /* A threshold of -1 says that the pool has none: a young pool is meant to fill up. */
    bool in_heap = pool < POOL_COUNT, young = pool < POOL_OLD;
    union value bean =
        call_static(self, factory, "createMemoryPool", "(Ljava/lang/String;ZJJ)L" POOL_CLASS ";",
                    ARGUMENTS({.ref = name}, {.i = in_heap}, {.j = young ? -1 : 0}, {.j = in_heap ? 0 : -1}));
    return keep_first(&pool_beans[pool], bean.ref);
}

/* The richer bean exists only if the module jdk.management does. */
static struct klass *collector_factory(struct thread *self)
{
    static const char name[] = "com/sun/management/internal/GarbageCollectorExtImpl";
    struct klass *factory = class_try_load(self, boot_loader, name, sizeof name - 1);
    return factory || self->exception ? factory : JDK_CLASS(self, FACTORY_CLASS);
}

static ref_t manager_bean(struct thread *self, unsigned manager)
{
    if (load_acquire(&manager_beans[manager]))
        return *manager_beans[manager];
    bool collects = manager < COLLECTOR_COUNT;
    struct klass *factory = collects ? collector_factory(self) : JDK_CLASS(self, FACTORY_CLASS);
    ref_t name = factory ? string_new(self, managers[manager].name) : 0;
    if (!name)
        return 0;
    union value bean = call_static(self, factory, collects ? "createGarbageCollector" : "createMemoryManager",
                                   collects ? "(Ljava/lang/String;Ljava/lang/String;)"
                                              "Ljava/lang/management/GarbageCollectorMXBean;"
                                            : "(Ljava/lang/String;)L" MANAGER_CLASS ";",
                                   ARGUMENTS({.ref = name}, {.ref = 0}));
    return keep_first(&manager_beans[manager], bean.ref);
}

ref_t collector_bean(struct thread *self, enum heap_collector collector) { return manager_bean(self, collector); }

static bool find_bean(struct thread *self, jobject bean, const handle_t *beans, unsigned count, unsigned *index)
{
    if (!jni_ref(bean))
        return throw_null_pointer(self);
    for (*index = 0; *index < count; ++*index)
        if (handle_get(beans[*index]) == jni_ref(bean))
            return true;
    return throw_new(self, EXC_ILLEGAL_ARGUMENT, "Not one of this VM's memory beans");
}

bool pool_of_bean(struct thread *self, jobject bean, unsigned *pool)
{
    return find_bean(self, bean, pool_beans, ALL_POOL_COUNT, pool);
}

bool collector_of_bean(struct thread *self, jobject bean, enum heap_collector *collector)
{
    return find_bean(self, bean, manager_beans, COLLECTOR_COUNT, collector);
}

/* wanted has a bit for each index. */
static jobjectArray bean_array(struct thread *self, const char *element_name, unsigned wanted,
                               ref_t (*bean_at)(struct thread *self, unsigned index))
{
    struct klass *element = class_load_boot(self, element_name);
    jobjectArray array = jni_local(self, element ? array_new_of(self, element, __builtin_popcount(wanted)) : 0);
    for (jint i = 0; array && wanted; i++, wanted &= wanted - 1)
        if (!array_set_result(self, (handle_t)array, i, bean_at(self, __builtin_ctz(wanted))))
            return NULL;
    return array;
}

static jobjectArray get_pools(JNIEnv *env, jobject of_manager)
{
    VM_ENTRY(env);
    unsigned manager = 0;
    if (of_manager && !find_bean(self, of_manager, manager_beans, MANAGER_COUNT, &manager))
        return NULL;
    return bean_array(self, POOL_CLASS, of_manager ? managers[manager].pools : (1 << ALL_POOL_COUNT) - 1, pool_bean);
}

static jobjectArray get_managers(JNIEnv *env, jobject of_pool)
{
    VM_ENTRY(env);
    unsigned pool = 0, wanted = 0;
    if (of_pool && !pool_of_bean(self, of_pool, &pool))
        return NULL;
    for (unsigned manager = 0; manager < MANAGER_COUNT; manager++)
        wanted |= (unsigned)(!of_pool || manages(manager, pool)) << manager;
    return bean_array(self, MANAGER_CLASS, wanted, manager_bean);
}

/* The figures are read while other threads allocate, and MemoryUsage refuses any that are out of order. */
ref_t usage_object(struct thread *self, struct pool_usage usage)
{
    struct klass *klass = JDK_CLASS(self, "java/lang/management/MemoryUsage");
    size_t committed_bytes = MAX(MIN(usage.committed_bytes, usage.max_bytes), usage.used_bytes);
    return klass ? call_new(self, klass, "(JJJJ)V",
                            ARGUMENTS({.bits = usage.initial_bytes}, {.bits = usage.used_bytes},
                                      {.bits = committed_bytes}, {.bits = MAX(usage.max_bytes, committed_bytes)}))
                 : 0;
}

bool usages_fill(struct thread *self, handle_t array, const struct collection *collection, bool after)
{
    for (int32_t pool = 0; pool < ALL_POOL_COUNT && pool < array_length(*array); pool++)
        if (!array_set_result(self, array, pool, usage_object(self, pool_usage_around(pool, collection, after))))
            return false;
    return true;
}

static jobject get_pool_usage(JNIEnv *env, jobject bean)
{
    VM_ENTRY(env);
    unsigned pool = 0;
    return pool_of_bean(self, bean, &pool) ? jni_local(self, usage_object(self, pool_usage_now(pool))) : NULL;
}

static jobject get_pool_peak(JNIEnv *env, jobject bean)
{
    VM_ENTRY(env);
    unsigned pool = 0;
    if (!pool_of_bean(self, bean, &pool))
        return NULL;
    pool_usage_now(pool);
    return jni_local(self, usage_object(self, pool < POOL_COUNT ? heap_pool_peak(pool) : peaks[pool]));
}

bool pool_reset_peak(struct thread *self, jobject bean)
{
    unsigned pool = 0;
    if (!pool_of_bean(self, bean, &pool))
        return false;
    if (pool < POOL_COUNT)
        heap_pool_reset_peak(pool);
    else
        peaks[pool] = pool_usage_now(pool);
    return true;
}

static jobject get_pool_collection_usage(JNIEnv *env, jobject bean)
{
    VM_ENTRY(env);
    unsigned pool = 0;
    if (!pool_of_bean(self, bean, &pool) || pool >= POOL_COUNT)
        return NULL;
    const struct collection *latest = NULL;
    for (unsigned collector = 0; collector < COLLECTOR_COUNT; collector++) {
        const struct collector_statistics *statistics = &collector_statistics[collector];
        if (manages(collector, pool) && statistics->count && (!latest || statistics->last.id > latest->id))
            latest = &statistics->last;
    }
    struct pool_usage now = pool_usage_now(pool);
    return jni_local(self, usage_object(self, latest ? latest->after[pool]
                                                     : (struct pool_usage){now.initial_bytes, 0, 0, now.max_bytes}));
}

static jobject get_memory_usage(JNIEnv *env, jboolean heap)
{
    VM_ENTRY(env);
    struct pool_usage total = {0};
    for (unsigned pool = heap ? 0 : POOL_COUNT; pool < (heap ? POOL_COUNT : ALL_POOL_COUNT); pool++) {
        struct pool_usage usage = pool_usage_now(pool);
        total.used_bytes += usage.used_bytes;
        total.committed_bytes += usage.committed_bytes;
        if (__builtin_add_overflow(total.max_bytes, usage.max_bytes, &total.max_bytes))
            total.max_bytes = UNLIMITED;
    }
    if (heap) {
        total.initial_bytes = flags.InitialHeapSize;
        total.max_bytes = heap_max_bytes();
    }
    return jni_local(self, usage_object(self, total));
}

struct attribute_info {
    const char *name;
    char type;
    const char *description;
};

static jint get_gc_attribute_info(UNUSED JNIEnv *env, UNUSED jobject bean, struct attribute_info *info, jint count)
{
    if (count > 0)
        *info = (struct attribute_info){"GcThreadCount", 'I', "Number of GC threads"};
    return count > 0;
}

/* The caller supplies the arrays. */
struct collection_report {
    jlong number, start_millis, end_millis;
    jobjectArray before, after;
    jint attribute_room;
    jvalue *attributes;
    jint attribute_count;
};

static void get_last_collection(JNIEnv *env, jobject bean, struct collection_report *report)
{
    VM_ENTRY(env);
    enum heap_collector collector;
    if (!collector_of_bean(self, bean, &collector))
        return;
    struct collector_statistics statistics = collector_statistics[collector];
    report->number = (jlong)statistics.count;
    report->start_millis = statistics.last.start_nanos / NANOS_PER_MILLI;
    report->end_millis = statistics.last.end_nanos / NANOS_PER_MILLI;
    if (!statistics.count || !usages_fill(self, (handle_t)report->before, &statistics.last, false) ||
        !usages_fill(self, (handle_t)report->after, &statistics.last, true))
        return;
    report->attribute_count = report->attribute_room > 0 ? 1 : -1;
    if (report->attribute_room > 0)
        report->attributes[0].i = (jint)flags.ParallelGCThreads;
}

void jmm_install_memory(void **table)
{
    table[JMM_GET_POOLS] = get_pools;
    table[JMM_GET_MANAGERS] = get_managers;
    table[JMM_GET_POOL_USAGE] = get_pool_usage;
    table[JMM_GET_POOL_PEAK] = get_pool_peak;
    table[JMM_GET_POOL_COLLECTION_USAGE] = get_pool_collection_usage;
    table[JMM_GET_MEMORY_USAGE] = get_memory_usage;
    table[JMM_GET_GC_ATTRIBUTE_INFO] = get_gc_attribute_info;
    table[JMM_GET_LAST_COLLECTION] = get_last_collection;
}
