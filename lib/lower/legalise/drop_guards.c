// Drops what only restrains LLVM, once its passes are over. To the back ends, poison is just some value.
//
//     y = freeze x
//     c = select y, b, false       =>       c = and x, b
#include "lower/lowering.h"

// A select on booleans with a constant side is an `and` or `or` that stops poison. Otherwise gives null.
static LLVMValueRef as_logic(LLVMBuilderRef builder, LLVMValueRef select)
{
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    for (unsigned side = 1; LLVMTypeOf(select) == LLVMTypeOf(condition) && side <= 2; side++) {
        LLVMValueRef fixed = LLVMGetOperand(select, side);
        if (!LLVMIsAConstantInt(fixed))
            continue;
        bool is_inverted = LLVMIsNull(fixed) == (side == 1);
        return LLVMBuildBinOp(builder, LLVMIsNull(fixed) ? LLVMAnd : LLVMOr,
                              is_inverted ? LLVMBuildNot(builder, condition, "") : condition,
                              LLVMGetOperand(select, 3 - side), "");
    }
    return NULL;
}

void drop_guards(struct lowering *lowering, LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function) {
        LLVMValueRef plain = NULL;
        if (LLVMIsAFreezeInst(instruction) || called_intrinsic(instruction) == INTRINSIC_OPAQUE) {
            plain = LLVMGetOperand(instruction, 0);
            plain = LLVMIsUndef(plain) ? LLVMConstNull(LLVMTypeOf(plain)) : plain;
        } else if (LLVMIsASelectInst(instruction)) {
            build_before(lowering->builder, instruction);
            plain = as_logic(lowering->builder, instruction);
        }
        if (plain)
            replace_instruction(instruction, plain);
    }
}
