/* An object that flows into a phi escapes, as far as escape.c can tell. But if every input of a phi is an object of one
 * class that nothing else will ever look at, the phi can be a new object whose fields are phis, and then none of them
 * need be allocated. This is what a loop does that replaces an immutable value, or a box, in each iteration. */
#include "jit/passes/passes.h"

#include "jit/ir/fold.h"
#include "jit/passes/counted.h"

/* A merged object may escape at most this often for each time that it is merged. */
static const double MAX_ESCAPE_SHARE = 0.3;
enum { MAX_VALUES = 200, MAX_PEELED_NODES = 250, MAX_WEIGHT_TO_PEEL = 1300 };
enum { USED = 1, ESCAPES = 2 };

/* An allocation, or a phi of references. */
struct owner {
    struct node *node;
    struct node *model; /* an allocation like those that it gives; NULL for a phi that cannot be replaced */
    uint8_t *uses;      /* by block */
    double escape_frequency;
};

struct merger {
    struct graph *graph;
    uint32_t round;
    struct owner **owners;
    struct node **stores; /* into any of them */
    uint32_t count, store_count;
    bool *protected; /* by block: a handler or a lock may be in force */
    struct block *block;
};

static struct owner *owner_of(const struct merger *merger, struct node *value)
{
    value = value ? node_origin(value) : NULL;
    return value && value->visit == merger->round ? value->scratch : NULL;
}

static bool can_be_merged(const struct node *node)
{
    return node->operation == IR_BOX || (node->operation == JOB_NEW && node_can_be_virtual(node));
}

static void find_owners(struct merger *merger)
{
    struct graph *graph = merger->graph;
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count) {
        FOR_EACH_NODE(node, block) {
            merger->protected[block->index] |= node->flags & NODE_PROTECTED || node->operation == JOB_MONITOR_ENTER;
            const struct owner *first = node->operation == JOB_PHI ? owner_of(merger, node->inputs[0]) : NULL;
            if ((!can_be_merged(node) && !first) || merger->count == MAX_VALUES)
                continue;
            struct owner *owner = ARENA_NEW(&graph->arena, struct owner, 1);
            *owner = (struct owner){node, first ? first->model : node,
                                    ARENA_NEW(&graph->arena, uint8_t, graph->cfg.block_count), 0};
            node->visit = merger->round;
            node->scratch = owner;
            ARENA_PUSH(&graph->arena, merger->owners, merger->count, owner);
        }
    }
}

static bool keeps_to_itself(const struct node *user, uint32_t position)
{
    switch (user->operation) {
    case JOB_LOAD:
    case JOB_STORE: return position == 0 && !user->inputs[1] && user->index >= ALIAS_FIRST_FIELD;
    case JOB_GUARD:
    case JOB_BRANCH: return node_is(user->inputs[1], 0);
    case JOB_FENCE:
    case IR_REFINE:
    case IR_CLASS_OF: return true;
    default: return false;
    }
}

static void note_state_use(struct node *value, void *context)
{
    const struct merger *merger = context;
    struct owner *owner = owner_of(merger, value);
    if (owner)
        owner->uses[merger->block->index] |= USED;
}

static void note_uses(struct merger *merger, struct node *user)
{
    for (uint32_t position = 0; position < user->input_count; position++) {
        struct owner *owner = owner_of(merger, user->inputs[position]);
        if (!owner)
            continue;
        const struct block *block = user->operation == JOB_PHI ? user->block->predecessors[position] : user->block;
        bool escapes = user->operation == JOB_PHI ? !owner_of(merger, user) : !keeps_to_itself(user, position);
        owner->uses[block->index] |= escapes ? USED | ESCAPES : USED;
        owner->escape_frequency += escapes ? block->frequency : 0;
        if (user->operation == JOB_STORE && !escapes)
            ARENA_PUSH(&merger->graph->arena, merger->stores, merger->store_count, user);
    }
    merger->block = user->block;
    node_visit_state(user, ++merger->graph->visit, note_state_use, merger);
}

/* Sets the visit of each block from which one of the pending ones is reached without a new value being defined. */
static uint32_t flood_back(struct cfg *cfg, const struct owner *owner, struct block **pending)
{
    uint32_t visit = ++cfg->visit;
    while (arrlen(pending)) {
        struct block *block = arrpop(pending);
        if (block->visit == visit)
            continue;
        block->visit = visit;
        FOR_EACH_BLOCK(from, block->predecessors, block == owner->node->block ? 0 : block->predecessor_count)
            arrput(pending, from);
    }
    arrfree(pending);
    return visit;
}

/* Whether the object has not escaped by the end of from, and is dead once it is handed to a phi of merge. */
static bool is_handed_over(const struct merger *merger, const struct owner *owner, struct block *from,
                           const struct block *merge)
{
    struct cfg *cfg = &merger->graph->cfg;
    struct block **pending = NULL, **users = NULL;
    arrput(pending, from);
    uint32_t visit = flood_back(cfg, owner, pending);
    bool clean = true;
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count) {
        clean &= block->visit != visit || !(owner->uses[block->index] & ESCAPES || merger->protected[block->index]);
        if (owner->uses[block->index])
            arrput(users, block);
    }
    visit = flood_back(cfg, owner, users);
    return clean && (merge->visit != visit || merge == owner->node->block);
}

static bool can_replace(const struct merger *merger, const struct owner *merged)
{
    const struct node *phi = merged->node;
    if (merged->escape_frequency > phi->block->frequency * MAX_ESCAPE_SHARE)
        return false;
    for (uint32_t position = 0; position < phi->input_count; position++) {
        const struct owner *input = owner_of(merger, phi->inputs[position]);
        if (!input || !input->model || input->model->operation != merged->model->operation ||
            input->model->ref.klass != merged->model->ref.klass ||
            !is_handed_over(merger, input, phi->block->predecessors[position], phi->block))
            return false;
        FOR_EACH_PHI(other, phi->block)
            if (other != phi && owner_of(merger, other->inputs[position]) == input)
                return false;
    }
    return true;
}

/* A phi of what the access would read from each input. */
static struct node *merge_field(struct graph *graph, const struct node *phi, const struct node *access)
{
    struct node *merged = graph_new_phi(graph, phi->block, type_of_memory(access->detail));
    for (uint32_t position = 0; position < phi->input_count; position++) {
        graph_move_before(graph, phi->block->predecessors[position]->last);
        merged->inputs[position] = ADD_NODE(graph, JOB_LOAD, merged->type, INPUTS(phi->inputs[position], NULL),
                                            .detail = access->detail, .index = access->index, .number = access->number);
    }
    return merged;
}

/* The allocation like those that the store goes into, or NULL. A phi's class need not be known yet, so a path that is
 * never taken may store a field of another class in it. */
static struct node *model_with_field(const struct merger *merger, const struct node *store)
{
    struct graph *graph = merger->graph;
    struct node *model = owner_of(merger, store->inputs[0])->model;
    if (!model || model->operation != JOB_NEW)
        return NULL;
    const struct field *field = query_field_at(graph->query, model->ref.klass, (uint32_t)store->number);
    return field && graph_field_alias(graph, field) == store->index ? model : NULL;
}

static bool is_first_store(const struct merger *merger, uint32_t index, const struct klass *klass)
{
    for (uint32_t at = 0; at <= index; at++) {
        const struct node *model = merger->stores[at]->scratch;
        if (model && model->ref.klass == klass && merger->stores[at]->index == merger->stores[index]->index)
            return at == index;
    }
    return false;
}

static void replace_phi(const struct merger *merger, const struct owner *owner)
{
    struct graph *graph = merger->graph;
    struct node *phi = owner->node, *start = block_after_phis(phi->block), model = *owner->model;
    model.visit = 0;
    if (model.operation == IR_BOX) {
        struct node value = {.detail = memory_of_letter((char)model.detail), .number = model.number};
        model.inputs = (struct node *[]){owner->model->inputs[0], merge_field(graph, phi, &value)};
        graph_move_before(graph, start);
        node_replace(phi, graph_place(graph, &model));
        return;
    }
    graph_move_before(graph, start);
    struct node *object = graph_place(graph, &model);
    for (uint32_t index = 0; index < merger->store_count; index++) {
        if (!is_first_store(merger, index, model.ref.klass))
            continue;
        const struct node *store = merger->stores[index];
        struct node *value = merge_field(graph, phi, store);
        graph_move_before(graph, object->next);
        ADD_NODE(graph, JOB_STORE, JOB_VOID, INPUTS(object, NULL, value), .detail = store->detail,
                 .index = store->index, .number = store->number, .flags = value->type == JOB_REF ? JOB_CARD_MARK : 0);
        ADD_NODE(graph, JOB_FENCE, JOB_VOID, INPUTS(object), .flags = NODE_STORES_ONLY);
    }
    node_replace(phi, object);
}

static bool is_replaceable_phi(const struct owner *owner) { return owner->node->operation == JOB_PHI && owner->model; }

/* What flows into a phi that stays has escaped there. */
static void give_up(const struct merger *merger, struct owner *owner)
{
    owner->model = NULL;
    for (uint32_t position = 0; position < owner->node->input_count; position++) {
        struct owner *input = owner_of(merger, owner->node->inputs[position]);
        const struct block *from = owner->node->block->predecessors[position];
        if (input) {
            input->uses[from->index] |= ESCAPES;
            input->escape_frequency += from->frequency;
        }
    }
}

bool graph_merge_objects(struct graph *graph)
{
    struct merger merger = {.graph = graph, .round = ++graph->visit};
    merger.protected = ARENA_NEW(&graph->arena, bool, graph->cfg.block_count);
    find_owners(&merger);
    bool any = false;
    for (uint32_t index = 0; index < merger.count; index++)
        any |= is_replaceable_phi(merger.owners[index]);
    FOR_EACH_BLOCK(block, graph->cfg.order, any ? graph->cfg.block_count : 0)
        FOR_EACH_NODE(node, block)
            note_uses(&merger, node);
    for (bool changed = any; changed;) {
        changed = false;
        for (uint32_t index = 0; index < merger.count; index++) {
            if (is_replaceable_phi(merger.owners[index]) && !can_replace(&merger, merger.owners[index])) {
                give_up(&merger, merger.owners[index]);
                changed = true;
            }
        }
    }
    for (uint32_t index = 0; index < merger.store_count; index++)
        merger.stores[index]->scratch = model_with_field(&merger, merger.stores[index]);
    any = false;
    for (uint32_t index = 0; index < merger.count; index++) {
        if (is_replaceable_phi(merger.owners[index])) {
            replace_phi(&merger, merger.owners[index]);
            any = true;
        }
    }
    return any;
}

/* Whether the loop only reads the objects that it carries in the phi, and makes the next one itself. */
static bool replaces_object(const struct loop *loop, const struct node *phi)
{
    const struct node *next = phi->type == JOB_REF ? node_origin(phi->inputs[1]) : NULL;
    if (!next || !can_be_merged(next) || !loop_contains(loop, next->block))
        return false;
    unsigned node_count = 0;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        FOR_EACH_NODE(user, block) {
            node_count++;
            for (uint32_t position = 0; user != phi && position < user->input_count; position++) {
                const struct node *input = user->inputs[position] ? node_origin(user->inputs[position]) : NULL;
                if ((input == phi || input == next) && !keeps_to_itself(user, position))
                    return false;
            }
        }
    }
    return node_count <= MAX_PEELED_NODES;
}

uint64_t *graph_find_loops_to_peel(const struct graph *graph)
{
    uint64_t *sites = NULL;
    for (uint32_t index = 0; index < graph->cfg.loop_count && graph->weight <= MAX_WEIGHT_TO_PEEL; index++) {
        const struct loop *loop = graph->cfg.loops[index];
        if (loop->header->frequency * MAX_ESCAPE_SHARE < loop_preheader(loop)->frequency)
            continue;
        FOR_EACH_PHI(phi, loop->header)
            if (replaces_object(loop, phi))
                arrput(sites, site_key(loop_entry(loop)->scope, loop_entry(loop)->bci));
    }
    return sites;
}
