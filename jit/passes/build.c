/* Walks a method's blocks, the root's and inlined ones alike: entries, junctions, loops and returns. */
#include "jit/passes/builder.h"

#include "jit/cache/history.h"
#include "runtime/model/descriptor.h"

/* A path that runs this many times less often than the start of its group of facts gets a group of its own. */
enum { RARE_PATH_RATIO = 16 };

struct map_entry {
    struct code *key;
    struct block_map *value;
};

struct block_map *builder_map(struct builder *builder, struct code *code)
{
    struct block_map *map = hmget(builder->maps, code);
    if (!map) {
        map = block_map_new(&builder->graph->arena, code, 0);
        hmput(builder->maps, code, map);
    }
    return map;
}

uint64_t site_key(const struct scope *scope, uint32_t bci)
{
    return digest_add(scope->caller ? site_key(scope->caller, scope->caller_bci) : 0,
                      (uintptr_t)scope->code << 16 | bci);
}

bool site_is_listed(const struct builder *builder, const uint64_t *sites)
{
    uint64_t key = sites ? site_key(builder->parse->scope, builder->parse->bci) : 0;
    for (ptrdiff_t index = 0; index < arrlen(sites); index++)
        if (sites[index] == key)
            return true;
    return false;
}

/* A body may be made long after its method last ran. If it named a class that was loaded only since, in the next run it
 * would wait for that class all through the time in which it is needed. Such a class still counts as "another". */
struct type_profile builder_types(const struct builder *builder)
{
    struct type_profile all = history_types(builder->parse->code, builder->parse->bci);
    if (!builder->parse->caller || !builder->build->newest_class)
        return all;
    struct type_profile met = {.others = all.others, .saw_null = all.saw_null};
    for (unsigned rank = 0, kept = 0; rank < PROFILE_TYPES && all.classes[rank]; rank++) {
        if (all.classes[rank]->load_number > builder->build->newest_class) {
            met.others++;
        } else {
            met.classes[kept] = all.classes[rank];
            met.counts[kept++] = all.counts[rank];
        }
    }
    return met;
}

void begin_bytecode(struct builder *builder, uint32_t bci)
{
    struct parse *parse = builder->parse;
    parse->bci = builder->graph->bci = bci;
    parse->next_bci = bci + bytecode_length(parse->code->bytes, bci);
    parse->top_before = parse->top;
    builder->graph->scope = parse->scope;
    builder->state = builder->keeps_state ? builder->state : NULL;
    builder->keeps_state = false;
}

void build_bytecodes(struct builder *builder, uint32_t bci, uint32_t end)
{
    struct parse *parse = builder->parse;
    for (; !builder->dead && bci < end; bci = parse->next_bci) {
        begin_bytecode(builder, bci);
        build_bytecode(builder, bytecode_opcode(parse->code->bytes, bci));
    }
}

void build_rest_of_block(struct builder *builder, uint32_t bci)
{
    struct bytecode_block *block = builder->parse->block;
    build_bytecodes(builder, bci, block->end);
    if (!builder->dead)
        build_goto(builder, block_successor(block, block->end, NULL));
}

void build_goto(struct builder *builder, struct bytecode_block *target)
{
    struct parse *parse = builder->parse;
    if (builder->dead)
        return;
    if (parse->quick_blocks && !parse->quick_blocks[target->block.index]) {
        path_suspend(builder, &parse->slow_paths, NULL);
        return;
    }
    struct junction *junction = &parse->junctions[target->block.index];
    enum opcode first = parse->code->bytes[target->start];
    if (opcode_has(first, BC_RETURNS) && first != OP_RETURN && parse->caller && !parse->lock) {
        build_return(builder, pop(builder));
        return;
    }
    struct slot_map map;
    if (target->block.predecessor_count > 1 && slot_flow_at(parse->map->flow, target->start, &map))
        for (uint32_t local = 0; local < parse->code->max_locals; local++)
            parse->slots[local] = map.types[local] == SLOT_DEAD ? NULL : parse->slots[local];
    path_suspend(builder, junction->header ? &junction->returning : &junction->arriving, NULL);
}

void build_return(struct builder *builder, struct node *value)
{
    struct parse *parse = builder->parse;
    struct graph *graph = builder->graph;
    char type = parse->code->method->result_type;
    if (type == 'Z')
        value = graph_binary(graph, JOB_AND, value, graph_int(graph, 1));
    else if (value)
        value = value_as_stored(graph, value, memory_of_letter(type));
    if (parse->initialized && parse->caller)
        BUILD(builder, JOB_FENCE, JOB_VOID, INPUTS(parse->initialized), .flags = NODE_STORES_ONLY);
    build_method_unlock(builder);
    if (parse->caller) {
        path_suspend(builder, &parse->returns, value);
        return;
    }
    graph_place(graph, &(struct node){.operation = JOB_RETURN, .inputs = &value, .input_count = value != NULL});
    path_end(builder);
}

void build_new_group(struct builder *builder)
{
    const struct block *block = builder->graph->block;
    unsigned group = query_new_group(builder->query, block->group);
    if (group == block->group)
        return;
    builder->group_frequencies[group] = block->frequency;
    builder_fresh(builder);
    graph_place(builder->graph,
                &(struct node){
                    .operation = JOB_GUARD_WORD, .index = group, .number = EXIT_CLOSED, .state = state_now(builder)});
    struct block *guarded = graph_new_block(builder->graph, block->frequency, group);
    graph_jump(builder->graph, guarded);
    builder->graph->block = guarded;
    builder->query->group = group;
}

static bool follows_long_loop(const struct builder *builder)
{
    const struct block *block = builder->graph->block;
    return !builder->parse->caller && !builder->parse->block->block.loop &&
           block->frequency * LASTING_TRIPS <= block->predecessors[0]->frequency;
}

/* So that a body can run before the classes on its rare paths are loaded, or those that it needs only much later. */
static void start_group_if_rare(struct builder *builder)
{
    struct block *block = builder->graph->block;
    if (block->predecessor_count != 1 || block->predecessors[0]->successor_count < 2 ||
        (block->frequency * RARE_PATH_RATIO >= builder->group_frequencies[block->group] && !follows_long_loop(builder)))
        return;
    build_new_group(builder);
}

void begin_block(struct builder *builder, struct path *paths)
{
    struct parse *parse = builder->parse;
    builder->graph->scope = parse->scope;
    builder->graph->bci = parse->block->start;
    builder->build->bytecodes += parse->block->end - parse->block->start;
    paths_join(builder, paths);
    begin_bytecode(builder, parse->block->start);
    start_group_if_rare(builder);
}

static void build_block(struct builder *builder, struct path *paths)
{
    if (build_block_by_object(builder, paths))
        return;
    struct path *by_kind[VALUE_KINDS] = {0};
    paths_sort_for_block(builder->parse, paths, by_kind);
    for (size_t kind = 0; kind < VALUE_KINDS; kind++) {
        if (by_kind[kind]) {
            begin_block(builder, by_kind[kind]);
            build_rest_of_block(builder, builder->parse->block->start);
        }
    }
}

void build_blocks(struct builder *builder, struct block **blocks, uint32_t count)
{
    struct parse *parse = builder->parse;
    FOR_EACH_BLOCK(block, blocks, count) {
        struct path *paths = parse->junctions[block->index].arriving;
        if (!paths)
            continue;
        parse->block = as_bytecode_block(block);
        (block_is_header(block) ? build_loop : build_block)(builder, paths);
        parse->junctions[block->index] = (struct junction){0};
    }
}

static void build_method(struct builder *builder)
{
    struct parse *parse = builder->parse;
    path_suspend(builder, &parse->junctions[1].arriving, NULL);
    build_blocks(builder, parse->map->cfg.order + 1, parse->map->cfg.block_count - 1);
}

static struct parse *parse_new(struct builder *builder, struct block_map *map)
{
    struct obstack *arena = &builder->graph->arena;
    struct parse *parse = ARENA_NEW(arena, struct parse, 1), *caller = builder->parse;
    *parse = (struct parse){.caller = caller,
                            .scope = ARENA_NEW(arena, struct scope, 1),
                            .code = map->code,
                            .map = map,
                            .junctions = ARENA_NEW(arena, struct junction, map->cfg.block_count),
                            .slots = ARENA_NEW(arena, struct node *, map->code->max_locals + map->code->max_stack + 2U),
                            .top = map->code->max_locals};
    *parse->scope = (struct scope){caller ? caller->scope : NULL, map->code, .caller_bci = caller ? caller->bci : 0};
    return parse;
}

static void enter_method(struct builder *builder, struct parse *parse, struct node *const *arguments)
{
    struct method *method = parse->code->method;
    builder->parse = parse;
    parse->receiver = method_is_static(method) ? NULL : arguments[0];
    parse->top = 0;
    for (unsigned index = 0; index < method->argument_count; index++)
        push(builder, arguments[index]);
    parse->top = parse->code->max_locals;
    begin_bytecode(builder, 0);
    if (!(method->access & ACC_SYNCHRONIZED))
        return;
    parse->lock = method_is_static(method)
                      ? graph_object(builder->graph, query_mirror(builder->query, query_holder(builder->query, method)))
                      : arguments[0];
    build_monitor_enter(builder, parse->lock);
}

static void hand_to_caller(struct path *paths, const struct parse *caller, struct node **slots)
{
    for (struct path *path = paths; path; path = path->next) {
        path->slots = slots;
        path->top = caller->top;
    }
}

/* An exception of known class goes straight to its handler. The rest share the tests. */
static void throw_in_caller(struct builder *builder, struct path *paths)
{
    struct path *unknown = NULL;
    for (struct path *path = paths, *next; path; path = next) {
        next = path->next;
        path->next = NULL;
        if (path->value->ref.exact)
            build_throw(builder, paths_join(builder, path));
        else
            paths_append(&unknown, path);
    }
    if (unknown)
        build_throw(builder, paths_join(builder, unknown));
}

struct path *build_inlined(struct builder *builder, struct inlining choice, const struct call *call)
{
    struct parse *caller = builder->parse, *parse = parse_new(builder, choice.map);
    parse->quick_blocks = choice.quick_blocks;
    parse->caller_state = state_at(builder, caller->bci, caller->top);
    parse->caller_protected = builder_is_protected(builder);
    parse->depth = caller->depth + !(choice.is_forced || choice.in_pipeline);
    parse->in_pipeline = choice.in_pipeline;
    parse->first_node = builder->graph->node_count;
    uint32_t weight_before = builder->graph->weight, other_weight = weight_before - builder->pipeline_weight;
    double frequency = builder->graph->block->frequency, peak_frequency = builder->peak_frequency;
    bool starts_pipeline = choice.in_pipeline && !caller->in_pipeline;
    if (starts_pipeline)
        builder->peak_frequency = inlining_peak_in_pipeline(builder, frequency);
    enter_method(builder, parse, call->arguments);
    build_method(builder);
    paths_rescale(builder, 0, frequency); /* the paths that exit were other callers' */
    builder->peak_frequency = peak_frequency;
    if (starts_pipeline)
        builder->pipeline_weight = builder->graph->weight - other_weight;
    if (!caller->caller && builder->graph->weight > weight_before + builder->build->callee_weight)
        builder->build->callee_weight = builder->graph->weight - weight_before;

    builder->parse = caller;
    builder->graph->scope = caller->scope;
    builder->graph->bci = caller->bci;
    size_t slot_bytes = (caller->code->max_locals + (size_t)caller->code->max_stack) * sizeof(struct node *);
    struct node **slots = obstack_copy(&builder->graph->arena, caller->slots, (int)slot_bytes);
    hand_to_caller(parse->returns, caller, slots);
    hand_to_caller(parse->throws, caller, slots);
    hand_to_caller(parse->slow_paths, caller, slots);
    paths_append(call->results, parse->returns);
    throw_in_caller(builder, parse->throws);
    return parse->slow_paths;
}

static struct node *parameter(struct builder *builder, char type, uint32_t index)
{
    return graph_place(builder->graph, &(struct node){.operation = JOB_PARAMETER,
                                                      .type = type_of_letter(type),
                                                      .index = index,
                                                      .flags = NODE_PREEXISTS});
}

/* Gives what the descriptor says to those arguments that are in the array, which is indexed by slot. */
static void type_parameters(struct builder *builder, struct code *code, struct node **by_slot)
{
    const struct method *method = code->method;
    if (!method_is_static(method) && *by_slot++)
        by_slot[-1]->ref = (struct ref_type){.klass = query_holder(builder->query, method), .non_null = true};
    const char *text = method->descriptor->text;
    for (const char *at = text + 1; *at != ')'; by_slot += type_slots(*at), at = descriptor_skip(at))
        if (*by_slot && descriptor_type(at) == 'L')
            (*by_slot)->ref.declared = (struct declared_type){code, 0, (uint16_t)(at - text)};
}

static void enter_root_method(struct builder *builder, struct parse *parse)
{
    const struct method *method = parse->code->method;
    struct node *arguments[UINT8_MAX + 1], *by_slot[UINT8_MAX + 1];
    uint32_t count = 0, slot = 0;
    if (!method_is_static(method))
        arguments[count++] = by_slot[slot++] = parameter(builder, 'L', 0);
    for (const char *at = method->descriptor->text + 1; *at != ')'; slot += type_slots(*at), at = descriptor_skip(at)) {
        arguments[count] = by_slot[slot] = parameter(builder, descriptor_type(at), count);
        count++;
    }
    type_parameters(builder, parse->code, by_slot);
    enter_method(builder, parse, arguments);
}

static const char *enter_root_loop(struct builder *builder, struct parse *parse, uint32_t bci)
{
    struct code *code = parse->code;
    struct obstack *arena = &builder->graph->arena;
    struct slot_map map;
    if (!slot_flow_at(parse->map->flow, bci, &map) || map.stack_slots)
        return "its loop starts with operands on the stack";
    builder->parse = parse;
    begin_bytecode(builder, bci);
    for (uint32_t local = 0; local < code->max_locals; local++)
        if (map.types[local] != SLOT_DEAD && map.types[local] != SLOT_SECOND_HALF)
            parse->slots[local] = parameter(builder, map.types[local], local);
    builder->graph->entry_monitors = map.monitors + !!(code->method->access & ACC_SYNCHRONIZED);
    for (uint32_t count = builder->graph->entry_monitors; count; count--)
        builder->locks = obstack_copy(arena, &((struct held_lock){builder->locks, NULL}), sizeof(struct held_lock));

    struct node **unchanged = obstack_copy(arena, parse->slots, (int)(code->max_locals * sizeof(struct node *)));
    for (uint32_t at = 0; at < code->length; at += bytecode_length(code->bytes, at))
        if (opcode_has(bytecode_opcode(code->bytes, at), BC_STORES))
            unchanged[bytecode_local(code->bytes, at)] = NULL;
    type_parameters(builder, code, unchanged);
    return NULL;
}

const char *graph_build(struct graph *graph, struct build *build)
{
    struct builder builder = {
        .graph = graph, .query = graph->query, .build = build, .memory.valid = true, .group_frequencies = {1}};
    struct block_map *map = block_map_new(&graph->arena, build->code, build->loop_bci < 0 ? 0 : build->loop_bci);
    const char *refusal = map->refusal;
    if (!refusal) {
        struct parse *parse = parse_new(&builder, map);
        graph->scope = parse->scope;
        builder.peak_frequency = map->peak_frequency;
        if (build->loop_bci < 0)
            enter_root_method(&builder, parse);
        else
            refusal = enter_root_loop(&builder, parse, (uint32_t)build->loop_bci);
    }
    if (!refusal) {
        build_method(&builder);
        cfg_analyze(&graph->cfg);
    }
    block_map_free(map);
    for (ptrdiff_t index = 0; index < hmlen(builder.maps); index++)
        block_map_free(builder.maps[index].value);
    hmfree(builder.maps);
    return refusal;
}
