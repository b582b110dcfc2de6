/* interp/template.h: operations as machine code with holes, which the build cuts from tools/templates.c. */
#pragma once

#include "runtime/base/base.h"

/* What a template leaves open, and the undefined symbol that stands for it. The first kinds are numbers. */
/* clang-format off */
#define NUMBER_HOLES(X) \
    X(hole_register_a) X(hole_register_b) X(hole_register_c) X(hole_register_d) X(hole_register_e) \
    X(hole_register_base) X(hole_fixed_c) X(hole_fixed_e) X(hole_fixed_x) X(hole_fixed_y) X(hole_fixed_immediate) \
    X(hole_fixed_wide) X(hole_signed_b) X(hole_signed_c) X(hole_this) \
    X(hole_tally) /* the operation again, in an instruction that only counts */
/* clang-format on */

/* These are reached by a distance from the instruction. hole_exit has the interpreter redo the operation. */
#define PLACE_HOLES(X) X(hole_next) X(hole_jump) X(hole_exit) X(transfer_unwind) X(classes) X(offsets)

enum hole {
    HOLE_NONE,
#define AS_HOLE(symbol) HOLE_##symbol,
    NUMBER_HOLES(AS_HOLE) PLACE_HOLES(AS_HOLE)
#undef AS_HOLE
        HOLE_PIECE, /* another piece of the same template, by the index in addend */
};

static inline bool hole_is_place(enum hole hole) { return hole >= HOLE_hole_next; }

static inline bool hole_is_operand(enum hole hole)
{
    return hole >= HOLE_hole_register_a && hole <= HOLE_hole_register_e;
}

enum { REX = 0x40, REX_MASK = 0xF0, REX_W = 8, REX_R = 4, REX_B = 1 };
enum {
    MOD_MASK = 0xC0,
    MOD_DISPLACEMENT_8 = 0x40,
    MOD_DISPLACEMENT_32 = 0x80,
    MOD_REGISTER = 0xC0,
    REG_MASK = 0x38,
    RM_MASK = 7
};

struct patch {
    uint8_t hole, at;
    int16_t addend;
};

enum piece_kind { PIECE_PLAIN, PIECE_CALL, PIECE_BRANCH, PIECE_JUMP, PIECE_LEAVE /* an indirect jump, or a return */ };

/* One instruction. A branch or a jump has a distance of four bytes, in its first patch. */
struct piece {
    uint8_t bytes[15], length;
    uint8_t kind;
    uint8_t modrm_at; /* if the first patch is a displacement that could be one byte; otherwise 0 */
    bool is_target;
    bool reads_operand; /* and would work the same with a machine register in place of that memory */
    struct patch patches[2];
};

/* The usual path comes first, and ends in a jump. An operation with no pieces cannot be stitched. */
struct template
{
    uint16_t first_piece;
    uint8_t usual_pieces, piece_count;
    uint8_t result_piece;  /* one more than the index of a 64-bit move to register a that every path ends with; or 0 */
    uint8_t operands_read; /* a bit for each of a to e that some usual piece reads, in the sense of reads_operand */
    bool names_a;
    bool spoils_copies; /* of results, which the stitcher keeps in r8 to r11 */
    bool calls, exits;
};

enum { MOST_PIECES = 127 };

/* Bits that choose among an operation's templates. */
enum {
    VARIANT_PLAIN = 0,
    VARIANT_TO_ENTRY = 1, /* only of a CALL_OP: expects a callee that is not interpreted */
    VARIANT_NOT_NULL = 2, /* takes it on trust that register b is not null */
    VARIANT_COUNT = 4,
};

extern const struct piece template_pieces[];
extern const struct template templates[][VARIANT_COUNT]; /* by enum operation */
