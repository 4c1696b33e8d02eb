// LLVM takes a variable out of memory in time proportional to the blocks after it, which is quadratic for a long run of
// loops with a counter each. In a long function this promotes such variables first, by a search back from their loads.
//
//     store i, 0
//     loop: store i, (load i) + 1       =>       loop: n = phi(0, n + 1)
#include "lower/lowering.h"

// These only choose which way a variable is promoted, and were not tuned. A function of fewer blocks takes SROA no
// time, and the other two bound the search for one variable.
enum { LEAST_BLOCKS = 500, MOST_ACCESSES = 16, WIDEST_SPAN = 64 };

static bool is_plain_access(LLVMValueRef access, LLVMValueRef variable)
{
    LLVMValueRef data = LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : LLVMIsALoadInst(access);
    return data && data != variable && LLVMTypeOf(data) == LLVMGetAllocatedType(variable) && !LLVMGetVolatile(access) &&
           !LLVMIsAtomic(access);
}

// Whether its loads lie close together, with a store just before them or among them.
static bool is_short_lived(const struct map *positions, const value_list *accesses)
{
    uint32_t first_load = UINT32_MAX, last_load = 0, last_store = 0;
    vector_for_each (access, accesses) {
        uint32_t position = map_get_number(positions, LLVMGetInstructionParent(*access));
        if (LLVMIsAStoreInst(*access)) {
            last_store = MAX(last_store, position);
        } else {
            first_load = MIN(first_load, position);
            last_load = MAX(last_load, position);
        }
    }
    return last_store && last_load && last_load - MIN(first_load, last_store) <= WIDEST_SPAN;
}

static void promote_if_counter(struct lowering *lowering, const struct map *positions, LLVMValueRef variable)
{
    value_list accesses = {0};
    for_each_use (use, variable) {
        if (accesses.count == MOST_ACCESSES || !is_plain_access(LLVMGetUser(use), variable))
            return;
        vector_push(&lowering->scratch, &accesses, LLVMGetUser(use));
    }
    if (is_short_lived(positions, &accesses))
        bridge_promote_accesses(accesses.items, accesses.count);
}

void promote_counters(struct lowering *lowering, LLVMValueRef function)
{
    if (LLVMCountBasicBlocks(function) < LEAST_BLOCKS)
        return;
    bridge_remove_unreachable_blocks(function);
    struct map positions = {.arena = &lowering->scratch};
    value_list variables = {0};
    for_each_block (block, function)
        map_put_number(&positions, block, positions.count + 1);
    for_each_instruction (instruction, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAAllocaInst(instruction) && scalar_bits(LLVMGetAllocatedType(instruction)))
            vector_push(&lowering->scratch, &variables, instruction);
    vector_for_each (variable, &variables)
        promote_if_counter(lowering, &positions, *variable);
}
