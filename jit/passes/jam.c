/* Unroll and jam. An inner loop that sums floating-point numbers, which may not be reordered, waits for each addition
 * before the next. So it works out the sums of the outer loop's next iterations beside its own, and those iterations
 * take their results from a queue and pass it by:
 *
 *     header -> before -+-> ahead -> inner loop -> leaving -+-> after ... -> latch
 *                       +-> bypass -------------------------+
 *
 * Every check on the way to a result is made for the copies too, so whatever was concluded from checks holds for them.
 * A copy's check exits to the current iteration, and nothing that a copy does can be seen. */
#include "jit/passes/counted.h"
#include "jit/passes/passes.h"

enum { WAYS = 4, MAX_INNER_NODES = 24, MAX_STORES = 4, MAX_PHIS = 4 };
/* The processor overlaps shorter inner loops by itself. */
static const double MIN_INNER_TRIPS = 12, MIN_OUTER_TRIPS = 6;

enum part { HEADER, BEFORE, INNER_HEADER, INNER_BODY, PART_COUNT };

struct jam {
    struct graph *graph;
    const struct loop *outer, *inner;
    struct counted_loop counted, inner_counted;
    struct block *parts[PART_COUNT];
    struct node *entry; /* of the inner loop */
    struct node *stores[MAX_STORES];
    unsigned store_count;
    uint32_t round; /* the visit of what depends on the outer counter; its scratch is then its WAYS copies */
};

static bool depends(const struct jam *jam, struct node *node)
{
    return node && node_current(node)->visit == jam->round;
}

static struct node *copy_of(const struct jam *jam, struct node *node, unsigned way)
{
    node = node_current(node);
    return way && depends(jam, node) ? ((struct node **)node->scratch)[way] : node;
}

static void mark_dependent(const struct jam *jam, struct node *node)
{
    node->visit = jam->round;
    node->scratch = ARENA_NEW(&jam->graph->arena, struct node *, WAYS);
}

/* The copies assume that the iterations which follow are the next values up to the limit. */
static bool counts_plainly(const struct counted_loop *counted)
{
    return !counted->tests_next && counted->counter->type == JOB_INT &&
           (counted->next->flags & JOB_NO_OVERFLOW || counter_cannot_wrap(counted));
}

static bool find_shape(struct jam *jam)
{
    const struct loop *outer = jam->outer, *inner = jam->inner;
    if (!outer || inner->block_count != 2 || !loop_find_counter(outer, COUNTER_PLAIN, &jam->counted) ||
        !loop_find_counter(inner, COUNTER_PLAIN, &jam->inner_counted) || !counts_plainly(&jam->counted) ||
        !counters_keep_ranges(outer, &jam->counted) || jam->inner_counted.tests_next ||
        jam->counted.test->block != outer->header || jam->counted.past != loop_preheader(inner) ||
        jam->inner_counted.test->block != inner->header || loop_latch(inner)->last->operation != JOB_JUMP ||
        loop_average_trips(inner) < MIN_INNER_TRIPS || loop_average_trips(outer) < MIN_OUTER_TRIPS)
        return false;
    jam->parts[HEADER] = outer->header;
    jam->parts[BEFORE] = loop_preheader(inner);
    jam->parts[INNER_HEADER] = inner->header;
    jam->parts[INNER_BODY] = loop_latch(inner);
    jam->entry = loop_entry(inner);
    return inner->header->group == outer->header->group && loop_latch(inner)->group == outer->header->group;
}

static bool find_stores(struct jam *jam)
{
    FOR_EACH_BLOCK(block, jam->outer->blocks, jam->outer->block_count) {
        FOR_EACH_NODE(node, block) {
            struct writes writes = writes_of(node);
            if (writes.anything || (writes.aliases && (node->operation != JOB_STORE || jam->store_count == MAX_STORES)))
                return false;
            if (writes.aliases)
                jam->stores[jam->store_count++] = node;
        }
    }
    return true;
}

/* The phi whose every new value the inner loop stores in one place, or NULL. */
static struct node *stored_phi(const struct jam *jam, const struct node *store)
{
    if (loop_defines(jam->inner, store->inputs[0]) || loop_defines(jam->inner, store->inputs[1]) ||
        loop_defines(jam->inner, store->guard))
        return NULL;
    FOR_EACH_PHI(phi, jam->inner->header)
        if (node_current(phi->inputs[1]) == store->inputs[2])
            return phi;
    return NULL;
}

/* Whether a later iteration's load can be shown to read nothing that this store writes first. */
static bool may_pass(const struct jam *jam, const struct node *load, const struct node *store)
{
    if (load->index != store->index)
        return true;
    if (!alias_is_array(load->index) || load->inputs[0]->type != JOB_REF || store->inputs[0]->type != JOB_REF ||
        loop_defines(jam->outer, node_origin(store->inputs[0])))
        return false;
    if (!same_base(load, store))
        return !loop_defines(jam->inner, node_origin(load->inputs[0])) ||
               (load->guard && load->guard->operation == JOB_GUARD && load->guard->block == load->block);
    return load->block == jam->parts[BEFORE] && store->block->index > load->block->index &&
           load->inputs[1] == jam->counted.counter && node_current(store->inputs[1]) == jam->counted.counter &&
           !((load->flags | store->flags) & NODE_MISMATCHED);
}

static bool may_run_ahead(const struct jam *jam, const struct node *node)
{
    if (node->state && exit_history_count(node->state->scope->code, EXIT_AHEAD))
        return false;
    bool is_inner = loop_contains(jam->inner, node->block);
    if (node->block == jam->inner->header && node->operation != JOB_PHI)
        return node->operation == JOB_BRANCH && !depends(jam, node->inputs[0]) && !depends(jam, node->inputs[1]);
    switch (node->operation) {
    case JOB_PHI: return node->block == jam->inner->header && node->type != JOB_REF;
    case JOB_STORE: return !is_inner || stored_phi(jam, node);
    case JOB_LOAD:
        for (unsigned index = 0; index < jam->store_count; index++)
            if (!may_pass(jam, node, jam->stores[index]))
                return false;
        return node->index != ALIAS_ANY && !(node->flags & NODE_UNCHECKED);
    case JOB_GUARD:
    case JOB_BRANCH:
    case JOB_JUMP:
    case IR_ANCHOR:
    case IR_LOOP_ENTRY: return true;
    /* These keep the processor busy as it is. */
    case JOB_DIV:
    case JOB_SQRT:
    case JOB_CALL_LEAF: return !is_inner && node_is_pure(node);
    default: return node_is_pure(node);
    }
}

/* False if the node needs anything from the iteration before but the counter. */
static bool trace_dependence(const struct jam *jam, struct node *node)
{
    bool is_dependent = depends(jam, node->guard) || (node->operation == JOB_PHI && !loop_step(node));
    for (uint32_t index = 0; index < node->input_count; index++) {
        struct node *input = node->inputs[index];
        if (input && input->operation == JOB_PHI && input->block == jam->outer->header && !depends(jam, input))
            return false;
        is_dependent |= depends(jam, input);
    }
    if (is_dependent && node->operation != JOB_STORE && node->operation != JOB_BRANCH)
        mark_dependent(jam, node);
    return true;
}

/* GCC vectorises a sum of integers, unless checks are in the way. */
static bool pays(const struct jam *jam)
{
    unsigned node_count = 0, phi_count = 0;
    bool gains = false;
    FOR_EACH_PHI(phi, jam->inner->header) {
        phi_count++;
        gains |= node_is_floating(phi);
    }
    FOR_EACH_NODE(node, jam->parts[INNER_BODY]) {
        node_count += node->operation != IR_REFINE && node->operation != IR_ANCHOR;
        gains |= node->operation == JOB_GUARD && !depends(jam, node);
    }
    return gains && phi_count <= MAX_PHIS && node_count <= MAX_INNER_NODES;
}

static bool may_jam(struct jam *jam)
{
    if (!find_shape(jam) || !find_stores(jam))
        return false;
    jam->round = ++jam->graph->visit;
    mark_dependent(jam, jam->counted.counter);
    FOR_EACH_BLOCK(block, jam->parts, PART_COUNT) {
        FOR_EACH_NODE(node, block) {
            node_refresh(node);
            if (node->operation == JOB_PHI && block == jam->outer->header)
                continue;
            if (!may_run_ahead(jam, node) || !trace_dependence(jam, node))
                return false;
        }
    }
    return pays(jam);
}

static void add_guard(const struct jam *jam, struct test test, const struct node *like)
{
    graph_guard_like(jam->graph, test, EXIT_AHEAD, like);
}

/* Beyond the last iteration, the copies repeat the current one. */
static void copy_counter(const struct jam *jam)
{
    struct graph *graph = jam->graph;
    const struct counted_loop *counted = &jam->counted;
    struct node *wide = graph_convert(graph, JOB_LONG, counted->counter),
                *limit = graph_convert(graph, JOB_LONG, counted->limit);
    for (unsigned way = 1; way < WAYS; way++) {
        struct node *later = graph_binary(graph, JOB_ADD, wide, graph_long(graph, (int64_t)way * counted->step));
        ((struct node **)counted->counter->scratch)[way] =
            graph_select(graph, (struct test){counter_condition(counted), later, limit, false},
                         graph_convert(graph, JOB_INT, later), counted->counter);
    }
}

static void copy_node(const struct jam *jam, struct node *node, const struct node *exit)
{
    for (unsigned way = 1; way < WAYS; way++) {
        struct node *copy = node->operation == JOB_PHI ? graph_new_phi(jam->graph, node->block, node->type)
                                                       : graph_place(jam->graph, node);
        for (uint32_t index = 0; node->operation != JOB_PHI && index < node->input_count; index++)
            copy->inputs[index] = copy_of(jam, node->inputs[index], way);
        copy->guard = copy_of(jam, node->guard, way);
        copy->visit = 0;
        if (node->operation == JOB_GUARD) {
            copy->number = EXIT_AHEAD;
            copy->state = exit->state;
            copy->snapshots = exit->snapshots;
        }
        ((struct node **)node->scratch)[way] = copy;
    }
}

static void guard_apart(const struct jam *jam, const struct node *load, struct block *ahead)
{
    struct node *array = node_origin(load->inputs[0]);
    bool varies = loop_defines(jam->inner, array);
    graph_move_before(jam->graph, varies ? load->guard : ahead->last);
    for (unsigned index = 0; index < jam->store_count; index++) {
        const struct node *store = jam->stores[index];
        if (store->index != load->index || same_base(load, store))
            continue;
        for (unsigned way = 1; way < WAYS; way++)
            add_guard(jam, (struct test){JOB_NE, copy_of(jam, array, way), node_origin(store->inputs[0]), false},
                      varies ? load->guard : jam->entry);
    }
}

static void copy_work(struct jam *jam, struct block *ahead)
{
    struct graph *graph = jam->graph;
    graph_move_before(graph, ahead->last);
    copy_counter(jam);
    const struct counted_loop *inner = &jam->inner_counted;
    FOR_EACH_NODE(node, jam->parts[INNER_BODY])
        if (node->operation == JOB_STORE)
            add_guard(jam, (struct test){counter_condition(inner), inner->start, inner->limit, false}, jam->entry);
    FOR_EACH_BLOCK(block, jam->parts, PART_COUNT) {
        bool is_inner = block == jam->parts[INNER_HEADER] || block == jam->parts[INNER_BODY];
        FOR_EACH_NODE(node, block) {
            if (node->operation == JOB_LOAD)
                guard_apart(jam, node, ahead);
            if (!depends(jam, node) || node == jam->counted.counter)
                continue;
            graph_move_before(graph, is_inner ? node->next : ahead->last);
            copy_node(jam, node, is_inner ? node : jam->entry);
        }
    }
    FOR_EACH_PHI(phi, jam->inner->header)
        for (unsigned way = 1; depends(jam, phi) && way < WAYS; way++)
            for (uint32_t index = 0; index < phi->input_count; index++)
                copy_of(jam, phi, way)->inputs[index] = copy_of(jam, phi->inputs[index], way);
}

static struct node *merge(const struct jam *jam, struct block *after, struct node *computed, struct node *queued)
{
    struct node *phi = graph_new_phi(jam->graph, after, computed->type);
    phi->inputs[0] = computed;
    phi->inputs[1] = queued;
    return phi;
}

/* Returns the result that an iteration takes when it passes the inner loop by. */
static struct node *queue_results(const struct jam *jam, struct node *phi, struct block *after)
{
    struct node *queue[WAYS];
    for (unsigned way = 1; way < WAYS; way++)
        queue[way] = loop_new_phi(jam->graph, jam->outer, phi->type);
    graph_replace_below(jam->graph, after, phi, merge(jam, after, phi, queue[1]));
    for (unsigned way = 1; way < WAYS; way++)
        queue[way]->inputs[1] = merge(jam, after, copy_of(jam, phi, way), queue[way + (way + 1 < WAYS)]);
    return queue[1];
}

static void jam_loops(struct jam *jam)
{
    struct graph *graph = jam->graph;
    struct block *before = jam->parts[BEFORE], *header = jam->inner->header;
    struct block *after = header->successors[header->successors[0] == jam->parts[INNER_BODY]];
    struct node *phis[MAX_PHIS], *results[MAX_PHIS];
    unsigned phi_count = 0;
    FOR_EACH_PHI(phi, header)
        phis[phi_count++] = phi;

    struct block *ahead = graph_split_edge(graph, before, header, before->frequency / WAYS);
    graph_split_edge(graph, header, after, ahead->frequency);
    struct block *bypass = graph_new_block(graph, before->frequency - ahead->frequency, before->group);
    block_link(&graph->cfg, before, bypass);
    graph->block = bypass;
    graph->cursor = NULL;
    graph_jump(graph, after);
    copy_work(jam, ahead);
    for (unsigned index = 0; index < phi_count; index++)
        results[index] = queue_results(jam, phis[index], after);
    /* The stores keep their order, since two may be to one place. */
    graph_move_before(graph, bypass->last);
    FOR_EACH_NODE(node, jam->parts[INNER_BODY])
        for (unsigned index = 0; node->operation == JOB_STORE && index < phi_count; index++)
            if (stored_phi(jam, node) == phis[index])
                graph_place(graph, node)->inputs[2] = results[index];

    struct node *queued = loop_new_phi(jam->graph, jam->outer, JOB_INT);
    graph_move_before(graph, bypass->last);
    queued->inputs[1] =
        merge(jam, after, graph_int(graph, WAYS - 1), graph_binary(graph, JOB_ADD, queued, graph_int(graph, -1)));
    graph_move_before(graph, before->last);
    graph_place(graph, &(struct node){.operation = JOB_BRANCH,
                                      INPUTS(queued, graph_int(graph, 0)),
                                      .detail = JOB_EQ,
                                      .number = 1000 / WAYS});
    node_remove(before->last);
}

void graph_jam_loops(struct graph *graph)
{
    /* The inner loop's preheader is a new block afterwards, so no loop is jammed twice. */
    for (uint32_t index = 0; index < graph->cfg.loop_count; index++) {
        const struct loop *inner = graph->cfg.loops[index];
        struct jam jam = {.graph = graph, .outer = inner->parent, .inner = inner};
        if (may_jam(&jam)) {
            jam_loops(&jam);
            cfg_analyze(&graph->cfg);
        }
    }
}
