// One launch: puts its arguments in GPU memory, runs its jobs, and brings back the results.
#include "bifrost/isa/rules.h"
#include "runtime/mali/loader.h"
#include "runtime/printf.h"
#include "support/numbers.h"

#include <string.h>

void mali_use_buffer(struct mali_launch *launch, const struct mali_buffer *buffer)
{
    vector_for_each (used, &launch->buffers)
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
    mali_use_buffer(launch, buffer);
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
    mali_use_buffer(launch, code);
    mali_use_buffer(launch, &launch->program->constant_data);
    mali_use_buffer(launch, &launch->program->global_data);
    return true;
}

static bool prints(const struct bi_kernel *kernel)
{
    vector_for_each (uniform, &kernel->uniforms)
        if (uniform->source == BI_UNIFORM_PRINTF_BUFFER)
            return true;
    return false;
}

static bool prepare(struct mali_launch *launch)
{
    const struct bi_kernel *kernel = launch->kernel;
    struct mali_buffer *code = &launch->program->code[launch->request->kernel];
    uint64_t block_size = align_up(MAX(MAX(kernel->uniform_block_size, kernel->push_words * 4), 1), 16);
    if (!check_launch(launch) || !upload_code(launch, code) || !mali_place_arguments(launch) ||
        !mali_allocate_for_launch(launch, block_size, &launch->uniform_block))
        return false;
    if (prints(kernel) &&
        !mali_allocate_for_launch(launch, MAX(launch->program->binary.printf_buffer_size, 4), &launch->printf_buffer))
        return false;
    if (launch->request->wants_profile)
        launch->clause_counts = arena_array(&launch->arena, struct sim_clause_counts, code->size / BI_QUADWORD_SIZE);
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
    mali_copy_results(launch);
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
