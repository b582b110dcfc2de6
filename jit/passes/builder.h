/* jit/passes/builder.h: bytecode to SSA, by abstract interpretation of the blocks that ran. Calls are inlined, and
 * nodes folded, as they are met, so a callee is parsed knowing its arguments' types and constants.
 *
 * The builder is always on one path. When that ends it is dead, and nodes that are still added go into a block that
 * nothing reaches; so whoever translates a bytecode need not test after each guard. Every guard of a bytecode comes
 * before its first effect and its first push, since an exit has the interpreter do the whole bytecode again. */
#pragma once

#include "interp/profile.h"
#include "jit/ir/block_map.h"
#include "jit/ir/fold.h"
#include "jit/ir/memory.h"
#include "jit/passes/fresh_objects.h"
#include "jit/passes/passes.h"
#include "runtime/model/bytecode.h"

struct held_lock {
    struct held_lock *outer;
    struct node *enter; /* NULL if it was taken before a loop body was entered */
};

/* A way through the code that is waiting to be joined with others. Its block has no terminator yet. */
struct path {
    struct path *next;
    struct block *block;
    struct node **slots;
    uint32_t top;
    struct held_lock *locks;
    struct node *value; /* a result, or an exception */
    struct memory memory;
    struct fresh_event *fresh;
    uint32_t node_count; /* of the graph, when it was suspended */
};

enum { PATH_VALUE = UINT32_MAX };
enum {
    VALUE_KINDS = 7,     /* that paths are sorted into by what they know of a value */
    LASTING_TRIPS = 500, /* from which a loop counts as long */
};

static inline struct node *path_slot(const struct path *path, uint32_t slot)
{
    return slot == PATH_VALUE ? path->value : path->slots[slot];
}

/* What meets at one bytecode block. */
struct junction {
    struct path *arriving, *returning; /* by forward edges, and by back edges */
    struct block *header;              /* of a loop, once it is built */
    struct node **phis;                /* of a loop, by slot */
    bool may_be_outdated;              /* what a loop's header assumes; see struct memory */
};

/* One activation that is being parsed. */
struct parse {
    struct parse *caller;
    struct scope *scope;
    struct code *code;
    struct block_map *map;
    struct junction *junctions; /* by block index */
    struct bytecode_block *block;
    uint32_t bci, next_bci;

    struct node **slots; /* a long's or a double's second slot is NULL */
    uint32_t top;
    uint32_t top_before; /* when this bytecode began */
    struct state *caller_state;
    bool caller_protected;
    struct node *receiver;
    struct node *lock;        /* of a synchronized method */
    struct node *initialized; /* the object whose final field this constructor wrote */
    unsigned depth;           /* of inlining by choice */
    bool in_pipeline;         /* it was inlined for the new objects with lambdas in them that it was given */
    uint32_t first_node;      /* the id of the first that was made for it */

    /* While the bytecodes up to a value's use are parsed for one kind of value: the use, and where its paths go. */
    uint32_t use_bci;
    struct path **use_results;

    const bool *quick_blocks; /* NULL unless only these are inlined; see quick_paths.h */
    struct path *returns, *throws, *slow_paths;
};

struct builder {
    struct graph *graph;
    struct query *query;
    struct build *build;
    struct parse *parse;
    bool dead;
    struct held_lock *locks;
    struct memory memory;
    struct fresh_event *fresh; /* lags behind; see builder_fresh() */
    uint32_t noted_nodes;      /* those with a lower id are in it */
    struct state *state;       /* at the start of this bytecode, once asked for */
    bool keeps_state;          /* the next bytecode exits to this one */
    uint32_t pipeline_weight;  /* of the pipelines that have been inlined, which other calls do not pay for */
    double peak_frequency;
    double group_frequencies[FACT_GROUPS];
    struct map_entry *maps;
};

/* One invoke instruction, or one way of carrying it out. */
struct call {
    struct node **arguments;
    uint32_t count;
    char result_type;
    struct declared_type declared_result;
    struct klass *receiver_interface; /* or NULL; see struct call_target */
    uint32_t flags;                   /* of the node, if a call is made */
    struct path **results;            /* each way adds its path here */
};

/* What becomes of a call whose target is known. */
struct inlining {
    struct block_map *map;    /* to inline, or NULL */
    const bool *quick_blocks; /* NULL to inline all of it */
    const char *reason;
    bool is_forced, in_pipeline; /* neither counts toward the depth */
};

/* paths.c */

void paths_append(struct path **list, struct path *paths);
/* Ends the current path by adding it to a list. */
void path_suspend(struct builder *builder, struct path **list, struct node *value);
/* Continues where all of them meet, and gives their value. With none, the builder is dead. */
struct node *paths_join(struct builder *builder, struct path *paths);
/* Continues where the test holds, and returns the path where it fails, or NULL. */
struct path *path_split(struct builder *builder, struct test test, double probability);
/* Starts a new block after the current one, whose terminator has been added. */
struct path *path_fork(struct builder *builder, double probability);
void path_end(struct builder *builder);
/* Makes the current method's paths that were suspended since the graph had so many nodes add up to this frequency. */
void paths_rescale(struct builder *builder, uint32_t node_count, double frequency);
/* Brings the events up to date with the current block. It must be called before the path leaves a block. */
struct fresh_event **builder_fresh(struct builder *builder);

struct node *build_node(struct builder *builder, const struct node *model);
#define BUILD(builder, operation_, type_, ...) \
    build_node(builder, &(struct node){.operation = (operation_), .type = (type_), __VA_ARGS__})

/* The frame's first top slots, with the locals that are live at bci. */
struct state *state_at(struct builder *builder, uint32_t bci, uint32_t top);
struct state *state_now(struct builder *builder);
void build_exit(struct builder *builder, enum exit_reason reason, struct state *state);
/* Exits unless the test holds, and tells the frame what that proves. NULL if no check was needed. */
struct node *build_guard(struct builder *builder, struct test test, enum exit_reason reason);
/* Guards a fact that may break. receiver is the object whose class is in doubt, or NULL. */
struct node *build_fresh_word(struct builder *builder, struct node *receiver);
/* Before an inlined method starts: exits if the thread could know by now that a class was redefined. */
void build_redefinition_check(struct builder *builder);
/* Gives the frame's copies of the object a better type. */
struct node *build_refine(struct builder *builder, struct node *object, struct ref_type more, struct node *guard);
/* Whether an exit for this reason has recurred at the current bytecode. */
bool has_failed_here(const struct builder *builder, enum exit_reason reason);
/* Whether this guess has not yet failed here, nor often in this method. */
bool may_speculate(struct builder *builder, enum exit_reason reason);

void push(struct builder *builder, struct node *value);
struct node *pop(struct builder *builder);

/* build.c */

struct block_map *builder_map(struct builder *builder, struct code *code);
/* Whether the current bytecode is among these site_key()s, an stb_ds array. */
bool site_is_listed(const struct builder *builder, const uint64_t *sites);
/* The current bytecode's profile, without the classes that only other callers can have brought. */
struct type_profile builder_types(const struct builder *builder);
void begin_bytecode(struct builder *builder, uint32_t bci);
/* Joins the paths at the start of the current block. */
void begin_block(struct builder *builder, struct path *paths);
/* Those of the current block that start before end. */
void build_bytecodes(struct builder *builder, uint32_t bci, uint32_t end);
void build_rest_of_block(struct builder *builder, uint32_t bci);
/* Parses those that paths have arrived at. A loop's header stands for its whole loop. */
void build_blocks(struct builder *builder, struct block **blocks, uint32_t count);
/* Parses a method in place, and leaves the builder dead. The paths that return are added to the call's results.
 * Gives those that must still make the call, if only a part was inlined. */
struct path *build_inlined(struct builder *builder, struct inlining choice, const struct call *call);
/* The facts that the path needs from here on get a validity word of their own. */
void build_new_group(struct builder *builder);
/* Ends the path at a block of the current method. */
void build_goto(struct builder *builder, struct bytecode_block *target);
void build_return(struct builder *builder, struct node *value);

/* build_continuations.c. The lists that paths are sorted into start empty. */

/* Goes on to the next bytecode with each path's value, if it has one, pushed. It may parse further ones itself. */
void build_continuation(struct builder *builder, struct path *paths);
/* Parses the current block, if it starts by using an operand that the paths know to be different objects. */
bool build_block_by_object(struct builder *builder, struct path *paths);
/* Into VALUE_KINDS lists, by what they know of the value that the current block tests. */
void paths_sort_for_block(const struct parse *parse, struct path *paths, struct path **by_kind);
/* Into the first of count lists: one for each constant or new object that is often in the slot, and one for the rest.
 */
void paths_sort_by_object(struct path *paths, uint32_t slot, struct path **groups, size_t count);
bool paths_bring_private_object(const struct path *paths, uint32_t slot);
double paths_frequency(const struct path *paths);

/* build_loops.c */

/* The current block is its header. */
void build_loop(struct builder *builder, struct path *paths);
/* Whether the block starts a loop that may be parsed for each object that enters it in this local. */
bool loop_may_have_versions(const struct builder *builder, const struct bytecode_block *header, uint32_t local,
                            double frequency);

/* build_bytecodes.c */

void build_bytecode(struct builder *builder, enum opcode opcode);

/* build_objects.c */

void build_field_access(struct builder *builder, enum opcode opcode);
void build_array_load(struct builder *builder, enum opcode opcode);
void build_array_store(struct builder *builder, enum opcode opcode);
void build_allocation(struct builder *builder, enum opcode opcode);
void build_checkcast(struct builder *builder);
void build_instanceof(struct builder *builder);
void build_ldc(struct builder *builder);
void build_initialization(struct builder *builder, struct klass *klass);
struct node *build_new(struct builder *builder, struct klass *klass);
struct node *build_new_array(struct builder *builder, struct klass *klass, struct node *length);
/* Its class is known only at run time. */
struct node *build_new_reference_array(struct builder *builder, struct node *klass, struct node *length);
struct node *build_length(struct builder *builder, struct node *array);
struct node *build_class_of(struct builder *builder, struct node *object);
struct node *build_is_subtype(struct builder *builder, struct node *klass, struct node *super);
/* Adds to results the paths on which the object is, or is not, an instance of the class. */
void build_instance_test(struct builder *builder, struct node *object, struct node *klass, struct path **results);
/* The field's value if the object is a constant and the field cannot change; otherwise NULL. */
struct node *build_constant_field(struct builder *builder, struct node *object, const struct field *field);
/* Its value if the object is fresh and that is known; otherwise NULL. It adds no node. */
struct node *known_field_value(struct builder *builder, struct node *object, const struct field *field);

/* build_calls.c */

void build_invoke(struct builder *builder, enum opcode opcode);
/* Ends the path with the call's result. */
void call_finish(struct builder *builder, const struct call *call, struct node *result);
/* For a method that has a C function or no bytecode, or that is not to be inlined. */
struct node *build_plain_call(struct builder *builder, const struct call *call, struct method *method);

/* inlining.c */

/* frequency is that of the call. */
struct inlining inlining_choose(struct builder *builder, const struct call *call, struct method *method,
                                double frequency);
/* What peak_frequency is to be while a pipeline that is entered this often is parsed. */
double inlining_peak_in_pipeline(const struct builder *builder, double frequency);
/* Whether code that runs this often may be parsed more than once. */
bool inlining_allows_copy(const struct builder *builder, double frequency);
void inlining_log(struct builder *builder, const struct method *method, const char *outcome);

/* build_intrinsics.c, build_reflection.c and build_unsafe.c. If they return true, they have finished the call. */

bool build_intrinsic(struct builder *builder, const struct call *call, struct method *method);
bool build_reflection_intrinsic(struct builder *builder, const struct call *call, struct method *method);
bool build_unsafe_intrinsic(struct builder *builder, const struct call *call, const struct method *method);

/* The class of the accessor that a constant Method, Constructor or Field has now, if the receiver is that; or NULL. */
struct klass *probable_accessor(const struct builder *builder, struct node *receiver);

/* build_arrays.c. Gives the result of the path that goes on; others may have finished the call. NULL if it has built
 * nothing. */

struct node *build_array_intrinsic(struct builder *builder, const struct call *call, const struct method *method);

/* build_math.c. The last two return NULL if the method is to be inlined after all. */

struct node *build_round(struct builder *builder, struct node *value);
struct node *build_exact_product(struct builder *builder, struct node *left, struct node *right);
struct node *build_floor_mod(struct builder *builder, struct node *dividend, struct node *divisor);

/* build_exceptions.c */

bool builder_is_protected(const struct builder *builder);
/* Adds an operation that may throw, with what becomes of its exception. */
struct node *build_throwing(struct builder *builder, struct node model);
/* Ends the path with the exception, which is not pending, thrown at the current bytecode. */
void build_throw(struct builder *builder, struct node *exception);
/* A check that the current bytecode makes: a guard, until that has failed often, and then a branch to a throw. first
 * and second are the operands of JOB_NEW_EXCEPTION, or NULL. Gives what later nodes may rest on, as build_guard() does.
 */
struct node *build_check(struct builder *builder, struct test test, enum exit_reason reason, struct node *first,
                         struct node *second);
/* The null check of the current bytecode's own operand. */
struct node *build_dereference(struct builder *builder, struct node *object);
/* That of an expanded method's argument, whose exception only the interpreter can give the right trace. */
struct node *build_null_check(struct builder *builder, struct node *object);
void build_monitor_enter(struct builder *builder, struct node *object);
void build_monitor_exit(struct builder *builder, struct node *object);
/* Releases a synchronized method's monitor. */
void build_method_unlock(struct builder *builder);
