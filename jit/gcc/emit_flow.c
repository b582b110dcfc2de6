/* A reference moves between its local and its slot only when it must: it is stored before the first thing that may
 * collect, and loaded at its first use after one. The frame record is linked at the first call. Each block takes its
 * whereabouts from its predecessors that run often, and every edge adds what makes them true. */
#include "jit/gcc/emit.h"

#include <stdio.h>
#include <string.h>

/* An edge whose block is not ended until its target's whereabouts are known. */
struct edge {
    uint32_t from;
    gcc_jit_block *block;
    struct whereabouts state;
};

struct target {
    gcc_jit_block *block; /* NULL until it is begun */
    struct whereabouts state;
    struct edge *edges;
};

struct flow {
    struct emitter *e;
    struct target *targets;
    lvalue *phi_inputs; /* for each value */
};

static lvalue frame_member(struct emitter *e, gcc_jit_field *field)
{
    return gcc_jit_lvalue_access_field(e->frame, NULL, field);
}

lvalue frame_element(struct emitter *e, gcc_jit_field *array, uint32_t index)
{
    return gcc_jit_context_new_array_access(e->module->context, NULL, read_of(frame_member(e, array)),
                                            constant(e, I32, index));
}

/* A slow path changes references, so GCC would otherwise scale one again for every access in a loop that has one. */
static void set_local(struct emitter *e, uint32_t value, rvalue result)
{
    assign(e, e->locals[value], result);
    if (e->wide[value] && e->job->instructions[value].type == JOB_REF)
        assign(e, e->wide[value], elements_pointer(e, read_of(e->locals[value])));
}

static void load_member(struct emitter *e, uint32_t member)
{
    if (set_has(e->now.loaded, member))
        return;
    assert(set_has(e->now.stored, member));
    lvalue slot = frame_element(e, e->frame_roots, e->liveness.slots[member]);
    set_local(e, e->liveness.values[member], cast(e, U64, read_of(slot)));
    set_add(e->now.loaded, member);
}

static void store_member(struct emitter *e, uint32_t member)
{
    if (set_has(e->now.stored, member))
        return;
    assert(set_has(e->now.loaded, member));
    rvalue value = read_of(e->locals[e->liveness.values[member]]);
    assign(e, frame_element(e, e->frame_roots, e->liveness.slots[member]), cast(e, U32, value));
    set_add(e->now.stored, member);
}

static rvalue binding_symbol(struct emitter *e, const struct job_instruction *binding)
{
    char name[16];
    snprintf(name, sizeof name, "binding%u", binding->index);
    return symbol_address(e, name);
}

/* A late binding is patched when its word opens, so it is read by a statement that cannot rise above the word. */
static rvalue binding_value(struct emitter *e, const struct job_instruction *binding)
{
    enum scalar type = scalar_of(binding->type);
    int64_t offset = (int64_t)binding->index * BINDING_BYTES;
    bool immediate = binding->flags & JOB_IMMEDIATE;
    if (!(binding->flags & JOB_LATE) && !immediate) {
        lvalue place =
            field_at(e, symbol_address(e, "values"), offset, binding->type == JOB_REF ? U32 : type, ALIAS_METASPACE);
        return hold(e, cast(e, type, read_of(place)));
    }
    if (!(binding->flags & JOB_LATE))
        return cast(e, type, binding_symbol(e, binding));
    bool wide = binding->type == JOB_LONG || binding->type == JOB_DOUBLE;
    lvalue bits = new_local(e, U64);
    struct asm_statement statement = {.is_volatile = true};
    asm_output(&statement, "=r", bits);
    if (immediate)
        asm_emit(e, &statement, "movl $binding%u, %%k0", binding->index);
    else
        asm_emit(e, &statement, "mov values+%ld(%%%%rip), %s", offset, wide ? "%q0" : "%k0");
    return binding->type == JOB_REF ? read_of(bits) : from_bits(e, binding->type, read_of(bits));
}

rvalue use_value(struct emitter *e, uint32_t value)
{
    const struct job_instruction *instruction = &e->job->instructions[value];
    if (instruction->operation == JOB_CONSTANT)
        return constant(e, scalar_of(instruction->type), instruction->number);
    if (instruction->operation == JOB_BINDING)
        return binding_value(e, instruction);
    if (!e->locals[value])
        fatal("value %u is used before it is defined", value);
    if (e->liveness.members[value] != JOB_NONE)
        load_member(e, e->liveness.members[value]);
    return read_of(e->locals[value]);
}

rvalue use_operand(struct emitter *e, const struct job_instruction *user, uint32_t position)
{
    return use_value(e, e->job->operands[user->first_operand + position]);
}

rvalue use_unsigned(struct emitter *e, const struct job_instruction *user, uint32_t position)
{
    const struct job_instruction *operand = operand_of(e, user, position);
    if (operand->operation == JOB_BINDING && (operand->flags & (JOB_IMMEDIATE | JOB_LATE)) == JOB_IMMEDIATE)
        return binding_symbol(e, operand);
    return cast(e, U64, cast(e, U32, use_operand(e, user, position)));
}

static lvalue value_local(struct emitter *e, uint32_t value, char prefix)
{
    char name[16];
    snprintf(name, sizeof name, "%c%u", prefix, value);
    return gcc_jit_function_new_local(e->function, NULL, e->module->types[scalar_of(e->job->instructions[value].type)],
                                      name);
}

static void define(struct emitter *e, uint32_t value, rvalue result)
{
    e->locals[value] = value_local(e, value, 'v');
    set_local(e, value, result);
    uint32_t member = e->liveness.members[value];
    if (member != JOB_NONE) {
        set_add(e->now.loaded, member);
        set_remove(e->now.stored, member);
    }
}

uint32_t store_roots(struct emitter *e, const struct job_instruction *instruction)
{
    uint32_t value = value_of(e, instruction);
    uint8_t *roots = NULL;
    FOR_EACH_MEMBER(member, &e->liveness, e->liveness.live_after[value])
    {
        if (member == e->liveness.members[value])
            continue;
        store_member(e, member);
        uint32_t slot = e->liveness.slots[member];
        while (arrlenu(roots) <= slot / 8)
            arrput(roots, 0);
        roots[slot / 8] |= (uint8_t)(1 << slot % 8);
    }
    uint32_t point = maps_point(e->maps, instruction->site, roots);
    arrfree(roots);
    return point;
}

void forget_loaded(struct emitter *e) { memset(e->now.loaded, 0, e->liveness.words * sizeof(uint64_t)); }

static struct whereabouts copy_of(struct emitter *e, const struct whereabouts *state)
{
    return (struct whereabouts){set_copy(&e->liveness, state->loaded), set_copy(&e->liveness, state->stored),
                                state->linked};
}

struct whereabouts whereabouts_copy(struct emitter *e) { return copy_of(e, &e->now); }

void set_linked(struct emitter *e, bool linked)
{
    if (linked == e->now.linked)
        return;
    e->now.linked = linked;
    lvalue top = THREAD_FIELD(e, top_frame, U64), caller = frame_member(e, e->frame_caller);
    if (!linked) {
        assign(e, top, read_of(caller));
        return;
    }
    assign(e, caller, read_of(top));
    struct asm_statement site = {0};
    asm_output(&site, "=m", frame_member(e, e->frame_site));
    asm_emit(e, &site, "movl $body+%d, %%0", FRAME_COMPILED);
    assign(e, top, bitcast(e, U64, gcc_jit_lvalue_get_address(e->frame, NULL)));
}

void conform(struct emitter *e, const struct whereabouts *target, const uint64_t *live)
{
    FOR_EACH_MEMBER(member, &e->liveness, live)
    {
        if (set_has(target->stored, member))
            store_member(e, member);
        if (set_has(target->loaded, member))
            load_member(e, member);
    }
    set_linked(e, target->linked);
}

lvalue pending_exception(struct emitter *e)
{
    return field_at(e, read_of(e->module->thread), offsetof(struct thread, exception), U32, ALIAS_EXCEPTION);
}

static void emit_return(struct emitter *e, rvalue bits)
{
    set_linked(e, false);
    gcc_jit_block_end_with_return(e->block, locate(e), bits ? bits : read_of(new_local(e, e->result)));
}

void propagate_exception(struct emitter *e)
{
    bool linked = e->now.linked;
    gcc_jit_block *here = e->block, *after = new_block(e);
    if (!e->unwind[linked]) {
        e->block = e->unwind[linked] = new_block(e);
        emit_return(e, NULL);
        e->block = here;
        e->now.linked = linked;
    }
    branch(e, is_nonzero(e, read_of(pending_exception(e))), NEVER, e->unwind[linked], after);
    e->block = after;
}

static void finish_edge(struct flow *flow, const struct edge *edge, uint32_t to)
{
    struct emitter *e = flow->e;
    e->block = edge->block;
    e->now = edge->state;
    const struct job_block *from = &e->job->blocks[edge->from];
    e->position = from->first_instruction + from->instruction_count - 1;
    for (uint32_t phi = e->job->blocks[to].first_instruction; e->job->instructions[phi].operation == JOB_PHI; phi++) {
        if (!flow->phi_inputs[phi])
            flow->phi_inputs[phi] = value_local(e, phi, 'p');
        assign(e, flow->phi_inputs[phi], use_value(e, phi_input(e->job, &e->job->instructions[phi], edge->from)));
    }
    conform(e, &flow->targets[to].state, e->liveness.blocks[to].live_in);
    if (to <= edge->from && e->job->tier == TIER_WARM)
        count_iteration(e);
    jump(e, flow->targets[to].block);
}

/* Leaves the current block and whereabouts as they are. */
static void add_edge(struct flow *flow, uint32_t from, gcc_jit_block *block, uint32_t to)
{
    struct emitter *e = flow->e;
    struct edge edge = {from, block, whereabouts_copy(e)};
    if (to > from) {
        arrput(flow->targets[to].edges, edge);
        return;
    }
    gcc_jit_block *current = e->block;
    struct whereabouts now = e->now;
    finish_edge(flow, &edge, to);
    e->block = current;
    e->now = now;
}

static void place_member(const struct emitter *e, const struct block_facts *facts, struct whereabouts *state,
                         uint32_t member)
{
    bool loaded = set_has(state->loaded, member), stored = set_has(state->stored, member);
    if (e->liveness.slots[member] == JOB_NONE)
        return;
    if (facts->loop_collects) {
        stored = true;
        loaded = !facts->loop_calls && set_has(facts->loop_uses, member);
    } else if (facts->is_loop && set_has(facts->loop_uses, member)) {
        loaded = true;
    } else if (!loaded) {
        stored = true;
    }
    (loaded ? set_add : set_remove)(state->loaded, member);
    (stored ? set_add : set_remove)(state->stored, member);
}

static struct whereabouts merge(struct emitter *e, uint32_t block, const struct edge *edges)
{
    bool all_cold = true;
    for (ptrdiff_t i = 0; i < arrlen(edges); i++)
        all_cold &= e->job->blocks[edges[i].from].cold != 0;

    struct whereabouts state = {0};
    for (ptrdiff_t i = 0; i < arrlen(edges); i++) {
        if (e->job->blocks[edges[i].from].cold && !all_cold)
            continue;
        if (!state.loaded)
            state = copy_of(e, &edges[i].state);
        for (size_t word = 0; word < e->liveness.words; word++) {
            state.loaded[word] &= edges[i].state.loaded[word];
            state.stored[word] &= edges[i].state.stored[word];
        }
        if (edges[i].state.linked != state.linked)
            state.linked = e->liveness.blocks[block].calls_ahead;
    }
    const struct block_facts *facts = &e->liveness.blocks[block];
    state.linked |= facts->loop_calls;
    FOR_EACH_MEMBER(member, &e->liveness, facts->live_in)
    place_member(e, facts, &state, member);
    return state;
}

static void begin_block(struct flow *flow, uint32_t block)
{
    struct emitter *e = flow->e;
    struct target *target = &flow->targets[block];
    char name[16];
    snprintf(name, sizeof name, "block%u", block);
    target->block = gcc_jit_function_new_block(e->function, name);
    target->state = merge(e, block, target->edges);
    for (ptrdiff_t i = 0; i < arrlen(target->edges); i++)
        finish_edge(flow, &target->edges[i], block);
    arrfree(target->edges);
    e->block = target->block;
    e->now = copy_of(e, &target->state);
}

static double branch_probability(const struct emitter *e, const struct job_instruction *instruction, uint32_t from)
{
    const uint32_t *operands = &e->job->operands[instruction->first_operand];
    bool true_cold = e->job->blocks[operands[2]].cold, false_cold = e->job->blocks[operands[3]].cold;
    double probability = (double)instruction->number / 1000;
    if (!e->job->blocks[from].cold && true_cold != false_cold)
        probability = true_cold ? 0 : 1;
    return probability < 0.002 ? 0.002 : probability > 0.998 ? 0.998 : probability;
}

/* The block that a terminator jumps to in order to reach one of its successors. */
static gcc_jit_block *edge_block(const struct emitter *e, uint32_t from, gcc_jit_block *const *edges, uint32_t to)
{
    size_t i = 0;
    while (e->liveness.blocks[from].successors[i] != to)
        i++;
    return edges[i];
}

static void emit_switch(struct emitter *e, const struct job_instruction *instruction, uint32_t from,
                        gcc_jit_block *const *edges)
{
    const uint32_t *operands = &e->job->operands[instruction->first_operand];
    rvalue value = use_operand(e, instruction, 0);
    gcc_jit_case **cases = NULL;
    for (uint32_t i = 2; i < instruction->operand_count; i += 2) {
        rvalue key = constant(e, I32, operands[i]);
        gcc_jit_case *added =
            gcc_jit_context_new_case(e->module->context, key, key, edge_block(e, from, edges, operands[i + 1]));
        arrput(cases, added);
    }
    gcc_jit_block_end_with_switch(e->block, locate(e), value, edge_block(e, from, edges, operands[1]),
                                  (int)arrlen(cases), cases);
    arrfree(cases);
}

static void emit_transfer(struct flow *flow, const struct job_instruction *instruction, uint32_t from)
{
    struct emitter *e = flow->e;
    const uint32_t *successors = e->liveness.blocks[from].successors;
    if (arrlen(successors) == 1) {
        add_edge(flow, from, e->block, successors[0]);
        return;
    }
    gcc_jit_block **edges = liveness_alloc(&e->liveness, arrlenu(successors) * sizeof(gcc_jit_block *));
    for (ptrdiff_t i = 0; i < arrlen(successors); i++)
        edges[i] = new_block(e);
    if (instruction->operation == JOB_SWITCH)
        emit_switch(e, instruction, from, edges);
    else
        branch(e, emit_condition(e, instruction), branch_probability(e, instruction, from), edges[0], edges[1]);
    if (instruction->flags & JOB_PREDICTABLE) {
        e->block = edges[instruction->number >= 500];
        asm_emit(e, &(struct asm_statement){.is_volatile = true}, "%s", "");
    }
    for (ptrdiff_t i = 0; i < arrlen(successors); i++)
        add_edge(flow, from, edges[i], successors[i]);
}

static rvalue emit_parameter(struct emitter *e, const struct job_instruction *instruction)
{
    bool in_loop_body = e->job->loop_bci != JOB_NONE;
    rvalue bits = gcc_jit_param_as_rvalue(
        gcc_jit_function_get_param(e->function, in_loop_body ? 1 : (int)instruction->index + 1));
    if (in_loop_body)
        bits = read_of(field_at(e, bits, (int64_t)(instruction->index * sizeof(union value)), U64, ALIAS_METASPACE));
    return from_bits(e, instruction->type, bits);
}

static rvalue emit_instruction(struct flow *flow, const struct job_instruction *instruction, uint32_t block)
{
    struct emitter *e = flow->e;
    switch (instruction->operation) {
    case JOB_CONSTANT:
    case JOB_BINDING: return NULL;
    case JOB_PARAMETER: return emit_parameter(e, instruction);
    case JOB_PHI: return read_of(flow->phi_inputs[value_of(e, instruction)]);
    case JOB_THREAD: return cast(e, I64, read_of(e->module->thread));
    case JOB_LANES_OF ... JOB_LANES_TEST:
    case JOB_LANES_LOAD: return emit_lanes(e, instruction);
    case JOB_ADD ... JOB_BITS:
    case JOB_COMPARE ... JOB_SELECT: return emit_arithmetic(e, instruction);
    case JOB_LOAD ... JOB_KEEP_ALIVE: return emit_memory(e, instruction);
    case JOB_JUMP:
    case JOB_BRANCH:
    case JOB_SWITCH: emit_transfer(flow, instruction, block); return NULL;
    case JOB_RETURN:
        emit_return(e, instruction->operand_count
                           ? to_bits(e, operand_of(e, instruction, 0)->type, use_operand(e, instruction, 0))
                           : NULL);
        return NULL;
    default: return emit_runtime(e, instruction);
    }
}

static rvalue untraceable(struct emitter *e, enum job_type type, rvalue value)
{
    lvalue hidden = new_local(e, scalar_of(type));
    assign(e, hidden, cast(e, scalar_of(type), value));
    hide_value(e, type, hidden);
    return read_of(hidden);
}

static enum scalar result_scalar(const struct emitter *e)
{
    for (ptrdiff_t i = 0; i < arrlen(e->job->instructions); i++)
        if (e->job->instructions[i].operation == JOB_RETURN && e->job->instructions[i].operand_count)
            return bits_scalar(operand_of(e, &e->job->instructions[i], 0)->type);
    return U64;
}

static void declare_function(struct emitter *e, const char *name)
{
    struct module *module = e->module;
    uint32_t count = 1 + (e->job->loop_bci == JOB_NONE ? e->job->parameter_count : 1);
    gcc_jit_param *parameters[count];
    for (uint32_t i = 0; i < count; i++) {
        char parameter_name[24];
        snprintf(parameter_name, sizeof parameter_name, i ? "argument%u" : "method", i - 1);
        parameters[i] = gcc_jit_context_new_param(module->context, NULL, module->types[U64], parameter_name);
    }
    e->result = result_scalar(e);
    e->function = gcc_jit_context_new_function(module->context, NULL, GCC_JIT_FUNCTION_EXPORTED,
                                               module->types[e->result], name, (int)count, parameters, 0);
}

static gcc_jit_field *frame_field(struct emitter *e, const char *name, enum scalar type, uint32_t length)
{
    gcc_jit_context *context = e->module->context;
    gcc_jit_type *element = e->module->types[type];
    return gcc_jit_context_new_field(
        context, NULL, length ? gcc_jit_context_new_array_type(context, NULL, element, (int)length) : element, name);
}

/* The most that any instruction passes through memory. */
static uint32_t count_spills(const struct job *job)
{
    uint32_t most = 0;
    for (ptrdiff_t i = 0; i < arrlen(job->instructions); i++) {
        const struct job_instruction *instruction = &job->instructions[i];
        uint32_t count = instruction->operation == JOB_NEW_MULTI_ARRAY ? instruction->operand_count
                                                                       : exit_spill_count(job, instruction);
        if (instruction->operation == JOB_CALL_NATIVE)
            count = NATIVE_FRAME_SPILLS;
        most = count > most ? count : most;
    }
    return most;
}

static void declare_frame(struct emitter *e, const char *name)
{
    e->spill_count = count_spills(e->job);
    e->liveness.slot_count = (uint32_t)align_up(e->liveness.slot_count, 2);
    gcc_jit_field *fields[5];
    int count = 0;
    fields[count++] = e->frame_caller = frame_field(e, "caller", U64, 0);
    fields[count++] = e->frame_site = frame_field(e, "site", U32, 0);
    fields[count++] = e->frame_data = frame_field(e, "point", U32, 0);
    if (e->liveness.slot_count)
        fields[count++] = e->frame_roots = frame_field(e, "roots", U32, e->liveness.slot_count);
    if (e->spill_count)
        fields[count++] = e->frame_spills = frame_field(e, "spills", U64, e->spill_count);
    AUTO_FREE char *type_name = checked_format("%s_frame", name);
    gcc_jit_struct *type = gcc_jit_context_new_struct_type(e->module->context, NULL, type_name, count, fields);
    e->frame = gcc_jit_function_new_local(e->function, NULL, gcc_jit_struct_as_type(type), "frame");
    gcc_jit_lvalue_set_alignment(e->frame, 8);
}

gcc_jit_function *emit_function(struct module *module, const char *name, const struct job *job, struct maps *maps)
{
    struct emitter emitter = {.module = module, .job = job, .maps = maps}, *e = &emitter;
    struct liveness *liveness = &e->liveness;
    liveness_compute(liveness, job);
    choose_alias_memories(e);
    declare_function(e, name);
    declare_frame(e, name);
    e->locals = liveness_alloc(liveness, arrlenu(job->instructions) * sizeof(lvalue));
    e->wide = liveness_alloc(liveness, arrlenu(job->instructions) * sizeof(lvalue));
    if (job->tier == TIER_HOT)
        choose_wide_values(e);
    struct flow flow = {e, liveness_alloc(liveness, arrlenu(job->blocks) * sizeof(struct target)),
                        liveness_alloc(liveness, arrlenu(job->instructions) * sizeof(lvalue))};

    e->block = gcc_jit_function_new_block(e->function, "block0");
    e->skipped_lock = new_local(e, U64);
    forget_skipped_lock(e);
    prepare_loads(e);
    e->now = copy_of(e, &(struct whereabouts){liveness->blocks[0].live_in, liveness->blocks[0].live_in, false});
    for (uint32_t block = 0; block < arrlenu(job->blocks); block++) {
        if (block)
            begin_block(&flow, block);
        uint32_t first = job->blocks[block].first_instruction;
        for (uint32_t value = first; value < first + job->blocks[block].instruction_count; value++) {
            e->position = value;
            rvalue result = emit_instruction(&flow, &job->instructions[value], block);
            if (job->instructions[value].flags & JOB_HIDDEN)
                result = untraceable(e, job->instructions[value].type, result);
            if (result && job->instructions[value].type != JOB_VOID)
                define(e, value, result);
        }
    }
    hmfree(e->alias_memories);
    liveness_free(liveness);
    return e->function;
}
