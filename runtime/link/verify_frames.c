/* runtime/link/verify_frames.c: reading a method's stack map (JVMS 4.7.4), and holding the current frame against it.
 * A map's frames are never written to, so one shares its locals with the frame before it, and adds to them in place
 * unless some were chopped. */
#include "runtime/link/verifier.h"
#include "runtime/model/class_file.h"

static const char bad_size[] = "StackMapTable format error: bad type array size";

struct map_reader {
    struct verifier *verifier;
    const uint8_t *at, *end;
    struct type_frame frame;
    uint32_t locals_written, locals_room; /* of the array that the frame's locals are in */
};

enum { STEPS_PER_HANDLER = 8 };

static vtype_t *types_new(struct verifier *verifier, size_t count)
{
    return obstack_alloc(&verifier->method_memory, (int)(count * sizeof(vtype_t)));
}

static void types_append(vtype_t *types, uint32_t *count, vtype_t type)
{
    types[(*count)++] = type;
    if (vtype_is_wide(type))
        types[(*count)++] = vtype_second_half(type);
}

void frames_start_method(struct verifier *verifier)
{
    const struct method *method = verifier->method;
    struct type_frame *frame = &verifier->frame;
    *frame = (struct type_frame){.locals = types_new(verifier, verifier->code->max_locals),
                                 .stack = types_new(verifier, verifier->code->max_stack)};
    if (!method_is_static(method)) {
        frame->this_uninitialized = method->name == SYMBOL("<init>") && verifier->klass->super;
        frame->locals[frame->local_count++] =
            frame->this_uninitialized ? VTYPE_UNINITIALIZED_THIS : verifier->this_type;
    }
    const struct signature *signature = signature_new(verifier, method->descriptor);
    for (unsigned i = 0; i < signature->count; i++)
        types_append(frame->locals, &frame->local_count, signature->parameters[i]);
    verifier->result = signature->result;
    verifier->maps_have_uninitialized = false;
}

static _Noreturn void fail_map(struct verifier *verifier, const char *problem)
{
    verifier_fail_format(verifier, verifier_text(verifier, "StackMapTable format error: %s", problem));
}

static const uint8_t *map_take(struct map_reader *reader, size_t size_bytes)
{
    if (size_bytes > (size_t)(reader->end - reader->at))
        fail_map(reader->verifier, "access beyond the end of attribute");
    reader->at += size_bytes;
    return reader->at - size_bytes;
}

static unsigned map_u16(struct map_reader *reader) { return read_u16(map_take(reader, 2)); }

static vtype_t read_type(struct map_reader *reader)
{
    struct verifier *verifier = reader->verifier;
    unsigned tag = *map_take(reader, 1);
    reader->frame.this_uninitialized |= tag == VTYPE_UNINITIALIZED_THIS;
    if (tag < ITEM_OBJECT)
        return tag;
    if (tag > ITEM_UNINITIALIZED)
        fail_map(verifier, "bad verification type");
    unsigned operand = map_u16(reader);
    if (tag == ITEM_OBJECT) {
        if (operand >= verifier->pool->count || verifier->pool->tags[operand] != CONSTANT_CLASS)
            fail_map(verifier, "bad class index");
        return vtype_of_class_entry(verifier, operand);
    }
    if (operand >= verifier->code->length || !verifier->notes[operand].starts_instruction ||
        verifier->code->bytes[operand] != OP_NEW)
        verifier_fail_in_method(verifier, "StackMapTable format error: bad offset for Uninitialized");
    verifier->maps_have_uninitialized = true;
    return VTYPE_UNINITIALIZED + operand;
}

static void read_types(struct map_reader *reader, vtype_t *types, uint32_t *size, unsigned count, uint32_t limit)
{
    while (count--)
        types_append(types, size, read_type(reader));
    if (*size > limit)
        verifier_fail_in_method(reader->verifier, bad_size);
}

static void append_locals(struct map_reader *reader, unsigned count)
{
    struct type_frame *frame = &reader->frame;
    if (frame->local_count != reader->locals_written || frame->local_count + 2 * count > reader->locals_room) {
        reader->locals_room = frame->local_count + frame->local_count / 4 + 2 * count;
        verifier_spend(reader->verifier, reader->locals_room * sizeof(vtype_t));
        frame->locals = memcpy(types_new(reader->verifier, reader->locals_room), frame->locals,
                               frame->local_count * sizeof(vtype_t));
    }
    read_types(reader, frame->locals, &frame->local_count, count, reader->verifier->code->max_locals);
    reader->locals_written = frame->local_count;
}

static void chop_locals(struct map_reader *reader, unsigned count)
{
    struct type_frame *frame = &reader->frame;
    for (; count; count--) {
        if (!frame->local_count)
            verifier_fail_in_method(reader->verifier, bad_size);
        frame->local_count -= vtype_is_second_half(frame->locals[frame->local_count - 1]) ? 2 : 1;
    }
    bool was_uninitialized = frame->this_uninitialized;
    frame->this_uninitialized = false;
    verifier_spend(reader->verifier, was_uninitialized ? frame->local_count : 0);
    for (uint32_t i = 0; was_uninitialized && i < frame->local_count; i++)
        frame->this_uninitialized |= frame->locals[i] == VTYPE_UNINITIALIZED_THIS;
}

/* Turns the reader's frame into the next one, and gives its offset_delta. */
static unsigned read_frame(struct map_reader *reader)
{
    const struct code *code = reader->verifier->code;
    struct type_frame *frame = &reader->frame;
    unsigned kind = *map_take(reader, 1);
    unsigned delta = kind <= ONE_ITEM_LAST ? kind & SAME_LAST : map_u16(reader);
    unsigned stack_items = 0;
    if (kind <= ONE_ITEM_LAST || kind == ONE_ITEM_EXTENDED) {
        stack_items = kind > SAME_LAST;
    } else if (kind < ONE_ITEM_EXTENDED) {
        fail_map(reader->verifier, "reserved frame type");
    } else if (kind < SAME_EXTENDED) {
        chop_locals(reader, SAME_EXTENDED - kind);
    } else if (kind < FULL) {
        append_locals(reader, kind - SAME_EXTENDED);
    } else {
        *frame = (struct type_frame){.locals = frame->locals};
        append_locals(reader, map_u16(reader));
        stack_items = map_u16(reader);
    }
    frame->stack_size = 0;
    frame->stack = types_new(reader->verifier, 2 * (size_t)stack_items);
    read_types(reader, frame->stack, &frame->stack_size, stack_items, code->max_stack);
    return delta;
}

void frames_read_stack_map(struct verifier *verifier)
{
    struct attribute map = attribute_find(verifier->pool, code_attributes(verifier->code), "StackMapTable");
    if (!map.size_bytes)
        return;
    struct map_reader reader = {verifier, map.bytes, map.bytes + map.size_bytes, verifier->frame, 0, 0};
    reader.frame.locals = obstack_copy(&verifier->method_memory, verifier->frame.locals,
                                       (int)(verifier->frame.local_count * sizeof(vtype_t)));
    uint32_t bci = UINT32_MAX;
    for (unsigned count = map_u16(&reader); count; count--) {
        bci += read_frame(&reader) + 1;
        if (bci >= verifier->code->length || !verifier->notes[bci].starts_instruction)
            verifier_fail(verifier, "Invalid stackmap specification.", "StackMapTable error: bad offset");
        verifier->notes[bci].frame = obstack_copy(&verifier->method_memory, &reader.frame, sizeof reader.frame);
    }
    if (reader.at != reader.end)
        fail_map(verifier, "wrong attribute size");
}

/* NULL if the frame may flow into the target, and otherwise why not. */
static const char *frame_mismatch(struct verifier *verifier, const struct type_frame *frame,
                                  const struct type_frame *target)
{
    if (frame->stack_size != target->stack_size)
        return "Current frame's stack size doesn't match stackmap.";
    bool same_locals = frame->local_count >= target->local_count &&
                       !memcmp(frame->locals, target->locals, target->local_count * sizeof(vtype_t));
    verifier_spend(verifier, target->local_count / (same_locals ? TYPES_PER_STEP : 1) + target->stack_size);
    for (uint32_t i = 0; !same_locals && i < target->local_count; i++) {
        vtype_t type = i < frame->local_count ? frame->locals[i] : VTYPE_TOP;
        if (!vtype_accepts(verifier, target->locals[i], type))
            return verifier_text(verifier, "%s (stack map, locals[%u])",
                                 verifier_mismatch(verifier, "locals", i, type, target->locals[i]), i);
    }
    for (uint32_t i = 0; i < target->stack_size; i++)
        if (!vtype_accepts(verifier, target->stack[i], frame->stack[i]))
            return verifier_text(verifier, "%s (stack map, stack[%u])",
                                 verifier_mismatch(verifier, "stack", i, frame->stack[i], target->stack[i]), i);
    if (frame->this_uninitialized && !target->this_uninitialized)
        return "Current frame's flags are not assignable to stack map frame's.";
    return NULL;
}

static const char missing_frame[] = "Expected stackmap frame at this location.";

static void require_match(struct verifier *verifier, const struct type_frame *frame, uint32_t target,
                          const char *problem, bool shows_target)
{
    const struct type_frame *mapped = target < verifier->code->length ? verifier->notes[target].frame : NULL;
    if (!mapped)
        verifier_fail(verifier, missing_frame, "Expecting a stackmap frame at branch target %d", (int32_t)target);
    const char *reason = frame_mismatch(verifier, frame, mapped);
    if (!reason)
        return;
    verifier->frame = *frame;
    verifier->refusing_target = &verifier->notes[target];
    verifier_fail(verifier, reason, "%s%s", problem, shows_target ? verifier_text(verifier, " %u", target) : "");
}

void frames_enter_instruction(struct verifier *verifier, bool falls_through)
{
    if (!verifier->notes[verifier->bci].frame)
        verifier_fail(verifier, missing_frame, "Expecting a stack map frame");
    struct type_frame *frame = &verifier->frame;
    if (falls_through)
        require_match(verifier, frame, verifier->bci, "Instruction type does not match stack map", false);
    const struct type_frame *mapped = verifier->notes[verifier->bci].frame;
    *frame = (struct type_frame){frame->locals, frame->stack, mapped->local_count, mapped->stack_size,
                                 mapped->this_uninitialized};
    verifier_spend(verifier, (mapped->local_count + mapped->stack_size) / TYPES_PER_STEP);
    memcpy(frame->locals, mapped->locals, mapped->local_count * sizeof(vtype_t));
    memcpy(frame->stack, mapped->stack, mapped->stack_size * sizeof(vtype_t));
    verifier->locals_changed = true;
}

void frames_check_jump(struct verifier *verifier, uint32_t target)
{
    int32_t offset = (int32_t)(target - verifier->bci);
    if (offset < -UINT16_MAX || offset > UINT16_MAX)
        verifier_fail(verifier, NULL, "Illegal target of jump or branch (bci %u + offset %d)", verifier->bci, offset);
    require_match(verifier, &verifier->frame, target, "Inconsistent stackmap frames at branch target", true);
}

void frames_open_handlers(struct verifier *verifier)
{
    uint16_t *open = verifier->open_handlers;
    for (uint16_t number = verifier->notes[verifier->bci].first_handler; number;
         number = verifier->next_handlers[number - 1]) {
        uint32_t place = verifier->open_handler_count++;
        for (; place && open[place - 1] >= number; place--)
            open[place] = open[place - 1];
        open[place] = number - 1;
        verifier_spend(verifier, verifier->open_handler_count - place);
    }
    verifier->locals_changed = true;
}

void frames_check_handlers(struct verifier *verifier, bool this_uninitialized)
{
    vtype_t caught;
    struct type_frame frame = {verifier->frame.locals, &caught, verifier->frame.local_count, 1,
                               verifier->frame.this_uninitialized || this_uninitialized};
    uint32_t count = verifier->open_handler_count;
    verifier_spend(verifier, (size_t)count * STEPS_PER_HANDLER);
    verifier->open_handler_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct exception_handler handler = code_handler(verifier->code, verifier->open_handlers[i]);
        if (verifier->bci >= handler.end)
            continue;
        verifier->open_handlers[verifier->open_handler_count++] = verifier->open_handlers[i];
        caught = handler.catch_type ? vtype_of_class_entry(verifier, handler.catch_type)
                                    : low_from(SYMBOL("java/lang/Throwable"));
        require_match(verifier, &frame, handler.target, "Stack map does not match the one at exception handler", true);
    }
    verifier->locals_changed = false;
}
