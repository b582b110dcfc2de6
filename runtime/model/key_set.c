#include "runtime/model/key_set.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

void key_set_reset(struct key_set *set, size_t count)
{
    size_t size = 4;
    while (size < 2 * count)
        size *= 2;
    if (size > set->capacity) {
        set->slots = checked_realloc(set->slots, size * sizeof *set->slots);
        set->capacity = size;
    }
    set->mask = size - 1;
    memset(set->slots, 0, size * sizeof *set->slots);
}

static uint64_t *key_set_slot(const struct key_set *set, uint64_t key)
{
    size_t probe = XXH3_64bits(&key, sizeof key);
    while (set->slots[probe & set->mask] && set->slots[probe & set->mask] != key)
        probe++;
    return &set->slots[probe & set->mask];
}

bool key_set_has(const struct key_set *set, uint64_t key) { return *key_set_slot(set, key) != 0; }

bool key_set_add(struct key_set *set, uint64_t key)
{
    uint64_t *slot = key_set_slot(set, key);
    bool added = !*slot;
    *slot = key;
    return added;
}
