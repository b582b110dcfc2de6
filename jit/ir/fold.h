/* jit/ir/fold.h: what can be told about a node from its inputs: its range, its type, and a simpler form. */
#pragma once

#include "jit/ir/graph.h"

struct range range_of_type(enum job_type type);
struct range range_of_memory(enum job_memory memory);
static inline bool range_within(struct range inner, struct range outer)
{
    return inner.low >= outer.low && inner.high <= outer.high;
}
static inline struct range range_meet(struct range one, struct range other)
{
    return (struct range){one.low > other.low ? one.low : other.low, one.high < other.high ? one.high : other.high};
}
static inline struct range range_join(struct range one, struct range other)
{
    return (struct range){one.low < other.low ? one.low : other.low, one.high > other.high ? one.high : other.high};
}
/* With its ends held to what a long can be. */
struct range range_shifted(struct range range, int32_t addend);
/* Of an int or a long node other than a phi, from its inputs' ranges. */
struct range range_compute(const struct node *node);

/* A node with the same value: this one, perhaps rewritten and with a better range or type, or another, which may be
 * added at the cursor. */
struct node *node_fold(struct graph *graph, struct node *node);

/* Whether they do the same to their inputs, and whether those are the same too. */
bool node_same_operation(const struct node *one, const struct node *other);
bool node_same_value(const struct node *one, const struct node *other);
/* Gives the twin, which has the same value, made fit to serve the node's users too. */
struct node *node_share_twin(const struct node *node, struct node *twin);

static inline bool node_is_power_of_two(const struct node *node)
{
    return node_is_constant(node) && node_is_integer(node) && node->number > 0 && !(node->number & (node->number - 1));
}

/* Whether an input or the guard was visited in this round. */
bool node_uses_marked(const struct node *node, uint32_t round);

/* The best class known for an object, or NULL. exact may be NULL. */
struct klass *node_class(struct graph *graph, struct node *object, bool *exact);
/* The class that a mirror stands for, if that takes no load; or NULL. */
struct node *class_behind(struct graph *graph, struct node *mirror);
/* The descriptor letter of a known array's elements, or 0. */
char node_element_type(struct graph *graph, struct node *array);

/* The same object, of which more is known. With a NULL guard that holds only from the cursor on. */
struct node *graph_refine(struct graph *graph, struct node *object, struct ref_type more, struct node *guard);
/* The last refinement of the object that says more than that it is not null, or its origin. */
struct node *object_last_cast(struct node *object);

struct test {
    enum job_condition condition;
    struct node *left, *right;
    bool unordered; /* a NaN makes it true */
};

enum truth { ALWAYS_FALSE, ALWAYS_TRUE, UNDECIDED };

struct test test_negate(struct test test);
struct test test_swap(struct test test);
/* Of a COMPARE, a SELECT, a GUARD or a BRANCH. */
struct test test_of(const struct node *node);
void test_store(struct node *node, struct test test);
/* Looks through comparisons of comparisons, and puts a constant on the right. */
struct test test_normalize(struct graph *graph, struct test test);
enum truth test_decide(struct test test);
enum truth ranges_decide(enum job_condition condition, struct range left, struct range right);
/* 1 if it holds, otherwise 0. */
struct node *graph_compare(struct graph *graph, struct test test);
struct node *graph_select(struct graph *graph, struct test test, struct node *if_true, struct node *if_false);
/* Ends the current block, which has no terminator, and goes on in a new one where the test holds. Returns the new block
 * where it fails. */
struct block *graph_fork(struct graph *graph, struct test test, double probability);
/* The same, where the test is expected to hold, and its failing leads to a block without phis. */
void graph_go_on_if(struct graph *graph, struct test test, struct block *otherwise);
/* A guard that exits to where the other node does. The interpreter must be able to redo all that lies between. */
struct node *graph_guard_like(struct graph *graph, struct test test, enum exit_reason reason, const struct node *other);
