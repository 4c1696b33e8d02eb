#include "lower/ir.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMValueRef first_from_block(LLVMBasicBlockRef block)
{
    while (block && !LLVMGetFirstInstruction(block))
        block = LLVMGetNextBasicBlock(block);
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef first_in_function(LLVMValueRef function)
{
    return first_from_block(LLVMGetFirstBasicBlock(function));
}

LLVMValueRef next_in_function(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    return next ? next : first_from_block(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

bool is_vector_type(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

bool is_integer_type(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
}

bool is_float_type(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

bool is_pointer_type(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

LLVMTypeRef scalar_type(LLVMTypeRef type)
{
    return is_vector_type(type) ? LLVMGetElementType(type) : type;
}

unsigned lane_count(LLVMTypeRef type)
{
    return is_vector_type(type) ? LLVMGetVectorSize(type) : 1;
}

unsigned scalar_bits(LLVMTypeRef type)
{
    type = scalar_type(type);
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: return LLVMGetIntTypeWidth(type);
    case LLVMHalfTypeKind: return 16;
    case LLVMFloatTypeKind: return 32;
    case LLVMDoubleTypeKind: return 64;
    default: return 0;
    }
}

LLVMTypeRef vector_of(LLVMTypeRef scalar, unsigned lanes)
{
    return lanes == 1 ? scalar : LLVMVectorType(scalar, lanes);
}

LLVMTypeRef integers_like(LLVMTypeRef type, unsigned bits)
{
    LLVMTypeRef scalar = LLVMIntTypeInContext(LLVMGetTypeContext(type), bits);
    return is_vector_type(type) ? LLVMVectorType(scalar, lane_count(type)) : scalar;
}

LLVMValueRef splat_constant(LLVMTypeRef type, LLVMValueRef lane)
{
    if (!is_vector_type(type))
        return lane;
    LLVMValueRef first = LLVMConstVector(&lane, 1);
    return LLVMConstShuffleVector(first, first, LLVMConstNull(integers_like(type, 32)));
}

LLVMValueRef constant_of(LLVMTypeRef type, uint64_t value)
{
    unsigned bits = scalar_bits(type);
    LLVMValueRef lane = LLVMConstInt(scalar_type(type), bits < 64 ? value & (((uint64_t)1 << bits) - 1) : value, false);
    return splat_constant(type, lane);
}

unsigned constant_operand(LLVMValueRef instruction, unsigned index)
{
    return (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, index));
}

LLVMValueRef called_function(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

const char *value_name(LLVMValueRef value)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool is_kernel(LLVMValueRef function)
{
    return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv && !LLVMIsDeclaration(function);
}

void add_function_attribute(LLVMValueRef function, const char *name, uint64_t value)
{
    LLVMContextRef context = LLVMGetValueContext(function);
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, LLVMCreateEnumAttribute(context, kind, value));
}

void build_before(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
}

void replace_instruction(LLVMValueRef instruction, LLVMValueRef replacement)
{
    if (replacement)
        LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}
