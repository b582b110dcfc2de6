/* interp/operation.h: the register code that the interpreter runs, and its frames. Private to interp.
 *
 * A frame is a struct frame followed by its registers:
 *
 *     frame | arguments, one each | other locals | lock, monitor count | operand stack | the callee's frame
 *
 * Invariants:
 * 1. An operation's size never changes, and follows from the bytecode alone. So translating again gives the same
 *    offsets, which is how site_state.c learns what the registers hold without a table for every site.
 * 2. Linking writes an operation's operands first and its handler last, so other threads see it whole or not at all.
 * 3. Registers are written whole, because a wider load after a narrow store stalls. */
#pragma once

#include "runtime/model/entry.h"
#include "runtime/model/frame.h"
#include "runtime/model/klass.h"

enum operation {
#define OP(name, ...) DO_##name,
#include "interp/operations.def"
    OPERATION_COUNT
};

typedef int64_t loose_int64_t __attribute__((aligned(4)));

/* An operation has as many of these members as its size holds. Unless noted, a is the register that it writes, and
 * b, c, d and e are those that it reads. */
struct op {
    int32_t handler; /* from HANDLER_BASE */
    uint16_t a, b;
    union {
        int32_t immediate;
        loose_int64_t wide;
        struct {
            uint16_t c, bci; /* every operation that can stop has a bci */
            union {
                low_t x;
                int32_t jump; /* in bytes, from this operation */
            };
            union {
                low_t y;
                int32_t turns_left;
                int16_t edge_counts[2]; /* taken, then not taken; see count_edge() */
            };
            uint16_t d, e;
            uint16_t base; /* the register that becomes a callee's first */
            int16_t count; /* of a call's first receiver class; stops once negative */
        };
    };
};

enum {
    CALL_BYTES = sizeof(struct op),
    CALL_OPERANDS = 4, /* further arguments are moved into the callee's registers beforehand */
    ENTRY_REGISTER_ARGUMENTS = 5,
    SWITCH_BYTES = 20,
    FRAME_SLOTS = sizeof(struct frame) / sizeof(union value),
    NO_REGISTER = UINT16_MAX,
    EDGE_TAKEN = 0,
    EDGE_NOT_TAKEN = 1,
    COUNT_CLOSED = INT16_MIN,
    /* Allocation in line clears whole blocks, so it needs this much of the TLAB to spare. */
    CLEARING_BYTES = 32,
    LARGEST_INLINE_INSTANCE_BYTES = 4096,
    LARGEST_INLINE_LENGTH = 256,
};

/* A switch has y of these after it, and then one for the default. */
struct switch_case {
    int32_t key, jump;
    uint32_t count;
};

/* What a call passes after its own arguments. Its x is this, with the tag. */
struct appendix {
    const struct klass *holder;
    uint32_t index, position;
};
enum { APPENDIX_TAG = 2 };

/* Counts of 32 bits stop here. */
enum { COUNT_FULL = 1 << 20 };

extern uint64_t (*const operation_handlers[OPERATION_COUNT])(void);
extern const uint8_t operation_sizes[OPERATION_COUNT];

uint64_t handler_DISPATCH(void);
#define HANDLER_BASE ((const char *)handler_DISPATCH)

static inline int32_t handler_of(enum operation operation)
{
    return (int32_t)((const char *)operation_handlers[operation] - HANDLER_BASE);
}

static inline struct op *op_at(const struct op *op, ptrdiff_t distance_bytes)
{
    return (struct op *)((const char *)op + distance_bytes);
}

static inline struct switch_case *switch_cases(const struct op *op)
{
    return (struct switch_case *)op_at(op, SWITCH_BYTES);
}

/* Once either count is full, the other takes one more and stops too, so that their ratio stays true. */
static ALWAYS_INLINE void count_edge(struct op *op, unsigned edge)
{
    int16_t count = op->edge_counts[edge];
    if (unlikely(count >= 0))
        op->edge_counts[edge] = (int16_t)((count + 1) | (op->edge_counts[!edge] & COUNT_CLOSED));
}

static inline uint32_t edge_count(int16_t count) { return count == COUNT_CLOSED ? INT16_MAX + 1U : count & INT16_MAX; }

/* Where an exception or a ret may arrive. */
struct landing {
    uint32_t bci, offset;
};

/* In the class's arena. The operations are followed by the sites, then the landings, each in order of bci. */
struct translation {
    low_t code;
    uint32_t frame_bytes; /* of the registers, a callee's arguments included */
    uint32_t op_bytes;
    low_t notes;
    uint16_t site_count, landing_count;
    uint16_t lock_register;     /* the object of a synchronized method until it is released; or NO_REGISTER */
    uint16_t monitors_register; /* how many monitorenters are outstanding; or NO_REGISTER */
    uint16_t stack_register;    /* the bottom of the operand stack */
    bool has_subroutines : 1;
    bool is_traced : 1;  /* see trace.h */
    bool is_unsaved : 1; /* see translate.h */
    _Alignas(4) char ops[];
};

/* What only a method that is warm, has thrown or was stopped by a collection needs. */
struct notes {
    uint64_t calls, loop_iterations, total_when_hot, next_stitch;
    low_t site_states;
    low_t exceptions; /* a bit for each bci that threw, then one for each row that caught */
};

static inline struct code *translation_code(const struct translation *translation)
{
    return low_address(translation->code);
}

static inline struct op *translation_op(const struct translation *translation, uint32_t offset)
{
    return (struct op *)(translation->ops + offset);
}

/* The offsets of the operations that hold a profile or a link to a callee. */
static inline uint32_t *translation_sites(const struct translation *translation)
{
    return (uint32_t *)(translation->ops + translation->op_bytes);
}

static inline struct landing *translation_landings(const struct translation *translation)
{
    return (struct landing *)(translation_sites(translation) + translation->site_count);
}

static inline struct meta_arena *code_arena(const struct code *code) { return code->method->holder->arena; }

/* In translation.c. None of these collects. */
struct notes *translation_notes(struct translation *translation);
struct op *translation_site(const struct translation *translation, uint32_t bci); /* NULL if there is none */
struct op *translation_landing(const struct translation *translation, uint32_t bci);

/* A frame's data is its translation, with these bits. */
enum {
    FRAME_IS_NESTED = 1,  /* was started by a machine call, and ends with a machine return */
    FRAME_FROM_ENTRY = 2, /* its caller asked for the interpreter, so must not be sent back to compiled code */
    FRAME_FLAGS = 3,
};

/* A frame's site is a call whose arguments have gone to the callee or, with this bit, any
 * operation that has yet to consume its operands. */
#define SITE_HOLDS_OPERANDS 0x80000000U

static inline union value *frame_registers(const struct frame *frame) { return (union value *)(frame + 1); }
static inline struct frame *registers_frame(const union value *registers) { return (struct frame *)registers - 1; }
static inline struct translation *frame_translation(const struct frame *frame)
{
    return low_address(frame->data & ~(low_t)FRAME_FLAGS);
}
static inline struct op *frame_op(const struct frame *frame) { return low_address(frame->site & ~SITE_HOLDS_OPERANDS); }
static inline bool frame_is_interpreted(const struct frame *frame)
{
    return (frame->site & FRAME_KIND_MASK) == FRAME_INTERPRETED;
}

/* A callee, as call sites cache it, is a translation to enter or, with this bit, a method to call through its entry. */
enum { CALLEE_IS_METHOD = 1 };

/* A call checks only where the callee's frame begins, and counts on the stack's reserve for this much. */
enum { LARGEST_CACHED_FRAME_BYTES = 16 * KB };

static inline low_t callee_of(const struct method *method)
{
    if (load_acquire(&method->entry) == STUB_ENTRY(STUB_INTERPRETER) && method->code) {
        low_t translation = load_acquire(&method->code->translation);
        if (translation &&
            ((const struct translation *)low_address(translation))->frame_bytes <= LARGEST_CACHED_FRAME_BYTES)
            return translation;
    }
    return low_from(method) | CALLEE_IS_METHOD;
}

static inline struct method *callee_method(low_t callee)
{
    return callee & CALLEE_IS_METHOD ? low_address(callee - CALLEE_IS_METHOD)
                                     : translation_code(low_address(callee))->method;
}
