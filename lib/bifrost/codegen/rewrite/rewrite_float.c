// Rules for floating point. Only contraction changes any result, and only where the source allows it.
#include "bifrost/codegen/rewrite/rewrite.h"

#define FLOAT_SIGN 0x80000000
#define HALF_SIGNS 0x80008000

// The sign bits of an operation's sources if they are floats that may take abs and neg, or 0.
static uint32_t signs_of_sources(enum bi_opcode opcode)
{
    switch (opcode) {
    case BI_OP_FMA_F32:
    case BI_OP_FADD_F32:
    case BI_OP_FMIN_F32:
    case BI_OP_FMAX_F32:
    case BI_OP_FCMP_F32:
    case BI_OP_FROUND_F32:
    case BI_OP_FRCP_F32:
    case BI_OP_FRSQ_F32: return FLOAT_SIGN;
    case BI_OP_FMA_V2F16:
    case BI_OP_FADD_V2F16:
    case BI_OP_FMIN_V2F16:
    case BI_OP_FMAX_V2F16:
    case BI_OP_FCMP_V2F16:
    case BI_OP_FROUND_V2F16: return HALF_SIGNS;
    default: return 0;
    }
}

static bool fold_sign(struct rewriter *r, struct bir_instr *instr)
{
    uint32_t signs = signs_of_sources(instr->opcode);
    for (unsigned i = 0; signs && i < instr->source_count; i++) {
        struct bir_operand source = instr->sources[i];
        const struct bir_instr *logic = rewrite_definition(r, source);
        if (bir_is_plain_logic(logic, BI_OP_LSHIFT_XOR_I32) && bir_is_literal(logic->sources[1], signs))
            source.neg ^= !source.abs;
        else if (bir_is_plain_logic(logic, BI_OP_LSHIFT_AND_I32) && bir_is_literal(logic->sources[1], ~signs))
            source.abs = true;
        else
            continue;
        source.kind = logic->sources[0].kind;
        source.index = logic->sources[0].index;
        if (rewrite_source(r, instr, i, source))
            return true;
    }
    return false;
}

static bool is_half(const struct bir_instr *instr)
{
    return signs_of_sources(instr->opcode) == HALF_SIGNS;
}

static bool contract(struct rewriter *r, struct bir_instr *instr)
{
    for (unsigned i = 0; i < 2 && instr->may_contract; i++) {
        struct bir_operand term = instr->sources[i];
        const struct bir_instr *product = rewrite_defined_by(r, term, is_half(instr) ? BI_OP_FMA_V2F16 : BI_OP_FMA_F32);
        if (!product || !product->may_contract || product->modifiers || term.abs || term.swizzle ||
            !rewrite_can_absorb(r, term) || !bir_equal(product->sources[2], BIR_NEGATIVE_ZERO))
            continue;
        struct bir_operand factor = term.neg ? bir_negated(product->sources[0]) : product->sources[0];
        if (rewrite_to(r, instr, product->opcode, instr->modifiers,
                       BIR_SOURCES(factor, product->sources[1], instr->sources[!i])))
            return true;
    }
    return false;
}

// Adding -0 changes nothing, so this is a clamp alone. It can run on either unit, or merge into its source.
static bool replace_with_clamp(struct rewriter *r, struct bir_instr *instr, uint32_t clamp, struct bir_operand x)
{
    return rewrite_to(r, instr, is_half(instr) ? BI_OP_FADD_V2F16 : BI_OP_FADD_F32, clamp,
                      BIR_SOURCES(x, BIR_NEGATIVE_ZERO));
}

static bool maximum_to_clamp(struct rewriter *r, struct bir_instr *instr)
{
    return !instr->modifiers && bir_is_literal(instr->sources[1], 0) &&
           replace_with_clamp(r, instr, BI_CLAMP_0_INF, instr->sources[0]);
}

// A clamp takes NaN to its lower bound, so it matches a maximum followed by a minimum, and not the reverse.
static bool minimum_to_clamp(struct rewriter *r, struct bir_instr *instr)
{
    uint32_t one = is_half(instr) ? 0x3c003c00 : 0x3f800000, signs = signs_of_sources(instr->opcode);
    const struct bir_instr *bounded = rewrite_definition(r, instr->sources[0]);
    if (!bounded || instr->modifiers || !bir_is_literal(instr->sources[1], one) || bir_is_modified(instr->sources[0]) ||
        signs_of_sources(bounded->opcode) != signs || !rewrite_can_absorb(r, instr->sources[0]))
        return false;
    if (bounded->modifiers == BI_CLAMP_0_INF)
        return rewrite_to(r, instr, bounded->opcode, BI_CLAMP_0_1, bounded->sources);
    bool is_maximum = bounded->opcode == BI_OP_FMAX_F32 || bounded->opcode == BI_OP_FMAX_V2F16;
    return is_maximum && !bounded->modifiers && bir_is_literal(bounded->sources[1], one | signs) &&
           replace_with_clamp(r, instr, BI_CLAMP_M1_1, bounded->sources[0]);
}

static bool merge_clamp(struct rewriter *r, struct bir_instr *instr)
{
    const struct bir_instr *source = rewrite_definition(r, instr->sources[0]);
    if (!instr->modifiers || !source || source->modifiers || !bir_equal(instr->sources[1], BIR_NEGATIVE_ZERO) ||
        signs_of_sources(source->opcode) != signs_of_sources(instr->opcode) || bir_is_modified(instr->sources[0]))
        return false;
    return rewrite_can_absorb(r, instr->sources[0]) &&
           rewrite_to(r, instr, source->opcode, instr->modifiers, source->sources);
}

// The scaling that starts an exp2 can take over the product that an exp or a power puts before it. That differs only
// where the product is subnormal, and the power of two is then 1 either way.
static bool scale_product(struct rewriter *r, struct bir_instr *instr)
{
    const struct bir_operand *s = instr->sources;
    const struct bir_instr *product = rewrite_defined_by(r, s[0], BI_OP_FMA_F32);
    return product && !product->modifiers && bir_equal(product->sources[2], BIR_NEGATIVE_ZERO) &&
           !bir_is_modified(s[0]) && bir_equal(s[1], bir_float_literal(1.0F)) && rewrite_can_absorb(r, s[0]) &&
           rewrite_to(r, instr, instr->opcode, instr->modifiers,
                      BIR_SOURCES(product->sources[0], product->sources[1], s[2], s[3]));
}

const struct rewrite_rule rewrite_float_rules[] = {
    {fold_sign, {0}},
    {contract, {BI_OP_FADD_F32, BI_OP_FADD_V2F16}},
    {maximum_to_clamp, {BI_OP_FMAX_F32, BI_OP_FMAX_V2F16}},
    {minimum_to_clamp, {BI_OP_FMIN_F32, BI_OP_FMIN_V2F16}},
    {merge_clamp, {BI_OP_FADD_F32, BI_OP_FADD_V2F16}},
    {scale_product, {BI_OP_FMA_RSCALE_F32}},
    {0},
};
