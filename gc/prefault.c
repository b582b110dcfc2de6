#include "gc/prefault.h"

#include "gc/gang.h"
#include "runtime/base/flags.h"

#include <sys/mman.h>

enum { LEAST_PREFAULT_BYTES = 2 * HUGE_PAGE_BYTES };

static sem_t requested;

/* One page at a time, so that a space that shrinks meanwhile is left alone. False if there was none to do. */
static bool prefault_next_page(struct space *space)
{
    uintptr_t seen = load_relaxed(&space->prefault_next);
    uintptr_t page = MAX(seen, align_up(AO_load(&space->top), HUGE_PAGE_BYTES));
    if (page >= load_relaxed(&space->prefault_end))
        return false;
    if (compare_and_swap(&space->prefault_next, seen, page + HUGE_PAGE_BYTES))
        madvise((void *)page, HUGE_PAGE_BYTES, MADV_POPULATE_WRITE);
    return true;
}

static void *run(UNUSED void *argument)
{
    for (;;) {
        sem_wait(&requested);
        while (prefault_next_page(&spaces.eden) || prefault_next_page(&spaces.old))
            continue;
    }
    return NULL;
}

void prefault_ahead(struct space *space, size_t size_bytes)
{
    static bool started;
    uintptr_t next =
        align_up(MAX(MAX(space->touched_end, space->top), load_relaxed(&space->prefault_next)), HUGE_PAGE_BYTES);
    uintptr_t end = MIN(space->top + size_bytes, space->end);
    if (end < next + LEAST_PREFAULT_BYTES || flags.ParallelGCThreads == 1)
        return;
    if (!started) {
        sem_init(&requested, 0, 0);
        started = gc_thread_start("GC Prefault", run, NULL);
    }
    store_relaxed(&space->prefault_next, next);
    store_relaxed(&space->prefault_end, end);
    sem_post(&requested);
}

void prefault_all(struct space *space)
{
    madvise((void *)space->start, space_capacity_bytes(space), MADV_POPULATE_WRITE);
    space->prefault_next = align_up(space->end, HUGE_PAGE_BYTES);
}
