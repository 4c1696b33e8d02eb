// Subgroup queries, shuffles, reductions and scans. Subgroups are runs of consecutive work-items, all full but the
// last.
#include "builtins/expand/subgroup.h"

#include "builtins/expand/build.h"
#include "builtins/expand/combine.h"
#include "builtins/expand/tables.h"
#include "builtins/expand/work_item.h"

static unsigned fixed_size(const struct builtin_call *call)
{
    return call->program->target.subgroup_size;
}

static LLVMValueRef ask(const struct builtin_call *call, enum intrinsic intrinsic)
{
    return build_intrinsic(call->builder, intrinsic, word_type(call), NULL, 0);
}

LLVMValueRef subgroup_lane(const struct builtin_call *call)
{
    return ask(call, INTRINSIC_SUBGROUP_LANE);
}

LLVMValueRef subgroup_max_size(const struct builtin_call *call)
{
    return fixed_size(call) ? builtin_word(call, fixed_size(call)) : ask(call, INTRINSIC_SUBGROUP_MAX_SIZE);
}

static LLVMValueRef subgroup_id(const struct builtin_call *call)
{
    return fixed_size(call) ? builtin_operate_with(call, LLVMUDiv, local_linear_id(call), fixed_size(call))
                            : ask(call, INTRINSIC_SUBGROUP_ID);
}

LLVMValueRef subgroup_size(const struct builtin_call *call)
{
    LLVMValueRef size = subgroup_max_size(call);
    LLVMValueRef first = builtin_operate(call, LLVMMul, subgroup_id(call), size);
    return APPLY(call, INTRINSIC_UMIN, builtin_operate(call, LLVMSub, group_size(call, INTRINSIC_LOCAL_SIZE), first),
                 size);
}

static LLVMValueRef expand_lane(struct builtin_call *call)
{
    return subgroup_lane(call);
}

static LLVMValueRef expand_id(struct builtin_call *call)
{
    return subgroup_id(call);
}

static LLVMValueRef expand_size(struct builtin_call *call)
{
    return subgroup_size(call);
}

static LLVMValueRef expand_max_size(struct builtin_call *call)
{
    return subgroup_max_size(call);
}

static LLVMValueRef expand_count(struct builtin_call *call)
{
    LLVMValueRef last_item = builtin_operate_with(call, LLVMSub, group_size(call, call->variant), 1);
    LLVMValueRef least =
        builtin_operate_with(call, LLVMAdd, builtin_operate(call, LLVMUDiv, last_item, subgroup_max_size(call)), 1);
    if (fixed_size(call) || call->variant != INTRINSIC_LOCAL_SIZE)
        return least;
    // Lavapipe 22.3 does not count a subgroup that is not full.
    return APPLY(call, INTRINSIC_UMAX, ask(call, INTRINSIC_SUBGROUP_COUNT), least);
}

// The intrinsic moves words, so narrow lanes travel together if they fill some, and alone otherwise.
LLVMValueRef read_from_lane(const struct builtin_call *call, LLVMValueRef value, LLVMValueRef source)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    unsigned total_bits = scalar_bits(type) * lane_count(type);
    bool fills_words = total_bits % 32 == 0;
    LLVMValueRef words = fills_words ? builtin_reinterpret(call, value, vector_of(word_type(call), total_bits / 32))
                                     : builtin_resize(call, bits_of(call, value), 32, false);
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(words));
    for (unsigned i = 0; i < lane_count(LLVMTypeOf(words)); i++)
        result = set_lane(call, result, i, APPLY(call, INTRINSIC_SUBGROUP_SHUFFLE, get_lane(call, words, i), source));
    return builtin_reinterpret(call, fills_words ? result : builtin_resize(call, result, scalar_bits(type), false),
                               type);
}

static LLVMValueRef expand_shuffle(struct builtin_call *call)
{
    return read_from_lane(call, call->arguments[0], call->arguments[1]);
}

static LLVMValueRef expand_relative_shuffle(struct builtin_call *call)
{
    return read_from_lane(call, call->arguments[0],
                          builtin_operate(call, call->variant, subgroup_lane(call), call->arguments[1]));
}

// Cluster sizes, like subgroup sizes, are powers of two.
static LLVMValueRef expand_rotate(struct builtin_call *call)
{
    LLVMValueRef lane = subgroup_lane(call);
    LLVMValueRef mask =
        builtin_operate_with(call, LLVMSub, call->count > 2 ? call->arguments[2] : subgroup_max_size(call), 1);
    LLVMValueRef changes =
        builtin_operate(call, LLVMXor, lane, builtin_operate(call, LLVMAdd, lane, call->arguments[1]));
    return read_from_lane(call, call->arguments[0],
                          builtin_operate(call, LLVMXor, lane, builtin_operate(call, LLVMAnd, changes, mask)));
}

// The first lanes have no such neighbour, and get the identity.
static LLVMValueRef from_earlier_lane(const struct builtin_call *call, LLVMValueRef value, unsigned distance)
{
    LLVMValueRef lane = subgroup_lane(call);
    LLVMValueRef exists = builtin_compare_with(call, LLVMIntUGE, lane, distance);
    LLVMValueRef source = builtin_choose(call, exists, builtin_operate_with(call, LLVMSub, lane, distance), lane);
    return builtin_choose(call, exists, read_from_lane(call, value, source), identity_of(call));
}

static LLVMValueRef scan_by_shuffles(const struct builtin_call *call)
{
    LLVMValueRef sum = call->arguments[0];
    for (unsigned distance = 1; distance < fixed_size(call); distance *= 2)
        sum = builtin_combine(call, from_earlier_lane(call, sum, distance), sum);
    if (call->variant == SCAN_REDUCE)
        return read_from_lane(call, sum, builtin_operate_with(call, LLVMSub, subgroup_size(call), 1));
    return call->variant == SCAN_EXCLUSIVE ? from_earlier_lane(call, sum, 1) : sum;
}

// Vulkan devices need not combine narrow types. An exclusive scan starts with the wide identity, which is cut down
// here.
static LLVMValueRef scan_narrow_integers(struct builtin_call *call)
{
    struct builtin_call wide = *call;
    wide.result = word_type(call);
    wide.types[0].bits = 32;
    wide.arguments[0] = builtin_resize(call, call->arguments[0], 32, is_signed(call, 0));
    LLVMValueRef result = expand_call(&wide);
    if (call->variant == SCAN_EXCLUSIVE)
        result = builtin_combine(call, result, builtin_resize(call, identity_of(call), 32, is_signed(call, 0)));
    return builtin_resize(call, result, call->types[0].bits, false);
}

static LLVMValueRef expand_scan(struct builtin_call *call)
{
    if (is_vector_type(call->result))
        return NULL;
    if (call->types[0].bits < 32)
        return call->types[0].kind == TYPE_FLOAT ? expand_as_float(call) : scan_narrow_integers(call);
    if (fixed_size(call))
        return scan_by_shuffles(call);
    return BUILD_INTRINSIC(call->builder, INTRINSIC_SUBGROUP_COMBINE, call->result,
                           builtin_word(call, combiner_of(call)), builtin_word(call, call->variant),
                           call->arguments[0]);
}

const struct builtin subgroup_builtins[] = {
    {"get_sub_group_local_id", "w:", expand_lane, 0},
    {"get_sub_group_id", "w:", expand_id, 0},
    {"get_sub_group_size", "w:", expand_size, 0},
    {"get_max_sub_group_size", "w:", expand_max_size, 0},
    {"get_num_sub_groups", "w:", expand_count, INTRINSIC_LOCAL_SIZE},
    {"get_enqueued_num_sub_groups", "w:", expand_count, INTRINSIC_ENQUEUED_LOCAL_SIZE},
    {"sub_group_broadcast", "T:Tw", expand_shuffle, 0},
    {"sub_group_non_uniform_broadcast", "T:Tw", expand_shuffle, 0},
    {"sub_group_shuffle", "T:Tw", expand_shuffle, 0},
    {"sub_group_shuffle_xor", "T:Tw", expand_relative_shuffle, LLVMXor},
    {"sub_group_shuffle_up", "T:Tw", expand_relative_shuffle, LLVMSub},
    {"sub_group_shuffle_down", "T:Tw", expand_relative_shuffle, LLVMAdd},
    {"sub_group_rotate", "T:Tw", expand_rotate, 0},
    {"sub_group_clustered_rotate", "T:Tww", expand_rotate, 0},
    SCAN_ROWS("sub_group", expand_scan),
    {0},
};
