// The native_ functions, which are the device's own, and the half_ functions, which must be within 8192 ulp.
#include "builtins/math/real.h"

OVERLOAD float native_exp2(float x)
{
    return __acl_native_exp2(x);
}

OVERLOAD float native_exp(float x)
{
    return __acl_native_exp2(x * M_LOG2E_F);
}

OVERLOAD float native_exp10(float x)
{
    return __acl_native_exp2(x * (float)(M_LN10 / M_LN2));
}

OVERLOAD float native_log2(float x)
{
    return __acl_native_log2(x);
}

OVERLOAD float native_log(float x)
{
    return __acl_native_log2(x) * M_LN2_F;
}

OVERLOAD float native_log10(float x)
{
    return __acl_native_log2(x) * (float)(M_LN2 / M_LN10);
}

OVERLOAD float native_powr(float x, float y)
{
    return __acl_native_exp2(y * __acl_native_log2(x));
}

OVERLOAD float native_rsqrt(float x)
{
    return __acl_native_rsqrt(x);
}

OVERLOAD float native_sin(float x)
{
    return __acl_native_sin(x);
}

OVERLOAD float native_cos(float x)
{
    return __acl_native_cos(x);
}

OVERLOAD float native_tan(float x)
{
    return rough_divide(__acl_native_sin(x), __acl_native_cos(x));
}

#define SAME_AS(name, function)                                                                                        \
    OVERLOAD float name(float x)                                                                                       \
    {                                                                                                                  \
        return function(x);                                                                                            \
    }

// Vulkan leaves its exponential of NaN open, and a driver that clamps the argument loses it.
#define KEEPING_NAN(name, function)                                                                                    \
    OVERLOAD float name(float x)                                                                                       \
    {                                                                                                                  \
        return choose(__acl_has_division() && x != x, x, function(x));                                                 \
    }

KEEPING_NAN(half_exp, native_exp)
KEEPING_NAN(half_exp2, native_exp2)
KEEPING_NAN(half_exp10, native_exp10)

// Vulkan bounds only the absolute error of its sine, cosine and logarithm, which is not enough near their zeros.
SAME_AS(half_recip, native_recip)
SAME_AS(half_rsqrt, native_rsqrt)
SAME_AS(half_sqrt, native_sqrt)
SAME_AS(half_log, log)
SAME_AS(half_log2, log2)
SAME_AS(half_log10, log10)
SAME_AS(half_sin, sin)
SAME_AS(half_cos, cos)
SAME_AS(half_tan, tan)

OVERLOAD float half_divide(float x, float y)
{
    return x / y;
}

OVERLOAD float half_powr(float x, float y)
{
    return powr(x, y);
}
