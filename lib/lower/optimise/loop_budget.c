// Decides whether LLVM's loop passes run, since they take quadratic time in the number of loops and of their exits.
//
//     for (; i < a; i++) ...                for (; i < a; i++) ...
//     for (; i < b; i++) ...       =>       for (i = freeze i; i < b; i++) ...        if there are many loops
#include "lower/lowering.h"

struct loop_census {
    value_list header_phis;
    struct map positions; // of blocks in reverse postorder, from 1
    unsigned loop_count;
    bool has_crowded_block;
};

static struct loop_census count_loops(struct arena *arena, LLVMValueRef function)
{
    enum { MOST_EDGES_TO_ONE_BLOCK = 600 }; // not tuned: far more than code that people write has
    struct loop_census census = {.positions.arena = arena};
    block_list blocks = order_reachable_blocks(arena, function);
    for (uint32_t i = 0; i < blocks.count; i++) {
        unsigned edges = 0;
        bool is_header = false;
        for_each_use (use, LLVMBasicBlockAsValue(blocks.items[i])) {
            is_header |= !map_get_number(&census.positions, LLVMGetInstructionParent(LLVMGetUser(use)));
            census.has_crowded_block |= ++edges > MOST_EDGES_TO_ONE_BLOCK;
        }
        map_put_number(&census.positions, blocks.items[i], i + 1);
        census.loop_count += is_header;
        if (is_header)
            for_each_phi (phi, blocks.items[i])
                vector_push(arena, &census.header_phis, phi);
    }
    return census;
}

// Scalar evolution takes exponential time on a chain of loops that each count on from where the last stopped. It does
// not look through a freeze.
static void hide_start(struct lowering *lowering, const struct loop_census *census, LLVMValueRef phi)
{
    uint32_t header = map_get_number(&census->positions, LLVMGetInstructionParent(phi));
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMValueRef start = LLVMGetIncomingValue(phi, i), branch = LLVMGetBasicBlockTerminator(from);
        if (map_get_number(&census->positions, from) >= header || !LLVMIsAInstruction(start) ||
            LLVMIsAFreezeInst(start))
            continue;
        build_before(lowering->builder, branch);
        LLVMValueRef hidden = LLVMBuildFreeze(lowering->builder, start, "");
        for (unsigned edge = i; edge < LLVMCountIncoming(phi); edge++)
            if (LLVMGetIncomingBlock(phi, edge) == from)
                LLVMSetOperand(phi, edge, hidden);
    }
}

void budget_loops(struct lowering *lowering, LLVMValueRef function)
{
    enum { LONGEST_CHAIN = 12 }; // each further link can double the time, and 2^12 steps are still few
    struct loop_census census = count_loops(&lowering->scratch, function);
    lowering->optimises_loops =
        census.loop_count && census.loop_count <= lowering->target->most_optimised_loops && !census.has_crowded_block;
    if (lowering->optimises_loops && census.loop_count > LONGEST_CHAIN)
        vector_for_each (phi, &census.header_phis)
            if (is_integer_type(LLVMTypeOf(*phi)))
                hide_start(lowering, &census, *phi);
}
