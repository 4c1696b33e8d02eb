// Divides a vector the short way when every dividend turns out to be small, as sums of pixels nearly always are. A
// lane's division takes 3 instructions where its dividend is known to fit 16 bits, and otherwise up to 19:
//
//                     if ((n.x | n.y | n.z | n.w) <= 0xFFFF)
//     q = n / d    =>     q = (n & 0xFFFF) / d
//                     else
//                         q = n / d
//
// A scalar's division would not repay the branch, which also keeps it from being hoisted or shared with a remainder.
#include "bifrost/codegen/tune/tune.h"

enum { FEWEST_LANES = 4 };

static bool is_long_division(struct lowering *lowering, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode != LLVMUDiv && opcode != LLVMSDiv && opcode != LLVMURem && opcode != LLVMSRem)
        return false;
    return value_bits(instruction) == 32 && lane_count(LLVMTypeOf(instruction)) >= FEWEST_LANES &&
           !LLVMIsConstant(LLVMGetOperand(instruction, 1)) &&
           bridge_sign_bits(lowering->module, LLVMGetOperand(instruction, 0)) < 15;
}

static void bypass(struct lowering *lowering, LLVMValueRef division)
{
    LLVMBuilderRef builder = lowering->builder;
    build_before(builder, division);
    LLVMValueRef dividend = LLVMBuildFreeze(builder, LLVMGetOperand(division, 0), ""), all = NULL;
    for (unsigned i = 0; i < lane_count(LLVMTypeOf(dividend)); i++) {
        LLVMValueRef lane = LLVMBuildExtractElement(builder, dividend, constant_i32(lowering, i), "");
        all = all ? LLVMBuildOr(builder, all, lane, "") : lane;
    }
    LLVMValueRef is_small = LLVMBuildICmp(builder, LLVMIntULE, all, constant_i32(lowering, UINT16_MAX), "");
    LLVMSetOperand(division, 0, dividend);
    version_instructions(lowering, &(value_list){&division, 1, 1}, is_small);
    build_before(builder, division);
    LLVMSetOperand(division, 0, build_with_constant(builder, LLVMAnd, dividend, UINT16_MAX));
}

void bypass_division(struct lowering *lowering, LLVMValueRef function)
{
    value_list divisions = {0};
    for_each_instruction_in_function (instruction, function)
        if (is_long_division(lowering, instruction))
            vector_push(&lowering->scratch, &divisions, instruction);
    vector_for_each (division, &divisions)
        bypass(lowering, *division);
}
