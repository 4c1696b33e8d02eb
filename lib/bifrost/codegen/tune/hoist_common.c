// Moves arithmetic that both sides of a branch do to before it, in whatever order they do it. A warp that splits would
// otherwise do it twice:
//
//     if (c) store p, x * y         t = x * y
//     else   store q, x * y   =>    if (c) store p, t
//                                   else   store q, t
#include "bifrost/codegen/tune/tune.h"

static bool is_only_entered_once(LLVMBasicBlockRef block)
{
    return has_one_use(LLVMBasicBlockAsValue(block));
}

static bool can_hoist(LLVMValueRef instruction)
{
    if (!bridge_can_speculate(instruction) || LLVMIsALoadInst(instruction))
        return false;
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (LLVMIsAInstruction(operand) && LLVMGetInstructionParent(operand) == LLVMGetInstructionParent(instruction))
            return false;
    }
    return true;
}

// An identical instruction shares its operands, so it is among the users of any of them. One that has only constants
// is sought near the start of the block.
static LLVMValueRef find_twin(LLVMValueRef instruction, LLVMBasicBlockRef block)
{
    enum { MOST_TRIES = 32 }; // only to keep the pass linear
    LLVMUseRef use = NULL;
    for (unsigned i = 0; i < operand_count(instruction); i++)
        if (LLVMIsAInstruction(LLVMGetOperand(instruction, i)))
            use = LLVMGetFirstUse(LLVMGetOperand(instruction, i));
    LLVMValueRef other = use ? LLVMGetUser(use) : LLVMGetFirstInstruction(block);
    for (unsigned tried = 0; other && tried < MOST_TRIES; tried++) {
        if (LLVMGetInstructionParent(other) == block && bridge_are_identical(other, instruction))
            return other;
        if (use)
            other = (use = LLVMGetNextUse(use)) ? LLVMGetUser(use) : NULL;
        else
            other = LLVMGetNextInstruction(other);
    }
    return NULL;
}

void hoist_common(struct lowering *lowering, LLVMValueRef function)
{
    (void)lowering;
    for (LLVMBasicBlockRef block = LLVMGetLastBasicBlock(function); block; block = LLVMGetPreviousBasicBlock(block)) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch))
            continue;
        LLVMBasicBlockRef first = LLVMGetSuccessor(branch, 0), second = LLVMGetSuccessor(branch, 1);
        if (!is_only_entered_once(first) || !is_only_entered_once(second))
            continue;
        for_each_instruction (instruction, first) {
            LLVMValueRef twin = can_hoist(instruction) ? find_twin(instruction, second) : NULL;
            if (twin) {
                bridge_speculate_before(instruction, branch);
                replace_instruction(twin, instruction);
            }
        }
    }
}
