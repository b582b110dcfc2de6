#include "jit/ir/quick_paths.h"

#include "runtime/model/bytecode.h"

static bool can_be_repeated(enum opcode opcode)
{
    switch (opcode) {
    case OP_NOP ... OP_ASTORE_3:
    case OP_POP ... OP_GOTO:
    case OP_IRETURN ... OP_GETSTATIC:
    case OP_GETFIELD:
    case OP_ARRAYLENGTH:
    case OP_CHECKCAST:
    case OP_INSTANCEOF:
    case OP_IFNULL:
    case OP_IFNONNULL: return true;
    default: return false;
    }
}

/* How often a run of the block goes on to return quickly. The blocks after it have their shares. */
static double quick_share(const struct code *code, struct bytecode_block *span, const double *shares)
{
    if (span->block.loop)
        return 0;
    unsigned made = 0, constructed = 0;
    for (uint32_t bci = span->start; bci < span->end; bci += bytecode_length(code->bytes, bci)) {
        enum opcode opcode = bytecode_opcode(code->bytes, bci);
        if (opcode == OP_NEW && !code->handler_count)
            made++;
        else if (opcode == OP_INVOKESPECIAL && constructed < made)
            constructed++;
        else if (!can_be_repeated(opcode))
            return 0;
        if (opcode_has(opcode, BC_RETURNS))
            return 1;
    }
    if (made)
        return 0;
    double share = 0;
    for (uint32_t index = 0; index < span->block.successor_count; index++)
        share += span->probabilities[index] * shares[span->block.successors[index]->index];
    return share;
}

struct quick_paths quick_paths_find(const struct block_map *map)
{
    const struct cfg *cfg = &map->cfg;
    double *shares = ARENA_NEW(cfg->arena, double, cfg->block_count);
    for (uint32_t index = cfg->block_count; index--;)
        shares[index] = quick_share(map->code, as_bytecode_block(cfg->order[index]), shares);

    struct quick_paths paths = {ARENA_NEW(cfg->arena, bool, cfg->block_count), 0, shares[0]};
    paths.blocks[0] = true;
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count) {
        if (!paths.blocks[block->index])
            continue;
        paths.bytes += as_bytecode_block(block)->end - as_bytecode_block(block)->start;
        FOR_EACH_BLOCK(successor, block->successors, block->successor_count)
            paths.blocks[successor->index] = shares[successor->index] > 0;
    }
    return paths;
}
