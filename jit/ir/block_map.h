/* jit/ir/block_map.h: a method's basic blocks, joined by only those edges that have been taken.
 * Every loop is entered by its header: where bytecode, or a loop body's entry, goes in by another way, the blocks from
 * there to the header are copied. */
#pragma once

#include "jit/ir/cfg.h"
#include "runtime/model/slot_map.h"

struct bytecode_block {
    struct block block; /* its frequency is for each call of the method */
    uint32_t start, end;
    double *probabilities; /* of each successor */
    double trips;          /* of a header: how often it runs for each entry to its loop */
    bool *assigned;        /* of a header: for each local, whether the loop stores to it */
    bool loop_has_calls;   /* of a header */
};

struct block_map {
    struct code *code;
    struct cfg cfg; /* its entry is an empty block whose one successor is where the method starts */
    struct slot_flow *flow;
    uint32_t live_bytes;
    bool has_calls;
    double peak_frequency;
    const char *refusal; /* why it cannot be compiled, or NULL */
};

/* entry_bci is 0, or a loop's header. Only the flow is outside the arena. */
struct block_map *block_map_new(struct obstack *arena, struct code *code, uint32_t entry_bci);
void block_map_free(struct block_map *map);

/* False too while none of its call sites has been linked. */
bool code_makes_lambdas(const struct code *code);

static inline struct bytecode_block *as_bytecode_block(struct block *block) { return (struct bytecode_block *)block; }

static inline bool block_closes_or_opens_loop(const struct bytecode_block *block)
{
    return block_is_header(&block->block) ||
           (block->block.successor_count && block->block.successors[0]->index <= block->block.index);
}

/* NULL if that edge has not been taken. probability may be NULL. */
struct bytecode_block *block_successor(const struct bytecode_block *from, uint32_t bci, double *probability);
