// Halves and floats as doubles, which hold both exactly, and rounding back in each of Bifrost's modes.
// The host's own arithmetic must round to nearest and keep subnormals, which simulate_job() sees to.
#ifndef ACLC_BIFROST_SIM_ROUNDING_H
#define ACLC_BIFROST_SIM_ROUNDING_H

#include "bifrost/isa/operations.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

// `mode` is a BI_ROUND modifier, or 0 for nearest-even.
double sim_round_to_integer(double value, uint32_t mode);
uint32_t sim_round_slowly(double value, unsigned bits, uint32_t mode);

static inline float sim_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t sim_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// Written without branches, so that a loop over lanes vectorises.
static inline float sim_half_value(uint32_t half)
{
    uint32_t magnitude = half & 0x7fff, is_subnormal = -(uint32_t)(magnitude < 0x400);
    uint32_t normal = ((magnitude << 13) + ((127 - 15) << 23)) | (-(uint32_t)(magnitude >= 0x7c00) & 0x7f800000);
    uint32_t subnormal = sim_float_bits((float)(int32_t)magnitude * 0x1p-24f);
    return sim_float((normal & ~is_subnormal) | (subnormal & is_subnormal) | (half & 0x8000) << 16);
}

static inline double sim_real(uint32_t value, unsigned bits)
{
    return bits == 32 ? sim_float(value) : sim_half_value(value);
}

// Adding a power of two whose last place is the half's makes the host do the rounding.
static inline uint32_t sim_nearest_half(double value)
{
    enum { BIAS = 1023, LOWEST = BIAS - 14, HIGHEST = BIAS + 16, INFINITE = 0x7c00, QUIET = 0x200 };
    uint64_t bits, sum_bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t exponent = bits >> 52 & 0x7ff;
    exponent = exponent < LOWEST ? LOWEST : exponent > HIGHEST ? HIGHEST : exponent;
    uint64_t power_bits = (exponent + 52 - 10) << 52;
    double sum;
    memcpy(&sum, &power_bits, sizeof sum);
    sum += fabs(value);
    memcpy(&sum_bits, &sum, sizeof sum);
    uint64_t magnitude = ((exponent - LOWEST) << 10) + (sum_bits - power_bits);
    return isnan(value) ? INFINITE | QUIET
                        : (uint32_t)(bits >> 63 << 15 | (magnitude < INFINITE ? magnitude : INFINITE));
}

static inline uint32_t sim_round(double value, unsigned bits, uint32_t mode)
{
    return mode         ? sim_round_slowly(value, bits, mode)
           : bits == 32 ? sim_float_bits((float)value)
                        : sim_nearest_half(value);
}

// The sum, with its last bit set if it is inexact, so that rounding it again gives what rounding once would.
static inline double sim_sticky_sum(double a, double b, uint32_t mode)
{
    double sum = mode == BI_RTN ? -(-a - b) : a + b; // they differ in the sign of an exact zero
    double from_b = sum - a, error = (a - (sum - from_b)) + (b - from_b);
    if (!isfinite(sum) || error == 0)
        return sum;
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    bits = (bits - ((error < 0) != (sum < 0))) | 1;
    memcpy(&sum, &bits, sizeof sum);
    return sum;
}

#endif
