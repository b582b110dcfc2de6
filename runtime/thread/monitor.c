/* 1. While any thread is in an object's entry queue, either the header says LOCK_INFLATED, or a thread that was woken
 *    with WOKEN_BEFORE_OTHERS has yet to take the monitor or to queue again, and will say so when it does.
 * 2. Queues and LOCK_INFLATED change under the bucket's mutex, which is never held across a poll.
 * 3. A queued thread's blocking.monitor is a root, and buckets go by identity hash, so objects may move.
 * 4. A monitor that has a queued thread has a hash and is not reserved. */
#include "runtime/thread/monitor.h"

#include "runtime/link/allocate.h"
#include "runtime/link/throw.h"
#include "runtime/model/safepoint.h"
#include "runtime/thread/event.h"
#include "runtime/thread/park.h"
#include "runtime/thread/patience.h"
#include "runtime/thread/status.h"

/* The values of blocking.queue. */
enum { WOKEN_LAST, WOKEN_BEFORE_OTHERS, QUEUED_TO_ENTER, QUEUED_TO_WAIT };

enum { BUCKET_COUNT = 256 };

static __thread int64_t last_collision_nanos __attribute__((tls_model("initial-exec")));

struct queue {
    struct thread *first, *last;
};

static struct bucket {
    pthread_mutex_t mutex;
    struct queue entering, waiting;
} buckets[BUCKET_COUNT];

static struct bucket *bucket_for(struct thread *self, ref_t object)
{
    return &buckets[(uint32_t)object_identity_hash(self, object) % BUCKET_COUNT];
}

static struct bucket *lock_bucket(struct thread *self, ref_t object)
{
    struct bucket *bucket = bucket_for(self, object);
    pthread_mutex_lock(&bucket->mutex);
    return bucket;
}

static void enqueue(struct queue *queue, struct thread *thread, uint32_t state)
{
    thread->blocking.next_queued = NULL;
    thread->blocking.previous_queued = queue->last;
    store_relaxed(queue->last ? &queue->last->blocking.next_queued : &queue->first, thread);
    queue->last = thread;
    store_release(&thread->blocking.queue, state);
}

static void dequeue(struct queue *queue, const struct thread *thread)
{
    struct thread *next = thread->blocking.next_queued, *previous = thread->blocking.previous_queued;
    store_relaxed(previous ? &previous->blocking.next_queued : &queue->first, next);
    *(next ? &next->blocking.previous_queued : &queue->last) = previous;
}

static struct thread *find_queued(struct thread *from, ref_t object)
{
    while (from && from->blocking.monitor != object)
        from = from->blocking.next_queued;
    return from;
}

static uint32_t lock_bits(ref_t object) { return load_relaxed(&object_header(object)->state) & LOCK_MASK; }

/* Fails only if the lock bits are not as expected: another thread may be setting the hash. */
static bool change_lock_bits(ref_t object, uint32_t from, uint32_t to)
{
    uint32_t *word = &object_header(object)->state;
    for (uint32_t state = load_relaxed(word); (state & LOCK_MASK) == from; state = load_relaxed(word))
        if (compare_and_swap(word, state, state ^ from ^ to))
            return true;
    return false;
}

/* The newest, or NULL. */
static struct lock_entry *find_entry(const struct thread *thread, ref_t object)
{
    for (struct lock_entry *entry = thread->lock_top; entry-- > thread->lock_base;)
        if (entry->object == object)
            return entry;
    return NULL;
}

static bool has_entry(const struct thread *thread, ref_t object)
{
    return lock_bits(object) != LOCK_FREE && lock_stack_has(thread, object);
}

static void release(struct thread *self, ref_t object)
{
    if (change_lock_bits(object, LOCK_HELD, LOCK_FREE))
        return;
    struct bucket *bucket = lock_bucket(self, object);
    change_lock_bits(object, LOCK_INFLATED, LOCK_FREE);
    struct thread *heir = find_queued(bucket->entering.first, object);
    if (heir) {
        bool others = find_queued(heir->blocking.next_queued, object);
        dequeue(&bucket->entering, heir);
        store_release(&heir->blocking.queue, others ? WOKEN_BEFORE_OTHERS : WOKEN_LAST);
    }
    pthread_mutex_unlock(&bucket->mutex);
    if (heir)
        event_signal(&heir->blocking.wakeup);
}

static bool take_by_spinning(ref_t object, uint32_t held_bits)
{
    if (change_lock_bits(object, LOCK_FREE, held_bits))
        return true;
    bool taken = false;
    unsigned backoff = first_backoff_turns(monotonic_nanos() - last_collision_nanos);
    for (; spinning_pays && !taken && backoff <= LAST_BACKOFF_TURNS; backoff *= 2) {
        for (unsigned turn = 0; turn < backoff; turn++)
            spin_pause();
        taken = change_lock_bits(object, LOCK_FREE, held_bits);
    }
    last_collision_nanos = monotonic_nanos();
    return taken;
}

/* Does nothing if the monitor has become free. */
static void queue_to_enter(struct thread *self)
{
    ref_t object = self->blocking.monitor;
    struct bucket *bucket = lock_bucket(self, object);
    if (change_lock_bits(object, LOCK_HELD, LOCK_INFLATED) || lock_bits(object) == LOCK_INFLATED)
        enqueue(&bucket->entering, self, QUEUED_TO_ENTER);
    pthread_mutex_unlock(&bucket->mutex);
}

/* Takes blocking.monitor, for which the thread may be queued already. */
static void acquire(struct thread *self)
{
    struct thread_blocking *blocking = &self->blocking;
    for (;;) {
        while (load_acquire(&blocking->queue) == QUEUED_TO_ENTER)
            event_await(self, &blocking->wakeup, NO_DEADLINE);
        if (!take_by_spinning(blocking->monitor, blocking->queue == WOKEN_BEFORE_OTHERS ? LOCK_INFLATED : LOCK_HELD)) {
            thread_set_status(self, STATUS_BLOCKED);
            queue_to_enter(self);
        } else if (thread_is_suspended(self)) {
            release(self, blocking->monitor);
            thread_await_resumption(self);
        } else {
            break;
        }
    }
    blocking->queue = WOKEN_LAST;
    blocking->monitor = 0;
    thread_set_status(self, STATUS_RUNNABLE);
}

/* If another thread has the monitor, this makes sure that it is never reserved again, by giving it a hash. */
static bool take_unreserved(struct thread *self, handle_t object)
{
    reservation_cancel(self, object);
    if (change_lock_bits(*object, LOCK_FREE, LOCK_HELD))
        return true;
    if (!load_relaxed(&object_class(*object)->shares_monitors))
        store_relaxed(&object_class(*object)->shares_monitors, true);
    object_identity_hash(self, *object);
    reservation_cancel(self, object);
    return false;
}

void monitor_enter(struct thread *self, ref_t object)
{
    if (monitor_try_enter(self, object))
        return;
    lock_stack_check_room(self);
    HANDLE_SCOPE(self);
    handle_t handle = handle_new(self, object);
    reservation_grant_if_due(self);
    if (!take_unreserved(self, handle)) {
        self->blocking.monitor = *handle;
        acquire(self);
    }
    lock_stack_push(self, *handle, true);
}

bool monitor_exit(struct thread *self, ref_t object)
{
    struct lock_entry *entry = find_entry(self, object);
    if (!entry)
        return false;
    if (entry->frees)
        release(self, object);
    for (self->lock_top--; entry < self->lock_top; entry++)
        entry[0] = entry[1];
    return true;
}

bool monitor_is_held(const struct thread *thread, ref_t object)
{
    return thread->blocking.monitor != object && has_entry(thread, object);
}

struct thread *monitor_owner(ref_t object)
{
    struct thread *thread = lock_bits(object) == LOCK_FREE ? NULL : threads_first();
    while (thread && !monitor_is_held(thread, object))
        thread = thread->next;
    return thread;
}

static bool check_owner(struct thread *self, ref_t object)
{
    return has_entry(self, object) || throw_new(self, EXC_ILLEGAL_MONITOR_STATE, "current thread is not owner");
}

bool monitor_exit_native(struct thread *self, ref_t object)
{
    return check_owner(self, object) && monitor_exit(self, object);
}

static struct lock_entry *oldest_entry(const struct thread *self, ref_t object)
{
    struct lock_entry *entry = self->lock_base;
    while (entry->object != object)
        entry++;
    return entry;
}

static void move_entry(const struct thread *self, struct lock_entry *from, struct lock_entry *to)
{
    ref_t object = from->object;
    struct lock_entry *oldest = oldest_entry(self, object);
    uint32_t frees = oldest->frees;
    oldest->frees = false;
    for (int step = from < to ? 1 : -1; from != to; from += step)
        from[0] = from[step];
    *to = (struct lock_entry){object, false};
    oldest_entry(self, object)->frees = frees;
}

void monitor_enter_jni(struct thread *self, ref_t object)
{
    self->jni_lock_count = lock_stack_jni_count(self);
    monitor_enter(self, object);
    move_entry(self, self->lock_top - 1, self->lock_base + self->jni_lock_count++);
}

bool monitor_exit_jni(struct thread *self, ref_t object)
{
    if (!check_owner(self, object))
        return false;
    struct lock_entry *entry = oldest_entry(self, object);
    self->jni_lock_count -= entry < self->lock_base + self->jni_lock_count;
    move_entry(self, entry, self->lock_top - 1);
    return monitor_exit(self, object);
}

/* False if the thread was notified first. */
static bool stop_waiting(struct thread *self)
{
    if (load_acquire(&self->blocking.queue) != QUEUED_TO_WAIT)
        return false;
    struct bucket *bucket = lock_bucket(self, self->blocking.monitor);
    bool waiting = self->blocking.queue == QUEUED_TO_WAIT;
    if (waiting) {
        dequeue(&bucket->waiting, self);
        self->blocking.queue = WOKEN_LAST;
    }
    pthread_mutex_unlock(&bucket->mutex);
    return waiting;
}

bool monitor_wait(struct thread *self, ref_t object, int64_t millis)
{
    if (!check_owner(self, object))
        return false;
    if (thread_take_interrupt(self))
        return throw_plain(self, EXC_INTERRUPTED);
    reservation_cancel(self, &object); /* it does not collect, since this thread holds the monitor */

    struct thread_blocking *blocking = &self->blocking;
    struct deadline deadline = millis ? deadline_in(millis, NANOS_PER_MILLI) : NO_DEADLINE;
    thread_set_status(self, millis ? STATUS_WAITING_TIMED : STATUS_WAITING);
    blocking->monitor = object;
    struct bucket *bucket = lock_bucket(self, object);
    enqueue(&bucket->waiting, self, QUEUED_TO_WAIT);
    pthread_mutex_unlock(&bucket->mutex);
    release(self, object);

    event_spin(self, &blocking->wakeup, deadline);
    while (load_acquire(&blocking->queue) == QUEUED_TO_WAIT && !thread_is_interrupted(self) &&
           event_await(self, &blocking->wakeup, deadline)) {
    }
    bool notified = !stop_waiting(self);
    acquire(self);
    /* A thread that was both notified and interrupted returns normally, so that the notification is not lost. */
    return notified || !thread_take_interrupt(self) || throw_plain(self, EXC_INTERRUPTED);
}

/* A notified thread moves to the entry queue without waking, since the monitor is still held. */
bool monitor_notify(struct thread *self, ref_t object, bool all)
{
    if (!check_owner(self, object))
        return false;
    /* Threads start to wait only while they hold the monitor, and give it a hash as they do. */
    if (!state_hash(load_relaxed(&object_header(object)->state)) ||
        !load_relaxed(&bucket_for(self, object)->waiting.first))
        return true;

    struct bucket *bucket = lock_bucket(self, object);
    for (struct thread *waiter = find_queued(bucket->waiting.first, object), *next; waiter; waiter = next) {
        next = all ? find_queued(waiter->blocking.next_queued, object) : NULL;
        dequeue(&bucket->waiting, waiter);
        thread_set_status(waiter, STATUS_BLOCKED);
        enqueue(&bucket->entering, waiter, QUEUED_TO_ENTER);
        change_lock_bits(object, LOCK_HELD, LOCK_INFLATED);
    }
    pthread_mutex_unlock(&bucket->mutex);
    return true;
}
