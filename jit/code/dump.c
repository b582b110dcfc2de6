#include "jit/code/dump.h"

#include "jit/code/listing.h"
#include "jit/ir/exit_history.h"
#include "runtime/base/containers.h"
#include "runtime/base/files.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/os.h"
#include "runtime/base/perf_map.h"
#include "runtime/base/text.h"

#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

enum { FILE_NAME_LENGTH = 120 };

static const char *const tier_names[] = {"warm", "hot"};
static const char *const origin_names[] = {"fresh", "cached", "shipped"};

/* Described as they leave, since their classes may not outlive them. */
static json_t *departed;

static json_t *take_text(char *text)
{
    json_t *string = json_text(text);
    free(text);
    return string;
}

static json_t *describe_exits(const struct body *body)
{
    json_t *exits = json_array();
    for (const struct exit_tally *tally = body->exits; tally < body->exits + arrlen(body->exits); tally++) {
        struct activation at = body_activation(body, tally->state);
        if (tally->count)
            json_array_append_new(
                exits, json_pack("{s:s, s:o, s:i, s:I}", "reason", exit_reason_info[tally->reason].meaning, "method",
                                 take_text(listing_name(at.code)), "bci", at.bci, "count", (json_int_t)tally->count));
    }
    return exits;
}

static json_t *describe_inlined(const struct body *body)
{
    json_t *inlined = json_array();
    for (uint32_t index = BINDING_ROOT + 1; index < body->facts.binding_count; index++)
        if (body->facts.binding_kinds[index] == BINDING_CODE && body->bindings[index].bound)
            json_array_append_new(inlined,
                                  take_text(listing_name(low_address((low_t)body->bindings[index].value.bits))));
    return inlined;
}

static json_t *describe(const struct body *body, const char *state)
{
    const struct image *image = body->image;
    json_t *views = body->texts ? json_copy(body->texts) : json_object(), *facts = json_array();
    json_object_set_new(views, "bytecode", take_text(listing_bytecode(body->root)));
    json_object_set_new(views, "assembly", take_text(listing_assembly(body)));
    for (uint32_t index = 0; index < body->facts.fact_count; index++)
        json_array_append_new(facts, take_text(fact_describe(&body->facts, index, body->bindings)));
    return json_pack("{s:i, s:o, s:o*, s:s, s:s, s:s, s:i, s:f, s:o, s:o, s:o, s:o}", "id", body->id, "name",
                     take_text(listing_name(body->root)), "loop_bci",
                     image->loop_bci == JOB_NONE ? NULL : json_integer(image->loop_bci), "tier",
                     tier_names[image->tier], "origin", origin_names[body->origin], "state", state, "size",
                     image->code_bytes, "compile_ms", image->compile_micros / 1000.0, "inlined", describe_inlined(body),
                     "exits", describe_exits(body), "facts", facts, "views", views);
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}
static json_int_t number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

json_t *jit_describe(const char *filter)
{
    json_t *all = json_array(), *old;
    size_t index;
    jit_lock();
    json_array_foreach(departed, index, old) if (!filter || strstr(text_of(old, "name"), filter))
        json_array_append_new(all, json_deep_copy(old));
    const struct body *body = bodies_first();
    while (body && body->next)
        body = body->next;
    for (; body; body = body->previous) {
        AUTO_FREE char *name = body->state == BODY_OPEN ? listing_name(body->root) : NULL;
        if (name && (!filter || strstr(name, filter)))
            json_array_append_new(all, describe(body, "in use"));
    }
    jit_unlock();
    return all;
}

static void print_index_entry(FILE *out, const json_t *body)
{
    const json_t *item;
    size_t index;
    fprintf(out, "%lld %s", number_of(body, "id"), text_of(body, "name"));
    if (json_object_get(body, "loop_bci"))
        fprintf(out, " from the loop at %lld", number_of(body, "loop_bci"));
    fprintf(out, "\n    %s, %s, %lld bytes, compiled in %.1f ms, %s\n", text_of(body, "tier"), text_of(body, "origin"),
            number_of(body, "size"), json_real_value(json_object_get(body, "compile_ms")), text_of(body, "state"));
    json_array_foreach(json_object_get(body, "inlined"), index, item)
        fprintf(out, "    inlined %s\n", json_string_value(item));
    json_array_foreach(json_object_get(body, "exits"), index, item)
        fprintf(out, "    exited %lld times for %s, in %s at %lld\n", number_of(item, "count"), text_of(item, "reason"),
                text_of(item, "method"), number_of(item, "bci"));
}

static void print_body(FILE *out, const json_t *body)
{
    static const char *const views[][2] = {
        {"bytecode", "Bytecode"}, {"inlining", "Inlining"}, {"ir", "IR"}, {"c", "libgccjit"}, {"assembly", "Assembly"}};
    print_index_entry(out, body);
    for (size_t view = 0; view < COUNT_OF(views); view++) {
        const char *text = text_of(json_object_get(body, "views"), views[view][0]);
        fprintf(out, "\n== %s ==\n%s", views[view][1],
                text ? text : "Kept only for what is compiled under -XX:DumpCodeCache.\n");
    }
    fputs("\n== Facts ==\n", out);
    const json_t *fact;
    size_t index;
    json_array_foreach(json_object_get(body, "facts"), index, fact) fprintf(out, "%s\n", json_string_value(fact));
}

static bool write_file(const char *folder, const char *name, void (*print)(FILE *, const json_t *), const json_t *what)
{
    AUTO_FREE char *path = checked_format("%s/%s", folder, name);
    FILE *out = fopen(path, "we");
    if (!out)
        return false;
    print(out, what);
    bool failed = ferror(out);
    return !fclose(out) && !failed;
}

static void print_index(FILE *out, const json_t *all)
{
    const json_t *body;
    size_t index;
    json_array_foreach(all, index, body) print_index_entry(out, body);
}

static void print_json(FILE *out, const json_t *all) { json_dumpf(all, out, JSON_INDENT(1) | JSON_REAL_PRECISION(6)); }

static char *file_name(const json_t *body)
{
    const char *name = text_of(body, "name");
    size_t length = strcspn(name, "(");
    char *file = checked_format("%lld-%.*s.txt", number_of(body, "id"),
                                length < FILE_NAME_LENGTH ? (int)length : FILE_NAME_LENGTH, name);
    for (char *at = file; *at; at++)
        *at = isascii(*at) && (isalnum(*at) || *at == '.' || *at == '-') ? *at : '_';
    return file;
}

bool jit_dump(const char *folder, const char *filter)
{
    if (!make_folders(folder, 0777))
        return false;
    json_t *all = jit_describe(filter);
    bool written =
        write_file(folder, "index.txt", print_index, all) && write_file(folder, "index.json", print_json, all);
    for (size_t index = 0; written && index < json_array_size(all); index++) {
        AUTO_FREE char *name = file_name(json_array_get(all, index));
        written = write_file(folder, name, print_body, json_array_get(all, index));
    }
    json_decref(all);
    return written;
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
            fprintf(stream.file, "%u %s %s %s [%p - %p]\n", body->id, tier_names[body->image->tier],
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
                                          tier_names[tier], name, loop, code->length, event);
    if (flags.PrintCompilation)
        dprintf(STDOUT_FILENO, "%7ld %s\n", os_uptime_nanos() / 1000000, line);
    log_info(LOG_JIT_COMPILATION, "%s", line);
}

static void add_to_perf_map(const struct body *body)
{
    AUTO_FREE char *name = listing_name(body->root);
    perf_map_add(body->code, body->image->code_bytes, "%s [%s %u]", name, tier_names[body->image->tier], body->id);
}

void dump_note_arrival(const struct body *body)
{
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
    if (dump_is_planned()) {
        departed = departed ? departed : json_array();
        json_array_append_new(departed, describe(body, event));
    }
}

void dump_note_refusal(const struct target *target, const char *why)
{
    AUTO_FREE char *event = is_logging() ? checked_format("COMPILE SKIPPED: %s", why) : NULL;
    if (event)
        log_event(0, target->unit->code, target->loop_bci, target->tier, event);
}

void dump_note_exit(const struct body *body, struct activation at, unsigned reason)
{
    if (!is_logging())
        return;
    AUTO_FREE char *name = listing_name(at.code);
    AUTO_FREE char *event = checked_format("exits for %s, in %s at %u", exit_reason_info[reason].meaning, name, at.bci);
    log_event(body->id, body->root, body->image->loop_bci, body->image->tier, event);
}
