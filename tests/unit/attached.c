#include "tests/unit/attached.h"

#include "gc/heap.h"
#include "runtime/model/safepoint.h"

struct thread *attach(void)
{
    struct thread *self = thread_new(MB);
    threads_lock(NULL);
    threads_add_locked(self);
    threads_unlock();
    thread_leave_safe(self);
    return self;
}

void detach(struct thread *self)
{
    threads_lock(self);
    heap_thread_exit(self);
    threads_remove_locked(self);
    threads_unlock();
    thread_free(self);
}
