#include "runtime/link/module.h"

#include "runtime/link/registry.h"

struct module *java_base SAVED;
struct module *named_modules SAVED;

struct module *module_new_locked(struct loader *loader, const struct symbol *name)
{
    struct module *module = meta_alloc(loader->arena, sizeof *module);
    module->name = name;
    module->loader = loader;
    if (name) {
        module->next = named_modules;
        store_release(&named_modules, module);
    }
    return module;
}

size_t package_name_length(const struct symbol *class_name)
{
    const char *slash = memrchr(class_name->text, '/', class_name->length);
    return slash ? (size_t)(slash - class_name->text) : 0;
}

struct package *package_find(const struct loader *loader, const char *name, size_t length)
{
    const struct symbol *symbol = symbol_find(name, length);
    return symbol ? meta_map_get(&loader->packages, symbol) : NULL;
}

struct package *package_for_locked(struct loader *loader, const char *name, size_t length)
{
    struct package *package = package_find(loader, name, length);
    if (!package) {
        package = meta_alloc(loader->arena, sizeof *package);
        package->name = symbol_intern(loader->arena, name, length);
        /* Until Java defines java.base, the boot loader loads from nowhere else. */
        package->module = loader == boot_loader && !java_base->object ? java_base : loader->unnamed_module;
        meta_map_put(&loader->packages, loader->arena, package->name, package);
    }
    return package;
}

bool module_reads(const struct module *from, const struct module *to)
{
    return !from->name || from == to || to == java_base || (from->reads_all_unnamed && !to->name) ||
           meta_map_get(&from->reads, to);
}

bool package_is_exported(const struct package *package, const struct module *to)
{
    const struct module *module = package->module;
    return !module->name || module == to || module->open || package->exported_to_all ||
           (package->exported_to_unnamed && !to->name) || meta_map_get(&package->exported_to, to);
}

struct module *class_module(const struct klass *klass)
{
    klass = class_innermost_element(klass);
    return klass->package ? klass->package->module : java_base;
}
