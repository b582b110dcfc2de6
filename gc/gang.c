/* Termination: busy counts the workers that hold or are making tasks. A worker leaves only with its stack and its deque
 * empty, and none joins once the count is 0, so 0 means that the job is done. */
#include "gc/gang.h"

#include "gc/spaces.h"
#include "runtime/base/flags.h"
#include "runtime/base/futex.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

enum { SOLO_NANOS = 150000, SPIN_NANOS = 100000, KEPT_STACK_TASKS = 1 << 14, HELPER_STACK_BYTES = 512 << 10 };

bool gang_is_shared;

static struct {
    struct worker *workers;
    unsigned started; /* workers, with the first */
    unsigned limit;
    const struct job *job;
    int64_t start_nanos;
    _Alignas(CACHE_LINE_BYTES) unsigned busy;
    unsigned seeking; /* workers that are awake, or waking, and have no work */
    _Alignas(CACHE_LINE_BYTES) size_t next_part;
    size_t part_count;
} gang;

static pthread_mutex_t start_lock = PTHREAD_MUTEX_INITIALIZER;

struct worker *gang_worker(unsigned index)
{
    if (unlikely(!gang.workers)) {
        gang.limit = (unsigned)flags.ParallelGCThreads;
        gang.workers = table_map(gang.limit * sizeof *gang.workers);
        gang.started = 1;
        sem_init(&gang.workers->wake, 0, 0);
    }
    return &gang.workers[index];
}

unsigned gang_size(void) { return load_acquire(&gang.started); }

task_t *worker_grow_stack(struct worker *worker, task_t *top, size_t count)
{
    size_t depth = (size_t)(top - worker->bottom), capacity = (size_t)(worker->end - worker->base);
    if (depth)
        memmove(worker->base, worker->bottom, depth * sizeof(task_t));
    if (2 * (depth + count) > capacity) {
        capacity = MAX(2 * (depth + count), 2 * ARRAY_SLICE_LENGTH);
        worker->base = checked_realloc(worker->base, capacity * sizeof(task_t));
        worker->end = worker->base + capacity;
    }
    worker->bottom = worker->base;
    return worker->top = worker->base + depth;
}

static void trim_stack(struct worker *worker)
{
    if (worker->end - worker->base <= KEPT_STACK_TASKS)
        return;
    free(worker->base);
    worker->top = worker->bottom = worker->base = worker->end = NULL;
}

bool gang_keep_spinning(int64_t *deadline)
{
    for (int pause = 0; pause < 16; pause++)
        spin_pause();
    int64_t now = monotonic_nanos();
    if (!*deadline)
        *deadline = now + SPIN_NANOS;
    return now < *deadline;
}

static bool parts_remain(void) { return load_relaxed(&gang.next_part) < load_relaxed(&gang.part_count); }

static bool work_is_on_offer(void)
{
    for (unsigned index = gang_size(); index--;)
        if (!deque_looks_empty(&gang.workers[index].deque))
            return true;
    return parts_remain();
}

static bool wake(struct worker *worker)
{
    if (!__atomic_load_n(&worker->parked, __ATOMIC_SEQ_CST) || !compare_and_swap(&worker->parked, true, false))
        return false;
    __atomic_add_fetch(&gang.seeking, 1, __ATOMIC_RELAXED);
    sem_post(&worker->wake);
    return true;
}

/* Returns as one of the seeking. Worker 0 sleeps only while the job lasts. */
static void park(struct worker *worker)
{
    __atomic_store_n(&worker->parked, true, __ATOMIC_SEQ_CST);
    if (!worker->index && !__atomic_load_n(&gang.busy, __ATOMIC_SEQ_CST))
        wake(worker);
    while (sem_wait(&worker->wake))
        continue;
}

bool gc_thread_start(const char *name, void *(*body)(void *argument), void *argument)
{
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &blocked);
    pthread_attr_setstacksize(&attributes, HELPER_STACK_BYTES);
    pthread_t thread;
    bool started = !pthread_create(&thread, &attributes, body, argument);
    if (started)
        pthread_setname_np(thread, name);
    pthread_attr_destroy(&attributes);
    return started;
}

static void *run_helper(void *argument);

static void start_helper(void)
{
    if (pthread_mutex_trylock(&start_lock))
        return;
    unsigned index = gang.started;
    if (index < gang.limit) {
        struct worker *worker = &gang.workers[index];
        worker->index = index;
        sem_init(&worker->wake, 0, 0);
        worker->parked = true;
        AUTO_FREE char *name = checked_format("GC Thread#%u", index);
        if (gc_thread_start(name, run_helper, worker)) {
            store_release(&gang.started, index + 1);
            wake(worker);
        } else {
            store_relaxed(&gang.limit, index);
        }
    }
    pthread_mutex_unlock(&start_lock);
}

/* One at a time: each recruit that finds work recruits the next. */
static void recruit(void)
{
    if (load_relaxed(&gang.seeking) || load_relaxed(&gang.busy) >= load_relaxed(&gang.limit))
        return;
    unsigned started = gang_size();
    for (unsigned index = 0; index < started; index++)
        if (wake(&gang.workers[index]))
            return;
    if (started < load_relaxed(&gang.limit))
        start_helper();
}

static bool worth_sharing(void)
{
    if (!gang_is_shared && gang.limit > 1 && monotonic_nanos() - gang.start_nanos > SOLO_NANOS)
        store_release(&gang_is_shared, true);
    return gang_is_shared;
}

void gang_share(struct worker *worker)
{
    if (!worth_sharing())
        return;
    if (deque_looks_empty(&worker->deque))
        for (ptrdiff_t spare = (worker->top - worker->bottom) / 2; spare && deque_push(&worker->deque, *worker->bottom);
             spare--)
            worker->bottom++;
    if (!deque_looks_empty(&worker->deque) || parts_remain())
        recruit();
}

static bool steal(struct worker *thief, task_t *task)
{
    unsigned started = gang_size();
    for (unsigned step = 1; step < started; step++)
        if (deque_steal(&gang.workers[(thief->index + step) % started].deque, task))
            return true;
    return false;
}

static bool run_next_part(struct worker *worker)
{
    if (!parts_remain())
        return false;
    size_t part = __atomic_fetch_add(&gang.next_part, 1, __ATOMIC_RELAXED);
    if (part >= gang.part_count)
        return false;
    if (worth_sharing() && parts_remain())
        recruit();
    gang.job->run_part(worker, part);
    return true;
}

void gang_drain(struct worker *worker)
{
    if (worker->top != worker->bottom)
        gang.job->drain(worker);
    worker->top = worker->bottom = worker->base;
}

static void work(struct worker *worker)
{
    for (;;) {
        gang_drain(worker);
        task_t task = 0;
        if (!deque_pop(&worker->deque, &task)) {
            if (run_next_part(worker))
                continue;
            if (!steal(worker, &task))
                return;
        }
        worker->top = worker_reserve(worker, worker->top, 1);
        *worker->top++ = task;
    }
}

static void leave(void)
{
    if (!__atomic_sub_fetch(&gang.busy, 1, __ATOMIC_SEQ_CST))
        wake(gang.workers);
}

/* The caller is one of the seeking, and no longer is afterwards. */
static bool seek_and_join(void)
{
    bool joined = false;
    int64_t deadline = 0;
    for (unsigned busy; !joined && (busy = load_acquire(&gang.busy));)
        if (load_relaxed(&gang_is_shared) && work_is_on_offer())
            joined = compare_and_swap(&gang.busy, busy, busy + 1);
        else if (!gang_keep_spinning(&deadline))
            break;
    __atomic_sub_fetch(&gang.seeking, 1, __ATOMIC_RELAXED);
    return joined;
}

static void help(struct worker *worker)
{
    while (seek_and_join()) {
        /* A slow worker may have joined a later job than the one that it saw shared. */
        if (load_acquire(&gang_is_shared))
            work(worker);
        __atomic_add_fetch(&gang.seeking, 1, __ATOMIC_RELAXED);
        leave();
    }
}

static void *run_helper(void *argument)
{
    struct worker *worker = argument;
    while (sem_wait(&worker->wake))
        continue;
    for (;;) {
        help(worker);
        park(worker);
    }
    return NULL;
}

void gang_run(const struct job *job)
{
    struct worker *first = gang_worker(0);
    gang.job = job;
    gang.start_nanos = monotonic_nanos();
    store_relaxed(&gang_is_shared, false);
    store_relaxed(&gang.next_part, 0);
    store_relaxed(&gang.part_count, job->part_count);
    store_release(&gang.busy, 1);

    work(first);
    __atomic_add_fetch(&gang.seeking, 1, __ATOMIC_RELAXED);
    leave();
    for (help(first); load_acquire(&gang.busy); help(first))
        park(first);

    for (unsigned index = 0; index < gang.started; index++)
        trim_stack(&gang.workers[index]);
}
