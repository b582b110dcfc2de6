#include "runtime/thread/lock_report.h"

#include "gc/statistics.h"
#include "runtime/base/containers.h"
#include "runtime/link/load.h"
#include "runtime/link/members.h"
#include "runtime/model/frame.h"
#include "runtime/model/slot_map.h"
#include "runtime/thread/monitor.h"
#include "runtime/thread/status.h"

ref_t thread_blocker(const struct thread *thread)
{
    switch (thread_status(thread)) {
    case STATUS_PARKED:
    case STATUS_PARKED_TIMED: return field_ref(thread->object, offsets.Thread_parkBlocker);
    case STATUS_RUNNABLE: return 0;
    default: return thread->blocking.monitor;
    }
}

struct thread *thread_monitor_holder(const struct thread *thread)
{
    ref_t monitor = load_relaxed(&thread->blocking.monitor);
    return monitor ? monitor_owner(monitor) : NULL;
}

/* NULL until it is loaded. */
static const struct klass *ownable_class(void)
{
    static const struct klass *ownable SAVED;
    if (!ownable)
        ownable = class_find_loaded(boot_loader, SYMBOL("java/util/concurrent/locks/AbstractOwnableSynchronizer"));
    return ownable;
}

ref_t synchronizer_owner(ref_t object)
{
    static uint32_t owner_offset SAVED;
    const struct klass *ownable = object ? ownable_class() : NULL;
    if (!ownable || !class_is_subtype(object_class(object), ownable))
        return 0;
    if (!owner_offset)
        owner_offset = class_field_offset(ownable, "exclusiveOwnerThread");
    return field_ref(object, owner_offset);
}

ref_t *synchronizers_with_owners(void)
{
    const struct klass *ownable = ownable_class();
    ref_t *owned = NULL;
    for (ref_t object = 0; ownable && (object = heap_next_instance(object, ownable));)
        if (synchronizer_owner(object))
            arrput(owned, object);
    return owned;
}

ref_t thread_blocker_owner(const struct thread *thread)
{
    if (!thread->blocking.monitor)
        return synchronizer_owner(thread_blocker(thread));
    const struct thread *holder = thread_monitor_holder(thread);
    return holder ? holder->object : 0;
}

static uint32_t monitors_in_blocks(struct activation activation)
{
    /* A synchronized block always has a handler, which saves analysing most methods. */
    if (!activation.code || !activation.code->handler_count)
        return 0;
    struct slot_flow *flow = slot_flow_new(activation.code);
    struct slot_map map;
    uint32_t count = slot_flow_at(flow, activation.bci, &map) ? map.monitors : 0;
    slot_flow_free(flow);
    return count;
}

static bool could_synchronize(const struct method *method, ref_t object)
{
    return method_is_static(method) ? object == method->holder->mirror
                                    : class_is_subtype(object_class(object), method->holder);
}

static uint32_t most_monitors(const struct frame *frame)
{
    const struct frame_operations *operations = &frame_operations[frame->site & FRAME_KIND_MASK];
    return operations->most_monitors ? operations->most_monitors(frame) : UINT32_MAX;
}

/* The lock stack does not say which frame made an entry, so entries are dealt out, oldest first, to the activations
 * whose bytecode says that they hold some, until their frame has had its share. */
struct held_monitor *thread_held_monitors(const struct thread *thread)
{
    struct held_monitor *held = NULL;
    for (const struct lock_entry *entry = thread->lock_top; entry-- > thread->lock_base;)
        arrput(held, ((struct held_monitor){entry->object, -1}));
    ptrdiff_t left = arrlen(held) - lock_stack_jni_count(thread);
    if (!left)
        return held;

    struct stack_walk *steps = NULL;
    for (struct stack_walk walk = stack_walk_start(thread); stack_walk_next(&walk);)
        arrput(steps, walk);
    struct activation analysed = {0}; /* a recursion repeats it */
    const struct frame *frame = NULL;
    uint32_t in_blocks = 0, share = 0;
    for (int32_t depth = (int32_t)arrlen(steps); left && depth-- > 0;) {
        struct activation at = steps[depth].at;
        if (steps[depth].frame != frame)
            share = most_monitors(frame = steps[depth].frame);
        if (share && at.method->access & ACC_SYNCHRONIZED) {
            ptrdiff_t match = left - 1;
            while (match >= 0 && !could_synchronize(at.method, held[match].object))
                match--;
            if (match >= 0) {
                held[left = match].depth = depth;
                share--;
            }
        }
        if (at.code != analysed.code || at.bci != analysed.bci)
            in_blocks = monitors_in_blocks(analysed = at);
        for (uint32_t count = in_blocks; count && share && left; count--, share--)
            held[--left].depth = depth;
    }
    arrfree(steps);
    return held;
}

/* An stb_ds map. Finding a holder searches every thread, and many may wait for the same one. */
struct known_holder {
    ref_t key;
    struct thread *value;
};

static struct thread *awaited_thread(const struct thread *thread, bool monitors_only, struct known_holder **holders)
{
    if (thread_status(thread) == STATUS_BLOCKED) {
        if (hmgeti(*holders, thread->blocking.monitor) < 0)
            hmput(*holders, thread->blocking.monitor, thread_monitor_holder(thread));
        return hmget(*holders, thread->blocking.monitor);
    }
    if (monitors_only || thread->blocking.monitor)
        return NULL;
    ref_t owner = thread_blocker_owner(thread);
    return owner ? thread_of(owner) : NULL;
}

struct thread **threads_find_deadlocks(bool monitors_only)
{
    struct thread **cycles = NULL, *start = threads_first();
    /* Each thread that has been reached, and where that search began. */
    struct {
        struct thread *key, *value;
    } *reached = NULL;
    struct known_holder *holders = NULL;
    while (start && start->next)
        start = start->next;
    for (; start; start = start->previous) {
        struct thread *thread = start;
        for (; thread && hmgeti(reached, thread) < 0; thread = awaited_thread(thread, monitors_only, &holders))
            hmput(reached, thread, start);
        if (!thread || hmget(reached, thread) != start)
            continue;
        struct thread *member = thread;
        do {
            arrput(cycles, member);
            member = awaited_thread(member, monitors_only, &holders);
        } while (member != thread);
        arrput(cycles, NULL);
    }
    hmfree(holders);
    hmfree(reached);
    return cycles;
}
