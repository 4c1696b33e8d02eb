// Selects floating-point arithmetic, comparisons and conversions. A scalar half is lane 0 of the packed operation.
// Negation and absolute value are bitwise, which is exact even on NaN; the rewrites fold them into arithmetic.
#include "bifrost/codegen/select/select.h"

struct operation {
    struct selector *s;
    struct bir_builder *builder;
    LLVMValueRef instruction;
    struct bir_operand a, b;
    bool is_half; // the first operand
};

#define BY_PRECISION(op, name) ((op)->is_half ? BI_OP_##name##_V2F16 : BI_OP_##name##_F32)

static uint32_t sign_bits(const struct operation *op)
{
    return op->is_half ? 0x80008000 : 0x80000000;
}

static struct bir_operand contractible(const struct operation *op, enum bi_opcode opcode, struct bir_operand b,
                                       struct bir_operand c)
{
    struct bir_instr *instr = bir_emit(op->builder, opcode, 0, BIR_SOURCES(op->a, b, c), 1);
    instr->may_contract = LLVMGetFastMathFlags(op->instruction) & LLVMFastMathAllowContract;
    return bir_value(instr->results[0]);
}

static struct bir_operand test(const struct operation *op, uint32_t condition, struct bir_operand a,
                               struct bir_operand b)
{
    if (op->is_half && !is_vector_type(LLVMTypeOf(op->instruction)))
        a.swizzle = b.swizzle = BI_H00;
    return bir_op(op->builder, BY_PRECISION(op, FCMP), condition | BI_M1, a, b);
}

static struct bir_operand compare_ordered(const struct operation *op, LLVMRealPredicate predicate)
{
    static const uint32_t conditions[] = {[LLVMRealOEQ] = BI_EQ,
                                          [LLVMRealOGT] = BI_GT,
                                          [LLVMRealOGE] = BI_GE,
                                          [LLVMRealOLT] = BI_LT,
                                          [LLVMRealOLE] = BI_LE};
    if (predicate == LLVMRealPredicateFalse)
        return bir_literal(0);
    if (predicate <= LLVMRealOLE)
        return test(op, conditions[predicate], op->a, op->b);
    if (predicate == LLVMRealONE) {
        struct bir_operand is_less = test(op, BI_LT, op->a, op->b);
        return bir_or(op->builder, is_less, test(op, BI_GT, op->a, op->b));
    }
    struct bir_operand is_number = test(op, BI_EQ, op->a, op->a);
    return LLVMIsNull(LLVMGetOperand(op->instruction, 1))
               ? is_number
               : bir_and(op->builder, is_number, test(op, BI_EQ, op->b, op->b));
}

// Each unordered predicate is the opposite of an ordered one, and without NaN is the same as another.
static struct bir_operand compare(const struct operation *op)
{
    LLVMRealPredicate predicate = LLVMGetFCmpPredicate(op->instruction);
    bool has_no_nans = LLVMGetFastMathFlags(op->instruction) & LLVMFastMathNoNaNs;
    if (predicate == LLVMRealUNE || (has_no_nans && predicate == LLVMRealONE))
        return test(op, BI_NE, op->a, op->b);
    if (predicate < LLVMRealUNO || has_no_nans)
        return compare_ordered(op, predicate % LLVMRealUNO);
    return bir_not(op->builder, compare_ordered(op, LLVMRealPredicateTrue - predicate));
}

static struct bir_operand to_integer(const struct operation *op, bool is_signed)
{
    if (!op->is_half)
        return bir_op(op->builder, is_signed ? BI_OP_F32_TO_S32 : BI_OP_F32_TO_U32, BI_RTZ, op->a);
    if (isel_lane_bits(op->instruction) == 32)
        return bir_op(op->builder, is_signed ? BI_OP_F16_TO_S32 : BI_OP_F16_TO_U32, BI_RTZ, bir_swizzled(op->a, BI_H0));
    return bir_op(op->builder, is_signed ? BI_OP_V2F16_TO_V2S16 : BI_OP_V2F16_TO_V2U16, BI_RTZ, op->a);
}

// An integer that float cannot hold exactly is far beyond half's range, so going through float rounds only once.
static struct bir_operand from_integer(const struct operation *op, bool is_signed)
{
    unsigned bits = isel_lane_bits(LLVMGetOperand(op->instruction, 0));
    bool to_half = isel_lane_bits(op->instruction) == 16;
    if (to_half && bits == 16)
        return bir_op(op->builder, is_signed ? BI_OP_V2S16_TO_V2F16 : BI_OP_V2U16_TO_V2F16, 0, op->a);
    struct bir_operand word = isel_extend(op->s, op->a, bits, is_signed);
    struct bir_operand single = bir_op(op->builder, is_signed ? BI_OP_S32_TO_F32 : BI_OP_U32_TO_F32, 0, word);
    return to_half ? bir_op(op->builder, BI_OP_V2F32_TO_V2F16, 0, single, single) : single;
}

static struct bir_operand select_operator(const struct operation *op, LLVMOpcode opcode)
{
    switch (opcode) {
    case LLVMFNeg: return bir_xor(op->builder, op->a, bir_literal(sign_bits(op)));
    case LLVMFAdd: return contractible(op, BY_PRECISION(op, FADD), op->b, bir_literal(0));
    case LLVMFSub: return contractible(op, BY_PRECISION(op, FADD), bir_negated(op->b), bir_literal(0));
    case LLVMFMul: return contractible(op, BY_PRECISION(op, FMA), op->b, BIR_NEGATIVE_ZERO);
    case LLVMFCmp: return compare(op);
    case LLVMFPToSI: return to_integer(op, true);
    case LLVMFPToUI: return to_integer(op, false);
    case LLVMSIToFP: return from_integer(op, true);
    case LLVMUIToFP: return from_integer(op, false);
    case LLVMFPTrunc: return bir_op(op->builder, BI_OP_V2F32_TO_V2F16, 0, op->a, op->a);
    default: return bir_op(op->builder, BI_OP_F16_TO_F32, 0, bir_swizzled(op->a, BI_H0));
    }
}

static struct bir_operand select_call(const struct operation *op, enum intrinsic intrinsic)
{
    struct bir_builder *builder = op->builder;
    switch (intrinsic) {
    case INTRINSIC_FABS: return bir_and(builder, op->a, bir_literal(~sign_bits(op)));
    case INTRINSIC_COPYSIGN:
        return bir_op(builder, BI_OP_MUX_I32, BI_MUX_BIT, op->a, op->b, bir_literal(~sign_bits(op)));
    case INTRINSIC_FMIN: return bir_op(builder, BY_PRECISION(op, FMIN), 0, op->a, op->b);
    case INTRINSIC_FMAX: return bir_op(builder, BY_PRECISION(op, FMAX), 0, op->a, op->b);
    case INTRINSIC_FLOOR: return bir_op(builder, BY_PRECISION(op, FROUND), BI_RTN, op->a);
    case INTRINSIC_CEIL: return bir_op(builder, BY_PRECISION(op, FROUND), BI_RTP, op->a);
    case INTRINSIC_TRUNC: return bir_op(builder, BY_PRECISION(op, FROUND), BI_RTZ, op->a);
    case INTRINSIC_RINT: return bir_op(builder, BY_PRECISION(op, FROUND), 0, op->a);
    case INTRINSIC_LDEXP: return bir_op(builder, BI_OP_LDEXP_F32, 0, op->a, op->b);
    case INTRINSIC_MANTISSA: return bir_op(builder, BI_OP_FREXPM_F32, 0, op->a);
    case INTRINSIC_EXPONENT: return bir_op(builder, BI_OP_FREXPE_F32, 0, op->a);
    case INTRINSIC_UNPACK_HALF:
        return bir_op(builder, BI_OP_F16_TO_F32, 0, bir_swizzled(op->a, op->b.index ? BI_H1 : BI_H0));
    case INTRINSIC_PACK_HALVES: return bir_op(builder, BI_OP_V2F32_TO_V2F16, 0, op->a, op->b);
    default: return bir_op(builder, BY_PRECISION(op, FMA), 0, op->a, op->b, isel_operand(op->s, op->instruction, 2));
    }
}

static bool is_float_operator(LLVMOpcode opcode)
{
    return opcode == LLVMFNeg || opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul || opcode == LLVMFCmp ||
           (opcode >= LLVMFPToUI && opcode <= LLVMFPExt);
}

static bool is_float_call(enum intrinsic intrinsic)
{
    return (intrinsic >= INTRINSIC_FABS && intrinsic <= INTRINSIC_RINT) || intrinsic == INTRINSIC_COPYSIGN ||
           (intrinsic >= INTRINSIC_LDEXP && intrinsic <= INTRINSIC_PACK_HALVES);
}

bool select_float(struct selector *s, LLVMValueRef instruction, enum intrinsic intrinsic)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (!is_float_call(intrinsic) && !is_float_operator(opcode))
        return false;
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    struct operation op = {s, s->builder, instruction, isel_word(s, first, 0), {0}, isel_lane_bits(first) == 16};
    s->uses_half |= op.is_half || LLVMGetTypeKind(scalar_type(LLVMTypeOf(instruction))) == LLVMHalfTypeKind ||
                    intrinsic == INTRINSIC_UNPACK_HALF || intrinsic == INTRINSIC_PACK_HALVES;
    if (operand_count(instruction) > 1)
        op.b = isel_operand(s, instruction, 1);
    return isel_define(s, instruction, intrinsic ? select_call(&op, intrinsic) : select_operator(&op, opcode));
}
