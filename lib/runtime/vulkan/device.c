// Finds Vulkan devices and says what they can do. A logical device is made only for one that is then used.
#include "runtime/vulkan/context.h"

#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

bool vulkan_succeeded(struct call *call, VkResult result, const char *action)
{
    switch (result) {
    case VK_SUCCESS:
    case VK_INCOMPLETE: return true;
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return call_fail(call, DEVICE_OUT_OF_HOST_MEMORY, "Vulkan cannot %s: out of memory", action);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return call_fail(call, DEVICE_OUT_OF_MEMORY, "Vulkan cannot %s: out of memory", action);
    case VK_ERROR_DEVICE_LOST:
        return call_fail(call, DEVICE_LOST, "Vulkan cannot %s: the device was lost, as after a fault or time-out",
                         action);
    case VK_ERROR_INCOMPATIBLE_DRIVER: return call_fail(call, DEVICE_ABSENT, "no Vulkan driver is installed");
    default: return report_error(&call->diagnostics, "Vulkan cannot %s: VkResult %d", action, result);
    }
}

static bool create_logical_device(struct call *call, struct vulkan_device *device)
{
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = device->queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &device->features.core,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = device->extensions.count,
                               .ppEnabledExtensionNames = device->extensions.items};
    if (!vulkan_succeeded(call, device->api->vkCreateDevice(device->physical, &info, NULL, &device->logical),
                          "open the device"))
        return false;
    if (device->features.address.bufferDeviceAddress)
        device->get_address = (PFN_vkGetBufferDeviceAddress)device->api->vkGetDeviceProcAddr(
            device->logical,
            device->version >= VK_API_VERSION_1_2 ? "vkGetBufferDeviceAddress" : "vkGetBufferDeviceAddressKHR");
    device->api->vkGetDeviceQueue(device->logical, device->queue_family, 0, &device->queue);
    pthread_mutex_init(&device->queue_lock, NULL);
    vulkan_create_heaps(device);
    device->is_started = true;
    return true;
}

bool vulkan_start(struct call *call, struct vulkan_device *device)
{
    if (device->is_started)
        return true;
    call_lock(call, &device->base.lock);
    bool is_started = device->is_started || create_logical_device(call, device);
    call_unlock(call);
    return is_started;
}

static void release_instance(struct vulkan_instance *instance)
{
    if (!instance || !drop_reference(&instance->references))
        return;
    if (instance->handle)
        instance->api.vkDestroyInstance(instance->handle, NULL);
    free(instance);
}

static void close_device(struct device *base)
{
    struct vulkan_device *device = vulkan_device_of(base);
    if (device->is_started) {
        for (size_t i = 0; i < HEAP_COUNT; i++)
            heap_trim(&device->heaps[i]);
        for (size_t i = 0; i < COUNT_OF(device->samplers); i++)
            device->api->vkDestroySampler(device->logical, device->samplers[i], NULL);
        device->api->vkDestroyDevice(device->logical, NULL);
    }
    release_instance(device->instance);
}

static const struct device_operations operations = {
    .memory_size = sizeof(struct vulkan_memory),
    .image_size = sizeof(struct vulkan_image),
    .program_size = sizeof(struct vulkan_program),
    .queue_size = sizeof(struct vulkan_queue),
    .close = close_device,
    .has_format = vulkan_has_format,
    .add_compiler_options = vulkan_add_compiler_options,
    .create_memory = vulkan_create_memory,
    .destroy_memory = vulkan_destroy_memory,
    .create_image = vulkan_create_image,
    .destroy_image = vulkan_destroy_image,
    .load = vulkan_load,
    .unload = vulkan_unload,
    .save_cache = vulkan_save_cache,
    .prepare_launch = vulkan_prepare_launch,
    .record = vulkan_record,
    .submit = vulkan_submit,
    .finish = vulkan_finish,
    .destroy_queue = vulkan_destroy_queue,
};

static const char *vendor_name(uint32_t id)
{
    switch (id) {
    case 0x1002: return "Advanced Micro Devices, Inc.";
    case 0x1010: return "Imagination Technologies";
    case 0x106b: return "Apple";
    case 0x10de: return "NVIDIA Corporation";
    case 0x13b5: return "ARM";
    case 0x14e4: return "Broadcom";
    case 0x5143: return "QUALCOMM";
    case 0x8086: return "Intel";
    case VK_VENDOR_ID_MESA: return "Mesa";
    default: return "unknown";
    }
}

// Lavapipe 22.3 gets some loops wrong and 26.2 does not. Of those between, we know only that 25.0 runs long loops.
enum { FIRST_SOUND_LAVAPIPE = 26, FIRST_WITH_LONG_LOOPS = 25 };

static void describe_driver(struct vulkan_device *device, uint32_t index)
{
    const VkPhysicalDeviceProperties *core = &device->properties.core.properties;
    const VkPhysicalDeviceDriverProperties *driver = &device->properties.driver;
    struct device_info *info = &device->base.info;
    struct bytes identity = {.arena = &device->base.arena};
    info->name = core->deviceName;
    info->choice = arena_printf(identity.arena, "vulkan:%u", index);
    info->vendor = vendor_name(core->vendorID);
    info->vendor_id = core->vendorID;
    info->driver = arena_printf(identity.arena, "%s %s", driver->driverName, driver->driverInfo);
    bytes_printf(&identity, "%s %x %x %x %s ", info->name, core->vendorID, core->deviceID, core->driverVersion,
                 info->driver);
    for (unsigned i = 0; i < VK_UUID_SIZE; i++)
        bytes_printf(&identity, "%02x", core->pipelineCacheUUID[i]);
    info->identity = bytes_text(&identity);
    // Its driverVersion was then always 1, so Mesa's is read from the text.
    unsigned long mesa = strtoul(driver->driverInfo + strcspn(driver->driverInfo, "0123456789"), NULL, 10);
    device->is_old_lavapipe = driver->driverID == VK_DRIVER_ID_MESA_LLVMPIPE && mesa < FIRST_SOUND_LAVAPIPE;
    if (device->is_old_lavapipe && mesa < FIRST_WITH_LONG_LOOPS)
        info->caution =
            "this old lavapipe driver may stop loops after 65,536 turns, without a word; lavapipe 25 does not";
    info->is_cpu = core->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    info->compute_units = info->is_cpu ? (uint32_t)get_nprocs() : 1; // core Vulkan does not say
    info->timer_resolution_ns = (uint32_t)MAX(device->limits->timestampPeriod, 1);
}

static void describe_memory(struct vulkan_device *device)
{
    const VkPhysicalDeviceLimits *limits = device->limits;
    struct device_info *info = &device->base.info;
    info->shares_memory = vulkan_shares_memory(device);
    for (uint32_t i = 0; i < device->memory.memoryHeapCount; i++)
        if (device->memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            info->memory_size = MAX(info->memory_size, device->memory.memoryHeaps[i].size);
    uint64_t largest = MIN(device->properties.maintenance3.maxMemoryAllocationSize, info->memory_size);
    info->max_bound_size = info->max_constant_size = MIN(largest, limits->maxStorageBufferRange) & ~4095ull;
    // OpenCL asks for up to 1 GiB. A device that binds that much is spared a second form of its programs.
    bool offers_more = info->has_device_addresses && info->max_bound_size < 1 << 30;
    info->max_allocation = offers_more ? largest & ~4095ull : info->max_bound_size;
    // Older lavapipes name a fixed 2 GiB, too little for hashcat, though each allocation comes from the host.
    if (info->is_cpu)
        info->memory_size = MAX(info->memory_size, (uint64_t)get_phys_pages() * (uint64_t)getpagesize() / 2);
    info->buffer_alignment =
        (uint32_t)MAX(MAX(limits->minStorageBufferOffsetAlignment, 128),
                      MAX(limits->minUniformBufferOffsetAlignment, limits->minTexelBufferOffsetAlignment));
    info->local_memory_size = limits->maxComputeSharedMemorySize;
    info->max_parameter_size = 1024;
    info->max_constant_arguments = MIN(limits->maxPerStageDescriptorStorageBuffers, 128);
    info->printf_buffer_size = 1 << 20;
}

static void describe_kernels(struct vulkan_device *device)
{
    const VkPhysicalDeviceLimits *limits = device->limits;
    const struct vulkan_features *features = &device->features;
    const VkPhysicalDeviceSubgroupProperties *subgroup = &device->properties.subgroup;
    const VkSubgroupFeatureFlags needed = VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
                                          VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
                                          VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT;
    struct device_info *info = &device->base.info;
    info->max_group_size = limits->maxComputeWorkGroupInvocations;
    memcpy(info->max_local_size, limits->maxComputeWorkGroupSize, sizeof info->max_local_size);
    info->subgroup_size = (subgroup->supportedOperations & needed) == needed ? subgroup->subgroupSize : 0;
    info->max_image_2d = MIN(limits->maxImageDimension1D, limits->maxImageDimension2D);
    info->max_image_3d = limits->maxImageDimension3D;
    info->max_image_layers = limits->maxImageArrayLayers;
    info->max_image_buffer = limits->maxTexelBufferElements;
    info->max_read_images = MIN(limits->maxPerStageDescriptorSampledImages, 128);
    info->max_write_images = MIN(limits->maxPerStageDescriptorStorageImages, 128);
    info->max_samplers = MIN(limits->maxPerStageDescriptorSamplers, 32);
    info->image_pitch_alignment = 16; // the largest texel
    struct image_format usual = {ORDER_RGBA, CHANNEL_FLOAT};
    info->has_read_write_images = vulkan_has_format(&device->base, IMAGE_2D, usual, IMAGE_READ_WRITE);
    info->has_3d_image_writes = vulkan_has_format(&device->base, IMAGE_3D, usual, IMAGE_WRITE_ONLY);
    info->has_int64 = features->core.features.shaderInt64;
    info->has_int64_atomics =
        features->atomic64.shaderBufferInt64Atomics && features->atomic64.shaderSharedInt64Atomics;
    info->has_dot_product = features->dot.shaderIntegerDotProduct;
    info->has_device_addresses = features->address.bufferDeviceAddress && info->has_int64;
}

static bool find_compute_queue(struct vulkan_device *device)
{
    VkQueueFamilyProperties families[32];
    uint32_t count = COUNT_OF(families);
    device->api->vkGetPhysicalDeviceQueueFamilyProperties(device->physical, &count, families);
    for (device->queue_family = 0; device->queue_family < count; device->queue_family++)
        if (families[device->queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT) {
            device->timestamp_bits = families[device->queue_family].timestampValidBits;
            return true;
        }
    return false;
}

static bool describe_device(struct call *call, struct vulkan_device *device, uint32_t index)
{
    const VkPhysicalDeviceProperties *core = &device->properties.core.properties;
    device->api->vkGetPhysicalDeviceProperties(device->physical, &device->properties.core.properties);
    device->api->vkGetPhysicalDeviceMemoryProperties(device->physical, &device->memory);
    device->limits = &core->limits;
    device->version = MIN(core->apiVersion, VK_API_VERSION_1_3);
    if (device->version < VK_API_VERSION_1_1)
        return report_error(&call->diagnostics, "%s has only Vulkan 1.0, and 1.1 is needed", core->deviceName);
    if (!find_compute_queue(device))
        return report_error(&call->diagnostics, "%s has no compute queue", core->deviceName);
    vulkan_query_features(call, device);
    describe_driver(device, index);
    describe_kernels(device);
    describe_memory(device); // which asks about device addresses
    vulkan_describe_floats(device);
    return true;
}

// A loader hides drivers such as MoltenVK unless it is asked for them. Asking whether it knows how would load every
// driver an extra time, so we just try.
static bool create_instance(struct call *call, struct vulkan_instance *instance)
{
    static const char *const names[] = {VULKAN_FUNCTIONS(LIBRARY_NAME) NULL};
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "aclc", .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR,
                                 .pApplicationInfo = &application,
                                 .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = (const char *[]){"VK_KHR_portability_enumeration"}};
    if (!load_library("libvulkan.so.1", names, &instance->api, &call->diagnostics))
        return false;
    VkInstance handle;
    VkResult result = instance->api.vkCreateInstance(&info, NULL, &handle);
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT) {
        info.flags = info.enabledExtensionCount = 0;
        result = instance->api.vkCreateInstance(&info, NULL, &handle);
    }
    instance->handle = result == VK_SUCCESS ? handle : VK_NULL_HANDLE;
    return vulkan_succeeded(call, result, "start");
}

static void add_devices(struct call *call, struct device_search *search, struct vulkan_instance *instance)
{
    VkPhysicalDevice found[64];
    uint32_t count = COUNT_OF(found);
    if (instance->api.vkEnumeratePhysicalDevices(instance->handle, &count, found) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!device_search_wants(search, i))
            continue;
        struct vulkan_device *device =
            vulkan_device_of(device_search_add(search, &operations, sizeof *device, DEVICE_VULKAN));
        add_reference(&instance->references);
        device->instance = instance;
        device->api = &instance->api;
        device->physical = found[i];
        if (!describe_device(call, device, i))
            device_search_drop(search);
    }
    if (!search->count && !call->diagnostics.error_count)
        report_error(&call->diagnostics, "there is no Vulkan device %s", search->detail ? search->detail : "at all");
}

bool find_vulkan_devices(struct call *call, struct device_search *search)
{
    struct vulkan_instance *instance = call_allocate(sizeof *instance);
    instance->references = 1;
    if (create_instance(call, instance))
        add_devices(call, search, instance);
    release_instance(instance);
    return search->count;
}
