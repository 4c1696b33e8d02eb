// What LLVM's constant folder leaves: addresses seen through casts between spaces, and our own intrinsics.
#include "lower/constructors/constructors.h"

#include <math.h>

// The hardware's approximations are taken as exact.
static double evaluate_float_intrinsic(enum intrinsic intrinsic, double x, LLVMValueRef *operands)
{
    int exponent = 0;
    switch (intrinsic) {
    case INTRINSIC_NATIVE_RECIP: return 1 / x;
    case INTRINSIC_NATIVE_RSQRT: return 1 / sqrt(x);
    case INTRINSIC_NATIVE_EXP2: return exp2(x);
    case INTRINSIC_NATIVE_LOG2: return log2(x);
    case INTRINSIC_NATIVE_SIN: return sin(x);
    case INTRINSIC_NATIVE_COS: return cos(x);
    case INTRINSIC_LDEXP: return ldexp(x, (int)LLVMConstIntGetSExtValue(operands[1]));
    case INTRINSIC_MANTISSA: return frexp(x, &exponent);
    default: (void)frexp(isfinite(x) ? x : 0, &exponent); return exponent;
    }
}

static bool declines_operation(const struct target *target, enum intrinsic intrinsic, LLVMTypeRef scalar)
{
    (void)target, (void)intrinsic, (void)scalar;
    return false;
}

// The builder folds constants, so an expansion into plain instructions is also an evaluation.
static LLVMValueRef evaluate_by_expanding(const struct evaluator *evaluator, enum intrinsic intrinsic,
                                          LLVMValueRef *operands)
{
    struct lowering lowering = evaluator->lowering;
    struct target target = *lowering.target;
    target.has_operation = declines_operation;
    lowering.target = &target;
    return build_operation(&lowering, intrinsic, operands[0], operands[1], NULL);
}

static LLVMValueRef evaluate_halves(struct evaluator *evaluator, enum intrinsic intrinsic, LLVMValueRef *operands)
{
    struct lowering *lowering = &evaluator->lowering;
    LLVMTypeRef half = LLVMHalfTypeInContext(lowering->context), pair = LLVMVectorType(half, 2);
    if (intrinsic == INTRINSIC_PACK_HALVES)
        return build_bitcast(lowering, LLVMBuildFPTrunc(lowering->builder, LLVMConstVector(operands, 2), pair, ""),
                             lowering->i32);
    LLVMValueRef lane = LLVMConstExtractElement(build_bitcast(lowering, operands[0], pair), operands[1]);
    return LLVMBuildFPExt(lowering->builder, lane, LLVMFloatTypeInContext(lowering->context), "");
}

static LLVMValueRef evaluate_intrinsic(struct evaluator *evaluator, LLVMValueRef call, LLVMValueRef *operands)
{
    enum intrinsic intrinsic = called_intrinsic(call);
    if (intrinsic == INTRINSIC_OPAQUE || calls_function_named(call, "llvm.expect"))
        return operands[0];
    if (intrinsic >= INTRINSIC_NATIVE_RECIP && intrinsic <= INTRINSIC_EXPONENT && LLVMIsAConstantFP(operands[0])) {
        LLVMBool is_inexact = false;
        double result = evaluate_float_intrinsic(intrinsic, LLVMConstRealGetDouble(operands[0], &is_inexact), operands);
        return intrinsic == INTRINSIC_EXPONENT ? constant_i32(&evaluator->lowering, (uint32_t)(int)result)
                                               : LLVMConstReal(LLVMTypeOf(call), isnan(result) ? NAN : result);
    }
    if (intrinsic == INTRINSIC_UNPACK_HALF || intrinsic == INTRINSIC_PACK_HALVES)
        return evaluate_halves(evaluator, intrinsic, operands);
    if (intrinsic >= INTRINSIC_SHADD && intrinsic <= INTRINSIC_UMUL_HIGH)
        return evaluate_by_expanding(evaluator, intrinsic, operands);
    // The folder declines a result that the host's library would report as an error.
    if (intrinsic == INTRINSIC_SQRT && is_float_type(LLVMTypeOf(call)) &&
        LLVMIsNull(
            LLVMBuildFCmp(evaluator->lowering.builder, LLVMRealOGE, operands[0], LLVMConstNull(LLVMTypeOf(call)), "")))
        return LLVMConstReal(LLVMTypeOf(call), NAN);
    return bridge_fold_instruction(call, operands);
}

static bool is_address_as_number(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMPtrToInt;
}

// Replaces two addresses with numbers that compare and subtract alike. Those in different variables only differ.
static bool relate_addresses(struct evaluator *evaluator, LLVMValueRef *pair, LLVMTypeRef integer)
{
    enum { BIAS = 1 << 30 }; // an address just below a variable is still below it
    struct constant_address a = split_constant_address(evaluator, pair[0]);
    struct constant_address b = split_constant_address(evaluator, pair[1]);
    pair[0] = constant_of(integer, a.base == b.base ? (uint64_t)(a.offset + BIAS) : 0);
    pair[1] = constant_of(integer, a.base == b.base ? (uint64_t)(b.offset + BIAS) : 1);
    return a.base == b.base;
}

static LLVMValueRef evaluate_with_addresses(struct evaluator *evaluator, LLVMValueRef instruction,
                                            LLVMValueRef *operands)
{
    LLVMBuilderRef folder = evaluator->lowering.builder;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (LLVMIsAICmpInst(instruction) && is_pointer_type(LLVMTypeOf(operands[0]))) {
        LLVMIntPredicate predicate = LLVMGetICmpPredicate(instruction);
        bool is_known = relate_addresses(evaluator, operands, evaluator->lowering.i32) || predicate == LLVMIntEQ ||
                        predicate == LLVMIntNE;
        return is_known ? LLVMBuildICmp(folder, predicate, operands[0], operands[1], "") : NULL;
    }
    if (LLVMGetInstructionOpcode(instruction) == LLVMSub && is_address_as_number(operands[0]) &&
        is_address_as_number(operands[1])) {
        LLVMValueRef pair[] = {LLVMGetOperand(operands[0], 0), LLVMGetOperand(operands[1], 0)};
        return relate_addresses(evaluator, pair, type) ? LLVMConstSub(pair[0], pair[1]) : NULL;
    }
    LLVMValueRef result = bridge_fold_instruction(instruction, operands);
    // One form for each address, so that stepping through an array does not nest.
    if (result && is_pointer_type(type))
        return join_constant_address(evaluator, split_constant_address(evaluator, result), type);
    return result && (!LLVMIsAConstantExpr(result) || is_address_as_number(result)) ? result : NULL;
}

LLVMValueRef evaluate_arithmetic(struct evaluator *evaluator, LLVMValueRef instruction, LLVMValueRef *operands)
{
    bool is_call = LLVMIsACallInst(instruction);
    LLVMValueRef result = (is_call ? evaluate_intrinsic : evaluate_with_addresses)(evaluator, instruction, operands);
    if (!result)
        evaluator->failure = is_call || LLVMIsAtomic(instruction) ? "it uses a function that needs a device or a launch"
                                                                  : "it uses an address as a number";
    // Division by zero and the like give some value in OpenCL.
    return result && LLVMIsUndef(result) ? LLVMConstNull(LLVMTypeOf(result)) : result;
}
