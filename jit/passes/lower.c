/* From the graph to the job, which has the same shape without pointers, types or the IR's own operations. */
#include "jit/passes/passes.h"

#include "jit/ir/fold.h"
#include "jit/ir/memory.h"
#include "jit/passes/hints.h"

static const double COLD_FREQUENCY = 0.005;

struct lowering {
    struct graph *graph;
    struct job *job;
    uint32_t *values; /* by node id, plus 1 */
    const struct hints *hints;
    uint32_t monitors;       /* that the frame holds before the node that is being lowered */
    uint32_t *monitors_left; /* the same at the end of each block so far, by its index */
};

static uint32_t add(struct lowering *lowering, struct job_instruction instruction, const uint32_t *operands,
                    size_t count)
{
    return job_add(lowering->job, instruction, operands, count);
}

static uint32_t value_of(struct lowering *lowering, struct node *node)
{
    if (!node)
        return JOB_NONE;
    node = node_origin(node);
    uint32_t *value = &lowering->values[node->id];
    if (!*value) {
        if (!node_is_constant(node) && node->operation != JOB_BINDING)
            fatal("the compiler used %s %u before defining it", node_name(node), node->id);
        struct job_instruction instruction = {.operation = node->operation, .type = node->type, .index = node->index};
        instruction.number = node_is_constant(node) ? node->number : 0;
        *value = add(lowering, instruction, NULL, 0) + 1;
    }
    return *value - 1;
}

static uint32_t lower_scope(struct lowering *lowering, struct scope *scope)
{
    if (!scope)
        return JOB_NONE;
    if (!scope->lowered) {
        struct job_scope lowered = {query_binding(lowering->graph->query, BINDING_CODE, pointer_value(scope->code)),
                                    lower_scope(lowering, scope->caller), scope->caller_bci};
        arrput(lowering->job->scopes, lowered);
        scope->lowered = (uint32_t)arrlen(lowering->job->scopes);
    }
    return scope->lowered - 1;
}

/* The exit's virtual objects are the last ones in the job, in the order of its snapshots. */
struct exit {
    const struct snapshot *snapshots;
    uint32_t first_virtual;
    bool shares_states;
    uint32_t skipped_lock; /* a value, or JOB_NONE */
};

static uint32_t source_of(struct lowering *lowering, const struct exit *exit, struct node *value)
{
    uint32_t index = exit->first_virtual;
    for (const struct snapshot *snapshot = exit->snapshots; snapshot; snapshot = snapshot->next, index++)
        if (snapshot->object == node_origin(value))
            return JOB_VIRTUAL | index;
    return value_of(lowering, value);
}

static void add_entry(struct lowering *lowering, uint32_t place, uint32_t source, uint32_t memory)
{
    arrput(lowering->job->entries, ((struct job_entry){place, source, memory}));
}

static void lower_snapshot(struct lowering *lowering, const struct exit *exit, const struct snapshot *snapshot)
{
    struct job *job = lowering->job;
    const struct node *object = snapshot->object;
    struct job_virtual lowered = {
        .klass = query_binding(lowering->graph->query, BINDING_CLASS, pointer_value(object->ref.klass)),
        .length = object->operation == JOB_NEW_ARRAY ? (uint32_t)object->inputs[1]->number : 0,
        .box = object->operation == IR_BOX ? object->detail : 0,
        .first_entry = (uint32_t)arrlen(job->entries),
        .entry_count = snapshot->field_count};
    for (const struct virtual_field *field = snapshot->fields; field < snapshot->fields + snapshot->field_count;
         field++)
        add_entry(lowering, field->offset, source_of(lowering, exit, field->value), field->memory);
    arrput(job->virtuals, lowered);
}

static uint32_t lower_state(struct lowering *lowering, const struct exit *exit, struct state *state, bool innermost)
{
    struct job *job = lowering->job;
    if (!state)
        return JOB_NONE;
    if (state->lowered && exit->shares_states)
        return state->lowered - 1;
    struct job_state lowered = {.caller = lower_state(lowering, exit, state->caller, false),
                                .scope = lower_scope(lowering, state->scope),
                                .bci = state->bci,
                                .stack_slots = state->stack_slots};
    lowered.first_entry = (uint32_t)arrlen(job->entries);
    for (uint32_t slot = 0; slot < state_slot_count(state); slot++)
        if (state->slots[slot] && !node_is(node_origin(state->slots[slot]), 0))
            add_entry(lowering, slot, source_of(lowering, exit, state->slots[slot]), 0);
    if (innermost && exit->skipped_lock != JOB_NONE)
        add_entry(lowering, JOB_NONE, exit->skipped_lock, 0);
    for (const struct snapshot *snapshot = exit->snapshots; innermost && snapshot; snapshot = snapshot->next)
        for (uint32_t count = snapshot->locks; count; count--)
            add_entry(lowering, JOB_NONE, source_of(lowering, exit, snapshot->object), 0);
    lowered.entry_count = (uint32_t)arrlen(job->entries) - lowered.first_entry;
    arrput(job->states, lowered);
    if (exit->shares_states)
        state->lowered = (uint32_t)arrlen(job->states);
    return (uint32_t)arrlen(job->states) - 1;
}

static uint32_t lower_exit(struct lowering *lowering, const struct node *node)
{
    bool skips = node->flags & JOB_AFTER_SKIPPING;
    struct job_instruction skipped = {.operation = JOB_SKIPPED_LOCK, .type = JOB_INT};
    struct exit exit = {node->snapshots, (uint32_t)arrlen(lowering->job->virtuals), !node->snapshots && !skips,
                        skips ? add(lowering, skipped, NULL, 0) : JOB_NONE};
    for (const struct snapshot *snapshot = node->snapshots; snapshot; snapshot = snapshot->next)
        lower_snapshot(lowering, &exit, snapshot);
    return lower_state(lowering, &exit, node->state, true);
}

static uint32_t lower_site(struct lowering *lowering, const struct node *node)
{
    struct job_site site = {lower_scope(lowering, node->scope), node->bci, lowering->monitors};
    arrput(lowering->job->sites, site);
    return (uint32_t)arrlen(lowering->job->sites) - 1;
}

static uint32_t load_immutable(struct lowering *lowering, enum job_memory memory, struct node *base, size_t offset)
{
    struct job_instruction load = {.operation = JOB_LOAD,
                                   .type = type_of_memory(memory),
                                   .detail = memory,
                                   .flags = memory == JOB_REF32 ? 0 : JOB_RELAXED,
                                   .index = ALIAS_IMMUTABLE,
                                   .number = (int64_t)offset};
    return add(lowering, load, (uint32_t[]){value_of(lowering, base), JOB_NONE}, 2);
}

static uint32_t test_display(struct lowering *lowering, const struct node *node, const struct klass *super)
{
    uint32_t operands[] = {load_immutable(lowering, JOB_I32, node->inputs[0],
                                          offsetof(struct klass, display) + super->depth * sizeof(low_t)),
                           value_of(lowering, node->inputs[1])};
    return add(lowering, (struct job_instruction){.operation = JOB_COMPARE, .type = JOB_INT, .detail = JOB_EQ},
               operands, 2);
}

static void exit_if_thrown(struct lowering *lowering, const struct node *node)
{
    uint32_t operands[] = {
        add(lowering, (struct job_instruction){.operation = JOB_EXCEPTION, .type = JOB_REF}, NULL, 0),
        value_of(lowering, graph_null(lowering->graph))};
    struct job_instruction guard = {
        .operation = JOB_GUARD, .detail = JOB_EQ, .site = lower_exit(lowering, node), .number = EXIT_EXCEPTION};
    add(lowering, guard, operands, 2);
}

static void add_successors(uint32_t **operands, const struct node *node)
{
    struct block *const *successors = node->block->successors;
    for (uint32_t index = 0; index < (node->operation == JOB_SWITCH ? 1 : node->block->successor_count); index++)
        arrput(*operands, successors[index]->index);
    for (uint32_t index = 0; node->operation == JOB_SWITCH && index < node->index; index++) {
        arrput(*operands, (uint32_t)node->cases[index].key);
        arrput(*operands, successors[node->cases[index].successor]->index);
    }
}

/* For the operations that the job has too. */
static uint32_t lower_as_is(struct lowering *lowering, const struct node *node)
{
    struct job_instruction instruction = {.operation = node->operation,
                                          .type = node->type,
                                          .detail = node->detail,
                                          .shift = node->shift,
                                          .flags = node->flags & NODE_JOB_FLAGS,
                                          .index = node->flags & NODE_MISMATCHED ? ALIAS_ANY : node->index,
                                          .number = node->number};
    if (node->operation == IR_BOX)
        instruction = (struct job_instruction){.operation = JOB_CALL, .type = JOB_REF, .flags = instruction.flags};
    instruction.flags |= hints_for(lowering->hints, node);
    uint32_t *operands = NULL;
    for (uint32_t index = 0;
         node->operation != JOB_FENCE && node->operation != JOB_GUARD_WORD && index < node->input_count; index++) {
        uint32_t operand = value_of(lowering, node->inputs[index]);
        arrput(operands, operand);
    }
    enum job_effect effects = node_effects(node);
    if (effects & JOB_ENDS)
        add_successors(&operands, node);
    if (effects & JOB_EXITS)
        instruction.site = lower_exit(lowering, node);
    if (effects & JOB_COLLECTS)
        instruction.site = lower_site(lowering, node);
    uint32_t value = add(lowering, instruction, operands, arrlenu(operands));
    arrfree(operands);
    if (effects & JOB_THROWS && node->state)
        exit_if_thrown(lowering, node);
    return value;
}

static uint32_t lower_phi(struct lowering *lowering, const struct node *phi)
{
    uint32_t *operands = ARENA_NEW(&lowering->graph->arena, uint32_t, 2 * (size_t)phi->input_count);
    struct job_instruction instruction = {.operation = JOB_PHI, .type = phi->type, .flags = phi->flags & JOB_HIDDEN};
    return add(lowering, instruction, operands, 2 * (size_t)phi->input_count);
}

static uint32_t lower_node(struct lowering *lowering, struct node *node)
{
    const struct klass *super = node->operation == JOB_IS_SUBTYPE ? node_as_class(node->inputs[1]) : NULL;
    if (super && super->depth < DISPLAY_DEPTH)
        return test_display(lowering, node, super);
    switch (node->operation) {
    case IR_REFINE:
    case IR_ANCHOR:
    case IR_LOOP_ENTRY: return JOB_NONE;
    case JOB_PHI: return lower_phi(lowering, node);
    case IR_CLASS_OF: return load_immutable(lowering, JOB_I32, node->inputs[0], offsetof(union object_header, klass));
    case IR_LENGTH: return load_immutable(lowering, JOB_I32, node->inputs[0], ARRAY_LENGTH_OFFSET);
    case IR_MIRROR_OF: return load_immutable(lowering, JOB_REF32, node->inputs[0], offsetof(struct klass, mirror));
    default: return lower_as_is(lowering, node);
    }
}

static void lower_block(struct lowering *lowering, struct block *block)
{
    job_add_block(lowering->job, block->frequency < COLD_FREQUENCY || block->last->operation == JOB_EXIT);
    /* Monitors are balanced, so every way here agrees. The first is never a back edge. */
    lowering->monitors =
        block->index ? lowering->monitors_left[block->predecessors[0]->index] : lowering->graph->entry_monitors;
    FOR_EACH_NODE(node, block) {
        /* A constant that a successor's phi takes must be in some block. */
        if (node->operation == JOB_JUMP)
            FOR_EACH_PHI(phi, block->successors[0])
                value_of(lowering, phi->inputs[block_predecessor_index(phi->block, block)]);
        lowering->values[node->id] = lower_node(lowering, node) + 1;
        lowering->monitors += (node->operation == JOB_MONITOR_ENTER) - (node->operation == JOB_MONITOR_EXIT);
        uint32_t place = graph_note_place(lowering->graph, node->scope, node->bci);
        while (arrlen(lowering->job->places) < arrlen(lowering->job->instructions))
            arrput(lowering->job->places, place);
    }
    lowering->monitors_left[block->index] = lowering->monitors;
}

static void fill_phis(struct lowering *lowering, const struct block *block)
{
    struct job *job = lowering->job;
    FOR_EACH_PHI(phi, block) {
        uint32_t *operand = &job->operands[job->instructions[value_of(lowering, phi)].first_operand];
        for (uint32_t index = 0; index < phi->input_count; index++) {
            *operand++ = block->predecessors[index]->index;
            *operand++ = value_of(lowering, phi->inputs[index]);
        }
    }
}

/* GCC cannot join a mask to a load whose value is hidden from it. Extending the sign again is rarely needed. */
static void load_unsigned_bytes(struct graph *graph)
{
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count) {
        FOR_EACH_NODE(mask, block) {
            node_refresh(mask);
            struct node *byte = mask->operation == JOB_AND && node_is(mask->inputs[1], 255) ? mask->inputs[0] : NULL;
            if (byte && byte->operation == JOB_LOAD && byte->detail == JOB_I8) {
                struct node unsigned_load = *byte;
                unsigned_load.detail = JOB_U8;
                graph_move_before(graph, byte);
                struct node *load = graph_place(graph, &unsigned_load);
                load->range = range_of_memory(JOB_U8);
                node_replace(byte, value_as_stored(graph, load, JOB_I8));
                node_replace(mask, load);
            }
        }
    }
}

void graph_lower(struct graph *graph, struct job *job)
{
    const struct cfg *cfg = &graph->cfg;
    graph_null(graph);
    load_unsigned_bytes(graph);
    AUTO_FREE uint32_t *values = checked_calloc(graph->node_count, sizeof *values);
    struct lowering lowering = {.graph = graph, .job = job, .values = values};
    lowering.monitors_left = ARENA_NEW(&graph->arena, uint32_t, cfg->block_count);
    struct scope *root = cfg->entry->last->scope;
    while (root->caller)
        root = root->caller;
    lower_scope(&lowering, root);
    lowering.hints = hints_find(graph);
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count)
        lower_block(&lowering, block);
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count)
        fill_phis(&lowering, block);
}
