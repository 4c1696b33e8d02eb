// Finds out, as a kernel starts, whether the device fuses multiply-adds. GLSL's Fma need not, but all those that are
// decorated NoContraction must be computed alike.
//
// For x = 1 + d with a small d, x * x rounds to 1 + 2d, and only a fused x * x - (1 + 2d) gives d * d. The work-group's
// id goes into d, since a driver may fold constants otherwise than its hardware computes.
#include "spirv/emit/emitter.h"

#include <spirv/unified1/GLSL.std.450.h>

static uint32_t probe_variable(struct emitter *e, unsigned bits)
{
    struct variable *variable = &e->fusion_probes[bits == 64];
    if (!variable->id)
        declare_variable(e, variable, SpvStorageClassPrivate, type_bool(e->module), 0);
    return use_variable(e, variable);
}

uint32_t load_fusion_probe(struct emitter *e, unsigned bits)
{
    return OP(e, SpvOpLoad, type_bool(e->module), probe_variable(e, bits));
}

static uint32_t exactly(struct emitter *e, uint32_t result)
{
    DECORATE(e->module, result, SpvDecorationNoContraction);
    return result;
}

static void run_probe(struct emitter *e, unsigned bits)
{
    uint64_t one = bits == 64 ? 0x3ff0000000000000 : 0x3f800000;
    uint32_t type = type_float(e->module, bits), group = load_builtin(e, BUILTIN_GROUP_ID, 0);
    uint32_t x = word_op(e, SpvOpBitwiseOr, word_op(e, SpvOpBitwiseAnd, group, 0xff), (uint32_t)one | 1);
    if (bits == 64)
        x = OP(e, SpvOpCompositeConstruct, type_words(e->module, 2), x, constant_word(e->module, one >> 32));
    x = OP(e, SpvOpBitcast, type, x);
    uint32_t d = exactly(e, OP(e, SpvOpFSub, type, x, constant_scalar(e->module, type, bits, one)));
    uint32_t rounded = exactly(e, OP(e, SpvOpFNegate, type, exactly(e, OP(e, SpvOpFMul, type, x, x))));
    uint32_t error = exactly(e, GLSL(e, GLSLstd450Fma, type, x, x, rounded));
    uint32_t is_fused = OP(e, SpvOpFOrdEqual, type_bool(e->module), error, exactly(e, OP(e, SpvOpFMul, type, d, d)));
    STATEMENT(e, SpvOpStore, probe_variable(e, bits), is_fused);
}

// A driver drops the probe from a kernel that never reads it.
void run_fusion_probes(struct emitter *e)
{
    e->section = SECTION_PROLOGUE;
    for (unsigned bits = 32; bits <= 64; bits *= 2)
        if (e->survey.probed_widths & bits)
            run_probe(e, bits);
    e->section = SECTION_BODY;
}
