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

// The device's division may flush subnormals even where its other arithmetic keeps them.
static inline float device_divide(float x, float y)
{
    if (!__acl_keeps_subnormals())
        return rough_divide(x, y);
    int x_exponent, y_exponent;
    float quotient = rough_divide(split_exponent(x, &x_exponent), split_exponent(y, &y_exponent));
    return scale_mantissa(quotient, x_exponent - y_exponent);
}

// Neither y nor its reciprocal is subnormal.
OVERLOAD float __divide_by_moderate(float x, float y)
{
    return __acl_has_division() ? device_divide(x, y) : x * refined_reciprocal(y);
}

// x is a normal number of at most 1. If y is too large for the device, the quotient is subnormal.
OVERLOAD float __divide_fraction(float x, float y)
{
    if (__acl_has_division())
        return device_divide(x, y);
    return __acl_ldexp(x * refined_reciprocal(__acl_mantissa(y)), -__acl_exponent(y));
}

// Without division, all but two operations depend only on y, and so may leave a loop.
OVERLOAD float __divide(float x, float y)
{
    if (!__acl_has_division())
        return __acl_ldexp(x, -__acl_exponent(y)) * refined_reciprocal(__acl_mantissa(y));
    float factor = fabs(y) > 0x1p126f && !__acl_keeps_subnormals() ? 0.25f : 1;
    return device_divide(x * factor, y * factor);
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

static inline float refined_sqrt(float x)
{
    float inverse = __acl_native_rsqrt(x), root = x * inverse;
    root = mad(mad(-root, root, x), 0.5f * inverse, root);
    return root > 0 ? root : __acl_native_recip(inverse);
}

// x * 2^n, where that is exact.
static inline float scale_if(bool condition, float x, int n)
{
    return has_exponent_instructions() ? __acl_ldexp(x, condition ? n : 0) : x * choose(condition, power_of_two(n), 1);
}

OVERLOAD float __sqrt(float x)
{
    bool is_tiny = x < 0x1p-96f; // the residual would underflow
    if (__acl_has_division() && !__acl_keeps_subnormals())
        return checked_device_sqrt(x);
    x = scale_if(is_tiny, x, 64);
    return scale_if(is_tiny, __acl_has_division() ? checked_device_sqrt(x) : refined_sqrt(x), -32);
}

OVERLOAD float rsqrt(float x)
{
    bool is_tiny = x < FLT_MIN && __acl_keeps_subnormals();
    x = scale_if(is_tiny, x, 24);
    float seed = __acl_native_rsqrt(x), inverse = scale_if(is_tiny, seed, 12);
    return __acl_has_division() ? inverse : mad(-clamp_to_one(mad(x * seed, seed, -1)), 0.5f * inverse, inverse);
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
