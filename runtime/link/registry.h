/* runtime/link/registry.h: the lists of loaders and classes, and what keeps each alive.
 *
 * 1. The class lock guards every change to a loader's maps, the lists and the modules. It is never held across a
 *    poll, so the collector never waits for it. Readers take no lock.
 * 2. A class is listed in the same step that gives it a mirror, or a collection would leave klass->mirror stale.
 * 3. A loader keeps alive each class in its map, so a map loses entries only by dying whole. */
#pragma once

#include "runtime/link/load.h"

void class_lock(void);
void class_unlock(void);

extern struct loader *all_loaders;
extern struct klass *all_classes;

struct loader *loader_new_locked(ref_t class_loader);
void class_list_locked(struct klass *klass);

/* Enters a class that another loader defined in this loader's map. Throws LinkageError if that breaks a constraint or
 * the name is taken. May collect. */
MUST_CHECK bool loader_record(struct thread *self, struct loader *loader, struct klass *klass);

/* The object will live as long as the loader. May collect and throw. */
MUST_CHECK bool loader_keep_alive(struct thread *self, struct loader *loader, handle_t object);

/* Keeps the object with the class, and gives its index for class_reference(), or 0. May collect and throw. */
uint32_t class_add_reference(struct thread *self, struct klass *klass, handle_t object);

bool security_manager_is_installed(void);

/* For the arena of a hidden class whose definition failed: the next full collection frees it. */
void meta_arena_free_later(struct meta_arena *arena);

/* Collects if metaspace has passed its threshold, and throws OutOfMemoryError if it stays past its limit. */
MUST_CHECK bool metaspace_make_room(struct thread *self, size_t wanted_bytes, bool unloadable);
