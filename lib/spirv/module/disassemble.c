// Assembly text, from SPIRV-Tools. Debian's is older than SPV_KHR_fma, so that extension's instruction and capability
// pass through it disguised as others of the same shape, which no module of ours has.
#include "spirv/module/module.h"
#include "spirv/spirv.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

static const struct {
    const char *disguise, *name;
} newer_names[] = {{"OpSubgroupShuffleDownINTEL", "OpFmaKHR"}, {"SubgroupShuffleINTEL", "FMAKHR"}};

static void disguise_newer_instructions(uint32_t *words, size_t count)
{
    enum { HEADER_WORDS = 5 };
    for (uint32_t *next = words + HEADER_WORDS; next < words + count; next += *next >> SpvWordCountShift) {
        SpvOp opcode = *next & SpvOpCodeMask;
        if (opcode == OP_FMA)
            *next ^= OP_FMA ^ SpvOpSubgroupShuffleDownINTEL;
        else if (opcode == SpvOpCapability && next[1] == CAPABILITY_FMA)
            next[1] = SpvCapabilitySubgroupShuffleINTEL;
    }
}

// Strings hold the user's text, and stay as they are.
static void append_with_true_names(struct bytes *out, const char *text)
{
    const char *copied = text;
    bool is_in_string = false;
    for (const char *next = text; *next; next += *next == '\\' ? 2 : 1) {
        is_in_string ^= *next == '"';
        for (size_t i = 0; !is_in_string && *next == ' ' && i < COUNT_OF(newer_names); i++) {
            size_t length = strlen(newer_names[i].disguise);
            if (strncmp(next + 1, newer_names[i].disguise, length) == 0) {
                bytes_printf(out, "%.*s %s", (int)(next - copied), copied, newer_names[i].name);
                copied = next + 1 + length;
            }
        }
    }
    bytes_append(out, copied, strlen(copied));
}

bool disassemble_spirv(const struct bytes *module, struct bytes *out, struct diagnostics *diagnostics)
{
    uint32_t *words = arena_copy(out->arena, module->data, module->size);
    size_t count = module->size / sizeof *words;
    disguise_newer_instructions(words, count);
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text = NULL;
    spv_diagnostic failure = NULL;
    spv_result_t result =
        spvBinaryToText(context, words, count,
                        SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES, &text, &failure);
    if (result == SPV_SUCCESS)
        append_with_true_names(out, text->str);
    else
        report_error(diagnostics, "SPIRV-Tools cannot print this module: %s", failure ? failure->error : "no reason");
    spvDiagnosticDestroy(failure);
    spvTextDestroy(text);
    spvContextDestroy(context);
    return result == SPV_SUCCESS;
}
