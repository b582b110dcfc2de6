#include "runtime/link/mirror.h"

#include "gc/barrier.h"
#include "runtime/link/allocate.h"
#include "runtime/link/layout.h"
#include "runtime/link/load.h"
#include "runtime/link/module.h"
#include "runtime/model/well_known.h"

static ref_t module_object(const struct klass *klass)
{
    const struct module *module = class_module(klass);
    if (module->name || klass->loader == boot_loader)
        return module->object;
    return field_ref(klass->loader->object, offsets.ClassLoader_unnamedModule);
}

ref_t mirror_new(struct thread *self, struct klass *klass)
{
    uint32_t static_ref_count;
    size_t size_bytes = layout_statics(klass, &static_ref_count);
    ref_t mirror = object_allocate(self, classes.Class, size_bytes, LIFETIME_LONG);
    if (!mirror)
        return 0;
    FIELD(uint32_t, mirror, offsets.Class_size_bytes) = (uint32_t)size_bytes;
    FIELD(uint32_t, mirror, offsets.Class_static_ref_count) = static_ref_count;
    FIELD(low_t, mirror, offsets.Class_klass) = low_from(klass);
    field_set_ref(mirror, offsets.Class_classLoader, klass->loader->object);
    field_set_ref(mirror, offsets.Class_module, module_object(klass));
    if (klass->element) {
        field_set_ref(mirror, offsets.Class_componentType, klass->element->mirror);
        field_set_ref(mirror, offsets.Class_protection_domain,
                      field_ref(klass->element->mirror, offsets.Class_protection_domain));
    }
    return mirror;
}

void mirrors_set_modules(void)
{
    for (const struct klass *klass = classes_first(); klass; klass = klass->next_loaded)
        if (!field_ref(klass->mirror, offsets.Class_module))
            field_set_ref(klass->mirror, offsets.Class_module, module_object(klass));
}
