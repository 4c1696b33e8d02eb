// The double overloads of the functions that are written once for both widths, and those that libclc gets wrong.
#define REAL_BITS 64
#include "builtins/math/both_widths.h"

OVERLOAD double rsqrt(double x)
{
    return 1 / sqrt(x);
}

OVERLOAD double sincos(double x, double *cosine)
{
    *cosine = cos(x);
    return sin(x);
}

// libclc's reads past its table for large arguments.
OVERLOAD double cosh(double x)
{
    bool is_large = fabs(x) > 700; // exp overflows before cosh does
    double growth = exp(is_large ? fabs(x) / 2 : fabs(x));
    return is_large ? growth / 2 * growth : growth / 2 + 0.5 / growth;
}
