/* interp/translate.h: bytecode to register code. Thread-safe; nothing here polls, collects or throws. */
#pragma once

#include "interp/operation.h"

/* The code's translation, made now if need be. */
struct translation *translation_of(struct code *code);

/* For runtime/link/saved_class.h. Whether this run had to translate the code, and the next need not. */
bool translation_is_unsaved(const struct code *code);
/* Appends a translation that has not run to an stb_ds array. It serves the same class file in any run of this build
 * that has the same assumptions. */
void translation_export(const struct code *code, uint8_t **bytes);
uint64_t translation_assumptions(void);

/* A question about one point of a translation, which translating again answers. */
struct probe {
    /* Either the operation at an offset, just before it runs, or the start of the instruction at a bci. */
    bool by_offset;
    uint32_t offset, bci;

    /* The register of each operand, bottom first, or NO_REGISTER for a constant. Several may share a local's. */
    uint16_t *stack;
    uint32_t stack_slots;
    uint32_t kept_slots; /* those that the operation does not consume */
    /* The register of each local, then of each local when it holds a reference. The two differ only with subroutines,
     * where no map can tell what a local holds: those for references then never hold anything else. */
    uint16_t *locals;
    /* The instruction is an if that was fused with the comparison before it, and offset is their operation. */
    bool is_fused_branch;
};

/* Fills in all but the question. The caller frees stack and locals. */
void translation_probe(const struct code *code, struct probe *probe);
