#include "runtime/inspect/html_report.h"

#include "gc/statistics.h"
#include "jit/code/dump.h"
#include "jit/show/show.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "runtime/boot/options.h"
#include "runtime/boot/properties.h"
#include "runtime/inspect/sampler.h"
#include "runtime/link/load.h"

#include <nettle/base64.h>
#include <stdlib.h>
#include <zlib.h>

/* From report_page.S. */
extern const char report_markup[], report_script[];

/* The views of thousands of methods would make the page slow to open, so each is inflated only when it is shown. */
static json_t *deflate_to_base64(const json_t *value)
{
    AUTO_FREE char *text = json_dumps(value, JSON_COMPACT);
    uLongf size_bytes = compressBound(strlen(text));
    AUTO_FREE uint8_t *deflated = checked_calloc(size_bytes, 1);
    if (compress2(deflated, &size_bytes, (const uint8_t *)text, strlen(text), Z_BEST_SPEED) != Z_OK)
        cannot_continue("out of native memory");
    AUTO_FREE char *encoded = checked_calloc(BASE64_ENCODE_RAW_LENGTH(size_bytes) + 1, 1);
    base64_encode_raw(encoded, size_bytes, deflated);
    return json_string(encoded);
}

/* Gives the body the time of each of its methods, and its details that of each line of assembly. times may be NULL. */
static void add_times(json_t *body, json_t *details, const json_t *times)
{
    json_t *by_method = json_object(), *by_line = json_array(), *line;
    size_t index;
    json_array_foreach(times ? json_object_get(json_object_get(body, "views"), "assembly") : NULL, index, line) {
        const char *text = json_string_value(json_array_get(line, LINE_TEXT));
        double ms = json_real_value(json_object_getn(times, text, strcspn(text, " ")));
        if (ms <= 0)
            continue;
        size_t scope = json_integer_value(json_array_get(line, LINE_SCOPE));
        const char *method = json_text_at(json_array_get(json_object_get(body, "scopes"), scope), "method");
        json_object_set_new(by_method, method, json_real(json_real_value(json_object_get(by_method, method)) + ms));
        json_array_append_new(by_line, json_pack("[I, f]", index, ms));
    }
    json_object_set_new(body, "method_ms", by_method);
    json_object_set_new(details, "assembly_ms", by_line);
}

static void add_body(json_t *body, void *run)
{
    static const char *const bulky[] = {"views", "scopes", "facts"};
    json_t *details = json_object();
    AUTO_FREE char *id = checked_format("%lld", json_integer_at(body, "id"));
    add_times(body, details, json_object_get(json_object_get(run, "instructions"), id));
    for (size_t i = 0; i < COUNT_OF(bulky); i++) {
        json_object_set(details, bulky[i], json_object_get(body, bulky[i]));
        json_object_del(body, bulky[i]);
    }
    json_object_set_new(body, "details", deflate_to_base64(details));
    json_decref(details);
    json_array_append(json_object_get(run, "code"), body);
}

static json_t *describe_collector(enum heap_collector collector)
{
    return json_pack("{s:I, s:f}", "count", collector_statistics[collector].count, "ms",
                     to_millis(collector_statistics[collector].total_nanos));
}

static json_t *describe_run(struct thread *self)
{
    json_t *run = sampler_describe(self);
    AUTO_FREE char *arguments = options_joined();
    json_object_update_new(
        run, json_pack("{s:o, s:o, s:s, s:f, s:I, s:o, s:o}", "command",
                       json_text(property_get("sun.java.command") ?: ""), "options", json_text(arguments), "vm",
                       VM_NAME " " VM_VERSION, "ms", to_millis(os_uptime_nanos()), "classes", class_counts.loaded,
                       "young", describe_collector(COLLECTOR_YOUNG), "full", describe_collector(COLLECTOR_FULL)));
    json_object_set_new(run, "code", json_array());
    jit_describe(self, NULL, add_body, run);
    json_object_del(run, "instructions");
    return run;
}

/* With no '<' in it, no name can end the script element that holds the data. */
static int write_escaped(const char *json, size_t length, void *out)
{
    for (size_t i = 0; i < length; i++) {
        if (json[i] == '<')
            fputs_unlocked("\\u003c", out);
        else
            fputc_unlocked(json[i], out);
    }
    return 0;
}

bool html_report_write(struct thread *self, const char *path)
{
    FILE *out = fopen(path, "we");
    if (!out)
        return false;
    json_t *run = describe_run(self);
    fprintf(out, "%s<script id=\"run\" type=\"application/json\">", report_markup);
    json_dump_callback(run, write_escaped, out, JSON_COMPACT | JSON_REAL_PRECISION(9));
    fprintf(out, "</script>\n<script>\n%s</script>\n", report_script);
    json_decref(run);
    bool failed = ferror(out);
    return fclose(out) == 0 && !failed;
}
