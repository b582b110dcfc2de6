#include "jit/gcc/store.h"

#include "jit/cache/folder.h"
#include "jit/cache/pack.h"
#include "jit/cache/progress.h"
#include "runtime/base/containers.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* The bound is checked each time that this share of it has been written. */
enum { TRIM_SHARE = 64 };

static int folder = -1;
static uint64_t seed, bound_bytes, written_bytes, trimmed_at_bytes;
static struct record *records;

void store_open(const char *folder_name, uint64_t max_bytes)
{
    fcntl(WORKER_CACHE_ROOT, F_SETFD, FD_CLOEXEC);
    folder = cache_folder_open(WORKER_CACHE_ROOT, folder_name, true);
    if (folder >= 0 && faccessat(folder, ".", W_OK, AT_EACCESS))
        folder = -1;
    seed = pack_seed(folder_name);
    bound_bytes = max_bytes;
}

bool store_is_open(void) { return folder >= 0; }

void store_add(uint64_t key, const void *bytes, size_t size_bytes)
{
    if (!store_is_open())
        return;
    struct record record = {key, record_checksum(seed, key, bytes, size_bytes), NULL};
    bytes_append(&record.bytes, bytes, size_bytes);
    arrput(records, record);
    written_bytes += size_bytes;
}

void store_supersede(uint64_t key, uint64_t checksum)
{
    if (store_is_open() && checksum)
        arrput(records, ((struct record){key, checksum, NULL}));
}

static void write_records(bool thorough)
{
    bool trims = thorough || written_bytes - trimmed_at_bytes > bound_bytes / TRIM_SHARE;
    if (!packs_add(folder, seed, records, arrlenu(records), trims, program_bound(bound_bytes)) ||
        written_bytes > bound_bytes)
        folder = -1;
    while (arrlen(records)) {
        struct record record = arrpop(records);
        arrfree(record.bytes);
    }
    if (trims) {
        cache_trim(WORKER_CACHE_ROOT, bound_bytes);
        trimmed_at_bytes = written_bytes;
    }
}

void store_publish(void)
{
    if (store_is_open() && arrlen(records))
        write_records(false);
}

bool store_claim_lingering(void)
{
    int file = store_is_open() ? cache_note_open(folder, "lingering") : -1;
    return file >= 0 && !flock(file, LOCK_EX | LOCK_NB);
}

bool store_take_turn(void) { return store_is_open() && !flock(WORKER_CACHE_ROOT, LOCK_EX | LOCK_NB); }

void store_count_run(void)
{
    if (store_is_open())
        progress_count_run(cache_note_open(folder, PROGRESS_NOTE));
}

void store_close(void)
{
    if (store_is_open() && written_bytes)
        write_records(true);
}
