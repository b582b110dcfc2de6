#include "jit/cache/progress.h"

#include <unistd.h>
#include <xxhash.h>

struct checked_progress {
    struct progress progress;
    uint32_t checksum;
};

static uint32_t checksum_of(struct progress progress) { return (uint32_t)XXH3_64bits(&progress, sizeof progress); }

struct progress progress_read(int note)
{
    if (note < 0)
        return (struct progress){0};
    struct checked_progress stored;
    bool is_sound =
        pread(note, &stored, sizeof stored, 0) == sizeof stored && stored.checksum == checksum_of(stored.progress);
    close(note);
    return is_sound ? stored.progress : (struct progress){0};
}

void progress_write(int note, struct progress progress)
{
    if (note < 0)
        return;
    struct checked_progress stored = {progress, checksum_of(progress)};
    UNUSED ssize_t written = pwrite(note, &stored, sizeof stored, 0);
    close(note);
}

void progress_count_run(int note)
{
    if (note < 0)
        return;
    struct progress progress = progress_read(dup(note));
    progress.learnt_runs += progress.learnt_runs < LEARNING_RUNS;
    progress_write(note, progress);
}
