/* Folds what decides control flow, types or addresses. Arithmetic for its own sake is left to GCC, and floating point
 * is never touched. */
#include "jit/ir/fold.h"

#include "runtime/model/descriptor.h"
#include "runtime/model/well_known.h"

bool node_same_operation(const struct node *one, const struct node *other)
{
    return one->operation == other->operation && one->type == other->type && one->detail == other->detail &&
           one->shift == other->shift && one->index == other->index && one->number == other->number &&
           one->input_count == other->input_count && !((one->flags ^ other->flags) & JOB_UNORDERED);
}

bool node_same_value(const struct node *one, const struct node *other)
{
    if (!node_same_operation(one, other))
        return false;
    for (uint32_t index = 0; index < one->input_count; index++) {
        struct node *input = one->inputs[index], *twin = other->inputs[index];
        if (input != twin && (!input || !twin || node_origin(input) != node_origin(twin)))
            return false;
    }
    return true;
}

bool node_uses_marked(const struct node *node, uint32_t round)
{
    for (uint32_t index = 0; index < node->input_count; index++)
        if (node->inputs[index] && node_current(node->inputs[index])->visit == round)
            return true;
    return node->guard && node_current(node->guard)->visit == round;
}

/* Whether no class but itself is a subtype of it. */
static bool class_is_final(struct graph *graph, const struct klass *klass)
{
    while (klass->kind == KIND_REF_ARRAY)
        klass = query_element(graph->query, klass);
    return klass->kind == KIND_PRIMITIVE_ARRAY || klass->access & ACC_FINAL;
}

struct klass *node_class(struct graph *graph, struct node *object, bool *exact)
{
    struct klass *klass = object->ref.klass;
    bool is_exact = object->ref.exact;
    if (node_as_object(object)) {
        klass = query_class_of(graph->query, node_as_object(object));
        is_exact = true;
    } else if (!is_exact && object->ref.declared.code) {
        struct klass *declared = query_declared(graph->query, object->ref.declared);
        if (declared && (!klass || query_subtype(graph->query, declared, klass)))
            klass = declared;
    }
    if (exact)
        *exact = klass && (is_exact || class_is_final(graph, klass));
    return klass;
}

char node_element_type(struct graph *graph, struct node *array)
{
    const char *declared = array->ref.declared.code ? declared_text(array->ref.declared) : "";
    if (*declared == '[')
        return descriptor_type(declared + 1);
    const struct klass *klass = node_class(graph, array, NULL);
    if (!klass || !class_is_array(klass))
        return 0;
    return klass->kind == KIND_REF_ARRAY ? 'L' : klass->element->primitive_type;
}

struct node *graph_refine(struct graph *graph, struct node *object, struct ref_type more, struct node *guard)
{
    return ADD_NODE(graph, IR_REFINE, JOB_REF, INPUTS(object), .ref = more, .guard = guard);
}

struct node *object_last_cast(struct node *object)
{
    object = node_current(object);
    while (object->operation == IR_REFINE && !(object->flags & NODE_KEPT) &&
           object->ref.klass == node_current(object->inputs[0])->ref.klass)
        object = node_current(object->inputs[0]);
    return object;
}

static struct node *fold_refine(struct graph *graph, struct node *node)
{
    struct node *object = node->inputs[0];
    if (node->flags & NODE_KEPT && node_origin(object)->block)
        return node;
    if (!node_origin(object)->block)
        return node_is(node_origin(object), 0) && node->ref.non_null ? node : object;
    struct ref_type more = node->ref, type = object->ref;
    type.non_null |= more.non_null;
    bool implied =
        !more.klass || (type.klass && more.exact <= type.exact && query_subtype(graph->query, type.klass, more.klass));
    bool class_says_more = more.klass && class_is_interface(more.klass) && type.klass &&
                           !class_is_interface(type.klass) && type.klass->super;
    if (!implied && !class_says_more) {
        type.klass = more.klass;
        type.exact = more.exact;
    }
    node->ref = type;
    return implied && type.non_null == object->ref.non_null ? object : node;
}

static bool declared_equal(struct declared_type one, struct declared_type other)
{
    return one.code && other.code && one.code->pool == other.code->pool &&
           strncmp(declared_text(one), declared_text(other),
                   (size_t)(descriptor_skip(declared_text(one)) - declared_text(one))) == 0;
}

static struct ref_type type_join(struct ref_type one, struct ref_type other)
{
    bool same = one.klass == other.klass;
    return (struct ref_type){.klass = same ? one.klass : NULL,
                             .exact = same && one.exact && other.exact,
                             .non_null = one.non_null && other.non_null,
                             .declared = declared_equal(one.declared, other.declared) ? one.declared
                                                                                      : (struct declared_type){0},
                             .hint = one.hint ? one.hint : other.hint};
}

/* A range may outlive the input that gave it, as when a new array's length folds, and a selection keeps its type when
 * it leaves the arm that proved it. Each then holds only where the node is used, and not wherever it is computed. */
struct node *node_share_twin(const struct node *node, struct node *twin)
{
    if (node_is_integer(twin))
        twin->range = range_join(twin->range, node->range);
    else if (twin->operation == JOB_SELECT && twin->type == JOB_REF)
        twin->ref = type_join(twin->ref, node->ref);
    return twin;
}

static void infer_phi(struct node *phi)
{
    struct range range = {INT64_MAX, INT64_MIN};
    struct ref_type type = {0};
    bool first = true, has_null = false;
    for (uint32_t index = 0; index < phi->input_count; index++) {
        struct node *input = phi->inputs[index];
        if (input == phi)
            continue;
        if (node_is_integer(phi)) {
            range = range_join(range, input->range);
        } else if (node_is(input, 0)) {
            has_null = true;
        } else {
            type = first ? input->ref : type_join(type, input->ref);
            first = false;
        }
    }
    type.non_null &= !has_null;
    if (node_is_integer(phi))
        phi->range = range_meet(phi->range, range);
    else if (phi->type == JOB_REF)
        phi->ref = type;
}

/* The last refinement that both share, or NULL if they are different objects. */
static struct node *common_refinement(struct node *one, struct node *other)
{
    for (;; one = node_current(one->inputs[0])) {
        struct node *twin = other;
        while (twin != one && twin->operation == IR_REFINE)
            twin = node_current(twin->inputs[0]);
        if (twin == one)
            return one;
        if (one->operation != IR_REFINE)
            return NULL;
    }
}

/* The phi has one object on every path, and each path proved something about it that its users may rest on. */
static void turn_into_refinement(struct node *phi, struct node *object)
{
    struct block *block = phi->block;
    node_remove(phi);
    node_insert(block, block_after_phis(block), phi);
    phi->operation = IR_REFINE;
    phi->flags |= NODE_KEPT;
    phi->inputs[0] = object;
    phi->input_count = 1;
}

static struct node *fold_phi(struct node *phi)
{
    struct node *common = NULL;
    for (uint32_t index = 0; index < phi->input_count; index++) {
        struct node *input = phi->inputs[index];
        if (node_origin(input) != phi && !(common = common ? common_refinement(common, input) : input))
            break;
    }
    if (common && phi->type != JOB_REF)
        return common;
    infer_phi(phi);
    if (!common)
        return phi;
    bool all_know_more = true;
    for (uint32_t index = 0; index < phi->input_count; index++)
        all_know_more &= phi->inputs[index] != common;
    if (!all_know_more)
        return common;
    turn_into_refinement(phi, common);
    return phi;
}

static struct node *fold_is_subtype(struct graph *graph, struct node *node)
{
    struct node *subject = node->inputs[0];
    struct klass *super = node_as_class(node->inputs[1]), *klass = node_as_class(subject);
    if (subject == node->inputs[1])
        return graph_int(graph, 1);
    if (!super)
        return node;
    bool exact = klass != NULL;
    if (subject->operation == IR_CLASS_OF)
        klass = node_class(graph, node_current(subject->inputs[0]), &exact);
    if (klass && query_subtype(graph->query, klass, super))
        return graph_int(graph, 1);
    if (subject->operation == IR_CLASS_OF && super->kind == KIND_INSTANCE && !super->super)
        return graph_int(graph, 1);
    bool both_classes = klass && !class_is_interface(klass) && !class_is_interface(super) &&
                        klass->kind != KIND_REF_ARRAY && super->kind != KIND_REF_ARRAY;
    if (exact || (both_classes && !query_subtype(graph->query, super, klass)))
        return graph_int(graph, 0);
    if (class_is_primitive(super) || class_is_final(graph, super))
        return graph_compare(graph, (struct test){JOB_EQ, subject, node->inputs[1], false});
    return node;
}

static struct node *fold_length(struct graph *graph, struct node *node)
{
    struct node *array = node_origin(node->inputs[0]);
    struct queried_constant length;
    /* Once it is placed, its users' ranges rest on its being a length, and they must stay behind the allocation. */
    if (array->operation == JOB_NEW_ARRAY && (!node->block || node_current(array->inputs[1])->range.low >= 0))
        return node_current(array->inputs[1]);
    if (node_as_object(array) && node_element_type(graph, array) &&
        query_read(graph->query, node_as_object(array), ARRAY_LENGTH_OFFSET, 'I', false, &length) &&
        length.binding == BINDING_NONE)
        return graph_queried(graph, 'I', length);
    return node;
}

struct node *class_behind(struct graph *graph, struct node *mirror)
{
    if (node_origin(mirror)->operation == IR_MIRROR_OF)
        return node_current(node_origin(mirror)->inputs[0]);
    struct klass *klass = node_as_object(mirror) ? query_mirrored(graph->query, node_as_object(mirror)) : NULL;
    return klass ? graph_class(graph, klass) : NULL;
}

/* A constant index becomes part of the offset, and so does a constant that is added to a long one. */
static void fold_address(struct node *node)
{
    struct node *index = node->inputs[1];
    if (!index)
        return;
    bool is_sum = index->operation == JOB_ADD && index->type == JOB_LONG;
    struct node *constant = is_sum ? node_current(index->inputs[1]) : index;
    if (node_is_constant(constant) && range_within(constant->range, (struct range){-(1 << 24), 1 << 24})) {
        node->number += constant->number * (1 << node->shift);
        node->inputs[1] = is_sum ? node_current(index->inputs[0]) : NULL;
        node->shift = is_sum ? node->shift : 0;
    }
}

static struct node *fold_load(struct graph *graph, struct node *load)
{
    fold_address(load);
    const struct klass *array = load->index == ALIAS_FIRST_ARRAY + JOB_REF32 ? load->inputs[0]->ref.klass : NULL;
    if (array && array->kind == KIND_REF_ARRAY && load->type == JOB_REF && !load->ref.klass)
        load->ref.klass = query_element(graph->query, array);
    struct node *base = node_origin(load->inputs[0]);
    if (base->type != JOB_REF || load->inputs[1])
        return load;
    if (base->operation == IR_BOX && load->number == base->number &&
        load->detail == memory_of_letter((char)base->detail))
        return node_current(base->inputs[1]);
    if (load->index == ALIAS_IMMUTABLE && load->number == offsets.Class_klass && load->detail == JOB_I32)
        return class_behind(graph, base) ?: load;
    return load;
}

static int64_t shift_count(const struct node *node, int64_t count) { return count & shift_mask(node->type); }

static bool evaluate(const struct node *node, int64_t left, int64_t right, int64_t *result)
{
    uint64_t unsigned_left = node->type == JOB_INT ? (uint32_t)left : (uint64_t)left;
    switch (node->operation) {
    case JOB_ADD: *result = left + right; return true;
    case JOB_SUB: *result = left - right; return true;
    case JOB_MUL: *result = left * right; return true;
    case JOB_DIV: *result = right == -1 ? -left : right ? left / right : 0; return right != 0;
    case JOB_REM: *result = right == -1 || !right ? 0 : left % right; return right != 0;
    case JOB_AND: *result = left & right; return true;
    case JOB_OR: *result = left | right; return true;
    case JOB_XOR: *result = left ^ right; return true;
    case JOB_SHL: *result = (int64_t)(unsigned_left << shift_count(node, right)); return true;
    case JOB_SHR: *result = left >> shift_count(node, right); return true;
    case JOB_USHR: *result = (int64_t)(unsigned_left >> shift_count(node, right)); return true;
    default: return false;
    }
}

static bool commutes(unsigned operation)
{
    return operation == JOB_ADD || operation == JOB_MUL || operation == JOB_AND || operation == JOB_OR ||
           operation == JOB_XOR || operation == JOB_MIN || operation == JOB_MAX;
}

static struct node *fold_with_constant(struct graph *graph, struct node *node, struct node *left, int64_t right)
{
    switch (node->operation) {
    case JOB_SUB: return graph_binary(graph, JOB_ADD, left, graph_constant(graph, node->type, -right));
    case JOB_ADD:
        if (right && left->operation == JOB_ADD && node_is_constant(node_current(left->inputs[1])) &&
            !(node->flags & JOB_NO_OVERFLOW))
            return graph_binary(graph, JOB_ADD, node_current(left->inputs[0]),
                                graph_constant(graph, node->type, right + node_current(left->inputs[1])->number));
        return right == 0 ? left : node;
    case JOB_OR:
    case JOB_XOR: return right == 0 ? left : node;
    case JOB_MUL:
    case JOB_DIV: return right == 1 ? left : node;
    case JOB_AND: {
        bool is_low_mask = right >= 0 && (right & (right + 1)) == 0;
        return right == -1 || (is_low_mask && range_within(left->range, (struct range){0, right})) ? left : node;
    }
    case JOB_SHL:
    case JOB_SHR:
    case JOB_USHR: return shift_count(node, right) == 0 ? left : node;
    default: return node;
    }
}

static struct node *fold_binary(struct graph *graph, struct node *node)
{
    struct node *left = node->inputs[0], *right = node->inputs[1];
    int64_t result;
    if (node_is_constant(left) && node_is_constant(right) && evaluate(node, left->number, right->number, &result))
        return graph_constant(graph, node->type, result);
    if (commutes(node->operation) && (node_is_constant(left) || (!node_is_constant(right) && left->id > right->id))) {
        node->inputs[0] = right;
        node->inputs[1] = left;
        left = node->inputs[0];
        right = node->inputs[1];
    }
    switch (node->operation) {
    case JOB_SUB:
        if (left == right)
            return graph_constant(graph, node->type, 0);
        break;
    case JOB_MIN:
    case JOB_MAX: {
        enum truth less = test_decide((struct test){JOB_LE, left, right, false});
        if (less != UNDECIDED)
            return (less == ALWAYS_TRUE) == (node->operation == JOB_MIN) ? left : right;
        break;
    }
    case JOB_DIV:
    case JOB_REM:
        if (left->range.low >= 0 && right->range.low >= 0 && !node_is(right, 1) && !node_is_constant(left))
            node->operation = node->operation == JOB_DIV ? JOB_UNSIGNED_DIV : JOB_UNSIGNED_REM;
        break;
    default: break;
    }
    return node_is_constant(right) ? fold_with_constant(graph, node, left, right->number) : node;
}

static struct node *fold_unary(struct graph *graph, struct node *node)
{
    struct node *value = node->inputs[0];
    if (node->operation == JOB_BITS && value->operation == JOB_BITS && value->inputs[0]->type == node->type)
        return node_current(value->inputs[0]);
    if (!node_is_integer(value))
        return node;
    if (node->operation == JOB_NARROW) {
        struct range range = range_of_memory(node->detail);
        if (node_is_constant(value))
            return graph_int(graph, (int32_t)(((value->number - range.low) & (range.high - range.low)) + range.low));
        return range_within(value->range, range) ? value : node;
    }
    if (node->operation == JOB_CONVERT && node_is_constant(value))
        return graph_constant(graph, node->type, value->number);
    if (node->operation == JOB_CONVERT && value->operation == JOB_CONVERT && value->inputs[0]->type == node->type &&
        range_within(node_current(value->inputs[0])->range, range_of_type(JOB_INT)))
        return node_current(value->inputs[0]);
    return node;
}

static struct node *fold_select(struct graph *graph, struct node *node, struct test test)
{
    struct node *if_true = node->inputs[2], *if_false = node->inputs[3];
    if (if_true == if_false)
        return if_true;
    if (node->type == JOB_INT && node_is_constant(if_true) && node_is_constant(if_false) &&
        (if_true->number - if_false->number == 1 || if_true->number - if_false->number == -1)) {
        bool rises = if_true->number > if_false->number;
        return graph_binary(graph, JOB_ADD, graph_compare(graph, rises ? test : test_negate(test)),
                            rises ? if_false : if_true);
    }
    bool in_order = if_true == test.left && if_false == test.right;
    if (!node_is_integer(node) || test.condition < JOB_LT || test.condition > JOB_LE ||
        !(in_order || (if_true == test.right && if_false == test.left)))
        return node;
    bool left_is_less = test.condition == JOB_LT || test.condition == JOB_LE;
    return graph_binary(graph, left_is_less == in_order ? JOB_MIN : JOB_MAX, if_true, if_false);
}

static struct node *fold_test(struct graph *graph, struct node *node)
{
    struct test test = test_normalize(graph, test_of(node));
    test_store(node, test);
    enum truth truth = test_decide(test);
    if (node->operation == JOB_SELECT)
        return truth == UNDECIDED ? fold_select(graph, node, test) : node->inputs[truth == ALWAYS_TRUE ? 2 : 3];
    if (truth != UNDECIDED)
        return graph_int(graph, truth == ALWAYS_TRUE);
    bool is_flag = test.left->type == JOB_INT && range_within(test.left->range, (struct range){0, 1});
    return is_flag && test.condition == JOB_NE && node_is(test.right, 0) ? test.left : node;
}

static struct node *fold_compare3(struct graph *graph, struct node *node)
{
    struct node *left = node->inputs[0], *right = node->inputs[1];
    if (node_is_integer(left) && node_is_constant(left) && node_is_constant(right))
        return graph_int(graph, (left->number > right->number) - (left->number < right->number));
    return node;
}

static struct node *fold_by_operation(struct graph *graph, struct node *node)
{
    switch (node->operation) {
    case JOB_PHI: return fold_phi(node);
    case IR_REFINE: return fold_refine(graph, node);
    case JOB_IS_SUBTYPE: return fold_is_subtype(graph, node);
    case IR_LENGTH: return fold_length(graph, node);
    case JOB_LOAD: return fold_load(graph, node);
    case JOB_STORE: fold_address(node); return node;
    case JOB_COMPARE:
    case JOB_SELECT: return fold_test(graph, node);
    case JOB_COMPARE3: return fold_compare3(graph, node);
    case IR_CLASS_OF: {
        bool exact;
        struct klass *klass = node_class(graph, node->inputs[0], &exact);
        return exact ? graph_class(graph, klass) : node;
    }
    case IR_MIRROR_OF: {
        const struct klass *klass = node_as_class(node->inputs[0]);
        ref_t mirror = klass ? query_mirror(graph->query, klass) : 0;
        return mirror ? graph_object(graph, mirror) : node;
    }
    case JOB_BITS: return fold_unary(graph, node);
    default:
        if (!node_is_integer(node) || node->operation < JOB_ADD || node->operation > JOB_NARROW)
            return node;
        return node->input_count == 2 ? fold_binary(graph, node) : fold_unary(graph, node);
    }
}

struct node *node_fold(struct graph *graph, struct node *node)
{
    struct node *folded = fold_by_operation(graph, node);
    if (folded != node || !node_is_integer(node))
        return folded;
    /* An empty range only says that this place is never reached. */
    struct range range = range_meet(node->range, range_compute(node));
    if (range.low > range.high) {
        node->range = range_of_type(node->type);
        return node;
    }
    node->range = range;
    bool has_no_effect = node_is_pure(node) || node->operation == JOB_PHI;
    return has_no_effect && range.low == range.high ? graph_constant(graph, node->type, range.low) : node;
}
