#include "runtime/inspect/memory_history.h"

#include "gc/statistics.h"
#include "runtime/base/containers.h"
#include "runtime/base/json_text.h"
#include "runtime/base/os.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"

enum { MOST_POINTS = 4096 };

struct memory_point {
    int64_t nanos;
    size_t pool_bytes[POOL_COUNT], metaspace_bytes, direct_bytes;
};

struct pause {
    int64_t start_nanos, nanos;
    enum heap_collector collector;
    enum gc_cause cause;
};

static struct memory_point *points;
static struct pause *pauses;
static int64_t least_gap_nanos; /* between points */

static size_t direct_memory_bytes(void)
{
    const struct klass *bits = class_find_loaded(boot_loader, SYMBOL("java/nio/Bits"));
    if (!bits || !class_is_initialized(bits))
        return 0;
    ref_t counter = field_ref(bits->mirror, class_field_offset(bits, "RESERVED_MEMORY"));
    return FIELD(int64_t, counter, class_field_offset(object_class(counter), "value"));
}

static bool point_is_due(int64_t nanos) { return !points || nanos - arrlast(points).nanos >= least_gap_nanos; }

static void add_point(int64_t nanos, const struct pool_usage pools[POOL_COUNT], size_t metaspace_bytes)
{
    struct memory_point point = {nanos, {0}, metaspace_bytes, direct_memory_bytes()};
    for (int pool = 0; pool < POOL_COUNT; pool++)
        point.pool_bytes[pool] = pools[pool].used_bytes;
    arrput(points, point);
    if (arrlen(points) < MOST_POINTS)
        return;
    least_gap_nanos = nanos / (MOST_POINTS / 4);
    size_t kept = 1;
    for (size_t i = 1; i < MOST_POINTS; i++)
        if (points[i].nanos - points[kept - 1].nanos >= least_gap_nanos)
            points[kept++] = points[i];
    arrsetlen(points, kept);
}

static void add_present_point(void)
{
    struct pool_usage pools[POOL_COUNT];
    for (int pool = 0; pool < POOL_COUNT; pool++)
        pools[pool] = heap_pool_usage(pool);
    add_point(os_uptime_nanos(), pools, metaspace_used_bytes());
}

static void note_collection(const struct collection *done)
{
    if (point_is_due(done->start_nanos)) {
        add_point(done->start_nanos, done->before, done->metaspace_before_bytes);
        add_point(done->end_nanos, done->after, done->metaspace_after_bytes);
    }
    arrput(pauses,
           ((struct pause){done->start_nanos, done->end_nanos - done->start_nanos, done->collector, done->cause}));
    if (arrlen(pauses) < MOST_POINTS)
        return;
    /* The longer of each pair stays. */
    for (size_t i = 0; i < MOST_POINTS; i += 2)
        pauses[i / 2] = pauses[i + (pauses[i + 1].nanos > pauses[i].nanos)];
    arrsetlen(pauses, MOST_POINTS / 2);
}

void memory_history_start(void)
{
    static struct collection_listener listener = {.collected = note_collection};
    heap_add_listener(&listener);
}

void memory_history_sample(void)
{
    if (point_is_due(os_uptime_nanos()))
        add_present_point();
}

json_t *memory_history_describe(void)
{
    add_present_point();
    json_t *memory = json_array(), *pause_list = json_array();
    for (const struct memory_point *point = points; point < points + arrlen(points); point++)
        json_array_append_new(memory,
                              json_pack("[f, I, I, I, I, I]", to_millis(point->nanos), point->pool_bytes[POOL_EDEN],
                                        point->pool_bytes[POOL_SURVIVOR], point->pool_bytes[POOL_OLD],
                                        point->metaspace_bytes, point->direct_bytes));
    for (const struct pause *pause = pauses; pause < pauses + arrlen(pauses); pause++)
        json_array_append_new(pause_list,
                              json_pack("{s:f, s:f, s:b, s:s}", "start_ms", to_millis(pause->start_nanos), "ms",
                                        to_millis(pause->nanos), "full", pause->collector == COLLECTOR_FULL, "cause",
                                        gc_cause_name(pause->cause)));
    return json_pack("{s:o, s:o}", "memory", memory, "pauses", pause_list);
}
