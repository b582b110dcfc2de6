#include "runtime/jdk/redefine.h"

#include "interp/interp.h"
#include "jit/jit.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/jdk/edited_methods.h"
#include "runtime/link/initialize.h"
#include "runtime/link/members.h"
#include "runtime/link/throw.h"
#include "runtime/link/verify.h"
#include "runtime/model/class_file.h"
#include "runtime/model/intrinsics.h"
#include "runtime/model/safepoint.h"
#include "runtime/model/well_known.h"

static jvmtiError error_for_exception(struct thread *self)
{
    jvmtiError error = exception_is(self, EXC_OUT_OF_MEMORY)  ? JVMTI_ERROR_OUT_OF_MEMORY
                       : exception_is(self, EXC_NO_CLASS_DEF) ? JVMTI_ERROR_INVALID_CLASS
                                                              : JVMTI_ERROR_FAILS_VERIFICATION;
    exception_take(self);
    return error;
}

static const struct symbol *class_entry_name(const struct klass *klass, unsigned index)
{
    return index ? pool_text(klass->pool, index) : NULL;
}

static bool same_supertypes(const struct klass *klass, const struct klass *version)
{
    if (class_entry_name(klass, class_super_index(klass)) != class_entry_name(version, class_super_index(version)) ||
        klass->interface_count != version->interface_count)
        return false;
    for (size_t i = 0; i < version->interface_count; i++)
        if (klass->interfaces[i]->name != class_entry_name(version, class_interface_index(version, i)))
            return false;
    return true;
}

static int compare_lows(const void *one, const void *other)
{
    return (*(const low_t *)one > *(const low_t *)other) - (*(const low_t *)one < *(const low_t *)other);
}

/* The names that an attribute holds, as an stb_ds array that starts with 0 if the attribute is present at all. */
typedef low_t *(*name_reader)(const struct klass *klass, const uint8_t *attribute, low_t *names);

static low_t *read_one_class(const struct klass *klass, const uint8_t *attribute, low_t *names)
{
    arrput(names, low_from(class_entry_name(klass, read_u16(attribute))));
    return names;
}

static low_t *read_class_set(const struct klass *klass, const uint8_t *attribute, low_t *names)
{
    for (size_t i = 0; i < index_list_count(attribute); i++)
        arrput(names, low_from(class_entry_name(klass, index_list_at(attribute, i))));
    qsort(names, arrlenu(names), sizeof *names, compare_lows);
    return names;
}

static low_t *read_components(const struct klass *klass, const uint8_t *attribute, low_t *names)
{
    const uint8_t *at = attribute + 2;
    for (unsigned left = read_u16(attribute); left; left--, at = attributes_end(at + 4)) {
        arrput(names, klass->pool->entries[read_u16(at)]);
        arrput(names, klass->pool->entries[read_u16(at + 2)]);
        const uint8_t *signature = attribute_find(klass->pool, at + 4, "Signature").bytes;
        arrput(names, signature ? klass->pool->entries[read_u16(signature)] : 0);
    }
    return names;
}

static low_t *attribute_names(const struct klass *klass, const char *name, name_reader read)
{
    const uint8_t *attribute = class_attribute(klass, name);
    low_t *names = NULL;
    if (!attribute)
        return NULL;
    arrput(names, 0);
    return read(klass, attribute, names);
}

static bool same_attribute(const struct klass *klass, const struct klass *version, const char *name, name_reader read)
{
    low_t *before = attribute_names(klass, name, read);
    low_t *after = attribute_names(version, name, read);
    bool same = arrlen(before) == arrlen(after) && (!before || !memcmp(before, after, arrlenu(after) * sizeof *after));
    arrfree(before);
    arrfree(after);
    return same;
}

static bool same_fields(const struct klass *klass, const struct klass *version)
{
    unsigned declared = klass->field_count;
    while (declared && klass->fields[declared - 1].injected)
        declared--;
    if (declared != version->field_count)
        return false;
    for (unsigned i = 0; i < declared; i++) {
        const struct field *before = &klass->fields[i], *after = &version->fields[i];
        if (before->name != after->name || before->descriptor != after->descriptor || before->access != after->access)
            return false;
    }
    return true;
}

/* No table of any class holds such a method. */
static bool may_add_or_delete(const struct method *method)
{
    return flags.AllowRedefinitionToAddDeleteMethods && method->access & ACC_PRIVATE &&
           method->access & (ACC_STATIC | ACC_FINAL);
}

static bool is_dropped_by(const struct method *method, const struct klass *version)
{
    return !(method->traits & METHOD_DELETED) && !class_declared_method(version, method->name, method->descriptor);
}

/* Agents turn native methods into wrappers and back. */
static jvmtiError compare_methods(const struct klass *klass, const struct klass *version)
{
    for (const struct method *after = version->methods; after < version->methods + version->method_count; after++) {
        const struct method *before = class_declared_method(klass, after->name, after->descriptor);
        if (!before && !may_add_or_delete(after))
            return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED;
        if (before && (before->access ^ after->access) & ~ACC_NATIVE)
            return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED;
    }
    for (unsigned slot = 0; slot < class_method_slots(klass); slot++)
        if (is_dropped_by(class_method_at(klass, slot), version) && !may_add_or_delete(class_method_at(klass, slot)))
            return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED;
    return JVMTI_ERROR_NONE;
}

static jvmtiError compare_versions(const struct klass *klass, const struct klass *version)
{
    if (klass->name != version->name)
        return JVMTI_ERROR_NAMES_DONT_MATCH;
    if (!same_supertypes(klass, version))
        return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED;
    if (klass->access != version->access)
        return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
    if (!same_attribute(klass, version, "NestHost", read_one_class) ||
        !same_attribute(klass, version, "NestMembers", read_class_set) ||
        !same_attribute(klass, version, "PermittedSubclasses", read_class_set) ||
        !same_attribute(klass, version, "Record", read_components))
        return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED;
    return same_fields(klass, version) ? compare_methods(klass, version)
                                       : JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED;
}

/* Enough of the class for a verifier to take the version for it. */
static void stand_in_for(struct klass *version, struct klass *klass)
{
    version->super = klass->super;
    version->interfaces = klass->interfaces;
    version->loader = klass->loader;
    version->package = klass->package;
    version->pool->holder = klass;
    version->pool->resolved[version->this_index] = low_from(klass);
}

jvmtiError redefinition_prepare(struct thread *self, struct klass *klass, const struct class_definition *definition,
                                struct redefinition *redefinition)
{
    *redefinition = (struct redefinition){.klass = klass, .original_file = definition->original_file};
    if (!class_link(self, klass))
        return error_for_exception(self);
    if (class_file_is_current(klass, definition->bytes, definition->size_bytes))
        return JVMTI_ERROR_NONE;

    struct class_file_source source = {.bytes = definition->bytes,
                                       .size_bytes = definition->size_bytes,
                                       .name = klass->name->text,
                                       .privileged = klass->loader->privileged};
    struct class_file_error error;
    struct klass *version = redefinition->version = meta_alloc(klass->arena, sizeof *version);
    if (!class_file_parse(&source, klass->arena, version, &error))
        return error.unsupported_version ? JVMTI_ERROR_UNSUPPORTED_VERSION : JVMTI_ERROR_INVALID_CLASS_FORMAT;
    version->arena = klass->arena;
    class_index_methods(version);
    jvmtiError difference = compare_versions(klass, version);
    if (difference)
        return difference;
    stand_in_for(version, klass);
    return !class_needs_verifying(klass) || class_verify(self, version) ? JVMTI_ERROR_NONE : error_for_exception(self);
}

static void install_method(struct method *method, const struct method *version)
{
    if (method->holder->loader == boot_loader && !method->edited)
        method->edited = code_differs(method->code, version->code);
    method->access = version->access;
    method->traits = version->traits;
    method->attributes = version->attributes;
    method->code = version->code;
    if (method->code)
        method->code->method = method;
    method->entry = method_base_entry(method);
}

/* added is an stb_ds array. */
static void record_added_methods(struct klass *klass, struct method **added)
{
    uint32_t earlier = class_method_slots(klass) - klass->method_count, count = earlier + (uint32_t)arrlen(added);
    struct added_methods *all = meta_alloc(klass->arena, sizeof *all + count * sizeof(struct method *));
    for (; all->count < count; all->count++)
        all->methods[all->count] = all->count < earlier ? class_method_at(klass, klass->method_count + all->count)
                                                        : added[all->count - earlier];
    klass->added_methods = low_from(all);
}

static void install_methods(struct klass *klass, const struct klass *version)
{
    bool deleted_any = false;
    for (unsigned slot = 0; slot < class_method_slots(klass); slot++) {
        struct method *method = class_method_at(klass, slot);
        if (is_dropped_by(method, version)) {
            install_method(method, &(struct method){.access = method->access & ~ACC_NATIVE, .traits = METHOD_DELETED});
            deleted_any = true;
        }
    }
    struct method **added = NULL;
    for (struct method *after = version->methods; after < version->methods + version->method_count; after++) {
        struct method *method = class_declared_method(klass, after->name, after->descriptor);
        if (!method) {
            method = after;
            method->holder = klass;
            method->table_index = -1;
            arrput(added, method);
        }
        install_method(method, after);
    }
    if (added || deleted_any)
        record_added_methods(klass, added);
    arrfree(added);
}

static void install(struct klass *klass, const struct klass *version)
{
    for (unsigned i = 0; i < version->field_count; i++)
        klass->fields[i].attributes = version->fields[i].attributes;
    install_methods(klass, version);
    klass->pool = version->pool;
    klass->body = version->body;
    klass->body_bytes = version->body_bytes;
    klass->attributes = version->attributes;
    klass->source_file = version->source_file;
    klass->major_version = version->major_version;
    klass->minor_version = version->minor_version;
    klass->this_index = version->this_index;
    memcpy(klass->content_hash, version->content_hash, sizeof klass->content_hash);
    klass->redefinitions++;
}

/* Reflection drops what it has cached of a class when this count changes, and it caches inherited members too. */
static void count_redefinition(const struct klass *root)
{
    for (const struct klass *klass = root;;) {
        FIELD(int32_t, klass->mirror, offsets.Class_classRedefinedCount)++;
        if (klass->first_subclass) {
            klass = klass->first_subclass;
            continue;
        }
        while (klass != root && !klass->next_sibling)
            klass = klass->super;
        if (klass == root)
            return;
        klass = klass->next_sibling;
    }
}

void redefinitions_commit(struct thread *self, const struct redefinition *redefinitions, size_t count)
{
    bool changed = false, changed_jdk = false;
    world_stop(self);
    for (const struct redefinition *at = redefinitions; at < redefinitions + count; at++) {
        at->klass->original_file = at->original_file;
        if (!at->version)
            continue;
        install(at->klass, at->version);
        count_redefinition(at->klass);
        changed = true;
        changed_jdk |= at->klass->loader == boot_loader;
        jit_class_redefined(self, at->klass);
    }
    if (changed_jdk)
        edited_methods_drop_intrinsics(self);
    if (changed)
        interp_classes_redefined();
    world_resume(self);
}
