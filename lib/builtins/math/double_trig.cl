// Sine, cosine and tangent on double, by trig.cl's method. libclc's are five times as long, and drivers inline every call.
#define REAL_BITS 64
#include "builtins/math/real.h"

#define ROUNDER 0x1.8p52 // adding it leaves the nearest integer in the low bits

static constant uint two_over_pi[] = {
    0,          0,          0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
    0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
    0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b,
    0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d,
    0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046,
};

// Payne and Hanek's reduction, for x from 2^-10 up: multiplies the mantissa by only those 192 bits of 2 / pi that
// neither make whole turns nor are too small to matter. No double is within 2^-62 of a multiple of pi / 2.
static inline double reduce_huge(double x, uint *quarters)
{
    uint low = bits_of(x), high = ((bits_of(x) >> 32) & 0xfffff) | 0x100000, start = (bits_of(x) >> FRACTION_BITS) - 1013;
    uint4 top = 0; // of the product, the highest word first
    ulong carry = 0;
#pragma nounroll
    for (int i = 5; i >= 0; i--) {
        uint window = __builtin_elementwise_fshl(two_over_pi[start / 32 + i], two_over_pi[start / 32 + i + 1], start);
        ulong part = (ulong)low * window + (uint)carry;
        top = (uint4)((uint)part, top.xyz);
        carry = (ulong)high * window + (part >> 32) + (carry >> 32);
    }

    // Two bits count quarter turns. The rest are a signed fraction of one, summed from the top so that it cancels exactly.
    *quarters = (top.x + (1 << 29)) >> 30;
    double first = (int)(top.x - (*quarters << 30)), second = top.y * 0x1p-32, third = top.z * 0x1p-64;
    double head = first + second, coarse = head + third;
    double fine = mad(top.w, 0x1p-96, (first - head + second) + (head - coarse + third));
    const double unit = 0x1.921fb54442d18p-30, unit_low = 0x1.1a62633145c07p-84; // pi / 2^31
    return mad(coarse, unit, mad(coarse, unit_low, fine * unit));
}

// Cody and Waite's reduction subtracts pi / 2 in pieces of 33 bits, whose products are exact. x is not negative.
static inline double reduce(double x, uint *quarters)
{
    double sum = mad(x, M_2_PI, ROUNDER), n = sum - ROUNDER;
    *quarters = bits_of(sum);
    double rest = mad(n, -0x1.0b4611a6p-34, mad(n, -0x1.921fb544p0, x));
    rest = mad(n, -0x1.b839a252049c1p-104, mad(n, -0x1.3198a2ep-69, rest));
    if (RARELY(x > 0x1p20))
        rest = choose(x == INFINITY, NAN, reduce_huge(x, quarters));
    return rest;
}

// sin(r + quarters * pi / 2), by Taylor's series.
static inline double sine_of(double r, uint quarters)
{
    double square = r * r;
    double sine = mad(r * square, POLYNOMIAL(square, -1 / 6.0, 1 / 120.0, -1 / 5040.0, 1 / 362880.0, -1 / 39916800.0,
                                             1 / 6227020800.0, -1 / 1307674368000.0, 1 / 355687428096000.0), r);
    double cosine = POLYNOMIAL(square, 1, -0.5, 1 / 24.0, -1 / 720.0, 1 / 40320.0, -1 / 3628800.0, 1 / 479001600.0,
                               -1 / 87178291200.0, 1 / 20922789888000.0);
    return flip_sign(quarters & 1 ? cosine : sine, (ulong)quarters << 62);
}

OVERLOAD double sin(double x)
{
    uint quarters;
    double r = reduce(fabs(x), &quarters);
    return flip_sign(sine_of(r, quarters), bits_of(x));
}

OVERLOAD double cos(double x)
{
    uint quarters;
    double r = reduce(fabs(x), &quarters);
    return sine_of(r, quarters + 1);
}

OVERLOAD double sincos(double x, double *cosine)
{
    uint quarters;
    double r = reduce(fabs(x), &quarters);
    *cosine = sine_of(r, quarters + 1);
    return flip_sign(sine_of(r, quarters), bits_of(x));
}

OVERLOAD double tan(double x)
{
    double cosine, sine = sincos(x, &cosine);
    return sine / cosine;
}
