/* jit/passes/runs.h: what build_arrays.c and build_strings.c share: runs of elements, and the steps that work on
 * them. */
#pragma once

#include "jit/passes/builder.h"
#include "jit/steps.h"

/* Elements from an index on. */
struct run {
    struct node *array, *start;
};

struct run whole(struct builder *builder, struct node *array);
struct node *build_step(struct builder *builder, enum job_step step, unsigned shift, struct run one, struct run other,
                        struct node *count);

/* Gathers into *signs, for one test, ints of which one is negative unless the run has count elements. count itself
 * must not be. *signs is NULL at first, and stays so while none can be negative. */
void add_bounds(struct builder *builder, struct node **signs, struct run run, struct node *count);

/* The rest of build_array_intrinsic(). It also gives NULL where it leaves the unusual cases to the method. */
struct node *build_string_intrinsic(struct builder *builder, const struct call *call, const struct method *method);
