// A fill colour as an image stores it, by the rules of write_image.
#include "opencl/memory/memory.h"

#include <CL/cl_half.h>
#include <math.h>
#include <string.h>

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return MAX(least, MIN(value, most));
}

static uint32_t normalise(float value, float least, float scale)
{
    return isnan(value) ? 0 : (uint32_t)(int32_t)roundevenf(fminf(fmaxf(value, least), 1) * scale);
}

static uint32_t pack_channel(enum channel_type type, uint32_t bits)
{
    float real;
    memcpy(&real, &bits, sizeof real);
    switch (type) {
    case CHANNEL_SNORM_INT8: return normalise(real, -1, INT8_MAX);
    case CHANNEL_SNORM_INT16: return normalise(real, -1, INT16_MAX);
    case CHANNEL_UNORM_INT8: return normalise(real, 0, UINT8_MAX);
    case CHANNEL_UNORM_INT16: return normalise(real, 0, UINT16_MAX);
    case CHANNEL_SIGNED_INT8: return (uint32_t)clamp((int32_t)bits, INT8_MIN, INT8_MAX);
    case CHANNEL_SIGNED_INT16: return (uint32_t)clamp((int32_t)bits, INT16_MIN, INT16_MAX);
    case CHANNEL_UNSIGNED_INT8: return MIN(bits, UINT8_MAX);
    case CHANNEL_UNSIGNED_INT16: return MIN(bits, UINT16_MAX);
    case CHANNEL_HALF_FLOAT: return cl_half_from_float(real, CL_HALF_RTE);
    default: return bits;
    }
}

void texel_pack(struct image_format format, const void *colour, uint8_t texel[16])
{
    uint32_t channels[4], size = image_channel_size(format.type);
    memcpy(channels, colour, sizeof channels);
    for (uint32_t i = 0; i < image_channel_count(format.order); i++) {
        uint32_t packed = pack_channel(format.type, channels[format.order == ORDER_BGRA && i < 3 ? 2 - i : i]);
        memcpy(texel + i * size, &packed, size);
    }
}
