// What SPIRV-Tools does for us. Its header defines a variable, so only one C file can include it.
#include "runtime/vulkan/context.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

bool vulkan_validate(struct call *call, const struct vulkan_program *program)
{
    const struct vulkan_device *device = vulkan_device_of(program->base.device);
    spv_context context = spvContextCreate(device->version >= VK_API_VERSION_1_3   ? SPV_ENV_VULKAN_1_3
                                           : device->version >= VK_API_VERSION_1_2 ? SPV_ENV_VULKAN_1_2
                                                                                   : SPV_ENV_VULKAN_1_1);
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetUniformBufferStandardLayout(options, device->features.layout.uniformBufferStandardLayout);
    spvValidatorOptionsSetAllowLocalSizeId(options, device->features.maintenance4.maintenance4);
    spvValidatorOptionsSetFriendlyNames(options, false);
    spv_const_binary_t binary = {program->words, program->word_count};
    spv_diagnostic diagnostic = NULL;
    bool is_valid = spvValidateWithOptions(context, options, &binary, &diagnostic) == SPV_SUCCESS;
    if (!is_valid)
        report_error_at(&call->diagnostics, (struct location){.file = program->base.name}, "invalid SPIR-V: %s",
                        diagnostic ? diagnostic->error : "no reason given");
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return is_valid;
}

struct bytes vulkan_assemble(struct arena *arena, const char *text)
{
    struct bytes module = {.arena = arena};
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_0);
    spv_binary binary = NULL;
    if (spvTextToBinary(context, text, strlen(text), &binary, NULL) == SPV_SUCCESS)
        bytes_append(&module, binary->code, binary->wordCount * sizeof *binary->code);
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
    return module;
}
