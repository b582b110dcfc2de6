/* Answers the compiler's questions.
 *
 * Invariant: the digest of a result covers every member that query.h lets the compiler read from it directly. An
 * object's digest fixes its layout, so a later question may read it at an offset that was right when it was
 * recorded. */
#include "jit/ir/questions.h"

#include "runtime/base/text.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"
#include "runtime/link/resolve.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/well_known.h"

const struct question_info question_info[QUESTION_COUNT] = {
#define AS_INFO(name, subject, other, result, nature, description) \
    {BINDING_##subject, BINDING_##other, BINDING_##result, QUESTION_##nature, description},
    QUESTIONS(AS_INFO)
#undef AS_INFO
};

enum { MAX_SUBCLASSES_SEARCHED = 48 };

static const struct reply not_yet = {.status = REPLY_NOT_YET}, never = {.status = REPLY_NEVER};

static struct reply give_number(uint64_t answer) { return (struct reply){.status = REPLY_GIVEN, .answer = answer}; }

static struct reply give(union value result, uint64_t answer)
{
    return (struct reply){.status = REPLY_GIVEN, .has_result = true, .result = result, .answer = answer};
}

static struct reply give_class(const struct klass *klass)
{
    if (!klass)
        return not_yet;
    uint64_t shape = (uint64_t)klass->instance_bytes << 32 | (uint64_t)klass->access << 16 | klass->depth << 8 |
                     klass->kind << 4 | klass->element_shift << 2 | klass->has_finalizer << 1 | klass->cloneable;
    const struct klass *innermost = klass->kind == KIND_PRIMITIVE_ARRAY ? klass->element : klass;
    return give(pointer_value(klass), digest_add(shape, (uint64_t)innermost->primitive_type << 1 | !klass->super));
}

bool method_is_object_constructor(const struct method *method)
{
    return !method->holder->super && method->name == SYMBOL("<init>") && method->code->length == 1;
}

static struct reply give_method(const struct method *method)
{
    if (!method)
        return not_yet;
    uint64_t shape = (uint64_t)method->access << 48 | (uint64_t)method->traits << 32 | (uint32_t)method->table_index;
    uint64_t more = (uint64_t)method->intrinsic << 32 | method->argument_count << 16 | method->result_type << 8 |
                    class_is_interface(method->holder) << 1 | method_is_object_constructor(method);
    return give(pointer_value(method), digest_add(shape, more));
}

static struct reply give_object(ref_t object)
{
    if (!object)
        return give_number(0);
    struct klass *klass = object_class(object);
    uint64_t answer = class_identity(klass);
    if (klass->kind == KIND_MIRROR)
        answer = digest_add(answer, class_identity(mirror_class(object)));
    return give((union value){.bits = object}, answer);
}

static struct reply adding(struct reply reply, uint64_t word)
{
    reply.answer = digest_add(reply.answer, word);
    return reply;
}

/* It does not decode the instructions, so an operand that looks like such a store counts too. */
static bool may_store(const struct code *code, const struct field *field)
{
    enum opcode store = field_is_static(field) ? OP_PUTSTATIC : OP_PUTFIELD;
    const struct constant_pool *pool = code->pool;
    const uint8_t *end = code->bytes + code->length;
    for (const uint8_t *at = code->bytes; (at = memchr(at, store, (size_t)(end - at))) && end - at > 2; at++) {
        unsigned index = read_u16(at + 1);
        if (index < pool->count && pool->tags[index] == CONSTANT_FIELDREF &&
            pool_member_name(pool, index) == field->name && pool_member_descriptor(pool, index) == field->descriptor)
            return true;
    }
    return false;
}

/* An old class may write its finals from any of its methods. */
static bool is_written_after_initializing(const struct field *field)
{
    const struct klass *holder = field->holder;
    if (holder->major_version >= STRICT_FINALS_VERSION)
        return false;
    const struct symbol *initializer = field_is_static(field) ? SYMBOL("<clinit>") : SYMBOL("<init>");
    for (const struct method *method = holder->methods; method < holder->methods + holder->method_count; method++)
        if (method->code && method->name != initializer && may_store(method->code, field))
            return true;
    return false;
}

bool field_is_trusted(const struct field *field)
{
    const struct klass *holder = field->holder;
    if (!(field->access & ACC_FINAL) || holder == classes.CallSite)
        return false;
    if (field_is_static(field)) /* System.setOut() and its kin write finals */
        return holder != classes.System && !is_written_after_initializing(field);
    if (holder->hidden || holder->super == classes.Record)
        return !is_written_after_initializing(field);
    const char *name = holder->name->text;
    return holder->loader == boot_loader &&
           ((text_after(name, "java/lang/") && !strchr(name + strlen("java/lang/"), '/')) ||
            text_after(name, "java/lang/invoke/") || text_after(name, "sun/invoke/") ||
            text_after(name, "java/util/ImmutableCollections") || text_after(name, "java/util/stream/") ||
            (text_after(name, "java/util/concurrent/atomic/") && strstr(name, "FieldUpdater")));
}

static struct reply give_field(const struct field *field)
{
    if (!field)
        return not_yet;
    struct reply reply =
        adding(give_class(field->holder), (uint64_t)field->offset << 32 | (uint64_t)field->access << 16 |
                                              field->type << 8 | field->stable << 1 | field_is_trusted(field));
    reply.field = field;
    return reply;
}

static struct reply ask_field_at(const struct klass *klass, uint64_t offset)
{
    for (; klass; klass = klass->super)
        for (const struct field *field = klass->fields; field < klass->fields + klass->field_count; field++)
            if (field->offset == offset && !field_is_static(field))
                return give_field(field);
    return never;
}

static struct reply ask_call(enum question question, const struct code *code, uint32_t bci)
{
    struct call_target target;
    if (!peek_call(code, bci, &target))
        return not_yet;
    if (question == ASK_INTERFACE)
        return give_class(target.receiver_interface);
    if (question == ASK_APPENDIX)
        return target.appendix ? give_object(class_reference(code->pool->holder, target.appendix)) : never;
    struct reply reply = give_method(target.method);
    reply.call.dispatched = target.dispatched;
    reply.call.has_interface = target.receiver_interface != NULL;
    reply.call.has_appendix = target.appendix != 0;
    return adding(reply, reply.call.dispatched << 2 | reply.call.has_interface << 1 | reply.call.has_appendix);
}

struct klass *class_for_descriptor(const struct code *code, const char *text)
{
    size_t dimensions = strspn(text, "[");
    text += dimensions;
    struct klass *klass = NULL;
    if (*text != 'L') {
        klass = primitive_class(*text);
    } else {
        const struct symbol *name = symbol_find(text + 1, strcspn(text + 1, ";"));
        klass = name ? class_find_loaded(code->pool->holder->loader, name) : NULL;
        if (!klass && name && text_after(name->text, "java/"))
            klass = class_find_loaded(boot_loader, name);
    }
    for (; klass && dimensions; dimensions--)
        klass = klass->array;
    return klass;
}

/* The verifier does not check interface types, so a descriptor proves nothing about them. */
static struct reply ask_declared(const struct code *code, unsigned member, unsigned offset)
{
    const struct symbol *descriptor = member ? pool_member_descriptor(code->pool, member) : code->method->descriptor;
    const char *text = descriptor->text + offset;
    const struct klass *innermost = class_for_descriptor(code, text + strspn(text, "["));
    if (innermost && class_is_interface(innermost))
        return never;
    return give_class(*text == '[' ? class_for_descriptor(code, text) : innermost);
}

/* Narrows *target to what every instantiable class from here down selects. False if they disagree or are too many. */
static bool agree_on_target(struct klass *klass, struct method *resolved, struct method **target, int *budget)
{
    if (--*budget < 0)
        return false;
    if (!(klass->access & (ACC_ABSTRACT | ACC_INTERFACE))) {
        struct method *selected = method_try_select(klass, resolved);
        if (!selected || (*target && *target != selected))
            return false;
        *target = selected;
    }
    for (struct klass *sub = load_acquire(&klass->first_subclass); sub; sub = sub->next_sibling)
        if (!agree_on_target(sub, resolved, target, budget))
            return false;
    return true;
}

static struct reply ask_only_target(struct klass *klass, struct method *resolved)
{
    if (class_is_interface(klass) || !class_is_subtype(klass, resolved->holder))
        return never;
    if (load_acquire(&klass->state) == CLASS_LOADED)
        return not_yet;
    struct method *inherited = method_try_select(klass, resolved);
    if (inherited && !class_is_interface(inherited->holder) && !(inherited->access & ACC_ABSTRACT) &&
        !inherited->overridden)
        return give_method(inherited);
    struct method *target = NULL;
    int budget = MAX_SUBCLASSES_SEARCHED;
    return klass->super && agree_on_target(klass, resolved, &target, &budget) ? give_method(target) : never;
}

static struct reply ask_select(struct klass *klass, struct method *resolved)
{
    if (!class_is_subtype(klass, resolved->holder))
        return never;
    struct method *selected = method_try_select(klass, resolved);
    return selected && !(selected->access & ACC_ABSTRACT) ? give_method(selected) : never;
}

static uint64_t read_bits(ref_t object, uint32_t offset, char type)
{
    switch (type) {
    case 'Z': return FIELD(uint8_t, object, offset);
    case 'B': return (uint64_t)FIELD(int8_t, object, offset);
    case 'C': return FIELD(uint16_t, object, offset);
    case 'S': return (uint64_t)FIELD(int16_t, object, offset);
    case 'I': return (uint64_t)FIELD(int32_t, object, offset);
    case 'J':
    case 'D': return FIELD(uint64_t, object, offset);
    default: return load_acquire(&FIELD(uint32_t, object, offset));
    }
}

/* Sizes, offsets, flags and masks shape code and tell nothing. Anything else may be a secret, or differ in each run. */
static bool is_small(uint64_t bits, char type)
{
    if (type == 'F' || type == 'D')
        return bits == 0;
    return bits + 4096 <= 8192 || (bits & (bits - 1)) == 0 || (bits & (bits + 1)) == 0;
}

/* The numbers that one of the JDK's enums keeps follow from its class file. */
static bool is_part_of_jdk_enum(ref_t object)
{
    const struct klass *klass = object_class(object);
    klass = klass->kind == KIND_MIRROR ? mirror_class(object) : klass;
    return klass && klass->access & ACC_ENUM && klass->loader == boot_loader && text_after(klass->name->text, "java/");
}

static struct reply ask_read(enum question question, ref_t object, uint64_t detail)
{
    uint32_t offset = (uint32_t)detail;
    char type = (char)(detail >> 32);
    const struct klass *klass = object_class(object);
    size_t end = class_is_array(klass) ? ARRAY_DATA_OFFSET + ((size_t)array_length(object) << klass->element_shift)
                                       : object_size_bytes(object, klass);
    if (offset + ((size_t)1 << type_shift(type)) > end)
        return never;
    if (klass->kind == KIND_MIRROR && offset >= klass->instance_bytes && !class_is_initialized(mirror_class(object)))
        return not_yet;
    uint64_t bits = read_bits(object, offset, type);
    if (!bits && detail >> 40)
        return not_yet;
    if (question == ASK_READ_OBJECT)
        return give_object((ref_t)bits);
    if (question == ASK_READ_SMALL)
        return is_small(bits, type) || is_part_of_jdk_enum(object) ? give_number(bits) : never;
    return give((union value){.bits = bits}, 0);
}

static struct reply ask_about_object(enum question question, ref_t object, uint64_t detail)
{
    const struct klass *klass = object_class(object);
    switch (question) {
    case ASK_CLASS_OF: return give_class(klass);
    case ASK_MIRRORED: return klass == classes.Class ? give_class(mirror_class(object)) : never;
    case ASK_SITE_TARGET:
        return class_is_subtype(klass, classes.CallSite) ? give_object(field_ref(object, offsets.CallSite_target))
                                                         : never;
    case ASK_HANDLE_ENTRY: {
        if (!class_is_subtype(klass, classes.MethodHandle))
            return never;
        if (!field_ref(field_ref(object, offsets.MethodHandle_form), offsets.LambdaForm_vmentry))
            return not_yet;
        const struct method *entry = method_handle_entry(object);
        return adding(give_method(entry), entry->code ? code_identity(entry->code) : 0);
    }
    case ASK_MEMBER: return klass == classes.MemberName ? give_method(member_name_method(object)) : never;
    default: return ask_read(question, object, detail);
    }
}

static struct reply ask_about_code(enum question question, const struct code *code, uint64_t detail)
{
    switch (question) {
    case ASK_ROOT: return code->method->code == code ? adding(give_method(code->method), code_identity(code)) : never;
    case ASK_POOL_CLASS: return give_class(peek_class(code->pool, (unsigned)detail));
    case ASK_POOL_OBJECT: {
        uint32_t index = peek_constant(code->pool, (unsigned)detail);
        return index ? give_object(class_reference(code->pool->holder, index)) : not_yet;
    }
    case ASK_DECLARED: return ask_declared(code, (unsigned)(detail >> 16), detail & 0xFFFF);
    case ASK_FIELD: return give_field(peek_field(code, (uint32_t)detail));
    default: return ask_call(question, code, (uint32_t)detail);
    }
}

struct reply question_ask(enum question question, union value subject, union value other, uint64_t detail)
{
    if (question_info[question].subject == BINDING_OBJECT)
        return ask_about_object(question, subject.ref, detail);
    if (question_info[question].subject == BINDING_CODE)
        return ask_about_code(question, value_pointer(subject), detail);
    struct klass *klass = value_pointer(subject);
    const struct method *method = value_pointer(subject);
    switch (question) {
    case ASK_CODE: return method->code ? give(pointer_value(method->code), code_identity(method->code)) : never;
    case ASK_HOLDER: return give_class(method->holder);
    case ASK_WELL_KNOWN: return give_class(((struct klass **)&classes)[detail]);
    case ASK_LABELLED: return give_class(class_with_label(detail));
    case ASK_ELEMENT: return give_class(klass->element);
    case ASK_ARRAY: return give_class(klass->array);
    case ASK_MIRROR: return klass->mirror ? give_object(klass->mirror) : not_yet;
    case ASK_INITIALIZED: return class_is_initialized(klass) ? give_number(1) : not_yet;
    case ASK_SUBTYPE: return give_number(class_is_subtype(klass, value_pointer(other)));
    case ASK_SELECT: return ask_select(klass, value_pointer(other));
    case ASK_ONLY_TARGET: return ask_only_target(klass, value_pointer(other));
    case ASK_FIELD_AT: return ask_field_at(klass, detail);
    default: return never;
    }
}
