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

__attribute__((flatten)) int routine_is_subtype(const struct klass *klass, const struct klass *super)
{
    return class_is_subtype(klass, super);
}
