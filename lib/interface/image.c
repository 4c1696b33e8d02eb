#include "interface/image.h"

#include <string.h>

static const struct {
    const char *name;
    uint32_t opencl_type;
} shapes[IMAGE_SHAPE_COUNT] = {
    [IMAGE_1D] = {"image1d_t", 0x10f4},
    [IMAGE_1D_ARRAY] = {"image1d_array_t", 0x10f5},
    [IMAGE_1D_BUFFER] = {"image1d_buffer_t", 0x10f6},
    [IMAGE_2D] = {"image2d_t", 0x10f1},
    [IMAGE_2D_ARRAY] = {"image2d_array_t", 0x10f3},
    [IMAGE_3D] = {"image3d_t", 0x10f2},
};

#define EACH_ORDER(type)                                                                                               \
    {ORDER_R, CHANNEL_##type}, {ORDER_RG, CHANNEL_##type},                                                             \
    {                                                                                                                  \
        ORDER_RGBA, CHANNEL_##type                                                                                     \
    }

const struct image_format image_formats[] = {
    EACH_ORDER(SNORM_INT8),           EACH_ORDER(SNORM_INT16),    EACH_ORDER(UNORM_INT8),   EACH_ORDER(UNORM_INT16),
    EACH_ORDER(SIGNED_INT8),          EACH_ORDER(SIGNED_INT16),   EACH_ORDER(SIGNED_INT32), EACH_ORDER(UNSIGNED_INT8),
    EACH_ORDER(UNSIGNED_INT16),       EACH_ORDER(UNSIGNED_INT32), EACH_ORDER(HALF_FLOAT),   EACH_ORDER(FLOAT),
    {ORDER_BGRA, CHANNEL_UNORM_INT8},
};

bool image_format_is_known(struct image_format format)
{
    for (unsigned i = 0; i < IMAGE_FORMAT_COUNT; i++)
        if (image_formats[i].order == format.order && image_formats[i].type == format.type)
            return true;
    return false;
}

uint32_t image_channel_count(enum channel_order order)
{
    return order == ORDER_R ? 1 : order == ORDER_RG ? 2 : 4;
}

uint32_t image_channel_size(enum channel_type type)
{
    switch (type) {
    case CHANNEL_SNORM_INT8:
    case CHANNEL_UNORM_INT8:
    case CHANNEL_SIGNED_INT8:
    case CHANNEL_UNSIGNED_INT8: return 1;
    case CHANNEL_SIGNED_INT32:
    case CHANNEL_UNSIGNED_INT32:
    case CHANNEL_FLOAT: return 4;
    default: return 2;
    }
}

uint32_t image_texel_size(struct image_format format)
{
    return image_channel_count(format.order) * image_channel_size(format.type);
}

const char *image_type_name(enum image_shape shape)
{
    return shapes[shape].name;
}

uint32_t image_opencl_type(enum image_shape shape)
{
    return shapes[shape].opencl_type;
}

bool image_shape_of_opencl_type(uint32_t type, enum image_shape *shape)
{
    for (unsigned i = 0; i < IMAGE_SHAPE_COUNT; i++)
        if (shapes[i].opencl_type == type) {
            *shape = i;
            return true;
        }
    return false;
}

bool image_shape_named(const char *type_name, enum image_shape *shape)
{
    for (unsigned i = 0; i < IMAGE_SHAPE_COUNT; i++)
        if (!strcmp(shapes[i].name, type_name)) {
            *shape = i;
            return true;
        }
    return false;
}
