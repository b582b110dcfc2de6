/* Three passes over basic blocks: types forward, liveness backward, then monitors (slot_monitors.c). Only the
 * states at the blocks' starts are kept; a query replays its block. */
#include "runtime/model/slot_map.h"

#include "runtime/model/descriptor.h"
#include "runtime/model/slot_flow.h"

/* An edge takes memory as well as time. */
enum { STEPS_PER_EDGE = 128, STEPS_PER_CODE_BYTE = 4, STEPS_PER_ROW = 4, ROW_BYTES_PER_STEP = 64 };

static bool has_bit(const uint64_t *bits, size_t index) { return bits[index / 64] >> index % 64 & 1; }
static void put_bit(uint64_t *bits, size_t index, bool value)
{
    bits[index / 64] = (bits[index / 64] & ~(1ULL << index % 64)) | (uint64_t)value << index % 64;
}

static void spend_on_row(struct slot_flow *flow, size_t size_bytes)
{
    spend(flow, STEPS_PER_ROW + size_bytes / ROW_BYTES_PER_STEP);
}

static void spend_on_code(struct slot_flow *flow, const struct block *block)
{
    spend(flow, (size_t)(block->end - block->start) * STEPS_PER_CODE_BYTE);
}

static void add_edge(struct slot_flow *flow, struct edge **list, struct block *to)
{
    spend(flow, STEPS_PER_EDGE);
    *list = obstack_copy(&flow->arena, &((struct edge){to, *list}), sizeof **list);
}

static struct block *block_at(const struct slot_flow *flow, uint32_t bci) { return &flow->blocks[flow->block_at[bci]]; }

/* Gives a block's place in the sweep from its index, and the other way round. */
static size_t sweep_order(const struct slot_flow *flow, size_t index)
{
    return flow->sweeps_backward ? arrlenu(flow->blocks) - 1 - index : index;
}

static void make_pending(struct slot_flow *flow, const struct block *block)
{
    size_t place = sweep_order(flow, (size_t)(block - flow->blocks));
    flow->pending_count += !has_bit(flow->pending, place);
    put_bit(flow->pending, place, true);
}

/* The sweep goes round until none is left, and then this gives NULL. */
static struct block *take_pending(struct slot_flow *flow)
{
    while (flow->pending_count) {
        spend(flow, 1);
        if (flow->swept >= arrlenu(flow->blocks))
            flow->swept = 0;
        uint64_t ahead = flow->pending[flow->swept / 64] >> flow->swept % 64;
        flow->swept += ahead ? (size_t)__builtin_ctzll(ahead) : 64 - flow->swept % 64;
        if (ahead) {
            put_bit(flow->pending, flow->swept, false);
            flow->pending_count--;
            return &flow->blocks[sweep_order(flow, flow->swept++)];
        }
    }
    flow->swept = 0;
    return NULL;
}

static bool is_monitor(enum opcode opcode) { return opcode == OP_MONITORENTER || opcode == OP_MONITOREXIT; }

/* Blocks. All of one block's instructions have the same handlers and hold the same monitors. */

static void find_blocks(struct slot_flow *flow)
{
    const struct code *code = flow->code;
    uint32_t *starts = flow->block_at = arena_alloc(&flow->arena, (code->length + 1U) * sizeof(uint32_t));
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

static void find_successors(struct slot_flow *flow, struct block *block)
{
    const struct code *code = flow->code;
    for (uint32_t i = 0, count = bytecode_target_count(code->bytes, block->last); i < count; i++)
        add_edge(flow, &block->successors, block_at(flow, bytecode_nth_target(code->bytes, block->last, i)));
    if (!opcode_has(last_opcode(flow, block), BC_ENDS) && block->end < code->length)
        add_edge(flow, &block->successors, block + 1);
}

static void find_handlers(struct slot_flow *flow)
{
    for (unsigned i = 0; i < flow->code->handler_count; i++) {
        struct exception_handler row = code_handler(flow->code, i);
        for (uint32_t bci = row.start; bci < row.end; bci = block_at(flow, bci)->end) {
            struct block *block = block_at(flow, bci);
            spend(flow, 1);
            if (!block->caught_by_all)
                add_edge(flow, &block->handlers, block_at(flow, row.target));
            block->caught_by_all |= !row.catch_type;
        }
    }
}

static void find_subroutines(struct slot_flow *flow)
{
    cell_t next = CELL_RETURN;
    for (struct block *block = flow->blocks; block < flow->blocks + arrlen(flow->blocks); block++) {
        if (last_opcode(flow, block) == OP_RET)
            add_edge(flow, &flow->returners, block);
        if (!is_jsr(last_opcode(flow, block)))
            continue;
        struct block *start = block_at(flow, bytecode_nth_target(flow->code->bytes, block->last, 0));
        if (!start->subroutine)
            start->subroutine = next++ & ~CELL_WRITTEN;
        block->calls = start->subroutine;
        if (block->end < flow->code->length)
            add_edge(flow, &flow->callers, block);
    }
}

/* Whether the ret that ends one block goes to just after the jsr that ends another. */
static bool returns_to(struct slot_flow *flow, const struct block *block, const struct block *caller)
{
    spend(flow, 1);
    return caller->cells && block->returns_from == caller->calls;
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
        state->cells[state->depth++] = block_at(flow, bci)->calls;
    } else {
        push_type(state, effect.result);
    }
}

static void load_state(struct slot_flow *flow, struct state *state, const struct block *block)
{
    state->depth = flow->code->max_locals + block->stack_slots;
    spend_on_row(flow, state->depth * sizeof(cell_t));
    spend_on_code(flow, block);
    row_read(&flow->rows, block->cells, state->cells);
}

static void merge_cells(struct slot_flow *flow, struct block *block, const cell_t *cells, uint32_t from, uint32_t to)
{
    cell_t *merged = flow->row_cells;
    spend_on_row(flow, (flow->code->max_locals + block->stack_slots) * sizeof(cell_t));
    row_read(&flow->rows, block->cells, merged);
    if (!memcmp(merged + from, cells + from, (to - from) * sizeof(cell_t)))
        return;
    spend(flow, (to - from) / 4);
    for (uint32_t i = from; i < to; i++)
        merged[i] = (cell_type(merged[i]) == cell_type(cells[i]) ? merged[i] : SLOT_DEAD) |
                    ((merged[i] | cells[i]) & CELL_WRITTEN);
    if (row_write(&flow->rows, block->cells, merged))
        make_pending(flow, block);
}

/* The first state to reach a block gives it this many slots. No local is live until the types are known. */
static void flow_into(struct slot_flow *flow, struct block *block, const cell_t *cells, uint32_t depth)
{
    if (block->cells)
        return merge_cells(flow, block, cells, 0, depth);
    spend_on_row(flow, depth * sizeof(cell_t));
    block->cells = row_new(&flow->rows, cells, depth * sizeof(cell_t));
    block->stack_slots = depth - flow->code->max_locals;
    block->live = row_new(&flow->rows, flow->live, flow->live_words * sizeof(uint64_t));
    make_pending(flow, block);
}

static void flow_into_handlers(struct slot_flow *flow, const struct block *block, cell_t *cells)
{
    uint32_t locals = flow->code->max_locals;
    cell_t bottom = cells[locals];
    cells[locals] = 'L';
    FOR_EACH_EDGE(handler, block->handlers)
        flow_into(flow, handler->to, cells, locals + 1);
    cells[locals] = bottom;
}

static struct state new_state(struct slot_flow *flow)
{
    return (struct state){
        arena_alloc(&flow->arena, (flow->code->max_locals + flow->code->max_stack + 1U) * sizeof(cell_t)), 0};
}

static void flow_from_subroutine(struct slot_flow *flow, struct block *block, struct state *returned)
{
    const uint8_t *bytes = flow->code->bytes;
    const struct state *at_ret = &flow->state;
    block->returns_from = cell_type(at_ret->cells[bytecode_local(bytes, block->last)]);
    FOR_EACH_EDGE(edge, flow->callers) {
        struct block *caller = edge->to;
        if (!returns_to(flow, block, caller))
            continue;
        load_state(flow, returned, caller);
        for (uint32_t bci = caller->start; bci < caller->last; bci += bytecode_length(bytes, bci))
            execute(flow, returned, bci);
        spend(flow, at_ret->depth);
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
        FOR_EACH_EDGE(handler, block->handlers)
            merge_cells(flow, handler->to, state->cells, local, local + depth - state->depth);
    }
    FOR_EACH_EDGE(successor, block->successors)
        flow_into(flow, successor->to, state->cells, state->depth);
    if (last_opcode(flow, block) == OP_RET)
        flow_from_subroutine(flow, block, spare);
    /* A ret also depends on the state of each jsr. */
    FOR_EACH_EDGE(returner, block->calls ? flow->returners : NULL)
        if (returns_to(flow, returner->to, block))
            make_pending(flow, returner->to);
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
    for (struct block *block; (block = take_pending(flow));)
        flow_through(flow, block, &spare);
}

/* Liveness. */

static void add_bits(const struct slot_flow *flow, uint64_t *live, const uint64_t *more)
{
    for (size_t word = 0; word < flow->live_words; word++)
        live[word] |= more[word];
}

static void add_live(struct slot_flow *flow, uint64_t *live, const struct row *more)
{
    spend_on_row(flow, 2 * flow->live_words * sizeof(uint64_t));
    row_read(&flow->rows, more, flow->row_live);
    add_bits(flow, live, flow->row_live);
}

/* Leaves the block's starting state in live and live_in_handlers, and fills its part of live_after. */
static void walk_backward(struct slot_flow *flow, const struct block *block)
{
    const uint8_t *bytes = flow->code->bytes;
    memset(flow->live, 0, flow->live_words * sizeof(uint64_t));
    memset(flow->live_in_handlers, 0, flow->live_words * sizeof(uint64_t));
    FOR_EACH_EDGE(handler, block->handlers)
        add_live(flow, flow->live_in_handlers, handler->to->live);
    FOR_EACH_EDGE(successor, block->successors)
        add_live(flow, flow->live, successor->to->live);
    spend_on_code(flow, block);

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

/* From here on, a ret's successors are the places that it returns to. */
static void find_predecessors(struct slot_flow *flow, struct block *block)
{
    FOR_EACH_EDGE(caller, block->returns_from ? flow->callers : NULL)
        if (returns_to(flow, block, caller->to))
            add_edge(flow, &block->successors, caller->to + 1);
    FOR_EACH_EDGE(successor, block->successors)
        add_edge(flow, &successor->to->predecessors, block);
    FOR_EACH_EDGE(handler, block->handlers)
        add_edge(flow, &handler->to->predecessors, block);
}

static void find_liveness(struct slot_flow *flow)
{
    flow->sweeps_backward = true;
    for (struct block *block = flow->blocks; block < flow->blocks + arrlen(flow->blocks); block++) {
        if (block->cells) {
            find_predecessors(flow, block);
            make_pending(flow, block);
        }
    }
    for (const struct block *block; (block = take_pending(flow));) {
        walk_backward(flow, block);
        add_bits(flow, flow->live, flow->live_in_handlers);
        spend_on_row(flow, 4 * flow->live_words * sizeof(uint64_t));
        if (!row_write(&flow->rows, block->live, flow->live))
            continue;
        FOR_EACH_EDGE(predecessor, block->predecessors) {
            spend(flow, 1);
            make_pending(flow, predecessor->to);
        }
    }
}

static struct slot_flow *flow_with_budget(const struct code *code, int64_t steps)
{
    struct slot_flow *flow = checked_calloc(1, sizeof *flow);
    obstack_init(&flow->arena);
    flow->rows.arena = &flow->arena;
    flow->code = code;
    flow->balanced = true;
    flow->live_words = code->max_locals / 64U + 1;
    flow->live = arena_alloc(&flow->arena, flow->live_words * sizeof(uint64_t));
    flow->live_in_handlers = arena_alloc(&flow->arena, flow->live_words * sizeof(uint64_t));
    flow->row_live = arena_alloc(&flow->arena, flow->live_words * sizeof(uint64_t));
    flow->row_cells = new_state(flow).cells;
    flow->live_after = arena_alloc(&flow->arena, code->length);
    flow->types = arena_alloc(&flow->arena, code->max_locals + code->max_stack + 1U);
    flow->held_types = arena_alloc(&flow->arena, code->max_locals + code->max_stack + 1U);
    flow->state = new_state(flow);
    flow->steps_left = steps;
    find_blocks(flow);
    flow->pending = arena_alloc(&flow->arena, (arrlenu(flow->blocks) / 64 + 1) * sizeof(uint64_t));
    return flow;
}

static bool analyse(struct slot_flow *flow)
{
    if (setjmp(flow->over_budget))
        return false;
    for (ptrdiff_t i = 0; i < arrlen(flow->blocks); i++)
        find_successors(flow, &flow->blocks[i]);
    find_handlers(flow);
    find_subroutines(flow);
    find_types(flow);
    find_liveness(flow);
    if (flow->has_monitors)
        slot_flow_find_monitors(flow);
    return true;
}

struct slot_flow *slot_flow_new(const struct code *code)
{
    struct slot_flow *flow = flow_with_budget(code, INT64_MAX);
    analyse(flow);
    return flow;
}

/* Within these, even a contrived method costs only a few times its budget. */
static bool is_ordinary(const struct code *code)
{
    enum { MOST_BYTES = 4096, MOST_SLOTS = 256 };
    size_t bytes = code->length; /* once more for each handler that covers them */
    for (unsigned i = 0; i < code->handler_count; i++)
        bytes += code_handler(code, i).end - code_handler(code, i).start;
    return bytes <= MOST_BYTES && code->max_locals + code->max_stack <= MOST_SLOTS;
}

bool slot_flow_is_affordable(const struct code *code)
{
    if (is_ordinary(code))
        return true;
    struct slot_flow *flow = flow_with_budget(code, code_step_budget(code));
    bool affordable = analyse(flow);
    slot_flow_free(flow);
    return affordable;
}

void slot_flow_free(struct slot_flow *flow)
{
    arrfree(flow->blocks);
    arrfree(flow->monitor_work);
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
    const struct block *block = block_at(flow, bci);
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
