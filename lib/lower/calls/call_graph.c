// Orders of the call graph, found on an explicit stack since it can be deep, and ways to change a function's type.
#include "lower/calls/calls.h"

LLVMValueRef called_definition(LLVMValueRef value)
{
    LLVMValueRef callee = called_function(value);
    return callee && !LLVMIsDeclaration(callee) ? callee : NULL;
}

bool is_shared_function(const struct target *target, LLVMValueRef function)
{
    return target->calls_are_free && is_library_function(function);
}

enum visit { UNVISITED, ON_STACK, FINISHED };

struct call_frame {
    LLVMValueRef function, next_instruction;
};

static bool order_from(struct program *program, struct map *visits, LLVMValueRef root, value_list *functions)
{
    VECTOR(struct call_frame) stack = {0};
    vector_push(visits->arena, &stack, (struct call_frame){root, first_in_function(root)});
    map_put_number(visits, root, ON_STACK);
    while (stack.count) {
        struct call_frame *frame = &vector_last(&stack);
        LLVMValueRef instruction = frame->next_instruction;
        if (!instruction) {
            map_put_number(visits, frame->function, FINISHED);
            vector_push(visits->arena, functions, vector_pop(&stack).function);
            continue;
        }
        frame->next_instruction = next_in_function(instruction);
        LLVMValueRef callee = called_definition(instruction);
        if (!callee)
            continue;
        enum visit visit = map_get_number(visits, callee);
        if (visit == ON_STACK)
            return report_unsupported(program, instruction, "recursive call of '%s': OpenCL C does not allow recursion",
                                      source_name(callee));
        if (visit == UNVISITED) {
            map_put_number(visits, callee, ON_STACK);
            vector_push(visits->arena, &stack, (struct call_frame){callee, first_in_function(callee)});
        }
    }
    return true;
}

static bool has_calls_to_follow(LLVMModuleRef module)
{
    for_each_function (function, module)
        if (!LLVMIsDeclaration(function) && LLVMGetFirstUse(function))
            return true;
    return false;
}

bool order_functions(struct program *program, struct arena *arena, value_list *functions)
{
    struct map visits = {.arena = arena};
    value_list roots = list_constructors(arena, program->module);
    vector_for_each (kernel, &program->kernels)
        vector_push(arena, &roots, kernel->function);
    if (!has_calls_to_follow(program->module)) {
        *functions = roots;
        return true;
    }
    vector_for_each (root, &roots)
        if (!map_get_number(&visits, *root) && !order_from(program, &visits, *root, functions))
            return false;
    return true;
}

value_list order_own_functions(const struct program *program, struct arena *arena, LLVMValueRef root)
{
    value_list callees = {0}, own = {0};
    if (program->keeps_calls)
        order_from(NULL, &(struct map){.arena = arena}, root, &callees); // recursion has been refused
    vector_push(arena, &own, root);
    while (callees.count) {
        LLVMValueRef function = vector_pop(&callees);
        if (function != root && !is_shared_function(&program->target, function))
            vector_push(arena, &own, function);
    }
    return own;
}

LLVMTypeRef result_type_of(LLVMValueRef function)
{
    return LLVMGetReturnType(LLVMGlobalGetValueType(function));
}

LLVMValueRef move_to_new_function(LLVMValueRef old, LLVMTypeRef result, LLVMTypeRef *parameters, unsigned count)
{
    LLVMValueRef function =
        LLVMAddFunction(LLVMGetGlobalParent(old), "", LLVMFunctionType(result, parameters, count, false));
    bridge_take_name(function, old);
    LLVMSetFunctionCallConv(function, LLVMGetFunctionCallConv(old));
    move_body(old, function);
    return function;
}

LLVMValueRef build_call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *arguments)
{
    LLVMValueRef call =
        LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, LLVMCountParams(function), "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}
