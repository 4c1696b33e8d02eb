// Which instructions the compiler may emit, by the evidence that they work on hardware.
#include "bifrost/isa/gpu.h"

static bool is_zero(struct bi_source source)
{
    return source.kind == BI_SOURCE_LITERAL && !source.value && !source.swizzle && !source.abs && !source.neg;
}

// The table rates modifiers one by one. These combinations are weaker than their parts.
static bool combines_unproven_parts(const struct bi_instruction *instruction)
{
    switch (instruction->opcode) {
    case BI_OP_IADDC_I32:
    case BI_OP_ISUBB_I32: return !is_zero(instruction->sources[2]);
    case BI_OP_LSHIFT_AND_I32:
    case BI_OP_LSHIFT_XOR_I32:
    case BI_OP_RSHIFT_OR_I32: return !is_zero(instruction->sources[1]) && !is_zero(instruction->sources[2]);
    default: return false;
    }
}

static bool replaces_missing_table(const struct bi_gpu *gpu, enum bi_opcode opcode)
{
    switch (opcode) {
    case BI_OP_FRCP_APPROX_F32:
    case BI_OP_FRSQ_APPROX_F32:
    case BI_OP_FEXP_TABLE_U4:
    case BI_OP_FLOG_TABLE_F32:
    case BI_OP_FREXPM_F32:
    case BI_OP_FREXPE_F32:
    case BI_OP_FMA_RSCALE_F32:
    case BI_OP_FMAX_F32: return !(gpu->features & BI_FAST_TABLES);
    default: return false;
    }
}

bool bi_is_trusted(const struct bi_gpu *gpu, enum bi_unit unit, const struct bi_instruction *instruction)
{
    enum bi_evidence evidence;
    enum bi_evidence weakest = replaces_missing_table(gpu, instruction->opcode) ? BI_DOCUMENTED : BI_REPORTED;
    return bi_gpu_has(gpu, instruction->opcode) && bi_can_modify(unit, instruction, &evidence) && evidence <= weakest &&
           !combines_unproven_parts(instruction);
}
