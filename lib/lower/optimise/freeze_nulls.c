// Prepares for LLVM 22's InferAddressSpaces, which gives no space at all to a generic pointer that is computed only
// from null, and then leaves an empty operand where such a pointer meets a real one. A frozen null is plainly generic
// to it.
//
//     p = null + n;  q = c ? p : real        =>        p = (freeze null) + n;  q = c ? p : real
#include "lower/optimise/avoid_cliffs.h"

static bool is_generic(LLVMValueRef value)
{
    return is_pointer_type(LLVMTypeOf(value)) && LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == ADDRESS_GENERIC;
}

static bool is_derived(LLVMValueRef value)
{
    return is_generic(value) && (LLVMIsAGetElementPtrInst(value) || LLVMIsAPHINode(value) || LLVMIsASelectInst(value));
}

static bool points_nowhere(LLVMValueRef value)
{
    return is_generic(value) && LLVMIsConstant(value) && !LLVMIsAGlobalValue(bridge_underlying_object(value));
}

static bool has_real_operand(LLVMValueRef pointer)
{
    for (unsigned i = 0; i < operand_count(pointer); i++) {
        LLVMValueRef operand = LLVMGetOperand(pointer, i);
        if (is_generic(operand) && !is_derived(operand) && !points_nowhere(operand))
            return true;
    }
    return false;
}

// Marks `pointer`, and all that is derived from it.
static void mark_as_real(struct map *is_real, LLVMValueRef pointer)
{
    value_list pending = {0};
    vector_push(is_real->arena, &pending, pointer);
    while (pending.count) {
        pointer = vector_pop(&pending);
        if (!is_derived(pointer) || map_get_number(is_real, pointer))
            continue;
        map_put_number(is_real, pointer, true);
        for_each_use (use, pointer)
            vector_push(is_real->arena, &pending, LLVMGetUser(use));
    }
}

void freeze_nulls(struct lowering *lowering, LLVMValueRef function)
{
    struct map is_real = {.arena = &lowering->scratch}, frozen = {.arena = &lowering->scratch};
    for_each_instruction_in_function (pointer, function)
        if (is_derived(pointer) && has_real_operand(pointer))
            mark_as_real(&is_real, pointer);
    for_each_instruction_in_function (pointer, function) {
        for (unsigned i = 0; is_derived(pointer) && !map_get_number(&is_real, pointer) && i < operand_count(pointer);
             i++) {
            LLVMValueRef operand = LLVMGetOperand(pointer, i);
            if (!points_nowhere(operand))
                continue;
            build_before(lowering->builder, first_in_function(function));
            if (!map_get(&frozen, operand))
                map_put(&frozen, operand, LLVMBuildFreeze(lowering->builder, operand, ""));
            LLVMSetOperand(pointer, i, map_get(&frozen, operand));
        }
    }
}
