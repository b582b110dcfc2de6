/* runtime/inspect/thread_dump.h: every thread's stack, locks and deadlocks, as jstack prints them. */
#pragma once

#include "runtime/model/thread.h"

#include <stdio.h>

/* Stops the world. Finding the java.util.concurrent locks that threads own takes a full collection. */
void thread_dump_print(struct thread *self, bool with_synchronizers, FILE *out);

/* A thread's name, which the caller frees. */
char *thread_name_text(const struct thread *thread);

/* "TIMED_WAITING (sleeping)" and so on. */
const char *thread_state_text(const struct thread *thread);
