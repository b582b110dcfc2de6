#include "interp/frame_slots.h"

#include "interp/site_state.h"
#include "runtime/base/containers.h"
#include "runtime/model/descriptor.h"

static void grow(struct frame_slot **slots, size_t count)
{
    while (arrlenu(*slots) < count)
        arrput(*slots, (struct frame_slot){0});
}

struct frame_slot *interpreted_frame_slots(const struct frame *frame)
{
    struct translation *translation = frame_translation(frame);
    const struct site_state *state = site_state_of_op(translation, frame_op(frame));
    struct frame_slot *slots = NULL;
    grow(&slots, translation_code(translation)->max_locals);
    for (const struct live_slot *live = state->slots; live < state->slots + state->count; live++) {
        if (live->slot == NO_SLOT || live->is_operand)
            continue;
        uint32_t end = live->slot + type_slots(live->type);
        grow(&slots, end);
        slots[end - 1] = (struct frame_slot){live->type, &frame_registers(frame)[live->home]};
    }
    return slots;
}
