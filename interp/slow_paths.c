#include "interp/slow_paths.h"

#include "interp/class_table.h"
#include "interp/counting.h"
#include "interp/profile.h"
#include "interp/trace.h"
#include "runtime/link/allocate.h"
#include "runtime/link/resolve.h"
#include "runtime/link/throw.h"
#include "runtime/model/bytecode.h"
#include "runtime/model/safepoint.h"
#include "runtime/thread/attention.h"
#include "runtime/thread/monitor.h"

static enum operation unless_thrown(bool succeeded, enum operation next) { return succeeded ? next : DO_UNWIND; }
static enum operation thrown(UNUSED bool result_of_throw) { return DO_UNWIND; }

enum operation slow_null_pointer(struct thread *thread, UNUSED struct op *op, UNUSED union value *registers)
{
    return thrown(throw_null_pointer(thread));
}

enum operation slow_division_by_zero(struct thread *thread, UNUSED struct op *op, UNUSED union value *registers)
{
    return thrown(throw_division_by_zero(thread));
}

enum operation slow_bad_index(struct thread *thread, struct op *op, union value *registers)
{
    return thrown(throw_array_index(thread, registers[op->c].i, array_length(registers[op->b].ref)));
}

enum operation slow_bad_constant_index(struct thread *thread, struct op *op, union value *registers)
{
    return thrown(throw_array_index(thread, op->c, array_length(registers[op->b].ref)));
}

enum operation slow_bad_element(struct thread *thread, struct op *op, union value *registers)
{
    return thrown(throw_array_store(thread, object_class(registers[op->a].ref)));
}

enum operation slow_bad_cast(struct thread *thread, struct op *op, union value *registers)
{
    return thrown(throw_class_cast(thread, object_class(registers[op->b].ref), low_address(op->x)));
}

enum operation slow_throw(struct thread *thread, struct op *op, union value *registers)
{
    thread->exception = registers[op->b].ref;
    return thread->exception ? DO_UNWIND : DO_NULL_POINTER;
}

enum operation slow_allocate(struct thread *thread, struct op *op, union value *registers)
{
    struct klass *klass = low_address(op->x);
    ref_t object = class_is_array(klass) ? array_new(thread, klass, registers[op->b].i) : object_new(thread, klass);
    if (object)
        registers[op->a].bits = object;
    return unless_thrown(object, DO_STEP_16);
}

/* The c lengths are in the registers from b on. */
enum operation slow_new_multi_array(struct thread *thread, struct op *op, union value *registers)
{
    const struct code *code = registers_code(registers);
    struct klass *klass = resolve_class(thread, code->pool, bytecode_pool_index(code->bytes, op->bci));
    if (!klass)
        return DO_UNWIND;
    int32_t lengths[UINT8_MAX];
    for (unsigned i = 0; i < op->c; i++)
        lengths[i] = registers[op->b + i].i;
    ref_t array = array_new_multi(thread, klass, op->c, lengths);
    if (array)
        registers[op->a].bits = array;
    return unless_thrown(array, DO_STEP_12);
}

enum operation slow_register_finalizer(struct thread *thread, struct op *op, union value *registers)
{
    return unless_thrown(object_register_finalizer(thread, registers[op->b].ref), DO_STEP_12);
}

enum operation slow_attend(struct thread *thread, UNUSED struct op *op, UNUSED union value *registers)
{
    return unless_thrown(thread_attend(thread), DO_GOTO);
}

enum operation slow_new_type(UNUSED struct thread *thread, struct op *op, union value *registers)
{
    if (class_table_add(registers_code(registers), op, object_class(registers[op->b].ref), 0) > 2 * PROFILE_TYPES)
        op_replace(op, DO_WATCH_NULL);
    return DO_STEP_16;
}

/* Monitors. A frame may release only what it locked, and must have released all of that when it ends. */

static bool throw_not_owner(struct thread *thread)
{
    return throw_new(thread, EXC_ILLEGAL_MONITOR_STATE, "current thread is not owner");
}

enum operation slow_monitor_enter(struct thread *thread, struct op *op, union value *registers)
{
    monitor_enter(thread, registers[op->b].ref);
    registers[op->a].j++;
    return DO_STEP_12;
}

/* False if the method has already given up its own monitor. */
static bool release_method_lock(struct thread *thread, union value *lock)
{
    ref_t object = lock->ref;
    lock->bits = 0;
    return object && monitor_exit(thread, object);
}

enum operation slow_monitor_exit(struct thread *thread, struct op *op, union value *registers)
{
    ref_t object = registers[op->b].ref;
    unsigned lock = frame_translation(registers_frame(registers))->lock_register;
    if (registers[op->a].j && monitor_exit(thread, object)) {
        registers[op->a].j--;
        return DO_STEP_12;
    }
    if (lock != NO_REGISTER && registers[lock].ref == object && release_method_lock(thread, &registers[lock]))
        return DO_STEP_12;
    return thrown(throw_not_owner(thread));
}

enum operation slow_lock_method(struct thread *thread, struct op *op, union value *registers)
{
    monitor_enter(thread, registers[op->b].ref);
    return DO_STEP_12;
}

enum operation slow_unlock_method(struct thread *thread, struct op *op, union value *registers)
{
    return unless_thrown(release_method_lock(thread, &registers[op->b]) || throw_not_owner(thread), DO_STEP_12);
}

enum operation slow_unbalanced_return(struct thread *thread, UNUSED struct op *op, UNUSED union value *registers)
{
    return thrown(throw_plain(thread, EXC_ILLEGAL_MONITOR_STATE));
}

/* For a frame that an exception is leaving. */
static void release_monitors(struct thread *thread, const struct translation *translation, union value *registers)
{
    bool balanced = true;
    if (translation->monitors_register != NO_REGISTER) {
        int64_t *held = &registers[translation->monitors_register].j;
        balanced = !*held;
        while (*held && thread->lock_top > thread->lock_base && monitor_exit(thread, thread->lock_top[-1].object))
            --*held;
    }
    if (translation->lock_register != NO_REGISTER)
        balanced &= release_method_lock(thread, &registers[translation->lock_register]);
    if (!balanced)
        throw_plain(thread, EXC_ILLEGAL_MONITOR_STATE);
}

struct unwound unwind_frames(struct thread *thread)
{
    for (;;) {
        struct frame *frame = thread->top_frame;
        struct translation *translation = frame_translation(frame);
        const struct code *code = translation_code(translation);
        union value *registers = frame_registers(frame);
        uint32_t bci = frame_op(frame)->bci;
        thread->interp_top = registers + translation->frame_bytes / sizeof(union value);

        int target = code->handler_count ? exception_find_handler(thread, code, bci) : -1;
        if (translation->is_traced)
            trace_exception(thread, target);
        count_exception(translation, bci, target);
        if (target >= 0) {
            /* A handler can close a loop that has no branch. */
            if ((uint32_t)target <= bci)
                safepoint_poll(thread);
            registers[translation->stack_register].bits = exception_take(thread);
            return (struct unwound){frame, translation_landing(translation, (uint32_t)target)};
        }
        release_monitors(thread, translation, registers);
        frame_pop(thread, frame);
        if (frame->data & FRAME_IS_NESTED)
            return (struct unwound){frame, NULL};
    }
}
