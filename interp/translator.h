/* interp/translator.h: what translate.c, which follows the control flow, shares with translate_instruction.c.
 *
 * Loads, constants and dups emit nothing: the operand stack remembers where each value already is.
 * 1. An operand is a constant, or is in a local's register, in its own, or in that of a lower operand that is in its
 *    own. So writing an operand's own register never disturbs another.
 * 2. At every label each operand is in its own register. */
#pragma once

#include "interp/translate.h"
#include "runtime/model/bytecode.h"

struct operand {
    int64_t constant;
    uint16_t home; /* NO_REGISTER for a constant */
};

enum place_flag {
    PLACE_LABEL = 1 << 0,
    PLACE_POLLS = 1 << 1,   /* a conditional branch or a switch comes back to it */
    PLACE_LANDING = 1 << 2, /* see struct landing */
    PLACE_REACHED = 1 << 3,
    PLACE_TRANSLATED = 1 << 4,
    PLACE_SITE = 1 << 5,
};

/* One for each bci. */
struct place {
    uint32_t offset, site;
    uint16_t depth;
    uint8_t flags;
};

/* A jump member that still holds its target's bci. */
struct fixup {
    uint32_t op, jump;
};

struct translator {
    const struct code *code;
    const uint8_t *bytes;
    struct translation header;
    bool profiles;

    struct place *places;
    uint32_t first_waiting; /* no label before this has been reached but not translated */
    uint32_t bci, next;     /* of the current instruction, and of the first that it has not been fused with */
    uint32_t consumed;      /* how many operands it pops */

    uint16_t *locals; /* as in struct probe */
    struct operand *stack;
    uint32_t depth;
    uint32_t register_count;

    char *ops;
    struct fixup *fixups;
    struct probe *probe;
    bool probe_answered;
    struct slot_flow *flow; /* NULL unless it was needed */
    size_t handler_steps;
};

static inline uint16_t own_register(const struct translator *t, uint32_t slot)
{
    return (uint16_t)(t->header.stack_register + slot);
}

static inline uint16_t local_register(const struct translator *t, unsigned local, bool is_reference)
{
    return t->locals[local + (is_reference ? t->code->max_locals : 0)];
}

/* In translate.c. An operation's address is good until the next one is emitted. */
struct op *emit_sized(struct translator *t, enum operation operation, size_t size_bytes);
static inline struct op *emit(struct translator *t, enum operation operation)
{
    return emit_sized(t, operation, operation_sizes[operation]);
}
void emit_copy(struct translator *t, uint16_t destination, struct operand source);
void emit_goto(struct translator *t, uint32_t target);
/* Makes a jump member of the latest operation lead to a label, with depth operands. */
void link_jump(struct translator *t, const struct op *op, int32_t *jump, uint32_t target, uint32_t depth);
void reach_label(struct translator *t, uint32_t bci, uint32_t depth);
void reach_return_point(struct translator *t);
void mark_site(struct translator *t, const struct op *op);
/* Answers the probe if it asks about the instruction at bci, which starts at this offset. */
void pass_instruction(struct translator *t, uint32_t bci, uint32_t offset);
uint32_t next_offset(const struct translator *t);

/* In translate_instruction.c. */
void translate_instruction(struct translator *t);
/* Moves the lowest count operands into their own registers. */
void settle_operands(struct translator *t, uint32_t count);
