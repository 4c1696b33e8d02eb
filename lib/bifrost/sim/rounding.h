// Halves and floats as doubles, which hold both exactly, and rounding back in each of Bifrost's modes.
// The host's own arithmetic must round to nearest and keep subnormals, which simulate_job() sees to.
#ifndef ACLC_BIFROST_SIM_ROUNDING_H
#define ACLC_BIFROST_SIM_ROUNDING_H

#include <stdint.h>
#include <string.h>

// `mode` is a BI_ROUND modifier, or 0 for nearest-even.
double sim_round_to_integer(double value, uint32_t mode);
uint32_t sim_round_slowly(double value, unsigned bits, uint32_t mode);
// The sum, with its last bit set if it is inexact, so that rounding it again gives what rounding once would.
double sim_sticky_sum(double a, double b, uint32_t mode);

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

static inline uint32_t sim_round(double value, unsigned bits, uint32_t mode)
{
    return bits == 32 && !mode ? sim_float_bits((float)value) : sim_round_slowly(value, bits, mode);
}

#endif
