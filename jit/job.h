/* jit/job.h: one body to compile, as a typed control-flow graph in SSA form that holds no address.
 *
 * A value is named by the index of the instruction that gives it. Everything that differs between runs is a binding:
 * an index that facts give a meaning when the body is installed (jit/ir/facts.h). The worker finds the live references
 * itself and owns the frame record, the stack check, allocation, locking and card marks. Whoever makes a job keeps
 * these rules:
 *
 * 1. Block 0 is the entry and has no predecessor. Blocks are in reverse postorder, and all are reachable.
 * 2. A block's phis come first and its one terminator last. Edges may be critical.
 * 3. No address made from a reference is live across an instruction that may collect.
 * 4. Instructions run in order: a load stays below the guard that protects it. */
#pragma once

#include "runtime/base/base.h"

#define JOB_NONE UINT32_MAX

enum job_type { JOB_VOID, JOB_INT, JOB_LONG, JOB_FLOAT, JOB_DOUBLE, JOB_REF, JOB_LANES };

/* What is in memory. Narrow loads widen to JOB_INT, and narrow stores truncate. A class or a method is a JOB_INT. */
enum job_memory { JOB_I8, JOB_U8, JOB_I16, JOB_U16, JOB_I32, JOB_I64, JOB_F32, JOB_F64, JOB_REF32 };

/* Each is its neighbour's negation: condition ^ 1. For floating point, the first six are false if an operand is NaN
 * unless the instruction has JOB_UNORDERED, which makes them true (so Java's != is JOB_NE with JOB_UNORDERED). */
enum job_condition {
    JOB_EQ,
    JOB_NE,
    JOB_LT,
    JOB_GE,
    JOB_GT,
    JOB_LE,
    JOB_BELOW,
    JOB_NOT_BELOW,
    JOB_ABOVE,
    JOB_NOT_ABOVE
};

enum job_effect {
    JOB_PURE = 0,
    JOB_COLLECTS = 1, /* has a site; may collect, and may break facts */
    JOB_THROWS = 2,   /* may leave an exception pending, in which case its value means nothing */
    JOB_EXITS = 4,    /* has a state, and an enum exit_reason in .number */
    JOB_ENDS = 8,     /* a terminator */
};

/* An address is two operands, base and index, with .shift and .number: base + (index << shift) + number. The base is
 * a JOB_REF, which stands for its object's address, or an unsigned JOB_INT or a JOB_LONG. The index is JOB_NONE, a
 * JOB_INT that is not negative, or a JOB_LONG. */

/* clang-format off */
/*    name, effects                          operands; other members */
#define JOB_OPERATIONS(X) \
    X(CONSTANT, 0)                        /* .number: the bits; a JOB_REF one is null */ \
    X(BINDING, 0)                         /* .index: a class, a method, a number of any type or, as JOB_REF, an object */ \
    X(PARAMETER, 0)                       /* .index: the argument or, in a loop body, the local. Only in block 0 */ \
    X(PHI, 0)                             /* for each predecessor: its block, then the value */ \
    X(THREAD, 0)                          /* the struct thread, as a JOB_LONG base */ \
    /* Java's rules: wrapping, masked shift counts, MIN / -1, NaN and -0 in MIN and MAX. A divisor is not zero. */ \
    X(ADD, 0) X(SUB, 0) X(MUL, 0) X(DIV, 0) X(REM, 0) X(NEG, 0) X(AND, 0) X(OR, 0) X(XOR, 0) \
    X(SHL, 0) X(SHR, 0) X(USHR, 0) X(MIN, 0) X(MAX, 0) X(ABS, 0) X(ROTATE_LEFT, 0) \
    X(MUL_HIGH, 0) X(UNSIGNED_DIV, 0) X(UNSIGNED_REM, 0) X(REVERSE_BYTES, 0) \
    X(BIT_COUNT, 0) X(LEADING_ZEROS, 0) X(TRAILING_ZEROS, 0) /* a JOB_INT, from an int or a long */ \
    X(SQRT, 0) X(FMA, 0) X(FLOOR, 0) X(CEIL, 0) X(RINT, 0) \
    X(CONVERT, 0)                         /* i2l, d2i and the rest, from the operand's type to the instruction's */ \
    X(NARROW, 0)                          /* i2b, i2c, i2s; .detail: JOB_I8 to JOB_U16 */ \
    X(BITS, 0)                            /* the same bits as another type; a 32-bit one is zero-extended to a long */ \
    /* On JOB_LANES, which only x86-64-v3 has and no state holds. .index: the lanes_shape() of the value or the operands. */ \
    X(LANES_OF, 0)                        /* value: in the first lane, and .number more in each that follows */ \
    X(LANES_APPLY, 0)                     /* operands; .detail: an operation that has a lanes_mnemonic(), or CONVERT from \
                                             the type .number. A shift's count is already masked */ \
    X(LANES_TEST, 0)                      /* left, right; .detail: the condition, EQ or GT for integers. A bit for each lane */ \
    X(COMPARE, 0)                         /* left, right; .detail: the condition. Gives 0 or 1 */ \
    X(COMPARE3, 0)                        /* left, right: -1, 0 or 1. NaN gives -1, or 1 with JOB_UNORDERED */ \
    X(SELECT, 0)                          /* left, right, if true, if false; .detail: the condition */ \
    /* .detail: the job_memory; .index: the alias class. Accesses of different classes, neither 0, never overlap. */ \
    X(LOAD, 0)                            /* base, index */ \
    X(STORE, 0)                           /* base, index, value */ \
    X(STORE_IF, 0)                        /* base, index, value, condition: does nothing, whatever the address, if that is 0 */ \
    X(COMPARE_EXCHANGE, 0)                /* base, index, expected, value: gives what was there. A full fence */ \
    X(EXCHANGE, 0) X(FETCH_ADD, 0)        /* base, index, value: likewise */ \
    X(FENCE, 0)                           /* orders everything but an earlier store with a later load; with JOB_VOLATILE, that too */ \
    X(KEEP_ALIVE, 0)                      /* object: it stays reachable until here */ \
    X(LANES_LOAD, 0)                      /* base, index: neighbouring elements. .detail: the job_memory; .index: the shape */ \
    X(IS_SUBTYPE, 0)                      /* class, supertype: 0 or 1. For a supertype whose depth is not known to be in the display */ \
    /* .site on all that collect. Arguments have their own types; the result has the instruction's. */ \
    X(CALL, JOB_COLLECTS | JOB_THROWS)    /* method, arguments: calls its entry. Also for INTRINSIC_CALL methods */ \
    X(CALL_VIRTUAL, JOB_COLLECTS | JOB_THROWS)   /* receiver (not null), arguments; .index: in the vtable */ \
    X(CALL_INTERFACE, JOB_COLLECTS | JOB_THROWS) /* receiver (not null), arguments; .index: the binding of the resolved method. \
                                                    Throws if the receiver does not implement its holder */ \
    X(CALL_DISPATCH, JOB_COLLECTS | JOB_THROWS)  /* resolved method, receiver (not null), arguments: likewise, for any method */ \
    X(CALL_NATIVE, JOB_COLLECTS | JOB_THROWS)    /* JNI method, receiver or mirror, parameters; .number: 0 unless it is synchronized; \
                                                    .index: its argument_count; .detail: its result_type */ \
    X(CALL_LEAF, 0)                       /* arguments; .index: a PURE or LEAF enum intrinsic, which gets a null method. \
                                             So may one that can decline. With .detail, it is a step (jit/steps.h) */ \
    X(NEW, JOB_COLLECTS | JOB_THROWS)     /* class (initialised); .number: instance_bytes. Zeroed */ \
    X(NEW_ARRAY, JOB_COLLECTS | JOB_THROWS)       /* array class, length (not negative); .shift: of an element. Zeroed */ \
    X(NEW_MULTI_ARRAY, JOB_COLLECTS | JOB_THROWS) /* array class, lengths */ \
    X(INITIALIZE, JOB_COLLECTS | JOB_THROWS)      /* class: initialises it, unless it already is */ \
    X(NEW_EXCEPTION, JOB_COLLECTS | JOB_THROWS)   /* nothing, index and length, or class and wanted class: what the check \
                                                     throws whose enum exit_reason is .number. It is not pending */ \
    X(MONITOR_ENTER, JOB_COLLECTS)        /* object (not null); .detail: whether to skip it if this thread has reserved it. \
                                             A synchronized root method has its own */ \
    X(MONITOR_EXIT, 0)                    /* object, which this thread holds */ \
    X(SKIPPED_LOCK, 0)                    /* as a JOB_INT, the object that is being skipped, or 0. States list it as an elided lock */ \
    X(POLL, JOB_COLLECTS | JOB_THROWS)    /* on a back edge */ \
    X(EXCEPTION, 0)                       /* the pending exception, or null */ \
    X(SET_EXCEPTION, 0)                   /* exception, or null to clear it */ \
    /* Leaving for the interpreter at .site, a state. If an exception is pending, the interpreter throws it there. */ \
    X(GUARD, JOB_EXITS)                   /* left, right; .detail: the condition. Exits unless it holds */ \
    X(GUARD_WORD, JOB_EXITS)              /* .index: a group of facts. Exits unless they hold. Costs a no-op. \
                                             With EXIT_ALWAYS, exits once the body has been replaced */ \
    X(EXIT, JOB_EXITS | JOB_ENDS) \
    X(JUMP, JOB_ENDS)                     /* block */ \
    X(BRANCH, JOB_ENDS)                   /* left, right, block if true, block if false; .detail: the condition; \
                                             .number: how often it is true, in thousandths */ \
    X(SWITCH, JOB_ENDS)                   /* value, default block, then for each case: its key (the bits), its block */ \
    X(RETURN, JOB_ENDS)                   /* the result, or nothing: from a void method, or with an exception pending */
/* clang-format on */

enum job_operation {
#define AS_ENUM(name, effects) JOB_##name,
    JOB_OPERATIONS(AS_ENUM)
#undef AS_ENUM
        JOB_OPERATION_COUNT
};

enum job_flag {
    JOB_UNORDERED = 1 << 0,
    JOB_VOLATILE = 1 << 1,  /* a load acquires; a store releases, then fences fully. FENCE, then STORE, is a release */
    JOB_CARD_MARK = 1 << 2, /* a store or an exchange of a reference also marks its card */
    /* A load that may be vectorised or repeated: hints_for_load() in jit/passes/hints.c says which. */
    JOB_RELAXED = 1 << 3,
    /* On an operation that throws: if it does, the body returns at once. Without it, test JOB_EXCEPTION next. */
    JOB_PROPAGATES = 1 << 4,
    JOB_UNZEROED = 1 << 5, /* a new object whose every field or element is stored before anything collects or exits */
    JOB_NO_OVERFLOW = 1 << 6, /* an ADD, SUB or MUL that is known not to wrap, such as a counted loop's step */
    /* The code cache sets these on a binding, from the facts. */
    JOB_IMMEDIATE = 1 << 7,    /* a class or a method */
    JOB_LATE = 1 << 8,         /* it may be bound after the body is installed */
    JOB_BRANCHLESS = 1 << 9,   /* a SELECT, MIN or MAX that is not to be vectorised, and is best without a branch */
    JOB_STEPPED = 1 << 10,     /* an access whose index advances evenly in its loop, which GCC can use */
    JOB_PREDICTABLE = 1 << 11, /* a BRANCH that is not to become a conditional move */
    /* The newest monitor may have been skipped. Its exit then does nothing; a call, another entry or a slow path first
     * puts it on the lock stack. */
    JOB_AFTER_SKIPPING = 1 << 12,
    JOB_SMALL_QUOTIENT = 1 << 13, /* a remainder of integers whose quotient is probably 0 or 1 */
    JOB_HIDDEN = 1 << 14,         /* a number that GCC is not to trace */
    JOB_READ_ONCE = 1 << 15,      /* a relaxed load that may be vectorised but not repeated */
    JOB_QUIETED = JOB_UNORDERED,  /* with that: only arithmetic uses the value, so a signalling NaN need not stay one */
};

struct job_instruction {
    uint8_t operation; /* enum job_operation */
    uint8_t type;      /* enum job_type, of its value */
    uint8_t detail, shift;
    uint16_t flags;
    uint32_t first_operand, operand_count; /* in job.operands */
    uint32_t index;
    uint32_t site; /* in job.sites if it collects, in job.states if it exits */
    int64_t number;
};

struct job_block {
    uint32_t first_instruction, instruction_count;
    uint32_t cold; /* non-zero if it rarely runs */
};

/* One activation: scope 0 is the body's own method, and the others were inlined. */
struct job_scope {
    uint32_t code;       /* the binding of its struct code */
    uint32_t caller;     /* a scope, or JOB_NONE */
    uint32_t caller_bci; /* of the invoke */
};

struct job_site {
    uint32_t scope, bci;
    uint32_t monitors; /* that the whole frame holds there, not counting elided ones */
};

/* A source is a value, or this bit plus an index in job.virtuals. */
#define JOB_VIRTUAL 0x80000000U

/* In a state, place is a slot of struct interp_state (locals, then the operand stack), or JOB_NONE for an object whose
 * lock was elided and must be taken. In a virtual object it is a byte offset. What is not listed is dead, or zero. */
struct job_entry {
    uint32_t place, source;
    uint32_t memory; /* enum job_memory; only in a virtual object */
};

/* One activation as interp_push_frames() wants it. States may be shared, by exits and as callers. */
struct job_state {
    uint32_t caller; /* a state, or JOB_NONE */
    uint32_t scope, bci, stack_slots;
    uint32_t first_entry, entry_count;
};

/* An object that was never allocated; an exit allocates it. Its entries may name any virtual object. */
struct job_virtual {
    uint32_t klass;  /* a binding */
    uint32_t length; /* of an array */
    uint32_t box;    /* 0, or the type (ZBCSIJ) whose valueOf() made it from its one entry, so that the cache is used */
    uint32_t first_entry, entry_count;
};

enum job_tier {
    TIER_WARM, /* lean passes; the worker adds the counters that promote it */
    TIER_HOT,
};

/* Each pointer is an stb_ds array. */
struct job {
    uint32_t tier;
    uint32_t loop_bci;        /* JOB_NONE, or where a loop body (interp.h) starts */
    uint32_t parameter_count; /* the method's argument_count; unused in a loop body */

    struct job_block *blocks;
    struct job_instruction *instructions;
    uint32_t *operands;
    struct job_scope *scopes;
    struct job_site *sites;
    struct job_state *states;
    struct job_virtual *virtuals;
    struct job_entry *entries;

    uint32_t *places; /* for each instruction; see jit/notes.h */
    uint8_t *notes;
};

void job_free(struct job *job);

enum job_effect job_effects(enum job_operation operation);
const char *job_operation_name(enum job_operation operation);

static inline uint32_t lanes_shape(enum job_type type, unsigned count) { return count << 8 | type; }
static inline enum job_type lanes_type(uint32_t shape) { return shape & 0xFF; }
static inline unsigned lanes_count(uint32_t shape) { return shape >> 8; }
/* The instruction that does this to each lane, or NULL. */
const char *lanes_mnemonic(enum job_operation operation, enum job_type type);
const char *lanes_conversion_mnemonic(enum job_type from, enum job_type to);

/* Starts a block; instructions that are added next belong to it. */
uint32_t job_add_block(struct job *job, bool cold);
/* Fills in the instruction's first_operand and operand_count, and returns its value. */
uint32_t job_add(struct job *job, struct job_instruction instruction, const uint32_t *operands, size_t operand_count);

/* Whether the operand at this position is a value, and not a block, a key or an absent index. */
bool job_operand_is_value(const struct job *job, const struct job_instruction *instruction, uint32_t position);

/* Appends to an stb_ds array, and says so, unless the item is there. */
bool add_once(uint32_t **list, uint32_t item);

static inline bool is_rematerialized(const struct job_instruction *instruction)
{
    return instruction->operation == JOB_CONSTANT || instruction->operation == JOB_BINDING;
}

/* The values that an exit at this state needs, each once, but for constants and bindings. An stb_ds array. */
uint32_t *state_values(const struct job *job, uint32_t state);

/* An exit takes this many of its values wherever they are, as operands of an asm. It stores the rest in the frame. */
enum { EXIT_OPERANDS = 26 };

/* How many it stores; 0 for an instruction that is no exit. */
uint32_t exit_spill_count(const struct job *job, const struct job_instruction *instruction);
