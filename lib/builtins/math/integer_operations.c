// Integer division, and conversions of 64-bit integers, for targets that lack them. No GPU divides 64-bit integers, and
// a driver's stand-in takes hundreds of instructions, so that is always done here.
//
// Quotients are estimated in floating point and corrected by the remainder, which costs less than one high multiply
// made of 16-bit pieces. The hardware's reciprocal may be 6 ulp out. Up to 32 bits the code is straight, and the work
// on the divisor depends on nothing else, so later passes hoist it and share it between a quotient and a remainder.
// Dividing by zero gives any value.
#include "bridge/analysis.h"
#include "builtins/library.h"
#include "builtins/math/operations.h"
#include "support/numbers.h"

#include <assert.h>
#include <math.h>

enum {
    RECIPROCAL_MARGIN = 16,       // ulps that put the hardware's reciprocal safely on one side of the truth
    BITS_EXACT_BY_VARIABLE = 18,  // dividends for which one estimate from above is the quotient
    BITS_EXACT_BY_CONSTANT = 22,  // the same with a reciprocal that is rounded up
    CONSTANT_SHORTFALL_BITS = 21, // an estimate from below leaves less than this part of the dividend
};

// Both are built, and whichever is unused is dead.
struct division {
    LLVMValueRef quotient, remainder;
};

static struct division with_remainder(LLVMBuilderRef builder, LLVMValueRef quotient, LLVMValueRef dividend,
                                      LLVMValueRef divisor)
{
    return (struct division){quotient,
                             LLVMBuildSub(builder, dividend, LLVMBuildMul(builder, quotient, divisor, ""), "")};
}

static LLVMValueRef constant_like(LLVMValueRef value, uint64_t number)
{
    return constant_of(LLVMTypeOf(value), number);
}

static LLVMValueRef build_to_float(LLVMBuilderRef builder, LLVMValueRef value, bool is_signed)
{
    LLVMTypeRef type = LLVMFloatTypeInContext(LLVMGetValueContext(value));
    return LLVMBuildCast(builder, is_signed ? LLVMSIToFP : LLVMUIToFP, value, type, "");
}

// 1 / divisor, with its magnitude moved by `ulps`.
static LLVMValueRef build_reciprocal(LLVMBuilderRef builder, LLVMValueRef divisor, bool is_signed, int ulps)
{
    LLVMValueRef real = build_to_float(builder, divisor, is_signed);
    LLVMTypeRef type = LLVMTypeOf(real);
    LLVMValueRef reciprocal = BUILD_INTRINSIC(builder, INTRINSIC_NATIVE_RECIP, type, real);
    LLVMValueRef bits = LLVMBuildBitCast(builder, reciprocal, LLVMTypeOf(divisor), "");
    return LLVMBuildBitCast(builder, LLVMBuildAdd(builder, bits, constant_like(bits, (uint64_t)ulps), ""), type, "");
}

// The float nearest to `value` that is not nearer to zero.
static LLVMValueRef constant_rounded_out(LLVMValueRef like, double value)
{
    float rounded = (float)value;
    if (fabs((double)rounded) < fabs(value))
        rounded = nextafterf(rounded, 2 * rounded);
    return LLVMConstReal(LLVMFloatTypeInContext(LLVMGetValueContext(like)), rounded);
}

static struct division estimate(LLVMBuilderRef builder, LLVMValueRef dividend, LLVMValueRef divisor,
                                LLVMValueRef reciprocal, bool is_signed)
{
    LLVMValueRef real = LLVMBuildFMul(builder, build_to_float(builder, dividend, is_signed), reciprocal, "");
    LLVMValueRef quotient = LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, real, LLVMTypeOf(dividend), "");
    // Dividing by zero must not make poison, which would spread to code that ignores the quotient.
    return with_remainder(builder, LLVMBuildFreeze(builder, quotient, ""), dividend, divisor);
}

// Adds the division of `first`'s remainder to `first`.
static struct division combine(LLVMBuilderRef builder, struct division first, struct division rest)
{
    return (struct division){LLVMBuildAdd(builder, first.quotient, rest.quotient, ""), rest.remainder};
}

// For a dividend below twice the divisor.
static struct division divide_by_comparing(LLVMBuilderRef builder, LLVMValueRef dividend, LLVMValueRef divisor)
{
    LLVMValueRef fits = LLVMBuildICmp(builder, LLVMIntUGE, dividend, divisor, "");
    return (struct division){
        LLVMBuildZExt(builder, fits, LLVMTypeOf(dividend), ""),
        LLVMBuildSelect(builder, fits, LLVMBuildSub(builder, dividend, divisor, ""), dividend, ""),
    };
}

// Finds a multiplier and a shift that divide every number up to `most` within 32 bits.
static bool find_multiplier(uint64_t most, uint64_t divisor, uint64_t *multiplier, unsigned *shift)
{
    for (*shift = 0; *shift < 32; ++*shift) {
        uint64_t scale = (uint64_t)1 << *shift;
        *multiplier = (scale + divisor - 1) / divisor;
        if (most * *multiplier > UINT32_MAX)
            return false;
        if (most * (*multiplier * divisor - scale) < scale)
            return true;
    }
    return false;
}

// Returns false if the dividend, which is at most `most`, is too large to divide in one step.
static bool divide_small_by_constant(LLVMBuilderRef builder, LLVMValueRef dividend, uint64_t most, LLVMValueRef divisor,
                                     struct division *result)
{
    uint64_t constant = LLVMConstIntGetZExtValue(divisor), multiplier = 0;
    unsigned shift = 0;
    if (most < 2 * constant) {
        *result = divide_by_comparing(builder, dividend, divisor);
    } else if (find_multiplier(most, constant, &multiplier, &shift)) {
        LLVMValueRef product = LLVMBuildMul(builder, dividend, constant_like(dividend, multiplier), "");
        LLVMValueRef quotient = LLVMBuildLShr(builder, product, constant_like(dividend, shift), "");
        *result = with_remainder(builder, quotient, dividend, divisor);
    } else if (most >> BITS_EXACT_BY_CONSTANT == 0) {
        *result = estimate(builder, dividend, divisor, constant_rounded_out(divisor, 1 / (double)constant), false);
    } else {
        return false;
    }
    return true;
}

static struct division divide_by_constant(LLVMBuilderRef builder, LLVMValueRef dividend, uint64_t most,
                                          LLVMValueRef divisor)
{
    struct division result;
    if (divide_small_by_constant(builder, dividend, most, divisor, &result))
        return result;
    // The estimate's two roundings gain at most 2^-23, and rounding the reciprocal as much again.
    uint64_t constant = LLVMConstIntGetZExtValue(divisor);
    LLVMValueRef reciprocal = constant_rounded_out(divisor, (1 - 0x1p-22) / (double)constant);
    struct division first = estimate(builder, dividend, divisor, reciprocal, false);
    divide_small_by_constant(builder, first.remainder, constant + (most >> CONSTANT_SHORTFALL_BITS), divisor, &result);
    return combine(builder, first, result);
}

// Each estimate from below gains 18 bits, and the last may be one short.
static struct division divide_by_variable(LLVMBuilderRef builder, LLVMValueRef dividend, uint64_t most,
                                          LLVMValueRef divisor)
{
    if (most >> BITS_EXACT_BY_VARIABLE == 0)
        return estimate(builder, dividend, divisor, build_reciprocal(builder, divisor, false, RECIPROCAL_MARGIN),
                        false);
    LLVMValueRef reciprocal = build_reciprocal(builder, divisor, false, -RECIPROCAL_MARGIN);
    struct division result = estimate(builder, dividend, divisor, reciprocal, false);
    result = combine(builder, result, estimate(builder, result.remainder, divisor, reciprocal, false));
    return combine(builder, result, divide_by_comparing(builder, result.remainder, divisor));
}

static struct division divide_longs(const struct operation *operation, LLVMValueRef dividend, LLVMValueRef divisor)
{
    LLVMBuilderRef builder = operation->builder;
    LLVMValueRef arguments[] = {dividend, divisor};
    LLVMValueRef both =
        build_library_call(operation->program, builder, "__divide_longs", arguments, COUNT_OF(arguments));
    return (struct division){LLVMBuildExtractElement(builder, both, constant_like(dividend, 0), ""),
                             LLVMBuildExtractElement(builder, both, constant_like(dividend, 1), "")};
}

// Granlund and Montgomery's method, for a divisor that is no power of two. The multiplier has 65 bits, of which the
// first is added by way of an average, which cannot overflow.
static struct division divide_long_by_constant(LLVMBuilderRef builder, LLVMValueRef dividend, LLVMValueRef divisor)
{
    __extension__ typedef unsigned __int128 wide;
    uint64_t constant = LLVMConstIntGetZExtValue(divisor);
    assert(constant > 2 && !is_power_of_two(constant));
    unsigned shift = 64 - (unsigned)__builtin_clzll(constant);
    uint64_t multiplier = (uint64_t)(((((wide)1 << shift) - constant) << 64) / constant) + 1;
    LLVMValueRef high = BUILD_INTRINSIC(builder, INTRINSIC_UMUL_HIGH, LLVMTypeOf(dividend), dividend,
                                        constant_like(dividend, multiplier));
    LLVMValueRef half_gap = build_with_constant(builder, LLVMLShr, LLVMBuildSub(builder, dividend, high, ""), 1);
    LLVMValueRef quotient =
        build_with_constant(builder, LLVMLShr, LLVMBuildAdd(builder, high, half_gap, ""), shift - 1);
    return with_remainder(builder, quotient, dividend, divisor);
}

static uint64_t constant_or_zero(LLVMValueRef value)
{
    return LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : 0;
}

static struct division divide_unsigned(const struct operation *operation, LLVMValueRef dividend, uint64_t most,
                                       LLVMValueRef divisor)
{
    LLVMBuilderRef builder = operation->builder;
    uint64_t constant = constant_or_zero(divisor);
    if (is_power_of_two(constant))
        return (struct division){LLVMBuildLShr(builder, dividend, constant_like(dividend, ceil_log2(constant)), ""),
                                 LLVMBuildAnd(builder, dividend, constant_like(dividend, constant - 1), "")};
    // Only a target with 64-bit integers has a high product that is cheaper than the library's loop.
    if (scalar_bits(LLVMTypeOf(dividend)) == 64)
        return constant && operation->program->target.integer_widths & 64
                   ? divide_long_by_constant(builder, dividend, divisor)
                   : divide_longs(operation, dividend, divisor);
    return constant ? divide_by_constant(builder, dividend, most, divisor)
                    : divide_by_variable(builder, dividend, most, divisor);
}

// All ones for a negative number, and otherwise zero.
static LLVMValueRef build_sign(LLVMBuilderRef builder, LLVMValueRef value)
{
    return LLVMBuildAShr(builder, value, constant_like(value, scalar_bits(LLVMTypeOf(value)) - 1), "");
}

static LLVMValueRef apply_sign(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef sign)
{
    return LLVMBuildSub(builder, LLVMBuildXor(builder, value, sign, ""), sign, "");
}

static bool is_positive_power_of_two(LLVMValueRef value)
{
    return is_power_of_two(constant_or_zero(value)) && LLVMConstIntGetSExtValue(value) > 0;
}

// A difference of pointers is marked exact, and needs no rounding.
static struct division divide_signed_by_power_of_two(const struct operation *operation, LLVMValueRef dividend,
                                                     LLVMValueRef divisor)
{
    LLVMBuilderRef builder = operation->builder;
    uint64_t constant = LLVMConstIntGetZExtValue(divisor);
    bool is_exact =
        LLVMGetInstructionOpcode(operation->instruction) == LLVMSDiv && LLVMGetExact(operation->instruction);
    LLVMValueRef bias = constant == 2
                            ? build_with_constant(builder, LLVMLShr, dividend, value_bits(dividend) - 1)
                            : build_with_constant(builder, LLVMAnd, build_sign(builder, dividend), constant - 1);
    LLVMValueRef biased = is_exact ? dividend : LLVMBuildAdd(builder, dividend, bias, "");
    LLVMValueRef quotient = LLVMBuildAShr(builder, biased, constant_like(dividend, ceil_log2(constant)), "");
    return with_remainder(builder, quotient, dividend, divisor);
}

// `most` bounds the dividend's magnitude.
static struct division divide_signed(const struct operation *operation, LLVMValueRef dividend, uint64_t most,
                                     LLVMValueRef divisor)
{
    LLVMBuilderRef builder = operation->builder;
    int64_t constant = LLVMIsAConstantInt(divisor) ? LLVMConstIntGetSExtValue(divisor) : 0;
    if (is_positive_power_of_two(divisor))
        return divide_signed_by_power_of_two(operation, dividend, divisor);
    if (scalar_bits(LLVMTypeOf(dividend)) == 32) {
        if (constant && most >> BITS_EXACT_BY_CONSTANT == 0)
            return estimate(builder, dividend, divisor, constant_rounded_out(divisor, 1 / (double)constant), true);
        if (most >> BITS_EXACT_BY_VARIABLE == 0)
            return estimate(builder, dividend, divisor, build_reciprocal(builder, divisor, true, RECIPROCAL_MARGIN),
                            true);
    }
    LLVMValueRef dividend_sign = build_sign(builder, dividend), divisor_sign = build_sign(builder, divisor);
    struct division result = divide_unsigned(operation, apply_sign(builder, dividend, dividend_sign), most,
                                             apply_sign(builder, divisor, divisor_sign));
    return (struct division){
        apply_sign(builder, result.quotient, LLVMBuildXor(builder, dividend_sign, divisor_sign, "")),
        apply_sign(builder, result.remainder, dividend_sign),
    };
}

// What is known of an operand in every lane.
struct range {
    uint64_t most; // of its magnitude
    bool may_be_negative;
};

static struct range range_of_operand(const struct operation *operation, unsigned index, bool is_signed)
{
    LLVMModuleRef module = operation->program->module;
    LLVMValueRef value = LLVMGetOperand(operation->instruction, index);
    unsigned bits = scalar_bits(operation->type);
    uint64_t most = ~bridge_known_bits(module, value).zeros & (UINT64_MAX >> (64 - bits));
    if (is_signed && most >> (bits - 1))
        return (struct range){(uint64_t)1 << (bits - bridge_sign_bits(module, value)), true};
    return (struct range){most, false};
}

// Works at 32 bits if the operands fit, and otherwise at 64.
static struct division divide(const struct operation *operation, bool is_signed)
{
    LLVMBuilderRef builder = operation->builder;
    struct range ranges[] = {range_of_operand(operation, 0, is_signed), range_of_operand(operation, 1, is_signed)};
    is_signed = ranges[0].may_be_negative || ranges[1].may_be_negative;
    bool fits_32_bits = scalar_bits(operation->type) <= 32 ||
                        MAX(ranges[0].most, ranges[1].most) <= (is_signed ? (uint64_t)INT32_MAX : UINT32_MAX);
    LLVMTypeRef type = integers_like(operation->type, fits_32_bits ? 32 : 64);
    LLVMValueRef dividend = LLVMBuildIntCast2(builder, operation->operands[0], type, is_signed, "");
    LLVMValueRef divisor = LLVMBuildIntCast2(builder, operation->operands[1], type, is_signed, "");
    struct division result;
    if (fits_32_bits && operation->program->target.has_division && !is_positive_power_of_two(divisor))
        result =
            with_remainder(builder, LLVMBuildBinOp(builder, is_signed ? LLVMSDiv : LLVMUDiv, dividend, divisor, ""),
                           dividend, divisor);
    else
        result = (is_signed ? divide_signed : divide_unsigned)(operation, dividend, ranges[0].most, divisor);
    return (struct division){LLVMBuildIntCast2(builder, result.quotient, operation->type, is_signed, ""),
                             LLVMBuildIntCast2(builder, result.remainder, operation->type, is_signed, "")};
}

struct long_division {
    LLVMValueRef divisor;
    LLVMBasicBlockRef block;
    bool is_signed;
    struct division result;
};

// The library's division is a loop, which no later pass would share, so a matching one in the block is reused.
static struct division divide_once(const struct operation *operation, bool is_signed)
{
    LLVMValueRef dividend = operation->operands[0], divisor = operation->operands[1];
    LLVMBasicBlockRef block = LLVMGetInstructionParent(operation->instruction);
    struct long_division *known = map_get(operation->long_divisions, dividend);
    if (!known || known->divisor != divisor || known->block != block || known->is_signed != is_signed) {
        known = arena_array(operation->program->arena, struct long_division, 1);
        *known = (struct long_division){divisor, block, is_signed, divide(operation, is_signed)};
        map_put(operation->long_divisions, dividend, known);
    }
    return known->result;
}

static LLVMValueRef expand_division(const struct operation *operation)
{
    unsigned bits = scalar_bits(operation->type);
    if (bits > 64)
        return NULL;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(operation->instruction);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    struct division result = bits > 32 ? divide_once(operation, is_signed) : divide(operation, is_signed);
    return opcode == LLVMUDiv || opcode == LLVMSDiv ? result.quotient : result.remainder;
}

// Every integer that is finite as a half is exact as a float, so going through float rounds only once.
static LLVMValueRef expand_long_to_real(const struct operation *operation)
{
    static const char *const symbols[2][2] = {{"__ulong_to_float", "__ulong_to_double"},
                                              {"__long_to_float", "__long_to_double"}};
    LLVMValueRef value = operation->operands[0];
    if (scalar_bits(LLVMTypeOf(value)) > 64)
        return NULL;
    bool is_signed = LLVMIsASIToFPInst(operation->instruction);
    value = LLVMBuildIntCast2(operation->builder, value, integers_like(operation->type, 64), is_signed, "");
    const char *symbol = symbols[is_signed][scalar_bits(operation->type) == 64];
    LLVMValueRef result = build_library_call(operation->program, operation->builder, symbol, &value, 1);
    return LLVMBuildFPCast(operation->builder, result, operation->type, "");
}

static LLVMValueRef expand_real_to_long(const struct operation *operation)
{
    static const char *const symbols[2][2] = {{"__float_to_ulong", "__double_to_ulong"},
                                              {"__float_to_long", "__double_to_long"}};
    if (scalar_bits(operation->type) > 64)
        return NULL;
    LLVMValueRef value = operation->operands[0];
    bool is_signed = LLVMIsAFPToSIInst(operation->instruction), is_double = scalar_bits(LLVMTypeOf(value)) == 64;
    if (!is_double)
        value = LLVMBuildFPCast(operation->builder, value, LLVMFloatTypeInContext(LLVMGetValueContext(value)), "");
    LLVMValueRef result =
        build_library_call(operation->program, operation->builder, symbols[is_signed][is_double], &value, 1);
    return LLVMBuildIntCast2(operation->builder, result, operation->type, is_signed, "");
}

static bool is_too_wide(const struct target *target, LLVMValueRef value)
{
    return scalar_bits(LLVMTypeOf(value)) > (target->integer_widths & 64 ? 64 : 32);
}

// Some drivers make a float by way of a double, as lavapipe on Arm does, and so round twice if that cannot hold it.
static bool may_round_twice(const struct program *program, LLVMValueRef conversion)
{
    enum { DOUBLE_DIGITS = 53 };
    LLVMValueRef value = LLVMGetOperand(conversion, 0);
    if (value_bits(conversion) != 32 || value_bits(value) != 64)
        return false;
    return LLVMIsASIToFPInst(conversion) ? bridge_sign_bits(program->module, value) < 64 - DOUBLE_DIGITS
                                         : ~bridge_known_bits(program->module, value).zeros >> DOUBLE_DIGITS != 0;
}

static bool lacks_division(const struct target *target, LLVMValueRef instruction)
{
    return !target->has_division || value_bits(instruction) > 32;
}

// Drivers divide magnitudes and put the sign back, even where there can be none or a shift would do. Vulkan leaves a
// remainder of negative numbers undefined.
static bool gains_on_signed_division(const struct program *program, LLVMValueRef instruction)
{
    LLVMValueRef divisor = LLVMGetOperand(instruction, 1);
    uint64_t sign = (uint64_t)1 << (value_bits(instruction) - 1);
    return LLVMGetInstructionOpcode(instruction) == LLVMSRem ||
           is_positive_power_of_two(LLVMIsAConstantDataVector(divisor) ? LLVMGetAggregateElement(divisor, 0)
                                                                       : divisor) ||
           bridge_known_bits(program->module, divisor).zeros &
               bridge_known_bits(program->module, LLVMGetOperand(instruction, 0)).zeros & sign;
}

lane_expander *choose_integer_expander(const struct program *program, LLVMValueRef instruction)
{
    const struct target *target = &program->target;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMUDiv:
    case LLVMURem: return lacks_division(target, instruction) ? expand_division : NULL;
    case LLVMSDiv:
    case LLVMSRem:
        return lacks_division(target, instruction) || gains_on_signed_division(program, instruction) ? expand_division
                                                                                                     : NULL;
    case LLVMUIToFP:
    case LLVMSIToFP:
        return is_too_wide(target, LLVMGetOperand(instruction, 0)) || may_round_twice(program, instruction)
                   ? expand_long_to_real
                   : NULL;
    case LLVMFPToUI:
    case LLVMFPToSI: return is_too_wide(target, instruction) ? expand_real_to_long : NULL;
    default: return NULL;
    }
}
