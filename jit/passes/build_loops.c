/* Loops of bytecode. One that walks what the body has just made, or takes a few known steps, is unrolled as it is
 * parsed. One that is entered with different new objects, such as iterators, is parsed for each. One that seldom
 * repeats has its first iteration parsed apart. */
#include "jit/passes/builder.h"

enum {
    MAX_UNROLLED_TRIPS = 8,
    MAX_UNROLLED_BYTES = 80,
    SHORT_LOOP_TRIPS = 7, /* its header runs once more than its body */
    MAX_SHORT_LOOP_BYTES = 2000,
    MAX_VERSIONS = 3,
    MAX_VERSIONED_BYTES = 120,
    MAX_TEST_OPERANDS = 2,
};

static void open_loop(struct builder *builder, struct junction *junction)
{
    struct parse *parse = builder->parse;
    struct graph *graph = builder->graph;
    if (parse->block->loop_has_calls)
        build_redefinition_check(builder);
    junction->may_be_outdated = builder->memory.may_be_outdated;
    struct state *entry = state_now(builder);
    fresh_note_loop(graph, builder_fresh(builder));
    graph_place(graph, &(struct node){.operation = IR_LOOP_ENTRY, .state = entry});
    junction->header = graph_new_block(graph, graph->block->frequency * parse->block->trips, graph->block->group);
    graph_jump(graph, junction->header);
    graph->block = junction->header;
    junction->phis = ARENA_NEW(&graph->arena, struct node *, parse->top);
    for (uint32_t slot = 0; slot < parse->top; slot++) {
        if (!entry->slots[slot])
            parse->slots[slot] = NULL;
        if (!parse->slots[slot] || (slot < parse->code->max_locals && !parse->block->assigned[slot]))
            continue;
        struct node *phi = junction->phis[slot] = graph_new_phi(graph, graph->block, parse->slots[slot]->type);
        phi->inputs[0] = parse->slots[slot];
        parse->slots[slot] = phi;
    }
    bool writes_finals = parse->code->method->name->text[0] == '<';
    memory_forget(&builder->memory,
                  (struct writes){.aliases = writes_finals ? UINT64_MAX : 0, .anything = true, .collects = true});
    builder->fresh = writes_finals ? NULL : builder->fresh;
}

/* Breaking a body closes all its words, so any one serves to notice a redefinition. */
static void check_back_edge(struct builder *builder, const struct junction *junction)
{
    const struct parse *parse = builder->parse;
    bool may_last = (!parse->caller && !parse->block->block.loop->parent) || parse->block->trips >= LASTING_TRIPS;
    if (builder->graph->tier == TIER_WARM)
        graph_place(builder->graph,
                    &(struct node){.operation = JOB_GUARD_WORD, .number = EXIT_ALWAYS, .state = state_now(builder)});
    else if (builder->memory.may_be_outdated && !junction->may_be_outdated)
        build_redefinition_check(builder);
    else if (may_last && parse->block->loop_has_calls) /* it must not run old inlined code for ever */
        build_fresh_word(builder, NULL)->flags |= NODE_ENDLESS;
}

static void close_loop(struct builder *builder, struct junction *junction)
{
    struct parse *parse = builder->parse;
    paths_join(builder, junction->returning);
    begin_bytecode(builder, parse->block->start);
    build_throwing(builder, (struct node){.operation = JOB_POLL});
    check_back_edge(builder, junction);
    for (uint32_t slot = 0; slot < parse->top; slot++) {
        struct node *phi = junction->phis[slot];
        if (phi)
            phi->inputs[phi->input_count++] = parse->slots[slot];
    }
    graph_jump(builder->graph, junction->header);
    path_end(builder);
}

static bool may_be_copied(const struct builder *builder, const struct loop *loop, uint32_t max_bytes, double frequency)
{
    uint32_t bytes = 0;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count)
        bytes += as_bytecode_block(block)->end - as_bytecode_block(block)->start;
    return !loop->has_inner && bytes <= max_bytes && inlining_allows_copy(builder, frequency);
}

/* Works out, without adding a node, what the current block's branch compares. The operands that are not known, and
 * those of a block that does more than read them, are NULL. Gives whether a private object was read. */
static bool foresee_operands(struct builder *builder, struct node **operands)
{
    const struct parse *parse = builder->parse;
    const uint8_t *bytes = parse->code->bytes;
    bool reads_private = false;
    for (uint32_t bci = parse->block->start, top = 0; bci < parse->block->end; bci += bytecode_length(bytes, bci)) {
        enum opcode opcode = bytecode_opcode(bytes, bci);
        struct node *last = top ? operands[top - 1] : NULL;
        if (opcode_has(opcode, BC_BRANCHES) && last) {
            operands[1] = top == 1 ? graph_constant(builder->graph, last->type, 0) : last;
            return reads_private;
        }
        if (opcode == OP_GETFIELD && last && fresh_is_private(*builder_fresh(builder), last)) {
            const struct field *field = query_field(builder->query, parse->code, bci);
            operands[top - 1] = field ? known_field_value(builder, last, field) : NULL;
        } else if (opcode == OP_ARRAYLENGTH && last && node_origin(last)->operation == JOB_NEW_ARRAY) {
            operands[top - 1] = node_origin(last)->inputs[1];
        } else if (opcode_has(opcode, BC_LOADS) && top < MAX_TEST_OPERANDS) {
            operands[top++] = parse->slots[bytecode_local(bytes, bci)];
        } else if (opcode >= OP_ICONST_M1 && opcode <= OP_ICONST_5 && top < MAX_TEST_OPERANDS) {
            operands[top++] = graph_int(builder->graph, bytecode_int_constant(bytes, bci));
        } else {
            break;
        }
        reads_private |= opcode == OP_GETFIELD;
    }
    operands[0] = NULL;
    return false;
}

static bool holds_private_array(struct builder *builder)
{
    const struct parse *parse = builder->parse;
    for (uint32_t local = 0; local < parse->code->max_locals; local++)
        if (parse->slots[local] && node_origin(parse->slots[local])->operation == JOB_NEW_ARRAY &&
            fresh_is_private(*builder_fresh(builder), parse->slots[local]))
            return true;
    return false;
}

/* Unrolled, such a loop makes the one round it an innermost loop, which may then be vectorised. */
static bool is_short_inner_loop(const struct builder *builder, const struct loop *loop)
{
    double bytes = 0;
    FOR_EACH_BLOCK(block, loop->blocks, loop->block_count) {
        double copies = 1;
        for (const struct loop *inner = block->loop; inner != loop->parent; inner = inner->parent) {
            double trips = as_bytecode_block(inner->header)->trips;
            copies *= trips <= SHORT_LOOP_TRIPS ? trips : MAX_SHORT_LOOP_BYTES;
        }
        bytes += copies * (as_bytecode_block(block)->end - as_bytecode_block(block)->start);
    }
    return !as_bytecode_block(loop->header)->loop_has_calls && bytes <= MAX_SHORT_LOOP_BYTES &&
           builder->graph->block->frequency >= SHORT_LOOP_TRIPS &&
           inlining_allows_copy(builder, builder->graph->block->frequency);
}

/* Whether the loop follows a chain of private objects, or is known to take only a few more steps and gains by that. */
static bool unrolls(struct builder *builder, const struct loop *loop, unsigned trips)
{
    struct node *operands[MAX_TEST_OPERANDS] = {0};
    bool reads_private = foresee_operands(builder, operands);
    if (!operands[0] || trips > MAX_UNROLLED_TRIPS)
        return false;
    bool is_small = may_be_copied(builder, loop, MAX_UNROLLED_BYTES, builder->graph->block->frequency);
    if (operands[0]->type == JOB_REF && node_is(operands[1], 0))
        return is_small &&
               (fresh_is_private(*builder_fresh(builder), operands[0]) || (trips && node_is(operands[0], 0)));
    if (operands[0]->type != JOB_INT || !node_is_constant(operands[0]) || !node_is_constant(operands[1]) ||
        llabs(operands[0]->number - operands[1]->number) > MAX_UNROLLED_TRIPS)
        return false;
    return (is_small && (trips || reads_private || holds_private_array(builder))) || is_short_inner_loop(builder, loop);
}

/* With its first iteration in front of it, the usual way round the loop outside has no loop on it. */
static bool seldom_repeats(const struct builder *builder, const struct loop *loop)
{
    static const double MAX_TRIPS = 1.2, MIN_FREQUENCY = 20;
    double frequency = builder->graph->block->frequency;
    return loop->parent && as_bytecode_block(loop->header)->trips <= MAX_TRIPS && frequency >= MIN_FREQUENCY &&
           may_be_copied(builder, loop, MAX_UNROLLED_BYTES, frequency);
}

static void build_iteration(struct builder *builder, const struct loop *loop)
{
    build_rest_of_block(builder, builder->parse->block->start);
    build_blocks(builder, loop->blocks + 1, loop->block_count - 1);
    builder->parse->block = as_bytecode_block(loop->header);
}

/* An inlined hasNext() brings the odds of all its callers, but a loop is left just as often as it is entered. */
static void build_real_loop(struct builder *builder, const struct loop *loop, struct junction *junction)
{
    double frequency = builder->graph->block->frequency;
    open_loop(builder, junction);
    uint32_t node_count = builder->graph->node_count;
    build_iteration(builder, loop);
    if (junction->returning)
        close_loop(builder, junction);
    *junction = (struct junction){0};
    paths_rescale(builder, node_count, frequency);
}

/* It passes for as hot as the others, since it must inline what they do. */
static void build_first_iteration(struct builder *builder, const struct loop *loop)
{
    struct graph *graph = builder->graph;
    double frequency = graph->block->frequency;
    builder_fresh(builder);
    struct block *start = graph_new_block(graph, frequency * builder->parse->block->trips, graph->block->group);
    graph_jump(graph, start);
    graph->block = start;
    uint32_t node_count = graph->node_count;
    build_iteration(builder, loop);
    paths_rescale(builder, node_count, frequency);
}

/* Until the loop is opened, its back edges arrive as its entries did. */
static void build_version(struct builder *builder, const struct loop *loop, struct path *paths)
{
    struct junction *junction = &builder->parse->junctions[loop->header->index];
    for (unsigned trips = 0; paths; trips++) {
        *junction = (struct junction){0};
        begin_block(builder, paths);
        if (unrolls(builder, loop, trips) || (!trips && seldom_repeats(builder, loop))) {
            builder->graph->weight++; /* so that nested loops which fold to nothing still use up the budget */
            build_iteration(builder, loop);
        } else if (!trips && site_is_listed(builder, builder->build->peeled_loops)) {
            build_first_iteration(builder, loop);
        } else {
            build_real_loop(builder, loop, junction);
        }
        paths = junction->arriving;
    }
}

bool loop_may_have_versions(const struct builder *builder, const struct bytecode_block *header, uint32_t local,
                            double frequency)
{
    return block_is_header(&header->block) && !header->assigned[local] &&
           may_be_copied(builder, header->block.loop, MAX_VERSIONED_BYTES, frequency * header->trips);
}

void build_loop(struct builder *builder, struct path *paths)
{
    struct bytecode_block *header = builder->parse->block;
    struct path *versions[MAX_VERSIONS] = {paths};
    for (uint32_t local = 0; paths->next && local < builder->parse->code->max_locals && !versions[1]; local++)
        if (paths_bring_private_object(paths, local) &&
            loop_may_have_versions(builder, header, local, paths_frequency(paths)))
            paths_sort_by_object(paths, local, versions, MAX_VERSIONS);
    for (size_t index = 0; index < MAX_VERSIONS && versions[index]; index++)
        build_version(builder, header->block.loop, versions[index]);
}
