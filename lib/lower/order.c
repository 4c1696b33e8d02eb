// Depth-first orders of a function's blocks, found on an explicit stack since the graph can be deep.
#include "lower/lowering.h"

struct block_frame {
    LLVMBasicBlockRef block;
    unsigned next_successor;
};

block_list order_blocks(struct arena *arena, const LLVMBasicBlockRef *roots, uint32_t root_count,
                        const struct map *region)
{
    struct map seen = {.arena = arena};
    VECTOR(struct block_frame) stack = {0};
    block_list order = {0};
    for (uint32_t root = 0; root < root_count || stack.count;) {
        LLVMBasicBlockRef next = NULL;
        if (!stack.count) {
            next = roots[root++];
        } else {
            struct block_frame *frame = &vector_last(&stack);
            LLVMValueRef terminator = LLVMGetBasicBlockTerminator(frame->block);
            if (frame->next_successor < LLVMGetNumSuccessors(terminator))
                next = LLVMGetSuccessor(terminator, frame->next_successor++);
            else
                vector_push(arena, &order, vector_pop(&stack).block);
        }
        if (next && !map_get_number(&seen, next) && (!region || map_get_number(region, next))) {
            map_put_number(&seen, next, true);
            vector_push(arena, &stack, (struct block_frame){next, 0});
        }
    }
    for (uint32_t i = 0; i < order.count / 2; i++) {
        LLVMBasicBlockRef late = order.items[i];
        order.items[i] = order.items[order.count - 1 - i];
        order.items[order.count - 1 - i] = late;
    }
    return order;
}

block_list order_reachable_blocks(struct arena *arena, LLVMValueRef function)
{
    return order_blocks(arena, &(LLVMBasicBlockRef){LLVMGetEntryBasicBlock(function)}, 1, NULL);
}

value_list order_instructions(struct arena *arena, LLVMValueRef function)
{
    block_list blocks = order_reachable_blocks(arena, function);
    value_list instructions = {0};
    vector_for_each (block, &blocks)
        for_each_instruction (instruction, *block)
            vector_push(arena, &instructions, instruction);
    return instructions;
}
