// Three small passes that remove what the lowered form has no place for: dead blocks, `unreachable` and `freeze`.
#include "lower/lowering.h"

// Code that cannot run may use its own result, which would send later passes round in circles.
void drop_dead_blocks(struct lowering *lowering, LLVMValueRef function)
{
    (void)lowering;
    bridge_remove_unreachable_blocks(function);
}

// Reaching `unreachable` is undefined, so returning there is as good as anything.
void return_at_unreachable(struct lowering *lowering, LLVMValueRef function)
{
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    for_each_block (block, function) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsAUnreachableInst(terminator))
            continue;
        build_before(lowering->builder, terminator);
        LLVMBuildRet(lowering->builder, LLVMGetTypeKind(result) == LLVMVoidTypeKind ? NULL : LLVMConstNull(result));
        LLVMInstructionEraseFromParent(terminator);
    }
}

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

// What only restrains LLVM can go once its passes are over. To the back ends, poison is just some value.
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
