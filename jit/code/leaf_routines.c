/* Compiled with -mgeneral-regs-only and without sanitizers: their callers save nothing and do not align the stack. */
#include "jit/code/trap.h"

#include "runtime/thread/monitor.h"

__attribute__((flatten)) int routine_try_enter(uint64_t object)
{
    return monitor_try_enter(current_thread, (ref_t)object);
}

__attribute__((flatten)) int routine_try_exit(uint64_t object)
{
    return monitor_try_exit(current_thread, (ref_t)object);
}

__attribute__((flatten)) int routine_push_skipped(uint64_t object)
{
    if (object)
        monitor_enter_reserved(current_thread, (ref_t)object);
    return object != 0;
}

__attribute__((flatten)) int routine_is_subtype(const struct klass *klass, const struct klass *super)
{
    return class_is_subtype(klass, super);
}

/* The call itself is left to the body, where the processor can predict each site apart. */
__attribute__((flatten)) uint64_t routine_dispatch(const struct method *resolved, uint64_t receiver)
{
    const struct method *method = class_dispatch(object_class((ref_t)receiver), resolved);
    if (unlikely(!method))
        return (uint64_t)STUB_ENTRY(STUB_DISPATCH) << 32 | low_from(resolved);
    return (uint64_t)load_acquire(&method->entry) << 32 | low_from(method);
}
