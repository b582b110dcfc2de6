#include "runtime/thread/attention.h"

#include "runtime/base/futex.h"
#include "runtime/link/throw.h"
#include "runtime/model/frame.h"
#include "runtime/model/safepoint.h"
#include "runtime/thread/mapping_fault.h"
#include "runtime/thread/park.h"
#include "runtime/thread/status.h"

/* How far past its limits a thread may go under a @ReservedStackAccess method, and how far up that is looked for. */
#define RESERVED_STACK_BYTES (16 * KB)
enum { RESERVED_STACK_DEPTH = 32 };

enum { SUSPENSION_RECHECK_NANOS = 100 * 1000 };

bool thread_attend(struct thread *self)
{
    safepoint_poll(self);
    if (load_acquire(&self->poll) & ATTENTION_MAPPING_FAULT)
        return mapping_fault_throw(self);
    if (!(load_acquire(&self->poll) & ATTENTION_STOP))
        return true;
    thread_clear_attention(self, ATTENTION_STOP);
    ref_t exception = __atomic_exchange_n(&self->stop_exception, 0, __ATOMIC_SEQ_CST);
    if (exception)
        self->exception = exception;
    return !exception;
}

static bool stacks_fit(const struct thread *self, const union value *frame_end, size_t extra_bytes)
{
    return (uintptr_t)__builtin_frame_address(0) + extra_bytes > self->true_stack_limit &&
           (uintptr_t)frame_end < self->true_interp_limit + extra_bytes;
}

/* The JDK's locks would be left broken by an overflow half way through such a method. */
static bool may_use_reserved_stack(const struct thread *self)
{
    struct stack_walk walk = stack_walk_start(self);
    for (unsigned depth = 0; depth < RESERVED_STACK_DEPTH && stack_walk_next(&walk); depth++)
        if (walk.at.method->traits & METHOD_RESERVED_STACK)
            return true;
    return false;
}

bool thread_check_stack(struct thread *self, const union value *frame_end)
{
    if (!thread_attend(self))
        return false;
    thread_restore_limits(self);
    return stacks_fit(self, frame_end, 0) ||
           (stacks_fit(self, frame_end, RESERVED_STACK_BYTES) && may_use_reserved_stack(self)) ||
           throw_stack_overflow(self);
}

/* A thread that uses a mutex goes on to its next poll, which may be in Java code. */
static bool may_run_on(struct thread *self, handle_t object)
{
    world_stop(self);
    const struct thread *thread = thread_of(*object);
    bool runs_on = thread && thread != self && thread_is_suspended(thread) && thread_uses_mutex(thread);
    world_resume(self);
    return runs_on;
}

void thread_suspend(struct thread *self, handle_t object)
{
    threads_lock(self);
    struct thread *thread = thread_of(*object);
    if (thread)
        thread_request_attention(thread, ATTENTION_SUSPEND);
    threads_unlock();
    while (may_run_on(self, object)) {
        thread_enter_safe(self);
        nanosleep(&(struct timespec){.tv_nsec = SUSPENSION_RECHECK_NANOS}, NULL);
        thread_leave_safe(self);
    }
}

void thread_resume(struct thread *self, handle_t object)
{
    threads_lock(self);
    struct thread *thread = thread_of(*object);
    if (thread) {
        thread_clear_attention(thread, ATTENTION_SUSPEND);
        futex_wake_all(&thread->poll);
    }
    threads_unlock();
}

void thread_stop(struct thread *self, handle_t object, handle_t exception)
{
    threads_lock(self);
    struct thread *thread = thread_of(*object);
    if (thread == self) {
        self->exception = *exception;
    } else if (thread) {
        store_release(&thread->stop_exception, *exception);
        thread_request_attention(thread, ATTENTION_STOP);
        store_release(&FIELD(bool, *object, offsets.Thread_interrupted), true);
        thread_wake_for_interrupt(thread);
        handshake_all(self);
    } else {
        FIELD(bool, *object, offsets.Thread_stillborn) = true;
    }
    threads_unlock();
}
