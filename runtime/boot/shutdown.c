#include "runtime/boot/shutdown.h"

#include "gc/statistics.h"
#include "jit/jit.h"
#include "runtime/boot/agents.h"
#include "runtime/boot/options.h"
#include "runtime/inspect/inspect.h"
#include "runtime/inspect/stack_text.h"
#include "runtime/link/call.h"
#include "runtime/link/load.h"
#include "runtime/link/throw.h"
#include "runtime/model/safepoint.h"

#include <stdarg.h>
#include <stdlib.h>

/* The first caller does the last rites, and any other waits here for the process to end. */
static void stop_vm(struct thread *self)
{
    static pthread_mutex_t never_released = PTHREAD_MUTEX_INITIALIZER;
    mutex_lock_safely(self, &never_released);
    agents_stop(self);
    jit_shutdown(self);
    inspect_stop(self);
    heap_log_exit();
    /* Exit handlers of native libraries must not race with Java code. */
    world_stop(self);
}

void vm_halt(struct thread *self, int status)
{
    stop_vm(self);
    if (options.exit_hook)
        options.exit_hook(status);
    exit(status);
}

void vm_destroy(struct thread *self)
{
    struct klass *shutdown = class_load_boot(self, "java/lang/Shutdown");
    if (shutdown)
        call_static(self, shutdown, "shutdown", "()V", NULL);
    exception_take(self);
    stop_vm(self);
}

void vm_fail_to_start(const char *format, ...)
{
    vm_fprintf(stdout, "Error occurred during initialization of VM\n");
    va_list arguments;
    va_start(arguments, format);
    vm_vfprintf(stdout, format, arguments);
    va_end(arguments);
    vm_fprintf(stdout, "\n");
    if (options.abort_hook)
        options.abort_hook();
    exit(1);
}

void vm_fail_with_exception(struct thread *self)
{
    vm_fail_to_start("%s", self->exception ? throwable_text(self->exception) : "No exception says why");
}
