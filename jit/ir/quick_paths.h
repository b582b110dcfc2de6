/* jit/ir/quick_paths.h: the ways by which a method returns at once, having changed nothing: a recursion's base case, a
 * value that is already cached. The last block may also construct objects, since nothing is repeated after it. A caller
 * can take these itself, and call the method from its start for the rest. */
#pragma once

#include "jit/ir/block_map.h"

struct quick_paths {
    bool *blocks; /* by block index: whether it lies on one */
    uint32_t bytes;
    double share; /* of the method's calls */
};

struct quick_paths quick_paths_find(const struct block_map *map);
