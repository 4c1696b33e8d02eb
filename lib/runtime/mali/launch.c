// One launch: gives its arguments their addresses, describes it in GPU memory, and runs its jobs.
#include "bifrost/isa/rules.h"
#include "runtime/mali/loader.h"
#include "runtime/printf.h"
#include "support/abandon.h"
#include "support/numbers.h"

#include <inttypes.h>
#include <string.h>

// Returns the bytes that the kernel and its local arguments take. Each of those is aligned for any type that fits in
// it, whatever type the kernel declares. `places` may be null.
static uint64_t lay_out_local_memory(const struct bi_kernel *kernel, const struct launch *request,
                                     struct mali_buffer *places)
{
    uint64_t end = kernel->local_size;
    for (uint32_t i = 0; i < request->argument_count; i++) {
        if (request->arguments[i].kind != ARGUMENT_LOCAL)
            continue;
        uint64_t size = MIN(request->arguments[i].size, UINT32_MAX);
        end = align_up(end,
                       MAX(kernel->arguments.items[i].alignment, MIN(1ull << ceil_log2(size), MALI_BUFFER_ALIGNMENT)));
        if (places)
            places[i].address = (uint32_t)end;
        end += size;
    }
    return end;
}

static bool check_launch(struct call *call, const struct bi_kernel *kernel, const struct checked_launch *checked)
{
    const struct launch *request = &checked->launch;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (request->global_size[axis] % request->local_size[axis] && !checked->kernel->takes_non_uniform)
            return call_fail(call, DEVICE_BAD_GROUP,
                             "%s was compiled for uniform work-groups, but the local size %u does not divide the "
                             "global size %u",
                             kernel->name, request->local_size[axis], request->global_size[axis]);
        if (request->global_offset[axis] && kernel->flags & BI_KERNEL_SINGLE_JOB)
            return call_fail(call, DEVICE_BAD_RANGE, "%s was not compiled for a global offset", kernel->name);
    }
    uint64_t local_size = lay_out_local_memory(kernel, request, NULL);
    if (local_size > BI_MAX_LOCAL_SIZE)
        return call_fail(call, DEVICE_OVER_LIMIT, "%s needs %" PRIu64 " bytes of local memory, but a Mali has %d",
                         kernel->name, local_size, BI_MAX_LOCAL_SIZE);
    return kernel->private_size <= BI_MAX_PRIVATE_SIZE ||
           call_fail(call, DEVICE_OVER_LIMIT, "%s needs %u bytes of private memory, but the limit is %d", kernel->name,
                     kernel->private_size, BI_MAX_PRIVATE_SIZE);
}

// No GPU is given code that breaks a rule.
static bool upload_code(struct call *call, struct mali_program *program, const struct bi_kernel *kernel,
                        struct mali_code *code)
{
    struct mali_device *device = (struct mali_device *)program->base.device;
    uint32_t size = 1u << ceil_log2(kernel->code_size);
    const char *title = arena_printf(&program->base.arena, "kernel %s", kernel->name);
    mali_free(device, &code->allocation); // of an attempt that failed
    code->allocation = (struct mali_allocation){.buffer.is_code = true};
    if (!bi_check_kernel(program->binary.gpu, kernel, /*takes_stored_code=*/true, &call->diagnostics) ||
        !mali_allocate(call, device, size, MAX(size, MALI_BUFFER_ALIGNMENT), &code->allocation))
        return false;
    memcpy(code->allocation.buffer.data, kernel->code, kernel->code_size);
    memset(code->allocation.buffer.data + kernel->code_size, 0, size - kernel->code_size);
    code->title = title;
    return true;
}

bool mali_prepare_launch(struct call *call, struct checked_launch *checked)
{
    struct mali_program *program = (struct mali_program *)checked->program;
    const struct bi_kernel *kernel = &program->binary.kernels.items[checked->launch.kernel];
    struct mali_code *code = &program->code[checked->launch.kernel];
    if (!check_launch(call, kernel, checked))
        return false;
    call_lock(call, &program->lock);
    bool is_ready = code->title || upload_code(call, program, kernel, code);
    call_unlock(call);
    return is_ready;
}

static void use_buffer(struct mali_launch *launch, struct mali_buffer buffer)
{
    if (buffer.size)
        vector_push(&launch->call->scratch, &launch->buffers, buffer);
}

static struct mali_buffer use_memory(struct mali_launch *launch, const struct device_memory *memory, uint64_t offset,
                                     uint64_t size)
{
    const struct mali_buffer *whole = &((const struct mali_memory *)memory)->allocation.buffer;
    struct mali_buffer part = {whole->data + offset, whole->address + (uint32_t)offset, (uint32_t)size, whole->handle,
                               false};
    use_buffer(launch, part);
    return part;
}

bool mali_allocate_for_launch(struct mali_launch *launch, uint64_t size, uint32_t alignment, struct mali_buffer *buffer)
{
    vector_push(&launch->call->scratch, &launch->allocations, (struct mali_allocation){0});
    if (!mali_allocate(launch->call, launch->device, size, alignment, &vector_last(&launch->allocations)))
        return false;
    *buffer = vector_last(&launch->allocations).buffer;
    use_buffer(launch, *buffer);
    return true;
}

static bool allocate_zeros(struct mali_launch *launch, uint64_t size, struct mali_buffer *buffer)
{
    if (!mali_allocate_for_launch(launch, size, MALI_BUFFER_ALIGNMENT, buffer))
        return false;
    memset(buffer->data, 0, size);
    return true;
}

static void place_arguments(struct mali_launch *launch)
{
    const struct launch *request = launch->request;
    struct mali_buffer *places = arena_array(&launch->call->scratch, struct mali_buffer, request->argument_count);
    for (uint32_t i = 0; i < request->argument_count; i++) {
        const struct launch_argument *argument = &request->arguments[i];
        if (argument->memory)
            places[i] = use_memory(launch, argument->memory, argument->offset, argument->size);
        if (!argument->image)
            continue;
        const struct image_storage *storage = &argument->image->storage;
        const struct image *image = &argument->image->description;
        places[i] = use_memory(
            launch, storage->memory, storage->offset,
            MIN(storage->slice_pitch * image->depth * image->layers, storage->memory->size - storage->offset));
    }
    for (uint32_t i = 0; i < request->reachable_count; i++)
        use_memory(launch, request->reachable[i], 0, request->reachable[i]->size);
    launch->argument_memory = places;
    launch->local_size = (uint32_t)lay_out_local_memory(launch->kernel, request, places);
}

static bool prints(const struct bi_kernel *kernel)
{
    vector_for_each (uniform, &kernel->uniforms)
        if (uniform->source == BI_UNIFORM_PRINTF_BUFFER)
            return true;
    return false;
}

static bool describe(struct mali_launch *launch)
{
    const struct bi_kernel *kernel = launch->kernel;
    uint64_t block_size = align_up(MAX(MAX(kernel->uniform_block_size, kernel->push_words * 4), 1), 16);
    use_buffer(launch, launch->code->allocation.buffer);
    use_buffer(launch, launch->program->constant_data.buffer);
    use_buffer(launch, launch->program->global_data.buffer);
    place_arguments(launch);
    if (launch->request->wants_profile)
        launch->clause_counts = arena_array(&launch->call->scratch, struct sim_clause_counts,
                                            launch->code->allocation.buffer.size / BI_QUADWORD_SIZE);
    return allocate_zeros(launch, block_size, &launch->uniform_block) &&
           (!prints(kernel) ||
            allocate_zeros(launch, MAX(launch->program->binary.printf_buffer_size, 4), &launch->printf_buffer)) &&
           mali_describe_images(launch) && mali_describe_state(launch);
}

static void run(void *subject)
{
    struct mali_launch *launch = subject;
    struct outcome *outcome = launch->outcome;
    const struct bi_binary *binary = &launch->program->binary;
    if (!describe(launch))
        return;
    outcome->start_ns = device_clock_ns();
    if (!mali_run_jobs(launch))
        return;
    outcome->end_ns = device_clock_ns();
    mali_report_work(launch, outcome);
    launch->has_run = !launch->printf_buffer.data ||
                      collect_printed(launch->call, binary->printf_formats.items, binary->printf_formats.count,
                                      launch->printf_buffer.data, launch->printf_buffer.size, outcome);
}

// GPU memory must come back even if the host's runs out.
bool mali_run_launch(struct call *call, struct device_queue *queue, const struct device_command *command,
                     struct outcome *outcome)
{
    const struct launch *request = &command->launch.launch;
    struct mali_program *program = (struct mali_program *)command->launch.program;
    struct mali_launch launch = {.call = call,
                                 .device = (struct mali_device *)queue->device,
                                 .program = program,
                                 .kernel = &program->binary.kernels.items[request->kernel],
                                 .code = &program->code[request->kernel],
                                 .request = request,
                                 .outcome = outcome};
    char failure[ABANDON_MESSAGE_SIZE];
    launch.translation = atomic_exchange(&launch.code->translation, NULL);
    bool has_returned = run_unless_abandoned(run, &launch, failure);
    sim_free_translation(atomic_exchange(&launch.code->translation, launch.translation));
    vector_for_each (allocation, &launch.allocations)
        mali_free(launch.device, allocation);
    if (!has_returned)
        abandon_with(failure);
    return launch.has_run;
}
