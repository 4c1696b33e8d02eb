// Selects what only moves lanes about. A vector of words is just a list of operands.
#include "bifrost/codegen/rewrite/lanes.h"
#include "bifrost/codegen/select/select.h"

// How far to look back through a chain of insertions and shuffles.
#define MAX_STEPS 8

static unsigned word_count(LLVMValueRef value)
{
    return isel_lane_bits(value) == 32 ? lane_count(LLVMTypeOf(value)) : 1;
}

// Finds where a lane really comes from, so that building a vector lane by lane costs one instruction in the end.
static LLVMValueRef trace_lane(LLVMValueRef value, unsigned *lane)
{
    for (unsigned step = 0; step < MAX_STEPS; step++) {
        if (LLVMIsAExtractElementInst(value)) {
            *lane = constant_operand(value, 1);
            value = LLVMGetOperand(value, 0);
        } else if (LLVMIsAInsertElementInst(value)) {
            bool is_inserted = constant_operand(value, 2) == *lane;
            *lane = is_inserted ? 0 : *lane;
            value = LLVMGetOperand(value, is_inserted);
        } else if (LLVMIsAShuffleVectorInst(value) && *lane < lane_count(LLVMTypeOf(value))) {
            int chosen = LLVMGetMaskValue(value, *lane);
            unsigned lanes = lane_count(LLVMTypeOf(LLVMGetOperand(value, 0)));
            if (chosen == LLVMGetUndefMaskElem())
                return LLVMGetUndef(LLVMTypeOf(value));
            *lane = (unsigned)chosen % lanes;
            value = LLVMGetOperand(value, (unsigned)chosen / lanes);
        } else {
            break;
        }
    }
    return value;
}

// Fills in `size` bytes. A mask's lane has the same bits throughout, so it may be read at another width.
static void find_lane(struct selector *s, LLVMValueRef value, unsigned lane, unsigned size, struct byte_source *bytes)
{
    value = trace_lane(value, &lane);
    unsigned own_size = isel_lane_bits(value) / 8;
    bool matters = !LLVMIsUndef(value) && lane < lane_count(LLVMTypeOf(value));
    for (unsigned i = 0; matters && i < size; i++) {
        unsigned byte = lane * own_size + i % own_size;
        bytes[i] = (struct byte_source){isel_word(s, value, byte / 4), (uint8_t)(byte % 4), true};
    }
}

static bool select_lanes(struct selector *s, LLVMValueRef instruction)
{
    struct byte_source bytes[4 * BIR_MAX_STAGING] = {0};
    unsigned size = isel_lane_bits(instruction) / 8;
    for (unsigned lane = 0; lane < lane_count(LLVMTypeOf(instruction)); lane++)
        find_lane(s, instruction, lane, size, &bytes[(size_t)lane * size]);
    struct bir_operand words[BIR_MAX_STAGING];
    for (unsigned word = 0; word < word_count(instruction); word++)
        words[word] = swizzle_gather(s->builder, &bytes[(size_t)4 * word]);
    return isel_define_words(s, instruction, words, word_count(instruction));
}

static bool select_same_bits(struct selector *s, LLVMValueRef instruction)
{
    struct bir_operand words[BIR_MAX_STAGING];
    for (unsigned word = 0; word < word_count(instruction); word++)
        words[word] = isel_word(s, LLVMGetOperand(instruction, 0), word);
    return isel_define_words(s, instruction, words, word_count(instruction));
}

bool select_vector(struct selector *s, LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector: return select_lanes(s, instruction);
    case LLVMBitCast:
    case LLVMFreeze:
    case LLVMTrunc: return select_same_bits(s, instruction);
    default: return false;
    }
}
