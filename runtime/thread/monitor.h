/* runtime/thread/monitor.h: Java's monitors.
 * A held lock is LOCK_HELD in the header plus an entry on the owner's lock stack. Threads that sleep on it are queued
 * in a side table, and LOCK_INFLATED in place of LOCK_HELD tells the owner to wake one as it leaves, so a monitor
 * deflates at every exit and costs no memory. Compiled code calls the two fast paths as leaves. */
#pragma once

#include "runtime/model/handle.h"

/* The newest entry for the object on the thread's lock stack, or NULL. */
static inline struct lock_entry *lock_stack_find(const struct thread *thread, ref_t object)
{
    for (struct lock_entry *entry = thread->lock_top; entry-- > thread->lock_base;)
        if (entry->object == object)
            return entry;
    return NULL;
}

/* Fails only if another thread holds the monitor or is changing the header. Never blocks or collects. */
static inline bool monitor_try_enter(struct thread *self, ref_t object)
{
    struct lock_entry *top = self->lock_top;
    if (unlikely(top == self->lock_end))
        return false;
    uint32_t *word = &object_header(object)->state;
    uint32_t state = load_relaxed(word);
    bool recursive = state & LOCK_MASK;
    if (recursive ? !lock_stack_find(self, object) : !compare_and_swap(word, state, state | LOCK_HELD))
        return false;
    *top = (struct lock_entry){object, recursive};
    self->lock_top = top + 1;
    return true;
}

/* Never blocks or collects. */
static inline bool monitor_try_exit(struct thread *self, ref_t object)
{
    /* An empty stack has a zeroed entry below it. */
    struct lock_entry *top = self->lock_top - 1;
    if (unlikely(top->object != object))
        return false;
    uint32_t *state = &object_header(object)->state;
    uint32_t unlocked = load_relaxed(state) & ~(uint32_t)LOCK_MASK;
    if (!top->recursive && !compare_and_swap(state, unlocked | LOCK_HELD, unlocked))
        return false;
    self->lock_top = top;
    return true;
}

/* May block and collect; never throws. */
void monitor_enter(struct thread *self, ref_t object);
/* False, with nothing thrown, if this thread does not hold the monitor. Never collects. */
MUST_CHECK bool monitor_exit(struct thread *self, ref_t object);
bool monitor_is_held(const struct thread *thread, ref_t object);

/* The thread that holds it, or NULL. Only while the world is stopped. */
struct thread *monitor_owner(ref_t object);

/* Object.wait, with 0 for no timeout, and Object.notify. They may collect; false means that an exception is pending. */
MUST_CHECK bool monitor_wait(struct thread *self, ref_t object, int64_t millis);
MUST_CHECK bool monitor_notify(struct thread *self, ref_t object, bool all);
