/* jit/cache/cache.h: the persistent cache, as the VM sees it. The worker writes bodies and profiles.
 * Thread-safe; nothing here polls. Anything wrong with the cache is a quiet miss. */
#pragma once

#include "jit/cache/pack.h"
#include "runtime/model/method.h"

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

/* The first use of the shipped packs costs milliseconds, which a very short run never gets back. Time is
 * measured in calls of this, so that a slow machine does not make a short run slower still. */
bool cache_is_too_early_for_shipped(void);

uint64_t cache_body_key(const struct code *code, uint32_t loop_bci);
uint64_t cache_profile_key(const struct code *code);

/* What a record will be known by once the worker has stored it. */
uint64_t cache_checksum(uint64_t key, const void *bytes, size_t size_bytes);

struct cache_record {
    void *bytes; /* the caller frees them, unless they are in an arena */
    size_t size_bytes;
    uint64_t checksum;
    bool shipped;
};

/* The program's own records come first. Start with a zeroed search but for its first three members. */
struct cache_search {
    uint64_t key;
    bool own_only;
    struct meta_arena *arena; /* to read into, or NULL */
    bool in_shipped, started;
    struct pack_search packs;
};

bool cache_search_next(struct cache_search *search, struct cache_record *record);

/* For dumps: the program's packs as they are now, which the caller closes; and a record that is in those or that a
 * search gave, which the caller frees, or NULL. */
struct pack *cache_open_latest(void);
void *cache_read_again(uint64_t key, uint64_t checksum, const struct pack *latest);

/* Adds records to the program's folder, filling in their checksums. It waits for other writers, so only at exit. */
void cache_write(struct record *records, size_t count);

/* cache_note_open() in the program's folder. */
int cache_open_note(const char *name, bool create_folder);

/* clang-format off */
#define CACHE_EVENTS(X) \
    X(HIT,       "hits") \
    X(SHIPPED,   "hits in the shipped JDK") \
    X(ABSENT,    "misses: not compiled before") \
    X(CHANGED,   "misses: a class or a constant changed") \
    X(UNSETTLED, "misses: needs what this run did not load") \
    X(DAMAGED,   "misses: a file was damaged") \
    X(OUTGROWN,  "recompiled: hotter, or on new paths") \
    X(CLASS_HIT, "classes found already checked or translated")
/* clang-format on */

enum cache_event {
#define AS_ENUM(name, meaning) CACHE_##name,
    CACHE_EVENTS(AS_ENUM)
#undef AS_ENUM
        CACHE_EVENT_COUNT
};

void cache_count(enum cache_event event, int amount);
uint32_t cache_counted(enum cache_event event);

/* Leaves the counts in the program's folder, in the file LAST_RUN, for `dewar cache`: a line of "COUNT meaning"
 * each. */
#define LAST_RUN "last-run"
void cache_shutdown(void);
