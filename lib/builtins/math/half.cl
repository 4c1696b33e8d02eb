// The half functions that cannot be computed as float and then rounded.
#include "builtins/math/real.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

OVERLOAD half nan(ushort code)
{
    return as_half((ushort)(code | 0x7e00));
}

OVERLOAD half nextafter(half x, half y)
{
    ushort from = as_ushort(x) & 0x7FFF, to = as_ushort(y) & 0x7FFF;
    ushort step = (as_short(x) < 0) == (as_short(y) < 0) && to > from ? 1 : -1;
    ushort next = from ? as_ushort(x) + step : (as_ushort(y) & 0x8000) | 1;
    return __builtin_isunordered(x, y) ? (half)NAN : as_ushort(x) == as_ushort(y) || !(from | to) ? y : as_half(next);
}

OVERLOAD float fract(float x, float *whole);

OVERLOAD half fract(half x, half *whole)
{
    float wide_whole, fraction = fract((float)x, &wide_whole);
    *whole = wide_whole;
    return fraction > 0x1.ffcp-1f ? 0x1.ffcp-1f : fraction;
}
