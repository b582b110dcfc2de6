#include "runtime/inspect/perf_data.h"

#include "gc/statistics.h"
#include "jit/totals.h"
#include "runtime/base/flags.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/boot/options.h"
#include "runtime/boot/properties.h"
#include "runtime/inspect/perf_file.h"
#include "runtime/jdk/perf.h"
#include "runtime/link/load.h"
#include "runtime/thread/lifecycle.h"

#include <sys/param.h>
#include <unistd.h>

enum { TEXT_BYTES = 1024, CAUSE_BYTES = 80, FIRST_DELAY_MICROS = 15000, PERIOD_MICROS = 50000 };
enum unit { UNIT_NONE = 1, UNIT_BYTES, UNIT_TICKS, UNIT_EVENTS, UNIT_STRING, UNIT_HERTZ };
enum { VARIABLE = 3 };
enum compilation_type { NO_COMPILATION, METHOD_COMPILATION, LOOP_COMPILATION };

struct __attribute__((packed)) prologue {
    uint8_t magic[4], little_endian, major_version, minor_version, accessible;
    int32_t used_bytes, overflow_bytes;
    int64_t changed_ticks;
    int32_t first_entry, entry_count;
};

struct entry {
    int32_t size_bytes, name_offset, vector_length;
    uint8_t type, supported, unit, variability;
    int32_t data_offset;
    char name[];
};

/* Every pass writes the same counters in the same order, and lays out those that are new. */
struct pass {
    struct prologue *file;
    size_t offset;
    int32_t new_count;
};

static bool is_laid_out(const struct pass *pass) { return pass->offset < (size_t)pass->file->used_bytes; }

/* Where the value goes, or NULL if the file is full. */
static void *next_counter(struct pass *pass, const char *name, enum unit unit, uint8_t variability, size_t vector_bytes)
{
    struct entry *entry = (struct entry *)((char *)pass->file + pass->offset);
    if (!is_laid_out(pass)) {
        size_t data_offset = align_up(sizeof *entry + strlen(name) + 1, 8);
        size_t size_bytes = data_offset + align_up(vector_bytes ?: 8, 8);
        if (pass->offset + size_bytes > PERF_FILE_BYTES)
            return NULL;
        *entry = (struct entry){(int32_t)size_bytes,
                                sizeof *entry,
                                (int32_t)vector_bytes,
                                vector_bytes ? 'B' : 'J',
                                text_after(name, "java.") || text_after(name, "com.sun."),
                                (uint8_t)unit,
                                variability,
                                (int32_t)data_offset};
        memcpy(entry->name, name, strlen(name) + 1);
        pass->file->used_bytes += (int32_t)size_bytes;
        pass->new_count++;
    }
    pass->offset += entry->size_bytes;
    return (char *)entry + entry->data_offset;
}

static void put_number(struct pass *pass, const char *prefix, const char *name, enum unit unit, int64_t value)
{
    char full_name[80] = "";
    if (!is_laid_out(pass))
        snprintf(full_name, sizeof full_name, "%s%s", prefix, name);
    store_relaxed((int64_t *)next_counter(pass, full_name, unit, VARIABLE, 0), value);
}

static void put_text(struct pass *pass, const char *name, const char *text, size_t size_bytes)
{
    snprintf(next_counter(pass, name, UNIT_STRING, VARIABLE, size_bytes), size_bytes, "%.*s", (int)size_bytes - 1,
             text ?: "");
}

/* Those that do not fit are left out, with all that follow them. */
static void put_java_counters(struct pass *pass)
{
    for (const struct java_counter *counter = java_counters_first(); counter; counter = load_acquire(&counter->next)) {
        void *value = next_counter(pass, counter->name, counter->unit, counter->variability, counter->vector_bytes);
        if (!value)
            return;
        if (counter->vector_bytes)
            memcpy(value, counter->value, counter->vector_bytes);
        else
            store_relaxed((int64_t *)value, load_relaxed(counter->value));
    }
}

/* Readers look at no entry beyond the count, so they see a new one only with its value. */
static void end_pass(const struct pass *pass)
{
    if (!pass->new_count)
        return;
    pass->file->changed_ticks = os_uptime_nanos();
    __atomic_thread_fence(__ATOMIC_RELEASE);
    pass->file->entry_count += pass->new_count;
}

static void put_usage(struct pass *pass, const char *prefix, struct pool_usage usage)
{
    put_number(pass, prefix, "minCapacity", UNIT_BYTES, usage.initial_bytes);
    put_number(pass, prefix, "capacity", UNIT_BYTES, usage.committed_bytes);
    put_number(pass, prefix, "maxCapacity", UNIT_BYTES, usage.max_bytes);
    put_number(pass, prefix, "used", UNIT_BYTES, usage.used_bytes);
}

static void put_memory(struct pass *pass)
{
    struct pool_usage eden = heap_pool_usage(POOL_EDEN), survivor = heap_pool_usage(POOL_SURVIVOR);
    struct pool_usage young = {eden.initial_bytes + 2 * survivor.initial_bytes, eden.used_bytes + survivor.used_bytes,
                               eden.committed_bytes + 2 * survivor.committed_bytes,
                               eden.max_bytes + 2 * survivor.max_bytes};
    struct pool_usage spare = survivor;
    spare.used_bytes = 0;
    bool flipped = collector_statistics[COLLECTOR_YOUNG].count % 2;
    put_usage(pass, "sun.gc.generation.0.", young);
    put_usage(pass, "sun.gc.generation.0.space.0.", eden);
    put_usage(pass, "sun.gc.generation.0.space.1.", flipped ? spare : survivor);
    put_usage(pass, "sun.gc.generation.0.space.2.", flipped ? survivor : spare);
    put_usage(pass, "sun.gc.generation.1.", heap_pool_usage(POOL_OLD));
    put_usage(pass, "sun.gc.generation.1.space.0.", heap_pool_usage(POOL_OLD));
    put_usage(pass, "sun.gc.metaspace.",
              (struct pool_usage){0, metaspace_used_bytes(), metaspace_committed_bytes(),
                                  MIN(flags.MaxMetaspaceSize, METASPACE_END - METASPACE_START)});
    put_usage(pass, "sun.gc.compressedclassspace.", (struct pool_usage){0});
    put_number(pass, "sun.gc.policy.", "desiredSurvivorSize", UNIT_BYTES,
               survivor.committed_bytes / 100 * flags.TargetSurvivorRatio);
    put_number(pass, "sun.gc.policy.", "tenuringThreshold", UNIT_NONE, heap_tenuring_threshold());
    put_number(pass, "sun.gc.policy.", "maxTenuringThreshold", UNIT_NONE, flags.MaxTenuringThreshold);
}

static void put_collections(struct pass *pass)
{
    const struct collector_statistics *young = &collector_statistics[COLLECTOR_YOUNG];
    const struct collector_statistics *full = &collector_statistics[COLLECTOR_FULL];
    put_number(pass, "sun.gc.collector.0.", "invocations", UNIT_EVENTS, young->count);
    put_number(pass, "sun.gc.collector.0.", "time", UNIT_TICKS, young->total_nanos);
    put_number(pass, "sun.gc.collector.1.", "invocations", UNIT_EVENTS, full->count);
    put_number(pass, "sun.gc.collector.1.", "time", UNIT_TICKS, full->total_nanos);
    const struct collector_statistics *latest = full->last.end_nanos > young->last.end_nanos ? full : young;
    put_text(pass, "sun.gc.cause", "No GC", CAUSE_BYTES);
    put_text(pass, "sun.gc.lastCause", latest->count ? gc_cause_name(latest->last.cause) : "No GC", CAUSE_BYTES);
}

static enum compilation_type latest_type(const struct compilation_total *total)
{
    return !total->count ? NO_COMPILATION : total->is_loop ? LOOP_COMPILATION : METHOD_COMPILATION;
}

static void put_compilations(struct pass *pass)
{
    put_number(pass, "sun.ci.", "totalCompiles", UNIT_EVENTS, jit_totals.installed.count);
    put_number(pass, "sun.ci.", "totalBailouts", UNIT_EVENTS, jit_totals.refused.count);
    put_number(pass, "sun.ci.", "totalInvalidates", UNIT_EVENTS, jit_totals.broken_count);
    put_number(pass, "java.ci.", "totalTime", UNIT_TICKS, jit_totals.compile_nanos);
    put_number(pass, "sun.ci.", "lastSize", UNIT_BYTES, jit_totals.installed.bytecode_bytes);
    put_number(pass, "sun.ci.", "lastType", UNIT_NONE, latest_type(&jit_totals.installed));
    put_number(pass, "sun.ci.", "lastFailedType", UNIT_NONE, latest_type(&jit_totals.refused));
    put_text(pass, "sun.ci.lastMethod", jit_totals.installed.method, TOTALS_NAME_BYTES);
    put_text(pass, "sun.ci.lastFailedMethod", jit_totals.refused.method, TOTALS_NAME_BYTES);
}

static void put_classes(struct pass *pass)
{
    put_number(pass, "java.cls.", "loadedClasses", UNIT_EVENTS, class_counts.loaded);
    put_number(pass, "java.cls.", "unloadedClasses", UNIT_EVENTS, class_counts.unloaded);
    put_number(pass, "java.cls.", "sharedLoadedClasses", UNIT_EVENTS, 0);
    put_number(pass, "java.cls.", "sharedUnloadedClasses", UNIT_EVENTS, 0);
    put_number(pass, "sun.cls.", "loadedBytes", UNIT_BYTES, class_counts.loaded_bytes);
    put_number(pass, "sun.cls.", "unloadedBytes", UNIT_BYTES, class_counts.unloaded_bytes);
    put_number(pass, "sun.cls.", "sharedLoadedBytes", UNIT_BYTES, 0);
    put_number(pass, "sun.cls.", "sharedUnloadedBytes", UNIT_BYTES, 0);
    put_number(pass, "sun.cls.", "time", UNIT_TICKS, class_defining_nanos);
}

static void put_variables(struct pass *pass)
{
    put_number(pass, "sun.os.hrt.", "ticks", UNIT_TICKS, os_uptime_nanos());
    put_number(pass, "java.threads.", "live", UNIT_NONE, thread_counts.live);
    put_number(pass, "java.threads.", "daemon", UNIT_NONE, thread_counts.daemons);
    put_number(pass, "java.threads.", "livePeak", UNIT_NONE, thread_counts.peak);
    put_number(pass, "java.threads.", "started", UNIT_EVENTS, thread_counts.started);
    put_memory(pass);
    put_collections(pass);
    put_classes(pass);
    put_compilations(pass);
    put_java_counters(pass);
    end_pass(pass);
}

static void put_constant_text(struct pass *pass, const char *name, const char *text)
{
    put_text(pass, name, text, strnlen(text ?: "", TEXT_BYTES) + 1);
}

static void put_constants(struct pass *pass)
{
    AUTO_FREE char *arguments = options_joined();
    put_number(pass, "sun.os.hrt.", "frequency", UNIT_HERTZ, NANOS_PER_SECOND);
    put_number(pass, "sun.rt.", "createVmBeginTime", UNIT_NONE, os_start_time_millis());
    put_number(pass, "sun.rt.", "vmInitDoneTime", UNIT_NONE,
               os_start_time_millis() + os_uptime_nanos() / NANOS_PER_MILLI);
    put_constant_text(pass, "sun.rt.jvmCapabilities", flags.DisableAttachMechanism ? "00000000" : "10000000");
    put_constant_text(pass, "sun.rt.javaCommand", property_get("sun.java.command"));
    put_constant_text(pass, "java.rt.vmArgs", arguments);
    put_constant_text(pass, "java.rt.vmFlags", "");
    put_constant_text(pass, "java.property.java.home", property_get("java.home"));
    put_constant_text(pass, "java.property.java.class.path", property_get("java.class.path"));
    put_constant_text(pass, "java.property.java.vm.name", VM_NAME);
    put_constant_text(pass, "java.property.java.vm.version", VM_VERSION);
    put_constant_text(pass, "java.property.java.vm.info", property_get("java.vm.info"));
}

/* The pass stands after the constants. Its file is NULL if there can be none. */
static struct pass start_file(void)
{
    struct pass pass = {perf_file_create(), .offset = sizeof *pass.file};
    if (pass.file) {
        *pass.file = (struct prologue){
            {0xCA, 0xFE, 0xC0, 0xC0}, true, 2, .used_bytes = sizeof *pass.file, .first_entry = sizeof *pass.file};
        put_constants(&pass);
        end_pass(&pass);
    }
    return pass;
}

static void *publish(UNUSED void *argument)
{
    usleep(FIRST_DELAY_MICROS);
    pthread_setname_np(pthread_self(), "Perf Counters");
    struct pass start = start_file();
    while (start.file && !perf_file_is_removed()) {
        put_variables(&(struct pass){start.file, .offset = start.offset});
        store_release(&start.file->accessible, true);
        usleep(PERIOD_MICROS);
    }
    return NULL;
}

void perf_data_start(void)
{
    pthread_t thread;
    if (flags.UsePerfData && !flags.PerfDisableSharedMem && pthread_create(&thread, NULL, publish, NULL) == 0)
        pthread_detach(thread);
}
