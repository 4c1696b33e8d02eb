// Checks a launch's arguments against the device, and fills the kernel's descriptor sets with them.
#include "runtime/vulkan/context.h"

#include "support/numbers.h"

#include <string.h>

static bool is_uniform(const struct item *item)
{
    return item->route == ROUTE_UNIFORM_BUFFER || item->route == ROUTE_UNIFORM_BLOCK;
}

// These return null, or what is wrong. The reflection names an image's type only under -cl-kernel-arg-info, so the
// code's declarations are asked too.
static const char *check_image(struct arena *arena, const struct item *item, const struct vulkan_image *image)
{
    enum image_shape shape = image->base.description.shape;
    bool takes_buffer = item->route == ROUTE_UNIFORM_TEXELS || item->route == ROUTE_STORAGE_TEXELS;
    if (takes_buffer != (shape == IMAGE_1D_BUFFER) || (item->image_shapes && !(item->image_shapes >> shape & 1)))
        return arena_printf(arena, "does not take an %s", image_type_name(shape));
    bool is_storage = item->route == ROUTE_STORAGE_IMAGE || item->route == ROUTE_STORAGE_TEXELS;
    enum image_access access = !is_storage ? IMAGE_READ_ONLY : item->is_read ? IMAGE_READ_WRITE : IMAGE_WRITE_ONLY;
    VkFormatFeatureFlags2 missing = vulkan_image_uses(shape, access) & ~image->uses;
    if (!missing)
        return NULL;
    return arena_printf(arena, "was given an image of a format that %s cannot %s", image->base.device->info.name,
                        access == IMAGE_READ_ONLY ? "read"
                        : missing == VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT
                            ? "both read and write, for want of shaderStorageImageReadWithoutFormat"
                            : "write");
}

static const char *check_range(struct arena *arena, const struct vulkan_device *device, const struct item *item,
                               uint64_t size)
{
    uint32_t most = is_uniform(item) ? device->limits->maxUniformBufferRange : device->limits->maxStorageBufferRange;
    if (align_up(size, is_uniform(item) ? 16 : 4) <= most)
        return NULL;
    return arena_printf(arena, "has %ju bytes, and %s allows %u", (uintmax_t)size, device->base.info.name, most);
}

static const char *check_item(struct arena *arena, const struct checked_launch *launch, const struct item *item)
{
    const struct vulkan_device *device = vulkan_device_of(launch->program->device);
    if (!has_descriptor(item) || item->route == ROUTE_SAMPLER)
        return NULL;
    if (item->content != CONTENT_ARGUMENT || item->route <= ROUTE_UNIFORM_BLOCK)
        return check_range(arena, device, item, MAX(item->data.size, item->offset + item->size));
    const struct launch_argument *argument = &launch->launch.arguments[item->argument];
    if (argument->image)
        return check_image(arena, item, (struct vulkan_image *)argument->image);
    if (argument->memory)
        return check_range(arena, device, item, argument->size);
    return device->features.robustness.nullDescriptor
               ? NULL
               : arena_printf(arena, "is null, but %s has no null descriptors", device->base.info.name);
}

bool vulkan_check_arguments(struct call *call, const struct checked_launch *launch, const struct kernel_layout *layout)
{
    vector_for_each (item, &layout->items) {
        const char *fault = check_item(&call->scratch, launch, item);
        if (fault)
            return call_fail(call, DEVICE_BAD_ARGUMENT, "%s %s",
                             item->content == CONTENT_ARGUMENT
                                 ? describe_parameter(&call->scratch, &launch->kernel->signature, item->argument)
                                 : "a buffer of the module",
                             fault);
    }
    return true;
}

// Of an item that stands for a buffer.
static struct vulkan_buffer buffer_of(const struct vulkan_launch *launch, const struct item *item)
{
    if (item->content == CONTENT_PRINTF_BUFFER && launch->queue->batch.result.handle)
        return launch->queue->batch.result;
    if (item->content != CONTENT_ARGUMENT)
        return launch->program->module_buffers[item - launch->layout->items.items];
    const struct launch_argument *argument = &launch->request->arguments[item->argument];
    return argument->memory ? vulkan_part_of(argument->memory, argument->offset, argument->size)
                            : (struct vulkan_buffer){0};
}

void vulkan_write_item(const struct vulkan_launch *launch, const struct item *item, uint8_t *block)
{
    const struct launch_argument *argument = &launch->request->arguments[item->argument];
    uint64_t number;
    if (item->content == CONTENT_ARGUMENT && argument->kind == ARGUMENT_VALUE) {
        memcpy(block + item->offset, argument->value, item->size);
        return;
    }
    switch (item->content) {
    case CONTENT_ARGUMENT:
    case CONTENT_CONSTANTS:
    case CONTENT_VARIABLES:
    case CONTENT_PRINTF_BUFFER: number = buffer_of(launch, item).address; break;
    case CONTENT_CHANNEL_ORDER: number = argument->image->description.format.order; break;
    case CONTENT_CHANNEL_TYPE: number = argument->image->description.format.type; break;
    case CONTENT_SAMPLER_MASK: number = argument->sampler; break;
    default: return;
    }
    memcpy(block + item->offset, &number, MIN(item->size, sizeof number));
}

// A kernel that asks for a sampler's mask scales the coordinates itself, and expects a normalized sampler.
static uint32_t sampler_mask_of(const struct vulkan_launch *launch, const struct item *item)
{
    if (item->content == CONTENT_LITERAL_SAMPLER)
        return item->numbers[0];
    uint32_t mask = launch->request->arguments[item->argument].sampler;
    vector_for_each (other, &launch->layout->items)
        if (other->content == CONTENT_SAMPLER_MASK && other->argument == item->argument)
            mask |= SAMPLER_NORMALIZED;
    return mask;
}

// Code for a device without small types in buffers reaches the last bytes through their whole word.
static VkDescriptorBufferInfo describe_buffer(const struct item *item, struct vulkan_buffer buffer)
{
    return (VkDescriptorBufferInfo){buffer.handle, buffer.offset,
                                    buffer.handle ? align_up(MAX(buffer.size, 1), is_uniform(item) ? 16 : 4)
                                                  : VK_WHOLE_SIZE};
}

// `block` is the buffer that the host assembles on the item's binding, if there is one.
static bool describe_item(const struct vulkan_launch *launch, const struct item *item, struct descriptor *descriptor,
                          uint8_t **block)
{
    uint32_t block_size = (uint32_t)align_up(launch->layout->bindings.items[item->slot].block_size, 16);
    struct vulkan_buffer buffer;
    switch (item->route) {
    case ROUTE_STORAGE_BLOCK:
    case ROUTE_UNIFORM_BLOCK:
        if (!*block) {
            if (!vulkan_allocate_for_batch(launch->call, launch->queue, HEAP_UPLOADS, block_size, &buffer))
                return false;
            *block = memset(buffer.data, 0, block_size);
            descriptor->buffer = describe_buffer(item, buffer);
        }
        vulkan_write_item(launch, item, *block);
        return true;
    case ROUTE_STORAGE_BUFFER:
    case ROUTE_UNIFORM_BUFFER: descriptor->buffer = describe_buffer(item, buffer_of(launch, item)); return true;
    case ROUTE_SAMPLER:
        return vulkan_get_sampler(launch->call, launch->device, sampler_mask_of(launch, item),
                                  &descriptor->image.sampler);
    default: {
        const struct vulkan_image *image = (struct vulkan_image *)launch->request->arguments[item->argument].image;
        descriptor->image.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
        descriptor->image.imageView = image->view;
        descriptor->texels = image->texels;
        return true;
    }
    }
}

// A pool has room for a whole batch of ordinary launches, and for this one at least.
static bool add_pool(const struct vulkan_launch *launch)
{
    enum { TYPE_COUNT = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER + 1, USUAL_SETS = 2, USUAL_DESCRIPTORS = 8 };
    struct vulkan_queue *queue = launch->queue;
    VkDescriptorPoolSize sizes[TYPE_COUNT];
    for (unsigned type = 0; type < TYPE_COUNT; type++)
        sizes[type] =
            (VkDescriptorPoolSize){type, MAX(LARGEST_BATCH * USUAL_DESCRIPTORS, launch->layout->bindings.count)};
    VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = MAX(LARGEST_BATCH * USUAL_SETS, launch->layout->sets.count),
                                       .poolSizeCount = TYPE_COUNT,
                                       .pPoolSizes = sizes};
    VkDescriptorPool pool;
    vector_reserve(&queue->arena, &queue->descriptor_pools, queue->descriptor_pools.count + 1);
    if (!VULKAN_CREATE(launch->call, launch->device, DescriptorPool, &info, &pool))
        return false;
    vector_push(&queue->arena, &queue->descriptor_pools, pool);
    return true;
}

static bool allocate_sets(const struct vulkan_launch *launch, VkDescriptorSet *sets)
{
    struct vulkan_queue *queue = launch->queue;
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorSetCount = launch->layout->sets.count,
                                        .pSetLayouts = launch->layout->sets.items};
    for (;; queue->batch.pool++) {
        bool is_new = queue->batch.pool == queue->descriptor_pools.count;
        if (is_new && !add_pool(launch))
            return false;
        info.descriptorPool = queue->descriptor_pools.items[queue->batch.pool];
        VkResult result = launch->device->api->vkAllocateDescriptorSets(launch->device->logical, &info, sets);
        if (is_new || (result != VK_ERROR_OUT_OF_POOL_MEMORY && result != VK_ERROR_FRAGMENTED_POOL))
            return vulkan_succeeded(launch->call, result, "allocate descriptor sets");
    }
}

static bool bind_sets(const struct vulkan_launch *launch, const struct descriptor *descriptors)
{
    const struct vulkan_functions *api = launch->device->api;
    const struct kernel_layout *layout = launch->layout;
    VkDescriptorSet *sets = arena_array(&launch->call->scratch, VkDescriptorSet, layout->sets.count);
    VkWriteDescriptorSet *writes = arena_array(&launch->call->scratch, VkWriteDescriptorSet, layout->bindings.count);
    if (!allocate_sets(launch, sets))
        return false;
    for (uint32_t i = 0; i < layout->bindings.count; i++)
        writes[i] = (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                           .dstSet = sets[layout->bindings.items[i].set],
                                           .dstBinding = layout->bindings.items[i].number,
                                           .descriptorCount = 1,
                                           .descriptorType = layout->bindings.items[i].type,
                                           .pImageInfo = &descriptors[i].image,
                                           .pBufferInfo = &descriptors[i].buffer,
                                           .pTexelBufferView = &descriptors[i].texels};
    api->vkUpdateDescriptorSets(launch->device->logical, layout->bindings.count, writes, 0, NULL);
    api->vkCmdBindDescriptorSets(launch->queue->commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout->handle, 0,
                                 layout->sets.count, sets, 0, NULL);
    return true;
}

bool vulkan_bind_arguments(const struct vulkan_launch *launch)
{
    const struct kernel_layout *layout = launch->layout;
    struct batch *batch = &launch->queue->batch;
    struct descriptor *descriptors = arena_array(&batch->arena, struct descriptor, layout->bindings.count);
    uint8_t **blocks = arena_array(&batch->arena, uint8_t *, layout->bindings.count);
    vector_for_each (item, &layout->items)
        if (has_descriptor(item) && !describe_item(launch, item, &descriptors[item->slot], &blocks[item->slot]))
            return false;
    // The arena zeroed their padding, and it was never copied over.
    bool is_bound = !layout->sets.count ||
                    (batch->layout == layout && !memcmp((const void *)batch->descriptors, (const void *)descriptors,
                                                        layout->bindings.count * sizeof *descriptors));
    batch->layout = layout;
    batch->descriptors = descriptors;
    return is_bound || bind_sets(launch, descriptors);
}
