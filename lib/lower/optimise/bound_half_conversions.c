// InstCombine takes a conversion from an integer with few significant bits to be exact, even where it overflows a half,
// and so loses the infinity. Clamping the integer to a magnitude that still overflows leaves it no such case.
#include "lower/lowering.h"

enum { HALF_OVERFLOWS = 65535 };

static bool converts_wide_integer(LLVMValueRef value)
{
    return (LLVMIsAUIToFPInst(value) || LLVMIsASIToFPInst(value)) &&
           scalar_bits(LLVMTypeOf(LLVMGetOperand(value, 0))) > 16;
}

static LLVMValueRef clamped_operand(LLVMBuilderRef builder, LLVMValueRef conversion)
{
    LLVMValueRef x = LLVMGetOperand(conversion, 0);
    LLVMTypeRef type = LLVMTypeOf(x);
    LLVMValueRef limit = constant_of(type, HALF_OVERFLOWS);
    if (LLVMIsAUIToFPInst(conversion))
        return BUILD_INTRINSIC(builder, INTRINSIC_UMIN, type, x, limit);
    x = BUILD_INTRINSIC(builder, INTRINSIC_SMIN, type, x, limit);
    return BUILD_INTRINSIC(builder, INTRINSIC_SMAX, type, x, LLVMConstNeg(limit));
}

void bound_half_conversions(struct lowering *lowering, LLVMValueRef function)
{
    LLVMBuilderRef builder = lowering->builder;
    for_each_instruction_in_function (instruction, function) {
        // InstCombine also merges a narrowing with the conversion before it.
        LLVMValueRef conversion = LLVMIsAFPTruncInst(instruction) ? LLVMGetOperand(instruction, 0) : instruction;
        if (!converts_wide_integer(conversion) || scalar_bits(LLVMTypeOf(instruction)) != 16)
            continue;
        build_before(builder, instruction);
        LLVMValueRef operand = clamped_operand(builder, conversion);
        if (conversion != instruction)
            operand = LLVMBuildCast(builder, LLVMGetInstructionOpcode(conversion), operand, LLVMTypeOf(conversion), "");
        LLVMSetOperand(instruction, 0, operand);
    }
}
