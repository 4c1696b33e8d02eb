// The double overloads of the functions that are written once for both widths, and those that are simple on top of libclc.
#define REAL_BITS 64
#include "builtins/math/both_widths.h"

OVERLOAD double rsqrt(double x)
{
    return 1 / sqrt(x);
}

OVERLOAD double tanpi(double x)
{
    return sinpi(x) / cospi(x);
}

// Vulkan has these, but lavapipe gets them wrong on double: it loses the sign of a zero, and rounds nothing past 2^24.
OVERLOAD double __trunc(double x)
{
    return copysign(floor(fabs(x)), x);
}

OVERLOAD double __rint(double x)
{
    return fabs(x) < 0x1p52 ? copysign((fabs(x) + 0x1p52) - 0x1p52, x) : x;
}

// libclc's reads past its table for large arguments.
OVERLOAD double cosh(double x)
{
    bool is_large = fabs(x) > 700; // exp overflows before cosh does
    double growth = exp(is_large ? fabs(x) / 2 : fabs(x));
    return is_large ? growth / 2 * growth : growth / 2 + 0.5 / growth;
}

// Rounds towards zero, and sets the last bit if that lost anything. The result then rounds to half as x does.
float __double_to_odd_float(double x)
{
    float near = x;
    return as_float((as_uint(near) - (fabs((double)near) > fabs(x))) | (near != x));
}
