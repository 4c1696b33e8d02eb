// The geometric functions. length and normalize of vectors are in geometric.cl, where they can branch.
#include "builtins/expand/build.h"
#include "builtins/expand/tables.h"

static LLVMValueRef dot(const struct builtin_call *call, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef sum = NULL;
    for (unsigned lane = 0; lane < lane_count(LLVMTypeOf(a)); lane++) {
        LLVMValueRef x = get_lane(call, a, lane);
        LLVMValueRef y = get_lane(call, b, lane);
        sum = sum ? APPLY(call, INTRINSIC_FMULADD, x, y, sum) : builtin_operate(call, LLVMFMul, x, y);
    }
    return sum;
}

static LLVMValueRef expand_dot(struct builtin_call *call)
{
    return dot(call, call->arguments[0], call->arguments[1]);
}

// Lane n of the result is lane n + `by` of the first three, counted in a ring.
static LLVMValueRef rotate_lanes(const struct builtin_call *call, LLVMValueRef value, unsigned by)
{
    LLVMValueRef lanes[] = {builtin_word(call, by % 3), builtin_word(call, (by + 1) % 3),
                            builtin_word(call, (by + 2) % 3), builtin_word(call, 3)};
    return LLVMBuildShuffleVector(call->builder, value, value, LLVMConstVector(lanes, lane_count(call->result)), "");
}

static LLVMValueRef expand_cross(struct builtin_call *call)
{
    unsigned lanes = lane_count(call->result);
    if (lanes != 3 && lanes != 4)
        return NULL;
    LLVMValueRef a = call->arguments[0];
    LLVMValueRef b = call->arguments[1];
    LLVMValueRef a_after_next = rotate_lanes(call, a, 2);
    LLVMValueRef product = builtin_operate(call, LLVMFMul, a_after_next, rotate_lanes(call, b, 1));
    LLVMValueRef cross = APPLY(call, INTRINSIC_FMULADD, rotate_lanes(call, a, 1), rotate_lanes(call, b, 2),
                               LLVMBuildFNeg(call->builder, product, ""));
    return lanes == 3 ? cross : set_lane(call, cross, 3, LLVMConstNull(scalar_type(call->result)));
}

static LLVMValueRef expand_length(struct builtin_call *call)
{
    if (call->types[0].lanes == 1)
        return APPLY(call, INTRINSIC_FABS, call->arguments[0]);
    return call->types[0].bits == 16 ? expand_as_float(call) : NULL;
}

static LLVMValueRef expand_normalize(struct builtin_call *call)
{
    LLVMValueRef x = call->arguments[0];
    if (call->types[0].lanes > 1)
        return call->types[0].bits == 16 ? expand_as_float(call) : NULL;
    LLVMValueRef unit = APPLY(call, INTRINSIC_COPYSIGN, real_like(x, 1), x);
    return builtin_choose(call, builtin_compare_floats(call, LLVMRealONE, x, real_like(x, 0)), unit, x);
}

static LLVMValueRef expand_fast_length(struct builtin_call *call)
{
    return BUILD_FLOAT_BUILTIN(call, "half_sqrt", dot(call, call->arguments[0], call->arguments[0]));
}

static LLVMValueRef expand_fast_normalize(struct builtin_call *call)
{
    LLVMValueRef p = call->arguments[0];
    LLVMValueRef square = dot(call, p, p);
    // A zero vector must stay as it is, and so may any other whose square underflows.
    LLVMValueRef is_zero = builtin_compare_floats(call, LLVMRealOEQ, square, real_like(square, 0));
    LLVMValueRef scale =
        BUILD_FLOAT_BUILTIN(call, "half_rsqrt", builtin_choose(call, is_zero, real_like(square, 1), square));
    return scale ? builtin_operate(call, LLVMFMul, p, build_splat(call->builder, scale, call->types[0].lanes)) : NULL;
}

static LLVMValueRef expand_distance(struct builtin_call *call)
{
    if (call->types[0].bits == 16)
        return expand_as_float(call);
    call->name = call->variant ? "fast_length" : "length";
    call->arguments[0] = builtin_operate(call, LLVMFSub, call->arguments[0], call->arguments[1]);
    call->count = 1;
    return expand_call(call);
}

const struct builtin geometric_builtins[] = {
    {"dot", "t:FF", expand_dot, 0},
    {"cross", "F:FF", expand_cross, 0},
    {"length", "t:F", expand_length, 0},
    {"distance", "t:FF", expand_distance, false},
    {"normalize", "F:F", expand_normalize, 0},
    {"fast_length", "t:F", expand_fast_length, 0},
    {"fast_distance", "t:FF", expand_distance, true},
    {"fast_normalize", "F:F", expand_fast_normalize, 0},
    {0},
};
