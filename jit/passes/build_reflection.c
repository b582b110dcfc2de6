/* Reflection: what a Class says about itself, who the caller is, and where a constant Method leads. */
#include "jit/passes/builder.h"

#include "runtime/base/text.h"
#include "runtime/link/load.h"
#include "runtime/model/intrinsics.h"
#include "runtime/model/well_known.h"

#define REFLECTION_INTERNALS "jdk/internal/reflect/"

static const double USUALLY = 0.99;

static struct node *class_in(struct builder *builder, struct node *mirror)
{
    return graph_load_immutable(builder->graph, JOB_I32, mirror, offsets.Class_klass);
}

static struct klass *constant_class_in(struct builder *builder, struct node *mirror)
{
    struct node *origin = node_origin(mirror);
    return node_as_object(origin) ? query_mirrored(builder->query, node_as_object(origin)) : NULL;
}

static struct node *mirror_of(struct builder *builder, struct node *klass)
{
    struct ref_type type = {.klass = query_well_known(builder->query, &classes.Class), .exact = true, .non_null = true};
    return ADD_NODE(builder->graph, IR_MIRROR_OF, JOB_REF, INPUTS(klass), .ref = type);
}

/* A pointer into metaspace is read as its low half. */
#define CLASS_MEMBER(builder, node, memory, member) \
    graph_load_immutable((builder)->graph, memory, node, offsetof(struct klass, member))

static struct test is_not_zero(struct builder *builder, struct node *value)
{
    return (struct test){JOB_NE, value, graph_int(builder->graph, 0), false};
}

static struct test is_array(struct builder *builder, struct node *klass)
{
    return is_not_zero(builder, CLASS_MEMBER(builder, klass, JOB_I32, element));
}

static struct test is_primitive(struct builder *builder, struct node *klass)
{
    return (struct test){JOB_EQ, CLASS_MEMBER(builder, klass, JOB_U8, kind), graph_int(builder->graph, KIND_PRIMITIVE),
                         false};
}

static struct test is_interface(struct builder *builder, struct node *klass)
{
    return is_not_zero(builder, graph_binary(builder->graph, JOB_AND, CLASS_MEMBER(builder, klass, JOB_U16, access),
                                             graph_int(builder->graph, ACC_INTERFACE)));
}

/* The two functions ask the same: one now, and one in compiled code. */
static struct node *ask_class(struct builder *builder, struct node *mirror, bool (*answer)(const struct klass *),
                              struct test (*test)(struct builder *, struct node *))
{
    const struct klass *constant = constant_class_in(builder, mirror);
    return constant ? graph_int(builder->graph, answer(constant))
                    : graph_compare(builder->graph, test(builder, class_in(builder, mirror)));
}

static void build_superclass(struct builder *builder, const struct call *call)
{
    struct node *klass = class_in(builder, call->arguments[0]), *super = CLASS_MEMBER(builder, klass, JOB_I32, super);
    struct path *of_class = path_split(builder, is_interface(builder, klass), 0.1);
    call_finish(builder, call, graph_null(builder->graph));
    paths_join(builder, of_class);
    struct path *of_root = path_split(builder, is_not_zero(builder, super), 0.7);
    struct node *mirror =
        BUILD(builder, JOB_LOAD, JOB_REF, INPUTS(super, NULL), .detail = JOB_REF32, .index = ALIAS_IMMUTABLE,
              .number = offsetof(struct klass, mirror), .guard = BUILD(builder, IR_ANCHOR, JOB_VOID),
              .ref = {.klass = query_well_known(builder->query, &classes.Class), .non_null = true});
    call_finish(builder, call, mirror);
    paths_join(builder, of_root);
    call_finish(builder, call, graph_null(builder->graph));
}

/* class_modifiers() keeps its answer in the class, marked with ACC_MODULE. A stale zero only costs the call. */
static void build_modifiers(struct builder *builder, const struct call *call, struct method *method)
{
    struct graph *graph = builder->graph;
    struct node *kept = CLASS_MEMBER(builder, class_in(builder, call->arguments[0]), JOB_U16, modifiers);
    struct path *unknown = path_split(builder, is_not_zero(builder, kept), USUALLY);
    call_finish(builder, call, graph_binary(graph, JOB_AND, kept, graph_int(graph, ~ACC_MODULE)));
    paths_join(builder, unknown);
    struct call reading = *call;
    reading.flags = NODE_NO_WRITES;
    call_finish(builder, call, build_plain_call(builder, &reading, method));
}

static struct node *build_reflective_length(struct builder *builder, struct node *array)
{
    if (node_element_type(builder->graph, array))
        return build_length(builder, build_null_check(builder, array));
    if (!may_speculate(builder, EXIT_INTRINSIC))
        return NULL;
    array = build_null_check(builder, array);
    struct node *guard = build_guard(builder, is_array(builder, build_class_of(builder, array)), EXIT_INTRINSIC);
    return build_length(builder, ADD_NODE(builder->graph, IR_REFINE, JOB_REF, INPUTS(array), .flags = NODE_KEPT,
                                          .ref = array->ref, .guard = guard));
}

/* The caller of the current method, if that is inlined, and is not a frame that reflection skips. */
static struct node *known_caller(struct builder *builder)
{
    const struct parse *parse = builder->parse, *caller = parse->caller;
    if (!caller || !(parse->code->method->traits & METHOD_CALLER_SENSITIVE) ||
        caller->code->method->traits & (METHOD_LAMBDA_FORM | METHOD_CALLER_SENSITIVE))
        return NULL;
    struct klass *holder = query_holder(builder->query, caller->code->method);
    if (holder->magic_accessor || text_after(holder->name->text, REFLECTION_INTERNALS))
        return NULL;
    return graph_object(builder->graph, query_mirror(builder->query, holder));
}

static struct node *build_new_instance(struct builder *builder, struct node *mirror)
{
    struct klass *klass = constant_class_in(builder, mirror);
    bool is_plain = klass && klass->kind == KIND_INSTANCE && !(klass->access & (ACC_ABSTRACT | ACC_INTERFACE));
    return is_plain && query_initialized(builder->query, klass) ? build_new(builder, klass) : NULL;
}

static struct node *build_reflective_array(struct builder *builder, struct node *mirror, struct node *length)
{
    const struct klass *element = constant_class_in(builder, mirror);
    struct klass *klass = element ? query_array(builder->query, element) : NULL;
    return klass ? build_new_array(builder, klass, length) : NULL;
}

/* Arrays of references all have one layout. Their class is made once, so a stale null only costs the call. */
static void build_array_of_unknown(struct builder *builder, const struct call *call, struct method *method)
{
    struct node *element = class_in(builder, build_null_check(builder, call->arguments[0]));
    struct node *array_class = CLASS_MEMBER(builder, element, JOB_I32, array);
    struct path *calling = path_split(builder, test_negate(is_primitive(builder, element)), 0.8);
    paths_append(&calling, path_split(builder, is_not_zero(builder, array_class), USUALLY));
    call_finish(builder, call, build_new_reference_array(builder, array_class, call->arguments[1]));
    paths_join(builder, calling);
    call_finish(builder, call, build_plain_call(builder, call, method));
}

/* NULL if the method is not one of these, or is to be called after all. */
static struct node *expand(struct builder *builder, struct node **arguments, enum intrinsic intrinsic)
{
    switch (intrinsic) {
    case INTRINSIC_object_getClass: return mirror_of(builder, build_class_of(builder, arguments[0]));
    case INTRINSIC_class_isAssignableFrom:
        return build_is_subtype(builder, class_in(builder, build_null_check(builder, arguments[1])),
                                class_in(builder, arguments[0]));
    case INTRINSIC_class_isArray: return ask_class(builder, arguments[0], class_is_array, is_array);
    case INTRINSIC_class_isPrimitive: return ask_class(builder, arguments[0], class_is_primitive, is_primitive);
    case INTRINSIC_class_isInterface: return ask_class(builder, arguments[0], class_is_interface, is_interface);
    case INTRINSIC_array_newArray: return build_reflective_array(builder, arguments[0], arguments[1]);
    case INTRINSIC_array_getLength: return build_reflective_length(builder, arguments[0]);
    case INTRINSIC_unsafe_allocateInstance: return build_new_instance(builder, arguments[1]);
    case INTRINSIC_reflection_getCallerClass: return known_caller(builder);
    default: return NULL;
    }
}

bool build_reflection_intrinsic(struct builder *builder, const struct call *call, struct method *method)
{
    switch (method->intrinsic) {
    case INTRINSIC_class_isInstance:
        build_instance_test(builder, call->arguments[1], class_in(builder, call->arguments[0]), call->results);
        return true;
    case INTRINSIC_class_getSuperclass: build_superclass(builder, call); return true;
    case INTRINSIC_class_getModifiers: build_modifiers(builder, call, method); return true;
    case INTRINSIC_array_newArray:
        if (builder->graph->tier != TIER_HOT || node_as_object(node_origin(call->arguments[0])))
            break;
        build_array_of_unknown(builder, call, method);
        return true;
    default: break;
    }
    struct node *result = expand(builder, call->arguments, method->intrinsic);
    if (result)
        call_finish(builder, call, result);
    return result;
}

static bool leads_to_accessor(const struct klass *klass)
{
    return klass == classes.Method || klass == classes.Constructor || klass == classes.Field ||
           (klass->loader == boot_loader && text_after(klass->name->text, REFLECTION_INTERNALS));
}

static bool has_reference_at(const struct klass *klass, int64_t offset)
{
    for (const struct ref_run *run = klass->ref_runs; run < klass->ref_runs + klass->ref_run_count; run++)
        if (offset >= run->offset && offset < (int64_t)(run->offset + run->count * sizeof(ref_t)))
            return true;
    return false;
}

/* What the node would give at this moment, if it is a constant or was read from one through reflection's own
 * objects. */
static ref_t present_value(struct node *node, unsigned steps_left)
{
    node = node_origin(node);
    if (node_as_object(node) || !steps_left)
        return node_as_object(node);
    ref_t found = 0;
    for (uint32_t index = 0; node->operation == JOB_PHI && !found && index < node->input_count; index++)
        found = node->inputs[index] ? present_value(node->inputs[index], steps_left - 1) : 0;
    if (node->operation != JOB_LOAD || node->inputs[1] || node->inputs[0]->type != JOB_REF)
        return found;
    ref_t holder = present_value(node->inputs[0], steps_left - 1);
    return holder && leads_to_accessor(object_class(holder)) && has_reference_at(object_class(holder), node->number)
               ? field_ref(holder, (uint32_t)node->number)
               : 0;
}

struct klass *probable_accessor(const struct builder *builder, struct node *receiver)
{
    enum { LONGEST_WAY = 5 };
    if (!leads_to_accessor(builder->parse->code->method->holder))
        return NULL;
    ref_t accessor = present_value(receiver, LONGEST_WAY);
    return accessor ? object_class(accessor) : NULL;
}
