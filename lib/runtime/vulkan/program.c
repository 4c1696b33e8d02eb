// Loads modules, with the buffers that belong to them, and saves what the driver has built from them.
#include "runtime/vulkan/context.h"

#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

// A launch that may print gets a printf buffer of its own, and the others need only something to bind.
static bool create_module_buffer(struct call *call, struct vulkan_program *program, const struct item *item,
                                 struct vulkan_buffer *buffer)
{
    if (item->content != CONTENT_CONSTANTS && item->content != CONTENT_VARIABLES &&
        item->content != CONTENT_PRINTF_BUFFER)
        return true;
    size_t size = item->data.size;
    if (!vulkan_allocate(call, vulkan_device_of(program->base.device), HEAP_UPLOADS, size, buffer))
        return false;
    memset(buffer->data + size, 0, align_up(MAX(size, 1), 16) - size);
    if (size)
        memcpy(buffer->data, item->data.data, size);
    if (item == find_module_item(&program->reflection, CONTENT_VARIABLES))
        vector_for_each (relocation, &program->reflection.relocations) {
            uint64_t address = buffer->address + relocation->object_offset;
            memcpy(buffer->data + relocation->pointer_offset, &address, relocation->pointer_size);
        }
    return true;
}

static bool create_module_buffers(struct call *call, struct vulkan_program *program)
{
    const item_vector *items = &program->reflection.module_items;
    program->module_buffers = arena_array(&program->base.arena, struct vulkan_buffer, items->count);
    for (uint32_t i = 0; i < items->count; i++)
        if (!create_module_buffer(call, program, &items->items[i], &program->module_buffers[i]))
            return false;
    return true;
}

static struct device_kernel describe_kernel(const struct vulkan_program *program, const struct reflected_kernel *kernel)
{
    const struct vulkan_device *device = vulkan_device_of(program->base.device);
    const struct reflection *reflection = &program->reflection;
    uint32_t required = kernel->signature.required_subgroup_size;
    uint64_t most_items = (uint64_t)required * device->properties.size_control.maxComputeWorkgroupSubgroups;
    uint64_t local_size = 0;
    vector_for_each (variable, &kernel->local_variables)
        local_size += MIN(variable->element_size * variable->length, UINT32_MAX);
    return (struct device_kernel){
        .signature = kernel->signature,
        .max_group_size = (uint32_t)MIN(device->base.info.max_group_size, most_items ? most_items : UINT32_MAX),
        .subgroup_size = required ? required : device->properties.subgroup.subgroupSize,
        .local_memory_size = (uint32_t)MIN(local_size, UINT32_MAX),
        .takes_non_uniform = can_run_in_regions(reflection) && has_module_item(reflection, CONTENT_LOCAL_SIZE),
        .values_may_be_addresses = reflection->has_addresses && kernel->has_values_in_storage,
    };
}

// A driver checks that a cache is its own, but trusts the rest. So a saved cache starts with a checksum.
static bool create_cache(struct call *call, struct vulkan_program *program, const struct program_source *source)
{
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    uint64_t sum;
    if (source->cache && source->cache_size > sizeof sum) {
        const uint8_t *data = (const uint8_t *)source->cache + sizeof sum;
        size_t size = source->cache_size - sizeof sum;
        memcpy(&sum, source->cache, sizeof sum);
        if (sum == crc32_z(0, data, size)) {
            info.pInitialData = arena_copy(&call->scratch, data, size);
            program->saved_cache_size = info.initialDataSize = size;
        }
    }
    return VULKAN_CREATE(call, vulkan_device_of(program->base.device), PipelineCache, &info, &program->cache);
}

void *vulkan_save_cache(struct device_program *base, size_t *size)
{
    const struct vulkan_device *device = vulkan_device_of(base->device);
    struct vulkan_program *program = (struct vulkan_program *)base;
    uint64_t *saved = NULL;
    size_t length = 0;
    pthread_mutex_lock(&program->lock);
    device->api->vkGetPipelineCacheData(device->logical, program->cache, &length, NULL);
    if (length > sizeof(VkPipelineCacheHeaderVersionOne) && length != program->saved_cache_size)
        saved = malloc(sizeof *saved + length);
    if (saved &&
        device->api->vkGetPipelineCacheData(device->logical, program->cache, &length, saved + 1) == VK_SUCCESS) {
        *saved = crc32_z(0, (const Bytef *)(saved + 1), length);
        *size = sizeof *saved + length;
        program->saved_cache_size = length;
    } else {
        free(saved);
        saved = NULL;
    }
    pthread_mutex_unlock(&program->lock);
    return saved;
}

bool vulkan_load(struct call *call, struct device_program *base, const struct program_source *source)
{
    struct vulkan_program *program = (struct vulkan_program *)base;
    struct reflection *reflection = &program->reflection;
    struct program_source copy = *source;
    pthread_mutex_init(&program->lock, NULL);
    copy.name = base->name;
    copy.data = program->words = arena_copy(&base->arena, source->data, source->size);
    program->word_count = source->size / sizeof(uint32_t);
    if (!read_reflection(&base->arena, &copy, reflection, &call->diagnostics) ||
        !vulkan_check_module(call, program, source->is_trusted) || !vulkan_start(call, vulkan_device_of(base->device)))
        return false;
    if (reflection->has_local_variables)
        find_local_variables(&base->arena, &call->scratch, program->words, program->word_count, reflection);
    program->layouts = arena_array(&base->arena, struct kernel_layout, reflection->kernels.count);
    base->kernels = arena_array(&base->arena, struct device_kernel, reflection->kernels.count);
    vector_for_each (kernel, &reflection->kernels)
        base->kernels[base->kernel_count++] = describe_kernel(program, kernel);
    return create_cache(call, program, source) && create_module_buffers(call, program);
}

void vulkan_unload(struct device_program *base)
{
    const struct vulkan_device *device = vulkan_device_of(base->device);
    struct vulkan_program *program = (struct vulkan_program *)base;
    if (!device->is_started)
        return;
    for (uint32_t i = 0; i < base->kernel_count; i++)
        vulkan_destroy_layout(device, &program->layouts[i]);
    for (size_t i = 0; i < COUNT_OF(program->modules); i++)
        device->api->vkDestroyShaderModule(device->logical, program->modules[i], NULL);
    device->api->vkDestroyPipelineCache(device->logical, program->cache, NULL);
    for (uint32_t i = 0; program->module_buffers && i < program->reflection.module_items.count; i++)
        heap_give(&program->module_buffers[i].piece);
}
