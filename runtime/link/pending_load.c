#include "runtime/link/pending_load.h"

#include "runtime/link/registry.h"
#include "runtime/link/throw.h"
#include "runtime/model/well_known.h"
#include "runtime/thread/attention.h"
#include "runtime/thread/monitor.h"

/* It lives on its thread's stack, and is listed under the class lock. */
struct pending_load {
    const struct thread *thread;
    const struct loader *loader;
    const struct symbol *name;
    const struct symbol *supertype; /* that the class waits for; NULL for a call of a loader that is not parallel */
    bool awaited;
    struct pending_load *next;
};

static struct pending_load *pending_loads;

/* Another load of the same class and kind: the same thread's, if it has one. */
static struct pending_load *find_like_locked(const struct pending_load *load, bool of_supertype)
{
    struct pending_load *found = NULL;
    for (struct pending_load *other = pending_loads; other; other = other->next)
        if (other->name == load->name && other->loader == load->loader && (other->supertype != NULL) == of_supertype &&
            (!found || other->thread == load->thread))
            found = other;
    return found;
}

enum claim { CLAIMED, CIRCULAR, TAKEN };

/* Threads may load supertypes side by side. */
static enum claim claim(struct pending_load *load)
{
    class_lock();
    struct pending_load *other = find_like_locked(load, load->supertype != NULL);
    enum claim result = other && other->thread == load->thread ? CIRCULAR : other && !load->supertype ? TAKEN : CLAIMED;
    if (result == CLAIMED) {
        load->next = pending_loads;
        pending_loads = load;
    } else if (result == TAKEN) {
        other->awaited = true;
    }
    class_unlock();
    return result;
}

static void release(const struct pending_load *load)
{
    class_lock();
    struct pending_load **link = &pending_loads;
    while (*link != load)
        link = &(*link)->next;
    *link = load->next;
    class_unlock();
}

static struct klass *throw_circularity(struct thread *self, const struct symbol *name)
{
    throw_new(self, EXC_CLASS_CIRCULARITY, "%s", name->text);
    return NULL;
}

struct klass *load_as_supertype(struct thread *self, struct loader *loader, const struct symbol *subtype,
                                const struct symbol *name)
{
    struct pending_load load = {.thread = self, .loader = loader, .name = subtype, .supertype = name};
    /* The boot loader runs no Java code that would check. */
    if (!thread_check_stack(self, NULL))
        return NULL;
    if (claim(&load) == CIRCULAR)
        return throw_circularity(self, subtype);
    struct klass *super = class_load(self, loader, name);
    release(&load);
    return super;
}

/* A thread that is defining the class may hold a lock of its loader's, and wait for a supertype that this thread is
 * defining. Following it to that supertype finds the circle before the loader's locks close it. */
static bool follow_definition(struct thread *self, struct loader *loader, const struct symbol *name)
{
    class_lock();
    const struct pending_load *other =
        find_like_locked(&(struct pending_load){.thread = self, .loader = loader, .name = name}, true);
    const struct symbol *supertype = other ? symbol_acquire(other->supertype->text, other->supertype->length) : NULL;
    class_unlock();
    if (!supertype)
        return true;
    bool loaded = load_as_supertype(self, loader, name, supertype) != NULL;
    symbol_release(supertype);
    return loaded;
}

/* The load can only be taken if the loader has let go of its monitor with wait(). It is woken, and finishes first. */
static bool await_turn(struct thread *self, struct pending_load *load)
{
    enum claim result = claim(load);
    bool interrupted = false;
    if (result == TAKEN && !monitor_notify(self, load->loader->object, true))
        return false;
    while (result == TAKEN) {
        if (!monitor_wait(self, load->loader->object, 0)) {
            if (!exception_is(self, EXC_INTERRUPTED))
                return false;
            exception_take(self);
            interrupted = true;
        }
        result = claim(load);
    }
    if (interrupted)
        FIELD(bool, self->object, offsets.Thread_interrupted) = true;
    return result == CLAIMED || throw_circularity(self, load->name);
}

struct klass *load_in_turn(struct thread *self, struct loader *loader, const struct symbol *name,
                           struct klass *(*ask)(struct thread *, struct loader *, const struct symbol *))
{
    HANDLE_SCOPE(self);
    handle_t object = handle_new(self, loader->object);
    if (field_ref(*object, offsets.ClassLoader_parallelLockMap))
        return follow_definition(self, loader, name) ? ask(self, loader, name) : NULL;

    struct pending_load load = {.thread = self, .loader = loader, .name = name};
    struct klass *klass = NULL;
    monitor_enter(self, *object);
    if (follow_definition(self, loader, name) && await_turn(self, &load)) {
        klass = ask(self, loader, name);
        release(&load);
    }
    if ((load.awaited && !monitor_notify(self, *object, true)) || !monitor_exit(self, *object)) {
        throw_plain(self, EXC_ILLEGAL_MONITOR_STATE);
        return NULL;
    }
    return klass;
}
