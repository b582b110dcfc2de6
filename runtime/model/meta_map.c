/* runtime/model/meta_map.c: open addressing with linear probing.
 * Invariant: a reader that sees a key sees its value, and a table that was outgrown stays readable. */
#include "runtime/model/meta_map.h"

#include "runtime/model/probing.h"

enum { FIRST_CAPACITY = 4 };

struct meta_map_slot {
    low_t key, value;
};

struct meta_map_table {
    uint32_t mask;
    struct meta_map_slot slots[];
};

static uint32_t key_hash(low_t key) { return (uint32_t)(key * 0x9E3779B97F4A7C15UL >> 32); }

/* The key's slot, or the empty one where it belongs. */
static struct meta_map_slot *slot_for(struct meta_map_table *table, low_t key, bool *present)
{
    for (uint32_t probe = key_hash(key);; probe++) {
        struct meta_map_slot *slot = &table->slots[probe & table->mask];
        low_t found = load_acquire(&slot->key);
        *present = found != 0;
        if (found == key || !found)
            return slot;
    }
}

void *meta_map_get(const struct meta_map *map, const void *key)
{
    struct meta_map_table *table = load_acquire(&map->table);
    if (!table)
        return NULL;
    bool present;
    const struct meta_map_slot *slot = slot_for(table, low_from(key), &present);
    return present ? low_address(load_acquire(&slot->value)) : NULL;
}

static void grow(struct meta_map *map, struct meta_arena *arena)
{
    const struct meta_map_table *old = map->table;
    uint32_t capacity = old ? 2 * (old->mask + 1) : FIRST_CAPACITY;
    struct meta_map_table *table = meta_alloc(arena, sizeof *table + capacity * sizeof table->slots[0]);
    table->mask = capacity - 1;
    bool present;
    for (uint32_t i = 0; old && i <= old->mask; i++)
        if (old->slots[i].key)
            *slot_for(table, old->slots[i].key, &present) = old->slots[i];
    store_release(&map->table, table);
}

void meta_map_put(struct meta_map *map, struct meta_arena *arena, const void *key, void *value)
{
    assert(key && value);
    if (!map->table || 4 * map->count >= 3 * (map->table->mask + 1))
        grow(map, arena);
    bool present;
    struct meta_map_slot *slot = slot_for(map->table, low_from(key), &present);
    store_release(&slot->value, low_from(value));
    store_release(&slot->key, low_from(key));
    map->count += !present;
}

void meta_map_remove(struct meta_map *map, const void *key)
{
    struct meta_map_table *table = map->table;
    if (!table)
        return;
    bool present;
    uint32_t hole = (uint32_t)(slot_for(table, low_from(key), &present) - table->slots);
    if (!present)
        return;
    for (uint32_t i = (hole + 1) & table->mask; table->slots[i].key; i = (i + 1) & table->mask) {
        if (probe_crosses_hole(key_hash(table->slots[i].key), hole, i, table->mask)) {
            table->slots[hole] = table->slots[i];
            hole = i;
        }
    }
    table->slots[hole] = (struct meta_map_slot){0};
    map->count--;
}

void meta_map_remove_if(struct meta_map *map, bool (*is_dead)(const void *value))
{
    /* A removal may pull a later entry into the same slot. */
    for (uint32_t i = 0; map->table && i <= map->table->mask; i++) {
        const struct meta_map_slot *slot = &map->table->slots[i];
        while (slot->key && is_dead(low_address(slot->value)))
            meta_map_remove(map, low_address(slot->key));
    }
}

void *meta_map_next(const struct meta_map *map, uint32_t *cursor)
{
    const struct meta_map_table *table = load_acquire(&map->table);
    while (table && *cursor <= table->mask) {
        const struct meta_map_slot *slot = &table->slots[(*cursor)++];
        if (load_acquire(&slot->key))
            return low_address(load_acquire(&slot->value));
    }
    return NULL;
}
