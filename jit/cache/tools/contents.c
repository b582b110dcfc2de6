#include "jit/cache/tools/contents.h"

#include "jit/cache/folder.h"
#include "runtime/base/containers.h"
#include "runtime/base/text.h"

#include <libgen.h>
#include <unistd.h>

bool open_root(const char *path, int *root)
{
    *root = cache_root_open(path, false);
    if (!path)
        fputs("dewar: there is no cache, since neither XDG_CACHE_HOME nor HOME is set\n", stderr);
    else if (*root < 0 && !access(path, F_OK))
        fprintf(stderr, "dewar: %s is not used: it must be a folder that only you or root can write to\n", path);
    else
        return true;
    return false;
}

int program_name_length(const char *folder_name) { return (int)(strrchr(folder_name, '.') - folder_name); }

bool is_folder_of(const char *folder_name, const char *program)
{
    return (int)strlen(program) == program_name_length(folder_name) && text_after(folder_name, program);
}

struct live_record *live_records(const struct pack *packs)
{
    struct live_record *records = NULL;
    struct {
        uint64_t key;
        bool value;
    } *seen = NULL;
    for (const struct pack *pack = packs; pack && pack < packs + arrlen(packs); pack++) {
        for (const struct pack_entry *entry = pack->entries; entry < pack->entries + pack->entry_count; entry++) {
            if (hmgeti(seen, entry->key) >= 0)
                continue;
            hmput(seen, entry->key, true);
            for (struct pack_search search = {.packs = packs, .key = entry->key}; pack_search_next(&search);)
                arrput(records, ((struct live_record){search.pack, search.entry}));
        }
    }
    hmfree(seen);
    return records;
}

char *home_path(const char *relative)
{
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    return checked_format("%s/%s", self ? dirname(dirname(self)) : "..", relative);
}
