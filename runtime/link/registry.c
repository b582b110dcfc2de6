#include "runtime/link/registry.h"

#include "gc/barrier.h"
#include "runtime/link/allocate.h"
#include "runtime/link/constraints.h"
#include "runtime/link/describe.h"
#include "runtime/link/module.h"
#include "runtime/link/throw.h"
#include "runtime/model/well_known.h"

#include <pthread.h>

struct loader *boot_loader SAVED;
struct loader *all_loaders SAVED;
struct klass *all_classes SAVED;
struct class_counts class_counts SAVED;
int64_t class_defining_nanos;
struct link_hooks link_hooks;

static pthread_mutex_t class_mutex = PTHREAD_MUTEX_INITIALIZER;

void class_lock(void) { pthread_mutex_lock(&class_mutex); }
void class_unlock(void) { pthread_mutex_unlock(&class_mutex); }

struct klass *classes_first(void) { return load_acquire(&all_classes); }

void class_list_locked(struct klass *klass)
{
    store_relaxed(&class_counts.loaded, class_counts.loaded + (klass->pool != NULL));
    klass->load_number = (uint32_t)class_counts.loaded;
    klass->next_loaded = all_classes;
    store_release(&all_classes, klass);
    class_counts.loaded_bytes += class_footprint(klass);
}

size_t class_footprint(const struct klass *klass)
{
    if (!klass->pool)
        return 0;
    return sizeof *klass + klass->body_bytes + klass->pool->count * sizeof *klass->pool->entries +
           klass->field_count * sizeof(struct field) +
           klass->method_count * (sizeof(struct method) + sizeof(struct code));
}

static bool is_builtin(ref_t class_loader, const struct symbol *class_name)
{
    return object_class(class_loader)->name == class_name && object_class(class_loader)->loader == boot_loader;
}

struct loader *loader_new_locked(ref_t class_loader)
{
    bool privileged =
        !class_loader || is_builtin(class_loader, SYMBOL("jdk/internal/loader/ClassLoaders$PlatformClassLoader"));
    bool permanent = privileged || is_builtin(class_loader, SYMBOL("jdk/internal/loader/ClassLoaders$AppClassLoader"));
    struct meta_arena *arena = permanent ? meta_arena_permanent() : meta_arena_new();
    struct loader *loader = meta_alloc(arena, sizeof *loader);
    *loader = (struct loader){
        .object = class_loader, .permanent = permanent, .privileged = privileged, .arena = arena, .next = all_loaders};
    loader->unnamed_module = module_new_locked(loader, NULL);
    store_release(&all_loaders, loader);
    return loader;
}

struct loader *loader_for(ref_t class_loader)
{
    if (!class_loader)
        return boot_loader;
    low_t *slot = &FIELD(low_t, class_loader, offsets.ClassLoader_vm_loader);
    if (!load_acquire(slot)) {
        class_lock();
        if (!*slot)
            store_release(slot, low_from(loader_new_locked(class_loader)));
        class_unlock();
    }
    return low_address(*slot);
}

bool loader_keep_alive(struct thread *self, struct loader *loader, handle_t object)
{
    if (loader == boot_loader) {
        handle_new_global(*object);
        return true;
    }
    ref_t link = array_new(self, classes.object_array, 2);
    if (!link)
        return false;
    array_set_ref(link, 0, *object);
    class_lock();
    array_set_ref(link, 1, field_ref(loader->object, offsets.ClassLoader_dependencies));
    field_set_ref(loader->object, offsets.ClassLoader_dependencies, link);
    class_unlock();
    return true;
}

static bool has_ancestor(const struct loader *loader, const struct loader *ancestor)
{
    for (ref_t object = loader->object; object; object = field_ref(object, offsets.ClassLoader_parent))
        if (object == ancestor->object)
            return true;
    return false;
}

bool loader_record(struct thread *self, struct loader *loader, struct klass *klass)
{
    if (meta_map_get(&loader->classes, klass->name) == klass)
        return true;
    HANDLE_SCOPE(self);
    if (klass->unloadable && !has_ancestor(loader, klass->loader) &&
        !loader_keep_alive(self, loader, handle_new(self, klass->mirror)))
        return false;
    class_lock();
    struct klass *present = meta_map_get(&loader->classes, klass->name);
    struct klass *required = present ? NULL : constraints_settle_locked(loader, klass);
    if (!present && !required)
        meta_map_put(&loader->classes, loader->arena, klass->name, klass);
    class_unlock();
    if (present && present != klass)
        return throw_duplicate_class(self, loader, present);
    return !required || throw_constrained_class(self, loader, required);
}

uint32_t class_add_reference(struct thread *self, struct klass *klass, handle_t object)
{
    for (ref_t larger = 0;;) {
        class_lock();
        ref_t array = field_ref(klass->mirror, offsets.Class_references);
        int32_t capacity = array ? array_length(array) : 0;
        if (larger && array_length(larger) > capacity) {
            for (int32_t i = 0; i < capacity; i++)
                array_set_ref(larger, i, ARRAY_DATA(ref_t, array)[i]);
            field_set_ref(klass->mirror, offsets.Class_references, larger);
            array = larger;
            capacity = array_length(larger);
        }
        int32_t index = (int32_t)klass->reference_count + 1; /* 0 means none */
        if (index < capacity) {
            array_set_ref(array, index, handle_get(object));
            klass->reference_count++;
        }
        class_unlock();
        if (index < capacity)
            return (uint32_t)index;
        larger = array_new(self, classes.object_array, capacity ? 2 * capacity : 4);
        if (!larger)
            return 0;
    }
}

bool security_manager_is_installed(void) { return field_ref(classes.System->mirror, offsets.System_security) != 0; }
