#include "builtins/expand/rounding.h"

#include "builtins/expand/build.h"

#include <assert.h>
#include <string.h>

enum rounding rounding_of(const struct builtin_call *call)
{
    const char *mode = strstr(call->name, "_rt");
    switch (mode ? mode[strlen("_rt")] : 0) {
    case 'e': return ROUND_TO_EVEN;
    case 'z': return ROUND_TO_ZERO;
    case 'p': return ROUND_UP;
    case 'n': return ROUND_DOWN;
    default: return ROUND_DEFAULT;
    }
}

// A Vulkan driver may truncate, and may flush.
bool rounds_halves_natively(const struct builtin_call *call, enum rounding rounding)
{
    if (rounding == ROUND_DEFAULT && call->program->options.relaxed_math)
        return true;
    return rounding <= ROUND_TO_EVEN && call->program->target.converts_halves_exactly;
}

struct format {
    unsigned fraction_bits, bias;
    uint64_t infinity;
};

static struct format format_of(unsigned bits)
{
    static const struct format formats[] = {{10, 15, 0x7c00}, {23, 127, 0x7f800000}, {52, 1023, 0x7ff0000000000000}};
    return formats[bits / 32];
}

// Whether a directed mode moves an inexact value away from zero.
static LLVMValueRef rounds_away(const struct builtin_call *call, LLVMValueRef is_negative, enum rounding rounding)
{
    if (rounding == ROUND_TO_ZERO)
        return integer_like(is_negative, false);
    return builtin_operate_with(call, LLVMXor, is_negative, rounding == ROUND_UP);
}

// Shifts a magnitude right and rounds it. `away` is null for rounding to even.
static LLVMValueRef shift_and_round(const struct builtin_call *call, LLVMValueRef value, LLVMValueRef shift,
                                    LLVMValueRef away)
{
    LLVMValueRef dropped =
        builtin_operate_with(call, LLVMSub, builtin_operate(call, LLVMShl, integer_like(value, 1), shift), 1);
    LLVMValueRef bias = NULL;
    if (away) {
        bias = builtin_choose(call, away, dropped, integer_like(value, 0));
    } else {
        LLVMValueRef is_odd = builtin_operate_with(call, LLVMAnd, builtin_operate(call, LLVMLShr, value, shift), 1);
        bias = builtin_operate(call, LLVMAdd, builtin_operate_with(call, LLVMLShr, dropped, 1), is_odd);
    }
    return builtin_operate(call, LLVMLShr, builtin_operate(call, LLVMAdd, value, bias), shift);
}

// Adding a float that is 2^13 times as large rounds |x| to a half's precision, and leaves the half's significand in the
// low bits of the sum. That float's own low bits hold the half's exponent, less one for the leading bit.
static LLVMValueRef float_to_nearest_half(const struct builtin_call *call, LLVMValueRef x)
{
    enum { LEAST_NORMAL = 127 - 14, DROPPED_BITS = 23 - 10, QUIET_NAN = 0x7e00 };
    LLVMValueRef magnitude = APPLY(call, INTRINSIC_FMIN, APPLY(call, INTRINSIC_FABS, x), real_like(x, 0x1p16));
    LLVMValueRef exponent = builtin_operate_with(call, LLVMLShr, bits_of(call, magnitude), 23);
    exponent = APPLY(call, INTRINSIC_UMAX, exponent, integer_like(exponent, LEAST_NORMAL));
    LLVMValueRef rounder =
        builtin_operate_with(call, LLVMAdd, builtin_operate_with(call, LLVMMul, exponent, 1 << 23 | 1 << 10),
                             (DROPPED_BITS << 23) - (LEAST_NORMAL << 10));
    LLVMValueRef sum =
        bits_of(call, builtin_operate(call, LLVMFAdd, magnitude, builtin_reinterpret(call, rounder, LLVMTypeOf(x))));
    LLVMValueRef result =
        builtin_choose(call, builtin_compare_floats(call, LLVMRealUNO, x, x), integer_like(sum, QUIET_NAN), sum);
    LLVMValueRef sign =
        builtin_operate_with(call, LLVMAnd, builtin_operate_with(call, LLVMLShr, bits_of(call, x), 16), 0x8000);
    return builtin_operate(call, LLVMOr, builtin_operate_with(call, LLVMAnd, result, 0x7fff), sign);
}

LLVMValueRef narrow_float(const struct builtin_call *call, LLVMValueRef value, unsigned bits, enum rounding rounding)
{
    unsigned wide_bits = scalar_bits(LLVMTypeOf(value));
    assert(bits < wide_bits);
    if (wide_bits == 32 && rounding <= ROUND_TO_EVEN)
        return float_to_nearest_half(call, value);
    struct format wide = format_of(wide_bits);
    struct format narrow = format_of(bits);
    LLVMValueRef raw = bits_of(call, value);
    LLVMValueRef magnitude = builtin_operate_with(call, LLVMAnd, raw, UINT64_MAX >> (65 - wide_bits));
    LLVMValueRef away = rounding > ROUND_TO_EVEN ? rounds_away(call, top_bit(call, raw), rounding) : NULL;

    // Lowering the exponent rebiases a normal result, and leaves just the leading bit of a subnormal one, which is
    // shifted further. A carry out of the fraction goes to the exponent, as it should.
    unsigned rebias = wide.bias - narrow.bias;
    LLVMValueRef exponent = builtin_operate_with(
        call, LLVMAnd, builtin_operate_with(call, LLVMLShr, raw, wide.fraction_bits), 2 * wide.bias + 1);
    LLVMValueRef excess =
        APPLY(call, INTRINSIC_SMAX, builtin_operate_with(call, LLVMSub, exponent, 1), integer_like(raw, 0));
    excess = APPLY(call, INTRINSIC_SMIN, excess, integer_like(raw, rebias));
    LLVMValueRef lowered =
        builtin_operate(call, LLVMSub, magnitude, builtin_operate_with(call, LLVMShl, excess, wide.fraction_bits));
    LLVMValueRef shift =
        builtin_operate(call, LLVMSub, integer_like(raw, rebias + wide.fraction_bits - narrow.fraction_bits), excess);
    shift = APPLY(call, INTRINSIC_UMIN, shift, integer_like(raw, wide_bits - 1));
    LLVMValueRef result = shift_and_round(call, lowered, shift, away);

    LLVMValueRef limit = integer_like(raw, narrow.infinity);
    if (away) {
        LLVMValueRef is_infinite = builtin_compare_with(call, LLVMIntEQ, magnitude, wide.infinity);
        limit = builtin_choose(call, builtin_operate(call, LLVMOr, away, is_infinite), limit,
                               integer_like(raw, narrow.infinity - 1));
    }
    result = APPLY(call, INTRINSIC_UMIN, result, limit);
    LLVMValueRef quiet_nan = integer_like(raw, narrow.infinity | (uint64_t)1 << (narrow.fraction_bits - 1));
    result = builtin_choose(call, builtin_compare_with(call, LLVMIntUGT, magnitude, wide.infinity), quiet_nan, result);
    LLVMValueRef sign = builtin_operate_with(call, LLVMLShr, raw, wide_bits - bits);
    return builtin_operate(call, LLVMOr, result, builtin_operate_with(call, LLVMAnd, sign, (uint64_t)1 << (bits - 1)));
}

// Clears the bits that the float cannot hold, so that the conversion is exact, and adds one unit if the mode asks.
LLVMValueRef integer_to_float(const struct builtin_call *call, LLVMValueRef value, bool has_sign, unsigned bits,
                              enum rounding rounding)
{
    LLVMTypeRef type = floats_like(LLVMTypeOf(value), bits);
    unsigned width = scalar_bits(LLVMTypeOf(value));
    unsigned precision = format_of(bits).fraction_bits + 1;
    if (rounding <= ROUND_TO_EVEN || width <= precision)
        return LLVMBuildCast(call->builder, has_sign ? LLVMSIToFP : LLVMUIToFP, value, type, "");

    LLVMValueRef is_negative = builtin_compare_with(call, has_sign ? LLVMIntSLT : LLVMIntULT, value, 0);
    LLVMValueRef magnitude = has_sign ? APPLY(call, INTRINSIC_ABS, value) : value;
    LLVMValueRef zeros = APPLY(call, INTRINSIC_CTLZ, builtin_operate_with(call, LLVMOr, magnitude, 1));
    LLVMValueRef mask =
        builtin_operate(call, LLVMLShr, integer_like(value, UINT64_MAX >> (64 - width + precision)), zeros);
    LLVMValueRef dropped = builtin_operate(call, LLVMAnd, magnitude, mask);
    LLVMValueRef result = LLVMBuildUIToFP(call->builder, builtin_operate(call, LLVMXor, magnitude, dropped), type, "");
    if (rounding != ROUND_TO_ZERO) {
        LLVMValueRef is_inexact = is_nonzero(call, dropped);
        LLVMValueRef grows = builtin_operate(call, LLVMAnd, is_inexact, rounds_away(call, is_negative, rounding));
        LLVMValueRef unit = LLVMBuildUIToFP(call->builder, builtin_operate_with(call, LLVMAdd, mask, 1), type, "");
        result = builtin_operate(call, LLVMFAdd, result, builtin_choose(call, grows, unit, real_like(unit, 0)));
    }
    return builtin_choose(call, is_negative, LLVMBuildFNeg(call->builder, result, ""), result);
}
