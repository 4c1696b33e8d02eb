// Images and samplers. The numbers of channel orders and types are OpenCL's own, which kernels can ask for.
#ifndef ACLC_INTERFACE_IMAGE_H
#define ACLC_INTERFACE_IMAGE_H

#include <stdbool.h>
#include <stdint.h>

enum image_shape { IMAGE_1D, IMAGE_1D_ARRAY, IMAGE_1D_BUFFER, IMAGE_2D, IMAGE_2D_ARRAY, IMAGE_3D };
enum { IMAGE_SHAPE_COUNT = IMAGE_3D + 1 };
enum image_access { IMAGE_READ_ONLY, IMAGE_WRITE_ONLY, IMAGE_READ_WRITE };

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

struct image_format {
    enum channel_order order;
    enum channel_type type;
};

// Extents that the shape lacks are 1.
struct image {
    enum image_shape shape;
    struct image_format format;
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

// Every format that we know: R, RG and RGBA with each type, and BGRA with CHANNEL_UNORM_INT8.
enum { IMAGE_FORMAT_COUNT = 37 };
extern const struct image_format image_formats[IMAGE_FORMAT_COUNT];

bool image_format_is_known(struct image_format format);
uint32_t image_channel_count(enum channel_order order);
uint32_t image_channel_size(enum channel_type type);
uint32_t image_texel_size(struct image_format format);

const char *image_type_name(enum image_shape shape); // "image2d_t"
// These take OpenCL's number for a shape, such as CL_MEM_OBJECT_IMAGE2D, or its name in OpenCL C. They fail on others.
bool image_shape_of_opencl_type(uint32_t type, enum image_shape *shape);
bool image_shape_named(const char *type_name, enum image_shape *shape);
uint32_t image_opencl_type(enum image_shape shape);

static inline bool image_is_array(enum image_shape shape)
{
    return shape == IMAGE_1D_ARRAY || shape == IMAGE_2D_ARRAY;
}

// The coordinates of a texel within one layer.
static inline unsigned image_dimensions(enum image_shape shape)
{
    return shape == IMAGE_3D ? 3 : shape >= IMAGE_2D ? 2 : 1;
}

#endif
