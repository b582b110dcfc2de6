/* The first classes. A mirror is an instance of java.lang.Class, so these are loaded without one and then given it. */
#include "runtime/link/hierarchy.h"
#include "runtime/link/members.h"
#include "runtime/link/mirror.h"
#include "runtime/link/module.h"
#include "runtime/link/registry.h"
#include "runtime/model/well_known.h"

static void *required(void *klass, const char *name)
{
    if (!klass)
        fatal("cannot load %s", name);
    return klass;
}

static void add_primitive_class(char type)
{
    struct klass *klass = meta_alloc(boot_loader->arena, sizeof *klass);
    *klass = (struct klass){.kind = KIND_PRIMITIVE,
                            .state = CLASS_INITIALIZED,
                            .access = ACC_PUBLIC | ACC_FINAL | ACC_ABSTRACT,
                            .name = symbol_permanent(primitive_type_name(type)),
                            .loader = boot_loader,
                            .arena = boot_loader->arena,
                            .nest_host = klass,
                            .primitive_type = type};
    klass->hash = klass->name->hash;
    supertypes_build(klass);
    class_list_locked(klass);
    classes.primitives[type - 'A'] = klass;
}

static void find_offsets(void)
{
#define AS_LOOKUP(klass, field) offsets.klass##_##field = class_field_offset(classes.klass, #field);
#define AS_INJECTED_LOOKUP(klass, field, descriptor) AS_LOOKUP(klass, field)
    WELL_KNOWN_FIELDS(AS_LOOKUP)
    INJECTED_FIELDS(AS_INJECTED_LOOKUP)
#undef AS_INJECTED_LOOKUP
#undef AS_LOOKUP
}

void classes_boot(struct thread *self)
{
    /* No other thread exists yet, so nothing here takes the class lock. */
    boot_loader = loader_new_locked(0);
    java_base = module_new_locked(boot_loader, SYMBOL("java.base"));
#define AS_LOAD(id, name) classes.id = required(class_load_boot(self, name), name);
    WELL_KNOWN_CLASSES(AS_LOAD)
#undef AS_LOAD
    for (const char *type = "ZBCSIJFDV"; *type; type++)
        add_primitive_class(*type);

    find_offsets();
    for (struct klass *klass = all_classes; klass; klass = klass->next_loaded)
        klass->mirror = mirror_new(self, klass);
    find_offsets(); /* the statics have theirs now */

    classes.object_array = required(class_array_of(self, classes.Object), "Object[]");
    for (const char *type = "ZBCSIJFD"; *type; type++)
        required(class_array_of(self, primitive_class(*type)), "a primitive array");
}
