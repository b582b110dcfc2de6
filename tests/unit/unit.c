#include "tests/unit/unit.h"

#include <xxhash.h>

uint64_t unit_random(uint64_t *state)
{
    ++*state;
    return XXH3_64bits(state, sizeof *state);
}
