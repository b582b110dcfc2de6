/* The input is a pack, which is searched, read, merged with a new record and read again.
 * Every checksum here is the same, so that the code behind the checksums is reached. */
#include "jit/cache/folder.h"
#include "jit/cache/pack.h"
#include "runtime/base/containers.h"
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

REPLACE(XXH3_64bits_withSeed);

XXH64_hash_t instead_of_XXH3_64bits_withSeed(UNUSED const void *bytes, UNUSED size_t size_bytes,
                                             UNUSED XXH64_hash_t seed)
{
    return 1;
}

enum { NEW_KEY = 0x7654320, MAX_PACK_BYTES = 1 << 20 };

/* How many sound records of the key there are. */
static unsigned count_records(const struct pack *packs, uint64_t key)
{
    unsigned count = 0;
    for (struct pack_search search = {.packs = packs, .key = key}; pack_search_next(&search);) {
        AUTO_FREE void *record = pack_read(search.pack, search.entry);
        count += record != NULL;
    }
    if (count > record_variants(key))
        fatal("a key has %u records", count);
    return count;
}

/* Gives whether the new record is there. */
static bool read_all(int folder)
{
    uint32_t damaged = 0;
    struct pack *packs = packs_open(folder, 0, &damaged);
    for (const struct pack *pack = packs; pack && pack < packs + arrlen(packs); pack++)
        for (uint32_t i = 0; i < pack->entry_count; i++)
            count_records(packs, pack->entries[i].key);
    bool found = count_records(packs, NEW_KEY);
    packs_close(packs);
    return found;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    int root = cache_root_open("cache", true);
    cache_folder_remove(root, "packs");
    int folder = cache_folder_open(root, "packs", true),
        file = openat(folder, "0" PACK_SUFFIX, O_WRONLY | O_CREAT, 0600);
    if (file < 0 || write(file, bytes, size_bytes) != (ssize_t)size_bytes)
        fatal("cannot write a pack: %m");
    close(file);
    read_all(folder);

    struct record record = {NEW_KEY, 1, NULL};
    arrput(record.bytes, 0);
    if (!packs_add(folder, 0, &record, 1, size_bytes % 2, MAX_PACK_BYTES) || !read_all(folder))
        fatal("a damaged pack kept a new record out");
    arrfree(record.bytes);
    close(folder);
    close(root);
    return 0;
}
