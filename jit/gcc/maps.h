/* jit/gcc/maps.h: writing a body's maps (jit/image.h). Equal records are written once. */
#pragma once

#include "jit/image.h"
#include "jit/job.h"

/* Where a trap finds one value: an operand of its asm statement or, if that is the frame record, a part of it. */
struct trap_place {
    uint32_t value, operand;
    uint32_t frame_offset; /* or JOB_NONE for the operand itself */
};

/* A trap whose locations GCC has yet to choose. */
struct trap_plan {
    enum trap_kind kind;
    uint32_t record; /* its point or state */
    uint32_t detail;
    struct trap_place *places; /* an stb_ds array */
};

struct maps {
    const struct job *job;
    uint8_t *stream;
    struct trap_plan *traps;
    uint32_t *scope_records, *state_records; /* 0 until written */
    uint32_t *value_numbers;                 /* plus one; 0 until given */
    uint32_t value_count;
    struct {
        uint64_t key;
        uint32_t value;
    } * by_hash;
};

void maps_init(struct maps *maps, const struct job *job);

/* Appends to a record that is being made, an stb_ds array. */
void map_write(uint8_t **record, uint64_t number);
/* Frees the record, and gives its offset. */
uint32_t maps_add(struct maps *maps, uint8_t *record);

/* roots is an stb_ds array. */
uint32_t maps_point(struct maps *maps, uint32_t site, const uint8_t *roots);
uint32_t maps_entry_point(struct maps *maps);
uint32_t maps_state(struct maps *maps, uint32_t index);
/* The small number that sources and traps know a value by. */
uint32_t maps_value(struct maps *maps, uint32_t value);

/* Writes the virtual objects and pads the stream. Returns the offset of their table. */
uint32_t maps_finish(struct maps *maps);
