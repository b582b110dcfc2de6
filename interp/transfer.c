/* The passages between the interpreter and everything else. See machine.h for the rules of this file. */
#include "interp/frames.h"
#include "interp/machine.h"
#include "interp/slow_paths.h"
#include "interp/stitch.h"
#include "runtime/base/assembly.h"
#include "runtime/link/call.h"
#include "runtime/link/load.h"

/* Leaving for a while. */

static ALWAYS_INLINE void stop_holding_operands(void)
{
    struct frame *frame = registers_frame(fp);
    frame->site = low_from(ip) | SITE_HOLDS_OPERANDS;
    self->top_frame = frame;
    self->interp_top = fp + frame_translation(frame)->frame_bytes / sizeof(union value);
}

uint64_t transfer_slow_path(slow_path routine)
{
    stop_holding_operands();
    return operation_handlers[routine(self, ip, fp)]();
}

/* The top frame is up to date. */
NOINLINE uint64_t transfer_unwind(void)
{
    struct unwound unwound = unwind_frames(self);
    fp = frame_registers(unwound.frame);
    ip = unwound.handler;
    return ip ? dispatch() : 0;
}

/* Calls out. */

static ALWAYS_INLINE uint64_t call_entry(struct method *method, const union value *arguments)
{
    return call_with_words(low_address(load_acquire(&method->entry)), method, &arguments->bits, method->argument_count);
}

static ALWAYS_INLINE uint64_t finish_call(uint64_t result)
{
    if (unlikely(self->exception))
        return transfer_unwind();
    fp[ip->a].bits = result;
    ip = op_at(ip, CALL_BYTES);
    return dispatch();
}

/* NULL means that the call is over, with its result in the first argument's place. */
static NOINLINE struct translation *prepare_or_call(struct method *method, union value *arguments, bool interpret)
{
    struct translation *translation = prepare_call(self, &method, arguments, interpret);
    if (!translation && !self->exception)
        arguments->bits = call_entry(method, arguments);
    return translation;
}

static NOINLINE uint64_t transfer_unprepared_call(struct method *method)
{
    bool is_stale = load_acquire(&method->entry) == STUB_ENTRY(STUB_INTERPRETER) && load_relaxed(&self->interp_limit);
    stop_in_call(ip, fp + ip->base);
    struct translation *translation = prepare_or_call(method, fp + ip->base, false);
    if (!translation)
        return finish_call(fp[ip->base].bits);
    if (is_stale)
        class_table_retarget(ip, method, fp + ip->base);
    return enter_frame(ip, fp + ip->base, low_from(translation), 0);
}

uint64_t transfer_call_with_arguments_placed(struct method *method)
{
    union value *arguments = fp + ip->base;
    low_t callee = callee_of(method);
    if (!(callee & CALLEE_IS_METHOD) && stack_has_room(arguments))
        return enter_frame(ip, arguments, callee, 0);
    if (!may_call_entry(load_acquire(&method->entry), arguments))
        return transfer_unprepared_call(method);
    stop_in_call(ip, fp + ip->base);
    return finish_call(call_entry(method, arguments));
}

uint64_t transfer_call(low_t callee)
{
    struct method *method = callee_method(callee);
    low_t entry = load_acquire(&method->entry);
    union value *arguments = fp + ip->base;
    uint64_t first = fp[ip->b].bits, second = fp[ip->c].bits, third = fp[ip->d].bits, fourth = fp[ip->e].bits;
    if (likely(may_call_entry(entry, arguments) && method->argument_count <= ENTRY_REGISTER_ARGUMENTS)) {
        stop_in_call(ip, fp + ip->base);
        return finish_call(entry_function(entry)(method, first, second, third, fourth, arguments[CALL_OPERANDS].bits));
    }
    arguments[0].bits = first;
    arguments[1].bits = second;
    arguments[2].bits = third;
    arguments[3].bits = fourth;
    if (entry == STUB_ENTRY(STUB_INTERPRETER))
        return transfer_unprepared_call(method);
    return transfer_call_with_arguments_placed(method);
}

uint64_t transfer_missed_receiver(void)
{
    low_t met = load_acquire(&ip->x);
    const struct class_row *row =
        met & CLASS_TABLE_TAG ? class_table_visit(met, object_header(fp[ip->b].ref)->klass) : NULL;
    struct method *method = row ? callee_method(load_acquire(&row->callee)) : NULL;
    if (!method) {
        stop_holding_operands();
        method = link_receiver(self, ip, fp);
        if (!method)
            return transfer_unwind();
    }
    union value *arguments = fp + ip->base;
    arguments[0] = fp[ip->b];
    arguments[1] = fp[ip->c];
    arguments[2] = fp[ip->d];
    arguments[3] = fp[ip->e];
    return transfer_call_with_arguments_placed(method);
}

/* Handing a frame over to compiled code. */

/* The frame is no longer linked, and may have been overwritten. */
static ALWAYS_INLINE uint64_t finish_frame(unsigned flags, uint64_t result)
{
    if (flags & FRAME_IS_NESTED)
        return result;
    return self->exception ? transfer_unwind() : return_to(self->top_frame, result);
}

uint64_t transfer_counted_call(void)
{
    struct frame *frame = registers_frame(fp);
    struct method *method = registers_code(fp)->method;
    unsigned flags = frame->data & FRAME_FLAGS;
    frame_pop(self, frame);
    if (!report_calls(self, ip, fp) || flags & FRAME_FROM_ENTRY) {
        ip = op_at(ip, operation_sizes[DO_COUNTED_CALL]);
        return dispatch();
    }
    class_table_retarget(frame_op(frame->caller), method, fp);
    self->interp_top = fp;
    return finish_frame(flags, call_entry(method, fp));
}

static ALWAYS_INLINE uint64_t start_pushed_frames(void)
{
    ip = pushed_frames_start();
    fp = frame_registers(self->top_frame);
    if (!ip)
        return transfer_unwind();
    return dispatch();
}

uint64_t transfer_counted_loop(void)
{
    struct frame *caller = registers_frame(fp)->caller;
    unsigned flags = registers_frame(fp)->data & FRAME_FLAGS;
    stop_holding_operands();
    if (!report_loop(self, ip, fp))
        return handler_LOOP();
    if (self->top_frame == caller)
        return finish_frame(flags, fp->bits);
    outermost_pushed_frame()->data |= flags;
    return start_pushed_frames();
}

/* Coming in. Each entrance keeps the machine registers for its caller, which may be an outer interpreter. */

struct outside {
    union value *fp, *interp_top;
    struct frame *top_frame;
    const char *handler_base;
    struct op *ip;
    struct thread *self;
};

static ALWAYS_INLINE struct outside come_in(struct thread *thread, union value *interp_top, struct frame *top_frame)
{
    struct outside outside = {fp, interp_top, top_frame, handler_base, ip, self};
    self = thread;
    handler_base = HANDLER_BASE;
    return outside;
}

static ALWAYS_INLINE uint64_t go_out(struct outside outside, uint64_t result)
{
    self->interp_top = outside.interp_top;
    self->top_frame = outside.top_frame;
    fp = outside.fp;
    handler_base = outside.handler_base;
    ip = outside.ip;
    self = outside.self;
    return result;
}

/* The arguments are just past a frame's room at interp_top. */
static ALWAYS_INLINE uint64_t interpret(struct thread *thread, struct method *method)
{
    struct outside outside = come_in(thread, thread->interp_top, thread->top_frame);
    fp = self->interp_top + FRAME_SLOTS;
    const struct translation *translation = method->code ? low_address(load_acquire(&method->code->translation)) : NULL;
    if (unlikely(!translation || !stack_has_room(fp + translation->frame_bytes / sizeof *fp) || !c_stack_has_room()))
        translation = prepare_or_call(method, fp, true);
    if (unlikely(!translation))
        return go_out(outside, fp->bits);
    registers_frame(fp)->caller = outside.top_frame;
    registers_frame(fp)->data = low_from(translation) | FRAME_IS_NESTED | FRAME_FROM_ENTRY;
    ip = translation_op(translation, 0);
    return go_out(outside, dispatch());
}

static uint64_t interpreter_entry(struct method *method, uint64_t first, uint64_t second, uint64_t third,
                                  uint64_t fourth, uint64_t fifth)
{
    struct thread *thread = current_thread;
    union value *arguments = thread->interp_top + FRAME_SLOTS;
    arguments[0].bits = first;
    arguments[1].bits = second;
    arguments[2].bits = third;
    arguments[3].bits = fourth;
    arguments[4].bits = fifth;
    /* The rest are where the caller left them. A va_list would double this frame, which mixed recursion repeats. */
    const volatile uint64_t *rest = __builtin_dwarf_cfa();
    for (unsigned i = ENTRY_REGISTER_ARGUMENTS; unlikely(i < method->argument_count); i++)
        arguments[i].bits = *rest++;
    return interpret(thread, method);
}

static union value call_from_c(struct thread *thread, struct method *method, const union value *arguments)
{
    struct thread *outside = self;
    self = thread;
    union value result = {.bits = call_entry(method, arguments)};
    self = outside;
    return result;
}

uint64_t interp_resume(struct thread *thread)
{
    struct frame *outermost = outermost_pushed_frame();
    struct outside outside = come_in(thread, (union value *)outermost, outermost->caller);
    outermost->data |= FRAME_IS_NESTED;
    return go_out(outside, start_pushed_frames());
}

void interp_init(void)
{
    frames_init();
    stitch_init();
    call_method = call_from_c;
    entry_stub_bind(STUB_INTERPRETER, interpreter_entry);
    classes_on_unloading(class_tables_purge);
}
