// Makes a small private array that is indexed at run time into one vector, which SROA then keeps in registers.
// An access becomes a chain of selects, which is far cheaper than a trip to memory:
//
//     int a[4]; ... x = a[i]    =>    int4 a; ... x = i == 3 ? a.w : i == 2 ? a.z : i == 1 ? a.y : a.x
#include "bifrost/codegen/tune/tune.h"

// An access to the longest takes about 16 tuples, where one to memory counts as 24.
enum { MOST_WORDS = 16 };

static bool is_word_access(struct lowering *lowering, LLVMValueRef user, LLVMValueRef pointer)
{
    bool is_load = LLVMIsALoadInst(user);
    if (!is_load && (!LLVMIsAStoreInst(user) || LLVMGetOperand(user, 0) == pointer))
        return false;
    LLVMTypeRef type = LLVMTypeOf(accessed_value(user));
    return scalar_bits(type) >= 8 && scalar_bits(type) * lane_count(type) % 32 == 0 && LLVMGetAlignment(user) >= 4 &&
           accessed_bytes(lowering->layout, user) <= 4 * MOST_WORDS && !LLVMGetVolatile(user) && !LLVMIsAtomic(user);
}

// Lists the accesses through computed addresses. Fails if the array is used in a way that SROA or we could not follow.
static bool find_accesses(struct lowering *lowering, LLVMValueRef array, value_list *accesses)
{
    struct place {
        LLVMValueRef pointer;
        bool is_computed;
    };
    VECTOR(struct place) places = {0};
    vector_push(&lowering->scratch, &places, (struct place){array, false});
    while (places.count) {
        struct place place = vector_pop(&places);
        for_each_use (use, place.pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            if (LLVMIsAGetElementPtrInst(user)) {
                bool is_computed = place.is_computed;
                for (unsigned i = 1; i < operand_count(user); i++)
                    is_computed |= !LLVMIsAConstantInt(LLVMGetOperand(user, i));
                vector_push(&lowering->scratch, &places, (struct place){user, is_computed});
            } else if (is_word_access(lowering, user, place.pointer)) {
                if (place.is_computed)
                    vector_push(&lowering->scratch, accesses, user);
            } else if (place.is_computed || !LLVMIsAMemIntrinsic(user) ||
                       !LLVMIsAConstantInt(LLVMGetOperand(user, 2))) {
                return false;
            }
        }
    }
    return true;
}

static LLVMValueRef word_index(struct lowering *lowering, LLVMValueRef pointer)
{
    LLVMValueRef offset = constant_i32(lowering, 0);
    for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0))
        offset = add_element_offset(lowering, pointer, offset, false);
    return build_with_constant(lowering->builder, LLVMLShr, offset, 2);
}

static void rewrite_access(struct lowering *lowering, LLVMValueRef array, LLVMTypeRef array_type, LLVMValueRef access)
{
    LLVMBuilderRef builder = lowering->builder;
    build_before(builder, access);
    bool is_load = LLVMIsALoadInst(access);
    LLVMTypeRef words_type = LLVMVectorType(lowering->i32, (unsigned)accessed_bytes(lowering->layout, access) / 4);
    LLVMValueRef words =
        is_load ? LLVMGetPoison(words_type) : build_bitcast(lowering, LLVMGetOperand(access, 0), words_type);
    LLVMValueRef first = word_index(lowering, accessed_pointer(access)),
                 whole = LLVMBuildLoad2(builder, array_type, array, "");
    LLVMSetAlignment(whole, 4);
    for (unsigned i = 0; i < lane_count(words_type); i++) {
        LLVMValueRef index = build_with_constant(builder, LLVMAdd, first, i), lane = constant_i32(lowering, i);
        if (is_load)
            words =
                LLVMBuildInsertElement(builder, words, LLVMBuildExtractElement(builder, whole, index, ""), lane, "");
        else
            whole =
                LLVMBuildInsertElement(builder, whole, LLVMBuildExtractElement(builder, words, lane, ""), index, "");
    }
    if (!is_load)
        LLVMSetAlignment(LLVMBuildStore(builder, whole, array), 4);
    replace_instruction(access, is_load ? LLVMBuildBitCast(builder, words, LLVMTypeOf(access), "") : NULL);
}

void promote_arrays(struct lowering *lowering, LLVMValueRef function)
{
    value_list arrays = {0};
    for_each_instruction (instruction, LLVMGetEntryBasicBlock(function))
        if (LLVMIsAAllocaInst(instruction) && LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) &&
            constant_operand(instruction, 0) == 1)
            vector_push(&lowering->scratch, &arrays, instruction);
    bool changed = false;
    vector_for_each (array, &arrays) {
        uint64_t size = LLVMABISizeOfType(lowering->layout, LLVMGetAllocatedType(*array));
        value_list accesses = {0};
        if (!size || size > 4 * MOST_WORDS || size % 4 || LLVMGetAlignment(*array) < 4 ||
            !find_accesses(lowering, *array, &accesses))
            continue;
        vector_for_each (access, &accesses)
            rewrite_access(lowering, *array, LLVMVectorType(lowering->i32, (unsigned)size / 4), *access);
        changed |= accesses.count > 0;
    }
    if (changed)
        RUN_PASSES(lowering, function, PASS_DCE, PASS_SROA, PASS_INSTCOMBINE);
}
