/* Leaving compiled code for the interpreter. The values are copied out, eliminated objects and locks are made real,
 * and the interpreter's frames are pushed. Then the compiled frame is unwound, so the interpreter runs in its place. */
#include "jit/code/trap.h"

#include "gc/barrier.h"
#include "interp/interp.h"
#include "jit/code/policy.h"
#include "jit/job.h"
#include "runtime/base/containers.h"
#include "runtime/link/allocate.h"
#include "runtime/link/throw.h"
#include "runtime/thread/monitor.h"

/* As many as malloc's cache for each thread has room for. */
enum { USUAL_TRANSFERS = 30 };

/* A value that stays right while objects are allocated. */
struct captured {
    union value value;
    handle_t handle; /* or NULL */
};

struct transfer {
    uint32_t place; /* among all the slots, or in its object; JOB_NONE for a lock */
    uint32_t owner; /* a virtual object plus one, or 0 */
    enum job_memory memory;
    struct captured source;
};

struct virtual_object {
    struct klass *klass;
    int32_t length;
    char box;
    union value boxed;
    handle_t handle; /* NULL unless this exit needs the object */
};

struct exit {
    struct trap *trap;
    const uint8_t *maps;
    struct interp_state *states;
    struct transfer *transfers;
    size_t slot_count;
    struct virtual_object *virtuals;
    uint32_t *needed; /* virtual objects; an stb_ds array */
};

/* calloc passes by the cache that malloc has for each thread. */
static void *zeroed(size_t count, size_t item_bytes)
{
    size_t size_bytes = (count + 1) * item_bytes;
    return memset(checked_realloc(NULL, size_bytes), 0, size_bytes);
}

static struct captured capture(struct exit *exit, const uint8_t **cursor)
{
    uint32_t tag = map_read32(cursor), type = tag >> 2;
    uint64_t operand = map_read(cursor);
    struct captured captured = {.value.bits = operand};
    switch (tag & 3) {
    case SOURCE_CONSTANT: return captured;
    case SOURCE_BINDING: captured.value = exit->trap->body->bindings[operand].value; break;
    case SOURCE_VALUE:
        if (type == JOB_LONG || type == JOB_DOUBLE)
            memcpy(&captured.value.bits, exit->trap->places[operand], sizeof(uint64_t));
        else
            captured.value.bits = *(const uint32_t *)exit->trap->places[operand];
        break;
    default:
        if (!exit->virtuals[operand].handle) {
            exit->virtuals[operand].handle = handle_new(exit->trap->self, 0);
            arrput(exit->needed, (uint32_t)operand);
        }
        return (struct captured){.handle = exit->virtuals[operand].handle};
    }
    if (type == JOB_REF)
        captured.handle = handle_new(exit->trap->self, captured.value.ref);
    return captured;
}

static union value current_value(const struct captured *captured)
{
    return captured->handle ? (union value){*captured->handle} : captured->value;
}

/* Outermost first. */
static void capture_state(struct exit *exit, uint32_t record)
{
    const uint8_t *cursor = exit->maps + record;
    for (int point_field = 0; point_field < 4; point_field++)
        map_read(&cursor);
    uint32_t caller = map_read32(&cursor);
    if (caller)
        capture_state(exit, caller);
    struct activation at = body_activation(exit->trap->body, record);
    struct interp_state state = {(struct code *)at.code, at.bci, map_read32(&cursor), NULL};
    arrput(exit->states, state);
    for (uint32_t count = map_read32(&cursor); count--;) {
        uint32_t place = map_read32(&cursor);
        struct transfer transfer = {.place = place ? (uint32_t)exit->slot_count + place - 1 : JOB_NONE};
        transfer.source = capture(exit, &cursor);
        arrput(exit->transfers, transfer);
    }
    exit->slot_count += at.code->max_locals + state.stack_slots;
}

static void capture_virtual(struct exit *exit, uint32_t index)
{
    const struct body *body = exit->trap->body;
    const uint8_t *cursor = exit->maps + ((const uint32_t *)(exit->maps + body->image->virtuals))[index];
    struct virtual_object *object = &exit->virtuals[index];
    object->klass = low_address((low_t)body->bindings[map_read32(&cursor)].value.bits);
    object->length = (int32_t)map_read32(&cursor);
    object->box = (char)map_read32(&cursor);
    for (uint32_t count = map_read32(&cursor); count--;) {
        struct transfer transfer = {.place = map_read32(&cursor), .owner = index + 1};
        transfer.memory = map_read32(&cursor);
        transfer.source = capture(exit, &cursor);
        if (object->box)
            object->boxed = transfer.source.value;
        else
            arrput(exit->transfers, transfer);
    }
}

static ref_t allocate(struct thread *self, const struct virtual_object *object)
{
    struct klass *klass = object->klass;
    if (object->box)
        return box_value_of(self, object->box, object->boxed);
    return class_is_array(klass) ? array_new(self, klass, object->length) : object_new(self, klass);
}

static void fill_field(const struct exit *exit, const struct transfer *transfer)
{
    static const uint8_t sizes[] = {[JOB_I8] = 1,  [JOB_U8] = 1,  [JOB_I16] = 2, [JOB_U16] = 2,
                                    [JOB_I32] = 4, [JOB_F32] = 4, [JOB_I64] = 8, [JOB_F64] = 8};
    ref_t object = *exit->virtuals[transfer->owner - 1].handle;
    union value value = current_value(&transfer->source);
    if (transfer->memory == JOB_REF32)
        field_set_ref(object, transfer->place, value.ref);
    else
        memcpy(ref_address(object) + transfer->place, &value, sizes[transfer->memory]);
}

static bool is_lock(const struct transfer *transfer) { return !transfer->owner && transfer->place == JOB_NONE; }

/* Of the objects that exist so far, each once. */
static void take_elided_locks(const struct exit *exit, void (*take)(struct thread *self, ref_t object))
{
    for (struct transfer *at = exit->transfers; at < exit->transfers + arrlen(exit->transfers); at++) {
        if (!is_lock(at) || !current_value(&at->source).ref)
            continue;
        take(exit->trap->self, current_value(&at->source).ref);
        at->source = (struct captured){0};
    }
}

/* False if the heap is full, with that error pending. */
static bool make_real(struct exit *exit)
{
    struct thread *self = exit->trap->self;
    /* A reserved monitor that was skipped must be on the lock stack before the reservation can be revoked. */
    take_elided_locks(exit, monitor_enter_reserved);
    handle_t pending = handle_new(self, exception_take(self));
    for (ptrdiff_t i = 0; i < arrlen(exit->needed); i++) {
        ref_t object = allocate(self, &exit->virtuals[exit->needed[i]]);
        if (!object)
            return false;
        *exit->virtuals[exit->needed[i]].handle = object;
    }
    self->exception = *pending;
    for (const struct transfer *at = exit->transfers; at < exit->transfers + arrlen(exit->transfers); at++)
        if (at->owner)
            fill_field(exit, at);
    take_elided_locks(exit, monitor_enter);
    return true;
}

/* The frames cannot run without their objects, not even their handlers. So they end here, as they do on HotSpot, and
 * give up the monitors that were not elided. */
static void abandon_frames(const struct exit *exit)
{
    struct thread *self = exit->trap->self;
    unsigned held = 0;
    for (const struct interp_state *state = exit->states; state < exit->states + arrlen(exit->states); state++)
        held += interp_monitors_held(state);
    for (const struct transfer *at = exit->transfers; at < exit->transfers + arrlen(exit->transfers); at++)
        held -= is_lock(at) && at->source.handle;
    while (held && monitor_exit(self, self->lock_top[-1].object))
        held--;
}

static void push_frames(struct exit *exit)
{
    /* A method may declare more locals than the stack's reserve holds. */
    AUTO_FREE union value *slots = zeroed(exit->slot_count, sizeof *slots);
    for (const struct transfer *at = exit->transfers; at < exit->transfers + arrlen(exit->transfers); at++)
        if (!at->owner && at->place != JOB_NONE)
            slots[at->place] = current_value(&at->source);
    const union value *next = slots;
    for (struct interp_state *state = exit->states; state < exit->states + arrlen(exit->states); state++) {
        state->slots = next;
        next += state->code->max_locals + state->stack_slots;
    }
    interp_push_frames(exit->trap->self, exit->states, (unsigned)arrlen(exit->states));
}

/* Goes on in the interpreter if it resumes, and otherwise in the body's caller. */
static void unwind(struct trap *trap, bool resumes)
{
    const uint8_t *cursor = image_maps(trap->body->image) + trap->record.rule;
    uint64_t *general = trap->registers->general;
    uint32_t base = map_read32(&cursor);
    uintptr_t caller_stack = (base == REGISTER_RSP ? trap_stack_pointer(trap) : general[base]) + map_read32(&cursor);
    for (uint32_t count = map_read32(&cursor); count--;) {
        uint32_t saved = map_read32(&cursor);
        general[saved] = *(const uint64_t *)(caller_stack - map_read32(&cursor));
    }
    trap->vectors_live = false;
    const void **return_address = (const void **)caller_stack - 1;
    if (!resumes) {
        trap_continue(trap, caller_stack, *return_address);
        return;
    }
    general[REGISTER_RDI] = (uintptr_t)trap->self;
    trap_continue(trap, (uintptr_t)return_address, interp_resume);
}

void trap_exit(struct trap *trap)
{
    struct thread *self = trap->self;
    struct body *body = trap->body;
    if (trap->record.detail & EXIT_AT_WORD &&
        policy_open_word(body, trap->record.point, trap->record.detail >> EXIT_GROUP_SHIFT & EXIT_GROUP_MASK))
        return;
    policy_note_exit(body, trap->record.point, trap->record.detail >> EXIT_REASON_SHIFT);

    HANDLE_SCOPE(self);
    /* Those of all the body's exits, which may be thousands. */
    AUTO_FREE struct virtual_object *virtuals = zeroed(body->image->virtual_count, sizeof *virtuals);
    struct exit exit = {.trap = trap, .maps = image_maps(body->image), .virtuals = virtuals};
    arrsetcap(exit.transfers, USUAL_TRANSFERS);
    capture_state(&exit, trap->record.point);
    for (ptrdiff_t i = 0; i < arrlen(exit.needed); i++)
        capture_virtual(&exit, exit.needed[i]);

    /* A record with no roots stands in for the body's, so that its methods stay on the stack and its classes alive. */
    struct frame frame = {trap->record.detail & EXIT_LINKED ? self->top_frame->caller : self->top_frame,
                          low_from(body) | FRAME_COMPILED, trap->record.point};
    self->top_frame = &frame;
    bool is_real = make_real(&exit);
    frame_pop(self, &frame);

    if (is_real)
        push_frames(&exit);
    else
        abandon_frames(&exit);
    unwind(trap, is_real && body->image->loop_bci == JOB_NONE);
    arrfree(exit.states);
    arrfree(exit.transfers);
    arrfree(exit.needed);
}
