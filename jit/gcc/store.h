/* jit/gcc/store.h: the worker's side of the cache. With no cache, or one that cannot be written, these do nothing. */
#pragma once

#include "jit/channel.h"

/* The root is open as WORKER_CACHE_ROOT. */
void store_open(const char *folder_name, uint64_t max_bytes);

/* These keep a copy for the next store_publish(). */
void store_add(uint64_t key, const void *bytes, size_t size_bytes);
void store_supersede(uint64_t key, uint64_t checksum);

void store_publish(void);

/* Whether publishing still works. It stops if the cache is removed, or if this program alone fills it. */
bool store_is_open(void);

/* The first is true for at most one living worker of a program, and the second for at most one of the whole cache. */
bool store_claim_lingering(void);
bool store_take_turn(void);

/* See jit/cache/progress.h. */
void store_count_run(void);

/* Leaves the program with one pack, and the cache within its bound. */
void store_close(void);
