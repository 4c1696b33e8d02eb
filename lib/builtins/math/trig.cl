// Sine, cosine and tangent on float. x becomes a count of quarter turns and a rest of at most pi / 4, which for a huge
// x takes a branch. fit.py makes the coefficients.
#include "builtins/math/real.h"

#define ROUNDER 0x1.8p23f // adding it leaves the nearest integer in the low bits

// Word `first` + `offset` of 2 / pi, for a constant `first` and an `offset` up to 4. Choosing beats loading.
static inline uint word_of_two_over_pi(uint first, uint offset)
{
    const uint words[] = {0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};
    uint low = offset & 1 ? words[first + 1] : words[first], high = offset & 1 ? words[first + 3] : words[first + 2];
    uint within_four = offset & 2 ? high : low;
    return offset & 4 ? words[first + 4] : within_four;
}

// Payne and Hanek's reduction, for x from 2^-7 up: multiplies the mantissa by only those 96 bits of 2 / pi that
// neither make whole turns nor are too small to matter. No float is within 2^-30 of a multiple of pi / 2.
static inline float reduce_huge(float x, uint *quarters)
{
    uint mantissa = (bits_of(x) & 0x7fffff) | 0x800000, start = (bits_of(x) >> FRACTION_BITS) - 120;
    uint window[3];
#pragma unroll
    for (uint i = 0; i < 3; i++)
        window[i] = __builtin_elementwise_fshl(word_of_two_over_pi(i, start / 32),
                                               word_of_two_over_pi(i + 1, start / 32), start);
    uint part = mantissa * window[1], low = part + mul_hi(mantissa, window[2]);
    uint high = mantissa * window[0] + mul_hi(mantissa, window[1]) + (low < part);

    // Two bits of `high` count quarter turns. The rest, in signed pieces, are a fraction of one.
    high += low >> 31;
    *quarters = (high + (1 << 29)) >> 30;
    int fraction = high - (*quarters << 30);
    float coarse = fraction, fine = mad((int)low, 0x1p-32f, fraction - (int)coarse);
    const float unit = 0x1.921fb6p-30f, unit_low = -0x1.777a5cp-55f; // pi / 2^31
    return mad(coarse, unit, mad(coarse, unit_low, fine * unit));
}

// Cody and Waite's reduction subtracts pi / 2 in pieces. Without an exact fma they are short, so that their products
// are exact. x is not negative.
static inline float reduce(float x, uint *quarters)
{
    float sum = mad(x, M_2_PI_F, ROUNDER), n = sum - ROUNDER, rest, limit;
    *quarters = bits_of(sum);
    if (__acl_has_exact_fma()) {
        rest = __builtin_elementwise_fma(n, -0x1.921fb6p0f, x);
        rest = __builtin_elementwise_fma(n, 0x1.777a5cp-25f, rest);
        rest = __builtin_elementwise_fma(n, 0x1.ee59dap-50f, rest);
        limit = 0x1p17f;
    } else {
        rest = mad(n, 0x1.2aep-18f, mad(n, -0x1.922p0f, x));
        rest = mad(n, -0x1.184698p-44f, mad(n, 0x1.deap-31f, rest));
        limit = 6400;
    }
    if (RARELY(x > limit))
        rest = choose(x == INFINITY, NAN, reduce_huge(x, quarters));
    return rest;
}

// sin(r + quarters * pi / 2)
static inline float sine_of(float r, uint quarters)
{
    float square = r * r;
    float sine = mad(r * square, POLYNOMIAL(square, -0.16666654f, 0.008332104f, -0.00019507446f), r);
    float cosine = POLYNOMIAL(square, 1, -0.5f, 0.041666646f, -0.0013887294f, 2.4429415e-05f);
    return flip_sign(quarters & 1 ? cosine : sine, quarters << 30);
}

// tan(r + quarters * pi / 2), for an r that is not zero if `quarters` is odd.
static inline float tangent_of(float r, uint quarters)
{
    float square = r * r;
    float curve = POLYNOMIAL(square, 0.33333123f, 0.13339698f, 0.053335946f, 0.02470154f, 0.0026812695f, 0.009646651f);
    float tangent = mad(r * square, curve, r);
    return quarters & 1 ? moderate_divide(-1, tangent) : tangent;
}

// Odd functions work on |x| and restore the sign last, which keeps that of a zero.
OVERLOAD float sin(float x)
{
    uint quarters;
    float r = reduce(fabs(x), &quarters);
    return flip_sign(sine_of(r, quarters), bits_of(x));
}

OVERLOAD float cos(float x)
{
    uint quarters;
    float r = reduce(fabs(x), &quarters);
    return sine_of(r, quarters + 1);
}

OVERLOAD float sincos(float x, float *cosine)
{
    if (__acl_relaxed_math()) {
        *cosine = __acl_native_cos(x);
        return __acl_native_sin(x);
    }
    uint quarters;
    float r = reduce(fabs(x), &quarters);
    *cosine = sine_of(r, quarters + 1);
    return flip_sign(sine_of(r, quarters), bits_of(x));
}

OVERLOAD float tan(float x)
{
    uint quarters;
    float r = reduce(fabs(x), &quarters);
    return flip_sign(tangent_of(r, quarters), bits_of(x));
}

// The same reduction for x half turns, which is exact until it multiplies by pi.
static inline float reduce_half_turns(float x, uint *quarters)
{
    x = mad(trunc(x / 2), -2, x);
    float sum = mad(x, 2, ROUNDER), rest = mad(sum - ROUNDER, -0.5f, x);
    *quarters = bits_of(sum);
    return mad(rest, M_PI_F, rest * -0x1.777a5cp-24f);
}

OVERLOAD float sinpi(float x)
{
    uint quarters;
    float r = reduce_half_turns(fabs(x), &quarters);
    return flip_sign(without_negative_zero(sine_of(r, quarters)), bits_of(x));
}

OVERLOAD float cospi(float x)
{
    uint quarters;
    float r = reduce_half_turns(fabs(x), &quarters);
    return without_negative_zero(sine_of(r, quarters + 1));
}

OVERLOAD float tanpi(float x)
{
    uint quarters;
    float r = reduce_half_turns(fabs(x), &quarters);
    float exact = flip_sign(quarters & 1 ? INFINITY : 0, quarters << 30);
    return flip_sign(r == 0 ? exact : tangent_of(r, quarters), bits_of(x));
}
