/* runtime/link/verify_code.c: the type rule of each instruction (JVMS 4.10.1.9).
 * Most come straight from the opcode table; the rest are spelled out here. */
#include "runtime/base/text.h"
#include "runtime/link/access.h"
#include "runtime/link/members.h"
#include "runtime/link/verifier.h"
#include "runtime/model/class_file.h"
#include "runtime/model/descriptor.h"

static const uint8_t *instruction(const struct verifier *verifier) { return verifier->code->bytes + verifier->bci; }
static vtype_t object_type(void) { return low_from(SYMBOL("java/lang/Object")); }

static COLD const char *instruction_name(struct verifier *verifier)
{
    char *name = (char *)verifier_text(verifier, "%s", opcode_info[*instruction(verifier)].name);
    for (char *at = name; *at; at++)
        *at = ascii_lower(*at);
    return name;
}

/* For an operand that was just popped. */
static COLD const char *operand_mismatch(struct verifier *verifier, vtype_t expected)
{
    uint32_t index = verifier->frame.stack_size++;
    return verifier_mismatch(verifier, "stack", index, verifier->frame.stack[index], expected);
}

static COLD _Noreturn void fail_operand(struct verifier *verifier, vtype_t expected)
{
    verifier_fail(verifier, operand_mismatch(verifier, expected), "Bad type on operand stack in %s",
                  instruction_name(verifier));
}

static ALWAYS_INLINE void push_slot(struct verifier *verifier, vtype_t type)
{
    if (unlikely(verifier->frame.stack_size == verifier->code->max_stack))
        verifier_fail(verifier, "Exceeded max stack size.", "Operand stack overflow");
    verifier->frame.stack[verifier->frame.stack_size++] = type;
}

static ALWAYS_INLINE void push(struct verifier *verifier, vtype_t type)
{
    push_slot(verifier, type);
    if (vtype_is_wide(type))
        push_slot(verifier, vtype_second_half(type));
}

static ALWAYS_INLINE void require_operands(struct verifier *verifier, uint32_t slots)
{
    if (unlikely(verifier->frame.stack_size < slots))
        verifier_fail(verifier, "Attempt to pop empty stack.", "Operand stack underflow");
}

static ALWAYS_INLINE vtype_t pop_slot(struct verifier *verifier, vtype_t expected)
{
    require_operands(verifier, 1);
    vtype_t type = verifier->frame.stack[--verifier->frame.stack_size];
    if (unlikely(!vtype_accepts(verifier, expected, type)))
        verifier_fail(verifier, operand_mismatch(verifier, expected), "Bad type on operand stack");
    return type;
}

static vtype_t pop(struct verifier *verifier, vtype_t expected)
{
    if (vtype_is_wide(expected)) {
        require_operands(verifier, 2);
        pop_slot(verifier, vtype_second_half(expected));
    }
    return pop_slot(verifier, expected);
}

static vtype_t vtype_of_letter(char letter)
{
    static const uint8_t types[] = {
        ['I'] = VTYPE_INT, ['F'] = VTYPE_FLOAT, ['D'] = VTYPE_DOUBLE, ['J'] = VTYPE_LONG, ['L'] = VTYPE_ANY_REFERENCE};
    return types[(uint8_t)letter];
}

static void check_by_table(struct verifier *verifier, const struct opcode_info *info)
{
    if (info->pops[0]) {
        if (info->pops[1])
            pop(verifier, vtype_of_letter(info->pops[1]));
        pop(verifier, vtype_of_letter(info->pops[0]));
    }
    if (info->pushes[0])
        push(verifier, vtype_of_letter(info->pushes[0]));
}

static void require_local(struct verifier *verifier, unsigned index, unsigned slots)
{
    if (unlikely(index + slots > verifier->code->max_locals))
        verifier_fail(verifier, verifier_text(verifier, "Local index %u is invalid", index),
                      "Local variable table overflow");
}

static vtype_t read_local(struct verifier *verifier, unsigned index, vtype_t expected)
{
    const struct type_frame *frame = &verifier->frame;
    if (!vtype_is_wide(expected))
        require_local(verifier, index, 1);
    else if (index + 2 > frame->local_count)
        verifier_fail(verifier, verifier_text(verifier, "Local index %u is invalid", index),
                      "get long/double overflows locals");
    vtype_t type = index < frame->local_count ? frame->locals[index] : VTYPE_TOP;
    if (!vtype_accepts(verifier, expected, type))
        verifier_fail(verifier, verifier_mismatch(verifier, "locals", index, type, expected),
                      "Bad local variable type");
    return type;
}

/* Writing over half of a long or a double spoils the other half. */
static void write_local(struct verifier *verifier, unsigned index, vtype_t type)
{
    struct type_frame *frame = &verifier->frame;
    unsigned last = index + vtype_is_wide(type);
    require_local(verifier, index, last - index + 1);
    if (frame->local_count <= last)
        verifier_spend(verifier, (last - frame->local_count) / TYPES_PER_STEP);
    while (frame->local_count <= last)
        frame->locals[frame->local_count++] = VTYPE_TOP;
    if (frame->locals[index] == type)
        return;
    if (vtype_is_second_half(frame->locals[index]))
        frame->locals[index - 1] = VTYPE_TOP;
    if (vtype_is_wide(frame->locals[last]))
        frame->locals[last + 1] = VTYPE_TOP;
    frame->locals[last] = vtype_second_half(type);
    frame->locals[index] = type;
    verifier->locals_changed = true;
}

static void check_local_access(struct verifier *verifier, const struct opcode_info *info)
{
    unsigned index = bytecode_local(verifier->code->bytes, verifier->bci);
    if (info->pushes[0])
        push(verifier, read_local(verifier, index, vtype_of_letter(info->pushes[0])));
    else if (info->pops[0])
        write_local(verifier, index, pop(verifier, vtype_of_letter(info->pops[0])));
    else
        read_local(verifier, index, VTYPE_INT);
}

/* A shuffle takes the slots that it copies, then those that it skips; neither group may split a wide value.
 * A stack map can put top on the stack, where nothing may touch it. */
static void check_shuffle(struct verifier *verifier, const struct opcode_info *info)
{
    size_t count = strlen(info->pops);
    size_t upper_group = info->pushes[0] ? (size_t)(info->pushes[0] - 'a') : 0;
    vtype_t taken[4];
    for (size_t i = count; i--;) {
        taken[i] = pop_slot(verifier, VTYPE_TOP);
        if (taken[i] == VTYPE_TOP || ((i == 0 || i == upper_group) && vtype_is_second_half(taken[i])))
            verifier_fail(verifier, operand_mismatch(verifier, VTYPE_INT), "Bad type on operand stack");
    }
    for (const char *slot = info->pushes; *slot; slot++)
        push_slot(verifier, taken[*slot - 'a']);
}

/* elements holds the first letters that an element's descriptor may have. */
static vtype_t pop_array(struct verifier *verifier, const char *elements)
{
    vtype_t array = pop_slot(verifier, VTYPE_ANY_REFERENCE);
    if (array != VTYPE_NULL && !(vtype_is_array(array) && strchr(elements, vtype_name(array)->text[1])))
        fail_operand(verifier, *elements == 'L' ? low_from(SYMBOL("[Ljava/lang/Object;"))
                                                : vtype_named(verifier, (char[]){'[', *elements}, 2));
    return array;
}

static const char array_elements[][3] = {"I", "J", "F", "D", "L[", "BZ", "C", "S"};

static void check_array_load(struct verifier *verifier, unsigned opcode)
{
    pop_slot(verifier, VTYPE_INT);
    vtype_t array = pop_array(verifier, array_elements[opcode - OP_IALOAD]);
    if (opcode != OP_AALOAD)
        push(verifier, vtype_of_letter(opcode_info[opcode].pushes[0]));
    else
        push(verifier, array == VTYPE_NULL ? array : vtype_of_descriptor(verifier, vtype_name(array)->text + 1));
}

static void check_array_store(struct verifier *verifier, unsigned opcode)
{
    pop(verifier, opcode == OP_AASTORE ? object_type() : vtype_of_letter(opcode_info[opcode].pops[2]));
    pop_slot(verifier, VTYPE_INT);
    pop_array(verifier, array_elements[opcode - OP_IASTORE]);
}

#define TAG(name) (1U << CONSTANT_##name)

/* The instruction's pool index, whose entry must have one of these tags. */
static unsigned pool_operand(struct verifier *verifier, uint32_t tags)
{
    unsigned index = bytecode_pool_index(verifier->code->bytes, verifier->bci);
    bool in_range = index && index < verifier->pool->count;
    if (likely(in_range && tags & 1U << verifier->pool->tags[index]))
        return index;
    char *name = class_external_name(verifier->klass);
    const char *shown = verifier_text(verifier, "%s", name);
    free(name);
    verifier_fail(verifier, verifier_text(verifier, "Constant pool index %u is invalid", index),
                  in_range ? "Illegal type at constant pool entry %u in class %s"
                           : "Illegal constant pool index %u in class %s",
                  index, shown);
}

static vtype_t class_operand(struct verifier *verifier)
{
    return vtype_of_class_entry(verifier, pool_operand(verifier, TAG(CLASS)));
}

static vtype_t constant_vtype(struct verifier *verifier, unsigned index)
{
    switch (verifier->pool->tags[index]) {
    case CONSTANT_STRING: return low_from(SYMBOL("java/lang/String"));
    case CONSTANT_CLASS: return low_from(SYMBOL("java/lang/Class"));
    case CONSTANT_METHOD_HANDLE: return low_from(SYMBOL("java/lang/invoke/MethodHandle"));
    case CONSTANT_METHOD_TYPE: return low_from(SYMBOL("java/lang/invoke/MethodType"));
    case CONSTANT_DYNAMIC: return signature_of_member(verifier, index)->result;
    default: return vtype_of_letter(constant_type(verifier->pool, index));
    }
}

static void check_ldc(struct verifier *verifier, bool wide)
{
    uint32_t narrow_tags = TAG(INTEGER) | TAG(FLOAT) | TAG(STRING) | TAG(CLASS) | TAG(METHOD_HANDLE) | TAG(METHOD_TYPE);
    unsigned index = pool_operand(verifier, TAG(DYNAMIC) | (wide ? TAG(LONG) | TAG(DOUBLE) : narrow_tags));
    vtype_t type = constant_vtype(verifier, index);
    if (vtype_is_wide(type) != wide)
        pool_operand(verifier, 0);
    push(verifier, type);
}

static void check_switch(struct verifier *verifier)
{
    struct bytecode_switch table = bytecode_switch(verifier->code->bytes, verifier->bci);
    for (const uint8_t *padding = instruction(verifier) + 1; padding < table.operands; padding++)
        if (*padding && verifier->klass->major_version < 51)
            verifier_fail(verifier, NULL, "Nonzero padding byte in lookupswitch or tableswitch");
    pop_slot(verifier, VTYPE_INT);
    for (size_t i = 1; !table.is_table && i < table.count; i++)
        if (switch_key(&table, i - 1) >= switch_key(&table, i))
            verifier_fail(verifier, NULL, "Bad lookupswitch instruction");
    frames_check_jump(verifier, switch_target(&table, table.count));
    for (size_t i = 0; i < table.count; i++)
        frames_check_jump(verifier, switch_target(&table, i));
}

static void check_return(struct verifier *verifier, char letter)
{
    if (!letter) {
        if (verifier->result != VTYPE_TOP)
            verifier_fail(verifier, NULL, "Method expects a return value");
        if (verifier->frame.this_uninitialized && verifier->method->name == SYMBOL("<init>"))
            verifier_fail(verifier, NULL, "Constructor must call super() or this() before return");
        return;
    }
    vtype_t type = pop(verifier, vtype_of_letter(letter));
    if (verifier->result == VTYPE_TOP)
        verifier_fail(verifier, NULL, "Method does not expect a return value");
    if (!vtype_accepts(verifier, verifier->result, type))
        verifier_fail(
            verifier,
            verifier_text(verifier, "%s (from method signature)", operand_mismatch(verifier, verifier->result)),
            "Bad return type");
}

/* The named class, if it is a superclass of the current one. */
static struct klass *named_superclass(struct verifier *verifier, vtype_t type)
{
    for (const struct klass *super = verifier->klass->super; super; super = super->super)
        if (super->name == vtype_name(type))
            return verifier_load(verifier, type) == super ? (struct klass *)super : NULL;
    return NULL;
}

static bool is_protected_from(const struct klass *from, const struct klass *holder, unsigned access)
{
    return access & ACC_PROTECTED && !class_same_package(from, holder);
}

/* Whether the member is a protected one that a superclass in another package has. */
static bool names_protected_member(struct verifier *verifier, unsigned index)
{
    const struct constant_pool *pool = verifier->pool;
    const struct klass *super = named_superclass(verifier, vtype_of_class_entry(verifier, pool_first(pool, index)));
    if (!super)
        return false;
    const struct symbol *name = pool_member_name(pool, index), *descriptor = pool_member_descriptor(pool, index);
    if (pool->tags[index] == CONSTANT_FIELDREF) {
        const struct field *field = class_find_field(super, name, descriptor);
        return field && is_protected_from(verifier->klass, field->holder, field->access);
    }
    const struct method *method = class_find_method(super, name, descriptor);
    return method && is_protected_from(verifier->klass, method->holder, method->access);
}

/* Such a member may be used only on instances of the current class (JVMS 4.10.1.8). */
static bool protected_access_is_legal(struct verifier *verifier, unsigned index, vtype_t receiver)
{
    return receiver == verifier->this_type || !names_protected_member(verifier, index) ||
           vtype_accepts_slow(verifier, verifier->this_type, receiver, true);
}

static COLD _Noreturn void fail_protected_access(struct verifier *verifier)
{
    verifier_fail(verifier, operand_mismatch(verifier, verifier->this_type), "Bad access to protected data in %s",
                  instruction_name(verifier));
}

static bool declares_field(const struct verifier *verifier, unsigned index)
{
    const struct constant_pool *pool = verifier->pool;
    return class_declared_field(verifier->klass, pool_member_name(pool, index), pool_member_descriptor(pool, index));
}

/* A constructor may set its class's own fields before it calls super(). */
static vtype_t pop_putfield_receiver(struct verifier *verifier, unsigned index, vtype_t holder)
{
    vtype_t receiver = pop_slot(verifier, VTYPE_TOP);
    if (receiver == VTYPE_UNINITIALIZED_THIS && holder == verifier->this_type && declares_field(verifier, index))
        return holder;
    if (!vtype_accepts(verifier, holder, receiver))
        fail_operand(verifier, holder);
    return receiver;
}

static void check_field_access(struct verifier *verifier, unsigned opcode)
{
    unsigned index = pool_operand(verifier, TAG(FIELDREF));
    vtype_t holder = vtype_of_class_entry(verifier, pool_first(verifier->pool, index));
    bool on_instance = opcode == OP_GETFIELD || opcode == OP_PUTFIELD;
    bool stores = opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD;
    if (on_instance && vtype_is_array(holder))
        verifier_fail(verifier, NULL, "Expecting reference to class in class %s at constant pool index %u",
                      verifier->klass->name->text, index);
    vtype_t type = signature_of_member(verifier, index)->result;
    if (stores)
        pop(verifier, type);
    if (on_instance && !protected_access_is_legal(verifier, index,
                                                  stores ? pop_putfield_receiver(verifier, index, holder)
                                                         : pop_slot(verifier, holder)))
        fail_protected_access(verifier);
    if (!stores)
        push(verifier, type);
}

static void replace_types(vtype_t *types, uint32_t count, vtype_t old, vtype_t replacement)
{
    for (uint32_t i = 0; i < count; i++)
        if (types[i] == old)
            types[i] = replacement;
}

static void replace_in_frame(struct verifier *verifier, vtype_t old, vtype_t replacement)
{
    struct type_frame *frame = &verifier->frame;
    verifier_spend(verifier, frame->local_count + frame->stack_size);
    replace_types(frame->locals, frame->local_count, old, replacement);
    replace_types(frame->stack, frame->stack_size, old, replacement);
}

static void check_constructor_call(struct verifier *verifier, unsigned index, vtype_t holder)
{
    vtype_t receiver = pop_slot(verifier, VTYPE_ANY_REFERENCE);
    vtype_t initialized = holder;
    bool on_this = receiver == VTYPE_UNINITIALIZED_THIS;
    if (on_this) {
        initialized = verifier->this_type;
        if (holder != initialized && !(verifier->klass->super && vtype_name(holder) == verifier->klass->super->name))
            verifier_fail(verifier, operand_mismatch(verifier, holder), "Bad <init> method call");
    } else if (vtype_is_uninitialized(receiver)) {
        /* A stack map may name a new that has not been checked yet. */
        uint32_t bci = verifier->bci;
        verifier->bci = receiver - VTYPE_UNINITIALIZED;
        vtype_t created = class_operand(verifier);
        verifier->bci = bci;
        if (created != holder)
            verifier_fail(verifier, operand_mismatch(verifier, holder), "Call to wrong <init> method");
        if (!protected_access_is_legal(verifier, index, created))
            verifier_fail(verifier, operand_mismatch(verifier, verifier->this_type),
                          "Bad access to protected <init> method");
    } else {
        verifier_fail(verifier, operand_mismatch(verifier, VTYPE_UNINITIALIZED_THIS),
                      "Bad operand type when invoking <init>");
    }

    /* A constructor that throws leaves the object half made, so a handler must accept both states. */
    frames_check_handlers(verifier, on_this);
    replace_in_frame(verifier, receiver, initialized);
    verifier->frame.this_uninitialized &= !on_this;
    frames_check_handlers(verifier, on_this);
}

static void check_special_holder(struct verifier *verifier, unsigned index, vtype_t holder)
{
    const struct klass *klass = verifier->klass;
    if (holder == verifier->this_type || (klass->super && vtype_name(holder) == klass->super->name))
        return;
    for (size_t i = 0; i < klass->interface_count; i++)
        if (vtype_name(holder) == klass->interfaces[i]->name)
            return;
    if (!vtype_accepts(verifier, holder, verifier->this_type))
        verifier_fail(verifier, NULL,
                      "Bad invokespecial instruction: current class isn't assignable to reference class.");
    if (verifier->pool->tags[index] == CONSTANT_INTERFACE_METHODREF)
        verifier_fail(verifier, NULL,
                      "Bad invokespecial instruction: interface method reference is in an indirect superinterface.");
}

static void check_virtual_receiver(struct verifier *verifier, unsigned index, vtype_t holder)
{
    vtype_t receiver = pop_slot(verifier, holder);
    bool clones_array = vtype_is_array(receiver) && holder == object_type() &&
                        pool_member_name(verifier->pool, index) == SYMBOL("clone");
    if (!clones_array && !protected_access_is_legal(verifier, index, receiver))
        fail_protected_access(verifier);
}

static uint32_t tags_of_call(const struct verifier *verifier, unsigned opcode)
{
    switch (opcode) {
    case OP_INVOKEINTERFACE: return TAG(INTERFACE_METHODREF);
    case OP_INVOKEDYNAMIC: return TAG(INVOKE_DYNAMIC);
    case OP_INVOKEVIRTUAL: return TAG(METHODREF);
    default: return TAG(METHODREF) | (verifier->klass->major_version >= 52 ? TAG(INTERFACE_METHODREF) : 0);
    }
}

static void check_call_operands(struct verifier *verifier, unsigned opcode, const struct signature *signature)
{
    const uint8_t *bytes = instruction(verifier);
    if (opcode == OP_INVOKEINTERFACE && bytes[3] != signature->slots + 1)
        verifier_fail(verifier, NULL, "Inconsistent args count operand in invokeinterface");
    if (opcode == OP_INVOKEINTERFACE && bytes[4])
        verifier_fail(verifier, NULL, "Fourth operand byte of invokeinterface must be zero");
    if (opcode == OP_INVOKEDYNAMIC && (bytes[3] || bytes[4]))
        verifier_fail(verifier, NULL, "Third and fourth operand bytes of invokedynamic must be zero");
}

static void check_call(struct verifier *verifier, unsigned opcode)
{
    unsigned index = pool_operand(verifier, tags_of_call(verifier, opcode));
    const struct signature *signature = signature_of_member(verifier, index);
    vtype_t holder =
        opcode == OP_INVOKEDYNAMIC ? VTYPE_TOP : vtype_of_class_entry(verifier, pool_first(verifier->pool, index));
    bool constructs = pool_member_name(verifier->pool, index)->text[0] == '<';
    check_call_operands(verifier, opcode, signature);
    if (constructs && opcode != OP_INVOKESPECIAL)
        verifier_fail(verifier, NULL, "Illegal call to internal method");
    if (!constructs && opcode == OP_INVOKESPECIAL)
        check_special_holder(verifier, index, holder);

    for (unsigned i = signature->count; i--;)
        pop(verifier, signature->parameters[i]);
    if (constructs)
        check_constructor_call(verifier, index, holder);
    else if (opcode == OP_INVOKEVIRTUAL)
        check_virtual_receiver(verifier, index, holder);
    else if (opcode == OP_INVOKESPECIAL || opcode == OP_INVOKEINTERFACE)
        pop_slot(verifier, opcode == OP_INVOKESPECIAL ? verifier->this_type : holder);
    if (signature->result != VTYPE_TOP)
        push(verifier, signature->result);
}

/* An object from an earlier pass over this instruction must not be initialised along with the new one. */
static void check_new(struct verifier *verifier)
{
    if (vtype_is_array(class_operand(verifier)))
        verifier_fail(verifier, NULL, "Illegal new instruction");
    vtype_t type = VTYPE_UNINITIALIZED + verifier->bci;
    if (verifier->maps_have_uninitialized) {
        replace_in_frame(verifier, type, VTYPE_TOP);
        verifier->locals_changed = true;
    }
    push(verifier, type);
}

static void check_newarray(struct verifier *verifier)
{
    unsigned element = instruction(verifier)[1];
    if (element < 4 || element > 11)
        verifier_fail(verifier, NULL, "Illegal newarray instruction");
    pop_slot(verifier, VTYPE_INT);
    push(verifier, vtype_named(verifier, (char[]){'[', bytecode_array_type(verifier->code->bytes, verifier->bci)}, 2));
}

static void check_anewarray(struct verifier *verifier)
{
    vtype_t element = class_operand(verifier);
    pop_slot(verifier, VTYPE_INT);
    const struct symbol *name = vtype_name(element);
    if (strspn(name->text, "[") >= MAX_DIMENSIONS)
        verifier_fail(verifier, NULL, "Illegal anewarray instruction, array has more than 255 dimensions");
    if (name->length > SYMBOL_MAX_LENGTH - strlen("[L;"))
        verifier_fail(verifier, NULL, "Illegal anewarray instruction, the array's name is too long");
    const char *array = verifier_text(verifier, vtype_is_array(element) ? "[%s" : "[L%s;", name->text);
    push(verifier, vtype_named(verifier, array, strlen(array)));
}

static void check_multianewarray(struct verifier *verifier)
{
    vtype_t array = class_operand(verifier);
    unsigned dimensions = instruction(verifier)[3];
    if (!vtype_is_array(array))
        verifier_fail(verifier, NULL, "Illegal constant pool index in multianewarray instruction");
    if (!dimensions || dimensions > strspn(vtype_name(array)->text, "["))
        verifier_fail(verifier, NULL, "Illegal dimension in multianewarray instruction: %u", dimensions);
    while (dimensions--)
        pop_slot(verifier, VTYPE_INT);
    push(verifier, array);
}

static void check_type_test(struct verifier *verifier, unsigned opcode)
{
    vtype_t type = class_operand(verifier);
    pop_slot(verifier, object_type());
    push(verifier, opcode == OP_CHECKCAST ? type : VTYPE_INT);
}

static void check_instruction(struct verifier *verifier, unsigned opcode)
{
    const struct opcode_info *info = &opcode_info[opcode];
    switch (opcode) {
    case OP_ACONST_NULL: push(verifier, VTYPE_NULL); break;
    case OP_LDC ... OP_LDC2_W: check_ldc(verifier, opcode == OP_LDC2_W); break;
    case OP_ILOAD ... OP_ALOAD_3:
    case OP_ISTORE ... OP_ASTORE_3:
    case OP_IINC: check_local_access(verifier, info); break;
    case OP_IALOAD ... OP_SALOAD: check_array_load(verifier, opcode); break;
    case OP_IASTORE ... OP_SASTORE: check_array_store(verifier, opcode); break;
    case OP_POP ... OP_SWAP: check_shuffle(verifier, info); break;
    case OP_TABLESWITCH:
    case OP_LOOKUPSWITCH: check_switch(verifier); break;
    case OP_IRETURN ... OP_RETURN: check_return(verifier, info->pops[0]); break;
    case OP_GETSTATIC ... OP_PUTFIELD: check_field_access(verifier, opcode); break;
    case OP_INVOKEVIRTUAL ... OP_INVOKEDYNAMIC: check_call(verifier, opcode); break;
    case OP_NEW: check_new(verifier); break;
    case OP_NEWARRAY: check_newarray(verifier); break;
    case OP_ANEWARRAY: check_anewarray(verifier); break;
    case OP_MULTIANEWARRAY: check_multianewarray(verifier); break;
    case OP_ARRAYLENGTH:
        pop_array(verifier, "L[BCISZJFD");
        push(verifier, VTYPE_INT);
        break;
    case OP_ATHROW: pop_slot(verifier, low_from(SYMBOL("java/lang/Throwable"))); break;
    case OP_CHECKCAST:
    case OP_INSTANCEOF: check_type_test(verifier, opcode); break;
    case OP_JSR:
    case OP_JSR_W:
    case OP_RET: verifier_fail(verifier, NULL, "Bad instruction: %02x", opcode);
    default:
        check_by_table(verifier, info);
        if (info->effects & BC_BRANCHES)
            frames_check_jump(verifier, bytecode_target(verifier->code->bytes, verifier->bci));
    }
}

/* A handler sees the locals as they were before the instruction, so it is checked again only where they changed. */
void verify_instructions(struct verifier *verifier)
{
    const struct code *code = verifier->code;
    bool falls_through = true;
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        const struct bci_note *note = &verifier->notes[bci];
        verifier->bci = bci;
        if (note->frame || !falls_through)
            frames_enter_instruction(verifier, falls_through);
        unsigned opcode = bytecode_opcode(code->bytes, bci);
        if (note->first_handler)
            frames_open_handlers(verifier);
        if (verifier->open_handler_count && verifier->locals_changed)
            frames_check_handlers(verifier, false);
        check_instruction(verifier, opcode);
        falls_through = !opcode_has(opcode, BC_ENDS);
    }
    if (falls_through) {
        verifier->bci = code->length;
        verifier_fail(verifier, NULL, "Control flow falls through code end");
    }
}
