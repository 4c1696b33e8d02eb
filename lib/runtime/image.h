// Images and samplers as a launch describes them. The numbers are OpenCL's own, which kernels can ask for.
#ifndef ACLC_RUNTIME_IMAGE_H
#define ACLC_RUNTIME_IMAGE_H

#include <stdbool.h>
#include <stdint.h>

enum image_type {
    IMAGE_TYPE_2D = 0x10f1,
    IMAGE_TYPE_3D,
    IMAGE_TYPE_2D_ARRAY,
    IMAGE_TYPE_1D,
    IMAGE_TYPE_1D_ARRAY,
    IMAGE_TYPE_1D_BUFFER,
};

enum channel_order { ORDER_R = 0x10b0, ORDER_RG = 0x10b2, ORDER_RGBA = 0x10b5, ORDER_BGRA = 0x10b6 };

enum channel_type {
    CHANNEL_SNORM_INT8 = 0x10d0,
    CHANNEL_SNORM_INT16,
    CHANNEL_UNORM_INT8,
    CHANNEL_UNORM_INT16,
    CHANNEL_SIGNED_INT8 = 0x10d7,
    CHANNEL_SIGNED_INT16,
    CHANNEL_SIGNED_INT32,
    CHANNEL_UNSIGNED_INT8,
    CHANNEL_UNSIGNED_INT16,
    CHANNEL_UNSIGNED_INT32,
    CHANNEL_HALF_FLOAT,
    CHANNEL_FLOAT,
};

// Extents that the type lacks are 1. BGRA comes only with CHANNEL_UNORM_INT8.
struct image {
    enum image_type type;
    enum channel_order order;
    enum channel_type channel_type;
    uint32_t width, height, depth, layers;
};

// A sampler is one addressing mode, one filter and perhaps SAMPLER_NORMALIZED, as in OpenCL C's CLK_* constants.
enum {
    SAMPLER_NORMALIZED = 0x01,
    SAMPLER_ADDRESS_NONE = 0x00,
    SAMPLER_CLAMP_TO_EDGE = 0x02,
    SAMPLER_CLAMP = 0x04,
    SAMPLER_REPEAT = 0x06,
    SAMPLER_MIRRORED_REPEAT = 0x08,
    SAMPLER_ADDRESS_MASK = 0x0e,
    SAMPLER_NEAREST = 0x10,
    SAMPLER_LINEAR = 0x20,
};

uint32_t channel_count(enum channel_order order);
uint32_t channel_size(enum channel_type type);
uint32_t texel_size(const struct image *image);
const char *image_type_name(enum image_type type); // "image2d_t"

#endif
