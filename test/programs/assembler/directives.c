// The lines that describe a binary and its kernels.
#include "assembler.h"
#include "support/files.h"
#include "support/numbers.h"

#include <string.h>

static uint32_t need_number(struct assembler *assembler)
{
    return parse_number(assembler, need_word(assembler));
}

static struct bi_data need_file(struct assembler *assembler)
{
    struct bytes contents = {.arena = &assembler->arena};
    if (!assembler->rest || !read_file(assembler->rest, UINT32_MAX, &contents, &assembler->diagnostics))
        fail(assembler, "this needs a file");
    return (struct bi_data){contents.data, (uint32_t)contents.size};
}

static struct bi_data need_zeros(struct assembler *assembler)
{
    uint32_t size = need_number(assembler);
    return (struct bi_data){arena_allocate(&assembler->arena, size), size};
}

static void parse_argument(struct assembler *assembler, struct bi_kernel *kernel)
{
    struct argument argument = {
        .kind = parse_name(assembler, need_word(assembler), argument_kind_names, ARGUMENT_KIND_COUNT)};
    argument.size = argument.used_size = need_number(assembler);
    argument.name = need_word(assembler);
    argument.base_type_name = assembler->rest;
    vector_push(&assembler->arena, &kernel->arguments, argument);
}

static void parse_uniform(struct assembler *assembler, struct bi_kernel *kernel)
{
    char *half = need_word(assembler), *entry = strsep(&half, ".");
    if (!half)
        fail(assembler, "a uniform is written as u0.w1");
    struct bi_uniform uniform = {.to = parse_number(assembler, entry + 1) * 8 + parse_number(assembler, half + 1) * 4,
                                 .size = 4};
    uniform.source = parse_name(assembler, need_word(assembler), bi_uniform_source_names, BI_UNIFORM_SOURCE_COUNT);
    uniform.index = need_number(assembler);
    for (char *value; (value = next_word(assembler));) {
        const char *key = strsep(&value, "=");
        uint32_t number = parse_number(assembler, value ? value : key);
        if (!strcmp(key, "at"))
            uniform.to += number;
        else
            *(strcmp(key, "from") ? &uniform.size : &uniform.from) = number;
    }
    vector_push(&assembler->arena, &kernel->uniforms, uniform);
    kernel->uniform_block_size = MAX(kernel->uniform_block_size, (uint32_t)align_up(uniform.to + uniform.size, 8));
    kernel->push_words = MIN(kernel->uniform_block_size / 4, BI_MAX_PUSH_WORDS);
}

#define IS(text) (!strcmp(name, text))

static bool parse_launch_state(struct assembler *assembler, struct bi_kernel *kernel, const char *name)
{
    if (IS("registers"))
        kernel->register_count = need_number(assembler);
    else if (IS("preload"))
        kernel->preloads |= 1ull << parse_number(assembler, need_word(assembler) + 1) % BI_REGISTER_COUNT;
    else if (IS("local_bytes"))
        kernel->local_size = need_number(assembler);
    else if (IS("private_bytes"))
        kernel->private_size = need_number(assembler);
    else if (IS("local_size"))
        for (unsigned axis = 0; axis < 3; axis++)
            kernel->required_local_size[axis] = need_number(assembler);
    else if (IS("barrier"))
        kernel->flags |= BI_KERNEL_HAS_BARRIER;
    else if (IS("uniform_groups"))
        kernel->flags |= BI_KERNEL_UNIFORM_GROUPS;
    else if (IS("single_job"))
        kernel->flags |= BI_KERNEL_SINGLE_JOB;
    else
        return false;
    return true;
}

static bool parse_interface(struct assembler *assembler, struct bi_kernel *kernel, const char *name)
{
    if (IS("argument"))
        parse_argument(assembler, kernel);
    else if (IS("uniform"))
        parse_uniform(assembler, kernel);
    else if (IS("attribute"))
        vector_push(&assembler->arena, &kernel->attributes, need_number(assembler));
    else if (IS("texture"))
        vector_push(&assembler->arena, &kernel->textures, need_number(assembler));
    else if (IS("sampler"))
        vector_push(&assembler->arena, &kernel->samplers, (struct bi_sampler){need_number(assembler), 0});
    else if (IS("literal_sampler"))
        vector_push(&assembler->arena, &kernel->samplers, (struct bi_sampler){BI_NO_ARGUMENT, need_number(assembler)});
    else
        return false;
    return true;
}

static bool parse_code(struct assembler *assembler, struct bi_kernel *kernel, const char *name)
{
    if (IS("flip")) {
        for (const char *bit; (bit = next_word(assembler));)
            vector_push(&assembler->arena, &current_draft(assembler)->flips, parse_number(assembler, bit));
    } else if (IS("unpadded")) {
        assembler->is_unpadded = true;
    } else if (IS("code")) {
        struct bi_data code = need_file(assembler);
        kernel->code = code.bytes;
        kernel->code_size = code.size;
    } else {
        return false;
    }
    return true;
}

void parse_directive(struct assembler *assembler, const char *name)
{
    struct bi_binary *binary = &assembler->binary;
    if (IS("gpu")) {
        binary->gpu = bi_gpu_named(need_word(assembler));
        if (!binary->gpu)
            fail(assembler, "unknown GPU");
    } else if (IS("constants")) {
        binary->constant_data = need_file(assembler);
    } else if (IS("constant_bytes")) {
        binary->constant_data = need_zeros(assembler);
    } else if (IS("global_bytes")) {
        binary->global_data = need_zeros(assembler);
    } else if (IS("printf_bytes")) {
        binary->printf_buffer_size = need_number(assembler);
    } else if (IS("kernel")) {
        finish_kernel(assembler);
        vector_push(&assembler->arena, &binary->kernels,
                    (struct bi_kernel){.name = need_word(assembler), .register_count = BI_REGISTER_COUNT});
    } else {
        struct bi_kernel *kernel = current_kernel(assembler);
        if (!parse_launch_state(assembler, kernel, name) && !parse_interface(assembler, kernel, name) &&
            !parse_code(assembler, kernel, name))
            fail(assembler, "unknown directive .%s", name);
    }
}
