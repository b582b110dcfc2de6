/* runtime/thread/monitor.h: Java's monitors.
 * A held lock is LOCK_HELD in the header plus an entry on the owner's lock stack. Threads that sleep on it are queued
 * in a side table, and LOCK_INFLATED in place of LOCK_HELD tells the owner to wake one as it leaves, so a monitor
 * deflates at every exit and costs no memory. A monitor that only one thread uses is cheaper still: see
 * reservation.h. Compiled code calls the two fast paths as leaves. */
#pragma once

#include "runtime/model/klass.h"
#include "runtime/thread/reservation.h"

/* It searches from both ends, since a thread that holds many monitors mostly asks about the newest or the oldest. */
static inline bool lock_stack_has(const struct thread *thread, ref_t object)
{
    for (const struct lock_entry *old = thread->lock_base, *recent = thread->lock_top - 1; old <= recent;
         old++, recent--)
        if (recent->object == object || old->object == object)
            return true;
    return false;
}

/* Bytecode may have left some of them, against the rules. */
static inline uint32_t lock_stack_jni_count(const struct thread *thread)
{
    uint32_t count = (uint32_t)(thread->lock_top - thread->lock_base);
    return thread->jni_lock_count < count ? thread->jni_lock_count : count;
}

/* In one store: compiled code loads the entry whole, and would wait for two halves to reach the cache. */
static inline void lock_stack_push(struct thread *self, ref_t object, bool frees)
{
    static_assert(offsetof(struct lock_entry, frees) == sizeof object, "the second half");
    store_relaxed((uint64_t *)self->lock_top++, (uint64_t)frees << 32 | object);
}

static inline void lock_stack_check_room(const struct thread *self)
{
    if (unlikely(self->lock_top == self->lock_end))
        fatal("a thread holds too many monitors");
}

static inline bool monitor_take_free(struct thread *self, ref_t object, uint32_t state, bool *reserved)
{
    bool may_reserve = !(state >> HASH_SHIFT) && !load_relaxed(&object_class(object)->shares_monitors);
    if (may_reserve && !self->reservation && ++self->unreserved_locks >= LOCKS_BEFORE_RESERVING)
        return false;
    *reserved = may_reserve && self->reservation;
    uint32_t bits = *reserved ? self->reservation & ~(uint32_t)AGE_MASK : LOCK_HELD;
    return compare_and_swap(&object_header(object)->state, state, state | bits);
}

/* False leaves it to monitor_enter(). Never blocks or collects. */
static inline bool monitor_try_enter(struct thread *self, ref_t object)
{
    if (unlikely(self->lock_top == self->lock_end))
        return false;
    uint32_t state = load_relaxed(&object_header(object)->state);
    bool keeps_header = true;
    if ((state | AGE_MASK) != self->reservation &&
        (state & LOCK_MASK ? !lock_stack_has(self, object) : !monitor_take_free(self, object, state, &keeps_header)))
        return false;
    lock_stack_push(self, object, !keeps_header);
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
    if (top->frees && !compare_and_swap(state, unlocked | LOCK_HELD, unlocked))
        return false;
    self->lock_top = top;
    return true;
}

/* May block and collect; never throws. */
void monitor_enter(struct thread *self, ref_t object);
/* For one that this thread has seen to be reserved by it, and has not polled since. Never blocks or collects. */
static inline void monitor_enter_reserved(struct thread *self, ref_t object)
{
    lock_stack_check_room(self);
    lock_stack_push(self, object, false);
}
/* False, with nothing thrown, if this thread does not hold the monitor. Never collects. */
MUST_CHECK bool monitor_exit(struct thread *self, ref_t object);
/* For native code, which may not hold it. May collect; false means that an exception is pending. */
bool monitor_exit_native(struct thread *self, ref_t object);
/* The same two for JNI, whose monitors belong to no frame, and so go below those that do. */
void monitor_enter_jni(struct thread *self, ref_t object);
bool monitor_exit_jni(struct thread *self, ref_t object);
bool monitor_is_held(const struct thread *thread, ref_t object);

/* The thread that holds it, or NULL. The list of threads is locked; the answer may be stale unless they are stopped. */
struct thread *monitor_owner(ref_t object);

/* Object.wait, with 0 for no timeout, and Object.notify. They may collect; false means that an exception is pending. */
MUST_CHECK bool monitor_wait(struct thread *self, ref_t object, int64_t millis);
MUST_CHECK bool monitor_notify(struct thread *self, ref_t object, bool all);
