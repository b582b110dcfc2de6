/* runtime/thread/event.h: a word that one thread sleeps on and any other signals.
 * Signals do not add up. A zeroed event is not signalled. */
#pragma once

#include "runtime/base/futex.h"
#include "runtime/model/thread.h"

/* Whether a busy wait can ever pay: only if another processor may be running the thread that is waited for. */
extern bool spinning_pays;

void event_signal(uint32_t *event);

/* Consumes the signal, if there is one. */
bool event_take(uint32_t *event);

/* Stays awake for a moment, if that has lately paid for this thread, or until a signal, which it leaves. May
 * collect. */
void event_spin(struct thread *self, const uint32_t *event, struct deadline deadline);

/* Waits as THREAD_SAFE for a signal, and consumes it. False if the deadline came first. */
bool event_await(struct thread *self, uint32_t *event, struct deadline deadline);
