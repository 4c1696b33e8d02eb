// Turns constant expressions into instructions, so that no later pass meets one. Addresses of globals give most of
// them; LLVM's folder also leaves some bitcasts undone.
#include "lower/lowering.h"

static void note_expressions(struct arena *arena, LLVMValueRef value, value_list *expressions)
{
    if (LLVMIsAConstantExpr(value))
        vector_push(arena, expressions, value);
    if (LLVMIsAConstantExpr(value) || LLVMIsAConstantVector(value))
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            note_expressions(arena, LLVMGetOperand(value, (unsigned)i), expressions);
}

void expand_constant_expressions(struct lowering *lowering, LLVMValueRef function)
{
    value_list expressions = {0};
    for_each_instruction_in_function (instruction, function)
        for (unsigned i = operand_count(instruction); i-- > 0;)
            note_expressions(&lowering->scratch, LLVMGetOperand(instruction, i), &expressions);
    if (expressions.count)
        bridge_expand_constant_expressions(expressions.items, expressions.count);
}
