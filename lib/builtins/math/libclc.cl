// Mends the functions that come from libclc, which mostly go wrong at zero, infinity or overflow.
#define REAL_BITS 64
#include "builtins/math/real.h"

// libclc's own version of a function, which CMakeLists.txt renames.
#define LIBCLC(symbol) __asm__("__libclc" #symbol)

#define KEEP_ZERO(name, symbol)                                                                                        \
    double libclc_##name(double x) LIBCLC(symbol);                                                                     \
    OVERLOAD double name(double x)                                                                                     \
    {                                                                                                                  \
        double result = libclc_##name(x);                                                                              \
        return result == 0 ? copysign(0.0, x) : result;                                                                \
    }

KEEP_ZERO(asin, _Z4asind)
KEEP_ZERO(asinpi, _Z6asinpid)
KEEP_ZERO(atan, _Z4atand)
KEEP_ZERO(atanpi, _Z6atanpid)
KEEP_ZERO(expm1, _Z5expm1d)
KEEP_ZERO(sinpi, _Z5sinpid)

double libclc_cospi(double x) LIBCLC(_Z5cospid);
double libclc_erf(double x) LIBCLC(_Z3erfd);
double libclc_pow(double x, double y) LIBCLC(_Z3powdd);
double libclc_powr(double x, double y) LIBCLC(_Z4powrdd);
OVERLOAD float libclc_lgamma_r(float x, int *sign) LIBCLC(_Z8lgamma_rfPi);
OVERLOAD double libclc_lgamma_r(double x, int *sign) LIBCLC(_Z8lgamma_rdPi);

OVERLOAD double cospi(double x)
{
    return without_negative_zero(libclc_cospi(x));
}

// libclc adds a multiple of a tiny x that may flush.
OVERLOAD double erf(double x)
{
    return choose(fabs(x) < 0x1p-900, x * M_2_SQRTPI, libclc_erf(x));
}

// A power this large gives the same result as any larger one, without overflowing on the way.
static inline double limit_power(double y)
{
    return fabs(y) > 0x1p70 && is_finite(y) ? copysign(0x1p70, y) : y;
}

OVERLOAD double pow(double x, double y)
{
    return libclc_pow(x, limit_power(y));
}

OVERLOAD double powr(double x, double y)
{
    return libclc_powr(x, limit_power(y));
}

#define LOG_GAMMA(type)                                                                                                \
    OVERLOAD type lgamma_r(type x, int *sign)                                                                          \
    {                                                                                                                  \
        bool is_tiny = x < 0 && x > -0x1p-60f; /* where gamma is odd, and libclc underflows */ \
        type result = libclc_lgamma_r(is_tiny ? -x : x, sign); \
        *sign = is_tiny ? -1 : *sign;                                                                      \
        return fabs(x) == INFINITY ? INFINITY : result;                                                                \
    }

LOG_GAMMA(float)
LOG_GAMMA(double)
