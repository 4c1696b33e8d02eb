// The copies and fills that the device makes. The host's end of one is staged, tightly packed, in memory that both see.
#include "runtime/vulkan/context.h"

#include <string.h>

// An image from `origin`, or else rows in a buffer.
struct side {
    struct vulkan_image *image;
    const uint32_t *origin;
    VkBuffer buffer;
    uint64_t offset, row_pitch, slice_pitch;
};

static struct side side_of(struct vulkan_queue *queue, const struct transfer_end *end)
{
    struct side side = {
        (struct vulkan_image *)end->image, end->origin, VK_NULL_HANDLE, 0, end->row_pitch, end->slice_pitch};
    if (side.image)
        vulkan_use_image(queue, side.image);
    if (end->memory) {
        struct vulkan_buffer part = vulkan_part_of(end->memory, end->offset, 0);
        side.buffer = part.handle;
        side.offset = part.offset;
    }
    return side;
}

static struct transfer_end packed(const struct vulkan_buffer *buffer, const uint64_t extent[3])
{
    return (struct transfer_end){.data = buffer->data, .row_pitch = extent[0], .slice_pitch = extent[0] * extent[1]};
}

static bool stage(struct call *call, struct vulkan_queue *queue, enum vulkan_heap heap, const uint64_t extent[3],
                  struct vulkan_buffer *buffer, struct side *side)
{
    if (!vulkan_allocate_for_batch(call, queue, heap, extent[0] * extent[1] * extent[2], buffer))
        return false;
    *side = (struct side){NULL, NULL, buffer->handle, buffer->offset, extent[0], extent[0] * extent[1]};
    return true;
}

static void copy_rows(struct vulkan_queue *queue, const struct side *to, const struct side *from,
                      const uint64_t extent[3])
{
    VkBufferCopy *rows = arena_array(&queue->batch.arena, VkBufferCopy, extent[1] * extent[2]);
    uint32_t count = 0;
    for (uint64_t z = 0; z < extent[2]; z++)
        for (uint64_t y = 0; y < extent[1]; y++)
            rows[count++] = (VkBufferCopy){from->offset + z * from->slice_pitch + y * from->row_pitch,
                                           to->offset + z * to->slice_pitch + y * to->row_pitch, extent[0]};
    if (to->buffer != from->buffer || to->offset != from->offset)
        vulkan_device_of(queue->base.device)
            ->api->vkCmdCopyBuffer(queue->commands, from->buffer, to->buffer, count, rows);
}

// Vulkan counts a buffer's pitches in whole texels and rows.
static bool suits_image(const struct side *rows, const struct side *image)
{
    uint32_t texel = image_texel_size(image->image->base.description.format);
    return !rows->image && (rows->offset | rows->row_pitch) % texel == 0 && rows->offset % 4 == 0 &&
           rows->slice_pitch % rows->row_pitch == 0 && rows->slice_pitch <= INT32_MAX;
}

static void copy(struct vulkan_queue *queue, const struct side *to, const struct side *from, const uint64_t extent[3])
{
    const struct vulkan_functions *api = vulkan_device_of(queue->base.device)->api;
    const struct side *image = to->image ? to : from, *rows = to->image ? from : to;
    if (!image->image) {
        copy_rows(queue, to, from, extent);
        return;
    }
    const struct image *description = &image->image->base.description;
    uint32_t texel = image_texel_size(description->format), slices = (uint32_t)extent[2];
    bool is_deep = description->shape == IMAGE_3D;
    VkBufferImageCopy region = {
        .bufferOffset = rows->offset,
        .bufferRowLength = extent[1] * slices > 1 ? (uint32_t)(rows->row_pitch / texel) : 0,
        .bufferImageHeight = slices > 1 ? (uint32_t)(rows->slice_pitch / rows->row_pitch) : 0,
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, is_deep ? 0 : image->origin[2], is_deep ? 1 : slices},
        .imageOffset = {(int32_t)image->origin[0], (int32_t)image->origin[1], is_deep ? (int32_t)image->origin[2] : 0},
        .imageExtent = {(uint32_t)(extent[0] / texel), (uint32_t)extent[1], is_deep ? slices : 1},
    };
    if (to->image)
        api->vkCmdCopyBufferToImage(queue->commands, rows->buffer, to->image->handle, VK_IMAGE_LAYOUT_GENERAL, 1,
                                    &region);
    else
        api->vkCmdCopyImageToBuffer(queue->commands, from->image->handle, VK_IMAGE_LAYOUT_GENERAL, rows->buffer, 1,
                                    &region);
}

// Returns false unless the fill is one run of equal words.
static bool fill_words(struct vulkan_queue *queue, const struct side *to, const struct transfer *transfer)
{
    uint8_t bytes[sizeof(uint32_t)];
    uint32_t word;
    if (to->image || transfer->extent[1] * transfer->extent[2] > 1 || (to->offset | transfer->extent[0]) % sizeof word)
        return false;
    for (uint32_t i = 0; i < sizeof word * transfer->pattern_size; i++) {
        if (i >= sizeof word && bytes[i % sizeof word] != transfer->pattern[i % transfer->pattern_size])
            return false;
        bytes[i % sizeof word] = transfer->pattern[i % transfer->pattern_size];
    }
    memcpy(&word, bytes, sizeof word);
    vulkan_device_of(queue->base.device)
        ->api->vkCmdFillBuffer(queue->commands, to->buffer, to->offset, transfer->extent[0], word);
    return true;
}

bool vulkan_record_transfer(struct call *call, struct vulkan_queue *queue, const struct transfer *transfer)
{
    const uint64_t *extent = transfer->extent;
    struct side to = side_of(queue, &transfer->to), from = side_of(queue, &transfer->from), between;
    struct vulkan_buffer staging;
    if (transfer->pattern_size && fill_words(queue, &to, transfer))
        return true;
    if (!from.image && !from.buffer) {
        if (!stage(call, queue, HEAP_STAGING, extent, &staging, &from))
            return false;
        struct transfer first = *transfer;
        first.to = packed(&staging, extent);
        transfer_on_host(&first);
    }
    if (!to.image && !to.buffer && !stage(call, queue, HEAP_STAGING, extent, &queue->batch.result, &to))
        return false;
    // Going by way of a buffer also joins images of different shapes, which Vulkan's own copy does not.
    if ((to.image && !suits_image(&from, &to)) || (from.image && !suits_image(&to, &from))) {
        if (!stage(call, queue, HEAP_BUFFERS, extent, &staging, &between))
            return false;
        copy(queue, &between, &from, extent);
        vulkan_record_barrier(queue);
        from = between;
    }
    copy(queue, &to, &from, extent);
    return true;
}

void vulkan_finish_transfer(const struct vulkan_queue *queue, const struct transfer *transfer)
{
    struct transfer last = *transfer;
    last.from = packed(&queue->batch.result, transfer->extent);
    transfer_on_host(&last);
}

void vulkan_record_refresh(struct vulkan_queue *queue, struct vulkan_image *image, bool is_to_storage)
{
    const struct image *description = &image->base.description;
    const struct image_storage *storage = &image->base.storage;
    const uint64_t extent[] = {(uint64_t)image_texel_size(description->format) * description->width,
                               description->height, (uint64_t)description->depth * description->layers};
    const struct transfer_end in_storage = {.memory = storage->memory,
                                            .offset = storage->offset,
                                            .row_pitch = storage->row_pitch,
                                            .slice_pitch = storage->slice_pitch};
    struct side rows = side_of(queue, &in_storage), texels = {.image = image, .origin = in_storage.origin};
    if (is_to_storage)
        vulkan_record_barrier(queue);
    copy(queue, is_to_storage ? &rows : &texels, is_to_storage ? &texels : &rows, extent);
    if (!is_to_storage)
        vulkan_record_barrier(queue);
}
