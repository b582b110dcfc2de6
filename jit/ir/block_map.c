#include "jit/ir/block_map.h"

#include "jit/cache/history.h"
#include "jit/ir/exit_history.h"
#include "runtime/model/bytecode.h"

enum { MAX_BLOCKS = 6000, MAX_LOOP_DEPTH = 63 };
static const double MAX_TRIPS = 1000, MIN_LEAVING = 1e-12, HANDLER_PROBABILITY = 0.05, INFLATED_EXIT_PROBABILITY = 0.1;

struct mapper {
    struct block_map *map;
    struct obstack *arena;
    const struct code *code;
    bool *starts_block;
    struct bytecode_block **block_at, **pending;
    bool has_profile, has_exited;
};

struct bytecode_block *block_successor(const struct bytecode_block *from, uint32_t bci, double *probability)
{
    for (uint32_t index = 0; index < from->block.successor_count; index++) {
        struct bytecode_block *to = as_bytecode_block(from->block.successors[index]);
        if (to->start == bci) {
            if (probability)
                *probability = from->probabilities[index];
            return to;
        }
    }
    return NULL;
}

bool code_makes_lambdas(const struct code *code)
{
    for (uint32_t bci = 0; code->call_sites && bci < code->length; bci += bytecode_length(code->bytes, bci))
        if (code->bytes[bci] == OP_INVOKEDYNAMIC &&
            pool_member_name(code->pool, bytecode_pool_index(code->bytes, bci)) != SYMBOL("makeConcatWithConstants"))
            return true;
    return false;
}

static void find_block_starts(struct mapper *mapper)
{
    const struct code *code = mapper->code;
    bool *starts = mapper->starts_block;
    for (uint32_t bci = 0, next; bci < code->length; bci = next) {
        enum opcode opcode = bytecode_opcode(code->bytes, bci);
        next = bci + bytecode_length(code->bytes, bci);
        starts[next] |= opcode_has(opcode, BC_ENDS | BC_BRANCHES);
        if (opcode_has(opcode, BC_BRANCHES))
            starts[bytecode_target(code->bytes, bci)] = true;
        if (opcode_has(opcode, BC_SWITCHES)) {
            struct bytecode_switch table = bytecode_switch(code->bytes, bci);
            for (uint32_t index = 0; index <= table.count; index++)
                starts[switch_target(&table, index)] = true;
        }
        if (opcode == OP_JSR || opcode == OP_JSR_W)
            mapper->map->refusal = "it uses jsr";
    }
    for (unsigned index = 0; index < code->handler_count; index++) {
        struct exception_handler handler = code_handler(code, index);
        starts[handler.start] = starts[handler.end] = starts[handler.target] = true;
    }
    starts[code->length] = true;
}

static void link_blocks(struct cfg *cfg, struct bytecode_block *from, struct bytecode_block *to, double probability)
{
    for (uint32_t index = 0; index < from->block.successor_count; index++) {
        if (from->block.successors[index] == &to->block) {
            from->probabilities[index] += probability;
            return;
        }
    }
    uint32_t count = from->block.successor_count;
    ARENA_PUSH(cfg->arena, from->probabilities, count, probability);
    block_link(cfg, &from->block, &to->block);
}

static void add_edge(struct mapper *mapper, struct bytecode_block *from, uint32_t bci, double probability)
{
    if (probability == 0 || bci >= mapper->code->length)
        return;
    if (!mapper->block_at[bci]) {
        mapper->block_at[bci] = ARENA_NEW(mapper->arena, struct bytecode_block, 1);
        mapper->block_at[bci]->start = bci;
        arrput(mapper->pending, mapper->block_at[bci]);
    }
    link_blocks(&mapper->map->cfg, from, mapper->block_at[bci], probability);
}

static void add_branch_edges(struct mapper *mapper, struct bytecode_block *block, uint32_t bci, bool profiled)
{
    struct branch_profile seen = profiled ? history_branch(mapper->code, bci) : (struct branch_profile){0};
    bool trusted =
        (seen.taken || seen.not_taken) && !(mapper->has_exited && exit_history_has(mapper->code, bci, EXIT_UNREACHED));
    double taken = trusted || seen.taken ? seen.taken : 1, not_taken = trusted || seen.not_taken ? seen.not_taken : 1;
    add_edge(mapper, block, block->end, not_taken / (taken + not_taken));
    add_edge(mapper, block, bytecode_target(mapper->code->bytes, bci), taken / (taken + not_taken));
}

static void add_switch_edges(struct mapper *mapper, struct bytecode_block *block, uint32_t bci)
{
    struct bytecode_switch table = bytecode_switch(mapper->code->bytes, bci);
    double *counts = ARENA_NEW(mapper->arena, double, table.count + 1), total = 0;
    for (uint32_t index = 0; mapper->has_profile && index <= table.count; index++)
        total += counts[index] = history_switch(mapper->code, bci, index);
    /* A switch that has surprised once tends to go on finding new cases. */
    double extra = total == 0 || (mapper->has_exited && exit_history_has(mapper->code, bci, EXIT_UNREACHED)) ? 0.5 : 0;
    for (uint32_t index = 0; index <= table.count; index++)
        add_edge(mapper, block, switch_target(&table, index),
                 (counts[index] + extra) / (total + extra * (table.count + 1)));
}

/* The interpreter always gets false from it, so the profile of a branch on its result says nothing. */
static bool asks_compiler(const struct code *code, uint32_t bci)
{
    return code->bytes[bci] == OP_INVOKESTATIC &&
           pool_member_name(code->pool, bytecode_pool_index(code->bytes, bci)) == SYMBOL("isCompileConstant");
}

static void explore(struct mapper *mapper, struct bytecode_block *block)
{
    const struct code *code = mapper->code;
    uint32_t last = block->start;
    bool throws = false, unprofiled = false;
    for (block->end = last;; last = block->end) {
        block->end += bytecode_length(code->bytes, last);
        mapper->map->has_calls |= opcode_has(code->bytes[last], BC_INVOKES);
        unprofiled |= asks_compiler(code, last);
        throws |=
            code->handler_count && mapper->has_profile &&
            (code->bytes[last] == OP_ATHROW || (opcode_has(code->bytes[last], BC_THROWS) && history_threw(code, last)));
        if (mapper->starts_block[block->end])
            break;
    }
    enum opcode opcode = bytecode_opcode(code->bytes, last);
    if (opcode_has(opcode, BC_SWITCHES))
        add_switch_edges(mapper, block, last);
    else if (!opcode_has(opcode, BC_ENDS) && opcode_has(opcode, BC_BRANCHES))
        add_branch_edges(mapper, block, last, mapper->has_profile && !unprofiled);
    else if (!opcode_has(opcode, BC_ENDS))
        add_edge(mapper, block, block->end, 1);
    else if (opcode_has(opcode, BC_BRANCHES))
        add_edge(mapper, block, bytecode_target(code->bytes, last), 1);
    for (unsigned index = 0; throws && index < code->handler_count; index++) {
        struct exception_handler handler = code_handler(code, index);
        if (block->start >= handler.start && block->start < handler.end && history_caught(code, index))
            add_edge(mapper, block, handler.target, HANDLER_PROBABILITY);
    }
}

/* A bit, by depth, for each loop round to that was entered by a side door and has not come to its header since. */
static uint64_t side_entries(const struct block *from, uint64_t before, const struct block *to)
{
    uint64_t entries = 0;
    for (const struct loop *loop = to->loop; loop; loop = loop->parent)
        if (loop->header != to && (!loop_contains(loop, from) || before >> loop->depth & 1))
            entries |= 1ULL << loop->depth;
    return entries;
}

struct copy_key {
    struct block *original;
    uint64_t side_entries;
};

/* Replaces the graph with one that starts at first and has a copy of a block for each way of being in its loops. */
static void split_side_entries(struct block_map *map, struct bytecode_block *first)
{
    struct {
        struct copy_key key;
        struct bytecode_block *value;
    } *copies = NULL;
    struct cfg *cfg = &map->cfg;
    struct bytecode_block start = {.block = {.successors = (struct block *[]){&first->block}, .successor_count = 1},
                                   .probabilities = (double[]){1}};
    hmput(copies, ((struct copy_key){&start.block, 0}), ARENA_NEW(cfg->arena, struct bytecode_block, 1));
    for (ptrdiff_t next = 0; next < hmlen(copies) && next <= MAX_BLOCKS; next++) {
        struct copy_key from = copies[next].key;
        for (uint32_t index = 0; index < from.original->successor_count; index++) {
            struct block *to = from.original->successors[index];
            struct copy_key key = {to, side_entries(from.original, from.side_entries, to)};
            struct bytecode_block *copy = hmget(copies, key);
            if (!copy) {
                copy = ARENA_NEW(cfg->arena, struct bytecode_block, 1);
                copy->start = as_bytecode_block(to)->start;
                copy->end = as_bytecode_block(to)->end;
                hmput(copies, key, copy);
            }
            link_blocks(cfg, copies[next].value, copy, as_bytecode_block(from.original)->probabilities[index]);
        }
    }
    if (hmlen(copies) > MAX_BLOCKS)
        map->refusal = "its loops have too many ways in";
    cfg->entry = &copies[0].value->block;
    hmfree(copies);
    cfg_analyze(cfg);
}

/* Spreads one run of the first block over the rest, and gives how much of it comes back. */
static double spread_frequency(struct block **blocks, uint32_t count)
{
    double returning = 0;
    FOR_EACH_BLOCK(block, blocks, count)
        block->frequency = block == blocks[0];
    FOR_EACH_BLOCK(block, blocks, count) {
        if (block != blocks[0] && block_is_header(block))
            block->frequency *= as_bytecode_block(block)->trips;
        for (uint32_t index = 0; index < block->successor_count; index++) {
            struct block *to = block->successors[index];
            double share = block->frequency * as_bytecode_block(block)->probabilities[index];
            if (to == blocks[0])
                returning += share;
            else if (to->index > block->index)
                to->frequency += share;
        }
    }
    return returning;
}

/* Compiled code counts nothing, while each exit from it counts once: so a loop's end looks nearer than it is. */
static void discount_exits(const struct loop *loop)
{
    struct bytecode_block *header = as_bytecode_block(loop->header);
    if (header->block.successor_count != 2)
        return;
    unsigned leaving = loop_contains(loop, header->block.successors[0]);
    if (!loop_contains(loop, header->block.successors[leaving]) &&
        header->probabilities[leaving] > INFLATED_EXIT_PROBABILITY) {
        header->probabilities[leaving] = INFLATED_EXIT_PROBABILITY;
        header->probabilities[!leaving] = 1 - INFLATED_EXIT_PROBABILITY;
    }
}

/* A loop that is taken to be shorter than it is must still be left as often as it is entered. */
static void magnify_exits(const struct loop *loop, double factor)
{
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        double *probabilities = as_bytecode_block(block)->probabilities, total = 0;
        for (uint32_t index = 0; index < block->successor_count; index++)
            total += probabilities[index] *= loop_contains(loop, block->successors[index]) ? 1 : factor;
        for (uint32_t index = 0; total > 1 && index < block->successor_count; index++)
            probabilities[index] /= total;
    }
}

static void describe_loop(struct block_map *map, const struct loop *loop)
{
    const uint8_t *bytes = map->code->bytes;
    struct bytecode_block *header = as_bytecode_block(loop->header);
    double leaving = 1 - spread_frequency(loop->blocks, loop->block_count);
    header->trips = leaving * MAX_TRIPS < 1 ? MAX_TRIPS : 1 / leaving;
    if (leaving * MAX_TRIPS < 1 && leaving > MIN_LEAVING)
        magnify_exits(loop, 1 / (leaving * MAX_TRIPS));
    header->assigned = ARENA_NEW(map->cfg.arena, bool, map->code->max_locals + 1U);
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        const struct bytecode_block *span = as_bytecode_block(block);
        for (uint32_t bci = span->start; bci < span->end; bci += bytecode_length(bytes, bci)) {
            header->loop_has_calls |= opcode_has(bytes[bci], BC_INVOKES);
            if (opcode_has(bytecode_opcode(bytes, bci), BC_STORES))
                header->assigned[bytecode_local(bytes, bci)] = true;
        }
    }
}

static void find_blocks(struct mapper *mapper, uint32_t entry_bci)
{
    struct block_map *map = mapper->map;
    struct bytecode_block *entry = ARENA_NEW(mapper->arena, struct bytecode_block, 1);
    map->cfg.entry = &entry->block;
    /* The search takes the last successor first, so loops are found as the method's own start would find them. */
    add_edge(mapper, entry, entry_bci, 1);
    if (entry_bci)
        add_edge(mapper, entry, 0, 1);
    while (arrlen(mapper->pending))
        explore(mapper, arrpop(mapper->pending));
    arrfree(mapper->pending);
    cfg_analyze(&map->cfg);
    for (uint32_t index = 0; index < map->cfg.loop_count; index++)
        if (map->cfg.loops[index]->depth > MAX_LOOP_DEPTH)
            map->refusal = "its loops are nested too deeply";
    if (!map->refusal && (entry_bci || map->cfg.irreducible))
        split_side_entries(map, mapper->block_at[entry_bci]);
}

struct block_map *block_map_new(struct obstack *arena, struct code *code, uint32_t entry_bci)
{
    struct block_map *map = ARENA_NEW(arena, struct block_map, 1);
    *map = (struct block_map){.code = code, .cfg.arena = arena};
    AUTO_FREE bool *starts_block = checked_calloc(code->length + 1U, sizeof(bool));
    AUTO_FREE struct bytecode_block **block_at = checked_calloc(code->length, sizeof(struct bytecode_block *));
    struct mapper mapper = {.map = map,
                            .arena = arena,
                            .code = code,
                            .starts_block = starts_block,
                            .block_at = block_at,
                            .has_profile = history_has_run(code),
                            .has_exited = exit_history_count(code, EXIT_UNREACHED) != 0};
    find_block_starts(&mapper);
    starts_block[entry_bci] = true;
    if (!map->refusal)
        find_blocks(&mapper, entry_bci);
    if (map->refusal)
        return map;
    for (uint32_t index = 0; index < map->cfg.loop_count; index++) {
        if (entry_bci || (mapper.has_exited && map->cfg.loops[index]->has_inner))
            discount_exits(map->cfg.loops[index]);
        describe_loop(map, map->cfg.loops[index]);
    }
    spread_frequency(map->cfg.order, map->cfg.block_count);
    FOR_EACH_BLOCK(block, map->cfg.order, map->cfg.block_count) {
        map->live_bytes += as_bytecode_block(block)->end - as_bytecode_block(block)->start;
        map->peak_frequency = block->frequency > map->peak_frequency ? block->frequency : map->peak_frequency;
    }
    map->flow = slot_flow_new(code);
    if (!slot_flow_monitors_balanced(map->flow))
        map->refusal = "its monitors are not balanced";
    return map;
}

void block_map_free(struct block_map *map)
{
    if (map->flow)
        slot_flow_free(map->flow);
}
