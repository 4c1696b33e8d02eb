// Queries about kernels.
#include "opencl/program/program.h"

#include <string.h>

cl_int kernel_find_code(cl_kernel kernel, unsigned position, const struct kernel_code **code)
{
    *code = &kernel->codes[position];
    if (!(*code)->binary)
        return api_fail(kernel, CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built for this device");
    if (!(*code)->loaded)
        return api_fail(kernel, CL_OUT_OF_RESOURCES, "%s", (*code)->described->failure);
    return CL_SUCCESS;
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info query, size_t room, void *value, size_t *size)
{
    if (!handle_is(kernel, HANDLE_KERNEL))
        return CL_INVALID_KERNEL;
    struct reply reply = {kernel, room, value, size};
    switch (query) {
    case CL_KERNEL_FUNCTION_NAME: return reply_text(reply, kernel->signature->name);
    case CL_KERNEL_NUM_ARGS: return reply_value(reply, cl_uint, kernel->signature->argument_count);
    case CL_KERNEL_REFERENCE_COUNT: return reply_value(reply, cl_uint, kernel->handle.references);
    case CL_KERNEL_CONTEXT: return reply_value(reply, cl_context, kernel->handle.context);
    case CL_KERNEL_PROGRAM: return reply_value(reply, cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES: return reply_text(reply, kernel->signature->attributes);
    default: return reply_unknown(reply, query);
    }
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info query, size_t room, void *value,
                          size_t *size)
{
    static const cl_kernel_arg_address_qualifier spaces[] = {
        [ARGUMENT_VALUE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,     [ARGUMENT_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [ARGUMENT_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT, [ARGUMENT_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
        [ARGUMENT_IMAGE] = CL_KERNEL_ARG_ADDRESS_GLOBAL,      [ARGUMENT_SAMPLER] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
    };
    static const cl_kernel_arg_access_qualifier accesses[] = {[IMAGE_READ_ONLY] = CL_KERNEL_ARG_ACCESS_READ_ONLY,
                                                              [IMAGE_WRITE_ONLY] = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
                                                              [IMAGE_READ_WRITE] = CL_KERNEL_ARG_ACCESS_READ_WRITE};
    if (!handle_is(kernel, HANDLE_KERNEL))
        return CL_INVALID_KERNEL;
    if (index >= kernel->signature->argument_count)
        return api_fail(kernel, CL_INVALID_ARG_INDEX, "kernel '%s' has no argument %u", kernel->signature->name, index);
    if (!(program_first_executable(kernel->program)->flags & BUILD_ARGUMENT_INFO))
        return api_fail(kernel, CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the program was built without -cl-kernel-arg-info");
    const struct argument *argument = &kernel->signature->arguments[index];
    struct reply reply = {kernel, room, value, size};
    switch (query) {
    case CL_KERNEL_ARG_NAME: return reply_text(reply, argument->name);
    case CL_KERNEL_ARG_TYPE_NAME: return reply_text(reply, argument->type_name);
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return reply_value(reply, cl_uint, spaces[argument->kind]);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return reply_value(reply, cl_uint,
                           argument->kind == ARGUMENT_IMAGE ? accesses[argument->image_access]
                                                            : CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return reply_value(reply, cl_kernel_arg_type_qualifier, binary_type_qualifiers(argument));
    default: return reply_unknown(reply, query);
    }
}

// A null device will do for a program that has only one.
static cl_int find_code_for_query(cl_kernel kernel, cl_device_id device, const struct kernel_code **code)
{
    if (!handle_is(kernel, HANDLE_KERNEL))
        return CL_INVALID_KERNEL;
    cl_context context = kernel->handle.context;
    if (!device && kernel->program->device_count == 1)
        device = kernel->program->devices[0];
    int position = find_device(context->devices, context->device_count, device);
    if (position < 0 || !kernel->codes[position].binary)
        return api_fail(kernel, CL_INVALID_DEVICE, "the device is not one that the kernel was built for");
    return kernel_find_code(kernel, (unsigned)position, code);
}

static cl_ulong local_memory_size(cl_kernel kernel, const struct device_kernel *loaded)
{
    cl_ulong size = loaded->local_memory_size;
    for (uint32_t i = 0; i < kernel->signature->argument_count; i++)
        size += kernel->arguments[i].size;
    return size;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query, size_t room,
                                void *value, size_t *size)
{
    const struct kernel_code *found = NULL;
    cl_int code = find_code_for_query(kernel, device, &found);
    if (code || !found)
        return code;
    const uint32_t *required = found->described->signature.required_local_size;
    struct reply reply = {kernel, room, value, size};
    switch (query) {
    case CL_KERNEL_WORK_GROUP_SIZE: return reply_value(reply, size_t, found->loaded->max_group_size);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return reply_value(reply, size_t, required[0], required[1], required[2]);
    case CL_KERNEL_LOCAL_MEM_SIZE: return reply_value(reply, cl_ulong, local_memory_size(kernel, found->loaded));
    case CL_KERNEL_PRIVATE_MEM_SIZE: return reply_value(reply, cl_ulong, found->loaded->private_size);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return reply_value(reply, size_t, MAX(found->loaded->subgroup_size, 1));
    default: return reply_unknown(reply, query);
    }
}

// Its length is that of the application's array. All are zero if there is no such size.
static cl_int reply_size_for_subgroups(struct reply reply, const struct kernel_code *code, cl_device_id device,
                                       size_t count)
{
    const uint32_t *required = code->described->signature.required_local_size;
    size_t width = code->loaded->subgroup_size, dimensions = reply.value ? MIN(reply.room / sizeof(size_t), 3) : 3;
    size_t sizes[3] = {count * width, 1, 1};
    for (unsigned axis = 0; axis < 3 && required[0]; axis++)
        sizes[axis] = required[axis];
    size_t items = sizes[0] * (dimensions > 1 ? sizes[1] : 1) * (dimensions > 2 ? sizes[2] : 1);
    if (count > code->loaded->max_group_size / width || howmany(items, width) != count ||
        sizes[0] > device->info->max_local_size[0])
        memset(sizes, 0, sizeof sizes);
    return reply_bytes(reply, sizes, MAX(dimensions, 1) * sizeof *sizes);
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info query, size_t input_size,
                               const void *input, size_t room, void *value, size_t *size)
{
    const struct kernel_code *found = NULL;
    cl_int code = find_code_for_query(kernel, device, &found);
    if (code || !found)
        return code;
    size_t width = found->loaded->subgroup_size;
    if (!width)
        return api_fail(kernel, CL_INVALID_OPERATION, "this device has no subgroups");
    struct reply reply = {kernel, room, value, size};
    if (query == CL_KERNEL_MAX_NUM_SUB_GROUPS)
        return reply_value(reply, size_t, howmany(found->loaded->max_group_size, width));
    if (query == CL_KERNEL_COMPILE_NUM_SUB_GROUPS)
        return reply_value(reply, size_t, 0);

    size_t numbers[3] = {1, 1, 1};
    size_t most = query == CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT ? sizeof *numbers : sizeof numbers;
    if (!input || !input_size || input_size > most || input_size % sizeof *numbers)
        return api_fail(kernel, CL_INVALID_VALUE, "the input of a subgroup query is null, or has the wrong size");
    memcpy(numbers, input, input_size);
    switch (query) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: return reply_value(reply, size_t, width);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return reply_value(reply, size_t, howmany(numbers[0] * numbers[1] * numbers[2], width));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return reply_size_for_subgroups(reply, found, device ? device : kernel->program->devices[0], numbers[0]);
    default: return reply_unknown(reply, query);
    }
}
