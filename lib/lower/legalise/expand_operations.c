// Removes the operations that the lowered form lacks: the optional intrinsics that the target declines, arithmetic on
// booleans, and the rarer intrinsics that LLVM's passes have made since foreign_intrinsics.c ran.
//
//     c = add i1 a, b              =>       c = xor a, b
//     f = uitofp i1 c                       f = select c, 1.0, 0.0
#include "lower/legalise/foreign_intrinsics.h"

static LLVMValueRef byte_of(LLVMBuilderRef builder, LLVMValueRef word, unsigned index, bool is_signed)
{
    if (!is_signed)
        return build_with_constant(builder, LLVMAnd, build_with_constant(builder, LLVMLShr, word, 8 * index), 0xFF);
    return build_with_constant(builder, LLVMAShr, build_with_constant(builder, LLVMShl, word, 24 - 8 * index), 24);
}

static LLVMValueRef dot_bytes(LLVMBuilderRef builder, LLVMValueRef call)
{
    LLVMValueRef sum = NULL;
    for (unsigned i = 0; i < 4; i++) {
        LLVMValueRef a = byte_of(builder, LLVMGetOperand(call, 0), i, constant_operand(call, 2));
        LLVMValueRef b = byte_of(builder, LLVMGetOperand(call, 1), i, constant_operand(call, 3));
        LLVMValueRef product = LLVMBuildMul(builder, a, b, "");
        sum = sum ? LLVMBuildAdd(builder, sum, product, "") : product;
    }
    return sum;
}

static void expand_call(struct lowering *lowering, LLVMValueRef call)
{
    enum intrinsic intrinsic = called_intrinsic(call);
    if (intrinsic && target_has_operation(lowering->target, intrinsic, LLVMTypeOf(call)))
        return;
    build_before(lowering->builder, call);
    if (!intrinsic)
        expand_foreign_intrinsic(lowering, call);
    else if (intrinsic == INTRINSIC_DOT4X8)
        replace_instruction(call, dot_bytes(lowering->builder, call));
    else
        replace_instruction(call, build_call_as(lowering, call, intrinsic));
}

static bool is_boolean(LLVMValueRef value)
{
    return scalar_bits(LLVMTypeOf(value)) == 1;
}

static LLVMValueRef compare_booleans(LLVMBuilderRef builder, LLVMValueRef compare)
{
    LLVMValueRef a = LLVMGetOperand(compare, 0), b = LLVMGetOperand(compare, 1);
    switch (LLVMGetICmpPredicate(compare)) {
    case LLVMIntNE: return LLVMBuildXor(builder, a, b, "");
    case LLVMIntEQ: return LLVMBuildNot(builder, LLVMBuildXor(builder, a, b, ""), "");
    case LLVMIntULT:
    case LLVMIntSGT: return LLVMBuildAnd(builder, LLVMBuildNot(builder, a, ""), b, "");
    case LLVMIntUGT:
    case LLVMIntSLT: return LLVMBuildAnd(builder, a, LLVMBuildNot(builder, b, ""), "");
    case LLVMIntULE:
    case LLVMIntSGE: return LLVMBuildOr(builder, LLVMBuildNot(builder, a, ""), b, "");
    default: return LLVMBuildOr(builder, a, LLVMBuildNot(builder, b, ""), "");
    }
}

// Returns null where the instruction may stay.
static LLVMValueRef expand_boolean_operation(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMValueRef a = LLVMGetOperand(instruction, 0);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub: return LLVMBuildXor(builder, a, LLVMGetOperand(instruction, 1), "");
    case LLVMMul: return LLVMBuildAnd(builder, a, LLVMGetOperand(instruction, 1), "");
    case LLVMICmp: return is_boolean(a) ? compare_booleans(builder, instruction) : NULL;
    case LLVMTrunc:
        return LLVMBuildICmp(builder, LLVMIntNE, build_with_constant(builder, LLVMAnd, a, 1),
                             LLVMConstNull(LLVMTypeOf(a)), "");
    case LLVMFPToUI:
    case LLVMFPToSI: return LLVMBuildIsNotNull(builder, LLVMBuildFPToSI(builder, a, integers_like(type, 32), ""), "");
    case LLVMUIToFP:
    case LLVMSIToFP:
        return LLVMBuildSelect(builder, a,
                               splat_constant(type, LLVMConstReal(scalar_type(type), opcode == LLVMUIToFP ? 1 : -1)),
                               LLVMConstNull(type), "");
    default: return NULL;
    }
}

void expand_operations(struct lowering *lowering, LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function) {
        if (called_function(instruction)) {
            expand_call(lowering, instruction);
        } else if (LLVMGetNumOperands(instruction) > 0 &&
                   (is_boolean(instruction) || is_boolean(LLVMGetOperand(instruction, 0)))) {
            build_before(lowering->builder, instruction);
            LLVMValueRef replacement = expand_boolean_operation(lowering->builder, instruction);
            if (replacement)
                replace_instruction(instruction, replacement);
        }
    }
}
