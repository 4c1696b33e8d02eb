// Finds real and simulated Malis, says what they can do, and gives them memory and programs.
#include "runtime/mali/loader.h"
#include "support/numbers.h"

#include <string.h>
#include <unistd.h>

// Of the 4 GiB of addresses, some must be left for private memory, code and the gaps between buffers.
#define LARGEST_MEMORY (7ull << 29)
#define LARGEST_ALLOCATION (UINT32_MAX - (uint64_t)MALI_LOWEST_ADDRESS)

bool mali_allocate(struct call *call, struct mali_device *device, uint64_t size, uint32_t alignment,
                   struct mali_allocation *allocation)
{
    if (size > LARGEST_ALLOCATION)
        return call_fail(call, DEVICE_OUT_OF_MEMORY, "a Mali has less than 4 GiB of addresses");
    allocation->buffer.size = (uint32_t)size;
    allocation->alignment = alignment;
    return device->driver->allocate(call, device->driver, allocation);
}

void mali_free(struct mali_device *device, const struct mali_allocation *allocation)
{
    if (allocation->piece.range.size)
        device->driver->free(device->driver, allocation);
}

static bool create_memory(struct call *call, struct device_memory *memory)
{
    struct mali_allocation *allocation = &((struct mali_memory *)memory)->allocation;
    allocation->buffer.data = memory->data;
    if (!mali_allocate(call, (struct mali_device *)memory->device, memory->size, MALI_BUFFER_ALIGNMENT, allocation))
        return false;
    memory->data = allocation->buffer.data;
    return true;
}

static void destroy_memory(struct device_memory *memory)
{
    mali_free((struct mali_device *)memory->device, &((struct mali_memory *)memory)->allocation);
}

static bool upload(struct call *call, struct mali_device *device, struct bi_data data,
                   struct mali_allocation *allocation)
{
    if (!data.size)
        return true;
    if (!mali_allocate(call, device, data.size, MALI_PAGE_SIZE, allocation))
        return false;
    memcpy(allocation->buffer.data, data.bytes, data.size);
    return true;
}

static struct device_kernel describe_kernel(const struct bi_gpu *gpu, const struct bi_kernel *kernel)
{
    struct device_kernel described = {
        .signature = {.name = kernel->name,
                      .arguments = kernel->arguments.items,
                      .argument_count = kernel->arguments.count},
        .max_group_size = BI_MAX_GROUP_SIZE,
        .subgroup_size = gpu->warp_size,
        .local_memory_size = kernel->local_size,
        .private_size = kernel->private_size,
        .takes_non_uniform = !(kernel->flags & (BI_KERNEL_UNIFORM_GROUPS | BI_KERNEL_SINGLE_JOB)),
    };
    memcpy(described.signature.required_local_size, kernel->required_local_size, sizeof kernel->required_local_size);
    return described;
}

static bool load(struct call *call, struct device_program *base, const struct program_source *source)
{
    struct mali_device *device = (struct mali_device *)base->device;
    struct mali_program *program = (struct mali_program *)base;
    struct bi_binary *binary = &program->binary;
    const char *gpu = device->driver->gpu->name;
    pthread_mutex_init(&program->lock, NULL);
    if (!bi_read_binary(&base->arena, source->data, source->size, base->name, binary, &call->diagnostics))
        return false;
    if (binary->gpu != device->driver->gpu &&
        !(device->base.info.kind == DEVICE_SIMULATOR && device->base.settings.takes_any_gpu))
        return report_error(&call->diagnostics,
                            "%s was compiled for the %s, but this GPU is a %s: compile it with --gpu %s", base->name,
                            binary->gpu->name, gpu, gpu);
    program->code = arena_array(&base->arena, struct mali_code, binary->kernels.count);
    base->kernels = arena_array(&base->arena, struct device_kernel, binary->kernels.count);
    vector_for_each (kernel, &binary->kernels)
        base->kernels[base->kernel_count++] = describe_kernel(binary->gpu, kernel);
    return upload(call, device, binary->constant_data, &program->constant_data) &&
           upload(call, device, binary->global_data, &program->global_data);
}

static void unload(struct device_program *base)
{
    struct mali_device *device = (struct mali_device *)base->device;
    struct mali_program *program = (struct mali_program *)base;
    for (uint32_t i = 0; i < base->kernel_count; i++) {
        mali_free(device, &program->code[i].allocation);
        sim_free_translation(program->code[i].translation);
    }
    mali_free(device, &program->constant_data);
    mali_free(device, &program->global_data);
}

static void close_device(struct device *base)
{
    struct mali_driver *driver = ((struct mali_device *)base)->driver;
    if (driver)
        driver->close(driver);
}

static bool has_format(struct device *device, enum image_shape shape, struct image_format format,
                       enum image_access access)
{
    (void)device, (void)shape, (void)format, (void)access;
    return true;
}

static bool add_compiler_options(struct call *call, struct device *device, unsigned needs, struct bytes *options)
{
    (void)call;
    bytes_printf(options, "--gpu %s%s", device->info.gpu,
                 needs & NEED_NON_UNIFORM ? " -cl-arm-non-uniform-work-group-size" : "");
    return true;
}

static const struct device_operations operations = {
    .memory_size = sizeof(struct mali_memory),
    .image_size = sizeof(struct device_image),
    .program_size = sizeof(struct mali_program),
    .queue_size = sizeof(struct device_queue),
    .close = close_device,
    .has_format = has_format,
    .add_compiler_options = add_compiler_options,
    .create_memory = create_memory,
    .destroy_memory = destroy_memory,
    .load = load,
    .unload = unload,
    .prepare_launch = mali_prepare_launch,
    .finish = mali_run_launch,
};

// The GPU's memory is the host's, of which a quarter is left to the system. The simulator's is only address space.
static uint64_t memory_size(enum device_kind kind)
{
    uint64_t host = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return kind == DEVICE_SIMULATOR ? LARGEST_MEMORY : MIN(host / 4 * 3, LARGEST_MEMORY) & ~0xfffffull;
}

static void describe_device(struct mali_device *device, const char *choice)
{
    const struct bi_gpu *gpu = device->driver->gpu;
    const struct float_support exact = {true, true, true, true, true};
    enum device_kind kind = device->base.info.kind;
    bool is_simulated = kind == DEVICE_SIMULATOR;
    const char *name = is_simulated && device->base.settings.takes_any_gpu
                           ? "Bifrost simulator"
                           : arena_printf(&device->base.arena, "Mali-G%s (%s)", gpu->name + 1,
                                          is_simulated ? "simulator" : "panfrost");
    uint64_t memory = memory_size(kind);
    device->base.info = (struct device_info){
        .kind = kind,
        .name = name,
        .choice = choice,
        .vendor = "ARM",
        .driver = is_simulated ? "simulator" : "panfrost",
        .identity = gpu->name,
        .gpu = gpu->name,
        .vendor_id = 0x13b5,
        .shares_memory = true,
        .compute_units = device->driver->core_count,
        .timer_resolution_ns = 1,
        .memory_size = memory,
        .max_allocation = memory / 2,
        .max_bound_size = memory / 2,
        .max_constant_size = memory / 2,
        .buffer_alignment = MALI_BUFFER_ALIGNMENT,
        .cache_line_size = 64,
        .cache_size = gpu->warp_size == 8 ? 16 << 10 : 4 << 10, // a core's own, as published for the G52 and G31
        .local_memory_size = BI_MAX_LOCAL_SIZE,
        .max_parameter_size = 4096,
        .max_constant_arguments = 128,
        .printf_buffer_size = 1 << 20,
        .max_group_size = BI_MAX_GROUP_SIZE,
        .max_local_size = {BI_MAX_GROUP_SIZE, BI_MAX_GROUP_SIZE, BI_MAX_GROUP_SIZE},
        .subgroup_size = gpu->warp_size,
        .max_image_2d = BI_MAX_IMAGE_EXTENT,
        .max_image_3d = BI_MAX_IMAGE_EXTENT,
        .max_image_layers = BI_MAX_IMAGE_EXTENT,
        .max_image_buffer = BI_MAX_IMAGE_EXTENT,
        .max_read_images = BI_MAX_IMAGES,
        .max_write_images = BI_MAX_IMAGES,
        .max_samplers = BI_MAX_SAMPLERS,
        .image_pitch_alignment = BI_IMAGE_ALIGNMENT,
        .has_read_write_images = true,
        .has_3d_image_writes = true,
        .fp16 = exact,
        .fp32 = exact,
        .has_int64 = true,
        .has_dot_product = gpu->features & BI_DOT_PRODUCT,
    };
}

static struct mali_device *add_device(struct device_search *search, enum device_kind kind)
{
    return (struct mali_device *)device_search_add(search, &operations, sizeof(struct mali_device), kind);
}

bool find_simulator(struct call *call, struct device_search *search)
{
    bool is_default = device_search_wants(search, 0);
    const struct bi_gpu *gpu = bi_gpu_named(is_default ? BI_DEFAULT_GPU : search->detail);
    if (!gpu)
        return report_error(&call->diagnostics, "%s", bi_explain_unknown_gpu(&call->scratch, search->detail));
    struct mali_device *device = add_device(search, DEVICE_SIMULATOR);
    device->base.settings.takes_any_gpu &= is_default;
    device->driver = open_simulated_driver(&device->base.arena, gpu);
    describe_device(device, is_default ? "sim" : arena_printf(&device->base.arena, "sim:%s", gpu->name));
    return true;
}

bool find_mali_devices(struct call *call, struct device_search *search)
{
    struct bytes findings = {.arena = &call->scratch};
    uint32_t index = 0;
    for (unsigned node = 0; search->count < search->most; index++) {
        bool is_wanted = device_search_wants(search, index);
        struct mali_device *device = add_device(search, DEVICE_MALI);
        bool is_there = (device->driver = open_panfrost_driver(&device->base.arena, &node, &findings));
        if (is_there && is_wanted)
            describe_device(device, index ? arena_printf(&device->base.arena, "mali:%u", index) : "mali");
        else
            device_search_drop(search);
        if (!is_there)
            break;
    }
    if (search->count)
        return true;
    if (index)
        return report_error(&call->diagnostics, "there is no Mali device %s", search->detail);
    return report_error(&call->diagnostics, "found no Bifrost GPU with the panfrost driver.%s",
                        findings.size ? bytes_text(&findings) : " The device sim simulates one.");
}
