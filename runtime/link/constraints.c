#include "runtime/link/constraints.h"

#include "runtime/link/describe.h"
#include "runtime/link/registry.h"
#include "runtime/link/throw.h"
#include "runtime/model/descriptor.h"

/* One loader's obligation for one name. Those that must agree form a ring until the class is known; then each holds
 * the class and stands alone, so a name that thousands of loaders share costs nothing to check. */
struct constraint {
    struct klass *required;
    struct constraint *ring;
};

static struct constraint *constraint_for(struct loader *loader, const struct symbol *name)
{
    struct constraint *constraint = meta_map_get(&loader->constraints, name);
    if (!constraint) {
        constraint = meta_alloc(loader->arena, sizeof *constraint);
        constraint->ring = constraint;
        meta_map_put(&loader->constraints, loader->arena, symbol_intern(loader->arena, name->text, name->length),
                     constraint);
    }
    return constraint;
}

static void settle(struct constraint *constraint, struct klass *klass)
{
    while (!constraint->required) {
        struct constraint *next = constraint->ring;
        *constraint = (struct constraint){klass, constraint};
        constraint = next;
    }
}

struct klass *constraints_settle_locked(struct loader *loader, struct klass *klass)
{
    struct constraint *constraint = meta_map_get(&loader->constraints, klass->name);
    if (!constraint)
        return NULL;
    settle(constraint, klass);
    return constraint->required == klass ? NULL : constraint->required;
}

static struct klass *known_class(const struct loader *loader, const struct symbol *name)
{
    struct klass *klass = class_find_loaded(loader, name);
    const struct constraint *constraint = klass ? NULL : meta_map_get(&loader->constraints, name);
    return constraint ? constraint->required : klass;
}

static void join_rings(struct constraint *one, struct constraint *other)
{
    struct constraint *member = one;
    do {
        if (member == other)
            return;
        member = member->ring;
    } while (member != one);
    struct constraint *next = one->ring;
    one->ring = other->ring;
    other->ring = next;
}

static bool agree(struct loader *one, struct loader *other, const struct symbol *name, bool impose)
{
    class_lock();
    struct klass *first = known_class(one, name), *second = known_class(other, name);
    bool agreed = first && second ? first == second : impose;
    if (impose && !first && !second)
        join_rings(constraint_for(one, name), constraint_for(other, name));
    else if (impose && !(first && second))
        settle(constraint_for(first ? other : one, name), first ? first : second);
    class_unlock();
    return agreed;
}

static bool throw_disagreement(struct thread *self, const struct klass *one, const struct klass *other,
                               const struct symbol *member_name, const struct symbol *descriptor, const char *type)
{
    AUTO_FREE char *member = descriptor->text[0] == '(' ? method_external_name(other, member_name, descriptor)
                                                        : checked_format("%s", member_name->text);
    AUTO_FREE char *first = describe_loader(one->loader);
    AUTO_FREE char *second = describe_loader(other->loader);
    AUTO_FREE char *type_name = descriptor_external_name(type);
    AUTO_FREE char *places = describe_classes(one, other);
    return throw_new(self, EXC_LINKAGE,
                     "loader constraint violation: when resolving %s '%s' the class loader %s of the current class, "
                     "%s, and the class loader %s for the member's defining class, %s, have different Class objects "
                     "for the type %s (%s)",
                     descriptor->text[0] == '(' ? "method" : "field", member, first, one->name->text, second,
                     other->name->text, type_name, places);
}

bool constraints_impose(struct thread *self, const struct klass *one, const struct klass *other,
                        const struct symbol *member_name, const struct symbol *descriptor)
{
    if (one->loader == other->loader)
        return true;
    for (const char *type = descriptor->text; (type = strchr(type, 'L')); type = descriptor_skip(type)) {
        if (!strncmp(type + 1, "java/", 5)) /* only the JDK's own loaders may define these */
            continue;
        const struct symbol *name = symbol_acquire(type + 1, (size_t)(descriptor_skip(type) - type - 2));
        bool agreed = agree(one->loader, other->loader, name, self != NULL);
        symbol_release(name);
        if (!agreed)
            return self && throw_disagreement(self, one, other, member_name, descriptor, type);
    }
    return true;
}

void constraints_sweep(struct loader *loader, bool dead)
{
    uint32_t cursor = 0;
    for (struct constraint *constraint; (constraint = meta_map_next(&loader->constraints, &cursor));) {
        if (constraint->required && !constraint->required->mirror)
            constraint->required = NULL;
        if (!dead)
            continue;
        struct constraint *previous = constraint;
        while (previous->ring != constraint)
            previous = previous->ring;
        previous->ring = constraint->ring;
    }
}
