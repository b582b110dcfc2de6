/* jit/cache/folder.h: the cache's place on disk.
 *
 *     ROOT/NAME.dewar-BUILD/files
 *
 * BUILD stands for this build of the VM and the kind of processor, so another's files are never even opened. A folder
 * is the unit of eviction, and its time says when it was last used. The cache holds machine code, so nothing is used
 * that anyone but this user or root could have written. Every failure is quiet. Results are descriptors, or -1. */
#pragma once

#include "runtime/base/base.h"

#define FOLDER_MARK ".dewar-"

/* Where the root is, given the CacheDirectory option or NULL. NULL if the user has no home. The caller frees it. */
char *cache_root_path(const char *option);

/* Creates what is missing only if asked to. */
int cache_root_open(const char *path, bool create);
int cache_folder_open(int root, const char *name, bool create);
int cache_file_open(int folder, const char *name);
/* A small file that is changed in place, open for reading and writing. It is created if need be. */
int cache_note_open(int folder, const char *name);

/* Waits until no other process writes to the folder. Closing the result lets the next one in. */
int cache_folder_lock(int folder);

/* The caller holds the folder's lock. Readers see the old file or all of the new one. */
int cache_file_begin(int folder);
/* Closes the file. With a NULL name it is dropped. */
bool cache_file_publish(int folder, int file, const char *name);

struct cache_listing {
    char *name;
    uint64_t size_bytes;
    int64_t used_nanos;
};

/* The names in a folder that contain part, in falling order. An stb_ds array; free it with cache_names_free(). */
char **cache_names(int folder, const char *part);
void cache_names_free(char **names);

/* The root's folders, most recently used first. An stb_ds array; free it with cache_listing_free(). */
struct cache_listing *cache_list(int root);
void cache_listing_free(struct cache_listing *listing);

/* What one program's packs may hold. A merge needs room for both the old packs and the new one. */
static inline uint64_t program_bound(uint64_t max_bytes) { return max_bytes / 2; }

bool cache_folder_remove(int root, const char *name);
/* Removes the folders used longest ago until the rest fit. */
void cache_trim(int root, uint64_t max_bytes);
