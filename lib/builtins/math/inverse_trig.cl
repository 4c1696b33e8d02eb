// Inverse trigonometric functions on float, without branches or tables. fit.py makes the coefficients.
//
// Each is a small angle that is then reflected. `radian` and `half_turn` give the result's unit, so that the _pi
// functions are exact at right angles.
#include "builtins/math/real.h"

// Within 1 ulp, for x from 0 to 1.
static inline float moderate_sqrt(float x)
{
    float inverse = __acl_native_rsqrt(x), root = x * inverse;
    return x > 0 ? mad(mad(-root, root, x), 0.5f * inverse, root) : x == 0 ? 0 : NAN;
}

// asin(|x|) up to one half, and beyond that acos(|x|) / 2.
static inline float small_arcsine(float x)
{
    bool is_large = fabs(x) > 0.5f;
    float square = is_large ? mad(fabs(x), -0.5f, 0.5f) : x * x, sine = is_large ? moderate_sqrt(square) : fabs(x);
    float curve = POLYNOMIAL(square, 0.16666752f, 0.074953094f, 0.04546915f, 0.024184778f, 0.042158306f);
    return mad(sine * square, curve, sine);
}

static inline float arcsine(float x, float radian, float half_turn)
{
    float angle = small_arcsine(x) * radian;
    return copysign(fabs(x) > 0.5f ? mad(angle, -2, half_turn / 2) : angle, x);
}

static inline float arccosine(float x, float radian, float half_turn)
{
    float angle = copysign(small_arcsine(x) * radian, x);
    return fabs(x) > 0.5f ? mad(angle, 2, x < 0 ? half_turn : 0) : half_turn / 2 - angle;
}

// atan(t) for t from 0 to 1, or its complement.
static inline float small_arctangent(float t, bool is_complement, float radian, float half_turn)
{
    float square = t * t;
    float curve = POLYNOMIAL(square, -0.33333153f, 0.19993769f, -0.14211024f, 0.10665893f, -0.075519934f, 0.043209426f,
                             -0.01636652f, 0.0029203598f);
    float angle = mad(t * square, curve, t) * radian;
    return is_complement ? half_turn / 2 - angle : angle;
}

static inline float arctangent(float x, float radian, float half_turn)
{
    bool is_steep = fabs(x) > 1;
    return copysign(small_arctangent(is_steep ? __acl_native_recip(fabs(x)) : fabs(x), is_steep, radian, half_turn), x);
}

static inline float angle_of(float y, float x, float radian, float half_turn)
{
    bool is_steep = fabs(y) > fabs(x);
    float rise = is_steep ? fabs(x) : fabs(y), run = is_steep ? fabs(y) : fabs(x);
    float angle = small_arctangent(rise / run, is_steep, radian, half_turn);
    angle = rise == run ? (run == 0 ? 0 : half_turn / 4) : angle; // both may be zero or infinite
    return copysign(has_sign_bit(x) ? half_turn - angle : angle, y);
}

OVERLOAD float asin(float x)
{
    return arcsine(x, 1, M_PI_F);
}

OVERLOAD float asinpi(float x)
{
    return arcsine(x, M_1_PI_F, 1);
}

OVERLOAD float acos(float x)
{
    return arccosine(x, 1, M_PI_F);
}

OVERLOAD float acospi(float x)
{
    return arccosine(x, M_1_PI_F, 1);
}

OVERLOAD float atan(float x)
{
    return arctangent(x, 1, M_PI_F);
}

OVERLOAD float atanpi(float x)
{
    return arctangent(x, M_1_PI_F, 1);
}

OVERLOAD float atan2(float y, float x)
{
    return angle_of(y, x, 1, M_PI_F);
}

OVERLOAD float atan2pi(float y, float x)
{
    return angle_of(y, x, M_1_PI_F, 1);
}
