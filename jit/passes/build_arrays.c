/* Copying arrays in hot code: a guard, and then a step in place of a call. What the guard turns away, the interpreter
 * passes to the method itself. */
#include "jit/passes/runs.h"

#include "runtime/model/descriptor.h"
#include "runtime/model/intrinsics.h"

static void add_sign(struct graph *graph, struct node **signs, struct node *value)
{
    if (value->range.low < 0)
        *signs = *signs ? graph_binary(graph, JOB_OR, *signs, value) : value;
}

void add_bounds(struct builder *builder, struct node **signs, struct run run, struct node *count)
{
    struct graph *graph = builder->graph;
    struct node *end = graph_binary(graph, JOB_ADD, run.start, count);
    add_sign(graph, signs, run.start);
    add_sign(graph, signs, end);
    add_sign(graph, signs, graph_binary(graph, JOB_SUB, build_length(builder, run.array), end));
}

static void guard_signs(struct builder *builder, struct node *signs)
{
    if (signs)
        build_guard(builder, (struct test){JOB_GE, signs, graph_int(builder->graph, 0), false}, EXIT_INTRINSIC);
}

struct node *build_step(struct builder *builder, enum job_step step, unsigned shift, struct run one, struct run other,
                        struct node *count)
{
    return BUILD(builder, JOB_CALL_LEAF, step == STEP_MISMATCH ? JOB_INT : JOB_VOID,
                 INPUTS(one.array, one.start, other.array, other.start, count), .detail = step, .shift = (uint8_t)shift,
                 .flags = step == STEP_MISMATCH ? NODE_NO_WRITES : NODE_WRITES_ARRAYS);
}

struct run whole(struct builder *builder, struct node *array)
{
    return (struct run){array, graph_int(builder->graph, 0)};
}

static struct node *build_array_copy(struct builder *builder, struct node **arguments)
{
    struct graph *graph = builder->graph;
    char type = node_element_type(graph, arguments[0]);
    if (!type || type == 'L' || type != node_element_type(graph, arguments[2]))
        return NULL;
    struct run from = {build_null_check(builder, arguments[0]), arguments[1]};
    struct run to = {build_null_check(builder, arguments[2]), arguments[3]};
    struct node *count = arguments[4], *signs = NULL;
    add_sign(graph, &signs, count);
    add_bounds(builder, &signs, from, count);
    add_bounds(builder, &signs, to, count);
    guard_signs(builder, signs);
    return build_step(builder, STEP_MOVE, type_shift(type), to, from, count);
}

static struct node *build_unzeroed_array(struct builder *builder, struct klass *klass, struct node *length)
{
    struct node *array = build_new_array(builder, klass, length);
    array->flags |= JOB_UNZEROED;
    return array;
}

/* A collection may yet come between the two, so references are copied as arraycopy() does it, which cannot decline
 * here. Where none does, initialization.c makes that a step too. */
static struct node *build_copy(struct builder *builder, struct klass *klass, struct run from, struct node *count)
{
    bool has_references = klass->kind == KIND_REF_ARRAY;
    struct run to = whole(builder, (has_references ? build_new_array : build_unzeroed_array)(builder, klass, count));
    if (has_references)
        BUILD(builder, JOB_CALL_LEAF, JOB_VOID, INPUTS(from.array, from.start, to.array, to.start, count),
              .index = INTRINSIC_system_arraycopy, .flags = NODE_WRITES_ARRAYS);
    else
        build_step(builder, STEP_FILL_NEW, klass->element_shift, to, from, count);
    return to.array;
}

/* A range that needs padding is left to the method. */
static struct node *build_range_copy(struct builder *builder, char type, struct node **arguments)
{
    struct graph *graph = builder->graph;
    struct run from = {build_null_check(builder, arguments[0]), arguments[1]};
    struct node *count = graph_binary(graph, JOB_SUB, arguments[2], from.start), *signs = NULL;
    add_bounds(builder, &signs, from, count);
    guard_signs(builder, signs);
    build_guard(builder, (struct test){JOB_GE, count, graph_int(graph, 0), false}, EXIT_INTRINSIC);
    return build_copy(builder, query_primitive_array(builder->query, type), from, count);
}

/* Escape analysis can see through this, so an enum's values() may allocate nothing. */
static struct node *clone_by_elements(struct builder *builder, struct klass *klass, struct node *original,
                                      struct node *length)
{
    struct node *copy = build_new_array(builder, klass, length);
    for (int64_t index = 0; index < length->number; index++) {
        int64_t offset = ARRAY_DATA_OFFSET + (index << klass->element_shift);
        struct node *element =
            BUILD(builder, JOB_LOAD, JOB_REF, INPUTS(original, NULL), .detail = JOB_REF32,
                  .index = ALIAS_FIRST_ARRAY + JOB_REF32, .number = offset,
                  .guard = BUILD(builder, IR_ANCHOR, JOB_VOID), .ref.klass = query_element(builder->query, klass));
        BUILD(builder, JOB_STORE, JOB_VOID, INPUTS(copy, NULL, element), .detail = JOB_REF32, .flags = JOB_CARD_MARK,
              .index = ALIAS_FIRST_ARRAY + JOB_REF32, .number = offset);
    }
    return copy;
}

static struct node *build_clone(struct builder *builder, struct node *original)
{
    enum { MAX_CLONED_ELEMENTS = 8 };
    struct graph *graph = builder->graph;
    struct klass *klass = node_class(graph, original, NULL);
    if (!klass || !class_is_array(klass))
        return NULL;
    build_guard(builder, (struct test){JOB_EQ, build_class_of(builder, original), graph_class(graph, klass), false},
                EXIT_INTRINSIC);
    struct node *length = build_length(builder, original);
    if (klass->kind == KIND_REF_ARRAY && node_is_constant(length) && length->number <= MAX_CLONED_ELEMENTS)
        return clone_by_elements(builder, klass, original, length);
    return build_copy(builder, klass, whole(builder, original), length);
}

static struct node *build_uninitialized_array(struct builder *builder, struct node *mirror, struct node *length)
{
    ref_t constant = node_as_object(mirror);
    const struct klass *element = constant ? query_mirrored(builder->query, constant) : NULL;
    return element && class_is_primitive(element) && element->primitive_type != 'V'
               ? build_unzeroed_array(builder, query_primitive_array(builder->query, element->primitive_type), length)
               : NULL;
}

static struct node *build_copying(struct builder *builder, const struct call *call, const struct method *method)
{
    struct node **arguments = call->arguments;
    switch (method->intrinsic) {
    case INTRINSIC_system_arraycopy: return build_array_copy(builder, arguments);
    case INTRINSIC_arrays_copyOfByteRange: return build_range_copy(builder, 'B', arguments);
    case INTRINSIC_arrays_copyOfCharRange: return build_range_copy(builder, 'C', arguments);
    case INTRINSIC_arrays_copyOfIntRange: return build_range_copy(builder, 'I', arguments);
    case INTRINSIC_arrays_copyOfLongRange: return build_range_copy(builder, 'J', arguments);
    case INTRINSIC_object_clone: return build_clone(builder, arguments[0]);
    case INTRINSIC_unsafe_allocateUninitializedArray:
        return build_uninitialized_array(builder, arguments[1], arguments[2]);
    default: return NULL;
    }
}

struct node *build_array_intrinsic(struct builder *builder, const struct call *call, const struct method *method)
{
    if (builder->graph->tier != TIER_HOT)
        return NULL;
    struct node *result = may_speculate(builder, EXIT_INTRINSIC) ? build_copying(builder, call, method) : NULL;
    return result ? result : build_string_intrinsic(builder, call, method);
}
