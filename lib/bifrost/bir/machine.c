// BIR instructions as the instruction table sees them.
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

bool bir_runs_on(const struct bi_gpu *gpu, const struct bir_instr *instr, enum bi_unit unit)
{
    if (bir_fills_tuple(instr) && unit != BI_FMA)
        return false;
    if (instr->opcode == BI_OP_LEA_ATTR_TEX)
        unit = BI_ADD;
    struct bi_instruction machine = machine_instruction(instr);
    return bi_is_trusted(gpu, unit, &machine);
}

bool bir_is_legal(const struct bi_gpu *gpu, const struct bir_instr *instr)
{
    return bir_runs_on(gpu, instr, BI_FMA) || bir_runs_on(gpu, instr, BI_ADD);
}
