/* jit/cache/pack.h: the files that hold a program's bodies, profiles and classes.
 *
 *     struct pack_header | struct pack_entry, by key, newest first | records
 *
 * 1. A pack never changes. It is written whole under the folder's lock, and then renamed into place.
 * 2. Packs are named by the time of their newest record, so falling order of name is newest first.
 * 3. The index and each record have a checksum seeded with the folder's name, and nothing is used before its checksum
 *    is. Packs are read, never mapped, so one that shrinks under a reader is a miss and not a signal.
 * 4. Writers merge small packs into larger ones, dropping what is damaged or superseded; so the cache heals. */
#pragma once

#include "runtime/base/base.h"

#define PACK_SUFFIX ".pack"

/* A key's lowest bits say which kind its record is. The rest are a hash. */
enum record_kind { RECORD_BODY, RECORD_PROFILE, RECORD_CLASS, RECORD_KIND_MASK };

static inline uint64_t record_key(uint64_t hash, enum record_kind kind)
{
    return (hash & ~(uint64_t)RECORD_KIND_MASK) | kind;
}
static inline enum record_kind record_kind(uint64_t key) { return key & RECORD_KIND_MASK; }

/* How many records of one key are kept: a method may need a body for each set of facts. */
static inline unsigned record_variants(uint64_t key) { return record_kind(key) == RECORD_BODY ? 4 : 1; }

/* One with no bytes says that the older record with this key and checksum is superseded. */
struct pack_entry {
    uint64_t key, checksum;
    uint32_t offset, size_bytes;
};

struct pack {
    int descriptor;
    uint32_t entry_count;
    uint64_t seed, file_bytes;
    struct pack_entry *entries;
    uint16_t *filter; /* a word for each entry, with a bit set for each key; most searches are for what is absent */
};

uint64_t pack_seed(const char *folder_name);
/* Never 0. */
uint64_t record_checksum(uint64_t seed, uint64_t key, const void *bytes, size_t size_bytes);

/* The folder's sound packs, newest first, as an stb_ds array. Adds the number of the others to *damaged. */
struct pack *packs_open(int folder, uint64_t seed, uint32_t *damaged);
void packs_close(struct pack *packs);

/* Steps through the live records of one key, newest first: start with a zeroed search but for its first two members. */
struct pack_search {
    const struct pack *packs;
    uint64_t key;
    const struct pack *pack; /* of the entry that was found */
    const struct pack_entry *entry;
    unsigned found_count, passed_count;
    uint64_t passed[32]; /* checksums that are superseded, or were given already */
};

bool pack_search_next(struct pack_search *search);

/* False if the record is damaged. Thread-safe. */
MUST_CHECK bool pack_read_into(const struct pack *pack, const struct pack_entry *entry, void *bytes);
/* The same, giving memory that the caller frees, or NULL. */
void *pack_read(const struct pack *pack, const struct pack_entry *entry);

/* Writing. */

struct record {
    uint64_t key, checksum;
    uint8_t *bytes; /* an stb_ds array; NULL supersedes */
};

/* Publishes the records, of which later ones are newer, and merges the newest packs while they are of like size or, if
 * thorough, all of them. A merged pack keeps at most max_bytes, newest first. False if nothing could be written. */
bool packs_add(int folder, uint64_t seed, const struct record *records, size_t count, bool thorough,
               uint64_t max_bytes);
