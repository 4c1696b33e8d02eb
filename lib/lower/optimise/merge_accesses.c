// Makes one wide access of neighbouring narrow ones, where the target's costs allow.
//
//     a = load p; b = load p + 4      becomes      v = load <2 x i32> p; a = v[0]; b = v[1]
//
// LLVM's vectoriser takes quadratic time in the length of a block, so it is shown long ones in parts.
#include "lower/lowering.h"

void merge_accesses(struct lowering *lowering, LLVMValueRef kernel)
{
    enum { MOST_ACCESSES = 512 };
    bool was_split = false;
    for_each_block (block, kernel) {
        unsigned accesses = 0;
        for_each_instruction (instruction, block) {
            if (accessed_pointer(instruction) && ++accesses % MOST_ACCESSES == 0) {
                bridge_split_block_before(instruction);
                was_split = true;
            }
        }
    }
    RUN_PASSES(lowering, kernel, PASS_LOAD_STORE_VECTORIZER);
    if (was_split)
        RUN_PASSES(lowering, kernel, PASS_SIMPLIFYCFG);
}
