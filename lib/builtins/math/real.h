// What the math library's OpenCL C is built from, for one floating-point type: float, or double if REAL_BITS is 64.
//
// The library assumes that +, - and * round to nearest. It does not assume that mad fuses or that subnormals survive,
// and it allows the device's division, reciprocal and square roots to be a few ulp out.
#ifndef ACLC_BUILTINS_MATH_REAL_H
#define ACLC_BUILTINS_MATH_REAL_H

#include "builtins/library_source.h"

#if REAL_BITS == 64
typedef double real;
typedef ulong word;
enum { PRECISION = 53, MOST_EXPONENT = 1023 };
#else
#define REAL_BITS 32
typedef float real;
typedef uint word;
enum { PRECISION = 24, MOST_EXPONENT = 127 };
#endif

enum { FRACTION_BITS = PRECISION - 1, LEAST_EXPONENT = 1 - MOST_EXPONENT }; // exponents of normal numbers
#define SIGN_BIT ((word)1 << (REAL_BITS - 1))

PURE float __acl_native_recip(float x);
PURE float __acl_native_rsqrt(float x);
PURE float __acl_native_exp2(float x);
PURE float __acl_native_log2(float x);
PURE float __acl_native_sin(float x);
PURE float __acl_native_cos(float x);
PURE bool __acl_fuses(int bits);
PURE float __acl_ldexp(float x, int n);
PURE float __acl_mantissa(float x);
PURE int __acl_exponent(float x);

// Clang's own builtins, unlike OpenCL's, are visible to the optimiser when the library is built.
#define fabs __builtin_elementwise_abs
#define copysign __builtin_elementwise_copysign
#define floor __builtin_elementwise_floor
#define trunc __builtin_elementwise_trunc
#define rint __builtin_elementwise_roundeven
#define fmin __builtin_elementwise_minnum
#define fmax __builtin_elementwise_maxnum
#define min __builtin_elementwise_min
#define max __builtin_elementwise_max
#define mad multiply_add

#define bits_of(x) __builtin_astype((real)(x), word)
#define from_bits(bits) __builtin_astype((word)(bits), real)

static inline real multiply_add(real a, real b, real c)
{
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

// Horner's rule, with the coefficients from the constant term up.
#define POLYNOMIAL(x, ...)                                                                                             \
    ({                                                                                                                 \
        const real terms[] = {__VA_ARGS__};                                                                            \
        evaluate(x, terms, sizeof terms / sizeof terms[0]);                                                            \
    })

static inline INLINED real evaluate(real x, const real *terms, int count)
{
    real sum = terms[count - 1];
#pragma unroll
    for (int i = count - 2; i >= 0; i--)
        sum = mad(sum, x, terms[i]);
    return sum;
}

// Stays a select where a chain of ?: would become branches.
static inline real choose(bool condition, real yes, real no)
{
    return condition ? yes : no;
}

static inline int clamp_int(int n, int low, int high)
{
    return min(max(n, low), high);
}

// NaN gives -1.
static inline float clamp_to_one(float x)
{
    return fmin(fmax(x, -1.0f), 1.0f);
}

static inline bool is_finite(real x)
{
    return fabs(x) < INFINITY;
}

static inline bool has_sign_bit(real x)
{
    return bits_of(x) & SIGN_BIT;
}

// x, negated if `sign` has its sign bit.
static inline real flip_sign(real x, word sign)
{
    return from_bits(bits_of(x) ^ (sign & SIGN_BIT));
}

// Works on the bits, because drivers drop an addition of zero.
static inline real without_negative_zero(real x)
{
    return bits_of(x) == SIGN_BIT ? 0 : x;
}

// The device's own division and square root: see operations.h.
static inline real rough_divide(real x, real y)
{
#pragma clang fp reciprocal(on)
    return x / y;
}

static inline real rough_sqrt(real x)
{
#pragma clang fp reciprocal(on)
    return __builtin_elementwise_sqrt(x);
}

// x / y within 1.5 ulp, when nothing is near the ends of the range.
static inline float moderate_divide(float x, float y)
{
    float reciprocal = __acl_native_recip(y), quotient = x * reciprocal;
    return mad(mad(-quotient, y, x), reciprocal, quotient);
}

// For n from LEAST_EXPONENT to MOST_EXPONENT.
static inline real power_of_two(int n)
{
    return from_bits((word)(n + MOST_EXPONENT) << FRACTION_BITS);
}

// A target without division has these instead.
static inline bool has_exponent_instructions(void)
{
    return REAL_BITS == 32 && !__acl_has_division();
}

// As frexp.
static inline real split_exponent(real x, int *exponent)
{
    if (has_exponent_instructions()) {
        *exponent = __acl_exponent(x);
        return __acl_mantissa(x);
    }
    bool is_tiny = fabs(x) < power_of_two(LEAST_EXPONENT);
    x = is_tiny ? x * power_of_two(PRECISION) : x;
    int shift = (int)(bits_of(fabs(x)) >> FRACTION_BITS) - (MOST_EXPONENT - 1);
    bool is_ordinary = shift > LEAST_EXPONENT && shift <= MOST_EXPONENT + 1;
    *exponent = is_ordinary ? shift - (is_tiny ? PRECISION : 0) : 0;
    return is_ordinary ? from_bits(bits_of(x) - ((word)shift << FRACTION_BITS)) : x;
}

// x * 2^n, rounded once if |x| is near 1. |n| is at most 512 for float.
static inline real scale_mantissa(real x, int n)
{
    if (has_exponent_instructions())
        return __acl_ldexp(x, n);
    n = clamp_int(n, 2 * LEAST_EXPONENT, 2 * MOST_EXPONENT);
    return x * power_of_two(n >> 1) * power_of_two(n - (n >> 1));
}

// x * 2^n, rounded once. |n| is at most 512 for float.
static inline real scale(real x, int n)
{
    if (has_exponent_instructions())
        return __acl_ldexp(x, n);
    int exponent;
    real mantissa = split_exponent(x, &exponent);
    return scale_mantissa(mantissa, exponent + n);
}

// What rounding took from `sum`, which is a + b.
static inline real sum_error(real a, real b, real sum)
{
    real from_b = sum - a;
    return (a - (sum - from_b)) + (b - from_b);
}

// x, rounded to half of its bits.
static inline real upper_half(real x)
{
    word unit = (word)1 << (PRECISION + 1) / 2;
    return from_bits((bits_of(x) + unit / 2) & -unit);
}

// What rounding took from `product`, which is a * b. Exact unless something overflows or underflows (Dekker).
static inline real product_error(real a, real b, real product)
{
    if (__acl_has_exact_fma())
        return __builtin_elementwise_fma(a, b, -product);
    real a_high = upper_half(a), a_low = a - a_high, b_high = upper_half(b), b_low = b - b_high;
    return mad(a_low, b_low, mad(a_low, b_high, mad(a_high, b_low, mad(a_high, b_high, -product))));
}

// x - a * b, rounded once, when the two nearly cancel.
static inline real residual(real x, real a, real b)
{
    if (__acl_has_exact_fma())
        return __builtin_elementwise_fma(-a, b, x);
    real a_high = upper_half(a), a_low = a - a_high, b_high = upper_half(b), b_low = b - b_high;
    return mad(-a_low, b_low, mad(-a_low, b_high, mad(-a_high, b_low, mad(-a_high, b_high, x))));
}

#endif
