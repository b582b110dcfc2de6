/* Three passes over basic blocks: types forward, liveness backward, then monitors forward. Only the states at the
 * blocks' starts are kept; a query replays its block. */
#include "runtime/model/slot_map.h"

#include "runtime/base/containers.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/shared_rows.h"

/* A type, or CELL_RETURN plus the number of a subroutine. CELL_WRITTEN marks a local that was stored since the latest
 * jsr: ret carries those back, and the others return as the jsr left them. */
typedef uint16_t cell_t;
enum { CELL_RETURN = 0x4000, CELL_WRITTEN = 0x8000 };

struct block {
    uint32_t start, last, end;
    uint32_t first_edge, successor_count, handler_count; /* in edges: successors, then handlers */
    struct row *cells;                                   /* at the start; NULL until reached */
    uint32_t stack_slots;
    struct row *live;  /* bits, at the start */
    cell_t subroutine; /* the one that starts here, or 0 */
    cell_t returns_from;
    bool pending, caught_by_all;

    /* A held monitor is named by the block that ends in its monitorenter. */
    bool monitors_known;
    const struct block *innermost_monitor;
    uint32_t monitors, lock_local;
};

struct state {
    cell_t *cells;
    uint32_t depth; /* locals and operands */
};

struct slot_flow {
    const struct code *code;
    struct obstack arena;
    struct shared_rows rows;
    struct block *blocks;
    uint32_t *block_at; /* by bci */
    uint32_t *edges;
    uint32_t *callers; /* the blocks that end in jsr */
    size_t live_words;
    bool changed, has_monitors, balanced;
    cell_t *row_cells; /* these two are room to read a row into */
    uint64_t *row_live;

    /* Where the last query left off. */
    const struct block *block;
    uint32_t bci;
    struct state state;
    uint64_t *live, *live_in_handlers;
    bool *live_after; /* by bci: whether the local that it names is live after it */
    char *types, *held_types;
};

static void *allocate(struct slot_flow *flow, size_t size_bytes)
{
    return memset(obstack_alloc(&flow->arena, (int)size_bytes), 0, size_bytes);
}

static bool has_bit(const uint64_t *bits, size_t index) { return bits[index / 64] >> index % 64 & 1; }
static void put_bit(uint64_t *bits, size_t index, bool value)
{
    bits[index / 64] = (bits[index / 64] & ~(1ULL << index % 64)) | (uint64_t)value << index % 64;
}

static struct block *edge(const struct slot_flow *flow, const struct block *block, uint32_t index)
{
    return &flow->blocks[flow->edges[block->first_edge + index]];
}

static struct block *handler(const struct slot_flow *flow, const struct block *block, uint32_t index)
{
    return edge(flow, block, block->successor_count + index);
}

static enum opcode last_opcode(const struct slot_flow *flow, const struct block *block)
{
    return bytecode_opcode(flow->code->bytes, block->last);
}

static bool is_jsr(enum opcode opcode) { return opcode == OP_JSR || opcode == OP_JSR_W; }
static bool is_monitor(enum opcode opcode) { return opcode == OP_MONITORENTER || opcode == OP_MONITOREXIT; }

/* Blocks. All of one block's instructions have the same handlers and hold the same monitors. */

static void find_blocks(struct slot_flow *flow)
{
    const struct code *code = flow->code;
    uint32_t *starts = flow->block_at = allocate(flow, (code->length + 1U) * sizeof(uint32_t));
    starts[0] = true;
    for (unsigned i = 0; i < code->handler_count; i++) {
        struct exception_handler row = code_handler(code, i);
        starts[row.start] = starts[row.end] = starts[row.target] = true;
    }
    for (uint32_t bci = 0, next; bci < code->length; bci = next) {
        enum opcode opcode = bytecode_opcode(code->bytes, bci);
        next = bci + bytecode_length(code->bytes, bci);
        flow->has_monitors |= is_monitor(opcode);
        if (opcode_has(opcode, BC_BRANCHES | BC_ENDS) || is_monitor(opcode))
            starts[next] = true;
        for (uint32_t i = 0, count = bytecode_target_count(code->bytes, bci); i < count; i++)
            starts[bytecode_nth_target(code->bytes, bci, i)] = true;
    }
    for (uint32_t bci = 0; bci < code->length; bci = arrlast(flow->blocks).end) {
        if (starts[bci])
            arrput(flow->blocks, (struct block){.start = bci});
        flow->block_at[bci] = (uint32_t)arrlen(flow->blocks) - 1;
        arrlast(flow->blocks).last = bci;
        arrlast(flow->blocks).end = bci + bytecode_length(code->bytes, bci);
    }
}

static void find_edges(struct slot_flow *flow, struct block *block)
{
    const struct code *code = flow->code;
    block->first_edge = (uint32_t)arrlen(flow->edges);
    for (uint32_t i = 0, count = bytecode_target_count(code->bytes, block->last); i < count; i++)
        arrput(flow->edges, flow->block_at[bytecode_nth_target(code->bytes, block->last, i)]);
    if (!opcode_has(last_opcode(flow, block), BC_ENDS) && block->end < code->length)
        arrput(flow->edges, flow->block_at[block->end]);
    block->successor_count = (uint32_t)arrlen(flow->edges) - block->first_edge;

    for (unsigned i = 0; i < code->handler_count && !block->caught_by_all; i++) {
        struct exception_handler row = code_handler(code, i);
        if (row.start <= block->start && block->start < row.end) {
            arrput(flow->edges, flow->block_at[row.target]);
            block->handler_count++;
            block->caught_by_all = !row.catch_type;
        }
    }
    if (is_jsr(last_opcode(flow, block)) && block->end < code->length)
        arrput(flow->callers, flow->block_at[block->start]);
}

static void number_subroutines(struct slot_flow *flow)
{
    cell_t next = CELL_RETURN;
    for (ptrdiff_t i = 0; i < arrlen(flow->blocks); i++) {
        const struct block *block = &flow->blocks[i];
        if (is_jsr(last_opcode(flow, block)) && !edge(flow, block, 0)->subroutine)
            edge(flow, block, 0)->subroutine = next++ & ~CELL_WRITTEN;
    }
}

/* Whether the ret that ends one block goes to just after the jsr that ends another. */
static bool returns_to(const struct slot_flow *flow, const struct block *block, const struct block *caller)
{
    return caller->cells && block->returns_from == edge(flow, caller, 0)->subroutine;
}

/* Types. */

static cell_t cell_type(cell_t cell) { return cell & (cell_t)~CELL_WRITTEN; }

static void push_type(struct state *state, char type)
{
    if (type == 'V')
        return;
    state->cells[state->depth++] = (cell_t)type;
    if (type_slots(type) == 2)
        state->cells[state->depth++] = SLOT_SECOND_HALF;
}

static void execute(const struct slot_flow *flow, struct state *state, uint32_t bci)
{
    const struct code *code = flow->code;
    enum opcode opcode = bytecode_opcode(code->bytes, bci);
    struct stack_effect effect = bytecode_stack_effect(code->pool, code->bytes, bci);
    state->depth -= effect.pops;
    cell_t *operands = state->cells + state->depth;
    if (opcode_has(opcode, BC_STORES)) {
        for (unsigned i = 0; i < effect.pops; i++)
            state->cells[bytecode_local(code->bytes, bci) + i] = operands[i] | CELL_WRITTEN;
    } else if (opcode_has(opcode, BC_SHUFFLES)) {
        cell_t popped[4];
        memcpy(popped, operands, effect.pops * sizeof(cell_t));
        for (const char *name = opcode_info[opcode].pushes; *name; name++)
            state->cells[state->depth++] = popped[*name - 'a'];
    } else if (is_jsr(opcode)) {
        for (unsigned local = 0; local < code->max_locals; local++)
            state->cells[local] = cell_type(state->cells[local]);
        state->cells[state->depth++] = edge(flow, &flow->blocks[flow->block_at[bci]], 0)->subroutine;
    } else {
        push_type(state, effect.result);
    }
}

static void load_state(const struct slot_flow *flow, struct state *state, const struct block *block)
{
    state->depth = flow->code->max_locals + block->stack_slots;
    row_read(&flow->rows, block->cells, state->cells);
}

static void merge_cells(struct slot_flow *flow, struct block *block, const cell_t *cells, uint32_t from, uint32_t to)
{
    cell_t *merged = flow->row_cells;
    row_read(&flow->rows, block->cells, merged);
    if (!memcmp(merged + from, cells + from, (to - from) * sizeof(cell_t)))
        return;
    for (uint32_t i = from; i < to; i++)
        merged[i] = (cell_type(merged[i]) == cell_type(cells[i]) ? merged[i] : SLOT_DEAD) |
                    ((merged[i] | cells[i]) & CELL_WRITTEN);
    if (row_write(&flow->rows, block->cells, merged))
        block->pending = flow->changed = true;
}

/* The first state to reach a block gives it this many slots. No local is live until the types are known. */
static void flow_into(struct slot_flow *flow, struct block *block, const cell_t *cells, uint32_t depth)
{
    if (block->cells)
        return merge_cells(flow, block, cells, 0, depth);
    block->cells = row_new(&flow->rows, cells, depth * sizeof(cell_t));
    block->stack_slots = depth - flow->code->max_locals;
    block->live = row_new(&flow->rows, flow->live, flow->live_words * sizeof(uint64_t));
    block->pending = flow->changed = true;
}

static void flow_into_handlers(struct slot_flow *flow, const struct block *block, cell_t *cells)
{
    uint32_t locals = flow->code->max_locals;
    cell_t bottom = cells[locals];
    cells[locals] = 'L';
    for (uint32_t i = 0; i < block->handler_count; i++)
        flow_into(flow, handler(flow, block, i), cells, locals + 1);
    cells[locals] = bottom;
}

static struct state new_state(struct slot_flow *flow)
{
    return (struct state){allocate(flow, (flow->code->max_locals + flow->code->max_stack + 1U) * sizeof(cell_t)), 0};
}

static void flow_from_subroutine(struct slot_flow *flow, struct block *block, struct state *returned)
{
    const uint8_t *bytes = flow->code->bytes;
    const struct state *at_ret = &flow->state;
    block->returns_from = cell_type(at_ret->cells[bytecode_local(bytes, block->last)]);
    for (ptrdiff_t i = 0; i < arrlen(flow->callers); i++) {
        struct block *caller = &flow->blocks[flow->callers[i]];
        if (!returns_to(flow, block, caller))
            continue;
        load_state(flow, returned, caller);
        for (uint32_t bci = caller->start; bci < caller->last; bci += bytecode_length(bytes, bci))
            execute(flow, returned, bci);
        for (uint32_t slot = 0; slot < at_ret->depth; slot++)
            if (slot >= flow->code->max_locals || at_ret->cells[slot] & CELL_WRITTEN)
                returned->cells[slot] = at_ret->cells[slot];
        flow_into(flow, caller + 1, returned->cells, at_ret->depth);
    }
}

static void flow_through(struct slot_flow *flow, struct block *block, struct state *spare)
{
    const struct code *code = flow->code;
    struct state *state = &flow->state;
    load_state(flow, state, block);
    flow_into_handlers(flow, block, state->cells);
    for (uint32_t bci = block->start; bci < block->end; bci += bytecode_length(code->bytes, bci)) {
        uint32_t depth = state->depth;
        execute(flow, state, bci);
        if (bci == block->last || !opcode_has(bytecode_opcode(code->bytes, bci), BC_STORES))
            continue;
        uint32_t local = bytecode_local(code->bytes, bci);
        for (uint32_t i = 0; i < block->handler_count; i++)
            merge_cells(flow, handler(flow, block, i), state->cells, local, local + depth - state->depth);
    }
    for (uint32_t i = 0; i < block->successor_count; i++)
        flow_into(flow, edge(flow, block, i), state->cells, state->depth);
    if (last_opcode(flow, block) == OP_RET)
        flow_from_subroutine(flow, block, spare);
}

static void find_types(struct slot_flow *flow)
{
    const struct method *method = flow->code->method;
    struct state spare = new_state(flow);
    push_type(&spare, method_is_static(method) ? 'V' : 'L');
    for (const char *parameter = method->descriptor->text + 1; *parameter != ')';
         parameter = descriptor_skip(parameter))
        push_type(&spare, type_on_stack(descriptor_type(parameter)));
    flow_into(flow, flow->blocks, spare.cells, flow->code->max_locals);

    while (flow->changed) {
        flow->changed = false;
        for (struct block *block = flow->blocks; block < flow->blocks + arrlen(flow->blocks); block++) {
            /* A ret also depends on the state of each jsr. */
            if (block->pending || block->returns_from) {
                block->pending = false;
                flow_through(flow, block, &spare);
            }
        }
    }
}

/* Liveness. */

static void add_bits(const struct slot_flow *flow, uint64_t *live, const uint64_t *more)
{
    for (size_t word = 0; word < flow->live_words; word++)
        live[word] |= more[word];
}

static void add_live(const struct slot_flow *flow, uint64_t *live, const struct row *more)
{
    if (!more)
        return;
    row_read(&flow->rows, more, flow->row_live);
    add_bits(flow, live, flow->row_live);
}

/* Leaves the block's starting state in live and live_in_handlers, and fills its part of live_after. */
static void walk_backward(struct slot_flow *flow, const struct block *block)
{
    const uint8_t *bytes = flow->code->bytes;
    memset(flow->live, 0, flow->live_words * sizeof(uint64_t));
    memset(flow->live_in_handlers, 0, flow->live_words * sizeof(uint64_t));
    for (uint32_t i = 0; i < block->handler_count; i++)
        add_live(flow, flow->live_in_handlers, handler(flow, block, i)->live);
    for (uint32_t i = 0; i < block->successor_count; i++)
        add_live(flow, flow->live, edge(flow, block, i)->live);
    for (ptrdiff_t i = 0; block->returns_from && i < arrlen(flow->callers); i++)
        if (returns_to(flow, block, &flow->blocks[flow->callers[i]]))
            add_live(flow, flow->live, flow->blocks[flow->callers[i] + 1].live);

    for (uint32_t bci = block->start; bci < block->end; bci += bytecode_length(bytes, bci))
        if (opcode_has(bytecode_opcode(bytes, bci), BC_LOADS | BC_STORES))
            obstack_grow(&flow->arena, &bci, sizeof bci);
    size_t count = obstack_object_size(&flow->arena) / sizeof(uint32_t);
    uint32_t *accesses = obstack_finish(&flow->arena);
    while (count) {
        uint32_t bci = accesses[--count];
        unsigned local = bytecode_local(bytes, bci);
        flow->live_after[bci] = has_bit(flow->live, local);
        put_bit(flow->live, local, opcode_has(bytecode_opcode(bytes, bci), BC_LOADS));
    }
    obstack_free(&flow->arena, accesses);
}

static void find_liveness(struct slot_flow *flow)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (ptrdiff_t i = arrlen(flow->blocks); i-- > 0;) {
            struct block *block = &flow->blocks[i];
            if (!block->cells)
                continue;
            walk_backward(flow, block);
            add_bits(flow, flow->live, flow->live_in_handlers);
            changed |= row_write(&flow->rows, block->live, flow->live);
        }
    }
}

/* Monitors. Every compiler keeps a locked object in a local, so that is what identifies it. */

enum { NO_LOCAL = UINT16_MAX + 1 };

static bool is_aload(enum opcode opcode) { return opcode_has(opcode, BC_LOADS) && *opcode_info[opcode].pushes == 'L'; }

/* The local that holds the operand of the block's last instruction: after "aload n" or "dup; astore n". */
static uint32_t operand_local(const struct slot_flow *flow, const struct block *block)
{
    const uint8_t *bytes = flow->code->bytes;
    uint32_t local = NO_LOCAL;
    enum opcode previous = OP_NOP;
    for (uint32_t bci = block->start; bci < block->last; bci += bytecode_length(bytes, bci)) {
        enum opcode opcode = bytecode_opcode(bytes, bci);
        bool names_it = is_aload(opcode) || (previous == OP_DUP && opcode != OP_IINC && opcode_has(opcode, BC_STORES));
        local = names_it ? bytecode_local(bytes, bci) : NO_LOCAL;
        previous = opcode;
    }
    return local;
}

static void hold_monitors(struct block *block, const struct block *innermost, struct block ***work)
{
    if (block->monitors_known)
        return;
    block->monitors_known = true;
    block->innermost_monitor = innermost;
    block->monitors = innermost ? innermost->monitors + 1 : 0;
    arrput(*work, block);
}

/* Checks the block's stores, and says whether it can throw with its monitors held. A matched monitorexit cannot. */
static bool check_instructions(struct slot_flow *flow, const struct block *block)
{
    const uint8_t *bytes = flow->code->bytes;
    bool throws = false;
    for (uint32_t bci = block->start; bci < block->end; bci += bytecode_length(bytes, bci)) {
        enum opcode opcode = bytecode_opcode(bytes, bci);
        throws |= opcode != OP_MONITOREXIT && opcode_has(opcode, BC_THROWS);
        if (!opcode_has(opcode, BC_STORES))
            continue;
        for (const struct block *held = block->innermost_monitor; held; held = held->innermost_monitor)
            if (held->lock_local == bytecode_local(bytes, bci))
                flow->balanced = false;
    }
    return throws;
}

static void flow_monitors(struct slot_flow *flow, struct block *block, struct block ***work)
{
    const struct block *before = block->innermost_monitor, *after = before;
    enum opcode opcode = last_opcode(flow, block);
    if (opcode == OP_MONITORENTER) {
        block->lock_local = operand_local(flow, block);
        after = block;
    } else if (opcode == OP_MONITOREXIT) {
        flow->balanced &= before && before->lock_local != NO_LOCAL && before->lock_local == operand_local(flow, block);
        after = before ? before->innermost_monitor : NULL;
    } else if (is_jsr(opcode) || (before && opcode_has(opcode, BC_RETURNS))) {
        flow->balanced = false;
    }
    for (uint32_t i = 0; i < block->successor_count; i++) {
        hold_monitors(edge(flow, block, i), after, work);
        flow->balanced &= edge(flow, block, i)->innermost_monitor == after;
    }
    if (!check_instructions(flow, block))
        return;
    flow->balanced &= !before || block->caught_by_all;
    for (uint32_t i = 0; i < block->handler_count; i++) {
        hold_monitors(handler(flow, block, i), before, work);
        flow->balanced &= handler(flow, block, i)->innermost_monitor == before;
    }
}

static void find_monitors(struct slot_flow *flow)
{
    struct block **work = NULL;
    hold_monitors(flow->blocks, NULL, &work);
    while (arrlen(work)) {
        while (arrlen(work))
            flow_monitors(flow, arrpop(work), &work);
        /* What is left are handlers that only an asynchronous exception can reach. */
        for (const struct block *block = flow->blocks; block < flow->blocks + arrlen(flow->blocks); block++)
            for (uint32_t i = 0; block->monitors_known && i < block->handler_count; i++)
                hold_monitors(handler(flow, block, i), block->innermost_monitor, &work);
    }
    arrfree(work);
}

struct slot_flow *slot_flow_new(const struct code *code)
{
    struct slot_flow *flow = checked_calloc(1, sizeof *flow);
    obstack_init(&flow->arena);
    flow->rows.arena = &flow->arena;
    flow->code = code;
    flow->balanced = true;
    flow->live_words = code->max_locals / 64U + 1;
    flow->live = allocate(flow, flow->live_words * sizeof(uint64_t));
    flow->live_in_handlers = allocate(flow, flow->live_words * sizeof(uint64_t));
    flow->row_live = allocate(flow, flow->live_words * sizeof(uint64_t));
    flow->row_cells = new_state(flow).cells;
    flow->live_after = allocate(flow, code->length);
    flow->types = allocate(flow, code->max_locals + code->max_stack + 1U);
    flow->held_types = allocate(flow, code->max_locals + code->max_stack + 1U);
    flow->state = new_state(flow);

    find_blocks(flow);
    for (ptrdiff_t i = 0; i < arrlen(flow->blocks); i++)
        find_edges(flow, &flow->blocks[i]);
    number_subroutines(flow);
    find_types(flow);
    find_liveness(flow);
    if (flow->has_monitors)
        find_monitors(flow);
    return flow;
}

void slot_flow_free(struct slot_flow *flow)
{
    arrfree(flow->blocks);
    arrfree(flow->edges);
    arrfree(flow->callers);
    shared_rows_free(&flow->rows);
    obstack_free(&flow->arena, NULL);
    free(flow);
}

bool slot_flow_monitors_balanced(const struct slot_flow *flow) { return flow->balanced; }

static bool is_live(const struct slot_flow *flow, uint32_t slot)
{
    return slot >= flow->code->max_locals || has_bit(flow->live, slot) || has_bit(flow->live_in_handlers, slot);
}

static char exported_type(cell_t cell) { return (char)(cell & CELL_RETURN ? 'R' : cell_type(cell)); }

bool slot_flow_at(struct slot_flow *flow, uint32_t bci, struct slot_map *map)
{
    const struct code *code = flow->code;
    const struct block *block = &flow->blocks[flow->block_at[bci]];
    if (!block->cells)
        return false;
    if (block != flow->block || bci < flow->bci) {
        flow->block = block;
        flow->bci = block->start;
        load_state(flow, &flow->state, block);
        walk_backward(flow, block);
    }
    for (; flow->bci < bci; flow->bci += bytecode_length(code->bytes, flow->bci)) {
        execute(flow, &flow->state, flow->bci);
        if (opcode_has(bytecode_opcode(code->bytes, flow->bci), BC_LOADS | BC_STORES))
            put_bit(flow->live, bytecode_local(code->bytes, flow->bci), flow->live_after[flow->bci]);
    }

    char previous = SLOT_DEAD;
    for (uint32_t slot = 0; slot < flow->state.depth; slot++) {
        char type = flow->held_types[slot] = exported_type(flow->state.cells[slot]);
        if (type == SLOT_SECOND_HALF ? type_slots(previous) != 2 : !is_live(flow, slot))
            type = SLOT_DEAD;
        flow->types[slot] = previous = type;
    }
    *map = (struct slot_map){flow->types, flow->held_types, flow->state.depth - code->max_locals, block->monitors};
    return true;
}
