// Object lifetimes, memory and buffers. Every buffer is mapped and coherent, so the host fills it directly.
#include "runtime/vulkan/context.h"

#include "support/numbers.h"

#include <string.h>

bool succeeded(struct diagnostics *diagnostics, VkResult result, const char *action)
{
    switch (result) {
    case VK_SUCCESS:
    case VK_INCOMPLETE: return true;
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return report_error(diagnostics, "Vulkan cannot %s: out of memory", action);
    case VK_ERROR_DEVICE_LOST:
        return report_error(diagnostics, "Vulkan cannot %s: the device was lost, as after a fault or time-out", action);
    case VK_ERROR_INCOMPATIBLE_DRIVER: return report_error(diagnostics, "no Vulkan driver is installed");
    default: return report_error(diagnostics, "Vulkan cannot %s: VkResult %d", action, result);
    }
}

// clang-format off
#define OBJECT_KINDS(KIND)                                                                                             \
    KIND(DEVICE_MEMORY, VkDeviceMemory, vkFreeMemory)                                                                  \
    KIND(BUFFER, VkBuffer, vkDestroyBuffer)                                                                            \
    KIND(BUFFER_VIEW, VkBufferView, vkDestroyBufferView)                                                               \
    KIND(IMAGE, VkImage, vkDestroyImage)                                                                               \
    KIND(IMAGE_VIEW, VkImageView, vkDestroyImageView)                                                                  \
    KIND(SAMPLER, VkSampler, vkDestroySampler)                                                                         \
    KIND(SHADER_MODULE, VkShaderModule, vkDestroyShaderModule)                                                         \
    KIND(DESCRIPTOR_SET_LAYOUT, VkDescriptorSetLayout, vkDestroyDescriptorSetLayout)                                   \
    KIND(PIPELINE_LAYOUT, VkPipelineLayout, vkDestroyPipelineLayout)                                                   \
    KIND(PIPELINE, VkPipeline, vkDestroyPipeline)                                                                      \
    KIND(DESCRIPTOR_POOL, VkDescriptorPool, vkDestroyDescriptorPool)                                                   \
    KIND(QUERY_POOL, VkQueryPool, vkDestroyQueryPool)                                                                  \
    KIND(COMMAND_POOL, VkCommandPool, vkDestroyCommandPool)
// clang-format on

bool adopt(struct scope *scope, VkResult result, VkObjectType type, const void *handle)
{
#define NAME(kind, handle_type, destroy) [VK_OBJECT_TYPE_##kind] = "create a " #handle_type,
    static const char *const actions[] = {OBJECT_KINDS(NAME)};
#undef NAME
    if (!succeeded(scope->diagnostics, result, actions[type]))
        return false;
    struct owned_object object = {.type = type};
    memcpy(&object.handle, handle, sizeof object.handle);
    vector_push(scope->arena, &scope->objects, object);
    return true;
}

void destroy_objects(struct scope *scope)
{
    while (scope->objects.count) {
        struct owned_object object = vector_pop(&scope->objects);
        switch (object.type) {
#define DESTROY(kind, handle_type, destroy)                                                                            \
    case VK_OBJECT_TYPE_##kind: scope->api->destroy(scope->logical, (handle_type)object.handle, NULL); break;
            OBJECT_KINDS(DESTROY) // NOLINT(performance-no-int-to-ptr): handles are 64-bit numbers
#undef DESTROY
        default: break;
        }
    }
}

bool allocate_memory(struct scope *scope, VkMemoryRequirements needs, VkMemoryPropertyFlags needed,
                     VkMemoryPropertyFlags preferred, VkDeviceMemory *memory)
{
    const VkPhysicalDeviceMemoryProperties *properties = &scope->device->memory;
    const VkMemoryPropertyFlags preferences[] = {needed | preferred, needed};
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = scope->get_address ? VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT : 0};
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (size_t choice = 0; choice < COUNT_OF(preferences); choice++)
        for (uint32_t i = 0; i < properties->memoryTypeCount && result != VK_SUCCESS; i++) {
            const VkMemoryType *type = &properties->memoryTypes[i];
            VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, i};
            if (needs.memoryTypeBits >> i & 1 && (type->propertyFlags & preferences[choice]) == preferences[choice] &&
                needs.size <= properties->memoryHeaps[type->heapIndex].size)
                result = scope->api->vkAllocateMemory(scope->logical, &info, NULL, memory);
        }
    return adopt(scope, result, VK_OBJECT_TYPE_DEVICE_MEMORY, (const void *)memory);
}

static bool create_buffer_in(struct scope *scope, VkMemoryPropertyFlags preferred, const void *data, size_t size,
                             struct mapped_buffer *buffer)
{
    const struct vulkan_functions *api = scope->api;
    // A uniform buffer is read in units of 16 bytes.
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = align_up(MAX(size, 1), 16),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 (scope->get_address ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0),
    };
    VkMemoryRequirements needs;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    void *mapping;
    if (!ADOPT(scope, BUFFER, vkCreateBuffer, &info, &buffer->handle))
        return false;
    api->vkGetBufferMemoryRequirements(scope->logical, buffer->handle, &needs);
    if (!allocate_memory(scope, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                         preferred, &memory) ||
        !succeeded(scope->diagnostics, api->vkBindBufferMemory(scope->logical, buffer->handle, memory, 0),
                   "bind memory") ||
        !succeeded(scope->diagnostics, api->vkMapMemory(scope->logical, memory, 0, VK_WHOLE_SIZE, 0, &mapping),
                   "map memory"))
        return false;

    buffer->data = mapping;
    buffer->size = size;
    size_t given = data ? size : 0;
    if (data)
        memcpy(buffer->data, data, given);
    memset(buffer->data + given, 0, info.size - given);
    VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer->handle};
    buffer->address = scope->get_address ? scope->get_address(scope->logical, &address) : 0;
    return true;
}

bool create_buffer(struct scope *scope, const void *data, size_t size, struct mapped_buffer *buffer)
{
    return create_buffer_in(scope, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, data, size, buffer);
}

bool create_buffer_for_host(struct scope *scope, size_t size, struct mapped_buffer *buffer)
{
    return create_buffer_in(scope, VK_MEMORY_PROPERTY_HOST_CACHED_BIT, NULL, size, buffer);
}
