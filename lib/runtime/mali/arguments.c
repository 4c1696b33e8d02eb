// Gives each buffer, image and local argument its place in GPU memory, and brings the results back.
#include "runtime/mali/loader.h"
#include "support/numbers.h"

#include <inttypes.h>
#include <string.h>

enum { BUFFER_ALIGNMENT = 128 };

// An argument's bytes are packed on the host. On the GPU an image's rows may be further apart.
struct rows {
    uint64_t count, size, stride;
};

static struct rows rows_of(const struct launch_argument *argument)
{
    const struct image *image = &argument->image;
    if (argument->kind == PARAMETER_IMAGE) {
        struct rows rows = {(uint64_t)image->height * image->depth * image->layers,
                            (uint64_t)texel_size(image) * image->width, mali_row_stride(image)};
        if (rows.count > 1 && rows.size != rows.stride)
            return rows;
    }
    return (struct rows){1, argument->buffer->size, argument->buffer->size};
}

static bool refuse(struct mali_launch *launch, uint32_t position, const char *reason)
{
    const struct kernel_interface *kernel = &launch->program->program.kernels[launch->request->kernel];
    return report_error(launch->diagnostics, "%s %s", describe_parameter(&launch->arena, kernel, position), reason);
}

static const struct mali_buffer *buffer_holding(const struct mali_device *device, const uint8_t *data)
{
    vector_for_each (buffer, &device->lasting_buffers)
        if ((uintptr_t)data - (uintptr_t)buffer->data < buffer->size)
            return buffer;
    return NULL;
}

static bool use_in_place(struct mali_launch *launch, uint32_t position, const struct mali_buffer *holder)
{
    const struct buffer *host = launch->request->arguments[position].buffer;
    uint32_t offset = (uint32_t)(host->data - holder->data);
    if (offset % BUFFER_ALIGNMENT || host->size > holder->size - offset)
        return refuse(launch, position, "must lie within its GPU memory, at a multiple of 128 bytes");
    mali_use_buffer(launch, holder);
    launch->argument_memory[position] =
        (struct mali_buffer){host->data, holder->address + offset, (uint32_t)host->size, holder->handle};
    return true;
}

// Memory that the GPU can already see is used in place if its layout allows, and any other is copied.
static bool place_buffer(struct mali_launch *launch, uint32_t position)
{
    const struct launch_argument *arguments = launch->request->arguments;
    const struct buffer *host = arguments[position].buffer;
    struct mali_buffer *memory = &launch->argument_memory[position];
    struct rows rows = rows_of(&arguments[position]);
    for (uint32_t i = 0; i < position; i++) {
        if (arguments[i].buffer != host)
            continue;
        struct rows other = rows_of(&arguments[i]);
        if (!memcmp(&rows, &other, sizeof rows)) {
            *memory = launch->argument_memory[i];
            return true;
        }
        if (host->is_output)
            return refuse(launch, position, "shares its memory with an image, whose rows must then fill 64-byte units");
    }
    const struct mali_buffer *holder = buffer_holding(launch->device, host->data);
    if (holder && rows.count == 1)
        return use_in_place(launch, position, holder);
    if (!mali_allocate_for_launch(launch, rows.count * rows.stride, memory))
        return false;
    for (uint64_t row = 0; row < rows.count; row++)
        memcpy(memory->data + row * rows.stride, host->data + row * rows.size, rows.size);
    return true;
}

bool mali_place_arguments(struct mali_launch *launch)
{
    uint64_t local_size = launch->kernel->local_size;
    launch->argument_memory = arena_array(&launch->arena, struct mali_buffer, launch->request->argument_count);
    for (uint32_t i = 0; i < launch->request->argument_count; i++) {
        const struct launch_argument *argument = &launch->request->arguments[i];
        if (argument->kind == PARAMETER_LOCAL) {
            // Aligned for any type that fits in it, whatever type the kernel declares.
            uint64_t size = MIN(argument->size, UINT32_MAX);
            local_size = align_up(local_size, MAX(launch->kernel->arguments.items[i].alignment,
                                                  MIN(1ull << ceil_log2(size), BUFFER_ALIGNMENT)));
            launch->argument_memory[i].address = (uint32_t)local_size;
            local_size += size;
        } else if (argument->buffer && !place_buffer(launch, i)) {
            return false;
        }
    }
    launch->local_size = (uint32_t)local_size;
    return local_size <= BI_MAX_LOCAL_SIZE ||
           report_error(launch->diagnostics, "%s needs %" PRIu64 " bytes of local memory, but a Mali has %d",
                        launch->kernel->name, local_size, BI_MAX_LOCAL_SIZE);
}

void mali_copy_results(const struct mali_launch *launch)
{
    for (uint32_t i = 0; i < launch->request->argument_count; i++) {
        const struct buffer *host = launch->request->arguments[i].buffer;
        const uint8_t *data = launch->argument_memory[i].data;
        if (!host || !host->is_output || host->data == data)
            continue;
        struct rows rows = rows_of(&launch->request->arguments[i]);
        for (uint64_t row = 0; row < rows.count; row++)
            memcpy(host->data + row * rows.size, data + row * rows.stride, rows.size);
    }
}
