// Texels in memory, and as the four words that a kernel sees: floats, or integers for the integer formats.
#ifndef ACLC_BIFROST_SIM_TEXEL_H
#define ACLC_BIFROST_SIM_TEXEL_H

#include <stdbool.h>
#include <stdint.h>

struct sim_format {
    unsigned channel_count, channel_bytes, bytes;
    unsigned type; // bi_channel_type, unless is_float
    bool is_float, is_integer;
    unsigned selectors; // for each component, the channel that it comes from
};

// Fails on a pixel format that is not modelled.
bool sim_decode_format(uint32_t word, unsigned architecture, struct sim_format *format);

// Turns channels, which are in the order of memory, into components.
void sim_select_components(const struct sim_format *format, const uint32_t channels[4], uint32_t components[4]);
void sim_unpack_texel(const struct sim_format *format, const uint8_t *texel, uint32_t components[4]);
void sim_pack_texel(const struct sim_format *format, const uint32_t components[4], uint8_t *texel);

#endif
