/* Slots are shown as HotSpot shows them: a reference as itself, and anything else as 64 bits, which are 0 for a dead
 * slot. A compiled frame keeps no record of its locals during a call, so they all show as dead. */
#include "runtime/jdk/live_frame.h"

#include "interp/frame_slots.h"
#include "runtime/base/containers.h"
#include "runtime/jdk/jdk_object.h"
#include "runtime/link/allocate.h"
#include "runtime/link/call.h"
#include "runtime/model/descriptor.h"
#include "runtime/thread/lock_report.h"

/* From LiveStackFrameInfo. */
enum { MODE_INTERPRETED = 1, MODE_COMPILED = 2 };

static ref_t slot_object(struct thread *self, struct klass *info_class, struct frame_slot slot)
{
    if (slot.type == 'L')
        return slot.value->ref;
    uint64_t bits = !slot.type ? 0 : type_slots(slot.type) == 2 ? slot.value->bits : (uint32_t)slot.value->bits;
    return call_static(self, info_class, "asPrimitive", "(J)Ljava/lang/LiveStackFrame$PrimitiveSlot;",
                       ARGUMENTS({.bits = bits}))
        .ref;
}

/* slots is NULL if all are dead. */
static ref_t slot_array(struct thread *self, struct klass *info_class, const struct frame_slot *slots, int32_t count)
{
    HANDLE_SCOPE(self);
    handle_t array = handle_new(self, array_new(self, classes.object_array, count));
    for (int32_t i = 0; i < count && !self->exception; i++)
        array_set_result(self, array, i, slot_object(self, info_class, slots ? slots[i] : (struct frame_slot){0}));
    return *array;
}

static int32_t activation_depth(const struct thread *self, const struct stack_walk *place)
{
    int32_t depth = 0;
    for (struct stack_walk walk = stack_walk_start(self);
         stack_walk_next(&walk) && (walk.frame != place->frame || walk.depth != place->depth);)
        depth++;
    return depth;
}

/* Oldest first. */
static ref_t monitor_array(struct thread *self, const struct stack_walk *walk)
{
    HANDLE_SCOPE(self);
    struct held_monitor *held = thread_held_monitors(self);
    int32_t depth = held ? activation_depth(self, walk) : 0, count = 0;
    for (ptrdiff_t i = arrlen(held); i--;) {
        if (held[i].depth == depth) {
            handle_new(self, held[i].object);
            count++;
        }
    }
    arrfree(held);
    ref_t array = array_new(self, classes.object_array, count);
    for (int32_t i = 0; array && i < count; i++)
        array_set_ref(array, i, handle_scope.top[i]);
    return array;
}

bool live_frame_fill(struct thread *self, handle_t info, const struct stack_walk *walk)
{
    struct klass *type = object_class(*info);
    enum frame_kind kind = walk->frame->site & FRAME_KIND_MASK;
    FIELD(int32_t, *info, JDK_OFFSET(type, "mode")) = kind == FRAME_COMPILED ? MODE_COMPILED : MODE_INTERPRETED;

    struct frame_slot *slots = kind == FRAME_INTERPRETED ? interpreted_frame_slots(walk->frame) : NULL;
    int32_t locals = walk->at.code ? walk->at.code->max_locals : 0;
    int32_t operands = slots ? (int32_t)arrlen(slots) - locals : 0;
    bool filled = object_set_result(self, info, JDK_OFFSET(type, "locals"), slot_array(self, type, slots, locals)) &&
                  object_set_result(self, info, JDK_OFFSET(type, "operands"),
                                    slot_array(self, type, slots ? slots + locals : NULL, operands)) &&
                  object_set_result(self, info, JDK_OFFSET(type, "monitors"), monitor_array(self, walk));
    arrfree(slots);
    return filled;
}
