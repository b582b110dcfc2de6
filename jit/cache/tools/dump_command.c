#include "jit/cache/tools/dump_command.h"

#include "jit/cache/folder.h"
#include "jit/cache/tools/contents.h"
#include "jit/show/show.h"
#include "runtime/base/containers.h"
#include "runtime/base/text.h"

#include <unistd.h>

static const char usage[] =
    "Usage: dewar dump [OPTIONS] [METHOD]\n"
    "Lists the compiled bodies in the cache, or shows every view of those with METHOD in their names.\n"
    "  --program=NAME       only this program's, as `dewar cache` names it\n"
    "  --shipped            the JDK's, which came with Dewar\n"
    "  --directory=DIR      the cache that -XX:CacheDirectory names\n"
    "  --source-path=DIRS   where the source files are\n"
    "  --json               everything, as JSON\n";

enum { SHOWN_CALLERS = 5 };

struct survey {
    const char *program, *filter, *source_path;
    bool shipped;
    void (*take)(struct survey *survey, const json_t *body);
    const char *explained;
    struct text_stream callers;
    unsigned body_count, own_count, caller_count;
};

static void survey_record(struct survey *survey, const char *folder_name, struct live_record record)
{
    AUTO_FREE struct image *image = pack_read(record.pack, record.entry);
    /* Another build may lay its images out otherwise. */
    if (!image || record.entry->size_bytes < sizeof *image || image_bytes(image) != record.entry->size_bytes)
        return;
    json_t *body = show_describe(&(struct specimen){image, .source_path = survey->source_path}, survey->filter);
    if (!body)
        return;
    AUTO_FREE char *program = checked_format("%.*s", program_name_length(folder_name), folder_name);
    json_object_update_new(body, json_pack("{s:i, s:s, s:o}", "id", ++survey->body_count, "origin",
                                           survey->shipped ? "shipped" : "cached", "program",
                                           json_text(survey->shipped ? "every program" : program)));
    survey->take(survey, body);
    json_decref(body);
}

static void survey_folder(struct survey *survey, int root, const char *name)
{
    int folder = cache_folder_open(root, name, false);
    if (folder < 0)
        return;
    struct pack *packs = packs_open(folder, pack_seed(name), &(uint32_t){0});
    struct live_record *records = live_records(packs);
    for (ptrdiff_t i = 0; i < arrlen(records); i++)
        if (record_kind(records[i].entry->key) == RECORD_BODY)
            survey_record(survey, name, records[i]);
    arrfree(records);
    packs_close(packs);
    close(folder);
}

static bool survey_cache(struct survey *survey, const char *directory)
{
    AUTO_FREE char *path = survey->shipped ? home_path("lib/cache") : cache_root_path(directory);
    int root;
    if (!open_root(path, &root))
        return false;
    struct cache_listing *listing = root < 0 ? NULL : cache_list(root);
    for (ptrdiff_t i = 0; i < arrlen(listing); i++)
        if (!survey->program || is_folder_of(listing[i].name, survey->program))
            survey_folder(survey, root, listing[i].name);
    cache_listing_free(listing);
    return true;
}

static void print_text(struct survey *survey, const json_t *body)
{
    if (survey->filter && survey->body_count > 1)
        putchar('\n');
    (survey->filter ? show_print_body : show_print_summary)(stdout, body);
}

static void print_json(struct survey *survey, const json_t *body)
{
    show_print_json(stdout, body, survey->body_count == 1);
}

int dump_command(int count, char **arguments)
{
    struct survey survey = {.take = print_text};
    const char *directory = NULL, *value;
    for (int i = 0; i < count; i++) {
        if ((value = text_after(arguments[i], "--directory="))) {
            directory = value;
        } else if ((value = text_after(arguments[i], "--program="))) {
            survey.program = value;
        } else if ((value = text_after(arguments[i], "--source-path="))) {
            survey.source_path = value;
        } else if (text_equals(arguments[i], "--shipped")) {
            survey.shipped = true;
        } else if (text_equals(arguments[i], "--json")) {
            survey.take = print_json;
        } else if (*arguments[i] != '-' && !survey.filter) {
            survey.filter = arguments[i];
        } else {
            bool asked = text_equals(arguments[i], "--help");
            fputs(usage, asked ? stdout : stderr);
            return asked ? 0 : 2;
        }
    }
    if (!survey_cache(&survey, directory))
        return 1;
    if (survey.take == print_json)
        show_end_json(stdout, !survey.body_count);
    if (!survey.body_count)
        fputs("dewar: the cache has no such body from this build\n", stderr);
    if (fflush(stdout) || ferror(stdout)) {
        fprintf(stderr, "dewar: cannot write the dump: %m\n");
        return 1;
    }
    return !survey.body_count;
}

static void explain_body(struct survey *survey, const json_t *body)
{
    const json_t *item;
    size_t index;
    if (strstr(json_text_at(body, "name"), survey->explained)) {
        survey->own_count++;
        printf("%s\n  %s has %lld bytes of %s optimised code in the cache, for %s.\n", json_text_at(body, "name"),
               json_object_get(body, "loop_bci") ? "One of its loops" : "It", json_integer_at(body, "size"),
               text_equals(json_text_at(body, "tier"), tier_name(TIER_HOT)) ? "fully" : "lightly",
               json_text_at(body, "program"));
        return;
    }
    json_array_foreach(json_object_get(body, "inlined"), index, item)
        if (strstr(json_string_value(item), survey->explained) && survey->caller_count++ < SHOWN_CALLERS)
            fprintf(survey->callers.file, "%s is inlined in %s.\n", json_string_value(item),
                    json_text_at(body, "name"));
}

int explain_command(const char *method)
{
    struct survey survey = {.source_path = "", .take = explain_body, .explained = method};
    text_stream_open(&survey.callers);
    bool surveyed = survey_cache(&survey, NULL);
    survey.shipped = true;
    surveyed &= survey_cache(&survey, NULL);
    AUTO_FREE char *callers = text_stream_close(&survey.callers);
    if (!surveyed)
        return 1;
    fputs(callers, stdout);
    if (survey.caller_count > SHOWN_CALLERS)
        printf("It is inlined in %u more places.\n", survey.caller_count - SHOWN_CALLERS);
    if (!survey.own_count && !survey.caller_count)
        printf("No method with \"%s\" in its name is compiled in the cache: none became hot, or the compiler refused.\n"
               "To learn which, put the arguments of java after the method.\n",
               method);
    return 0;
}
