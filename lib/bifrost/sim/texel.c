#include "bifrost/sim/texel.h"
#include "bifrost/sim/rounding.h"
#include "bifrost/sim/semantics.h"

#include <math.h>

static bool decode_order(uint32_t order, unsigned architecture, unsigned *selectors)
{
    *selectors = architecture == 6     ? order
                 : order == BI_V7_BGRA ? BI_SELECT(2, 1, 0, 3)
                 : order == BI_V7_RGB1 ? BI_SELECT(0, 1, 2, BI_SELECT_ONE)
                                       : BI_SELECT_RGBA;
    return architecture == 6 || order == BI_V7_RGBA || order == BI_V7_BGRA || order == BI_V7_RGB1;
}

bool sim_decode_format(uint32_t word, unsigned architecture, struct sim_format *format)
{
    unsigned size = word >> BI_FORMAT_SIZE_SHIFT & 7, type = word >> BI_FORMAT_TYPE_SHIFT;
    *format = (struct sim_format){
        .channel_count = (word >> BI_FORMAT_COUNT_SHIFT & 3) + 1, .type = type, .is_float = size == BI_CHANNEL_FLOAT};
    if (format->is_float && (type == BI_CHANNEL_UNORM || type == BI_CHANNEL_SINT))
        format->channel_bytes = type == BI_CHANNEL_UNORM ? 4 : 2;
    else if (size >= BI_CHANNEL_8 && size <= BI_CHANNEL_32 && type >= BI_CHANNEL_SNORM && type <= BI_CHANNEL_SINT)
        format->channel_bytes = 1u << (size - BI_CHANNEL_8);
    format->bytes = format->channel_bytes * format->channel_count;
    format->is_integer = !format->is_float && (type == BI_CHANNEL_UINT || type == BI_CHANNEL_SINT);
    return format->bytes && decode_order(word & 0xfff, architecture, &format->selectors);
}

void sim_select_components(const struct sim_format *format, const uint32_t channels[4], uint32_t components[4])
{
    for (unsigned i = 0; i < 4; i++) {
        unsigned selector = format->selectors >> 3 * i & 7;
        if (selector == BI_SELECT_ONE)
            components[i] = format->is_integer ? 1 : sim_float_bits(1);
        else
            components[i] = selector < format->channel_count ? channels[selector] : 0;
    }
}

static uint32_t unpack_channel(const struct sim_format *format, uint32_t stored)
{
    unsigned bits = format->channel_bytes * 8;
    if (format->is_float)
        return bits == 32 ? stored : sim_float_bits(sim_half_value(stored));
    switch (format->type) {
    case BI_CHANNEL_UNORM: return sim_round((double)stored / all_ones(bits), 32, 0);
    case BI_CHANNEL_SNORM: return sim_round(fmax((double)sign_extend(stored, bits) / all_ones(bits - 1), -1), 32, 0);
    case BI_CHANNEL_SINT: return (uint32_t)sign_extend(stored, bits);
    default: return stored;
    }
}

void sim_unpack_texel(const struct sim_format *format, const uint8_t *texel, uint32_t components[4])
{
    uint32_t channels[4] = {0};
    for (size_t i = 0; i < format->channel_count; i++) {
        memcpy(&channels[i], texel + i * format->channel_bytes, format->channel_bytes);
        channels[i] = unpack_channel(format, channels[i]);
    }
    sim_select_components(format, channels, components);
}

static uint32_t pack_channel(const struct sim_format *format, uint32_t component)
{
    struct element channel = {.bits = format->channel_bytes * 8,
                              .is_signed = format->type == BI_CHANNEL_SINT || format->type == BI_CHANNEL_SNORM};
    double value = sim_float(component);
    if (format->is_float)
        return channel.bits == 32 ? component : sim_round(value, 16, 0);
    if (format->is_integer)
        return saturate(channel, channel.is_signed ? (int32_t)component : (int64_t)component);
    value = isnan(value) ? 0 : fmin(fmax(value, channel.is_signed ? -1 : 0), 1);
    return (uint32_t)llrint(value * all_ones(channel.bits - channel.is_signed));
}

void sim_pack_texel(const struct sim_format *format, const uint32_t components[4], uint8_t *texel)
{
    for (unsigned i = 0; i < 4; i++) {
        size_t channel = format->selectors >> 3 * i & 7;
        uint32_t stored = pack_channel(format, components[i]);
        if (channel < format->channel_count)
            memcpy(texel + channel * format->channel_bytes, &stored, format->channel_bytes);
    }
}
