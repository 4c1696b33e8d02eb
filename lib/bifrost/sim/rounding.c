#include "bifrost/sim/rounding.h"
#include "bifrost/isa/operations.h"

#include <math.h>

static double power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

double sim_round_to_integer(double value, uint32_t mode)
{
    switch (mode) {
    case BI_RTP: return ceil(value);
    case BI_RTN: return floor(value);
    case BI_RTZ: return trunc(value);
    case BI_RTNA: return round(value);
    case BI_RTO: return fmod(floor(value), 2) != 0 ? floor(value) : ceil(value);
    default: return rint(value);
    }
}

uint32_t sim_round_slowly(double value, unsigned bits, uint32_t mode)
{
    const int fraction_bits = bits == 32 ? 23 : 10, bias = bits == 32 ? 127 : 15;
    const uint32_t sign = signbit(value) ? 1u << (bits - 1) : 0, infinity = (2u * bias + 1) << fraction_bits;
    if (isnan(value))
        return infinity | 1u << (fraction_bits - 1);
    if (isinf(value))
        return sign | infinity;

    uint64_t pattern;
    memcpy(&pattern, &value, sizeof pattern);
    int exponent = (int)(pattern >> 52 & 0x7ff) - 1023;
    exponent = exponent < 1 - bias ? 1 - bias : exponent;
    double significand = fabs(sim_round_to_integer(value * power_of_two(fraction_bits - exponent), mode));
    // The significand's leading bit, and any carry out of it, add to the exponent field.
    uint64_t magnitude = ((uint64_t)(exponent + bias - 1) << fraction_bits) + (uint64_t)significand;
    if (magnitude < infinity)
        return sign | (uint32_t)magnitude;
    bool stays_finite = mode == BI_RTZ || mode == BI_RTO || mode == (sign ? BI_RTP : BI_RTN);
    return sign | (infinity - stays_finite);
}
