#include "interp/frames.h"

#include "interp/counting.h"
#include "interp/site_state.h"
#include "interp/translate.h"
#include "runtime/base/assembly.h"
#include "runtime/link/members.h"
#include "runtime/link/throw.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/descriptor.h"
#include "runtime/model/intrinsics.h"
#include "runtime/model/well_known.h"
#include "runtime/thread/attention.h"

struct interp_hooks interp_hooks;

/* Keeps alive the arguments and the class of a method that has no frame yet. */
struct boundary {
    struct frame frame; /* data is the method */
    union value *arguments;
};

/* What the rest of the VM sees. */

static bool interpreted_activation(const struct frame *frame, uint32_t *place, struct activation *activation)
{
    if ((*place)++)
        return false;
    const struct code *code = translation_code(frame_translation(frame));
    *activation = (struct activation){code->method, code, frame_op(frame)->bci};
    return true;
}

static void visit_interpreted(struct frame *frame, struct ref_visitor *visitor)
{
    const struct site_state *state = site_state_of_op(frame_translation(frame), frame_op(frame));
    for (const struct live_slot *live = state->slots; live < state->slots + state->count; live++)
        if (live->is_root && (!live->is_operand || frame->site & SITE_HOLDS_OPERANDS))
            visitor->visit(visitor, &frame_registers(frame)[live->home].ref);
}

static void visit_boundary(struct frame *frame, struct ref_visitor *visitor)
{
    const struct method *method = low_address(frame->data);
    union value *argument = ((struct boundary *)frame)->arguments;
    /* A receiver keeps its class, but the handle that named a static method may be dead by now. The visitor sees a
     * copy, since a class's own slot must be updated only once. */
    if (!method_is_static(method))
        visitor->visit(visitor, &argument++->ref);
    else if (method->holder->unloadable)
        visitor->visit(visitor, &(ref_t){method->holder->mirror});
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip(type), argument++)
        if (descriptor_type(type) == 'L')
            visitor->visit(visitor, &argument->ref);
}

void frames_init(void)
{
    frame_operations[FRAME_INTERPRETED] =
        (struct frame_operations){.activation = interpreted_activation, .visit_roots = visit_interpreted};
    frame_operations[FRAME_BOUNDARY] = (struct frame_operations){.visit_roots = visit_boundary};
}

/* Calls. */

static void hold_arguments(struct thread *thread, struct boundary *holder, const struct method *method,
                           union value *arguments)
{
    *holder = (struct boundary){{thread->top_frame, FRAME_BOUNDARY, low_from(method)}, arguments};
    thread->top_frame = &holder->frame;
    thread->interp_top = arguments + method->argument_count;
}

/* A linker is only reached this way when a method handle names one. NULL with an exception. */
static struct method *follow_linker(struct thread *thread, const struct method *linker, const union value *arguments)
{
    if (linker->intrinsic != INTRINSIC_linkToStatic && !arguments->ref) {
        throw_null_pointer(thread);
        return NULL;
    }
    if (linker->intrinsic == INTRINSIC_invokeBasic)
        return method_handle_entry(arguments->ref);
    struct method *named = member_name_method(arguments[linker->argument_count - 1].ref);
    bool dispatches = linker->intrinsic == INTRINSIC_linkToVirtual || linker->intrinsic == INTRINSIC_linkToInterface;
    return dispatches ? method_select(thread, object_class(arguments->ref), named) : named;
}

static bool is_interpreted(const struct method *method)
{
    return load_acquire(&method->entry) == STUB_ENTRY(STUB_INTERPRETER);
}

/* Code this short looks for a cached body only once it warms. Most never does, interpreting it costs no more than
 * installing a body, and stitched callers can only copy in what has been interpreted. */
enum { LONGEST_WAITING_CODE = 48 };

static struct translation *prepare_interpreted(struct thread *thread, struct method *method, union value *arguments)
{
    struct code *code = method->code;
    if (!code) {
        throw_abstract_method(thread, method, NULL);
        return NULL;
    }
    if (!load_acquire(&code->translation) && is_interpreted(method) && interp_hooks.first_call &&
        code->length > LONGEST_WAITING_CODE) {
        interp_hooks.first_call(thread, code);
        if (!is_interpreted(method))
            return NULL;
    }
    struct translation *translation = translation_of(code);
    const union value *end = arguments + translation->frame_bytes / sizeof(union value);
    return (uintptr_t)end < thread->true_interp_limit || thread_check_stack(thread, end) ? translation : NULL;
}

struct translation *prepare_call(struct thread *thread, struct method **method, union value *arguments, bool interpret)
{
    while (*method && (*method)->intrinsic && intrinsic_effect((*method)->intrinsic) == INTRINSIC_LINKER) {
        *method = follow_linker(thread, *method, arguments);
        interpret = false;
    }
    if (!*method)
        return NULL;
    struct boundary holder;
    hold_arguments(thread, &holder, *method, arguments);
    struct translation *translation = NULL;
    if (thread_check_stack(thread, arguments) && (interpret || is_interpreted(*method)))
        translation = prepare_interpreted(thread, *method, arguments);
    frame_pop(thread, &holder.frame);
    return translation;
}

bool report_calls(struct thread *thread, struct op *op, union value *registers)
{
    struct translation *translation = frame_translation(registers_frame(registers));
    struct code *code = translation_code(translation);
    if (is_interpreted(code->method) && countdown_report(translation, op, false) && interp_hooks.hot_call) {
        struct boundary holder;
        hold_arguments(thread, &holder, code->method, registers);
        interp_hooks.hot_call(thread, code);
        frame_pop(thread, &holder.frame);
    }
    if (is_interpreted(code->method))
        return false;
    countdown_shorten(op);
    return true;
}

/* To and from compiled code. */

bool report_loop(struct thread *thread, struct op *op, union value *registers)
{
    struct frame *frame = registers_frame(registers);
    struct translation *translation = frame_translation(frame);
    struct code *code = translation_code(translation);
    if (!countdown_report(translation, op, true))
        return false;
    if (!op->a && interp_hooks.hot_call)
        interp_hooks.hot_call(thread, code);
    loop_body body = op->a && interp_hooks.hot_loop ? interp_hooks.hot_loop(thread, code, op->bci) : NULL;
    if (!body || (uintptr_t)(thread->interp_top + code->max_locals) >= thread->true_interp_limit)
        return false;

    const struct site_state *state = site_state_of_op(translation, op);
    union value *locals = thread->interp_top;
    memset(locals, 0, code->max_locals * sizeof *locals);
    for (const struct live_slot *live = state->slots; live < state->slots + state->count; live++)
        if (live->slot != NO_SLOT)
            locals[live->slot] = registers[live->home];
    frame_pop(thread, frame);
    thread->interp_top = (union value *)frame;
    struct frame *caller = thread->top_frame;
    uint64_t result = call_with_thread(code->method, locals, body, thread);
    if (thread->top_frame == caller)
        registers->bits = result;
    return true;
}

static __thread struct {
    struct frame *outermost;
    struct op *start;
} pushed;

static void fill_registers(union value *registers, const struct site_state *state, const struct interp_state *given)
{
    uint32_t given_slots = given->code->max_locals + given->stack_slots;
    for (const struct live_slot *live = state->slots; live < state->slots + state->count; live++) {
        /* A frame that is about to throw is given no operand stack, but the collector still reads what a call keeps. */
        bool is_missing_root = live->slot >= given_slots && live->is_root && !live->is_operand;
        if (live->slot == NO_SLOT || live->is_unread || is_missing_root)
            registers[live->home].bits = 0;
        else if (live->slot < given_slots)
            registers[live->home] = given->slots[live->slot];
    }
}

/* The operation would compare again, but only the comparison's result is left. */
static struct op *take_fused_branch(struct op *op, const struct interp_state *given)
{
    int32_t order = given->slots[given->code->max_locals + given->stack_slots - 1].i;
    const bool conditions[] = {order == 0, order != 0, (order < 0), order >= 0, (order > 0), order <= 0};
    bool taken = conditions[given->code->bytes[given->bci] - OP_IFEQ];
    count_edge(op, taken ? EDGE_TAKEN : EDGE_NOT_TAKEN);
    return op_at(op, taken ? op->jump : operation_sizes[DO_IF_LONG_EQ]);
}

/* The frames' monitors are the topmost on the lock stack, in the frames' order. */
static void claim_monitors(struct thread *thread, unsigned frame_count)
{
    const struct lock_entry *lock = thread->lock_top;
    for (struct frame *frame = thread->top_frame; frame_count--; frame = frame->caller) {
        struct translation *translation = frame_translation(frame);
        if (translation->monitors_register != NO_REGISTER) {
            uint32_t held = site_state_of_op(translation, frame_op(frame))->monitors;
            frame_registers(frame)[translation->monitors_register].j = held;
            lock -= held;
        }
        if (translation->lock_register != NO_REGISTER)
            frame_registers(frame)[translation->lock_register].bits = (--lock)->object;
    }
}

unsigned interp_monitors_held(const struct interp_state *state)
{
    struct translation *translation = translation_of(state->code);
    return site_state_of_instruction(translation, state->bci)->monitors + (translation->lock_register != NO_REGISTER);
}

void interp_push_frames(struct thread *self, const struct interp_state *states, unsigned count)
{
    struct frame *frame = pushed.outermost = (struct frame *)self->interp_top;
    for (const struct interp_state *given = states; given < states + count; given++) {
        struct translation *translation = translation_of(given->code);
        union value *registers = frame_registers(frame);
        struct op *call = given + 1 < states + count ? translation_site(translation, given->bci) : NULL;
        const struct site_state *state =
            call ? site_state_of_op(translation, call) : site_state_of_instruction(translation, given->bci);
        *frame = (struct frame){self->top_frame, state->site, low_from(translation)};
        fill_registers(registers, state, given);
        self->top_frame = frame;
        self->interp_top = registers + translation->frame_bytes / sizeof(union value);
        if (call) {
            frame = registers_frame(registers + call->base);
        } else if (self->exception) {
            pushed.start = NULL;
        } else {
            struct op *start = translation_op(translation, state->offset);
            pushed.start = state->is_fused_branch ? take_fused_branch(start, given) : start;
        }
    }
    claim_monitors(self, count);
}

struct frame *outermost_pushed_frame(void) { return pushed.outermost; }
struct op *pushed_frames_start(void) { return pushed.start; }
