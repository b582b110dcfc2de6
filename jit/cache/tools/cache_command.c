#include "jit/cache/tools/cache_command.h"

#include "jit/cache/cache.h"
#include "jit/cache/folder.h"
#include "runtime/base/containers.h"
#include "runtime/base/text.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

static const char usage[] = "Usage: dewar cache [--directory=DIR] [show|clear] [PROGRAM]\n"
                            "Shows or clears what is kept for every program, or for those with this name.\n"
                            "DIR is what -XX:CacheDirectory names; the default is $XDG_CACHE_HOME/dewar.\n";

static int name_length(const char *folder_name) { return (int)(strrchr(folder_name, '.') - folder_name); }

static void count_records(const struct pack *packs, unsigned counts[2])
{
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
                counts[entry->key & 1]++;
        }
    }
    hmfree(seen);
}

static void show_last_run(int folder)
{
    int file = cache_file_open(folder, LAST_RUN);
    FILE *in = file < 0 ? NULL : fdopen(file, "r");
    if (!in)
        return;
    puts("    in the last run:");
    for (char line[128]; fgets(line, sizeof line, in);)
        printf("    %s", line);
    fclose(in);
}

static void show(int root, const struct cache_listing *program)
{
    char used[32];
    strftime(used, sizeof used, "%F %T", localtime(&(time_t){program->used_nanos / 1000000000}));
    int length = name_length(program->name);
    printf("%.*s\n    %lu KB, last used %s, build %s\n", length, program->name, (program->size_bytes + KB - 1) / KB,
           used, program->name + length + strlen(FOLDER_MARK));
    int folder = cache_folder_open(root, program->name, false);
    if (folder < 0) {
        puts("    not used, because another user could write to it");
        return;
    }
    uint32_t damaged = 0;
    unsigned counts[2] = {0};
    struct pack *packs = packs_open(folder, pack_seed(program->name), &damaged);
    count_records(packs, counts);
    if (packs || damaged)
        printf("    %u bodies and %u profiles in %td packs; %u damaged packs\n", counts[RECORD_BODY],
               counts[RECORD_PROFILE], arrlen(packs), damaged);
    packs_close(packs);
    show_last_run(folder);
    close(folder);
}

static int run(const char *path, bool clears, const char *wanted)
{
    int root = cache_root_open(path, false), status = 0;
    if (root < 0 && !access(path, F_OK)) {
        fprintf(stderr, "dewar: %s is not used: it must be a folder that only you or root can write to\n", path);
        return 1;
    }
    struct cache_listing *listing = root < 0 ? NULL : cache_list(root);
    uint64_t total_bytes = 0;
    unsigned count = 0;
    for (const struct cache_listing *at = listing; at && at < listing + arrlen(listing); at++) {
        if (wanted && ((int)strlen(wanted) != name_length(at->name) || !text_after(at->name, wanted)))
            continue;
        if (clears && !cache_folder_remove(root, at->name)) {
            fprintf(stderr, "dewar: cannot remove %s/%s: %m\n", path, at->name);
            status = 1;
            continue;
        }
        if (!clears)
            show(root, at);
        total_bytes += at->size_bytes;
        count++;
    }
    printf("%s %lu KB in %u folders of %s\n", clears ? "Cleared" : "In all,", (total_bytes + KB - 1) / KB, count, path);
    cache_listing_free(listing);
    return status;
}

int cache_command(int count, char **arguments)
{
    const char *directory = NULL, *words[2] = {"show", NULL};
    unsigned word_count = 0;
    bool understood = true;
    for (int i = 0; i < count; i++) {
        if (text_after(arguments[i], "--directory="))
            directory = text_after(arguments[i], "--directory=");
        else if (*arguments[i] != '-' && word_count < COUNT_OF(words))
            words[word_count++] = arguments[i];
        else
            understood = false;
    }
    bool clears = text_equals(words[0], "clear");
    if (!understood || (!clears && !text_equals(words[0], "show"))) {
        bool asked = count == 1 && text_equals(arguments[0], "--help");
        fputs(usage, asked ? stdout : stderr);
        return asked ? 0 : 2;
    }
    AUTO_FREE char *path = cache_root_path(directory);
    if (path)
        return run(path, clears, words[1]);
    fputs("dewar: there is no cache, since neither XDG_CACHE_HOME nor HOME is set\n", stderr);
    return 1;
}
