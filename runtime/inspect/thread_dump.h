/* runtime/inspect/thread_dump.h: every thread's stack, locks and deadlocks, as jstack prints them. */
#pragma once

#include "runtime/model/thread.h"

void thread_dump_on_quit(struct thread *self);
