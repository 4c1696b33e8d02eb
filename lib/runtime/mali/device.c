// Opens a real or simulated Mali, and loads programs on it.
#include "runtime/mali/loader.h"

#include <inttypes.h>
#include <string.h>

bool mali_allocate(struct mali_device *device, uint64_t size, bool is_code, struct mali_buffer *buffer)
{
    if (!size || size > UINT32_MAX)
        return report_error(device->device.diagnostics, "a Mali cannot hold a buffer of %" PRIu64 " bytes", size);
    if (!device->driver->create_buffer(device->driver, (uint32_t)size, is_code, buffer))
        return false;
    vector_push(device->device.arena, &device->lasting_buffers, *buffer);
    return true;
}

void mali_free(struct mali_device *device, const void *data)
{
    for (uint32_t i = device->lasting_buffers.count; i--;) {
        struct mali_buffer *buffer = &device->lasting_buffers.items[i];
        if (buffer->data == data) {
            device->driver->destroy_buffer(device->driver, buffer);
            *buffer = vector_pop(&device->lasting_buffers);
            return;
        }
    }
}

static bool upload(struct mali_device *device, struct bi_data data, struct mali_buffer *buffer)
{
    if (!data.size)
        return true;
    if (!mali_allocate(device, data.size, false, buffer))
        return false;
    memcpy(buffer->data, data.bytes, data.size);
    return true;
}

static struct kernel_interface interface_of(struct arena *arena, const struct bi_kernel *kernel)
{
    static const enum parameter_kind kinds[BI_ARGUMENT_KIND_COUNT] = {
        [BI_ARGUMENT_VALUE] = PARAMETER_VALUE,     [BI_ARGUMENT_GLOBAL] = PARAMETER_BUFFER,
        [BI_ARGUMENT_CONSTANT] = PARAMETER_BUFFER, [BI_ARGUMENT_LOCAL] = PARAMETER_LOCAL,
        [BI_ARGUMENT_IMAGE] = PARAMETER_IMAGE,     [BI_ARGUMENT_SAMPLER] = PARAMETER_SAMPLER,
    };
    struct kernel_interface interface = {.name = kernel->name,
                                         .parameters = arena_array(arena, struct parameter, kernel->arguments.count),
                                         .parameter_count = kernel->arguments.count};
    memcpy(interface.required_local_size, kernel->required_local_size, sizeof interface.required_local_size);
    for (uint32_t i = 0; i < kernel->arguments.count; i++) {
        const struct bi_argument *argument = &kernel->arguments.items[i];
        interface.parameters[i] = (struct parameter){.kind = kinds[argument->kind],
                                                     .name = *argument->name ? argument->name : NULL,
                                                     .type_name = *argument->type_name ? argument->type_name : NULL,
                                                     .size = argument->kind == BI_ARGUMENT_VALUE ? argument->size : 0};
    }
    return interface;
}

static struct device_program *load(struct device *base, const struct program_source *source)
{
    struct mali_device *device = (struct mali_device *)base;
    struct mali_program *program = arena_new(base->arena, struct mali_program);
    struct bi_binary *binary = &program->binary;
    if (!bi_read_binary(base->arena, source->data, source->size, source->name, binary, base->diagnostics))
        return NULL;
    const struct bi_gpu *gpu = device->driver->gpu;
    if (!device->driver->is_simulated && binary->gpu != gpu) {
        report_error(base->diagnostics, "%s was compiled for the %s, but this GPU is a %s: compile it with --gpu %s",
                     source->name, binary->gpu->name, gpu->name, gpu->name);
        return NULL;
    }
    if (!upload(device, binary->constant_data, &program->constant_data) ||
        !upload(device, binary->global_data, &program->global_data))
        return NULL;

    program->code = arena_array(base->arena, struct mali_buffer, binary->kernels.count);
    program->program.kernels = arena_array(base->arena, struct kernel_interface, binary->kernels.count);
    vector_for_each (kernel, &binary->kernels)
        program->program.kernels[program->program.kernel_count++] = interface_of(base->arena, kernel);
    return &program->program;
}

static void close_device(struct device *base)
{
    struct mali_device *device = (struct mali_device *)base;
    vector_for_each (buffer, &device->lasting_buffers)
        device->driver->destroy_buffer(device->driver, buffer);
    device->driver->close(device->driver);
}

static struct device *open_with(const struct device_request *request, struct mali_driver *driver, const char *name)
{
    struct mali_device *device = arena_new(request->arena, struct mali_device);
    device->device = (struct device){.name = name,
                                     .arena = request->arena,
                                     .diagnostics = request->diagnostics,
                                     .load = load,
                                     .launch = mali_launch,
                                     .close = close_device};
    device->driver = driver;
    device->table_error = request->table_error;
    device->tuple_limit = request->tuple_limit;
    return &device->device;
}

struct device *open_simulator_device(const struct device_request *request)
{
    if (request->index) {
        report_error(request->diagnostics, "there is only one simulator");
        return NULL;
    }
    return open_with(request, open_simulated_driver(request->arena, request->diagnostics), "Bifrost simulator");
}

struct device *open_mali_device(const struct device_request *request)
{
    struct mali_driver *driver = open_panfrost_driver(request->arena, request->diagnostics, request->index);
    if (!driver)
        return NULL;
    return open_with(request, driver, arena_printf(request->arena, "Mali-G%s (panfrost)", driver->gpu->name + 1));
}

const char *mali_device_gpu(const struct device *device)
{
    return ((const struct mali_device *)device)->driver->gpu->name;
}
