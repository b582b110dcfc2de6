/* jit/passes/arms.h: running an arm of a branch whichever way the branch goes.
 *
 * Its checks either are made early, as a guess that they would pass even where the arm is not taken, or are masked so
 * that they do. Its stores become conditional, since another thread could see a write that Java never made. */
#pragma once

#include "jit/ir/fold.h"

enum { MAX_ARM_GUARDS = 6, MAX_ARM_STORES = 4, MAX_ARM_OPERATIONS = 22 };

/* A successor of a branch. All but its terminator is to move. */
struct arm {
    struct block *block;
    struct node *guards[MAX_ARM_GUARDS], *stores[MAX_ARM_STORES];
    unsigned guard_count, store_count;
    unsigned operations; /* what it costs to run needlessly, but for guards and stores */
    bool loads_after_store, checks_after_store;
};

/* Fills in the rest, from the block. False if it cannot run needlessly. Arms that follow each other share a round. */
bool arm_scan(struct arm *arm, uint32_t round);

/* A guard whose state the arm's guards can take in order to be made early, or NULL. */
const struct node *arm_early_exit(const struct arm *arm, const struct node *branch);
bool arm_may_mask_guards(const struct arm *arm);
bool arm_may_store_conditionally(const struct arm *arm);

/* Moves what precedes the first store in front of the branch. With no early_exit, guards are masked. */
void arm_move_reads(struct graph *graph, const struct arm *arm, struct node *branch, const struct node *early_exit);
/* Then moves the rest. Guards are masked. */
void arm_move_writes(struct graph *graph, const struct arm *arm, struct node *branch);

/* What holds if the branch takes this arm. */
struct test arm_test(const struct arm *arm, const struct node *branch);
/* One value if the branch takes this arm, and another if not. It is added at the cursor. */
struct node *arm_select(struct graph *graph, const struct arm *arm, const struct node *branch, struct node *taken,
                        struct node *otherwise);
