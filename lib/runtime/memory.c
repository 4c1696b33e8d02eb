// The lives of memory and images, whatever the device.
#include "runtime/backend.h"

#include "support/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

static bool create_memory(struct call *call, void *subject)
{
    struct device_memory *memory = subject;
    const struct device_info *info = &memory->device->info;
    if (!memory->size)
        return call_fail(call, DEVICE_BAD_ARGUMENT, "a buffer cannot have 0 bytes");
    return memory->device->operations->create_memory(call, memory) ||
           call_fail(call, call->status, "%s cannot hold a buffer of %" PRIu64 " bytes", info->name, memory->size);
}

struct device_memory *memory_create(struct device *device, uint64_t size, void *host, struct device_error *error)
{
    struct device_memory *memory = allocate_or_fail(device->operations->memory_size, error);
    if (!memory)
        return NULL;
    *memory = (struct device_memory){1, device, size, host};
    add_reference(&device->references);
    if (run_call(create_memory, memory, DEVICE_OUT_OF_MEMORY, error))
        return memory;
    memory_release(memory);
    return NULL;
}

void memory_release(struct device_memory *memory)
{
    if (!memory || !drop_reference(&memory->references))
        return;
    memory->device->operations->destroy_memory(memory);
    device_release(memory->device);
    free(memory);
}

void *memory_address(const struct device_memory *memory)
{
    return memory->data;
}

static bool check_description(const struct device_info *info, const struct image *image, struct device_error *error)
{
    unsigned dimensions = image_dimensions(image->shape);
    uint32_t side = image->shape == IMAGE_3D          ? info->max_image_3d
                    : image->shape == IMAGE_1D_BUFFER ? info->max_image_buffer
                                                      : info->max_image_2d;
    const uint32_t extents[] = {image->width, image->height, image->depth, image->layers};
    const uint32_t limits[] = {side, dimensions > 1 ? side : 1, dimensions > 2 ? side : 1,
                               image_is_array(image->shape) ? info->max_image_layers : 1};
    if (!image_format_is_known(image->format))
        return device_fail(error, DEVICE_BAD_IMAGE, "%s has no image of this format", info->name);
    for (size_t i = 0; i < COUNT_OF(extents); i++)
        if (!extents[i] || extents[i] > limits[i])
            return device_fail(error, DEVICE_BAD_IMAGE, "an %s has %u %s, and %s allows 1 to %u",
                               image_type_name(image->shape), extents[i], i < 3 ? "texels a side" : "layers",
                               info->name, limits[i]);
    return true;
}

// The pitches of a single row or slice mean nothing, so they are made what every device can take.
static struct image_storage lay_out(const struct device_image *image, struct image_storage storage)
{
    const struct image *description = &image->description;
    uint32_t slices = description->depth * description->layers;
    if (!storage.row_pitch || (description->height == 1 && slices == 1))
        storage.row_pitch = align_up((uint64_t)image_texel_size(description->format) * description->width,
                                     image->device->info.image_pitch_alignment);
    if (!storage.slice_pitch || slices == 1)
        storage.slice_pitch = storage.row_pitch * description->height;
    return storage;
}

static bool view_storage(struct device_image *image, struct image_storage storage, struct device_error *error)
{
    const struct image *description = &image->description;
    const struct device_info *info = &image->device->info;
    uint64_t row = (uint64_t)image_texel_size(description->format) * description->width, size = storage.memory->size;
    storage = lay_out(image, storage);
    if (storage.memory->device != image->device || storage.offset % info->buffer_alignment ||
        (storage.row_pitch | storage.slice_pitch) % info->image_pitch_alignment)
        return device_fail(error, DEVICE_BAD_IMAGE,
                           "an image must start at a multiple of %u bytes, and its rows at multiples of %u",
                           info->buffer_alignment, info->image_pitch_alignment);
    double end = (double)storage.offset + (double)storage.slice_pitch * (description->depth * description->layers - 1) +
                 (double)storage.row_pitch * (description->height - 1) + (double)row;
    if (storage.row_pitch < row || storage.slice_pitch / description->height < storage.row_pitch || end > (double)size)
        return device_fail(error, DEVICE_BAD_IMAGE, "an image's texels overlap, or lie outside its memory");
    image->storage = storage;
    add_reference(&storage.memory->references);
    return true;
}

static bool provide_storage(struct device_image *image, struct device_error *error)
{
    const struct image *description = &image->description;
    if (image->device->operations->create_image && description->shape != IMAGE_1D_BUFFER)
        return true;
    image->storage = lay_out(image, image->storage);
    image->storage.memory = memory_create(
        image->device, image->storage.slice_pitch * description->depth * description->layers, NULL, error);
    return image->storage.memory;
}

static bool create_image(struct call *call, void *subject)
{
    struct device_image *image = subject;
    const struct device_operations *operations = image->device->operations;
    return !operations->create_image || operations->create_image(call, image);
}

struct device_image *image_create(struct device *device, const struct image *description,
                                  const struct image_storage *storage, struct device_error *error)
{
    struct device_image *image = allocate_or_fail(device->operations->image_size, error);
    if (!image)
        return NULL;
    *image = (struct device_image){1, device, *description, {0}};
    add_reference(&device->references);
    if (check_description(&device->info, description, error) &&
        (storage ? view_storage(image, *storage, error) : provide_storage(image, error)) &&
        run_call(create_image, image, DEVICE_BAD_IMAGE, error))
        return image;
    image_release(image);
    return NULL;
}

void image_release(struct device_image *image)
{
    if (!image || !drop_reference(&image->references))
        return;
    if (image->device->operations->destroy_image)
        image->device->operations->destroy_image(image);
    memory_release(image->storage.memory);
    device_release(image->device);
    free(image);
}

struct image_storage image_storage(const struct device_image *image)
{
    return image->storage;
}
