/* jit/gcc/object.h: taking one function, with the constants and tables that it uses, out of an ELF object file. */
#pragma once

#include "jit/image.h"

/* A label of this and a place (jit/notes.h) says that the code from there on belongs to that place. */
#define MARK_PREFIX "place"

/* A function of this and a binding's number stands for the entry of that method. */
#define CALLEE_PREFIX "callee"

struct mark {
    uint32_t offset, place;
};

/* The arrays are stb_ds arrays. The function is at the start of the code. */
struct extract {
    uint8_t *code;
    struct relocation *relocations;
    struct mark *marks; /* by rising offset */
    uint32_t instruction_bytes, alignment;
};

/* A file that is damaged, or that needs what the VM cannot give, is a fatal error. */
struct extract object_extract(const uint8_t *file, size_t size_bytes, const char *function);
