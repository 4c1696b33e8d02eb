// Finds, in a sum, the four products of the corresponding bytes of two words, and makes them one dot product.
#include "lower/lowering.h"

enum { MOST_ADDENDS = 256 };

// Byte `index` of `word`, extended to 32 bits.
struct byte {
    LLVMValueRef word;
    unsigned index;
    bool is_signed;
};

struct addend {
    LLVMValueRef value; // null once it is part of a dot product
    struct byte a, b;
};

static bool has_constant_operand(LLVMValueRef value, LLVMOpcode opcode, unsigned *constant)
{
    if (LLVMGetInstructionOpcode(value) != opcode || !LLVMIsAConstantInt(LLVMGetOperand(value, 1)))
        return false;
    *constant = constant_operand(value, 1);
    return true;
}

// The byte that `value` holds in its bits from `position` on, whatever its other bits are.
static struct byte byte_at(LLVMValueRef value, unsigned position, bool is_signed)
{
    for (unsigned amount = 0; LLVMIsAInstruction(value); value = LLVMGetOperand(value, 0)) {
        unsigned width = scalar_bits(LLVMTypeOf(value));
        LLVMTypeRef source = LLVMGetNumOperands(value) ? LLVMTypeOf(LLVMGetOperand(value, 0)) : NULL;
        if (has_constant_operand(value, LLVMExtractElement, &amount) && lane_count(source) * width == 32)
            position += amount * width;
        else if (has_constant_operand(value, LLVMShl, &amount) && amount <= position)
            position -= amount;
        else if ((has_constant_operand(value, LLVMLShr, &amount) || has_constant_operand(value, LLVMAShr, &amount)) &&
                 (uint64_t)position + amount + 8 <= width)
            position += amount;
        else if (!(LLVMIsABitCastInst(value) || (LLVMIsATruncInst(value) && !is_vector_type(source))) ||
                 lane_count(source) * scalar_bits(source) > 32)
            break;
    }
    bool is_word = lane_count(LLVMTypeOf(value)) * scalar_bits(LLVMTypeOf(value)) == 32;
    return (struct byte){is_word && position % 8 == 0 ? value : NULL, position / 8, is_signed};
}

static struct byte extended_byte(LLVMValueRef value)
{
    unsigned constant = 0;
    if ((LLVMIsASExtInst(value) || LLVMIsAZExtInst(value)) && scalar_bits(LLVMTypeOf(LLVMGetOperand(value, 0))) == 8)
        return byte_at(LLVMGetOperand(value, 0), 0, LLVMIsASExtInst(value));
    if (has_constant_operand(value, LLVMAnd, &constant) && constant == 0xFF)
        return byte_at(LLVMGetOperand(value, 0), 0, false);
    if ((has_constant_operand(value, LLVMAShr, &constant) || has_constant_operand(value, LLVMLShr, &constant)) &&
        constant == 24)
        return byte_at(LLVMGetOperand(value, 0), 24, LLVMGetInstructionOpcode(value) == LLVMAShr);
    return (struct byte){0};
}

static struct byte extended_lane(LLVMValueRef vector, unsigned lane)
{
    if (!LLVMIsASExtInst(vector) && !LLVMIsAZExtInst(vector))
        return (struct byte){0};
    LLVMValueRef bytes = LLVMGetOperand(vector, 0);
    return scalar_bits(LLVMTypeOf(bytes)) == 8 ? byte_at(bytes, 8 * lane, LLVMIsASExtInst(vector)) : (struct byte){0};
}

static struct addend describe_addend(LLVMValueRef value)
{
    unsigned lane = 0;
    LLVMValueRef product = has_constant_operand(value, LLVMExtractElement, &lane) ? LLVMGetOperand(value, 0) : value;
    struct byte factors[2] = {0};
    for (unsigned i = 0; LLVMGetInstructionOpcode(product) == LLVMMul && i < 2; i++)
        factors[i] = product == value ? extended_byte(LLVMGetOperand(product, i))
                                      : extended_lane(LLVMGetOperand(product, i), lane);
    if (factors[0].word && factors[1].word && factors[0].index == factors[1].index)
        return (struct addend){value, factors[0], factors[1]};
    return (struct addend){.value = value};
}

static bool same_source(struct byte x, struct byte y)
{
    return x.word == y.word && x.is_signed == y.is_signed;
}

static bool same_factors(const struct addend *x, const struct addend *y)
{
    return (same_source(x->a, y->a) && same_source(x->b, y->b)) || (same_source(x->a, y->b) && same_source(x->b, y->a));
}

// Replaces `addends[first]` by a dot product if the other three bytes' products follow it.
static bool gather_products(struct lowering *lowering, struct addend *addends, unsigned first, unsigned count)
{
    struct addend *lanes[4] = {0}, model = addends[first];
    for (unsigned i = first; i < count; i++)
        if (addends[i].value && addends[i].a.word && same_factors(&addends[i], &model) && !lanes[addends[i].a.index])
            lanes[addends[i].a.index] = &addends[i];
    if (!lanes[0] || !lanes[1] || !lanes[2] || !lanes[3])
        return false;
    for (unsigned i = 0; i < 4; i++)
        *lanes[i] = (struct addend){0};
    LLVMValueRef a = LLVMBuildBitCast(lowering->builder, model.a.word, lowering->i32, "");
    LLVMValueRef b = LLVMBuildBitCast(lowering->builder, model.b.word, lowering->i32, "");
    addends[first].value = BUILD_INTRINSIC(lowering->builder, INTRINSIC_DOT4X8, lowering->i32, a, b,
                                           number(lowering, model.a.is_signed), number(lowering, model.b.is_signed));
    return true;
}

static bool is_inner_addition(LLVMValueRef value)
{
    if (LLVMGetInstructionOpcode(value) != LLVMAdd || !has_one_use(value))
        return false;
    LLVMValueRef user = LLVMGetUser(LLVMGetFirstUse(value));
    return LLVMGetInstructionOpcode(user) == LLVMAdd &&
           LLVMGetInstructionParent(user) == LLVMGetInstructionParent(value);
}

static void rewrite_sum(struct lowering *lowering, LLVMValueRef root)
{
    struct addend addends[MOST_ADDENDS];
    LLVMValueRef pending[MOST_ADDENDS] = {LLVMGetOperand(root, 1), LLVMGetOperand(root, 0)};
    unsigned count = 0;
    for (unsigned waiting = 2; waiting;) {
        LLVMValueRef value = pending[--waiting];
        if (is_inner_addition(value) && count + waiting + 2 <= MOST_ADDENDS) {
            pending[waiting++] = LLVMGetOperand(value, 1);
            pending[waiting++] = LLVMGetOperand(value, 0);
        } else {
            addends[count++] = describe_addend(value);
        }
    }
    bool found = false;
    build_before(lowering->builder, root);
    for (unsigned i = 0; i < count; i++)
        found |= addends[i].a.word && gather_products(lowering, addends, i, count);
    LLVMValueRef sum = NULL;
    for (unsigned i = 0; found && i < count; i++)
        if (addends[i].value)
            sum = sum ? LLVMBuildAdd(lowering->builder, sum, addends[i].value, "") : addends[i].value;
    if (found)
        LLVMReplaceAllUsesWith(root, sum);
}

void form_dot_products(struct lowering *lowering, LLVMValueRef function)
{
    if (!target_has_operation(lowering->target, INTRINSIC_DOT4X8, lowering->i32))
        return;
    for_each_instruction_in_function (instruction, function)
        if (LLVMGetInstructionOpcode(instruction) == LLVMAdd && LLVMTypeOf(instruction) == lowering->i32 &&
            !is_inner_addition(instruction))
            rewrite_sum(lowering, instruction);
}
