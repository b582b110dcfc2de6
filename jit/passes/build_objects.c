/* The bytecodes for fields, arrays, allocation, type checks and the constant pool. */
#include "jit/passes/builder.h"

#include "jit/cache/history.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/well_known.h"

static unsigned pool_index(const struct builder *builder)
{
    return bytecode_pool_index(builder->parse->code->bytes, builder->parse->bci);
}

static void exit_unresolved(struct builder *builder) { build_exit(builder, EXIT_UNRESOLVED, state_now(builder)); }

static struct klass *pool_class(struct builder *builder)
{
    return query_pool_class(builder->query, builder->parse->code, pool_index(builder));
}

struct node *build_length(struct builder *builder, struct node *array)
{
    return ADD_NODE(builder->graph, IR_LENGTH, JOB_INT, INPUTS(array));
}

struct node *build_class_of(struct builder *builder, struct node *object)
{
    return ADD_NODE(builder->graph, IR_CLASS_OF, JOB_INT, INPUTS(object));
}

struct node *build_is_subtype(struct builder *builder, struct node *klass, struct node *super)
{
    return ADD_NODE(builder->graph, JOB_IS_SUBTYPE, JOB_INT, INPUTS(klass, super));
}

void build_initialization(struct builder *builder, struct klass *klass)
{
    if (query_initialized(builder->query, klass))
        return;
    /* A static method runs only once its class is initialised, or in the thread that is doing that. */
    for (const struct parse *parse = builder->parse; parse; parse = parse->caller)
        if (method_is_static(parse->code->method) && query_holder(builder->query, parse->code->method) == klass)
            return;
    if (klass->state != CLASS_INITIALIZING && may_speculate(builder, EXIT_UNRESOLVED))
        exit_unresolved(builder);
    else
        build_throwing(builder, (struct node){.operation = JOB_INITIALIZE, INPUTS(graph_class(builder->graph, klass))});
}

static struct node *constant_from(struct builder *builder, ref_t object, uint32_t offset, char type, bool stable,
                                  size_t stable_dimensions)
{
    struct queried_constant constant;
    if (!query_read(builder->query, object, offset, type, stable, &constant))
        return NULL;
    struct node *value = graph_queried(builder->graph, type, constant);
    if (stable_dimensions && node_as_object(value))
        value->ref.stable_dimensions = (uint8_t)stable_dimensions;
    return value;
}

struct node *build_constant_field(struct builder *builder, struct node *object, const struct field *field)
{
    ref_t constant = node_as_object(object);
    if (!constant || !(field->stable || field_is_trusted(field)))
        return NULL;
    /* An unreachable path may hold a constant of another class. */
    if (!field_is_static(field) &&
        !query_subtype(builder->query, query_class_of(builder->query, constant), field->holder))
        return NULL;
    return constant_from(builder, constant, field->offset, field->type, !field_is_trusted(field),
                         field->stable ? strspn(field->descriptor->text, "[") : 0);
}

static uint32_t field_flags(const struct field *field)
{
    return (field->access & ACC_VOLATILE ? JOB_VOLATILE : 0) |
           (field_is_trusted(field) && !field_is_static(field) ? NODE_TRUSTED : 0);
}

static struct node field_load(struct graph *graph, struct node **address, const struct field *field)
{
    return (struct node){.operation = JOB_LOAD,
                         .type = type_of_letter(field->type),
                         .inputs = address,
                         .input_count = 2,
                         .detail = memory_of_letter(field->type),
                         .flags = field_flags(field),
                         .index = graph_field_alias(graph, field),
                         .number = field->offset};
}

struct node *known_field_value(struct builder *builder, struct node *object, const struct field *field)
{
    struct node *address[] = {object, NULL}, load = field_load(builder->graph, address, field);
    return fresh_value(builder->graph, *builder_fresh(builder), &load);
}

/* Reflection may change a final field but hardly ever does, and the object that the constructor put there tells far
 * more than its class would. If neither object escapes, the guard goes with them. */
static struct node *expect_first_value(struct builder *builder, struct node *value, const struct node *load)
{
    struct node *first = fresh_last_stored(*builder_fresh(builder), load);
    bool is_telling = first && (node_origin(first)->operation == JOB_NEW ||
                                (node_as_object(first) && fresh_leads_to_function(builder->fresh, first)));
    if (!is_telling || builder->graph->tier != TIER_HOT || !may_speculate(builder, EXIT_FINAL))
        return value;
    struct node *guard = build_guard(builder, (struct test){JOB_EQ, value, first, false}, EXIT_FINAL);
    return guard ? first : value;
}

static struct node *load_field(struct builder *builder, struct node *object, const struct field *field)
{
    struct graph *graph = builder->graph;
    struct node *value = build_constant_field(builder, object, field);
    if (value)
        return value;
    if (field->holder == classes.CallSite && field->offset == offsets.CallSite_target && node_as_object(object) &&
        query_well_known(builder->query, &classes.CallSite) && facts_call_sites_are_steady(builder->build->code)) {
        ref_t target = query_site_target(builder->query, node_as_object(object));
        if (target) {
            build_fresh_word(builder, NULL);
            return graph_object(graph, target);
        }
    }
    struct node *address[] = {object, NULL}, load = field_load(graph, address, field);
    if (load.type == JOB_REF)
        load.ref.declared = (struct declared_type){builder->parse->code, (uint16_t)pool_index(builder), 0};
    /* The collector clears a referent, so a loop that waits for that must read it each time. */
    if (field->holder == classes.Reference && field->offset == offsets.Reference_referent)
        load.flags |= JOB_VOLATILE;
    value = build_node(builder, &load);
    return field->access & ACC_FINAL && load.type == JOB_REF ? expect_first_value(builder, value, &load) : value;
}

static uint32_t card_mark_for(const struct node *value)
{
    return value->type == JOB_REF && !node_is(value, 0) ? JOB_CARD_MARK : 0;
}

static void store_field(struct builder *builder, struct node *object, const struct field *field, struct node *value)
{
    struct graph *graph = builder->graph;
    if (field->type == 'Z')
        value = graph_binary(graph, JOB_AND, value, graph_int(graph, 1));
    uint32_t flags = field_flags(field) | card_mark_for(value);
    /* Serialisers construct an empty string, and fill it in by reflection before they read it. */
    if (field->holder == classes.String)
        flags &= ~(uint32_t)NODE_TRUSTED;
    BUILD(builder, JOB_STORE, JOB_VOID, INPUTS(object, NULL, value), .detail = memory_of_letter(field->type),
          .flags = flags, .index = graph_field_alias(graph, field), .number = field->offset);
    if (!(field->access & ACC_FINAL) && field->stable && !(field->access & ACC_VOLATILE))
        BUILD(builder, JOB_FENCE, JOB_VOID, INPUTS(object), .flags = NODE_STORES_ONLY);
    /* The receiver dominates each of the constructor's returns, which another object need not. */
    if (field->access & ACC_FINAL && !field_is_static(field))
        builder->parse->initialized = builder->parse->receiver;
}

void build_field_access(struct builder *builder, enum opcode opcode)
{
    const struct field *field = query_field(builder->query, builder->parse->code, builder->parse->bci);
    if (!field) {
        exit_unresolved(builder);
        return;
    }
    struct node *value = opcode == OP_PUTFIELD || opcode == OP_PUTSTATIC ? pop(builder) : NULL, *object;
    if (opcode == OP_GETSTATIC || opcode == OP_PUTSTATIC) {
        build_initialization(builder, field->holder);
        object = graph_object(builder->graph, query_mirror(builder->query, field->holder));
    } else {
        object = build_dereference(builder, pop(builder));
    }
    if (value)
        store_field(builder, object, field, value);
    else
        push(builder, load_field(builder, object, field));
}

static struct node *build_range_check(struct builder *builder, struct node *array, struct node *index)
{
    struct node *length = build_length(builder, array);
    return build_check(builder, (struct test){JOB_BELOW, index, length, false}, EXIT_RANGE_CHECK, index, length);
}

static struct ref_type element_type(struct builder *builder, struct node *array)
{
    struct ref_type type = {0};
    const struct klass *klass = node_as_object(array) ? node_class(builder->graph, array, NULL) : array->ref.klass;
    if (klass && klass->kind == KIND_REF_ARRAY)
        type.klass = query_element(builder->query, klass);
    if (array->ref.declared.code && *declared_text(array->ref.declared) == '[') {
        type.declared = array->ref.declared;
        type.declared.offset++;
    }
    return type;
}

/* Elements of primitive arrays are not folded: a string's characters would end up in the cache. */
static struct node *constant_element(struct builder *builder, struct node *array, const struct node *index)
{
    uint8_t dimensions = node_origin(array)->ref.stable_dimensions;
    /* A phi of such an array and null has its type, but is no constant. */
    if (!dimensions || !node_as_object(array) || !node_is_constant(index) ||
        !range_within(index->range, (struct range){0, UINT16_MAX}))
        return NULL;
    return constant_from(builder, node_as_object(array), (uint32_t)(ARRAY_DATA_OFFSET + index->number * sizeof(ref_t)),
                         'L', true, dimensions - 1U);
}

static struct node element_access(enum job_operation operation, char letter, struct node *guard)
{
    enum job_memory memory = memory_of_letter(letter);
    return (struct node){.operation = operation,
                         .detail = memory,
                         .shift = (uint8_t)memory_shift(memory),
                         .index = ALIAS_FIRST_ARRAY + memory,
                         .number = ARRAY_DATA_OFFSET,
                         .guard = guard};
}

static const char ELEMENT_LETTERS[] = "IJFDLBCS";

void build_array_load(struct builder *builder, enum opcode opcode)
{
    struct node *index = pop(builder), *array = build_dereference(builder, pop(builder));
    struct node *constant = opcode == OP_AALOAD && !builder->dead ? constant_element(builder, array, index) : NULL;
    if (constant) {
        push(builder, constant);
        return;
    }
    char letter = ELEMENT_LETTERS[opcode - OP_IALOAD];
    struct node load = element_access(JOB_LOAD, letter, build_range_check(builder, array, index));
    load.type = type_of_letter(letter);
    load.inputs = (struct node *[]){array, index};
    load.input_count = 2;
    if (letter == 'L')
        load.ref = element_type(builder, array);
    push(builder, build_node(builder, &load));
}

static bool has_profile(struct type_profile profile) { return profile.classes[0] || profile.saw_null; }

/* Continues where the object is not null, and returns the path where it is, if there is one. */
static struct path *split_off_null(struct builder *builder, struct node **object)
{
    if ((*object)->ref.non_null)
        return NULL;
    const struct parse *parse = builder->parse;
    struct type_profile profile = history_types(parse->code, parse->bci);
    struct test not_null = {JOB_NE, *object, graph_null(builder->graph), false};
    struct path *null_path = NULL;
    struct node *guard = NULL;
    if (has_profile(profile) && !profile.saw_null && !node_is(*object, 0) &&
        !opcode_has(parse->code->bytes[parse->bci], BC_INVOKES) && may_speculate(builder, EXIT_SAW_NULL))
        guard = build_guard(builder, not_null, EXIT_SAW_NULL);
    else
        null_path = path_split(builder, not_null, 0.85);
    *object = build_refine(builder, *object, (struct ref_type){.non_null = true}, guard);
    return null_path;
}

static bool is_known_instance(struct builder *builder, struct node *object, const struct klass *klass)
{
    if (node_is(object, 0) || (klass->kind == KIND_INSTANCE && !klass->super))
        return true;
    const struct klass *known = node_class(builder->graph, object, NULL);
    return known && query_subtype(builder->query, known, klass);
}

/* Checking for the one class that has been seen is quicker than searching for an interface, and tells more. */
static struct node *guess_exact_class(struct builder *builder, struct node *object, const struct node *wanted)
{
    const struct klass *klass = node_as_class(wanted);
    struct type_profile profile = builder_types(builder);
    if (!klass || klass->depth < DISPLAY_DEPTH || !profile.classes[0] || profile.classes[1] || profile.others ||
        object->ref.exact || node_as_object(object) || !class_is_subtype(profile.classes[0], klass) ||
        builder->graph->tier != TIER_HOT || !may_speculate(builder, EXIT_TYPE))
        return object;
    struct node *seen = graph_class(builder->graph, query_adopt(builder->query, profile.classes[0]));
    struct node *guard =
        build_guard(builder, (struct test){JOB_EQ, build_class_of(builder, object), seen, false}, EXIT_TYPE);
    return build_refine(builder, object, (struct ref_type){.klass = node_as_class(seen), .exact = true}, guard);
}

/* Joins the current path too, with the operands still on the stack, in case another guard follows. */
static void join_within_bytecode(struct builder *builder, struct path *paths)
{
    uint32_t top = builder->parse->top;
    path_suspend(builder, &paths, NULL);
    for (struct path *path = paths; path; path = path->next)
        path->top = builder->parse->top_before;
    paths_join(builder, paths);
    builder->parse->top = top;
}

/* Exits unless the object is null or an instance of the class, and gives it with what that proves. */
static struct node *build_cast(struct builder *builder, struct node *object, struct node *klass)
{
    if (node_is(object, 0) || (node_as_class(klass) && is_known_instance(builder, object, node_as_class(klass))))
        return object;
    struct node *checked = object;
    struct path *paths = split_off_null(builder, &checked);
    checked = guess_exact_class(builder, checked, klass);
    struct node *actual = build_class_of(builder, checked);
    struct test fits = {JOB_NE, build_is_subtype(builder, actual, klass), graph_int(builder->graph, 0), false};
    struct node *guard = builder->parse->code->bytes[builder->parse->bci] == OP_CHECKCAST
                             ? build_check(builder, fits, EXIT_CAST, actual, klass)
                             : build_guard(builder, fits, EXIT_CAST);
    if (!paths)
        return guard ? build_refine(builder, checked, (struct ref_type){.klass = node_as_class(klass)}, guard)
                     : checked;
    join_within_bytecode(builder, paths);
    return node_as_class(klass) ? build_refine(builder, object, (struct ref_type){.klass = node_as_class(klass)}, NULL)
                                : object;
}

/* The class that the array most likely has, or Object[] if nothing better is known. */
static struct klass *likely_array_class(struct builder *builder, struct node *array, bool *exact)
{
    struct klass *klass = node_class(builder->graph, array, exact);
    struct klass *declared = !klass && array->ref.declared.code ? declared_class(array->ref.declared) : NULL;
    if (declared && declared->kind == KIND_REF_ARRAY)
        klass = query_adopt(builder->query, declared);
    if (klass && klass->kind == KIND_REF_ARRAY &&
        (*exact || !exit_history_count(builder->parse->code, EXIT_ARRAY_TYPE)))
        return klass;
    *exact = false;
    return query_array(builder->query, query_well_known(builder->query, &classes.Object));
}

static void build_store_check(struct builder *builder, struct node *array, struct node *value)
{
    struct graph *graph = builder->graph;
    const struct node *source = node_origin(value);
    if (node_is(source, 0) || (source->operation == JOB_LOAD && source->index == ALIAS_FIRST_ARRAY + JOB_REF32 &&
                               node_origin(source->inputs[0]) == node_origin(array)))
        return;
    bool exact;
    struct klass *klass = likely_array_class(builder, array, &exact);
    struct node *array_class = build_class_of(builder, array);
    /* Generic code passes narrower arrays as Object[], and no profile shows it, so there that is a branch. */
    struct path *plain = NULL;
    if (klass == classes.object_array && !exact) {
        plain = path_split(builder, (struct test){JOB_NE, array_class, graph_class(graph, klass), false}, 0.05);
        klass = NULL;
    }
    if (klass)
        build_guard(builder, (struct test){JOB_EQ, array_class, graph_class(graph, klass), false}, EXIT_ARRAY_TYPE);
    build_cast(builder, value,
               klass ? graph_class(graph, query_element(builder->query, klass))
                     : graph_load_immutable(graph, JOB_I32, array_class, offsetof(struct klass, element)));
    if (plain)
        join_within_bytecode(builder, plain);
}

/* bastore serves boolean arrays too, which keep only the lowest bit. */
static struct node *as_byte_or_boolean(struct builder *builder, struct node *array, struct node *value)
{
    struct graph *graph = builder->graph;
    if (range_within(value->range, (struct range){0, 1}))
        return value;
    char letter = node_element_type(graph, array);
    if (letter == 'B')
        return value;
    struct node *mask = graph_int(graph, 1);
    if (letter != 'Z') {
        struct node *booleans = graph_class(graph, query_primitive_array(builder->query, 'Z'));
        mask = graph_select(graph, (struct test){JOB_EQ, build_class_of(builder, array), booleans, false}, mask,
                            graph_int(graph, -1));
    }
    return graph_binary(graph, JOB_AND, value, mask);
}

void build_array_store(struct builder *builder, enum opcode opcode)
{
    struct node *value = pop(builder), *index = pop(builder), *array = build_dereference(builder, pop(builder));
    struct node store =
        element_access(JOB_STORE, ELEMENT_LETTERS[opcode - OP_IASTORE], build_range_check(builder, array, index));
    if (opcode == OP_AASTORE)
        build_store_check(builder, array, value);
    if (opcode == OP_BASTORE)
        value = as_byte_or_boolean(builder, array, value);
    store.flags = card_mark_for(value);
    store.inputs = (struct node *[]){array, index, value};
    store.input_count = 3;
    build_node(builder, &store);
}

void build_checkcast(struct builder *builder)
{
    struct klass *klass = pool_class(builder);
    struct node *object = pop(builder), *null = graph_null(builder->graph);
    if (!klass)
        build_guard(builder, (struct test){JOB_EQ, object, null, false}, EXIT_UNRESOLVED);
    push(builder, klass ? build_cast(builder, object, graph_class(builder->graph, klass)) : null);
}

void build_instance_test(struct builder *builder, struct node *object, struct node *klass, struct path **results)
{
    struct path *null_path = split_off_null(builder, &object);
    path_suspend(builder, results, build_is_subtype(builder, build_class_of(builder, object), klass));
    paths_join(builder, null_path);
    path_suspend(builder, results, graph_int(builder->graph, 0));
}

void build_instanceof(struct builder *builder)
{
    struct klass *klass = pool_class(builder);
    struct node *object = pop(builder);
    struct path *results = NULL;
    if (klass) {
        build_instance_test(builder, object, graph_class(builder->graph, klass), &results);
        build_continuation(builder, results);
        return;
    }
    build_guard(builder, (struct test){JOB_EQ, object, graph_null(builder->graph), false}, EXIT_UNRESOLVED);
    push(builder, graph_int(builder->graph, 0));
}

static struct ref_type new_instance_of(struct klass *klass)
{
    return (struct ref_type){.klass = klass, .exact = true, .non_null = true};
}

struct node *build_new(struct builder *builder, struct klass *klass)
{
    build_initialization(builder, klass);
    return build_throwing(builder, (struct node){.operation = JOB_NEW,
                                                 .type = JOB_REF,
                                                 INPUTS(graph_class(builder->graph, klass)),
                                                 .number = klass->instance_bytes,
                                                 .ref = new_instance_of(klass)});
}

static struct node *allocate_array(struct builder *builder, struct node *klass, struct node *length,
                                   struct ref_type type)
{
    build_guard(builder, (struct test){JOB_GE, length, graph_int(builder->graph, 0), false}, EXIT_RANGE_CHECK);
    return build_throwing(builder, (struct node){.operation = JOB_NEW_ARRAY,
                                                 .type = JOB_REF,
                                                 INPUTS(klass, length),
                                                 .shift = type.klass->element_shift,
                                                 .ref = type});
}

struct node *build_new_array(struct builder *builder, struct klass *klass, struct node *length)
{
    return allocate_array(builder, graph_class(builder->graph, klass), length, new_instance_of(klass));
}

struct node *build_new_reference_array(struct builder *builder, struct node *klass, struct node *length)
{
    struct klass *objects = query_array(builder->query, query_well_known(builder->query, &classes.Object));
    return allocate_array(builder, klass, length, (struct ref_type){.klass = objects, .non_null = true});
}

static struct node *build_multi_array(struct builder *builder, struct klass *klass)
{
    struct node *inputs[UINT8_MAX + 1] = {graph_class(builder->graph, klass)};
    uint32_t dimensions = builder->parse->code->bytes[builder->parse->bci + 3];
    for (uint32_t index = dimensions; index; index--)
        inputs[index] = pop(builder);
    return build_throwing(builder, (struct node){.operation = JOB_NEW_MULTI_ARRAY,
                                                 .type = JOB_REF,
                                                 .inputs = inputs,
                                                 .input_count = dimensions + 1,
                                                 .ref = new_instance_of(klass)});
}

void build_allocation(struct builder *builder, enum opcode opcode)
{
    const struct parse *parse = builder->parse;
    struct klass *klass =
        opcode == OP_NEWARRAY
            ? query_primitive_array(builder->query, bytecode_array_type(parse->code->bytes, parse->bci))
            : pool_class(builder);
    if (klass && opcode == OP_ANEWARRAY)
        klass = query_array(builder->query, klass);
    if (!klass)
        exit_unresolved(builder);
    else if (opcode == OP_MULTIANEWARRAY)
        push(builder, build_multi_array(builder, klass));
    else if (opcode != OP_NEW)
        push(builder, build_new_array(builder, klass, pop(builder)));
    else if (klass->access & (ACC_ABSTRACT | ACC_INTERFACE) || klass->kind == KIND_MIRROR)
        build_exit(builder, EXIT_ALWAYS, state_now(builder));
    else
        push(builder, build_new(builder, klass));
}

static struct node *pool_object(struct builder *builder, unsigned index)
{
    const struct code *code = builder->parse->code;
    char type = constant_type(code->pool, index);
    struct queried_constant constant;
    if (!query_pool_object(builder->query, code, index, &constant))
        return NULL;
    if (type == 'L')
        return graph_queried(builder->graph, 'L', constant);
    /* A box's one field is its first. */
    return constant_from(builder, constant.value.ref, OBJECT_FIELDS_OFFSET, type, false, 0);
}

static struct node *pool_constant(struct builder *builder, unsigned index)
{
    struct graph *graph = builder->graph;
    const struct constant_pool *pool = builder->parse->code->pool;
    switch (pool->tags[index]) {
    case CONSTANT_INTEGER: return graph_constant(graph, JOB_INT, pool->entries[index]);
    case CONSTANT_FLOAT: return graph_constant(graph, JOB_FLOAT, pool->entries[index]);
    case CONSTANT_LONG: return graph_constant(graph, JOB_LONG, (int64_t)pool_wide(pool, index));
    case CONSTANT_DOUBLE: return graph_constant(graph, JOB_DOUBLE, (int64_t)pool_wide(pool, index));
    case CONSTANT_CLASS: {
        const struct klass *klass = pool_class(builder);
        return klass ? graph_object(graph, query_mirror(builder->query, klass)) : NULL;
    }
    default: return pool_object(builder, index);
    }
}

void build_ldc(struct builder *builder)
{
    struct node *constant = pool_constant(builder, pool_index(builder));
    if (constant)
        push(builder, constant);
    else
        exit_unresolved(builder);
}
