#include "jit/code/dump.h"

#include "jit/cache/cache.h"
#include "jit/ir/exit_history.h"
#include "jit/ir/listing.h"
#include "jit/show/show.h"
#include "jit/totals.h"
#include "runtime/base/containers.h"
#include "runtime/base/files.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/base/perf_map.h"
#include "runtime/model/safepoint.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

enum { FILE_NAME_LENGTH = 120 };

static const char *const origin_names[] = {"fresh", "cached", "shipped"};

/* All that is needed to describe a body later, when it or its classes may be gone. */
struct capture {
    struct specimen specimen;
    json_t *identity; /* the members of the description that only the VM knows */
};

/* Only ever added to. Guarded by the JIT's lock. */
static struct capture *departed;

/* For a body whose record is in no cache. It lacks what only the compiler knew. */
static struct image *rebuild_record(const struct body *body)
{
    struct notes notes;
    text_stream_open(&notes.stream);
    listing_note_scope(&notes, body->root, NO_PLACE);
    listing_note_code(&notes, body->root, 0);
    listing_note_facts(&notes, &body->facts, body->bindings);
    uint8_t *deflated = notes_deflate(&notes);
    size_t head_bytes = (size_t)(image_code(body->image) - (const uint8_t *)body->image);
    struct image *image = checked_calloc(head_bytes + body->image->code_bytes + arrlenu(deflated), 1);
    memcpy(image, body->image, head_bytes);
    image->note_bytes = (uint32_t)arrlen(deflated);
    memcpy((uint8_t *)image_notes(image), deflated, image->note_bytes);
    arrfree(deflated);
    return image;
}

/* The caller frees it. */
static struct image *record_of(const struct body *body, const struct pack *latest)
{
    if (body->record)
        return checked_copy(body->record, image_bytes(body->record));
    return cache_read_again(cache_body_key(body->root, body->image->loop_bci), body->checksum, latest)
               ?: rebuild_record(body);
}

static struct capture capture(const struct body *body, const char *name, const char *state, const struct pack *latest)
{
    struct specimen specimen = {record_of(body, latest), low_from(body->code), NULL, flags.SourcePath};
    memcpy((uint8_t *)image_code(specimen.image), body->code, specimen.image->code_bytes);
    for (ptrdiff_t i = 0; i < arrlen(body->exits); i++)
        arrput(specimen.exits, body->exits[i]);
    return (struct capture){specimen, json_pack("{s:i, s:o, s:s, s:s}", "id", body->id, "name", json_text(name),
                                                "origin", origin_names[body->origin], "state", state)};
}

static bool passes(const char *name, const char *filter) { return !filter || strstr(name, filter); }

/* Oldest first. */
static void capture_open_bodies(struct capture **captures, const char *filter)
{
    const struct body *body = bodies_first();
    struct pack *latest = body && !dump_is_planned() ? cache_open_latest() : NULL;
    while (body && body->next)
        body = body->next;
    for (; body; body = body->previous) {
        AUTO_FREE char *name = body->state == BODY_OPEN ? listing_name(body->root) : NULL;
        if (name && passes(name, filter))
            arrput(*captures, capture(body, name, "in use", latest));
    }
    packs_close(latest);
}

void jit_describe(struct thread *self, const char *filter, void (*take)(json_t *body, void *context), void *context)
{
    struct capture *captures = NULL;
    jit_lock();
    for (ptrdiff_t i = 0; i < arrlen(departed); i++)
        if (passes(json_text_at(departed[i].identity, "name"), filter))
            arrput(captures, departed[i]);
    ptrdiff_t first_own = arrlen(captures);
    capture_open_bodies(&captures, filter);
    jit_unlock();

    thread_enter_safe(self);
    for (ptrdiff_t i = 0; i < arrlen(captures); i++) {
        json_t *body = json_deep_copy(captures[i].identity);
        json_object_update_missing_new(body, show_describe(&captures[i].specimen, NULL));
        take(body, context);
        json_decref(body);
        if (i >= first_own) {
            free(captures[i].specimen.image);
            arrfree(captures[i].specimen.exits);
            json_decref(captures[i].identity);
        }
    }
    arrfree(captures);
    thread_leave_safe(self);
}

struct dump {
    const char *folder;
    FILE *index, *json;
    size_t count;
    int error; /* the first */
};

static FILE *open_file(struct dump *dump, const char *name)
{
    AUTO_FREE char *path = checked_format("%s/%s", dump->folder, name);
    FILE *file = dump->error ? NULL : fopen(path, "we");
    if (!file && !dump->error)
        dump->error = errno;
    return file;
}

static void close_file(struct dump *dump, FILE *file)
{
    bool failed = file && ferror(file);
    if (file && (fclose(file) || failed) && !dump->error)
        dump->error = errno ?: EIO;
}

static char *file_name(const json_t *body)
{
    const char *name = json_text_at(body, "name");
    size_t length = strcspn(name, "(");
    char *file = checked_format("%lld-%.*s.txt", json_integer_at(body, "id"),
                                length < FILE_NAME_LENGTH ? (int)length : FILE_NAME_LENGTH, name);
    for (char *at = file; *at; at++)
        *at = isascii(*at) && (isalnum(*at) || *at == '.' || *at == '-') ? *at : '_';
    return file;
}

static void write_body(json_t *body, void *context)
{
    struct dump *dump = context;
    AUTO_FREE char *name = file_name(body);
    FILE *file = open_file(dump, name);
    if (!file)
        return;
    show_print_body(file, body);
    close_file(dump, file);
    show_print_summary(dump->index, body);
    show_print_json(dump->json, body, !dump->count++);
}

bool jit_dump(struct thread *self, const char *folder, const char *filter)
{
    if (!make_folders(folder, 0777))
        return false;
    struct dump dump = {.folder = folder};
    dump.index = open_file(&dump, "index.txt");
    dump.json = open_file(&dump, "index.json");
    if (dump.json) {
        jit_describe(self, filter, write_body, &dump);
        show_end_json(dump.json, !dump.count);
    }
    close_file(&dump, dump.index);
    close_file(&dump, dump.json);
    errno = dump.error;
    return !dump.error;
}

void jit_print_code_cache(FILE *out)
{
    jit_lock();
    struct code_cache_usage usage = code_cache_usage();
    jit_unlock();
    fprintf(out, "CodeCache: size=%zuKb used=%zuKb max_used=%zuKb free=%zuKb\n nmethods=%u\n compilation: %s\n",
            usage.max_bytes / KB, usage.used_bytes / KB, usage.committed_bytes / KB,
            (usage.max_bytes - usage.used_bytes) / KB, usage.body_count,
            flags.UseCompiler ? "enabled" : "disabled (interpreter mode)");
}

void jit_print_code_list(FILE *out)
{
    struct text_stream stream;
    text_stream_open(&stream);
    jit_lock();
    for (const struct body *body = bodies_first(); body; body = body->next) {
        AUTO_FREE char *name = body->state == BODY_OPEN ? listing_name(body->root) : NULL;
        if (name)
            fprintf(stream.file, "%u %s %s %s [%p - %p]\n", body->id, tier_name(body->image->tier),
                    origin_names[body->origin], name, (void *)body->code,
                    (void *)(body->code + body->image->code_bytes));
    }
    jit_unlock();
    AUTO_FREE char *text = text_stream_close(&stream);
    fputs(text, out);
}

static bool is_logging(void) { return flags.PrintCompilation || log_enabled(LOG_JIT_COMPILATION, LEVEL_INFO); }

static void log_event(uint32_t id, const struct code *code, uint32_t loop_bci, unsigned tier, const char *event)
{
    AUTO_FREE char *name = listing_name(code), *loop = checked_format(loop_bci == JOB_NONE ? "" : " @ %u", loop_bci);
    AUTO_FREE char *line = checked_format("%5u %c %-4s  %s%s (%u bytes)  %s", id, loop_bci == JOB_NONE ? ' ' : '%',
                                          tier_name(tier), name, loop, code->length, event);
    if (flags.PrintCompilation)
        dprintf(STDOUT_FILENO, "%7ld %s\n", os_uptime_nanos() / NANOS_PER_MILLI, line);
    log_info(LOG_JIT_COMPILATION, "%s", line);
}

static void add_to_perf_map(const struct body *body)
{
    AUTO_FREE char *name = listing_name(body->root);
    perf_map_add(body->code, body->image->code_bytes, "%s [%s %u]", name, tier_name(body->image->tier), body->id);
}

void dump_note_arrival(const struct body *body)
{
    compilation_total_add(&jit_totals.installed, body->root, body->image->loop_bci != JOB_NONE);
    if (flags.DumpPerfMapAtExit)
        add_to_perf_map(body);
    if (!is_logging())
        return;
    AUTO_FREE char *event = checked_format("%s, %u bytes of code, %u ms", origin_names[body->origin],
                                           body->image->code_bytes, body->image->compile_micros / 1000);
    log_event(body->id, body->root, body->image->loop_bci, body->image->tier, event);
}

void dump_note_departure(const struct body *body, const char *why)
{
    if (!dump_is_planned() && !is_logging())
        return;
    AUTO_FREE char *event = checked_format("made not entrant: %s", why);
    log_event(body->id, body->root, body->image->loop_bci, body->image->tier, event);
    AUTO_FREE char *name = dump_is_planned() ? listing_name(body->root) : NULL;
    if (name)
        arrput(departed, capture(body, name, event, NULL));
}

static void log_skip(const struct target *target, const char *why)
{
    AUTO_FREE char *event = is_logging() ? checked_format("COMPILE SKIPPED: %s", why) : NULL;
    if (event)
        log_event(0, target->unit->code, target->loop_bci, target->tier, event);
}

void dump_note_obstacle(const struct body *body)
{
    AUTO_FREE char *obstacle = listing_obstacle(&body->facts, body->bindings);
    log_skip(body->target, obstacle);
}

void dump_note_refusal(const struct target *target, const char *why)
{
    compilation_total_add(&jit_totals.refused, target->unit->code, target->loop_bci != JOB_NONE);
    log_skip(target, why);
}

void dump_note_exit(const struct body *body, struct activation at, unsigned reason)
{
    if (!is_logging())
        return;
    AUTO_FREE char *name = listing_name(at.code);
    AUTO_FREE char *event = checked_format("exits for %s, in %s at %u", exit_reason_info[reason].meaning, name, at.bci);
    log_event(body->id, body->root, body->image->loop_bci, body->image->tier, event);
}
