/* gc/gang.h: the threads that collect. Private to gc.
 *
 * The thread that stopped the world starts each job alone. Only when the job has lasted long enough to be worth sharing
 * does it wake helpers, or start them; they join and leave as there is work, and the job never waits for one to come.
 *
 * A job is a number of parts, claimed in order, and the tasks that those give rise to. A worker keeps its tasks on a
 * private stack, and now and then moves the oldest to a deque from which others steal. */
#pragma once

#include "gc/deque.h"
#include "runtime/model/object.h"

#include <semaphore.h>

struct worker {
    task_t *top, *bottom; /* the private stack holds [bottom, top) */
    task_t *base, *end;   /* its memory */
    unsigned index;       /* below ParallelGCThreads; 0 is the thread that stopped the world */
    uint32_t parked;
    sem_t wake;
    struct deque deque;
};

struct job {
    size_t part_count;
    void (*run_part)(struct worker *worker, size_t part);
    /* Empties the private stack, calling gang_share() after every TASKS_PER_SHARE. NULL if the parts make no tasks. */
    void (*drain)(struct worker *worker);
};

enum { TASKS_PER_SHARE = 256, MAX_GC_THREADS = 256 };

/* Returns when nothing is left. */
void gang_run(const struct job *job);

struct worker *gang_worker(unsigned index);
/* Those that have been started. */
unsigned gang_size(void);

/* While false, the caller is the only worker. It changes only in gang_share(), and between parts. */
extern bool gang_is_shared;

void gang_share(struct worker *worker);

/* Runs the tasks on the worker's private stack. A long part may do that as it goes. */
void gang_drain(struct worker *worker);

/* A thread that never ends, takes no signals and is not in the list of threads. False if the system refuses. */
bool gc_thread_start(const char *name, void *(*body)(void *argument), void *argument);

/* For a wait that is usually brief: pauses, and says whether to look again rather than sleep. *deadline starts at 0. */
bool gang_keep_spinning(int64_t *deadline);

/* Makes room for count more tasks above top, which is the stack's real top, and returns where that now is. */
task_t *worker_grow_stack(struct worker *worker, task_t *top, size_t count);

static inline task_t *worker_reserve(struct worker *worker, task_t *top, size_t count)
{
    return likely((size_t)(worker->end - top) >= count) ? top : worker_grow_stack(worker, top, count);
}

/* An odd task is the rest of a long array of references, from an index on. Even ones mean what the job likes. */
enum { ARRAY_SLICE_LENGTH = 512 };

static inline task_t slice_task(ref_t array, uint32_t index) { return (task_t)array << 32 | index << 1 | 1; }
static inline bool task_is_slice(task_t task) { return task & 1; }
static inline ref_t slice_array(task_t task) { return (ref_t)(task >> 32); }

/* Gives the slots of this slice, and pushes the next so that another worker can take it meanwhile. */
static inline ref_t *slice_open(struct worker *worker, task_t **top, task_t task, size_t *count)
{
    uint32_t index = (uint32_t)task >> 1;
    *count = (size_t)array_length(slice_array(task)) - index;
    if (*count > ARRAY_SLICE_LENGTH) {
        *count = ARRAY_SLICE_LENGTH;
        *top = worker_reserve(worker, *top, 1);
        *(*top)++ = slice_task(slice_array(task), index + ARRAY_SLICE_LENGTH);
    }
    return ARRAY_DATA(ref_t, slice_array(task)) + index;
}
