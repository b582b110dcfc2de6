#include "gc/idle.h"

#include "gc/sizing.h"
#include "gc/spaces.h"
#include "runtime/base/flags.h"

#define WORTHWHILE_BYTES (16 * MB)
#define IDLE_ALLOCATION_BYTES (4 * MB)  /* at most, from one look to the next */
#define OLD_BYTES_PER_PERIOD (100 * MB) /* a larger heap has a longer pause, so it waits longer */

static struct {
    bool watching;
    struct deadline next_look;
    uint64_t collections; /* at the last look, */
    size_t used_bytes;    /* like this */
    size_t settled_bytes; /* resident when it was last idle, or the least since */
} watch;

static size_t resident_bytes(void) { return space_resident_bytes(&spaces.old) + young_resident_bytes(); }

static void start_period(void)
{
    int64_t periods = 1 + (int64_t)(space_used_bytes(&spaces.old) / OLD_BYTES_PER_PERIOD);
    watch.next_look = deadline_in(flags.IdleCollectionMillis, periods * NANOS_PER_MILLI);
    watch.collections = heap_collection_count();
    watch.used_bytes = heap_used_bytes();
}

void idle_start_watch(void)
{
    bool was_watching = watch.watching;
    watch.settled_bytes = MIN(watch.settled_bytes, resident_bytes());
    watch.watching = flags.IdleCollectionMillis > 0 &&
                     resident_bytes() > MAX(watch.settled_bytes, sizing_granted_bytes()) + WORTHWHILE_BYTES;
    if (watch.watching && !was_watching) {
        start_period();
        references_wake_handler();
    }
}

struct deadline idle_next_look(void) { return watch.watching ? watch.next_look : NO_DEADLINE; }

void idle_look(struct thread *self)
{
    if (!watch.watching)
        return;
    if (heap_collection_count() != watch.collections || heap_used_bytes() > watch.used_bytes + IDLE_ALLOCATION_BYTES) {
        start_period();
        return;
    }
    watch.settled_bytes = SIZE_MAX;
    heap_collect(self, GC_IDLE);
}
