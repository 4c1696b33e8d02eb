// One launch: puts its arguments in GPU memory, runs its jobs, and brings back the results.
#include "bifrost/isa/rules.h"
#include "runtime/mali/loader.h"
#include "runtime/printf.h"
#include "support/numbers.h"

#include <inttypes.h>
#include <string.h>

enum { BUFFER_ALIGNMENT = 128 };

static void use_buffer(struct mali_launch *launch, const struct mali_buffer *buffer)
{
    vector_for_each(used, &launch->buffers)
        if (used->data == buffer->data)
            return;
    if (buffer->data)
        vector_push(&launch->arena, &launch->buffers, *buffer);
}

bool mali_allocate_for_launch(struct mali_launch *launch, uint64_t size, struct mali_buffer *buffer)
{
    if (!mali_allocate(launch->device, size, false, buffer))
        return false;
    vector_push(&launch->arena, &launch->own_buffers, *buffer);
    use_buffer(launch, buffer);
    return true;
}

static bool check_launch(const struct mali_launch *launch)
{
    const struct bi_kernel *kernel = launch->kernel;
    const struct launch *request = launch->request;
    uint64_t group_size = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        group_size *= MIN(request->local_size[axis], BI_MAX_GROUP_SIZE + 1);
        if (request->global_size[axis] % request->local_size[axis] &&
            kernel->flags & (BI_KERNEL_UNIFORM_GROUPS | BI_KERNEL_SINGLE_JOB))
            return report_error(launch->diagnostics,
                                "%s was compiled for uniform work-groups, but the local size %u does not divide the "
                                "global size %u",
                                kernel->name, request->local_size[axis], request->global_size[axis]);
        if (request->global_offset[axis] && kernel->flags & BI_KERNEL_SINGLE_JOB)
            return report_error(launch->diagnostics, "%s was not compiled for a global offset", kernel->name);
    }
    if (group_size > BI_MAX_GROUP_SIZE)
        return report_error(launch->diagnostics, "the local size %u,%u,%u exceeds a Mali's limit of %d work-items",
                            request->local_size[0], request->local_size[1], request->local_size[2], BI_MAX_GROUP_SIZE);
    return kernel->private_size <= BI_MAX_PRIVATE_SIZE ||
           report_error(launch->diagnostics, "%s needs %u bytes of private memory, but the limit is %d", kernel->name,
                        kernel->private_size, BI_MAX_PRIVATE_SIZE);
}

// No GPU is given code that breaks a rule.
static bool upload_code(struct mali_launch *launch, struct mali_buffer *code)
{
    const struct bi_kernel *kernel = launch->kernel;
    if (!code->data) {
        if (!bi_check_kernel(launch->program->binary.gpu, kernel, launch->diagnostics) ||
            !mali_allocate(launch->device, 1ull << ceil_log2(kernel->code_size), true, code))
            return false;
        memcpy(code->data, kernel->code, kernel->code_size);
    }
    use_buffer(launch, code);
    use_buffer(launch, &launch->program->constant_data);
    use_buffer(launch, &launch->program->global_data);
    return true;
}

static const struct mali_buffer *buffer_holding(const struct mali_device *device, const uint8_t *data)
{
    vector_for_each(buffer, &device->lasting_buffers)
        if ((uintptr_t)data - (uintptr_t)buffer->data < buffer->size)
            return buffer;
    return NULL;
}

// Memory that the GPU can already see is used in place, and any other is copied.
static bool place_buffer(struct mali_launch *launch, uint32_t position)
{
    const struct launch_argument *arguments = launch->request->arguments;
    const struct buffer *host = arguments[position].buffer;
    struct mali_buffer *memory = &launch->argument_memory[position];
    for (uint32_t i = 0; i < position; i++) {
        if (arguments[i].buffer == host) {
            *memory = launch->argument_memory[i];
            return true;
        }
    }
    const struct mali_buffer *holder = buffer_holding(launch->device, host->data);
    if (!holder) {
        if (!mali_allocate_for_launch(launch, host->size, memory))
            return false;
        memcpy(memory->data, host->data, host->size);
        return true;
    }
    uint32_t offset = (uint32_t)(host->data - holder->data);
    if (offset % BUFFER_ALIGNMENT || host->size > holder->size - offset)
        return report_error(launch->diagnostics, "%s must lie within its GPU memory, at a multiple of %d bytes",
                            describe_parameter(&launch->arena, &launch->program->program.kernels[launch->request->kernel],
                                               position),
                            BUFFER_ALIGNMENT);
    use_buffer(launch, holder);
    *memory = (struct mali_buffer){host->data, holder->address + offset, (uint32_t)host->size, holder->handle};
    return true;
}

static bool place_arguments(struct mali_launch *launch)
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

static bool prints(const struct bi_kernel *kernel)
{
    vector_for_each(uniform, &kernel->uniforms)
        if (uniform->source == BI_UNIFORM_PRINTF_BUFFER)
            return true;
    return false;
}

static bool prepare(struct mali_launch *launch)
{
    const struct bi_kernel *kernel = launch->kernel;
    struct mali_buffer *code = &launch->program->code[launch->request->kernel];
    uint64_t block_size = align_up(MAX(MAX(kernel->uniform_block_size, kernel->push_words * 4), 1), 16);
    if (!check_launch(launch) || !upload_code(launch, code) || !place_arguments(launch) ||
        !mali_allocate_for_launch(launch, block_size, &launch->uniform_block))
        return false;
    if (prints(kernel) && !mali_allocate_for_launch(launch, MAX(launch->program->binary.printf_buffer_size, 4),
                                                    &launch->printf_buffer))
        return false;
    if (launch->request->wants_profile)
        launch->clause_counts = arena_array(&launch->arena, uint64_t, code->size / BI_QUADWORD_SIZE);
    return mali_describe_images(launch) && mali_describe_state(launch, code);
}

static bool format_output(struct mali_launch *launch, struct launch_result *result)
{
    const struct bi_binary *binary = &launch->program->binary;
    struct printf_entry *entries = arena_array(&launch->arena, struct printf_entry, binary->printf_formats.count);
    for (uint32_t i = 0; i < binary->printf_formats.count; i++) {
        const struct bi_printf_format *format = &binary->printf_formats.items[i];
        entries[i] = (struct printf_entry){format->text, format->argument_sizes.items, format->argument_sizes.count};
    }
    return format_printf_buffer(&result->printed, entries, binary->printf_formats.count, launch->printf_buffer.data,
                                launch->printf_buffer.size, launch->diagnostics);
}

static bool run(struct mali_launch *launch, struct launch_result *result)
{
    double start = clock_ms();
    if (!mali_run_jobs(launch))
        return false;
    result->kernel_ms = clock_ms() - start;
    for (uint32_t i = 0; i < launch->request->argument_count; i++) {
        const struct buffer *host = launch->request->arguments[i].buffer;
        if (host && host->is_output && host->data != launch->argument_memory[i].data)
            memcpy(host->data, launch->argument_memory[i].data, host->size);
    }
    mali_report_work(launch, result);
    return !launch->printf_buffer.data || format_output(launch, result);
}

bool mali_launch(struct device *device, struct device_program *program, const struct launch *request,
                 struct launch_result *result)
{
    struct mali_launch launch = {.device = (struct mali_device *)device,
                                 .diagnostics = device->diagnostics,
                                 .program = (struct mali_program *)program,
                                 .request = request};
    launch.kernel = &launch.program->binary.kernels.items[request->kernel];
    launch.device->driver->gpu = launch.program->binary.gpu; // load() has checked that a real one is this already
    bool has_run = prepare(&launch) && run(&launch, result);
    while (launch.own_buffers.count)
        mali_free(launch.device, vector_pop(&launch.own_buffers).data);
    arena_free(&launch.arena);
    return has_run;
}
