#include "runtime/link/saved_class.h"

#include "runtime/base/flags.h"
#include "runtime/link/registry.h"

/* In klass->saved. */
enum { NOT_SOUGHT, NOT_FOUND };

struct saved_class *(*saved_class_finder)(struct meta_arena *arena, const uint64_t content_hash[2]);
uint64_t unsaved_nanos;

/* The hash is not proof against forgery, which matters only where a security manager confines code. And a record holds
 * methods that this run may not call, which must not be what exhausts metaspace. */
static bool may_use_records(void)
{
    return !security_manager_is_installed() && metaspace_used_bytes() < flags.MaxMetaspaceSize / 4;
}

const struct saved_class *saved_class_of(struct klass *klass)
{
    if (!class_is_saveable(klass) || security_manager_is_installed())
        return NULL;
    if (load_acquire(&klass->saved) == NOT_SOUGHT) {
        const struct saved_class *found =
            may_use_records() ? saved_class_finder(klass->arena, klass->content_hash) : NULL;
        compare_and_swap(&klass->saved, NOT_SOUGHT, found ? low_from(found) : NOT_FOUND);
    }
    return klass->saved == NOT_FOUND ? NULL : low_address(klass->saved);
}

void *saved_translation(const struct saved_class *saved, const struct method *method)
{
    ptrdiff_t index = method - method->holder->methods;
    return saved && index < saved->translation_count && saved->translations[index]
               ? (char *)saved + saved->translations[index]
               : NULL;
}

void class_note_unsaved(struct klass *klass, size_t nanos)
{
    if (!class_is_saveable(klass) || !may_use_records())
        return;
    __atomic_add_fetch(&klass->unsaved_nanos, (uint32_t)nanos, __ATOMIC_RELAXED);
    __atomic_add_fetch(&unsaved_nanos, nanos, __ATOMIC_RELAXED);
}
