/* Comparing and appending strings in hot code, for the usual case: text that is Latin-1, or has one coder. */
#include "jit/passes/runs.h"

#include "jit/cache/history.h"
#include "runtime/link/members.h"
#include "runtime/model/intrinsics.h"
#include "runtime/model/well_known.h"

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

static struct node *load_member(struct builder *builder, struct node *object, const struct field *field)
{
    return build_constant_field(builder, object, field)
               ?: BUILD(builder, JOB_LOAD, type_of_letter(field->type), INPUTS(object, NULL),
                        .detail = memory_of_letter(field->type), .flags = field_is_trusted(field) ? NODE_TRUSTED : 0,
                        .index = graph_field_alias(builder->graph, field), .number = field->offset);
}

static struct node *load_bytes(struct builder *builder, struct node *object, const struct field *field)
{
    struct node *bytes = load_member(builder, object, field);
    if (bytes->operation == JOB_LOAD)
        bytes->ref.klass = query_primitive_array(builder->query, 'B');
    return build_null_check(builder, bytes);
}

static struct string_parts load_string(struct builder *builder, struct node *string)
{
    const struct klass *klass = query_well_known(builder->query, &classes.String);
    string = build_null_check(builder, string);
    struct node *bytes = load_bytes(builder, string, query_field_at(builder->query, klass, offsets.String_value));
    return (struct string_parts){
        bytes, load_member(builder, string, query_field_at(builder->query, klass, offsets.String_coder))};
}

/* What becomes of a call's other cases: they exit while that may be guessed, and otherwise go on to the bytecode. */
struct unusual {
    bool exits;
    struct path *paths;
};

/* Gives what later nodes may rest on, or NULL if that is only their place. */
static struct node *expect(struct builder *builder, struct unusual *unusual, struct test test)
{
    if (unusual->exits)
        return build_guard(builder, test, EXIT_INTRINSIC);
    paths_append(&unusual->paths, path_split(builder, test, 0.98));
    return NULL;
}

static struct test are_zero(struct graph *graph, struct node *one, struct node *other)
{
    return (struct test){JOB_EQ, graph_binary(graph, JOB_OR, one, other), graph_int(graph, 0), false};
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

static struct node *build_starts_with(struct builder *builder, const struct call *call, struct unusual *unusual)
{
    struct string_parts text = load_string(builder, call->arguments[0]);
    struct string_parts prefix = load_string(builder, call->arguments[1]);
    expect(builder, unusual, (struct test){JOB_EQ, text.coder, prefix.coder, false});
    text.coder = prefix.coder;
    struct node *count = build_length(builder, prefix.bytes);
    struct run region = require_region(builder, call, text, call->arguments[2], count);
    return bytes_match(builder, region, whole(builder, prefix.bytes), count);
}

static struct node *build_region_matches(struct builder *builder, const struct call *call, struct unusual *unusual)
{
    struct string_parts one = load_string(builder, call->arguments[0]);
    struct string_parts other = load_string(builder, call->arguments[2]);
    struct node *count = call->arguments[4];
    expect(builder, unusual, are_zero(builder->graph, one.coder, other.coder));
    expect(builder, unusual, (struct test){JOB_GE, count, graph_int(builder->graph, 0), false});
    one.coder = other.coder = graph_int(builder->graph, 0);
    struct run region = require_region(builder, call, one, call->arguments[1], count);
    return bytes_match(builder, region, require_region(builder, call, other, call->arguments[3], count), count);
}

/* A StringBuilder's fields, each read once: nothing else keeps a thread that races with this one within the array. */
struct buffer {
    struct node *object, *bytes, *length, *coder;
    const struct field *bytes_field, *length_field;
    struct unusual *unusual;
};

/* Every call site learns from the first that has met other text, or each would have to exit in its turn. */
static bool builders_have_widened(const struct klass *klass)
{
    const struct method *inflate =
        class_find_method(klass, symbol_find("inflate", strlen("inflate")), symbol_find("()V", strlen("()V")));
    return inflate && history_has_run(inflate->code);
}

static struct buffer load_buffer(struct builder *builder, struct node *object, const struct method *method,
                                 struct unusual *unusual)
{
    const struct klass *klass = query_holder(builder->query, method);
    unusual->exits &= !builders_have_widened(klass);
    struct buffer buffer = {.object = object,
                            .unusual = unusual,
                            .bytes_field = query_field_at(builder->query, klass, class_field_offset(klass, "value")),
                            .length_field = query_field_at(builder->query, klass, class_field_offset(klass, "count"))};
    buffer.bytes = load_bytes(builder, object, buffer.bytes_field);
    buffer.length = load_member(builder, object, buffer.length_field);
    buffer.coder =
        load_member(builder, object, query_field_at(builder->query, klass, class_field_offset(klass, "coder")));
    return buffer;
}

static void store_member(struct builder *builder, struct node *object, const struct field *field, struct node *value)
{
    BUILD(builder, JOB_STORE, JOB_VOID, INPUTS(object, NULL, value), .detail = memory_of_letter(field->type),
          .flags = value->type == JOB_REF ? JOB_CARD_MARK : 0, .index = graph_field_alias(builder->graph, field),
          .number = field->offset);
}

/* Gives the array that has room for needed bytes: the buffer's own, unless the test holds. Then it is one of twice the
 * size plus two, or of just what is needed if that is more, as ensureCapacity() specifies. */
static struct node *make_room(struct builder *builder, struct buffer buffer, struct node *needed, struct test is_full,
                              double probability)
{
    enum { SAFE_TO_DOUBLE = 1 << 29 };
    struct graph *graph = builder->graph;
    struct node *capacity = build_length(builder, buffer.bytes);
    struct path *paths = path_split(builder, is_full, probability);
    if (paths)
        paths->value = buffer.bytes;
    struct node *sizes = graph_binary(graph, JOB_OR, buffer.length, needed);
    expect(builder, buffer.unusual, (struct test){JOB_BELOW, sizes, graph_int(graph, SAFE_TO_DOUBLE), false});
    struct node *doubled =
        graph_binary(graph, JOB_ADD, graph_binary(graph, JOB_ADD, capacity, capacity), graph_int(graph, 2));
    struct node *larger =
        build_new_array(builder, query_primitive_array(builder->query, 'B'),
                        BUILD(builder, JOB_MAX, JOB_INT, INPUTS(doubled, needed), .flags = JOB_BRANCHLESS));
    build_step(builder, STEP_MOVE_MANY, 0, whole(builder, larger), whole(builder, buffer.bytes), capacity);
    store_member(builder, buffer.object, buffer.bytes_field, larger);
    path_suspend(builder, &paths, larger);
    return paths_join(builder, paths) ?: larger;
}

static struct node *build_append_char(struct builder *builder, const struct call *call, const struct method *method,
                                      struct unusual *unusual)
{
    struct graph *graph = builder->graph;
    struct buffer buffer = load_buffer(builder, call->arguments[0], method, unusual);
    struct node *character = call->arguments[1],
                *end = graph_binary(graph, JOB_ADD, buffer.length, graph_int(graph, 1));
    expect(builder, unusual,
           are_zero(graph, buffer.coder, graph_binary(graph, JOB_USHR, character, graph_int(graph, 8))));
    struct test is_full = {JOB_NOT_BELOW, buffer.length, build_length(builder, buffer.bytes), false};
    struct node *bytes = make_room(builder, buffer, end, is_full, 0.02);
    BUILD(builder, JOB_STORE, JOB_VOID, INPUTS(bytes, buffer.length, character), .detail = JOB_I8,
          .index = ALIAS_FIRST_ARRAY + JOB_I8, .number = ARRAY_DATA_OFFSET,
          .guard = BUILD(builder, IR_ANCHOR, JOB_VOID));
    store_member(builder, buffer.object, buffer.length_field, end);
    return buffer.object;
}

static struct node *build_append_string(struct builder *builder, const struct call *call, const struct method *method,
                                        struct unusual *unusual)
{
    struct graph *graph = builder->graph;
    struct node *string = call->arguments[1], *signs = NULL;
    struct node *guard = expect(builder, unusual, (struct test){JOB_NE, string, graph_null(graph), false});
    struct string_parts text =
        load_string(builder, build_refine(builder, string, (struct ref_type){.non_null = true}, guard));
    struct buffer buffer = load_buffer(builder, call->arguments[0], method, unusual);
    expect(builder, unusual, are_zero(graph, buffer.coder, text.coder));
    struct node *count = build_length(builder, text.bytes), *end = graph_binary(graph, JOB_ADD, buffer.length, count);
    add_bounds(builder, &signs, (struct run){buffer.bytes, buffer.length}, count);
    struct test is_full = {JOB_LT, signs ? signs : graph_int(graph, 0), graph_int(graph, 0), false};
    struct node *bytes = make_room(builder, buffer, end, is_full, 0.1);
    build_step(builder, STEP_MOVE, 0, (struct run){bytes, buffer.length}, whole(builder, text.bytes), count);
    store_member(builder, buffer.object, buffer.length_field, end);
    return buffer.object;
}

/* The method's own profile has seen both codings if any caller has. A loop is much better without the choice.
 * One failure ends the guess for the whole calling method, or each of its sites would have to exit in its turn. */
static struct node *build_char_at(struct builder *builder, const struct call *call)
{
    enum { MIN_FREQUENCY = 2 };
    struct graph *graph = builder->graph;
    if (graph->block->frequency < MIN_FREQUENCY || exit_history_count(builder->parse->code, EXIT_INTRINSIC))
        return NULL;
    struct string_parts text = load_string(builder, call->arguments[0]);
    struct node *index = call->arguments[1];
    build_guard(builder, (struct test){JOB_EQ, text.coder, graph_int(graph, 0), false}, EXIT_INTRINSIC);
    struct node *guard =
        build_guard(builder, (struct test){JOB_BELOW, index, build_length(builder, text.bytes), false}, EXIT_INTRINSIC);
    return graph_binary(graph, JOB_AND, load_byte(builder, text.bytes, index, guard), graph_int(graph, UINT8_MAX));
}

static struct node *build_usual(struct builder *builder, const struct call *call, const struct method *method,
                                struct unusual *unusual)
{
    switch (method->intrinsic) {
    case INTRINSIC_latin1_equals:
    case INTRINSIC_utf16_equals: return build_equals(builder, call);
    case INTRINSIC_latin1_compareTo: return build_compare(builder, call);
    case INTRINSIC_string_charAt: return build_char_at(builder, call);
    case INTRINSIC_string_startsWith: return build_starts_with(builder, call, unusual);
    case INTRINSIC_string_regionMatches: return build_region_matches(builder, call, unusual);
    case INTRINSIC_builder_appendChar: return build_append_char(builder, call, method, unusual);
    case INTRINSIC_builder_appendString: return build_append_string(builder, call, method, unusual);
    default: return NULL;
    }
}

struct node *build_string_intrinsic(struct builder *builder, const struct call *call, const struct method *method)
{
    struct unusual unusual = {.exits = may_speculate(builder, EXIT_INTRINSIC)};
    struct node *result = build_usual(builder, call, method, &unusual);
    if (!unusual.paths)
        return result;
    call_finish(builder, call, result);
    paths_join(builder, unusual.paths);
    return NULL;
}
