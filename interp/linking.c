/* Turning an operation that names a constant into one that holds the answer. Threads may link one operation at once:
 * they write the same operands, and nothing collects between choosing a callee and publishing it. */
#include "gc/barrier.h"
#include "interp/access_kind.h"
#include "interp/class_table.h"
#include "interp/interp.h"
#include "interp/slow_paths.h"
#include "interp/stitch.h"
#include "interp/trace.h"
#include "runtime/link/allocate.h"
#include "runtime/link/initialize.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"
#include "runtime/link/resolve.h"
#include "runtime/link/throw.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/intrinsics.h"
#include "runtime/model/value.h"
#include "runtime/model/well_known.h"

/* Other threads must wait for a class that is being initialised, so until it is, each use comes back here. */
static enum operation publish(struct op *op, enum operation from, enum operation to, const struct klass *needed)
{
    if (!needed || class_is_initialized(needed))
        op_rewrite(op, from, to);
    return to;
}

static bool initialize(struct thread *thread, struct klass *klass)
{
    return (klass->state == CLASS_INITIALIZING && klass->initializer_id == thread->id) ||
           class_initialize(thread, klass);
}

/* Fields. */

/* For a field whose offset does not fit in an operation. */
static enum operation access_far_field(const struct op *op, union value *registers, const struct field *field,
                                       bool is_put)
{
    bool is_static = field_is_static(field);
    ref_t object = is_static ? field->holder->mirror : registers[op->b].ref;
    if (!object)
        return DO_NULL_POINTER;
    char *place = ref_address(object) + field->offset;
    union value *value = &registers[op->a];
    if (!is_put)
        *value = value_load(field->type, place);
    else if (field->type == 'L')
        ref_store((ref_t *)place, value->ref);
    else
        primitive_store(field->type, place, *value);
    if (field->access & ACC_VOLATILE)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return is_static ? DO_STEP_16 : DO_STEP_12;
}

enum operation slow_link_field(struct thread *thread, struct op *op, union value *registers)
{
    const struct code *code = registers_code(registers);
    enum opcode opcode = code->bytes[op->bci];
    bool is_static = opcode == OP_GETSTATIC || opcode == OP_PUTSTATIC;
    bool is_put = opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD;
    const struct field *field = resolve_field(thread, code, op->bci);
    if (!field || (is_static && !initialize(thread, field->holder)))
        return DO_UNWIND;
    trace_field(op, registers, field);
    if (field->offset > UINT16_MAX)
        return access_far_field(op, registers, field, is_put);

    op->c = (uint16_t)field->offset;
    enum operation family = !is_put ? (is_static ? DO_GET_STATIC_BYTE : DO_GET_FIELD_BYTE)
                            : !(field->access & ACC_VOLATILE)
                                ? (is_static ? DO_PUT_STATIC_BOOLEAN : DO_PUT_FIELD_BOOLEAN)
                            : is_static ? DO_PUT_VOLATILE_STATIC_BOOLEAN
                                        : DO_PUT_VOLATILE_FIELD_BOOLEAN;
    enum operation operation = family + (is_put ? (unsigned)store_kind(field->type) : load_kind(field->type));
    if (!is_static)
        return publish(op, DO_LINK_FIELD, operation, NULL);
    op->x = low_from(field->holder);
    return publish(op, DO_LINK_STATIC, operation, field->holder);
}

/* Classes and constants. */

static enum operation link_new(struct thread *thread, struct op *op, struct klass *klass)
{
    op->x = low_from(klass);
    if (klass->access & (ACC_ABSTRACT | ACC_INTERFACE) || klass->instance_bytes > LARGEST_INLINE_INSTANCE_BYTES)
        return DO_ALLOCATE;
    if (!initialize(thread, klass))
        return DO_UNWIND;
    op->c = (uint16_t)klass->instance_bytes;
    return publish(op, DO_LINK_CLASS, op->c <= OBJECT_FIELDS_OFFSET + CLEARING_BYTES ? DO_NEW_SMALL : DO_NEW, klass);
}

enum operation slow_link_class(struct thread *thread, struct op *op, union value *registers)
{
    const struct code *code = registers_code(registers);
    enum opcode opcode = code->bytes[op->bci];
    enum operation check = opcode == OP_CHECKCAST ? DO_CHECKCAST_PRIMARY : DO_INSTANCEOF_PRIMARY;
    if ((opcode == OP_CHECKCAST || opcode == OP_INSTANCEOF) && !registers[op->b].ref)
        return publish(op, DO_LINK_CLASS, DO_CHECK_ONLY_NULL, NULL);
    struct klass *klass = resolve_class(thread, code->pool, bytecode_pool_index(code->bytes, op->bci));
    if (klass && opcode == OP_ANEWARRAY)
        klass = class_array_of(thread, klass);
    if (!klass)
        return DO_UNWIND;
    trace_class(op, registers, klass);
    if (opcode == OP_NEW)
        return link_new(thread, op, klass);

    op->x = low_from(klass);
    op->c = opcode == OP_ANEWARRAY ? klass->element_shift : klass->depth;
    if (klass->depth == DISPLAY_DEPTH)
        check += DO_CHECKCAST_SECONDARY - DO_CHECKCAST_PRIMARY;
    enum operation operation = opcode == OP_ANEWARRAY ? DO_NEW_ARRAY : check;
    op_replace(op, operation);
    return operation;
}

enum operation slow_link_constant(struct thread *thread, struct op *op, union value *registers)
{
    const struct code *code = registers_code(registers);
    unsigned index = bytecode_pool_index(code->bytes, op->bci);
    if (code->pool->tags[index] == CONSTANT_CLASS) {
        const struct klass *klass = resolve_class(thread, code->pool, index);
        if (!klass)
            return DO_UNWIND;
        trace_class(op, registers, klass);
        op->x = low_from(klass);
        return publish(op, DO_LINK_CONSTANT, DO_LOAD_MIRROR, NULL);
    }
    uint32_t reference = resolve_constant(thread, code->pool, index);
    if (!reference)
        return DO_UNWIND;
    trace_constant(op, registers, class_reference(code->pool->holder, reference));
    if (constant_type(code->pool, index) == 'L') {
        op->x = low_from(code->pool->holder);
        op->y = reference;
        return publish(op, DO_LINK_CONSTANT, DO_LOAD_REFERENCE, NULL);
    }
    union value value = {0};
    box_read(class_reference(code->pool->holder, reference), &value);
    op->x = (uint32_t)value.bits;
    op->y = (uint32_t)(value.bits >> 32);
    return publish(op, DO_LINK_CONSTANT, DO_LOAD_NUMBER, NULL);
}

/* Calls. */

enum shape { SHAPE_OTHER, SHAPE_EMPTY, SHAPE_GETTER, SHAPE_SETTER };

static enum shape code_shape(const struct code *code)
{
    const struct method *method = code->method;
    const uint8_t *bytes = code->bytes;
    if (code->length > 6 || method->access & ACC_SYNCHRONIZED)
        return SHAPE_OTHER;
    if (bytes[0] == OP_RETURN)
        return SHAPE_EMPTY;
    if (method_is_static(method) || bytes[0] != OP_ALOAD_0)
        return SHAPE_OTHER;
    if (code->length == 5 && bytes[1] == OP_GETFIELD && bytes[4] >= OP_IRETURN && bytes[4] <= OP_ARETURN &&
        method->argument_count == 1)
        return SHAPE_GETTER;
    bool loads_parameter = bytes[1] >= OP_ILOAD_0 && bytes[1] <= OP_ALOAD_3 && bytecode_local(bytes, 1) == 1;
    if (code->length == 6 && loads_parameter && bytes[2] == OP_PUTFIELD && bytes[5] == OP_RETURN &&
        method->argument_count == 2)
        return SHAPE_SETTER;
    return SHAPE_OTHER;
}

bool code_is_trivial(const struct code *code) { return code_shape(code) != SHAPE_OTHER; }

/* A call still copies e as if it were a register, so the offset that it holds must stay inside the stack's reserve. */
enum { LARGEST_ACCESSOR_OFFSET = 4096 };

/* The operation that does the method's whole job, whatever the receiver's class; or DO_LINK_CALL. */
static enum operation choose_in_line(struct op *op, const struct method *method)
{
    if (!method->code || method_base_entry(method) != STUB_ENTRY(STUB_INTERPRETER) || method_is_traced(method))
        return DO_LINK_CALL;
    enum shape shape = code_shape(method->code);
    if (shape == SHAPE_OTHER)
        return DO_LINK_CALL;
    if (shape == SHAPE_EMPTY) {
        return method_is_static(method)                                               ? DO_EMPTY_STATIC
               : method->holder == classes.Object && method->name == SYMBOL("<init>") ? DO_OBJECT_CONSTRUCTOR
                                                                                      : DO_EMPTY_METHOD;
    }
    const struct field *field = peek_field(method->code, shape == SHAPE_GETTER ? 1 : 2);
    if (!field || field->offset > LARGEST_ACCESSOR_OFFSET ||
        (shape == SHAPE_GETTER ? field->type != method->result_type : field->access & ACC_VOLATILE))
        return DO_LINK_CALL;
    op->e = (uint16_t)field->offset;
    return shape == SHAPE_GETTER ? DO_GETTER_BYTE + 2 * load_kind(field->type)
                                 : DO_SETTER_BOOLEAN + 2 * store_kind(field->type);
}

static enum operation choose_intrinsic(const struct method *method)
{
    switch (method->intrinsic) {
    case INTRINSIC_invokeBasic: return DO_INVOKE_BASIC;
    case INTRINSIC_linkToStatic: return DO_LINK_TO_STATIC;
    case INTRINSIC_linkToSpecial: return DO_LINK_TO_SPECIAL;
    case INTRINSIC_linkToVirtual:
    case INTRINSIC_linkToInterface: return DO_LINK_TO_DISPATCHED;
    case INTRINSIC_object_getClass: return DO_GET_CLASS;
    case INTRINSIC_thread_currentThread: return DO_CURRENT_THREAD;
    case INTRINSIC_float_toRawBits:
    case INTRINSIC_float_fromBits:
    case INTRINSIC_double_toRawBits:
    case INTRINSIC_double_fromBits: return DO_SAME_BITS;
    case INTRINSIC_math_sqrt:
    case INTRINSIC_strictMath_sqrt: return DO_SQUARE_ROOT;
    case INTRINSIC_math_minInt: return DO_MIN_INT;
    case INTRINSIC_math_maxInt: return DO_MAX_INT;
    case INTRINSIC_math_minLong: return DO_MIN_LONG;
    case INTRINSIC_math_maxLong: return DO_MAX_LONG;
    case INTRINSIC_math_absInt: return DO_ABS_INT;
    case INTRINSIC_math_absDouble: return DO_ABS_DOUBLE;
    case INTRINSIC_integer_rotateLeft: return DO_ROTATE_INT;
    case INTRINSIC_long_rotateLeft: return DO_ROTATE_LONG;
    case INTRINSIC_preconditions_checkIndex: return DO_CHECK_INDEX;
    default: break;
    }
    if (intrinsic_effect(method->intrinsic) > INTRINSIC_LEAF || method->argument_count > CALL_OPERANDS + 1)
        return DO_LINK_CALL;
    return method_is_static(method) ? DO_CALL_STATIC_LEAF : DO_CALL_SPECIAL_LEAF;
}

/* first is a family's member for one argument. */
static enum operation by_arguments(enum operation first, const struct method *method)
{
    return first - 1 + (method->argument_count < CALL_OPERANDS ? method->argument_count : CALL_OPERANDS);
}

static enum operation choose_call(struct op *op, const struct method *method, bool has_receiver)
{
    enum operation operation =
        method->intrinsic && !(method->code && method_is_traced(method)) ? choose_intrinsic(method) : DO_LINK_CALL;
    if (operation == DO_LINK_CALL && has_receiver != method_is_static(method))
        operation = choose_in_line(op, method);
    return operation != DO_LINK_CALL ? operation
                                     : by_arguments(has_receiver ? DO_CALL_SPECIAL_1 : DO_CALL_STATIC_1, method);
}

enum operation slow_link_call(struct thread *thread, struct op *op, union value *registers)
{
    struct code *code = registers_code(registers);
    enum opcode opcode = code->bytes[op->bci];
    struct call_target target;
    if (!resolve_call(thread, code, op->bci, &target))
        return DO_UNWIND;
    struct method *method = target.method;
    struct klass *needed = method_is_static(method) ? method->holder : NULL;
    if (needed && !initialize(thread, needed))
        return DO_UNWIND;
    if (!op->y)
        trace_method(op, registers, &target);
    if (target.dispatched || target.receiver_interface)
        return publish(op, DO_LINK_CALL, by_arguments(DO_CALL_VIRTUAL_1, method), NULL);

    bool has_receiver = opcode != OP_INVOKESTATIC && opcode != OP_INVOKEDYNAMIC;
    store_release(&op->y, callee_of(method));
    if (!target.appendix && trace_native_call(op, registers, method))
        return choose_call(op, method, has_receiver);
    if (!target.appendix)
        return publish(op, DO_LINK_CALL, choose_call(op, method, has_receiver), needed);
    if (!load_acquire(&op->x)) {
        struct appendix *appendix = meta_alloc(code_arena(code), sizeof *appendix);
        *appendix = (struct appendix){code->pool->holder, target.appendix, method->argument_count - 1U};
        store_release(&op->x, low_from(appendix) | APPENDIX_TAG);
    }
    return publish(op, DO_LINK_CALL, has_receiver ? DO_CALL_HANDLE : DO_CALL_SITE, needed);
}

struct method *link_receiver(struct thread *thread, struct op *op, union value *registers)
{
    struct code *code = registers_code(registers);
    struct call_target target;
    if (!resolve_call(thread, code, op->bci, &target))
        return NULL;
    struct klass *klass = object_class(registers[op->b].ref);
    struct method *method = target.method;
    if (method->intrinsic && choose_intrinsic(method) == DO_LINK_TO_DISPATCHED) {
        const uint16_t operands[CALL_OPERANDS] = {op->b, op->c, op->d, op->e};
        unsigned last = method->argument_count - 1U;
        ref_t member_name = registers[last < CALL_OPERANDS ? operands[last] : op->base + last].ref;
        return method_select(thread, klass, member_name_method(member_name));
    }
    if (target.receiver_interface && !class_is_subtype(klass, target.receiver_interface)) {
        throw_bad_receiver(thread, klass, &target);
        return NULL;
    }
    if (target.dispatched)
        method = (target.receiver_interface ? method_select : method_select_virtual)(thread, klass, method);
    if (!method)
        return NULL;

    if (trace_native_call(op, registers, method))
        return method;

    enum operation virtual = by_arguments(DO_CALL_VIRTUAL_1, method);
    if (class_table_add(code, op, klass, callee_of(method)) == 1 && op->x == low_from(klass)) {
        enum operation in_line = choose_in_line(op, method);
        if (in_line != DO_LINK_CALL)
            op_rewrite(op, virtual, in_line + 1);
    } else {
        op_replace(op, by_arguments(DO_CALL_POLYMORPHIC_1, method));
    }
    return method;
}

/* Redefinition. */

static void unlink_calls(const struct code *code)
{
    const struct translation *translation = code ? low_address(code->translation) : NULL;
    for (unsigned i = 0; translation && i < translation->site_count; i++) {
        struct op *op = translation_op(translation, translation_sites(translation)[i]);
        if (!opcode_has(code->bytes[op->bci], BC_INVOKES))
            continue;
        struct class_table *table = op->x & CLASS_TABLE_TAG ? class_table_from(op->x) : NULL;
        if (!table && op->y && callee_method(op->y)->holder->redefinitions) {
            op->y = callee_of(callee_method(op->y));
            op_replace(op, DO_LINK_CALL);
        }
        for (uint32_t row = 0; table && row <= table->mask; row++)
            if (table->rows[row].klass)
                table->rows[row].callee = callee_of(callee_method(table->rows[row].callee));
    }
}

void interp_classes_redefined(void)
{
    unstitch_all();
    for (const struct klass *klass = classes_first(); klass; klass = klass->next_loaded)
        for (unsigned slot = 0; slot < class_method_slots(klass); slot++)
            unlink_calls(class_method_at(klass, slot)->code);
    /* Running frames may be all that is left of older code. */
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        for (struct stack_walk walk = stack_walk_start(thread); stack_walk_next(&walk);)
            if (walk.at.code != walk.at.method->code)
                unlink_calls(walk.at.code);
}
