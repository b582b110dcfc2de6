/* Methods that become an operation or a few, instead of a call or their own bytecode. */
#include "jit/passes/builder.h"

#include "runtime/model/intrinsics.h"
#include "runtime/model/thread.h"
#include "runtime/model/well_known.h"

/* clang-format off */
#define MATH_ROWS(Type) \
    [INTRINSIC_math_min##Type] = JOB_MIN, [INTRINSIC_math_max##Type] = JOB_MAX, [INTRINSIC_math_abs##Type] = JOB_ABS,
#define BIT_ROWS(id) \
    [INTRINSIC_##id##_bitCount] = JOB_BIT_COUNT, [INTRINSIC_##id##_leadingZeros] = JOB_LEADING_ZEROS, \
    [INTRINSIC_##id##_trailingZeros] = JOB_TRAILING_ZEROS, [INTRINSIC_##id##_reverseBytes] = JOB_REVERSE_BYTES, \
    [INTRINSIC_##id##_rotateLeft] = JOB_ROTATE_LEFT, [INTRINSIC_##id##_compare] = JOB_COMPARE3,

/* The operation that takes the method's arguments as they are. */
static const uint8_t OPERATIONS[INTRINSIC_COUNT] = {
    MATH_ROWS(Int) MATH_ROWS(Long) MATH_ROWS(Float) MATH_ROWS(Double) BIT_ROWS(integer) BIT_ROWS(long)
    [INTRINSIC_math_multiplyHigh] = JOB_MUL_HIGH,
    [INTRINSIC_math_sqrt] = JOB_SQRT, [INTRINSIC_strictMath_sqrt] = JOB_SQRT,
    [INTRINSIC_math_floor] = JOB_FLOOR, [INTRINSIC_math_ceil] = JOB_CEIL, [INTRINSIC_math_rint] = JOB_RINT,
    [INTRINSIC_math_fmaDouble] = JOB_FMA, [INTRINSIC_math_fmaFloat] = JOB_FMA,
    [INTRINSIC_float_toRawBits] = JOB_BITS, [INTRINSIC_float_fromBits] = JOB_BITS,
    [INTRINSIC_double_toRawBits] = JOB_BITS, [INTRINSIC_double_fromBits] = JOB_BITS,
    [INTRINSIC_reference_reachabilityFence] = JOB_KEEP_ALIVE,
};
/* clang-format on */

/* What the VM's own function is known not to write. */
static uint32_t call_flags(enum intrinsic intrinsic)
{
    switch (intrinsic) {
    case INTRINSIC_latin1_equals ... INTRINSIC_latin1_lastIndexOfChar:
    case INTRINSIC_utf16_equals ... INTRINSIC_utf16_indexOfChar:
    case INTRINSIC_coding_hasNegatives:
    case INTRINSIC_string_toLowerCase ... INTRINSIC_string_split:
    case INTRINSIC_decimal_parseDouble:
    case INTRINSIC_arrays_mismatch:
    case INTRINSIC_arrays_hashByte ... INTRINSIC_arrays_hashInt:
    case INTRINSIC_arrays_copyOfByte ... INTRINSIC_arrays_copyOfReferenceRange:
    case INTRINSIC_class_isHidden:
    case INTRINSIC_instrumentation_getObjectSize:
    case INTRINSIC_object_hashCode:
    case INTRINSIC_system_identityHashCode:
    case INTRINSIC_reflection_getClassAccessFlags: return NODE_NO_WRITES;
    case INTRINSIC_system_arraycopy:
    case INTRINSIC_latin1_inflateToChars ... INTRINSIC_latin1_inflateToBytes:
    case INTRINSIC_utf16_compressChars ... INTRINSIC_utf16_getChars:
    case INTRINSIC_coding_encodeISO ... INTRINSIC_charset_encodeISO:
    case INTRINSIC_arrays_fillBoolean ... INTRINSIC_arrays_fillReferenceRange: return NODE_WRITES_ARRAYS;
    default: return 0;
    }
}

static struct node *call_function(struct builder *builder, const struct call *call, struct method *method)
{
    struct call flagged = *call;
    flagged.flags = call_flags(method->intrinsic);
    struct node *result = build_plain_call(builder, &flagged, method);
    if (result->type == JOB_REF && method->intrinsic >= INTRINSIC_arrays_copyOfByte &&
        method->intrinsic <= INTRINSIC_arrays_copyOfReferenceRange)
        result->ref.non_null = true;
    return result;
}

/* A leaf spares the caller its frame record, the reloading of its references and the test for an exception. */
enum attempt { NOT_ATTEMPTED, EXITS_IF_DECLINED, CALLS_IF_DECLINED };

static enum attempt attempt_for(struct builder *builder, enum intrinsic intrinsic)
{
    switch (intrinsic) {
    case INTRINSIC_system_arraycopy:
    case INTRINSIC_latin1_indexOf:
    case INTRINSIC_latin1_inflateToChars ... INTRINSIC_latin1_inflateToBytes:
    case INTRINSIC_utf16_indexOf ... INTRINSIC_utf16_indexOfLatin1:
    case INTRINSIC_utf16_compressChars ... INTRINSIC_charset_encodeISO:
    case INTRINSIC_arrays_hashByte ... INTRINSIC_arrays_hashInt:
    case INTRINSIC_arrays_fillBoolean ... INTRINSIC_arrays_fillReferenceRange:
        return builder->graph->tier == TIER_HOT && may_speculate(builder, EXIT_INTRINSIC) ? EXITS_IF_DECLINED
                                                                                          : NOT_ATTEMPTED;
    case INTRINSIC_crc32_updateBytes ... INTRINSIC_adler32_updateBuffer:
    case INTRINSIC_string_toLowerCase ... INTRINSIC_decimal_parseDouble: return CALLS_IF_DECLINED;
    default: return NOT_ATTEMPTED;
    }
}

static struct test has_declined(struct graph *graph, struct node *result)
{
    if (result->type == JOB_DOUBLE)
        return (struct test){JOB_NE, result, result, true};
    return (struct test){JOB_EQ, result,
                         result->type == JOB_REF ? graph_null(graph) : graph_int(graph, INTRINSIC_DECLINED), false};
}

/* The exit is behind a branch and not a guard, since the interpreter must not redo a call that has succeeded. */
static struct node *build_attempt(struct builder *builder, const struct call *call, struct method *method,
                                  enum attempt attempt)
{
    static const double DECLINE_PROBABILITY = 0.002;
    enum job_type type = call->result_type == 'V' ? JOB_INT : type_of_letter(call->result_type);
    struct node *result = BUILD(builder, JOB_CALL_LEAF, type, .inputs = call->arguments, .input_count = call->count,
                                .index = method->intrinsic, .flags = call_flags(method->intrinsic));
    if (result->type == JOB_REF)
        result->ref.declared = call->declared_result;
    struct path *succeeding = path_split(builder, has_declined(builder->graph, result), DECLINE_PROBABILITY);
    if (attempt == EXITS_IF_DECLINED)
        build_exit(builder, EXIT_INTRINSIC, state_now(builder));
    else
        call_finish(builder, call, build_plain_call(builder, call, method));
    paths_join(builder, succeeding);
    return call->result_type == 'Z' ? graph_binary(builder->graph, JOB_AND, result, graph_int(builder->graph, 1))
                                    : result;
}

static struct node *build_array_clone(struct builder *builder, const struct call *call, struct method *method)
{
    struct node *original = call->arguments[0];
    if (!node_element_type(builder->graph, original))
        return NULL;
    struct call flagged = *call;
    flagged.flags = NODE_NO_WRITES;
    struct node *copy = build_plain_call(builder, &flagged, method);
    copy->ref = (struct ref_type){.non_null = true};
    copy->ref.klass = node_class(builder->graph, original, &copy->ref.exact);
    return copy;
}

static void build_identity_hash(struct builder *builder, const struct call *call, struct method *method)
{
    struct graph *graph = builder->graph;
    struct node *object = call->arguments[0];
    struct path *null_path = path_split(builder, (struct test){JOB_NE, object, graph_null(graph), false}, 0.99);
    struct node *state = BUILD(builder, JOB_LOAD, JOB_INT, INPUTS(object, NULL), .detail = JOB_I32,
                               .number = offsetof(union object_header, state));
    struct node *hash = graph_binary(graph, JOB_USHR, state, graph_int(graph, HASH_SHIFT));
    struct path *unhashed = path_split(builder, (struct test){JOB_GE, hash, graph_int(graph, FIRST_HASH), false}, 0.95);
    call_finish(builder, call, hash);
    paths_join(builder, unhashed);
    call_finish(builder, call, call_function(builder, call, method));
    paths_join(builder, null_path);
    call_finish(builder, call, graph_int(graph, 0));
}

static struct node *build_box(struct builder *builder, const struct call *call, struct method *method)
{
    if (site_is_listed(builder, builder->build->real_boxes))
        return NULL;
    char type = method->descriptor->text[1];
    struct klass *klass = query_holder(builder->query, method);
    if (!query_field_at(builder->query, klass, OBJECT_FIELDS_OFFSET) ||
        (type != 'J' && !range_within(call->arguments[0]->range, range_of_memory(memory_of_letter(type)))))
        return NULL;
    return build_throwing(builder, (struct node){.operation = IR_BOX,
                                                 .type = JOB_REF,
                                                 INPUTS(graph_method(builder->graph, method), call->arguments[0]),
                                                 .detail = (uint8_t)type,
                                                 .number = OBJECT_FIELDS_OFFSET,
                                                 .ref = {.klass = klass, .exact = true, .non_null = true}});
}

static struct node *build_index_check(struct builder *builder, struct node *index, struct node *length)
{
    if (!may_speculate(builder, EXIT_INTRINSIC))
        return NULL;
    build_guard(builder, (struct test){JOB_GE, length, graph_int(builder->graph, 0), false}, EXIT_INTRINSIC);
    build_guard(builder, (struct test){JOB_BELOW, index, length, false}, EXIT_INTRINSIC);
    return index;
}

/* Its callers have checked the index, which is what the JDK asks of them. value is NULL to load. */
static struct node *build_char_access(struct builder *builder, struct node *bytes, struct node *index,
                                      struct node *value)
{
    bytes = build_null_check(builder, bytes);
    struct node *inputs[] = {bytes, index, value};
    return BUILD(builder, value ? JOB_STORE : JOB_LOAD, value ? JOB_VOID : JOB_INT, .inputs = inputs,
                 .input_count = value ? 3 : 2, .detail = JOB_U16, .shift = 1, .number = ARRAY_DATA_OFFSET,
                 .index = ALIAS_FIRST_ARRAY + JOB_I8, .flags = NODE_MISMATCHED,
                 .guard = BUILD(builder, IR_ANCHOR, JOB_VOID));
}

static struct node *load_current_thread(struct builder *builder)
{
    struct node *thread = BUILD(builder, JOB_THREAD, JOB_LONG);
    return BUILD(builder, JOB_LOAD, JOB_REF, INPUTS(thread, NULL), .detail = JOB_REF32, .index = ALIAS_IMMUTABLE,
                 .number = offsetof(struct thread, object),
                 .ref = {.klass = query_well_known(builder->query, &classes.Thread), .non_null = true});
}

/* NULL if the method is to be called or inlined after all. */
static struct node *expand(struct builder *builder, const struct call *call, struct method *method)
{
    struct graph *graph = builder->graph;
    struct node **arguments = call->arguments;
    switch (method->intrinsic) {
    case INTRINSIC_thread_currentThread: return load_current_thread(builder);
    case INTRINSIC_reference_refersTo: {
        struct node *referent = BUILD(builder, JOB_LOAD, JOB_REF, INPUTS(arguments[0], NULL), .detail = JOB_REF32,
                                      .number = offsets.Reference_referent);
        return graph_compare(graph, (struct test){JOB_EQ, referent, arguments[1], false});
    }
    case INTRINSIC_integer_valueOf ... INTRINSIC_character_valueOf: return build_box(builder, call, method);
    case INTRINSIC_preconditions_checkIndex: return build_index_check(builder, arguments[0], arguments[1]);
    case INTRINSIC_utf16_getChar: return build_char_access(builder, arguments[0], arguments[1], NULL);
    case INTRINSIC_utf16_putChar: return build_char_access(builder, arguments[0], arguments[1], arguments[2]);
    case INTRINSIC_handles_isCompileConstant: return graph_int(graph, node_as_object(arguments[0]) != 0);
    case INTRINSIC_math_pow:
        return node_is(arguments[1], (union value){.d = 2}.j) ? graph_binary(graph, JOB_MUL, arguments[0], arguments[0])
                                                              : NULL;
    case INTRINSIC_math_roundFloat:
    case INTRINSIC_math_roundDouble: return build_round(builder, arguments[0]);
    case INTRINSIC_math_multiplyExact: return build_exact_product(builder, arguments[0], arguments[1]);
    case INTRINSIC_math_floorModInt:
    case INTRINSIC_math_floorModLong: return build_floor_mod(builder, arguments[0], arguments[1]);
    case INTRINSIC_object_clone: return build_array_clone(builder, call, method);
    case INTRINSIC_handles_profileBoolean: return arguments[0];
    default:
        if (!OPERATIONS[method->intrinsic])
            return NULL;
        return BUILD(builder, OPERATIONS[method->intrinsic], type_of_letter(method->result_type), .inputs = arguments,
                     .input_count = call->count, .flags = JOB_BRANCHLESS);
    }
}

bool build_intrinsic(struct builder *builder, const struct call *call, struct method *method)
{
    if (build_reflection_intrinsic(builder, call, method))
        return true;
    if (method->intrinsic == INTRINSIC_object_hashCode || method->intrinsic == INTRINSIC_system_identityHashCode) {
        build_identity_hash(builder, call, method);
        return true;
    }
    struct node *result = build_array_intrinsic(builder, call, method) ?: expand(builder, call, method);
    enum attempt attempt = result ? NOT_ATTEMPTED : attempt_for(builder, method->intrinsic);
    if (attempt != NOT_ATTEMPTED)
        result = build_attempt(builder, call, method, attempt);
    if (!result && call_flags(method->intrinsic) && intrinsic_effect(method->intrinsic) != INTRINSIC_HINT)
        result = call_function(builder, call, method);
    if (result)
        call_finish(builder, call, result);
    return result || build_unsafe_intrinsic(builder, call, method);
}
