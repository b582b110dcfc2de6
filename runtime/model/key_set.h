/* runtime/model/key_set.h: a set of non-zero numbers on the C heap, for finding duplicates in a class file.
 * Its memory is used again from one member to the next. Start with a zeroed one, and free its slots at the end. */
#pragma once

#include "runtime/base/base.h"

struct key_set {
    uint64_t *slots;
    size_t mask, capacity;
};

/* Empties the set and makes room for this many keys. */
void key_set_reset(struct key_set *set, size_t count);
bool key_set_has(const struct key_set *set, uint64_t key);
/* False if it was there. */
bool key_set_add(struct key_set *set, uint64_t key);
