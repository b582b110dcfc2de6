/* What threads share with no mutex. The data is plain, so ThreadSanitizer reports any ordering that is missing. */
#include "tests/unit/unit.h"

#include "gc/allocation.h"
#include "gc/heap.h"
#include "runtime/base/flags.h"
#include "runtime/model/meta_map.h"
#include "runtime/model/safepoint.h"
#include "runtime/thread/event.h"
#include "runtime/thread/monitor.h"
#include "tests/unit/attached.h"

#include <sched.h>

enum { THREAD_COUNT = 4, STEPS = 3000, OBJECT_BYTES = 24, LOCK_COUNT = 3 };

/* Gives whether all went well. */
typedef bool (*task)(struct thread *self, unsigned index);

struct runner {
    pthread_t thread;
    task run;
    unsigned index;
    bool succeeded;
};

static void *run_attached(void *argument)
{
    struct runner *runner = argument;
    struct thread *self = attach();
    runner->succeeded = runner->run(self, runner->index);
    detach(self);
    return NULL;
}

static void in_parallel(task run)
{
    struct runner runners[THREAD_COUNT];
    for (unsigned i = 0; i < THREAD_COUNT; i++) {
        runners[i] = (struct runner){.run = run, .index = i};
        assert_int_equal(pthread_create(&runners[i].thread, NULL, run_attached, &runners[i]), 0);
    }
    for (unsigned i = 0; i < THREAD_COUNT; i++)
        pthread_join(runners[i].thread, NULL);
    for (unsigned i = 0; i < THREAD_COUNT; i++)
        assert_true(runners[i].succeeded);
}

/* With few processors, threads otherwise meet only when a time slice ends. */
static void now_and_then_yield(struct thread *self, unsigned step)
{
    if (step % 64 == 0)
        sched_yield();
    safepoint_poll(self);
}

static bool fill_buffers(struct thread *self, unsigned index)
{
    char *objects[STEPS];
    for (unsigned step = 0; step < STEPS; step++) {
        objects[step] = tlab_try_alloc(&self->tlab, OBJECT_BYTES) ?: tlab_allocate_slowly(&self->tlab, OBJECT_BYTES);
        memset(objects[step], (int)index, OBJECT_BYTES);
        if (step % 100 == 0)
            heap_thread_exit(self);
        now_and_then_yield(self, step);
    }
    bool intact = true;
    for (unsigned step = 0; step < STEPS; step++)
        intact &= objects[step][0] == (char)index && objects[step][OBJECT_BYTES - 1] == (char)index;
    return intact;
}

static void buffers_never_overlap(UNUSED void **state) { in_parallel(fill_buffers); }

static struct meta_map map;
static uint32_t *keys;

static bool put_or_get(struct thread *self, unsigned index)
{
    for (unsigned step = 0; step < STEPS; step++) {
        if (index == 0) {
            keys[step] = step;
            meta_map_put(&map, meta_arena_permanent(), &keys[step], &keys[step]);
            now_and_then_yield(self, step);
            continue;
        }
        const uint32_t *value;
        while (!(value = meta_map_get(&map, &keys[step])))
            sched_yield();
        if (*value != step)
            return false;
    }
    return true;
}

static void a_growing_map_publishes_its_values(UNUSED void **state)
{
    keys = meta_alloc(meta_arena_permanent(), STEPS * sizeof *keys);
    in_parallel(put_or_get);
}

static ref_t locks[LOCK_COUNT];
static unsigned counts[LOCK_COUNT];

static bool count_under_locks(struct thread *self, unsigned index)
{
    uint64_t seed = (uint64_t)index << 32;
    bool held = true;
    for (unsigned step = 0; step < STEPS; step++) {
        unsigned which = (unsigned)(unit_random(&seed) % LOCK_COUNT), depth = 1 + step % 2;
        for (unsigned left = depth; left; left--)
            monitor_enter(self, locks[which]);
        unsigned before = counts[which];
        now_and_then_yield(self, step);
        counts[which] = before + 1;
        while (depth--)
            held &= monitor_exit(self, locks[which]);
    }
    return held;
}

static void a_monitor_excludes_other_threads(UNUSED void **state)
{
    in_parallel(count_under_locks);
    assert_int_equal(counts[0] + counts[1] + counts[2], THREAD_COUNT * STEPS);
}

static unsigned turn;

static bool take_turns(struct thread *self, unsigned index)
{
    bool fine = true;
    for (unsigned step = 0; step < STEPS / 10; step++) {
        monitor_enter(self, locks[0]);
        while (fine && turn % THREAD_COUNT != index)
            fine = monitor_wait(self, locks[0], step % 2);
        turn++;
        fine &= monitor_notify(self, locks[0], true) && monitor_exit(self, locks[0]);
    }
    return fine;
}

static void no_notification_is_lost(UNUSED void **state)
{
    in_parallel(take_turns);
    assert_int_equal(turn, THREAD_COUNT * STEPS / 10);
}

static unsigned halves[THREAD_COUNT][2];

static bool stop_or_be_stopped(struct thread *self, unsigned index)
{
    bool even = true;
    for (unsigned step = 1; step <= STEPS; step++) {
        halves[index][0]++;
        if (step % 64 == 1)
            sched_yield();
        halves[index][1]++;
        now_and_then_yield(self, step);
        if (step % 300)
            continue;
        world_stop(self);
        for (unsigned other = 0; other < THREAD_COUNT; other++)
            even &= halves[other][0] == halves[other][1];
        world_resume(self);
    }
    return even;
}

static void a_stopped_world_is_seen_whole(UNUSED void **state) { in_parallel(stop_or_be_stopped); }

static int set_up(UNUSED void **state)
{
    flags.MaxHeapSize = 32 * MB;
    flags.NewSize = flags.MaxNewSize = 8 * MB;
    spinning_pays = true;
    if (!metaspace_init() || heap_init())
        return -1;
    struct klass *klass = meta_alloc(meta_arena_permanent(), sizeof *klass);
    struct thread *self = attach();
    for (int i = 0; i < LOCK_COUNT; i++)
        locks[i] = heap_allocate(self, klass, OBJECT_BYTES);
    detach(self);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_never_overlap),
        cmocka_unit_test(a_growing_map_publishes_its_values),
        cmocka_unit_test(a_monitor_excludes_other_threads),
        cmocka_unit_test(no_notification_is_lost),
        cmocka_unit_test(a_stopped_world_is_seen_whole),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
