// The names that -use-native-builtins takes.
#include "compile/options.h"

#include <string.h>

// Each name is between spaces.
static const char math_builtins[] =
    " acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt ceil clamp copysign cos cosh cospi cross"
    " degrees distance dot erf erfc exp exp10 exp2 expm1 fabs fast_distance fast_length fast_normalize fdim floor fma"
    " fmax fmin fmod fract frexp half_cos half_divide half_exp half_exp10 half_exp2 half_log half_log10 half_log2"
    " half_powr half_recip half_rsqrt half_sin half_sqrt half_tan hypot ilogb isequal isfinite isgreater isgreaterequal"
    " isinf isless islessequal islessgreater isnan isnormal isnotequal isordered isunordered ldexp length lgamma"
    " lgamma_r log log10 log1p log2 logb mad max maxmag min minmag mix modf nan nextafter normalize pow pown powr"
    " radians remainder remquo rint rootn round rsqrt sign signbit sin sincos sinh sinpi smoothstep sqrt step tan tanh"
    " tanpi tgamma trunc"
    " abs abs_diff add_sat all any bitselect clz ctz hadd mad24 mad_hi mad_sat mul24 mul_hi popcount rhadd rotate "
    "select sub_sat upsample ";

bool is_math_builtin(const char *name)
{
    bool is_native = strncmp(name, "native_", strlen("native_")) == 0;
    return is_native || has_word(math_builtins, name);
}
