// Exponentials, hyperbolic functions and error functions on float, without branches or tables. fit.py makes the coefficients.
#include "builtins/math/exp.h"

static inline float reduce_by_ln2(float x, int *n)
{
    return reduce(x, M_LOG2E_F, 0x1.62e4p-1f, 0x1.7f7d1cp-20f, n);
}

// e^r - 1 for |r| up to ln(2) / 2.
static inline float expm1_of_rest(float r)
{
    return mad(r * r, POLYNOMIAL(r, 0.49999997f, 0.16666546f, 0.041667435f, 0.008366258f, 0.0013870646f), r);
}

// mantissa * 2^n, for an argument x whose result is a normal number from `low` to `high`.
static inline float finish(float mantissa, int n, float x, float low, float high)
{
    if (has_exponent_instructions())
        return __acl_ldexp(mantissa, n);
    float result = __acl_keeps_subnormals() ? choose(x < 2 * low, 0, scale_mantissa(mantissa, n))
                                            : choose(x < low, 0, from_bits(bits_of(mantissa) + ((uint)n << FRACTION_BITS)));
    return x <= high ? result : x + INFINITY;
}

OVERLOAD float exp(float x)
{
    int n;
    float r = reduce_by_ln2(limit_below(x, -128), &n);
    float mantissa = POLYNOMIAL(r, 1, 1, 0.499993f, 0.16667247f, 0.041883834f, 0.00830088f);
    return finish(mantissa, n, x, -0x1.5d589ep6f, 0x1.62e42ep6f);
}

OVERLOAD float exp2(float x)
{
    int n;
    float r = reduce(limit_below(x, -192), 1, 1, 0, &n);
    return finish(exp2_of_rest(r), n, x, -126, 0x1.fffffep6f);
}

OVERLOAD float exp10(float x)
{
    int n;
    float r = reduce(limit_below(x, -64), (float)(M_LN10 / M_LN2), 0x1.344p-2f, 0x1.3509f8p-18f, &n);
    return finish(1 + expm1_of_rest(r * M_LN10_F), n, x, -0x1.2f703p5f, 0x1.344134p5f);
}

// For x from -20 to 89. 2^n is halved, as it may overflow when the result does not.
static inline float moderate_expm1(float x)
{
    int n;
    float rest = expm1_of_rest(reduce_by_ln2(x, &n)), half_power = power_of_two(n - 1);
    return n ? 2 * mad(half_power, rest, half_power - 0.5f) : rest;
}

OVERLOAD float expm1(float x)
{
    return copysign(moderate_expm1(x < -20 ? -20 : x > 89 ? 89 : x), x);
}

OVERLOAD float tanh(float x)
{
    float growth = moderate_expm1(fabs(x) > 10 ? 20 : 2 * fabs(x));
    return copysign(moderate_divide(growth, growth + 2), x);
}

// (e^|x| + sign * e^-|x|) / 2
static inline float mean_of_exponentials(float x, float sign)
{
    int n;
    float mantissa = 1 + expm1_of_rest(reduce_by_ln2(fabs(x), &n));
    float growth = finish(mantissa, n - 1, fabs(x), 0, 0x1.65a9f8p6f);
    return growth + moderate_divide(sign / 4, fmin(growth, 0x1p64f));
}

OVERLOAD float cosh(float x)
{
    return mean_of_exponentials(x, 1);
}

OVERLOAD float sinh(float x)
{
    float square = x * x, small = mad(x * square, POLYNOMIAL(square, 0.16666716f, 0.008330271f, 0.0002037334f), x);
    return copysign(fabs(x) < 1 ? small : mean_of_exponentials(x, -1), x);
}

// From 0.75 up, 1 - erf is small enough to hide the error of the device's exp2.
OVERLOAD float erf(float x)
{
    float small = x * POLYNOMIAL(x * x, 1.1283791f, -0.3761198f, 0.11274053f, -0.026367757f, 0.004164739f);
    float logarithm = POLYNOMIAL(fmin(fabs(x), 4.0f), -0.0014766459f, -1.6207448f, -0.9320027f, -0.13633205f,
                                 0.024173556f, -0.0020344772f);
    return fabs(x) >= 0.75f ? copysign(1 - __acl_native_exp2(logarithm), x) : small;
}

// e^(-x^2) times a polynomial in 2 / (2 + |x|). The square is kept in two words, as its error is the result's.
OVERLOAD float erfc(float x)
{
    float size = fabs(x) > 10.1f ? 10.1f : fabs(x), square = size * size, t = moderate_divide(2, 2 + size);
    int n;
    float decay = 1 + expm1_of_rest(reduce_by_ln2(-square, &n) - product_error(size, size, square));
    float factor = t * POLYNOMIAL(t, 0.28208622f, 0.2823787f, 0.24307916f, 0.20278399f, -0.026854858f, 0.27839965f, -0.48749053f, 0.2847154f, -0.05909778f);
    float tail = scale_mantissa(decay * factor, n);
    return x < 0 ? 2 - tail : tail;
}
