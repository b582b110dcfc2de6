#include "runtime/link/constraints.h"

#include "runtime/base/text.h"
#include "runtime/link/describe.h"
#include "runtime/link/registry.h"
#include "runtime/link/throw.h"
#include "runtime/model/descriptor.h"

/* One loader's obligation for one name. Those that must agree form a ring until the class is known; then each holds
 * the class and stands alone, so a name that thousands of loaders share costs nothing to check. The ring stays if the
 * class can be unloaded, since its members must then agree on the next one. */
struct constraint {
    struct klass *required;
    struct constraint *next, *previous;
};

static void link_members(struct constraint *previous, struct constraint *next)
{
    previous->next = next;
    next->previous = previous;
}

static void leave_ring(struct constraint *constraint)
{
    link_members(constraint->previous, constraint->next);
    link_members(constraint, constraint);
}

static struct constraint *constraint_for(struct loader *loader, const struct symbol *name)
{
    struct constraint *constraint = meta_map_get(&loader->constraints, name);
    if (!constraint) {
        constraint = meta_alloc(loader->arena, sizeof *constraint);
        link_members(constraint, constraint);
        meta_map_put(&loader->constraints, loader->arena, symbol_intern(loader->arena, name->text, name->length),
                     constraint);
    }
    return constraint;
}

static void settle(struct constraint *constraint, struct klass *klass)
{
    while (!constraint->required) {
        struct constraint *next = constraint->next;
        constraint->required = klass;
        if (!klass->unloadable)
            leave_ring(constraint);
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

/* Goes round both rings at once, so a newcomer to a large one takes one step. */
static bool share_ring(const struct constraint *one, const struct constraint *other)
{
    const struct constraint *from_one = one, *from_other = other;
    do {
        if (from_one == other || from_other == one)
            return true;
        from_one = from_one->next;
        from_other = from_other->next;
    } while (from_one != one && from_other != other);
    return false;
}

static void join_rings(struct constraint *one, struct constraint *other)
{
    if (share_ring(one, other))
        return;
    struct constraint *after_one = one->next;
    link_members(one, other->next);
    link_members(other, after_one);
}

static bool agree(struct loader *one, struct loader *other, const struct symbol *name, bool impose)
{
    class_lock();
    struct klass *first = known_class(one, name), *second = known_class(other, name);
    struct klass *known = first ? first : second;
    /* A class lives as long as a loader that has loaded it, but not one that is merely bound to it. */
    bool needs_ring = !known || (known->unloadable && !class_find_loaded(one, name) && !class_find_loaded(other, name));
    bool agreed = first && second ? first == second && (impose || !needs_ring) : impose;
    if (impose && known && !(first && second))
        settle(constraint_for(first ? other : one, name), known);
    if (impose && agreed && needs_ring)
        join_rings(constraint_for(one, name), constraint_for(other, name));
    class_unlock();
    return agreed;
}

/* Where the descriptor first names a class that the loaders do not agree on, or NULL. */
static const char *find_disagreement(struct loader *one, struct loader *other, const struct symbol *descriptor,
                                     bool impose)
{
    if (one == other)
        return NULL;
    for (const char *type = descriptor->text; (type = strchr(type, 'L')); type = descriptor_skip(type)) {
        if (text_after(type + 1, "java/")) /* only the JDK's own loaders may define these */
            continue;
        const struct symbol *name = symbol_acquire(type + 1, (size_t)(descriptor_skip(type) - type - 2));
        bool agreed = agree(one, other, name, impose);
        symbol_release(name);
        if (!agreed)
            return type;
    }
    return NULL;
}

/* Each role names its class, and may have a comma after it. */
struct party {
    const struct klass *klass;
    const char *role;
};

static bool throw_disagreement(struct thread *self, const char *occasion, struct party one, struct party other,
                               const char *type, bool of_field)
{
    AUTO_FREE char *first = describe_loader(one.klass->loader);
    AUTO_FREE char *second = describe_loader(other.klass->loader);
    AUTO_FREE char *first_place = describe_class_and_parent_loader(one.klass);
    AUTO_FREE char *second_place = describe_class_and_parent_loader(other.klass);
    AUTO_FREE char *type_name = descriptor_external_name(type);
    return throw_new(self, EXC_LINKAGE,
                     "loader constraint violation%s the class loader %s %s, and the class loader %s %s have different "
                     "Class objects for %s %s%s (%s; %s)",
                     occasion, first, one.role, second, other.role, of_field ? "type" : "the type", type_name,
                     of_field ? "" : " used in the signature", first_place, second_place);
}

static COLD bool throw_for_use(struct thread *self, const struct klass *from, const struct klass *holder,
                               const struct symbol *name, const struct symbol *descriptor, const char *type)
{
    bool is_field = descriptor->text[0] != '(';
    AUTO_FREE char *member = is_field ? descriptor_external_name(type) : method_external_name(holder, name, descriptor);
    AUTO_FREE char *occasion =
        is_field
            ? checked_format(": when resolving field \"%s\" of type %s,", name->text, member)
            : checked_format(": when resolving %smethod '%s'", class_is_interface(holder) ? "interface " : "", member);
    AUTO_FREE char *from_name = class_external_name(from);
    AUTO_FREE char *holder_name = class_external_name(holder);
    AUTO_FREE char *user = checked_format("of the current class, %s", is_field ? from_name : from->name->text);
    AUTO_FREE char *definer =
        is_field ? checked_format("for the field's defining %s, %s,", describe_kind(holder), holder_name)
                 : checked_format("for the method's defining class, %s,", holder->name->text);
    return throw_disagreement(self, occasion, (struct party){from, user}, (struct party){holder, definer}, type,
                              is_field);
}

bool constraints_impose(struct thread *self, const struct klass *one, const struct klass *other,
                        const struct symbol *member_name, const struct symbol *descriptor)
{
    const char *type = find_disagreement(one->loader, other->loader, descriptor, self != NULL);
    return !type || (self && throw_for_use(self, one, other, member_name, descriptor, type));
}

static COLD bool throw_for_override(struct thread *self, const struct klass *klass, const struct method *method,
                                    const struct method *inherited, const char *type)
{
    const struct klass *selected = method->holder, *super = inherited->holder;
    /* To HotSpot, what the superclass has from an interface is overridden like any other method. */
    bool implements = class_is_interface(super) && !(selected == klass && class_is_subtype(klass->super, super));
    AUTO_FREE char *name = class_external_name(klass);
    AUTO_FREE char *selected_name = class_external_name(selected);
    AUTO_FREE char *super_name = class_external_name(super);
    AUTO_FREE char *member = method_external_name(implements ? super : selected, method->name, method->descriptor);
    AUTO_FREE char *occasion = checked_format("%s for class %s: when selecting %smethod '%s'",
                                              implements ? " in interface itable initialization" : "", name,
                                              implements ? "" : "overriding ", member);
    AUTO_FREE char *selected_role =
        checked_format("of the selected method's %s%s %s", implements ? describe_kind(selected) : "type",
                       implements ? "," : "", selected_name);
    AUTO_FREE char *super_role =
        checked_format("for %s %s", implements ? "super interface" : "its super type", super_name);
    struct party parties[] = {{selected, selected_role}, {super, super_role}};
    return throw_disagreement(self, occasion, parties[implements], parties[!implements], type, false);
}

bool constraints_impose_override(struct thread *self, const struct klass *klass, const struct method *method,
                                 const struct method *inherited)
{
    const char *type =
        method ? find_disagreement(method->holder->loader, inherited->holder->loader, method->descriptor, true) : NULL;
    return !type || throw_for_override(self, klass, method, inherited, type);
}

void constraints_sweep(struct loader *loader, bool dead)
{
    uint32_t cursor = 0;
    for (struct constraint *constraint; (constraint = meta_map_next(&loader->constraints, &cursor));) {
        if (constraint->required && !constraint->required->mirror)
            constraint->required = NULL;
        if (dead)
            leave_ring(constraint);
    }
}
