// Copies and fills. Each is a box of bytes, rows and slices, and the host moves it if it can reach both ends.
#include "runtime/backend.h"

#include "support/numbers.h"

#include <string.h>

static bool check_image_place(const struct place *place, const uint64_t extent[3], struct device_error *error)
{
    const struct image *image = &place->image->description;
    uint32_t texel = image_texel_size(image->format);
    const uint64_t limits[] = {(uint64_t)texel * image->width, image->height, (uint64_t)image->depth * image->layers};
    for (unsigned axis = 0; axis < 3; axis++)
        if (place->origin[axis] > limits[axis] || extent[axis] > limits[axis] - place->origin[axis] ||
            (place->origin[0] | extent[0]) % texel)
            return device_fail(error, DEVICE_BAD_ARGUMENT, "a region is not whole texels of its image");
    return true;
}

// `rows` holds the memory and the pitches.
static bool find_rows(const struct place *place, struct image_storage rows, const uint64_t extent[3],
                      struct transfer_end *end, struct device_error *error)
{
    rows.row_pitch = rows.row_pitch ? rows.row_pitch : extent[0];
    rows.slice_pitch = rows.slice_pitch ? rows.slice_pitch : rows.row_pitch * extent[1];
    // In floating point, so that nothing wraps round. It is exact far beyond the size of any memory.
    double last = (double)rows.offset + (double)place->origin[0] + (double)extent[0] +
                  (double)rows.row_pitch * ((double)place->origin[1] + (double)(extent[1] - 1)) +
                  (double)rows.slice_pitch * ((double)place->origin[2] + (double)(extent[2] - 1));
    if (rows.memory ? last > (double)rows.memory->size : !place->host)
        return device_fail(error, DEVICE_BAD_ARGUMENT, "a region lies outside its memory");
    uint8_t *start = rows.memory ? rows.memory->data : place->host;
    uint64_t offset =
        rows.offset + place->origin[0] + rows.row_pitch * place->origin[1] + rows.slice_pitch * place->origin[2];
    *end = (struct transfer_end){.memory = rows.memory,
                                 .data = start ? start + offset : NULL,
                                 .offset = offset,
                                 .row_pitch = rows.row_pitch,
                                 .slice_pitch = rows.slice_pitch};
    if (rows.memory)
        add_reference(&rows.memory->references);
    return true;
}

static bool find_end(const struct device *device, const struct place *place, const uint64_t extent[3],
                     struct transfer_end *end, struct device_error *error)
{
    struct device_image *image = place->image;
    if (!extent[0] || !extent[1] || !extent[2])
        return device_fail(error, DEVICE_BAD_ARGUMENT, "a region is empty");
    if (image ? image->device != device : place->memory && place->memory->device != device)
        return device_fail(error, DEVICE_BAD_ARGUMENT, "a region is in another device's memory");
    if (!image)
        return find_rows(place, (struct image_storage){place->memory, 0, place->row_pitch, place->slice_pitch}, extent,
                         end, error);
    if (!check_image_place(place, extent, error))
        return false;
    if (image->storage.memory)
        return find_rows(place, image->storage, extent, end, error);
    *end = (struct transfer_end){.image = image,
                                 .origin = {(uint32_t)(place->origin[0] / image_texel_size(image->description.format)),
                                            (uint32_t)place->origin[1], (uint32_t)place->origin[2]}};
    add_reference(&image->references);
    return true;
}

static struct device_command *make_transfer(struct device *device, const struct place *to, const struct place *from,
                                            const uint64_t extent[3], struct device_error *error)
{
    struct device_command *command = command_marker(device, error);
    if (!command)
        return NULL;
    struct transfer *transfer = &command->transfer;
    command->kind = COMMAND_TRANSFER;
    memcpy(transfer->extent, extent, sizeof transfer->extent);
    if (find_end(device, to, extent, &transfer->to, error) &&
        (!from || find_end(device, from, extent, &transfer->from, error)))
        return command;
    command_discard(command);
    return NULL;
}

struct device_command *command_copy(struct device *device, const struct place *to, const struct place *from,
                                    const uint64_t extent[3], struct device_error *error)
{
    return make_transfer(device, to, from, extent, error);
}

struct device_command *command_fill(struct device *device, const struct place *to, const uint64_t extent[3],
                                    const void *pattern, uint32_t pattern_size, struct device_error *error)
{
    if (!pattern_size || pattern_size > LARGEST_PATTERN || extent[0] % pattern_size) {
        device_fail(error, DEVICE_BAD_ARGUMENT, "a pattern of %u bytes does not fill the rows", pattern_size);
        return NULL;
    }
    struct device_command *command = make_transfer(device, to, NULL, extent, error);
    if (command) {
        command->transfer.pattern_size = pattern_size;
        memcpy(command->transfer.pattern, pattern, pattern_size);
    }
    return command;
}

void release_transfer(struct transfer *transfer)
{
    memory_release(transfer->to.memory);
    memory_release(transfer->from.memory);
    image_release(transfer->to.image);
    image_release(transfer->from.image);
}

bool transfer_suits_host(const struct transfer *transfer)
{
    return transfer->to.data && (transfer->from.data || transfer->pattern_size);
}

// A GPU's memory may be uncached, so a fill never reads back what it has written.
static void fill_on_host(const struct transfer *transfer)
{
    uint8_t run[32 * LARGEST_PATTERN];
    uint64_t length = MIN(sizeof run / transfer->pattern_size * transfer->pattern_size, transfer->extent[0]);
    for (uint64_t done = 0; done < length; done += transfer->pattern_size)
        memcpy(run + done, transfer->pattern, transfer->pattern_size);
    for (uint64_t slice = 0; slice < transfer->extent[2]; slice++)
        for (uint64_t row = 0; row < transfer->extent[1]; row++) {
            uint8_t *to = transfer->to.data + slice * transfer->to.slice_pitch + row * transfer->to.row_pitch;
            for (uint64_t done = 0; done < transfer->extent[0]; done += length)
                memcpy(to + done, run, MIN(length, transfer->extent[0] - done));
        }
}

void transfer_on_host(const struct transfer *transfer)
{
    const struct transfer_end *to = &transfer->to, *from = &transfer->from;
    if (transfer->pattern_size) {
        fill_on_host(transfer);
        return;
    }
    for (uint64_t slice = 0; slice < transfer->extent[2]; slice++)
        for (uint64_t row = 0; row < transfer->extent[1]; row++)
            memmove(to->data + slice * to->slice_pitch + row * to->row_pitch,
                    from->data + slice * from->slice_pitch + row * from->row_pitch, transfer->extent[0]);
}
