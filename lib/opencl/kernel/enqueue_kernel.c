// clEnqueueNDRangeKernel: OpenCL's checks, and the translation of a launch for the device layer.
#include "opencl/memory/memory.h"
#include "opencl/program/program.h"

#include <stdlib.h>

struct range {
    cl_uint dimensions;
    const size_t *offset, *global, *local;
};

static cl_int check_local_size(cl_kernel kernel, const struct kernel_code *code, const struct device_info *info,
                               const struct launch *launch)
{
    const char *name = kernel->signature->name;
    const uint32_t *required = code->described->signature.required_local_size, *local = launch->local_size;
    uint64_t items = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (required[0] && local[axis] != required[axis])
            return api_fail(kernel, CL_INVALID_WORK_GROUP_SIZE, "kernel '%s' requires groups of %u x %u x %u", name,
                            required[0], required[1], required[2]);
        if (local[axis] > info->max_local_size[axis])
            return api_fail(kernel, CL_INVALID_WORK_ITEM_SIZE, "the local size in dimension %u is past the limit of %u",
                            axis, info->max_local_size[axis]);
        items *= local[axis];
    }
    if (!items || items > code->loaded->max_group_size)
        return api_fail(kernel, CL_INVALID_WORK_GROUP_SIZE, "kernel '%s' takes groups of 1 to %u work-items, not %llu",
                        name, code->loaded->max_group_size, (unsigned long long)items);
    for (unsigned axis = 0; axis < 3 && !(code->binary->contents.flags & BUILD_NON_UNIFORM); axis++)
        if (launch->global_size[axis] % local[axis])
            return api_fail(kernel, CL_INVALID_WORK_GROUP_SIZE,
                            "the local size %u does not divide the global size %u, as it must for kernel '%s'",
                            local[axis], launch->global_size[axis], name);
    return CL_SUCCESS;
}

static cl_int read_range(cl_kernel kernel, const struct kernel_code *code, const struct device_info *info,
                         const struct range *range, struct launch *launch)
{
    if (range->dimensions < 1 || range->dimensions > 3)
        return api_fail(kernel, CL_INVALID_WORK_DIMENSION, "a launch has 1 to 3 dimensions, not %u", range->dimensions);
    const uint32_t *required = code->described->signature.required_local_size;
    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_given = axis < range->dimensions;
        uint64_t global = !is_given ? 1 : range->global ? range->global[axis] : 0;
        uint64_t offset = is_given && range->offset ? range->offset[axis] : 0;
        if (global > UINT32_MAX)
            return api_fail(kernel, CL_INVALID_GLOBAL_WORK_SIZE, "a global size must be less than 2^32");
        if (offset > UINT32_MAX - global)
            return api_fail(kernel, CL_INVALID_GLOBAL_OFFSET, "a global offset plus its size must be less than 2^32");
        launch->global_size[axis] = (uint32_t)global;
        launch->global_offset[axis] = (uint32_t)offset;
        launch->local_size[axis] = !range->local ? required[axis]
                                   : is_given    ? (uint32_t)MIN(range->local[axis], UINT32_MAX)
                                                 : 1;
    }
    bool is_empty = !launch->global_size[0] || !launch->global_size[1] || !launch->global_size[2];
    launch->dimensions = is_empty ? 0 : range->dimensions;
    return !is_empty && (range->local || required[0]) ? check_local_size(kernel, code, info, launch) : CL_SUCCESS;
}

struct gathering {
    cl_command_queue queue;
    cl_kernel kernel;
    struct launch_argument *arguments;
    struct memory_use *uses; // held
    cl_uint use_count;
};

static cl_int gather_memory(struct gathering *gathering, uint32_t index)
{
    cl_kernel kernel = gathering->kernel;
    const struct argument *wanted = &kernel->signature->arguments[index];
    cl_mem memory = handle_find(kernel->arguments[index].value, HANDLE_MEMORY, kernel->arguments[index].serial);
    if (!memory)
        return api_fail(kernel, CL_INVALID_MEM_OBJECT, "argument %u of kernel '%s' has been released", index,
                        kernel->signature->name);
    bool is_image = wanted->kind == ARGUMENT_IMAGE;
    bool writes = is_image ? wanted->image_access != IMAGE_READ_ONLY
                           : wanted->kind == ARGUMENT_GLOBAL && !(memory->flags & CL_MEM_READ_ONLY);
    gathering->uses[gathering->use_count++] = (struct memory_use){memory, writes};
    if (memory->offset % gathering->queue->device->info->buffer_alignment)
        return api_fail(kernel, CL_MISALIGNED_SUB_BUFFER_OFFSET, "argument %u is misaligned for this device", index);
    struct place place;
    struct device_error error;
    if (!mem_place(memory, gathering->queue->position, (uint64_t[3]){0}, &place, &error))
        return api_fail_as_device(kernel, error.status, error.text);
    gathering->arguments[index] = (struct launch_argument){.kind = wanted->kind,
                                                           .memory = place.memory,
                                                           .offset = place.origin[0],
                                                           .size = memory->size,
                                                           .image = place.image};
    return CL_SUCCESS;
}

static cl_int gather_arguments(struct gathering *gathering)
{
    const struct signature *signature = gathering->kernel->signature;
    cl_int code = CL_SUCCESS;
    for (uint32_t i = 0; i < signature->argument_count && !code; i++) {
        const struct kernel_argument *given = &gathering->kernel->arguments[i];
        enum argument_kind kind = signature->arguments[i].kind;
        struct launch_argument *argument = &gathering->arguments[i];
        *argument = (struct launch_argument){.kind = kind, .size = given->size, .sampler = given->sampler};
        if (!given->is_set) {
            code =
                api_fail(gathering->kernel, CL_INVALID_KERNEL_ARGS, "argument %u of kernel '%s' (%s) has not been set",
                         i, signature->name, signature->arguments[i].name);
        } else if (kind == ARGUMENT_VALUE) {
            argument->value = given->value;
            argument->size = signature->arguments[i].size;
        } else if (kind != ARGUMENT_LOCAL && kind != ARGUMENT_SAMPLER && given->value) {
            code = gather_memory(gathering, i);
        }
    }
    return code;
}

static cl_int gather_and_enqueue(const struct enqueue *call, cl_kernel kernel, struct kernel_code found,
                                 struct launch *launch)
{
    uint32_t count = kernel->signature->argument_count;
    struct gathering gathering = {.queue = call->queue, .kernel = kernel};
    if (!(gathering.arguments = malloc((count + 1) * (sizeof *gathering.arguments + sizeof *gathering.uses))))
        return api_fail_for_memory(kernel);
    gathering.uses = (struct memory_use *)(gathering.arguments + count);
    launch->arguments = gathering.arguments;
    launch->argument_count = count;
    struct device_error error;
    cl_int code = gather_arguments(&gathering);
    if (!code)
        code = kernel_suit_buffers(kernel, call->queue->device, launch, &found);
    launch->kernel = found.index;
    if (!code && !launch->dimensions)
        code = enqueue_marker(call, NULL, 0);
    else if (!code)
        code = enqueue_command(call, command_launch(found.binary->on_device, launch, &error), &error, gathering.uses,
                               gathering.use_count);
    for (cl_uint i = 0; i < gathering.use_count; i++)
        handle_drop(gathering.uses[i].memory);
    free(gathering.arguments);
    return code;
}

static cl_int enqueue_kernel(struct enqueue *call, cl_kernel kernel, const struct range *range)
{
    cl_int code = enqueue_check(call);
    if (code)
        return code;
    if (!handle_is(kernel, HANDLE_KERNEL))
        return api_fail(call->queue, CL_INVALID_KERNEL, "a launch was given something that is no kernel");
    if (kernel->handle.context != call->queue->handle.context)
        return api_fail(call->queue, CL_INVALID_CONTEXT, "the kernel and the queue belong to different contexts");
    const struct kernel_code *found;
    struct launch launch = {0}; // left with no dimensions if the range is empty
    if ((code = kernel_find_code(kernel, call->queue->position, &found)) ||
        (code = read_range(kernel, found, call->queue->device->info, range, &launch)))
        return code;
    call->profile = launch.dimensions ? kernel->profile : NULL;
    return gather_and_enqueue(call, kernel, *found, &launch);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
                              cl_event *event)
{
    return enqueue_kernel(&ENQUEUE(CL_COMMAND_NDRANGE_KERNEL, false), kernel,
                          &(struct range){dimensions, offset, global, local});
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event *waits,
                     cl_event *event)
{
    const size_t one = 1;
    return enqueue_kernel(&ENQUEUE(CL_COMMAND_TASK, false), kernel, &(struct range){1, NULL, &one, &one});
}
