/* jit/passes/counted.h: loops that step an int by a constant towards a limit that does not change. */
#pragma once

#include "jit/ir/fold.h"

struct counted_loop {
    struct node *counter, *next; /* the header's phi, and what the latch gives it */
    struct node *start, *limit;
    int32_t step;
    bool inclusive;     /* it goes on while the tested value equals the limit */
    bool tests_next;    /* the test is of next, and not of the counter */
    struct node *test;  /* a BRANCH that every iteration passes */
    struct block *past; /* its successor within the loop */
};

static inline bool loop_is_whole(const struct loop *loop) { return loop->header->predecessor_count == 2; }
static inline struct block *loop_preheader(const struct loop *loop) { return loop->header->predecessors[0]; }
static inline struct block *loop_latch(const struct loop *loop) { return loop->header->predecessors[1]; }
static inline bool loop_defines(const struct loop *loop, const struct node *node)
{
    return node && node->block && loop_contains(loop, node->block);
}

/* The constant that the loop adds to this phi of its header in each iteration, or 0. */
int32_t loop_step(struct node *phi);

/* With any_limit, the limit may also change within the loop. */
bool loop_find_counter(const struct loop *loop, bool any_limit, struct counted_loop *counted);

/* Whether the limit's range alone shows that the counter never wraps. */
bool counter_cannot_wrap(const struct counted_loop *counted);

/* Replaces the checks that are linear in the counter with one in the preheader, which exits with entry's state.
 * Returns whether that also keeps the counter from wrapping and within the length of some array. */
bool loop_predicate(struct graph *graph, const struct loop *loop, const struct counted_loop *counted,
                    const struct node *entry);

/* For any loop, once its invariants are in the preheader: keeps fields that it reads and writes in values. */
void loop_carry_fields(struct graph *graph, const struct loop *loop);
