/* runtime/boot/shutdown.h: the ways in which the VM ends. The caller is THREAD_RUNNING. */
#pragma once

#include "runtime/model/thread.h"

/* Runtime.halt(), which System.exit() calls once the shutdown hooks have run. */
_Noreturn void vm_halt(struct thread *self, int status);

/* DestroyJavaVM: runs the shutdown hooks, then stops every other thread for good. The process goes on. */
void vm_destroy(struct thread *self);

/* Says "Error occurred during initialization of VM" and why, and exits with status 1. */
_Noreturn void vm_fail_to_start(const char *format, ...) PRINTF_LIKE(1);

/* The same, for the pending exception. */
_Noreturn void vm_fail_with_exception(struct thread *self);
