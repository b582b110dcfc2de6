/* runtime/link/sites/assembler.h: writing the small classes that call sites and foreign calls link to. Only defining
 * one may collect. */
#pragma once

#include "runtime/link/load.h"
#include "runtime/model/bytecode.h"

/* A counted table of a class file. */
struct assembled_table {
    uint8_t *bytes; /* an stb_ds array */
    unsigned count;
};

struct assembler {
    struct assembled_table pool, interfaces, fields, methods;
    struct assembled_table frames; /* of the current method */
    uint8_t *code;                 /* an stb_ds array; of the current method */
    uint32_t after_last_frame;
    unsigned this_class, code_attribute;
    char *name;
    bool overflowed; /* something does not fit in a class file */
};

/* A final synthetic class under Object. It takes over the name. */
void assembler_start(struct assembler *assembler, char *name);
void assembler_end(struct assembler *assembler);

/* Adds an entry to the pool, and gives its index. */
unsigned assemble_class(struct assembler *assembler, const char *name);
unsigned assemble_member(struct assembler *assembler, enum constant_tag tag, unsigned holder, const char *name,
                         const char *descriptor);

void assemble_interface(struct assembler *assembler, const char *name);
void assemble_field(struct assembler *assembler, unsigned access, const char *name, const char *descriptor);

/* Instructions. A type is a descriptor's first letter, and a local's slot is below 256. */
void assemble(struct assembler *assembler, enum opcode opcode);
void assemble_with(struct assembler *assembler, enum opcode opcode, unsigned operand);
void assemble_load(struct assembler *assembler, char type, unsigned slot);
void assemble_store(struct assembler *assembler, char type, unsigned slot);
void assemble_return(struct assembler *assembler, char type);
void assemble_long(struct assembler *assembler, int64_t value);
void assemble_string(struct assembler *assembler, const char *text, size_t length);
void assemble_text(struct assembler *assembler, const char *text); /* a string that ends in a NUL */
void assemble_call(struct assembler *assembler, enum opcode opcode, const char *holder, const char *name,
                   const char *descriptor);

/* A forward branch, to pass to assemble_label(). There the locals must be the parameters, and the stack empty. */
uint32_t assemble_branch(struct assembler *assembler, enum opcode opcode);
void assemble_label(struct assembler *assembler, const uint32_t *branches, size_t count);

struct assembled_method {
    unsigned access;
    const char *name, *descriptor;
    unsigned max_stack, max_locals;
    const char *thrown; /* the class that it declares, or NULL */
};

/* Makes a method of the instructions since the last one. */
void assemble_method(struct assembler *assembler, struct assembled_method method);

/* A public static one. */
void assemble_native_method(struct assembler *assembler, const char *name, const char *descriptor);

/* Defines and initialises it as a hidden class. The definition needs only its loader and what a hidden class may have.
 * NULL with nothing pending if it overflowed. */
struct klass *assembler_define(struct thread *self, struct assembler *assembler, struct class_definition definition);
