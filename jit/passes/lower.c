/* From the graph to the job, which has the same shape without pointers, types or the IR's own operations. */
#include "jit/passes/passes.h"

#include "jit/passes/counted.h"

static const double COLD_FREQUENCY = 0.005;

struct uses {
    uint32_t reads; /* at most, in the code that GCC writes */
    bool copies;    /* its bits may be seen as they are */
};

struct lowering {
    struct graph *graph;
    struct job *job;
    uint32_t *values;        /* by node id, plus 1 */
    uint32_t steering_round; /* the visit of nodes that decide an address or a jump */
    struct uses *uses;       /* by node id */
    bool *stays_scalar;      /* by the index of a loop's header: whether it has a check or a call */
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

/* When GCC runs out of registers, it loads a value again from where it came, so that two uses may disagree. That cannot
 * happen to one that was widened. */
static bool may_be_reloaded(const struct lowering *lowering, const struct node *load)
{
    bool is_whole = node_is_floating(load) || load->detail == JOB_I32 || load->detail == JOB_I64;
    return is_whole && lowering->uses[load->id].reads > 1;
}

static bool may_be_vectorised(const struct lowering *lowering, const struct node *load)
{
    const struct loop *loop = load->block->loop;
    return alias_is_array(load->index) && loop && !loop->has_inner && !lowering->stays_scalar[loop->header->index];
}

/* A load without these is hidden from GCC. */
static uint16_t hints_for_load(const struct lowering *lowering, const struct node *load)
{
    if (load->type == JOB_REF || load->flags & JOB_VOLATILE)
        return 0;
    if (load->index == ALIAS_IMMUTABLE)
        return JOB_RELAXED;
    if (!node_is_floating(load) && (!alias_is_array(load->index) || load->visit == lowering->steering_round))
        return 0;
    if (!may_be_reloaded(lowering, load))
        return JOB_RELAXED;
    if (!may_be_vectorised(lowering, load))
        return 0;
    return JOB_RELAXED | JOB_READ_ONCE | (node_is_floating(load) && !lowering->uses[load->id].copies ? JOB_QUIETED : 0);
}

static bool has_stepped_index(const struct node *access)
{
    struct node *index = access->inputs[1];
    return index && access->block->loop && (index->operation <= JOB_MUL || index->operation == JOB_SHL) &&
           loop_variation(access->block->loop, index) == VARIES_BY_STEPS;
}

/* The flags that give GCC more freedom. */
static uint16_t hints_for(const struct lowering *lowering, const struct node *node)
{
    uint16_t hints = node->operation == JOB_LOAD ? hints_for_load(lowering, node) : 0;
    if (node->operation >= JOB_LOAD && node->operation <= JOB_STORE_IF && has_stepped_index(node))
        hints |= JOB_STEPPED;
    if (node->operation >= JOB_ADD && node->operation <= JOB_MUL && node_is_integer(node) &&
        !range_within(range_of_type(node->type), range_compute(node)))
        hints |= JOB_NO_OVERFLOW;
    return hints;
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
    instruction.flags |= hints_for(lowering, node);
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

static void mark_steering(struct node ***pending, struct node *node, uint32_t round)
{
    node = node_current(node);
    if (node && node->type != JOB_REF && node->visit != round) {
        node->visit = round;
        arrput(*pending, node);
    }
}

/* GCC may load a relaxed value twice, which under a race could defeat the check of such a value. */
static void find_steering_values(struct lowering *lowering)
{
    const struct cfg *cfg = &lowering->graph->cfg;
    uint32_t round = lowering->steering_round = ++lowering->graph->visit;
    struct node **pending = NULL;
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count) {
        FOR_EACH_NODE(node, block) {
            bool is_access = node->operation >= JOB_LOAD && node->operation <= JOB_FETCH_ADD;
            bool divides =
                node_is_integer(node) && (node->operation == JOB_DIV || node->operation == JOB_REM ||
                                          node->operation == JOB_UNSIGNED_DIV || node->operation == JOB_UNSIGNED_REM);
            if (is_access || divides || node->operation == JOB_NEW_ARRAY)
                mark_steering(&pending, node->inputs[1], round);
            bool is_step = node->operation == JOB_CALL_LEAF && node->detail;
            for (uint32_t index = 0; (is_step || node->operation == JOB_SWITCH) && index < node->input_count; index++)
                mark_steering(&pending, node->inputs[index], round);
        }
    }
    while (arrlen(pending)) {
        const struct node *node = arrpop(pending);
        for (uint32_t index = 0; index < node->input_count; index++)
            mark_steering(&pending, node->inputs[index], round);
    }
    arrfree(pending);
}

/* Other arithmetic may be written with two reads of an operand, or hand it on as it is. */
static bool reads_once(const struct node *node)
{
    switch (node->operation) {
    case JOB_ADD ... JOB_MUL:
    case JOB_NEG ... JOB_USHR:
    case JOB_SQRT:
    case JOB_FMA:
    case JOB_NARROW:
    case JOB_COMPARE: return true;
    case JOB_DIV: return node_is_floating(node);
    case JOB_CONVERT: return node_is_floating(node) || !node_is_floating(node->inputs[0]);
    default: return node->operation < JOB_ADD || node->operation > JOB_SELECT;
    }
}

static bool only_computes(const struct node *node)
{
    return (node->operation >= JOB_ADD && node->operation <= JOB_DIV) || node->operation == JOB_SQRT ||
           node->operation == JOB_FMA || node->operation == JOB_CONVERT || node->operation == JOB_COMPARE ||
           node->operation == JOB_BRANCH;
}

static void note_uses(struct lowering *lowering, const struct node *node)
{
    for (uint32_t index = 0; index < node->input_count; index++) {
        if (!node->inputs[index])
            continue;
        struct uses *uses = &lowering->uses[node_origin(node->inputs[index])->id];
        uses->reads += reads_once(node) ? 1 : 2;
        uses->copies |= !only_computes(node);
    }
    if (node->block->loop && node_effects(node) & (JOB_EXITS | JOB_COLLECTS))
        lowering->stays_scalar[node->block->loop->header->index] = true;
}

static void find_uses(struct lowering *lowering)
{
    struct graph *graph = lowering->graph;
    lowering->uses = ARENA_NEW(&graph->arena, struct uses, graph->node_count);
    lowering->stays_scalar = ARENA_NEW(&graph->arena, bool, graph->cfg.block_count);
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count)
        FOR_EACH_NODE(node, block)
            note_uses(lowering, node);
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
    find_steering_values(&lowering);
    find_uses(&lowering);
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count)
        lower_block(&lowering, block);
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count)
        fill_phis(&lowering, block);
}
