// Puts a launch's arguments on the device, and fills the kernel's descriptor sets.
#include "runtime/vulkan/context.h"

#include "support/map.h"
#include "support/numbers.h"

#include <string.h>

static const char *name_of(const struct vulkan_launch *launch, uint32_t position)
{
    return describe_parameter(launch->scope.arena, &launch->program->base.kernels[launch->request->kernel], position);
}

static const char *name_of_item(const struct vulkan_launch *launch, const struct item *item)
{
    return item->content == CONTENT_ARGUMENT ? name_of(launch, item->argument) : "a buffer of the module";
}

static VkFormatFeatureFlags image_use_of(enum item_route route)
{
    switch (route) {
    case ROUTE_SAMPLED_IMAGE: return VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT;
    case ROUTE_STORAGE_IMAGE: return VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
    case ROUTE_UNIFORM_TEXELS: return VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
    case ROUTE_STORAGE_TEXELS: return VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT;
    default: return 0;
    }
}

// The reflection names an image's type only under -cl-kernel-arg-info, so the code's declarations are asked too.
static bool check_image_type(const struct vulkan_launch *launch, const struct item *item)
{
    enum image_type type = launch->request->arguments[item->argument].image.type;
    bool takes_buffer = item->route == ROUTE_UNIFORM_TEXELS || item->route == ROUTE_STORAGE_TEXELS;
    if (takes_buffer == (type == IMAGE_TYPE_1D_BUFFER) &&
        (!item->image_types || item->image_types >> (type - IMAGE_TYPE_2D) & 1))
        return true;
    return report_error(launch->scope.diagnostics, "%s does not take an %s", name_of(launch, item->argument),
                        image_type_name(type));
}

static bool collect_buffers(struct vulkan_launch *launch)
{
    struct arena *arena = launch->scope.arena;
    struct map by_host_buffer = {.arena = arena};
    launch->argument_buffers = arena_array(arena, struct bound_buffer *, launch->request->argument_count);
    vector_for_each (item, &launch->layout->items) {
        const struct launch_argument *argument = &launch->request->arguments[item->argument];
        if (item->content != CONTENT_ARGUMENT ||
            (argument->kind != PARAMETER_BUFFER && argument->kind != PARAMETER_IMAGE))
            continue;
        struct bound_buffer *bound = argument->buffer ? map_get(&by_host_buffer, argument->buffer) : NULL;
        if (!bound) {
            bound = arena_new(arena, struct bound_buffer);
            bound->first_argument = item->argument;
            if (argument->buffer) {
                map_put(&by_host_buffer, argument->buffer, bound);
                vector_push(arena, &launch->buffers, bound);
            }
        }
        launch->argument_buffers[item->argument] = bound;
        bound->image_uses |= image_use_of(item->route);
        if (argument->kind == PARAMETER_IMAGE && !check_image_type(launch, item))
            return false;
    }
    return true;
}

static bool upload_buffers(struct vulkan_launch *launch)
{
    vector_for_each (each, &launch->buffers) {
        struct bound_buffer *bound = *each;
        const struct launch_argument *argument = &launch->request->arguments[bound->first_argument];
        if (!create_buffer(&launch->scope, argument->buffer->data, argument->buffer->size, &bound->buffer))
            return false;
        if (bound->image_uses && !create_image(&launch->scope, &argument->image, bound->image_uses, &bound->buffer,
                                               name_of(launch, bound->first_argument), &bound->image))
            return false;
    }
    return true;
}

const struct mapped_buffer *buffer_of(const struct vulkan_launch *launch, const struct item *item)
{
    if (item->content == CONTENT_ARGUMENT) {
        const struct bound_buffer *bound = launch->argument_buffers[item->argument];
        return bound ? &bound->buffer : NULL;
    }
    size_t index = (size_t)(item - launch->layout->items.items);
    const struct mapped_buffer *buffers = launch->program->module_buffers;
    return index < launch->program->reflection.module_items.count && buffers[index].handle ? &buffers[index] : NULL;
}

void write_argument_item(const struct vulkan_launch *launch, const struct item *item, uint8_t *block)
{
    const struct launch_argument *argument = &launch->request->arguments[item->argument];
    const struct mapped_buffer *buffer = buffer_of(launch, item);
    uint64_t number;
    if (buffer)
        number = buffer->address;
    else if (item->content == CONTENT_CHANNEL_ORDER)
        number = argument->image.order;
    else if (item->content == CONTENT_CHANNEL_TYPE)
        number = argument->image.channel_type;
    else if (item->content == CONTENT_SAMPLER_MASK)
        number = argument->sampler;
    else {
        if (item->content == CONTENT_ARGUMENT)
            memcpy(block + item->offset, argument->value, item->size);
        return;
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

static bool describe_buffer(const struct vulkan_launch *launch, const struct item *item,
                            const struct mapped_buffer *buffer, VkDescriptorBufferInfo *info)
{
    const struct vulkan_device *device = launch->scope.device;
    if (!buffer->handle) {
        *info = (VkDescriptorBufferInfo){.range = VK_WHOLE_SIZE};
        return launch->program->has_null_descriptors ||
               report_error(launch->scope.diagnostics, "%s is null, but %s has no null descriptors",
                            name_of_item(launch, item), device->base.name);
    }
    // Code for a device without small types in buffers reaches the last bytes through their whole word.
    bool is_uniform = item->route == ROUTE_UNIFORM_BUFFER || item->route == ROUTE_UNIFORM_BLOCK;
    *info = (VkDescriptorBufferInfo){buffer->handle, 0, align_up(MAX(buffer->size, 1), is_uniform ? 16 : 4)};
    const VkPhysicalDeviceLimits *limits = &device->properties.limits;
    uint32_t most = is_uniform ? limits->maxUniformBufferRange : limits->maxStorageBufferRange;
    return info->range <= most || report_error(launch->scope.diagnostics, "%s has %zu bytes, and %s allows %u",
                                               name_of_item(launch, item), buffer->size, device->base.name, most);
}

// `blocks` is in step with the layout's bindings.
static bool write_descriptor(struct vulkan_launch *launch, const struct item *item, struct mapped_buffer *blocks)
{
    const struct binding *binding = find_binding(launch->layout, item);
    struct mapped_buffer *block = &blocks[binding - launch->layout->bindings.items];
    VkDescriptorBufferInfo buffer = {0};
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView texels = VK_NULL_HANDLE;
    switch (item->route) {
    case ROUTE_STORAGE_BLOCK:
    case ROUTE_UNIFORM_BLOCK:
        if (!block->handle && !create_buffer(&launch->scope, NULL, align_up(binding->block_size, 16), block))
            return false;
        write_argument_item(launch, item, block->data);
        if (!describe_buffer(launch, item, block, &buffer))
            return false;
        break;
    case ROUTE_STORAGE_BUFFER:
    case ROUTE_UNIFORM_BUFFER:
        if (!describe_buffer(launch, item, buffer_of(launch, item), &buffer))
            return false;
        break;
    case ROUTE_SAMPLER:
        if (!create_sampler(&launch->scope, sampler_mask_of(launch, item), &image.sampler))
            return false;
        break;
    default:
        image.imageView = launch->argument_buffers[item->argument]->image.view;
        texels = launch->argument_buffers[item->argument]->image.texels;
    }
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = launch->sets[item->set],
                                  .dstBinding = item->binding,
                                  .descriptorCount = 1,
                                  .descriptorType = binding->type,
                                  .pImageInfo = &image,
                                  .pBufferInfo = &buffer,
                                  .pTexelBufferView = &texels};
    launch->scope.api->vkUpdateDescriptorSets(launch->scope.logical, 1, &write, 0, NULL);
    return true;
}

static bool allocate_sets(struct vulkan_launch *launch)
{
    struct scope *scope = &launch->scope;
    const struct kernel_layout *layout = launch->layout;
    VECTOR(VkDescriptorPoolSize) sizes = {0};
    vector_for_each (binding, &layout->bindings)
        vector_push(scope->arena, &sizes, (VkDescriptorPoolSize){binding->type, 1});
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = layout->sets.count,
                                       .poolSizeCount = sizes.count,
                                       .pPoolSizes = sizes.items};
    VkDescriptorSetAllocateInfo sets = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorSetCount = layout->sets.count,
                                        .pSetLayouts = layout->sets.items};
    launch->sets = arena_array(scope->arena, VkDescriptorSet, layout->sets.count);
    return ADOPT(scope, DESCRIPTOR_POOL, vkCreateDescriptorPool, &pool, &sets.descriptorPool) &&
           succeeded(scope->diagnostics, scope->api->vkAllocateDescriptorSets(scope->logical, &sets, launch->sets),
                     "allocate descriptor sets");
}

bool bind_arguments(struct vulkan_launch *launch)
{
    const struct kernel_layout *layout = launch->layout;
    if (!collect_buffers(launch) || !upload_buffers(launch) || (layout->sets.count && !allocate_sets(launch)))
        return false;
    struct mapped_buffer *blocks = arena_array(launch->scope.arena, struct mapped_buffer, layout->bindings.count);
    vector_for_each (item, &layout->items)
        if (has_descriptor(item) && !write_descriptor(launch, item, blocks))
            return false;
    return true;
}
