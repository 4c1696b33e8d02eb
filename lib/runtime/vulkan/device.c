// Opens a Vulkan device, and loads modules on it together with the buffers that belong to them.
#include "runtime/vulkan/context.h"

#include "support/numbers.h"

#include <string.h>

static bool create_module_buffer(struct vulkan_program *program, const struct item *item, struct mapped_buffer *buffer)
{
    if (item->content == CONTENT_PRINTF_BUFFER)
        return create_buffer(&program->scope, NULL, item->numbers[0], buffer);
    if (item->content != CONTENT_CONSTANTS && item->content != CONTENT_VARIABLES)
        return true;
    if (!create_buffer(&program->scope, item->data.data, item->data.size, buffer))
        return false;
    if (item == find_module_item(&program->reflection, CONTENT_VARIABLES))
        vector_for_each (relocation, &program->reflection.relocations) {
            uint64_t address = buffer->address + relocation->object_offset;
            memcpy(buffer->data + relocation->pointer_offset, &address, relocation->pointer_size);
        }
    return true;
}

static bool create_module_buffers(struct vulkan_program *program)
{
    const item_vector *items = &program->reflection.module_items;
    program->module_buffers = arena_array(program->scope.arena, struct mapped_buffer, items->count);
    for (uint32_t i = 0; i < items->count; i++)
        if (!create_module_buffer(program, &items->items[i], &program->module_buffers[i]))
            return false;
    return true;
}

static struct device_program *load_on_vulkan(struct device *base, const struct program_source *source)
{
    struct vulkan_device *device = (struct vulkan_device *)base;
    struct vulkan_program *program = arena_new(base->arena, struct vulkan_program);
    program->name = source->name;
    program->scope =
        (struct scope){.arena = base->arena, .device = device, .api = &device->api, .diagnostics = base->diagnostics};
    if (!read_reflection(base->arena, source, &program->reflection, base->diagnostics) ||
        !create_logical_device(program, source))
        return NULL;
    vector_push(base->arena, &device->programs, program);

    program->base = (struct device_program){program->reflection.kernels.items, program->reflection.kernels.count};
    program->layouts = arena_array(base->arena, struct kernel_layout, program->base.kernel_count);
    VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = source->size,
                                       .pCode = (const uint32_t *)source->data};
    bool is_loaded = ADOPT(&program->scope, SHADER_MODULE, vkCreateShaderModule, &module, &program->module) &&
                     create_queue(program) && create_module_buffers(program);
    return is_loaded ? &program->base : NULL;
}

static void close_vulkan(struct device *base)
{
    struct vulkan_device *device = (struct vulkan_device *)base;
    vector_for_each (program, &device->programs) {
        destroy_objects(&(*program)->scope);
        device->api.vkDestroyDevice((*program)->scope.logical, NULL);
    }
    device->api.vkDestroyInstance(device->instance, NULL);
}

static bool find_compute_queue(struct vulkan_device *device)
{
    VkQueueFamilyProperties families[32];
    uint32_t count = COUNT_OF(families);
    device->api.vkGetPhysicalDeviceQueueFamilyProperties(device->physical, &count, families);
    for (device->queue_family = 0; device->queue_family < count; device->queue_family++)
        if (families[device->queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT) {
            device->timestamp_bits = families[device->queue_family].timestampValidBits;
            return true;
        }
    return report_error(device->base.diagnostics, "%s has no compute queue", device->base.name);
}

static bool choose_physical_device(struct vulkan_device *device, uint32_t index)
{
    VkPhysicalDevice found[64];
    uint32_t count = COUNT_OF(found);
    if (device->api.vkEnumeratePhysicalDevices(device->instance, &count, found) < 0 || index >= count)
        return report_error(device->base.diagnostics, "there is no Vulkan device %u", index);
    device->physical = found[index];
    device->api.vkGetPhysicalDeviceProperties(device->physical, &device->properties);
    device->api.vkGetPhysicalDeviceMemoryProperties(device->physical, &device->memory);
    device->base.name = device->properties.deviceName;
    device->version = MIN(device->properties.apiVersion, VK_API_VERSION_1_3);
    if (device->version < VK_API_VERSION_1_1)
        return report_error(device->base.diagnostics, "%s has only Vulkan 1.0, and 1.1 is needed", device->base.name);
    return find_compute_queue(device);
}

struct device *open_vulkan_device(const struct device_request *request)
{
    static const char *const names[] = {VULKAN_FUNCTIONS(LIBRARY_NAME) NULL};
    struct vulkan_device *device = arena_new(request->arena, struct vulkan_device);
    device->base = (struct device){.arena = request->arena,
                                   .diagnostics = request->diagnostics,
                                   .load = load_on_vulkan,
                                   .launch = launch_on_vulkan,
                                   .close = close_vulkan};
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "aclc", .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    if (!load_library("libvulkan.so.1", names, &device->api, request->diagnostics) ||
        !succeeded(request->diagnostics, device->api.vkCreateInstance(&info, NULL, &device->instance), "start"))
        return NULL;
    if (choose_physical_device(device, request->index))
        return &device->base;
    close_vulkan(&device->base);
    return NULL;
}
