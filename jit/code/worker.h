/* jit/code/worker.h: starting the process that runs libgccjit. */
#pragma once

#include "runtime/base/base.h"

/* Returns the VM's end of the channel, or -1. The worker is nobody's child, and shares only that channel with the VM.
 * It blocks briefly, so the caller is THREAD_SAFE. */
int worker_start(void);
