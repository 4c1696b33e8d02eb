// Writes operations that SPIR-V has no instruction for, but GPUs do, in the forms that drivers recognise.
#include "spirv/emit/emitter.h"

static LLVMValueRef splat_value(LLVMValueRef value)
{
    if (!LLVMIsConstant(value) || !is_vector_type(LLVMTypeOf(value)))
        return LLVMIsAConstantInt(value);
    LLVMValueRef first = LLVMGetAggregateElement(value, 0);
    return LLVMIsAConstantInt(first) && splat_constant(LLVMTypeOf(value), first) == value ? first : NULL;
}

// Without the mask that OpenCL's shifts put on it.
static LLVMValueRef shift_count(LLVMValueRef shift)
{
    LLVMValueRef count = LLVMGetOperand(shift, 1);
    bool is_masked =
        LLVMGetInstructionOpcode(count) == LLVMAnd && LLVMGetOperand(count, 1) == constant_of(LLVMTypeOf(count), 31);
    return is_masked ? LLVMGetOperand(count, 0) : count;
}

static bool is_rest_of_word(LLVMValueRef rest, LLVMValueRef shift)
{
    return LLVMGetInstructionOpcode(rest) == LLVMSub &&
           (LLVMGetOperand(rest, 0) == constant_of(LLVMTypeOf(rest), 32) || LLVMIsNull(LLVMGetOperand(rest, 0))) &&
           (LLVMGetOperand(rest, 1) == shift_count(shift) || LLVMGetOperand(rest, 1) == LLVMGetOperand(shift, 1));
}

// Mesa 25.0 finds a rotation only as x >> n | x << (32 - n), a form that folding a constant n destroys first. When it
// looks, it does not yet know that (x & 0) | n is constant; every driver knows soon after.
static uint32_t emit_rotation(struct emitter *e, LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right)
{
    LLVMTypeRef type = LLVMTypeOf(left);
    if (LLVMGetInstructionOpcode(left) != LLVMShl || LLVMGetInstructionOpcode(right) != LLVMLShr ||
        scalar_bits(type) != 32 || LLVMGetOperand(left, 0) != LLVMGetOperand(right, 0))
        return 0;
    LLVMValueRef up = splat_value(shift_count(left)), down = splat_value(shift_count(right));
    bool is_constant = up && down && LLVMConstIntGetZExtValue(up) + LLVMConstIntGetZExtValue(down) == 32;
    if (!is_constant && (opcode != LLVMOr || !is_rest_of_word(shift_count(right), left)))
        return 0;
    uint32_t t = type_id(e, type), x = operand_id(e, left, 0), n = operand_id(e, right, 1);
    if (is_constant)
        n = OP(e, SpvOpBitwiseOr, t, OP(e, SpvOpBitwiseAnd, t, x, value_id(e, LLVMConstNull(type))), n);
    uint32_t rest = OP(e, SpvOpISub, t, value_id(e, constant_of(type, 32)), n);
    if (!is_constant)
        rest = OP(e, SpvOpBitwiseAnd, t, rest, value_id(e, constant_of(type, 31)));
    uint32_t low = OP(e, SpvOpShiftRightLogical, t, x, n);
    return OP(e, SpvOpBitwiseOr, t, low, OP(e, SpvOpShiftLeftLogical, t, x, rest));
}

// The operand of a commutative `opcode` that is not `known`, or null.
static LLVMValueRef other_operand(LLVMValueRef value, LLVMOpcode opcode, LLVMValueRef known)
{
    for (unsigned side = 0; LLVMGetInstructionOpcode(value) == opcode && side < 2; side++)
        if (LLVMGetOperand(value, side) == known)
            return LLVMGetOperand(value, !side);
    return NULL;
}

// a ^ ((a ^ b) & mask) becomes (b & mask) | (a & ~mask).
static uint32_t emit_bit_selection(struct emitter *e, LLVMValueRef a, LLVMValueRef changes)
{
    for (unsigned side = 0; LLVMGetInstructionOpcode(changes) == LLVMAnd && has_one_use(changes) && side < 2; side++) {
        LLVMValueRef b = other_operand(LLVMGetOperand(changes, side), LLVMXor, a);
        if (!b || scalar_bits(LLVMTypeOf(a)) < 32)
            continue;
        uint32_t type = type_of(e, a), mask = operand_id(e, changes, !side);
        uint32_t chosen = OP(e, SpvOpBitwiseAnd, type, mask, value_id(e, b));
        return OP(e, SpvOpBitwiseOr, type, chosen,
                  OP(e, SpvOpBitwiseAnd, type, OP(e, SpvOpNot, type, mask), value_id(e, a)));
    }
    return 0;
}

uint32_t emit_bit_idiom(struct emitter *e, LLVMValueRef instruction)
{
    uint32_t result = 0;
    for (unsigned side = 0; side < 2 && !result; side++) {
        LLVMValueRef first = LLVMGetOperand(instruction, side), second = LLVMGetOperand(instruction, !side);
        result = emit_rotation(e, LLVMGetInstructionOpcode(instruction), first, second);
        if (!result && LLVMGetInstructionOpcode(instruction) == LLVMXor)
            result = emit_bit_selection(e, first, second);
    }
    return result;
}
