/* runtime/jdk/signals.h: the signals that reach Java's handlers, and SIGQUIT. */
#pragma once

#include "runtime/model/thread.h"

/* Ignores SIGPIPE and SIGXFSZ, unless they have handlers. Before any Java code runs. */
void signals_init(void);

/* Starts the "Signal Dispatcher" thread, after System.initPhase1; signals that came earlier are kept for it. Unless
 * ReduceSignalUsage is set, that thread calls on_quit, THREAD_RUNNING, for each SIGQUIT. False means that an exception
 * is pending. */
MUST_CHECK bool signals_start(struct thread *self, void (*on_quit)(struct thread *self));
