/* runtime/model/meta_map.h: a hash map inside metaspace, from one metaspace address to another.
 * A zeroed map is empty. Readers need no lock; writers hold a lock of the caller's. */
#pragma once

#include "runtime/model/metaspace.h"

struct meta_map {
    struct meta_map_table *table;
    uint32_t count;
};

void *meta_map_get(const struct meta_map *map, const void *key);
/* Adds or replaces. Tables come from the arena, which must be the same in every call. */
void meta_map_put(struct meta_map *map, struct meta_arena *arena, const void *key, void *value);
/* Only at a safepoint, and not while stepping through the map. */
void meta_map_remove(struct meta_map *map, const void *key);
void meta_map_remove_if(struct meta_map *map, bool (*is_dead)(const void *value));
/* Steps through the values; *cursor starts at 0. NULL at the end. */
void *meta_map_next(const struct meta_map *map, uint32_t *cursor);
