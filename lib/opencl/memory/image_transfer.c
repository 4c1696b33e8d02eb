// Reads, writes, copies and fills of images.
#include "opencl/memory/transfer.h"

static cl_int check_image(const struct enqueue *call, cl_mem image, cl_map_flags host_access, const size_t *origin,
                          const size_t *size, struct region *region)
{
    cl_int code;
    if ((code = enqueue_check(call)) || (code = mem_check_use(call->queue, image, true, host_access)))
        return code;
    return image_region(image, origin, size, region);
}

static cl_int transfer_with_host(const struct enqueue *call, cl_mem image, const size_t *origin, const size_t *size,
                                 struct transfer_end host)
{
    bool is_read = call->type == CL_COMMAND_READ_IMAGE;
    struct region region;
    cl_int code = check_image(call, image, is_read ? CL_MAP_READ : CL_MAP_WRITE, origin, size, &region);
    if (code)
        return code;
    if (!host.host || !image_settle_pitches(&image->image, region.extent, &host.row_pitch, &host.slice_pitch))
        return api_fail(image, CL_INVALID_VALUE, "the host pointer is null, or its pitches do not suit the region");
    struct transfer_end device = end_in_region(image, &region);
    return enqueue_transfer(call, is_read ? &host : &device, is_read ? &device : &host, region.extent);
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
                          const size_t *size, size_t row_pitch, size_t slice_pitch, void *host, cl_uint wait_count,
                          const cl_event *waits, cl_event *event)
{
    return transfer_with_host(&ENQUEUE(CL_COMMAND_READ_IMAGE, blocks), image, origin, size,
                              (struct transfer_end){.host = host, .row_pitch = row_pitch, .slice_pitch = slice_pitch});
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
                           const size_t *size, size_t row_pitch, size_t slice_pitch, const void *host,
                           cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return transfer_with_host(&ENQUEUE(CL_COMMAND_WRITE_IMAGE, blocks), image, origin, size,
                              (struct transfer_end){.host = host, .row_pitch = row_pitch, .slice_pitch = slice_pitch});
}

static cl_int transfer_with_buffer(const struct enqueue *call, cl_mem image, const size_t *origin, const size_t *size,
                                   cl_mem buffer, size_t offset)
{
    struct region region, range;
    cl_int code;
    if ((code = check_image(call, image, 0, origin, size, &region)) ||
        (code = mem_check_use(call->queue, buffer, false, 0)))
        return code;
    if (image->parent == buffer && image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return api_fail(image, CL_INVALID_MEM_OBJECT, "an image buffer cannot be copied to or from its own buffer");
    if ((code =
             buffer_region(buffer, offset, (size_t)(region.extent[0] * region.extent[1] * region.extent[2]), &range)))
        return code;
    struct transfer_end texels = end_in_region(image, &region), bytes = end_in_region(buffer, &range);
    bool is_read = call->type == CL_COMMAND_COPY_IMAGE_TO_BUFFER;
    return enqueue_transfer(call, is_read ? &bytes : &texels, is_read ? &texels : &bytes, region.extent);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t *origin,
                                  const size_t *size, size_t offset, cl_uint wait_count, const cl_event *waits,
                                  cl_event *event)
{
    return transfer_with_buffer(&ENQUEUE(CL_COMMAND_COPY_IMAGE_TO_BUFFER, false), image, origin, size, buffer, offset);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t *origin, const size_t *size, cl_uint wait_count, const cl_event *waits,
                                  cl_event *event)
{
    return transfer_with_buffer(&ENQUEUE(CL_COMMAND_COPY_BUFFER_TO_IMAGE, false), image, origin, size, buffer, offset);
}

static bool regions_overlap(const struct region *a, const struct region *b)
{
    for (unsigned axis = 0; axis < 3; axis++)
        if (a->origin[axis] >= b->origin[axis] + b->extent[axis] ||
            b->origin[axis] >= a->origin[axis] + a->extent[axis])
            return false;
    return true;
}

// A 1D array's layers are slices to the device layer, but stand for another image's rows in a copy.
static cl_int copy_layers_as_rows(const struct enqueue *call, cl_mem to, const struct region *to_region, cl_mem from,
                                  const struct region *from_region)
{
    const uint64_t *extent = from_region->extent;
    cl_int code;
    cl_mem staging =
        clCreateBuffer(call->queue->handle.context, 0, (size_t)(extent[0] * extent[1] * extent[2]), NULL, &code);
    cl_event staged = NULL;
    struct enqueue first = *call, second = *call;
    first.event = &staged;
    second.wait_count = 1;
    second.waits = &staged;
    struct transfer_end source = end_in_region(from, from_region), middle = {.memory = staging},
                        destination = end_in_region(to, to_region);
    if (!code && !(code = enqueue_transfer(&first, &middle, &source, extent)))
        code = enqueue_transfer(&second, &destination, &middle, to_region->extent);
    handle_drop(staged);
    handle_drop(staging);
    return code;
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                          const size_t *to_origin, const size_t *size, cl_uint wait_count, const cl_event *waits,
                          cl_event *event)
{
    const struct enqueue *call = &ENQUEUE(CL_COMMAND_COPY_IMAGE, false);
    struct region from_region, to_region;
    cl_int code;
    if ((code = check_image(call, from, 0, from_origin, size, &from_region)) ||
        (code = check_image(call, to, 0, to_origin, size, &to_region)))
        return code;
    if (from->image.format.order != to->image.format.order || from->image.format.type != to->image.format.type)
        return api_fail(queue, CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
    if (from == to && regions_overlap(&from_region, &to_region))
        return api_fail(queue, CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    if (from_region.extent[1] != to_region.extent[1])
        return copy_layers_as_rows(call, to, &to_region, from, &from_region);
    struct transfer_end destination = end_in_region(to, &to_region), source = end_in_region(from, &from_region);
    return enqueue_transfer(call, &destination, &source, to_region.extent);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *colour, const size_t *origin,
                          const size_t *size, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    const struct enqueue *call = &ENQUEUE(CL_COMMAND_FILL_IMAGE, false);
    struct region region;
    cl_int code = check_image(call, image, 0, origin, size, &region);
    if (code)
        return code;
    if (!colour)
        return api_fail(queue, CL_INVALID_VALUE, "the fill colour is null");
    uint8_t texel[16];
    texel_pack(image->image.format, colour, texel);
    return enqueue_fill(call, image, &region, texel, image_texel_size(image->image.format));
}
