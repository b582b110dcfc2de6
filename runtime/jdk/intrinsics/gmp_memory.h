/* runtime/jdk/intrinsics/gmp_memory.h: running GMP so that a lack of memory does not end the process. */
#pragma once

#include "runtime/jdk/intrinsics/kernel.h"

#include <gmp.h>

#define GMP(name) LIBRARY_FUNCTION("libgmp.so.10", name)

/* One of GMP's functions, or a wrapper, that takes up to four pointers. */
typedef void gmp_operation(void *result, const void *first, const void *second, const void *third);

/* False if memory ran out. All that the operation had allocated is then freed, the limbs of its result included.
 * Touches no object, and never polls or throws. What it allocates, only the same thread may free. */
MUST_CHECK bool gmp_try(gmp_operation *operation, void *result, const void *first, const void *second,
                        const void *third);
