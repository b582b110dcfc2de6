/* runtime/link/verifier.h: what the parts of the type checker (JVMS 4.10.1) share. Others use verify.h.
 * A check that fails does not return: it jumps back to class_verify() with an exception pending. */
#pragma once

#include "runtime/base/containers.h"
#include "runtime/link/verify.h"
#include "runtime/model/bytecode.h"

#include <setjmp.h>

/* A verification type: one of the constants below, or the address of the name of a class or an array class. */
typedef uint32_t vtype_t;

enum {
    /* These have the numbers of their tags in a stack map. */
    VTYPE_TOP,
    VTYPE_INT,
    VTYPE_FLOAT,
    VTYPE_DOUBLE,
    VTYPE_LONG,
    VTYPE_NULL,
    VTYPE_UNINITIALIZED_THIS,

    VTYPE_DOUBLE_SECOND_HALF,
    VTYPE_LONG_SECOND_HALF,
    VTYPE_ANY_REFERENCE,           /* only ever expected, never in a frame */
    VTYPE_UNINITIALIZED = 0x10000, /* plus the bci of its new */
};

static inline bool vtype_is_named(vtype_t type) { return type >= METASPACE_START; }
static inline const struct symbol *vtype_name(vtype_t type) { return low_address(type); }
static inline bool vtype_is_array(vtype_t type) { return vtype_is_named(type) && vtype_name(type)->text[0] == '['; }
static inline bool vtype_is_uninitialized(vtype_t type) { return type >> 16 == VTYPE_UNINITIALIZED >> 16; }
static inline bool vtype_is_wide(vtype_t type) { return type == VTYPE_DOUBLE || type == VTYPE_LONG; }
static inline vtype_t vtype_second_half(vtype_t wide) { return wide - VTYPE_DOUBLE + VTYPE_DOUBLE_SECOND_HALF; }
static inline bool vtype_is_second_half(vtype_t type)
{
    return type == VTYPE_DOUBLE_SECOND_HALF || type == VTYPE_LONG_SECOND_HALF;
}

/* Locals from local_count on are top. */
struct type_frame {
    vtype_t *locals, *stack;
    uint32_t local_count, stack_size;
    bool this_uninitialized;
};

/* The kinds of entry in a stack map, and the tags of the types that have an operand. */
enum {
    SAME_LAST = 63,
    ONE_ITEM_LAST = 127,
    ONE_ITEM_EXTENDED = 247,
    SAME_EXTENDED = 251, /* lower ones chop and higher ones append */
    FULL = 255,

    ITEM_OBJECT = 7,
    ITEM_UNINITIALIZED = 8,
};

/* A descriptor's types, one for each parameter. A field's type is the result, and top stands for void. */
struct signature {
    vtype_t result;
    uint16_t count, slots;
    vtype_t parameters[];
};

struct bci_note {
    bool starts_instruction;
    uint16_t first_handler;         /* of those whose range starts here, plus one; see next_handlers */
    const struct type_frame *frame; /* from the stack map */
};

struct verifier {
    struct thread *self;
    struct klass *klass;
    struct constant_pool *pool;
    vtype_t this_type;
    unsigned this_index;
    const struct signature **signatures; /* by the descriptor's pool index */
    const struct symbol **acquired;      /* an stb_ds array */
    struct obstack class_memory, method_memory;
    bool refused; /* the pending exception is the verifier's own, not a class loader's */
    jmp_buf on_error;

    /* The method being checked. */
    const struct method *method;
    const struct code *code;
    vtype_t result;
    struct bci_note *notes;
    bool maps_have_uninitialized;
    int64_t steps_left;      /* of code_step_budget() */
    uint16_t *next_handlers; /* for each handler, the next that starts with it, plus one */
    uint16_t *open_handlers; /* those whose range has started and was not yet seen to end, in the table's order */
    uint32_t open_handler_count;
    uint32_t bci;
    struct type_frame frame;
    const struct bci_note *refusing_target; /* for the report: the place whose frame refused the current one */
    bool locals_changed;                    /* since the handlers were last checked */
};

/* verify_report.c. The first throws VerifyError, with a reason that may be NULL; the others throw ClassFormatError. */
_Noreturn void verifier_fail(struct verifier *verifier, const char *reason, const char *format, ...)
    PRINTF_LIKE(3) COLD;
_Noreturn void verifier_fail_format(struct verifier *verifier, const char *message) COLD;
_Noreturn void verifier_fail_in_method(struct verifier *verifier, const char *problem) COLD;
/* These two throw LinkageError. */
bool throw_too_complex(struct thread *self, const struct klass *klass, const struct method *method) COLD;
_Noreturn void verifier_fail_over_budget(struct verifier *verifier) COLD;
/* Text for a reason, which lasts as long as the method's memory. */
const char *verifier_text(struct verifier *verifier, const char *format, ...) PRINTF_LIKE(2) COLD;
/* "Type ... (current frame, place[index]) is not assignable to ...". */
const char *verifier_mismatch(struct verifier *verifier, const char *place, uint32_t index, vtype_t found,
                              vtype_t expected) COLD;

/* How many types one step copies, or compares with their equals. */
enum { TYPES_PER_STEP = 8 };

static inline void verifier_spend(struct verifier *verifier, size_t steps)
{
    if (unlikely((verifier->steps_left -= (int64_t)steps) < 0))
        verifier_fail_over_budget(verifier);
}

/* verify_types.c */
vtype_t vtype_named(struct verifier *verifier, const char *name, size_t length);
vtype_t vtype_of_descriptor(struct verifier *verifier, const char *descriptor);
vtype_t vtype_of_class_entry(const struct verifier *verifier, unsigned index);
const struct signature *signature_new(struct verifier *verifier, const struct symbol *descriptor);
const struct signature *signature_of_member(struct verifier *verifier, unsigned index);
struct klass *verifier_load(struct verifier *verifier, vtype_t type);
/* For types that differ. A plain Object does not pass for an interface in a protected access. May load classes. */
bool vtype_accepts_slow(struct verifier *verifier, vtype_t target, vtype_t source, bool for_protected_access);

static inline bool vtype_accepts(struct verifier *verifier, vtype_t target, vtype_t source)
{
    return target == source || target == VTYPE_TOP || vtype_accepts_slow(verifier, target, source, false);
}

/* verify_frames.c */
void frames_start_method(struct verifier *verifier);
void frames_read_stack_map(struct verifier *verifier);
/* Moves to the stack map's frame for this instruction, which must have one. */
void frames_enter_instruction(struct verifier *verifier, bool falls_through);
void frames_check_jump(struct verifier *verifier, uint32_t target);
/* At each instruction where the range of a handler starts. */
void frames_open_handlers(struct verifier *verifier);
void frames_check_handlers(struct verifier *verifier, bool this_uninitialized);

/* verify_code.c: every instruction of the method, once its frames have been read. */
void verify_instructions(struct verifier *verifier);
