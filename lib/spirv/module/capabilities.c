// The capabilities that a module may declare, with the extension and the Vulkan feature behind each.
#include "spirv/module/module.h"
#include "spirv/spirv.h"

#include <string.h>

enum { NEVER_IN_CORE = INT32_MAX };

// Rows that share an extension are neighbours.
static const struct {
    SpvCapability capability;
    uint32_t core_version; // the first that needs no extension
    const char *extension, *feature;
} table[] = {
    {SpvCapabilityShader, SPIRV_1_3, "SPV_KHR_storage_buffer_storage_class", NULL},
    {SpvCapabilityInt8, 0, NULL, "shaderInt8"},
    {SpvCapabilityInt16, 0, NULL, "shaderInt16"},
    {SpvCapabilityInt64, 0, NULL, "shaderInt64"},
    {SpvCapabilityFloat16, 0, NULL, "shaderFloat16"},
    {SpvCapabilityFloat64, 0, NULL, "shaderFloat64"},
    {SpvCapabilityInt64Atomics, 0, NULL, NULL},
    {SpvCapabilitySampled1D, 0, NULL, NULL},
    {SpvCapabilityImage1D, 0, NULL, NULL},
    {SpvCapabilitySampledBuffer, 0, NULL, NULL},
    {SpvCapabilityImageBuffer, 0, NULL, NULL},
    {SpvCapabilityImageQuery, 0, NULL, NULL},
    {SpvCapabilityStorageImageReadWithoutFormat, 0, NULL, "shaderStorageImageReadWithoutFormat"},
    {SpvCapabilityStorageImageWriteWithoutFormat, 0, NULL, "shaderStorageImageWriteWithoutFormat"},
    {SpvCapabilityGroupNonUniform, 0, NULL, "VK_SUBGROUP_FEATURE_BASIC_BIT"},
    {SpvCapabilityGroupNonUniformArithmetic, 0, NULL, "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"},
    {SpvCapabilityGroupNonUniformBallot, 0, NULL, "VK_SUBGROUP_FEATURE_BALLOT_BIT"},
    {SpvCapabilityGroupNonUniformShuffle, 0, NULL, "VK_SUBGROUP_FEATURE_SHUFFLE_BIT"},
    {SpvCapabilityPhysicalStorageBufferAddresses, SPIRV_1_5, "SPV_KHR_physical_storage_buffer", "bufferDeviceAddress"},
    {SpvCapabilityRoundingModeRTE, SPIRV_1_4, "SPV_KHR_float_controls", NULL},
    {SpvCapabilityDenormPreserve, SPIRV_1_4, "SPV_KHR_float_controls", NULL},
    {SpvCapabilityDenormFlushToZero, SPIRV_1_4, "SPV_KHR_float_controls", NULL},
    {SpvCapabilitySignedZeroInfNanPreserve, SPIRV_1_4, "SPV_KHR_float_controls", NULL},
    {SpvCapabilityDotProduct, SPIRV_1_6, "SPV_KHR_integer_dot_product", "shaderIntegerDotProduct"},
    {SpvCapabilityDotProductInput4x8BitPacked, SPIRV_1_6, "SPV_KHR_integer_dot_product", NULL},
    {CAPABILITY_FMA, NEVER_IN_CORE, "SPV_KHR_fma", NULL},
};

static uint64_t bit_of(SpvCapability capability)
{
    unsigned row = 0;
    while (row < COUNT_OF(table) && table[row].capability != capability)
        row++;
    return (uint64_t)1 << row;
}

void require_capability(struct module *module, SpvCapability capability)
{
    module->capabilities |= bit_of(capability);
}

void declare_capabilities(struct module *module, struct spirv_interface *interface)
{
    const char *last_extension = "";
    for (unsigned row = 0; row < COUNT_OF(table); row++) {
        if (!(module->capabilities >> row & 1))
            continue;
        add_instruction(module, SECTION_CAPABILITIES, SpvOpCapability, WORDS(table[row].capability));
        if (interface->version < table[row].core_version && strcmp(table[row].extension, last_extension) != 0) {
            last_extension = table[row].extension;
            add_with_text(module, SECTION_EXTENSIONS, SpvOpExtension, NULL, 0, last_extension);
        }
        if (table[row].feature)
            vector_push(module->arena, &interface->features, table[row].feature);
    }
}
