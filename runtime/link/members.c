#include "runtime/link/members.h"

#include "runtime/base/containers.h"
#include "runtime/base/text.h"
#include "runtime/link/describe.h"
#include "runtime/link/hierarchy.h"
#include "runtime/link/throw.h"

/* A class with few methods is searched in order; one with more has an open-addressed table of index + 1. */
enum { FEW_METHODS = 12 };

static uint32_t index_mask(const struct klass *klass)
{
    return UINT32_MAX >> __builtin_clz(klass->method_count * 3U / 2);
}

static uint32_t signature_hash(const struct symbol *name, const struct symbol *descriptor)
{
    return name->hash + 31 * descriptor->hash;
}

void class_index_methods(struct klass *klass)
{
    if (klass->method_count <= FEW_METHODS)
        return;
    uint32_t mask = index_mask(klass);
    uint16_t *index = meta_alloc(klass->arena, (mask + 1) * sizeof *index);
    for (unsigned i = 0; i < klass->method_count; i++) {
        uint32_t probe = signature_hash(klass->methods[i].name, klass->methods[i].descriptor);
        while (index[probe & mask])
            probe++;
        index[probe & mask] = (uint16_t)(i + 1);
    }
    klass->method_index = low_from(index);
}

struct method *class_declared_method(const struct klass *klass, const struct symbol *name,
                                     const struct symbol *descriptor)
{
    if (!name || !descriptor)
        return NULL;
    const uint16_t *index = low_address(klass->method_index);
    if (!index || unlikely(klass->added_methods)) {
        for (unsigned slot = 0, slots = class_method_slots(klass); slot < slots; slot++) {
            struct method *method = class_method_at(klass, slot);
            if (method->name == name && method->descriptor == descriptor && !(method->traits & METHOD_DELETED))
                return method;
        }
        return NULL;
    }
    uint32_t mask = index_mask(klass);
    for (uint32_t probe = signature_hash(name, descriptor); index[probe & mask]; probe++) {
        struct method *method = &klass->methods[index[probe & mask] - 1];
        if (method->name == name && method->descriptor == descriptor)
            return method;
    }
    return NULL;
}

/* The maximally specific superinterface methods (JVMS 5.4.3.3), as far as anyone needs them. */
struct interface_choice {
    struct method *concrete, *rival, *abstract;
};

static struct interface_choice choose_in_interfaces(const struct klass *klass, const struct symbol *name,
                                                    const struct symbol *descriptor)
{
    struct method **candidates = NULL;
    uint32_t cursor = 0;
    for (const struct klass *interface; (interface = class_next_interface(klass, &cursor));) {
        struct method *method = class_declared_method(interface, name, descriptor);
        if (method && method->table_index >= 0)
            arrput(candidates, method);
    }
    struct interface_choice choice = {0};
    for (ptrdiff_t i = 0; i < arrlen(candidates); i++) {
        bool specific = true;
        for (ptrdiff_t j = 0; j < arrlen(candidates) && specific; j++)
            specific = i == j || !class_is_subtype(candidates[j]->holder, candidates[i]->holder);
        if (!specific)
            continue;
        if (candidates[i]->access & ACC_ABSTRACT)
            choice.abstract = candidates[i];
        else
            *(choice.concrete ? &choice.rival : &choice.concrete) = candidates[i];
    }
    arrfree(candidates);
    return choice;
}

struct method *class_find_method(const struct klass *klass, const struct symbol *name, const struct symbol *descriptor)
{
    struct method *method = class_declared_method(klass, name, descriptor);
    if (method || !name || name->text[0] == '<')
        return method;
    for (const struct klass *super = klass->super; super; super = super->super) {
        method = class_declared_method(super, name, descriptor);
        /* An interface sees only the public instance methods of Object. */
        if (method && (!class_is_interface(klass) || (method->access & (ACC_PUBLIC | ACC_STATIC)) == ACC_PUBLIC))
            return method;
    }
    struct interface_choice choice = choose_in_interfaces(klass, name, descriptor);
    return choice.concrete ? choice.concrete : choice.abstract;
}

struct field *class_declared_field(const struct klass *klass, const struct symbol *name,
                                   const struct symbol *descriptor)
{
    for (struct field *field = klass->fields; field < klass->fields + klass->field_count; field++)
        if (field->name == name && field->descriptor == descriptor && !field->injected)
            return field;
    return NULL;
}

static bool some_interface_declares(const struct klass *klass, const struct symbol *name,
                                    const struct symbol *descriptor)
{
    uint32_t cursor = 0;
    for (const struct klass *interface; (interface = class_next_interface(klass, &cursor));)
        if (class_declared_field(interface, name, descriptor))
            return true;
    return false;
}

struct field *class_find_field(const struct klass *klass, const struct symbol *name, const struct symbol *descriptor)
{
    /* Asking first which interface leads to the field keeps a lattice of interfaces from being walked path by path. */
    while (klass) {
        struct field *field = class_declared_field(klass, name, descriptor);
        if (field)
            return field;
        const struct klass *next = klass->super;
        for (unsigned i = klass->interface_count; i--;)
            if (some_interface_declares(klass->interfaces[i], name, descriptor))
                next = klass->interfaces[i];
        klass = next;
    }
    return NULL;
}

uint32_t class_field_offset(const struct klass *klass, const char *name)
{
    const struct symbol *symbol = symbol_find(name, strlen(name));
    for (const struct klass *holder = klass; holder; holder = holder->super)
        for (unsigned i = 0; i < holder->field_count; i++)
            if (holder->fields[i].name == symbol)
                return holder->fields[i].offset;
    fatal("this JDK's %s has no field %s", klass->name->text, name);
}

static struct interface_choice select_for_interface(const struct klass *receiver_class, const struct method *resolved)
{
    for (const struct klass *klass = receiver_class; klass; klass = klass->super) {
        struct method *method = class_declared_method(klass, resolved->name, resolved->descriptor);
        if (method && method_overrides(method, resolved))
            return method->access & ACC_ABSTRACT ? (struct interface_choice){.abstract = method}
                                                 : (struct interface_choice){.concrete = method};
    }
    return choose_in_interfaces(receiver_class, resolved->name, resolved->descriptor);
}

struct method *method_try_select(struct klass *receiver_class, struct method *resolved)
{
    struct method *method = class_dispatch(receiver_class, resolved);
    if (method)
        return method->access & ACC_ABSTRACT ? NULL : method;
    const struct secondary_super *slot = class_find_secondary(receiver_class, resolved->holder);
    if (!slot)
        return NULL;
    struct interface_choice choice = select_for_interface(receiver_class, resolved);
    if (!choice.concrete || choice.rival || !(choice.concrete->access & ACC_PUBLIC))
        return NULL;
    store_relaxed((low_t *)low_address(slot->itable) + resolved->table_index, low_from(choice.concrete));
    return choice.concrete;
}

bool throw_not_implemented(struct thread *self, const struct klass *receiver_class, const struct klass *interface)
{
    AUTO_FREE char *class_name = class_external_name(receiver_class);
    AUTO_FREE char *interface_name = class_external_name(interface);
    return throw_new(self, EXC_INCOMPATIBLE_CLASS_CHANGE, "Class %s does not implement the requested interface %s",
                     class_name, interface_name);
}

/* Lists the interfaces that declare the method depth first, a superclass's before a class's own. */
static COLD bool throw_conflict(struct thread *self, const struct klass *klass, const struct method *resolved)
{
    struct text_stream text;
    FILE *out = text_stream_open(&text);
    struct {
        const struct klass *key;
    } *seen = NULL, entry;
    const struct klass **waiting = NULL;
    for (arrput(waiting, klass); arrlen(waiting);) {
        entry.key = klass = arrpop(waiting);
        if (hmgeti(seen, klass) >= 0)
            continue;
        hmputs(seen, entry);
        const struct method *method = class_declared_method(klass, resolved->name, resolved->descriptor);
        if (method && class_is_interface(klass) && method->table_index >= 0)
            (void)fprintf(out, " %s.%s", klass->name->text, method->name->text);
        for (unsigned i = klass->interface_count; i--;)
            arrput(waiting, klass->interfaces[i]);
        if (klass->super)
            arrput(waiting, klass->super);
    }
    arrfree(waiting);
    hmfree(seen);
    AUTO_FREE char *methods = text_stream_close(&text);
    return throw_new(self, EXC_INCOMPATIBLE_CLASS_CHANGE, "Conflicting default methods:%s", methods);
}

bool class_check_default(struct thread *self, const struct klass *klass, const struct method *resolved)
{
    return !choose_in_interfaces(klass, resolved->name, resolved->descriptor).rival ||
           (self && throw_conflict(self, klass, resolved));
}

struct method *method_select(struct thread *self, struct klass *receiver_class, struct method *resolved)
{
    struct method *method = method_try_select(receiver_class, resolved);
    if (method)
        return method;
    struct interface_choice choice = {0};
    if (class_is_interface(resolved->holder))
        choice = select_for_interface(receiver_class, resolved);
    if (!class_is_subtype(receiver_class, resolved->holder)) {
        throw_not_implemented(self, receiver_class, resolved->holder);
    } else if (choice.rival) {
        throw_conflict(self, receiver_class, resolved);
    } else if (choice.concrete || (choice.abstract && !(choice.abstract->access & ACC_PUBLIC))) {
        AUTO_FREE char *name = method_external_name(receiver_class, resolved->name, resolved->descriptor);
        throw_new(self, EXC_ILLEGAL_ACCESS, "'%s'", name);
    } else {
        throw_abstract_method(self, resolved, receiver_class);
    }
    return NULL;
}

static bool class_has_defaults(const struct klass *klass)
{
    uint32_t cursor = 0;
    for (const struct klass *interface; (interface = class_next_interface(klass, &cursor));)
        if (interface->declares_default_method)
            return true;
    return false;
}

/* Whether a class with default methods names an interface that has this method. */
static bool is_missing_among_defaults(const struct klass *klass, const struct method *missing)
{
    for (; class_is_interface(missing->holder) && klass && class_has_defaults(klass); klass = klass->super)
        for (unsigned i = 0; i < klass->interface_count; i++)
            if (class_is_subtype(klass->interfaces[i], missing->holder))
                return true;
    return false;
}

struct method *method_select_virtual(struct thread *self, struct klass *receiver_class, struct method *resolved)
{
    struct method *method = method_try_select(receiver_class, resolved);
    if (method)
        return method;
    struct interface_choice choice = select_for_interface(receiver_class, resolved);
    if (choice.concrete || !choice.abstract || !is_missing_among_defaults(receiver_class, choice.abstract))
        return method_select(self, receiver_class, resolved);
    throw_new(self, EXC_ABSTRACT_METHOD, "Method %s.%s%s is abstract", receiver_class->name->text, resolved->name->text,
              resolved->descriptor->text);
    return NULL;
}
