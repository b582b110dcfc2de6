/* gc/deque.h: Chase and Lev's work-stealing deque, of fixed size. A zeroed one is empty.
 * Its owner pushes and pops at one end; any thread steals from the other. */
#pragma once

#include "runtime/base/base.h"

typedef uint64_t task_t;

enum { DEQUE_CAPACITY = 128 };

struct deque {
    _Alignas(64) int64_t oldest;
    int64_t next;
    task_t tasks[DEQUE_CAPACITY];
};

static inline bool deque_looks_empty(const struct deque *deque)
{
    return load_relaxed(&deque->oldest) >= load_relaxed(&deque->next);
}

/* False if it is full. */
static inline bool deque_push(struct deque *deque, task_t task)
{
    int64_t next = deque->next;
    if (next - load_acquire(&deque->oldest) >= DEQUE_CAPACITY)
        return false;
    store_relaxed(&deque->tasks[next % DEQUE_CAPACITY], task);
    store_release(&deque->next, next + 1);
    return true;
}

/* False only if it is empty. */
static inline bool deque_pop(struct deque *deque, task_t *task)
{
    if (deque_looks_empty(deque))
        return false;
    int64_t last = deque->next - 1;
    __atomic_store_n(&deque->next, last, __ATOMIC_SEQ_CST);
    int64_t oldest = __atomic_load_n(&deque->oldest, __ATOMIC_SEQ_CST);
    *task = deque->tasks[last % DEQUE_CAPACITY];
    if (oldest < last)
        return true;
    bool won = oldest == last && compare_and_swap(&deque->oldest, oldest, oldest + 1);
    store_release(&deque->next, last + 1);
    return won;
}

/* False if it is empty, or if another thread took the task first. */
static inline bool deque_steal(struct deque *deque, task_t *task)
{
    int64_t oldest = __atomic_load_n(&deque->oldest, __ATOMIC_SEQ_CST);
    if (oldest >= __atomic_load_n(&deque->next, __ATOMIC_SEQ_CST))
        return false;
    *task = load_relaxed(&deque->tasks[oldest % DEQUE_CAPACITY]);
    return compare_and_swap(&deque->oldest, oldest, oldest + 1);
}
