/* Always optimised: dispatching ends in a jump, which leaves the arguments on the stack where the callee wants them. */
#include "jit/code/trap.h"

#include "runtime/link/allocate.h"
#include "runtime/link/members.h"
#include "runtime/link/resolve.h"
#include "runtime/thread/attention.h"
#include "runtime/thread/monitor.h"

#include <math.h>

#define ARGUMENT_PARAMETERS uint64_t receiver, uint64_t second, uint64_t third, uint64_t fourth, uint64_t fifth
#define ARGUMENT_NAMES receiver, second, third, fourth, fifth

static ALWAYS_INLINE uint64_t enter(struct method *method, ARGUMENT_PARAMETERS)
{
    uintptr_t entry = load_acquire(&method->entry);
    return ((uint64_t(*)(struct method *, ARGUMENT_PARAMETERS))entry)(method, ARGUMENT_NAMES);
}

/* Collects only if it throws, and then the arguments are dead. */
static NOINLINE struct method *select_or_throw(struct klass *klass, struct method *resolved)
{
    if (class_is_subtype(klass, resolved->holder))
        return method_select(current_thread, klass, resolved);
    throw_bad_receiver(current_thread, klass, &(struct call_target){.receiver_interface = resolved->holder});
    return NULL;
}

static uint64_t dispatch_slowly(struct method *resolved, ARGUMENT_PARAMETERS)
{
    struct method *method = select_or_throw(object_class((ref_t)receiver), resolved);
    return method ? enter(method, ARGUMENT_NAMES) : 0;
}

static ref_t new_multi_array(struct klass *array_class, uint64_t dimensions, const uint64_t *spills)
{
    int32_t lengths[dimensions];
    for (uint64_t i = 0; i < dimensions; i++)
        lengths[i] = (int32_t)spills[i];
    return array_new_multi(current_thread, array_class, (unsigned)dimensions, lengths);
}

/* fmod() takes a step for each bit of the quotient. A rounded quotient is the true one or one more, and in both cases
 * what is left fits a double, so a fused multiplication gives it exactly. */
static double floating_remainder(double dividend, double divisor)
{
    double size = fabs(divisor), quotient = trunc(fabs(dividend) / size);
    if (!(quotient < 0x1p52 && size < INFINITY))
        return fmod(dividend, divisor);
    double rest = fma(-quotient, size, fabs(dividend));
    return copysign(rest < 0 ? rest + size : rest, dividend);
}

static bool exit_monitor(uint64_t object) { return monitor_exit(current_thread, (ref_t)object); }

static void unlock_native(uint64_t object) { monitor_exit_native(current_thread, (ref_t)object); }

static bool attend(void) { return thread_attend(current_thread); }

void routines_install(void)
{
    const void *routines[ROUTINE_COUNT] = {
        [ROUTINE_TRAP] = jit_trap,
        [ROUTINE_DISPATCH] = routine_dispatch,
        [ROUTINE_NEW_MULTI_ARRAY] = new_multi_array,
        [ROUTINE_MONITOR_EXIT] = exit_monitor,
        [ROUTINE_ATTEND] = attend,
        [ROUTINE_MOVE] = memmove,
        [ROUTINE_NATIVE_UNLOCK] = unlock_native,
        [ROUTINE_FMOD] = floating_remainder,
        [ROUTINE_FMA] = fma,
        [ROUTINE_FMAF] = fmaf,
        [ROUTINE_TRY_ENTER] = routine_try_enter,
        [ROUTINE_TRY_EXIT] = routine_try_exit,
        [ROUTINE_PUSH_SKIPPED] = routine_push_skipped,
        [ROUTINE_IS_SUBTYPE] = routine_is_subtype,
    };
    memcpy((void *)routine_slot(0), routines, sizeof routines);
    entry_stub_bind(STUB_DISPATCH, dispatch_slowly);
    jit_trap_saves_avx = cpu_is_v3();
}
