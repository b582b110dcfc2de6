/* jit/passes/replay.h: copies of what a loop reads and computes, for an iteration that has not come yet.
 *
 * A straight run of blocks is copied in its order with all of its tests, so whatever was concluded from those holds for
 * the copies too. Where a test would fail, or a branch turn off, the copy gives up. Nothing that it does can be
 * seen. */
#pragma once

#include "jit/passes/counted.h"

struct replay {
    struct graph *graph; /* copies go at the end of its block */
    const struct loop *loop;
    struct block *given_up;
    struct node **copies; /* by id, for the loop's nodes; NULL for those that need something unknown */
    bool failed;          /* a test needed something unknown */
};

struct replay replay_new(struct graph *graph, const struct loop *loop, struct block *given_up);

/* Itself if the loop does not define it. */
struct node *replay_value(const struct replay *replay, struct node *node);

/* Whether it writes nothing, and never leaves compiled code but by a guard. */
bool node_only_reads(const struct node *node);

/* Copies those nodes but phis that only read, and passes over the rest. A branch must go on to next. */
void replay_block(struct replay *replay, const struct block *block, const struct block *next);
/* A whole iteration, of a loop whose every block leads to the next. */
void replay_iteration(struct replay *replay, const struct loop *loop);

/* Whether it is innermost, has just one way round, and only reads. */
bool loop_can_be_replayed(const struct loop *loop);
