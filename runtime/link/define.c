/* Deriving a class from a class file (JVMS 5.3.5). */
#include "gc/barrier.h"
#include "runtime/base/log.h"
#include "runtime/base/text.h"
#include "runtime/link/access.h"
#include "runtime/link/constraints.h"
#include "runtime/link/describe.h"
#include "runtime/link/hierarchy.h"
#include "runtime/link/initialize.h"
#include "runtime/link/jdk_image.h"
#include "runtime/link/layout.h"
#include "runtime/link/members.h"
#include "runtime/link/mirror.h"
#include "runtime/link/module.h"
#include "runtime/link/pending_load.h"
#include "runtime/link/registry.h"
#include "runtime/link/saved_class.h"
#include "runtime/link/throw.h"
#include "runtime/model/class_file.h"
#include "runtime/model/intrinsics.h"
#include "runtime/model/well_known.h"

#include <stdlib.h>

/* Each class lists all its supertypes, so a chain's memory grows with the square of its length. */
enum { MAX_HIERARCHY_DEPTH = 4096 };

static bool needs_format_checks(const struct class_definition *definition, struct klass *parsed)
{
    enum { CHECKING_NANOS_PER_BYTE = 1 };
    if (definition->assembled || !loader_checks_classes(definition->loader))
        return false;
    class_file_hash(definition->bytes, definition->size_bytes, parsed->content_hash);
    const struct saved_class *saved = saved_class_of(parsed);
    if (saved && saved->well_formed)
        return false;
    class_note_unsaved(parsed, definition->size_bytes * CHECKING_NANOS_PER_BYTE);
    return true;
}

static bool parse(struct thread *self, const struct class_definition *definition, struct meta_arena *arena,
                  struct klass *parsed)
{
    if (definition->name && !class_name_check_length(self, definition->name, EXC_NO_CLASS_DEF))
        return false;
    struct loader *loader = definition->loader;
    parsed->arena = arena;
    parsed->hidden = definition->hidden;
    struct class_file_source source = {
        .bytes = definition->bytes,
        .size_bytes = definition->size_bytes,
        .name = definition->name,
        .trusted = !needs_format_checks(definition, parsed),
        .privileged = loader->privileged || definition->privileged,
        .hidden = definition->hidden,
    };
    struct class_file_error error = {0};
    if (!class_file_parse(&source, arena, parsed, &error)) {
        const char *kind = error.unsupported_version ? EXC_UNSUPPORTED_CLASS_VERSION
                           : error.module_info       ? EXC_NO_CLASS_DEF
                                                     : EXC_CLASS_FORMAT;
        return throw_new(self, kind, "%s", error.message);
    }
    const char *name = parsed->name->text;
    if (definition->name && !definition->hidden && strcmp(definition->name, name) != 0)
        return throw_new(self, EXC_NO_CLASS_DEF, "%s (wrong name: %s)", definition->name, name);
    if (!loader->privileged && text_after(name, "java/")) {
        AUTO_FREE char *package = dotted(name);
        package[package_name_length(parsed->name)] = '\0';
        AUTO_FREE char *loader_name = describe_loader(loader);
        return throw_new(self, EXC_SECURITY, "Class loader (instance of): %s tried to load prohibited package name: %s",
                         loader_name, package);
    }
    if (definition->hidden && definition->name)
        parsed->name = symbol_intern(arena, definition->name, strlen(definition->name));
    parsed->loader = loader;
    parsed->assembled = definition->assembled;
    parsed->hash = parsed->name->hash;
    parsed->unloadable = arena != meta_arena_permanent();
    parsed->nest_host = definition->nest_host;
    parsed->original_file = definition->original_file;
    class_lock();
    parsed->package = package_for_locked(loader, parsed->name->text, package_name_length(parsed->name));
    class_unlock();
    return true;
}

static bool sealing_permits(const struct klass *super, const struct klass *klass)
{
    const uint8_t *permitted = class_attribute(super, "PermittedSubclasses");
    if (!permitted)
        return true;
    if (class_module(super) != class_module(klass) ||
        (!(klass->access & ACC_PUBLIC) && super->package != klass->package))
        return false;
    return !klass->hidden && class_list_names(super->pool, permitted, klass->name);
}

static bool check_supertype(struct thread *self, const struct klass *klass, const struct klass *super,
                            bool as_interface)
{
    bool right_kind = class_is_interface(super) == as_interface, final = super->access & ACC_FINAL;
    if (right_kind && !final && sealing_permits(super, klass))
        return class_can_access(klass, super) ||
               throw_class_access(self, klass, super, as_interface ? "superinterface" : "superclass");
    AUTO_FREE char *name = dotted(klass->name->text);
    AUTO_FREE char *super_name = class_external_name(super);
    const char *error = EXC_INCOMPATIBLE_CLASS_CHANGE;
    if (!right_kind && as_interface) {
        AUTO_FREE char *place = describe_class(super);
        return throw_new(self, error, "class %s can not implement %s, because it is not an interface (%s)", name,
                         super_name, place);
    }
    if (!right_kind)
        return throw_new(self, error, "class %s has interface %s as super class", name, super_name);
    if (as_interface)
        return throw_new(self, error, "class %s cannot %s sealed interface %s", name,
                         class_is_interface(klass) ? "extend" : "implement", super_name);
    return throw_new(self, error, "class %s cannot inherit from %s class %s", name, final ? "final" : "sealed",
                     super_name);
}

static struct klass *load_supertype(struct thread *self, struct klass *klass, unsigned index)
{
    const struct symbol *name = pool_text(klass->pool, index);
    struct klass *super = meta_map_get(&klass->loader->classes, name);
    /* A hidden class may have the name of its own supertype, and nothing can name it in turn. */
    if (!super)
        super = klass->hidden ? class_load(self, klass->loader, name)
                              : load_as_supertype(self, klass->loader, klass->name, name);
    if (!super || super->hierarchy_depth < klass->hierarchy_depth)
        return super;
    klass->hierarchy_depth = super->hierarchy_depth + 1U;
    if (klass->hierarchy_depth <= MAX_HIERARCHY_DEPTH)
        return super;
    AUTO_FREE char *class_name = dotted(klass->name->text);
    throw_new(self, EXC_LINKAGE, "class %s has more than %d levels of supertypes", class_name, MAX_HIERARCHY_DEPTH);
    return NULL;
}

static bool load_supertypes(struct thread *self, struct klass *klass)
{
    klass->interfaces = meta_alloc(klass->arena, klass->interface_count * sizeof(struct klass *));
    for (unsigned i = 0; i < klass->interface_count; i++) {
        klass->interfaces[i] = load_supertype(self, klass, class_interface_index(klass, i));
        if (!klass->interfaces[i])
            return false;
    }
    if (class_super_index(klass)) {
        klass->super = load_supertype(self, klass, class_super_index(klass));
        if (!klass->super)
            return false;
        klass->magic_accessor =
            klass->super->magic_accessor || (klass->super->loader == boot_loader &&
                                             klass->super->name == SYMBOL("jdk/internal/reflect/MagicAccessorImpl"));
        /* Only reflection's own loader may claim the exemption that comes with that superclass. */
        if (klass->loader != boot_loader &&
            object_class(klass->loader->object)->name != SYMBOL("jdk/internal/reflect/DelegatingClassLoader"))
            klass->magic_accessor = false;
        if (!check_supertype(self, klass, klass->super, false))
            return false;
    }
    for (unsigned i = 0; i < klass->interface_count; i++)
        if (!check_supertype(self, klass, klass->interfaces[i], true))
            return false;
    return true;
}

static bool has_finalizer(const struct klass *klass)
{
    const struct method *finalize = class_declared_method(klass, SYMBOL("finalize"), SYMBOL("()V"));
    if (!finalize)
        return klass->super && klass->super->has_finalizer;
    return !finalize->code || finalize->code->length > 1; /* more than a return */
}

static struct klass *build(struct thread *self, const struct klass *parsed)
{
    struct klass *klass = meta_alloc(parsed->arena, sizeof *klass + vtable_capacity(parsed) * sizeof(low_t));
    *klass = *parsed;
    if (klass->hidden) {
        enum { SUFFIX_LENGTH = 19 };
        AUTO_FREE char *name =
            checked_format("%.*s+0x%016x", SYMBOL_MAX_LENGTH - SUFFIX_LENGTH, klass->name->text, low_from(klass));
        klass->name = symbol_intern(klass->arena, name, strlen(name));
    }
    klass->pool->holder = klass;
    klass->pool->resolved[klass->this_index] = low_from(klass);
    for (unsigned i = 0; i < klass->field_count; i++)
        klass->fields[i].holder = klass;
    for (unsigned i = 0; i < klass->method_count; i++)
        klass->methods[i].holder = klass;
    class_index_methods(klass);
    const struct method *final = vtable_build(klass);
    if (final) {
        AUTO_FREE char *name = class_external_name(klass);
        AUTO_FREE char *holder = class_external_name(final->holder);
        throw_new(self, EXC_INCOMPATIBLE_CLASS_CHANGE, "class %s overrides final method %s.%s%s", name, holder,
                  final->name->text, final->descriptor->text);
        return NULL;
    }
    layout_instance(klass);
    supertypes_build(klass);
    klass->has_finalizer = has_finalizer(klass);
    klass->cloneable = classes.Cloneable && class_is_subtype(klass, classes.Cloneable);
    methods_choose_entries(klass);
    return klass;
}

/* Returns the class that the loader now has under this name, which is an earlier one if threads raced. */
static struct klass *publish(struct thread *self, struct klass *klass, const struct class_definition *definition)
{
    struct loader *loader = klass->loader;
    ref_t mirror = 0;
    if (classes.object_array) {
        mirror = mirror_new(self, klass);
        if (!mirror)
            return NULL;
        field_set_ref(mirror, offsets.Class_protection_domain, handle_get(definition->protection_domain));
        field_set_ref(mirror, offsets.Class_classData, handle_get(definition->class_data));
    }
    class_lock();
    struct klass *present = klass->hidden ? NULL : meta_map_get(&loader->classes, klass->name);
    struct klass *required = klass->hidden || present ? NULL : constraints_settle_locked(loader, klass);
    if (!present && !required) {
        klass->mirror = mirror;
        if (klass->unloadable && klass->arena == loader->arena) {
            field_set_ref(mirror, offsets.Class_older_in_loader,
                          field_ref(loader->object, offsets.ClassLoader_newest_class));
            field_set_ref(loader->object, offsets.ClassLoader_newest_class, mirror);
        }
        class_list_locked(klass);
        if (klass->hidden)
            handle_new(self, mirror);
        else
            meta_map_put(&loader->classes, loader->arena, klass->name, klass);
    }
    class_unlock();
    if (required) {
        throw_constrained_class(self, loader, required);
        return NULL;
    }
    if (present && !definition->may_race) {
        throw_duplicate_class(self, loader, present);
        return NULL;
    }
    return present ? present : klass;
}

static void log_loaded(const struct klass *klass, const char *source)
{
    AUTO_FREE char *name = class_external_name(klass);
    log_info(LOG_CLASS_LOAD, "%s source: %s", name, source ? source : "__JVM_DefineClass__");
}

static struct klass *derive(struct thread *self, const struct class_definition *definition, struct meta_arena *arena)
{
    struct klass parsed = {0};
    return parse(self, definition, arena, &parsed) && load_supertypes(self, &parsed) ? build(self, &parsed) : NULL;
}

/* A loader's arena never gets memory back, and a program may retry a class that fails without end. So once
 * failures have cost a loader enough, each definition is first tried in an arena that can be thrown away. */
static bool rehearse(struct thread *self, const struct class_definition *definition)
{
    struct meta_arena *arena = meta_arena_new();
    const struct klass *klass = derive(self, definition, arena);
    const struct klass *present = klass && !klass->hidden ? meta_map_get(&klass->loader->classes, klass->name) : NULL;
    if (present && !definition->may_race)
        throw_duplicate_class(self, definition->loader, present);
    meta_arena_free_later(arena);
    return !self->exception;
}

static struct klass *define(struct thread *self, const struct class_definition *original)
{
    enum { TOLERATED_WASTE_BYTES = 256 * KB };
    struct loader *loader = original->loader;
    bool own_arena = original->hidden && !original->strong;
    bool rehearses = !own_arena && load_relaxed(&loader->failed_bytes) > TOLERATED_WASTE_BYTES;
    /* The JDK's own classes are a bounded set, and reporting the error needs some of them. */
    if (!original->may_race &&
        !metaspace_make_room(self, original->size_bytes, own_arena || rehearses || !loader->permanent))
        return NULL;
    struct class_definition definition = *original;
    if (link_hooks.transform && !definition.hidden)
        link_hooks.transform(self, &definition);
    AUTO_FREE void *replacement = definition.bytes == original->bytes ? NULL : (void *)definition.bytes;
    if (self->exception || (rehearses && !rehearse(self, &definition)))
        return NULL;

    struct meta_arena *arena = own_arena ? meta_arena_new() : loader->arena;
    struct klass *klass = derive(self, &definition, arena);
    if (klass)
        klass = class_check_supertype_access(self, klass, definition.protection_domain)
                    ? publish(self, klass, &definition)
                    : NULL;
    if (!klass && own_arena)
        meta_arena_free_later(arena);
    else if (!klass)
        __atomic_add_fetch(&loader->failed_bytes, definition.size_bytes, __ATOMIC_RELAXED);
    if (definition.source && text_after(definition.source, "jrt:/"))
        jdk_image_note_copied(original->size_bytes);
    if (klass && log_enabled(LOG_CLASS_LOAD, LEVEL_INFO))
        log_loaded(klass, definition.source);
    if (klass && link_hooks.class_defined && !definition.hidden)
        link_hooks.class_defined(self, klass,
                                 replacement && (definition.size_bytes != original->size_bytes ||
                                                 memcmp(replacement, original->bytes, original->size_bytes) != 0));
    return klass;
}

/* A supertype's time is part of its subtype's. */
struct klass *class_define(struct thread *self, const struct class_definition *original)
{
    static __thread unsigned depth;
    int64_t start_nanos = depth++ ? 0 : monotonic_nanos();
    struct klass *klass = define(self, original);
    if (!--depth)
        __atomic_add_fetch(&class_defining_nanos, monotonic_nanos() - start_nanos, __ATOMIC_RELAXED);
    return klass;
}
