/* Notifications of collections and of pools that pass a threshold.
 * A collection only queues its record. A thread that starts with the first listener runs the Java code. */
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/os.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/jdk/management/memory.h"
#include "runtime/jdk/management/table.h"
#include "runtime/link/allocate.h"
#include "runtime/link/call.h"
#include "runtime/link/java_string.h"
#include "runtime/link/throw.h"
#include "runtime/thread/event.h"
#include "runtime/thread/lifecycle.h"

#define USAGE_TYPE "Ljava/lang/management/MemoryUsage;"
#define BUILDER_TYPE "Lcom/sun/management/internal/GcInfoBuilder;"

/* A pool also grows between collections, and nothing on the allocation path looks at thresholds. */
enum { USAGE_CHECK_MILLIS = 50 };
/* Beyond this, a listener that never returns loses the newest collections instead of exhausting memory. */
enum { MOST_QUEUED = 16384 };

enum threshold_type { USAGE_HIGH = 901, USAGE_LOW, COLLECTION_HIGH, COLLECTION_LOW };

struct sensor {
    handle_t object;        /* a sun.management.Sensor */
    size_t threshold_bytes; /* 0 while off */
    bool raised;
};

struct queued_collection {
    struct collection collection;
    uint64_t number; /* among its collector's */
};

static struct sensor usage_sensors[ALL_POOL_COUNT], collection_sensors[ALL_POOL_COUNT];
static bool announced[COLLECTOR_COUNT];
static uint32_t news; /* an event */

/* Only collections and the notification thread touch this, and that thread does not poll meanwhile. */
static struct queued_collection *queue;

static void queue_collection(const struct collection *collection)
{
    if (arrlen(queue) < MOST_QUEUED)
        arrput(queue, ((struct queued_collection){*collection, collector_statistics[collection->collector].count}));
    event_signal(&news);
}

static struct collection_listener listener = {.collected = queue_collection};

/* A sensor on usage triggers as the pool crosses the threshold, and one on collections each time that it is over. */
static void update_sensor(struct thread *self, struct sensor *sensor, struct pool_usage usage, bool every_time)
{
    bool over = sensor->threshold_bytes && usage.used_bytes >= sensor->threshold_bytes;
    if (!sensor->object || (over == sensor->raised && !(over && every_time)))
        return;
    sensor->raised = over;
    ref_t figures = over ? usage_object(self, usage) : 0;
    if (over && !figures) {
        self->exception = 0;
        call_virtual(self, "trigger", "(I)V", ARGUMENTS({.ref = *sensor->object}, {.i = 1}));
    } else if (over) {
        call_virtual(self, "trigger", "(I" USAGE_TYPE ")V",
                     ARGUMENTS({.ref = *sensor->object}, {.i = 1}, {.ref = figures}));
    } else {
        call_virtual(self, "clear", "(I)V", ARGUMENTS({.ref = *sensor->object}, {.i = 0}));
    }
    self->exception = 0;
}

static handle_t usages_around(struct thread *self, const struct collection *collection, bool after)
{
    struct klass *element = self->exception ? NULL : JDK_CLASS(self, "java/lang/management/MemoryUsage");
    handle_t array = handle_new(self, element ? array_new_of(self, element, ALL_POOL_COUNT) : 0);
    return *array && usages_fill(self, array, collection, after) ? array : NULL;
}

static ref_t gc_info(struct thread *self, handle_t bean, const struct queued_collection *queued)
{
    const struct collection *collection = &queued->collection;
    handle_t builder =
        handle_new(self, call_virtual(self, "getGcInfoBuilder", "()" BUILDER_TYPE, ARGUMENTS({.ref = *bean})).ref);
    handle_t before = usages_around(self, collection, false), after = usages_around(self, collection, true);
    struct klass *klass = after ? JDK_CLASS(self, "com/sun/management/GcInfo") : NULL;
    handle_t attributes = handle_new(self, klass ? array_new(self, classes.object_array, 1) : 0);
    if (!*attributes ||
        !array_set_result(self, attributes, 0, box_new(self, 'I', (union value){.j = flags.ParallelGCThreads})))
        return 0;
    return call_new(self, klass, "(" BUILDER_TYPE "JJJ[" USAGE_TYPE "[" USAGE_TYPE "[Ljava/lang/Object;)V",
                    ARGUMENTS({.ref = *builder}, {.bits = queued->number},
                              {.j = collection->start_nanos / NANOS_PER_MILLI},
                              {.j = collection->end_nanos / NANOS_PER_MILLI}, {.ref = *before}, {.ref = *after},
                              {.ref = *attributes}));
}

static handle_t text_unless_failed(struct thread *self, const char *text)
{
    return handle_new(self, self->exception ? 0 : string_new(self, text));
}

static void announce(struct thread *self, const struct queued_collection *queued)
{
    HANDLE_SCOPE(self);
    const struct collection *collection = &queued->collection;
    handle_t bean = handle_new(self, collector_bean(self, collection->collector));
    handle_t info = handle_new(self, gc_info(self, bean, queued));
    handle_t name = text_unless_failed(self, collector_name(collection->collector));
    handle_t action =
        text_unless_failed(self, collection->collector == COLLECTOR_FULL ? "end of major GC" : "end of minor GC");
    handle_t cause = text_unless_failed(self, gc_cause_name(collection->cause));
    if (!self->exception)
        call_virtual(self, "createGCNotification",
                     "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V",
                     ARGUMENTS({.ref = *bean}, {.j = os_start_time_millis() + collection->end_nanos / NANOS_PER_MILLI},
                               {.ref = *name}, {.ref = *action}, {.ref = *cause}, {.ref = *info}));
    self->exception = 0;
}

static void report_collection(struct thread *self, const struct queued_collection *queued)
{
    const struct collection *collection = &queued->collection;
    for (unsigned pool = 0; pool < POOL_COUNT; pool++) {
        update_sensor(self, &usage_sensors[pool], collection->before[pool], false);
        update_sensor(self, &usage_sensors[pool], collection->after[pool], false);
        if (collector_manages(collection->collector, pool))
            update_sensor(self, &collection_sensors[pool], collection->after[pool], true);
    }
    if (announced[collection->collector])
        announce(self, queued);
}

static void run_notifier(struct thread *self, UNUSED void *argument)
{
    for (;;) {
        struct queued_collection *taken = queue;
        queue = NULL;
        for (ptrdiff_t i = 0; i < arrlen(taken); i++)
            report_collection(self, &taken[i]);
        arrfree(taken);

        bool watching = false;
        for (unsigned pool = 0; pool < ALL_POOL_COUNT; pool++) {
            update_sensor(self, &usage_sensors[pool], pool_usage_now(pool), false);
            watching |= usage_sensors[pool].threshold_bytes != 0;
        }
        event_await(self, &news, watching ? deadline_in(USAGE_CHECK_MILLIS, NANOS_PER_MILLI) : NO_DEADLINE);
    }
}

static void start_notifier(struct thread *self)
{
    static bool started;
    if (!compare_and_swap(&started, false, true))
        return;
    if (thread_start_service(self, "Notification Thread", run_notifier, NULL))
        heap_add_listener(&listener);
    else
        store_release(&started, false);
}

static struct sensor *find_sensor(struct thread *self, jobject bean, enum threshold_type type)
{
    unsigned pool = 0;
    if (!pool_of_bean(self, bean, &pool))
        return NULL;
    return type == USAGE_HIGH || type == USAGE_LOW ? &usage_sensors[pool] : &collection_sensors[pool];
}

static void set_sensor(JNIEnv *env, jobject bean, enum threshold_type type, jobject object)
{
    VM_ENTRY(env);
    struct sensor *sensor = find_sensor(self, bean, type);
    if (sensor && !sensor->object) {
        store_release(&sensor->object, handle_new_global(jni_ref(object)));
        start_notifier(self);
    }
}

/* The JDK always gives the low threshold the high one's value. */
static jlong set_threshold(JNIEnv *env, jobject bean, enum threshold_type type, jlong threshold)
{
    VM_ENTRY(env);
    struct sensor *sensor = find_sensor(self, bean, type);
    if (!sensor)
        return -1;
    jlong old = (jlong)sensor->threshold_bytes;
    sensor->threshold_bytes = (size_t)threshold;
    event_signal(&news);
    return old;
}

static void set_gc_notifications(JNIEnv *env, jobject bean, jboolean on)
{
    VM_ENTRY(env);
    enum heap_collector collector;
    if (collector_of_bean(self, bean, &collector)) {
        announced[collector] = on;
        start_notifier(self);
    }
}

void jmm_install_notifications(void **table)
{
    table[JMM_SET_POOL_SENSOR] = set_sensor;
    table[JMM_SET_POOL_THRESHOLD] = set_threshold;
    table[JMM_SET_GC_NOTIFICATIONS] = set_gc_notifications;
}
