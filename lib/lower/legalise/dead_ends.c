// Removes the control flow that never runs, and that the lowered form has no place for.
//
//     a: br b        x: br b       =>       a: br b
//     b: unreachable                        b: ret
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
