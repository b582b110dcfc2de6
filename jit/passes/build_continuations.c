/* A join loses what each path knew of the value that it brings. So where that value is about to be tested, cast, read
 * or called, the few bytecodes up to there are parsed again for each kind of value, and the paths meet afterwards. */
#include "jit/passes/builder.h"

#include "runtime/model/descriptor.h"

enum {
    MAX_COPIED_BYTES = 10, /* of the end of a block that tests the value */
    MAX_BYTES_TO_USE = 14, /* between an object and what uses it */
    MAX_COPIED_CALLS = 3,
    MAX_COPIED_READS = 8,
    BRANCH_BYTES = 3,
    NO_USE = 0,
};

/* Of the paths' runs, for one to be kept apart. */
static const double MIN_OBJECT_SHARE = 0.05;

/* Whether the block goes on from here only to move values about, and then branches or returns. */
static bool soon_tests_value(const struct parse *parse, uint32_t bci)
{
    const uint8_t *bytes = parse->code->bytes;
    if (parse->block->end - bci > MAX_COPIED_BYTES)
        return false;
    for (; bci < parse->block->end; bci += bytecode_length(bytes, bci)) {
        enum opcode opcode = bytecode_opcode(bytes, bci);
        if (opcode_has(opcode, BC_RETURNS))
            return parse->caller && !parse->lock;
        if (opcode_has(opcode, BC_BRANCHES))
            return true;
        if (!opcode_has(opcode, BC_LOADS | BC_STORES | BC_SHUFFLES) && opcode > OP_SIPUSH)
            return false;
    }
    return false;
}

enum value_kind { VALUE_UNKNOWN, VALUE_ZERO, VALUE_NEGATIVE, VALUE_POSITIVE, VALUE_COMPARISON };
static_assert(VALUE_COMPARISON < (int)VALUE_KINDS, "the other kinds are for further comparisons");

/* An object that is not null counts as positive. */
static enum value_kind kind_of(const struct node *value)
{
    if (!value || node_is_floating(value))
        return VALUE_UNKNOWN;
    if (node_is(value, 0))
        return VALUE_ZERO;
    if (value->type == JOB_REF)
        return value->ref.non_null ? VALUE_POSITIVE : VALUE_UNKNOWN;
    if (value->operation == JOB_COMPARE || value->operation == JOB_COMPARE3)
        return VALUE_COMPARISON;
    return value->range.low > 0 ? VALUE_POSITIVE : value->range.high < 0 ? VALUE_NEGATIVE : VALUE_UNKNOWN;
}

/* A test then costs nothing on the paths that know its outcome, and each arm keeps what its path proved. */
static void sort_by_kind(struct path *paths, uint32_t slot, struct path **by_kind)
{
    unsigned comparisons = 0;
    for (struct path *path = paths, *next; path; path = next) {
        next = path->next;
        unsigned kind = kind_of(path_slot(path, slot));
        if (kind == VALUE_COMPARISON)
            kind = kind + comparisons < VALUE_KINDS ? kind + comparisons++ : VALUE_UNKNOWN;
        path->next = NULL;
        paths_append(&by_kind[kind], path);
    }
}

/* The slot that the block tests against zero, if that is all it does; or PATH_VALUE, which is empty at a junction.
 * A loop keeps its one latch, so that it is still known to be counted. */
static uint32_t tested_slot(const struct parse *parse, const struct path *paths)
{
    const uint8_t *bytes = parse->code->bytes;
    uint32_t start = parse->block->start;
    if (block_closes_or_opens_loop(parse->block) || parse->block->block.successor_count < 2 ||
        !soon_tests_value(parse, start))
        return PATH_VALUE;
    enum opcode branch = bytes[parse->block->end - BRANCH_BYTES];
    if (strlen(opcode_info[branch].pops) != 1)
        return PATH_VALUE;
    if (paths->top > parse->code->max_locals)
        return paths->top - 1;
    return opcode_has(bytecode_opcode(bytes, start), BC_LOADS) ? bytecode_local(bytes, start) : PATH_VALUE;
}

void paths_sort_for_block(const struct parse *parse, struct path *paths, struct path **by_kind)
{
    sort_by_kind(paths, tested_slot(parse, paths), by_kind);
}

double paths_frequency(const struct path *paths)
{
    double frequency = 0;
    for (const struct path *path = paths; path; path = path->next)
        frequency += path->block->frequency;
    return frequency;
}

static bool brings_known_object(const struct path *path, uint32_t slot)
{
    struct node *value = path_slot(path, slot);
    return value &&
           (node_as_object(value) || node_origin(value)->operation == IR_BOX || fresh_is_private(path->fresh, value));
}

bool paths_bring_private_object(const struct path *paths, uint32_t slot)
{
    double least = paths_frequency(paths) * MIN_OBJECT_SHARE;
    for (const struct path *path = paths; path; path = path->next)
        if (path_slot(path, slot) && path->block->frequency >= least &&
            fresh_is_private(path->fresh, path_slot(path, slot)))
            return true;
    return false;
}

void paths_sort_by_object(struct path *paths, uint32_t slot, struct path **groups, size_t count)
{
    double least = paths_frequency(paths) * MIN_OBJECT_SHARE;
    struct path *others = NULL;
    size_t used = 0;
    groups[0] = NULL;
    for (struct path *path = paths, *next; path; path = next) {
        next = path->next;
        path->next = NULL;
        bool is_known = brings_known_object(path, slot);
        size_t index = is_known ? 0 : used;
        while (index < used && node_origin(path_slot(groups[index], slot)) != node_origin(path_slot(path, slot)))
            index++;
        used += index == used && is_known && used < count - 1 && path->block->frequency >= least;
        paths_append(index < used ? &groups[index] : &others, path);
    }
    groups[used] = others;
}

static const char *descriptor_at(const struct parse *parse, uint32_t bci)
{
    return pool_member_descriptor(parse->code->pool, bytecode_pool_index(parse->code->bytes, bci))->text;
}

static uint32_t argument_slots(const char *descriptor)
{
    uint32_t slots = 0;
    for (const char *at = descriptor + 1; *at != ')'; at = descriptor_skip(at))
        slots += type_slots(*at);
    return slots;
}

/* Past a store of the result and a load of the same local, if those come first. */
static uint32_t skip_naming(const struct parse *parse, uint32_t bci)
{
    const uint8_t *bytes = parse->code->bytes;
    if (!opcode_has(bytecode_opcode(bytes, bci), BC_STORES) || bytecode_opcode(bytes, bci) == OP_IINC)
        return bci;
    uint32_t load = bci + bytecode_length(bytes, bci);
    bool reloads = load < parse->block->end && bytecode_opcode(bytes, load) != OP_IINC &&
                   opcode_has(bytecode_opcode(bytes, load), BC_LOADS) &&
                   bytecode_local(bytes, load) == bytecode_local(bytes, bci);
    return reloads ? load + bytecode_length(bytes, load) : bci;
}

/* The bytecode that casts, reads or calls the result, if only arguments are prepared before it; or NO_USE. */
static uint32_t find_use(const struct parse *parse)
{
    const uint8_t *bytes = parse->code->bytes;
    uint32_t first = skip_naming(parse, parse->next_bci), above = 0;
    for (uint32_t bci = first; bci < parse->block->end && bci - first <= MAX_BYTES_TO_USE;
         bci += bytecode_length(bytes, bci)) {
        enum opcode opcode = bytecode_opcode(bytes, bci);
        if (opcode == OP_INVOKEVIRTUAL || opcode == OP_INVOKEINTERFACE)
            return argument_slots(descriptor_at(parse, bci)) == above ? bci : NO_USE;
        if (!above && (opcode == OP_CHECKCAST || opcode == OP_GETFIELD))
            return bci;
        bool takes_only_arguments = opcode <= OP_ALOAD_3 || opcode == OP_GETSTATIC || opcode == OP_GETFIELD ||
                                    ((opcode == OP_INVOKESTATIC || opcode == OP_INVOKEDYNAMIC) &&
                                     argument_slots(descriptor_at(parse, bci)) <= above);
        struct slot_map before, after;
        if (!takes_only_arguments || !slot_flow_at(parse->map->flow, bci, &before) ||
            !slot_flow_at(parse->map->flow, bci + bytecode_length(bytes, bci), &after))
            break;
        above += after.stack_slots - before.stack_slots;
    }
    return NO_USE;
}

/* A cast, a read, or a call that takes nothing and gives a number, as unboxing does. */
static bool is_slight(const struct parse *parse, uint32_t use)
{
    if (!opcode_has(parse->code->bytes[use], BC_INVOKES))
        return true;
    const char *descriptor = descriptor_at(parse, use);
    return descriptor[1] == ')' && !strchr("L[V", descriptor[2]);
}

/* Parses up to and including the use for each group, and gives the paths with the use's result. */
static struct path *build_uses(struct builder *builder, struct path **groups, uint32_t use)
{
    struct parse *parse = builder->parse;
    struct path *results = NULL;
    uint32_t first = parse->next_bci;
    parse->use_results = &results;
    parse->use_bci = use;
    for (size_t index = 0; index < MAX_COPIED_READS && groups[index]; index++) {
        push(builder, paths_join(builder, groups[index]));
        build_bytecodes(builder, first, use + 1);
        if (!builder->dead)
            path_suspend(builder, &results, pop(builder));
    }
    parse->use_results = NULL;
    begin_bytecode(builder, use);
    return results;
}

/* Whether the result is only stored, for a loop that follows. */
static bool enters_loop(const struct builder *builder, const struct path *paths)
{
    const struct parse *parse = builder->parse;
    const uint8_t *bytes = parse->code->bytes;
    uint32_t store = parse->next_bci;
    const struct bytecode_block *header = block_successor(parse->block, parse->block->end, NULL);
    return header && opcode_has(bytecode_opcode(bytes, store), BC_STORES) &&
           store + bytecode_length(bytes, store) == parse->block->end &&
           loop_may_have_versions(builder, header, bytecode_local(bytes, store), paths_frequency(paths));
}

static void finish_block_for_each(struct builder *builder, struct path **groups, size_t count)
{
    uint32_t next_bci = builder->parse->next_bci;
    for (size_t index = 0; index < count; index++) {
        if (groups[index]) {
            push(builder, paths_join(builder, groups[index]));
            build_rest_of_block(builder, next_bci);
        }
    }
}

/* Returns whether it did. */
static bool continue_by_object(struct builder *builder, struct path *paths)
{
    const struct parse *parse = builder->parse;
    struct path *groups[MAX_COPIED_READS] = {0};
    bool spares_allocation = paths_bring_private_object(paths, PATH_VALUE);
    if (parse->code->bytes[parse->next_bci] == OP_ARETURN && parse->caller && !parse->lock) {
        for (struct path *path = paths, *next; path; path = next) {
            next = path->next;
            path->next = NULL;
            build_return(builder, paths_join(builder, path));
        }
        return true;
    }
    if (spares_allocation && enters_loop(builder, paths)) {
        paths_sort_by_object(paths, PATH_VALUE, groups, MAX_COPIED_CALLS);
        finish_block_for_each(builder, groups, MAX_COPIED_CALLS);
        return true;
    }
    uint32_t use = find_use(parse);
    if (use == NO_USE || !(spares_allocation || is_slight(parse, use)) ||
        !inlining_allows_copy(builder, paths_frequency(paths)))
        return false;
    paths_sort_by_object(paths, PATH_VALUE, groups, is_slight(parse, use) ? MAX_COPIED_READS : MAX_COPIED_CALLS);
    build_continuation(builder, build_uses(builder, groups, use));
    return true;
}

static bool any_brings_known_object(const struct path *paths)
{
    while (paths && !brings_known_object(paths, PATH_VALUE))
        paths = paths->next;
    return paths != NULL;
}

bool build_block_by_object(struct builder *builder, struct path *paths)
{
    struct parse *parse = builder->parse;
    if (!paths->next || paths->top == parse->code->max_locals || !paths_bring_private_object(paths, paths->top - 1))
        return false;
    begin_bytecode(builder, parse->block->start);
    parse->next_bci = parse->block->start;
    for (struct path *path = paths; path; path = path->next)
        path->value = path->slots[--path->top];
    if (continue_by_object(builder, paths)) {
        build_rest_of_block(builder, parse->next_bci);
        return true;
    }
    for (struct path *path = paths; path; path = path->next) {
        path->value = NULL;
        path->top++;
    }
    return false;
}

void build_continuation(struct builder *builder, struct path *paths)
{
    struct parse *parse = builder->parse;
    if (parse->use_results && parse->bci == parse->use_bci) {
        paths_append(parse->use_results, paths);
        path_end(builder);
        return;
    }
    bool may_part = paths && paths->next && paths->value && !parse->use_results;
    if (may_part && parse->next_bci < parse->block->end && any_brings_known_object(paths) &&
        continue_by_object(builder, paths))
        return;
    if (may_part && soon_tests_value(parse, parse->next_bci)) {
        struct path *by_kind[VALUE_KINDS] = {0};
        sort_by_kind(paths, PATH_VALUE, by_kind);
        finish_block_for_each(builder, by_kind, VALUE_KINDS);
        return;
    }
    struct node *value = paths_join(builder, paths);
    if (value)
        push(builder, value);
}
