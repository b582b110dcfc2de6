#include "runtime/thread/status.h"

enum { STATUS_BIT_WAITING = 0x80 };

bool contention_is_monitored;

static struct delay_record *record_for(struct thread *thread, enum thread_status status)
{
    if (status == STATUS_BLOCKED)
        return &thread->blocking.blocked;
    return status & STATUS_BIT_WAITING ? &thread->blocking.waited : NULL;
}

int64_t delay_total_nanos(const struct delay_record *record)
{
    int64_t since_nanos = load_relaxed(&record->since_nanos);
    return record->nanos + (since_nanos ? monotonic_nanos() - since_nanos : 0);
}

void thread_set_status(struct thread *thread, enum thread_status status)
{
    if (!thread->object || thread_status(thread) == status)
        return;
    struct delay_record *ending = record_for(thread, thread_status(thread)), *starting = record_for(thread, status);
    if (ending) {
        ending->nanos = delay_total_nanos(ending);
        ending->since_nanos = 0;
    }
    if (starting) {
        starting->count++;
        starting->since_nanos = contention_is_monitored ? monotonic_nanos() : 0;
    }
    store_release(&FIELD(int32_t, thread->object, offsets.Thread_threadStatus), (int32_t)status);
}
