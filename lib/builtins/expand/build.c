#include "builtins/expand/build.h"

LLVMContextRef context_of(const struct builtin_call *call)
{
    return LLVMGetModuleContext(call->program->module);
}

LLVMTypeRef word_type(const struct builtin_call *call)
{
    return LLVMInt32TypeInContext(context_of(call));
}

LLVMTypeRef floats_like(LLVMTypeRef type, unsigned bits)
{
    LLVMContextRef context = LLVMGetTypeContext(type);
    LLVMTypeRef wide = bits == 32 ? LLVMFloatTypeInContext(context) : LLVMDoubleTypeInContext(context);
    return vector_of(bits == 16 ? LLVMHalfTypeInContext(context) : wide, lane_count(type));
}

LLVMTypeRef llvm_type(const struct builtin_call *call, struct source_type type)
{
    LLVMTypeRef integers = vector_of(LLVMIntTypeInContext(context_of(call), type.bits), type.lanes);
    return type.kind == TYPE_FLOAT ? floats_like(integers, type.bits) : integers;
}

bool is_signed(const struct builtin_call *call, unsigned argument)
{
    return call->types[argument].kind == TYPE_SIGNED;
}

LLVMValueRef builtin_word(const struct builtin_call *call, uint32_t value)
{
    return constant_of(word_type(call), value);
}

LLVMValueRef real_like(LLVMValueRef like, double value)
{
    return splat_constant(LLVMTypeOf(like), LLVMConstReal(scalar_type(LLVMTypeOf(like)), value));
}

LLVMValueRef integer_like(LLVMValueRef like, uint64_t value)
{
    return constant_of(LLVMTypeOf(like), value);
}

LLVMValueRef builtin_operate(const struct builtin_call *call, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildBinOp(call->builder, opcode, a, b, "");
}

LLVMValueRef builtin_operate_with(const struct builtin_call *call, LLVMOpcode opcode, LLVMValueRef a, uint64_t b)
{
    return builtin_operate(call, opcode, a, integer_like(a, b));
}

LLVMValueRef builtin_compare(const struct builtin_call *call, LLVMIntPredicate predicate, LLVMValueRef a,
                             LLVMValueRef b)
{
    return LLVMBuildICmp(call->builder, predicate, a, b, "");
}

LLVMValueRef builtin_compare_with(const struct builtin_call *call, LLVMIntPredicate predicate, LLVMValueRef a,
                                  uint64_t b)
{
    return builtin_compare(call, predicate, a, integer_like(a, b));
}

LLVMValueRef builtin_compare_floats(const struct builtin_call *call, LLVMRealPredicate predicate, LLVMValueRef a,
                                    LLVMValueRef b)
{
    return LLVMBuildFCmp(call->builder, predicate, a, b, "");
}

LLVMValueRef builtin_choose(const struct builtin_call *call, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no)
{
    return LLVMBuildSelect(call->builder, condition, yes, no, "");
}

LLVMValueRef is_nonzero(const struct builtin_call *call, LLVMValueRef value)
{
    return builtin_compare_with(call, LLVMIntNE, value, 0);
}

LLVMValueRef top_bit(const struct builtin_call *call, LLVMValueRef value)
{
    return builtin_compare_with(call, LLVMIntSLT, bits_of(call, value), 0);
}

LLVMValueRef builtin_apply(const struct builtin_call *call, enum intrinsic intrinsic, LLVMValueRef *operands_then_null)
{
    LLVMValueRef operands[MOST_ARGUMENTS + 1] = {0};
    unsigned count = 0;
    for (; operands_then_null[count]; count++)
        operands[count] = operands_then_null[count];
    // These have a flag that would make their edge case poison.
    if (intrinsic == INTRINSIC_ABS || intrinsic == INTRINSIC_CTLZ || intrinsic == INTRINSIC_CTTZ)
        operands[count++] = LLVMConstNull(LLVMInt1TypeInContext(context_of(call)));
    return build_intrinsic(call->builder, intrinsic, LLVMTypeOf(operands[0]), operands, count);
}

LLVMValueRef expand_to_intrinsic(struct builtin_call *call)
{
    splat_arguments(call);
    return APPLY(call, call->variant, call->arguments[0], call->arguments[1], call->arguments[2]);
}

LLVMValueRef builtin_resize(const struct builtin_call *call, LLVMValueRef value, unsigned bits, bool extends_sign)
{
    return LLVMBuildIntCast2(call->builder, value, integers_like(LLVMTypeOf(value), bits), extends_sign, "");
}

LLVMValueRef builtin_resize_float(const struct builtin_call *call, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMTypeOf(value) == type ? value : LLVMBuildFPCast(call->builder, value, type, "");
}

LLVMValueRef builtin_reinterpret(const struct builtin_call *call, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMBuildBitCast(call->builder, value, type, "");
}

LLVMValueRef bits_of(const struct builtin_call *call, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return builtin_reinterpret(call, value, integers_like(type, scalar_bits(type)));
}

LLVMValueRef get_lane(const struct builtin_call *call, LLVMValueRef value, unsigned lane)
{
    return is_vector_type(LLVMTypeOf(value))
               ? LLVMBuildExtractElement(call->builder, value, builtin_word(call, lane), "")
               : value;
}

LLVMValueRef set_lane(const struct builtin_call *call, LLVMValueRef value, unsigned lane, LLVMValueRef scalar)
{
    return is_vector_type(LLVMTypeOf(value))
               ? LLVMBuildInsertElement(call->builder, value, scalar, builtin_word(call, lane), "")
               : scalar;
}

LLVMValueRef fold_lanes(const struct builtin_call *call, LLVMOpcode opcode, LLVMValueRef value)
{
    LLVMValueRef result = get_lane(call, value, 0);
    for (unsigned lane = 1; lane < lane_count(LLVMTypeOf(value)); lane++)
        result = builtin_operate(call, opcode, result, get_lane(call, value, lane));
    return result;
}

LLVMValueRef element_address(const struct builtin_call *call, LLVMTypeRef element, LLVMValueRef base,
                             LLVMValueRef index)
{
    return LLVMBuildInBoundsGEP2(call->builder, element, base, &index, 1, "");
}

static LLVMBasicBlockRef new_block(const struct builtin_call *call)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(call->builder));
    return LLVMAppendBasicBlockInContext(context_of(call), function, "");
}

LLVMBasicBlockRef begin_if(const struct builtin_call *call, LLVMValueRef condition)
{
    LLVMBasicBlockRef body = new_block(call);
    LLVMBasicBlockRef after = new_block(call);
    LLVMBuildCondBr(call->builder, condition, body, after);
    LLVMPositionBuilderAtEnd(call->builder, body);
    return after;
}

void end_if(const struct builtin_call *call, LLVMBasicBlockRef after)
{
    LLVMBuildBr(call->builder, after);
    LLVMPositionBuilderAtEnd(call->builder, after);
}

struct built_loop begin_loop(const struct builtin_call *call, LLVMValueRef start, LLVMValueRef limit)
{
    LLVMBasicBlockRef before = LLVMGetInsertBlock(call->builder);
    end_if(call, new_block(call));
    LLVMValueRef index = LLVMBuildPhi(call->builder, LLVMTypeOf(start), "");
    LLVMAddIncoming(index, &start, &before, 1);
    return (struct built_loop){index, begin_if(call, builtin_compare(call, LLVMIntULT, index, limit))};
}

void end_loop(const struct builtin_call *call, struct built_loop loop, LLVMValueRef step)
{
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(call->builder);
    LLVMValueRef next = builtin_operate(call, LLVMAdd, loop.index, step);
    LLVMAddIncoming(loop.index, &next, &latch, 1);
    LLVMBuildBr(call->builder, LLVMGetInstructionParent(loop.index));
    LLVMPositionBuilderAtEnd(call->builder, loop.after);
}
