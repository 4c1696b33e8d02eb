// OpenCL's images and samplers as Vulkan's.
#include "runtime/vulkan/context.h"

#include "support/numbers.h"

static VkFormat format_of(struct image_format format)
{
#define FORMATS(bits, kind)                                                                                            \
    {VK_FORMAT_R##bits##_##kind, VK_FORMAT_R##bits##G##bits##_##kind,                                                  \
     VK_FORMAT_R##bits##G##bits##B##bits##A##bits##_##kind}
#define ROW(type) [CHANNEL_##type - CHANNEL_SNORM_INT8]
    static const VkFormat formats[][3] = {
        ROW(SNORM_INT8) = FORMATS(8, SNORM),     ROW(SNORM_INT16) = FORMATS(16, SNORM),
        ROW(UNORM_INT8) = FORMATS(8, UNORM),     ROW(UNORM_INT16) = FORMATS(16, UNORM),
        ROW(SIGNED_INT8) = FORMATS(8, SINT),     ROW(SIGNED_INT16) = FORMATS(16, SINT),
        ROW(SIGNED_INT32) = FORMATS(32, SINT),   ROW(UNSIGNED_INT8) = FORMATS(8, UINT),
        ROW(UNSIGNED_INT16) = FORMATS(16, UINT), ROW(UNSIGNED_INT32) = FORMATS(32, UINT),
        ROW(HALF_FLOAT) = FORMATS(16, SFLOAT),   ROW(FLOAT) = FORMATS(32, SFLOAT),
    };
#undef ROW
#undef FORMATS
    if (format.order == ORDER_BGRA)
        return VK_FORMAT_B8G8R8A8_UNORM;
    return formats[format.type - CHANNEL_SNORM_INT8][image_channel_count(format.order) / 2];
}

static VkImageViewType view_type_of(enum image_shape shape)
{
    switch (shape) {
    case IMAGE_1D: return VK_IMAGE_VIEW_TYPE_1D;
    case IMAGE_1D_ARRAY: return VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    case IMAGE_2D_ARRAY: return VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    case IMAGE_3D: return VK_IMAGE_VIEW_TYPE_3D;
    default: return VK_IMAGE_VIEW_TYPE_2D;
    }
}

// In the newer flags, which an older device's features are made to look like.
static VkFormatFeatureFlags2 uses_of(const struct vulkan_device *device, enum image_shape shape,
                                     struct image_format format)
{
    const VkPhysicalDeviceFeatures *core = &device->features.core.features;
    VkFormatProperties3 newer = {.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
    VkFormatProperties2 older = {VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, device->has_format_flags2 ? &newer : NULL, {0}};
    device->api->vkGetPhysicalDeviceFormatProperties2(device->physical, format_of(format), &older);
    return (shape == IMAGE_1D_BUFFER ? newer.bufferFeatures | older.formatProperties.bufferFeatures
                                     : newer.optimalTilingFeatures | older.formatProperties.optimalTilingFeatures) |
           (core->shaderStorageImageReadWithoutFormat ? VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT : 0) |
           (core->shaderStorageImageWriteWithoutFormat ? VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT : 0);
}

VkFormatFeatureFlags2 vulkan_image_uses(enum image_shape shape, enum image_access access)
{
    bool is_buffer = shape == IMAGE_1D_BUFFER;
    if (access == IMAGE_READ_ONLY)
        return is_buffer ? VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT : VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT;
    return (is_buffer ? VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT : VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT) |
           VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT |
           (access == IMAGE_READ_WRITE ? VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT : 0);
}

bool vulkan_has_format(struct device *device, enum image_shape shape, struct image_format format,
                       enum image_access access)
{
    return !(vulkan_image_uses(shape, access) & ~uses_of(vulkan_device_of(device), shape, format));
}

static bool report_unsupported_image(struct call *call, const struct vulkan_device *device)
{
    return call_fail(call, DEVICE_BAD_IMAGE, "%s has no such image of this format and size", device->base.info.name);
}

static bool create_texel_view(struct call *call, const struct vulkan_device *device, struct vulkan_image *image)
{
    const struct image *description = &image->base.description;
    struct vulkan_buffer part = vulkan_part_of(image->base.storage.memory, image->base.storage.offset,
                                               (uint64_t)image_texel_size(description->format) * description->width);
    VkBufferViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                   .buffer = part.handle,
                                   .format = format_of(description->format),
                                   .offset = part.offset,
                                   .range = part.size};
    if (!(image->uses & (VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT | VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT)))
        return report_unsupported_image(call, device);
    return VULKAN_CREATE(call, device, BufferView, &info, &image->texels);
}

static bool is_supported(const struct vulkan_device *device, const VkImageCreateInfo *info)
{
    VkImageFormatProperties most;
    return info->usage & (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT) &&
           device->api->vkGetPhysicalDeviceImageFormatProperties(device->physical, info->format, info->imageType,
                                                                 info->tiling, info->usage, 0, &most) == VK_SUCCESS &&
           info->extent.width <= most.maxExtent.width && info->extent.height <= most.maxExtent.height &&
           info->extent.depth <= most.maxExtent.depth && info->arrayLayers <= most.maxArrayLayers;
}

bool vulkan_create_image(struct call *call, struct device_image *base)
{
    static const VkImageType types[] = {VK_IMAGE_TYPE_1D, VK_IMAGE_TYPE_2D, VK_IMAGE_TYPE_3D};
    struct vulkan_device *device = vulkan_device_of(base->device);
    struct vulkan_image *image = (struct vulkan_image *)base;
    const struct image *description = &base->description;
    image->uses = uses_of(device, description->shape, description->format);
    if (!vulkan_start(call, device))
        return false;
    if (description->shape == IMAGE_1D_BUFFER)
        return create_texel_view(call, device, image);
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = types[image_dimensions(description->shape) - 1],
        .format = format_of(description->format),
        .extent = {description->width, description->height, description->depth},
        .mipLevels = 1,
        .arrayLayers = description->layers,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                 (image->uses & VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT ? VK_IMAGE_USAGE_SAMPLED_BIT : 0) |
                 (image->uses & VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT ? VK_IMAGE_USAGE_STORAGE_BIT : 0),
    };
    if (!is_supported(device, &info))
        return report_unsupported_image(call, device);
    if (!VULKAN_CREATE(call, device, Image, &info, &image->handle) || !vulkan_bind_image(call, device, image))
        return false;
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image->handle,
                                  .viewType = view_type_of(description->shape),
                                  .format = info.format,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, description->layers}};
    return VULKAN_CREATE(call, device, ImageView, &view, &image->view);
}

void vulkan_destroy_image(struct device_image *base)
{
    const struct vulkan_device *device = vulkan_device_of(base->device);
    const struct vulkan_image *image = (struct vulkan_image *)base;
    if (!device->is_started)
        return;
    device->api->vkDestroyBufferView(device->logical, image->texels, NULL);
    device->api->vkDestroyImageView(device->logical, image->view, NULL);
    device->api->vkDestroyImage(device->logical, image->handle, NULL);
    heap_give(&image->piece);
}

static VkSamplerAddressMode address_mode_of(uint32_t mask)
{
    // OpenCL leaves repeating with unnormalized coordinates undefined, and Vulkan forbids it.
    bool may_repeat = mask & SAMPLER_NORMALIZED;
    uint32_t mode = mask & SAMPLER_ADDRESS_MASK;
    if (mode == SAMPLER_CLAMP)
        return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    if (mode == SAMPLER_REPEAT && may_repeat)
        return VK_SAMPLER_ADDRESS_MODE_REPEAT;
    if (mode == SAMPLER_MIRRORED_REPEAT && may_repeat)
        return VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
    return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
}

bool vulkan_get_sampler(struct call *call, struct vulkan_device *device, uint32_t mask, VkSampler *sampler)
{
    VkFilter filter = mask & SAMPLER_LINEAR ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    VkSamplerAddressMode address = address_mode_of(mask);
    VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .magFilter = filter,
                                .minFilter = filter,
                                .addressModeU = address,
                                .addressModeV = address,
                                .addressModeW = address,
                                .borderColor = VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK,
                                .unnormalizedCoordinates = !(mask & SAMPLER_NORMALIZED)};
    VkSampler *kept = &device->samplers[mask % COUNT_OF(device->samplers)];
    call_lock(call, &device->base.lock);
    bool is_made = *kept || VULKAN_CREATE(call, device, Sampler, &info, kept);
    *sampler = *kept;
    call_unlock(call);
    return is_made;
}
