#include "runtime/link/hierarchy.h"

#include "runtime/base/containers.h"
#include "runtime/link/members.h"

static bool is_virtual(const struct method *method)
{
    return !(method->access & (ACC_STATIC | ACC_PRIVATE)) && method->name->text[0] != '<';
}

static bool is_package_private(const struct method *method) { return !(method->access & (ACC_PUBLIC | ACC_PROTECTED)); }

bool method_overrides(const struct method *method, const struct method *inherited)
{
    return is_virtual(method) &&
           (!is_package_private(inherited) || method->holder->package == inherited->holder->package);
}

size_t vtable_capacity(const struct klass *klass)
{
    if (class_is_interface(klass))
        return 0;
    size_t capacity = klass->super ? klass->super->vtable_length : 0;
    for (unsigned i = 0; i < klass->method_count && !(klass->access & ACC_FINAL); i++)
        capacity += is_virtual(&klass->methods[i]);
    return capacity;
}

/* A method overrides a slot if it overrides any method that the slot has held; in an old class, only the latest. */
static bool overrides_slot(const struct method *method, const struct klass *klass, uint32_t slot)
{
    enum { TRANSITIVE_OVERRIDING_VERSION = 51 };
    for (const struct klass *super = klass->super; super && slot < super->vtable_length; super = super->super) {
        if (method_overrides(method, low_address(super->vtable[slot])))
            return true;
        if (klass->major_version < TRANSITIVE_OVERRIDING_VERSION)
            break;
    }
    return false;
}

const struct method *vtable_build(struct klass *klass)
{
    for (unsigned i = 0; i < klass->method_count; i++)
        klass->methods[i].table_index = -1;
    uint32_t length = 0;
    for (; klass->super && length < klass->super->vtable_length; length++) {
        struct method *inherited = low_address(klass->super->vtable[length]);
        struct method *method = class_declared_method(klass, inherited->name, inherited->descriptor);
        bool overrides = method && overrides_slot(method, klass, length);
        if (overrides && inherited->access & ACC_FINAL)
            return inherited;
        if (class_is_interface(klass))
            continue;
        klass->vtable[length] = low_from(overrides ? method : inherited);
        /* A package-private method needs a slot that only its own package can override. */
        if (overrides &&
            (!is_package_private(method) || (is_package_private(inherited) && method_overrides(method, inherited))))
            method->table_index = (int32_t)length;
    }
    if (class_is_interface(klass))
        length = 0;
    for (struct method *method = klass->methods; method < klass->methods + klass->method_count; method++) {
        if (!is_virtual(method) || method->table_index >= 0 || klass->access & ACC_FINAL)
            continue;
        if (class_is_interface(klass))
            method->overridden = true; /* what a class selects for it cannot be told from overriding alone */
        else
            klass->vtable[length] = low_from(method);
        method->table_index = (int32_t)length++;
    }
    klass->vtable_length = length;
    return NULL;
}

static void gather_secondaries(struct klass ***gathered, const struct klass *from, const struct klass *known)
{
    for (uint32_t i = 0; i <= from->secondary_mask; i++) {
        struct klass *super = low_address(from->secondary[i].klass);
        if (super && !(known && class_find_secondary(known, super)))
            arrput(*gathered, super);
    }
}

static int compare_addresses(const void *one, const void *other)
{
    return (int)low_from(*(void *const *)one) - (int)low_from(*(void *const *)other);
}

static void add_secondary(struct klass *klass, const struct klass *super)
{
    uint32_t probe = super->hash;
    while (klass->secondary[probe & klass->secondary_mask].klass)
        probe++;
    struct secondary_super *slot = &klass->secondary[probe & klass->secondary_mask];
    slot->klass = low_from(super);
    if (class_is_interface(super) && super->vtable_length && !class_is_interface(klass))
        slot->itable = low_from(meta_alloc(klass->arena, super->vtable_length * sizeof(low_t)));
}

void supertypes_build(struct klass *klass)
{
    const struct klass *super = klass->super;
    klass->depth = class_is_interface(klass) ? DISPLAY_DEPTH
                   : !super                  ? 0
                                             : (uint8_t)(super->depth + (super->depth < DISPLAY_DEPTH));
    if (super)
        memcpy(klass->display, super->display, sizeof klass->display);
    struct klass **gathered = NULL;
    if (klass->depth < DISPLAY_DEPTH)
        klass->display[klass->depth] = low_from(klass);
    else
        arrput(gathered, klass);
    if (super)
        gather_secondaries(&gathered, super, NULL);
    for (unsigned i = 0; i < klass->interface_count; i++)
        gather_secondaries(&gathered, klass->interfaces[i], super);

    size_t count = 0;
    if (gathered)
        qsort(gathered, arrlenu(gathered), sizeof *gathered, compare_addresses);
    for (size_t i = 0; i < arrlenu(gathered); i++)
        if (!count || gathered[count - 1] != gathered[i])
            gathered[count++] = gathered[i];
    size_t capacity = 1;
    while (capacity < 2 * count)
        capacity *= 2;
    klass->secondary = meta_alloc(klass->arena, capacity * sizeof *klass->secondary);
    klass->secondary_mask = (uint32_t)capacity - 1;
    for (size_t i = 0; i < count; i++)
        add_secondary(klass, gathered[i]);
    arrfree(gathered);
}

struct klass *class_next_interface(const struct klass *klass, uint32_t *cursor)
{
    while (*cursor <= klass->secondary_mask) {
        struct klass *super = low_address(klass->secondary[(*cursor)++].klass);
        if (super && class_is_interface(super))
            return super;
    }
    return NULL;
}

void hierarchy_add(struct klass *klass)
{
    struct klass *super = klass->super;
    if (!super || class_is_interface(klass))
        return;
    for (uint32_t slot = 0; slot < super->vtable_length; slot++) {
        struct method *inherited = low_address(super->vtable[slot]);
        if (klass->vtable[slot] != super->vtable[slot] && !inherited->overridden)
            inherited->overridden = true;
    }
    uint32_t cursor = 0;
    for (struct klass *interface; (interface = class_next_interface(klass, &cursor));)
        if (interface->implementor != interface && !class_find_secondary(super, interface))
            store_release(&interface->implementor, interface->implementor ? interface : klass);
    klass->next_sibling = super->first_subclass;
    store_release(&super->first_subclass, klass);
}
