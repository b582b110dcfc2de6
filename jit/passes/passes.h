/* jit/passes/passes.h: the compiler's passes, in the order in which compile.c runs them. */
#pragma once

#include "jit/ir/graph.h"

struct build {
    struct code *code;
    int32_t loop_bci;
    uint32_t newest_class; /* see struct compile_request */
    /* What earlier attempts showed, as stb_ds arrays of site_key()s. */
    uint64_t *real_boxes;   /* are to be allocated in line */
    uint64_t *peeled_loops; /* have their first iteration in front of them */
    bool is_frugal;         /* the body came out too large, so it inlines little */
    uint32_t bytecodes;     /* set by the builder */
    uint32_t callee_weight; /* so is this: the most that inlining one of the method's own calls added */
};

/* Bytecode and profile to SSA, with inlining. Returns NULL, or why it cannot be done. */
const char *graph_build(struct graph *graph, struct build *build);

/* Remembers how heavy a method's own body came out, so that a large one is called and not copied. */
void inlining_note_weight(const struct code *code, uint32_t weight);

/* The same for one place in the inlining tree, in each build of one method. */
uint64_t site_key(const struct scope *scope, uint32_t bci);

/* Joins the two guards of a bounds check into one. Only before anything has been concluded from guards. */
void graph_fuse_bounds(struct graph *graph);

/* Folds again, numbers values, and removes loads and checks that earlier ones make needless. */
void graph_simplify(struct graph *graph);
/* The same, and also lets one test of the body's validity serve for later ones. Nothing may move afterwards. */
void graph_simplify_finally(struct graph *graph);

/* Removes values that nothing needs, and joins blocks that always follow each other. */
void graph_sweep(struct graph *graph);

/* Keeps objects in registers until they escape, and drops their locks. Returns whether anything changed. */
bool graph_replace_objects(struct graph *graph);
bool node_can_be_virtual(const struct node *node);
/* Whether it loads or stores one whole field or element, at a constant place, of an object that can be virtual. */
bool node_accesses_own_field(const struct node *access, const struct node *object);

/* Turns phis of new objects into new objects with phis for fields. Returns whether anything changed. */
bool graph_merge_objects(struct graph *graph);
/* The loops that replace an object in each iteration and start with an older one, as site_key()s in an stb_ds array.
 * After their first iteration, all those objects are new. */
uint64_t *graph_find_loops_to_peel(const struct graph *graph);

/* Moves invariant values and checks, and the range checks of counted loops, in front of their loops. */
void graph_optimize_loops(struct graph *graph);

/* Lets an inner loop that sums work for several iterations of its outer loop at once. No load may move out of a loop
 * afterwards. */
void graph_jam_loops(struct graph *graph);

/* Moves the poll of a long loop that only computes into a new loop round it. */
void graph_mine_strips(struct graph *graph);

/* Turns branches that choose the lesser or the greater of two integers into operations. */
void graph_pick_extremes(struct graph *graph);

/* Turns short branches that the data decide into selections. No load may move afterwards. */
void graph_convert_branches(struct graph *graph);
/* Sets JOB_SMALL_QUOTIENT. graph_convert_branches() runs it, and clears that again in loops that suit vectors. */
void graph_mark_small_quotients(struct graph *graph);

/* Lets a loop whose iterations seldom do anything pass over several of them at a time. */
void graph_skip_iterations(struct graph *graph);

/* Lets GCC vectorise a running maximum or minimum of floating-point numbers. */
void graph_rank_extremes(struct graph *graph);

/* Starts an inner loop that mostly waits for several iterations of its outer loop at once. */
void graph_run_in_lockstep(struct graph *graph);

/* Lets a loop that computes a polynomial hash take several terms at a time. */
void graph_regroup_polynomials(struct graph *graph);

/* Tests for a switch's frequent cases one by one, where that takes few tests. */
void graph_weigh_switches(struct graph *graph);

/* Sets JOB_HIDDEN on the values that GCC would misread. Nothing may simplify the graph afterwards. */
void graph_hide_misread_values(struct graph *graph);

/* For testing: makes each guard also fail at random, one time in so many. */
void graph_add_random_exits(struct graph *graph, int64_t one_in);

/* Drops the zeroing and the card marks that new objects do not need. */
void graph_trim_initialization(struct graph *graph);

/* Keeps an object reachable for as long as the class that was read from it is used. */
void graph_keep_classes_loaded(struct graph *graph);

/* Lets monitors that the thread has reserved stay off its lock stack. No node may be added or moved afterwards. */
void graph_skip_reserved_locks(struct graph *graph);

/* Fills in all of the job but its tier and how it is entered. */
void graph_lower(struct graph *graph, struct job *job);
