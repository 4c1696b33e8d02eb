// OpenCL's images and samplers as Vulkan's.
#include "runtime/vulkan/context.h"

static VkFormat format_of(const struct image *image)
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
    if (image->order == ORDER_BGRA)
        return VK_FORMAT_B8G8R8A8_UNORM;
    return formats[image->channel_type - CHANNEL_SNORM_INT8][channel_count(image->order) / 2];
}

static VkImageViewType view_type_of(enum image_type type)
{
    switch (type) {
    case IMAGE_TYPE_1D: return VK_IMAGE_VIEW_TYPE_1D;
    case IMAGE_TYPE_1D_ARRAY: return VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    case IMAGE_TYPE_2D_ARRAY: return VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    case IMAGE_TYPE_3D: return VK_IMAGE_VIEW_TYPE_3D;
    default: return VK_IMAGE_VIEW_TYPE_2D;
    }
}

static VkImageSubresourceRange all_layers(const struct image *image)
{
    return (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, image->layers};
}

static bool report_unsupported_image(struct scope *scope, const char *name)
{
    return report_error(scope->diagnostics, "%s: %s has no such image of this format and size", name,
                        scope->device->base.name);
}

static bool create_texel_view(struct scope *scope, const struct image *image, VkFormatFeatureFlags uses,
                              const struct mapped_buffer *buffer, const char *name, VkBufferView *view)
{
    VkBufferViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                   .buffer = buffer->handle,
                                   .format = format_of(image),
                                   .range = buffer->size};
    VkFormatProperties properties;
    scope->api->vkGetPhysicalDeviceFormatProperties(scope->device->physical, info.format, &properties);
    if ((properties.bufferFeatures & uses) != uses ||
        image->width > scope->device->properties.limits.maxTexelBufferElements)
        return report_unsupported_image(scope, name);
    return ADOPT(scope, BUFFER_VIEW, vkCreateBufferView, &info, view);
}

static bool is_supported(const struct scope *scope, const VkImageCreateInfo *info)
{
    VkImageFormatProperties most;
    return scope->api->vkGetPhysicalDeviceImageFormatProperties(scope->device->physical, info->format, info->imageType,
                                                                info->tiling, info->usage, 0, &most) == VK_SUCCESS &&
           info->extent.width <= most.maxExtent.width && info->extent.height <= most.maxExtent.height &&
           info->extent.depth <= most.maxExtent.depth && info->arrayLayers <= most.maxArrayLayers;
}

bool create_image(struct scope *scope, const struct image *image, VkFormatFeatureFlags uses,
                  const struct mapped_buffer *staging, const char *name, struct device_image *created)
{
    if (image->type == IMAGE_TYPE_1D_BUFFER)
        return create_texel_view(scope, image, uses, staging, name, &created->texels);
    bool is_1d = image->type == IMAGE_TYPE_1D || image->type == IMAGE_TYPE_1D_ARRAY;
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = is_1d                          ? VK_IMAGE_TYPE_1D
                     : image->type == IMAGE_TYPE_3D ? VK_IMAGE_TYPE_3D
                                                    : VK_IMAGE_TYPE_2D,
        .format = format_of(image),
        .extent = {image->width, image->height, image->depth},
        .mipLevels = 1,
        .arrayLayers = image->layers,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                 (uses & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT ? VK_IMAGE_USAGE_SAMPLED_BIT : 0) |
                 (uses & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT ? VK_IMAGE_USAGE_STORAGE_BIT : 0),
    };
    if (!is_supported(scope, &info))
        return report_unsupported_image(scope, name);
    if (!ADOPT(scope, IMAGE, vkCreateImage, &info, &created->handle))
        return false;

    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    scope->api->vkGetImageMemoryRequirements(scope->logical, created->handle, &needs);
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = created->handle,
                                  .viewType = view_type_of(image->type),
                                  .format = info.format,
                                  .subresourceRange = all_layers(image)};
    return allocate_memory(scope, needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &memory) &&
           succeeded(scope->diagnostics, scope->api->vkBindImageMemory(scope->logical, created->handle, memory, 0),
                     "bind memory") &&
           ADOPT(scope, IMAGE_VIEW, vkCreateImageView, &view, &created->view);
}

static VkBufferImageCopy whole_image(const struct image *image)
{
    return (VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, image->layers},
                               .imageExtent = {image->width, image->height, image->depth}};
}

void record_upload(const struct vulkan_program *program, const struct image *image, VkBuffer staging, VkImage handle)
{
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = handle,
                                    .subresourceRange = all_layers(image)};
    VkBufferImageCopy copy = whole_image(image);
    program->scope.api->vkCmdPipelineBarrier(program->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                             VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
    program->scope.api->vkCmdCopyBufferToImage(program->commands, staging, handle, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
}

void record_download(const struct vulkan_program *program, const struct image *image, VkBuffer staging, VkImage handle)
{
    VkBufferImageCopy copy = whole_image(image);
    program->scope.api->vkCmdCopyImageToBuffer(program->commands, handle, VK_IMAGE_LAYOUT_GENERAL, staging, 1, &copy);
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

bool create_sampler(struct scope *scope, uint32_t mask, VkSampler *sampler)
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
    return ADOPT(scope, SAMPLER, vkCreateSampler, &info, sampler);
}
