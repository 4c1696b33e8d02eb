// Logarithms and powers on float, without branches or tables. fit.py makes the coefficients.
#include "builtins/math/exp.h"

// Returns f, where a positive x is (1 + f) * 2^exponent and 1 + f is within a factor of sqrt(2) of 1.
static inline float split_around_one(float x, float *exponent)
{
    if (has_exponent_instructions()) {
        float mantissa = __acl_mantissa(x);
        int is_low = mantissa < M_SQRT1_2_F;
        *exponent = __acl_exponent(x) - is_low;
        return __acl_ldexp(mantissa, is_low) - 1;
    }
    bool is_tiny = x < FLT_MIN;
    uint bits = bits_of(is_tiny ? x * 0x1p24f : x), shift = (bits - bits_of(M_SQRT1_2_F)) & 0xff800000;
    *exponent = ((int)shift >> FRACTION_BITS) - (is_tiny ? 24 : 0);
    return from_bits(bits - shift) - 1;
}

// (log(1 + f) - f) / f^2
static inline float log_curvature(float f)
{
    return POLYNOMIAL(f, -0.4999999f, 0.33333945f, -0.25001773f, 0.19962235f, -0.16570395f, 0.149165f, -0.14307174f,
                      0.08737681f);
}

static inline float log_of_mantissa(float x, float *exponent)
{
    float f = split_around_one(x, exponent);
    return mad(f * f, log_curvature(f), f);
}

// With exponent instructions, infinity has come through the polynomial already.
static inline float with_special_values(float logarithm, float x)
{
    if (!has_exponent_instructions())
        logarithm = x == INFINITY ? x : logarithm;
    return x > 0 ? logarithm : x == 0 ? -INFINITY : NAN;
}

OVERLOAD float log(float x)
{
    float exponent, rest = log_of_mantissa(x, &exponent);
    return with_special_values(mad(exponent, M_LN2_F, rest), x);
}

OVERLOAD float log2(float x)
{
    float exponent, rest = log_of_mantissa(x, &exponent);
    return with_special_values(mad(rest, M_LOG2E_F, exponent), x);
}

OVERLOAD float log10(float x)
{
    float exponent, f = split_around_one(x, &exponent);
    float small = mad(f * f * M_LOG10E_F, log_curvature(f), exponent * 0x1.3509f8p-18f);
    return with_special_values(mad(exponent, 0x1.344p-2f, mad(f, M_LOG10E_F, small)), x);
}

// log2(x) as the result plus *low, to 29 bits, from the series in s = f / (2 + f). x is positive and finite.
static inline float long_log2(float x, float *low)
{
    const float slope = 0x1.715476p1f, slope_low = 0x1.4ae0cp-25f; // 2 / ln(2)
    float exponent, f = split_around_one(x, &exponent);
    float reciprocal = __acl_native_recip(2 + f), s = f * reciprocal, square = s * s;
    float s_low = residual(mad(s, -2, f), s, f) * reciprocal;

    float linear = s * slope, tail = product_error(s, slope, linear);
    tail = mad(s_low, mad(square, slope, slope), tail);
    tail = mad(s, POLYNOMIAL(square, slope_low, 0.96179825f, 0.5767565f, 0.43090346f), tail);
    float sum = exponent + linear;
    tail += (exponent - sum) + linear;
    float high = sum + tail;
    *low = tail - (high - sum);
    return high;
}

// |x|^(y + y_low). 0^0, infinity^0 and 1^infinity are NaN.
static inline float power_of_magnitude(float x, float y, float y_low)
{
    x = fabs(x);
    float low, high = long_log2(x, &low);
    high = x == 0 ? -INFINITY : is_finite(x) ? high : x;
    float product = y * high;
    float tail = mad(y, low, product_error(y, high, product));
    tail = y_low != 0 ? mad(y_low, high, tail) : tail;

    int n;
    float r = reduce(product < -200 ? -200 : product > 200 ? 200 : product, 1, 1, 0, &n);
    // The tail is small or, when the product is out of range, meaningless.
    return scale_mantissa(exp2_of_rest(r + (fabs(tail) < 0x1p-10f ? tail : 0)), n);
}

static inline float signed_power(float magnitude, float x, bool is_odd)
{
    return is_odd ? copysign(magnitude, x) : magnitude;
}

OVERLOAD float pow(float x, float y)
{
    bool is_whole = trunc(y) == y, is_odd = is_whole && trunc(y / 2) != y / 2;
    if (__acl_relaxed_math())
        return signed_power(y == 0 ? 1 : __acl_native_exp2(y * __acl_native_log2(fabs(x))), x, is_odd);
    float result = signed_power(choose(y == 0 || fabs(x) == 1, 1, power_of_magnitude(x, y, 0)), x, is_odd);
    return x < 0 && x > -INFINITY && !is_whole ? NAN : result;
}

OVERLOAD float powr(float x, float y)
{
    return choose(x < 0, NAN, power_of_magnitude(x, y, 0));
}

// n as the result plus *low.
static inline float split_integer(int n, float *low)
{
    float upper = n & ~0xff, lower = n & 0xff, high = upper + lower;
    *low = (upper - high) + lower;
    return high;
}

OVERLOAD float pown(float x, int n)
{
    float low, high = split_integer(n, &low);
    return signed_power(choose(n == 0, 1, power_of_magnitude(x, high, low)), x, n & 1);
}

OVERLOAD float rootn(float x, int n)
{
    float y = __acl_native_recip(n), low = residual(1, y, n) * y;
    return choose(n == 0 || (x < 0 && !(n & 1)), NAN, signed_power(power_of_magnitude(x, y, low), x, n & 1));
}
