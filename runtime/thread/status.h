/* runtime/thread/status.h: what a thread is doing, as Thread.getState() and the management beans report it. */
#pragma once

#include "runtime/model/thread.h"
#include "runtime/model/well_known.h"

/* The values of Thread.threadStatus, which are JVMTI's. */
enum thread_status {
    STATUS_NEW = 0,
    STATUS_TERMINATED = 0x2,
    STATUS_RUNNABLE = 0x5,
    STATUS_SLEEPING = 0xE1,
    STATUS_WAITING = 0x191,
    STATUS_WAITING_TIMED = 0x1A1,
    STATUS_PARKED = 0x291,
    STATUS_PARKED_TIMED = 0x2A1,
    STATUS_BLOCKED = 0x401,
};

/* The thread of a java.lang.Thread, or NULL unless it is alive. It may end at any time unless the list is locked. */
static inline struct thread *thread_of(ref_t object)
{
    return load_acquire(&FIELD(struct thread *, object, offsets.Thread_eetop));
}

/* Whether Java sees the thread as alive. */
static inline bool thread_is_visible(const struct thread *thread)
{
    return thread->object && thread_of(thread->object);
}

static inline enum thread_status thread_status(const struct thread *thread)
{
    return thread->object ? FIELD(int32_t, thread->object, offsets.Thread_threadStatus) : STATUS_RUNNABLE;
}

/* Also counts the delay that starts or ends. The caller is THREAD_RUNNING, and is the thread or has it queued. */
void thread_set_status(struct thread *thread, enum thread_status status);

/* Whether delays are timed as well as counted. */
extern bool contention_is_monitored;

/* With the delay that is going on. */
int64_t delay_total_nanos(const struct delay_record *record);
