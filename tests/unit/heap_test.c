/* The heap with made-up classes and no Java code. VerifyHeap checks every collection. */
#include "tests/unit/unit.h"

#include "gc/allocation.h"
#include "gc/spaces.h"
#include "gc/statistics.h"
#include "runtime/base/flags.h"
#include "runtime/model/handle.h"
#include "runtime/model/safepoint.h"
#include "tests/unit/attached.h"

#include <sched.h>

/* A node repeats the id of the node that each of its two links names. */
enum { ID = 8, DECOY = 12, LINKS = 16, LINK_IDS = 24, NODE_BYTES = 32 };
enum { MUTATOR_COUNT = 6, TABLE_LENGTH = 6000, STEPS = 150000 };

static struct klass *node_class, *ref_array_class, *byte_array_class;
static struct thread *main_thread;

static struct klass *make_class(struct klass shape)
{
    struct klass *klass = meta_alloc(meta_arena_permanent(), sizeof *klass);
    shape.name = symbol_permanent("Test");
    memcpy(klass, &shape, sizeof shape);
    return klass;
}

static int set_up(UNUSED void **state)
{
    flags.MaxHeapSize = 32 * MB;
    flags.NewSize = flags.MaxNewSize = 4 * MB;
    flags.ParallelGCThreads = 4;
    flags.VerifyHeap = true;
    if (!metaspace_init() || heap_init())
        return -1;
    static const struct ref_run links = {LINKS, 2};
    node_class = make_class((struct klass){.instance_bytes = NODE_BYTES, .ref_runs = &links, .ref_run_count = 1});
    ref_array_class = make_class((struct klass){.kind = KIND_REF_ARRAY, .element_shift = 2});
    byte_array_class = make_class((struct klass){.kind = KIND_PRIMITIVE_ARRAY});
    main_thread = attach();
    return 0;
}

static ref_t new_array(struct thread *self, struct klass *klass, int32_t length)
{
    ref_t array = heap_allocate(self, klass, array_size_bytes(klass->element_shift, length));
    if (array)
        FIELD(int32_t, array, ARRAY_LENGTH_OFFSET) = length;
    return array;
}

/* The decoy is a number that looks like a young reference, and must not be treated as one. */
static ref_t new_node(struct thread *self, uint32_t id)
{
    ref_t node = heap_allocate(self, node_class, NODE_BYTES);
    if (node) {
        FIELD(uint32_t, node, ID) = id;
        FIELD(uint32_t, node, DECOY) = ref_from((void *)spaces.eden.start) + id % 1000;
    }
    return node;
}

static uint32_t id_of(ref_t node) { return node ? FIELD(uint32_t, node, ID) : 0; }

static void set_link(ref_t node, size_t side, ref_t target)
{
    field_set_ref(node, LINKS + 4 * side, target);
    FIELD(uint32_t, node, LINK_IDS + 4 * side) = id_of(target);
}

static bool is_intact(ref_t node)
{
    return !node || (FIELD(uint32_t, node, DECOY) == ref_from((void *)spaces.eden.start) + id_of(node) % 1000 &&
                     id_of(field_ref(node, LINKS)) == FIELD(uint32_t, node, LINK_IDS) &&
                     id_of(field_ref(node, LINKS + 4)) == FIELD(uint32_t, node, LINK_IDS + 4));
}

static void a_refill_takes_the_next_slice_of_eden(UNUSED void **state)
{
    heap_collect(main_thread, GC_SYSTEM);
    struct tlab one = {0}, other = {0};
    char *first = tlab_allocate_slowly(&one, 24), *second = tlab_allocate_slowly(&other, 24);
    assert_ptr_equal(first, spaces.eden.start);
    assert_ptr_equal(one.top, first + 24);
    assert_ptr_equal(second, one.end);
    assert_ptr_equal(other.end, spaces.eden.top);
}

static void a_large_object_keeps_a_buffer_that_has_room(UNUSED void **state)
{
    struct tlab tlab = {0};
    assert_non_null(tlab_allocate_slowly(&tlab, 24));
    char *top = tlab.top;
    size_t rest_bytes = (size_t)(tlab.end - tlab.top);
    assert_ptr_equal(tlab_allocate_slowly(&tlab, rest_bytes + 8), tlab.end);
    assert_ptr_equal(tlab.top, top);

    assert_non_null(tlab_try_alloc(&tlab, rest_bytes - 8));
    char *memory = tlab_allocate_slowly(&tlab, 16);
    assert_ptr_equal(tlab.top, memory + 16);
}

static void buffers_grow_with_use_and_bytes_are_counted(UNUSED void **state)
{
    struct thread *self = main_thread;
    heap_collect(self, GC_SYSTEM);
    uint64_t before = heap_thread_allocated_bytes(self);
    new_node(self, 1);
    ptrdiff_t first_bytes = self->tlab.end - self->tlab.top, most_bytes = 0;
    for (uint32_t count = 1; count < 200000; count++) {
        new_node(self, count);
        most_bytes = MAX(most_bytes, self->tlab.end - self->tlab.top);
    }
    assert_true(most_bytes > 8 * first_bytes);
    assert_int_equal(heap_thread_allocated_bytes(self) - before, 200000 * NODE_BYTES);
}

static void an_object_is_promoted_by_age(UNUSED void **state)
{
    struct thread *self = main_thread;
    HANDLE_SCOPE(self);
    heap_collect(self, GC_SYSTEM);
    handle_t node = handle_new(self, new_node(self, 7));
    uint64_t before = collector_statistics[COLLECTOR_YOUNG].count;
    while (heap_is_young(*node))
        new_array(self, byte_array_class, 100000);
    assert_int_equal(collector_statistics[COLLECTOR_YOUNG].count - before, flags.MaxTenuringThreshold + 1);
    assert_int_equal(id_of(*node), 7);
}

static void weak_handles_follow_or_clear(UNUSED void **state)
{
    struct thread *self = main_thread;
    HANDLE_SCOPE(self);
    handle_t kept = handle_new(self, new_node(self, 1));
    handle_t to_kept = handle_new_weak(*kept), to_dropped = handle_new_weak(new_node(self, 2));
    heap_collect(self, GC_SYSTEM);
    assert_int_equal(*to_kept, *kept);
    assert_int_equal(*to_dropped, 0);
}

static void a_full_heap_fails_and_recovers(UNUSED void **state)
{
    struct thread *self = main_thread;
    HANDLE_SCOPE(self);
    handle_t head = handle_new(self, 0);
    size_t count = 0;
    for (ref_t node; (node = new_node(self, (uint32_t)count + 1)); count++) {
        set_link(node, 0, *head);
        *head = node;
    }
    assert_string_equal(heap_failure_message(), "Java heap space");
    assert_in_range(count * NODE_BYTES, 31 * MB, 32 * MB);
    for (ref_t node = *head; node; node = field_ref(node, LINKS))
        assert_int_equal(id_of(node), count--);
    *head = 0;
    ref_t array = new_array(self, byte_array_class, 28 << 20);
    assert_int_not_equal(array, 0);
    for (size_t index = 0; index < (28 << 20) / 8; index++)
        assert_true(!ARRAY_DATA(uint64_t, array)[index]);
}

/* Returns NULL if its graph stayed whole. */
static void *mutate(void *argument)
{
    uint64_t seed = (uintptr_t)argument;
    struct thread *self = attach();
    handle_t table = handle_new(self, new_array(self, ref_array_class, TABLE_LENGTH));
    bool intact = true;
    for (uint32_t step = 1; step <= STEPS && intact; step++) {
        ref_t node = new_node(self, step);
        const ref_t *slots = ARRAY_DATA(ref_t, *table);
        ref_t parent = slots[unit_random(&seed) % TABLE_LENGTH], child = slots[unit_random(&seed) % TABLE_LENGTH];
        intact = node && is_intact(parent) && is_intact(child);
        if (parent)
            set_link(parent, 0, node);
        set_link(node, 1, step % 3 ? 0 : child);
        array_set_ref(*table, (int32_t)(unit_random(&seed) % TABLE_LENGTH), node);
        intact &= new_array(self, byte_array_class, (int32_t)(unit_random(&seed) % (step % 50000 ? 100 : 3 * MB))) != 0;
        if (step % 1000 == 0) {
            heap_enter_critical(self);
            ref_t pinned = *table;
            thread_enter_safe(self);
            sched_yield();
            thread_leave_safe(self);
            intact &= pinned == *table;
            heap_exit_critical(self);
        }
        if (step % 70000 == 0)
            heap_collect(self, step == 70000 ? GC_METADATA_THRESHOLD : GC_SYSTEM);
        safepoint_poll(self);
    }
    detach(self);
    return intact ? NULL : argument;
}

static void graphs_survive_threads_that_rewire_them(UNUSED void **state)
{
    pthread_t mutators[MUTATOR_COUNT];
    thread_enter_safe(main_thread);
    for (uintptr_t index = 0; index < MUTATOR_COUNT; index++)
        assert_int_equal(pthread_create(&mutators[index], NULL, mutate, (void *)(index + 1)), 0);
    for (size_t index = 0; index < MUTATOR_COUNT; index++) {
        void *failure = NULL;
        pthread_join(mutators[index], &failure);
        assert_null(failure);
    }
    thread_leave_safe(main_thread);
}

static void count_objects(void *context)
{
    for (ref_t object = heap_next_object(0); object; object = heap_next_object(object))
        ++*(size_t *)context;
}

static void inspection_sees_just_the_live_objects(UNUSED void **state)
{
    struct thread *self = main_thread;
    HANDLE_SCOPE(self);
    for (uint32_t id = 0; id < 100; id++)
        handle_new(self, id % 2 ? new_node(self, id) : (new_node(self, id), 0));
    size_t count = 0;
    heap_inspect(self, count_objects, &count);
    assert_int_equal(count, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refill_takes_the_next_slice_of_eden),
        cmocka_unit_test(a_large_object_keeps_a_buffer_that_has_room),
        cmocka_unit_test(buffers_grow_with_use_and_bytes_are_counted),
        cmocka_unit_test(an_object_is_promoted_by_age),
        cmocka_unit_test(weak_handles_follow_or_clear),
        cmocka_unit_test(a_full_heap_fails_and_recovers),
        cmocka_unit_test(graphs_survive_threads_that_rewire_them),
        cmocka_unit_test(inspection_sees_just_the_live_objects),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
