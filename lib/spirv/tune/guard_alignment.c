// Tries words first where a long vector of bytes or shorts would be read or written piece by piece. vload16 promises
// only its element's alignment, yet nearly always gets more. Loops are left to version-loops, which tests once for all
// turns.
//
//     v = load <16 x i8> p + n, align 1      =>      v = n % 4 == 0 ? load <4 x i32> p + n, align 4 : as before
#include "spirv/tune/tune.h"

#include "bridge/analysis.h"

// The test and its branch cost RADV about five instructions, which fewer pieces do not repay.
enum { LEAST_PIECES = 8 };

// Null unless `pointer` is a buffer argument plus some offset.
static LLVMValueRef buffer_of(LLVMValueRef pointer)
{
    while (LLVMIsAGetElementPtrInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
    bool is_buffer = LLVMIsAArgument(pointer) && (space == ADDRESS_GLOBAL || space == ADDRESS_CONSTANT);
    return is_buffer && is_kernel(LLVMGetParamParent(pointer)) ? pointer : NULL;
}

static bool is_worth_guarding(struct lowering *lowering, LLVMValueRef access)
{
    if ((!LLVMIsALoadInst(access) && !LLVMIsAStoreInst(access)) || LLVMGetVolatile(access))
        return false;
    LLVMTypeRef type = LLVMTypeOf(accessed_value(access));
    unsigned bytes = scalar_bits(type) / 8 * lane_count(type), alignment = LLVMGetAlignment(access);
    if (alignment >= 4 || bytes % 4 || bytes < LEAST_PIECES * alignment)
        return false;
    LLVMValueRef buffer = buffer_of(accessed_pointer(access));
    return buffer && !(~bridge_known_bits(lowering->module, buffer).zeros & 3) &&
           !(bridge_known_bits(lowering->module, accessed_pointer(access)).ones & 3) &&
           !bridge_loop_depth(lowering->runner, LLVMGetInstructionParent(access));
}

static LLVMValueRef build_is_aligned(struct lowering *lowering, LLVMValueRef pointer)
{
    LLVMValueRef offset = LLVMConstNull(integer_type(lowering, lowering->target->pointer_bits));
    for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0))
        offset = add_element_offset(lowering, pointer, offset, LLVMIsInBounds(pointer));
    offset = LLVMBuildTrunc(lowering->builder, offset, lowering->i32, "");
    return LLVMBuildIsNull(lowering->builder, build_with_constant(lowering->builder, LLVMAnd, offset, 3), "");
}

// The two sides meet as words, which drivers keep packed.
static void guard(struct lowering *lowering, LLVMValueRef access)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef words = vector_of(lowering->i32, (unsigned)accessed_bytes(lowering->layout, access) / 4);
    LLVMValueRef pointer = accessed_pointer(access), data = LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : NULL;
    LLVMBasicBlockRef test = bridge_split_block_before(access), join = LLVMGetInstructionParent(access), sides[2];
    LLVMValueRef results[2];
    build_before(builder, access);
    for (unsigned side = 0; side < 2; side++) {
        sides[side] = LLVMInsertBasicBlockInContext(lowering->context, join, "");
        LLVMPositionBuilderAtEnd(builder, sides[side]);
        LLVMValueRef copy = data ? LLVMBuildStore(builder, data, pointer) : LLVMBuildLoad2(builder, words, pointer, "");
        LLVMSetAlignment(copy, side ? LLVMGetAlignment(access) : 4);
        results[side] = copy;
        LLVMBuildBr(builder, join);
    }
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(test));
    LLVMPositionBuilderAtEnd(builder, test);
    LLVMBuildCondBr(builder, build_is_aligned(lowering, pointer), sides[0], sides[1]);
    build_before(builder, access);
    LLVMValueRef phi = data ? NULL : LLVMBuildPhi(builder, words, "");
    if (phi)
        LLVMAddIncoming(phi, results, sides, 2);
    replace_instruction(access, phi ? LLVMBuildBitCast(builder, phi, LLVMTypeOf(access), "") : NULL);
}

void guard_alignment(struct lowering *lowering, LLVMValueRef function)
{
    value_list accesses = {0};
    for_each_instruction_in_function (access, function)
        if (is_worth_guarding(lowering, access))
            vector_push(&lowering->scratch, &accesses, access);
    bridge_forget_analyses(lowering->runner);
    vector_for_each (access, &accesses)
        guard(lowering, *access);
}
