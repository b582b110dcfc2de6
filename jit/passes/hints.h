/* jit/passes/hints.h: the flags of a job that give GCC more freedom, and where Java's rules allow them. */
#pragma once

#include "jit/ir/graph.h"

/* They live as long as the graph, and hold until its nodes are next changed or visited. */
const struct hints *hints_find(struct graph *graph);
uint16_t hints_for(const struct hints *hints, const struct node *node);
