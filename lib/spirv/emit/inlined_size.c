// Measures a function as a driver will see it, with every call inlined.
#include "spirv/emit/emitter.h"

// Calls can double the size at each level. This is beyond any driver, and far from overflow.
#define MOST_COUNTED ((uint64_t)1 << 32)

static unsigned count_uses(LLVMValueRef value)
{
    unsigned count = 0;
    for_each_use (use, value)
        count++;
    return count;
}

const struct inlined_size *measure_inlined(struct emitter *e, LLVMValueRef function)
{
    struct inlined_size *size = map_get(&e->inlined_sizes, function);
    if (size)
        return size;
    size = arena_new(e->program->arena, struct inlined_size);
    for_each_instruction_in_function (instruction, function) {
        LLVMValueRef callee = called_function(instruction);
        struct inlined_size part = {.instructions = 1};
        if (callee && !LLVMIsDeclaration(callee))
            part = *measure_inlined(e, callee);
        else if (callee && map_get_number(&e->survey.intrinsic_of, callee) == INTRINSIC_FUSES)
            part = (struct inlined_size){1, count_uses(instruction), constant_operand(instruction, 0)};
        size->instructions = MIN(size->instructions + part.instructions, MOST_COUNTED);
        size->fusion_tests = MIN(size->fusion_tests + part.fusion_tests, MOST_COUNTED);
        size->tested_widths |= part.tested_widths;
    }
    map_put(&e->inlined_sizes, function, size);
    return size;
}
