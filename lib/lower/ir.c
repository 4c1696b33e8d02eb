#include "lower/ir.h"

#include "lower/intrinsics.h"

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

unsigned value_bits(LLVMValueRef value)
{
    return scalar_bits(LLVMTypeOf(value));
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

unsigned member_count(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: return LLVMCountStructElementTypes(type);
    case LLVMArrayTypeKind: return (unsigned)LLVMGetArrayLength2(type);
    case LLVMVectorTypeKind: return LLVMGetVectorSize(type);
    default: return 0;
    }
}

LLVMTypeRef member_type(LLVMTypeRef type, unsigned index)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index)
                                                       : LLVMGetElementType(type);
}

uint64_t member_offset(LLVMTargetDataRef layout, LLVMTypeRef type, uint64_t index)
{
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
        return LLVMOffsetOfElement(layout, type, (unsigned)index);
    return index * LLVMABISizeOfType(layout, LLVMGetElementType(type));
}

unsigned alignment_at(unsigned alignment, uint64_t offset)
{
    return 1U << __builtin_ctzll(alignment | offset);
}

LLVMValueRef splat_value(LLVMValueRef value)
{
    if (!LLVMIsConstant(value) || !is_vector_type(LLVMTypeOf(value)))
        return LLVMIsAConstantInt(value);
    LLVMValueRef first = LLVMGetAggregateElement(value, 0);
    return LLVMIsAConstantInt(first) && splat_constant(LLVMTypeOf(value), first) == value ? first : NULL;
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

unsigned operand_count(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction)
                                        : (unsigned)LLVMGetNumOperands(instruction);
}

unsigned constant_operand(LLVMValueRef instruction, unsigned index)
{
    return (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, index));
}

LLVMValueRef called_function(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

LLVMValueRef accessed_pointer(LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMStore: return LLVMGetOperand(instruction, 1);
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return LLVMGetOperand(instruction, 0);
    default: return NULL;
    }
}

LLVMValueRef accessed_value(LLVMValueRef load_or_store)
{
    return LLVMIsALoadInst(load_or_store) ? load_or_store : LLVMGetOperand(load_or_store, 0);
}

uint64_t accessed_bytes(LLVMTargetDataRef layout, LLVMValueRef load_or_store)
{
    return LLVMStoreSizeOfType(layout, LLVMTypeOf(accessed_value(load_or_store)));
}

LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMGetIncomingBlock(phi, i) == block)
            return LLVMGetIncomingValue(phi, i);
    return NULL;
}

unsigned count_instructions(LLVMValueRef function)
{
    unsigned count = 0;
    for_each_instruction_in_function (instruction, function)
        count++;
    return count;
}

bool has_one_use(LLVMValueRef value)
{
    LLVMUseRef use = LLVMGetFirstUse(value);
    return use && !LLVMGetNextUse(use);
}

bool is_convergent(LLVMValueRef instruction)
{
    return called_intrinsic(instruction) &&
           LLVMGetEnumAttributeAtIndex(called_function(instruction), LLVMAttributeFunctionIndex,
                                       attribute_kind("convergent"));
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

const char *source_name(LLVMValueRef function)
{
    static const char prefix[] = "__clang_ocl_kern_imp_";
    const char *name = value_name(function);
    return strncmp(name, prefix, strlen(prefix)) ? name : name + strlen(prefix);
}

bool calls_function_named(LLVMValueRef value, const char *name)
{
    LLVMValueRef callee = called_function(value);
    if (!callee)
        return false;
    const char *actual = value_name(callee);
    size_t length = strlen(name);
    return !strncmp(actual, name, length) && (!actual[length] || actual[length] == '.');
}

LLVMValueRef metadata_operand(LLVMValueRef node, unsigned index)
{
    return node && index < LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, index) : NULL;
}

LLVMValueRef loop_hints(LLVMBasicBlockRef latch)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(latch);
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(branch));
    return LLVMGetMetadata(branch, LLVMGetMDKindIDInContext(context, "llvm.loop", strlen("llvm.loop")));
}

LLVMValueRef find_loop_hint(LLVMBasicBlockRef latch, const char *name)
{
    LLVMValueRef hints = loop_hints(latch);
    for (unsigned i = 1; metadata_operand(hints, i); i++) { // the first is the node itself
        LLVMValueRef hint = metadata_operand(hints, i), first = LLVMIsAMDNode(hint) ? metadata_operand(hint, 0) : NULL;
        unsigned length = 0;
        const char *text = first ? LLVMGetMDString(first, &length) : NULL;
        if (text && length == strlen(name) && !memcmp(text, name, length))
            return hint;
    }
    return NULL;
}

LLVMValueRef global_metadata(LLVMValueRef global, const char *kind)
{
    LLVMContextRef context = LLVMGetValueContext(global);
    unsigned wanted = LLVMGetMDKindIDInContext(context, kind, (unsigned)strlen(kind));
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMValueRef node = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == wanted)
            node = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return node;
}

unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef enum_attribute(LLVMValueRef owner, const char *name, uint64_t value)
{
    return LLVMCreateEnumAttribute(LLVMGetValueContext(owner), attribute_kind(name), value);
}

unsigned argument_alignment(LLVMValueRef call, unsigned index)
{
    LLVMAttributeRef alignment = LLVMGetCallSiteEnumAttribute(call, index + 1, attribute_kind("align"));
    return alignment ? (unsigned)LLVMGetEnumAttributeValue(alignment) : 1;
}

void set_result_range(LLVMValueRef call, uint32_t least, uint32_t limit)
{
    uint64_t bounds[] = {least, limit};
    LLVMAddCallSiteAttribute(
        call, LLVMAttributeReturnIndex,
        LLVMCreateConstantRangeAttribute(LLVMGetValueContext(call), attribute_kind("range"), 32, bounds, bounds + 1));
}

void add_function_attribute(LLVMValueRef function, const char *name, uint64_t value)
{
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, enum_attribute(function, name, value));
}

void set_call_memory(LLVMValueRef call, enum memory_effect effect)
{
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, enum_attribute(call, "memory", effect));
}

void move_body(LLVMValueRef from, LLVMValueRef to)
{
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(from));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
    LLVMSetSubprogram(to, LLVMGetSubprogram(from));
    LLVMSetSubprogram(from, NULL);
}

void build_before(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
}

LLVMValueRef build_byte_offset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef bytes)
{
    return LLVMBuildGEP2(builder, LLVMInt8TypeInContext(LLVMGetValueContext(pointer)), pointer, &bytes, 1, "");
}

LLVMValueRef build_with_constant(LLVMBuilderRef builder, LLVMOpcode opcode, LLVMValueRef value, uint64_t constant)
{
    bool zero_is_identity = opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMOr || opcode == LLVMXor ||
                            opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr;
    if (!constant && zero_is_identity)
        return value;
    return LLVMBuildBinOp(builder, opcode, value, constant_of(LLVMTypeOf(value), constant), "");
}

LLVMValueRef build_select(LLVMBuilderRef builder, LLVMValueRef condition, LLVMValueRef chosen, LLVMValueRef other)
{
    if (chosen == other || LLVMIsAConstantInt(condition))
        return LLVMIsNull(condition) ? other : chosen;
    return LLVMBuildSelect(builder, condition, chosen, other, "");
}

static LLVMValueRef build_same_operation(LLVMBuilderRef builder, LLVMValueRef model, LLVMTypeRef result,
                                         LLVMValueRef *operands)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(model);
    switch (opcode) {
    case LLVMCall:
        return build_intrinsic(builder, called_intrinsic(model), result, operands, LLVMGetNumArgOperands(model));
    case LLVMICmp: return LLVMBuildICmp(builder, LLVMGetICmpPredicate(model), operands[0], operands[1], "");
    case LLVMFCmp: return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(model), operands[0], operands[1], "");
    case LLVMSelect: return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    case LLVMFNeg: return LLVMBuildFNeg(builder, operands[0], "");
    case LLVMFreeze: return LLVMBuildFreeze(builder, operands[0], "");
    default:
        return LLVMIsACastInst(model) ? LLVMBuildCast(builder, opcode, operands[0], result, "")
                                      : LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
    }
}

LLVMValueRef build_like(LLVMBuilderRef builder, LLVMValueRef model, LLVMTypeRef result, LLVMValueRef *operands)
{
    LLVMValueRef built = build_same_operation(builder, model, result, operands);
    if (LLVMIsAInstruction(built) && LLVMCanValueUseFastMathFlags(built))
        LLVMSetFastMathFlags(built, LLVMGetFastMathFlags(model));
    return built;
}

void replace_instruction(LLVMValueRef instruction, LLVMValueRef replacement)
{
    if (replacement)
        LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}
