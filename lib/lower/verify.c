// Checks docs/lowered-form.md. This is also where a construct that no pass handles gets its located error.
#include "lower/calls/calls.h"
#include "lower/limits.h"

#include <string.h>

void refuse_instruction(struct program *program, LLVMValueRef instruction)
{
    LLVMValueRef callee = called_function(instruction);
    if (callee && LLVMIsDeclaration(callee) && !called_intrinsic(instruction)) {
        report_unsupported(program, instruction, "'%s' is not supported", value_name(callee));
    } else if (LLVMIsACallInst(instruction) && !callee) {
        report_unsupported(program, instruction, "%s not supported",
                           LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) ? "inline assembly is"
                                                                             : "indirect calls are");
    } else {
        char *text = LLVMPrintValueToString(instruction);
        report_unsupported(program, instruction, "cannot compile this operation: %.200s", text + strspn(text, " "));
        LLVMDisposeMessage(text);
    }
}

static bool is_legal_scalar(const struct target *target, LLVMTypeRef type)
{
    if (is_integer_type(type))
        return is_legal_integer(target, scalar_bits(type));
    return is_float_type(type) && (scalar_bits(type) < 64 || target->has_double);
}

static bool is_legal_type(const struct target *target, LLVMTypeRef type, bool allows_words)
{
    if (!is_legal_scalar(target, scalar_type(type)))
        return LLVMGetTypeKind(type) == LLVMVoidTypeKind || LLVMGetTypeKind(type) == LLVMLabelTypeKind;
    unsigned lanes = lane_count(type), bits = scalar_bits(type);
    if (!is_vector_type(type))
        return true;
    if (lanes < 2 || lanes > 4)
        return false;
    return !target->packed_vectors || lanes * bits == 32 || (bits == 1 && lanes != 3) || (bits == 32 && allows_words);
}

static bool has_legal_operands(const struct target *target, LLVMValueRef instruction)
{
    bool names_lane = LLVMIsAExtractElementInst(instruction) || LLVMIsAInsertElementInst(instruction);
    bool allows_words = names_lane || LLVMIsAReturnInst(instruction) ||
                        (LLVMIsACallInst(instruction) && !intrinsic_is_arithmetic(called_intrinsic(instruction)));
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        // Folding may give a lane index any width.
        if (LLVMIsAConstantInt(operand) && i + 1 == operand_count(instruction) && names_lane)
            continue;
        if (LLVMIsAConstantExpr(operand) || !is_legal_type(target, LLVMTypeOf(operand), allows_words))
            return false;
    }
    return is_legal_type(target, LLVMTypeOf(instruction), allows_words);
}

static bool is_legal_call(const struct target *target, LLVMValueRef call)
{
    enum intrinsic intrinsic = called_intrinsic(call);
    switch (intrinsic) {
    case INTRINSIC_NONE: return called_definition(call);
    case INTRINSIC_OPAQUE:
    case INTRINSIC_SAMPLER: return false;
    case INTRINSIC_FMA: return target->has_exact_fma;
    case INTRINSIC_SQRT: return target->has_division;
    default: return target_has_operation(target, intrinsic, LLVMTypeOf(call));
    }
}

static bool is_legal_operation(const struct target *target, LLVMValueRef instruction)
{
    bool is_boolean = scalar_bits(LLVMTypeOf(instruction)) == 1;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall: return is_legal_call(target, instruction);
    case LLVMExtractElement: return LLVMIsAConstantInt(LLVMGetOperand(instruction, 1));
    case LLVMInsertElement: return LLVMIsAConstantInt(LLVMGetOperand(instruction, 2));
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
    case LLVMFDiv: return target->has_division && !is_boolean;
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMTrunc:
    case LLVMFPToUI:
    case LLVMFPToSI:
    case LLVMBitCast: return !is_boolean;
    case LLVMICmp:
    case LLVMUIToFP:
    case LLVMSIToFP: return scalar_bits(LLVMTypeOf(LLVMGetOperand(instruction, 0))) != 1;
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFNeg:
    case LLVMFCmp:
    case LLVMSelect:
    case LLVMPHI:
    case LLVMZExt:
    case LLVMSExt:
    case LLVMFPTrunc:
    case LLVMFPExt:
    case LLVMShuffleVector:
    case LLVMBr:
    case LLVMRet: return true;
    default: return false;
    }
}

void verify_lowered_form(struct lowering *lowering, LLVMValueRef function)
{
    unsigned count = 0;
    for_each_instruction_in_function (instruction, function) {
        if (!is_legal_operation(lowering->target, instruction) || !has_legal_operands(lowering->target, instruction)) {
            refuse_instruction(lowering->program, instruction);
            return;
        }
        count++;
    }
    if (count > MOST_KERNEL_INSTRUCTIONS)
        report_past_limit(lowering->program, function, "'%s' is past the limit of %d instructions after unrolling",
                          value_name(function), MOST_KERNEL_INSTRUCTIONS);
}
