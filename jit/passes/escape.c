/* Partial escape analysis. An allocation is put off until its object escapes; until then its fields are SSA values, its
 * locks are counted, and an exit gets a snapshot from which to build it. Objects that are stored only in each other, in
 * fields that nothing loads, stay virtual together. Any other store is an escape, so such nesting takes a round a
 * level.
 *
 * An object must reach each of its uses either unallocated on every path, or as one and the same copy. */
#include "jit/passes/passes.h"

#include "jit/ir/fold.h"
#include "jit/ir/memory.h"
#include "jit/passes/counted.h"

enum { MAX_CANDIDATES = 160, MAX_ELEMENTS = 16, MAX_FIELDS = 40, MAX_COPIES = 3 };
/* Several copies of an allocation must together run at most this often, for each run of the original. */
static const double MAX_COPY_SHARE = 0.8;

enum presence { ABSENT, VIRTUAL, REAL, MIXED };

/* One object in one block. */
struct stage {
    struct node *escape; /* the first node before which it must exist */
    bool used;
    uint8_t entering, leaving;   /* enum presence */
    const struct block *made_in; /* where it became real, if it leaves so */
    /* At the block's end or, while the block is rewritten, at the current node. */
    struct node *copy;
    struct node **values, **phis;
    uint32_t locks;
    bool fenced;
};

struct candidate {
    struct node *object;
    struct block *home;
    struct stage *stages; /* by block */
    struct node **fields; /* an access of each */
    uint32_t field_count;
    uint64_t busy_fields;    /* a bit for each that is loaded, kept alive, or needs a phi */
    uint64_t holding_fields; /* for each that holds another virtual object */
    bool escapes, locked, rejected;
};

/* A store of one candidate in another. */
struct nesting {
    struct candidate *holder, *held; /* NULL once the store has turned out to be an escape */
    struct node *store;
};

struct analysis {
    struct graph *graph;
    uint32_t round;
    struct candidate **candidates;
    struct nesting *nestings;
    uint32_t count, nesting_count;
};

static struct candidate *candidate_of(const struct analysis *analysis, struct node *value)
{
    value = value ? node_origin(value) : NULL;
    struct candidate *candidate = value && value->visit == analysis->round ? value->scratch : NULL;
    return candidate && !candidate->rejected ? candidate : NULL;
}

bool node_can_be_virtual(const struct node *node)
{
    if (node->operation == JOB_NEW_ARRAY)
        return node->ref.exact && node_is_constant(node->inputs[1]) &&
               range_within(node->inputs[1]->range, (struct range){0, MAX_ELEMENTS});
    return node->operation == IR_BOX ||
           (node->operation == JOB_NEW && node->ref.klass->kind == KIND_INSTANCE && !node->ref.klass->has_finalizer);
}

static int find_field(const struct candidate *candidate, const struct node *access)
{
    for (uint32_t index = 0; index < candidate->field_count; index++)
        if (candidate->fields[index]->number == access->number)
            return (int)index;
    return -1;
}

bool node_accesses_own_field(const struct node *access, const struct node *object)
{
    if (object->operation == IR_BOX || access->inputs[1] || access->flags & NODE_MISMATCHED)
        return false;
    if (object->operation == JOB_NEW)
        return access->index >= ALIAS_FIRST_FIELD && access->number < object->number;
    int64_t offset = access->number - ARRAY_DATA_OFFSET;
    return access->index >= ALIAS_FIRST_ARRAY && access->index < ALIAS_FIRST_FIELD &&
           memory_shift(access->detail) == object->shift && offset >= 0 && offset % (1 << object->shift) == 0 &&
           offset >> object->shift < object->inputs[1]->number;
}

/* Whether the node can do without the object that is this input. */
static bool works_on_virtual(const struct candidate *candidate, const struct node *node, uint32_t position)
{
    switch (node->operation) {
    case JOB_LOAD:
    case JOB_STORE: return position == 0 && node_accesses_own_field(node, candidate->object);
    case JOB_COMPARE:
    case JOB_SELECT:
    case JOB_GUARD:
    case JOB_BRANCH:
        return position < 2 && candidate->object->operation != IR_BOX &&
               node_origin(node->inputs[0]) != node_origin(node->inputs[1]);
    case JOB_MONITOR_ENTER:
    case JOB_MONITOR_EXIT: return !(node->flags & NODE_ENCLOSES) && candidate->object->operation != IR_BOX;
    case JOB_FENCE:
    case JOB_KEEP_ALIVE:
    case IR_REFINE: return true;
    default: return false;
    }
}

static bool precedes(const struct node *node, const struct node *other)
{
    while (node && node != other)
        node = node->next;
    return node != NULL;
}

/* An object that escapes inside a loop is made in front of it. */
static void note_escape(struct candidate *candidate, struct node *node)
{
    candidate->escapes = true;
    for (const struct loop *loop = node->block->loop; loop && !loop_contains(loop, candidate->home);
         loop = loop->parent)
        node = loop_preheader(loop)->last;
    struct stage *stage = &candidate->stages[node->block->index];
    stage->used = true;
    if (!stage->escape || precedes(node, stage->escape))
        stage->escape = node;
}

/* Whether a path that has passed the store meets one that has not, while the object is still the same. */
static bool needs_phi(const struct cfg *cfg, const struct candidate *candidate, const struct node *store)
{
    const struct block *top = store->block, *home = candidate->home;
    FOR_EACH_BLOCK(block, cfg->order + top->index, top == home ? 0 : cfg->block_count - top->index)
        FOR_EACH_BLOCK(to, block->successors, block_dominates(top, block) ? block->successor_count : 0)
            if (to != home && block_dominates(home, to) && (to == top || !block_dominates(top, to)))
                return true;
    return false;
}

static void note_access(const struct analysis *analysis, struct candidate *candidate, struct node *access)
{
    int field = find_field(candidate, access);
    if (field < 0) {
        field = (int)candidate->field_count;
        ARENA_PUSH(&analysis->graph->arena, candidate->fields, candidate->field_count, access);
    }
    candidate->rejected = candidate->field_count > MAX_FIELDS || candidate->fields[field]->index != access->index;
    if (access->detail == JOB_REF32 &&
        (access->operation == JOB_LOAD || needs_phi(&analysis->graph->cfg, candidate, access)))
        candidate->busy_fields |= 1ULL << field;
}

static void note_use(struct analysis *analysis, struct candidate *candidate, struct node *node, uint32_t position)
{
    if (node->operation == JOB_PHI) {
        note_escape(candidate, node->block->predecessors[position]->last);
        return;
    }
    candidate->stages[node->block->index].used = true;
    candidate->locked |= node->operation == JOB_MONITOR_ENTER || node->operation == JOB_MONITOR_EXIT;
    if (node->operation == JOB_KEEP_ALIVE)
        candidate->busy_fields = UINT64_MAX;
    struct candidate *holder =
        node->operation == JOB_STORE && position == 2 ? candidate_of(analysis, node->inputs[0]) : NULL;
    if (holder)
        ARENA_PUSH(&analysis->graph->arena, analysis->nestings, analysis->nesting_count,
                   ((struct nesting){holder, candidate, node}));
    else if (!works_on_virtual(candidate, node, position))
        note_escape(candidate, node);
    else if (node->operation == JOB_LOAD || node->operation == JOB_STORE)
        note_access(analysis, candidate, node);
}

static bool stays_virtual(const struct candidate *candidate) { return !candidate->escapes && !candidate->rejected; }

static uint64_t field_bit(const struct nesting *nesting) { return 1ULL << find_field(nesting->holder, nesting->store); }

static void settle_nestings(const struct analysis *analysis)
{
    struct nesting *end = analysis->nestings + analysis->nesting_count;
    for (bool changed = true; changed;) {
        changed = false;
        for (struct nesting *at = analysis->nestings; at < end; at++) {
            if (!at->held ||
                (stays_virtual(at->holder) && stays_virtual(at->held) && !(at->holder->busy_fields & field_bit(at))))
                continue;
            note_escape(at->held, at->store);
            *at = (struct nesting){0};
            changed = true;
        }
    }
    for (const struct nesting *at = analysis->nestings; at < end; at++)
        if (at->held)
            at->holder->holding_fields |= field_bit(at);
}

struct exit_visit {
    struct analysis *analysis;
    struct node *exit;
};

static void note_state_use(struct node *value, void *context)
{
    const struct exit_visit *visit = context;
    struct candidate *candidate = candidate_of(visit->analysis, value);
    if (candidate)
        candidate->stages[visit->exit->block->index].used = true;
}

static void find_uses(struct analysis *analysis)
{
    struct graph *graph = analysis->graph;
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count) {
        FOR_EACH_NODE(node, block) {
            for (uint32_t position = 0; position < node->input_count; position++) {
                struct candidate *candidate = candidate_of(analysis, node->inputs[position]);
                if (candidate)
                    note_use(analysis, candidate, node, position);
            }
            node_visit_state(node, ++graph->visit, note_state_use, &(struct exit_visit){analysis, node});
        }
    }
}

static void find_candidates(struct analysis *analysis)
{
    struct graph *graph = analysis->graph;
    FOR_EACH_BLOCK(block, graph->cfg.order, graph->cfg.block_count) {
        FOR_EACH_NODE(node, block) {
            if (!node_can_be_virtual(node) || analysis->count == MAX_CANDIDATES)
                continue;
            struct candidate *candidate = ARENA_NEW(&graph->arena, struct candidate, 1);
            *candidate = (struct candidate){.object = node, .home = block};
            candidate->stages = ARENA_NEW(&graph->arena, struct stage, graph->cfg.block_count);
            node->visit = analysis->round;
            node->scratch = candidate;
            ARENA_PUSH(&graph->arena, analysis->candidates, analysis->count, candidate);
        }
    }
}

/* An OutOfMemoryError must find the handlers and the locks of the place where the allocation was written. */
static bool stops_allocation(const struct node *object, const struct node *node)
{
    if (node->operation == JOB_MONITOR_ENTER || node->operation == JOB_MONITOR_EXIT ||
        node->operation == JOB_SET_EXCEPTION)
        return true;
    if (!(object->flags & NODE_PROTECTED))
        return node->flags & NODE_PROTECTED || node->operation == JOB_EXCEPTION;
    if (node->operation == JOB_STORE)
        return node_origin(node->inputs[0]) != object;
    return !node_is_pure(node) && node->operation != JOB_LOAD && node->operation != JOB_GUARD &&
           node->operation != IR_ANCHOR && node->operation != JOB_FENCE;
}

/* A structure that is built by recursion is read parent first, which is far faster if it lies in that order. */
static bool builds_child(const struct candidate *candidate, const struct node *node)
{
    if (node->operation != JOB_CALL || node->type != JOB_REF ||
        node->inputs[0]->number != low_from(candidate->object->scope->code->method))
        return false;
    for (uint32_t index = 0; index < candidate->field_count; index++)
        if (candidate->fields[index]->detail == JOB_REF32)
            return true;
    return false;
}

static struct node *first_stop(const struct candidate *candidate, const struct block *block)
{
    const struct node *escape = candidate->stages[block->index].escape;
    struct node *node = block == candidate->home ? candidate->object->next : block->first;
    while (node && node != escape && !stops_allocation(candidate->object, node) && !builds_child(candidate, node))
        node = node->next;
    return node;
}

static void meet_predecessors(struct candidate *candidate, const struct block *block, struct stage *stage)
{
    const struct stage *first = &candidate->stages[block->predecessors[0]->index];
    stage->entering = first->leaving;
    stage->made_in = first->made_in;
    FOR_EACH_BLOCK(from, block->predecessors, block_is_header(block) ? 1 : block->predecessor_count) {
        const struct stage *other = &candidate->stages[from->index];
        if (other->leaving != first->leaving || other->made_in != first->made_in)
            stage->entering = MIXED;
    }
}

/* Works out where the object is virtual, and returns whether that is possible and worth it. */
static bool plan(const struct cfg *cfg, struct candidate *candidate)
{
    struct block *home = candidate->home;
    unsigned copies = 0;
    double copy_frequency = 0;
    FOR_EACH_BLOCK(block, cfg->order + home->index, cfg->block_count - home->index) {
        struct stage *stage = &candidate->stages[block->index];
        if (!block_dominates(home, block))
            continue;
        stage->made_in = NULL;
        if (block != home)
            meet_predecessors(candidate, block, stage);
        stage->leaving = block == home ? VIRTUAL : stage->entering;
        if (stage->leaving == MIXED && stage->used)
            return false;
        if (stage->leaving != VIRTUAL || !candidate->escapes)
            continue;
        stage->escape = first_stop(candidate, block);
        if (!stage->escape)
            continue;
        if (block->loop && !loop_contains(block->loop, home))
            return false;
        stage->leaving = REAL;
        stage->made_in = block;
        copies++;
        copy_frequency += block->frequency;
    }
    return copies <= 1 || (copies <= MAX_COPIES && copy_frequency <= home->frequency * MAX_COPY_SHARE);
}

/* Whether putting it off within its block brings it nearer to a store that initialises it. */
static bool gains_in_own_block(const struct candidate *candidate)
{
    bool apart = false;
    for (const struct node *node = candidate->object->next; node != candidate->stages[candidate->home->index].escape;
         node = node->next) {
        bool on_object = node->input_count && node->inputs[0] && node_origin(node->inputs[0]) == candidate->object;
        if (on_object && (node->operation == JOB_LOAD || (apart && node->operation == JOB_STORE)))
            return true;
        apart |= node_effects(node) != JOB_PURE;
    }
    return false;
}

static bool accept(const struct cfg *cfg, struct candidate *candidate)
{
    struct stage *home = &candidate->stages[candidate->home->index];
    if (candidate->rejected || (candidate->escapes && candidate->locked))
        return false;
    if (!plan(cfg, candidate)) {
        home->escape = candidate->home->last;
        plan(cfg, candidate);
    }
    return !home->escape || gains_in_own_block(candidate);
}

static struct node *zero_of(struct graph *graph, const struct node *access)
{
    return graph_constant(graph, type_of_memory(access->detail), 0);
}

static struct stage *stage_here(const struct analysis *analysis, const struct candidate *candidate)
{
    return &candidate->stages[analysis->graph->block->index];
}

static bool has_snapshot(const struct node *exit, const struct node *object)
{
    for (const struct snapshot *snapshot = exit->snapshots; snapshot; snapshot = snapshot->next)
        if (snapshot->object == object)
            return true;
    return false;
}

static void add_snapshot(struct analysis *analysis, struct node *exit, const struct candidate *candidate)
{
    const struct stage *stage = stage_here(analysis, candidate);
    struct node *object = candidate->object;
    if (has_snapshot(exit, object))
        return;
    struct snapshot *snapshot = arena_alloc(&analysis->graph->arena,
                                            sizeof *snapshot + (candidate->field_count + 1) * sizeof *snapshot->fields);
    *snapshot = (struct snapshot){exit->snapshots, object, stage->locks, 0};
    if (object->operation == IR_BOX)
        snapshot->fields[snapshot->field_count++] =
            (struct virtual_field){(uint32_t)object->number, memory_of_letter((char)object->detail), object->inputs[1]};
    for (uint32_t index = 0; index < candidate->field_count; index++)
        if (!node_is(stage->values[index], 0))
            snapshot->fields[snapshot->field_count++] = (struct virtual_field){
                (uint32_t)candidate->fields[index]->number, candidate->fields[index]->detail, stage->values[index]};
    exit->snapshots = snapshot;
    for (uint32_t index = 0; index < candidate->field_count; index++)
        if (candidate->holding_fields >> index & 1 && candidate_of(analysis, stage->values[index]))
            add_snapshot(analysis, exit, candidate_of(analysis, stage->values[index]));
}

/* What an exit must name instead of the value. */
static struct node *value_for_exit(struct analysis *analysis, struct node *exit, struct node *value)
{
    const struct candidate *candidate = candidate_of(analysis, value);
    if (!candidate)
        return value;
    if (stage_here(analysis, candidate)->copy)
        return stage_here(analysis, candidate)->copy;
    add_snapshot(analysis, exit, candidate);
    return value;
}

static struct state *state_for_exit(struct analysis *analysis, struct node *exit, struct state *state)
{
    if (!state)
        return NULL;
    struct state *caller = state_for_exit(analysis, exit, state->caller), *own = NULL;
    size_t size_bytes = sizeof *state + state_slot_count(state) * sizeof(struct node *);
    if (caller != state->caller)
        (own = obstack_copy(&analysis->graph->arena, state, (int)size_bytes))->caller = caller;
    for (uint32_t slot = 0; slot < state_slot_count(state); slot++) {
        struct node *value = value_for_exit(analysis, exit, state->slots[slot]);
        if (value == state->slots[slot])
            continue;
        own = own ? own : obstack_copy(&analysis->graph->arena, state, (int)size_bytes);
        own->slots[slot] = value;
    }
    return own ? own : state;
}

static void rewrite_exit(struct analysis *analysis, struct node *exit)
{
    for (struct snapshot *snapshot = exit->snapshots; snapshot; snapshot = snapshot->next)
        for (uint32_t index = 0; index < snapshot->field_count; index++)
            snapshot->fields[index].value = value_for_exit(analysis, exit, snapshot->fields[index].value);
    exit->state = state_for_exit(analysis, exit, exit->state);
    for (uint32_t index = 0; index < analysis->count; index++)
        if (stage_here(analysis, analysis->candidates[index])->locks)
            add_snapshot(analysis, exit, analysis->candidates[index]);
}

static void materialize(struct analysis *analysis, const struct candidate *candidate, struct stage *stage)
{
    struct graph *graph = analysis->graph;
    struct node model = *candidate->object;
    model.visit = 0;
    struct node *copy = graph_place(graph, &model);
    if (copy->state)
        rewrite_exit(analysis, copy);
    for (uint32_t index = 0; index < candidate->field_count; index++) {
        const struct node *access = candidate->fields[index];
        struct node *value = stage->values[index];
        if (!node_is(value, 0))
            ADD_NODE(graph, JOB_STORE, JOB_VOID, INPUTS(copy, NULL, value), .detail = access->detail,
                     .index = access->index, .number = access->number,
                     .flags = (access->flags & NODE_TRUSTED) | (value->type == JOB_REF ? JOB_CARD_MARK : 0));
    }
    if (stage->fenced)
        ADD_NODE(graph, JOB_FENCE, JOB_VOID, INPUTS(copy), .flags = NODE_STORES_ONLY);
    stage->copy = copy;
}

/* They would have been reachable through it, as a buffer is through its slice. */
static void keep_contents_alive(struct graph *graph, const struct candidate *candidate, const struct stage *stage)
{
    for (uint32_t index = 0; index < candidate->field_count; index++)
        if (stage->values[index]->type == JOB_REF && node_origin(stage->values[index])->block)
            ADD_NODE(graph, JOB_KEEP_ALIVE, JOB_VOID, INPUTS(stage->values[index]));
}

/* The node's input at this position is virtual. Returns whether the node is gone. */
static bool apply_to_virtual(struct analysis *analysis, const struct candidate *candidate, struct node *node)
{
    struct graph *graph = analysis->graph;
    struct stage *stage = stage_here(analysis, candidate);
    switch (node->operation) {
    case JOB_LOAD:
        node_replace(node, value_as_loaded(graph, stage->values[find_field(candidate, node)], node));
        return true;
    case IR_REFINE: node_replace(node, candidate->object); return true;
    case JOB_STORE:
        stage->values[find_field(candidate, node)] = node->inputs[2];
        stage->fenced |= node->flags & JOB_VOLATILE;
        break;
    case JOB_MONITOR_ENTER: stage->locks++; break;
    case JOB_MONITOR_EXIT: stage->locks--; break;
    case JOB_FENCE: stage->fenced = true; break;
    case JOB_KEEP_ALIVE: keep_contents_alive(graph, candidate, stage); break;
    default: /* no other value can be this object yet */
        node->inputs[0] = graph_int(graph, 0);
        node->inputs[1] = graph_int(graph, 1);
        return false;
    }
    node_remove(node);
    return true;
}

static void start_virtual(struct analysis *analysis, const struct candidate *candidate)
{
    struct stage *stage = stage_here(analysis, candidate);
    stage->values = ARENA_NEW(&analysis->graph->arena, struct node *, candidate->field_count);
    for (uint32_t index = 0; index < candidate->field_count; index++)
        stage->values[index] = zero_of(analysis->graph, candidate->fields[index]);
    node_remove(candidate->object);
}

static void rewrite_node(struct analysis *analysis, struct node *node)
{
    graph_move_before(analysis->graph, node);
    for (uint32_t index = 0; index < analysis->count; index++) {
        struct stage *stage = stage_here(analysis, analysis->candidates[index]);
        if (stage->escape == node && stage->made_in == node->block)
            materialize(analysis, analysis->candidates[index], stage);
        /* It orders the stores into every object, those that are put off too. */
        stage->fenced |= node->operation == JOB_FENCE && !node->input_count && stage->values;
    }
    node_refresh(node);
    if (node->operation != IR_REFINE && candidate_of(analysis, node)) {
        start_virtual(analysis, candidate_of(analysis, node));
        return;
    }
    /* A stored value comes before the object that it is stored in. */
    for (uint32_t position = node->input_count; position--;) {
        const struct candidate *candidate = candidate_of(analysis, node->inputs[position]);
        if (candidate && stage_here(analysis, candidate)->copy && node->operation != IR_REFINE)
            node->inputs[position] = stage_here(analysis, candidate)->copy;
        else if (candidate && !(node->operation == JOB_STORE && position == 2) &&
                 apply_to_virtual(analysis, candidate, node))
            return;
    }
    if (node->state)
        rewrite_exit(analysis, node);
}

/* Whether an iteration may order the stores into the object. The loop has not been rewritten yet. */
static bool is_fenced_in(const struct analysis *analysis, const struct candidate *candidate, const struct loop *loop)
{
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        FOR_EACH_NODE(node, block)
            if ((node->operation == JOB_FENCE || (node->operation == JOB_STORE && node->flags & JOB_VOLATILE)) &&
                (!node->input_count || candidate_of(analysis, node->inputs[0]) == candidate))
                return true;
    return false;
}

static void enter_block(struct analysis *analysis, const struct candidate *candidate, struct block *block)
{
    struct graph *graph = analysis->graph;
    struct stage *stage = &candidate->stages[block->index];
    if (block == candidate->home || (stage->entering != VIRTUAL && stage->entering != REAL))
        return;
    const struct stage *first = &candidate->stages[block->predecessors[0]->index];
    stage->copy = first->copy;
    if (stage->entering == REAL)
        return;
    stage->locks = first->locks;
    stage->fenced = candidate->escapes && block_is_header(block) && is_fenced_in(analysis, candidate, block->loop);
    stage->values = obstack_copy(&graph->arena, first->values, (int)(candidate->field_count * sizeof(struct node *)));
    stage->phis = ARENA_NEW(&graph->arena, struct node *, candidate->field_count);
    FOR_EACH_BLOCK(from, block->predecessors, block->predecessor_count) {
        const struct stage *other = &candidate->stages[from->index];
        bool is_latch = from->index >= block->index;
        stage->fenced |= other->fenced;
        for (uint32_t index = 0; index < candidate->field_count; index++)
            if (!stage->phis[index] && !(candidate->holding_fields >> index & 1) &&
                (is_latch || other->values[index] != first->values[index]))
                stage->values[index] = stage->phis[index] = graph_new_phi(graph, block, first->values[index]->type);
    }
}

static void fill_phis(const struct analysis *analysis, const struct block *block)
{
    for (uint32_t position = 0; position < block->predecessor_count; position++) {
        uint32_t from = block->predecessors[position]->index;
        for (uint32_t index = 0; index < analysis->count; index++) {
            const struct candidate *candidate = analysis->candidates[index];
            struct node **phis = candidate->stages[block->index].phis;
            for (uint32_t field = 0; phis && field < candidate->field_count; field++)
                if (phis[field])
                    phis[field]->inputs[position] = candidate->stages[from].values[field];
        }
        FOR_EACH_PHI(phi, block) {
            const struct candidate *candidate = candidate_of(analysis, phi->inputs[position]);
            if (candidate)
                phi->inputs[position] = candidate->stages[from].copy;
        }
    }
}

bool graph_replace_objects(struct graph *graph)
{
    const struct cfg *cfg = &graph->cfg;
    struct analysis analysis = {.graph = graph, .round = ++graph->visit};
    find_candidates(&analysis);
    if (!analysis.count)
        return false;
    find_uses(&analysis);
    settle_nestings(&analysis);
    uint32_t accepted = 0;
    for (uint32_t index = 0; index < analysis.count; index++) {
        struct candidate *candidate = analysis.candidates[index];
        candidate->rejected = !accept(cfg, candidate);
        if (!candidate->rejected)
            analysis.candidates[accepted++] = candidate;
    }
    analysis.count = accepted;
    if (!accepted)
        return false;
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count) {
        graph_move_before(graph, block->first);
        for (uint32_t index = 0; index < analysis.count; index++)
            enter_block(&analysis, analysis.candidates[index], block);
        FOR_EACH_NODE(node, block)
            if (node->operation != JOB_PHI)
                rewrite_node(&analysis, node);
    }
    FOR_EACH_BLOCK(block, cfg->order, cfg->block_count)
        fill_phis(&analysis, block);
    return true;
}
