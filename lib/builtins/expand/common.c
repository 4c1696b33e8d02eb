// The common functions, on floating-point types.
#include "builtins/expand/build.h"
#include "builtins/expand/tables.h"

#include <math.h>

static LLVMValueRef clamp(const struct builtin_call *call, LLVMValueRef x, LLVMValueRef low, LLVMValueRef high)
{
    return APPLY(call, INTRINSIC_FMIN, APPLY(call, INTRINSIC_FMAX, x, low), high);
}

static LLVMValueRef expand_clamp(struct builtin_call *call)
{
    splat_arguments(call);
    return clamp(call, call->arguments[0], call->arguments[1], call->arguments[2]);
}

static LLVMValueRef expand_degrees(struct builtin_call *call)
{
    return builtin_operate(call, LLVMFMul, call->arguments[0], real_like(call->arguments[0], 180 / M_PI));
}

static LLVMValueRef expand_radians(struct builtin_call *call)
{
    return builtin_operate(call, LLVMFMul, call->arguments[0], real_like(call->arguments[0], M_PI / 180));
}

static LLVMValueRef expand_mix(struct builtin_call *call)
{
    splat_arguments(call);
    LLVMValueRef span = builtin_operate(call, LLVMFSub, call->arguments[1], call->arguments[0]);
    return APPLY(call, INTRINSIC_FMULADD, span, call->arguments[2], call->arguments[0]);
}

static LLVMValueRef expand_step(struct builtin_call *call)
{
    splat_arguments(call);
    LLVMValueRef x = call->arguments[1];
    return builtin_choose(call, builtin_compare_floats(call, LLVMRealOLT, x, call->arguments[0]), real_like(x, 0),
                          real_like(x, 1));
}

static LLVMValueRef expand_smoothstep(struct builtin_call *call)
{
    splat_arguments(call);
    LLVMValueRef x = builtin_operate(call, LLVMFSub, call->arguments[2], call->arguments[0]);
    LLVMValueRef span = builtin_operate(call, LLVMFSub, call->arguments[1], call->arguments[0]);
    LLVMValueRef t = clamp(call, builtin_operate(call, LLVMFDiv, x, span), real_like(x, 0), real_like(x, 1));
    LLVMValueRef slope = APPLY(call, INTRINSIC_FMULADD, t, real_like(t, -2), real_like(t, 3));
    return builtin_operate(call, LLVMFMul, builtin_operate(call, LLVMFMul, t, t), slope);
}

// A zero keeps its sign, and NaN gives zero.
static LLVMValueRef expand_sign(struct builtin_call *call)
{
    LLVMValueRef x = call->arguments[0];
    LLVMValueRef zero = real_like(x, 0);
    LLVMValueRef magnitude =
        builtin_choose(call, builtin_compare_floats(call, LLVMRealONE, x, zero), real_like(x, 1), zero);
    LLVMValueRef sign = APPLY(call, INTRINSIC_COPYSIGN, magnitude, x);
    return builtin_choose(call, builtin_compare_floats(call, LLVMRealUNO, x, x), zero, sign);
}

const struct builtin common_builtins[] = {
    {"min", "F:Ft", expand_to_intrinsic, INTRINSIC_FMIN},
    {"max", "F:Ft", expand_to_intrinsic, INTRINSIC_FMAX},
    {"clamp", "F:Ftt", expand_clamp, 0},
    {"degrees", "F:F", expand_degrees, 0},
    {"radians", "F:F", expand_radians, 0},
    {"mix", "F:FFt", expand_mix, 0},
    {"step", "F:tF", expand_step, 0},
    {"smoothstep", "F:ttF", expand_smoothstep, 0},
    {"sign", "F:F", expand_sign, 0},
    {0},
};
