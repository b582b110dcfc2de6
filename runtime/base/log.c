#include "runtime/base/log.h"

#include "runtime/base/containers.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* clang-format off */
#define DECORATORS(X) \
    X(time, t) X(utctime, utc) X(uptime, u) X(timemillis, tm) X(uptimemillis, um) X(timenanos, tn) \
    X(uptimenanos, un) X(hostname, hn) X(pid, p) X(tid, ti) X(level, l) X(tags, tg)
/* clang-format on */

#define AS_DECORATOR(name, abbreviation) DECORATOR_##name,
enum decorator { DECORATORS(AS_DECORATOR) DECORATOR_COUNT };

#define AS_NAMES(name, abbreviation) #name " " #abbreviation,
static const char decorator_names[][20] = {DECORATORS(AS_NAMES)};

#define AS_TAGS(topic, tags) tags,
static const char topic_tags[][24] = {LOG_TOPICS(AS_TAGS)};

static const char level_names[][8] = {"off", "error", "warning", "info", "debug", "trace"};

/* A selection may name these too, and then selects nothing. */
static const char hotspot_tags[] =
    "add age alloc annotation arguments attach barrier biasedlocking blocks bot breakpoint bytecode cds census class "
    "classhisto cleanup codecache compaction compilation condy constantpool constraints container coops cpu cset data "
    "datacreation dcmd decoder defaultmethods director dump dynamic ergo event exceptions exit fingerprint free "
    "freelist gc handshake hashtables heap humongous ihop iklass indy init inlining install interpreter itables jfr "
    "jit jni jvmci jvmti lambda library liveness load loader logging malloc map mark marking membername memops "
    "metadata metaspace methodcomparator methodhandles mirror mmu module monitorinflation monitormismatch nestmates "
    "nmethod nmt normalize numa objecttagging obsolete oldobject oom oopmap oops oopstorage os owner pagesize parser "
    "patch path perf periodic phases plab placeholders preorder preview promotion protectiondomain ptrqueue purge "
    "record redefine ref refine region reloc remset resolve safepoint sampling scavenge sealed setting smr "
    "stackbarrier stackmap stacktrace stackwalk start startup startuptime state stats streaming stringdedup "
    "stringtable subclass survivor suspend sweep symboltable system table task thread throttle time timer tlab "
    "tracking trimnative unload unshareable update valuebasedclasses verification verify vmmutex vmoperation vmthread "
    "vtables vtablestubs workgang";

struct output {
    char *name; /* "stdout", "stderr" or a path */
    FILE *file;
    uint8_t levels[LOG_TOPIC_COUNT];
    unsigned decorators;         /* a bit for each */
    int widths[DECORATOR_COUNT]; /* each column is as wide as it has ever been */
    uint64_t file_count, file_bytes, written_bytes;
    uint64_t next_archive;
};

uint8_t log_levels[LOG_TOPIC_COUNT];
static struct output *outputs;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void format_time(char *text, size_t size_bytes, struct timespec now, bool utc)
{
    struct tm parts;
    (utc ? gmtime_r : localtime_r)(&now.tv_sec, &parts);
    char format[32];
    snprintf(format, sizeof format, "%%FT%%T.%03d%%z", (int)(now.tv_nsec / NANOS_PER_MILLI));
    strftime(text, size_bytes, format, &parts);
}

static void decorate(char *text, size_t size, enum decorator decorator, enum log_topic topic, enum log_level level)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    switch (decorator) {
    case DECORATOR_time:
    case DECORATOR_utctime: format_time(text, size, now, decorator == DECORATOR_utctime); break;
    case DECORATOR_uptime: snprintf(text, size, "%.3fs", (double)os_uptime_nanos() / NANOS_PER_SECOND); break;
    case DECORATOR_timemillis: snprintf(text, size, "%ldms", now.tv_sec * 1000 + now.tv_nsec / NANOS_PER_MILLI); break;
    case DECORATOR_uptimemillis: snprintf(text, size, "%" PRId64 "ms", os_uptime_nanos() / NANOS_PER_MILLI); break;
    case DECORATOR_timenanos: snprintf(text, size, "%" PRId64 "ns", monotonic_nanos()); break;
    case DECORATOR_uptimenanos: snprintf(text, size, "%" PRId64 "ns", os_uptime_nanos()); break;
    case DECORATOR_hostname: gethostname(text, size); break;
    case DECORATOR_pid: snprintf(text, size, "%d", getpid()); break;
    case DECORATOR_tid: snprintf(text, size, "%d", gettid()); break;
    case DECORATOR_level: snprintf(text, size, "%s", level_names[level]); break;
    default: snprintf(text, size, "%s", topic_tags[topic]); break;
    }
}

static char *archive_name(const struct output *output, uint64_t number)
{
    int digits = snprintf(NULL, 0, "%" PRIu64, output->file_count - 1);
    return checked_format("%s.%0*" PRIu64, output->name, digits, number);
}

/* The first number that is free, or else the oldest. */
static uint64_t first_archive(const struct output *output)
{
    uint64_t oldest = 0;
    time_t oldest_time = LONG_MAX;
    for (uint64_t number = 0; number < output->file_count; number++) {
        AUTO_FREE char *name = archive_name(output, number);
        struct stat status;
        if (stat(name, &status) != 0)
            return number;
        if (status.st_mtime < oldest_time) {
            oldest = number;
            oldest_time = status.st_mtime;
        }
    }
    return oldest;
}

/* Moves a file that is there aside, and starts a new one. A device or a pipe is only opened. */
static bool start_file(struct output *output)
{
    struct stat status;
    if (lstat(output->name, &status) == 0) {
        if (!S_ISREG(status.st_mode))
            output->file_count = 0;
        if (output->file_count) {
            AUTO_FREE char *archive = archive_name(output, output->next_archive++ % output->file_count);
            rename(output->name, archive);
        }
    }
    FILE *file = fopen(output->name, "we");
    if (!file)
        return false;
    if (output->file)
        fclose(output->file);
    output->file = file;
    output->written_bytes = 0;
    return true;
}

static void write_line(struct output *output, enum log_topic topic, enum log_level level, const char *message)
{
    for (int i = 0; i < DECORATOR_COUNT; i++) {
        if (output->decorators >> i & 1) {
            char text[HOST_NAME_MAX + 1];
            decorate(text, sizeof text, i, topic, level);
            output->widths[i] = MAX(output->widths[i], (int)strlen(text));
            vm_fprintf(output->file, "[%-*s]", output->widths[i], text);
            output->written_bytes += output->widths[i] + 2;
        }
    }
    vm_fprintf(output->file, "%s%s\n", output->decorators ? " " : "", message);
    fflush(output->file);
    output->written_bytes += strlen(message) + 2;
    if (output->file_count && output->file_bytes && output->written_bytes >= output->file_bytes && !start_file(output))
        output->file_count = 0;
}

void log_write(enum log_topic topic, enum log_level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = NULL;
    if (vasprintf(&message, format, arguments) < 0)
        message = NULL;
    va_end(arguments);
    pthread_mutex_lock(&lock);
    for (ptrdiff_t i = 0; message && i < arrlen(outputs); i++)
        if (outputs[i].levels[topic] >= level)
            write_line(&outputs[i], topic, level, message);
    pthread_mutex_unlock(&lock);
}

/* The length of a topic's list of tags, negated if tag is not on it. */
static int count_tags_with(enum log_topic topic, const char *tag)
{
    char tags[sizeof *topic_tags];
    memcpy(tags, topic_tags[topic], sizeof tags);
    int count = 0;
    bool found = false;
    for (char *rest = tags, *own; (own = strsep(&rest, ",")); count++)
        found |= text_equals(own, tag);
    return found ? count : -count;
}

/* One "tag+tag*=level". */
static char *select_topics(char *selection, uint8_t levels[LOG_TOPIC_COUNT])
{
    char *tags = strsep(&selection, "=");
    uint8_t level = selection ? 0 : LEVEL_INFO;
    while (selection && strcasecmp(selection, level_names[level]) != 0)
        if (++level == COUNT_OF(level_names))
            return checked_format("Invalid level '%s' in log selection.", selection);
    if (text_equals(tags, "all") || text_equals(tags, "all*") || !*tags) {
        memset(levels, level, LOG_TOPIC_COUNT);
        return NULL;
    }
    char *last = tags + strlen(tags) - 1;
    bool wildcard = *last == '*';
    if (wildcard)
        *last = 0;
    int tag_count = 0, matches[LOG_TOPIC_COUNT] = {0}, lengths[LOG_TOPIC_COUNT] = {0};
    for (char *tag; (tag = strsep(&tags, "+")); tag_count++) {
        bool known = words_include(hotspot_tags, tag);
        for (int topic = 0; topic < LOG_TOPIC_COUNT; topic++) {
            lengths[topic] = count_tags_with(topic, tag);
            matches[topic] += lengths[topic] > 0;
            known |= lengths[topic] > 0;
        }
        if (!known)
            return checked_format("Invalid tag '%s' in log selection.", tag);
    }
    for (int topic = 0; topic < LOG_TOPIC_COUNT; topic++)
        if (matches[topic] == tag_count && (wildcard || lengths[topic] == tag_count))
            levels[topic] = level;
    return NULL;
}

static char *select_decorators(char *names, unsigned *decorators)
{
    *decorators = 0;
    if (text_equals(names, "none"))
        return NULL;
    for (char *name; (name = strsep(&names, ","));) {
        int decorator = 0;
        while (!words_include(decorator_names[decorator], name))
            if (++decorator == DECORATOR_COUNT)
                return checked_format("Invalid decorator '%s'.", name);
        *decorators |= 1U << decorator;
    }
    return NULL;
}

static char *open_output(struct output *output, char *options)
{
    if (text_equals(output->name, "stdout") || text_equals(output->name, "stderr")) {
        output->file = text_equals(output->name, "stdout") ? stdout : stderr;
        return NULL;
    }
    output->file_count = 5;
    output->file_bytes = 20 * MB;
    for (char *option; options && *options && (option = strsep(&options, ","));) {
        const char *count = text_after(option, "filecount="), *size = text_after(option, "filesize=");
        if (!(count && text_to_size(count, &output->file_count) && output->file_count <= 1000) &&
            !(size && text_to_size(size, &output->file_bytes)))
            return checked_format("Invalid option '%s' for log output (file=%s).", option, output->name);
    }
    output->next_archive = first_archive(output);
    return start_file(output) ? NULL : checked_format("Error opening log file '%s': %m", output->name);
}

/* The text up to the next colon that is outside quotes, without the quotes. */
static char *next_part(char **rest)
{
    char *part = *rest, *write = part;
    for (bool quoted = false; **rest && (quoted || **rest != ':'); ++*rest) {
        if (**rest == '"')
            quoted = !quoted;
        else
            *write++ = **rest;
    }
    *rest += **rest != 0;
    *write = 0;
    return part;
}

static char *configure_locked(char *rest)
{
    char *selections = next_part(&rest), *target = next_part(&rest), *decorators = next_part(&rest);
    AUTO_FREE char *name = os_expand_pattern(*target ? text_after(target, "file=") ?: target : "stdout");
    ptrdiff_t index = 0;
    while (index < arrlen(outputs) && !text_equals(outputs[index].name, name))
        index++;
    struct output output = {.decorators = 1 << DECORATOR_uptime | 1 << DECORATOR_level | 1 << DECORATOR_tags};
    if (index < arrlen(outputs))
        output = outputs[index];

    char *error = *decorators ? select_decorators(decorators, &output.decorators) : NULL;
    for (char *selection; !error && (selection = strsep(&selections, ","));)
        error = select_topics(selection, output.levels);
    if (!error && !output.file) {
        output.name = name;
        error = open_output(&output, rest);
        if (!error) {
            arrput(outputs, output);
            name = NULL;
        }
    }
    if (!error)
        outputs[index] = output;
    return error;
}

char *log_configure(const char *specification)
{
    AUTO_FREE char *copy = checked_strdup(specification);
    char *error = NULL;
    pthread_mutex_lock(&lock);
    if (text_equals(copy, "disable")) {
        for (ptrdiff_t i = 0; i < arrlen(outputs); i++)
            memset(outputs[i].levels, LEVEL_OFF, LOG_TOPIC_COUNT);
    } else if (!text_equals(copy, "async")) {
        error = configure_locked(copy);
    }
    for (int topic = 0; topic < LOG_TOPIC_COUNT; topic++) {
        uint8_t level = LEVEL_OFF;
        for (ptrdiff_t i = 0; i < arrlen(outputs); i++)
            level = MAX(level, outputs[i].levels[topic]);
        store_relaxed(&log_levels[topic], level);
    }
    pthread_mutex_unlock(&lock);
    return error;
}

void log_set_verbose(enum log_topic topic, bool on)
{
    AUTO_FREE char *selection = checked_format("%s=%s", topic_tags[topic], on ? "info" : "off");
    AUTO_FREE char *error = log_configure(text_replace(selection, ',', '+'));
    assert(!error);
}

void log_print_help(FILE *out)
{
    fputs("-Xlog Usage: -Xlog[:[selections][:[output][:[decorators][:output-options]]]]\n"
          " A selection is tag1[+tag2...][*][=level]. Without *, a line must have exactly those tags.\n\n"
          "Levels: off, error, warning, info, debug, trace\n"
          "Outputs: stdout, stderr, file=PATH (%p is the process id, %t the start time)\n"
          "Output options: filecount=N, filesize=SIZE\n"
          "Decorators, with their short names:\n none\n",
          out);
    for (int i = 0; i < DECORATOR_COUNT; i++)
        fprintf(out, " %s\n", decorator_names[i]);
    fputs("Tag sets:\n", out);
    for (int topic = 0; topic < LOG_TOPIC_COUNT; topic++)
        fprintf(out, " %s\n", topic_tags[topic]);
}
