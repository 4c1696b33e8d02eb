// Makes the branches final: empty blocks are bypassed, a branch to an empty end of the kernel ends the thread at once,
// and a block jumps if its successor does not come next. As in Mesa's code, only the last block simply ends; any other
// ends the thread by a jump to address 0.
//
// An empty block that goes back to a loop header stays, because threads meet there before the next iteration.
//
//     b0: BRANCHZ to b3; b1: STORE, then b3; b2: ...; b3: end   =>   b0: BRANCHZ to 0; b1: STORE; JUMP to 0; b2: ...
#include "bifrost/bir/build.h"
#include "bifrost/codegen/passes.h"

#include <assert.h>

static bool can_bypass(const struct bir_block *block)
{
    return !block->first && (!block->successors[0] || block->successors[0]->index > block->index);
}

static void bypass_empty_blocks(struct bir_function *function)
{
    struct bir_block **blocks = arena_array(function->arena, struct bir_block *, function->block_count);
    bir_for_each_block (block, function) {
        assert(!block->phis.count); // their sources would no longer match the predecessors
        blocks[block->index] = block;
    }
    // Each entry becomes the block that stands in for it.
    struct bir_block *next = NULL;
    for (uint32_t i = function->block_count; i-- > 0;) {
        struct bir_block *block = blocks[i];
        if (i && can_bypass(block)) {
            blocks[i] = block->successors[0] ? blocks[block->successors[0]->index] : NULL;
        } else {
            block->next = next;
            block->predecessors.count = 0;
            next = block;
        }
    }
    bir_for_each_block (block, function) {
        bir_for_each_successor (successor, block)
            *successor = blocks[(*successor)->index];
    }
    if (!function->entry->first && function->entry->successors[0])
        function->entry = function->entry->next;
}

// Reverses the integer comparison that only this block's branch reads, if there is one.
static bool reverse_comparison(const struct bir_function *function, struct bir_block *block)
{
    struct bir_instr *test = block->last->previous;
    while (test && !bir_defines(test, block->last->sources[0].index))
        test = test->previous;
    if (!test || (test->opcode != BI_OP_ICMP_I32 && test->opcode != BI_OP_ICMP_S32 && test->opcode != BI_OP_ICMP_U32))
        return false;
    struct bir_instr reversed = *test;
    reversed.modifiers =
        (test->modifiers & ~BI_COMPARE_MASK) | bir_opposite_condition(test->modifiers & BI_COMPARE_MASK);
    if (!bir_is_legal(function->gpu, &reversed))
        return false;
    *test = reversed;
    return true;
}

// Even one more comparison is cheaper than a clause that only jumps.
static void reverse_branch(struct bir_function *function, struct bir_block *block, const uint32_t *uses)
{
    struct bir_builder builder = bir_builder_at_end(function, block);
    struct bir_operand *condition = &block->last->sources[0];
    if (uses[condition->index] > 1 || !reverse_comparison(function, block))
        condition->index =
            bir_op(&builder, BI_OP_CSEL_V2I16, BI_EQ, bir_unmodified(*condition), bir_literal(0), bir_literal(1)).index;
    bir_swap_successors(block);
}

void bir_finish_control_flow(struct bir_function *function)
{
    bypass_empty_blocks(function);
    bir_for_each_block (block, function) {
        if (bir_branch_of(block) && block->successors[0] == block->successors[1]) {
            bir_remove(block, block->last);
            block->successors[1] = NULL;
        }
        for (unsigned side = 0; side < 2; side++)
            bir_add_edge(function, block, side, block->successors[side]);
    }
    const uint32_t *uses = NULL;
    bir_for_each_block (block, function) {
        struct bir_block *successor = block->successors[0];
        if (bir_branch_of(block)) {
            if (block->next && block->successors[1] == block->next)
                reverse_branch(function, block, uses = uses ? uses : bir_count_uses(function, function->arena));
            else if (!successor || successor != block->next)
                bir_split_edge(function, block, 0);
        } else if (successor != block->next) {
            struct bir_builder builder = bir_builder_at_end(function, block);
            bir_emit(&builder, BI_OP_JUMP, 0, BIR_SOURCES(bir_literal(0)), 0);
        }
    }
    bir_number_blocks(function);
}
