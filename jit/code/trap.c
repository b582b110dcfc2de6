#include "jit/code/trap.h"

#include "gc/barrier.h"
#include "gc/heap.h"
#include "jit/code/policy.h"
#include "runtime/link/allocate.h"
#include "runtime/link/initialize.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/well_known.h"
#include "runtime/thread/attention.h"
#include "runtime/thread/monitor.h"

static_assert(offsetof(struct trap_registers, general) == 512 && offsetof(struct trap_registers, body) == 640,
              "jit_trap lays these out");

bool jit_trap_saves_avx;

void trap_continue(struct trap *trap, uintptr_t stack_pointer, const void *address)
{
    const void **top = (const void **)stack_pointer - 1;
    *top = address;
    trap->registers->general[REGISTER_RSP] = (uintptr_t)top;
}

static int64_t take_inline_word(struct trap *trap)
{
    int32_t word;
    memcpy(&word, trap->resume, sizeof word);
    trap->resume += sizeof word;
    return word;
}

static uint64_t register_value(const struct trap *trap, uint32_t number)
{
    return number == REGISTER_NONE ? 0 : trap->registers->general[number];
}

/* An immediate is put in *immediate. */
static void *read_location(struct trap *trap, const uint8_t **cursor, uint64_t *immediate)
{
    struct location location = location_read(cursor);
    if (location.kind < LOCATION_VECTOR)
        return &trap->registers->general[location.kind];
    if (location.kind < LOCATION_STACK)
        return trap->registers->vectors[location.kind - LOCATION_VECTOR];
    if (location.kind == LOCATION_STACK)
        return (void *)(trap_stack_pointer(trap) + location.number);
    int64_t word = location.kind == LOCATION_WORD || location.kind == LOCATION_SYMBOL ? take_inline_word(trap) : 0;
    if (location.kind < LOCATION_MEMORY) {
        *immediate = location.number + word;
        return immediate;
    }
    return (void *)(register_value(trap, location.base) + register_value(trap, location.index) * location.scale +
                    (int32_t)location.number + word);
}

static uint32_t narrow_value(const struct trap *trap, enum trap_value value)
{
    return *(const uint32_t *)trap->places[value];
}

/* Compiled code leaves out the card marks for an object that it has just allocated. */
static void give_object(struct trap *trap, ref_t object)
{
    if (object && !heap_is_young(object) && object_class(object)->kind != KIND_PRIMITIVE_ARRAY)
        card_mark_range((const ref_t *)ref_address(object),
                        object_size_bytes(object, object_class(object)) / sizeof(ref_t));
    *(uint64_t *)trap->places[TRAP_RESULT] = object;
}

static struct klass *class_value(const struct trap *trap, enum trap_value value)
{
    return low_address(narrow_value(trap, value));
}

static int32_t int_value(const struct trap *trap, enum trap_value value) { return (int32_t)narrow_value(trap, value); }

static void give_exception(struct trap *trap)
{
    struct failed_check check = {.kind = trap->record.kind};
    if (check.kind == TRAP_BAD_INDEX || check.kind == TRAP_BAD_CAST)
        check = (struct failed_check){check.kind, narrow_value(trap, TRAP_FIRST), narrow_value(trap, TRAP_SECOND)};
    give_object(trap, failed_check_exception(trap->self, check));
}

static void run_slow_path(struct trap *trap)
{
    struct thread *self = trap->self;
    UNUSED bool succeeded; /* compiled code tests the pending exception */
    switch (trap->record.kind) {
    case TRAP_POLL: succeeded = thread_attend(self); break;
    case TRAP_INITIALIZE: succeeded = class_initialize(self, class_value(trap, TRAP_FIRST)); break;
    case TRAP_NEW: give_object(trap, object_new(self, class_value(trap, TRAP_FIRST))); break;
    case TRAP_NEW_ARRAY:
        give_object(trap, array_new(self, class_value(trap, TRAP_FIRST), int_value(trap, TRAP_SECOND)));
        break;
    case TRAP_NULL_POINTER ... TRAP_DIVISION_BY_ZERO: give_exception(trap); break;
    default: monitor_enter(self, narrow_value(trap, TRAP_FIRST)); break;
    }
}

static void link_frame(struct trap *trap, struct frame *frame, struct frame *caller)
{
    *frame = (struct frame){caller, low_from(trap->body) | FRAME_COMPILED, trap->record.point};
    trap->self->top_frame = frame;
}

static void take_slow_path(struct trap *trap)
{
    struct frame *frame = trap->places[TRAP_FRAME], *top = trap->self->top_frame;
    link_frame(trap, frame, trap->record.detail ? frame->caller : top);
    run_slow_path(trap);
    trap->self->top_frame = top;
}

/* Where the calling convention has put an argument, before the body has touched a register or the stack. */
static uint64_t *argument_place(const struct trap *trap, unsigned index)
{
    static const uint8_t registers[] = {6, 2, 1, 8, 9};
    if (index < COUNT_OF(registers))
        return &trap->registers->general[registers[index]];
    return (uint64_t *)trap_stack_pointer(trap) + 1 + (index - COUNT_OF(registers));
}

static unsigned find_reference_arguments(const struct trap *trap, const struct method *method, uint64_t **places)
{
    unsigned count = 0, index = 0;
    if (!method_is_static(method))
        places[count++] = argument_place(trap, index++);
    for (const char *at = method->descriptor->text + 1; *at != ')'; at = descriptor_skip(at), index++)
        if (descriptor_type(at) == 'L')
            places[count++] = argument_place(trap, index);
    return count;
}

static void check_entry(struct trap *trap)
{
    struct thread *self = trap->self;
    struct method *method = trap->body->root->method;
    uint64_t *places[method->argument_count + 1];
    unsigned count = find_reference_arguments(trap, method, places);
    HANDLE_SCOPE(self);
    for (unsigned i = 0; i < count; i++)
        handle_new(self, (ref_t)*places[i]);
    struct frame frame;
    link_frame(trap, &frame, self->top_frame);
    bool fits = thread_check_stack(self, NULL);
    frame_pop(self, &frame);
    for (unsigned i = 0; i < count; i++)
        *places[i] = handle_scope.top[i];

    uintptr_t stack_pointer = trap_stack_pointer(trap);
    if (!fits) {
        trap_continue(trap, stack_pointer + sizeof(void *), *(const void **)stack_pointer);
    } else if (load_acquire(&trap->body->state) != BODY_OPEN) {
        trap->registers->general[REGISTER_RDI] = (uintptr_t)method;
        trap_continue(trap, stack_pointer, low_address(load_acquire(&method->entry)));
    }
}

bool jit_handle_trap(struct trap_registers *registers, struct thread *self)
{
    struct body *body = low_address((low_t)registers->body);
    uint32_t offset = 0;
    memcpy(&offset, registers->return_address, TRAP_OFFSET_BYTES);
    const uint8_t *cursor = image_maps(body->image) + offset;
    void *places[body->image->value_count + TRAP_RESULT + 1];
    struct trap trap = {self, body, registers, .resume = registers->return_address + TRAP_OFFSET_BYTES,
                        .places = places};
    registers->general[REGISTER_RSP] = trap_stack_pointer(&trap);
    cursor = trap_record_read(cursor, &trap.record);
    uint32_t count = trap.record.value_count;
    uint64_t immediates[count + 1];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t value = map_read32(&cursor);
        places[value] = read_location(&trap, &cursor, &immediates[i]);
    }

    trap_continue(&trap, trap_stack_pointer(&trap), trap.resume);
    trap.vectors_live = trap.record.kind != TRAP_ENTRY;
    switch (trap.record.kind) {
    case TRAP_EXIT: trap_exit(&trap); break;
    case TRAP_ENTRY: check_entry(&trap); break;
    case TRAP_PROMOTE: policy_sample(self, body); break;
    default: take_slow_path(&trap); break;
    }
    return trap.vectors_live;
}
