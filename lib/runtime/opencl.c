// The system's OpenCL implementations, which compile the source themselves. They serve as a reference.
#define CL_TARGET_OPENCL_VERSION 120

#include "runtime/device.h"
#include "runtime/library.h"
#include "support/map.h"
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
    F(clEnqueueReadImage) F(clFinish)
// clang-format on

enum { LONGEST_NAME = 1024, MOST_DEVICES = 64 };

struct opencl_functions {
    OPENCL_FUNCTIONS(LIBRARY_MEMBER)
};

struct opencl_program {
    struct device_program base;
    cl_program handle;
    cl_kernel *kernels;
};

struct opencl_device {
    struct device base;
    struct opencl_functions api;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    VECTOR(struct opencl_program *) programs;
};

struct opencl_launch {
    struct opencl_device *device;
    struct arena arena;
    struct map memory_of_buffer;
    VECTOR(cl_mem) memories;
    VECTOR(cl_sampler) samplers;
};

static bool succeeded(struct opencl_device *device, cl_int status, const char *action)
{
    return status == CL_SUCCESS || report_error(device->base.diagnostics, "OpenCL cannot %s: error %d", action, status);
}

static const char *argument_text(struct opencl_device *device, cl_kernel kernel, cl_uint position, cl_uint what)
{
    char text[LONGEST_NAME] = "";
    device->api.clGetKernelArgInfo(kernel, position, what, sizeof text, text, NULL);
    return arena_string(device->base.arena, text, strlen(text));
}

static struct parameter describe_argument(struct opencl_device *device, cl_kernel kernel, cl_uint position)
{
    struct parameter parameter = {.kind = PARAMETER_BUFFER,
                                  .name = argument_text(device, kernel, position, CL_KERNEL_ARG_NAME),
                                  .type_name = argument_text(device, kernel, position, CL_KERNEL_ARG_TYPE_NAME)};
    cl_uint space = 0, access = CL_KERNEL_ARG_ACCESS_NONE;
    device->api.clGetKernelArgInfo(kernel, position, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    device->api.clGetKernelArgInfo(kernel, position, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL);
    if (access != CL_KERNEL_ARG_ACCESS_NONE)
        parameter.kind = PARAMETER_IMAGE;
    else if (!strcmp(parameter.type_name, "sampler_t"))
        parameter.kind = PARAMETER_SAMPLER;
    else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        parameter.kind = PARAMETER_LOCAL;
    else if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE)
        parameter.kind = PARAMETER_VALUE;
    return parameter;
}

static struct kernel_interface describe_kernel(struct opencl_device *device, cl_kernel handle)
{
    char *name = arena_allocate(device->base.arena, LONGEST_NAME);
    struct kernel_interface kernel = {.name = name};
    size_t required[3] = {0};
    device->api.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, LONGEST_NAME, name, NULL);
    device->api.clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &kernel.parameter_count, NULL);
    device->api.clGetKernelWorkGroupInfo(handle, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                                         required, NULL);
    for (int axis = 0; axis < 3; axis++)
        kernel.required_local_size[axis] = (uint32_t)required[axis];
    kernel.parameters = arena_array(device->base.arena, struct parameter, kernel.parameter_count);
    for (cl_uint i = 0; i < kernel.parameter_count; i++)
        kernel.parameters[i] = describe_argument(device, handle, i);
    return kernel;
}

static bool build(struct opencl_device *device, cl_program program, const struct program_source *source)
{
    struct arena *arena = device->base.arena;
    const char *options =
        arena_printf(arena, "-cl-kernel-arg-info %s", source->build_options ? source->build_options : "");
    cl_int status = device->api.clBuildProgram(program, 1, &device->id, options, NULL, NULL);
    if (status == CL_SUCCESS)
        return true;
    size_t size = 0;
    device->api.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = arena_allocate(arena, size + 1);
    device->api.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return report_error_at(device->base.diagnostics, (struct location){.file = source->name},
                           "%s cannot build it (error %d)\n%s", device->base.name, status, log);
}

static struct device_program *load_on_opencl(struct device *base, const struct program_source *source)
{
    struct opencl_device *device = (struct opencl_device *)base;
    struct opencl_program *program = arena_new(base->arena, struct opencl_program);
    const char *text = arena_string(base->arena, (const char *)source->data, source->size);
    cl_int status;
    cl_uint count = 0;
    program->handle = device->api.clCreateProgramWithSource(device->context, 1, &text, NULL, &status);
    if (!succeeded(device, status, "create a program"))
        return NULL;
    vector_push(base->arena, &device->programs, program);
    if (!build(device, program->handle, source))
        return NULL;

    device->api.clCreateKernelsInProgram(program->handle, 0, NULL, &count);
    program->kernels = arena_array(base->arena, cl_kernel, count);
    status = device->api.clCreateKernelsInProgram(program->handle, count, program->kernels, NULL);
    if (!succeeded(device, status, "create the kernels"))
        return NULL;
    program->base = (struct device_program){arena_array(base->arena, struct kernel_interface, count), count};
    for (cl_uint i = 0; i < count; i++)
        program->base.kernels[i] = describe_kernel(device, program->kernels[i]);
    return &program->base;
}

static cl_mem keep_memory(struct opencl_launch *launch, cl_mem memory)
{
    if (memory)
        vector_push(&launch->arena, &launch->memories, memory);
    return memory;
}

static cl_mem create_memory(struct opencl_launch *launch, const struct launch_argument *argument, cl_int *status)
{
    const struct opencl_device *device = launch->device;
    const struct image *image = &argument->image;
    cl_image_format format = {image->order, image->channel_type};
    cl_image_desc shape = {.image_type = image->type,
                           .image_width = image->width,
                           .image_height = image->height,
                           .image_depth = image->depth,
                           .image_array_size = image->layers};
    if (argument->kind == PARAMETER_IMAGE && image->type != IMAGE_TYPE_1D_BUFFER)
        return keep_memory(launch, device->api.clCreateImage(device->context, CL_MEM_COPY_HOST_PTR, &format, &shape,
                                                             argument->buffer->data, status));
    shape.buffer =
        keep_memory(launch, device->api.clCreateBuffer(device->context, CL_MEM_COPY_HOST_PTR, argument->buffer->size,
                                                       argument->buffer->data, status));
    if (argument->kind == PARAMETER_BUFFER || !shape.buffer)
        return shape.buffer;
    return keep_memory(launch, device->api.clCreateImage(device->context, 0, &format, &shape, NULL, status));
}

static cl_int set_argument(struct opencl_launch *launch, cl_kernel kernel, cl_uint position,
                           const struct launch_argument *argument)
{
    const struct opencl_functions *api = &launch->device->api;
    cl_int status = CL_SUCCESS;
    if (argument->kind == PARAMETER_VALUE || argument->kind == PARAMETER_LOCAL)
        return api->clSetKernelArg(kernel, position, argument->size, argument->value);
    if (argument->kind == PARAMETER_SAMPLER) {
        cl_sampler sampler =
            api->clCreateSampler(launch->device->context, argument->sampler & SAMPLER_NORMALIZED,
                                 CL_ADDRESS_NONE + (argument->sampler & SAMPLER_ADDRESS_MASK) / 2,
                                 argument->sampler & SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &status);
        if (sampler)
            vector_push(&launch->arena, &launch->samplers, sampler);
        return status ? status : api->clSetKernelArg(kernel, position, sizeof(cl_sampler), (void *)&sampler);
    }
    cl_mem memory = argument->buffer ? map_get(&launch->memory_of_buffer, argument->buffer) : NULL;
    if (argument->buffer && !memory) {
        memory = create_memory(launch, argument, &status);
        map_put(&launch->memory_of_buffer, argument->buffer, memory);
    }
    return status ? status : api->clSetKernelArg(kernel, position, sizeof(cl_mem), (void *)&memory);
}

static cl_int read_back(struct opencl_launch *launch, const struct launch_argument *argument)
{
    const struct opencl_device *device = launch->device;
    struct buffer *buffer = argument->buffer;
    const struct image *image = &argument->image;
    cl_mem memory = map_get(&launch->memory_of_buffer, buffer);
    if (argument->kind == PARAMETER_BUFFER)
        return device->api.clEnqueueReadBuffer(device->queue, memory, CL_TRUE, 0, buffer->size, buffer->data, 0, NULL,
                                               NULL);
    size_t origin[3] = {0}, region[3] = {image->width, image->height, image->depth};
    region[image->type == IMAGE_TYPE_1D_ARRAY ? 1 : 2] *= image->layers;
    return device->api.clEnqueueReadImage(device->queue, memory, CL_TRUE, origin, region, 0, 0, buffer->data, 0, NULL,
                                          NULL);
}

static bool enqueue(struct opencl_device *device, cl_kernel kernel, const struct launch *request, double *milliseconds)
{
    size_t offset[3], global[3], local[3];
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = request->global_offset[axis];
        global[axis] = request->global_size[axis];
        local[axis] = request->local_size[axis];
    }
    double start = clock_ms();
    cl_int status = device->api.clEnqueueNDRangeKernel(device->queue, kernel, request->dimensions, offset, global,
                                                       local, 0, NULL, NULL);
    if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE)
        return report_error(device->base.diagnostics, "%s does not take this local size", device->base.name);
    if (status == CL_SUCCESS)
        status = device->api.clFinish(device->queue);
    *milliseconds = clock_ms() - start;
    return succeeded(device, status, "run the kernel");
}

static bool run(struct opencl_launch *launch, struct opencl_program *program, const struct launch *request,
                struct launch_result *result)
{
    cl_kernel kernel = program->kernels[request->kernel];
    for (cl_uint i = 0; i < request->argument_count; i++) {
        cl_int status = set_argument(launch, kernel, i, &request->arguments[i]);
        const char *name = describe_parameter(&launch->arena, &program->base.kernels[request->kernel], i);
        if (status == CL_INVALID_ARG_SIZE)
            return report_error(launch->device->base.diagnostics, "%s does not take %zu bytes", name,
                                request->arguments[i].size);
        if (!succeeded(launch->device, status, arena_printf(&launch->arena, "set %s", name)))
            return false;
    }
    if (!enqueue(launch->device, kernel, request, &result->kernel_ms))
        return false;
    for (cl_uint i = 0; i < request->argument_count; i++) {
        const struct launch_argument *argument = &request->arguments[i];
        if (argument->buffer && argument->buffer->is_output &&
            !succeeded(launch->device, read_back(launch, argument), "read a result"))
            return false;
    }
    return true;
}

// The implementation writes printf's output to standard output itself.
static bool launch_on_opencl(struct device *base, struct device_program *program, const struct launch *request,
                             struct launch_result *result)
{
    struct opencl_launch launch = {.device = (struct opencl_device *)base, .memory_of_buffer.arena = &launch.arena};
    bool has_run = run(&launch, (struct opencl_program *)program, request, result);
    vector_for_each (memory, &launch.memories)
        launch.device->api.clReleaseMemObject(*memory);
    vector_for_each (sampler, &launch.samplers)
        launch.device->api.clReleaseSampler(*sampler);
    arena_free(&launch.arena);
    return has_run;
}

static void close_opencl(struct device *base)
{
    struct opencl_device *device = (struct opencl_device *)base;
    vector_for_each (program, &device->programs) {
        for (uint32_t i = 0; i < (*program)->base.kernel_count; i++)
            device->api.clReleaseKernel((*program)->kernels[i]);
        device->api.clReleaseProgram((*program)->handle);
    }
    if (device->queue)
        device->api.clReleaseCommandQueue(device->queue);
    device->api.clReleaseContext(device->context);
}

// Devices are counted across all platforms.
static bool find_device(struct opencl_device *device, uint32_t index)
{
    cl_platform_id platforms[MOST_DEVICES];
    cl_uint platform_count = 0;
    device->api.clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count);
    for (cl_uint i = 0, passed = 0; i < MIN(platform_count, MOST_DEVICES); i++) {
        cl_device_id ids[MOST_DEVICES];
        cl_uint count = 0;
        device->api.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count);
        if (index - passed < MIN(count, MOST_DEVICES)) {
            device->id = ids[index - passed];
            return true;
        }
        passed += MIN(count, MOST_DEVICES);
    }
    return report_error(device->base.diagnostics, "there is no OpenCL device %u", index);
}

struct device *open_opencl_device(const struct device_request *request)
{
    static const char *const names[] = {OPENCL_FUNCTIONS(LIBRARY_NAME) NULL};
    struct opencl_device *device = arena_new(request->arena, struct opencl_device);
    char *name = arena_allocate(request->arena, LONGEST_NAME);
    device->base =
        (struct device){name, request->arena, request->diagnostics, load_on_opencl, launch_on_opencl, close_opencl};
    if (!load_library("libOpenCL.so.1", names, &device->api, request->diagnostics) ||
        !find_device(device, request->index))
        return NULL;
    cl_int status;
    device->api.clGetDeviceInfo(device->id, CL_DEVICE_NAME, LONGEST_NAME, name, NULL);
    device->context = device->api.clCreateContext(NULL, 1, &device->id, NULL, NULL, &status);
    if (!succeeded(device, status, "create a context"))
        return NULL;
    device->queue = device->api.clCreateCommandQueue(device->context, device->id, 0, &status);
    if (succeeded(device, status, "create a queue"))
        return &device->base;
    close_opencl(&device->base);
    return NULL;
}
