// LLVM's own instructions. Integers have no sign in either language, so most are one SPIR-V instruction.
#include "spirv/emit/emitter.h"

#include "bridge/analysis.h"

#include <spirv/unified1/GLSL.std.450.h>

static const struct {
    SpvOp opcode, on_bool;
    bool rounds;
} plain_operations[] = {
    [LLVMAdd] = {.opcode = SpvOpIAdd},
    [LLVMSub] = {.opcode = SpvOpISub},
    [LLVMMul] = {.opcode = SpvOpIMul},
    [LLVMUDiv] = {.opcode = SpvOpUDiv},
    [LLVMSDiv] = {.opcode = SpvOpSDiv},
    [LLVMURem] = {.opcode = SpvOpUMod},
    [LLVMShl] = {.opcode = SpvOpShiftLeftLogical},
    [LLVMLShr] = {.opcode = SpvOpShiftRightLogical},
    [LLVMAShr] = {.opcode = SpvOpShiftRightArithmetic},
    [LLVMAnd] = {.opcode = SpvOpBitwiseAnd, .on_bool = SpvOpLogicalAnd},
    [LLVMOr] = {.opcode = SpvOpBitwiseOr, .on_bool = SpvOpLogicalOr},
    [LLVMXor] = {.opcode = SpvOpBitwiseXor, .on_bool = SpvOpLogicalNotEqual},
    [LLVMFAdd] = {.opcode = SpvOpFAdd, .rounds = true},
    [LLVMFSub] = {.opcode = SpvOpFSub, .rounds = true},
    [LLVMFMul] = {.opcode = SpvOpFMul, .rounds = true},
    [LLVMFDiv] = {.opcode = SpvOpFDiv, .rounds = true},
    [LLVMFNeg] = {.opcode = SpvOpFNegate, .rounds = true},
    [LLVMTrunc] = {.opcode = SpvOpUConvert},
    [LLVMZExt] = {.opcode = SpvOpUConvert},
    [LLVMSExt] = {.opcode = SpvOpSConvert},
    [LLVMFPTrunc] = {.opcode = SpvOpFConvert, .rounds = true},
    [LLVMFPExt] = {.opcode = SpvOpFConvert, .rounds = true},
    [LLVMFPToUI] = {.opcode = SpvOpConvertFToU, .rounds = true},
    [LLVMFPToSI] = {.opcode = SpvOpConvertFToS, .rounds = true},
    [LLVMUIToFP] = {.opcode = SpvOpConvertUToF, .rounds = true},
    [LLVMSIToFP] = {.opcode = SpvOpConvertSToF, .rounds = true},
};

static const SpvOp integer_comparisons[] = {
    [LLVMIntEQ] = SpvOpIEqual,        [LLVMIntNE] = SpvOpINotEqual,
    [LLVMIntUGT] = SpvOpUGreaterThan, [LLVMIntUGE] = SpvOpUGreaterThanEqual,
    [LLVMIntULT] = SpvOpULessThan,    [LLVMIntULE] = SpvOpULessThanEqual,
    [LLVMIntSGT] = SpvOpSGreaterThan, [LLVMIntSGE] = SpvOpSGreaterThanEqual,
    [LLVMIntSLT] = SpvOpSLessThan,    [LLVMIntSLE] = SpvOpSLessThanEqual,
};

static const SpvOp float_comparisons[LLVMRealPredicateTrue + 1] = {
    [LLVMRealOEQ] = SpvOpFOrdEqual,         [LLVMRealONE] = SpvOpFOrdNotEqual,
    [LLVMRealOGT] = SpvOpFOrdGreaterThan,   [LLVMRealOGE] = SpvOpFOrdGreaterThanEqual,
    [LLVMRealOLT] = SpvOpFOrdLessThan,      [LLVMRealOLE] = SpvOpFOrdLessThanEqual,
    [LLVMRealUEQ] = SpvOpFUnordEqual,       [LLVMRealUNE] = SpvOpFUnordNotEqual,
    [LLVMRealUGT] = SpvOpFUnordGreaterThan, [LLVMRealUGE] = SpvOpFUnordGreaterThanEqual,
    [LLVMRealULT] = SpvOpFUnordLessThan,    [LLVMRealULE] = SpvOpFUnordLessThanEqual,
};

static bool has_flag(LLVMValueRef instruction, LLVMFastMathFlags flag)
{
    return LLVMCanValueUseFastMathFlags(instruction) && (LLVMGetFastMathFlags(instruction) & flag);
}

// Programs pin the rounding of a step by passing it through a volatile variable. A driver keeps such a variable in a
// register and sees through it, so there the arithmetic itself must forbid rearranging.
static bool may_reassociate(const struct emitter *e, LLVMValueRef instruction)
{
    return has_flag(instruction, LLVMFastMathAllowReassoc) && !e->survey.has_volatile_variable;
}

// Without NoContraction a driver may reassociate as well as fuse, so permission to contract is not enough.
uint32_t keep_exact(struct emitter *e, LLVMValueRef instruction, uint32_t result)
{
    if (!may_reassociate(e, instruction))
        DECORATE(e->module, result, SpvDecorationNoContraction);
    return result;
}

static uint32_t emit_integer_comparison(struct emitter *e, LLVMValueRef instruction, uint32_t type)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(instruction);
    uint32_t a = operand_id(e, instruction, 0), b = operand_id(e, instruction, 1);
    if (predicate >= LLVMIntSGT && e->options->hack_signed_compare) {
        LLVMTypeRef compared = LLVMTypeOf(LLVMGetOperand(instruction, 0));
        uint32_t sign = value_id(e, constant_of(compared, (uint64_t)1 << (scalar_bits(compared) - 1)));
        a = OP(e, SpvOpBitwiseXor, type_id(e, compared), a, sign);
        b = OP(e, SpvOpBitwiseXor, type_id(e, compared), b, sign);
        predicate -= LLVMIntSGT - LLVMIntUGT;
    }
    return OP(e, integer_comparisons[predicate], type, a, b);
}

static uint32_t emit_float_comparison(struct emitter *e, LLVMValueRef instruction, uint32_t type)
{
    LLVMRealPredicate predicate = LLVMGetFCmpPredicate(instruction);
    if (predicate == LLVMRealPredicateFalse || predicate == LLVMRealPredicateTrue)
        return value_id(e, constant_of(LLVMTypeOf(instruction), predicate == LLVMRealPredicateTrue));
    uint32_t a = operand_id(e, instruction, 0), b = operand_id(e, instruction, 1);
    if (float_comparisons[predicate])
        return OP(e, float_comparisons[predicate], type, a, b);
    // OpOrdered and OpUnordered are for OpenCL's SPIR-V only.
    uint32_t has_nan = OP(e, SpvOpIsNan, type, a);
    if (a != b && !LLVMIsNull(LLVMGetOperand(instruction, 1)))
        has_nan = OP(e, SpvOpLogicalOr, type, has_nan, OP(e, SpvOpIsNan, type, b));
    return predicate == LLVMRealUNO ? has_nan : OP(e, SpvOpLogicalNot, type, has_nan);
}

// Before SPIR-V 1.4, a vector needs a condition for each lane.
uint32_t select_whole(struct emitter *e, uint32_t type, unsigned lanes, uint32_t condition, uint32_t a, uint32_t b)
{
    if (lanes > 1 && e->options->version < SPIRV_1_4)
        condition = add_value(e->module, e->section, SpvOpCompositeConstruct,
                              type_vector(e->module, type_bool(e->module), lanes),
                              (uint32_t[]){condition, condition, condition, condition}, lanes);
    return OP(e, SpvOpSelect, type, condition, a, b);
}

static uint32_t emit_select(struct emitter *e, LLVMValueRef instruction, uint32_t type)
{
    uint32_t condition = operand_id(e, instruction, 0);
    uint32_t a = operand_id(e, instruction, 1), b = operand_id(e, instruction, 2);
    if (is_vector_type(LLVMTypeOf(LLVMGetOperand(instruction, 0))))
        return OP(e, SpvOpSelect, type, condition, a, b);
    return select_whole(e, type, lane_count(LLVMTypeOf(instruction)), condition, a, b);
}

// Lavapipe 22.3 gets some conversions to narrow integers wrong. A value that fits one passes through 32 bits unchanged.
static uint32_t emit_float_to_narrow(struct emitter *e, LLVMValueRef instruction, uint32_t type)
{
    uint32_t wide = type_id(e, integers_like(LLVMTypeOf(instruction), 32));
    uint32_t value = keep_exact(e, instruction, OP(e, SpvOpConvertFToS, wide, operand_id(e, instruction, 0)));
    return OP(e, SpvOpUConvert, type, value);
}

// Lavapipe 26.2 takes the exponent of |(float)x| for zero when it can tell that x is negative.
static uint32_t emit_signed_to_float(struct emitter *e, LLVMValueRef instruction, uint32_t type)
{
    LLVMValueRef x = LLVMGetOperand(instruction, 0);
    if (!(bridge_known_bits(e->program->module, x).ones >> (value_bits(x) - 1)))
        return keep_exact(e, instruction, OP(e, SpvOpConvertSToF, type, value_id(e, x)));
    uint32_t magnitude = OP(e, SpvOpSNegate, type_of(e, x), value_id(e, x));
    return keep_exact(e, instruction,
                      OP(e, SpvOpFNegate, type, keep_exact(e, instruction, OP(e, SpvOpConvertUToF, type, magnitude))));
}

// Some drivers cancel a conversion to float against one back, and so lose its rounding, unless something lies between.
static uint32_t hide_conversion(struct emitter *e, LLVMValueRef instruction, uint32_t converted)
{
    if (!e->options->hack_convert_to_float)
        return converted;
    // An integer never gives -0, but a float may, and only adding -0 keeps that.
    uint32_t zero = value_id(e, LLVMConstReal(LLVMTypeOf(instruction), LLVMIsAFPTruncInst(instruction) ? -0.0 : 0.0));
    return keep_exact(e, instruction, OP(e, SpvOpFAdd, type_of(e, instruction), converted, zero));
}

static uint32_t extract_lanes(struct emitter *e, LLVMTypeRef part, uint32_t vector, unsigned first)
{
    if (is_vector_type(part))
        return OP(e, SpvOpVectorShuffle, type_id(e, part), vector, vector, first, first + 1);
    return OP(e, SpvOpCompositeExtract, type_id(e, part), vector, first);
}

// GLSL and HLSL have no cast between vectors of two and of four lanes, so for SPIRV-Cross each half goes alone.
static uint32_t emit_bitcast(struct emitter *e, LLVMValueRef instruction, uint32_t type)
{
    LLVMTypeRef from = LLVMTypeOf(LLVMGetOperand(instruction, 0)), to = LLVMTypeOf(instruction);
    uint32_t whole = operand_id(e, instruction, 0), halves[2];
    if (!is_vector_type(from) || !is_vector_type(to) || lane_count(from) == lane_count(to))
        return OP(e, SpvOpBitcast, type, whole);
    if (scalar_bits(from) * lane_count(from) == 32)
        return OP(e, SpvOpBitcast, type, OP(e, SpvOpBitcast, type_words(e->module, 1), whole));
    LLVMTypeRef half_from = vector_of(scalar_type(from), lane_count(from) / 2);
    uint32_t half_to = type_id(e, vector_of(scalar_type(to), lane_count(to) / 2));
    for (unsigned i = 0; i < 2; i++)
        halves[i] = OP(e, SpvOpBitcast, half_to, extract_lanes(e, half_from, whole, i * lane_count(half_from)));
    return OP(e, SpvOpCompositeConstruct, type, halves[0], halves[1]);
}

static uint32_t emit_shuffle(struct emitter *e, LLVMValueRef instruction, uint32_t type)
{
    uint32_t operands[6] = {operand_id(e, instruction, 0), operand_id(e, instruction, 1)};
    unsigned lanes = LLVMGetNumMaskElements(instruction);
    for (unsigned lane = 0; lane < lanes; lane++)
        operands[2 + lane] = (uint32_t)MAX(LLVMGetMaskValue(instruction, lane), 0);
    return add_value(e->module, e->section, SpvOpVectorShuffle, type, operands, 2 + lanes);
}

// An index past the end gives any value.
static uint32_t lane_operand(LLVMValueRef instruction, unsigned index)
{
    return (uint32_t)(constant_bits(LLVMGetOperand(instruction, index)) %
                      lane_count(LLVMTypeOf(LLVMGetOperand(instruction, 0))));
}

uint32_t emit_multiply_add(struct emitter *e, LLVMValueRef instruction, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t type = type_of(e, instruction);
    if (!(e->options->khr_fma & scalar_bits(LLVMTypeOf(instruction))))
        return keep_exact(e, instruction, GLSL(e, GLSLstd450Fma, type, a, b, c));
    require_capability(e->module, CAPABILITY_FMA);
    return OP(e, OP_FMA, type, a, b, c);
}

static uint32_t emit_plain(struct emitter *e, LLVMValueRef instruction, LLVMOpcode opcode, uint32_t type)
{
    if ((size_t)opcode >= COUNT_OF(plain_operations) || !plain_operations[opcode].opcode) {
        report_unsupported(e->program, instruction, "internal error: an instruction was not lowered");
        return type;
    }
    LLVMTypeRef result_type = LLVMTypeOf(instruction);
    uint32_t a = operand_id(e, instruction, 0);
    bool is_on_bool = scalar_bits(LLVMTypeOf(LLVMGetOperand(instruction, 0))) == 1;
    if (is_on_bool && (opcode == LLVMZExt || opcode == LLVMSExt))
        return OP(e, SpvOpSelect, type, a, value_id(e, constant_of(result_type, opcode == LLVMZExt ? 1 : UINT64_MAX)),
                  value_id(e, LLVMConstNull(result_type)));
    if (opcode == LLVMXor && LLVMGetOperand(instruction, 1) == LLVMConstAllOnes(result_type))
        return OP(e, is_on_bool ? SpvOpLogicalNot : SpvOpNot, type, a);
    SpvOp operation = is_on_bool ? plain_operations[opcode].on_bool : plain_operations[opcode].opcode;
    uint32_t result = LLVMGetNumOperands(instruction) == 1 ? OP(e, operation, type, a)
                                                           : OP(e, operation, type, a, operand_id(e, instruction, 1));
    return plain_operations[opcode].rounds ? keep_exact(e, instruction, result) : result;
}

static bool can_fuse(LLVMValueRef sum, LLVMValueRef product)
{
    return LLVMGetInstructionOpcode(product) == LLVMFMul && has_flag(sum, LLVMFastMathAllowContract) &&
           has_flag(product, LLVMFastMathAllowContract) && !LLVMGetNextUse(LLVMGetFirstUse(product)) &&
           LLVMGetInstructionParent(product) == LLVMGetInstructionParent(sum);
}

// A sum that may be contracted but not reassociated keeps NoContraction, so the fusing is left to us.
static uint32_t emit_sum(struct emitter *e, LLVMValueRef sum, LLVMOpcode opcode, uint32_t type)
{
    unsigned side = !can_fuse(sum, LLVMGetOperand(sum, 0));
    LLVMValueRef product = LLVMGetOperand(sum, side);
    if (may_reassociate(e, sum) || !can_fuse(sum, product))
        return emit_plain(e, sum, opcode, type);
    uint32_t factor = operand_id(e, product, 0), addend = operand_id(e, sum, !side);
    uint32_t *subtracted = side ? &factor : &addend;
    if (opcode == LLVMFSub)
        *subtracted = keep_exact(e, sum, OP(e, SpvOpFNegate, type, *subtracted));
    return emit_multiply_add(e, sum, factor, operand_id(e, product, 1), addend);
}

uint32_t emit_instruction(struct emitter *e, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMCall)
        return emit_call(e, instruction);
    uint32_t type = type_of(e, instruction);
    switch (opcode) {
    case LLVMICmp: return emit_integer_comparison(e, instruction, type);
    case LLVMFCmp: return emit_float_comparison(e, instruction, type);
    case LLVMFPToUI:
    case LLVMFPToSI:
        return scalar_bits(LLVMTypeOf(instruction)) < 32 ? emit_float_to_narrow(e, instruction, type)
                                                         : emit_plain(e, instruction, opcode, type);
    case LLVMFPTrunc:
    case LLVMUIToFP: return hide_conversion(e, instruction, emit_plain(e, instruction, opcode, type));
    case LLVMSIToFP: return hide_conversion(e, instruction, emit_signed_to_float(e, instruction, type));
    case LLVMFAdd:
    case LLVMFSub: return emit_sum(e, instruction, opcode, type);
    case LLVMAdd:
    case LLVMShl:
    case LLVMLShr:
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor: {
        uint32_t idiom = emit_bit_idiom(e, instruction, plain_operations[opcode].opcode);
        return idiom ? idiom : emit_plain(e, instruction, opcode, type);
    }
    case LLVMBitCast: return emit_bitcast(e, instruction, type);
    case LLVMSelect: return emit_select(e, instruction, type);
    case LLVMShuffleVector: return emit_shuffle(e, instruction, type);
    case LLVMExtractElement:
        return OP(e, SpvOpCompositeExtract, type, operand_id(e, instruction, 0), lane_operand(instruction, 1));
    case LLVMInsertElement:
        return OP(e, SpvOpCompositeInsert, type, operand_id(e, instruction, 1), operand_id(e, instruction, 0),
                  lane_operand(instruction, 2));
    default: return emit_plain(e, instruction, opcode, type);
    }
}
