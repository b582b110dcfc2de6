#include "tests/unit/unit.h"

#include "gc/deque.h"

#include <pthread.h>
#include <sched.h>

enum { TASK_COUNT = 400000, THIEF_COUNT = 3 };

static void owner_takes_newest_and_thief_oldest(UNUSED void **state)
{
    struct deque deque = {0};
    task_t task = 0;
    assert_false(deque_pop(&deque, &task));
    assert_false(deque_steal(&deque, &task));
    for (task_t pushed = 1; pushed <= 3; pushed++)
        assert_true(deque_push(&deque, pushed));
    assert_true(deque_steal(&deque, &task));
    assert_int_equal(task, 1);
    assert_true(deque_pop(&deque, &task));
    assert_int_equal(task, 3);
    assert_true(deque_pop(&deque, &task));
    assert_int_equal(task, 2);
    assert_true(deque_looks_empty(&deque));
}

static void a_full_deque_refuses_until_robbed(UNUSED void **state)
{
    struct deque deque = {0};
    for (task_t pushed = 0; pushed < DEQUE_CAPACITY; pushed++)
        assert_true(deque_push(&deque, pushed));
    for (task_t oldest = 0; oldest < 3 * (task_t)DEQUE_CAPACITY; oldest++) {
        assert_false(deque_push(&deque, 0));
        task_t task = 0;
        assert_true(deque_steal(&deque, &task));
        assert_int_equal(task, oldest);
        assert_true(deque_push(&deque, oldest + DEQUE_CAPACITY));
    }
}

static struct deque contested;
static uint8_t times_taken[TASK_COUNT];
static bool finished;

static void take(task_t task) { __atomic_add_fetch(&times_taken[task], 1, __ATOMIC_RELAXED); }

static void *steal_until_finished(UNUSED void *argument)
{
    for (task_t task = 0; !load_acquire(&finished);)
        if (deque_steal(&contested, &task))
            take(task);
        else
            sched_yield();
    return NULL;
}

static void each_task_is_taken_once(UNUSED void **state)
{
    pthread_t thieves[THIEF_COUNT];
    for (int index = 0; index < THIEF_COUNT; index++)
        assert_int_equal(pthread_create(&thieves[index], NULL, steal_until_finished, NULL), 0);
    uint64_t seed = 1;
    task_t task = 0;
    for (task_t next = 0; next < TASK_COUNT;)
        if (unit_random(&seed) % 2 && deque_push(&contested, next))
            next++;
        else if (deque_pop(&contested, &task))
            take(task);
    while (deque_pop(&contested, &task))
        take(task);
    store_release(&finished, true);
    for (int index = 0; index < THIEF_COUNT; index++)
        pthread_join(thieves[index], NULL);
    for (size_t index = 0; index < TASK_COUNT; index++)
        assert_int_equal(times_taken[index], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(owner_takes_newest_and_thief_oldest),
        cmocka_unit_test(a_full_deque_refuses_until_robbed),
        cmocka_unit_test(each_task_is_taken_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
