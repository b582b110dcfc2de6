/* jit/passes/relations.h: what the checks and branches that dominate a place say about its values.
 * Blocks are visited in order, and a block's nodes in theirs. It uses the nodes' visit and scratch. */
#pragma once

#include "jit/ir/fold.h"

struct relations {
    struct graph *graph; /* its block is the place */
    uint32_t round;
};

struct relations relations_start(struct graph *graph);
/* The test holds from here on. guard is what checked it, or NULL. */
void relations_add(struct relations *relations, struct test test, struct node *guard);
/* If an earlier guard checked the very same, *guard is set to it. */
enum truth relations_decide(struct relations *relations, struct test test, struct node **guard);
struct range relations_range(struct relations *relations, struct node *value);
/* The constant that the value is known to equal, or itself. */
struct node *relations_constant(struct relations *relations, struct node *value);
