// OpenCL gives some value, and goes on, for a division by zero, a conversion out of range and the fourth lane of a
// 3-vector. To LLVM these are undefined behaviour or poison, which would let it remove the code around them.
//
//     q = udiv a, b          =>       q = udiv a, umax(b, 1)
//     i = fptosi x                    i = freeze (fptosi x)
#include "lower/lowering.h"

static void freeze_result(struct lowering *lowering, LLVMValueRef instruction)
{
    build_before(lowering->builder, LLVMGetNextInstruction(instruction));
    LLVMValueRef frozen = LLVMBuildFreeze(lowering->builder, instruction, "");
    LLVMReplaceAllUsesWith(instruction, frozen);
    LLVMSetOperand(frozen, 0, instruction);
}

static void define_division(struct lowering *lowering, LLVMValueRef division, bool is_signed)
{
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    if (LLVMIsConstant(divisor) && bridge_can_speculate(division))
        return;
    build_before(lowering->builder, division);
    LLVMTypeRef type = LLVMTypeOf(divisor);
    LLVMSetOperand(division, 1,
                   BUILD_INTRINSIC(lowering->builder, INTRINSIC_UMAX, type, divisor, constant_of(type, 1)));
    if (is_signed)
        freeze_result(lowering, division);
}

static bool has_poison_lane(LLVMValueRef shuffle)
{
    int source_lanes = (int)lane_count(LLVMTypeOf(LLVMGetOperand(shuffle, 0)));
    for (unsigned i = 0; i < lane_count(LLVMTypeOf(shuffle)); i++) {
        int from = LLVMGetMaskValue(shuffle, i);
        if (from < 0 || LLVMIsPoison(LLVMGetOperand(shuffle, from >= source_lanes)))
            return true;
    }
    return false;
}

// Clang also widens a vector just to blend it into another, which never reads the extra lanes.
static bool is_only_blended(LLVMValueRef shuffle)
{
    if (!has_one_use(shuffle))
        return false;
    LLVMValueRef user = LLVMGetUser(LLVMGetFirstUse(shuffle));
    return lane_count(LLVMTypeOf(shuffle)) > lane_count(LLVMTypeOf(LLVMGetOperand(shuffle, 0))) &&
           (LLVMIsAShuffleVectorInst(user) || LLVMIsAInsertElementInst(user));
}

// Where the operands were constants, Clang has already folded the result to poison.
static void define_constant_operands(struct arena *arena, LLVMValueRef instruction)
{
    bool builds_vector = LLVMIsAShuffleVectorInst(instruction) || LLVMIsAInsertElementInst(instruction);
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        LLVMTypeRef type = LLVMTypeOf(operand);
        if (!LLVMIsConstant(operand) || !scalar_bits(type) || (builds_vector && is_vector_type(type)))
            continue;
        if (LLVMIsPoison(operand))
            LLVMSetOperand(instruction, i, LLVMConstNull(type));
        if (!LLVMIsAConstantVector(operand))
            continue;
        LLVMValueRef *lanes = arena_array(arena, LLVMValueRef, lane_count(type));
        for (unsigned lane = 0; lane < lane_count(type); lane++) {
            lanes[lane] = LLVMGetOperand(operand, lane);
            lanes[lane] = LLVMIsPoison(lanes[lane]) ? LLVMConstNull(scalar_type(type)) : lanes[lane];
        }
        LLVMSetOperand(instruction, i, LLVMConstVector(lanes, lane_count(type)));
    }
}

void pin_unspecified_values(struct lowering *lowering, LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function) {
        define_constant_operands(&lowering->scratch, instruction);
        switch (LLVMGetInstructionOpcode(instruction)) {
        case LLVMUDiv:
        case LLVMURem: define_division(lowering, instruction, false); break;
        case LLVMSDiv:
        case LLVMSRem: define_division(lowering, instruction, true); break;
        case LLVMFPToSI:
        case LLVMFPToUI: freeze_result(lowering, instruction); break;
        case LLVMShuffleVector:
            if (has_poison_lane(instruction) && !is_only_blended(instruction))
                freeze_result(lowering, instruction);
            break;
        default: break;
        }
    }
}
