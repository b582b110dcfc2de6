/* jit/passes/counted.h: loops that step an int or a long by a constant towards a limit that does not change. */
#pragma once

#include "jit/ir/fold.h"
#include "jit/ir/memory.h"

struct counted_loop {
    struct node *counter, *next; /* the header's phi, and what the latch gives it */
    struct node *start, *limit;
    int32_t step;
    struct node *stride; /* NULL; or the invariant that is added instead, taken to be positive, and then step is 1 */
    bool inclusive;      /* it goes on while the tested value equals the limit */
    bool tests_next;     /* the test is of next, and not of the counter */
    struct node *test;   /* a BRANCH that every iteration passes */
    struct block *past;  /* its successor within the loop */
};

static inline bool loop_is_whole(const struct loop *loop) { return loop->header->predecessor_count == 2; }
static inline struct block *loop_preheader(const struct loop *loop) { return loop->header->predecessors[0]; }
static inline struct block *loop_latch(const struct loop *loop) { return loop->header->predecessors[1]; }
static inline bool loop_defines(const struct loop *loop, const struct node *node)
{
    return node && node->block && loop_contains(loop, node->block);
}

/* Whether a load or a store has the same address in every iteration. */
static inline bool loop_keeps_address(const struct loop *loop, const struct node *access)
{
    return !loop_defines(loop, access->inputs[0]) && !(access->inputs[1] && loop_defines(loop, access->inputs[1]));
}

static inline double loop_average_trips(const struct loop *loop)
{
    return loop->header->frequency / loop_preheader(loop)->frequency;
}

/* The IR_LOOP_ENTRY in its preheader. */
struct node *loop_entry(const struct loop *loop);

struct writes loop_writes(const struct loop *loop);
/* A phi of the header that starts as zero. The caller gives it its second input. */
struct node *loop_new_phi(struct graph *graph, const struct loop *loop, enum job_type type);

/* Whether the block runs in enough iterations for a guess about it to be worth making. */
static inline bool loop_often_runs(const struct loop *loop, const struct block *block)
{
    return block->frequency * 10 >= loop->header->frequency;
}

/* The constant that the loop adds to this phi of its header in each iteration, or 0. */
int32_t loop_step(struct node *phi);

enum counter_freedom {
    COUNTER_PLAIN,
    COUNTER_ANY_LIMIT,  /* it may change within the loop */
    COUNTER_ANY_STRIDE, /* the counter may rise by an invariant, which only loop_predicate() can show to be positive */
};

bool loop_find_counter(const struct loop *loop, enum counter_freedom freedom, struct counted_loop *counted);

/* How the tested value compares with the limit while the loop goes on. */
enum job_condition counter_condition(const struct counted_loop *counted);

/* Whether the limit's range alone shows that the counter never wraps. */
bool counter_cannot_wrap(const struct counted_loop *counted);

/* Whether the counters stay within their ranges for as long as this test passes. A range or a predicate may rest on
 * another exit instead, and then a check that it made needless does not hold for an iteration that is worked out ahead.
 */
bool counters_keep_ranges(const struct loop *loop, const struct counted_loop *counted);

enum variation { VARIES_NEVER, VARIES_BY_STEPS, VARIES_WITH_DATA };

/* How a value, or what a branch compares, changes from one iteration to the next. Only steers guesses. */
enum variation loop_variation(const struct loop *loop, struct node *node);
/* The least variation of the branches that decide whether an iteration reaches the block. */
enum variation loop_control(const struct loop *loop, const struct block *block);

/* The phi of the header whose next value this is, if it is the greater or the lesser of that and something; or NULL. */
struct node *loop_running_extreme(const struct loop *loop, const struct node *node);

/* Whether GCC is likely to vectorise it as it is. It uses the nodes' visit. */
bool loop_suits_vectors(struct graph *graph, const struct loop *loop);

enum { MAX_ARRAY_WRITERS = 12 };

/* A loop whose checks and loads are being moved into its preheader. */
struct loop_plan {
    struct graph *graph;
    const struct loop *loop;
    struct node *entry; /* the IR_LOOP_ENTRY */
    struct writes writes;
    bool separates_arrays; /* it may be guessed that arrays are not the same one, and array_writers is complete */
    uint32_t array_writer_count;
    struct node *array_writers[MAX_ARRAY_WRITERS];
};

/* Whether a guard of this kind in front of the loop has failed often. */
bool loop_guess_failed(const struct loop_plan *plan, enum exit_reason reason);
/* Adds a guard at the preheader's end, which exits to the loop's start. */
struct node *loop_guard_entry(const struct loop_plan *plan, struct test test, enum exit_reason reason);

/* Makes a loop counted whose header tests counter != limit, or counter + invariant against a limit, behind a guard that
 * the plain test means the same. */
void loop_simplify_test(const struct loop_plan *plan);

/* Replaces the checks that are linear in the counter with one in the preheader. Returns whether that also keeps the
 * counter from wrapping and within the length of some array. */
bool loop_predicate(const struct loop_plan *plan, const struct counted_loop *counted);

/* For any loop, once its invariants are in the preheader: keeps fields and elements that it reads and writes in
 * values. */
void loop_carry_values(const struct loop_plan *plan);
