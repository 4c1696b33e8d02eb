// Unpacks quantised values four at a time. Where several small integers are cut in the same way from the bytes of the
// same words, the cutting is done once, on whole words, and each value is then a byte that its user selects for
// nothing:
//
//     (float)((low[i] & 15 | (high[i] & 3) << 4) - 32)    =>    v = (low & 0x0F0F0F0F | high << 4 & 0x30303030) - 32
//     for i = 0 to 3                                            (float)v[i]
//
// It looks at the integers that are converted to floating point or multiplied, and takes in a whole number that is
// added after the conversion, which is exact. Vectors must have been split into words.
#include "bifrost/codegen/tune/tune.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Quantised formats join at most three fields. The other two limits only keep the pass linear.
enum { MOST_FIELDS = 3, DEEPEST_EXPRESSION = 8, MOST_RECIPES_FOR_A_WORD = 16 };

// (word >> shift) & mask, where a negative shift is to the left.
struct field {
    LLVMValueRef word;
    int shift;
    uint32_t mask;
};

// Each byte is (the OR of its fields ^ flipped) + addend. Recipes are compared as bytes, so there is no padding.
struct recipe {
    struct field fields[MOST_FIELDS];
    uint32_t field_count, flipped;
    int32_t addend;
    uint32_t is_signed;
};

struct packed_word {
    struct recipe recipe;
    struct packed_word *next; // with the same first word
    unsigned lanes;           // a bit for each that is used
    LLVMBasicBlockRef block;
    LLVMValueRef value;
};

// A lane of `word` takes the place of one operand of a multiplication, or of all of any other instruction.
struct unpacking {
    LLVMValueRef instruction;
    unsigned operand, lane;
    struct packed_word *word;
};

struct unpacker {
    struct lowering *lowering;
    struct map words; // by first field's word
    VECTOR(struct unpacking) unpackings;
};

static uint32_t shifted(uint64_t bits, int shift)
{
    return shift >= 32 || shift <= -32 ? 0 : (uint32_t)(shift >= 0 ? bits >> shift : bits << -shift);
}

static uint64_t all_bits(LLVMValueRef value)
{
    return ((uint64_t)1 << value_bits(value)) - 1;
}

static bool add_field(struct recipe *recipe, struct field field)
{
    LLVMTypeRef type = LLVMTypeOf(field.word);
    if (recipe->field_count == MOST_FIELDS || field.mask > UINT8_MAX || lane_count(type) * scalar_bits(type) != 32)
        return false;
    unsigned i = recipe->field_count++;
    for (; i && recipe->fields[i - 1].mask > field.mask; i--)
        recipe->fields[i] = recipe->fields[i - 1];
    recipe->fields[i] = field;
    return true;
}

// Adds the fields that make up (value >> shift) & mask, with `value` extended by zeros.
static bool collect_fields(struct recipe *recipe, LLVMValueRef value, int shift, uint32_t mask, unsigned depth)
{
    mask &= shifted(all_bits(value), shift);
    if (!mask)
        return true;
    LLVMOpcode opcode = depth < DEEPEST_EXPRESSION ? LLVMGetInstructionOpcode(value) : LLVMRet;
    bool is_cast = opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMTrunc;
    bool is_binary = (opcode >= LLVMShl && opcode <= LLVMOr) || opcode == LLVMExtractElement;
    LLVMValueRef a = is_cast || is_binary ? LLVMGetOperand(value, 0) : NULL;
    if (is_cast && (opcode != LLVMSExt || !(mask & ~shifted(all_bits(a), shift))))
        return collect_fields(recipe, a, shift, mask, depth + 1);
    if (opcode == LLVMOr)
        return collect_fields(recipe, a, shift, mask, depth + 1) &&
               collect_fields(recipe, LLVMGetOperand(value, 1), shift, mask, depth + 1);
    if (!is_binary || !LLVMIsAConstantInt(LLVMGetOperand(value, 1)))
        return add_field(recipe, (struct field){value, shift, mask});
    unsigned constant = constant_operand(value, 1);
    if (opcode == LLVMAnd)
        return collect_fields(recipe, a, shift, mask & shifted(constant, shift), depth + 1);
    if (constant >= value_bits(value))
        return false;
    if (opcode == LLVMExtractElement && lane_count(LLVMTypeOf(a)) * value_bits(a) == 32)
        return add_field(recipe, (struct field){a, shift + (int)(constant * value_bits(a)), mask});
    if (opcode == LLVMExtractElement || (opcode == LLVMAShr && mask & ~shifted(all_bits(a) >> constant, shift)))
        return add_field(recipe, (struct field){value, shift, mask});
    return collect_fields(recipe, a, opcode == LLVMShl ? shift - (int)constant : shift + (int)constant, mask,
                          depth + 1);
}

static bool has_constant(LLVMValueRef value, LLVMOpcode opcode)
{
    return LLVMGetInstructionOpcode(value) == opcode && LLVMIsAConstantInt(LLVMGetOperand(value, 1));
}

// Describes an integer, read as signed or not, plus `addend`. Fails unless that fits a byte and takes some work.
static bool describe(struct lowering *lowering, struct recipe *recipe, LLVMValueRef value, bool is_signed, int addend)
{
    if (LLVMIsAZExtInst(value) || (LLVMIsASExtInst(value) && is_signed)) {
        is_signed = LLVMIsASExtInst(value);
        value = LLVMGetOperand(value, 0);
    }
    int64_t least = 0, largest = (int64_t)(all_bits(value) >> is_signed);
    if (has_constant(value, LLVMAdd)) {
        least = LLVMConstIntGetSExtValue(LLVMGetOperand(value, 1));
        value = LLVMGetOperand(value, 0);
    }
    uint32_t most = 0;
    if (has_constant(value, LLVMAShr) && value_bits(value) - constant_operand(value, 1) - 1 < 7) {
        most = (uint32_t)(all_bits(value) >> constant_operand(value, 1));
        recipe->flipped = (most + 1) / 2;
        least -= recipe->flipped;
    }
    if (!collect_fields(recipe, value, 0, most ? most : UINT32_MAX, 0) || !recipe->field_count)
        return false;
    most = most ? most : (uint32_t)(~bridge_known_bits(lowering->module, value).zeros & all_bits(value));
    if (least < (is_signed ? INT8_MIN : 0) || least + most > MIN(largest, UINT8_MAX))
        return false;
    recipe->addend = (int32_t)least + addend;
    recipe->is_signed = recipe->addend + (int)most <= INT8_MAX;
    bool is_plain_byte = recipe->field_count == 1 && recipe->fields[0].mask == UINT8_MAX && !recipe->addend;
    return !is_plain_byte && (recipe->is_signed ? recipe->addend >= INT8_MIN : !recipe->addend);
}

static void consider(struct unpacker *unpacker, struct unpacking unpacking, LLVMValueRef value, bool is_signed,
                     int addend)
{
    struct recipe recipe = {0};
    if (!is_integer_type(LLVMTypeOf(value)) || !describe(unpacker->lowering, &recipe, value, is_signed, addend))
        return;
    unpacking.lane = (unsigned)(__builtin_ctz(recipe.fields[0].mask) + recipe.fields[0].shift) / 8;
    for (unsigned i = 0; i < recipe.field_count; i++)
        recipe.fields[i].shift -= 8 * (int)unpacking.lane;

    LLVMBasicBlockRef block = LLVMGetInstructionParent(unpacking.instruction);
    struct packed_word *first = map_get(&unpacker->words, recipe.fields[0].word), *word = first;
    for (unsigned tries = 0; word && (word->block != block || memcmp(&word->recipe, &recipe, sizeof recipe) != 0);)
        word = ++tries < MOST_RECIPES_FOR_A_WORD ? word->next : NULL;
    if (!word) {
        word = arena_new(&unpacker->lowering->scratch, struct packed_word);
        *word = (struct packed_word){.recipe = recipe, .next = first, .block = block};
        map_put(&unpacker->words, recipe.fields[0].word, word);
    }
    word->lanes |= 1U << unpacking.lane;
    unpacking.word = word;
    vector_push(&unpacker->lowering->scratch, &unpacker->unpackings, unpacking);
}

// Looks at the conversion together with a whole number that is added to it, or failing that at the conversion alone.
static void consider_conversion(struct unpacker *unpacker, LLVMValueRef conversion)
{
    LLVMValueRef user = has_one_use(conversion) ? LLVMGetUser(LLVMGetFirstUse(conversion)) : conversion;
    LLVMValueRef integer = LLVMGetOperand(conversion, 0);
    uint32_t count = unpacker->unpackings.count;
    if (LLVMGetInstructionOpcode(user) == LLVMFAdd && LLVMIsAConstantFP(LLVMGetOperand(user, 1))) {
        LLVMBool is_inexact = false;
        double addend = LLVMConstRealGetDouble(LLVMGetOperand(user, 1), &is_inexact);
        if (fabs(addend) <= UINT8_MAX && addend == (int)addend)
            consider(unpacker, (struct unpacking){.instruction = user}, integer, LLVMIsASIToFPInst(conversion),
                     (int)addend);
    }
    if (count == unpacker->unpackings.count)
        consider(unpacker, (struct unpacking){.instruction = conversion}, integer, LLVMIsASIToFPInst(conversion), 0);
}

static LLVMValueRef build_packed_word(struct lowering *lowering, const struct recipe *recipe)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef word = NULL;
    for (const struct field *field = recipe->fields; field < recipe->fields + recipe->field_count; field++) {
        LLVMValueRef bits = build_bitcast(lowering, field->word, lowering->i32);
        bits = build_with_constant(builder, field->shift < 0 ? LLVMShl : LLVMLShr, bits, (uint64_t)abs(field->shift));
        bits = build_with_constant(builder, LLVMAnd, bits, field->mask * 0x01010101ULL);
        word = word ? LLVMBuildOr(builder, word, bits, "") : bits;
    }
    word = build_with_constant(builder, LLVMXor, word, recipe->flipped * 0x01010101ULL);
    word = build_bitcast(lowering, word, vector_of(integer_type(lowering, 8), 4));
    return build_with_constant(builder, LLVMAdd, word, (uint8_t)recipe->addend);
}

static void unpack(struct lowering *lowering, const struct unpacking *unpacking)
{
    LLVMBuilderRef builder = lowering->builder;
    struct packed_word *word = unpacking->word;
    LLVMTypeRef type = LLVMTypeOf(unpacking->instruction);
    build_before(builder, unpacking->instruction);
    if (!word->value)
        word->value = build_packed_word(lowering, &word->recipe);
    LLVMValueRef byte = LLVMBuildExtractElement(builder, word->value, constant_i32(lowering, unpacking->lane), "");
    if (is_integer_type(type))
        LLVMSetOperand(unpacking->instruction, unpacking->operand,
                       LLVMBuildIntCast2(builder, byte, type, (LLVMBool)word->recipe.is_signed, ""));
    else
        LLVMReplaceAllUsesWith(
            unpacking->instruction,
            LLVMBuildCast(builder, word->recipe.is_signed ? LLVMSIToFP : LLVMUIToFP, byte, type, ""));
}

void unpack_bytes(struct lowering *lowering, LLVMValueRef function)
{
    struct unpacker unpacker = {.lowering = lowering, .words.arena = &lowering->scratch};
    for_each_instruction_in_function (instruction, function) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
        if (opcode == LLVMSIToFP || opcode == LLVMUIToFP)
            consider_conversion(&unpacker, instruction);
        for (unsigned i = 0; opcode == LLVMMul && i < 2; i++)
            consider(&unpacker, (struct unpacking){.instruction = instruction, .operand = i},
                     LLVMGetOperand(instruction, i), true, 0);
    }
    vector_for_each (unpacking, &unpacker.unpackings)
        if (!is_power_of_two(unpacking->word->lanes))
            unpack(lowering, unpacking);
}
