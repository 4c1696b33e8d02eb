// Runs a launch as one dispatch or, if its range is not uniform or has more groups than the device takes at once, as
// one dispatch for each uniform region.
#include "runtime/vulkan/context.h"

#include "support/numbers.h"

#include <string.h>

// A run of equal groups along one axis.
struct span {
    uint32_t first_group, group_count, local_size;
};

typedef VECTOR(struct span) span_vector;

struct region {
    struct span axes[3];
};

struct specialisation_data {
    VECTOR(VkSpecializationMapEntry) entries;
    struct bytes data;
};

static span_vector cut_axis(const struct vulkan_launch *launch, int axis)
{
    uint32_t global = launch->request->global_size[axis], local = launch->request->local_size[axis];
    uint32_t whole = global / local, most = launch->scope.device->properties.limits.maxComputeWorkGroupCount[axis];
    span_vector spans = {0};
    for (uint32_t first = 0; first < whole; first += vector_last(&spans).group_count)
        vector_push(launch->scope.arena, &spans, (struct span){first, MIN(whole - first, most), local});
    if (global % local)
        vector_push(launch->scope.arena, &spans, (struct span){whole, 1, global % local});
    return spans;
}

// A module built for non-uniform ranges takes its position from the host, unless it never asks for it.
static bool can_run_in_regions(const struct reflection *reflection)
{
    for (enum item_content content = CONTENT_ENQUEUED_LOCAL_SIZE; content <= CONTENT_REGION_GROUP_OFFSET; content++)
        if (find_module_item(reflection, content))
            return true;
    return !reflection->reads_global_id && !reflection->reads_group_position;
}

static bool check_axis(const struct vulkan_launch *launch, int axis)
{
    const struct launch *request = launch->request;
    const struct vulkan_program *program = launch->program;
    const struct reflection *reflection = &program->reflection;
    const VkPhysicalDeviceLimits *limits = &launch->scope.device->properties.limits;
    struct location file = {.file = program->name};
    uint32_t global = request->global_size[axis], local = request->local_size[axis];
    if (request->global_offset[axis] && reflection->reads_global_id &&
        !find_module_item(reflection, CONTENT_GLOBAL_OFFSET) && !find_module_item(reflection, CONTENT_REGION_OFFSET))
        return report_error_at(launch->scope.diagnostics, file,
                               "the module takes no global offset: compile it with -global-offset");
    if (global % local && !(can_run_in_regions(reflection) && find_module_item(reflection, CONTENT_LOCAL_SIZE)))
        return report_error_at(launch->scope.diagnostics, file,
                               "the local size %u does not divide the global size %u: compile the module with "
                               "-cl-arm-non-uniform-work-group-size",
                               local, global);
    if (global / local > limits->maxComputeWorkGroupCount[axis] && !can_run_in_regions(reflection))
        return report_error_at(launch->scope.diagnostics, file,
                               "%u work-groups along one axis exceed the device's %u: use a larger local size, or "
                               "compile the module with -cl-arm-non-uniform-work-group-size",
                               global / local, limits->maxComputeWorkGroupCount[axis]);
    return check_limit(program, request->kernel, "work-items along one axis of a group", local,
                       limits->maxComputeWorkGroupSize[axis]);
}

static bool check_range(const struct vulkan_launch *launch)
{
    const struct launch *request = launch->request;
    const VkPhysicalDeviceLimits *limits = &launch->scope.device->properties.limits;
    const uint32_t *local = request->local_size;
    uint64_t local_bytes = 0;
    for (uint32_t i = 0; i < request->argument_count; i++)
        local_bytes += request->arguments[i].kind == PARAMETER_LOCAL ? request->arguments[i].size : 0;
    return check_axis(launch, 0) && check_axis(launch, 1) && check_axis(launch, 2) &&
           check_limit(launch->program, request->kernel, "work-items in a group",
                       (uint64_t)local[0] * local[1] * local[2], limits->maxComputeWorkGroupInvocations) &&
           check_limit(launch->program, request->kernel, "bytes of local memory", local_bytes,
                       limits->maxComputeSharedMemorySize);
}

// Returns false for an item that is not one of the numbers that describe a launch.
static bool launch_number(const struct vulkan_launch *launch, const struct region *region, const struct item *item,
                          uint32_t axis, uint32_t *number)
{
    const struct launch *request = launch->request;
    uint32_t global = request->global_size[axis], local = request->local_size[axis];
    switch (item->content) {
    case CONTENT_LOCAL_SIZE: *number = region->axes[axis].local_size; return true;
    case CONTENT_GLOBAL_OFFSET: *number = request->global_offset[axis]; return true;
    case CONTENT_DIMENSIONS: *number = request->dimensions; return true;
    case CONTENT_SUBGROUP_SIZE: *number = launch->program->subgroup_size; return true;
    case CONTENT_ENQUEUED_LOCAL_SIZE: *number = local; return true;
    case CONTENT_GLOBAL_SIZE: *number = global; return true;
    case CONTENT_GROUP_COUNT: *number = (global - 1) / local + 1; return true;
    case CONTENT_REGION_GROUP_OFFSET: *number = region->axes[axis].first_group; return true;
    case CONTENT_REGION_OFFSET:
        *number = request->global_offset[axis] + region->axes[axis].first_group * local;
        return true;
    default: return false;
    }
}

static bool is_specialised(const struct specialisation_data *data, uint32_t id)
{
    vector_for_each (entry, &data->entries)
        if (entry->constantID == id)
            return true;
    return false;
}

static void specialise(struct specialisation_data *data, uint32_t id, const void *value, size_t size)
{
    vector_push(data->data.arena, &data->entries, (VkSpecializationMapEntry){id, (uint32_t)data->data.size, size});
    bytes_append(&data->data, value, size);
}

static bool specialise_for_user(const struct vulkan_launch *launch, const struct specialisation *wanted,
                                struct specialisation_data *data)
{
    struct diagnostics *diagnostics = launch->scope.diagnostics;
    if (is_specialised(data, wanted->id))
        return report_error(diagnostics, "specialisation constant %u is already set by the launch", wanted->id);
    vector_for_each (constant, &launch->program->reflection.spec_constants) {
        uint8_t value[8];
        if (constant->id != wanted->id)
            continue;
        if (!parse_scalar(constant->type, wanted->value, value))
            return report_error(diagnostics, "specialisation constant %u is a %u-bit %s, which '%s' is not", wanted->id,
                                constant->type->size * 8, constant->type->kind == SCALAR_FLOAT ? "float" : "integer",
                                wanted->value);
        specialise(data, wanted->id, value, constant->type->size);
        return true;
    }
    return report_error_at(diagnostics, (struct location){.file = launch->program->name},
                           "the module has no specialisation constant %u", wanted->id);
}

static VkPipeline pipeline_for(const struct vulkan_launch *launch, const struct region *region)
{
    const struct launch *request = launch->request;
    struct specialisation_data data = {.data.arena = launch->scope.arena};
    vector_for_each (item, &launch->layout->items)
        for (uint32_t axis = 0; item->route == ROUTE_SPEC_CONSTANT && axis < item->number_count; axis++) {
            uint32_t number;
            if (!launch_number(launch, region, item, axis, &number))
                number = (uint32_t)((request->arguments[item->argument].size - 1) / item->size + 1);
            specialise(&data, item->numbers[axis], &number, sizeof number);
        }
    for (uint32_t i = 0; i < request->specialisation_count; i++)
        if (!specialise_for_user(launch, &request->specialisations[i], &data))
            return VK_NULL_HANDLE;
    VkSpecializationInfo info = {data.entries.count, data.entries.items, data.data.size, data.data.data};
    return get_pipeline(launch->program, request->kernel, &info);
}

static bool record_region(const struct vulkan_launch *launch, const struct region *region, uint8_t *push)
{
    const struct vulkan_functions *api = launch->scope.api;
    const struct kernel_layout *layout = launch->layout;
    VkCommandBuffer commands = launch->program->commands;
    VkPipeline pipeline = pipeline_for(launch, region);
    if (!pipeline)
        return false;
    vector_for_each (item, &layout->items) {
        if (item->route != ROUTE_PUSH_CONSTANT)
            continue;
        write_argument_item(launch, item, push);
        for (uint32_t axis = 0, number; axis < MIN(item->size / 4, 3); axis++)
            if (launch_number(launch, region, item, axis, &number))
                memcpy(push + item->offset + axis * sizeof number, &number, sizeof number);
    }
    api->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    if (layout->sets.count)
        api->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout->handle, 0, layout->sets.count,
                                     launch->sets, 0, NULL);
    if (layout->push_size)
        api->vkCmdPushConstants(commands, layout->handle, VK_SHADER_STAGE_COMPUTE_BIT, 0, layout->push_size, push);
    api->vkCmdDispatch(commands, region->axes[0].group_count, region->axes[1].group_count, region->axes[2].group_count);
    return true;
}

static bool run_regions(const struct vulkan_launch *launch, double *milliseconds)
{
    span_vector across = cut_axis(launch, 0), down = cut_axis(launch, 1), deep = cut_axis(launch, 2);
    uint8_t *push = arena_allocate(launch->scope.arena, launch->layout->push_size);
    bool is_recorded = begin_commands(launch->program);
    vector_for_each (z, &deep)
        vector_for_each (y, &down)
            vector_for_each (x, &across)
                is_recorded = is_recorded && record_region(launch, &(struct region){{*x, *y, *z}}, push);
    return is_recorded && run_commands(launch->program, milliseconds);
}

static bool collect_printed(const struct vulkan_launch *launch, struct launch_result *result)
{
    const struct reflection *reflection = &launch->program->reflection;
    const struct item *item = find_module_item(reflection, CONTENT_PRINTF_BUFFER);
    if (!item)
        return true;
    const struct mapped_buffer *buffer = &launch->program->module_buffers[item - reflection->module_items.items];
    bool is_formatted =
        format_printf_buffer(&result->printed, reflection->printf_entries.items, reflection->printf_entries.count,
                             buffer->data, buffer->size, launch->scope.diagnostics);
    memset(buffer->data, 0, sizeof(uint32_t));
    return is_formatted;
}

bool launch_on_vulkan(struct device *device, struct device_program *program, const struct launch *request,
                      struct launch_result *result)
{
    (void)device;
    struct arena arena = {0};
    struct vulkan_launch launch = {.request = request, .program = (struct vulkan_program *)program};
    launch.layout = get_layout(launch.program, request->kernel);
    launch.scope = launch.program->scope;
    launch.scope.arena = &arena;
    memset(&launch.scope.objects, 0, sizeof launch.scope.objects);
    bool has_run = launch.layout && check_range(&launch) && bind_arguments(&launch) && upload_images(&launch) &&
                   run_regions(&launch, &result->kernel_ms) && download_outputs(&launch) &&
                   collect_printed(&launch, result);
    destroy_objects(&launch.scope);
    arena_free(&arena);
    return has_run;
}
