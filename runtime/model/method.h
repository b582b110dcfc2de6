/* runtime/model/method.h: methods, their code, and the one way that any tier calls another.
 *
 * The calling convention is C's, on method->entry:
 *
 *     uint64_t entry(struct method *method, uint64_t receiver_or_first, uint64_t second, ...)
 *
 * Each Java argument is the bits of one union value, floats included, so passing between tiers needs no signature.
 * For compiled code, r15 holds the thread. The caller has initialised the class and checked the receiver for null.
 * The callee checks the stack, locks if synchronized, keeps its reference arguments visible to the collector, and
 * leaves an exception pending on the thread, in which case the result means nothing. */
#pragma once

#include "runtime/model/constant_pool.h"
#include "runtime/model/object.h"

enum access_flag {
    ACC_PUBLIC = 0x1,
    ACC_PRIVATE = 0x2,
    ACC_PROTECTED = 0x4,
    ACC_STATIC = 0x8,
    ACC_FINAL = 0x10,
    ACC_SUPER = 0x20,
    ACC_SYNCHRONIZED = 0x20,
    ACC_VOLATILE = 0x40,
    ACC_BRIDGE = 0x40,
    ACC_TRANSIENT = 0x80,
    ACC_VARARGS = 0x80,
    ACC_NATIVE = 0x100,
    ACC_INTERFACE = 0x200,
    ACC_ABSTRACT = 0x400,
    ACC_STRICT = 0x800,
    ACC_SYNTHETIC = 0x1000,
    ACC_ANNOTATION = 0x2000,
    ACC_ENUM = 0x4000,
    ACC_MODULE = 0x8000,
};

/* From the JDK's internal annotations, which count only in privileged classes. */
enum method_trait {
    METHOD_CALLER_SENSITIVE = 1 << 0,
    METHOD_HIDDEN = 1 << 1, /* also every method of a hidden class */
    METHOD_LAMBDA_FORM = 1 << 2,
    METHOD_FORCE_INLINE = 1 << 3,
    METHOD_DONT_INLINE = 1 << 4,
    METHOD_INTRINSIC_CANDIDATE = 1 << 5,
    METHOD_SCOPED = 1 << 6,
    METHOD_RESERVED_STACK = 1 << 7,
    METHOD_LOST_INTRINSIC = 1 << 14, /* to an agent's edit, since its class was last redefined */
    METHOD_DELETED = 1 << 15,        /* by an agent: it has no code, and no search finds it */
};

/* Redefining a class gives its methods new code; running frames keep the old. */
struct code {
    struct method *method;
    struct constant_pool *pool;
    /* The Code attribute's own bytes, never changed: the exception table and the attributes follow them. */
    const uint8_t *bytes;
    uint16_t length, max_stack, max_locals, handler_count;
    low_t call_sites;  /* belongs to runtime/link */
    low_t translation; /* belongs to interp */
    low_t compilation; /* belongs to jit */
};

struct method {
    low_t entry; /* a stub (entry.h) or a compiled body; load with acquire */
    uint16_t access;
    uint16_t traits;
    struct klass *holder;
    const struct symbol *name, *descriptor;
    struct code *code;         /* NULL if abstract or native */
    const uint8_t *attributes; /* see class_file.h */
    uint32_t native_binding;   /* an index into runtime/jdk's table; 0 until bound */
    int32_t table_index;       /* in the vtable or, for an interface's method, its itable; -1 if never dispatched */
    uint16_t intrinsic;        /* enum intrinsic */
    uint8_t argument_count;    /* with the receiver */
    uint8_t argument_slots;    /* the same, with long and double counted twice */
    char result_type;
    bool overridden; /* by a method of some linked class; never cleared */
    bool edited;     /* an agent has changed this method of a boot class; never cleared */
};

struct exception_handler {
    uint16_t start, end, target, catch_type;
};

static inline bool method_is_static(const struct method *method) { return method->access & ACC_STATIC; }

static inline struct exception_handler code_handler(const struct code *code, size_t index)
{
    const uint8_t *row = code->bytes + code->length + 2 + 8 * index;
    return (struct exception_handler){read_u16(row), read_u16(row + 2), read_u16(row + 4), read_u16(row + 6)};
}

static inline const uint8_t *code_attributes(const struct code *code)
{
    return code->bytes + code->length + 2 + 8 * (size_t)code->handler_count;
}

/* What one analysis of the code may cost, in steps of about a nanosecond. Frames times locals, or handlers times
 * blocks, can be made to grow with the square of a method's size or worse; a method that needs more is not linked. */
static inline int64_t code_step_budget(const struct code *code)
{
    enum { STEPS_PER_BYTE = 4096, LEAST_BYTES = 64 };
    return (int64_t)STEPS_PER_BYTE * (code->length + code->handler_count + LEAST_BYTES);
}

/* -1 if the class file does not say. */
int line_for_bci(const struct code *code, uint32_t bci);

/* Fills in the argument counts and the result type from the descriptor and the access flags. */
void method_read_descriptor(struct method *method);

/* "int" for 'I'; NULL unless type is one of ZBCSIJFDV. */
const char *primitive_type_name(char type);

/* "int java.lang.String.indexOf(int, int)", as error messages name a method. klass may be NULL. The caller frees it. */
char *method_external_name(const struct klass *klass, const struct symbol *name, const struct symbol *descriptor);

/* "java.lang.String[]" or "int" for the field descriptor (or V) that starts here. The caller frees it. */
char *descriptor_external_name(const char *descriptor);
