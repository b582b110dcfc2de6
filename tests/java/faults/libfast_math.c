/* Does what GCC 12's start-up file does in a library that is linked with -ffast-math. */
#include <pmmintrin.h>

__attribute__((constructor)) static void flush_to_zero(void)
{
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}
