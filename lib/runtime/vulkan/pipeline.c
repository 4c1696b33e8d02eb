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

const struct binding *find_binding(const struct kernel_layout *layout, const struct item *item)
{
    struct binding key = {.set = item->set, .number = item->binding};
    return bsearch(&key, layout->bindings.items, layout->bindings.count, sizeof key, compare_bindings);
}

// The parts of one block share a binding, and nothing else may.
static bool merge_bindings(struct vulkan_program *program, struct kernel_layout *layout)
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
            return report_error_at(program->scope.diagnostics, (struct location){.file = program->name},
                                   "damaged SPIR-V: binding %u of set %u is used twice", last->number, last->set);
    }
    layout->bindings.count = kept;
    return true;
}

static bool collect_items(struct vulkan_program *program, uint32_t kernel, struct kernel_layout *layout)
{
    struct arena *arena = program->scope.arena;
    vector_for_each (item, &program->reflection.module_items)
        vector_push(arena, &layout->items, *item);
    vector_for_each (item, &program->reflection.kernel_items.items[kernel])
        vector_push(arena, &layout->items, *item);
    vector_for_each (item, &layout->items) {
        if (item->route == ROUTE_PUSH_CONSTANT)
            layout->push_size = MAX(layout->push_size, item->offset + item->size);
        else if (has_descriptor(item))
            vector_push(
                arena, &layout->bindings,
                (struct binding){item->set, item->binding, descriptor_types[item->route], item->offset + item->size});
    }
    return merge_bindings(program, layout);
}

static bool check_limits(struct vulkan_program *program, uint32_t kernel, const struct kernel_layout *layout)
{
    const VkPhysicalDeviceLimits *limits = &program->scope.device->properties.limits;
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
        if (!check_limit(program, kernel, needs[i].what, needs[i].needed, needs[i].most))
            return false;
    return true;
}

bool check_limit(const struct vulkan_program *program, uint32_t kernel, const char *what, uint64_t needed,
                 uint64_t most)
{
    return needed <= most || report_error(program->scope.diagnostics, "%s needs %ju %s, and %s allows %ju",
                                          program->base.kernels[kernel].name, (uintmax_t)needed, what,
                                          program->scope.device->base.name, (uintmax_t)most);
}

// Sets that the kernel skips get empty layouts.
static bool create_set_layouts(struct scope *scope, struct kernel_layout *layout)
{
    VkDescriptorSetLayoutBinding *all = arena_array(scope->arena, VkDescriptorSetLayoutBinding, layout->bindings.count);
    for (uint32_t next = 0; next < layout->bindings.count;) {
        VkDescriptorSetLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .pBindings = all + next};
        for (; next < layout->bindings.count && layout->bindings.items[next].set == layout->sets.count; next++) {
            const struct binding *binding = &layout->bindings.items[next];
            all[next] =
                (VkDescriptorSetLayoutBinding){binding->number, binding->type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
            info.bindingCount++;
        }
        VkDescriptorSetLayout set;
        if (!ADOPT(scope, DESCRIPTOR_SET_LAYOUT, vkCreateDescriptorSetLayout, &info, &set))
            return false;
        vector_push(scope->arena, &layout->sets, set);
    }
    return true;
}

struct kernel_layout *get_layout(struct vulkan_program *program, uint32_t kernel)
{
    struct scope *scope = &program->scope;
    struct kernel_layout *layout = &program->layouts[kernel];
    if (layout->handle)
        return layout;
    *layout = (struct kernel_layout){0};
    if (!collect_items(program, kernel, layout) || !check_limits(program, kernel, layout) ||
        !create_set_layouts(scope, layout))
        return NULL;
    layout->push_size =
        MIN((uint32_t)align_up(layout->push_size, PUSH_GRANULE), scope->device->properties.limits.maxPushConstantsSize);
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, layout->push_size};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = layout->sets.count,
                                       .pSetLayouts = layout->sets.items,
                                       .pushConstantRangeCount = layout->push_size > 0,
                                       .pPushConstantRanges = &range};
    return ADOPT(scope, PIPELINE_LAYOUT, vkCreatePipelineLayout, &info, &layout->handle) ? layout : NULL;
}

static bool is_same_specialisation(const VkSpecializationInfo *a, const VkSpecializationInfo *b)
{
    if (a->mapEntryCount != b->mapEntryCount || a->dataSize != b->dataSize)
        return false;
    for (uint32_t i = 0; i < a->mapEntryCount; i++)
        if (a->pMapEntries[i].constantID != b->pMapEntries[i].constantID)
            return false;
    return !a->dataSize || !memcmp(a->pData, b->pData, a->dataSize);
}

VkPipeline get_pipeline(struct vulkan_program *program, uint32_t kernel, const VkSpecializationInfo *specialisation)
{
    struct scope *scope = &program->scope;
    struct kernel_layout *layout = &program->layouts[kernel];
    vector_for_each (pipeline, &layout->pipelines)
        if (is_same_specialisation(&pipeline->specialisation, specialisation))
            return pipeline->handle;

    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                  .module = program->module,
                                                  .pName = program->base.kernels[kernel].name,
                                                  .pSpecializationInfo = specialisation},
                                        .layout = layout->handle};
    struct pipeline made = {.specialisation = *specialisation};
    VkResult result =
        scope->api->vkCreateComputePipelines(scope->logical, VK_NULL_HANDLE, 1, &info, NULL, &made.handle);
    if (!adopt(scope, result, VK_OBJECT_TYPE_PIPELINE, (const void *)&made.handle))
        return VK_NULL_HANDLE;
    made.specialisation.pMapEntries = arena_copy(scope->arena, specialisation->pMapEntries,
                                                 specialisation->mapEntryCount * sizeof(VkSpecializationMapEntry));
    made.specialisation.pData = arena_copy(scope->arena, specialisation->pData, specialisation->dataSize);
    vector_push(scope->arena, &layout->pipelines, made);
    return made.handle;
}
