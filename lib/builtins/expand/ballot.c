// Subgroup votes and ballots. A mask has four words, of which a target with small subgroups needs to look at one.
#include "builtins/expand/build.h"
#include "builtins/expand/subgroup.h"
#include "builtins/expand/tables.h"

enum { MASK_WORDS = 4 };
enum lanes { LANES_EQUAL, LANES_BELOW, LANES_UP_TO, LANES_ABOVE, LANES_FROM, LANES_ALL };

static unsigned words_in_use(const struct builtin_call *call)
{
    unsigned size = call->program->target.subgroup_size;
    return size ? (size + 31) / 32 : MASK_WORDS;
}

static LLVMValueRef ballot(const struct builtin_call *call, LLVMValueRef condition)
{
    return BUILD_INTRINSIC(call->builder, INTRINSIC_SUBGROUP_BALLOT, vector_of(word_type(call), MASK_WORDS), condition);
}

static LLVMValueRef lanes_below(const struct builtin_call *call, LLVMValueRef limit)
{
    LLVMValueRef mask = LLVMConstNull(vector_of(word_type(call), MASK_WORDS));
    for (unsigned i = 0; i < words_in_use(call); i++) {
        LLVMValueRef count = APPLY(call, INTRINSIC_USUB_SAT, limit, builtin_word(call, 32 * i));
        LLVMValueRef ones =
            builtin_operate_with(call, LLVMSub, builtin_operate(call, LLVMShl, builtin_word(call, 1), count), 1);
        mask = set_lane(call, mask, i,
                        builtin_choose(call, builtin_compare_with(call, LLVMIntULT, count, 32), ones,
                                       builtin_word(call, UINT32_MAX)));
    }
    return mask;
}

static LLVMValueRef mask_of(const struct builtin_call *call, enum lanes lanes)
{
    if (lanes == LANES_ALL)
        return lanes_below(call, subgroup_size(call));
    LLVMValueRef lane = subgroup_lane(call);
    LLVMValueRef mask =
        lanes_below(call, builtin_operate_with(call, LLVMAdd, lane, lanes == LANES_UP_TO || lanes == LANES_ABOVE));
    if (lanes == LANES_BELOW || lanes == LANES_UP_TO)
        return mask;
    return builtin_operate(call, LLVMXor, mask, mask_of(call, lanes == LANES_EQUAL ? LANES_UP_TO : LANES_ALL));
}

static LLVMValueRef lowest_lane(const struct builtin_call *call, LLVMValueRef mask)
{
    LLVMValueRef result = NULL;
    for (unsigned i = words_in_use(call); i-- > 0;) {
        LLVMValueRef bits = get_lane(call, mask, i);
        LLVMValueRef lane = builtin_operate_with(call, LLVMAdd, APPLY(call, INTRINSIC_CTTZ, bits), 32 * (uint64_t)i);
        result = result ? builtin_choose(call, is_nonzero(call, bits), lane, result) : lane;
    }
    return result;
}

static LLVMValueRef first_active_lane(const struct builtin_call *call)
{
    return lowest_lane(call, ballot(call, LLVMConstAllOnes(LLVMInt1TypeInContext(context_of(call)))));
}

static LLVMValueRef fold_words(const struct builtin_call *call, LLVMOpcode opcode, LLVMValueRef mask)
{
    return words_in_use(call) == 1 ? get_lane(call, mask, 0) : fold_lanes(call, opcode, mask);
}

// Whether `condition` holds in some lane (LLVMIntNE) or in none (LLVMIntEQ).
static LLVMValueRef vote(const struct builtin_call *call, LLVMValueRef condition, LLVMIntPredicate predicate)
{
    return builtin_resize(
        call, builtin_compare_with(call, predicate, fold_words(call, LLVMOr, ballot(call, condition)), 0), 32, false);
}

static LLVMValueRef expand_vote(struct builtin_call *call)
{
    return vote(call, builtin_compare_with(call, call->variant, call->arguments[0], 0), call->variant);
}

static LLVMValueRef expand_broadcast_first(struct builtin_call *call)
{
    return read_from_lane(call, call->arguments[0], first_active_lane(call));
}

static LLVMValueRef expand_all_equal(struct builtin_call *call)
{
    LLVMValueRef own = call->arguments[0];
    LLVMValueRef first = expand_broadcast_first(call);
    LLVMValueRef differs = call->types[0].kind == TYPE_FLOAT ? builtin_compare_floats(call, LLVMRealUNE, own, first)
                                                             : builtin_compare(call, LLVMIntNE, own, first);
    return vote(call, fold_lanes(call, LLVMOr, differs), LLVMIntEQ);
}

static LLVMValueRef expand_elect(struct builtin_call *call)
{
    LLVMValueRef first = first_active_lane(call);
    return builtin_resize(call, builtin_compare(call, LLVMIntEQ, subgroup_lane(call), first), 32, false);
}

static LLVMValueRef expand_ballot(struct builtin_call *call)
{
    return ballot(call, is_nonzero(call, call->arguments[0]));
}

static LLVMValueRef expand_bit_extract(struct builtin_call *call)
{
    LLVMValueRef index = call->count > 1 ? call->arguments[1] : subgroup_lane(call);
    LLVMValueRef bits =
        LLVMBuildExtractElement(call->builder, call->arguments[0], builtin_operate_with(call, LLVMLShr, index, 5), "");
    return builtin_operate_with(
        call, LLVMAnd, builtin_operate(call, LLVMLShr, bits, builtin_operate_with(call, LLVMAnd, index, 31)), 1);
}

static LLVMValueRef expand_mask(struct builtin_call *call)
{
    return mask_of(call, call->variant);
}

// A mask that is counted or searched has a bit for each lane of the largest subgroup, even in a smaller one.
static LLVMValueRef masked_argument(const struct builtin_call *call)
{
    return builtin_operate(call, LLVMAnd, call->arguments[0],
                           call->variant == LANES_ALL ? lanes_below(call, subgroup_max_size(call))
                                                      : mask_of(call, call->variant));
}

static LLVMValueRef expand_bit_count(struct builtin_call *call)
{
    return fold_words(call, LLVMAdd, APPLY(call, INTRINSIC_CTPOP, masked_argument(call)));
}

static LLVMValueRef expand_find_lsb(struct builtin_call *call)
{
    return lowest_lane(call, masked_argument(call));
}

static LLVMValueRef expand_find_msb(struct builtin_call *call)
{
    LLVMValueRef mask = masked_argument(call);
    LLVMValueRef result = NULL;
    for (unsigned i = 0; i < words_in_use(call); i++) {
        LLVMValueRef bits = get_lane(call, mask, i);
        LLVMValueRef lane =
            builtin_operate(call, LLVMSub, builtin_word(call, 32 * i + 31), APPLY(call, INTRINSIC_CTLZ, bits));
        result = result ? builtin_choose(call, is_nonzero(call, bits), lane, result) : lane;
    }
    return result;
}

const struct builtin ballot_builtins[] = {
    {"sub_group_any", "w:w", expand_vote, LLVMIntNE},
    {"sub_group_all", "w:w", expand_vote, LLVMIntEQ},
    {"sub_group_non_uniform_any", "w:w", expand_vote, LLVMIntNE},
    {"sub_group_non_uniform_all", "w:w", expand_vote, LLVMIntEQ},
    {"sub_group_non_uniform_all_equal", "w:T", expand_all_equal, 0},
    {"sub_group_elect", "w:", expand_elect, 0},
    {"sub_group_broadcast_first", "T:T", expand_broadcast_first, 0},
    {"sub_group_ballot", "q:w", expand_ballot, 0},
    {"sub_group_inverse_ballot", "w:q", expand_bit_extract, 0},
    {"sub_group_ballot_bit_extract", "w:qw", expand_bit_extract, 0},
    {"sub_group_ballot_bit_count", "w:q", expand_bit_count, LANES_ALL},
    {"sub_group_ballot_inclusive_scan", "w:q", expand_bit_count, LANES_UP_TO},
    {"sub_group_ballot_exclusive_scan", "w:q", expand_bit_count, LANES_BELOW},
    {"sub_group_ballot_find_lsb", "w:q", expand_find_lsb, LANES_ALL},
    {"sub_group_ballot_find_msb", "w:q", expand_find_msb, LANES_ALL},
    {"get_sub_group_eq_mask", "q:", expand_mask, LANES_EQUAL},
    {"get_sub_group_lt_mask", "q:", expand_mask, LANES_BELOW},
    {"get_sub_group_le_mask", "q:", expand_mask, LANES_UP_TO},
    {"get_sub_group_gt_mask", "q:", expand_mask, LANES_ABOVE},
    {"get_sub_group_ge_mask", "q:", expand_mask, LANES_FROM},
    {0},
};
