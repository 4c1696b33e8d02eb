// Memory. Buffers and images are cut from large blocks, and each block of buffers is one VkBuffer, so making a buffer
// usually calls the driver not at all. Whatever the host sees is mapped for good, and coherent.
#include "runtime/vulkan/context.h"

#include "support/numbers.h"

#define VISIBLE (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)
#define LOCAL VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
#define CACHED VK_MEMORY_PROPERTY_HOST_CACHED_BIT

struct vulkan_block {
    struct heap_block base;
    VkDeviceMemory memory;
    struct vulkan_buffer whole;
};

// A discrete GPU may let the host map its memory too, but the host would read it a hundred times too slowly.
bool vulkan_shares_memory(const struct vulkan_device *device)
{
    VkPhysicalDeviceType type = device->properties.core.properties.deviceType;
    return !device->base.settings.keeps_memory_apart &&
           (type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU || type == VK_PHYSICAL_DEVICE_TYPE_CPU);
}

static bool allocate_memory(struct call *call, struct vulkan_block *block, VkMemoryRequirements needs,
                            VkMemoryPropertyFlags needed)
{
    const struct vulkan_device *device = block->base.heap->owner;
    bool is_staging = block->base.heap == &device->heaps[HEAP_STAGING];
    const VkMemoryPropertyFlags wishes[] = {is_staging ? CACHED : LOCAL | (needed ? CACHED : 0),
                                            is_staging ? CACHED : LOCAL, needed ? CACHED : 0, 0};
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (size_t choice = 0; choice < COUNT_OF(wishes); choice++)
        for (uint32_t i = 0; i < device->memory.memoryTypeCount && result != VK_SUCCESS; i++) {
            const VkMemoryType *type = &device->memory.memoryTypes[i];
            VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                         device->get_address && block->whole.handle ? &flags : NULL, needs.size, i};
            if (!(needs.memoryTypeBits >> i & 1) || (needed | wishes[choice]) & ~type->propertyFlags ||
                needs.size > device->memory.memoryHeaps[type->heapIndex].size)
                continue;
            result = device->api->vkAllocateMemory(device->logical, &info, NULL, &block->memory);
            needs.memoryTypeBits &= ~(1u << i);
        }
    if (result != VK_SUCCESS)
        block->memory = VK_NULL_HANDLE;
    return vulkan_succeeded(call, result, "allocate memory");
}

static bool create_buffer_block(struct call *call, struct heap_block *base)
{
    const struct vulkan_device *device = base->heap->owner;
    const struct vulkan_functions *api = device->api;
    struct vulkan_block *block = (struct vulkan_block *)base;
    bool is_mapped = device->base.info.shares_memory || base->heap != &device->heaps[HEAP_BUFFERS];
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = base->size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 (device->get_address ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0),
    };
    VkMemoryRequirements needs;
    void *mapping = NULL;
    if (!VULKAN_CREATE(call, device, Buffer, &info, &block->whole.handle))
        return false;
    api->vkGetBufferMemoryRequirements(device->logical, block->whole.handle, &needs);
    if (!allocate_memory(call, block, needs, is_mapped ? VISIBLE : 0) ||
        !vulkan_succeeded(call, api->vkBindBufferMemory(device->logical, block->whole.handle, block->memory, 0),
                          "bind memory") ||
        (is_mapped &&
         !vulkan_succeeded(call, api->vkMapMemory(device->logical, block->memory, 0, VK_WHOLE_SIZE, 0, &mapping),
                           "map memory")))
        return false;
    VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, block->whole.handle};
    block->whole.data = mapping;
    block->whole.address = device->get_address ? device->get_address(device->logical, &address) : 0;
    return true;
}

static bool create_image_block(struct call *call, struct heap_block *block)
{
    const struct vulkan_device *device = block->heap->owner;
    return allocate_memory(call, (struct vulkan_block *)block,
                           (VkMemoryRequirements){.size = block->size, .memoryTypeBits = device->image_memory_types},
                           0);
}

static void destroy_block(struct heap_block *base)
{
    const struct vulkan_device *device = base->heap->owner;
    const struct vulkan_block *block = (struct vulkan_block *)base;
    device->api->vkDestroyBuffer(device->logical, block->whole.handle, NULL);
    device->api->vkFreeMemory(device->logical, block->memory, NULL);
}

void vulkan_create_heaps(struct vulkan_device *device)
{
    for (enum vulkan_heap heap = 0; heap < HEAP_COUNT; heap++)
        heap_create(&device->heaps[heap], device, sizeof(struct vulkan_block),
                    heap == HEAP_IMAGES ? create_image_block : create_buffer_block, destroy_block);
}

static struct vulkan_buffer part_of(struct vulkan_buffer whole, uint64_t offset, uint64_t size)
{
    return (struct vulkan_buffer){
        whole.handle, whole.offset + offset, size, whole.data ? whole.data + offset : NULL, whole.address + offset,
        {0}};
}

struct vulkan_buffer vulkan_part_of(const struct device_memory *memory, uint64_t offset, uint64_t size)
{
    return part_of(((const struct vulkan_memory *)memory)->buffer, offset, size);
}

static bool check_size(struct call *call, const struct vulkan_device *device, uint64_t size)
{
    return size <= device->properties.maintenance3.maxMemoryAllocationSize ||
           vulkan_succeeded(call, VK_ERROR_OUT_OF_DEVICE_MEMORY, "allocate memory");
}

bool vulkan_allocate(struct call *call, struct vulkan_device *device, enum vulkan_heap heap, uint64_t size,
                     struct vulkan_buffer *buffer)
{
    uint32_t alignment = device->base.info.buffer_alignment;
    struct heap_piece piece;
    if (!check_size(call, device, size) ||
        !heap_take(call, &device->heaps[device->base.info.shares_memory ? HEAP_BUFFERS : heap],
                   align_up(MAX(size, 1), alignment), alignment, &piece))
        return false;
    *buffer = part_of(((struct vulkan_block *)piece.block)->whole, piece.range.start, size);
    buffer->piece = piece;
    return true;
}

// Vulkan promises that all colour images with the same tiling take the same types of memory.
bool vulkan_bind_image(struct call *call, struct vulkan_device *device, struct vulkan_image *image)
{
    VkMemoryRequirements needs;
    device->api->vkGetImageMemoryRequirements(device->logical, image->handle, &needs);
    device->image_memory_types = needs.memoryTypeBits;
    call->status = DEVICE_OUT_OF_MEMORY;
    return check_size(call, device, needs.size) &&
           heap_take(call, &device->heaps[HEAP_IMAGES], needs.size, needs.alignment, &image->piece) &&
           vulkan_succeeded(call,
                            device->api->vkBindImageMemory(device->logical, image->handle,
                                                           ((struct vulkan_block *)image->piece.block)->memory,
                                                           image->piece.range.start),
                            "bind memory");
}

bool vulkan_create_memory(struct call *call, struct device_memory *memory)
{
    struct vulkan_device *device = vulkan_device_of(memory->device);
    struct vulkan_buffer *buffer = &((struct vulkan_memory *)memory)->buffer;
    if (!vulkan_start(call, device) || !vulkan_allocate(call, device, HEAP_BUFFERS, memory->size, buffer))
        return false;
    memory->data = buffer->data;
    return true;
}

void vulkan_destroy_memory(struct device_memory *memory)
{
    heap_give(&((struct vulkan_memory *)memory)->buffer.piece);
}
