#include "jit/cache/tools/cache_command.h"

#include "jit/cache/cache.h"
#include "jit/cache/folder.h"
#include "jit/cache/progress.h"
#include "jit/cache/tools/contents.h"
#include "runtime/base/containers.h"
#include "runtime/base/text.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

static const char usage[] = "Usage: dewar cache [--directory=DIR] [show|clear] [PROGRAM]\n"
                            "Shows or clears what is kept for every program, or for those with this name.\n"
                            "DIR is what -XX:CacheDirectory names; the default is $XDG_CACHE_HOME/dewar.\n";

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

static void show_progress(int folder)
{
    uint32_t runs = progress_read(cache_file_open(folder, PROGRESS_NOTE)).learnt_runs;
    if (runs < LEARNING_RUNS)
        printf("    learning: %u of %d runs\n", runs, LEARNING_RUNS);
    else
        puts("    settled: nothing more is compiled unless the program changes");
}

static void show(int root, const struct cache_listing *program)
{
    char used[32];
    strftime(used, sizeof used, "%F %T", localtime(&(time_t){program->used_nanos / NANOS_PER_SECOND}));
    int length = program_name_length(program->name);
    printf("%.*s\n    %lu KB, last used %s, build %s\n", length, program->name, (program->size_bytes + KB - 1) / KB,
           used, program->name + length + strlen(FOLDER_MARK));
    int folder = cache_folder_open(root, program->name, false);
    if (folder < 0) {
        puts("    not used, because another user could write to it");
        return;
    }
    uint32_t damaged = 0;
    unsigned counts[RECORD_KIND_MASK + 1] = {0};
    struct pack *packs = packs_open(folder, pack_seed(program->name), &damaged);
    struct live_record *records = live_records(packs);
    for (ptrdiff_t i = 0; i < arrlen(records); i++)
        counts[record_kind(records[i].entry->key)]++;
    arrfree(records);
    if (packs || damaged)
        printf("    %u classes, %u bodies and %u profiles in %td packs; %u damaged packs\n", counts[RECORD_CLASS],
               counts[RECORD_BODY], counts[RECORD_PROFILE], arrlen(packs), damaged);
    packs_close(packs);
    show_progress(folder);
    show_last_run(folder);
    close(folder);
}

static int run(const char *path, bool clears, const char *wanted)
{
    int root, status = 0;
    if (!open_root(path, &root))
        return 1;
    struct cache_listing *listing = root < 0 ? NULL : cache_list(root);
    uint64_t total_bytes = 0;
    unsigned count = 0;
    for (const struct cache_listing *at = listing; at && at < listing + arrlen(listing); at++) {
        if (wanted && !is_folder_of(at->name, wanted))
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
    return run(path, clears, words[1]);
}
