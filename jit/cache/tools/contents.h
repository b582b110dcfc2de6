/* jit/cache/tools/contents.h: finding what a cache holds, for the commands of `dewar`. */
#pragma once

#include "jit/cache/pack.h"

/* path is what cache_root_path() gave. *root is -1 if there is no such folder yet. False after saying what is wrong. */
MUST_CHECK bool open_root(const char *path, int *root);

int program_name_length(const char *folder_name);
bool is_folder_of(const char *folder_name, const char *program);

struct live_record {
    const struct pack *pack;
    const struct pack_entry *entry;
};

/* Those that a VM could find, as an stb_ds array. */
struct live_record *live_records(const struct pack *packs);

/* A path in the JAVA_HOME that this program belongs to. The caller frees it. */
char *home_path(const char *relative);
