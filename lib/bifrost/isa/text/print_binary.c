// Prints what a .bi says besides its code, as directives.
#include "bifrost/isa/print.h"

const char *const bi_uniform_source_names[BI_UNIFORM_SOURCE_COUNT] = {
    [BI_UNIFORM_LITERAL] = "literal",
    [BI_UNIFORM_ARGUMENT] = "argument",
    [BI_UNIFORM_GLOBAL_SIZE] = "global_size",
    [BI_UNIFORM_LOCAL_SIZE] = "local_size",
    [BI_UNIFORM_ENQUEUED_LOCAL_SIZE] = "enqueued_local_size",
    [BI_UNIFORM_NUM_GROUPS] = "num_groups",
    [BI_UNIFORM_GLOBAL_OFFSET] = "global_offset",
    [BI_UNIFORM_FIRST_GROUP_ID] = "first_group_id",
    [BI_UNIFORM_FIRST_GLOBAL_ID] = "first_global_id",
    [BI_UNIFORM_WORK_DIM] = "work_dim",
    [BI_UNIFORM_CONSTANT_DATA] = "constant_data",
    [BI_UNIFORM_GLOBAL_DATA] = "global_data",
    [BI_UNIFORM_PRINTF_BUFFER] = "printf_buffer",
    [BI_UNIFORM_BLOCK] = "uniform_block",
    [BI_UNIFORM_IMAGE_WIDTH] = "image_width",
    [BI_UNIFORM_IMAGE_HEIGHT] = "image_height",
    [BI_UNIFORM_IMAGE_DEPTH] = "image_depth",
    [BI_UNIFORM_IMAGE_ARRAY_SIZE] = "image_array_size",
    [BI_UNIFORM_IMAGE_CHANNEL_ORDER] = "image_channel_order",
    [BI_UNIFORM_IMAGE_CHANNEL_TYPE] = "image_channel_type",
};

static void print_size(struct bytes *text, const char *name, uint32_t size)
{
    if (size)
        bytes_printf(text, ".%s %u\n", name, size);
}

static void print_launch_state(struct bytes *text, const struct bi_kernel *kernel)
{
    print_size(text, "registers", kernel->register_count);
    for (unsigned i = 0; i < BI_REGISTER_COUNT; i++)
        if (kernel->preloads >> i & 1)
            bytes_printf(text, ".preload r%u\n", i);
    print_size(text, "local_bytes", kernel->local_size);
    print_size(text, "private_bytes", kernel->private_size);
    const uint32_t *size = kernel->required_local_size;
    if (size[0])
        bytes_printf(text, ".local_size %u %u %u\n", size[0], size[1], size[2]);
    bytes_printf(text, "%s%s%s", kernel->flags & BI_KERNEL_HAS_BARRIER ? ".barrier\n" : "",
                 kernel->flags & BI_KERNEL_UNIFORM_GROUPS ? ".uniform_groups\n" : "",
                 kernel->flags & BI_KERNEL_SINGLE_JOB ? ".single_job\n" : "");
}

static void print_uniform(struct bytes *text, const struct bi_uniform *uniform)
{
    bytes_printf(text, ".uniform u%u.w%u %s", uniform->to / 8, uniform->to / 4 % 2,
                 bi_uniform_source_names[uniform->source]);
    bytes_printf(text, uniform->source == BI_UNIFORM_LITERAL ? " 0x%x" : " %u", uniform->index);
    if (uniform->from || uniform->size != 4 || uniform->to % 4)
        bytes_printf(text, " from=%u size=%u at=%u", uniform->from, uniform->size, uniform->to % 4);
    bytes_printf(text, "\n");
}

static void print_interface(struct bytes *text, const struct bi_kernel *kernel)
{
    vector_for_each (argument, &kernel->arguments)
        bytes_printf(text, ".argument %s %u %s %s\n", argument_kind_names[argument->kind], argument->size,
                     argument->name, argument->base_type_name);
    vector_for_each (uniform, &kernel->uniforms)
        print_uniform(text, uniform);
    vector_for_each (argument, &kernel->attributes)
        bytes_printf(text, ".attribute %u\n", *argument);
    vector_for_each (argument, &kernel->textures)
        bytes_printf(text, ".texture %u\n", *argument);
    vector_for_each (sampler, &kernel->samplers) {
        if (sampler->argument == BI_NO_ARGUMENT)
            bytes_printf(text, ".literal_sampler 0x%x\n", sampler->mask);
        else
            bytes_printf(text, ".sampler %u\n", sampler->argument);
    }
}

bool bi_print_binary(struct bytes *text, const struct bi_binary *binary, struct diagnostics *diagnostics)
{
    bytes_printf(text, ".gpu %s\n", binary->gpu->name);
    print_size(text, "constant_bytes", binary->constant_data.size);
    print_size(text, "global_bytes", binary->global_data.size);
    print_size(text, "printf_bytes", binary->printf_buffer_size);
    vector_for_each (kernel, &binary->kernels) {
        bytes_printf(text, "\n.kernel %s\n", kernel->name);
        print_launch_state(text, kernel);
        print_interface(text, kernel);
        const char *name = arena_printf(text->arena, "kernel %s", kernel->name);
        if (!bi_print_code(text, name, kernel->code, kernel->code_size, diagnostics))
            return false;
    }
    return true;
}
