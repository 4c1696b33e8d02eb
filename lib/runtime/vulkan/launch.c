// A launch is one dispatch for each size of group in its range, and more if it has more groups than the device takes
// at once. It is checked and gets its pipelines when its command is made, so that recording it is quick.
#include "runtime/vulkan/context.h"

#include "support/numbers.h"

#include <string.h>

bool vulkan_launch_number(const struct checked_launch *launch, const struct group_box *box, enum item_content content,
                          uint32_t axis, uint32_t *number)
{
    const struct launch *request = &launch->launch;
    switch (content) {
    case CONTENT_LOCAL_SIZE: *number = box->local_size[axis]; return true;
    case CONTENT_GLOBAL_OFFSET: *number = request->global_offset[axis]; return true;
    case CONTENT_DIMENSIONS: *number = request->dimensions; return true;
    case CONTENT_SUBGROUP_SIZE: *number = launch->kernel->subgroup_size; return true;
    case CONTENT_ENQUEUED_LOCAL_SIZE: *number = request->local_size[axis]; return true;
    case CONTENT_GLOBAL_SIZE: *number = request->global_size[axis]; return true;
    case CONTENT_GROUP_COUNT: *number = launch_group_count(request, axis); return true;
    case CONTENT_REGION_GROUP_OFFSET: *number = box->first_group[axis]; return true;
    case CONTENT_REGION_OFFSET:
        *number = request->global_offset[axis] + box->first_group[axis] * request->local_size[axis];
        return true;
    default: return false;
    }
}

static bool check_axis(struct call *call, const struct checked_launch *launch, int axis)
{
    const struct launch *request = &launch->launch;
    const struct reflection *reflection = &((struct vulkan_program *)launch->program)->reflection;
    const char *file = launch->program->name;
    uint32_t global = request->global_size[axis], local = request->local_size[axis];
    uint32_t most = vulkan_device_of(launch->program->device)->limits->maxComputeWorkGroupCount[axis];
    if (request->global_offset[axis] && reflection->reads_global_id &&
        !has_module_item(reflection, CONTENT_GLOBAL_OFFSET) && !has_module_item(reflection, CONTENT_REGION_OFFSET))
        return call_fail(call, DEVICE_BAD_RANGE, "%s takes no global offset: compile it with -global-offset", file);
    if (global % local && !launch->kernel->takes_non_uniform)
        return call_fail(call, DEVICE_BAD_GROUP,
                         "the local size %u does not divide the global size %u: compile %s with "
                         "-cl-arm-non-uniform-work-group-size",
                         local, global, file);
    if (global / local > most && !can_run_in_regions(reflection))
        return call_fail(call, DEVICE_BAD_RANGE,
                         "%u work-groups along one axis exceed the device's %u: use a larger local size, or compile %s "
                         "with -cl-arm-non-uniform-work-group-size",
                         global / local, most, file);
    return true;
}

static bool has_overlapping_buffers(const struct launch *request)
{
    for (const struct launch_argument *a = request->arguments; a < request->arguments + request->argument_count; a++)
        for (const struct launch_argument *b = request->arguments; a->memory && b < a; b++)
            if (a->memory == b->memory && a->offset < b->offset + b->size && b->offset < a->offset + a->size)
                return true;
    return false;
}

static bool get_pipelines(struct call *call, struct checked_launch *launch)
{
    const struct reflection *reflection = &((struct vulkan_program *)launch->program)->reflection;
    bool is_for_overlap = reflection->assumes_distinct_buffers && has_overlapping_buffers(&launch->launch);
    for (unsigned shape = 0; shape < MOST_GROUP_SHAPES; shape++) {
        struct group_box box;
        VkPipeline pipeline = VK_NULL_HANDLE;
        if (launch_group_box(&launch->launch, shape, &box) &&
            !vulkan_get_pipeline(call, launch, &box, is_for_overlap, &pipeline))
            return false;
        memcpy(&launch->prepared[shape], (const void *)&pipeline, sizeof *launch->prepared);
    }
    return true;
}

bool vulkan_prepare_launch(struct call *call, struct checked_launch *launch)
{
    struct vulkan_program *program = (struct vulkan_program *)launch->program;
    uint32_t kernel = launch->launch.kernel;
    if (!check_axis(call, launch, 0) || !check_axis(call, launch, 1) || !check_axis(call, launch, 2))
        return false;
    call_lock(call, &program->lock);
    bool is_ready = vulkan_lay_out_kernel(call, program, kernel) &&
                    vulkan_check_arguments(call, launch, &program->layouts[kernel]) && get_pipelines(call, launch);
    call_unlock(call);
    return is_ready;
}

static void record_dispatch(const struct vulkan_launch *launch, const struct checked_launch *checked,
                            const struct group_box *box, uint8_t *push)
{
    const struct vulkan_functions *api = launch->device->api;
    const struct kernel_layout *layout = launch->layout;
    vector_for_each (item, &layout->items)
        for (uint32_t axis = 0, number; item->route == ROUTE_PUSH_CONSTANT && axis < MIN(item->size / 4, 3); axis++)
            if (vulkan_launch_number(checked, box, item->content, axis, &number))
                memcpy(push + item->offset + axis * sizeof number, &number, sizeof number);
    if (layout->push_size)
        api->vkCmdPushConstants(launch->queue->commands, layout->handle, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                layout->push_size, push);
    api->vkCmdDispatch(launch->queue->commands, box->group_count[0], box->group_count[1], box->group_count[2]);
}

// Cuts the box along `axis` and those before it.
static void record_box(const struct vulkan_launch *launch, const struct checked_launch *checked, struct group_box box,
                       int axis, uint8_t *push)
{
    for (uint32_t left = box.group_count[axis]; left; left -= box.group_count[axis]) {
        box.group_count[axis] = MIN(left, launch->device->limits->maxComputeWorkGroupCount[axis]);
        if (axis)
            record_box(launch, checked, box, axis - 1, push);
        else
            record_dispatch(launch, checked, &box, push);
        box.first_group[axis] += box.group_count[axis];
    }
}

// An image with storage is a copy of it.
static void refresh_images(const struct vulkan_launch *launch, bool is_to_storage)
{
    vector_for_each (item, &launch->layout->items) {
        if (item->route != ROUTE_STORAGE_IMAGE && (item->route != ROUTE_SAMPLED_IMAGE || is_to_storage))
            continue;
        struct vulkan_image *image = (struct vulkan_image *)launch->request->arguments[item->argument].image;
        vulkan_use_image(launch->queue, image);
        if (image->base.storage.memory)
            vulkan_record_refresh(launch->queue, image, is_to_storage);
    }
}

static bool provide_printf_buffer(const struct vulkan_launch *launch)
{
    const struct reflection *reflection = &launch->program->reflection;
    struct vulkan_buffer *buffer = &launch->queue->batch.result;
    if (!has_module_item(reflection, CONTENT_PRINTF_BUFFER) ||
        !reflection->kernels.items[launch->request->kernel].may_print)
        return true;
    uint32_t size = find_module_item(reflection, CONTENT_PRINTF_BUFFER)->numbers[0];
    if (!vulkan_allocate_for_batch(launch->call, launch->queue, HEAP_STAGING, size, buffer))
        return false;
    memset(buffer->data, 0, size);
    return true;
}

bool vulkan_record_launch(struct call *call, struct vulkan_queue *queue, const struct checked_launch *checked)
{
    const struct vulkan_program *program = (struct vulkan_program *)checked->program;
    const struct vulkan_launch launch = {call,    vulkan_device_of(queue->base.device),      queue,
                                         program, &program->layouts[checked->launch.kernel], &checked->launch};
    uint8_t *push = arena_allocate(&queue->batch.arena, launch.layout->push_size);
    if (!provide_printf_buffer(&launch) || !vulkan_bind_arguments(&launch))
        return false;
    vector_for_each (item, &launch.layout->items)
        if (item->route == ROUTE_PUSH_CONSTANT)
            vulkan_write_item(&launch, item, push);
    refresh_images(&launch, false);
    for (unsigned shape = 0; shape < MOST_GROUP_SHAPES; shape++) {
        struct group_box box;
        VkPipeline pipeline;
        memcpy((void *)&pipeline, &checked->prepared[shape], sizeof *checked->prepared);
        if (!pipeline || !launch_group_box(launch.request, shape, &box))
            continue;
        if (pipeline != queue->batch.pipeline)
            launch.device->api->vkCmdBindPipeline(queue->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        queue->batch.pipeline = pipeline;
        record_box(&launch, checked, box, 2, push);
    }
    refresh_images(&launch, true);
    return true;
}
