// Reads, writes, copies and fills of buffers. A plain range is a rectangle of one row.
#include "opencl/memory/transfer.h"

static bool place_end(cl_command_queue queue, const struct transfer_end *end, struct place *place,
                      struct device_error *error)
{
    *place = (struct place){.host = (void *)end->host, .origin = {end->origin[0], end->origin[1], end->origin[2]}};
    if (end->memory && !mem_place(end->memory, queue->position, end->origin, place, error))
        return false;
    place->row_pitch = end->row_pitch;
    place->slice_pitch = end->slice_pitch;
    return true;
}

cl_int enqueue_transfer(const struct enqueue *call, const struct transfer_end *to, const struct transfer_end *from,
                        const uint64_t extent[3])
{
    if (!extent[0])
        return enqueue_marker(call, NULL, 0);
    struct memory_use uses[2];
    cl_uint use_count = 0;
    if (to->memory)
        uses[use_count++] = (struct memory_use){to->memory, true};
    if (from->memory)
        uses[use_count++] = (struct memory_use){from->memory, false};
    struct place places[2];
    struct device_error error;
    struct device_command *command = NULL;
    if (place_end(call->queue, to, &places[0], &error) && place_end(call->queue, from, &places[1], &error))
        command = command_copy(call->queue->device->device, &places[0], &places[1], extent, &error);
    return enqueue_command(call, command, &error, uses, use_count);
}

cl_int enqueue_fill(const struct enqueue *call, cl_mem memory, const struct region *region, const void *pattern,
                    uint32_t pattern_size)
{
    if (!region->extent[0])
        return enqueue_marker(call, NULL, 0);
    struct place place;
    struct device_error error;
    struct device_command *command = NULL;
    if (mem_place(memory, call->queue->position, region->origin, &place, &error))
        command = command_fill(call->queue->device->device, &place, region->extent, pattern, pattern_size, &error);
    return enqueue_command(call, command, &error, &(struct memory_use){memory, true}, 1);
}

// One end of a rectangle, as the application gives it.
struct rectangle {
    cl_mem buffer;
    const void *host;
    bool is_host;
    const size_t *origin;
    size_t row_pitch, slice_pitch;
};

#define IN_BUFFER(buffer, origin, row_pitch, slice_pitch)                                                              \
    (struct rectangle)                                                                                                 \
    {                                                                                                                  \
        buffer, NULL, false, origin, row_pitch, slice_pitch                                                            \
    }
#define IN_HOST(host, origin, row_pitch, slice_pitch)                                                                  \
    (struct rectangle)                                                                                                 \
    {                                                                                                                  \
        NULL, host, true, origin, row_pitch, slice_pitch                                                               \
    }

static bool add_product(uint64_t *sum, uint64_t a, uint64_t b)
{
    return !__builtin_mul_overflow(a, b, &a) && !__builtin_add_overflow(*sum, a, sum);
}

// Bytes from a rectangle's first to just past its last.
static bool find_span(const struct transfer_end *end, const uint64_t extent[3], uint64_t *span)
{
    *span = extent[0];
    return add_product(span, extent[1] - 1, end->row_pitch) && add_product(span, extent[2] - 1, end->slice_pitch);
}

// The end's origin comes out as one offset.
static cl_int read_rectangle(cl_command_queue queue, const struct rectangle *given, const uint64_t extent[3],
                             struct transfer_end *end)
{
    if (!given->origin || (given->is_host && !given->host))
        return api_fail(queue, CL_INVALID_VALUE, "a host pointer or an origin is null");
    size_t row_pitch = given->row_pitch ? given->row_pitch : (size_t)extent[0], slice_size;
    if (row_pitch < extent[0] || __builtin_mul_overflow(row_pitch, extent[1], &slice_size) ||
        (given->slice_pitch && (given->slice_pitch < slice_size || given->slice_pitch % row_pitch)))
        return api_fail(queue, CL_INVALID_VALUE, "a pitch does not suit the rectangle");
    *end = (struct transfer_end){given->buffer,
                                 given->host,
                                 {given->origin[0]},
                                 row_pitch,
                                 given->slice_pitch ? given->slice_pitch : slice_size};
    uint64_t span;
    if (!add_product(end->origin, given->origin[1], end->row_pitch) ||
        !add_product(end->origin, given->origin[2], end->slice_pitch) || !find_span(end, extent, &span) ||
        (size_t)(end->origin[0] | span) != (end->origin[0] | span))
        return api_fail(queue, CL_INVALID_VALUE, "the rectangle lies beyond any memory");
    return given->is_host ? CL_SUCCESS
                          : buffer_region(given->buffer, (size_t)end->origin[0], (size_t)span, &(struct region){0});
}

// Whether some row of the first rectangle shares a byte with the second. Rows of either lie in rising order.
static bool rectangles_overlap(const struct transfer_end *a, const struct transfer_end *b, const uint64_t extent[3])
{
    uint64_t a_start = a->memory->offset + a->origin[0], b_start = b->memory->offset + b->origin[0];
    for (uint64_t i = 0, j = 0, rows = extent[1] * extent[2]; i < rows && j < rows;) {
        uint64_t a_row = a_start + i / extent[1] * a->slice_pitch + i % extent[1] * a->row_pitch;
        uint64_t b_row = b_start + j / extent[1] * b->slice_pitch + j % extent[1] * b->row_pitch;
        if (a_row + extent[0] <= b_row)
            i++;
        else if (b_row + extent[0] <= a_row)
            j++;
        else
            return true;
    }
    return false;
}

static cl_int transfer(const struct enqueue *call, struct rectangle to, struct rectangle from, const size_t *size,
                       bool may_be_empty)
{
    cl_command_queue queue = call->queue;
    cl_int code;
    if ((code = enqueue_check(call)) ||
        (!to.is_host && (code = mem_check_use(queue, to.buffer, false, from.is_host ? CL_MAP_WRITE : 0))) ||
        (!from.is_host && (code = mem_check_use(queue, from.buffer, false, to.is_host ? CL_MAP_READ : 0))))
        return code;
    if (!size || (!size[0] && !may_be_empty) || !size[1] || !size[2])
        return api_fail(queue, CL_INVALID_VALUE, "the region is null or empty");
    const uint64_t extent[3] = {size[0], size[1], size[2]};
    struct transfer_end ends[2];
    if ((code = read_rectangle(queue, &to, extent, &ends[0])) ||
        (code = read_rectangle(queue, &from, extent, &ends[1])))
        return code;
    if (to.buffer == from.buffer && ends[0].row_pitch != ends[1].row_pitch &&
        ends[0].slice_pitch != ends[1].slice_pitch)
        return api_fail(queue, CL_INVALID_VALUE, "a copy within one buffer needs equal pitches");
    if (to.buffer && from.buffer && to.buffer->root == from.buffer->root && rectangles_overlap(ends, ends + 1, extent))
        return api_fail(queue, CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    return enqueue_transfer(call, &ends[0], &ends[1], extent);
}

#define AT(offset) ((size_t[3]){offset})

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                           void *host, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return transfer(&ENQUEUE(CL_COMMAND_READ_BUFFER, blocks), IN_HOST(host, AT(0), 0, 0),
                    IN_BUFFER(buffer, AT(offset), 0, 0), (size_t[]){size, 1, 1}, true);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                            const void *host, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return transfer(&ENQUEUE(CL_COMMAND_WRITE_BUFFER, blocks), IN_BUFFER(buffer, AT(offset), 0, 0),
                    IN_HOST(host, AT(0), 0, 0), (size_t[]){size, 1, 1}, true);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return transfer(&ENQUEUE(CL_COMMAND_COPY_BUFFER, false), IN_BUFFER(to, AT(to_offset), 0, 0),
                    IN_BUFFER(from, AT(from_offset), 0, 0), (size_t[]){size, 1, 1}, true);
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t *origin,
                               const size_t *host_origin, const size_t *size, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void *host, cl_uint wait_count,
                               const cl_event *waits, cl_event *event)
{
    return transfer(&ENQUEUE(CL_COMMAND_READ_BUFFER_RECT, blocks),
                    IN_HOST(host, host_origin, host_row_pitch, host_slice_pitch),
                    IN_BUFFER(buffer, origin, row_pitch, slice_pitch), size, false);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t *origin,
                                const size_t *host_origin, const size_t *size, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *host, cl_uint wait_count,
                                const cl_event *waits, cl_event *event)
{
    return transfer(&ENQUEUE(CL_COMMAND_WRITE_BUFFER_RECT, blocks), IN_BUFFER(buffer, origin, row_pitch, slice_pitch),
                    IN_HOST(host, host_origin, host_row_pitch, host_slice_pitch), size, false);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                               const size_t *to_origin, const size_t *size, size_t from_row_pitch,
                               size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, cl_uint wait_count,
                               const cl_event *waits, cl_event *event)
{
    return transfer(&ENQUEUE(CL_COMMAND_COPY_BUFFER_RECT, false),
                    IN_BUFFER(to, to_origin, to_row_pitch, to_slice_pitch),
                    IN_BUFFER(from, from_origin, from_row_pitch, from_slice_pitch), size, false);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    const struct enqueue *call = &ENQUEUE(CL_COMMAND_FILL_BUFFER, false);
    struct region region;
    cl_int code;
    if ((code = enqueue_check(call)) || (code = mem_check_use(queue, buffer, false, 0)) ||
        (code = buffer_region(buffer, offset, size, &region)))
        return code;
    if (!pattern || !is_power_of_two(pattern_size) || pattern_size > sizeof(cl_long16) ||
        (offset | size) % pattern_size)
        return api_fail(queue, CL_INVALID_VALUE, "a pattern is a power of two up to 128 bytes, and divides the range");
    return enqueue_fill(call, buffer, &region, pattern, (uint32_t)pattern_size);
}
