/* Copying and comparing arrays and strings in hot code: a guard, and then a step (jit/steps.h) in place of a call. What
 * the guard turns away, the interpreter passes to the method itself. */
#include "jit/passes/builder.h"

#include "jit/steps.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/intrinsics.h"
#include "runtime/model/well_known.h"

/* Elements from an index on. */
struct run {
    struct node *array, *start;
};

/* Gathers the signs of several ints, for one guard to test. signs is NULL at first. */
static void add_sign(struct graph *graph, struct node **signs, struct node *value)
{
    if (value->range.low < 0)
        *signs = *signs ? graph_binary(graph, JOB_OR, *signs, value) : value;
}

/* Given that count is not negative, an end that wraps is. */
static void add_bounds(struct builder *builder, struct node **signs, struct run run, struct node *count)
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

static struct node *build_step(struct builder *builder, enum job_step step, unsigned shift, struct run one,
                               struct run other, struct node *count)
{
    return BUILD(builder, JOB_CALL_LEAF, step == STEP_MISMATCH ? JOB_INT : JOB_VOID,
                 INPUTS(one.array, one.start, other.array, other.start, count), .detail = step, .shift = (uint8_t)shift,
                 .flags = step == STEP_MISMATCH ? NODE_NO_WRITES : NODE_WRITES_ARRAYS);
}

static struct run whole(struct builder *builder, struct node *array)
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

static struct node *build_copy(struct builder *builder, struct klass *klass, struct run from, struct node *count)
{
    struct node *copy = build_unzeroed_array(builder, klass, count);
    build_step(builder, STEP_FILL_NEW, klass->element_shift, whole(builder, copy), from, count);
    return copy;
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

/* The call gives 0 unless the test holds. */
static void require(struct builder *builder, const struct call *call, struct test test, double probability)
{
    struct path *holding = path_split(builder, test_negate(test), 1 - probability);
    call_finish(builder, call, graph_int(builder->graph, 0));
    paths_join(builder, holding);
}

static struct node *bytes_match(struct builder *builder, struct run one, struct run other, struct node *count)
{
    struct node *at = build_step(builder, STEP_MISMATCH, 0, one, other, count);
    return graph_compare(builder->graph, (struct test){JOB_NOT_BELOW, at, count, false});
}

static struct node *build_equals(struct builder *builder, const struct call *call)
{
    struct node *one = build_null_check(builder, call->arguments[0]);
    struct node *other = build_null_check(builder, call->arguments[1]);
    struct node *length = build_length(builder, one), *other_length = build_length(builder, other);
    require(builder, call, (struct test){JOB_EQ, length, other_length, false}, 0.6);
    return bytes_match(builder, whole(builder, one), whole(builder, other),
                       node_is_constant(length) ? length : other_length);
}

/* Whatever the array's length, since the heap's mapping allows that. */
static struct node *load_word(struct builder *builder, struct node *array)
{
    return BUILD(builder, JOB_LOAD, JOB_LONG, INPUTS(array, NULL), .detail = JOB_I64, .flags = NODE_MISMATCHED,
                 .index = ALIAS_FIRST_ARRAY + JOB_I8, .number = ARRAY_DATA_OFFSET);
}

static struct node *byte_of_word(struct graph *graph, struct node *word, struct node *bit)
{
    return graph_convert(graph, JOB_INT, graph_binary(graph, JOB_USHR, word, bit));
}

static struct node *load_byte(struct builder *builder, struct node *array, struct node *index, struct node *guard)
{
    return BUILD(builder, JOB_LOAD, JOB_INT, INPUTS(array, index), .detail = JOB_I8,
                 .index = ALIAS_FIRST_ARRAY + JOB_I8, .number = ARRAY_DATA_OFFSET, .guard = guard);
}

static struct node *subtract_latin1(struct graph *graph, struct node *one, struct node *other)
{
    one = graph_binary(graph, JOB_AND, one, graph_int(graph, UINT8_MAX));
    return graph_binary(graph, JOB_SUB, one, graph_binary(graph, JOB_AND, other, graph_int(graph, UINT8_MAX)));
}

/* Finishes the call if the first words decide it. A branch that is hard to predict most often waits for the result,
 * which words give sooner than vectors do. */
static void compare_first_words(struct builder *builder, const struct call *call, struct node *one, struct node *other,
                                struct node *common)
{
    enum { WORD_BYTES = 8, BYTE_SHIFT = 3 };
    struct graph *graph = builder->graph;
    struct node *word = load_word(builder, one), *other_word = load_word(builder, other);
    struct node *bit =
        BUILD(builder, JOB_TRAILING_ZEROS, JOB_INT, INPUTS(graph_binary(graph, JOB_XOR, word, other_word)));
    struct node *limit =
        BUILD(builder, JOB_MIN, JOB_INT, INPUTS(common, graph_int(graph, WORD_BYTES)), .flags = JOB_BRANCHLESS);
    limit = graph_binary(graph, JOB_SHL, limit, graph_int(graph, BYTE_SHIFT));
    struct path *undecided = path_split(builder, (struct test){JOB_LT, bit, limit, false}, 0.7);
    bit = graph_binary(graph, JOB_AND, bit, graph_int(graph, -(1 << BYTE_SHIFT)));
    word = byte_of_word(graph, word, bit);
    call_finish(builder, call, subtract_latin1(graph, word, byte_of_word(graph, other_word, bit)));
    paths_join(builder, undecided);
}

static struct node *build_compare(struct builder *builder, const struct call *call)
{
    struct graph *graph = builder->graph;
    struct node *one = build_null_check(builder, call->arguments[0]);
    struct node *other = build_null_check(builder, call->arguments[1]);
    struct node *length = build_length(builder, one), *other_length = build_length(builder, other);
    struct node *common = BUILD(builder, JOB_MIN, JOB_INT, INPUTS(length, other_length), .flags = JOB_BRANCHLESS);
    compare_first_words(builder, call, one, other, common);
    struct node *at = build_step(builder, STEP_MISMATCH, 0, whole(builder, one), whole(builder, other), common);
    struct path *differing = path_split(builder, (struct test){JOB_NOT_BELOW, at, common, false}, 0.5);
    call_finish(builder, call, graph_binary(graph, JOB_SUB, length, other_length));
    paths_join(builder, differing);
    struct node *anchor = BUILD(builder, IR_ANCHOR, JOB_VOID), *first = load_byte(builder, one, at, anchor);
    return subtract_latin1(graph, first, load_byte(builder, other, at, anchor));
}

struct string_parts {
    struct node *bytes, *coder;
};

static struct node *load_string_field(struct builder *builder, struct node *string, uint32_t offset)
{
    const struct klass *klass = query_well_known(builder->query, &classes.String);
    const struct field *field = query_field_at(builder->query, klass, offset);
    struct node *constant = build_constant_field(builder, string, field);
    return constant ? constant
                    : BUILD(builder, JOB_LOAD, type_of_letter(field->type), INPUTS(string, NULL),
                            .detail = memory_of_letter(field->type), .flags = NODE_TRUSTED,
                            .index = graph_field_alias(builder->graph, field), .number = offset);
}

static struct string_parts load_string(struct builder *builder, struct node *string)
{
    string = build_null_check(builder, string);
    struct node *bytes = load_string_field(builder, string, offsets.String_value);
    if (bytes->operation == JOB_LOAD)
        bytes->ref.klass = query_primitive_array(builder->query, 'B');
    return (struct string_parts){build_null_check(builder, bytes),
                                 load_string_field(builder, string, offsets.String_coder)};
}

/* The count bytes from a character on. The call gives 0 unless the string has them. */
static struct run require_region(struct builder *builder, const struct call *call, struct string_parts string,
                                 struct node *start, struct node *count)
{
    struct graph *graph = builder->graph;
    struct node *spare = graph_binary(graph, JOB_SUB, build_length(builder, string.bytes), count);
    require(builder, call, (struct test){JOB_GE, start, graph_int(graph, 0), false}, 0.95);
    require(builder, call, (struct test){JOB_LE, start, graph_binary(graph, JOB_SHR, spare, string.coder), false}, 0.9);
    return (struct run){string.bytes, graph_binary(graph, JOB_SHL, start, string.coder)};
}

static struct node *build_starts_with(struct builder *builder, const struct call *call)
{
    struct string_parts text = load_string(builder, call->arguments[0]);
    struct string_parts prefix = load_string(builder, call->arguments[1]);
    build_guard(builder, (struct test){JOB_EQ, text.coder, prefix.coder, false}, EXIT_INTRINSIC);
    text.coder = prefix.coder;
    struct node *count = build_length(builder, prefix.bytes);
    struct run region = require_region(builder, call, text, call->arguments[2], count);
    return bytes_match(builder, region, whole(builder, prefix.bytes), count);
}

static struct node *build_region_matches(struct builder *builder, const struct call *call)
{
    struct graph *graph = builder->graph;
    struct string_parts one = load_string(builder, call->arguments[0]);
    struct string_parts other = load_string(builder, call->arguments[2]);
    struct node *latin1 = graph_int(graph, 0), *count = call->arguments[4];
    build_guard(builder, (struct test){JOB_EQ, graph_binary(graph, JOB_OR, one.coder, other.coder), latin1, false},
                EXIT_INTRINSIC);
    guard_signs(builder, count);
    one.coder = other.coder = latin1;
    struct run region = require_region(builder, call, one, call->arguments[1], count);
    return bytes_match(builder, region, require_region(builder, call, other, call->arguments[3], count), count);
}

struct node *build_array_intrinsic(struct builder *builder, const struct call *call, const struct method *method)
{
    struct node **arguments = call->arguments;
    if (builder->graph->tier != TIER_HOT || !may_speculate(builder, EXIT_INTRINSIC))
        return NULL;
    switch (method->intrinsic) {
    case INTRINSIC_system_arraycopy: return build_array_copy(builder, arguments);
    case INTRINSIC_arrays_copyOfByteRange: return build_range_copy(builder, 'B', arguments);
    case INTRINSIC_arrays_copyOfCharRange: return build_range_copy(builder, 'C', arguments);
    case INTRINSIC_arrays_copyOfIntRange: return build_range_copy(builder, 'I', arguments);
    case INTRINSIC_arrays_copyOfLongRange: return build_range_copy(builder, 'J', arguments);
    case INTRINSIC_object_clone: return build_clone(builder, arguments[0]);
    case INTRINSIC_unsafe_allocateUninitializedArray:
        return build_uninitialized_array(builder, arguments[1], arguments[2]);
    case INTRINSIC_latin1_equals:
    case INTRINSIC_utf16_equals: return build_equals(builder, call);
    case INTRINSIC_latin1_compareTo: return build_compare(builder, call);
    case INTRINSIC_string_startsWith: return build_starts_with(builder, call);
    case INTRINSIC_string_regionMatches: return build_region_matches(builder, call);
    default: return NULL;
    }
}
