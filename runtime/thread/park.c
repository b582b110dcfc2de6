#include "runtime/thread/park.h"

#include "runtime/link/throw.h"
#include "runtime/model/safepoint.h"
#include "runtime/thread/event.h"
#include "runtime/thread/status.h"

#include <sched.h>

bool thread_is_interrupted(const struct thread *thread)
{
    return thread->object && load_acquire(&FIELD(bool, thread->object, offsets.Thread_interrupted));
}

bool thread_take_interrupt(struct thread *self)
{
    return thread_is_interrupted(self) &&
           __atomic_exchange_n(&FIELD(bool, self->object, offsets.Thread_interrupted), false, __ATOMIC_SEQ_CST);
}

void thread_wake_for_interrupt(struct thread *thread)
{
    event_signal(&thread->blocking.wakeup);
    event_signal(&thread->blocking.permit);
}

void thread_park(struct thread *self, struct deadline deadline)
{
    uint32_t *permit = &self->blocking.permit;
    if (event_take(permit) || thread_is_interrupted(self) || deadline.nanos <= 0)
        return;
    thread_set_status(self, deadline_is_set(deadline) ? STATUS_PARKED_TIMED : STATUS_PARKED);
    event_spin(self, permit, deadline);
    event_await(self, permit, deadline);
    thread_set_status(self, STATUS_RUNNABLE);
}

void thread_unpark(struct thread *thread) { event_signal(&thread->blocking.permit); }

bool thread_sleep(struct thread *self, int64_t millis)
{
    if (!thread_is_interrupted(self)) {
        thread_set_status(self, STATUS_SLEEPING);
        if (millis == 0) {
            thread_enter_safe(self);
            sched_yield();
            thread_leave_safe(self);
        } else {
            struct deadline deadline = deadline_in(millis, NANOS_PER_MILLI);
            while (event_await(self, &self->blocking.wakeup, deadline) && !thread_is_interrupted(self)) {
            }
        }
        thread_set_status(self, STATUS_RUNNABLE);
    }
    return !thread_take_interrupt(self) || throw_new(self, EXC_INTERRUPTED, "sleep interrupted");
}
