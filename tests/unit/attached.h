/* tests/unit/attached.h: threads that the VM knows, with no Java object. */
#pragma once

#include "runtime/model/thread.h"

/* The result is THREAD_RUNNING. */
struct thread *attach(void);
void detach(struct thread *self);
