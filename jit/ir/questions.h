/* jit/ir/questions.h: the questions that facts are made of, and the one function that answers them, whether the
 * compiler is asking or a later run is. Private to jit/ir. */
#pragma once

#include "jit/ir/facts.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BINDING_ABSENT = BINDING_NUMBER + 1 };

/* How a question's answer may change within one run. */
enum question_nature {
    QUESTION_FIXED,   /* never, once there is one */
    QUESTION_BREAKS,  /* it may, and a trigger tells */
    QUESTION_SETTLES, /* it may, but an old answer stays usable; so a different answer only means "not yet" */
};

/* In a description, $s, $o and $r stand for the subject, the other and the result, and $d for the detail. */
/* clang-format off */
/*    name          subject other   result  nature */
#define QUESTIONS(X) \
    X(ROOT,         CODE,   ABSENT, METHOD, BREAKS,  "$s is the code of $r") \
    X(CODE,         METHOD, ABSENT, CODE,   BREAKS,  "$s has the bytecode that was inlined") \
    X(HOLDER,       METHOD, ABSENT, CLASS,  FIXED,   "$s is declared by $r") \
    X(POOL_CLASS,   CODE,   ABSENT, CLASS,  FIXED,   "constant #$d of $s is $r") \
    X(POOL_OBJECT,  CODE,   ABSENT, OBJECT, FIXED,   "constant #$d of $s is $r") \
    X(DECLARED,     CODE,   ABSENT, CLASS,  FIXED,   "a descriptor in $s names $r") \
    X(FIELD,        CODE,   ABSENT, CLASS,  FIXED,   "$s at $d uses a field of $r, at the same offset") \
    X(CALL,         CODE,   ABSENT, METHOD, FIXED,   "$s at $d calls $r") \
    X(INTERFACE,    CODE,   ABSENT, CLASS,  FIXED,   "$s at $d needs a receiver that implements $r") \
    X(APPENDIX,     CODE,   ABSENT, OBJECT, FIXED,   "$s at $d is linked to $r") \
    X(WELL_KNOWN,   ABSENT, ABSENT, CLASS,  FIXED,   "$r is known to the VM") \
    X(LABELLED,     ABSENT, ABSENT, CLASS,  FIXED,   "$r, which the profile saw, is loaded") \
    X(ELEMENT,      CLASS,  ABSENT, CLASS,  FIXED,   "$s has elements of $r") \
    X(ARRAY,        CLASS,  ABSENT, CLASS,  FIXED,   "$r is the array of $s") \
    X(MIRROR,       CLASS,  ABSENT, OBJECT, FIXED,   "$r stands for $s") \
    X(INITIALIZED,  CLASS,  ABSENT, ABSENT, FIXED,   "$s is initialised") \
    X(SUBTYPE,      CLASS,  CLASS,  ABSENT, FIXED,   "whether $s is a subtype of $o is unchanged") \
    X(SELECT,       CLASS,  METHOD, METHOD, FIXED,   "$s runs $r for $o") \
    X(ONLY_TARGET,  CLASS,  METHOD, METHOD, BREAKS,  "every subclass of $s runs $r for $o") \
    X(CLASS_OF,     OBJECT, ABSENT, CLASS,  FIXED,   "$s has class $r") \
    X(MIRRORED,     OBJECT, ABSENT, CLASS,  FIXED,   "$s stands for $r") \
    X(READ_OBJECT,  OBJECT, ABSENT, OBJECT, SETTLES, "a constant field of $s holds $r") \
    X(READ_SMALL,   OBJECT, ABSENT, ABSENT, FIXED,   "a constant field of $s holds the same small number") \
    X(READ_NUMBER,  OBJECT, ABSENT, NUMBER, FIXED,   "a constant field of $s holds $r") \
    X(SITE_TARGET,  OBJECT, ABSENT, OBJECT, BREAKS,  "the target of $s is $r") \
    X(HANDLE_ENTRY, OBJECT, ABSENT, METHOD, SETTLES, "$s runs $r") \
    X(MEMBER,       OBJECT, ABSENT, METHOD, FIXED,   "$s names $r") \
    X(FIELD_AT,     CLASS,  ABSENT, CLASS,  FIXED,   "offset $d of $s is a field of $r")
/* clang-format on */

enum question {
#define AS_ENUM(name, ...) ASK_##name,
    QUESTIONS(AS_ENUM)
#undef AS_ENUM
        QUESTION_COUNT
};

struct question_info {
    uint8_t subject, other, result; /* enum binding_kind, or BINDING_ABSENT */
    uint8_t nature;
    const char *description;
};
extern const struct question_info question_info[QUESTION_COUNT];

/* The detail of a READ question. A stable field has no answer while it is zero. */
static inline uint64_t read_detail(uint32_t offset, char type, bool stable)
{
    return offset | (uint64_t)type << 32 | (uint64_t)stable << 40;
}

struct reply {
    enum { REPLY_NOT_YET, REPLY_NEVER, REPLY_GIVEN } status;
    bool has_result;
    union value result;
    uint64_t answer;
    union { /* what the answer is a digest of */
        const struct field *field;
        struct {
            bool dispatched, has_interface, has_appendix;
        } call;
    };
};

struct reply question_ask(enum question question, union value subject, union value other, uint64_t detail);

/* The class that a type in a descriptor of this code names, or NULL if it is not loaded. */
struct klass *class_for_descriptor(const struct code *code, const char *text);

/* Whether the field is final, and neither reflection nor the VM changes it. */
bool field_is_trusted(const struct field *field);
bool method_is_object_constructor(const struct method *method);

static inline void *value_pointer(union value value) { return (void *)(uintptr_t)value.bits; }
static inline union value pointer_value(const void *pointer) { return (union value){.bits = (uintptr_t)pointer}; }

/* Only an object's own 32 bits count, since a collector updates only those. */
static inline uint64_t binding_bits(unsigned kind, union value value)
{
    return kind == BINDING_OBJECT ? value.ref : value.bits;
}

/* Whether a fact that held with these bindings still does. */
bool fact_still_holds(const struct fact *fact, const struct binding *bindings);

static inline uint64_t digest_add(uint64_t digest, uint64_t word)
{
    return XXH3_64bits_withSeed(&word, sizeof word, digest);
}
/* While the world is stopped, before classes are freed. */
void class_labels_sweep(void);
