// Gives each kernel its own copy of the functions that it calls, so that they can name its arguments and variables.
//
//     kernel a: f(x)     kernel b: f(y)        becomes        kernel a: f.1(x)     kernel b: f(y)
//
// This follows the optimiser, so that a function is optimised once however many kernels call it. Afterwards only
// shared functions, which need nothing of a kernel, have callers in several kernels.
#include "lower/calls/calls.h"
#include "lower/limits.h"

// The last kernel to call a function keeps the original.
static void copy_for_kernel(struct arena *arena, const value_list *functions, const struct map *last_callers)
{
    struct map copies = {.arena = arena};
    vector_for_each (function, functions) {
        bool keeps_original = map_get(last_callers, *function) == functions->items[0];
        map_put(&copies, *function, keeps_original ? *function : bridge_copy_function(*function));
    }
    vector_for_each (function, functions) {
        for_each_instruction_in_function (instruction, map_get(&copies, *function)) {
            LLVMValueRef callee = called_definition(instruction);
            if (callee && map_get(&copies, callee))
                LLVMSetOperand(instruction, operand_count(instruction), map_get(&copies, callee));
        }
    }
}

bool copy_callees(struct program *program)
{
    if (!program->keeps_calls)
        return true;
    // A function whose last call proved dead would be no kernel's, and so would never have its pointers lowered.
    if (!drop_unreached_functions(program))
        return false;
    struct arena scratch = {0}, *arena = &scratch;
    value_list *functions = arena_array(arena, value_list, program->kernels.count);
    struct map last_callers = {.arena = arena};
    uint64_t size = 0;
    for (uint32_t i = 0; i < program->kernels.count && size <= MOST_MODULE_INSTRUCTIONS; i++) {
        functions[i] = order_own_functions(program, arena, program->kernels.items[i].function);
        vector_for_each (function, &functions[i]) {
            map_put(&last_callers, *function, program->kernels.items[i].function);
            size += count_instructions(*function);
        }
        if (size > MOST_MODULE_INSTRUCTIONS)
            report_unsupported(program, program->kernels.items[i].function,
                               "the module is past the limit of %d instructions once each kernel has its own callees",
                               MOST_MODULE_INSTRUCTIONS);
    }
    for (uint32_t i = 0; i < program->kernels.count && size <= MOST_MODULE_INSTRUCTIONS; i++)
        copy_for_kernel(arena, &functions[i], &last_callers);
    arena_free(arena);
    return size <= MOST_MODULE_INSTRUCTIONS;
}
