// The hardware's approximations of special functions. G71 lacks the finished tables, and refines coarser ones.
#include "bifrost/codegen/select/select.h"

#include <math.h>

#define ONE bir_float_literal(1.0F)
// Adding this to a float leaves sixteen times its value, rounded, in the low bits of the sum.
#define SIXTEENTHS bir_float_literal(786432.0F)
#define FMA(modifiers, a, b, c) bir_op(builder, BI_OP_FMA_F32, modifiers, a, b, c)
#define FADD(modifiers, a, b) bir_op(builder, BI_OP_FADD_F32, modifiers, a, b)
// (a * b + c) * 2^d
#define RSCALE(modifiers, a, b, c, d) bir_op(builder, BI_OP_FMA_RSCALE_F32, modifiers, a, b, c, d)
#define HALVED bir_literal(UINT32_MAX)

// One Newton step on the mantissa's reciprocal.
static struct bir_operand refined_reciprocal(struct bir_builder *builder, struct bir_operand x)
{
    struct bir_operand guess = bir_op(builder, BI_OP_FRCP_APPROX_F32, 0, x);
    struct bir_operand mantissa = bir_op(builder, BI_OP_FREXPM_F32, 0, x);
    struct bir_operand error = RSCALE(BI_ZERO_WINS, mantissa, bir_negated(guess), ONE, bir_literal(0));
    return RSCALE(0, error, guess, guess, bir_op(builder, BI_OP_FREXPE_F32, 0, bir_negated(x)));
}

static struct bir_operand refined_reciprocal_root(struct bir_builder *builder, struct bir_operand x)
{
    struct bir_operand guess = bir_op(builder, BI_OP_FRSQ_APPROX_F32, 0, x);
    struct bir_operand mantissa = bir_op(builder, BI_OP_FREXPM_F32, BI_FOR_SQRT, x);
    struct bir_operand square = FMA(0, guess, guess, BIR_NEGATIVE_ZERO);
    struct bir_operand error = RSCALE(BI_ZERO_WINS, mantissa, bir_negated(square), ONE, HALVED);
    return RSCALE(BI_ZERO_WINS, error, guess, guess, bir_op(builder, BI_OP_FREXPE_F32, BI_FOR_SQRT, bir_negated(x)));
}

// FEXP takes its argument in 8.24 fixed point, and again as a float for the special cases.
static struct bir_operand table_exp2(struct bir_builder *builder, struct bir_operand x)
{
    struct bir_operand scaled = RSCALE(0, x, ONE, BIR_NEGATIVE_ZERO, bir_literal(24));
    return bir_op(builder, BI_OP_FEXP_F32, 0, bir_op(builder, BI_OP_F32_TO_S32, 0, scaled), scaled);
}

// A table of sixteenths, and a cubic for the rest.
static struct bir_operand polynomial_exp2(struct bir_builder *builder, struct bir_operand x)
{
    struct bir_operand biased = FADD(BI_CLAMP_0_INF, x, SIXTEENTHS);
    struct bir_operand rest = FADD(BI_CLAMP_M1_1, x, bir_negated(FADD(0, biased, bir_negated(SIXTEENTHS))));
    struct bir_operand power = bir_op(builder, BI_OP_FEXP_TABLE_U4, 0, biased);
    struct bir_operand series = FMA(0, rest, bir_literal(0x3d635635), bir_literal(0x3e75fffa));
    series = FMA(0, FMA(0, series, rest, bir_float_literal((float)M_LN2)), rest, BIR_NEGATIVE_ZERO);
    struct bir_operand exponent = bir_op(builder, BI_OP_ARSHIFT_I32, 0, bir_subtract(builder, biased, SIXTEENTHS),
                                         bir_literal(0), bir_literal(4));
    return bir_op(builder, BI_OP_FMAX_F32, BI_NAN_PROPAGATE, RSCALE(BI_CLAMP_0_INF, series, power, power, exponent), x);
}

static struct bir_operand log_exponent(struct bir_builder *builder, struct bir_operand x)
{
    return bir_op(builder, BI_OP_S32_TO_F32, 0, bir_op(builder, BI_OP_FREXPE_F32, BI_FOR_LOG, x));
}

// FLOGD gives log2(m) / (m - 1) for the mantissa m.
static struct bir_operand table_log2(struct bir_builder *builder, struct bir_operand x)
{
    struct bir_operand slope = bir_op(builder, BI_OP_FLOGD_F32, 0, x);
    struct bir_operand excess = bir_op(builder, BI_OP_FADD_LSCALE_F32, 0, bir_float_literal(-1.0F), x);
    return FMA(0, slope, excess, log_exponent(builder, x));
}

// A table brings the mantissa to 1 + y, and three terms give log(1 + y).
static struct bir_operand polynomial_log2(struct bir_builder *builder, struct bir_operand x)
{
    struct bir_operand mantissa = bir_op(builder, BI_OP_FREXPM_F32, BI_FOR_LOG, x);
    struct bir_operand y = FMA(0, mantissa, bir_op(builder, BI_OP_FLOG_TABLE_F32, 0, x), bir_float_literal(-1.0F));
    struct bir_operand coarse = bir_op(builder, BI_OP_FLOG_TABLE_F32, BI_BASE2, x);
    coarse = FADD(0, log_exponent(builder, x), coarse);
    struct bir_operand series =
        FMA(0, y, bir_float_literal((float)(M_LOG2E / 3)), bir_float_literal((float)(-M_LOG2E / 2)));
    series = FMA(0, series, y, bir_float_literal((float)M_LOG2E));
    // The table's infinities, for zero and infinity, must survive whatever the series makes of those.
    return FADD(0, FMA(BI_CLAMP_M1_1, series, y, BIR_NEGATIVE_ZERO), coarse);
}

// Tables at multiples of pi / 32, and a second-order step from there.
static struct bir_operand sine_or_cosine(struct bir_builder *builder, struct bir_operand x, bool is_cosine)
{
    struct bir_operand index = FMA(0, x, bir_float_literal((float)M_2_PI), SIXTEENTHS);
    struct bir_operand step = FMA(0, FADD(0, index, bir_negated(SIXTEENTHS)), bir_float_literal((float)-M_PI_2), x);
    struct bir_operand sine = bir_op(builder, BI_OP_FSIN_TABLE_U6, 0, index),
                       cosine = bir_op(builder, BI_OP_FCOS_TABLE_U6, 0, index);
    struct bir_operand base = is_cosine ? cosine : sine, slope = is_cosine ? bir_negated(sine) : cosine;
    struct bir_operand bend =
        FMA(0, RSCALE(0, step, step, BIR_NEGATIVE_ZERO, HALVED), bir_negated(base), BIR_NEGATIVE_ZERO);
    return FADD(0, FMA(BI_CLAMP_M1_1, step, slope, bend), base);
}

static struct bir_operand approximate(struct bir_builder *builder, enum intrinsic intrinsic, struct bir_operand x)
{
    bool has_tables = builder->function->gpu->features & BI_FAST_TABLES;
    switch (intrinsic) {
    case INTRINSIC_NATIVE_RECIP:
        return has_tables ? bir_op(builder, BI_OP_FRCP_F32, 0, x) : refined_reciprocal(builder, x);
    case INTRINSIC_NATIVE_RSQRT:
        return has_tables ? bir_op(builder, BI_OP_FRSQ_F32, 0, x) : refined_reciprocal_root(builder, x);
    case INTRINSIC_NATIVE_EXP2: return has_tables ? table_exp2(builder, x) : polynomial_exp2(builder, x);
    case INTRINSIC_NATIVE_LOG2: return has_tables ? table_log2(builder, x) : polynomial_log2(builder, x);
    default: return sine_or_cosine(builder, x, intrinsic == INTRINSIC_NATIVE_COS);
    }
}

bool select_native(struct selector *s, LLVMValueRef instruction, enum intrinsic intrinsic)
{
    return intrinsic >= INTRINSIC_NATIVE_RECIP && intrinsic <= INTRINSIC_NATIVE_COS &&
           isel_define(s, instruction, approximate(s->builder, intrinsic, isel_operand(s, instruction, 0)));
}
