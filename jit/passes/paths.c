/* The builder's abstract state: paths that split and join, frame states, and guards. */
#include "jit/passes/builder.h"

/* A guess that failed at this many places in one method is not made anywhere in it. */
enum { MAX_FAILED_GUESSES = 3 };

static uint32_t slot_capacity(const struct parse *parse)
{
    return (uint32_t)parse->code->max_locals + parse->code->max_stack;
}

void push(struct builder *builder, struct node *value)
{
    struct parse *parse = builder->parse;
    parse->slots[parse->top++] = value;
    if (value->type == JOB_LONG || value->type == JOB_DOUBLE)
        parse->slots[parse->top++] = NULL;
}

struct node *pop(struct builder *builder)
{
    struct parse *parse = builder->parse;
    struct node *value = parse->slots[--parse->top];
    return value ? value : parse->slots[--parse->top];
}

struct fresh_event **builder_fresh(struct builder *builder)
{
    struct node *first = NULL;
    for (struct node *node = builder->graph->block->last; node && node->id >= builder->noted_nodes;
         node = node->previous)
        first = node;
    for (struct node *node = first; node; node = node->next)
        fresh_note(builder->graph, &builder->fresh, node);
    builder->noted_nodes = builder->graph->node_count;
    return &builder->fresh;
}

static struct path *path_copy(struct builder *builder, struct block *block)
{
    struct obstack *arena = &builder->graph->arena;
    const struct parse *parse = builder->parse;
    struct fresh_event *fresh = *builder_fresh(builder);
    struct path *path = obstack_alloc(arena, sizeof *path);
    *path = (struct path){
        .block = block, .top = parse->top, .locks = builder->locks, .memory = builder->memory, .fresh = fresh};
    path->slots = obstack_copy(arena, parse->slots, (int)(slot_capacity(parse) * sizeof(struct node *)));
    return path;
}

void path_end(struct builder *builder)
{
    builder->dead = true;
    builder->graph->block = graph_new_block(builder->graph, 0, builder->query->group);
}

void paths_append(struct path **list, struct path *paths)
{
    while (*list)
        list = &(*list)->next;
    *list = paths;
}

void path_suspend(struct builder *builder, struct path **list, struct node *value)
{
    if (builder->dead)
        return;
    struct path *path = path_copy(builder, builder->graph->block);
    path->value = value;
    path->node_count = builder->graph->node_count;
    paths_append(list, path);
    path_end(builder);
}

static double scale_list(const struct path *paths, uint32_t node_count, double factor)
{
    double total = 0;
    for (const struct path *path = paths; path; path = path->next)
        total += path->node_count >= node_count ? path->block->frequency *= factor : 0;
    return total;
}

static double scale_waiting(const struct parse *parse, uint32_t node_count, double factor)
{
    double total = scale_list(parse->returns, node_count, factor) + scale_list(parse->throws, node_count, factor) +
                   scale_list(parse->slow_paths, node_count, factor);
    for (uint32_t index = 0; index < parse->map->cfg.block_count; index++)
        total += scale_list(parse->junctions[index].arriving, node_count, factor) +
                 scale_list(parse->junctions[index].returning, node_count, factor);
    return total;
}

void paths_rescale(struct builder *builder, uint32_t node_count, double frequency)
{
    double total = scale_waiting(builder->parse, node_count, 1);
    if (total > 0)
        scale_waiting(builder->parse, node_count, frequency / total);
}

static void path_resume(struct builder *builder, const struct path *path)
{
    struct parse *parse = builder->parse;
    memcpy(parse->slots, path->slots, slot_capacity(parse) * sizeof(struct node *));
    parse->top = path->top;
    builder->locks = path->locks;
    builder->memory = path->memory;
    builder->fresh = path->fresh;
    builder->state = NULL;
    builder->dead = false;
    builder->graph->block = path->block;
    builder->query->group = path->block->group;
}

/* NULL where the paths do not agree on a type, in which case verified code does not read the slot. */
static struct node *join_slot(struct graph *graph, struct block *block, const struct path *paths, uint32_t slot)
{
    struct node *first = path_slot(paths, slot);
    bool same = true;
    for (const struct path *path = paths; path; path = path->next) {
        const struct node *value = path_slot(path, slot);
        if (!value || value->type != first->type)
            return NULL;
        same &= value == first;
    }
    if (same)
        return first;
    struct node *phi = graph_new_phi(graph, block, first->type), **input = phi->inputs;
    for (const struct path *path = paths; path; path = path->next)
        *input++ = path_slot(path, slot);
    struct node *folded = node_fold(graph, phi);
    if (folded != phi)
        node_remove(phi);
    return folded;
}

/* Locks that different instructions took on different paths are left alone. */
static void join_locks(const struct held_lock *one, const struct held_lock *other)
{
    for (; one != other && one && other; one = one->outer, other = other->outer) {
        if (one->enter)
            one->enter->flags |= NODE_ENCLOSES;
        if (other->enter)
            other->enter->flags |= NODE_ENCLOSES;
    }
}

struct node *paths_join(struct builder *builder, struct path *paths)
{
    struct graph *graph = builder->graph;
    if (!paths) {
        path_end(builder);
        return NULL;
    }
    path_resume(builder, paths);
    if (!paths->next)
        return paths->value;
    struct block *block = graph_new_block(graph, 0, paths->block->group);
    for (const struct path *path = paths; path; path = path->next) {
        graph->block = path->block;
        graph_jump(graph, block);
        block->frequency += path->block->frequency;
        block->group = query_common_group(builder->query, block->group, path->block->group);
        join_locks(paths->locks, path->locks);
        if (path == paths)
            continue;
        memory_intersect(&builder->memory, &path->memory);
        fresh_intersect(graph, &builder->fresh, path->fresh);
    }
    graph->block = block;
    builder->query->group = block->group;
    for (uint32_t slot = 0; slot < paths->top; slot++)
        builder->parse->slots[slot] = join_slot(graph, block, paths, slot);
    return join_slot(graph, block, paths, PATH_VALUE);
}

struct node *build_refine(struct builder *builder, struct node *object, struct ref_type more, struct node *guard)
{
    struct parse *parse = builder->parse;
    struct node *origin = node_origin(object), *best = object;
    uint32_t top = parse->top > parse->top_before ? parse->top : parse->top_before;
    for (uint32_t slot = 0; slot < top; slot++)
        if (parse->slots[slot] && parse->slots[slot]->operation == IR_REFINE && parse->slots[slot]->inputs[0] == best)
            best = parse->slots[slot];
    struct node *refined = graph_refine(builder->graph, best, more, guard);
    for (uint32_t slot = 0; slot < top; slot++) {
        struct node *value = parse->slots[slot];
        if (value && (value == object || value == best || value == origin))
            parse->slots[slot] = refined;
    }
    return refined;
}

static void learn(struct builder *builder, struct test test, struct node *guard)
{
    struct node *left = test.left;
    if (left->type == JOB_REF && test.condition == JOB_NE && node_is(test.right, 0)) {
        build_refine(builder, left, (struct ref_type){.non_null = true}, guard);
    } else if (left->operation == IR_CLASS_OF && test.condition == JOB_EQ && node_as_class(test.right)) {
        build_refine(builder, left->inputs[0], (struct ref_type){.klass = node_as_class(test.right), .exact = true},
                     guard);
    } else if (left->operation == JOB_IS_SUBTYPE && test.condition == JOB_NE && node_is(test.right, 0) &&
               left->inputs[0]->operation == IR_CLASS_OF && node_as_class(left->inputs[1])) {
        build_refine(builder, left->inputs[0]->inputs[0], (struct ref_type){.klass = node_as_class(left->inputs[1])},
                     guard);
    }
}

struct path *path_fork(struct builder *builder, double probability)
{
    struct graph *graph = builder->graph;
    struct block *block = graph_new_block(graph, graph->block->frequency * probability, graph->block->group);
    block_link(&graph->cfg, graph->block, block);
    return path_copy(builder, block);
}

struct path *path_split(struct builder *builder, struct test test, double probability)
{
    struct path *failing = NULL;
    test = test_normalize(builder->graph, test);
    enum truth truth = builder->dead ? ALWAYS_TRUE : test_decide(test);
    if (truth == ALWAYS_FALSE)
        path_suspend(builder, &failing, NULL);
    if (truth != UNDECIDED)
        return failing;
    struct node *branch = graph_place(builder->graph, &(struct node){.operation = JOB_BRANCH,
                                                                     INPUTS(test.left, test.right),
                                                                     .number = (int64_t)(probability * 1000)});
    test_store(branch, test);
    struct path *holding = path_fork(builder, probability);
    path_resume(builder, path_fork(builder, 1 - probability));
    learn(builder, test_negate(test), NULL);
    path_suspend(builder, &failing, NULL);
    path_resume(builder, holding);
    learn(builder, test, NULL);
    return failing;
}

struct node *build_node(struct builder *builder, const struct node *model)
{
    struct graph *graph = builder->graph;
    struct fresh_event *fresh = *builder_fresh(builder);
    const struct node *last = graph->block->last;
    struct node *node = graph_add(graph, model);
    if (node == last || node != graph->block->last)
        return node;
    if (node->operation == JOB_LOAD) {
        struct node *known = fresh_value(graph, fresh, node);
        known = known ? value_as_loaded(graph, known, node) : memory_lookup(graph, &builder->memory, node);
        if (known) {
            node_remove(node);
            graph->weight--;
            return known;
        }
    }
    /* It goes with its object, or else needs no check and no card. */
    graph->weight -= node->operation == JOB_STORE && fresh_is_private(fresh, node->inputs[0]);
    memory_update(&builder->memory, node);
    return node;
}

struct state *state_at(struct builder *builder, uint32_t bci, uint32_t top)
{
    const struct parse *parse = builder->parse;
    uint32_t locals = parse->code->max_locals;
    struct state *state = arena_alloc(&builder->graph->arena, sizeof *state + top * sizeof(struct node *));
    *state =
        (struct state){.caller = parse->caller_state, .scope = parse->scope, .bci = bci, .stack_slots = top - locals};
    struct slot_map map;
    if (!slot_flow_at(parse->map->flow, bci, &map))
        fatal("the compiler reached bytecode %u of %s, which nothing leads to", bci, parse->code->method->name->text);
    for (uint32_t slot = 0; slot < top; slot++)
        if (slot >= locals || map.types[slot] != SLOT_DEAD)
            state->slots[slot] = parse->slots[slot];
    return state;
}

struct state *state_now(struct builder *builder)
{
    if (!builder->state)
        builder->state = state_at(builder, builder->parse->bci, builder->parse->top_before);
    return builder->state;
}

void build_exit(struct builder *builder, enum exit_reason reason, struct state *state)
{
    graph_place(builder->graph, &(struct node){.operation = JOB_EXIT, .number = reason, .state = state});
    path_end(builder);
}

struct node *build_guard(struct builder *builder, struct test test, enum exit_reason reason)
{
    test = test_normalize(builder->graph, test);
    enum truth truth = builder->dead ? ALWAYS_TRUE : test_decide(test);
    /* A check that is known to fail and is still a guard would be one in the next body too. */
    if (truth != ALWAYS_TRUE && exit_is_failed_check(reason) && has_failed_here(builder, reason))
        reason = EXIT_ALWAYS;
    if (truth == ALWAYS_FALSE)
        build_exit(builder, reason, state_now(builder));
    if (truth != UNDECIDED)
        return NULL;
    struct node *guard = graph_place(builder->graph, &(struct node){.operation = JOB_GUARD,
                                                                    INPUTS(test.left, test.right),
                                                                    .number = reason,
                                                                    .state = state_now(builder)});
    test_store(guard, test);
    learn(builder, test, guard);
    return guard;
}

struct node *build_fresh_word(struct builder *builder, struct node *receiver)
{
    return graph_place(builder->graph, &(struct node){.operation = JOB_GUARD_WORD,
                                                      INPUTS(receiver),
                                                      .flags = NODE_FRESH_WORD,
                                                      .number = EXIT_CLOSED,
                                                      .state = state_now(builder)});
}

void build_redefinition_check(struct builder *builder)
{
    if (!builder->memory.may_be_outdated)
        return;
    build_fresh_word(builder, NULL);
    builder->memory.valid = true;
    builder->memory.may_be_outdated = false;
}

bool has_failed_here(const struct builder *builder, enum exit_reason reason)
{
    return exit_history_has(builder->parse->code, builder->parse->bci, reason);
}

bool may_speculate(struct builder *builder, enum exit_reason reason)
{
    const struct parse *parse = builder->parse;
    unsigned failures = exit_history_count(parse->code, reason);
    return !failures || (failures < MAX_FAILED_GUESSES && !has_failed_here(builder, reason));
}
