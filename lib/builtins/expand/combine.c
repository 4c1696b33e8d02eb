#include "builtins/expand/combine.h"

#include "builtins/expand/build.h"

#include <math.h>
#include <string.h>

enum combiner combiner_of(const struct builtin_call *call)
{
    bool is_unsigned = call->types[0].kind == TYPE_UNSIGNED;
    if (strstr(call->name, "_min"))
        return is_unsigned ? COMBINE_UMIN : COMBINE_MIN;
    if (strstr(call->name, "_max"))
        return is_unsigned ? COMBINE_UMAX : COMBINE_MAX;
    return COMBINE_ADD;
}

LLVMValueRef builtin_combine(const struct builtin_call *call, LLVMValueRef a, LLVMValueRef b)
{
    bool is_float = call->types[0].kind == TYPE_FLOAT;
    switch (combiner_of(call)) {
    case COMBINE_MIN: return APPLY(call, is_float ? INTRINSIC_FMIN : INTRINSIC_SMIN, a, b);
    case COMBINE_MAX: return APPLY(call, is_float ? INTRINSIC_FMAX : INTRINSIC_SMAX, a, b);
    case COMBINE_UMIN: return APPLY(call, INTRINSIC_UMIN, a, b);
    case COMBINE_UMAX: return APPLY(call, INTRINSIC_UMAX, a, b);
    default: return builtin_operate(call, is_float ? LLVMFAdd : LLVMAdd, a, b);
    }
}

LLVMValueRef identity_of(const struct builtin_call *call)
{
    LLVMValueRef x = call->arguments[0];
    bool is_float = call->types[0].kind == TYPE_FLOAT;
    uint64_t greatest = UINT64_MAX >> (65 - call->types[0].bits);
    switch (combiner_of(call)) {
    case COMBINE_MIN: return is_float ? real_like(x, INFINITY) : integer_like(x, greatest);
    case COMBINE_MAX: return is_float ? real_like(x, -INFINITY) : integer_like(x, ~greatest);
    case COMBINE_UMIN: return integer_like(x, UINT64_MAX);
    default: return LLVMConstNull(LLVMTypeOf(x));
    }
}
