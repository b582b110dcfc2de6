/* Lambdas and method references. Libraries reflect on their classes, so each has the name, the fields and the methods
 * that the JDK's would. Its one addition is the factory that a capturing site calls, whose name reflection skips. */
#include "runtime/base/containers.h"
#include "runtime/base/text.h"
#include "runtime/link/access.h"
#include "runtime/link/allocate.h"
#include "runtime/link/initialize.h"
#include "runtime/link/members.h"
#include "runtime/link/registry.h"
#include "runtime/link/sites/adaptation.h"
#include "runtime/link/sites/site.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/intrinsics.h"
#include "runtime/model/well_known.h"

/* altMetafactory's. */
enum { FLAG_SERIALIZABLE = 1, FLAG_MARKERS = 2, FLAG_BRIDGES = 4, MAX_LISTED = 16 };

struct lambda {
    struct site *site;
    struct site_type erased, enforced; /* of the interface's method */

    /* The method behind it. Its type has the receiver as a parameter, and a constructor's gives the object. */
    enum reference_kind kind;
    struct member_request member;
    const struct method *method;
    struct site_type target;

    bool serializable;
    unsigned interface_count, method_count;
    struct klass *interfaces[MAX_LISTED + 2];
    const struct symbol *descriptors[MAX_LISTED + 1]; /* the erased one, then the bridges */
    unsigned fields[SITE_MAX_SLOTS];                  /* in the new pool */
};

static bool has_receiver(const struct lambda *lambda)
{
    return lambda->kind != REF_INVOKE_STATIC && lambda->kind != REF_NEW_INVOKE_SPECIAL;
}

/* Whether a nestmate that is no subclass of the caller has the same effect by calling the method itself. */
static bool is_callable_by_nestmate(const struct lambda *lambda)
{
    const struct method *method = lambda->method;
    const struct klass *caller = lambda->site->caller;
    if (method->traits & METHOD_CALLER_SENSITIVE || method->holder == classes.MethodHandle ||
        method->holder == classes.VarHandle || class_is_array(lambda->member.named))
        return false;
    if (lambda->kind == REF_INVOKE_SPECIAL)
        return method->access & ACC_PRIVATE && method->holder == caller && lambda->member.named == caller;
    return !(method->access & ACC_PROTECTED) || class_same_package(caller, method->holder);
}

static bool read_target(struct lambda *lambda, unsigned handle)
{
    struct site *site = lambda->site;
    struct site_type *type = &lambda->target;
    lambda->kind = pool_first(site->pool, handle);
    if (lambda->kind < REF_INVOKE_VIRTUAL ||
        !member_request_for(site->self, site->pool, pool_second(site->pool, handle), &lambda->member) ||
        !site_load_type(site, lambda->member.descriptor, type) || type->slots == SITE_MAX_SLOTS ||
        (lambda->member.name->text[0] == '<') != (lambda->kind == REF_NEW_INVOKE_SPECIAL) ||
        !class_link(site->self, lambda->member.named))
        return false;
    struct method *method = link_method(site->self, &lambda->member);
    lambda->method = method;
    if (!method || !link_invoke(site->self, &lambda->member, lambda->kind, method, &(struct call_target){0}))
        return false;
    if (lambda->kind == REF_NEW_INVOKE_SPECIAL)
        type->result = lambda->member.named;
    if (has_receiver(lambda)) {
        memmove(type->parameters + 1, type->parameters, type->count++ * sizeof *type->parameters);
        type->parameters[0] = lambda->member.named;
        type->slots++;
    }
    return is_callable_by_nestmate(lambda);
}

static bool read_type(struct site *site, struct site_type *type, const struct symbol **descriptor)
{
    unsigned index = site_next_argument(site, CONSTANT_METHOD_TYPE);
    *descriptor = index ? pool_text(site->pool, index) : NULL;
    return index && site_load_type(site, *descriptor, type);
}

static bool read_arguments(struct lambda *lambda)
{
    struct site *site = lambda->site;
    lambda->interfaces[lambda->interface_count++] = site->type.result;
    if (!class_is_interface(site->type.result) || site->name->text[0] == '<' ||
        !read_type(site, &lambda->erased, &lambda->descriptors[lambda->method_count++]))
        return false;
    unsigned handle = site_next_argument(site, CONSTANT_METHOD_HANDLE);
    return handle && read_target(lambda, handle) && read_type(site, &lambda->enforced, &(const struct symbol *){NULL});
}

/* More than MAX_LISTED if the argument is not a small number. */
static uint32_t read_number(struct site *site)
{
    unsigned index = site_next_argument(site, CONSTANT_INTEGER);
    return index ? site->pool->entries[index] : UINT32_MAX;
}

static void add_interface(struct lambda *lambda, struct klass *interface)
{
    for (unsigned i = 0; i < lambda->interface_count; i++)
        if (lambda->interfaces[i] == interface)
            return;
    lambda->interfaces[lambda->interface_count++] = interface;
}

static bool extends_serializable(const struct lambda *lambda)
{
    for (unsigned i = 0; i < lambda->interface_count; i++)
        if (class_is_subtype(lambda->interfaces[i], classes.Serializable))
            return true;
    return false;
}

static bool read_markers(struct lambda *lambda)
{
    struct site *site = lambda->site;
    uint32_t left = read_number(site);
    for (; left && left <= MAX_LISTED; left--) {
        unsigned index = site_next_argument(site, CONSTANT_CLASS);
        struct klass *marker = index ? resolve_class(site->self, site->pool, index) : NULL;
        if (!marker || !class_is_interface(marker))
            return false;
        add_interface(lambda, marker);
    }
    return !left;
}

static bool read_bridges(struct lambda *lambda)
{
    struct site *site = lambda->site;
    uint32_t left = read_number(site);
    for (; left && left <= MAX_LISTED; left--) {
        unsigned index = site_next_argument(site, CONSTANT_METHOD_TYPE);
        if (!index)
            return false;
        for (unsigned i = 0; i < lambda->method_count; i++)
            if (lambda->descriptors[i] == pool_text(site->pool, index))
                return false;
        lambda->descriptors[lambda->method_count++] = pool_text(site->pool, index);
    }
    return !left;
}

static bool read_options(struct lambda *lambda)
{
    uint32_t options = read_number(lambda->site);
    if (options > (FLAG_SERIALIZABLE | FLAG_MARKERS | FLAG_BRIDGES) ||
        (options & FLAG_MARKERS && !read_markers(lambda)) || (options & FLAG_BRIDGES && !read_bridges(lambda)))
        return false;
    lambda->serializable = options & FLAG_SERIALIZABLE;
    if (lambda->serializable && !extends_serializable(lambda))
        add_interface(lambda, classes.Serializable);
    return true;
}

static bool is_void(const struct klass *type) { return type == primitive_class('V'); }

/* The class is not verified, so these two are all that keeps it safe. */
static bool target_fits(const struct lambda *lambda)
{
    const struct site_type *captured = &lambda->site->type, *enforced = &lambda->enforced, *target = &lambda->target;
    if (captured->count + enforced->count != target->count)
        return false;
    for (unsigned i = 0; i < target->count; i++) {
        const struct klass *wanted = target->parameters[i], *given = i < captured->count
                                                                         ? captured->parameters[i]
                                                                         : enforced->parameters[i - captured->count];
        if (!(i == 0 && has_receiver(lambda) ? class_is_assignable(given, wanted)
              : i < captured->count          ? given == wanted
                                             : type_is_adaptable(given, wanted, false)))
            return false;
    }
    return is_void(enforced->result) ||
           (!is_void(target->result) && type_is_adaptable(target->result, enforced->result, true));
}

static bool erasure_fits(const struct site_type *erased, const struct site_type *enforced)
{
    if (erased->count != enforced->count)
        return false;
    for (unsigned i = 0; i < erased->count; i++)
        if (!class_is_assignable(enforced->parameters[i], erased->parameters[i]))
            return false;
    return class_is_assignable(enforced->result, erased->result);
}

static void assemble_fields(struct lambda *lambda)
{
    struct assembler *assembler = &lambda->site->assembler;
    const char *at = lambda->site->type.descriptor + 1;
    for (unsigned i = 0; *at != ')'; i++, at = descriptor_skip(at)) {
        AUTO_FREE char *name = checked_format("arg$%u", i + 1);
        AUTO_FREE char *descriptor = checked_format("%.*s", (int)(descriptor_skip(at) - at), at);
        assemble_field(assembler, ACC_PRIVATE | ACC_FINAL, name, descriptor);
        lambda->fields[i] = assemble_member(assembler, CONSTANT_FIELDREF, assembler->this_class, name, descriptor);
    }
}

/* These are the class's first two methods. */
static void assemble_constructor_and_factory(struct lambda *lambda)
{
    struct assembler *assembler = &lambda->site->assembler;
    const struct site_type *type = &lambda->site->type;
    AUTO_FREE char *descriptor =
        checked_format("%.*sV", (int)(descriptor_result(type->descriptor) - type->descriptor), type->descriptor);
    assemble_load(assembler, 'L', 0);
    assemble_call(assembler, OP_INVOKESPECIAL, "java/lang/Object", "<init>", "()V");
    for (unsigned i = 0, slot = 1; i < type->count; slot += type_slots(class_type(type->parameters[i++]))) {
        assemble_load(assembler, 'L', 0);
        assemble_load(assembler, class_type(type->parameters[i]), slot);
        assemble_with(assembler, OP_PUTFIELD, lambda->fields[i]);
    }
    assemble_return(assembler, 'V');
    assemble_method(assembler, (struct assembled_method){ACC_PRIVATE, "<init>", descriptor, 3, type->slots + 1, NULL});
    if (!type->count)
        return;

    assemble_with(assembler, OP_NEW, assembler->this_class);
    assemble(assembler, OP_DUP);
    for (unsigned i = 0, slot = 0; i < type->count; slot += type_slots(class_type(type->parameters[i++])))
        assemble_load(assembler, class_type(type->parameters[i]), slot);
    assemble_with(assembler, OP_INVOKESPECIAL,
                  assemble_member(assembler, CONSTANT_METHODREF, assembler->this_class, "<init>", descriptor));
    assemble_return(assembler, 'L');
    assemble_method(assembler, (struct assembled_method){ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC, "<new>",
                                                         type->descriptor, type->slots + 2, type->slots, NULL});
}

static void assemble_captured(struct lambda *lambda, unsigned index)
{
    assemble_load(&lambda->site->assembler, 'L', 0);
    assemble_with(&lambda->site->assembler, OP_GETFIELD, lambda->fields[index]);
}

static void assemble_target_call(struct lambda *lambda, unsigned holder)
{
    struct assembler *assembler = &lambda->site->assembler;
    bool in_interface = class_is_interface(lambda->member.named);
    enum opcode opcode = lambda->kind == REF_INVOKE_STATIC        ? OP_INVOKESTATIC
                         : lambda->kind == REF_NEW_INVOKE_SPECIAL ? OP_INVOKESPECIAL
                         : in_interface                           ? OP_INVOKEINTERFACE
                                                                  : OP_INVOKEVIRTUAL;
    assemble_with(assembler, opcode,
                  assemble_member(assembler, in_interface ? CONSTANT_INTERFACE_METHODREF : CONSTANT_METHODREF, holder,
                                  lambda->member.name->text, lambda->member.descriptor->text));
    if (opcode == OP_INVOKEINTERFACE) {
        arrput(assembler->code, (uint8_t)lambda->target.slots);
        arrput(assembler->code, 0);
    }
}

/* Implements the interface's method under the descriptor in lambda->erased. */
static void assemble_forwarder(struct lambda *lambda)
{
    struct assembler *assembler = &lambda->site->assembler;
    const struct site_type *erased = &lambda->erased, *target = &lambda->target;
    unsigned captured_count = lambda->site->type.count,
             holder = assemble_class(assembler, lambda->member.named->name->text);
    if (lambda->kind == REF_NEW_INVOKE_SPECIAL) {
        assemble_with(assembler, OP_NEW, holder);
        assemble(assembler, OP_DUP);
    }
    for (unsigned i = 0; i < captured_count; i++)
        assemble_captured(lambda, i);
    for (unsigned i = 0, slot = 1; i < erased->count; slot += type_slots(class_type(erased->parameters[i++]))) {
        assemble_load(assembler, class_type(erased->parameters[i]), slot);
        assemble_adaptation(assembler, erased->parameters[i], lambda->enforced.parameters[i]);
        assemble_adaptation(assembler, lambda->enforced.parameters[i], target->parameters[captured_count + i]);
    }
    assemble_target_call(lambda, holder);
    if (!is_void(erased->result))
        assemble_adaptation(assembler, target->result, erased->result);
    assemble_return(assembler, class_type(erased->result));
    assemble_method(assembler, (struct assembled_method){ACC_PUBLIC, lambda->site->name->text, erased->descriptor,
                                                         target->slots + 3, erased->slots + 1, NULL});
}

/* The caller's $deserializeLambda$ expects the method as MethodHandleInfo describes it. */
static void assemble_target_description(struct lambda *lambda)
{
    struct assembler *assembler = &lambda->site->assembler;
    const struct klass *named = lambda->member.named, *holder = lambda->method->holder;
    if (class_is_interface(holder) && !class_is_interface(named))
        holder = named;
    bool is_dispatched = lambda->kind == REF_INVOKE_VIRTUAL || lambda->kind == REF_INVOKE_INTERFACE;
    assemble_with(assembler, OP_BIPUSH,
                  !is_dispatched               ? lambda->kind
                  : class_is_interface(holder) ? REF_INVOKE_INTERFACE
                                               : REF_INVOKE_VIRTUAL);
    assemble_text(assembler, holder->name->text);
    assemble_text(assembler, lambda->member.name->text);
    assemble_text(assembler, lambda->member.descriptor->text);
}

static void assemble_write_replace(struct lambda *lambda)
{
    enum { STACK_SLOTS = 16 };
    struct site *site = lambda->site;
    struct assembler *assembler = &site->assembler;
    const char *serialized = "java/lang/invoke/SerializedLambda";
    assemble_with(assembler, OP_NEW, assemble_class(assembler, serialized));
    assemble(assembler, OP_DUP);
    assemble_with(assembler, OP_LDC_W, assemble_class(assembler, site->caller->name->text));
    assemble_text(assembler, site->type.result->name->text);
    assemble_text(assembler, site->name->text);
    assemble_text(assembler, lambda->descriptors[0]->text);
    assemble_target_description(lambda);
    assemble_text(assembler, lambda->enforced.descriptor);
    assemble_with(assembler, OP_SIPUSH, site->type.count);
    assemble_with(assembler, OP_ANEWARRAY, assemble_class(assembler, "java/lang/Object"));
    for (unsigned i = 0; i < site->type.count; i++) {
        assemble(assembler, OP_DUP);
        assemble_with(assembler, OP_SIPUSH, i);
        assemble_captured(lambda, i);
        assemble_adaptation(assembler, site->type.parameters[i], classes.Object);
        assemble(assembler, OP_AASTORE);
    }
    assemble_call(assembler, OP_INVOKESPECIAL, serialized, "<init>",
                  "(Ljava/lang/Class;" STRING_TYPE STRING_TYPE STRING_TYPE
                  "I" STRING_TYPE STRING_TYPE STRING_TYPE STRING_TYPE "[" OBJECT_TYPE ")V");
    assemble_return(assembler, 'L');
    assemble_method(assembler, (struct assembled_method){ACC_PRIVATE | ACC_FINAL, "writeReplace", "()" OBJECT_TYPE,
                                                         STACK_SLOTS, 1, NULL});
}

/* For a lambda that was not meant to be serializable, though its interface is. */
static void assemble_refusal(struct assembler *assembler, const char *name, const char *descriptor)
{
    const char *error = "java/io/NotSerializableException";
    assemble_with(assembler, OP_NEW, assemble_class(assembler, error));
    assemble(assembler, OP_DUP);
    assemble_text(assembler, "Non-serializable lambda");
    assemble_call(assembler, OP_INVOKESPECIAL, error, "<init>", "(" STRING_TYPE ")V");
    assemble(assembler, OP_ATHROW);
    assemble_method(assembler, (struct assembled_method){ACC_PRIVATE | ACC_FINAL, name, descriptor, 3, 2, error});
}

static bool assemble_lambda(struct lambda *lambda)
{
    static uint32_t last_number;
    struct site *site = lambda->site;
    struct assembler *assembler = &site->assembler;
    assembler_start(assembler, checked_format("%s$$Lambda$%u", site->caller->name->text,
                                              __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED)));
    for (unsigned i = 0; i < lambda->interface_count; i++)
        assemble_interface(assembler, lambda->interfaces[i]->name->text);
    assemble_fields(lambda);
    assemble_constructor_and_factory(lambda);
    for (unsigned i = 0; i < lambda->method_count; i++) {
        if ((i && !site_load_type(site, lambda->descriptors[i], &lambda->erased)) ||
            !erasure_fits(&lambda->erased, &lambda->enforced))
            return false;
        assemble_forwarder(lambda);
    }
    if (!extends_serializable(lambda))
        return true;
    if (lambda->serializable) {
        assemble_write_replace(lambda);
    } else {
        assemble_refusal(assembler, "writeObject", "(Ljava/io/ObjectOutputStream;)V");
        assemble_refusal(assembler, "readObject", "(Ljava/io/ObjectInputStream;)V");
    }
    return !words_include("writeReplace writeObject readObject", site->name->text);
}

/* A site that captures nothing always gives one object: it passes that to a method that returns its argument. */
static bool link_to_instance(struct site *site, struct klass *klass, struct invoker *invoker)
{
    struct thread *self = site->self;
    struct klass *objects = class_load_boot(self, "java/util/Objects");
    handle_t instance = handle_new(self, objects && class_initialize(self, objects) ? object_new(self, klass) : 0);
    if (!*instance)
        return false;
    invoker->method = class_declared_method(objects, SYMBOL("requireNonNull"), SYMBOL("(" OBJECT_TYPE ")" OBJECT_TYPE));
    invoker->appendix = class_add_reference(self, site->caller, instance);
    return invoker->appendix != 0;
}

static bool link(struct site *site, bool has_options, struct invoker *invoker)
{
    AUTO_FREE struct lambda *lambda = checked_calloc(1, sizeof *lambda);
    lambda->site = site;
    if (!read_arguments(lambda) || (has_options && !read_options(lambda)) || site->arguments_left ||
        !target_fits(lambda) || !assemble_lambda(lambda))
        return false;
    struct klass *klass = site_define_nestmate(site);
    if (!klass || !site->type.count)
        return klass && link_to_instance(site, klass, invoker);
    /* Only where the compiler sees the allocation can it remove it, or know the class. */
    klass->methods[0].traits |= METHOD_FORCE_INLINE;
    klass->methods[1].traits |= METHOD_FORCE_INLINE;
    invoker->method = &klass->methods[1];
    return true;
}

bool link_lambda(struct site *site, struct invoker *invoker) { return link(site, false, invoker); }

bool link_lambda_with_options(struct site *site, struct invoker *invoker) { return link(site, true, invoker); }
