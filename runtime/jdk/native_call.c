/* Calling a JNI method. Integer arguments are widened to whole registers, which suits a callee of any width. */
#include "runtime/jdk/jni_functions.h"
#include "runtime/jdk/native_binding.h"
#include "runtime/link/throw.h"
#include "runtime/model/frame.h"
#include "runtime/thread/attention.h"
#include "runtime/thread/monitor.h"

#include <stdarg.h>

/* The System V convention fills integer and floating registers independently and returns this in rax and xmm0, so one
 * function type calls every function that has no more arguments of either kind. */
struct both_results {
    uint64_t integer;
    double floating;
};
typedef struct both_results (*direct_function)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                                               uint64_t, uint64_t, uint64_t, double, double, double, double, double,
                                               double, double, double);
static_assert(DIRECT_INTEGERS == 10 && DIRECT_FLOATS == 8, "direct_function spells these out");

enum { MOST_NATIVE_ARGUMENTS = 2 + UINT8_MAX };

static inline bool is_floating(char type) { return type == 'F' || type == 'D'; }

/* A reference becomes a handle, or NULL. */
static ALWAYS_INLINE uint64_t native_argument(struct thread *self, char type, union value value)
{
    return type == 'L' ? (uintptr_t)jni_local(self, value.ref) : value.bits;
}

/* arguments has the JNIEnv, the class or receiver, and then the declared ones. */
static ALWAYS_INLINE union value call_directly(void *function, const char *parameters, const union value *arguments,
                                               char result_type)
{
    uint64_t i[DIRECT_INTEGERS] = {arguments[0].bits, arguments[1].bits};
    double f[DIRECT_FLOATS] = {0};
    unsigned integers = 2, floats = 0;
    for (arguments += 2; *parameters; arguments++) {
        if (unlikely(is_floating(*parameters++)))
            f[floats++] = arguments->d;
        else
            i[integers++] = arguments->bits;
    }
    struct both_results results = ((direct_function)function)(i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7], i[8],
                                                              i[9], f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]);
    return is_floating(result_type) ? (union value){.d = results.floating} : (union value){.bits = results.integer};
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

static COLD void unlock_failed(struct thread *self)
{
    throw_new(self, EXC_ILLEGAL_MONITOR_STATE, "current thread is not owner");
}

static ALWAYS_INLINE union value run(struct thread *self, struct method *method, const struct native_binding *binding,
                                     void *function, union value *arguments)
{
    handle_t subject = (handle_t)arguments[1].bits;
    bool synchronized = method->access & ACC_SYNCHRONIZED;
    if (unlikely(synchronized)) {
        /* A handle of its own, since the native code may delete the one that it is given. */
        subject = handle_new(self, *subject);
        monitor_enter(self, *subject);
    }
    ref_t *outer_floor = self->locals.floor;
    self->locals.floor = self->handle_top;

    thread_enter_safe(self);
    union value result = unlikely(binding->cif)
                             ? call_through_ffi(function, binding->cif, arguments)
                             : call_directly(function, binding->parameters, arguments, method->result_type);
    thread_leave_safe(self);

    self->locals.floor = outer_floor;
    if (unlikely(synchronized) && !monitor_exit(self, *subject))
        unlock_failed(self);
    if (unlikely(load_relaxed(&self->poll)) && !thread_attend(self))
        return result;
    return self->exception ? result : value_from_jni(method->result_type, result);
}

uint64_t native_call(struct method *method, ...)
{
    struct thread *self = current_thread;
    const struct native_binding *binding = &native_bindings[load_acquire(&method->native_binding)];
    void *function = load_acquire(&binding->function);
    if (unlikely(!function))
        binding = native_binding_for(method);

    HANDLE_SCOPE(self);
    union value arguments[method->argument_count + 2], *next = arguments;
    va_list passed;
    va_start(passed, method);
    (next++)->bits = (uintptr_t)jni_env(self);
    ref_t subject = method_is_static(method) ? method->holder->mirror : (ref_t)va_arg(passed, uint64_t);
    (next++)->bits = (uintptr_t)handle_new(self, subject);
    for (const char *type = binding->parameters; *type; type++)
        (next++)->bits = native_argument(self, *type, (union value){.bits = va_arg(passed, uint64_t)});
    va_end(passed);

    struct frame frame;
    frame_push_native(self, &frame, method);
    union value result = {0};
    if ((likely((uintptr_t)&frame > load_relaxed(&self->stack_limit)) || thread_check_stack(self, NULL)) &&
        (likely(function) || (function = native_bind_by_name(self, method))))
        result = run(self, method, binding, function, arguments);
    frame_pop(self, &frame);
    return result.bits;
}
