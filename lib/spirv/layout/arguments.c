// Places one kernel's arguments as clspv would, except that every argument has a place, used or not, and that each
// kernel numbers its own bindings.
#include "spirv/layout/layout.h"

struct next_binding {
    uint32_t set, binding;
};

struct placer {
    const struct layout *layout;
    const struct kernel *kernel;
    struct spirv_argument *results;
    VECTOR(struct next_binding) bindings;
};

static struct spirv_place take_binding(struct placer *p, enum spirv_resource resource, uint32_t set)
{
    uint32_t i = 0;
    while (i < p->bindings.count && p->bindings.items[i].set != set)
        i++;
    if (i == p->bindings.count)
        vector_push(p->layout->program->arena, &p->bindings, (struct next_binding){set, 0});
    return (struct spirv_place){resource, set, p->bindings.items[i].binding++, NOT_CHOSEN, 0};
}

// Gives the argument as a value, which a buffer is under physical addressing. Its size is 0 if it is none.
static struct argument as_value(const struct placer *p, uint32_t position)
{
    const struct argument *argument = &p->kernel->signature.arguments[position];
    bool is_buffer = argument->kind == ARGUMENT_GLOBAL || argument->kind == ARGUMENT_CONSTANT;
    if (is_buffer && p->layout->options->physical_storage_buffers)
        return (struct argument){.size = 8, .used_size = 8, .alignment = 8};
    if (argument->kind != ARGUMENT_VALUE)
        return (struct argument){0};
    struct argument value = *argument;
    value.size = MAX(value.size, 1);
    return value;
}

static enum spirv_resource descriptor_for(const struct spirv_options *options, const struct argument *argument)
{
    bool is_sampled = argument->image_access == IMAGE_READ_ONLY;
    switch (argument->kind) {
    case ARGUMENT_IMAGE:
        if (argument->image_shape == IMAGE_1D_BUFFER)
            return is_sampled ? RESOURCE_UNIFORM_TEXEL_BUFFER : RESOURCE_STORAGE_TEXEL_BUFFER;
        return is_sampled ? RESOURCE_SAMPLED_IMAGE : RESOURCE_STORAGE_IMAGE;
    case ARGUMENT_SAMPLER: return RESOURCE_SAMPLER;
    case ARGUMENT_CONSTANT: return options->constant_args_ubo ? RESOURCE_UNIFORM_BUFFER : RESOURCE_STORAGE_BUFFER;
    default: return RESOURCE_STORAGE_BUFFER;
    }
}

// Puts the values one after another in `block`, and returns their size as a struct.
static uint64_t pack_values(struct placer *p, struct spirv_place block, uint32_t start)
{
    bool is_std140 = block.resource == RESOURCE_UNIFORM_BUFFER && !p->layout->options->std430_ubo_layout;
    uint64_t end = 0, alignment = 1;
    for (uint32_t i = 0; i < p->kernel->signature.argument_count; i++) {
        struct argument value = as_value(p, i);
        if (!value.size)
            continue;
        end = align_up(end, value.is_struct && is_std140 ? MAX(value.alignment, 16) : value.alignment);
        block.offset = start + (uint32_t)end;
        block.size = value.used_size;
        p->results[i].place = block;
        end += value.size;
        alignment = MAX(alignment, value.alignment);
    }
    return align_up(end, alignment);
}

// We read values as whole words, so this matters only because it steers clspv's choice, which hosts rely on.
static bool uniform_buffers_take_values(const struct placer *p)
{
    const struct spirv_options *options = p->layout->options;
    for (uint32_t i = 0; i < p->kernel->signature.argument_count; i++) {
        uint32_t alignment = as_value(p, i).alignment;
        if ((alignment == 1 && (options->no_8bit_storage & STORAGE_UBO)) ||
            (alignment == 2 && (options->no_16bit_storage & STORAGE_UBO)))
            return false;
    }
    return true;
}

static uint32_t push_word_if(bool is_needed, uint32_t *end)
{
    *end += is_needed ? 4 : 0;
    return is_needed ? *end - 4 : NOT_CHOSEN;
}

// Places the words that describe images and samplers after all other push constants, and returns the end.
static uint32_t push_descriptions(struct placer *p)
{
    uint32_t end = p->layout->push_constant_size, count = p->kernel->signature.argument_count;
    for (uint32_t i = 0; i < count; i++)
        if (p->results[i].place.resource == RESOURCE_PUSH_CONSTANT)
            end = (uint32_t)align_up(p->results[i].place.offset + p->results[i].place.size, 4);
    for (uint32_t i = 0; i < count; i++) {
        const struct object_needs *needs = &p->layout->survey->needs[p->kernel->first_argument_object + i];
        p->results[i].channel_order_offset = push_word_if(needs->channel_order, &end);
        p->results[i].channel_type_offset = push_word_if(needs->channel_type, &end);
        p->results[i].sampler_mask_offset = push_word_if(needs->samples_deep_image, &end);
    }
    return end;
}

static bool report_excess(const struct placer *p, uint64_t size, const char *option, unsigned limit)
{
    const struct signature *signature = &p->kernel->signature;
    return report_error_at(p->layout->program->diagnostics, signature->location,
                           "the arguments of kernel '%s' need %llu bytes, but %s is %u", signature->name,
                           (unsigned long long)size, option, limit);
}

static bool cluster_values(struct placer *p, uint32_t set)
{
    const struct spirv_options *options = p->layout->options;
    struct spirv_place block = NOWHERE;
    block.resource = RESOURCE_PUSH_CONSTANT;
    uint64_t start = p->layout->push_constant_size, size = pack_values(p, block, (uint32_t)start);
    bool fits = MAX(start + size, push_descriptions(p)) <= options->max_pushconstant_size;
    if (!size || options->pod_pushconstant || (fits && !options->pod_ubo))
        return true;

    block = take_binding(p, RESOURCE_UNIFORM_BUFFER, set);
    size = pack_values(p, block, 0);
    if (options->pod_ubo)
        return size <= options->max_ubo_size || report_excess(p, size, "-max-ubo-size", options->max_ubo_size);
    if (size > options->max_ubo_size || !uniform_buffers_take_values(p)) {
        block.resource = RESOURCE_STORAGE_BUFFER;
        pack_values(p, block, 0);
    }
    return true;
}

static struct spirv_place place_alone(struct placer *p, uint32_t position, uint32_t set)
{
    const struct spirv_options *options = p->layout->options;
    const struct argument *argument = &p->kernel->signature.arguments[position];
    struct argument value = as_value(p, position);
    struct spirv_place place = NOWHERE;
    set = argument->descriptor_set == NOT_CHOSEN ? set : argument->descriptor_set;
    if (argument->kind == ARGUMENT_LOCAL) {
        place.resource = RESOURCE_WORKGROUP;
    } else if (!value.size) {
        place = take_binding(p, descriptor_for(options, argument), set);
    } else if (!options->cluster_pod_kernel_args) {
        place = take_binding(p, value.size > options->max_ubo_size ? RESOURCE_STORAGE_BUFFER : RESOURCE_UNIFORM_BUFFER,
                             set);
        place.offset = 0;
        place.size = value.used_size;
    }
    return place;
}

bool lay_out_arguments(const struct layout *layout, const struct kernel *kernel, uint32_t set,
                       struct spirv_kernel *result)
{
    const struct spirv_options *options = layout->options;
    uint32_t count = kernel->signature.argument_count;
    struct placer p = {layout, kernel, arena_array(layout->program->arena, struct spirv_argument, count), {0}};
    for (uint32_t i = 0; i < count; i++)
        p.results[i] = (struct spirv_argument){.place = place_alone(&p, i, set), .length_spec_id = NOT_CHOSEN};
    if (options->cluster_pod_kernel_args && !cluster_values(&p, set))
        return false;
    *result = (struct spirv_kernel){&kernel->signature, p.results, push_descriptions(&p), kernel->local_size, false};
    vector_for_each (next, &p.bindings)
        result->has_descriptors |= next->set == set;
    // The module's own words have no other place, and every device has room for this many.
    enum { LEAST_PUSH_CONSTANT_LIMIT = 128 };
    uint32_t limit = MAX(options->max_pushconstant_size, options->pod_pushconstant ? 0 : LEAST_PUSH_CONSTANT_LIMIT);
    return result->push_constant_size <= limit ||
           report_excess(&p, result->push_constant_size, "-max-pushconstant-size", options->max_pushconstant_size);
}
