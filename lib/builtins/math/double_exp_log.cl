// Exponentials and logarithms on double, by Taylor's series and without tables. libclc's are five times as long.
#define REAL_BITS 64
#include "builtins/math/real.h"

#define ROUNDER 0x1.8p52 // adding it leaves the nearest integer in the low bits

// A logarithm of 2 in two parts. The first is short, so that its product with an exponent is exact.
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33
#define LOG10_2_HIGH 0x1.34413508p-2
#define LOG10_2_LOW 0x1.f79fef311f12bp-34

// x - n * (high + low), where n is the integer nearest to x * inverse. Past `limit` all results are zero or infinite.
static inline double reduce(double x, double limit, double inverse, double high, double low, int *n)
{
    x = choose(fabs(x) > limit, copysign(limit, x), x);
    double sum = mad(x, inverse, ROUNDER), multiple = sum - ROUNDER, rest = mad(multiple, -high, x);
    *n = bits_of(sum);
    return low != 0 ? mad(multiple, -low, rest) : rest;
}

// e^r * 2^n, for |r| up to ln(2) / 2.
static inline double scaled_exp(double r, int n)
{
    return scale_mantissa(POLYNOMIAL(r, 1, 1, 1 / 2.0, 1 / 6.0, 1 / 24.0, 1 / 120.0, 1 / 720.0, 1 / 5040.0, 1 / 40320.0,
                                     1 / 362880.0, 1 / 3628800.0, 1 / 39916800.0, 1 / 479001600.0, 1 / 6227020800.0), n);
}

OVERLOAD double exp(double x)
{
    int n;
    double r = reduce(x, 800, M_LOG2E, LN2_HIGH, LN2_LOW, &n);
    return scaled_exp(r, n);
}

OVERLOAD double exp2(double x)
{
    int n;
    double r = reduce(x, 1200, 1, 1, 0, &n);
    return scaled_exp(r * M_LN2, n);
}

OVERLOAD double exp10(double x)
{
    int n;
    double r = reduce(x, 400, M_LN10 / M_LN2, LOG10_2_HIGH, LOG10_2_LOW, &n);
    return scaled_exp(r * M_LN10, n);
}

// log(1 + f), where x is (1 + f) * 2^exponent and 1 + f is within a factor of sqrt(2) of 1. With s = f / (2 + f) that is
// 2 * atanh(s), or f - s * (f - tail), in which an error in s counts for little.
static inline double log_of_mantissa(double x, double *exponent)
{
    bool is_tiny = x < DBL_MIN;
    word bits = bits_of(is_tiny ? x * 0x1p54 : x);
    int shift = (long)(bits - bits_of(M_SQRT1_2)) >> FRACTION_BITS;
    *exponent = shift - (is_tiny ? 54 : 0);
    double f = from_bits(bits - ((word)shift << FRACTION_BITS)) - 1, seed = __acl_native_recip(2 + f);
    double inverse = mad(mad(-(2 + f), seed, 1), seed, seed), s = f * inverse;
    s = mad(mad(-s, f, mad(-2, s, f)), inverse, s);
    double square = s * s;
    double tail = square * POLYNOMIAL(square, 2 / 3.0, 2 / 5.0, 2 / 7.0, 2 / 9.0, 2 / 11.0, 2 / 13.0, 2 / 15.0, 2 / 17.0,
                                      2 / 19.0, 2 / 21.0);
    return mad(s, tail - f, f);
}

static inline double with_special_values(double logarithm, double x)
{
    return choose(x > 0, choose(x == INFINITY, x, logarithm), choose(x == 0, -INFINITY, NAN));
}

OVERLOAD double log(double x)
{
    double exponent, rest = log_of_mantissa(x, &exponent);
    return with_special_values(mad(exponent, LN2_HIGH, mad(exponent, LN2_LOW, rest)), x);
}

OVERLOAD double log2(double x)
{
    double exponent, rest = log_of_mantissa(x, &exponent);
    return with_special_values(mad(rest, M_LOG2E, exponent), x);
}

OVERLOAD double log10(double x)
{
    double exponent, rest = log_of_mantissa(x, &exponent);
    return with_special_values(mad(exponent, LOG10_2_HIGH, mad(rest, M_LOG10E, exponent * LOG10_2_LOW)), x);
}
