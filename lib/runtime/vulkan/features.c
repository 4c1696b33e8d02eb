// Works out which features and extensions a module needs, and makes a logical device with those alone.
// A driver may crash on a module that is invalid or asks for what it lacks, so both are refused here.
#include "runtime/vulkan/context.h"

#include "support/numbers.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

#define NEVER_CORE UINT32_MAX

struct features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDevice16BitStorageFeatures storage16;
    VkPhysicalDeviceVariablePointersFeatures pointers;
    VkPhysicalDevice8BitStorageFeatures storage8;
    VkPhysicalDeviceShaderFloat16Int8Features small;
    VkPhysicalDeviceShaderAtomicInt64Features atomic64;
    VkPhysicalDeviceBufferDeviceAddressFeatures address;
    VkPhysicalDeviceUniformBufferStandardLayoutFeatures layout;
    VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures subgroup;
    VkPhysicalDeviceVulkanMemoryModelFeatures model;
    VkPhysicalDeviceShaderIntegerDotProductFeatures dot;
    VkPhysicalDeviceMaintenance4Features maintenance4;
    VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures zeroing;
    VkPhysicalDeviceRobustness2FeaturesEXT robustness;
};

#define GROUP(member, type, extension, version)                                                                        \
    {offsetof(struct features, member), VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, extension, version}

// In the order of the struct's members.
static const struct feature_group {
    size_t offset;
    VkStructureType type;
    const char *extension;
    uint32_t core_version;
} groups[] = {
    GROUP(core, FEATURES_2, NULL, VK_API_VERSION_1_1),
    GROUP(storage16, 16BIT_STORAGE_FEATURES, NULL, VK_API_VERSION_1_1),
    GROUP(pointers, VARIABLE_POINTERS_FEATURES, NULL, VK_API_VERSION_1_1),
    GROUP(storage8, 8BIT_STORAGE_FEATURES, "VK_KHR_8bit_storage", VK_API_VERSION_1_2),
    GROUP(small, SHADER_FLOAT16_INT8_FEATURES, "VK_KHR_shader_float16_int8", VK_API_VERSION_1_2),
    GROUP(atomic64, SHADER_ATOMIC_INT64_FEATURES, "VK_KHR_shader_atomic_int64", VK_API_VERSION_1_2),
    GROUP(address, BUFFER_DEVICE_ADDRESS_FEATURES, "VK_KHR_buffer_device_address", VK_API_VERSION_1_2),
    GROUP(layout, UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES, "VK_KHR_uniform_buffer_standard_layout", VK_API_VERSION_1_2),
    GROUP(subgroup, SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, "VK_KHR_shader_subgroup_extended_types",
          VK_API_VERSION_1_2),
    GROUP(model, VULKAN_MEMORY_MODEL_FEATURES, "VK_KHR_vulkan_memory_model", VK_API_VERSION_1_2),
    GROUP(dot, SHADER_INTEGER_DOT_PRODUCT_FEATURES, "VK_KHR_shader_integer_dot_product", VK_API_VERSION_1_3),
    GROUP(maintenance4, MAINTENANCE_4_FEATURES, "VK_KHR_maintenance4", VK_API_VERSION_1_3),
    GROUP(zeroing, ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES, "VK_KHR_zero_initialize_workgroup_memory",
          VK_API_VERSION_1_3),
    GROUP(robustness, ROBUSTNESS_2_FEATURES_EXT, "VK_EXT_robustness2", NEVER_CORE),
};

struct feature {
    size_t offset;
    const char *name;
    bool is_required;
};

#define NEEDS(group, member) {offsetof(struct features, group.member), #member, true}
// For what a capability suggests but does not declare, such as small types in buffers.
#define WANTS(group, member) {offsetof(struct features, group.member), #member, false}

static const struct {
    SpvCapability capability;
    struct feature feature;
} capability_features[] = {
    {SpvCapabilityInt8, NEEDS(small, shaderInt8)},
    {SpvCapabilityInt8, WANTS(storage8, storageBuffer8BitAccess)},
    {SpvCapabilityInt8, WANTS(storage8, uniformAndStorageBuffer8BitAccess)},
    {SpvCapabilityInt8, WANTS(storage8, storagePushConstant8)},
    {SpvCapabilityInt16, NEEDS(core.features, shaderInt16)},
    {SpvCapabilityInt16, WANTS(storage16, storageBuffer16BitAccess)},
    {SpvCapabilityInt16, WANTS(storage16, uniformAndStorageBuffer16BitAccess)},
    {SpvCapabilityInt16, WANTS(storage16, storagePushConstant16)},
    {SpvCapabilityFloat16, NEEDS(small, shaderFloat16)},
    {SpvCapabilityFloat16, WANTS(storage16, storageBuffer16BitAccess)},
    {SpvCapabilityFloat16, WANTS(storage16, uniformAndStorageBuffer16BitAccess)},
    {SpvCapabilityFloat16, WANTS(storage16, storagePushConstant16)},
    {SpvCapabilityInt64, NEEDS(core.features, shaderInt64)},
    {SpvCapabilityFloat64, NEEDS(core.features, shaderFloat64)},
    {SpvCapabilityInt64Atomics, NEEDS(atomic64, shaderBufferInt64Atomics)},
    {SpvCapabilityInt64Atomics, WANTS(atomic64, shaderSharedInt64Atomics)},
    {SpvCapabilityStorageBuffer8BitAccess, NEEDS(storage8, storageBuffer8BitAccess)},
    {SpvCapabilityUniformAndStorageBuffer8BitAccess, NEEDS(storage8, uniformAndStorageBuffer8BitAccess)},
    {SpvCapabilityStoragePushConstant8, NEEDS(storage8, storagePushConstant8)},
    {SpvCapabilityStorageBuffer16BitAccess, NEEDS(storage16, storageBuffer16BitAccess)},
    {SpvCapabilityUniformAndStorageBuffer16BitAccess, NEEDS(storage16, uniformAndStorageBuffer16BitAccess)},
    {SpvCapabilityStoragePushConstant16, NEEDS(storage16, storagePushConstant16)},
    {SpvCapabilityVariablePointersStorageBuffer, NEEDS(pointers, variablePointersStorageBuffer)},
    {SpvCapabilityVariablePointers, NEEDS(pointers, variablePointersStorageBuffer)},
    {SpvCapabilityVariablePointers, NEEDS(pointers, variablePointers)},
    {SpvCapabilityStorageImageReadWithoutFormat, WANTS(core.features, shaderStorageImageReadWithoutFormat)},
    {SpvCapabilityStorageImageWriteWithoutFormat, WANTS(core.features, shaderStorageImageWriteWithoutFormat)},
    {SpvCapabilityPhysicalStorageBufferAddresses, NEEDS(address, bufferDeviceAddress)},
    {SpvCapabilityGroupNonUniform, WANTS(subgroup, shaderSubgroupExtendedTypes)},
    {SpvCapabilityVulkanMemoryModel, NEEDS(model, vulkanMemoryModel)},
    {SpvCapabilityVulkanMemoryModelDeviceScope, NEEDS(model, vulkanMemoryModelDeviceScope)},
    {SpvCapabilityDotProduct, NEEDS(dot, shaderIntegerDotProduct)},
};

// SPIR-V extensions that a feature above does not already bring in.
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
};

struct negotiation {
    struct vulkan_program *program;
    struct vulkan_device *device;
    VkExtensionProperties *available;
    uint32_t available_count;
    struct features supported, enabled;
    VECTOR(const char *) enabled_extensions;
};

static bool report_missing(const struct negotiation *n, const char *what)
{
    return report_error_at(n->device->base.diagnostics, (struct location){.file = n->program->name},
                           "the module needs %s, which %s lacks", what, n->device->base.name);
}

static bool is_available(const struct negotiation *n, const char *extension, uint32_t core_version)
{
    for (uint32_t i = 0; i < n->available_count && extension; i++)
        if (!strcmp(n->available[i].extensionName, extension))
            return true;
    return n->device->version >= core_version;
}

static bool enable_extension(struct negotiation *n, const char *extension, uint32_t core_version)
{
    if (n->device->version >= core_version)
        return true;
    vector_for_each (enabled, &n->enabled_extensions)
        if (!strcmp(*enabled, extension))
            return true;
    vector_push(n->device->base.arena, &n->enabled_extensions, extension);
    return is_available(n, extension, core_version) || report_missing(n, extension);
}

static void link_group(struct features *features, const struct feature_group *group)
{
    VkBaseOutStructure *member = (VkBaseOutStructure *)((char *)features + group->offset);
    if (member->sType)
        return;
    member->sType = group->type;
    if (group->offset) {
        member->pNext = features->core.pNext;
        features->core.pNext = member;
    }
}

static bool enable_feature(struct negotiation *n, struct feature feature)
{
    if (!*(VkBool32 *)((char *)&n->supported + feature.offset))
        return !feature.is_required || report_missing(n, feature.name);
    const struct feature_group *group = &groups[COUNT_OF(groups) - 1];
    while (group->offset > feature.offset)
        group--;
    link_group(&n->enabled, group);
    *(VkBool32 *)((char *)&n->enabled + feature.offset) = VK_TRUE;
    return enable_extension(n, group->extension, group->core_version);
}

static void query_device(struct negotiation *n)
{
    const struct vulkan_functions *api = &n->device->api;
    api->vkEnumerateDeviceExtensionProperties(n->device->physical, NULL, &n->available_count, NULL);
    n->available = arena_array(n->device->base.arena, VkExtensionProperties, n->available_count);
    api->vkEnumerateDeviceExtensionProperties(n->device->physical, NULL, &n->available_count, n->available);
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (is_available(n, groups[i].extension, groups[i].core_version))
            link_group(&n->supported, &groups[i]);
    api->vkGetPhysicalDeviceFeatures2(n->device->physical, &n->supported.core);
    link_group(&n->enabled, &groups[0]);
}

static bool choose_features(struct negotiation *n)
{
    const struct reflection *reflection = &n->program->reflection;
    bool is_enough = enable_feature(n, (struct feature)WANTS(robustness, nullDescriptor));
    vector_for_each (capability, &reflection->capabilities)
        for (size_t i = 0; i < COUNT_OF(capability_features); i++)
            if (capability_features[i].capability == *capability)
                is_enough &= enable_feature(n, capability_features[i].feature);
    vector_for_each (extension, &reflection->extensions)
        for (size_t i = 0; i < COUNT_OF(extensions); i++)
            if (!strcmp(extensions[i].spirv, *extension))
                is_enough &= enable_extension(n, extensions[i].vulkan, extensions[i].core_version);
    if (reflection->has_uniform_buffer)
        is_enough &= enable_feature(n, (struct feature)WANTS(layout, uniformBufferStandardLayout));
    if (reflection->has_local_size_id)
        is_enough &= enable_feature(n, (struct feature)NEEDS(maintenance4, maintenance4));
    if (reflection->has_zeroed_local_memory)
        is_enough &= enable_feature(n, (struct feature)NEEDS(zeroing, shaderZeroInitializeWorkgroupMemory));
    return is_enough;
}

static bool check_float_controls(const struct negotiation *n, const VkPhysicalDeviceFloatControlsProperties *has)
{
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
    vector_for_each (control, &n->program->reflection.float_controls) {
        uint32_t mode = control->mode - SpvExecutionModeDenormPreserve;
        if (!controls[mode].by_width[MIN(control->width / 32, 2)])
            return report_missing(
                n, arena_printf(n->device->base.arena, "shader%sFloat%u", controls[mode].name, control->width));
    }
    return true;
}

static bool check_properties(const struct negotiation *n)
{
    // In the order of both the capabilities and Vulkan's flags.
    static const char *const subgroup_operations[] = {"subgroups",
                                                      "subgroup votes",
                                                      "subgroup arithmetic",
                                                      "subgroup ballots",
                                                      "subgroup shuffles",
                                                      "relative subgroup shuffles",
                                                      "clustered subgroup operations"};
    VkPhysicalDeviceFloatControlsProperties controls = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
    VkPhysicalDeviceSubgroupProperties subgroups = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroups};
    if (is_available(n, "VK_KHR_shader_float_controls", VK_API_VERSION_1_2))
        subgroups.pNext = &controls;
    n->device->api.vkGetPhysicalDeviceProperties2(n->device->physical, &all);
    n->program->subgroup_size = subgroups.subgroupSize;
    vector_for_each (capability, &n->program->reflection.capabilities) {
        uint32_t bit = *capability - SpvCapabilityGroupNonUniform;
        if (bit < COUNT_OF(subgroup_operations) && !(subgroups.supportedOperations >> bit & 1))
            return report_missing(n, subgroup_operations[bit]);
    }
    return check_float_controls(n, &controls);
}

static bool validate(const struct negotiation *n, const struct program_source *source)
{
    uint32_t version = n->device->version;
    spv_context context = spvContextCreate(version >= VK_API_VERSION_1_3   ? SPV_ENV_VULKAN_1_3
                                           : version >= VK_API_VERSION_1_2 ? SPV_ENV_VULKAN_1_2
                                                                           : SPV_ENV_VULKAN_1_1);
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetUniformBufferStandardLayout(options, n->supported.layout.uniformBufferStandardLayout);
    spvValidatorOptionsSetAllowLocalSizeId(options, n->supported.maintenance4.maintenance4);
    spvValidatorOptionsSetFriendlyNames(options, false);
    spv_const_binary_t binary = {(const uint32_t *)source->data, source->size / 4};
    spv_diagnostic diagnostic = NULL;
    bool is_valid = spvValidateWithOptions(context, options, &binary, &diagnostic) == SPV_SUCCESS;
    if (!is_valid)
        report_error_at(n->device->base.diagnostics, (struct location){.file = source->name}, "invalid SPIR-V: %s",
                        diagnostic ? diagnostic->error : "no reason given");
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return is_valid;
}

bool create_logical_device(struct vulkan_program *program, const struct program_source *source)
{
    struct scope *scope = &program->scope;
    struct negotiation n = {.program = program, .device = scope->device};
    query_device(&n);
    if (!choose_features(&n) || !check_properties(&n) || !validate(&n, source))
        return false;

    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = n.device->queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &n.enabled.core,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = n.enabled_extensions.count,
                               .ppEnabledExtensionNames = n.enabled_extensions.items};
    if (!succeeded(scope->diagnostics, scope->api->vkCreateDevice(n.device->physical, &info, NULL, &scope->logical),
                   "open the device"))
        return false;
    program->has_null_descriptors = n.enabled.robustness.nullDescriptor;
    if (n.enabled.address.bufferDeviceAddress)
        scope->get_address = (PFN_vkGetBufferDeviceAddress)scope->api->vkGetDeviceProcAddr(
            scope->logical,
            n.device->version >= VK_API_VERSION_1_2 ? "vkGetBufferDeviceAddress" : "vkGetBufferDeviceAddressKHR");
    return true;
}
