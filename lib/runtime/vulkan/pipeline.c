// A kernel's descriptor sets, push constants and pipelines. Each is made once and kept with the program.
#include "runtime/vulkan/context.h"

#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>

// Every device has this many bytes of push constants. Ranges are rounded to it, to cover a block's trailing padding.
enum { PUSH_GRANULE = 128 };

static const VkDescriptorType descriptor_types[] = {
    [ROUTE_STORAGE_BLOCK] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    [ROUTE_UNIFORM_BLOCK] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    [ROUTE_STORAGE_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    [ROUTE_UNIFORM_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    [ROUTE_SAMPLED_IMAGE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    [ROUTE_STORAGE_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    [ROUTE_UNIFORM_TEXELS] = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    [ROUTE_STORAGE_TEXELS] = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
    [ROUTE_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
};

static int compare_bindings(const void *a, const void *b)
{
    const struct binding *x = a, *y = b;
    uint64_t left = (uint64_t)x->set << 32 | x->number, right = (uint64_t)y->set << 32 | y->number;
    return (left > right) - (left < right);
}

// The parts of one block share a binding, and nothing else may.
static bool merge_bindings(struct call *call, const struct vulkan_program *program, struct kernel_layout *layout)
{
    uint32_t kept = 0;
    if (layout->bindings.count)
        qsort(layout->bindings.items, layout->bindings.count, sizeof(struct binding), compare_bindings);
    vector_for_each (binding, &layout->bindings) {
        struct binding *last = kept ? &layout->bindings.items[kept - 1] : NULL;
        if (!last || compare_bindings(last, binding))
            layout->bindings.items[kept++] = *binding;
        else if (last->type == binding->type && last->block_size && binding->block_size)
            last->block_size = MAX(last->block_size, binding->block_size);
        else
            return report_error_at(&call->diagnostics, (struct location){.file = program->base.name},
                                   "damaged SPIR-V: binding %u of set %u is used twice", last->number, last->set);
    }
    layout->bindings.count = kept;
    vector_for_each (item, &layout->items)
        if (has_descriptor(item)) {
            const struct binding key = {.set = item->set, .number = item->binding};
            const struct binding *found = bsearch(&key, layout->bindings.items, kept, sizeof key, compare_bindings);
            item->slot = (uint32_t)(found - layout->bindings.items);
        }
    return true;
}

static bool collect_items(struct call *call, struct vulkan_program *program, uint32_t kernel,
                          struct kernel_layout *layout)
{
    struct arena *arena = &program->base.arena;
    vector_for_each (item, &program->reflection.module_items)
        vector_push(arena, &layout->items, *item);
    vector_for_each (item, &program->reflection.kernels.items[kernel].items)
        vector_push(arena, &layout->items, *item);
    vector_for_each (item, &layout->items) {
        if (item->route == ROUTE_PUSH_CONSTANT)
            layout->push_size = MAX(layout->push_size, item->offset + item->size);
        else if (has_descriptor(item))
            vector_push(
                arena, &layout->bindings,
                (struct binding){item->set, item->binding, descriptor_types[item->route], item->offset + item->size});
    }
    return merge_bindings(call, program, layout);
}

static bool check_limit(struct call *call, const struct device_program *program, uint32_t kernel, const char *what,
                        uint64_t needed, uint64_t most)
{
    return needed <= most || call_fail(call, DEVICE_OVER_LIMIT, "%s needs %ju %s, and %s allows %ju",
                                       program->kernels[kernel].signature.name, (uintmax_t)needed, what,
                                       program->device->info.name, (uintmax_t)most);
}

static bool check_limits(struct call *call, const struct device_program *program, uint32_t kernel,
                         const struct kernel_layout *layout)
{
    const VkPhysicalDeviceLimits *limits = vulkan_device_of(program->device)->limits;
    uint64_t counts[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER + 1] = {0};
    vector_for_each (binding, &layout->bindings)
        counts[binding->type]++;
    const struct {
        const char *what;
        uint64_t needed, most;
    } needs[] = {
        {"bytes of push constants", layout->push_size, limits->maxPushConstantsSize},
        {"descriptor sets", layout->bindings.count ? (uint64_t)vector_last(&layout->bindings).set + 1 : 0,
         limits->maxBoundDescriptorSets},
        {"storage buffers", counts[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER], limits->maxPerStageDescriptorStorageBuffers},
        {"uniform buffers", counts[VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER], limits->maxPerStageDescriptorUniformBuffers},
        {"samplers", counts[VK_DESCRIPTOR_TYPE_SAMPLER], limits->maxPerStageDescriptorSamplers},
        {"read-only images", counts[VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] + counts[VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER],
         limits->maxPerStageDescriptorSampledImages},
        {"writable images", counts[VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] + counts[VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER],
         limits->maxPerStageDescriptorStorageImages},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (!check_limit(call, program, kernel, needs[i].what, needs[i].needed, needs[i].most))
            return false;
    return true;
}

// Sets that the kernel skips get empty layouts.
static bool create_set_layouts(struct call *call, struct vulkan_program *program, struct kernel_layout *layout)
{
    const struct vulkan_device *device = vulkan_device_of(program->base.device);
    VkDescriptorSetLayoutBinding *all =
        arena_array(&call->scratch, VkDescriptorSetLayoutBinding, layout->bindings.count);
    for (uint32_t next = 0; next < layout->bindings.count;) {
        VkDescriptorSetLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .pBindings = all + next};
        for (; next < layout->bindings.count && layout->bindings.items[next].set == layout->sets.count; next++) {
            const struct binding *binding = &layout->bindings.items[next];
            all[next] =
                (VkDescriptorSetLayoutBinding){binding->number, binding->type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
            info.bindingCount++;
        }
        vector_push(&program->base.arena, &layout->sets, VK_NULL_HANDLE);
        if (!VULKAN_CREATE(call, device, DescriptorSetLayout, &info, &vector_last(&layout->sets)))
            return false;
    }
    return true;
}

// What is left of an attempt that failed is reused, so that trying again and again takes no more memory.
void vulkan_destroy_layout(const struct vulkan_device *device, struct kernel_layout *layout)
{
    vector_for_each (pipeline, &layout->pipelines)
        device->api->vkDestroyPipeline(device->logical, pipeline->handle, NULL);
    device->api->vkDestroyPipelineLayout(device->logical, layout->handle, NULL);
    vector_for_each (set, &layout->sets)
        device->api->vkDestroyDescriptorSetLayout(device->logical, *set, NULL);
    layout->items.count = layout->bindings.count = layout->sets.count = layout->push_size = 0;
}

bool vulkan_lay_out_kernel(struct call *call, struct vulkan_program *program, uint32_t kernel)
{
    const struct vulkan_device *device = vulkan_device_of(program->base.device);
    struct kernel_layout *layout = &program->layouts[kernel];
    if (layout->handle)
        return true;
    vulkan_destroy_layout(device, layout);
    if (!collect_items(call, program, kernel, layout) || !check_limits(call, &program->base, kernel, layout) ||
        !create_set_layouts(call, program, layout))
        return false;
    layout->push_size = MIN((uint32_t)align_up(layout->push_size, PUSH_GRANULE), device->limits->maxPushConstantsSize);
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, layout->push_size};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = layout->sets.count,
                                       .pSetLayouts = layout->sets.items,
                                       .pushConstantRangeCount = layout->push_size > 0,
                                       .pPushConstantRanges = &range};
    return VULKAN_CREATE(call, device, PipelineLayout, &info, &layout->handle);
}

// A list of these is both a pipeline's key and its specialisation data.
struct constant {
    uint32_t id, size;
    uint64_t value;
};

typedef VECTOR(struct constant) constant_vector;

static const struct constant *find_constant(const constant_vector *constants, uint32_t id)
{
    vector_for_each (constant, constants)
        if (constant->id == id)
            return constant;
    return NULL;
}

static bool specialise_for_user(struct call *call, const struct vulkan_program *program,
                                const struct specialisation *wanted, constant_vector *constants)
{
    call->status = DEVICE_BAD_ARGUMENT;
    if (find_constant(constants, wanted->id))
        return report_error(&call->diagnostics, "specialisation constant %u is already set by the launch", wanted->id);
    vector_for_each (declared, &program->reflection.spec_constants) {
        struct constant constant = {declared->id, declared->type->size, 0};
        if (declared->id != wanted->id)
            continue;
        if (!parse_scalar(declared->type, wanted->value, (uint8_t *)&constant.value))
            return report_error(&call->diagnostics, "specialisation constant %u is a %u-bit %s, which '%s' is not",
                                wanted->id, constant.size * 8,
                                declared->type->kind == SCALAR_FLOAT ? "float" : "integer", wanted->value);
        vector_push(&call->scratch, constants, constant);
        return true;
    }
    return report_error_at(&call->diagnostics, (struct location){.file = program->base.name},
                           "the module has no specialisation constant %u", wanted->id);
}

static bool specialise(struct call *call, const struct checked_launch *launch, const struct group_box *box,
                       constant_vector *constants)
{
    const struct vulkan_program *program = (struct vulkan_program *)launch->program;
    const struct launch *request = &launch->launch;
    vector_for_each (item, &program->layouts[request->kernel].items)
        for (uint32_t axis = 0; item->route == ROUTE_SPEC_CONSTANT && axis < item->number_count; axis++) {
            uint32_t number;
            if (!vulkan_launch_number(launch, box, item->content, axis, &number))
                number = (uint32_t)MIN((request->arguments[item->argument].size - 1) / item->size + 1, UINT32_MAX);
            vector_push(&call->scratch, constants, (struct constant){item->numbers[axis], sizeof number, number});
        }
    for (uint32_t i = 0; i < request->specialisation_count; i++)
        if (!specialise_for_user(call, program, &request->specialisations[i], constants))
            return false;
    return true;
}

static bool check_local_memory(struct call *call, const struct checked_launch *launch, const constant_vector *constants)
{
    const struct vulkan_program *program = (struct vulkan_program *)launch->program;
    const struct launch *request = &launch->launch;
    uint64_t size = 0;
    for (uint32_t i = 0; i < request->argument_count; i++)
        size += request->arguments[i].kind == ARGUMENT_LOCAL ? MIN(request->arguments[i].size, UINT32_MAX) : 0;
    vector_for_each (variable, &program->reflection.kernels.items[request->kernel].local_variables) {
        const struct constant *length = find_constant(constants, variable->spec_id);
        size += MIN(variable->element_size * (length ? (uint32_t)length->value : variable->length), UINT32_MAX);
    }
    return check_limit(call, launch->program, request->kernel, "bytes of local memory", size,
                       launch->program->device->info.local_memory_size);
}

// Sets `is_asked` unless the device has no other size.
static bool check_subgroup_size(struct call *call, const struct checked_launch *launch, bool *is_asked)
{
    const struct vulkan_device *device = vulkan_device_of(launch->program->device);
    const VkPhysicalDeviceSubgroupSizeControlProperties *control = &device->properties.size_control;
    uint32_t size = launch->kernel->signature.required_subgroup_size, usual = device->properties.subgroup.subgroupSize;
    bool can_choose = device->features.size_control.subgroupSizeControl &&
                      control->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
    uint32_t least = can_choose ? control->minSubgroupSize : usual,
             most = can_choose ? control->maxSubgroupSize : usual;
    *is_asked = size && least != most;
    if (!size || (is_power_of_two(size) && size >= least && size <= most))
        return true;
    return call_fail(call, DEVICE_OVER_LIMIT, "%s requires a subgroup size of %u, and %s has %s%u",
                     launch->kernel->signature.name, size, device->base.info.name,
                     least == most ? "only " : arena_printf(&call->scratch, "%u to ", least), most);
}

// Modules are made when they are first needed, since most programs never need the second.
static bool get_module(struct call *call, struct vulkan_program *program, bool is_for_overlap, VkShaderModule *module)
{
    VkShaderModule *kept = &program->modules[is_for_overlap];
    struct bytes code = {.data = (uint8_t *)program->words, .size = program->word_count * sizeof(uint32_t)};
    if (!*kept && is_for_overlap)
        code = allow_overlapping_buffers(&call->scratch, program->words, program->word_count);
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = code.size,
                                     .pCode = (const uint32_t *)code.data};
    bool is_made = *kept || VULKAN_CREATE(call, vulkan_device_of(program->base.device), ShaderModule, &info, kept);
    *module = *kept;
    return is_made;
}

static bool create_pipeline(struct call *call, const struct checked_launch *launch, const constant_vector *constants,
                            struct pipeline *pipeline)
{
    struct vulkan_program *program = (struct vulkan_program *)launch->program;
    const struct vulkan_device *device = vulkan_device_of(program->base.device);
    VkSpecializationMapEntry *entries = arena_array(&call->scratch, VkSpecializationMapEntry, constants->count);
    for (uint32_t i = 0; i < constants->count; i++)
        entries[i] = (VkSpecializationMapEntry){constants->items[i].id,
                                                i * sizeof(struct constant) + offsetof(struct constant, value),
                                                constants->items[i].size};
    VkSpecializationInfo specialisation = {constants->count, entries, pipeline->key_size, constants->items};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, NULL,
        launch->kernel->signature.required_subgroup_size};
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                  .pName = launch->kernel->signature.name,
                                                  .pSpecializationInfo = &specialisation},
                                        .layout = program->layouts[launch->launch.kernel].handle};
    bool asks_subgroup_size;
    if (!check_local_memory(call, launch, constants) || !check_subgroup_size(call, launch, &asks_subgroup_size) ||
        !get_module(call, program, pipeline->is_for_overlap, &info.stage.module))
        return false;
    info.stage.pNext = asks_subgroup_size ? &subgroup : NULL;
    return vulkan_succeeded(
        call, device->api->vkCreateComputePipelines(device->logical, program->cache, 1, &info, NULL, &pipeline->handle),
        "create a Pipeline");
}

bool vulkan_get_pipeline(struct call *call, const struct checked_launch *launch, const struct group_box *box,
                         bool is_for_overlap, VkPipeline *handle)
{
    struct vulkan_program *program = (struct vulkan_program *)launch->program;
    struct kernel_layout *layout = &program->layouts[launch->launch.kernel];
    constant_vector constants = {0};
    if (!specialise(call, launch, box, &constants))
        return false;
    struct pipeline wanted = {.key_size = constants.count * sizeof *constants.items, .is_for_overlap = is_for_overlap};
    for (uint32_t i = layout->pipelines.count; i--;) {
        const struct pipeline *pipeline = &layout->pipelines.items[i];
        *handle = pipeline->handle;
        if (pipeline->is_for_overlap == is_for_overlap && pipeline->key_size == wanted.key_size &&
            (!wanted.key_size || !memcmp(pipeline->key, constants.items, wanted.key_size)))
            return true;
    }
    vector_reserve(&program->base.arena, &layout->pipelines, layout->pipelines.count + 1);
    if (!create_pipeline(call, launch, &constants, &wanted))
        return false;
    wanted.key = arena_copy(&program->base.arena, constants.items, wanted.key_size);
    vector_push(&program->base.arena, &layout->pipelines, wanted);
    *handle = wanted.handle;
    return true;
}
