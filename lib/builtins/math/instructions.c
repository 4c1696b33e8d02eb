// The math builtins that are one instruction, and so keep their vectors, and the calls that have a cheaper form than
// the library's: small constant powers, and what the options allow to be native.
#include "builtins/expand/build.h"
#include "builtins/math/operations.h"

#include <stdio.h>
#include <string.h>

static const LLVMFastMathFlags device_accuracy = LLVMFastMathAllowReciprocal | LLVMFastMathApproxFunc;

static LLVMValueRef expand_native_divide(struct builtin_call *call)
{
    LLVMValueRef dividend = call->count == 2 ? call->arguments[0] : real_like(call->arguments[0], 1);
    return with_flags(LLVMBuildFDiv(call->builder, dividend, call->arguments[call->count - 1], ""), device_accuracy);
}

static LLVMValueRef expand_native_sqrt(struct builtin_call *call)
{
    return with_flags(APPLY(call, INTRINSIC_SQRT, call->arguments[0]), device_accuracy);
}

static bool is_listed(const char *list, const char *name)
{
    while (list && *list) {
        size_t length = strcspn(list, ",");
        if (length == strlen(name) && !memcmp(list, name, length))
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

// Relaxed math has bounds that the native functions meet. They exist only for float.
static bool may_be_native(const struct builtin_call *call)
{
    const struct lower_options *options = &call->program->options;
    return scalar_bits(call->result) == 32 &&
           (options->relaxed_math || options->native_math || is_listed(options->native_builtins, call->name));
}

static LLVMValueRef expand_as_native(struct builtin_call *call)
{
    if (!may_be_native(call))
        return NULL;
    char name[32];
    snprintf(name, sizeof name, "native_%s", call->name);
    return build_float_builtin(call, name, call->arguments, call->count);
}

static LLVMValueRef expand_sqrt(struct builtin_call *call)
{
    return may_be_native(call) ? expand_native_sqrt(call) : APPLY(call, INTRINSIC_SQRT, call->arguments[0]);
}

static LLVMValueRef expand_fma(struct builtin_call *call)
{
    const struct program *program = call->program;
    bool may_round_twice = program->options.relaxed_math && !program->target.has_exact_fma;
    return APPLY(call, may_round_twice ? INTRINSIC_FMULADD : INTRINSIC_FMA, call->arguments[0], call->arguments[1],
                 call->arguments[2]);
}

// The number in every lane of a constant, or -1.
static double constant_in_lanes(LLVMValueRef value)
{
    LLVMValueRef first = value;
    if (LLVMIsAConstant(value) && is_vector_type(LLVMTypeOf(value))) {
        first = LLVMGetAggregateElement(value, 0);
        if (!first || splat_constant(LLVMTypeOf(value), first) != value)
            return -1;
    }
    LLVMBool loses_precision = false;
    if (LLVMIsAConstantFP(first))
        return LLVMConstRealGetDouble(first, &loses_precision);
    return LLVMIsAConstantInt(first) ? (double)LLVMConstIntGetSExtValue(first) : -1;
}

// Multiplying out x^n loses less than n ulp, so n may be as large as the function's bound.
static LLVMValueRef expand_small_power(struct builtin_call *call)
{
    double power = constant_in_lanes(call->arguments[1]), bound = scalar_bits(call->result) == 16 ? 4 : 16;
    if (!(power >= 0 && power <= bound) || power != (unsigned)power)
        return NULL;
    LLVMValueRef square = call->arguments[0], result = NULL;
    for (unsigned rest = (unsigned)power; rest; rest >>= 1) {
        if (rest & 1)
            result = result ? LLVMBuildFMul(call->builder, result, square, "") : square;
        if (rest > 1)
            square = LLVMBuildFMul(call->builder, square, square, "");
    }
    return result ? result : real_like(call->arguments[0], 1);
}

const struct builtin math_builtins[] = {
    {"ceil", "F:F", expand_to_intrinsic, INTRINSIC_CEIL},
    {"copysign", "F:FF", expand_to_intrinsic, INTRINSIC_COPYSIGN},
    {"fabs", "F:F", expand_to_intrinsic, INTRINSIC_FABS},
    {"floor", "F:F", expand_to_intrinsic, INTRINSIC_FLOOR},
    {"fmax", "F:Ft", expand_to_intrinsic, INTRINSIC_FMAX},
    {"fmin", "F:Ft", expand_to_intrinsic, INTRINSIC_FMIN},
    {"mad", "F:FFF", expand_to_intrinsic, INTRINSIC_FMULADD},
    {"rint", "F:F", expand_to_intrinsic, INTRINSIC_RINT},
    {"trunc", "F:F", expand_to_intrinsic, INTRINSIC_TRUNC},
    {"fma", "F:FFF", expand_fma, 0},
    {"sqrt", "F:F", expand_sqrt, 0},
    {"pow", "F:FF", expand_small_power, 0},
    {"pown", "F:Fj", expand_small_power, 0},
    {"native_divide", "F:FF", expand_native_divide, 0},
    {"native_recip", "F:F", expand_native_divide, 0},
    {"native_sqrt", "F:F", expand_native_sqrt, 0},
    {"cos", "F:F", expand_as_native, 0},
    {"exp", "F:F", expand_as_native, 0},
    {"exp10", "F:F", expand_as_native, 0},
    {"exp2", "F:F", expand_as_native, 0},
    {"log", "F:F", expand_as_native, 0},
    {"log10", "F:F", expand_as_native, 0},
    {"log2", "F:F", expand_as_native, 0},
    {"powr", "F:FF", expand_as_native, 0},
    {"rsqrt", "F:F", expand_as_native, 0},
    {"sin", "F:F", expand_as_native, 0},
    {"tan", "F:F", expand_as_native, 0},
    {0},
};
