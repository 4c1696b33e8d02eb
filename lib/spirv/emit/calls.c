// Calls: of the module's own functions, and of the intrinsics that only compute. The rest are passed on.
#include "spirv/emit/emitter.h"

#include <spirv/unified1/GLSL.std.450.h>

static const struct {
    enum GLSLstd450 operation;
    unsigned operand_count;
} glsl_functions[INTRINSIC_COUNT] = {
    [INTRINSIC_FABS] = {GLSLstd450FAbs, 1},
    [INTRINSIC_FMIN] = {GLSLstd450NMin, 2},
    [INTRINSIC_FMAX] = {GLSLstd450NMax, 2},
    [INTRINSIC_FLOOR] = {GLSLstd450Floor, 1},
    [INTRINSIC_CEIL] = {GLSLstd450Ceil, 1},
    [INTRINSIC_TRUNC] = {GLSLstd450Trunc, 1},
    [INTRINSIC_RINT] = {GLSLstd450RoundEven, 1},
    [INTRINSIC_SQRT] = {GLSLstd450Sqrt, 1},
    [INTRINSIC_NATIVE_RSQRT] = {GLSLstd450InverseSqrt, 1},
    [INTRINSIC_NATIVE_EXP2] = {GLSLstd450Exp2, 1},
    [INTRINSIC_NATIVE_LOG2] = {GLSLstd450Log2, 1},
    [INTRINSIC_NATIVE_SIN] = {GLSLstd450Sin, 1},
    [INTRINSIC_NATIVE_COS] = {GLSLstd450Cos, 1},
    [INTRINSIC_SMIN] = {GLSLstd450SMin, 2},
    [INTRINSIC_SMAX] = {GLSLstd450SMax, 2},
    [INTRINSIC_UMIN] = {GLSLstd450UMin, 2},
    [INTRINSIC_UMAX] = {GLSLstd450UMax, 2},
    [INTRINSIC_ABS] = {GLSLstd450SAbs, 1},
};

static uint32_t emit_glsl(struct emitter *e, enum intrinsic intrinsic, LLVMValueRef call)
{
    enum GLSLstd450 operation = glsl_functions[intrinsic].operation;
    uint32_t type = type_of(e, call), a = operand_id(e, call, 0);
    return glsl_functions[intrinsic].operand_count == 1 ? GLSL(e, operation, type, a)
                                                        : GLSL(e, operation, type, a, operand_id(e, call, 1));
}

static uint32_t emit_function_call(struct emitter *e, LLVMValueRef call)
{
    struct function *callee = function_for(e, LLVMGetCalledValue(call));
    if (callee->last_caller != e->function)
        vector_push(e->program->arena, &e->function->callees, callee);
    callee->last_caller = e->function;
    unsigned count = LLVMGetNumArgOperands(call);
    uint32_t *operands = arena_array(e->flow.arena, uint32_t, 1 + count);
    operands[0] = callee->id;
    for (unsigned i = 0; i < count; i++)
        operands[1 + i] = operand_id(e, call, i);
    return add_value(e->module, e->section, SpvOpFunctionCall, type_of(e, call), operands, 1 + count);
}

// Both searches give -1 for zero.
static uint32_t emit_zero_count(struct emitter *e, bool is_leading, LLVMValueRef call)
{
    uint32_t type = type_of(e, call), value = operand_id(e, call, 0);
    uint32_t constant = value_id(e, constant_of(LLVMTypeOf(call), is_leading ? 31 : 32));
    return is_leading ? OP(e, SpvOpISub, type, constant, GLSL(e, GLSLstd450FindUMsb, type, value))
                      : GLSL(e, GLSLstd450UMin, type, GLSL(e, GLSLstd450FindILsb, type, value), constant);
}

static uint32_t emit_high_product(struct emitter *e, SpvOp opcode, LLVMValueRef call)
{
    uint32_t type = type_of(e, call), pair = cached_type(e->module, SpvOpTypeStruct, WORDS(type, type));
    return OP(e, SpvOpCompositeExtract, type, OP(e, opcode, pair, operand_id(e, call, 0), operand_id(e, call, 1)), 1);
}

static uint32_t emit_dot_product(struct emitter *e, LLVMValueRef call)
{
    require_capability(e->module, SpvCapabilityDotProduct);
    require_capability(e->module, SpvCapabilityDotProductInput4x8BitPacked);
    bool a_is_signed = constant_operand(call, 2), b_is_signed = constant_operand(call, 3);
    SpvOp opcode = a_is_signed != b_is_signed ? SpvOpSUDot : a_is_signed ? SpvOpSDot : SpvOpUDot;
    unsigned first = opcode == SpvOpSUDot && b_is_signed;
    return OP(e, opcode, type_of(e, call), operand_id(e, call, first), operand_id(e, call, !first),
              SpvPackedVectorFormatPackedVectorFormat4x8Bit);
}

// The float controls govern OpFConvert, which needs shaderFloat16. GLSL's packing needs nothing, and promises little.
static uint32_t emit_half_conversion(struct emitter *e, enum intrinsic intrinsic, LLVMValueRef call)
{
    uint32_t type = type_of(e, call), pair = type_vector(e->module, type_float(e->module, 32), 2);
    bool is_controlled = intrinsic == INTRINSIC_UNPACK_HALF ? e->options->denorm_preserve & 16
                                                            : e->program->target.converts_halves_exactly;
    uint32_t halves = is_controlled ? type_vector(e->module, type_float(e->module, 16), 2) : 0;
    uint32_t first = operand_id(e, call, 0);
    if (intrinsic == INTRINSIC_UNPACK_HALF && is_controlled)
        return OP(e, SpvOpCompositeExtract, type,
                  keep_exact(e, call, OP(e, SpvOpFConvert, pair, OP(e, SpvOpBitcast, halves, first))),
                  constant_operand(call, 1));
    // Lavapipe 22.3 loses the high half of a constant, so that one is moved down.
    if (intrinsic == INTRINSIC_UNPACK_HALF)
        return OP(e, SpvOpCompositeExtract, type,
                  GLSL(e, GLSLstd450UnpackHalf2x16, pair,
                       word_op(e, SpvOpShiftRightLogical, first, 16 * constant_operand(call, 1))),
                  0);
    uint32_t both = OP(e, SpvOpCompositeConstruct, pair, first, operand_id(e, call, 1));
    return is_controlled ? OP(e, SpvOpBitcast, type, keep_exact(e, call, OP(e, SpvOpFConvert, halves, both)))
                         : GLSL(e, GLSLstd450PackHalf2x16, type, both);
}

static uint32_t emit_computation(struct emitter *e, enum intrinsic intrinsic, LLVMValueRef call)
{
    uint32_t type = type_of(e, call);
    switch (intrinsic) {
    case INTRINSIC_FMA:
    case INTRINSIC_FMULADD:
        return emit_multiply_add(e, call, operand_id(e, call, 0), operand_id(e, call, 1), operand_id(e, call, 2));
    case INTRINSIC_FUSES: return load_fusion_probe(e, constant_operand(call, 0));
    case INTRINSIC_NATIVE_RECIP:
        return OP(e, SpvOpFDiv, type, value_id(e, LLVMConstReal(LLVMTypeOf(call), 1)), operand_id(e, call, 0));
    case INTRINSIC_UNPACK_HALF:
    case INTRINSIC_PACK_HALVES: return emit_half_conversion(e, intrinsic, call);
    case INTRINSIC_CTLZ:
    case INTRINSIC_CTTZ: return emit_zero_count(e, intrinsic == INTRINSIC_CTLZ, call);
    case INTRINSIC_CTPOP: return OP(e, SpvOpBitCount, type, operand_id(e, call, 0));
    case INTRINSIC_BITREVERSE: return OP(e, SpvOpBitReverse, type, operand_id(e, call, 0));
    case INTRINSIC_SMUL_HIGH: return emit_high_product(e, SpvOpSMulExtended, call);
    case INTRINSIC_UMUL_HIGH: return emit_high_product(e, SpvOpUMulExtended, call);
    case INTRINSIC_DOT4X8: return emit_dot_product(e, call);
    case INTRINSIC_SPEC_CONSTANT:
        return spec_constant(e->module, constant_operand(call, 0), type, scalar_bits(LLVMTypeOf(call)),
                             constant_bits(LLVMGetOperand(call, 1)));
    default:
        report_unsupported(e->program, call, "internal error: '%s' was not lowered",
                           value_name(LLVMGetCalledValue(call)));
        return type;
    }
}

uint32_t emit_call(struct emitter *e, LLVMValueRef call)
{
    if (!LLVMIsDeclaration(LLVMGetCalledValue(call)))
        return emit_function_call(e, call);
    enum intrinsic intrinsic = map_get_number(&e->survey.intrinsic_of, LLVMGetCalledValue(call));
    switch (intrinsic) {
    case INTRINSIC_LOAD:
    case INTRINSIC_STORE:
    case INTRINSIC_ADDRESS:
    case INTRINSIC_BUFFER_SIZE: return emit_memory_call(e, intrinsic, call);
    case INTRINSIC_ATOMIC: return emit_atomic(e, call);
    case INTRINSIC_FENCE:
    case INTRINSIC_BARRIER: return emit_barrier(e, intrinsic, call);
    case INTRINSIC_GLOBAL_ID ... INTRINSIC_WORK_DIM: return emit_launch_query(e, intrinsic, call);
    case INTRINSIC_SUBGROUP_LANE ... INTRINSIC_SUBGROUP_COMBINE: return emit_subgroup_call(e, intrinsic, call);
    case INTRINSIC_IMAGE_READ ... INTRINSIC_IMAGE_QUERY: return emit_image_call(e, intrinsic, call);
    default:
        return glsl_functions[intrinsic].operand_count ? emit_glsl(e, intrinsic, call)
                                                       : emit_computation(e, intrinsic, call);
    }
}
