// Subgroup queries and exchanges, which need SPIR-V 1.3.
#include "spirv/emit/emitter.h"

static uint32_t emit_combination(struct emitter *e, LLVMValueRef call, uint32_t scope)
{
    static const SpvOp opcodes[][2] = {
        [COMBINE_ADD] = {SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformFAdd},
        [COMBINE_MIN] = {SpvOpGroupNonUniformSMin, SpvOpGroupNonUniformFMin},
        [COMBINE_MAX] = {SpvOpGroupNonUniformSMax, SpvOpGroupNonUniformFMax},
        [COMBINE_UMIN] = {SpvOpGroupNonUniformUMin},
        [COMBINE_UMAX] = {SpvOpGroupNonUniformUMax},
    };
    static const SpvGroupOperation scans[] = {
        [SCAN_REDUCE] = SpvGroupOperationReduce,
        [SCAN_INCLUSIVE] = SpvGroupOperationInclusiveScan,
        [SCAN_EXCLUSIVE] = SpvGroupOperationExclusiveScan,
    };
    LLVMTypeRef type = LLVMTypeOf(call);
    require_capability(e->module, SpvCapabilityGroupNonUniformArithmetic);
    if (scalar_bits(type) != 32 && LLVMGetTypeKind(type) != LLVMDoubleTypeKind)
        e->extra_features |= 1U << FEATURE_SUBGROUP_TYPES;
    return OP(e, opcodes[constant_operand(call, 0)][is_float_type(type)], type_id(e, type), scope,
              scans[constant_operand(call, 1)], operand_id(e, call, 2));
}

uint32_t subgroup_scope(struct emitter *e, LLVMValueRef call)
{
    if (!e->first_subgroup_call)
        e->first_subgroup_call = call;
    require_capability(e->module, SpvCapabilityGroupNonUniform);
    return constant_word(e->module, SpvScopeSubgroup);
}

uint32_t emit_subgroup_call(struct emitter *e, enum intrinsic intrinsic, LLVMValueRef call)
{
    uint32_t scope = subgroup_scope(e, call), type = type_of(e, call);
    switch (intrinsic) {
    case INTRINSIC_SUBGROUP_LANE: return load_builtin(e, BUILTIN_SUBGROUP_LANE, 0);
    case INTRINSIC_SUBGROUP_ID: return load_builtin(e, BUILTIN_SUBGROUP_ID, 0);
    case INTRINSIC_SUBGROUP_COUNT: return load_builtin(e, BUILTIN_SUBGROUP_COUNT, 0);
    case INTRINSIC_SUBGROUP_MAX_SIZE: return load_builtin(e, BUILTIN_SUBGROUP_SIZE, 0);
    case INTRINSIC_SUBGROUP_SHUFFLE:
        require_capability(e->module, SpvCapabilityGroupNonUniformShuffle);
        return OP(e, SpvOpGroupNonUniformShuffle, type, scope, operand_id(e, call, 0), operand_id(e, call, 1));
    case INTRINSIC_SUBGROUP_BALLOT:
        require_capability(e->module, SpvCapabilityGroupNonUniformBallot);
        return OP(e, SpvOpGroupNonUniformBallot, type, scope, operand_id(e, call, 0));
    default: return emit_combination(e, call, scope);
    }
}
