/* runtime/model/bytecode.h: the instruction set (JVMS 6.5), and decoding it. Nothing here blocks, collects or throws.
 * Only bytecode_checked_length() may be given code that has not been verified; once it accepts an instruction, the
 * other decoders stay inside it. */
#pragma once

#include "runtime/model/constant_pool.h"

enum bytecode_effect {
    BC_THROWS = 1 << 0,
    BC_ENDS = 1 << 1,     /* never falls through; a jsr's successor is reached by ret */
    BC_BRANCHES = 1 << 2, /* has a bytecode_target() */
    BC_SWITCHES = 1 << 3,
    BC_RETURNS = 1 << 4,
    BC_INVOKES = 1 << 5,
    BC_POOL = 1 << 6,   /* has a bytecode_pool_index() */
    BC_LOADS = 1 << 7,  /* reads its bytecode_local() */
    BC_STORES = 1 << 8, /* writes it */
    BC_SHUFFLES = 1 << 9,
};

/* A length of 0 varies. Operands are types, bottom first: one of IJFDL, R for a return address, or a lone ? where the
 * constant pool or an operand decides. A shuffle names single slots instead, with small letters. */
/* clang-format off */
/*    name             code  bytes pops  pushes    effects */
#define OPCODES(X) \
    X(NOP,             0x00, 1, "",     "",       0) \
    X(ACONST_NULL,     0x01, 1, "",     "L",      0) \
    X(ICONST_M1,       0x02, 1, "",     "I",      0) \
    X(ICONST_0,        0x03, 1, "",     "I",      0) \
    X(ICONST_1,        0x04, 1, "",     "I",      0) \
    X(ICONST_2,        0x05, 1, "",     "I",      0) \
    X(ICONST_3,        0x06, 1, "",     "I",      0) \
    X(ICONST_4,        0x07, 1, "",     "I",      0) \
    X(ICONST_5,        0x08, 1, "",     "I",      0) \
    X(LCONST_0,        0x09, 1, "",     "J",      0) \
    X(LCONST_1,        0x0a, 1, "",     "J",      0) \
    X(FCONST_0,        0x0b, 1, "",     "F",      0) \
    X(FCONST_1,        0x0c, 1, "",     "F",      0) \
    X(FCONST_2,        0x0d, 1, "",     "F",      0) \
    X(DCONST_0,        0x0e, 1, "",     "D",      0) \
    X(DCONST_1,        0x0f, 1, "",     "D",      0) \
    X(BIPUSH,          0x10, 2, "",     "I",      0) \
    X(SIPUSH,          0x11, 3, "",     "I",      0) \
    X(LDC,             0x12, 2, "",     "?",      BC_POOL | BC_THROWS) \
    X(LDC_W,           0x13, 3, "",     "?",      BC_POOL | BC_THROWS) \
    X(LDC2_W,          0x14, 3, "",     "?",      BC_POOL | BC_THROWS) \
    X(ILOAD,           0x15, 2, "",     "I",      BC_LOADS) \
    X(LLOAD,           0x16, 2, "",     "J",      BC_LOADS) \
    X(FLOAD,           0x17, 2, "",     "F",      BC_LOADS) \
    X(DLOAD,           0x18, 2, "",     "D",      BC_LOADS) \
    X(ALOAD,           0x19, 2, "",     "L",      BC_LOADS) \
    X(ILOAD_0,         0x1a, 1, "",     "I",      BC_LOADS) \
    X(ILOAD_1,         0x1b, 1, "",     "I",      BC_LOADS) \
    X(ILOAD_2,         0x1c, 1, "",     "I",      BC_LOADS) \
    X(ILOAD_3,         0x1d, 1, "",     "I",      BC_LOADS) \
    X(LLOAD_0,         0x1e, 1, "",     "J",      BC_LOADS) \
    X(LLOAD_1,         0x1f, 1, "",     "J",      BC_LOADS) \
    X(LLOAD_2,         0x20, 1, "",     "J",      BC_LOADS) \
    X(LLOAD_3,         0x21, 1, "",     "J",      BC_LOADS) \
    X(FLOAD_0,         0x22, 1, "",     "F",      BC_LOADS) \
    X(FLOAD_1,         0x23, 1, "",     "F",      BC_LOADS) \
    X(FLOAD_2,         0x24, 1, "",     "F",      BC_LOADS) \
    X(FLOAD_3,         0x25, 1, "",     "F",      BC_LOADS) \
    X(DLOAD_0,         0x26, 1, "",     "D",      BC_LOADS) \
    X(DLOAD_1,         0x27, 1, "",     "D",      BC_LOADS) \
    X(DLOAD_2,         0x28, 1, "",     "D",      BC_LOADS) \
    X(DLOAD_3,         0x29, 1, "",     "D",      BC_LOADS) \
    X(ALOAD_0,         0x2a, 1, "",     "L",      BC_LOADS) \
    X(ALOAD_1,         0x2b, 1, "",     "L",      BC_LOADS) \
    X(ALOAD_2,         0x2c, 1, "",     "L",      BC_LOADS) \
    X(ALOAD_3,         0x2d, 1, "",     "L",      BC_LOADS) \
    X(IALOAD,          0x2e, 1, "LI",   "I",      BC_THROWS) \
    X(LALOAD,          0x2f, 1, "LI",   "J",      BC_THROWS) \
    X(FALOAD,          0x30, 1, "LI",   "F",      BC_THROWS) \
    X(DALOAD,          0x31, 1, "LI",   "D",      BC_THROWS) \
    X(AALOAD,          0x32, 1, "LI",   "L",      BC_THROWS) \
    X(BALOAD,          0x33, 1, "LI",   "I",      BC_THROWS) \
    X(CALOAD,          0x34, 1, "LI",   "I",      BC_THROWS) \
    X(SALOAD,          0x35, 1, "LI",   "I",      BC_THROWS) \
    X(ISTORE,          0x36, 2, "I",    "",       BC_STORES) \
    X(LSTORE,          0x37, 2, "J",    "",       BC_STORES) \
    X(FSTORE,          0x38, 2, "F",    "",       BC_STORES) \
    X(DSTORE,          0x39, 2, "D",    "",       BC_STORES) \
    X(ASTORE,          0x3a, 2, "L",    "",       BC_STORES) \
    X(ISTORE_0,        0x3b, 1, "I",    "",       BC_STORES) \
    X(ISTORE_1,        0x3c, 1, "I",    "",       BC_STORES) \
    X(ISTORE_2,        0x3d, 1, "I",    "",       BC_STORES) \
    X(ISTORE_3,        0x3e, 1, "I",    "",       BC_STORES) \
    X(LSTORE_0,        0x3f, 1, "J",    "",       BC_STORES) \
    X(LSTORE_1,        0x40, 1, "J",    "",       BC_STORES) \
    X(LSTORE_2,        0x41, 1, "J",    "",       BC_STORES) \
    X(LSTORE_3,        0x42, 1, "J",    "",       BC_STORES) \
    X(FSTORE_0,        0x43, 1, "F",    "",       BC_STORES) \
    X(FSTORE_1,        0x44, 1, "F",    "",       BC_STORES) \
    X(FSTORE_2,        0x45, 1, "F",    "",       BC_STORES) \
    X(FSTORE_3,        0x46, 1, "F",    "",       BC_STORES) \
    X(DSTORE_0,        0x47, 1, "D",    "",       BC_STORES) \
    X(DSTORE_1,        0x48, 1, "D",    "",       BC_STORES) \
    X(DSTORE_2,        0x49, 1, "D",    "",       BC_STORES) \
    X(DSTORE_3,        0x4a, 1, "D",    "",       BC_STORES) \
    X(ASTORE_0,        0x4b, 1, "L",    "",       BC_STORES) \
    X(ASTORE_1,        0x4c, 1, "L",    "",       BC_STORES) \
    X(ASTORE_2,        0x4d, 1, "L",    "",       BC_STORES) \
    X(ASTORE_3,        0x4e, 1, "L",    "",       BC_STORES) \
    X(IASTORE,         0x4f, 1, "LII",  "",       BC_THROWS) \
    X(LASTORE,         0x50, 1, "LIJ",  "",       BC_THROWS) \
    X(FASTORE,         0x51, 1, "LIF",  "",       BC_THROWS) \
    X(DASTORE,         0x52, 1, "LID",  "",       BC_THROWS) \
    X(AASTORE,         0x53, 1, "LIL",  "",       BC_THROWS) \
    X(BASTORE,         0x54, 1, "LII",  "",       BC_THROWS) \
    X(CASTORE,         0x55, 1, "LII",  "",       BC_THROWS) \
    X(SASTORE,         0x56, 1, "LII",  "",       BC_THROWS) \
    X(POP,             0x57, 1, "a",    "",       BC_SHUFFLES) \
    X(POP2,            0x58, 1, "ab",   "",       BC_SHUFFLES) \
    X(DUP,             0x59, 1, "a",    "aa",     BC_SHUFFLES) \
    X(DUP_X1,          0x5a, 1, "ab",   "bab",    BC_SHUFFLES) \
    X(DUP_X2,          0x5b, 1, "abc",  "cabc",   BC_SHUFFLES) \
    X(DUP2,            0x5c, 1, "ab",   "abab",   BC_SHUFFLES) \
    X(DUP2_X1,         0x5d, 1, "abc",  "bcabc",  BC_SHUFFLES) \
    X(DUP2_X2,         0x5e, 1, "abcd", "cdabcd", BC_SHUFFLES) \
    X(SWAP,            0x5f, 1, "ab",   "ba",     BC_SHUFFLES) \
    X(IADD,            0x60, 1, "II",   "I",      0) \
    X(LADD,            0x61, 1, "JJ",   "J",      0) \
    X(FADD,            0x62, 1, "FF",   "F",      0) \
    X(DADD,            0x63, 1, "DD",   "D",      0) \
    X(ISUB,            0x64, 1, "II",   "I",      0) \
    X(LSUB,            0x65, 1, "JJ",   "J",      0) \
    X(FSUB,            0x66, 1, "FF",   "F",      0) \
    X(DSUB,            0x67, 1, "DD",   "D",      0) \
    X(IMUL,            0x68, 1, "II",   "I",      0) \
    X(LMUL,            0x69, 1, "JJ",   "J",      0) \
    X(FMUL,            0x6a, 1, "FF",   "F",      0) \
    X(DMUL,            0x6b, 1, "DD",   "D",      0) \
    X(IDIV,            0x6c, 1, "II",   "I",      BC_THROWS) \
    X(LDIV,            0x6d, 1, "JJ",   "J",      BC_THROWS) \
    X(FDIV,            0x6e, 1, "FF",   "F",      0) \
    X(DDIV,            0x6f, 1, "DD",   "D",      0) \
    X(IREM,            0x70, 1, "II",   "I",      BC_THROWS) \
    X(LREM,            0x71, 1, "JJ",   "J",      BC_THROWS) \
    X(FREM,            0x72, 1, "FF",   "F",      0) \
    X(DREM,            0x73, 1, "DD",   "D",      0) \
    X(INEG,            0x74, 1, "I",    "I",      0) \
    X(LNEG,            0x75, 1, "J",    "J",      0) \
    X(FNEG,            0x76, 1, "F",    "F",      0) \
    X(DNEG,            0x77, 1, "D",    "D",      0) \
    X(ISHL,            0x78, 1, "II",   "I",      0) \
    X(LSHL,            0x79, 1, "JI",   "J",      0) \
    X(ISHR,            0x7a, 1, "II",   "I",      0) \
    X(LSHR,            0x7b, 1, "JI",   "J",      0) \
    X(IUSHR,           0x7c, 1, "II",   "I",      0) \
    X(LUSHR,           0x7d, 1, "JI",   "J",      0) \
    X(IAND,            0x7e, 1, "II",   "I",      0) \
    X(LAND,            0x7f, 1, "JJ",   "J",      0) \
    X(IOR,             0x80, 1, "II",   "I",      0) \
    X(LOR,             0x81, 1, "JJ",   "J",      0) \
    X(IXOR,            0x82, 1, "II",   "I",      0) \
    X(LXOR,            0x83, 1, "JJ",   "J",      0) \
    X(IINC,            0x84, 3, "",     "",       BC_LOADS | BC_STORES) \
    X(I2L,             0x85, 1, "I",    "J",      0) \
    X(I2F,             0x86, 1, "I",    "F",      0) \
    X(I2D,             0x87, 1, "I",    "D",      0) \
    X(L2I,             0x88, 1, "J",    "I",      0) \
    X(L2F,             0x89, 1, "J",    "F",      0) \
    X(L2D,             0x8a, 1, "J",    "D",      0) \
    X(F2I,             0x8b, 1, "F",    "I",      0) \
    X(F2L,             0x8c, 1, "F",    "J",      0) \
    X(F2D,             0x8d, 1, "F",    "D",      0) \
    X(D2I,             0x8e, 1, "D",    "I",      0) \
    X(D2L,             0x8f, 1, "D",    "J",      0) \
    X(D2F,             0x90, 1, "D",    "F",      0) \
    X(I2B,             0x91, 1, "I",    "I",      0) \
    X(I2C,             0x92, 1, "I",    "I",      0) \
    X(I2S,             0x93, 1, "I",    "I",      0) \
    X(LCMP,            0x94, 1, "JJ",   "I",      0) \
    X(FCMPL,           0x95, 1, "FF",   "I",      0) \
    X(FCMPG,           0x96, 1, "FF",   "I",      0) \
    X(DCMPL,           0x97, 1, "DD",   "I",      0) \
    X(DCMPG,           0x98, 1, "DD",   "I",      0) \
    X(IFEQ,            0x99, 3, "I",    "",       BC_BRANCHES) \
    X(IFNE,            0x9a, 3, "I",    "",       BC_BRANCHES) \
    X(IFLT,            0x9b, 3, "I",    "",       BC_BRANCHES) \
    X(IFGE,            0x9c, 3, "I",    "",       BC_BRANCHES) \
    X(IFGT,            0x9d, 3, "I",    "",       BC_BRANCHES) \
    X(IFLE,            0x9e, 3, "I",    "",       BC_BRANCHES) \
    X(IF_ICMPEQ,       0x9f, 3, "II",   "",       BC_BRANCHES) \
    X(IF_ICMPNE,       0xa0, 3, "II",   "",       BC_BRANCHES) \
    X(IF_ICMPLT,       0xa1, 3, "II",   "",       BC_BRANCHES) \
    X(IF_ICMPGE,       0xa2, 3, "II",   "",       BC_BRANCHES) \
    X(IF_ICMPGT,       0xa3, 3, "II",   "",       BC_BRANCHES) \
    X(IF_ICMPLE,       0xa4, 3, "II",   "",       BC_BRANCHES) \
    X(IF_ACMPEQ,       0xa5, 3, "LL",   "",       BC_BRANCHES) \
    X(IF_ACMPNE,       0xa6, 3, "LL",   "",       BC_BRANCHES) \
    X(GOTO,            0xa7, 3, "",     "",       BC_BRANCHES | BC_ENDS) \
    X(JSR,             0xa8, 3, "",     "R",      BC_BRANCHES | BC_ENDS) \
    X(RET,             0xa9, 2, "",     "",       BC_LOADS | BC_ENDS) \
    X(TABLESWITCH,     0xaa, 0, "I",    "",       BC_SWITCHES | BC_ENDS) \
    X(LOOKUPSWITCH,    0xab, 0, "I",    "",       BC_SWITCHES | BC_ENDS) \
    X(IRETURN,         0xac, 1, "I",    "",       BC_RETURNS | BC_ENDS | BC_THROWS) \
    X(LRETURN,         0xad, 1, "J",    "",       BC_RETURNS | BC_ENDS | BC_THROWS) \
    X(FRETURN,         0xae, 1, "F",    "",       BC_RETURNS | BC_ENDS | BC_THROWS) \
    X(DRETURN,         0xaf, 1, "D",    "",       BC_RETURNS | BC_ENDS | BC_THROWS) \
    X(ARETURN,         0xb0, 1, "L",    "",       BC_RETURNS | BC_ENDS | BC_THROWS) \
    X(RETURN,          0xb1, 1, "",     "",       BC_RETURNS | BC_ENDS | BC_THROWS) \
    X(GETSTATIC,       0xb2, 3, "",     "?",      BC_POOL | BC_THROWS) \
    X(PUTSTATIC,       0xb3, 3, "?",    "",       BC_POOL | BC_THROWS) \
    X(GETFIELD,        0xb4, 3, "L",    "?",      BC_POOL | BC_THROWS) \
    X(PUTFIELD,        0xb5, 3, "?",    "",       BC_POOL | BC_THROWS) \
    X(INVOKEVIRTUAL,   0xb6, 3, "?",    "?",      BC_INVOKES | BC_POOL | BC_THROWS) \
    X(INVOKESPECIAL,   0xb7, 3, "?",    "?",      BC_INVOKES | BC_POOL | BC_THROWS) \
    X(INVOKESTATIC,    0xb8, 3, "?",    "?",      BC_INVOKES | BC_POOL | BC_THROWS) \
    X(INVOKEINTERFACE, 0xb9, 5, "?",    "?",      BC_INVOKES | BC_POOL | BC_THROWS) \
    X(INVOKEDYNAMIC,   0xba, 5, "?",    "?",      BC_INVOKES | BC_POOL | BC_THROWS) \
    X(NEW,             0xbb, 3, "",     "L",      BC_POOL | BC_THROWS) \
    X(NEWARRAY,        0xbc, 2, "I",    "L",      BC_THROWS) \
    X(ANEWARRAY,       0xbd, 3, "I",    "L",      BC_POOL | BC_THROWS) \
    X(ARRAYLENGTH,     0xbe, 1, "L",    "I",      BC_THROWS) \
    X(ATHROW,          0xbf, 1, "L",    "",       BC_ENDS | BC_THROWS) \
    X(CHECKCAST,       0xc0, 3, "L",    "L",      BC_POOL | BC_THROWS) \
    X(INSTANCEOF,      0xc1, 3, "L",    "I",      BC_POOL | BC_THROWS) \
    X(MONITORENTER,    0xc2, 1, "L",    "",       BC_THROWS) \
    X(MONITOREXIT,     0xc3, 1, "L",    "",       BC_THROWS) \
    X(WIDE,            0xc4, 0, "",     "",       0) \
    X(MULTIANEWARRAY,  0xc5, 4, "?",    "L",      BC_POOL | BC_THROWS) \
    X(IFNULL,          0xc6, 3, "L",    "",       BC_BRANCHES) \
    X(IFNONNULL,       0xc7, 3, "L",    "",       BC_BRANCHES) \
    X(GOTO_W,          0xc8, 5, "",     "",       BC_BRANCHES | BC_ENDS) \
    X(JSR_W,           0xc9, 5, "",     "R",      BC_BRANCHES | BC_ENDS)
/* clang-format on */

enum opcode {
#define AS_ENUM(name, code, ...) OP_##name = (code),
    OPCODES(AS_ENUM)
#undef AS_ENUM
        OPCODE_COUNT
};

struct opcode_info {
    char name[16]; /* as javap prints it, but in capitals */
    uint8_t length;
    char pops[5], pushes[8];
    uint16_t effects;
};

extern const struct opcode_info opcode_info[OPCODE_COUNT];

static inline bool opcode_has(unsigned opcode, unsigned effects) { return opcode_info[opcode].effects & effects; }

/* The opcode at bci or, after a wide, the one that it widens. */
static inline enum opcode bytecode_opcode(const uint8_t *bytes, uint32_t bci)
{
    return bytes[bci] == OP_WIDE ? bytes[bci + 1] : bytes[bci];
}

uint32_t bytecode_variable_length(const uint8_t *bytes, uint32_t bci);
static inline uint32_t bytecode_length(const uint8_t *bytes, uint32_t bci)
{
    uint32_t length = opcode_info[bytes[bci]].length;
    return likely(length) ? length : bytecode_variable_length(bytes, bci);
}

/* 0 if the opcode is undefined, wide is misused, a switch's bounds are impossible, or the instruction passes the
 * end. */
uint32_t bytecode_checked_length(const uint8_t *bytes, uint32_t code_length, uint32_t bci);

/* For a load, a store, iinc or ret, in any form. */
static inline unsigned bytecode_local(const uint8_t *bytes, uint32_t bci)
{
    unsigned opcode = bytes[bci];
    if (opcode >= OP_ILOAD_0 && opcode <= OP_ALOAD_3)
        return (opcode - OP_ILOAD_0) % 4;
    if (opcode >= OP_ISTORE_0 && opcode <= OP_ASTORE_3)
        return (opcode - OP_ISTORE_0) % 4;
    return opcode == OP_WIDE ? read_u16(bytes + bci + 2) : bytes[bci + 1];
}

/* For iinc. */
static inline int32_t bytecode_increment(const uint8_t *bytes, uint32_t bci)
{
    return bytes[bci] == OP_WIDE ? (int16_t)read_u16(bytes + bci + 4) : (int8_t)bytes[bci + 2];
}

/* For iconst, bipush and sipush. */
static inline int32_t bytecode_int_constant(const uint8_t *bytes, uint32_t bci)
{
    if (bytes[bci] == OP_SIPUSH)
        return (int16_t)read_u16(bytes + bci + 1);
    return bytes[bci] == OP_BIPUSH ? (int8_t)bytes[bci + 1] : bytes[bci] - OP_ICONST_0;
}

static inline unsigned bytecode_pool_index(const uint8_t *bytes, uint32_t bci)
{
    return bytes[bci] == OP_LDC ? bytes[bci + 1] : read_u16(bytes + bci + 1);
}

/* For newarray, whose operand must be 4 to 11: one of ZCFDBSIJ. */
static inline char bytecode_array_type(const uint8_t *bytes, uint32_t bci) { return "ZCFDBSIJ"[bytes[bci + 1] - 4]; }

/* In unverified code a target may be anything; one before the start wraps to a large number. */
static inline uint32_t bytecode_target(const uint8_t *bytes, uint32_t bci)
{
    bool wide = bytes[bci] == OP_GOTO_W || bytes[bci] == OP_JSR_W;
    return bci + (wide ? read_u32(bytes + bci + 1) : (uint32_t)(int16_t)read_u16(bytes + bci + 1));
}

/* Either kind of switch, as cases 0 to count - 1 in rising order of key, then the default at index count. */
struct bytecode_switch {
    const uint8_t *operands; /* the aligned ones, from the default's offset on */
    uint32_t bci, count;
    bool is_table;
};

static inline struct bytecode_switch bytecode_switch(const uint8_t *bytes, uint32_t bci)
{
    const uint8_t *operands = bytes + align_up(bci + 1, 4);
    bool is_table = bytes[bci] == OP_TABLESWITCH;
    uint32_t count = is_table ? read_u32(operands + 8) - read_u32(operands + 4) + 1 : read_u32(operands + 4);
    return (struct bytecode_switch){operands, bci, count, is_table};
}

static inline int32_t switch_key(const struct bytecode_switch *table, size_t index)
{
    return (int32_t)(table->is_table ? read_u32(table->operands + 4) + index
                                     : read_u32(table->operands + 8 + 8 * index));
}

static inline uint32_t switch_target(const struct bytecode_switch *table, size_t index)
{
    return table->bci +
           read_u32(table->operands + (index == table->count ? 0 : 12 + (table->is_table ? 4 : 8) * index));
}

/* Where any instruction may jump, falling through and ret aside. */
static inline uint32_t bytecode_target_count(const uint8_t *bytes, uint32_t bci)
{
    return opcode_has(bytes[bci], BC_SWITCHES) ? bytecode_switch(bytes, bci).count + 1
                                               : opcode_has(bytes[bci], BC_BRANCHES);
}

static inline uint32_t bytecode_nth_target(const uint8_t *bytes, uint32_t bci, uint32_t index)
{
    if (opcode_has(bytes[bci], BC_BRANCHES))
        return bytecode_target(bytes, bci);
    struct bytecode_switch table = bytecode_switch(bytes, bci);
    return switch_target(&table, index);
}

/* Types narrower than int are ints on the operand stack. */
static inline char type_on_stack(char type)
{
    return (char)(type == 'Z' || type == 'B' || type == 'C' || type == 'S' ? 'I' : type);
}

/* The type that ldc gives for this entry: one of IJFDL, or ZBCS too for a Dynamic one. */
char constant_type(const struct constant_pool *pool, unsigned index);

struct stack_effect {
    uint16_t pops, pushes; /* in slots */
    char result;           /* the type pushed, as one of IJFDLR; V for nothing and for a shuffle */
};

/* With the constant pool consulted. A call's appendix is not counted. */
struct stack_effect bytecode_stack_effect(const struct constant_pool *pool, const uint8_t *bytes, uint32_t bci);
