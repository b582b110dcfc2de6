/* The exceptions that compiled code's own checks throw. Such a check has failed often, and mostly fails in the same
 * way, so an exception is copied from an earlier one with the same message. Only its stack trace is made afresh. */
#include "jit/code/trap.h"

#include "gc/barrier.h"
#include "gc/heap.h"
#include "runtime/base/text.h"
#include "runtime/link/allocate.h"
#include "runtime/link/backtrace.h"
#include "runtime/link/throw.h"
#include "runtime/model/well_known.h"

enum { KINDS = TRAP_DIVISION_BY_ZERO - TRAP_NULL_POINTER + 1, MODELS_PER_KIND = 32 };

/* An Object[] of exceptions that no program has seen. Each keeps the check's operands, in a long[], in place of its
 * backtrace, so that one store publishes both. */
static handle_t models;

static uint64_t operands_of(struct failed_check check) { return (uint64_t)check.first << 32 | check.second; }

static int32_t place_of(struct failed_check check)
{
    uint64_t hash = operands_of(check) * 0x9E3779B97F4A7C15 >> 40;
    return (int32_t)((check.kind - TRAP_NULL_POINTER) * MODELS_PER_KIND + hash % MODELS_PER_KIND);
}

/* 0 if there is none. */
static ref_t find_model(struct failed_check check)
{
    handle_t table = load_acquire(&models);
    ref_t model = table ? load_acquire(&ARRAY_DATA(ref_t, *table)[place_of(check)]) : 0;
    bool fits = model && *ARRAY_DATA(uint64_t, field_ref(model, offsets.Throwable_backtrace)) == operands_of(check);
    return fits ? model : 0;
}

/* A cause that has not been set is the exception itself. */
static ref_t copy_exception(struct thread *self, handle_t original)
{
    struct klass *klass = object_class(*original);
    ref_t copy = object_allocate(self, klass, klass->instance_bytes, LIFETIME_UNKNOWN);
    if (!copy)
        return 0;
    memcpy(ref_address(copy) + OBJECT_FIELDS_OFFSET, ref_address(*original) + OBJECT_FIELDS_OFFSET,
           klass->instance_bytes - OBJECT_FIELDS_OFFSET);
    FIELD(ref_t, copy, offsets.Throwable_cause) = copy;
    if (!heap_is_young(copy))
        card_mark_range((const ref_t *)ref_address(copy), klass->instance_bytes / sizeof(ref_t));
    return copy;
}

static void make_table(struct thread *self)
{
    ref_t array = array_new(self, classes.object_array, KINDS * MODELS_PER_KIND);
    jit_lock();
    if (array && !models)
        store_release(&models, handle_new_global(array));
    jit_unlock();
}

/* The address of a class that is unloaded may come to mean another. */
static bool may_have_model(struct failed_check check)
{
    const struct klass *from = low_address(check.first), *to = low_address(check.second);
    return check.kind != TRAP_BAD_CAST || !(from->unloadable || to->unloadable);
}

/* Does nothing if the heap is full. */
static void keep_model(struct thread *self, struct failed_check check, handle_t exception)
{
    if (!load_acquire(&models))
        make_table(self);
    handle_t model = handle_new(self, self->exception ? 0 : copy_exception(self, exception));
    ref_t operands = *model ? array_new(self, primitive_class('J')->array, 1) : 0;
    self->exception = 0;
    if (!operands)
        return;
    *ARRAY_DATA(uint64_t, operands) = operands_of(check);
    field_set_ref(*model, offsets.Throwable_backtrace, operands);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    array_set_ref(*models, place_of(check), *model);
}

static ref_t construct(struct thread *self, struct failed_check check)
{
    static const char *const names[KINDS] = {EXC_NULL_POINTER, EXC_ARRAY_INDEX, EXC_CLASS_CAST, EXC_ARITHMETIC};
    switch (check.kind) {
    case TRAP_NULL_POINTER: throw_null_pointer(self); break;
    case TRAP_BAD_INDEX: throw_array_index(self, (int32_t)check.first, (int32_t)check.second); break;
    case TRAP_BAD_CAST: throw_class_cast(self, low_address(check.first), low_address(check.second)); break;
    default: throw_division_by_zero(self); break;
    }
    bool is_made = text_equals(object_class(self->exception)->name->text, names[check.kind - TRAP_NULL_POINTER]);
    return is_made ? exception_take(self) : 0;
}

ref_t failed_check_exception(struct thread *self, struct failed_check check)
{
    HANDLE_SCOPE(self);
    handle_t model = handle_new(self, find_model(check));
    handle_t exception = handle_new(self, *model ? copy_exception(self, model) : construct(self, check));
    if (*exception && *model)
        backtrace_fill(self, exception);
    else if (*exception && may_have_model(check))
        keep_model(self, check, exception);
    return *exception;
}
