// Adds a constant displacement again beside each access that uses it. The addition shares the access's tuple, whereas
// holding its result would cost a register:
//
//           a = base + 4
//     loop: load base; load a      =>      loop: load base; load base + 4
#include "bifrost/codegen/tune/tune.h"

bool adds_constant(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return (opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(value))) &&
           LLVMIsAConstantInt(LLVMGetOperand(value, 1));
}

void sink_displacements(struct lowering *lowering, LLVMValueRef function)
{
    for_each_instruction_in_function (access, function) {
        LLVMValueRef offset = is_lowered_access(access) ? LLVMGetOperand(access, 1) : NULL;
        if (!offset || !adds_constant(offset) || LLVMGetInstructionParent(offset) == LLVMGetInstructionParent(access) ||
            has_one_use(LLVMGetOperand(offset, 0)))
            continue;
        build_before(lowering->builder, access);
        LLVMSetOperand(access, 1,
                       LLVMBuildAdd(lowering->builder, LLVMGetOperand(offset, 0), LLVMGetOperand(offset, 1), ""));
    }
}
