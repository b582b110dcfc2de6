/* jit/code/drivers.h: methods that hand lambdas to the library, and so spend their time in its loops and not their own.
 * Their own counts would never make them hot, yet only in their bodies are the lambdas known. */
#pragma once

#include "runtime/model/thread.h"

/* The code of the program's innermost frame, if library code is running for it and it makes lambdas; otherwise NULL.
 * The thread is the current one. Never polls. */
struct code *driver_of_library(const struct thread *self);
