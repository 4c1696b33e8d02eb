// Writes operations that SPIR-V has no instruction for, but GPUs do, in the forms that drivers recognise.
#include "spirv/emit/emitter.h"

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

// A wide shift does all but bring the lowest bits round to the top, which concerns only one word. Whole words swap for
// free.
static uint32_t emit_long_rotation(struct emitter *e, uint32_t x, unsigned down)
{
    uint32_t word = type_words(e->module, 1), pair = type_words(e->module, 2), wide = type_uint(e->module, 64);
    uint32_t words = OP(e, SpvOpBitcast, pair, x);
    if (down >= 32)
        words = OP(e, SpvOpVectorShuffle, pair, words, words, 1, 0);
    x = OP(e, SpvOpBitcast, wide, words);
    if (down % 32 == 0)
        return x;
    uint32_t shifted =
        OP(e, SpvOpBitcast, pair, OP(e, SpvOpShiftRightLogical, wide, x, constant_word(e->module, down % 32)));
    uint32_t top = word_op(e, SpvOpShiftLeftLogical, OP(e, SpvOpCompositeExtract, word, words, 0), 32 - down % 32);
    uint32_t high = OP(e, SpvOpBitwiseOr, word, top, OP(e, SpvOpCompositeExtract, word, shifted, 1));
    return OP(e, SpvOpBitcast, wide, OP(e, SpvOpCompositeInsert, pair, high, shifted, 1));
}

// Mesa 25.0 finds a rotation only as x >> n | x << (32 - n), a form that folding a constant n destroys first. When it
// looks, it does not yet know that (x & 0) | n is constant; every driver knows soon after.
static uint32_t emit_rotation(struct emitter *e, LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right)
{
    LLVMTypeRef type = LLVMTypeOf(left);
    if (LLVMGetInstructionOpcode(left) != LLVMShl || LLVMGetInstructionOpcode(right) != LLVMLShr ||
        LLVMGetOperand(left, 0) != LLVMGetOperand(right, 0))
        return 0;
    unsigned bits = scalar_bits(type);
    LLVMValueRef up = splat_value(LLVMGetOperand(left, 1)), down = splat_value(LLVMGetOperand(right, 1));
    bool is_constant =
        up && down && constant_bits(up) < bits && constant_bits(down) == bits - constant_bits(up) && !LLVMIsNull(up);
    if (is_constant && bits == 64 && !is_vector_type(type))
        return emit_long_rotation(e, operand_id(e, left, 0), (unsigned)constant_bits(down));
    if (bits != 32)
        return 0;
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

// Clang writes ?: on vectors as (a & mask) | (b & ~mask), where each lane of the mask is a comparison's result.
static uint32_t emit_lane_selection(struct emitter *e, LLVMValueRef chosen, LLVMValueRef other)
{
    if (LLVMGetInstructionOpcode(chosen) != LLVMAnd || LLVMGetInstructionOpcode(other) != LLVMAnd)
        return 0;
    LLVMValueRef mask = LLVMGetOperand(chosen, 1);
    if (!LLVMIsASExtInst(mask) || value_bits(LLVMGetOperand(mask, 0)) != 1 ||
        other_operand(LLVMGetOperand(other, 1), LLVMXor, mask) != LLVMConstAllOnes(LLVMTypeOf(mask)))
        return 0;
    return OP(e, SpvOpSelect, type_of(e, chosen), operand_id(e, mask, 0), operand_id(e, chosen, 0),
              operand_id(e, other, 0));
}

// Whether four bytes lie in one register already, or can be computed there from others that do.
static bool is_packed(LLVMValueRef bytes, unsigned depth)
{
    enum { DEEPEST_EXPRESSION = 6 };
    switch (LLVMGetInstructionOpcode(bytes)) {
    case LLVMBitCast: return true;
    case LLVMShl:
    case LLVMLShr: {
        LLVMValueRef count = splat_value(LLVMGetOperand(bytes, 1));
        return count && constant_bits(count) < 8 && depth < DEEPEST_EXPRESSION &&
               is_packed(LLVMGetOperand(bytes, 0), depth + 1);
    }
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
        return depth < DEEPEST_EXPRESSION && is_packed(LLVMGetOperand(bytes, 0), depth + 1) &&
               is_packed(LLVMGetOperand(bytes, 1), depth + 1);
    default: return LLVMIsConstant(bytes);
    }
}

// Drivers take a vector of bytes apart, and mask or shift each. One operation on the word does for all four.
static uint32_t emit_on_packed_bytes(struct emitter *e, LLVMValueRef instruction, SpvOp opcode)
{
    uint32_t word = type_words(e->module, 1), a = OP(e, SpvOpBitcast, word, operand_id(e, instruction, 0)), result = 0;
    if (opcode == SpvOpShiftLeftLogical || opcode == SpvOpShiftRightLogical) {
        uint32_t count = (uint32_t)constant_bits(splat_value(LLVMGetOperand(instruction, 1)));
        uint32_t kept = (opcode == SpvOpShiftLeftLogical ? 0xFFU << count : 0xFFU >> count) & 0xFF;
        result = word_op(e, SpvOpBitwiseAnd, word_op(e, opcode, a, count), kept * 0x01010101);
    } else {
        result = OP(e, opcode, word, a, OP(e, SpvOpBitcast, word, operand_id(e, instruction, 1)));
    }
    return OP(e, SpvOpBitcast, type_of(e, instruction), result);
}

uint32_t emit_bit_idiom(struct emitter *e, LLVMValueRef instruction, SpvOp opcode)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (scalar_bits(type) == 8 && lane_count(type) == 4 && is_packed(instruction, 0))
        return emit_on_packed_bytes(e, instruction, opcode);
    if (opcode != SpvOpIAdd && opcode != SpvOpBitwiseOr && opcode != SpvOpBitwiseXor)
        return 0;
    uint32_t result = 0;
    for (unsigned side = 0; side < 2 && !result; side++) {
        LLVMValueRef first = LLVMGetOperand(instruction, side), second = LLVMGetOperand(instruction, !side);
        result = emit_rotation(e, LLVMGetInstructionOpcode(instruction), first, second);
        if (!result && LLVMGetInstructionOpcode(instruction) == LLVMXor)
            result = emit_bit_selection(e, first, second);
        if (!result && opcode == SpvOpBitwiseOr)
            result = emit_lane_selection(e, first, second);
    }
    return result;
}
