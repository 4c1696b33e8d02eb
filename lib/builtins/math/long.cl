// Division and conversions of 64-bit integers, from 32-bit conversions and 64-bit additions, multiplies and shifts.
#include "builtins/math/real.h"

static inline ulong join(uint high, uint low)
{
    return (ulong)high << 32 | low;
}

// x, negated if `sign` is negative.
static inline ulong apply_sign(ulong x, long sign)
{
    return sign < 0 ? -x : x;
}

// Rounds up to three times.
static inline float roughly_as_float(ulong x)
{
    return mad((uint)(x >> 32), 0x1p32f, (uint)x);
}

static inline ulong float_to_ulong(float x)
{
    float high = trunc(x * 0x1p-32f);
    return join((uint)high, (uint)mad(high, -0x1p32f, x));
}

static inline ulong double_to_ulong(double x)
{
    double high = trunc(x * 0x1p-32);
    return join((uint)high, (uint)(x - high * 0x1p32));
}

// The top 32 bits, with one more for whether any of the rest is set, round as the whole does.
static inline float ulong_to_float(ulong x)
{
    uint high = x >> 32, low = x, shift = __builtin_clzg(high, 32);
    uint top = high ? high << shift | (low >> 1) >> (31 - shift) | (low << shift != 0) : low;
    return (float)top * power_of_two(32 - shift);
}

ulong __float_to_ulong(float x)
{
    return float_to_ulong(x);
}

long __float_to_long(float x)
{
    return apply_sign(float_to_ulong(fabs(x)), as_int(x));
}

ulong __double_to_ulong(double x)
{
    return double_to_ulong(x);
}

long __double_to_long(double x)
{
    return apply_sign(double_to_ulong(fabs(x)), as_long(x));
}

float __ulong_to_float(ulong x)
{
    return ulong_to_float(x);
}

float __long_to_float(long x)
{
    return flip_sign(ulong_to_float(apply_sign(x, x)), x >> 32);
}

double __ulong_to_double(ulong x)
{
    return (uint)(x >> 32) * 0x1p32 + (uint)x;
}

double __long_to_double(long x)
{
    return (int)(x >> 32) * 0x1p32 + (uint)x;
}

// The quotient and the remainder. Each turn takes away an estimate from below that is good to 18 bits, so there are
// at most four, and fewer for a small quotient. Dividing by zero takes none. Operands are most often sizes and
// indices, which a device's 32-bit division can take.
ulong2 __divide_longs(ulong dividend, ulong divisor)
{
    if (__acl_has_division() && !((dividend | divisor) >> 32))
        return (ulong2)((uint)dividend / (uint)divisor, (uint)dividend % (uint)divisor);
    float reciprocal = __acl_native_recip(roughly_as_float(divisor)) * (1 - 0x1p-19f);
    ulong quotient = 0, rest = dividend;
    float estimate = divisor ? roughly_as_float(rest) * reciprocal : 0;
#pragma nounroll
    while (estimate >= 1) {
        ulong digit = float_to_ulong(estimate);
        quotient += digit;
        rest -= digit * divisor;
        estimate = roughly_as_float(rest) * reciprocal;
    }
    bool is_short = rest >= divisor;
    return (ulong2)(quotient + is_short, is_short ? rest - divisor : rest);
}
