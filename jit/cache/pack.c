#include "jit/cache/pack.h"

#include "jit/cache/folder.h"
#include "runtime/base/containers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

enum { MAX_OPEN_PACKS = 24, MAX_RECORD_BYTES = 64 * MB };

struct pack_header {
    uint64_t index_checksum;
    uint32_t entry_count, size_bytes;
};

uint64_t pack_seed(const char *folder_name) { return XXH3_64bits(folder_name, strlen(folder_name)); }

uint64_t record_checksum(uint64_t seed, uint64_t key, const void *bytes, size_t size_bytes)
{
    return XXH3_64bits_withSeed(bytes, size_bytes, seed + key) | 1;
}

static void *read_at(int descriptor, size_t offset, size_t size_bytes)
{
    void *bytes = checked_realloc(NULL, size_bytes);
    if (pread(descriptor, bytes, size_bytes, (off_t)offset) == (ssize_t)size_bytes)
        return bytes;
    free(bytes);
    return NULL;
}

/* Keys are spread evenly, so this is about where the key's entry would be. */
static size_t expected_index(const struct pack *pack, uint64_t key) { return (key >> 32) * pack->entry_count >> 32; }

static uint16_t filter_bit(uint64_t key) { return (uint16_t)(1 << (key >> 8 & 15)); }

static void build_filter(struct pack *pack)
{
    pack->filter = checked_calloc(pack->entry_count + 1, sizeof *pack->filter);
    for (const struct pack_entry *entry = pack->entries; entry < pack->entries + pack->entry_count; entry++)
        pack->filter[expected_index(pack, entry->key)] |= filter_bit(entry->key);
}

static bool pack_open(struct pack *pack, int folder, const char *name, uint64_t seed)
{
    *pack = (struct pack){.descriptor = cache_file_open(folder, name), .seed = seed};
    if (pack->descriptor < 0)
        return false;
    struct pack_header header;
    struct stat status;
    if (pread(pack->descriptor, &header, sizeof header, 0) == sizeof header && !fstat(pack->descriptor, &status) &&
        header.entry_count <= (size_t)status.st_size / sizeof *pack->entries) {
        size_t index_bytes = header.entry_count * sizeof *pack->entries;
        pack->file_bytes = (uint64_t)status.st_size;
        pack->entry_count = header.entry_count;
        pack->entries = read_at(pack->descriptor, sizeof header, index_bytes);
        if (pack->entries &&
            record_checksum(seed, header.size_bytes, pack->entries, index_bytes) == header.index_checksum) {
            build_filter(pack);
            return true;
        }
    }
    free(pack->entries);
    close(pack->descriptor);
    errno = EBADMSG;
    return false;
}

void packs_close(struct pack *packs)
{
    for (ptrdiff_t i = 0; i < arrlen(packs); i++) {
        close(packs[i].descriptor);
        free(packs[i].entries);
        free(packs[i].filter);
    }
    arrfree(packs);
}

struct pack *packs_open(int folder, uint64_t seed, uint32_t *damaged)
{
    for (int attempts_left = 2;; attempts_left--) {
        struct pack *packs = NULL, pack;
        uint32_t failures = 0;
        bool merged_meanwhile = false;
        char **names = cache_names(folder, PACK_SUFFIX);
        for (ptrdiff_t i = 0; i < arrlen(names) && arrlen(packs) < MAX_OPEN_PACKS; i++) {
            if (pack_open(&pack, folder, names[i], seed))
                arrput(packs, pack);
            else if (errno == ENOENT)
                merged_meanwhile = true;
            else
                failures++;
        }
        cache_names_free(names);
        if (!merged_meanwhile || !attempts_left) {
            *damaged += failures;
            return packs;
        }
        packs_close(packs);
    }
}

/* The end, if the key is known to be absent. The gap between two keys says about how many entries lie between them. */
static const struct pack_entry *first_entry_from(const struct pack *pack, uint64_t key)
{
    enum { GUESSES = 2 };
    const struct pack_entry *entries = pack->entries;
    int64_t count = pack->entry_count, at = (int64_t)expected_index(pack, key);
    if (!(pack->filter[at] & filter_bit(key)))
        return entries + count;
    for (int guess = 0; guess < GUESSES; guess++) {
        at += ((int64_t)(key >> 33) - (int64_t)(entries[at].key >> 33)) * count / ((int64_t)1 << 31);
        at = MIN(MAX(at, 0), count - 1);
    }
    while (at > 0 && entries[at - 1].key >= key)
        at--;
    while (at < count && entries[at].key < key)
        at++;
    return entries + at;
}

/* Whether this is the first time that the search meets the checksum. */
static bool pass(struct pack_search *search, uint64_t checksum)
{
    for (unsigned i = 0; i < search->passed_count; i++)
        if (search->passed[i] == checksum)
            return false;
    if (search->passed_count < COUNT_OF(search->passed))
        search->passed[search->passed_count++] = checksum;
    return true;
}

bool pack_search_next(struct pack_search *search)
{
    if (!search->pack)
        search->pack = search->packs;
    while (search->pack && search->pack < search->packs + arrlen(search->packs) &&
           search->found_count < record_variants(search->key)) {
        const struct pack *pack = search->pack;
        search->entry = search->entry ? search->entry + 1 : first_entry_from(pack, search->key);
        if (search->entry == pack->entries + pack->entry_count || search->entry->key != search->key) {
            search->pack++;
            search->entry = NULL;
        } else if (pass(search, search->entry->checksum) && search->entry->size_bytes &&
                   search->entry->size_bytes <= MAX_RECORD_BYTES) {
            search->found_count++;
            return true;
        }
    }
    return false;
}

bool pack_read_into(const struct pack *pack, const struct pack_entry *entry, void *bytes)
{
    return pread(pack->descriptor, bytes, entry->size_bytes, entry->offset) == entry->size_bytes &&
           record_checksum(pack->seed, entry->key, bytes, entry->size_bytes) == entry->checksum;
}

void *pack_read(const struct pack *pack, const struct pack_entry *entry)
{
    if (entry->size_bytes > pack->file_bytes)
        return NULL;
    void *bytes = checked_realloc(NULL, entry->size_bytes);
    if (pack_read_into(pack, entry, bytes))
        return bytes;
    free(bytes);
    return NULL;
}

/* A record on its way into a new pack, from memory or from an old pack. */
struct candidate {
    struct pack_entry entry;
    const struct pack *pack;
    const void *bytes;
    uint64_t age;
};

static int by_age(const void *one, const void *other)
{
    const struct candidate *first = one, *second = other;
    return (first->age > second->age) - (first->age < second->age);
}

static int by_key_then_age(const void *one, const void *other)
{
    uint64_t first = ((const struct candidate *)one)->entry.key, second = ((const struct candidate *)other)->entry.key;
    return first != second ? (first > second) - (first < second) : by_age(one, other);
}

/* Records lie in a pack newest first, so an offset is an age. */
static struct candidate *gather(const struct record *records, size_t count, const struct pack *packs)
{
    struct candidate *candidates = NULL;
    for (size_t i = 0; i < count; i++) {
        struct pack_entry entry = {records[i].key, records[i].checksum, 0, (uint32_t)arrlen(records[i].bytes)};
        arrput(candidates, ((struct candidate){entry, NULL, records[i].bytes, count - i}));
    }
    for (ptrdiff_t i = 0; i < arrlen(packs); i++)
        for (const struct pack_entry *entry = packs[i].entries; entry < packs[i].entries + packs[i].entry_count;
             entry++)
            arrput(candidates,
                   ((struct candidate){*entry, &packs[i], NULL,
                                       (uint64_t)(i + 1) << 33 | (uint64_t)entry->offset << 1 | !!entry->size_bytes}));
    return candidates;
}

/* Leaves the live ones, newest first. What supersedes is kept only while there are older packs. */
static void drop_dead(struct candidate *candidates, bool has_older)
{
    qsort(candidates, arrlenu(candidates), sizeof *candidates, by_key_then_age);
    struct pack_search search = {0};
    size_t kept = 0;
    for (ptrdiff_t i = 0; i < arrlen(candidates); i++) {
        const struct pack_entry *entry = &candidates[i].entry;
        if (entry->key != search.key)
            search = (struct pack_search){.key = entry->key};
        if (pass(&search, entry->checksum) &&
            (entry->size_bytes ? search.found_count++ < record_variants(entry->key) : has_older))
            candidates[kept++] = candidates[i];
    }
    arrsetlen(candidates, kept);
    qsort(candidates, kept, sizeof *candidates, by_age);
}

static bool write_at(int file, const void *bytes, size_t size_bytes, size_t offset)
{
    return pwrite(file, bytes, size_bytes, (off_t)offset) == (ssize_t)size_bytes;
}

static bool write_pack(int file, uint64_t seed, struct candidate *candidates, uint64_t max_bytes)
{
    size_t count = 0, size_bytes = sizeof(struct pack_header);
    while (count < arrlenu(candidates) &&
           (size_bytes += sizeof(struct pack_entry) + candidates[count].entry.size_bytes) <= max_bytes)
        count++;
    size_t end = sizeof(struct pack_header) + count * sizeof(struct pack_entry), kept = 0;
    for (struct candidate *at = candidates; at < candidates + count; at++) {
        AUTO_FREE void *old = at->pack && at->entry.size_bytes ? pack_read(at->pack, &at->entry) : NULL;
        if (at->entry.size_bytes && !at->bytes && !old)
            continue;
        if (!write_at(file, old ? old : at->bytes, at->entry.size_bytes, end))
            return false;
        at->entry.offset = (uint32_t)end;
        end += at->entry.size_bytes;
        candidates[kept++] = *at;
    }
    qsort(candidates, kept, sizeof *candidates, by_key_then_age);
    size_t index_bytes = kept * sizeof(struct pack_entry);
    AUTO_FREE struct pack_entry *index = checked_calloc(kept, sizeof *index);
    for (size_t i = 0; i < kept; i++)
        index[i] = candidates[i].entry;
    struct pack_header header = {record_checksum(seed, end, index, index_bytes), (uint32_t)kept, (uint32_t)end};
    return write_at(file, &header, sizeof header, 0) && write_at(file, index, index_bytes, sizeof header);
}

/* Later than every name in the folder, even if the clock has gone back. */
static char *next_name(char *const *names)
{
    uint64_t stamp = clock_nanos(CLOCK_REALTIME), newest = names ? strtoull(names[0], NULL, 16) : 0;
    return checked_format("%016lx" PACK_SUFFIX, stamp > newest ? stamp : newest + 1);
}

bool packs_add(int folder, uint64_t seed, const struct record *records, size_t count, bool thorough, uint64_t max_bytes)
{
    int lock = cache_folder_lock(folder);
    if (lock < 0)
        return false;
    uint64_t size_bytes = 0;
    for (size_t i = 0; i < count; i++)
        size_bytes += sizeof(struct pack_entry) + arrlenu(records[i].bytes);

    char **names = cache_names(folder, PACK_SUFFIX);
    struct pack *packs = NULL, pack;
    ptrdiff_t merged_count = 0;
    for (struct stat status; merged_count < arrlen(names); merged_count++) {
        uint64_t old_bytes =
            fstatat(folder, names[merged_count], &status, AT_SYMLINK_NOFOLLOW) ? 0 : (uint64_t)status.st_size;
        if (!thorough && old_bytes > 2 * size_bytes)
            break;
        size_bytes += old_bytes;
        if (pack_open(&pack, folder, names[merged_count], seed))
            arrput(packs, pack);
    }

    struct candidate *candidates = gather(records, count, packs);
    if (candidates)
        drop_dead(candidates, merged_count < arrlen(names));
    AUTO_FREE char *name = next_name(names);
    int file = candidates ? cache_file_begin(folder) : -1;
    bool written = file >= 0 && write_pack(file, seed, candidates, max_bytes < UINT32_MAX ? max_bytes : UINT32_MAX);
    bool published = file >= 0 && cache_file_publish(folder, file, written ? name : NULL);
    for (ptrdiff_t i = 0; published && i < merged_count; i++)
        unlinkat(folder, names[i], 0);
    arrfree(candidates);
    packs_close(packs);
    cache_names_free(names);
    close(lock);
    return published;
}
