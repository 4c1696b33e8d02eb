// Clang moves a kernel's body to another function, so that others can call it too. Where none does, this moves it back,
// which saves copying it and simplifying it twice.
//
//     kernel k(x) { k_body(x); }     k_body(x) { ... }       become       kernel k(x) { ... }
#include "lower/calls/calls.h"

#include <string.h>

bool calls_own_body(LLVMValueRef call)
{
    LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
    return is_kernel(caller) && !strcmp(source_name(called_function(call)), value_name(caller));
}

// Clang keeps each parameter in a variable of its own, and loads it from there.
static bool is_parameter(LLVMValueRef value, LLVMValueRef parameter)
{
    if (!LLVMIsALoadInst(value) || !has_one_use(parameter))
        return value == parameter;
    LLVMValueRef store = LLVMIsAStoreInst(LLVMGetUser(LLVMGetFirstUse(parameter)));
    return store && accessed_pointer(store) == accessed_pointer(value);
}

// The function to which `kernel` hands its parameters, if that is all it does.
static LLVMValueRef body_of(LLVMValueRef kernel)
{
    LLVMValueRef last = LLVMGetLastInstruction(LLVMGetEntryBasicBlock(kernel));
    LLVMValueRef call = LLVMIsAReturnInst(last) ? LLVMGetPreviousInstruction(last) : NULL;
    LLVMValueRef body = call ? called_definition(call) : NULL;
    if (!body || LLVMCountBasicBlocks(kernel) != 1 || !calls_own_body(call) || !has_one_use(body) ||
        LLVMGlobalGetValueType(body) != LLVMGlobalGetValueType(kernel))
        return NULL;
    for (LLVMValueRef earlier = call; (earlier = LLVMGetPreviousInstruction(earlier));)
        if (!LLVMIsAAllocaInst(earlier) && !LLVMIsAAddrSpaceCastInst(earlier) && !LLVMIsALoadInst(earlier) &&
            !(LLVMIsAStoreInst(earlier) && LLVMIsAArgument(LLVMGetOperand(earlier, 0))))
            return NULL;
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        if (!is_parameter(LLVMGetOperand(call, i), LLVMGetParam(kernel, i)))
            return NULL;
    return body;
}

void take_back_body(LLVMValueRef kernel)
{
    LLVMValueRef body = body_of(kernel);
    if (!body)
        return;
    LLVMDeleteBasicBlock(LLVMGetEntryBasicBlock(kernel));
    move_body(body, kernel);
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(body, i), LLVMGetParam(kernel, i));
    LLVMDeleteFunction(body);
}
