#include "jit/cache/tools/survey.h"

#include "jit/cache/folder.h"
#include "jit/cache/tools/contents.h"
#include "runtime/base/containers.h"

#include <unistd.h>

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

bool survey_cache(struct survey *survey)
{
    AUTO_FREE char *path = survey->shipped ? home_path("lib/cache") : cache_root_path(survey->directory);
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
