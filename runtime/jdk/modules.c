/* The JVM_* calls through which java.lang.Module and the boot loader describe modules and packages. */
#include "gc/barrier.h"
#include "runtime/base/text.h"
#include "runtime/jdk/vm_entry.h"
#include "runtime/link/allocate.h"
#include "runtime/link/describe.h"
#include "runtime/link/java_string.h"
#include "runtime/link/mirror.h"
#include "runtime/link/module.h"
#include "runtime/link/registry.h"
#include "runtime/link/throw.h"

static struct module *module_of(jobject module)
{
    ref_t object = jni_ref(module);
    struct module *named = low_address(FIELD(low_t, object, offsets.Module_vm_module));
    return named ? named : loader_for(field_ref(object, offsets.Module_loader))->unnamed_module;
}

static char *slashed_name(ref_t string) { return text_replace(string_to_utf8(string), '.', '/'); }

static const struct symbol *symbol_of(struct loader *loader, ref_t string)
{
    if (!string)
        return NULL;
    AUTO_FREE char *text = string_to_utf8(string);
    return symbol_intern(loader->arena, text, strnlen(text, SYMBOL_MAX_LENGTH));
}

static bool check_packages(struct thread *self, const struct loader *loader, const char *module_name, ref_t packages)
{
    for (int32_t i = 0; packages && i < array_length(packages); i++) {
        AUTO_FREE char *name = slashed_name(ARRAY_DATA(ref_t, packages)[i]);
        if (strlen(name) > SYMBOL_MAX_LENGTH)
            return throw_new(self, EXC_ILLEGAL_ARGUMENT, "Package name of module %s is too long", module_name);
        const struct package *package = package_find(loader, name, strlen(name));
        bool prohibited = !loader->privileged && (text_equals(name, "java") || text_after(name, "java/"));
        if (!prohibited && (!package || (package->module == java_base && !java_base->object)))
            continue;
        AUTO_FREE char *shown = dotted(name);
        if (prohibited) {
            AUTO_FREE char *loader_class = class_external_name(object_class(loader->object));
            return throw_new(self, EXC_ILLEGAL_ARGUMENT,
                             "Class loader (instance of): %s tried to define prohibited package name: %s", loader_class,
                             shown);
        }
        if (!package->module->name)
            return throw_new(self, EXC_ILLEGAL_STATE,
                             "Package %s for module %s is already in the unnamed module defined to the class loader",
                             shown, module_name);
        return throw_new(self, EXC_ILLEGAL_STATE,
                         "Package %s for module %s is already in another module, %s, defined to the class loader",
                         shown, module_name, package->module->name->text);
    }
    return true;
}

static bool is_defined(const struct loader *loader, const struct symbol *name)
{
    for (const struct module *module = load_acquire(&named_modules); module; module = module->next)
        if (module->name == name && module->loader == loader && module->object)
            return true;
    return false;
}

JNIEXPORT void JVM_DefineModule(JNIEnv *env, jobject object, jboolean open, jstring version, jstring location,
                                jobjectArray packages)
{
    VM_ENTRY(env);
    struct loader *loader = loader_for(field_ref(jni_ref(object), offsets.Module_loader));
    const struct symbol *name = symbol_of(loader, field_ref(jni_ref(object), offsets.Module_name));
    if (is_defined(loader, name)) {
        throw_new(self, EXC_ILLEGAL_STATE, "Module %s is already defined", name->text);
        return;
    }
    if (!check_packages(self, loader, name->text, jni_ref(packages)) ||
        (!loader->permanent && !loader_keep_alive(self, loader, (handle_t)object)))
        return;
    class_lock();
    struct module *module =
        name == java_base->name && loader == boot_loader ? java_base : module_new_locked(loader, name);
    module->open = open;
    module->version = symbol_of(loader, jni_ref(version));
    module->location = symbol_of(loader, jni_ref(location));
    module->object = jni_ref(object);
    FIELD(low_t, module->object, offsets.Module_vm_module) = low_from(module);
    for (int32_t i = 0; packages && i < array_length(jni_ref(packages)); i++) {
        AUTO_FREE char *package = slashed_name(ARRAY_DATA(ref_t, jni_ref(packages))[i]);
        package_for_locked(loader, package, strlen(package))->module = module;
    }
    class_unlock();
    if (module == java_base)
        mirrors_set_modules();
}

JNIEXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv *env, jobject module)
{
    VM_ENTRY(env);
    boot_loader->unnamed_module->object = jni_ref(module);
}

JNIEXPORT void JVM_AddReadsModule(JNIEnv *env, jobject from_object, jobject to_object)
{
    VM_ENTRY(env);
    struct module *from = module_of(from_object), *to = to_object ? module_of(to_object) : NULL;
    class_lock();
    if (!to)
        from->reads_all_unnamed = true;
    else if (!module_reads(from, to))
        meta_map_put(&from->reads, from->loader->arena, to, to);
    class_unlock();
}

/* NULL if the module is unnamed, and so exports everything, or with an exception pending. */
static struct package *package_to_export(struct thread *self, jobject module_object, jstring package_name)
{
    const struct module *module = module_of(module_object);
    if (!module->name)
        return NULL;
    AUTO_FREE char *name = slashed_name(jni_ref(package_name));
    struct package *package = package_find(module->loader, name, strnlen(name, SYMBOL_MAX_LENGTH));
    if (package && package->module == module)
        return package;
    throw_new(self, EXC_ILLEGAL_ARGUMENT, "Package %s not found in from_module %s", name, module->name->text);
    return NULL;
}

JNIEXPORT void JVM_AddModuleExports(JNIEnv *env, jobject from, jstring package_name, jobject to_object)
{
    VM_ENTRY(env);
    struct package *package = package_to_export(self, from, package_name);
    struct module *to = module_of(to_object);
    class_lock();
    if (package && !package_is_exported(package, to))
        meta_map_put(&package->exported_to, package->module->loader->arena, to, to);
    class_unlock();
}

JNIEXPORT void JVM_AddModuleExportsToAll(JNIEnv *env, jobject from, jstring package_name)
{
    VM_ENTRY(env);
    struct package *package = package_to_export(self, from, package_name);
    if (package)
        package->exported_to_all = true;
}

JNIEXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv *env, jobject from, jstring package_name)
{
    VM_ENTRY(env);
    struct package *package = package_to_export(self, from, package_name);
    if (package)
        package->exported_to_unnamed = true;
}

JNIEXPORT jstring JVM_GetSystemPackage(JNIEnv *env, jstring package_name)
{
    VM_ENTRY(env);
    AUTO_FREE char *name = string_to_utf8(jni_ref(package_name));
    const struct package *package = package_find(boot_loader, name, strnlen(name, SYMBOL_MAX_LENGTH));
    if (!package || !package->boot_source)
        return NULL;
    const struct symbol *source = package->module->location ? package->module->location : package->boot_source;
    return jni_local(self, string_new(self, source->text));
}

JNIEXPORT jobjectArray JVM_GetSystemPackages(JNIEnv *env)
{
    VM_ENTRY(env);
    class_lock();
    AUTO_FREE const struct symbol **names = checked_calloc(boot_loader->packages.count, sizeof *names);
    int32_t count = 0;
    uint32_t cursor = 0;
    for (const struct package *package; (package = meta_map_next(&boot_loader->packages, &cursor));)
        if (package->boot_source && package->name->length)
            names[count++] = package->name;
    class_unlock();
    jobjectArray array = jni_local(self, array_new_of(self, classes.String, count));
    for (int32_t i = 0; array && i < count; i++) {
        ref_t name = string_new(self, names[i]->text);
        if (!name)
            return NULL;
        array_set_ref(jni_ref(array), i, name);
    }
    return array;
}
