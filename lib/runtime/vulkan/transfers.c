// The copies that the device makes before and after a launch.
#include "runtime/vulkan/context.h"

#include <string.h>

static const struct launch_argument *argument_of(const struct vulkan_launch *launch, const struct bound_buffer *bound)
{
    return &launch->request->arguments[bound->first_argument];
}

bool upload_images(const struct vulkan_launch *launch)
{
    if (!begin_commands(launch->program))
        return false;
    vector_for_each (each, &launch->buffers) {
        const struct bound_buffer *bound = *each;
        if (bound->image.handle)
            record_upload(launch->program, &argument_of(launch, bound)->image, bound->buffer.handle,
                          bound->image.handle);
    }
    return run_commands(launch->program, &(double){0});
}

static bool record_output(struct vulkan_launch *launch, const struct bound_buffer *bound, struct mapped_buffer *copy)
{
    const struct launch_argument *argument = argument_of(launch, bound);
    if (!argument->buffer->is_output || !bound->buffer.size)
        return true;
    if (!create_buffer_for_host(&launch->scope, bound->buffer.size, copy))
        return false;
    if (bound->image.handle)
        record_download(launch->program, &argument->image, copy->handle, bound->image.handle);
    else
        launch->scope.api->vkCmdCopyBuffer(launch->program->commands, bound->buffer.handle, copy->handle, 1,
                                           &(VkBufferCopy){.size = copy->size});
    return true;
}

// The host reads a GPU's own memory uncached, which is far slower than having the GPU copy it.
bool download_outputs(struct vulkan_launch *launch)
{
    struct mapped_buffer *copies = arena_array(launch->scope.arena, struct mapped_buffer, launch->buffers.count);
    bool is_recorded = begin_commands(launch->program);
    for (uint32_t i = 0; i < launch->buffers.count; i++)
        is_recorded = is_recorded && record_output(launch, launch->buffers.items[i], &copies[i]);
    if (!is_recorded || !run_commands(launch->program, &(double){0}))
        return false;
    for (uint32_t i = 0; i < launch->buffers.count; i++)
        if (copies[i].handle)
            memcpy(argument_of(launch, launch->buffers.items[i])->buffer->data, copies[i].data, copies[i].size);
    return true;
}
