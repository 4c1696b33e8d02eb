#include "runtime/image.h"

uint32_t channel_count(enum channel_order order)
{
    return order == ORDER_R ? 1 : order == ORDER_RG ? 2 : 4;
}

uint32_t channel_size(enum channel_type type)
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

uint32_t texel_size(const struct image *image)
{
    return channel_count(image->order) * channel_size(image->channel_type);
}

const char *image_type_name(enum image_type type)
{
    static const char *const names[] = {"image2d_t", "image3d_t",       "image2d_array_t",
                                        "image1d_t", "image1d_array_t", "image1d_buffer_t"};
    return names[type - IMAGE_TYPE_2D];
}
