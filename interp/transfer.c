/* The passages between the interpreter and everything else. See machine.h for the rules of this file. */
#include "interp/frames.h"
#include "interp/machine.h"
#include "interp/slow_paths.h"
#include "interp/stitch.h"
#include "runtime/base/assembly.h"
#include "runtime/link/call.h"
#include "runtime/link/load.h"

#include <stdarg.h>

/* Leaving for a while. */

static ALWAYS_INLINE void stop_holding_operands(void)
{
    struct frame *frame = registers_frame(fp);
    frame->site = low_from(ip) | SITE_HOLDS_OPERANDS;
    self->top_frame = frame;
    self->interp_top = fp + frame_translation(frame)->frame_bytes / sizeof(union value);
}

void transfer_slow_path(slow_path routine)
{
    stop_holding_operands();
    operation_handlers[routine(self, ip, fp)]();
}

/* The top frame is up to date, and may be a boundary. */
void transfer_unwind(void)
{
    ip = unwind_frames(self);
    if (!ip)
        return handler_LEAVE();
    fp = frame_registers(self->top_frame);
    dispatch();
}

/* Calls out. */

static ALWAYS_INLINE uint64_t call_entry(struct method *method, const union value *arguments)
{
    return call_with_words(low_address(load_acquire(&method->entry)), method, &arguments->bits, method->argument_count);
}

static ALWAYS_INLINE void finish_call(uint64_t result)
{
    if (unlikely(self->exception))
        return transfer_unwind();
    fp[ip->a].bits = result;
    ip = op_at(ip, CALL_BYTES);
    dispatch();
}

/* NULL means that the call is over, with its result in the first argument's place. */
static NOINLINE struct translation *prepare_or_call(struct method *method, union value *arguments, bool interpret)
{
    struct translation *translation = prepare_call(self, &method, arguments, interpret);
    if (!translation && !self->exception)
        arguments->bits = call_entry(method, arguments);
    return translation;
}

static NOINLINE void transfer_unprepared_call(struct method *method)
{
    bool is_stale = load_acquire(&method->entry) == STUB_ENTRY(STUB_INTERPRETER) && load_relaxed(&self->interp_limit);
    stop_in_call(ip, fp + ip->base);
    struct translation *translation = prepare_or_call(method, fp + ip->base, false);
    if (!translation)
        return finish_call(fp[ip->base].bits);
    if (is_stale)
        class_table_retarget(ip, method);
    enter_frame(ip, fp + ip->base, low_from(translation));
}

void transfer_call_with_arguments_placed(struct method *method)
{
    union value *arguments = fp + ip->base;
    low_t callee = callee_of(method);
    if (!(callee & CALLEE_IS_METHOD) && frame_fits(arguments, low_address(callee)))
        return enter_frame(ip, arguments, callee);
    if (!may_call_entry(load_acquire(&method->entry), arguments))
        return transfer_unprepared_call(method);
    stop_in_call(ip, fp + ip->base);
    finish_call(call_entry(method, arguments));
}

void transfer_call(low_t callee)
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
    transfer_call_with_arguments_placed(method);
}

void transfer_missed_receiver(void)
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
    transfer_call_with_arguments_placed(method);
}

/* Handing a frame over to compiled code. */

static ALWAYS_INLINE void finish_frame(struct frame *caller, uint64_t result)
{
    if (self->exception)
        return transfer_unwind();
    return_to(caller, result);
}

void transfer_counted_call(void)
{
    struct frame *caller = self->top_frame = registers_frame(fp)->caller;
    struct method *method = low_address(ip->x);
    report_calls(self, ip, fp);
    /* Whoever came through a boundary has chosen to have it interpreted. */
    if (load_acquire(&method->entry) == STUB_ENTRY(STUB_INTERPRETER) || !frame_is_interpreted(caller)) {
        ip = op_at(ip, operation_sizes[DO_COUNTED_CALL]);
        return dispatch();
    }
    class_table_retarget(frame_op(caller), method);
    self->interp_top = fp;
    finish_frame(caller, call_entry(method, fp));
}

static ALWAYS_INLINE void start_pushed_frames(void)
{
    ip = pushed_frames_start();
    fp = frame_registers(self->top_frame);
    if (!ip)
        return transfer_unwind();
    dispatch();
}

void transfer_counted_loop(void)
{
    struct frame *caller = registers_frame(fp)->caller;
    stop_holding_operands();
    if (!report_loop(self, ip, fp))
        return handler_LOOP();
    if (self->top_frame != caller)
        return start_pushed_frames();
    finish_frame(caller, fp->bits);
}

/* Coming in. Each entrance keeps the machine registers for its caller, which may be an outer interpreter. */

struct outside {
    union value *fp, *interp_top;
    const char *handler_base;
    struct op *ip;
    struct thread *self;
};

static ALWAYS_INLINE struct outside come_in(struct thread *thread, union value *interp_top)
{
    struct outside outside = {fp, interp_top, handler_base, ip, self};
    self = thread;
    handler_base = HANDLER_BASE;
    return outside;
}

static ALWAYS_INLINE void go_out(struct outside outside)
{
    self->interp_top = outside.interp_top;
    fp = outside.fp;
    handler_base = outside.handler_base;
    ip = outside.ip;
    self = outside.self;
}

/* The arguments are just past a frame's room at interp_top. */
static ALWAYS_INLINE uint64_t interpret(struct thread *thread, struct method *method)
{
    struct outside outside = come_in(thread, thread->interp_top);
    struct boundary boundary = {.frame = {self->top_frame, boundary_site, 0}};
    fp = self->interp_top + FRAME_SLOTS;
    const struct translation *translation = method->code ? low_address(load_acquire(&method->code->translation)) : NULL;
    if (unlikely(!translation || !frame_fits(fp, translation) ||
                 (uintptr_t)&boundary <= load_relaxed(&self->stack_limit)))
        translation = prepare_or_call(method, fp, true);
    if (likely(translation)) {
        *registers_frame(fp) = (struct frame){&boundary.frame, 0, low_from(translation)};
        ip = translation_op(translation, 0);
        dispatch();
        frame_pop(self, &boundary.frame);
    } else {
        boundary.result = *fp;
    }
    go_out(outside);
    return boundary.result.bits;
}

static uint64_t interpreter_entry(struct method *method, uint64_t first, uint64_t second, uint64_t third,
                                  uint64_t fourth, uint64_t fifth, ...)
{
    struct thread *thread = current_thread;
    union value *arguments = thread->interp_top + FRAME_SLOTS;
    arguments[0].bits = first;
    arguments[1].bits = second;
    arguments[2].bits = third;
    arguments[3].bits = fourth;
    arguments[4].bits = fifth;
    if (unlikely(method->argument_count > ENTRY_REGISTER_ARGUMENTS)) {
        va_list rest;
        va_start(rest, fifth);
        for (unsigned i = ENTRY_REGISTER_ARGUMENTS; i < method->argument_count; i++)
            arguments[i].bits = va_arg(rest, uint64_t);
        va_end(rest);
    }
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
    struct outside outside = come_in(thread, (union value *)outermost);
    struct boundary boundary = {.frame = {outermost->caller, boundary_site, 0}};
    outermost->caller = &boundary.frame;
    start_pushed_frames();
    frame_pop(self, &boundary.frame);
    go_out(outside);
    return boundary.result.bits;
}

void interp_init(void)
{
    frames_init();
    stitch_init();
    call_method = call_from_c;
    entry_stub_bind(STUB_INTERPRETER, interpreter_entry);
    classes_on_unloading(class_tables_purge);
}
