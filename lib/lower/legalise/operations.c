// The OPTIONAL rows of intrinsics.def in terms of simpler operations, for any integer width and vector length.
#include "lower/lowering.h"

bool target_has_operation(const struct target *target, enum intrinsic intrinsic, LLVMTypeRef type)
{
    LLVMTypeRef scalar = scalar_type(type);
    unsigned bits = scalar_bits(scalar);
    bool is_universal =
        intrinsic == INTRINSIC_CTLZ || intrinsic == INTRINSIC_CTPOP || intrinsic == INTRINSIC_BITREVERSE;
    return !intrinsic_is_optional(intrinsic) || (is_universal && bits == 32) ||
           (bits > 1 && (is_float_type(scalar) || is_legal_integer(target, bits)) &&
            target->has_operation(target, intrinsic, scalar));
}

static LLVMValueRef resize(LLVMBuilderRef builder, LLVMValueRef value, unsigned bits, bool is_signed)
{
    return LLVMBuildIntCast2(builder, value, integers_like(LLVMTypeOf(value), bits), is_signed, "");
}

static LLVMValueRef unary(struct lowering *lowering, enum intrinsic intrinsic, LLVMValueRef value)
{
    return build_operation(lowering, intrinsic, value, NULL, NULL);
}

static LLVMValueRef choose(LLVMBuilderRef builder, LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b,
                           LLVMValueRef chosen, LLVMValueRef other)
{
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, predicate, a, b, ""), chosen, other, "");
}

static LLVMValueRef sign_mask(LLVMBuilderRef builder, LLVMValueRef value)
{
    return build_with_constant(builder, LLVMAShr, value, value_bits(value) - 1);
}

static LLVMValueRef largest_signed(LLVMBuilderRef builder, LLVMTypeRef type)
{
    return build_with_constant(builder, LLVMLShr, LLVMConstAllOnes(type), 1);
}

// Counts and reversals of fewer than 32 bits, in 32.
static LLVMValueRef scan_narrow(struct lowering *lowering, enum intrinsic intrinsic, LLVMValueRef value)
{
    LLVMBuilderRef builder = lowering->builder;
    unsigned bits = value_bits(value);
    LLVMValueRef result = unary(lowering, intrinsic, resize(builder, value, 32, false));
    if (intrinsic != INTRINSIC_CTPOP)
        result = build_with_constant(builder, intrinsic == INTRINSIC_CTLZ ? LLVMSub : LLVMLShr, result, 32 - bits);
    return resize(builder, result, bits, false);
}

// Counts and reversals of more than 32 bits, from those of the low word and the rest.
static LLVMValueRef scan_wide(struct lowering *lowering, enum intrinsic intrinsic, LLVMValueRef value)
{
    LLVMBuilderRef builder = lowering->builder;
    unsigned bits = value_bits(value), rest = bits - 32;
    LLVMValueRef high = resize(builder, build_with_constant(builder, LLVMLShr, value, 32), rest, false);
    LLVMValueRef of_low = unary(lowering, intrinsic, resize(builder, value, 32, false));
    LLVMValueRef of_high = unary(lowering, intrinsic, high);
    if (intrinsic == INTRINSIC_BITREVERSE || intrinsic == INTRINSIC_BSWAP) {
        LLVMValueRef top = build_with_constant(builder, LLVMShl, resize(builder, of_low, bits, false), rest);
        return LLVMBuildOr(builder, top, resize(builder, of_high, bits, false), "");
    }
    of_high = resize(builder, of_high, 32, false);
    LLVMValueRef count = intrinsic == INTRINSIC_CTPOP
                             ? LLVMBuildAdd(builder, of_low, of_high, "")
                             : choose(builder, LLVMIntEQ, high, LLVMConstNull(LLVMTypeOf(high)),
                                      build_with_constant(builder, LLVMAdd, of_low, rest), of_high);
    return resize(builder, count, bits, false);
}

static LLVMValueRef swap_word(struct lowering *lowering, LLVMValueRef word)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef eight = constant_of(LLVMTypeOf(word), 8);
    LLVMValueRef even =
        build_with_constant(builder, LLVMAnd, build_operation(lowering, INTRINSIC_FSHL, word, word, eight), 0x00FF00FF);
    LLVMValueRef odd =
        build_with_constant(builder, LLVMAnd, build_operation(lowering, INTRINSIC_FSHR, word, word, eight), 0xFF00FF00);
    return LLVMBuildOr(builder, even, odd, "");
}

static LLVMValueRef count_trailing_zeros(struct lowering *lowering, LLVMValueRef value)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef lower = build_with_constant(builder, LLVMSub, value, 1);
    return unary(lowering, INTRINSIC_CTPOP, LLVMBuildAnd(builder, lower, LLVMBuildNot(builder, value, ""), ""));
}

// `near` moves by the count in `direction`, and `far` fills the gap.
static LLVMValueRef funnel_shift(LLVMBuilderRef builder, LLVMOpcode direction, LLVMValueRef near, LLVMValueRef far,
                                 LLVMValueRef count)
{
    unsigned bits = value_bits(near);
    LLVMTypeRef type = LLVMTypeOf(near);
    LLVMOpcode back = direction == LLVMShl ? LLVMLShr : LLVMShl, reduce = is_power_of_two(bits) ? LLVMAnd : LLVMURem;
    unsigned modulus = reduce == LLVMAnd ? bits - 1 : bits;
    count = build_with_constant(builder, reduce, count, modulus);
    LLVMValueRef moved = LLVMBuildBinOp(builder, direction, near, count, ""), filling = NULL;
    if (near == far || LLVMIsConstant(count)) {
        LLVMValueRef rest =
            build_with_constant(builder, reduce, LLVMBuildSub(builder, constant_of(type, bits), count, ""), modulus);
        filling = LLVMBuildBinOp(builder, back, far, rest, "");
        if (near != far)
            filling = choose(builder, LLVMIntEQ, count, LLVMConstNull(type), LLVMConstNull(type), filling);
    } else {
        // Two steps, because a count of zero would otherwise shift by the whole width.
        LLVMValueRef rest = LLVMBuildSub(builder, constant_of(type, bits - 1), count, "");
        filling = LLVMBuildBinOp(builder, back, build_with_constant(builder, back, far, 1), rest, "");
    }
    return LLVMBuildOr(builder, moved, filling, "");
}

static LLVMValueRef saturate_signed(LLVMBuilderRef builder, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef result = LLVMBuildBinOp(builder, opcode, a, b, "");
    LLVMValueRef could_overflow = LLVMBuildXor(builder, b, opcode == LLVMAdd ? result : a, "");
    LLVMValueRef overflow = LLVMBuildAnd(builder, LLVMBuildXor(builder, a, result, ""), could_overflow, "");
    LLVMValueRef limit = LLVMBuildXor(builder, sign_mask(builder, a), largest_signed(builder, LLVMTypeOf(a)), "");
    return choose(builder, LLVMIntSLT, overflow, LLVMConstNull(LLVMTypeOf(a)), limit, result);
}

static LLVMValueRef average(LLVMBuilderRef builder, LLVMOpcode shift, bool rounds_up, LLVMValueRef a, LLVMValueRef b)
{
    // A GPU computes on bytes in words anyway, and there the sum cannot overflow.
    if (value_bits(a) == 8) {
        bool is_signed = shift == LLVMAShr;
        LLVMValueRef sum =
            LLVMBuildAdd(builder, resize(builder, a, 32, is_signed), resize(builder, b, 32, is_signed), "");
        return resize(builder,
                      build_with_constant(builder, shift, build_with_constant(builder, LLVMAdd, sum, rounds_up), 1), 8,
                      false);
    }
    LLVMValueRef half_difference = build_with_constant(builder, shift, LLVMBuildXor(builder, a, b, ""), 1);
    LLVMValueRef common = LLVMBuildBinOp(builder, rounds_up ? LLVMOr : LLVMAnd, a, b, "");
    return LLVMBuildBinOp(builder, rounds_up ? LLVMSub : LLVMAdd, common, half_difference, "");
}

static LLVMValueRef multiply_high_by_widening(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b, bool is_signed)
{
    unsigned bits = value_bits(a), wide = MAX(2 * bits, 32);
    LLVMValueRef wide_a = resize(builder, a, wide, is_signed), wide_b = resize(builder, b, wide, is_signed);
    return resize(builder, build_with_constant(builder, LLVMLShr, LLVMBuildMul(builder, wide_a, wide_b, ""), bits),
                  bits, false);
}

// No sum here can carry out of 32 bits.
static LLVMValueRef multiply_high_by_halves(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef a_low = build_with_constant(builder, LLVMAnd, a, 0xFFFF),
                 a_high = build_with_constant(builder, LLVMLShr, a, 16);
    LLVMValueRef b_low = build_with_constant(builder, LLVMAnd, b, 0xFFFF),
                 b_high = build_with_constant(builder, LLVMLShr, b, 16);
    LLVMValueRef lowest = build_with_constant(builder, LLVMLShr, LLVMBuildMul(builder, a_low, b_low, ""), 16);
    LLVMValueRef first = LLVMBuildAdd(builder, LLVMBuildMul(builder, a_high, b_low, ""), lowest, "");
    LLVMValueRef first_low = build_with_constant(builder, LLVMAnd, first, 0xFFFF);
    LLVMValueRef second = LLVMBuildAdd(builder, LLVMBuildMul(builder, a_low, b_high, ""), first_low, "");
    LLVMValueRef first_high = build_with_constant(builder, LLVMLShr, first, 16);
    LLVMValueRef top = LLVMBuildAdd(builder, LLVMBuildMul(builder, a_high, b_high, ""), first_high, "");
    return LLVMBuildAdd(builder, top, build_with_constant(builder, LLVMLShr, second, 16), "");
}

// Reading a negative factor as unsigned adds the other factor to the high half.
static LLVMValueRef multiply_high_signed(struct lowering *lowering, LLVMValueRef a, LLVMValueRef b)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef high = build_operation(lowering, INTRINSIC_UMUL_HIGH, a, b, NULL);
    high = LLVMBuildSub(builder, high, LLVMBuildAnd(builder, sign_mask(builder, a), b, ""), "");
    return LLVMBuildSub(builder, high, LLVMBuildAnd(builder, sign_mask(builder, b), a, ""), "");
}

static LLVMValueRef copy_sign(LLVMBuilderRef builder, LLVMValueRef magnitude, LLVMValueRef sign)
{
    LLVMTypeRef type = integers_like(LLVMTypeOf(sign), value_bits(sign));
    LLVMValueRef mask = largest_signed(builder, type);
    LLVMValueRef kept = LLVMBuildAnd(builder, LLVMBuildBitCast(builder, magnitude, type, ""), mask, "");
    LLVMValueRef taken = LLVMBuildAnd(builder, LLVMBuildBitCast(builder, sign, type, ""), LLVMConstNot(mask), "");
    return LLVMBuildBitCast(builder, LLVMBuildOr(builder, kept, taken, ""), LLVMTypeOf(sign), "");
}

static LLVMValueRef expand(struct lowering *lowering, enum intrinsic intrinsic, LLVMValueRef a, LLVMValueRef b,
                           LLVMValueRef c)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(a));
    unsigned bits = value_bits(a);
    switch (intrinsic) {
    case INTRINSIC_COPYSIGN: return copy_sign(builder, a, b);
    case INTRINSIC_SMIN: return choose(builder, LLVMIntSLT, a, b, a, b);
    case INTRINSIC_SMAX: return choose(builder, LLVMIntSGT, a, b, a, b);
    case INTRINSIC_UMIN: return choose(builder, LLVMIntULT, a, b, a, b);
    case INTRINSIC_UMAX: return choose(builder, LLVMIntUGT, a, b, a, b);
    case INTRINSIC_ABS: return choose(builder, LLVMIntSLT, a, zero, LLVMBuildNeg(builder, a, ""), a);
    case INTRINSIC_CTTZ: return count_trailing_zeros(lowering, a);
    case INTRINSIC_FSHL: return funnel_shift(builder, LLVMShl, a, b, c);
    case INTRINSIC_FSHR: return funnel_shift(builder, LLVMLShr, b, a, c);
    case INTRINSIC_SADD_SAT: return saturate_signed(builder, LLVMAdd, a, b);
    case INTRINSIC_SSUB_SAT: return saturate_signed(builder, LLVMSub, a, b);
    case INTRINSIC_UADD_SAT:
        return LLVMBuildAdd(builder, build_operation(lowering, INTRINSIC_UMIN, a, LLVMBuildNot(builder, b, ""), NULL),
                            b, "");
    case INTRINSIC_USUB_SAT: return LLVMBuildSub(builder, build_operation(lowering, INTRINSIC_UMAX, a, b, NULL), b, "");
    case INTRINSIC_SHADD: return average(builder, LLVMAShr, false, a, b);
    case INTRINSIC_UHADD: return average(builder, LLVMLShr, false, a, b);
    case INTRINSIC_SRHADD: return average(builder, LLVMAShr, true, a, b);
    case INTRINSIC_URHADD: return average(builder, LLVMLShr, true, a, b);
    case INTRINSIC_UMUL_HIGH:
        return bits == 32 ? multiply_high_by_halves(builder, a, b) : multiply_high_by_widening(builder, a, b, false);
    case INTRINSIC_SMUL_HIGH:
        return bits < 32 ? multiply_high_by_widening(builder, a, b, true) : multiply_high_signed(lowering, a, b);
    default:
        if (bits == 32)
            return swap_word(lowering, a); // every target has the other counts and reversals in 32 bits
        return bits < 32 ? scan_narrow(lowering, intrinsic, a) : scan_wide(lowering, intrinsic, a);
    }
}

LLVMValueRef build_operation(struct lowering *lowering, enum intrinsic intrinsic, LLVMValueRef a, LLVMValueRef b,
                             LLVMValueRef c)
{
    if (!target_has_operation(lowering->target, intrinsic, LLVMTypeOf(a)))
        return expand(lowering, intrinsic, a, b, c);
    if (intrinsic == INTRINSIC_CTLZ || intrinsic == INTRINSIC_CTTZ || intrinsic == INTRINSIC_ABS)
        b = LLVMConstNull(lowering->i1);
    return build_intrinsic(lowering->builder, intrinsic, LLVMTypeOf(a), (LLVMValueRef[]){a, b, c}, c ? 3 : b ? 2 : 1);
}
