// Where a loop steps a pointer and reads several rows from it, counts the steps instead.
//
//     do x += p[0] * p[n];      =>      q = p + n, t = 0;
//     while (p += 4, ...);              do x += p[t] * q[t]; while (t += 4, ...);
//
// A driver scales each index by the element's size. It does that for free with one addition, but not with two, and the
// count is mostly the same for all work-items, so that it is kept in a scalar register.
#include "spirv/tune/tune.h"

#include <assert.h>

// Each row takes a register.
enum { MOST_ROWS = 8 };

// The index, if `value` is `pointer` plus one that the loop does not change.
static LLVMValueRef invariant_index(const struct loop_summary *loop, LLVMValueRef value, LLVMValueRef pointer)
{
    if (!LLVMIsAGetElementPtrInst(value) || LLVMGetNumOperands(value) != 2 || LLVMGetOperand(value, 0) != pointer)
        return NULL;
    LLVMValueRef index = LLVMGetOperand(value, 1);
    for (unsigned i = 0; LLVMIsAInstruction(index) && i < loop->block_count; i++)
        if (loop->blocks[i] == LLVMGetInstructionParent(index))
            return NULL;
    return index;
}

static LLVMValueRef build_step(LLVMBuilderRef builder, LLVMValueRef model, LLVMValueRef pointer, LLVMValueRef index)
{
    return LLVMBuildInBoundsGEP2(builder, LLVMGetGEPSourceElementType(model), pointer, &index, 1, "");
}

static LLVMValueRef find_or_build_count(LLVMBuilderRef builder, const struct loop_summary *loop,
                                        LLVMBasicBlockRef latch, LLVMValueRef step)
{
    for_each_phi (phi, loop->blocks[0]) {
        LLVMValueRef next = incoming_from(phi, latch);
        if (LLVMIsNull(incoming_from(phi, loop->preheader)) && LLVMGetInstructionOpcode(next) == LLVMAdd &&
            LLVMGetOperand(next, 0) == phi && LLVMGetOperand(next, 1) == step)
            return phi;
    }
    build_before(builder, LLVMGetFirstInstruction(loop->blocks[0]));
    LLVMValueRef count = LLVMBuildPhi(builder, LLVMTypeOf(step), "");
    build_before(builder, LLVMGetBasicBlockTerminator(latch));
    LLVMValueRef counts[] = {LLVMConstNull(LLVMTypeOf(step)), LLVMBuildAdd(builder, count, step, "")};
    LLVMAddIncoming(count, counts, (LLVMBasicBlockRef[]){loop->preheader, latch}, 2);
    return count;
}

static void count_steps_of(struct lowering *lowering, const struct loop_summary *loop, LLVMValueRef pointer)
{
    unsigned back = LLVMGetIncomingBlock(pointer, 0) == loop->preheader;
    assert(LLVMGetIncomingBlock(pointer, !back) == loop->preheader);
    LLVMValueRef start = LLVMGetIncomingValue(pointer, !back), next = LLVMGetIncomingValue(pointer, back);
    LLVMValueRef step = invariant_index(loop, next, pointer);
    value_list rows = {0};
    for_each_use (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use), index = invariant_index(loop, user, pointer);
        if (index && user != next && !LLVMIsConstant(index) && LLVMIsInBounds(user) &&
            LLVMGetInstructionParent(user) == loop->blocks[0])
            vector_push(&lowering->scratch, &rows, user);
    }
    if (!step || !LLVMIsInBounds(next) || !rows.count || rows.count > MOST_ROWS ||
        value_bits(step) != lowering->target->pointer_bits)
        return;

    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef count = find_or_build_count(builder, loop, LLVMGetIncomingBlock(pointer, back), step);
    vector_for_each (row, &rows) {
        build_before(builder, LLVMGetBasicBlockTerminator(loop->preheader));
        // Without `inbounds` this sum is not taken apart again, for a driver to fold back into the loop.
        LLVMValueRef index = LLVMGetOperand(*row, 1);
        LLVMValueRef first = LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(*row), start, &index, 1, "");
        build_before(builder, *row);
        replace_instruction(*row, build_step(builder, next, first, count));
    }
    LLVMValueRef position = pointer;
    while (LLVMIsAPHINode(position))
        position = LLVMGetNextInstruction(position);
    build_before(builder, position);
    replace_instruction(pointer, build_step(builder, next, start, count));
}

static void count_steps_in_loop(void *context, const struct loop_summary *loop)
{
    struct lowering *lowering = context;
    value_list pointers = {0};
    for_each_phi (phi, loop->blocks[0])
        if (loop->is_innermost && loop->preheader && is_pointer_type(LLVMTypeOf(phi)) && LLVMCountIncoming(phi) == 2)
            vector_push(&lowering->scratch, &pointers, phi);
    vector_for_each (pointer, &pointers)
        count_steps_of(lowering, loop, *pointer);
}

static bool has_pointer_phi(LLVMValueRef function)
{
    for_each_block (block, function)
        for_each_phi (phi, block)
            if (is_pointer_type(LLVMTypeOf(phi)))
                return true;
    return false;
}

void count_steps(struct lowering *lowering, LLVMValueRef function)
{
    if (!has_pointer_phi(function))
        return;
    RUN_PASSES(lowering, function, PASS_LOOP_SIMPLIFY);
    bridge_visit_loops(lowering->runner, function, count_steps_in_loop, lowering);
    bridge_forget_analyses(lowering->runner);
}
