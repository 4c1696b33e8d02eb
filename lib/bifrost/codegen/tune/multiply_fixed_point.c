// Finds the rounded, shifted product of two signed words, by which quantised networks scale every result, and makes it
// from the products of their halves, without the low word or its carries:
//
//     (int)(((long)a * b + (1 << 30)) >> 31)    =>    2 * a.hi * b.hi + (hadd(a.hi * b.lo + (a.lo * b.lo >> 16),
//                                                                             a.lo * b.hi) + (1 << 13) >> 14)
//
// The libraries that descend from gemmlowp write the same thing as a division, after adding what the product's sign
// chooses: (ab + (ab >= 0 ? 1 << 30 : 1 - (1 << 30))) / (1L << 31). Values may be vectors.
#include "bifrost/codegen/tune/tune.h"

// The average of the two middle products holds the whole product's bits from here up, and has this much room to grow.
enum { LOWEST_BIT = 17, MOST_ROUNDING = 1 << 14 };

// (product + rounding) >> shift
struct scaling {
    LLVMValueRef product;
    int64_t rounding, shift;
    bool is_frozen;
};

static bool is_splat(LLVMValueRef value, int64_t *number)
{
    LLVMValueRef lane = splat_value(value);
    if (!lane)
        return false;
    *number = LLVMConstIntGetSExtValue(lane);
    return true;
}

static bool is_product_of_words(struct lowering *lowering, LLVMValueRef value)
{
    return LLVMGetInstructionOpcode(value) == LLVMMul &&
           bridge_sign_bits(lowering->module, LLVMGetOperand(value, 0)) > 32 &&
           bridge_sign_bits(lowering->module, LLVMGetOperand(value, 1)) > 32;
}

// 1 if the product is at least zero where `test` holds and at most zero elsewhere, -1 for the reverse, and otherwise 0.
static int sign_tested(LLVMValueRef test, LLVMValueRef product)
{
    int64_t bound = 0, factor = 0;
    if (!LLVMIsAICmpInst(test) || !is_splat(LLVMGetOperand(test, 1), &bound))
        return 0;
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    int sign = predicate == LLVMIntSGT && (bound == -1 || bound == 0)  ? 1
               : predicate == LLVMIntSLT && (bound == 0 || bound == 1) ? -1
                                                                       : 0;
    LLVMValueRef subject = LLVMGetOperand(test, 0), first = LLVMGetOperand(product, 0);
    if (subject == product)
        return sign;
    bool tests_factor = subject == first || (LLVMIsASExtInst(first) && subject == LLVMGetOperand(first, 0));
    return !tests_factor || !is_splat(LLVMGetOperand(product, 1), &factor) ? 0 : factor < 0 ? -sign : sign;
}

// A division rounds a negative dividend up, as if 2^shift - 1 were added before a shift.
static bool match_nudge(LLVMValueRef nudge, struct scaling *scaling)
{
    int sign = LLVMIsASelectInst(nudge) ? sign_tested(LLVMGetOperand(nudge, 0), scaling->product) : 0;
    int64_t if_negative = 0;
    return sign && is_splat(LLVMGetOperand(nudge, sign > 0 ? 1 : 2), &scaling->rounding) &&
           is_splat(LLVMGetOperand(nudge, sign > 0 ? 2 : 1), &if_negative) && if_negative <= 0 &&
           if_negative + (INT64_C(1) << scaling->shift) - 1 == scaling->rounding;
}

static bool match_scaling(struct lowering *lowering, LLVMValueRef value, struct scaling *scaling)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    int64_t amount = 0;
    if ((opcode != LLVMLShr && opcode != LLVMAShr && opcode != LLVMSDiv) || value_bits(value) != 64 ||
        !is_splat(LLVMGetOperand(value, 1), &amount) || (opcode == LLVMSDiv && !is_power_of_two((uint64_t)amount)))
        return false;
    LLVMValueRef sum = LLVMGetOperand(value, 0);
    scaling->shift = opcode == LLVMSDiv ? __builtin_ctzll((uint64_t)amount) : amount;
    scaling->is_frozen = LLVMIsAFreezeInst(sum);
    sum = scaling->is_frozen ? LLVMGetOperand(sum, 0) : sum;
    if (scaling->shift < LOWEST_BIT || scaling->shift > 32)
        return false;
    if (opcode != LLVMSDiv && is_product_of_words(lowering, scaling->product = sum))
        return true;
    for (unsigned i = 0; i < 2 && LLVMGetInstructionOpcode(sum) == LLVMAdd; i++) {
        LLVMValueRef addend = LLVMGetOperand(sum, !i);
        if (is_product_of_words(lowering, scaling->product = LLVMGetOperand(sum, i)) &&
            (opcode == LLVMSDiv ? match_nudge(addend, scaling) : is_splat(addend, &scaling->rounding)))
            return scaling->rounding >= 0 && scaling->rounding % (1 << LOWEST_BIT) == 0 &&
                   scaling->rounding >> LOWEST_BIT <= MOST_ROUNDING;
    }
    return false;
}

static LLVMValueRef build_scaling(struct lowering *lowering, struct scaling scaling)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef low[2], high[2];
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef factor = LLVMGetOperand(scaling.product, i);
        factor = LLVMIsASExtInst(factor) ? LLVMGetOperand(factor, 0) : factor;
        factor = LLVMBuildIntCast2(builder, factor, integers_like(LLVMTypeOf(factor), 32), true, "");
        low[i] = build_with_constant(builder, LLVMAnd, factor, UINT16_MAX);
        high[i] = build_with_constant(builder, LLVMAShr, factor, 16);
    }
    LLVMValueRef carried = build_with_constant(builder, LLVMLShr, LLVMBuildMul(builder, low[0], low[1], ""), 16);
    LLVMValueRef middle = LLVMBuildAdd(builder, LLVMBuildMul(builder, high[0], low[1], ""), carried, "");
    middle = build_operation(lowering, INTRINSIC_SHADD, middle, LLVMBuildMul(builder, low[0], high[1], ""), NULL);
    middle = build_with_constant(builder, LLVMAdd, middle, (uint64_t)scaling.rounding >> LOWEST_BIT);
    middle = build_with_constant(builder, LLVMAShr, middle, (uint64_t)scaling.shift - LOWEST_BIT);
    LLVMValueRef top = LLVMBuildMul(builder, high[0], high[1], "");
    top = build_with_constant(builder, LLVMShl, top, 32 - (uint64_t)scaling.shift);
    LLVMValueRef result = LLVMBuildAdd(builder, top, middle, "");
    return scaling.is_frozen ? LLVMBuildFreeze(builder, result, "") : result;
}

void multiply_fixed_point(struct lowering *lowering, LLVMValueRef function)
{
    bool changed = false;
    for_each_instruction_in_function (cut, function) {
        struct scaling scaling = {0};
        if (!LLVMIsATruncInst(cut) || value_bits(cut) > 32 ||
            !match_scaling(lowering, LLVMGetOperand(cut, 0), &scaling))
            continue;
        build_before(lowering->builder, cut);
        LLVMValueRef word = build_scaling(lowering, scaling);
        replace_instruction(cut, LLVMBuildIntCast2(lowering->builder, word, LLVMTypeOf(cut), true, ""));
        changed = true;
    }
    if (changed) // unrolling would count what is left over
        RUN_PASSES(lowering, function, PASS_DCE);
}
