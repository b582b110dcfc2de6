/* jit/passes/window.h: a loop's values in its next few iterations, worked out at once on the assumption that those
 * iterations write nothing and change the header's phis only by constant steps.
 *
 * What is the same in all of them is computed in one chain of blocks, and the rest in a second. Either may give up by
 * a branch. Nothing that a window does can fail or be seen, and its blocks are not part of the graph until they are
 * linked, so one that cannot be completed is simply dropped. */
#pragma once

#include "jit/passes/counted.h"

struct window_chain {
    struct block *end; /* that is being added to */
    struct block *given_up;
};

struct window {
    struct graph *graph;
    const struct loop *loop;
    unsigned width; /* in iterations */
    int direction;  /* in which they go through arrays: 1 or -1 */
    struct window_chain steady, moving;
    struct foresight *foresights; /* by node id */
    unsigned load_count, operation_count;
    bool reads_results;  /* its tests depend on something that other iterations of the loop change */
    bool follows_stores; /* it reads an array that the loop outside stores into */
    bool failed;         /* something was asked for that cannot be worked out; the answer was a placeholder */
};

struct window window_new(struct graph *graph, const struct loop *loop, unsigned width, int direction);

/* Says what a phi of the header is in the first iteration, and what each adds to it. */
void window_step(struct window *window, const struct node *phi, struct node *first, int32_t step);
/* Says that in these iterations the phi is always this input. */
void window_equate(struct window *window, const struct node *phi, struct node *input);

/* A bit for each iteration: whether the test of a branch, or of a guard, holds. Guards must come in their order. These
 * leave the cursor at the moving chain's end. */
struct node *window_test(struct window *window, struct node *branch);
struct node *window_guard(struct window *window, struct node *guard);
struct node *window_all(const struct window *window);
/* How many iterations come before the first of these bits, one of which is set. */
struct node *window_count_before(const struct window *window, struct node *bits);
