// Vector loads, stores and shuffles. Each access stays one instruction, which the lowering makes as wide as it can
// prove to be aligned. Halves are moved as pairs in words, so that storing them needs no 16-bit arithmetic.
#include "builtins/expand/build.h"
#include "builtins/expand/rounding.h"
#include "builtins/expand/tables.h"
#include "support/numbers.h"

enum { UNALIGNED, ALIGNED };

struct place {
    LLVMValueRef address;
    unsigned alignment;
};

// The last two arguments are always the offset and the pointer.
static struct place place_of(const struct builtin_call *call, unsigned lanes)
{
    struct source_type element = call->types[call->count - 1];
    unsigned stride = call->variant == ALIGNED && lanes == 3 ? 4 : lanes;
    LLVMTypeRef step = LLVMArrayType2(llvm_type(call, element), stride);
    return (struct place){
        element_address(call, step, call->arguments[call->count - 1], call->arguments[call->count - 2]),
        element.bits / 8 * (call->variant == ALIGNED ? stride : 1)};
}

static LLVMValueRef load(const struct builtin_call *call, LLVMTypeRef type, struct place place)
{
    LLVMValueRef value = LLVMBuildLoad2(call->builder, type, place.address, "");
    LLVMSetAlignment(value, place.alignment);
    return value;
}

static LLVMValueRef store(const struct builtin_call *call, LLVMValueRef value, struct place place)
{
    LLVMValueRef instruction = LLVMBuildStore(call->builder, value, place.address);
    LLVMSetAlignment(instruction, place.alignment);
    return instruction;
}

static LLVMValueRef expand_vload(struct builtin_call *call)
{
    return load(call, call->result, place_of(call, lane_count(call->result)));
}

static LLVMValueRef expand_vstore(struct builtin_call *call)
{
    return store(call, call->arguments[0], place_of(call, call->types[0].lanes));
}

// Where the half that is left over from the pairs lies.
static struct place after_pairs(const struct builtin_call *call, struct place place, unsigned pairs)
{
    return (struct place){element_address(call, word_type(call), place.address, builtin_word(call, pairs)),
                          MIN(place.alignment, 4)};
}

static LLVMValueRef expand_vload_half(struct builtin_call *call)
{
    if (scalar_bits(call->result) != 32)
        return NULL;
    unsigned lanes = lane_count(call->result);
    struct place place = place_of(call, lanes);
    LLVMValueRef pairs = lanes > 1 ? load(call, vector_of(word_type(call), lanes / 2), place) : NULL, last = NULL;
    if (lanes % 2)
        last = builtin_resize(
            call, load(call, LLVMInt16TypeInContext(context_of(call)), after_pairs(call, place, lanes / 2)), 32, false);
    // All the conversions come before their first use, so that on Vulkan one test for subnormals serves them all.
    LLVMValueRef values[MOST_LANES], result = LLVMGetPoison(call->result);
    for (unsigned lane = 0; lane < lanes; lane++)
        values[lane] = BUILD_INTRINSIC(call->builder, INTRINSIC_UNPACK_HALF, scalar_type(call->result),
                                       last && lane == lanes - 1 ? last : get_lane(call, pairs, lane / 2),
                                       builtin_word(call, lane % 2));
    for (unsigned lane = 0; lane < lanes; lane++)
        result = set_lane(call, result, lane, values[lane]);
    return result;
}

// `values` are floats for the target to convert, or else halves in the low bits of words.
static LLVMValueRef pack_pair(const struct builtin_call *call, LLVMValueRef values, unsigned first)
{
    LLVMValueRef low = get_lane(call, values, first);
    bool is_alone = first + 1 == lane_count(LLVMTypeOf(values));
    LLVMValueRef high = is_alone ? LLVMConstNull(LLVMTypeOf(low)) : get_lane(call, values, first + 1);
    if (is_float_type(LLVMTypeOf(low)))
        return BUILD_INTRINSIC(call->builder, INTRINSIC_PACK_HALVES, word_type(call), low, high);
    return builtin_operate(call, LLVMOr, low, builtin_operate_with(call, LLVMShl, high, 16));
}

static LLVMValueRef expand_vstore_half(struct builtin_call *call)
{
    if (call->types[0].bits == 16)
        return NULL;
    unsigned lanes = call->types[0].lanes;
    struct place place = place_of(call, lanes);
    LLVMValueRef values = call->arguments[0];
    if (call->types[0].bits != 32 || !rounds_halves_natively(call, rounding_of(call)))
        values = builtin_resize(call, narrow_float(call, values, 16, rounding_of(call)), 32, false);
    LLVMValueRef last_store = NULL;
    if (lanes > 1) {
        LLVMValueRef pairs = LLVMGetPoison(vector_of(word_type(call), lanes / 2));
        for (unsigned pair = 0; pair < lanes / 2; pair++)
            pairs = set_lane(call, pairs, pair, pack_pair(call, values, 2 * pair));
        last_store = store(call, pairs, place);
    }
    if (lanes % 2) {
        LLVMValueRef last = builtin_resize(call, pack_pair(call, values, lanes - 1), 16, false);
        last_store = store(call, last, after_pairs(call, place, lanes / 2));
    }
    return last_store;
}

// Once the optimiser finds the mask to be constant, this becomes one shufflevector.
static LLVMValueRef expand_shuffle(struct builtin_call *call)
{
    unsigned lanes = call->types[0].lanes;
    LLVMValueRef mask = call->arguments[call->count - 1];
    if (lanes == 1 || !is_integer_type(scalar_type(LLVMTypeOf(mask))) ||
        call->result != vector_of(scalar_type(LLVMTypeOf(call->arguments[0])), lane_count(LLVMTypeOf(mask))))
        return NULL;
    LLVMValueRef result = LLVMGetPoison(call->result);
    for (unsigned lane = 0; lane < lane_count(call->result); lane++) {
        LLVMValueRef selector = builtin_resize(call, get_lane(call, mask, lane), 32, false);
        LLVMValueRef index = builtin_operate_with(call, LLVMAnd, selector, lanes - 1);
        LLVMValueRef value = LLVMBuildExtractElement(call->builder, call->arguments[0], index, "");
        if (call->count == 3) {
            LLVMValueRef other = LLVMBuildExtractElement(call->builder, call->arguments[1], index, "");
            value = builtin_choose(call, is_nonzero(call, builtin_operate_with(call, LLVMAnd, selector, lanes)), other,
                                   value);
        }
        result = set_lane(call, result, lane, value);
    }
    return result;
}

const struct builtin vector_builtins[] = {
    {"vload_half*", "F:sp", expand_vload_half, UNALIGNED},
    {"vloada_half*", "F:sp", expand_vload_half, ALIGNED},
    {"vstore_half*", "v:Fsp", expand_vstore_half, UNALIGNED},
    {"vstorea_half*", "v:Fsp", expand_vstore_half, ALIGNED},
    {"vload*", "T:sp", expand_vload, UNALIGNED},
    {"vstore*", "v:Tsp", expand_vstore, UNALIGNED},
    {"shuffle", "N:TN", expand_shuffle, 0},
    {"shuffle2", "N:TTN", expand_shuffle, 0},
    {0},
};
