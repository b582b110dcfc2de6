/* The roots that classes hold, and freeing the classes that a full collection found dead. */
#include "gc/heap.h"
#include "runtime/base/containers.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/link/constraints.h"
#include "runtime/link/module.h"
#include "runtime/link/out_of_memory.h"
#include "runtime/link/registry.h"

#include <sys/param.h>

enum { LEAST_UNLOADABLE_SHARE = 16 };

static void (**listeners)(void);
static struct meta_arena **dead_arenas;

void classes_on_unloading(void (*listener)(void)) { arrput(listeners, listener); }

/* Loaders and modules may be young; a young collection keeps them all, so that only a full one unloads. */
static void visit_roots(struct ref_visitor *visitor, bool young, bool permanent)
{
    for (struct loader *loader = all_loaders; loader; loader = loader->next)
        if (young || loader->permanent == permanent) {
            visitor->visit(visitor, &loader->object);
            visitor->visit(visitor, &loader->unnamed_module->object);
        }
    for (struct module *module = named_modules; module; module = module->next)
        if (young || module->loader->permanent == permanent)
            visitor->visit(visitor, &module->object);
    for (struct klass *klass = young ? NULL : all_classes; klass; klass = klass->next_loaded)
        if (klass->unloadable != permanent)
            visitor->visit(visitor, &klass->mirror);
}

static void visit_strong(struct ref_visitor *visitor, bool young) { visit_roots(visitor, young, true); }

static void visit_weak(struct ref_visitor *visitor, bool young)
{
    if (!young)
        visit_roots(visitor, false, false);
}

static bool loader_is_dead(const struct loader *loader) { return !loader->permanent && !loader->object; }

static bool module_is_dead(const void *module) { return loader_is_dead(((const struct module *)module)->loader); }

static void sweep_modules(void)
{
    for (struct module **link = &named_modules; *link;) {
        if (module_is_dead(*link)) {
            *link = (*link)->next;
            continue;
        }
        meta_map_remove_if(&(*link)->reads, module_is_dead);
        link = &(*link)->next;
    }
}

static void sweep_loaders(void)
{
    for (struct loader **link = &all_loaders; *link;) {
        struct loader *loader = *link;
        constraints_sweep(loader, loader_is_dead(loader));
        if (loader_is_dead(loader)) {
            arrput(dead_arenas, loader->arena);
            *link = loader->next;
            continue;
        }
        uint32_t cursor = 0;
        for (struct package *package; (package = meta_map_next(&loader->packages, &cursor));)
            meta_map_remove_if(&package->exported_to, module_is_dead);
        link = &loader->next;
    }
}

static void sweep_classes(void)
{
    for (struct klass **link = &all_classes; *link;) {
        struct klass *klass = *link;
        if (!klass->mirror) {
            log_info(LOG_CLASS_UNLOAD, "unloading class %s", klass->name->text);
            class_counts.unloaded += klass->pool != NULL;
            class_counts.unloaded_bytes += class_footprint(klass);
            if (klass->hidden && klass->arena != klass->loader->arena)
                arrput(dead_arenas, klass->arena);
            *link = klass->next_loaded;
            continue;
        }
        for (struct klass **sibling = &klass->first_subclass; *sibling;) {
            if ((*sibling)->mirror)
                sibling = &(*sibling)->next_sibling;
            else
                *sibling = (*sibling)->next_sibling;
        }
        if (klass->implementor && !klass->implementor->mirror)
            klass->implementor = NULL;
        link = &klass->next_loaded;
    }
}

static bool anything_is_dead(void)
{
    for (const struct loader *loader = all_loaders; loader; loader = loader->next)
        if (loader_is_dead(loader))
            return true;
    for (const struct klass *klass = all_classes; klass; klass = klass->next_loaded)
        if (!klass->mirror)
            return true;
    return false;
}

static size_t threshold_bytes, least_threshold_bytes;
/* Of the class files defined since the last full collection whose classes could be unloaded. */
static size_t unloadable_bytes;

void meta_arena_free_later(struct meta_arena *arena)
{
    class_lock();
    arrput(dead_arenas, arena);
    class_unlock();
}

static void sweep(bool young)
{
    /* A program may look for missing classes for ever without causing a full collection. */
    symbols_sweep();
    if (young)
        return;
    if (anything_is_dead()) {
        for (ptrdiff_t i = 0; i < arrlen(listeners); i++)
            listeners[i]();
        sweep_modules();
        sweep_classes();
        sweep_loaders();
    }
    size_t before_bytes = metaspace_used_bytes();
    for (ptrdiff_t i = 0; i < arrlen(dead_arenas); i++)
        meta_arena_free(dead_arenas[i]);
    arrfree(dead_arenas);
    unloadable_bytes = 0;
    /* Doubling keeps the cost of these collections linear in the classes that a program loads. One that passed the
     * threshold and had next to nothing to unload is still starting, and gets longer. */
    size_t used_bytes = metaspace_used_bytes();
    bool in_vain = before_bytes > threshold_bytes && before_bytes - used_bytes < used_bytes / LEAST_UNLOADABLE_SHARE;
    threshold_bytes = MAX((in_vain ? 3 : 2) * used_bytes, least_threshold_bytes);
}

void unloading_init(void)
{
    static struct root_source source = {.visit_strong = visit_strong, .visit_weak = visit_weak, .sweep = sweep};
    /* What a snapshot brought is mapped from its file, and is no reason to collect. */
    threshold_bytes = least_threshold_bytes = MIN(flags.MetaspaceSize, METASPACE_END) + metaspace_used_bytes();
    heap_add_root_source(&source);
}

bool metaspace_make_room(struct thread *self, size_t wanted_bytes, bool unloadable)
{
    /* Classes that can never be unloaded are no reason to collect. A class takes a few times its file's size. */
    size_t candidate_bytes = __atomic_add_fetch(&unloadable_bytes, unloadable ? wanted_bytes : 0, __ATOMIC_RELAXED);
    /* What is not a class definition allocates without asking, so the range keeps a reserve for it. */
    size_t range_bytes = (METASPACE_END - METASPACE_START) / 4 * 3;
    size_t limit_bytes = flags.MaxMetaspaceSize < range_bytes ? flags.MaxMetaspaceSize : range_bytes;
    size_t used_bytes = metaspace_used_bytes();
    if ((used_bytes > threshold_bytes && candidate_bytes > threshold_bytes / LEAST_UNLOADABLE_SHARE) ||
        used_bytes + wanted_bytes > limit_bytes)
        heap_collect(self, GC_METADATA_THRESHOLD);
    if (metaspace_used_bytes() + wanted_bytes > limit_bytes)
        heap_collect(self, GC_METADATA_LAST_DITCH);
    return metaspace_used_bytes() + wanted_bytes <= limit_bytes || throw_exhausted(self, "Metaspace");
}
