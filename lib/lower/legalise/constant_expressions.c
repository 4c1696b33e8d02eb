// Turns constant expressions into instructions, so that no later pass meets one. Addresses of globals give most of
// them; LLVM's folder also leaves some bitcasts undone.
//
//     x = load (getelementptr @table, 8)       =>       p = getelementptr @table, 8;  x = load p
#include "lower/lowering.h"

static bool holds_expression(LLVMValueRef value)
{
    LLVMValueKind kind = LLVMGetValueKind(value);
    for (int i = 0; kind == LLVMConstantVectorValueKind && i < LLVMGetNumOperands(value); i++)
        if (LLVMIsAConstantExpr(LLVMGetOperand(value, (unsigned)i)))
            return true;
    return kind == LLVMConstantExprValueKind;
}

static void expand_operands(struct lowering *lowering, LLVMValueRef instruction);

static LLVMValueRef expand(struct lowering *lowering, LLVMValueRef constant, LLVMValueRef position)
{
    if (LLVMIsAConstantExpr(constant)) {
        LLVMValueRef instruction = bridge_constant_as_instruction(constant);
        build_before(lowering->builder, position);
        LLVMInsertIntoBuilder(lowering->builder, instruction);
        expand_operands(lowering, instruction);
        return instruction;
    }
    // The builder would fold insertions into a constant, but not into a frozen one.
    build_before(lowering->builder, position);
    LLVMValueRef vector = LLVMBuildFreeze(lowering->builder, LLVMConstNull(LLVMTypeOf(constant)), "");
    for (unsigned lane = 0; lane < lane_count(LLVMTypeOf(constant)); lane++) {
        build_before(lowering->builder, position);
        vector = LLVMBuildInsertElement(lowering->builder, vector, LLVMGetOperand(constant, lane),
                                        constant_i32(lowering, lane), "");
        expand_operands(lowering, vector);
    }
    return vector;
}

// Edges from one block must all bring the same value.
static void expand_incoming(struct lowering *lowering, LLVMValueRef phi)
{
    struct map expanded = {.arena = &lowering->scratch};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        if (!holds_expression(LLVMGetIncomingValue(phi, i)))
            continue;
        if (!map_get(&expanded, from))
            map_put(&expanded, from, expand(lowering, LLVMGetIncomingValue(phi, i), LLVMGetBasicBlockTerminator(from)));
        LLVMSetOperand(phi, i, map_get(&expanded, from));
    }
}

static void expand_operands(struct lowering *lowering, LLVMValueRef instruction)
{
    for (unsigned i = operand_count(instruction); i-- > 0;)
        if (holds_expression(LLVMGetOperand(instruction, i)))
            LLVMSetOperand(instruction, i, expand(lowering, LLVMGetOperand(instruction, i), instruction));
}

// LLVM's own helper for this works through the users of a constant, and so on every function at once.
void expand_constant_expressions(struct lowering *lowering, LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function)
        (LLVMIsAPHINode(instruction) ? expand_incoming : expand_operands)(lowering, instruction);
}
