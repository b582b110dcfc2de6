/* interp/translate.h: bytecode to register code. Thread-safe; nothing here polls, collects or throws. */
#pragma once

#include "interp/operation.h"

/* The code's translation, made now if need be. */
struct translation *translation_of(struct code *code);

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
