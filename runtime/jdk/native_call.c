/* Calling a JNI method. Integer arguments are widened to whole registers, which suits a callee of any width.
 * Hot code does the usual case in line, in jit/gcc/emit_native.c. */
#include "runtime/jdk/jni_functions.h"
#include "runtime/jdk/native_binding.h"
#include "runtime/model/frame.h"
#include "runtime/thread/attention.h"
#include "runtime/thread/monitor.h"

#include <stdarg.h>
#include <sys/param.h>

typedef struct both_results (*direct_function)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                                               uint64_t, uint64_t, uint64_t, double, double, double, double, double,
                                               double, double, double);
static_assert(DIRECT_INTEGERS == 10 && DIRECT_FLOATS == 8, "direct_function spells these out");

enum { MOST_NATIVE_ARGUMENTS = 2 + UINT8_MAX };

static inline bool is_floating(char type) { return type == 'F' || type == 'D'; }

static inline union value choose_result(struct both_results results, char type)
{
    return is_floating(type) ? (union value){.d = results.floating} : (union value){.bits = results.integer};
}

/* The function reads only those arguments that have been set. */
static union value call_directly(void *function, const union value *i, char result_type)
{
    const union value *f = i + DIRECT_INTEGERS;
    struct both_results results = ((direct_function)function)(
        i[0].bits, i[1].bits, i[2].bits, i[3].bits, i[4].bits, i[5].bits, i[6].bits, i[7].bits, i[8].bits, i[9].bits,
        f[0].d, f[1].d, f[2].d, f[3].d, f[4].d, f[5].d, f[6].d, f[7].d);
    return choose_result(results, result_type);
}

static NOINLINE union value call_through_ffi(void *function, ffi_cif *cif, union value *arguments)
{
    void *addresses[MOST_NATIVE_ARGUMENTS];
    for (unsigned i = 0; i < cif->nargs; i++)
        addresses[i] = &arguments[i];
    union value result = {0};
    ffi_call(cif, FFI_FN(function), &result, addresses);
    return result;
}

/* What a call changes in the thread, and puts back. */
struct native_activation {
    struct frame frame;
    ref_t *outer_top, *outer_floor;
};

/* The arguments are in handles from outer_top up. False means that an exception is pending. */
static ALWAYS_INLINE bool begin(struct thread *self, struct native_activation *call, struct method *method,
                                ref_t *outer_top)
{
    call->outer_top = outer_top;
    call->outer_floor = self->locals.floor;
    self->locals.floor = self->handle_top;
    frame_push_native(self, &call->frame, method);
    return likely((uintptr_t)call > load_relaxed(&self->stack_limit)) || thread_check_stack(self, NULL);
}

static ALWAYS_INLINE uint64_t end(struct thread *self, struct native_activation *call, char result_type,
                                  union value result)
{
    if (unlikely(load_relaxed(&self->poll)) && !thread_attend(self))
        result.bits = 0;
    if (likely(!self->exception))
        result = value_from_jni(result_type, result);
    frame_pop(self, &call->frame);
    self->locals.floor = call->outer_floor;
    self->handle_top = call->outer_top;
    return result.bits;
}

enum { NAMED_ARGUMENTS = 5 };

/* The Java arguments, receiver first, are those of named and then those of rest. */
static NOINLINE uint64_t call_in_general(struct thread *self, struct method *method, const uint64_t *named,
                                         va_list rest)
{
    void *function = load_acquire(&native_functions[load_acquire(&method->native_binding)]);
    const struct native_binding *binding =
        function ? &native_bindings[method->native_binding] : native_binding_for(method);

    unsigned taken = !method_is_static(method);
    ref_t subject = taken ? (ref_t)named[0] : method->holder->mirror;
    /* The lock has a handle of its own, since the native code may delete the one that it is given. */
    handle_t lock = handle_new(self, subject);
    union value arguments[MAX(method->argument_count + 2, DIRECT_INTEGERS + DIRECT_FLOATS)];
    arguments[0].bits = (uintptr_t)jni_env(self);
    arguments[1].bits = (uintptr_t)handle_new(self, subject);
    const uint16_t *position = binding->positions;
    for (const char *type = binding->parameters; *type; type++) {
        uint64_t bits = taken < NAMED_ARGUMENTS ? named[taken++] : va_arg(rest, uint64_t);
        arguments[*position++].bits = *type == 'L' ? (uintptr_t)jni_local(self, (ref_t)bits) : bits;
    }

    struct native_activation call;
    union value result = {0};
    if (begin(self, &call, method, lock) && (function || (function = native_bind_by_name(self, method)))) {
        if (method->access & ACC_SYNCHRONIZED)
            monitor_enter(self, *lock);
        thread_enter_safe(self);
        result = binding->cif ? call_through_ffi(function, binding->cif, arguments)
                              : call_directly(function, arguments, method->result_type);
        thread_leave_safe(self);
        if (method->access & ACC_SYNCHRONIZED)
            monitor_exit_native(self, *lock);
    }
    return end(self, &call, method->result_type, result);
}

typedef struct both_results (*simple_function)(JNIEnv *, handle_t, uint64_t, uint64_t, uint64_t, uint64_t, double,
                                               double, double, double);
static_assert(SIMPLE_PARAMETERS == 4, "simple_function spells these out");

static inline double as_double(uint64_t bits) { return (union value){.bits = bits}.d; }

/* The parameters are all integers or all floating, so each goes in both its integer and its floating register. */
static ALWAYS_INLINE uint64_t call_simply(struct thread *self, struct method *method, simple_function function,
                                          unsigned references, ref_t subject, uint64_t a, uint64_t b, uint64_t c,
                                          uint64_t d)
{
    handle_t subject_handle = handle_new(self, subject);
    if (references) {
        a = references & 1 ? (uintptr_t)jni_local(self, (ref_t)a) : a;
        b = references & 2 ? (uintptr_t)jni_local(self, (ref_t)b) : b;
        c = references & 4 ? (uintptr_t)jni_local(self, (ref_t)c) : c;
        d = references & 8 ? (uintptr_t)jni_local(self, (ref_t)d) : d;
    }
    struct native_activation call;
    struct both_results results = {0};
    if (begin(self, &call, method, subject_handle)) {
        thread_enter_safe(self);
        results =
            function(jni_env(self), subject_handle, a, b, c, d, as_double(a), as_double(b), as_double(c), as_double(d));
        thread_leave_safe(self);
    }
    return end(self, &call, method->result_type, choose_result(results, method->result_type));
}

uint64_t native_call(struct method *method, uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, ...)
{
    struct thread *self = current_thread;
    uint32_t row = load_acquire(&method->native_binding);
    const struct native_binding *binding = &native_bindings[row];
    void *function = load_acquire(&native_functions[row]);
    if (likely(function && binding->simple))
        return method_is_static(method)
                   ? call_simply(self, method, function, binding->references, method->holder->mirror, a, b, c, d)
                   : call_simply(self, method, function, binding->references, (ref_t)a, b, c, d, e);

    va_list rest;
    va_start(rest, e);
    uint64_t result = call_in_general(self, method, (uint64_t[NAMED_ARGUMENTS]){a, b, c, d, e}, rest);
    va_end(rest);
    return result;
}
