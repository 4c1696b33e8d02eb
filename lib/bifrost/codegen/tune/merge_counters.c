// Keeps one of the counters that take the same step round a loop, and finds the others from it. Strength reduction
// gives each address of an unrolled body a counter of its own, whose register nothing could free:
//
//     a = phi(a0, a + step)          a = phi(a0, a + step)
//     b = phi(b0, b + step)    =>    b = a + (b0 - a0)
//
// Either way each costs one addition a turn, but a difference may be a uniform, or be shared or computed again. The
// loops must have one entry and one latch.
#include "bifrost/codegen/tune/tune.h"

// What `phi` adds to itself along its edge `back`, or null.
static LLVMValueRef step_of(LLVMValueRef phi, unsigned back)
{
    LLVMValueRef next = LLVMGetIncomingValue(phi, back);
    for (unsigned i = 0; LLVMGetInstructionOpcode(next) == LLVMAdd && i < 2; i++)
        if (LLVMGetOperand(next, i) == phi)
            return LLVMGetOperand(next, !i);
    return NULL;
}

static void merge_in_block(struct lowering *lowering, LLVMBasicBlockRef header, unsigned back)
{
    struct map leaders = {.arena = &lowering->scratch}; // by step
    LLVMValueRef body = LLVMGetFirstInstruction(header);
    LLVMBasicBlockRef entry = LLVMGetIncomingBlock(body, !back), latch = LLVMGetIncomingBlock(body, back);
    value_list counters = {0};
    for (; LLVMIsAPHINode(body); body = LLVMGetNextInstruction(body))
        if (LLVMTypeOf(body) == lowering->i32 && step_of(body, LLVMGetIncomingBlock(body, 1) == latch))
            vector_push(&lowering->scratch, &counters, body);
    vector_for_each (counter, &counters) {
        LLVMValueRef step = step_of(*counter, LLVMGetIncomingBlock(*counter, 1) == latch),
                     leader = map_get(&leaders, step);
        // The exit test would keep a merged counter's increment alive.
        if (!has_one_use(incoming_from(*counter, latch)))
            continue;
        if (!leader) {
            map_put(&leaders, step, *counter);
            continue;
        }
        build_before(lowering->builder, LLVMGetBasicBlockTerminator(entry));
        LLVMValueRef difference =
            LLVMBuildSub(lowering->builder, incoming_from(*counter, entry), incoming_from(leader, entry), "");
        build_before(lowering->builder, body);
        LLVMValueRef increment = incoming_from(*counter, latch);
        replace_instruction(*counter, LLVMBuildAdd(lowering->builder, leader, difference, ""));
        if (increment != body)
            replace_instruction(increment, NULL);
    }
}

void merge_counters(struct lowering *lowering, LLVMValueRef function)
{
    for_each_block (block, function) {
        LLVMValueRef first = LLVMGetFirstInstruction(block);
        if (!LLVMIsAPHINode(first) || LLVMCountIncoming(first) != 2)
            continue;
        bool loops[2];
        for (unsigned i = 0; i < 2; i++)
            loops[i] = bridge_dominates(lowering->runner, block, LLVMGetIncomingBlock(first, i));
        if (loops[0] != loops[1])
            merge_in_block(lowering, block, loops[1]);
    }
    bridge_forget_analyses(lowering->runner);
}
