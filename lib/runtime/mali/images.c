// Writes a launch's attribute, texture and sampler descriptors. Images are linear.
#include "runtime/mali/loader.h"
#include "support/numbers.h"

#include <string.h>

static const struct device_image *image_at(const struct mali_launch *launch, uint32_t position)
{
    return launch->request->arguments[position].image;
}

static uint32_t channel_order(enum channel_order order, unsigned architecture)
{
    enum { ZERO = BI_SELECT_ZERO, ONE = BI_SELECT_ONE };
    switch (order) {
    case ORDER_R: return architecture == 6 ? BI_SELECT(0, ZERO, ZERO, ONE) : BI_V7_RGB1;
    case ORDER_RG: return architecture == 6 ? BI_SELECT(0, 1, ZERO, ONE) : BI_V7_RGB1;
    case ORDER_BGRA: return architecture == 6 ? BI_SELECT(2, 1, 0, 3) : BI_V7_BGRA;
    default: return architecture == 6 ? BI_SELECT_RGBA : BI_V7_RGBA;
    }
}

static enum bi_channel_type channel_type(enum channel_type type)
{
    if (type <= CHANNEL_SNORM_INT16)
        return BI_CHANNEL_SNORM;
    if (type <= CHANNEL_UNORM_INT16 || type == CHANNEL_FLOAT)
        return BI_CHANNEL_UNORM;
    return type <= CHANNEL_SIGNED_INT32 || type == CHANNEL_HALF_FLOAT ? BI_CHANNEL_SINT : BI_CHANNEL_UINT;
}

static uint32_t pixel_format(const struct mali_launch *launch, struct image_format format)
{
    uint32_t size = format.type >= CHANNEL_HALF_FLOAT ? BI_CHANNEL_FLOAT
                                                      : BI_CHANNEL_8 + ceil_log2(image_channel_size(format.type));
    return channel_order(format.order, launch->program->binary.gpu->architecture) | size << BI_FORMAT_SIZE_SHIFT |
           (image_channel_count(format.order) - 1) << BI_FORMAT_COUNT_SHIFT |
           channel_type(format.type) << BI_FORMAT_TYPE_SHIFT;
}

// Copies a table to GPU memory of its own.
static bool upload_table(struct mali_launch *launch, const void *table, size_t size, uint64_t *address)
{
    struct mali_buffer buffer;
    if (!size)
        return true;
    if (!mali_allocate_for_launch(launch, size, MALI_BUFFER_ALIGNMENT, &buffer))
        return false;
    memcpy(buffer.data, table, size);
    *address = buffer.address;
    return true;
}

// A layer counts as a slice.
static bool describe_attributes(struct mali_launch *launch)
{
    uint32_t count = launch->kernel->attributes.count;
    struct bi_attribute *attributes = arena_array(&launch->call->scratch, struct bi_attribute, count);
    struct bi_attribute_buffer *buffers = arena_array(&launch->call->scratch, struct bi_attribute_buffer, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t position = launch->kernel->attributes.items[i];
        const struct image *image = &image_at(launch, position)->description;
        const struct image_storage *storage = &image_at(launch, position)->storage;
        const struct mali_buffer *memory = &launch->argument_memory[position];
        attributes[i].buffer_index = 2 * i;
        attributes[i].format = pixel_format(launch, image->format);
        buffers[i] = (struct bi_attribute_buffer){.address_and_type = memory->address | BI_BUFFER_LINEAR_3D,
                                                  .texel_size = image_texel_size(image->format),
                                                  .size = memory->size,
                                                  .continuation = BI_BUFFER_CONTINUATION,
                                                  .last_x = (uint16_t)(image->width - 1),
                                                  .last_y = (uint16_t)(image->height - 1),
                                                  .last_z = (uint16_t)(image->depth * image->layers - 1),
                                                  .row_stride = (uint32_t)storage->row_pitch,
                                                  .slice_stride = (uint32_t)storage->slice_pitch};
    }
    buffers[count].address_and_type = BI_BUFFER_END; // stops the prefetcher
    launch->state.attribute_count = (uint16_t)count;
    return !count || (upload_table(launch, attributes, count * sizeof *attributes, &launch->job.attributes) &&
                      upload_table(launch, buffers, (count + 1) * sizeof *buffers, &launch->job.attribute_buffers));
}

static bool describe_texture(struct mali_launch *launch, uint32_t position, struct bi_texture *texture)
{
    const struct image *image = &image_at(launch, position)->description;
    const struct image_storage *storage = &image_at(launch, position)->storage;
    uint32_t row = (uint32_t)storage->row_pitch, slice = (uint32_t)storage->slice_pitch;
    struct bi_surface *surfaces = arena_array(&launch->call->scratch, struct bi_surface, image->layers);
    for (uint32_t layer = 0; layer < image->layers; layer++)
        surfaces[layer] = (struct bi_surface){launch->argument_memory[position].address + layer * slice, row, slice};
    texture->type = BI_DESCRIPTOR_TEXTURE;
    texture->dimensions = image_dimensions(image->shape);
    texture->format = pixel_format(launch, image->format);
    texture->last_x = (uint16_t)(image->width - 1);
    texture->last_y = (uint16_t)(image->height - 1);
    texture->last_z = image->depth - 1;
    texture->last_layer = image->layers - 1;
    texture->swizzle = BI_SELECT_RGBA;
    texture->ordering = BI_TEXTURE_LINEAR;
    return upload_table(launch, surfaces, image->layers * sizeof *surfaces, &texture->surfaces);
}

static bool describe_textures(struct mali_launch *launch)
{
    uint32_t count = launch->kernel->textures.count;
    struct bi_texture *textures = arena_array(&launch->call->scratch, struct bi_texture, count);
    for (uint32_t i = 0; i < count; i++)
        if (!describe_texture(launch, launch->kernel->textures.items[i], &textures[i]))
            return false;
    launch->state.texture_count = (uint16_t)count;
    return upload_table(launch, textures, count * sizeof *textures, &launch->job.textures);
}

static enum bi_wrap wrap_mode(uint32_t mask)
{
    switch (mask & SAMPLER_ADDRESS_MASK) {
    case SAMPLER_CLAMP: return BI_WRAP_BORDER;
    case SAMPLER_REPEAT: return BI_WRAP_REPEAT;
    case SAMPLER_MIRRORED_REPEAT: return BI_WRAP_MIRROR;
    default: return BI_WRAP_EDGE;
    }
}

// The border is zero. A format without alpha reads it as one there too, as OpenCL wants.
static bool describe_samplers(struct mali_launch *launch)
{
    uint32_t count = launch->kernel->samplers.count;
    struct bi_sampler_descriptor *samplers = arena_array(&launch->call->scratch, struct bi_sampler_descriptor, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct bi_sampler *source = &launch->kernel->samplers.items[i];
        uint32_t mask =
            source->argument == BI_NO_ARGUMENT ? source->mask : launch->request->arguments[source->argument].sampler;
        samplers[i].type = BI_DESCRIPTOR_SAMPLER;
        samplers[i].wrap_x = samplers[i].wrap_y = samplers[i].wrap_z = wrap_mode(mask);
        samplers[i].is_normalised = (mask & SAMPLER_NORMALIZED) != 0;
        samplers[i].clamps_layers = true;
        samplers[i].minify_nearest = samplers[i].magnify_nearest = !(mask & SAMPLER_LINEAR);
        samplers[i].rounds_to_even = (mask & SAMPLER_LINEAR) != 0;
        samplers[i].mipmap_mode = BI_NO_MIPMAPS;
    }
    launch->state.sampler_count = (uint16_t)count;
    return upload_table(launch, samplers, count * sizeof *samplers, &launch->job.samplers);
}

bool mali_describe_images(struct mali_launch *launch)
{
    return describe_attributes(launch) && describe_textures(launch) && describe_samplers(launch);
}
