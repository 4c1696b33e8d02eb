// Starts small private variables at zero. Reading one that was never set is undefined, but clspv gives zero and kernels
// written for it may lean on that. Large ones would cost every kernel time, and are left alone.
//
//     int sum;  if (c) sum = 1;       =>       int sum = 0;  if (c) sum = 1;
#include "lower/lowering.h"

enum { LARGEST_ZEROED = 64 }; // bytes: the widest vector of 32-bit lanes

void zero_variables(struct lowering *lowering, LLVMValueRef function)
{
    // Most variables are set before anything else is done to them.
    struct map first_uses = {.arena = &lowering->scratch};
    value_list variables = {0};
    for_each_instruction (instruction, LLVMGetEntryBasicBlock(function)) {
        if (LLVMIsAAllocaInst(instruction))
            vector_push(&lowering->scratch, &variables, instruction);
        for (unsigned i = 0; i < operand_count(instruction); i++)
            if (LLVMIsAAllocaInst(LLVMGetOperand(instruction, i)) &&
                !map_get(&first_uses, LLVMGetOperand(instruction, i)))
                map_put(&first_uses, LLVMGetOperand(instruction, i), instruction);
    }
    vector_for_each (variable, &variables) {
        LLVMTypeRef type = LLVMGetAllocatedType(*variable);
        uint64_t size = LLVMABISizeOfType(lowering->layout, type);
        LLVMValueRef use = map_get(&first_uses, *variable);
        bool is_set = LLVMIsAStoreInst(use) && accessed_pointer(use) == *variable &&
                      accessed_bytes(lowering->layout, use) == size;
        if (is_set || size > LARGEST_ZEROED || LLVMGetTypeKind(type) == LLVMTargetExtTypeKind)
            continue;
        build_before(lowering->builder, LLVMGetNextInstruction(*variable));
        if (member_count(type) && !is_vector_type(type))
            LLVMBuildMemSet(lowering->builder, *variable, constant_of(integer_type(lowering, 8), 0),
                            constant_i32(lowering, (uint32_t)size), LLVMGetAlignment(*variable));
        else
            LLVMSetAlignment(LLVMBuildStore(lowering->builder, LLVMConstNull(type), *variable),
                             LLVMGetAlignment(*variable));
    }
}
