/* jit/ir/graph.h: the compiler's SSA form. It is the job's (jit/job.h), with pointers, types and a few more operations.
 *
 * 1. Nodes keep no list of their uses. A replaced node forwards to its replacement, and a pass calls node_refresh()
 *    before it reads a node's inputs.
 * 2. A node that is safe only after a check names it as its guard, directly or through an IR_REFINE among its inputs.
 *    It may move anywhere that its inputs and its guard dominate, if memory allows.
 * 3. No edge is critical, and a loop's header has two predecessors: the preheader, then the latch.
 * 4. A range or a type holds wherever the node's value is used. What holds only past a check is an IR_REFINE's. */
#pragma once

#include "jit/ir/cfg.h"
#include "jit/ir/exit_history.h"
#include "jit/ir/query.h"
#include "jit/job.h"
#include "jit/notes.h"

/* clang-format off */
#define IR_OPERATIONS(X) \
    X(REFINE)     /* object: the same object, with a better type. With no guard it must stay where it is */ \
    X(ANCHOR)     /* stands for a check that was proved needless at this place */ \
    X(LOOP_ENTRY) /* in a preheader: holds the state for checks that are moved there */ \
    X(CLASS_OF)   /* object */ \
    X(LENGTH)     /* array */ \
    X(MIRROR_OF)  /* class */ \
    X(BOX)        /* valueOf method, value: a call without effects. .detail: the type letter; .number: the value's offset */
/* clang-format on */

enum ir_operation {
    IR_BEFORE_FIRST = JOB_OPERATION_COUNT - 1,
#define AS_ENUM(name) IR_##name,
    IR_OPERATIONS(AS_ENUM)
#undef AS_ENUM
};

/* Beside enum job_flag. */
enum node_flag {
    NODE_JOB_FLAGS = 0xFFFF,
    NODE_TRUSTED = 1 << 16,    /* an access to a final field that only its constructor writes */
    NODE_MISMATCHED = 1 << 17, /* an access to an array as another type than its elements have */
    NODE_STORES_ONLY =
        1 << 18,              /* a fence that only keeps earlier stores early; its input is the object, if it has one */
    NODE_ENCLOSES = 1 << 19,  /* a MONITOR_ENTER inside which another object is locked */
    NODE_PROTECTED = 1 << 20, /* a handler or a lock is in force here */
    NODE_FRESH_WORD = 1 << 21, /* a GUARD_WORD against facts breaking; its input is the receiver, if one is in doubt */
    NODE_PREEXISTS = 1 << 22,  /* an object that existed when the body was last known to be valid */
    NODE_WRITES_ARRAYS = 1 << 23, /* a call that writes no field */
    NODE_NO_WRITES = 1 << 24,     /* a call that writes nothing that the compiler reads */
    NODE_ENDLESS = 1 << 25,       /* a GUARD_WORD that is needed only if its loop may never end */
    NODE_KEPT = 1 << 26,          /* an IR_REFINE that stands for checks which its type does not show */
    NODE_FOLDED = 1 << 27,        /* an IR_ANCHOR whose check came down to constants, perhaps only where it stood */
    NODE_BOUND_LATE = 1 << 28,    /* a counter whose checks were predicated on another test than its header's */
    NODE_POLLS = 1 << 29,         /* a CALL_INTERFACE whose every target polls on entry */
    NODE_MASKED = 1 << 30, /* moved out of an arm, and means nothing unless that is taken; nor does a guard's state */
    NODE_UNCHECKED = 1U << 31, /* a load whose address is good only if the program really comes to make it */
};

/* Accesses of different classes never overlap, and ALIAS_ANY overlaps all that can change. */
enum alias {
    ALIAS_ANY,
    ALIAS_IMMUTABLE,
    ALIAS_FIRST_ARRAY, /* plus an enum job_memory */
    ALIAS_FIRST_FIELD = ALIAS_FIRST_ARRAY + JOB_REF32 + 1,
};

static inline bool alias_is_array(uint32_t alias) { return alias >= ALIAS_FIRST_ARRAY && alias < ALIAS_FIRST_FIELD; }

struct range {
    int64_t low, high;
};

struct ref_type {
    struct klass *klass; /* the object is null or an instance of this; NULL if that is not known */
    bool exact, non_null;
    uint8_t stable_dimensions;     /* of a constant array from a @Stable field */
    struct declared_type declared; /* resolved only if someone needs it, which saves facts */
    struct node *hint;             /* probably the same object; only steers speculation */
};

/* One activation: the root method's, or an inlined one's. */
struct scope {
    struct scope *caller;
    struct code *code;
    uint32_t caller_bci;
    uint32_t lowered; /* its index in the job plus 1, or 0 */
    uint32_t noted;   /* likewise, in the notes */
};

/* What the interpreter needs to carry on. Shared, and unchanging except that slots follow their nodes' forwarding. */
struct state {
    struct state *caller;
    struct scope *scope;
    uint32_t bci, stack_slots;
    uint32_t visit, lowered;
    struct node *slots[]; /* locals, then the operand stack; NULL where dead */
};

struct virtual_field {
    uint32_t offset;
    uint8_t memory; /* enum job_memory */
    struct node *value;
};

/* The contents, at one exit, of an object that has not been allocated. */
struct snapshot {
    struct snapshot *next;
    struct node *object; /* a NEW, NEW_ARRAY or IR_BOX that is in no block any more */
    uint32_t locks;
    uint32_t field_count;
    struct virtual_field fields[];
};

struct switch_case {
    int32_t key;
    uint32_t successor; /* 0 is the default's */
};

struct node {
    uint8_t operation; /* enum job_operation or enum ir_operation */
    uint8_t type, detail, shift;
    uint32_t flags;
    uint32_t id;
    uint32_t index;
    int64_t number;       /* a BINDING's is its value in this run, and its .detail is its kind */
    struct node **inputs; /* a load's or a store's index may be NULL */
    uint32_t input_count;
    uint32_t bci;
    struct scope *scope;
    struct node *guard;
    /* Of an exit. On an operation that throws, it is where to exit if it does. */
    struct state *state;
    struct snapshot *snapshots;

    struct block *block; /* NULL for constants and bindings, which are everywhere */
    struct node *previous, *next;
    struct node *forward;
    union {
        struct range range; /* of an int or a long */
        struct ref_type ref;
        struct switch_case *cases; /* of a SWITCH; .index counts them */
    };
    uint32_t visit;
    void *scratch; /* belongs to the running pass */
};

struct graph {
    struct obstack arena;
    struct cfg cfg;
    struct query *query;
    enum job_tier tier;
    uint32_t node_count;
    uint32_t weight; /* nodes that will cost machine code */
    uint32_t visit;
    uint32_t entry_monitors; /* that a loop body takes over from the interpreter */
    bool has_hot_loop;

    /* Where new nodes go: before the cursor, or at the block's end if it is NULL. */
    struct block *block;
    struct node *cursor;
    struct scope *scope;
    uint32_t bci;

    struct constant_entry *constants;
    struct alias_entry *aliases;

    struct notes notes;
    struct code **noted_scopes; /* an stb_ds array */
    bool notes_every_view;
};

#define FOR_EACH_PHI(name, block) \
    for (struct node *name = (block)->first; name && name->operation == JOB_PHI; name = name->next)
/* The body may remove the node, or add others before it. */
#define FOR_EACH_NODE(name, block) \
    for (struct node *name = (block)->first, *name##_next; name && (name##_next = name->next, true); name = name##_next)
/* NULL if the block has nothing else yet. */
static inline struct node *block_after_phis(const struct block *block)
{
    struct node *node = block->first;
    while (node && node->operation == JOB_PHI)
        node = node->next;
    return node;
}

#define INPUTS(...)                           \
    .inputs = (struct node *[]){__VA_ARGS__}, \
    .input_count = sizeof((struct node *[]){__VA_ARGS__}) / sizeof(struct node *)

void graph_init(struct graph *graph, struct query *query, enum job_tier tier);
void graph_free(struct graph *graph);
struct block *graph_new_block(struct graph *graph, double frequency, unsigned group);
/* New nodes go before this one, and take its bytecode and its facts. */
void graph_move_before(struct graph *graph, struct node *node);

/* Copies the model and its inputs into a node that is in no block. It knows nothing yet about an int's range. */
struct node *node_new(struct graph *graph, const struct node *model);
void node_insert(struct block *block, struct node *before, struct node *node);
void node_remove(struct node *node);
void node_replace(struct node *node, struct node *replacement);
/* Removes a check, and keeps what rested on it from moving above this place. */
void node_turn_into_anchor(struct node *node);
/* Adds the node at the cursor as it is. */
struct node *graph_place(struct graph *graph, const struct node *model);
/* The same, unless it folds to a simpler node. */
struct node *graph_add(struct graph *graph, const struct node *model);
#define ADD_NODE(graph, operation_, type_, ...) \
    graph_add(graph, &(struct node){.operation = (operation_), .type = (type_), __VA_ARGS__})
/* Its type is that of the left operand. */
struct node *graph_binary(struct graph *graph, enum job_operation operation, struct node *left, struct node *right);
struct node *graph_convert(struct graph *graph, enum job_type type, struct node *value);
/* Reads what never changes, from an object or from metaspace. */
struct node *graph_load_immutable(struct graph *graph, enum job_memory memory, struct node *base, size_t offset);
struct node *graph_new_phi(struct graph *graph, struct block *block, enum job_type type);
/* Ends the current block. */
void graph_jump(struct graph *graph, struct block *target);
/* Puts an empty block on the edge, and leaves the cursor before its jump. */
struct block *graph_split_edge(struct graph *graph, struct block *from, struct block *to, double frequency);
/* Changes the uses that the block dominates, but for its own phis. No state may be shared with other uses. */
void graph_replace_below(struct graph *graph, const struct block *top, const struct node *old,
                         struct node *replacement);

/* An int's bits are sign-extended, and a float's are not. */
struct node *graph_constant(struct graph *graph, enum job_type type, int64_t bits);
static inline struct node *graph_int(struct graph *graph, int32_t value)
{
    return graph_constant(graph, JOB_INT, value);
}
static inline struct node *graph_long(struct graph *graph, int64_t value)
{
    return graph_constant(graph, JOB_LONG, value);
}
static inline struct node *graph_null(struct graph *graph) { return graph_constant(graph, JOB_REF, 0); }
/* What a query gave. An object may be null. */
struct node *graph_class(struct graph *graph, const struct klass *klass);
struct node *graph_method(struct graph *graph, const struct method *method);
struct node *graph_object(struct graph *graph, ref_t object);
struct node *graph_queried(struct graph *graph, char type, struct queried_constant constant);

uint32_t graph_field_alias(struct graph *graph, const struct field *field);

static inline struct node *node_current(struct node *node)
{
    while (node && node->forward)
        node = node->forward;
    return node;
}

/* The node that first gave this object. */
static inline struct node *node_origin(struct node *node)
{
    for (node = node_current(node); node->operation == IR_REFINE;)
        node = node_current(node->inputs[0]);
    return node;
}

void node_refresh(struct node *node);

static inline bool node_is_constant(const struct node *node) { return node->operation == JOB_CONSTANT; }
static inline bool node_is(const struct node *node, int64_t bits)
{
    return node_is_constant(node) && node->number == bits;
}
static inline bool node_is_integer(const struct node *node) { return node->type == JOB_INT || node->type == JOB_LONG; }
static inline bool node_is_floating(const struct node *node)
{
    return node->type == JOB_FLOAT || node->type == JOB_DOUBLE;
}
/* The inputs of a SELECT before this one are its test. */
static inline uint32_t first_data_input(const struct node *node) { return node->operation == JOB_SELECT ? 2 : 0; }
static inline bool node_is_allocation(const struct node *node)
{
    return node->operation == JOB_NEW || node->operation == JOB_NEW_ARRAY;
}

/* The constant that it is, or NULL or 0. */
struct klass *node_as_class(const struct node *node);
const struct method *node_as_method(const struct node *node);
ref_t node_as_object(struct node *node);

enum job_effect node_effects(const struct node *node);
/* Whether it gives a value that depends on its inputs alone, and does nothing else. */
bool node_is_pure(const struct node *node);
const char *node_name(const struct node *node);

static inline uint32_t state_slot_count(const struct state *state)
{
    return state->scope->code->max_locals + state->stack_slots;
}

/* Calls visit for each value that an exit here would need, but for those of states that were seen in this round. */
void node_visit_state(struct node *node, uint32_t round, void (*visit)(struct node *value, void *context),
                      void *context);

/* From a descriptor's letter. */
enum job_type type_of_letter(char letter);
enum job_memory memory_of_letter(char letter);
enum job_type type_of_memory(enum job_memory memory);
unsigned memory_shift(enum job_memory memory);
/* The bits of a count that a shift of an int or a long uses. It is also the place of the sign bit. */
static inline int shift_mask(enum job_type type) { return type == JOB_INT ? 31 : 63; }

/* The place (jit/notes.h) of a bytecode. A scope is noted when it is first asked for. */
uint32_t graph_note_place(struct graph *graph, struct scope *scope, uint32_t bci);
/* A line for each node. */
void graph_note_nodes(struct graph *graph);
