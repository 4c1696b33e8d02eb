// The relational functions. Truth is 1 for a scalar and all ones in a vector's lane.
#include "builtins/expand/build.h"
#include "builtins/expand/tables.h"

#include <float.h>
#include <math.h>

static LLVMValueRef as_truth(const struct builtin_call *call, LLVMValueRef condition)
{
    return builtin_resize(call, condition, scalar_bits(call->result), is_vector_type(call->result));
}

// With one argument, it is compared with itself.
static LLVMValueRef expand_comparison(struct builtin_call *call)
{
    return as_truth(call,
                    builtin_compare_floats(call, call->variant, call->arguments[0], call->arguments[call->count - 1]));
}

static LLVMValueRef compare_magnitude(const struct builtin_call *call, LLVMRealPredicate predicate, double limit)
{
    LLVMValueRef x = call->arguments[0];
    return builtin_compare_floats(call, predicate, APPLY(call, INTRINSIC_FABS, x), real_like(x, limit));
}

static LLVMValueRef expand_against_infinity(struct builtin_call *call)
{
    return as_truth(call, compare_magnitude(call, call->variant, INFINITY));
}

static LLVMValueRef expand_isnormal(struct builtin_call *call)
{
    const double least_normal[] = {0x1p-14, FLT_MIN, DBL_MIN};
    LLVMValueRef is_finite = compare_magnitude(call, LLVMRealOLT, INFINITY);
    LLVMValueRef is_large_enough = compare_magnitude(call, LLVMRealOGE, least_normal[call->types[0].bits / 32]);
    return as_truth(call, builtin_operate(call, LLVMAnd, is_finite, is_large_enough));
}

static LLVMValueRef expand_signbit(struct builtin_call *call)
{
    return as_truth(call, top_bit(call, call->arguments[0]));
}

static LLVMValueRef expand_any_or_all(struct builtin_call *call)
{
    return as_truth(call, fold_lanes(call, call->variant, top_bit(call, call->arguments[0])));
}

static LLVMValueRef expand_bitselect(struct builtin_call *call)
{
    LLVMValueRef a = bits_of(call, call->arguments[0]);
    LLVMValueRef changes = builtin_operate(call, LLVMXor, a, bits_of(call, call->arguments[1]));
    LLVMValueRef chosen = builtin_operate(call, LLVMAnd, changes, bits_of(call, call->arguments[2]));
    return builtin_reinterpret(call, builtin_operate(call, LLVMXor, a, chosen), call->result);
}

static LLVMValueRef expand_select(struct builtin_call *call)
{
    LLVMValueRef selector = call->arguments[2];
    LLVMValueRef condition = is_vector_type(call->result) ? top_bit(call, selector) : is_nonzero(call, selector);
    return builtin_choose(call, condition, call->arguments[1], call->arguments[0]);
}

const struct builtin relational_builtins[] = {
    {"isequal", "j:FF", expand_comparison, LLVMRealOEQ},
    {"isnotequal", "j:FF", expand_comparison, LLVMRealUNE},
    {"isgreater", "j:FF", expand_comparison, LLVMRealOGT},
    {"isgreaterequal", "j:FF", expand_comparison, LLVMRealOGE},
    {"isless", "j:FF", expand_comparison, LLVMRealOLT},
    {"islessequal", "j:FF", expand_comparison, LLVMRealOLE},
    {"islessgreater", "j:FF", expand_comparison, LLVMRealONE},
    {"isordered", "j:FF", expand_comparison, LLVMRealORD},
    {"isunordered", "j:FF", expand_comparison, LLVMRealUNO},
    {"isnan", "j:F", expand_comparison, LLVMRealUNO},
    {"isinf", "j:F", expand_against_infinity, LLVMRealOEQ},
    {"isfinite", "j:F", expand_against_infinity, LLVMRealOLT},
    {"isnormal", "j:F", expand_isnormal, 0},
    {"signbit", "j:F", expand_signbit, 0},
    {"any", "w:I", expand_any_or_all, LLVMOr},
    {"all", "w:I", expand_any_or_all, LLVMAnd},
    {"bitselect", "T:TTT", expand_bitselect, 0},
    {"select", "T:TTj", expand_select, 0},
    {0},
};
