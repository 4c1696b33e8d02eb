// Division, square root, remainder and fused multiply-add at the accuracy that their flags ask for (operations.h), and
// LLVM's intrinsics for library functions. Half is computed in float.
#include "builtins/library.h"
#include "builtins/math/operations.h"
#include "support/numbers.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// LLVM's name for a function, and OpenCL's.
static const struct function_names {
    const char *intrinsic, *builtin;
} function_names[] = {
    {"acos", "acos"},   {"asin", "asin"}, {"atan", "atan"},   {"atan2", "atan2"}, {"cos", "cos"},
    {"cosh", "cosh"},   {"exp", "exp"},   {"exp10", "exp10"}, {"exp2", "exp2"},   {"ldexp", "ldexp"},
    {"log", "log"},     {"log2", "log2"}, {"log10", "log10"}, {"pow", "pow"},     {"powi", "pown"},
    {"round", "round"}, {"sin", "sin"},   {"sinh", "sinh"},   {"tan", "tan"},     {"tanh", "tanh"},
};

static const char *builtin_for(LLVMValueRef instruction)
{
    LLVMValueRef callee = called_function(instruction);
    if (!callee || !LLVMGetIntrinsicID(callee))
        return NULL;
    const char *name = value_name(callee) + strlen("llvm.");
    size_t length = strcspn(name, ".");
    for (const struct function_names *row = function_names; row < function_names + COUNT_OF(function_names); row++)
        if (strlen(row->intrinsic) == length && !memcmp(row->intrinsic, name, length))
            return row->builtin;
    return NULL;
}

static bool has_flag(LLVMValueRef instruction, LLVMFastMathFlags flag)
{
    return LLVMGetFastMathFlags(instruction) & flag;
}

static LLVMTypeRef float_type(const struct operation *operation)
{
    return LLVMFloatTypeInContext(LLVMGetTypeContext(operation->type));
}

// Calls the overload of a library function that fits the operands.
static LLVMValueRef call_library(const struct operation *operation, const char *name)
{
    LLVMBuilderRef builder = operation->builder;
    LLVMValueRef arguments[MOST_OPERANDS];
    char parameters[MOST_OPERANDS + 1] = "";
    for (unsigned i = 0; i < operation->count; i++) {
        LLVMValueRef operand = operation->operands[i];
        LLVMTypeRef type = LLVMTypeOf(operand);
        if (is_integer_type(type)) {
            arguments[i] = LLVMBuildIntCast2(builder, operand, integers_like(type, 32), true, "");
            parameters[i] = 'i';
        } else if (scalar_bits(type) == 64) {
            arguments[i] = operand;
            parameters[i] = 'd';
        } else {
            arguments[i] = LLVMBuildFPCast(builder, operand, float_type(operation), "");
            parameters[i] = 'f';
        }
    }
    char symbol[64];
    snprintf(symbol, sizeof symbol, "_Z%zu%s%s", strlen(name), name, parameters);
    LLVMValueRef result = build_library_call(operation->program, builder, symbol, arguments, operation->count);
    return result ? LLVMBuildFPCast(builder, result, operation->type, "") : NULL;
}

// The magnitude of a constant, or NaN.
static double constant_magnitude(LLVMValueRef value)
{
    LLVMBool loses_precision = false;
    return LLVMIsAConstantFP(value) ? fabs(LLVMConstRealGetDouble(value, &loses_precision)) : NAN;
}

static bool is_normal_both_ways(double magnitude)
{
    return magnitude >= FLT_MIN && magnitude <= 1 / FLT_MIN;
}

static bool has_exact_reciprocal(double magnitude)
{
    int exponent = 0;
    return is_normal_both_ways(magnitude) && frexp(magnitude, &exponent) == 0.5;
}

// The vector that a lane is taken from, or the scalar that fills that vector.
static LLVMValueRef source_of_lane(LLVMValueRef value)
{
    value = LLVMIsAExtractElementInst(value) ? LLVMGetOperand(value, 0) : value;
    if (!LLVMIsAShuffleVectorInst(value))
        return value;
    for (unsigned lane = 0; lane < LLVMGetNumMaskElements(value); lane++)
        if (LLVMGetMaskValue(value, lane) != 0)
            return value;
    LLVMValueRef first = LLVMGetOperand(value, 0);
    return LLVMIsAInsertElementInst(first) && LLVMIsNull(LLVMGetOperand(first, 2)) ? LLVMGetOperand(first, 1) : value;
}

// Whether neither a float nor its reciprocal can be subnormal.
static bool is_moderate(LLVMValueRef value)
{
    value = source_of_lane(value);
    return scalar_bits(LLVMTypeOf(value)) == 16 || LLVMIsASIToFPInst(value) || LLVMIsAUIToFPInst(value) ||
           LLVMIsAFPExtInst(value) || is_normal_both_ways(constant_magnitude(value));
}

static LLVMValueRef multiply_by_constant_reciprocal(const struct operation *operation)
{
    LLVMBuilderRef builder = operation->builder;
    LLVMTypeRef type = scalar_bits(operation->type) == 64 ? operation->type : float_type(operation);
    LLVMValueRef divisor = LLVMBuildFPCast(builder, operation->operands[1], type, "");
    LLVMValueRef reciprocal = LLVMBuildFDiv(builder, LLVMConstReal(type, 1), divisor, "");
    LLVMValueRef dividend = LLVMBuildFPCast(builder, operation->operands[0], type, "");
    return LLVMBuildFPCast(builder, LLVMBuildFMul(builder, dividend, reciprocal, ""), operation->type, "");
}

// x * rsqrt(y) is nearer to the truth than x / sqrt(y) has to be.
static LLVMValueRef multiply_by_rsqrt(const struct operation *operation, bool is_rough)
{
    struct operation root = *operation;
    root.operands[0] = LLVMGetOperand(operation->operands[1], 0);
    root.count = 1;
    LLVMValueRef inverse = call_library(&root, is_rough ? "native_rsqrt" : "rsqrt");
    return LLVMBuildFMul(operation->builder, operation->operands[0], inverse, "");
}

static LLVMValueRef expand_division(const struct operation *operation)
{
    LLVMValueRef dividend = operation->operands[0], divisor = operation->operands[1];
    bool has_division = operation->program->target.has_division;
    if (has_exact_reciprocal(constant_magnitude(divisor)))
        return multiply_by_constant_reciprocal(operation);
    if (!has_flag(operation->instruction, LLVMFastMathAllowReciprocal | LLVMFastMathApproxFunc) ||
        scalar_bits(operation->type) == 64)
        return call_library(operation, "__divide_exactly");
    if (!has_division && is_normal_both_ways(constant_magnitude(divisor)))
        return multiply_by_constant_reciprocal(operation);
    bool is_rough = has_flag(operation->instruction, LLVMFastMathAllowReciprocal);
    if (scalar_bits(operation->type) == 32 && called_intrinsic(divisor) == INTRINSIC_SQRT &&
        has_flag(divisor, LLVMFastMathApproxFunc))
        return multiply_by_rsqrt(operation, is_rough);
    if (is_rough)
        return call_library(operation, "__divide_roughly");
    if (is_moderate(divisor))
        return call_library(operation, "__divide_by_moderate");
    double size = constant_magnitude(dividend);
    return call_library(operation, size >= FLT_MIN && size <= 1 ? "__divide_fraction" : "__divide");
}

static LLVMValueRef expand_sqrt(const struct operation *operation)
{
    if (has_flag(operation->instruction, LLVMFastMathAllowReciprocal) || scalar_bits(operation->type) == 16)
        return call_library(operation, "__sqrt_roughly");
    bool is_approximate = has_flag(operation->instruction, LLVMFastMathApproxFunc);
    return call_library(operation, is_approximate && scalar_bits(operation->type) == 32 ? "__sqrt" : "__sqrt_exactly");
}

// The emulation is too short to be worth a branch. The other choice keeps its vector, since GPUs fuse halves in pairs;
// its copies for each lane are merged later.
static LLVMValueRef expand_half_fma(const struct operation *operation)
{
    LLVMValueRef call = operation->instruction;
    LLVMBuilderRef builder = operation->builder;
    LLVMContextRef context = LLVMGetTypeContext(operation->type);
    LLVMValueRef fuses = BUILD_INTRINSIC(builder, INTRINSIC_FUSES, LLVMInt1TypeInContext(context),
                                         constant_of(LLVMInt32TypeInContext(context), 16));
    LLVMValueRef emulated = call_library(operation, "__fma_of_halves");
    LLVMValueRef fused = BUILD_INTRINSIC(builder, INTRINSIC_FMULADD, LLVMTypeOf(call), LLVMGetOperand(call, 0),
                                         LLVMGetOperand(call, 1), LLVMGetOperand(call, 2));
    if (operation->lane)
        fused = LLVMBuildExtractElement(builder, fused, operation->lane, "");
    return build_select(builder, fuses, fused, emulated);
}

static LLVMValueRef expand_fma(const struct operation *operation)
{
    if (scalar_bits(operation->type) == 16)
        return expand_half_fma(operation);
    if (!has_flag(operation->instruction, LLVMFastMathApproxFunc))
        return call_library(operation, "__fma_exactly");
    // libclc adds a constant that is no integer only as a term of a polynomial, where nothing cancels.
    const LLVMValueRef *operands = operation->operands;
    if (fmod(constant_magnitude(operands[2]), 1) > 0)
        return BUILD_INTRINSIC(operation->builder, INTRINSIC_FMULADD, operation->type, operands[0], operands[1],
                               operands[2]);
    return call_library(operation, "__fma_nearly");
}

static LLVMValueRef expand_rounding(const struct operation *operation)
{
    return call_library(operation, called_intrinsic(operation->instruction) == INTRINSIC_TRUNC ? "__trunc" : "__rint");
}

static LLVMValueRef expand_remainder(const struct operation *operation)
{
    return call_library(operation, "fmod");
}

static LLVMValueRef expand_function(const struct operation *operation)
{
    return call_library(operation, builtin_for(operation->instruction));
}

// Devices take double to half through float, which rounds twice.
static LLVMValueRef expand_double_to_half(const struct operation *operation)
{
    LLVMValueRef x = operation->operands[0];
    LLVMValueRef odd = build_library_call(operation->program, operation->builder, "__double_to_odd_float", &x, 1);
    return LLVMBuildFPTrunc(operation->builder, odd, operation->type, "");
}

static bool skips_float(LLVMValueRef narrowing)
{
    return scalar_bits(LLVMTypeOf(LLVMGetOperand(narrowing, 0))) > 2 * scalar_bits(LLVMTypeOf(narrowing));
}

static bool device_suffices(const struct target *target, LLVMValueRef instruction)
{
    return target->has_division && has_flag(instruction, LLVMFastMathAllowReciprocal);
}

lane_expander *choose_float_expander(const struct program *program, LLVMValueRef instruction)
{
    const struct target *target = &program->target;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMFDiv: return device_suffices(target, instruction) ? NULL : expand_division;
    case LLVMFRem: return expand_remainder;
    case LLVMFPTrunc: return skips_float(instruction) ? expand_double_to_half : NULL;
    case LLVMCall: break;
    default: return NULL;
    }
    switch (called_intrinsic(instruction)) {
    case INTRINSIC_SQRT: return device_suffices(target, instruction) ? NULL : expand_sqrt;
    case INTRINSIC_FMA: return target->has_exact_fma ? NULL : expand_fma;
    case INTRINSIC_TRUNC:
    case INTRINSIC_RINT: return scalar_bits(LLVMTypeOf(instruction)) == 64 ? expand_rounding : NULL;
    case INTRINSIC_NONE: return builtin_for(instruction) ? expand_function : NULL;
    default: return NULL;
    }
}
