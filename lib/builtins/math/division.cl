// Float division and roots to OpenCL's bounds, from what the device has. A device with division follows Vulkan's
// rules: x / y is within 2.5 ulp while |y| is at most 2^126, rsqrt is within 2 ulp, and sqrt is only as good as their
// combination. One without has an exact fma, and tables that may be a few ulp out and may flush subnormals.
#include "builtins/math/real.h"

// A Newton step makes NaN of zero and infinity. Clamping turns that into a number, which leaves them as they are.
static inline float refined_reciprocal(float y)
{
    float reciprocal = __acl_native_recip(y);
    return mad(-clamp_to_one(mad(y, reciprocal, -1)), reciprocal, reciprocal);
}

OVERLOAD float __divide_roughly(float x, float y)
{
    return x * __acl_native_recip(y);
}

// Neither y nor its reciprocal is subnormal.
static inline float divide_by_moderate(float x, float y)
{
    return __acl_has_division() ? rough_divide(x, y) : x * refined_reciprocal(y);
}

OVERLOAD float __divide_by_moderate(float x, float y)
{
    return divide_by_moderate(x, y);
}

// x is a normal number of at most 1. If y is too large for the device, the quotient is subnormal and may flush.
OVERLOAD float __divide_fraction(float x, float y)
{
    if (has_exponent_instructions())
        return __acl_ldexp(divide_by_moderate(x, __acl_mantissa(y)), -__acl_exponent(y));
    return divide_by_moderate(x, y);
}

// With exponent instructions, all but two operations depend only on y, and so may leave a loop.
OVERLOAD float __divide(float x, float y)
{
    if (has_exponent_instructions())
        return divide_by_moderate(__acl_ldexp(x, -__acl_exponent(y)), __acl_mantissa(y));
    float factor = fabs(y) > 0x1p126f ? 0.25f : 1;
    return divide_by_moderate(x * factor, y * factor);
}

OVERLOAD float __sqrt_roughly(float x)
{
    return __acl_has_division() ? rough_sqrt(x) : __acl_native_recip(__acl_native_rsqrt(x));
}

// Takes one step of Heron's method, but only where it disagrees, so that a correctly rounded root stays so.
static inline float checked_device_sqrt(float x)
{
    float root = rough_sqrt(x), excess = rough_divide(x, root) - root;
    return fabs(excess) > root * 0x1p-23f && fabs(excess) < root ? mad(excess, 0.5f, root) : root;
}

OVERLOAD float __sqrt(float x)
{
    if (__acl_has_division())
        return checked_device_sqrt(x);
    bool is_tiny = x < 0x1p-96f; // the residual would underflow
    x *= is_tiny ? 0x1p64f : 1;
    float inverse = __acl_native_rsqrt(x), root = x * inverse;
    root = mad(mad(-root, root, x), 0.5f * inverse, root) * (is_tiny ? 0x1p-32f : 1);
    return root > 0 ? root : __acl_native_recip(inverse);
}

OVERLOAD float rsqrt(float x)
{
    if (__acl_has_division())
        return __acl_native_rsqrt(x);
    bool is_tiny = x < FLT_MIN;
    x = has_exponent_instructions() ? __acl_ldexp(x, is_tiny ? 24 : 0) : x;
    float inverse = __acl_native_rsqrt(x), error = clamp_to_one(mad(x * inverse, inverse, -1));
    inverse = has_exponent_instructions() ? __acl_ldexp(inverse, is_tiny ? 12 : 0) : inverse;
    return mad(-error, 0.5f * inverse, inverse);
}

OVERLOAD float cbrt(float x)
{
    int exponent;
    float mantissa = split_exponent(fabs(x), &exponent);
    int third = (exponent + 150) * 342 >> 10; // floor(exponent / 3) + 50
    float cube = mantissa * power_of_two(exponent + 150 - 3 * third);
    float root = __acl_native_exp2(__acl_native_log2(cube) * (1.0f / 3)), square = root * root;
    root = mad(mad(-square, root, cube), __acl_native_recip(3 * square), root);
    return copysign(mantissa > 0 && mantissa < INFINITY ? root * power_of_two(third - 50) : mantissa, x);
}
