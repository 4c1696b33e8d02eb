// BIR instructions as the instruction table sees them, and which of them we trust.
#include "bifrost/bir/bir.h"

static struct bi_instruction machine_instruction(const struct bir_instr *instr)
{
    struct bi_instruction machine = {.opcode = instr->opcode, .modifiers = instr->modifiers};
    for (unsigned i = 0; i < bir_port_source_count(instr); i++) {
        struct bir_operand s = instr->sources[i];
        machine.sources[i] =
            (struct bi_source){.value = s.index, .kind = s.kind, .swizzle = s.swizzle, .abs = s.abs, .neg = s.neg};
    }
    return machine;
}

void bir_to_machine(const struct bir_instr *instr, enum bi_unit unit, struct bi_tuple *tuple)
{
    tuple->instructions[unit] = machine_instruction(instr);
    if (!bir_fills_tuple(instr))
        return;
    struct bi_instruction *fma = &tuple->instructions[BI_FMA], *add = &tuple->instructions[BI_ADD];
    *add = *fma;
    if (instr->opcode == BI_OP_SEG_ADD) {
        add->sources[0] = (struct bi_source){0};
    } else if (instr->opcode == BI_OP_LEA_ATTR_TEX) {
        *fma = (struct bi_instruction){
            .opcode = BI_OP_DTSEL_IMM, .modifiers = BI_ATTRIBUTE_1, .sources = {add->sources[0]}};
        add->sources[0] = (struct bi_source){.kind = BI_SOURCE_T};
    } else {
        add->opcode = BI_OP_ATOM_CX;
        add->modifiers = 0;
        if (instr->opcode == BI_OP_ATOM_C1_RETURN_I32)
            add->sources[2].kind = BI_SOURCE_IGNORED;
    }
}

// The table rates modifiers one by one. These combinations are weaker than their parts.
static bool combines_unproven_parts(const struct bir_instr *instr)
{
    switch (instr->opcode) {
    case BI_OP_IADDC_I32:
    case BI_OP_ISUBB_I32: return !bir_is_literal(instr->sources[2], 0);
    case BI_OP_LSHIFT_AND_I32:
    case BI_OP_LSHIFT_XOR_I32:
    case BI_OP_RSHIFT_OR_I32: return !bir_is_literal(instr->sources[1], 0) && !bir_is_literal(instr->sources[2], 0);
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

bool bir_runs_on(const struct bi_gpu *gpu, const struct bir_instr *instr, enum bi_unit unit)
{
    if (bir_fills_tuple(instr) && unit != BI_FMA)
        return false;
    if (instr->opcode == BI_OP_LEA_ATTR_TEX)
        unit = BI_ADD;
    struct bi_instruction machine = machine_instruction(instr);
    enum bi_evidence evidence;
    enum bi_evidence weakest = replaces_missing_table(gpu, instr->opcode) ? BI_DOCUMENTED : BI_REPORTED;
    return bi_gpu_has(gpu, instr->opcode) && bi_can_modify(unit, &machine, &evidence) && evidence <= weakest &&
           !combines_unproven_parts(instr);
}

bool bir_is_legal(const struct bi_gpu *gpu, const struct bir_instr *instr)
{
    return bir_runs_on(gpu, instr, BI_FMA) || bir_runs_on(gpu, instr, BI_ADD);
}
