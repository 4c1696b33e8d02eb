// The steps that exponentials share: x becomes n and a small rest, and the result is a polynomial times 2^n.
#ifndef ACLC_BUILTINS_MATH_EXP_H
#define ACLC_BUILTINS_MATH_EXP_H

#include "builtins/math/real.h"

// x - n * (high + low), where n is the integer nearest to x * inverse. `high` is short, so that its product is exact.
// With exponent instructions n stops at +-256, and a larger x leaves a large rest; otherwise it leaves anything.
static inline float reduce(float x, float inverse, float high, float low, int *n)
{
    // Adding `rounder` leaves n in the low bits. Bifrost clamps to [-1, 1] for free, so there n counts 256ths.
    float unit = has_exponent_instructions() ? 256 : 1, rounder = 0x1.8p23f / unit;
    float sum = has_exponent_instructions() ? clamp_to_one(x * (inverse / unit)) + rounder : mad(x, inverse, rounder);
    *n = bits_of(sum) - bits_of(rounder);
    float multiple = sum - rounder, rest = mad(multiple, -high * unit, x);
    return low != 0 ? mad(multiple, -low * unit, rest) : rest;
}

// Keeps the rest of a very negative x small. That of a very large x is positive, and overflows as it should.
static inline float limit_below(float x, float least)
{
    return has_exponent_instructions() && x < least ? least : x;
}

// 2^r for |r| up to 0.5.
static inline float exp2_of_rest(float r)
{
    return POLYNOMIAL(r, 1, 0.6931468f, 0.24022236f, 0.05550898f, 0.009671795f, 0.001322379f);
}

#endif
