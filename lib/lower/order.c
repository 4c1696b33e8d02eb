// Depth-first orders of the call graph and of a function's blocks, on explicit stacks since either can be deep.
#include "lower/lowering.h"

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
        LLVMValueRef callee = called_function(instruction);
        if (!callee || LLVMIsDeclaration(callee))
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

bool order_functions(struct program *program, struct arena *arena, value_list *functions)
{
    struct map visits = {.arena = arena};
    vector_for_each (kernel, &program->kernels)
        if (!map_get_number(&visits, kernel->function) && !order_from(program, &visits, kernel->function, functions))
            return false;
    return true;
}

value_list defined_functions(struct arena *arena, LLVMModuleRef module)
{
    value_list functions = {0};
    for_each_function (function, module)
        if (!LLVMIsDeclaration(function))
            vector_push(arena, &functions, function);
    return functions;
}

struct block_frame {
    LLVMBasicBlockRef block;
    unsigned next_successor;
};

value_list order_instructions(struct arena *arena, LLVMValueRef function)
{
    struct map seen = {.arena = arena};
    VECTOR(struct block_frame) stack = {0};
    VECTOR(LLVMBasicBlockRef) finished = {0};
    vector_push(arena, &stack, (struct block_frame){LLVMGetEntryBasicBlock(function), 0});
    while (stack.count) {
        struct block_frame *frame = &vector_last(&stack);
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(frame->block);
        if (frame->next_successor == LLVMGetNumSuccessors(terminator)) {
            vector_push(arena, &finished, vector_pop(&stack).block);
            continue;
        }
        LLVMBasicBlockRef successor = LLVMGetSuccessor(terminator, frame->next_successor++);
        if (!map_get_number(&seen, successor)) {
            map_put_number(&seen, successor, true);
            vector_push(arena, &stack, (struct block_frame){successor, 0});
        }
    }

    value_list instructions = {0};
    while (finished.count) {
        LLVMBasicBlockRef block = vector_pop(&finished);
        for_each_instruction (instruction, block)
            vector_push(arena, &instructions, instruction);
    }
    return instructions;
}
