// Puts code under a test, with a copy of it for when the test fails. The caller can then improve the original.
#include "lower/lowering.h"

struct map version_blocks(struct lowering *lowering, const block_list *blocks, LLVMBasicBlockRef preheader,
                          LLVMValueRef test)
{
    struct map copy_of = copy_blocks(&lowering->scratch, blocks->items, blocks->count);
    vector_for_each (block, blocks) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(*block);
        for (unsigned edge = 0; edge < LLVMGetNumSuccessors(terminator); edge++) {
            if (map_get(&copy_of, LLVMGetSuccessor(terminator, edge)))
                continue;
            for_each_phi (phi, LLVMGetSuccessor(terminator, edge)) {
                LLVMValueRef value = incoming_from(phi, *block), copy = map_get(&copy_of, value);
                LLVMAddIncoming(phi, copy ? &copy : &value, &(LLVMBasicBlockRef){map_get(&copy_of, *block)}, 1);
            }
        }
    }
    LLVMValueRef entry = LLVMGetBasicBlockTerminator(preheader);
    build_before(lowering->builder, entry);
    LLVMBuildCondBr(lowering->builder, test, blocks->items[0], map_get(&copy_of, blocks->items[0]));
    LLVMInstructionEraseFromParent(entry);
    return copy_of;
}

struct map version_instructions(struct lowering *lowering, const value_list *instructions, LLVMValueRef test)
{
    LLVMValueRef after = LLVMGetNextInstruction(vector_last(instructions));
    LLVMBasicBlockRef preheader = bridge_split_block_before(instructions->items[0]);
    LLVMBasicBlockRef block = bridge_split_block_before(after);
    build_before(lowering->builder, after);
    vector_for_each (instruction, instructions) {
        if (!LLVMGetFirstUse(*instruction))
            continue;
        LLVMValueRef phi = LLVMBuildPhi(lowering->builder, LLVMTypeOf(*instruction), "");
        LLVMReplaceAllUsesWith(*instruction, phi);
        LLVMAddIncoming(phi, instruction, &block, 1);
    }
    return version_blocks(lowering, &(block_list){&block, 1, 1}, preheader, test);
}
