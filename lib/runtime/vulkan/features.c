// What a device has, and whether that is enough for a module. All programs share one logical device, so it gets every
// feature that some module could need. A driver may crash on a module that is invalid or asks for what it lacks, so
// both are refused here.
#include "runtime/vulkan/context.h"

#include "support/numbers.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

#define NEVER_CORE UINT32_MAX

#define GROUP(member, type, extension, version)                                                                        \
    {offsetof(struct vulkan_features, member), VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, extension, version}

static const struct feature_group {
    size_t offset;
    VkStructureType type;
    const char *extension;
    uint32_t core_version;
} groups[] = {
    GROUP(storage16, 16BIT_STORAGE_FEATURES, NULL, VK_API_VERSION_1_1),
    GROUP(pointers, VARIABLE_POINTERS_FEATURES, NULL, VK_API_VERSION_1_1),
    GROUP(storage8, 8BIT_STORAGE_FEATURES, "VK_KHR_8bit_storage", VK_API_VERSION_1_2),
    GROUP(small, SHADER_FLOAT16_INT8_FEATURES, "VK_KHR_shader_float16_int8", VK_API_VERSION_1_2),
    GROUP(atomic64, SHADER_ATOMIC_INT64_FEATURES, "VK_KHR_shader_atomic_int64", VK_API_VERSION_1_2),
    GROUP(address, BUFFER_DEVICE_ADDRESS_FEATURES, "VK_KHR_buffer_device_address", VK_API_VERSION_1_2),
    GROUP(layout, UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES, "VK_KHR_uniform_buffer_standard_layout", VK_API_VERSION_1_2),
    GROUP(subgroup, SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, "VK_KHR_shader_subgroup_extended_types",
          VK_API_VERSION_1_2),
    GROUP(size_control, SUBGROUP_SIZE_CONTROL_FEATURES, "VK_EXT_subgroup_size_control", VK_API_VERSION_1_3),
    GROUP(model, VULKAN_MEMORY_MODEL_FEATURES, "VK_KHR_vulkan_memory_model", VK_API_VERSION_1_2),
    GROUP(dot, SHADER_INTEGER_DOT_PRODUCT_FEATURES, "VK_KHR_shader_integer_dot_product", VK_API_VERSION_1_3),
    GROUP(maintenance4, MAINTENANCE_4_FEATURES, "VK_KHR_maintenance4", VK_API_VERSION_1_3),
    GROUP(zeroing, ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES, "VK_KHR_zero_initialize_workgroup_memory",
          VK_API_VERSION_1_3),
    GROUP(robustness, ROBUSTNESS_2_FEATURES_EXT, "VK_EXT_robustness2", NEVER_CORE),
};

#define NEEDS(group, member) offsetof(struct vulkan_features, group.member), #member

static const struct {
    SpvCapability capability;
    size_t offset;
    const char *name;
} capability_features[] = {
    {SpvCapabilityInt8, NEEDS(small, shaderInt8)},
    {SpvCapabilityInt16, NEEDS(core.features, shaderInt16)},
    {SpvCapabilityFloat16, NEEDS(small, shaderFloat16)},
    {SpvCapabilityInt64, NEEDS(core.features, shaderInt64)},
    {SpvCapabilityFloat64, NEEDS(core.features, shaderFloat64)},
    {SpvCapabilityInt64Atomics, NEEDS(atomic64, shaderBufferInt64Atomics)},
    {SpvCapabilityStorageBuffer8BitAccess, NEEDS(storage8, storageBuffer8BitAccess)},
    {SpvCapabilityUniformAndStorageBuffer8BitAccess, NEEDS(storage8, uniformAndStorageBuffer8BitAccess)},
    {SpvCapabilityStoragePushConstant8, NEEDS(storage8, storagePushConstant8)},
    {SpvCapabilityStorageBuffer16BitAccess, NEEDS(storage16, storageBuffer16BitAccess)},
    {SpvCapabilityUniformAndStorageBuffer16BitAccess, NEEDS(storage16, uniformAndStorageBuffer16BitAccess)},
    {SpvCapabilityStoragePushConstant16, NEEDS(storage16, storagePushConstant16)},
    {SpvCapabilityVariablePointersStorageBuffer, NEEDS(pointers, variablePointersStorageBuffer)},
    {SpvCapabilityVariablePointers, NEEDS(pointers, variablePointersStorageBuffer)},
    {SpvCapabilityVariablePointers, NEEDS(pointers, variablePointers)},
    {SpvCapabilityPhysicalStorageBufferAddresses, NEEDS(address, bufferDeviceAddress)},
    {SpvCapabilityVulkanMemoryModel, NEEDS(model, vulkanMemoryModel)},
    {SpvCapabilityVulkanMemoryModelDeviceScope, NEEDS(model, vulkanMemoryModelDeviceScope)},
    {SpvCapabilityDotProduct, NEEDS(dot, shaderIntegerDotProduct)},
};

// Extensions that no feature above brings in, and the SPIR-V extensions that need them.
static const struct {
    const char *spirv, *vulkan;
    uint32_t core_version;
} extensions[] = {
    {"SPV_KHR_non_semantic_info", "VK_KHR_shader_non_semantic_info", VK_API_VERSION_1_3},
    {"SPV_KHR_float_controls", "VK_KHR_shader_float_controls", VK_API_VERSION_1_2},
    {"SPV_EXT_descriptor_indexing", "VK_EXT_descriptor_indexing", VK_API_VERSION_1_2},
    {"SPV_KHR_fma", "VK_KHR_shader_fma", NEVER_CORE},
    {"SPV_KHR_subgroup_rotate", "VK_KHR_shader_subgroup_rotate", NEVER_CORE},
    {"SPV_KHR_untyped_pointers", "VK_KHR_shader_untyped_pointers", NEVER_CORE},
    {"", "VK_KHR_driver_properties", VK_API_VERSION_1_2},
    {"", "VK_KHR_format_feature_flags2", VK_API_VERSION_1_3},
    {"", "VK_KHR_portability_subset", NEVER_CORE},
};

bool vulkan_has_extension(const struct vulkan_device *device, const char *name, uint32_t core_version)
{
    vector_for_each (enabled, &device->extensions)
        if (name && !strcmp(*enabled, name))
            return true;
    return device->version >= core_version;
}

static bool is_useful(const struct vulkan_device *device, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (device->version < groups[i].core_version && !strcmp(groups[i].extension, name))
            return true;
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (device->version < extensions[i].core_version && !strcmp(extensions[i].vulkan, name))
            return true;
    return false;
}

static void query_extensions(struct call *call, struct vulkan_device *device)
{
    uint32_t count = 0;
    device->api->vkEnumerateDeviceExtensionProperties(device->physical, NULL, &count, NULL);
    VkExtensionProperties *available = arena_array(&call->scratch, VkExtensionProperties, count);
    device->api->vkEnumerateDeviceExtensionProperties(device->physical, NULL, &count, available);
    for (uint32_t i = 0; i < count; i++)
        if (is_useful(device, available[i].extensionName))
            vector_push(&device->base.arena, &device->extensions,
                        arena_printf(&device->base.arena, "%s", available[i].extensionName));
    device->has_format_flags2 = vulkan_has_extension(device, "VK_KHR_format_feature_flags2", VK_API_VERSION_1_3);
}

static void chain(void **next, void *member, VkStructureType type)
{
    memcpy(member, &(VkBaseOutStructure){type, *next}, sizeof(VkBaseOutStructure));
    *next = member;
}

static void query_properties(struct vulkan_device *device)
{
    struct vulkan_properties *all = &device->properties;
    void **next = &all->core.pNext;
    all->core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
    chain(next, &all->subgroup, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
    chain(next, &all->maintenance3, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES);
    if (vulkan_has_extension(device, "VK_KHR_driver_properties", VK_API_VERSION_1_2))
        chain(next, &all->driver, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
    if (vulkan_has_extension(device, "VK_KHR_shader_float_controls", VK_API_VERSION_1_2))
        chain(next, &all->floats, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES);
    if (device->features.size_control.sType)
        chain(next, &all->size_control, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
    device->api->vkGetPhysicalDeviceProperties2(device->physical, &all->core);
}

void vulkan_query_features(struct call *call, struct vulkan_device *device)
{
    struct vulkan_features *features = &device->features;
    query_extensions(call, device);
    features->core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (vulkan_has_extension(device, groups[i].extension, groups[i].core_version))
            chain(&features->core.pNext, (char *)features + groups[i].offset, groups[i].type);
    device->api->vkGetPhysicalDeviceFeatures2(device->physical, &features->core);
    query_properties(device);

    // These would slow every kernel down, or are only for graphics and for tools.
    const VkPhysicalDeviceFeatures has = features->core.features;
    features->core.features =
        (VkPhysicalDeviceFeatures){.shaderFloat64 = has.shaderFloat64,
                                   .shaderInt64 = has.shaderInt64,
                                   .shaderInt16 = has.shaderInt16,
                                   .shaderStorageImageExtendedFormats = has.shaderStorageImageExtendedFormats,
                                   .shaderStorageImageReadWithoutFormat = has.shaderStorageImageReadWithoutFormat,
                                   .shaderStorageImageWriteWithoutFormat = has.shaderStorageImageWriteWithoutFormat};
    features->robustness.robustBufferAccess2 = features->robustness.robustImageAccess2 = VK_FALSE;
    features->address.bufferDeviceAddressCaptureReplay = features->address.bufferDeviceAddressMultiDevice = VK_FALSE;
}

struct module_check {
    struct call *call;
    const struct vulkan_device *device;
    const struct vulkan_program *program;
};

static void require(const struct module_check *check, bool is_there, const char *what)
{
    if (!is_there)
        report_error_at(&check->call->diagnostics, (struct location){.file = check->program->base.name},
                        "the module needs %s, which %s lacks", what, check->device->base.info.name);
}

static void check_capability(const struct module_check *check, SpvCapability capability)
{
    // In the order of both the capabilities and Vulkan's flags.
    static const char *const subgroup_operations[] = {"subgroups",
                                                      "subgroup votes",
                                                      "subgroup arithmetic",
                                                      "subgroup ballots",
                                                      "subgroup shuffles",
                                                      "relative subgroup shuffles",
                                                      "clustered subgroup operations"};
    const struct vulkan_device *device = check->device;
    const VkPhysicalDeviceFeatures *core = &device->features.core.features;
    for (size_t i = 0; i < COUNT_OF(capability_features); i++)
        if (capability_features[i].capability == capability)
            require(check, *(const VkBool32 *)((const char *)&device->features + capability_features[i].offset),
                    capability_features[i].name);
    uint32_t bit = capability - SpvCapabilityGroupNonUniform;
    if (bit < COUNT_OF(subgroup_operations))
        require(check, device->properties.subgroup.supportedOperations >> bit & 1, subgroup_operations[bit]);
    // With the newer flags each format speaks for itself, and a launch checks its images.
    if (capability == SpvCapabilityStorageImageReadWithoutFormat)
        require(check, core->shaderStorageImageReadWithoutFormat || device->has_format_flags2,
                "shaderStorageImageReadWithoutFormat");
    if (capability == SpvCapabilityStorageImageWriteWithoutFormat)
        require(check, core->shaderStorageImageWriteWithoutFormat || device->has_format_flags2,
                "shaderStorageImageWriteWithoutFormat");
}

static void check_float_control(const struct module_check *check, const struct float_control *control)
{
    const VkPhysicalDeviceFloatControlsProperties *has = &check->device->properties.floats;
#define CONTROL(mode)                                                                                                  \
    [SpvExecutionMode##mode - SpvExecutionModeDenormPreserve] = {                                                      \
        #mode,                                                                                                         \
        {has->shader##mode##Float16, has->shader##mode##Float32, has->shader##mode##Float64}                           \
    }
    const struct {
        const char *name;
        VkBool32 by_width[3];
    } controls[] = {CONTROL(DenormPreserve), CONTROL(DenormFlushToZero), CONTROL(SignedZeroInfNanPreserve),
                    CONTROL(RoundingModeRTE), CONTROL(RoundingModeRTZ)};
#undef CONTROL
    uint32_t mode = control->mode - SpvExecutionModeDenormPreserve;
    if (!controls[mode].by_width[MIN(control->width / 32, 2)])
        require(check, false,
                arena_printf(&check->call->scratch, "shader%sFloat%u%s", controls[mode].name, control->width,
                             control->mode == SpvExecutionModeSignedZeroInfNanPreserve
                                 ? " (unless it is compiled with -signed-zero-inf-nan-preserve=none)"
                                 : ""));
}

bool vulkan_check_module(struct call *call, const struct vulkan_program *program, bool is_trusted)
{
    const struct vulkan_device *device = vulkan_device_of(program->base.device);
    const struct reflection *reflection = &program->reflection;
    const struct module_check check = {call, device, program};
    vector_for_each (capability, &reflection->capabilities)
        check_capability(&check, *capability);
    vector_for_each (extension, &reflection->extensions)
        for (size_t i = 0; i < COUNT_OF(extensions); i++)
            if (!strcmp(extensions[i].spirv, *extension))
                require(&check, vulkan_has_extension(device, extensions[i].vulkan, extensions[i].core_version),
                        extensions[i].vulkan);
    require(&check, !reflection->has_local_size_id || device->features.maintenance4.maintenance4, "maintenance4");
    require(&check,
            !reflection->has_zeroed_local_memory || device->features.zeroing.shaderZeroInitializeWorkgroupMemory,
            "shaderZeroInitializeWorkgroupMemory");
    vector_for_each (control, &reflection->float_controls)
        if (!call->diagnostics.error_count) // each kernel repeats them
            check_float_control(&check, control);
    return !call->diagnostics.error_count && (is_trusted || vulkan_validate(call, program));
}
