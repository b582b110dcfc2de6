/* jit/image.h: a compiled body as the worker makes it and the cache keeps it. It holds no address that varies.
 *
 *     struct image | facts (the VM's, passed through) | maps | relocations | code | notes (jit/notes.h)
 *
 * The maps are a stream of records of unsigned LEB128 numbers, which name each other by offset. Offset 0 is "none".
 *
 *     scope    code binding, caller's scope, caller's bci
 *     point    scope, bci, n, then n raw bytes with a bit for each live root of the frame record, then 1 + the
 *              monitors that the frame holds, or 0 if they were not counted
 *     state    a point with no roots, caller's state, stack slots, n, then n times: place + 1, source
 *     virtual  class binding, length, box, n, then n times: offset, enum job_memory, source
 *     source   enum source_kind | enum job_type << 2, then a value, the bits, a binding or a virtual's index
 *     rule     the register that the caller's stack pointer is counted from, the distance, n, then n times: a saved
 *              register, how far below the caller's stack pointer it is
 *     trap     enum trap_kind, a point or a state, a rule, detail, n, then n times: value, location
 *     location enum location_kind, then what that says
 *
 * A trap is a call of the body's trampoline, followed by TRAP_OFFSET_BYTES that name its record and by any inline
 * words. It preserves every register, so slow paths cost the fast ones nothing. */
#pragma once

#include "runtime/model/frame.h"

#include <sys/platform/x86.h>

struct image {
    uint32_t tier, loop_bci;
    uint32_t fact_bytes, map_bytes, relocation_count, code_bytes;
    uint32_t virtuals; /* the offset in the maps of a uint32_t offset for each virtual object */
    uint32_t virtual_count;
    uint32_t compile_micros;
    uint32_t code_alignment;
    uint32_t instruction_bytes; /* constants and tables follow them */
    uint32_t value_count;       /* that the maps name */
    uint32_t note_bytes, padding;
};

/* The four bytes at offset already hold the addend. */
enum relocation_kind {
    RELOCATE_CODE,    /* add the address of the code */
    RELOCATE_BODY,    /* of the struct body */
    RELOCATE_VALUES,  /* of its array of struct binding */
    RELOCATE_BINDING, /* add the value of a binding */
    /* For the first probe of a table of secondary supertypes. The binding is a class, or a method of an interface.
     * Where a probe cannot decide, these give a value that matches nothing. */
    RELOCATE_HASH,
    RELOCATE_HOLDER, /* the method's interface */
    RELOCATE_ITABLE, /* the method's offset in an itable */
    RELOCATE_ABSENT, /* what a slot holds if the class is not a supertype */
    RELOCATE_WORD,   /* one byte: WORD_OPEN or WORD_CLOSED, for a group of facts */
    RELOCATE_COPY,   /* the first four bytes of a binding, kept up to date */
    RELOCATE_CALL,   /* CALL_BYTES that call the binding, a method: see jit/code/direct_calls.h */
};

struct relocation {
    uint32_t offset;
    uint16_t index; /* of the binding or the group */
    uint8_t kind;
    bool relative; /* also subtract the address of the code */
};

/* The word after those of the groups of facts. It closes when a better body takes over, so that loops move to it. */
enum { REPLACED_WORD = 64 };

/* A validity word is the opcode of a five-byte instruction: a test of eax, or a jump to an exit. */
enum { WORD_OPEN = 0xA9, WORD_CLOSED = 0xE9 };

/* mov (%rdi), %eax; rex call *%rax */
#define CALL_THROUGH_ENTRY 0x8B, 0x07, 0x40, 0xFF, 0xD0
enum { CALL_BYTES = 5 };

/* cmp %rsp, stack_limit(%r15): the first four bytes of every body but a loop's. */
enum { ENTRY_CHECK = 0x673949 | offsetof(struct thread, stack_limit) << 24 };
static_assert(offsetof(struct thread, stack_limit) < 0x80, "the displacement is one byte");

static inline const uint8_t *image_facts(const struct image *image) { return (const uint8_t *)(image + 1); }
static inline const uint8_t *image_maps(const struct image *image) { return image_facts(image) + image->fact_bytes; }
static inline const struct relocation *image_relocations(const struct image *image)
{
    return (const struct relocation *)(image_maps(image) + image->map_bytes);
}
static inline const uint8_t *image_code(const struct image *image)
{
    return (const uint8_t *)(image_relocations(image) + image->relocation_count);
}
static inline const uint8_t *image_notes(const struct image *image) { return image_code(image) + image->code_bytes; }
static inline size_t image_bytes(const struct image *image)
{
    return (size_t)(image_notes(image) - (const uint8_t *)image) + image->note_bytes;
}

/* frame.site is the body, and frame.data the offset of the current point. */
struct compiled_frame {
    struct frame frame;
    ref_t roots[];
};

enum { BINDING_BYTES = 16, TRAP_OFFSET_BYTES = 3 };

enum source_kind { SOURCE_VALUE, SOURCE_CONSTANT, SOURCE_BINDING, SOURCE_VIRTUAL };

/* The values of a trap that is not an exit are numbered by role. */
enum trap_value { TRAP_FRAME, TRAP_FIRST, TRAP_SECOND, TRAP_RESULT };

enum trap_kind {
    TRAP_EXIT, /* detail: see exit_detail(). For the others, it is whether the frame record is linked */
    TRAP_ENTRY,
    TRAP_PROMOTE,
    TRAP_POLL,
    TRAP_NEW,
    TRAP_NEW_ARRAY,
    TRAP_INITIALIZE,
    TRAP_MONITOR_ENTER,
    TRAP_NULL_POINTER,
    TRAP_BAD_INDEX,
    TRAP_BAD_CAST,
    TRAP_DIVISION_BY_ZERO,
};

enum { EXIT_LINKED = 1, EXIT_AT_WORD = 2, EXIT_GROUP_SHIFT = 2, EXIT_GROUP_MASK = 0xFF, EXIT_REASON_SHIFT = 10 };

/* An exit at a word is followed by a jump back to it, for when the word can be opened. */
static inline uint32_t exit_detail(uint32_t reason, bool linked, bool at_word, uint32_t group)
{
    return reason << EXIT_REASON_SHIFT | group << EXIT_GROUP_SHIFT | (at_word ? EXIT_AT_WORD : 0) | linked;
}

/* How often a body has left at one state of its maps. */
struct exit_tally {
    uint32_t state, reason, count;
};

/* Registers are numbered as the instruction set does. */
enum { REGISTER_RSP = 4, REGISTER_RDI = 7, REGISTER_COUNT = 16, REGISTER_NONE = 16 };

enum location_kind {
    LOCATION_REGISTER = 0,                                /* plus its number */
    LOCATION_VECTOR = LOCATION_REGISTER + REGISTER_COUNT, /* likewise */
    LOCATION_STACK = LOCATION_VECTOR + REGISTER_COUNT,    /* the distance above the stack pointer */
    LOCATION_IMMEDIATE,                                   /* the bits */
    LOCATION_WORD,                                        /* the next inline word is the value */
    LOCATION_MEMORY,                                      /* base, index, scale, displacement */
    LOCATION_SYMBOL,                                      /* the same, plus the next inline word */
};

static inline uint64_t map_read(const uint8_t **cursor)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*cursor)++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (likely(byte < 0x80))
            return number;
    }
}

static inline uint32_t map_read32(const uint8_t **cursor) { return (uint32_t)map_read(cursor); }

struct trap_record {
    enum trap_kind kind;
    uint32_t point, rule, detail, value_count;
};

/* Returns the cursor at its first value. */
static inline const uint8_t *trap_record_read(const uint8_t *cursor, struct trap_record *record)
{
    record->kind = map_read32(&cursor);
    record->point = map_read32(&cursor);
    record->rule = map_read32(&cursor);
    record->detail = map_read32(&cursor);
    record->value_count = map_read32(&cursor);
    return cursor;
}

struct location {
    enum location_kind kind;
    uint32_t base, index, scale;
    uint64_t number;
};

static inline struct location location_read(const uint8_t **cursor)
{
    struct location location = {.kind = map_read32(cursor)};
    if (location.kind >= LOCATION_MEMORY) {
        location.base = map_read32(cursor);
        location.index = map_read32(cursor);
        location.scale = map_read32(cursor);
    }
    if (location.kind >= LOCATION_STACK && location.kind != LOCATION_WORD)
        location.number = map_read(cursor);
    return location;
}

/* What compiled code calls, through a table of pointers at the start of the code cache. */
enum routine {
    ROUTINE_TRAP,

    ROUTINE_NEW_MULTI_ARRAY, /* (class, dimensions, address of the lengths) */
    ROUTINE_MONITOR_EXIT,    /* (object) */
    ROUTINE_ATTEND,          /* (): on coming back from native code, if attention is wanted */
    ROUTINE_MOVE,            /* memmove */
    ROUTINE_NATIVE_UNLOCK,   /* (object): leaves a native method's monitor, or throws if the C code has */
    ROUTINE_FMOD,
    ROUTINE_FMA,
    ROUTINE_FMAF,
    /* These take 64-bit arguments, and change no register but rax. All but the first give 0 or 1. */
    ROUTINE_DISPATCH, /* (resolved method, receiver): the entry to call << 32 | the method to pass it */
    ROUTINE_TRY_ENTER,
    ROUTINE_TRY_EXIT,
    ROUTINE_PUSH_SKIPPED, /* (object or null) */
    ROUTINE_IS_SUBTYPE,
    ROUTINE_COUNT,
};

static inline uintptr_t routine_slot(enum routine routine) { return CODE_CACHE_START + routine * sizeof(void *); }

/* Whether code is compiled for x86-64-v3, and not x86-64-v2. A hypervisor may hide any one of its features, and so may
 * GLIBC_TUNABLES, which the worker inherits. */
static inline bool cpu_is_v3(void)
{
    return CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) && CPU_FEATURE_ACTIVE(BMI1) &&
           CPU_FEATURE_ACTIVE(BMI2) && CPU_FEATURE_ACTIVE(LZCNT) && CPU_FEATURE_ACTIVE(MOVBE) &&
           CPU_FEATURE_ACTIVE(F16C);
}
