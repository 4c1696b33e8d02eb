// The system's OpenCL implementations as one more kind of device, which compiles the source itself. They serve as a
// reference. This does just what aclrun asks: one thread, and copies of whole buffers and images to and from the host.
#define CL_TARGET_OPENCL_VERSION 120

#include "aclrun.h"

#include "runtime/backend.h"
#include "runtime/library.h"
#include "support/numbers.h"

#include <CL/cl.h>
#include <string.h>

// clang-format off
#define OPENCL_FUNCTIONS(F)                                                                                            \
    F(clGetPlatformIDs) F(clGetDeviceIDs) F(clGetDeviceInfo) F(clCreateContext) F(clReleaseContext)                    \
    F(clCreateCommandQueue) F(clReleaseCommandQueue) F(clCreateProgramWithSource) F(clBuildProgram)                    \
    F(clGetProgramBuildInfo) F(clReleaseProgram) F(clCreateKernelsInProgram) F(clGetKernelInfo) F(clGetKernelArgInfo)  \
    F(clGetKernelWorkGroupInfo) F(clReleaseKernel) F(clSetKernelArg) F(clCreateBuffer) F(clCreateImage)                \
    F(clReleaseMemObject) F(clCreateSampler) F(clReleaseSampler) F(clEnqueueNDRangeKernel) F(clEnqueueReadBuffer)      \
    F(clEnqueueReadImage) F(clEnqueueWriteBuffer) F(clEnqueueWriteImage) F(clFinish)
// clang-format on

enum { LONGEST_NAME = 1024, MOST_DEVICES = 64 };

struct opencl_functions {
    OPENCL_FUNCTIONS(LIBRARY_MEMBER)
};

struct opencl_device {
    struct device base;
    struct opencl_functions api;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    cl_sampler samplers[SAMPLER_LINEAR * 2]; // by their bits
};

struct opencl_memory {
    struct device_memory base;
    cl_mem handle;
};

struct opencl_image {
    struct device_image base;
    cl_mem handle;
};

struct opencl_program {
    struct device_program base;
    cl_program handle;
    cl_kernel *kernels;
};

static bool succeeded(struct call *call, cl_int status, const char *action)
{
    return status == CL_SUCCESS || report_error(&call->diagnostics, "OpenCL cannot %s: error %d", action, status);
}

static const struct opencl_functions *api_of(const struct device *device)
{
    return &((const struct opencl_device *)device)->api;
}

static cl_mem memory_handle(const struct device_memory *memory)
{
    return memory ? ((const struct opencl_memory *)memory)->handle : NULL;
}

static bool start(struct call *call, struct opencl_device *device)
{
    cl_int status = CL_SUCCESS;
    if (!device->context)
        device->context = device->api.clCreateContext(NULL, 1, &device->id, NULL, NULL, &status);
    if (device->context && !device->queue)
        device->queue = device->api.clCreateCommandQueue(device->context, device->id, 0, &status);
    return succeeded(call, status, "create a context and a queue");
}

static const char *argument_text(struct device_program *program, cl_kernel kernel, cl_uint position, cl_uint what)
{
    char text[LONGEST_NAME] = "";
    api_of(program->device)->clGetKernelArgInfo(kernel, position, what, sizeof text, text, NULL);
    return arena_printf(&program->arena, "%s", text);
}

static struct argument describe_argument(struct device_program *program, cl_kernel kernel, cl_uint position)
{
    const struct opencl_functions *api = api_of(program->device);
    struct argument argument = {.kind = ARGUMENT_GLOBAL,
                                .name = argument_text(program, kernel, position, CL_KERNEL_ARG_NAME),
                                .type_name = argument_text(program, kernel, position, CL_KERNEL_ARG_TYPE_NAME)};
    cl_uint space = 0, access = CL_KERNEL_ARG_ACCESS_NONE;
    api->clGetKernelArgInfo(kernel, position, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    api->clGetKernelArgInfo(kernel, position, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL);
    if (access != CL_KERNEL_ARG_ACCESS_NONE)
        argument.kind = ARGUMENT_IMAGE;
    else if (!strcmp(argument.type_name, "sampler_t"))
        argument.kind = ARGUMENT_SAMPLER;
    else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        argument.kind = ARGUMENT_LOCAL;
    else if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE)
        argument.kind = ARGUMENT_VALUE;
    return argument;
}

static struct device_kernel describe_kernel(struct device_program *program, cl_kernel handle)
{
    const struct opencl_device *device = (struct opencl_device *)program->device;
    char *name = arena_allocate(&program->arena, LONGEST_NAME);
    struct signature signature = {.name = name};
    size_t required[3] = {0};
    device->api.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, LONGEST_NAME, name, NULL);
    device->api.clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &signature.argument_count, NULL);
    device->api.clGetKernelWorkGroupInfo(handle, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                                         required, NULL);
    for (int axis = 0; axis < 3; axis++)
        signature.required_local_size[axis] = (uint32_t)required[axis];
    signature.arguments = arena_array(&program->arena, struct argument, signature.argument_count);
    for (cl_uint i = 0; i < signature.argument_count; i++)
        signature.arguments[i] = describe_argument(program, handle, i);
    return (struct device_kernel){.signature = signature, .max_group_size = UINT32_MAX};
}

static bool build(struct call *call, const struct opencl_device *device, cl_program program,
                  const struct program_source *source)
{
    const char *options = arena_printf(&call->scratch, "-cl-kernel-arg-info %s", source->build_options);
    cl_int status = device->api.clBuildProgram(program, 1, &device->id, options, NULL, NULL);
    if (status == CL_SUCCESS)
        return true;
    size_t size = 0;
    device->api.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = arena_allocate(&call->scratch, size + 1);
    device->api.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return report_error_at(&call->diagnostics, (struct location){.file = source->name},
                           "%s cannot build it (error %d)\n%s", device->base.info.name, status, log);
}

static bool load(struct call *call, struct device_program *base, const struct program_source *source)
{
    struct opencl_device *device = (struct opencl_device *)base->device;
    struct opencl_program *program = (struct opencl_program *)base;
    const char *text = arena_string(&call->scratch, source->data, source->size);
    cl_int status;
    cl_uint count = 0;
    if (!start(call, device))
        return false;
    program->handle = device->api.clCreateProgramWithSource(device->context, 1, &text, NULL, &status);
    if (!succeeded(call, status, "create a program") || !build(call, device, program->handle, source))
        return false;
    device->api.clCreateKernelsInProgram(program->handle, 0, NULL, &count);
    program->kernels = arena_array(&base->arena, cl_kernel, count);
    base->kernels = arena_array(&base->arena, struct device_kernel, count);
    if (!succeeded(call, device->api.clCreateKernelsInProgram(program->handle, count, program->kernels, NULL),
                   "create the kernels"))
        return false;
    for (; base->kernel_count < count; base->kernel_count++)
        base->kernels[base->kernel_count] = describe_kernel(base, program->kernels[base->kernel_count]);
    return true;
}

static void unload(struct device_program *base)
{
    const struct opencl_program *program = (struct opencl_program *)base;
    for (uint32_t i = 0; i < base->kernel_count; i++)
        api_of(base->device)->clReleaseKernel(program->kernels[i]);
    if (program->handle)
        api_of(base->device)->clReleaseProgram(program->handle);
}

static bool create_memory(struct call *call, struct device_memory *memory)
{
    const struct opencl_device *device = (struct opencl_device *)memory->device;
    cl_int status;
    ((struct opencl_memory *)memory)->handle =
        device->api.clCreateBuffer(device->context, 0, memory->size, NULL, &status);
    return succeeded(call, status, "create a buffer");
}

static void destroy_memory(struct device_memory *memory)
{
    if (memory_handle(memory))
        api_of(memory->device)->clReleaseMemObject(memory_handle(memory));
}

static bool create_image(struct call *call, struct device_image *base)
{
    const struct opencl_device *device = (struct opencl_device *)base->device;
    const struct image *image = &base->description;
    cl_image_format format = {image->format.order, image->format.type};
    cl_image_desc shape = {.image_type = image_opencl_type(image->shape),
                           .image_width = image->width,
                           .image_height = image->height,
                           .image_depth = image->depth,
                           .image_array_size = image->layers,
                           .buffer = memory_handle(base->storage.memory)};
    cl_int status;
    ((struct opencl_image *)base)->handle =
        device->api.clCreateImage(device->context, 0, &format, &shape, NULL, &status);
    return succeeded(call, status, "create an image");
}

static void destroy_image(struct device_image *image)
{
    if (((struct opencl_image *)image)->handle)
        api_of(image->device)->clReleaseMemObject(((struct opencl_image *)image)->handle);
}

static cl_int copy(const struct opencl_device *device, const struct transfer *transfer)
{
    bool is_read = transfer->to.data;
    const struct transfer_end *end = is_read ? &transfer->from : &transfer->to;
    uint8_t *data = is_read ? transfer->to.data : transfer->from.data;
    const struct opencl_functions *api = &device->api;
    if (end->memory && is_read)
        return api->clEnqueueReadBuffer(device->queue, memory_handle(end->memory), CL_TRUE, 0, transfer->extent[0],
                                        data, 0, NULL, NULL);
    if (end->memory)
        return api->clEnqueueWriteBuffer(device->queue, memory_handle(end->memory), CL_TRUE, 0, transfer->extent[0],
                                         data, 0, NULL, NULL);
    const struct image *image = &end->image->description;
    cl_mem handle = ((struct opencl_image *)end->image)->handle;
    size_t origin[3] = {0}, region[3] = {image->width, image->height, image->depth};
    region[image->shape == IMAGE_1D_ARRAY ? 1 : 2] *= image->layers;
    return is_read
               ? api->clEnqueueReadImage(device->queue, handle, CL_TRUE, origin, region, 0, 0, data, 0, NULL, NULL)
               : api->clEnqueueWriteImage(device->queue, handle, CL_TRUE, origin, region, 0, 0, data, 0, NULL, NULL);
}

static cl_int set_argument(struct opencl_device *device, cl_kernel kernel, cl_uint position,
                           const struct launch_argument *argument)
{
    const struct opencl_functions *api = &device->api;
    cl_int status = CL_SUCCESS;
    if (argument->kind == ARGUMENT_VALUE || argument->kind == ARGUMENT_LOCAL)
        return api->clSetKernelArg(kernel, position, argument->size, argument->value);
    if (argument->kind == ARGUMENT_SAMPLER) {
        cl_sampler *sampler = &device->samplers[argument->sampler % COUNT_OF(device->samplers)];
        if (!*sampler)
            *sampler = api->clCreateSampler(device->context, argument->sampler & SAMPLER_NORMALIZED,
                                            CL_ADDRESS_NONE + (argument->sampler & SAMPLER_ADDRESS_MASK) / 2,
                                            argument->sampler & SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST,
                                            &status);
        return status ? status : api->clSetKernelArg(kernel, position, sizeof(cl_sampler), (void *)sampler);
    }
    cl_mem memory =
        argument->image ? ((struct opencl_image *)argument->image)->handle : memory_handle(argument->memory);
    return api->clSetKernelArg(kernel, position, sizeof(cl_mem), (void *)&memory);
}

static bool prepare_launch(struct call *call, struct checked_launch *launch)
{
    const struct launch *request = &launch->launch;
    cl_kernel kernel = ((struct opencl_program *)launch->program)->kernels[request->kernel];
    for (cl_uint i = 0; i < request->argument_count; i++) {
        cl_int status =
            set_argument((struct opencl_device *)launch->program->device, kernel, i, &request->arguments[i]);
        const char *name = describe_parameter(&call->scratch, &launch->kernel->signature, i);
        if (status == CL_INVALID_ARG_SIZE)
            return report_error(&call->diagnostics, "%s does not take %ju bytes", name,
                                (uintmax_t)request->arguments[i].size);
        if (!succeeded(call, status, arena_printf(&call->scratch, "set %s", name)))
            return false;
    }
    return true;
}

// The implementation writes printf's output to standard output itself.
static bool finish(struct call *call, struct device_queue *queue, const struct device_command *command,
                   struct outcome *outcome)
{
    const struct opencl_device *device = (struct opencl_device *)queue->device;
    if (command->kind == COMMAND_TRANSFER)
        return succeeded(call, copy(device, &command->transfer), "copy");
    const struct launch *request = &command->launch.launch;
    cl_kernel kernel = ((struct opencl_program *)command->launch.program)->kernels[request->kernel];
    size_t offset[3], global[3], local[3];
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = request->global_offset[axis];
        global[axis] = request->global_size[axis];
        local[axis] = request->local_size[axis];
    }
    outcome->start_ns = device_clock_ns();
    cl_int status = device->api.clEnqueueNDRangeKernel(device->queue, kernel, request->dimensions, offset, global,
                                                       local, 0, NULL, NULL);
    if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE)
        return report_error(&call->diagnostics, "%s does not take this local size", device->base.info.name);
    if (status == CL_SUCCESS)
        status = device->api.clFinish(device->queue);
    outcome->end_ns = device_clock_ns();
    return succeeded(call, status, "run the kernel");
}

static void close_device(struct device *base)
{
    struct opencl_device *device = (struct opencl_device *)base;
    for (size_t i = 0; i < COUNT_OF(device->samplers); i++)
        if (device->samplers[i])
            device->api.clReleaseSampler(device->samplers[i]);
    if (device->queue)
        device->api.clReleaseCommandQueue(device->queue);
    if (device->context)
        device->api.clReleaseContext(device->context);
}

// Limits are left for the implementation to enforce.
static void add_device(struct device_search *search, const struct opencl_functions *api, cl_device_id id,
                       uint32_t index)
{
    static const struct device_operations operations = {
        .memory_size = sizeof(struct opencl_memory),
        .image_size = sizeof(struct opencl_image),
        .program_size = sizeof(struct opencl_program),
        .queue_size = sizeof(struct device_queue),
        .close = close_device,
        .create_memory = create_memory,
        .destroy_memory = destroy_memory,
        .create_image = create_image,
        .destroy_image = destroy_image,
        .load = load,
        .unload = unload,
        .prepare_launch = prepare_launch,
        .finish = finish,
    };
    struct opencl_device *device =
        (struct opencl_device *)device_search_add(search, &operations, sizeof *device, DEVICE_OPENCL);
    struct device_info *info = &device->base.info;
    char *name = arena_allocate(&device->base.arena, LONGEST_NAME);
    api->clGetDeviceInfo(id, CL_DEVICE_NAME, LONGEST_NAME, name, NULL);
    device->api = *api;
    device->id = id;
    info->name = name;
    info->choice = arena_printf(&device->base.arena, "opencl:%u", index);
    info->buffer_alignment = info->image_pitch_alignment = 1;
    info->max_local_size[0] = info->max_local_size[1] = info->max_local_size[2] = UINT32_MAX;
    info->max_image_2d = info->max_image_3d = info->max_image_layers = info->max_image_buffer = UINT32_MAX;
}

// Devices are counted across all platforms.
static bool find_devices(struct call *call, struct device_search *search)
{
    static const char *const names[] = {OPENCL_FUNCTIONS(LIBRARY_NAME) NULL};
    struct opencl_functions api;
    cl_platform_id platforms[MOST_DEVICES];
    cl_uint platform_count = 0, index = 0;
    if (!load_library("libOpenCL.so.1", names, &api, &call->diagnostics))
        return false;
    api.clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count);
    for (cl_uint i = 0; i < MIN(platform_count, MOST_DEVICES); i++) {
        cl_device_id ids[MOST_DEVICES];
        cl_uint count = 0;
        api.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count);
        for (cl_uint j = 0; j < MIN(count, MOST_DEVICES); j++, index++)
            if (device_search_wants(search, index))
                add_device(search, &api, ids[j], index);
    }
    return search->count ||
           report_error(&call->diagnostics, "there is no OpenCL device %s", search->detail ? search->detail : "0");
}

uint32_t open_system_opencl(const char *detail, struct device **devices, uint32_t most, struct device_error *error)
{
    return devices_find(find_devices, (struct device_search){NULL, detail, devices, 0, most}, error);
}
