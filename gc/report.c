/* The log has the lines of HotSpot's parallel collector, whose generations and pauses are the same as ours. */
#include "gc/report.h"

#include "gc/sizing.h"
#include "gc/spaces.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <time.h>

struct collector_statistics collector_statistics[COLLECTOR_COUNT];

static struct space *const pool_spaces[POOL_COUNT] = {&spaces.eden, &spaces.survivor, &spaces.old};
static size_t initial_bytes[POOL_COUNT];
static struct pool_usage peaks[POOL_COUNT];
static struct collection_listener *listeners;
static struct rusage usage_at_start;
static size_t metaspace_committed_at_start;
static int64_t thread_nanos_at_start;

const char *gc_cause_name(enum gc_cause cause)
{
    static const char *const names[] = {
        [GC_ALLOCATION_FAILURE] = "Allocation Failure",
        [GC_SYSTEM] = "System.gc()",
        [GC_METADATA_THRESHOLD] = "Metadata GC Threshold",
        [GC_METADATA_LAST_DITCH] = "Metadata GC Clear Soft References",
        [GC_INSPECTION] = "Heap Inspection Initiated GC",
        [GC_IDLE] = "Ergonomics",
        [GC_STRESS] = "ScavengeAlot",
    };
    return names[cause];
}

struct pool_usage heap_pool_usage(enum heap_pool pool)
{
    size_t max_bytes = sizing_max_bytes(pool);
    size_t used_bytes = MIN(space_used_bytes(pool_spaces[pool]), max_bytes);
    size_t committed_bytes = MIN(space_capacity_bytes(pool_spaces[pool]), max_bytes);
    return (struct pool_usage){initial_bytes[pool], used_bytes, MAX(committed_bytes, used_bytes), max_bytes};
}

/* Use only grows between collections, so a peak is either now or was noted at one. */
struct pool_usage heap_pool_peak(enum heap_pool pool)
{
    struct pool_usage peak = heap_pool_usage(pool);
    peak.used_bytes = MAX(peak.used_bytes, peaks[pool].used_bytes);
    peak.committed_bytes = MAX(peak.committed_bytes, peaks[pool].committed_bytes);
    return peak;
}

void heap_pool_reset_peak(enum heap_pool pool) { peaks[pool] = heap_pool_usage(pool); }

static void sample_pools(struct pool_usage *pools)
{
    for (enum heap_pool pool = 0; pool < POOL_COUNT; pool++)
        pools[pool] = heap_pool_usage(pool);
}

/* Of the pools before end. */
static struct pool_usage total_of(const struct pool_usage *pools, enum heap_pool end)
{
    struct pool_usage total = {0};
    for (enum heap_pool pool = 0; pool < end; pool++) {
        total.used_bytes += pools[pool].used_bytes;
        total.committed_bytes += pools[pool].committed_bytes;
    }
    return total;
}

struct pool_usage heap_usage(void)
{
    struct pool_usage pools[POOL_COUNT];
    sample_pools(pools);
    struct pool_usage total = total_of(pools, POOL_COUNT);
    total.used_bytes = MIN(total.used_bytes, heap_max_bytes());
    total.committed_bytes = MIN(total.committed_bytes + space_capacity_bytes(&spaces.spare_survivor), heap_max_bytes());
    return total;
}

size_t heap_used_bytes(void) { return heap_usage().used_bytes; }

size_t heap_committed_bytes(void) { return heap_usage().committed_bytes; }

size_t heap_max_bytes(void) { return flags.MaxHeapSize; }

void heap_add_listener(struct collection_listener *listener)
{
    do
        listener->next = load_acquire(&listeners);
    while (!compare_and_swap(&listeners, listener->next, listener));
}

void report_heap_created(void)
{
    for (enum heap_pool pool = 0; pool < POOL_COUNT; pool++)
        initial_bytes[pool] = space_capacity_bytes(pool_spaces[pool]);
    log_info(LOG_GC, "Using Parallel");
    log_info(LOG_GC_INIT, "CPUs: %d total, %u available", get_nprocs_conf(), os_processor_count());
    log_info(LOG_GC_INIT, "Memory: %" PRIu64 "M", os_memory_bytes() / MB);
    log_info(LOG_GC_INIT, "Compressed Oops: Enabled (Zero based)");
    log_info(LOG_GC_INIT, "Heap Initial Capacity: %" PRIu64 "M", flags.InitialHeapSize / MB);
    log_info(LOG_GC_INIT, "Heap Max Capacity: %" PRIu64 "M", flags.MaxHeapSize / MB);
    log_info(LOG_GC_INIT, "Pre-touch: %s", flags.AlwaysPreTouch ? "Enabled" : "Disabled");
    log_info(LOG_GC_INIT, "Parallel Workers: %" PRId64, flags.ParallelGCThreads);
}

static const char *pause_name(const struct collection *collection)
{
    return collection->collector == COLLECTOR_YOUNG ? "Young" : "Full";
}

static int64_t thread_nanos(void) { return clock_nanos(CLOCK_THREAD_CPUTIME_ID); }

int64_t collection_work_nanos(void) { return thread_nanos() - thread_nanos_at_start; }

void report_start(struct collection *collection, enum heap_collector collector, enum gc_cause cause)
{
    *collection = (struct collection){
        .id = heap_collection_count(),
        .collector = collector,
        .cause = cause,
        .start_nanos = os_uptime_nanos(),
        .metaspace_before_bytes = metaspace_used_bytes(),
    };
    thread_nanos_at_start = thread_nanos();
    metaspace_committed_at_start = metaspace_committed_bytes();
    sample_pools(collection->before);
    for (enum heap_pool pool = 0; pool < POOL_COUNT; pool++)
        peaks[pool] = heap_pool_peak(pool);
    log_info(LOG_GC_START, "GC(%" PRIu64 ") Pause %s (%s)", collection->id, pause_name(collection),
             gc_cause_name(cause));
    if (log_enabled(LOG_GC_CPU, LEVEL_INFO))
        getrusage(RUSAGE_SELF, &usage_at_start);
}

#define CHANGE_FORMAT "%zuK(%zuK)->%zuK(%zuK)"
#define CHANGE(before, after) \
    (before).used_bytes / KB, (before).committed_bytes / KB, (after).used_bytes / KB, (after).committed_bytes / KB

static void log_spaces(const struct collection *collection)
{
    const struct pool_usage *before = collection->before, *after = collection->after;
    log_info(LOG_GC_HEAP, "GC(%" PRIu64 ") PSYoungGen: " CHANGE_FORMAT " Eden: " CHANGE_FORMAT " From: " CHANGE_FORMAT,
             collection->id, CHANGE(total_of(before, POOL_OLD), total_of(after, POOL_OLD)),
             CHANGE(before[POOL_EDEN], after[POOL_EDEN]), CHANGE(before[POOL_SURVIVOR], after[POOL_SURVIVOR]));
    log_info(LOG_GC_HEAP, "GC(%" PRIu64 ") ParOldGen: " CHANGE_FORMAT, collection->id,
             CHANGE(before[POOL_OLD], after[POOL_OLD]));
    struct pool_usage meta_before = {0, collection->metaspace_before_bytes, metaspace_committed_at_start, 0};
    struct pool_usage meta_after = {0, collection->metaspace_after_bytes, metaspace_committed_bytes(), 0};
    log_info(LOG_GC_METASPACE,
             "GC(%" PRIu64 ") Metaspace: " CHANGE_FORMAT " NonClass: " CHANGE_FORMAT " Class: 0K(0K)->0K(0K)",
             collection->id, CHANGE(meta_before, meta_after), CHANGE(meta_before, meta_after));
}

static double seconds_between(struct timeval start, struct timeval end)
{
    return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_usec - start.tv_usec) / 1e6;
}

static void log_pause(const struct collection *collection)
{
    double pause_nanos = (double)(collection->end_nanos - collection->start_nanos);
    struct pool_usage after = total_of(collection->after, POOL_COUNT);
    log_info(LOG_GC, "GC(%" PRIu64 ") Pause %s (%s) %zuM->%zuM(%zuM) %.3fms", collection->id, pause_name(collection),
             gc_cause_name(collection->cause), total_of(collection->before, POOL_COUNT).used_bytes / MB,
             after.used_bytes / MB, after.committed_bytes / MB, pause_nanos / 1e6);
    if (!log_enabled(LOG_GC_CPU, LEVEL_INFO))
        return;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    log_info(LOG_GC_CPU, "GC(%" PRIu64 ") User=%.2fs Sys=%.2fs Real=%.2fs", collection->id,
             seconds_between(usage_at_start.ru_utime, usage.ru_utime),
             seconds_between(usage_at_start.ru_stime, usage.ru_stime), pause_nanos / 1e9);
}

void report_end(struct collection *collection)
{
    sample_pools(collection->after);
    collection->metaspace_after_bytes = metaspace_used_bytes();
    collection->end_nanos = os_uptime_nanos();
    struct collector_statistics *statistics = &collector_statistics[collection->collector];
    statistics->count++;
    statistics->total_nanos += collection->end_nanos - collection->start_nanos;
    statistics->last = *collection;

    log_spaces(collection);
    log_pause(collection);
    for (const struct collection_listener *listener = listeners; listener; listener = listener->next)
        listener->collected(collection);
}

static void print_space(FILE *out, const char *name, const struct space *space)
{
    size_t capacity_bytes = space_capacity_bytes(space);
    fprintf(out, "  %s space %zuK, %zu%% used [0x%016" PRIxPTR ",0x%016zx,0x%016" PRIxPTR ")\n", name,
            capacity_bytes / KB, 100 * space_used_bytes(space) / MAX(capacity_bytes, 1), space->start,
            (size_t)space->top, space->end);
}

static void print_generation(FILE *out, const char *name, struct pool_usage usage, uintptr_t start,
                             const struct space *last)
{
    fprintf(out, " %-15s total %zuK, used %zuK [0x%016" PRIxPTR ", 0x%016" PRIxPTR ", 0x%016" PRIxPTR ")\n", name,
            usage.committed_bytes / KB, usage.used_bytes / KB, start, last->end, last->reserved_end);
}

void heap_print(FILE *out)
{
    struct pool_usage pools[POOL_COUNT];
    sample_pools(pools);
    print_generation(out, "PSYoungGen", total_of(pools, POOL_OLD), spaces.old.reserved_end, &spaces.eden);
    print_space(out, "eden", &spaces.eden);
    print_space(out, "from", &spaces.survivor);
    print_space(out, "to  ", &spaces.spare_survivor);
    print_generation(out, "ParOldGen", pools[POOL_OLD], spaces.old.start, &spaces.old);
    print_space(out, "object", &spaces.old);
    fprintf(out, " Metaspace       used %zuK, committed %zuK, reserved %zuK\n", metaspace_used_bytes() / KB,
            metaspace_committed_bytes() / KB, (METASPACE_END - METASPACE_START) / KB);
}

void heap_log_exit(void)
{
    if (!log_enabled(LOG_GC_HEAP_EXIT, LEVEL_INFO))
        return;
    struct text_stream stream;
    fputs("Heap\n", text_stream_open(&stream));
    heap_print(stream.file);
    AUTO_FREE char *text = text_stream_close(&stream);
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;)
        log_info(LOG_GC_HEAP_EXIT, "%s", line);
}
