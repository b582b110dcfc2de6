#include "interp/site_state.h"

#include "interp/translate.h"
#include "runtime/base/containers.h"
#include "runtime/model/slot_map.h"

struct builder {
    struct live_slot *slots;
    bool *is_visited; /* by register */
};

static void add(struct builder *builder, uint32_t slot, uint16_t home, char type, bool is_unread, bool is_operand)
{
    bool is_reference = type == 'L';
    if (home == NO_REGISTER)
        return;
    struct live_slot live = {slot, home, type, is_reference && !builder->is_visited[home], is_unread, is_operand};
    builder->is_visited[home] |= is_reference;
    arrput(builder->slots, live);
}

static bool holds_value(char type) { return type != SLOT_DEAD && type != SLOT_SECOND_HALF; }

static struct live_slot *list_slots(const struct translation *translation, const struct probe *probe,
                                    const struct slot_map *map)
{
    uint32_t max_locals = translation_code(translation)->max_locals;
    AUTO_FREE bool *is_visited = checked_calloc(translation->frame_bytes / sizeof(union value) + 1, sizeof(bool));
    struct builder builder = {NULL, is_visited};
    add(&builder, NO_SLOT, translation->lock_register, 'L', false, false);
    for (uint32_t local = 0; local < max_locals; local++) {
        bool is_reference = map->held_types[local] == 'L';
        if (translation->has_subroutines)
            add(&builder, NO_SLOT, probe->locals[max_locals + local], 'L', false, false);
        if (holds_value(map->held_types[local]))
            add(&builder, local, probe->locals[local + (is_reference ? max_locals : 0)], map->held_types[local],
                !holds_value(map->types[local]), false);
    }
    assert(probe->stack_slots == map->stack_slots);
    for (uint32_t slot = 0; slot < map->stack_slots; slot++) {
        char type = map->types[max_locals + slot];
        if (holds_value(type))
            add(&builder, max_locals + slot, probe->stack[slot], type, false, slot >= probe->kept_slots);
    }
    return builder.slots;
}

static const struct site_state *build(struct translation *translation, struct probe probe)
{
    const struct code *code = translation_code(translation);
    translation_probe(code, &probe);
    struct slot_flow *flow = slot_flow_new(code);
    struct slot_map map;
    if (!slot_flow_at(flow, probe.bci, &map))
        fatal("%s.%s cannot be at bci %u", code->method->holder->name->text, code->method->name->text, probe.bci);
    /* A frame that was resumed there may be about to throw, and then has no operands. */
    if (!probe.by_offset)
        probe.kept_slots = 0;
    struct live_slot *slots = list_slots(translation, &probe, &map);

    struct site_state *state = meta_alloc(code_arena(code), sizeof *state + arrlenu(slots) * sizeof *slots);
    state->site = low_from(probe.by_offset ? translation_op(translation, probe.offset) : &state->stand_in);
    state->offset = probe.offset;
    state->monitors = map.monitors;
    state->is_fused_branch = probe.is_fused_branch;
    state->stand_in.bci = (uint16_t)probe.bci;
    for (; state->count < arrlenu(slots); state->count++)
        state->slots[state->count] = slots[state->count];
    arrfree(slots);
    slot_flow_free(flow);
    free(probe.stack);
    free(probe.locals);

    low_t *list = &translation_notes(translation)->site_states;
    do
        state->next = load_acquire(list);
    while (!compare_and_swap(list, state->next, low_from(state)));
    return state;
}

static const struct site_state *first_state(struct translation *translation)
{
    return low_address(load_acquire(&translation_notes(translation)->site_states));
}

const struct site_state *site_state_of_op(struct translation *translation, const struct op *op)
{
    for (const struct site_state *state = first_state(translation); state; state = low_address(state->next))
        if (state->site == low_from(op))
            return state;
    uint32_t offset = (uint32_t)((const char *)op - translation->ops);
    return build(translation, (struct probe){.by_offset = true, .offset = offset, .bci = op->bci});
}

const struct site_state *site_state_of_instruction(struct translation *translation, uint32_t bci)
{
    for (const struct site_state *state = first_state(translation); state; state = low_address(state->next))
        if (state->site == low_from(&state->stand_in) && state->stand_in.bci == bci)
            return state;
    return build(translation, (struct probe){.bci = bci});
}
