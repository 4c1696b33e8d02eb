// Clang compiles `p->x = v` as a load and a store of the whole vector. That is slower, and loses what another work-item
// writes to `p->y` meanwhile. This runs on Clang's own output, where such a load and store are still adjacent.
//
//     store p, (insertelement (load p), v, 1)       =>       store p + 4, v
#include "lower/lowering.h"

// Clang may widen the new value between the load and the merge.
static bool is_unchanged_between(LLVMValueRef load, LLVMValueRef store)
{
    LLVMValueRef next = LLVMGetNextInstruction(load);
    while (LLVMIsAShuffleVectorInst(next) || LLVMIsAInsertElementInst(next))
        next = LLVMGetNextInstruction(next);
    return next == store;
}

static void store_lane(struct lowering *lowering, LLVMValueRef store, LLVMValueRef index, LLVMValueRef value)
{
    uint64_t size = LLVMStoreSizeOfType(lowering->layout, LLVMTypeOf(value));
    LLVMValueRef pointer = LLVMBuildGEP2(lowering->builder, LLVMTypeOf(value), accessed_pointer(store), &index, 1, "");
    LLVMValueRef narrow = LLVMBuildStore(lowering->builder, value, pointer);
    LLVMSetAlignment(narrow, alignment_at(LLVMGetAlignment(store),
                                          LLVMIsAConstantInt(index) ? size * LLVMConstIntGetZExtValue(index) : size));
    LLVMSetVolatile(narrow, LLVMGetVolatile(store));
}

static void narrow_store(struct lowering *lowering, LLVMValueRef store)
{
    LLVMValueRef merge = LLVMGetOperand(store, 0), pointer = accessed_pointer(store);
    if ((!LLVMIsAInsertElementInst(merge) && !LLVMIsAShuffleVectorInst(merge)) || scalar_bits(LLVMTypeOf(merge)) < 8 ||
        LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == ADDRESS_PRIVATE)
        return;
    LLVMValueRef load = LLVMGetOperand(merge, 0), lanes = LLVMGetOperand(merge, 1);
    if (!LLVMIsALoadInst(load) || accessed_pointer(load) != pointer || LLVMTypeOf(load) != LLVMTypeOf(merge) ||
        !has_one_use(load) || !has_one_use(merge) || !is_unchanged_between(load, store))
        return;
    unsigned count = lane_count(LLVMTypeOf(merge));
    for (unsigned i = 0; LLVMIsAShuffleVectorInst(merge) && i < count; i++)
        if (LLVMGetMaskValue(merge, i) != (int)i && LLVMGetMaskValue(merge, i) < (int)count)
            return;

    build_before(lowering->builder, store);
    if (LLVMIsAInsertElementInst(merge))
        store_lane(lowering, store, LLVMGetOperand(merge, 2), lanes);
    for (unsigned i = 0; LLVMIsAShuffleVectorInst(merge) && i < count; i++) {
        unsigned from = (unsigned)LLVMGetMaskValue(merge, i);
        if (from != i)
            store_lane(lowering, store, constant_i32(lowering, i),
                       LLVMBuildExtractElement(lowering->builder, lanes, constant_i32(lowering, from - count), ""));
    }
    LLVMInstructionEraseFromParent(store);
    LLVMInstructionEraseFromParent(merge);
    LLVMInstructionEraseFromParent(load);
}

void store_components(struct lowering *lowering, LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function)
        if (LLVMIsAStoreInst(instruction))
            narrow_store(lowering, instruction);
}
