// Assembly text, from SPIRV-Tools.
#include "spirv/spirv.h"

#include <spirv-tools/libspirv.h>

bool disassemble_spirv(const struct bytes *module, struct bytes *out, struct diagnostics *diagnostics)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text = NULL;
    spv_diagnostic failure = NULL;
    spv_result_t result =
        spvBinaryToText(context, (const uint32_t *)module->data, module->size / sizeof(uint32_t),
                        SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES, &text, &failure);
    if (result == SPV_SUCCESS)
        bytes_append(out, text->str, text->length);
    else
        report_error(diagnostics, "SPIRV-Tools cannot print this module: %s", failure ? failure->error : "no reason");
    spvDiagnosticDestroy(failure);
    spvTextDestroy(text);
    spvContextDestroy(context);
    return result == SPV_SUCCESS;
}
