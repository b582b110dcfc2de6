/* runtime/inspect/inspect.h: inspection, as boot sees it. The caller is THREAD_RUNNING. */
#pragma once

#include "runtime/model/thread.h"

/* Once Java code can run. */
void inspect_start(struct thread *self);

/* Lets a tool attach, or else prints a thread dump. */
void inspect_on_quit(struct thread *self);

/* At exit. */
void inspect_stop(struct thread *self);
