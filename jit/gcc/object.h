/* jit/gcc/object.h: taking one function, with the constants and tables that it uses, out of an ELF object file. */
#pragma once

#include "jit/image.h"

/* The arrays are stb_ds arrays. The function is at the start of the code. */
struct extract {
    uint8_t *code;
    struct relocation *relocations;
    uint32_t instruction_bytes, alignment;
};

/* The file is the assembler's own output, and is trusted. */
struct extract object_extract(const uint8_t *file, const char *function);
