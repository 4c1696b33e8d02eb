// Takes pointers through calls, as their offsets, with a selector for those that may reach several objects.
//
//     ptr f(ptr p, ptr q)             becomes       i32 f(i32 p_offset, i32 q_offset, i32 q_selector)
//
// if p and the result reach one object each, and q two. A result with a selector is a vector of the two.
#include "lower/pointers/pointers.h"

static bool is_pointer_value(LLVMValueRef value)
{
    return is_pointer_or_handle(NULL, LLVMTypeOf(value));
}

static bool has_selector(const struct function_memory *memory, LLVMValueRef receiver)
{
    return recorded_targets(memory, receiver).count > 1;
}

static void replace_parameters(struct function_memory *memory, LLVMValueRef old, LLVMValueRef function)
{
    unsigned next = 0;
    for (LLVMValueRef parameter = LLVMGetFirstParam(old); parameter; parameter = LLVMGetNextParam(parameter)) {
        if (!is_pointer_value(parameter)) {
            LLVMReplaceAllUsesWith(parameter, LLVMGetParam(function, next++));
            continue;
        }
        struct parts parts = new_parts(&memory->splitter, 1 + has_selector(memory, parameter));
        for (unsigned i = 0; i < parts.count; i++)
            parts.values[i] = LLVMGetParam(function, next++);
        set_parts(&memory->splitter, parameter, parts);
    }
}

LLVMValueRef lower_signature(struct function_memory *memory, LLVMValueRef old)
{
    LLVMTypeRef offset_type = memory->module->offset_type, result = result_type_of(old);
    bool has_pointers = is_pointer_or_handle(NULL, result);
    if (has_pointers)
        result = vector_of(offset_type, 1 + has_selector(memory, old));
    VECTOR(LLVMTypeRef) types = {0};
    for (LLVMValueRef parameter = LLVMGetFirstParam(old); parameter; parameter = LLVMGetNextParam(parameter)) {
        has_pointers |= is_pointer_value(parameter);
        vector_push(memory->splitter.arena, &types, is_pointer_value(parameter) ? offset_type : LLVMTypeOf(parameter));
        if (has_selector(memory, parameter))
            vector_push(memory->splitter.arena, &types, memory->lowering->i32);
    }
    if (!has_pointers)
        return old;
    LLVMValueRef function = move_to_new_function(old, result, types.items, types.count);
    replace_parameters(memory, old, function);
    map_put(&memory->replacements, old, function);
    return function;
}

void lower_function_call(struct function_memory *memory, LLVMValueRef call)
{
    struct lowering *lowering = memory->lowering;
    LLVMValueRef callee = called_function(call);
    value_list arguments = {0};
    for (unsigned i = 0; i < operand_count(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        struct pointer pointer =
            is_pointer_value(argument) ? pointer_of(memory, argument) : (struct pointer){.offset = argument};
        vector_push(memory->splitter.arena, &arguments, pointer.offset);
        if (has_selector(memory, LLVMGetParam(callee, i)))
            vector_push(memory->splitter.arena, &arguments, pointer.selector);
    }
    LLVMValueRef result = build_call(lowering->builder, map_get(&memory->replacements, callee), arguments.items);
    if (!is_pointer_value(call)) {
        replace_by_value(&memory->splitter, call, LLVMGetFirstUse(call) ? result : NULL);
        return;
    }
    struct pointer pointer = pointer_at_start(memory, targets_of(memory, call));
    pointer.offset = result;
    if (has_selector(memory, callee)) {
        pointer.offset = LLVMBuildExtractElement(lowering->builder, result, constant_i32(lowering, 0), "");
        pointer.selector = LLVMBuildTrunc(
            lowering->builder, LLVMBuildExtractElement(lowering->builder, result, constant_i32(lowering, 1), ""),
            lowering->i32, "");
    }
    replace_by_pointer(memory, call, pointer);
}

void lower_return(struct function_memory *memory, LLVMValueRef instruction)
{
    struct lowering *lowering = memory->lowering;
    LLVMTypeRef type = result_type_of(memory->function);
    struct pointer pointer = pointer_of(memory, LLVMGetOperand(instruction, 0));
    LLVMValueRef result = pointer.offset;
    if (is_vector_type(type)) {
        LLVMValueRef selector = LLVMBuildZExt(lowering->builder, pointer.selector, scalar_type(type), "");
        result = LLVMBuildInsertElement(lowering->builder, LLVMGetPoison(type), result, constant_i32(lowering, 0), "");
        result = LLVMBuildInsertElement(lowering->builder, result, selector, constant_i32(lowering, 1), "");
    }
    LLVMSetOperand(instruction, 0, result);
}
