// length and normalize, which must not overflow or underflow on the way. The usual vector costs one test more than the
// plain formula; any other is first scaled by a power of two.
#include "builtins/library_source.h"

// From SMALLEST up, the squares that underflowed are too small to matter to their sum.
#define DEFINE_LIMITS(real, SMALLEST, LARGEST, UP, DOWN)                                                               \
    static OVERLOAD bool needs_scaling(real square)                                                                    \
    {                                                                                                                  \
        return !__acl_relaxed_math() && is_outside(square, SMALLEST, LARGEST);                                         \
    }                                                                                                                  \
    static OVERLOAD real scale_for(real square, bool is_inverse)                                                       \
    {                                                                                                                  \
        return square < 1 ? (is_inverse ? 1 / UP : UP) : (is_inverse ? 1 / DOWN : DOWN);                               \
    }

// Floats that are not negative are ordered as their bits are, which makes this one comparison.
static OVERLOAD bool is_outside(float x, float low, float high)
{
    return as_uint(x) - as_uint(low) > as_uint(high) - as_uint(low);
}

static OVERLOAD bool is_outside(double x, double low, double high)
{
    return !(x >= low && x <= high);
}

DEFINE_LIMITS(float, 0x1p-100f, FLT_MAX, 0x1p100f, 0x1p-66f)
DEFINE_LIMITS(double, 0x1p-960, DBL_MAX, 0x1p600, 0x1p-514)

#define DEFINE_FOR(real, vector)                                                                                       \
    OVERLOAD INLINED real length(vector p)                                                                             \
    {                                                                                                                  \
        real square = dot(p, p);                                                                                       \
        real unscale = 1;                                                                                              \
        if (RARELY(needs_scaling(square))) {                                                                           \
            unscale = scale_for(square, true);                                                                         \
            p *= scale_for(square, false);                                                                             \
            square = dot(p, p);                                                                                        \
        }                                                                                                              \
        return sqrt(square) * unscale;                                                                                 \
    }                                                                                                                  \
    OVERLOAD INLINED vector normalize(vector p)                                                                        \
    {                                                                                                                  \
        real square = dot(p, p);                                                                                       \
        if (RARELY(needs_scaling(square))) {                                                                           \
            p *= scale_for(square, false);                                                                             \
            if (dot(p, p) == INFINITY) /* then only the infinite lanes count */                                        \
                p = copysign(isinf(p) ? (vector)1 : (vector)0, p);                                                     \
            square = dot(p, p);                                                                                        \
            square = square == 0 ? 1 : square;                                                                         \
        } else if (__acl_relaxed_math()) {                                                                             \
            square = square == 0 ? 1 : square;                                                                         \
        }                                                                                                              \
        return p * rsqrt(square);                                                                                      \
    }

DEFINE_FOR(float, float2)
DEFINE_FOR(float, float3)
DEFINE_FOR(float, float4)
DEFINE_FOR(double, double2)
DEFINE_FOR(double, double3)
DEFINE_FOR(double, double4)
