#include "jit/ir/graph.h"

#include "jit/ir/fold.h"
#include "runtime/model/intrinsics.h"

struct constant_key {
    int64_t bits;
    uint32_t type, operation;
};

struct constant_entry {
    struct constant_key key;
    struct node *value;
};

struct alias_entry {
    const struct field *key;
    uint32_t value;
};

void graph_init(struct graph *graph, struct query *query, enum job_tier tier)
{
    *graph = (struct graph){.query = query, .tier = tier};
    obstack_begin(&graph->arena, 64 * KB);
    text_stream_open(&graph->notes.stream);
    graph->cfg.arena = &graph->arena;
    graph->cfg.entry = graph->block = graph_new_block(graph, 1, 0);
}

void graph_free(struct graph *graph)
{
    hmfree(graph->constants);
    hmfree(graph->aliases);
    arrfree(graph->noted_scopes);
    free(text_stream_close(&graph->notes.stream));
    obstack_free(&graph->arena, NULL);
}

struct block *graph_new_block(struct graph *graph, double frequency, unsigned group)
{
    struct block *block = ARENA_NEW(&graph->arena, struct block, 1);
    block->frequency = frequency;
    block->group = group;
    return block;
}

void graph_move_before(struct graph *graph, struct node *node)
{
    graph->block = node->block;
    graph->cursor = node;
    graph->scope = node->scope;
    graph->bci = node->bci;
    graph->query->group = node->block->group;
}

struct node *node_new(struct graph *graph, const struct node *model)
{
    struct node *node = obstack_copy(&graph->arena, model, sizeof *model);
    if (model->input_count)
        node->inputs = obstack_copy(&graph->arena, model->inputs, (int)(model->input_count * sizeof(struct node *)));
    node->id = graph->node_count++;
    if (!node->scope) {
        node->scope = graph->scope;
        node->bci = graph->bci;
    }
    if (node_is_integer(node))
        node->range = range_of_type(node->type);
    return node;
}

void node_insert(struct block *block, struct node *before, struct node *node)
{
    node->block = block;
    node->next = before;
    node->previous = before ? before->previous : block->last;
    *(node->previous ? &node->previous->next : &block->first) = node;
    *(before ? &before->previous : &block->last) = node;
}

void node_remove(struct node *node)
{
    *(node->previous ? &node->previous->next : &node->block->first) = node->next;
    *(node->next ? &node->next->previous : &node->block->last) = node->previous;
    node->block = NULL;
}

void node_replace(struct node *node, struct node *replacement)
{
    assert(node != replacement);
    node->forward = replacement;
    node_remove(node);
}

void node_turn_into_anchor(struct node *node)
{
    node->operation = IR_ANCHOR;
    node->input_count = 0;
    node->state = NULL;
    node->snapshots = NULL;
}

static struct node *place(struct graph *graph, struct node *node)
{
    node_insert(graph->block, graph->cursor, node);
    graph->weight += node->operation == IR_REFINE || node->operation == JOB_JUMP ? 0
                     : node_effects(node) & JOB_COLLECTS                         ? 4
                     : node_effects(node) & JOB_EXITS                            ? 2
                                                                                 : 1;
    return node;
}

struct node *graph_place(struct graph *graph, const struct node *model) { return place(graph, node_new(graph, model)); }

struct node *graph_add(struct graph *graph, const struct node *model)
{
    struct node *node = node_new(graph, model);
    struct node *folded = node_fold(graph, node);
    return folded == node ? place(graph, node) : folded;
}

struct node *graph_binary(struct graph *graph, enum job_operation operation, struct node *left, struct node *right)
{
    return ADD_NODE(graph, operation, left->type, INPUTS(left, right));
}

struct node *graph_convert(struct graph *graph, enum job_type type, struct node *value)
{
    return value->type == type ? value : ADD_NODE(graph, JOB_CONVERT, type, INPUTS(value));
}

struct node *graph_load_immutable(struct graph *graph, enum job_memory memory, struct node *base, size_t offset)
{
    return ADD_NODE(graph, JOB_LOAD, type_of_memory(memory), INPUTS(base, NULL), .detail = memory,
                    .index = ALIAS_IMMUTABLE, .number = (int64_t)offset);
}

struct node *graph_new_phi(struct graph *graph, struct block *block, enum job_type type)
{
    struct node *phi = node_new(graph, &(struct node){.operation = JOB_PHI, .type = type});
    /* A loop's header gets its latch later. */
    phi->inputs = ARENA_NEW(&graph->arena, struct node *, block->predecessor_count + 1);
    phi->input_count = block->predecessor_count;
    node_insert(block, block->first, phi);
    return phi;
}

void graph_jump(struct graph *graph, struct block *target)
{
    graph_place(graph, &(struct node){.operation = JOB_JUMP});
    block_link(&graph->cfg, graph->block, target);
}

struct block *graph_split_edge(struct graph *graph, struct block *from, struct block *to, double frequency)
{
    struct block *middle = graph_new_block(graph, frequency, from->group);
    for (uint32_t index = 0; index < from->successor_count; index++)
        from->successors[index] = from->successors[index] == to ? middle : from->successors[index];
    to->predecessors[block_predecessor_index(to, from)] = middle;
    ARENA_PUSH(&graph->arena, middle->predecessors, middle->predecessor_count, from);
    ARENA_PUSH(&graph->arena, middle->successors, middle->successor_count, to);
    graph_move_before(graph, from->last);
    graph->block = middle;
    graph->cursor = NULL;
    graph->cursor = graph_place(graph, &(struct node){.operation = JOB_JUMP});
    return middle;
}

static void replace_use(struct node **use, const struct node *old, struct node *replacement)
{
    if (node_current(*use) == old)
        *use = replacement;
}

static void replace_uses(struct node *user, const struct node *old, struct node *replacement)
{
    for (uint32_t index = 0; index < user->input_count; index++)
        replace_use(&user->inputs[index], old, replacement);
    for (struct state *state = user->state; state; state = state->caller)
        for (uint32_t slot = 0; slot < state_slot_count(state); slot++)
            replace_use(&state->slots[slot], old, replacement);
    for (struct snapshot *snapshot = user->snapshots; snapshot; snapshot = snapshot->next)
        for (uint32_t index = 0; index < snapshot->field_count; index++)
            replace_use(&snapshot->fields[index].value, old, replacement);
}

void graph_replace_below(struct graph *graph, const struct block *top, const struct node *old, struct node *replacement)
{
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count) {
        if (!block_dominates(top, block))
            continue;
        FOR_EACH_NODE(node, block)
            if (node->operation != JOB_PHI)
                replace_uses(node, old, replacement);
        FOR_EACH_BLOCK(successor, block->successors, block->successor_count)
            FOR_EACH_PHI(phi, successor)
                replace_use(&phi->inputs[block_predecessor_index(successor, block)], old, replacement);
    }
}

static struct node *intern(struct graph *graph, int64_t identity, const struct node *model)
{
    struct constant_key key = {identity, model->type, model->operation};
    struct node *node = hmget(graph->constants, key);
    if (!node) {
        node = node_new(graph, model);
        hmput(graph->constants, key, node);
    }
    return node;
}

struct node *graph_constant(struct graph *graph, enum job_type type, int64_t bits)
{
    bits = type == JOB_INT ? (int32_t)bits : type == JOB_FLOAT ? (uint32_t)bits : bits;
    struct node *node = intern(graph, bits, &(struct node){.operation = JOB_CONSTANT, .type = type, .number = bits});
    if (node_is_integer(node))
        node->range = (struct range){bits, bits};
    return node;
}

static struct node *bound(struct graph *graph, enum job_type type, uint32_t binding)
{
    uint8_t kind = graph->query->binding_kinds[binding];
    struct node *node = intern(graph, binding,
                               &(struct node){.operation = JOB_BINDING,
                                              .type = type,
                                              .detail = kind,
                                              .index = binding,
                                              .number = graph->query->bindings[binding].value.j});
    if (kind == BINDING_OBJECT) {
        node->ref.non_null = true;
        node->flags |= NODE_PREEXISTS;
    } else if (kind != BINDING_NUMBER) {
        node->range.low = 1;
    }
    return node;
}

struct node *graph_class(struct graph *graph, const struct klass *klass)
{
    return bound(graph, JOB_INT, query_binding(graph->query, BINDING_CLASS, pointer_value(klass)));
}

struct node *graph_method(struct graph *graph, const struct method *method)
{
    return bound(graph, JOB_INT, query_binding(graph->query, BINDING_METHOD, pointer_value(method)));
}

struct node *graph_object(struct graph *graph, ref_t object)
{
    if (!object)
        return graph_null(graph);
    return bound(graph, JOB_REF, query_binding(graph->query, BINDING_OBJECT, (union value){.bits = object}));
}

struct node *graph_queried(struct graph *graph, char type, struct queried_constant constant)
{
    if (constant.binding == BINDING_NONE)
        return graph_constant(graph, type_of_letter(type), constant.value.j);
    return bound(graph, type_of_letter(type), constant.binding);
}

uint32_t graph_field_alias(struct graph *graph, const struct field *field)
{
    uint32_t alias = hmget(graph->aliases, field);
    if (!alias) {
        alias = ALIAS_FIRST_FIELD + (uint32_t)hmlen(graph->aliases);
        hmput(graph->aliases, field, alias);
    }
    return alias;
}

void node_refresh(struct node *node)
{
    for (uint32_t index = 0; index < node->input_count; index++)
        node->inputs[index] = node_current(node->inputs[index]);
    node->guard = node_current(node->guard);
}

struct klass *node_as_class(const struct node *node)
{
    return node->operation == JOB_BINDING && node->detail == BINDING_CLASS ? low_address((low_t)node->number) : NULL;
}

const struct method *node_as_method(const struct node *node)
{
    return node->operation == JOB_BINDING && node->detail == BINDING_METHOD ? low_address((low_t)node->number) : NULL;
}

ref_t node_as_object(struct node *node)
{
    node = node_origin(node);
    return node->operation == JOB_BINDING && node->type == JOB_REF ? (ref_t)node->number : 0;
}

enum job_effect node_effects(const struct node *node)
{
    if (node->operation == IR_BOX)
        return JOB_COLLECTS | JOB_THROWS;
    return node->operation < JOB_OPERATION_COUNT ? job_effects(node->operation) : JOB_PURE;
}

bool node_is_pure(const struct node *node)
{
    switch (node->operation) {
    case JOB_THREAD:
    case JOB_IS_SUBTYPE:
    case IR_REFINE:
    case IR_CLASS_OF:
    case IR_LENGTH:
    case IR_MIRROR_OF: return true;
    case JOB_LOAD: return node->index == ALIAS_IMMUTABLE;
    case JOB_CALL_LEAF: return intrinsic_effect(node->index) == INTRINSIC_PURE;
    default: return node->operation >= JOB_ADD && node->operation <= JOB_SELECT;
    }
}

const char *node_name(const struct node *node)
{
#define AS_NAME(name) #name,
    static const char *const names[] = {IR_OPERATIONS(AS_NAME)};
#undef AS_NAME
    return node->operation < JOB_OPERATION_COUNT ? job_operation_name(node->operation)
                                                 : names[node->operation - JOB_OPERATION_COUNT];
}

void node_visit_state(struct node *node, uint32_t round, void (*visit)(struct node *value, void *context),
                      void *context)
{
    for (struct state *state = node->state; state && state->visit != round; state = state->caller) {
        state->visit = round;
        for (uint32_t slot = 0; slot < state_slot_count(state); slot++)
            if (state->slots[slot])
                visit(state->slots[slot] = node_origin(state->slots[slot]), context);
    }
    for (struct snapshot *snapshot = node->snapshots; snapshot; snapshot = snapshot->next) {
        if (snapshot->locks)
            visit(snapshot->object, context);
        for (struct virtual_field *field = snapshot->fields; field < snapshot->fields + snapshot->field_count; field++)
            visit(field->value = node_origin(field->value), context);
    }
}

enum job_type type_of_letter(char letter)
{
    return letter == 'V' ? JOB_VOID : type_of_memory(memory_of_letter(letter));
}

enum job_memory memory_of_letter(char letter)
{
    switch (letter) {
    case 'Z': return JOB_U8;
    case 'B': return JOB_I8;
    case 'C': return JOB_U16;
    case 'S': return JOB_I16;
    case 'I': return JOB_I32;
    case 'J': return JOB_I64;
    case 'F': return JOB_F32;
    case 'D': return JOB_F64;
    default: return JOB_REF32;
    }
}

enum job_type type_of_memory(enum job_memory memory)
{
    return memory <= JOB_I32 ? JOB_INT : (enum job_type)(memory - JOB_I64 + JOB_LONG);
}

unsigned memory_shift(enum job_memory memory)
{
    return memory <= JOB_U8 ? 0 : memory <= JOB_U16 ? 1 : memory == JOB_I64 || memory == JOB_F64 ? 3 : 2;
}
