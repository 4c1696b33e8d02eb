// Takes a factor that several terms of an integer sum share out of them, as filters with small weights allow.
//
//     a + 2 * b - c - 2 * d      =>      a - c + 2 * (b - d)
//
// Drivers do not regroup sums. LLVM's reassociation would, but it also pulls rotates and bit selections apart.
#include "spirv/tune/tune.h"

// Enough for a 5 by 5 filter. It keeps the pairing of terms, which is quadratic, cheap.
enum { MOST_TERMS = 32 };

struct term {
    LLVMValueRef value;
    uint32_t factor;
    bool is_negative;
};

struct sum {
    struct term terms[MOST_TERMS];
    unsigned count;
};

static bool is_addition(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return (opcode == LLVMAdd || opcode == LLVMSub) && is_integer_type(LLVMTypeOf(value)) && value_bits(value) == 32;
}

// Whether `value` exists only to serve one addition beside it.
static bool is_part_of_sum(LLVMValueRef value)
{
    LLVMValueRef user = LLVMIsAInstruction(value) && has_one_use(value) ? LLVMGetUser(LLVMGetFirstUse(value)) : NULL;
    return user && is_addition(user) && LLVMGetInstructionParent(user) == LLVMGetInstructionParent(value);
}

static struct term as_term(LLVMValueRef value, bool is_negative)
{
    LLVMOpcode opcode = is_part_of_sum(value) ? LLVMGetInstructionOpcode(value) : 0;
    for (unsigned side = opcode == LLVMShl; (opcode == LLVMShl || opcode == LLVMMul) && side < 2; side++) {
        if (!LLVMIsAConstantInt(LLVMGetOperand(value, side)))
            continue;
        uint32_t factor = opcode == LLVMShl ? 1U << (constant_operand(value, 1) & 31) : constant_operand(value, side);
        return (struct term){LLVMGetOperand(value, !side), MIN(factor, -factor), is_negative != ((int32_t)factor < 0)};
    }
    return (struct term){value, 1, is_negative};
}

// Returns false if there are too many terms.
static bool add_terms(struct sum *sum, LLVMValueRef addition, bool is_negative, unsigned depth)
{
    for (unsigned side = 0; side < 2; side++) {
        LLVMValueRef operand = LLVMGetOperand(addition, side);
        bool is_subtracted = is_negative != (side && LLVMGetInstructionOpcode(addition) == LLVMSub);
        if (sum->count == MOST_TERMS || depth == MOST_TERMS)
            return false;
        if (!is_addition(operand) || !is_part_of_sum(operand))
            sum->terms[sum->count++] = as_term(operand, is_subtracted);
        else if (!add_terms(sum, operand, is_subtracted, depth + 1))
            return false;
    }
    return true;
}

static bool has_shared_factor(const struct sum *sum)
{
    for (unsigned i = 0; i < sum->count; i++)
        for (unsigned j = 0; j < i; j++)
            if (sum->terms[i].factor > 1 && sum->terms[i].factor == sum->terms[j].factor)
                return true;
    return false;
}

// `total` has no value at first. It stays negative only while all its terms are.
static void accumulate(LLVMBuilderRef builder, struct term *total, LLVMValueRef value, bool is_negative)
{
    if (!total->value)
        *total = (struct term){value, 1, is_negative};
    else if (total->is_negative == is_negative)
        total->value = LLVMBuildAdd(builder, total->value, value, "");
    else
        *total = (struct term){
            LLVMBuildSub(builder, is_negative ? total->value : value, is_negative ? value : total->value, ""), 1,
            false};
}

static LLVMValueRef build_factored(LLVMBuilderRef builder, struct sum *sum)
{
    struct term total = {0};
    for (struct term *first = sum->terms, *end = first + sum->count; first < end; first++) {
        struct term group = {0};
        for (struct term *term = first; term < end; term++) {
            if (term->value && term->factor == first->factor) {
                accumulate(builder, &group, term->value, term->is_negative);
                term->value = NULL;
            }
        }
        if (group.value)
            accumulate(builder, &total,
                       first->factor == 1 ? group.value
                                          : build_with_constant(builder, LLVMMul, group.value, first->factor),
                       group.is_negative);
    }
    return total.is_negative ? LLVMBuildNeg(builder, total.value, "") : total.value;
}

void factor_sums(struct lowering *lowering, LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function) {
        struct sum sum;
        sum.count = 0;
        if (is_addition(instruction) && !is_part_of_sum(instruction) && add_terms(&sum, instruction, false, 0) &&
            has_shared_factor(&sum)) {
            build_before(lowering->builder, instruction);
            replace_instruction(instruction, build_factored(lowering->builder, &sum));
        }
    }
}
