/* jit/cache/cache.h: the persistent cache, as the VM sees it. The VM only reads packs; its worker writes them.
 * Thread-safe; nothing here polls. Anything wrong with the cache is a quiet miss. */
#pragma once

#include "jit/cache/pack.h"
#include "runtime/model/method.h"

/* The folder for any files of this name (folder.h), such as a snapshot's. -1 if the cache is off, unsafe or missing.
 * It needs only the flags. After adding to it, call cache_keep_bound(). */
int cache_open_named(const char *name, bool create);
void cache_keep_bound(void);

/* Opens the packs of the program that this launcher's command runs, and those that the JDK ships. */
void cache_init(const char *command);
/* Again, in a fork that has closed its descriptors. */
void cache_open_packs(void);

/* For the worker: the root, created if need be, or -1; and the name of the program's folder. */
int cache_open_root(void);
const char *cache_program_folder(void);

/* Creates the root if need be. */
bool cache_is_writable(void);

/* Whether there is anything to find. */
bool cache_has_packs(void);
bool cache_has_own_packs(void);

uint64_t cache_body_key(const struct code *code, uint32_t loop_bci);
uint64_t cache_profile_key(const struct code *code);

/* What a record will be known by once the worker has stored it. */
uint64_t cache_checksum(uint64_t key, const void *bytes, size_t size_bytes);

struct cache_record {
    void *bytes; /* the caller frees them */
    size_t size_bytes;
    uint64_t checksum;
    bool shipped;
};

/* The program's own records come first. Start with a zeroed search but for its first two members. */
struct cache_search {
    uint64_t key;
    bool own_only;
    bool in_shipped, started;
    struct pack_search packs;
};

bool cache_search_next(struct cache_search *search, struct cache_record *record);

/* For dumps: the program's packs as they are now, which the caller closes; and a record that is in those or that a
 * search gave, which the caller frees, or NULL. */
struct pack *cache_open_latest(void);
void *cache_read_again(uint64_t key, uint64_t checksum, const struct pack *latest);

/* clang-format off */
#define CACHE_EVENTS(X) \
    X(HIT,       "hits") \
    X(SHIPPED,   "hits in the shipped JDK") \
    X(ABSENT,    "misses: not compiled before") \
    X(CHANGED,   "misses: a class or a constant changed") \
    X(UNSETTLED, "misses: needs what this run did not load") \
    X(DAMAGED,   "misses: a file was damaged") \
    X(OUTGROWN,  "recompiled: hotter, or on new paths")
/* clang-format on */

enum cache_event {
#define AS_ENUM(name, meaning) CACHE_##name,
    CACHE_EVENTS(AS_ENUM)
#undef AS_ENUM
        CACHE_EVENT_COUNT
};

void cache_count(enum cache_event event, int amount);
uint32_t cache_counted(enum cache_event event);

/* Leaves the counts in the program's folder, in the file LAST_RUN, for `dewar cache`: a line of "COUNT meaning" each.
 */
#define LAST_RUN "last-run"
void cache_shutdown(void);
