/* Math takes the C library's functions wherever HotSpot too departs from StrictMath; they are within Java's one ulp.
 * StrictMath keeps the JDK's own fdlibm, called without JNI's transitions. */
#include "runtime/base/jdk_library.h"
#include "runtime/jdk/intrinsics/kernel.h"

#include <math.h>

#define UNARY(id, function) \
    INTRINSIC(union value, id, union value x) { return (union value){.d = function(x.d)}; }

/* The C library's log10 for doubles may be two ulps out. */
static double accurate_log10(double x) { return (double)log10l(x); }

/* Beyond this the C library reduces a double's angle with too few bits, and may be several ulps out. */
#define LARGEST_WELL_REDUCED 1e8
#define PERIODIC(name) \
    static double accurate_##name(double x) { return fabs(x) < LARGEST_WELL_REDUCED ? name(x) : (double)name##l(x); }
PERIODIC(sin)
PERIODIC(cos)
PERIODIC(tan)

UNARY(math_sqrt, sqrt)
UNARY(strictMath_sqrt, sqrt)
UNARY(math_sin, accurate_sin)
UNARY(math_cos, accurate_cos)
UNARY(math_tan, accurate_tan)
UNARY(math_exp, exp)
UNARY(math_log, log)
UNARY(math_log10, accurate_log10)
UNARY(math_floor, floor)
UNARY(math_ceil, ceil)
UNARY(math_rint, rint)

INTRINSIC(union value, math_pow, union value base, union value exponent)
{
    if (exponent.d == 2)
        return (union value){.d = base.d * base.d};
    /* As on HotSpot; pow() may round the other way. */
    if (exponent.d == 0.5 && base.d > 0)
        return (union value){.d = sqrt(base.d)};
    /* C says that these are 1. */
    if (fabs(base.d) == 1 && !isfinite(exponent.d))
        return (union value){.d = NAN};
    return (union value){.d = exponent.d == 0 ? 1 : pow(base.d, exponent.d)};
}

INTRINSIC(union value, math_fmaDouble, union value a, union value b, union value c)
{
    return (union value){.d = fma(a.d, b.d, c.d)};
}

INTRINSIC(union value, math_fmaFloat, union value a, union value b, union value c)
{
    return (union value){.f = fmaf(a.f, b.f, c.f)};
}

/* Neither the JNIEnv nor the class is used. A function of one argument ignores the second. */
typedef double (*strict_function)(void *env, void *klass, double x, double y);

#define STRICT(name)                                                                     \
    INTRINSIC(union value, strictMath_##name, union value x, union value y)              \
    {                                                                                    \
        static strict_function function;                                                 \
        if (unlikely(!function))                                                         \
            function = jdk_library_function("java", "Java_java_lang_StrictMath_" #name); \
        return (union value){.d = function(NULL, NULL, x.d, y.d)};                       \
    }
STRICT(sin)
STRICT(cos)
STRICT(tan)
STRICT(asin)
STRICT(acos)
STRICT(atan)
STRICT(log)
STRICT(log10)
STRICT(sinh)
STRICT(cosh)
STRICT(tanh)
STRICT(expm1)
STRICT(log1p)
STRICT(atan2)
STRICT(IEEEremainder)
