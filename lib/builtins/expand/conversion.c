// convert_TYPE[_sat][_ROUNDING]. With neither suffix, a conversion is the same instruction as a cast.
#include "builtins/expand/build.h"
#include "builtins/expand/rounding.h"
#include "builtins/expand/tables.h"

#include <math.h>
#include <string.h>

struct integer_range {
    unsigned bits;
    bool has_sign;
    uint64_t least, greatest; // in two's complement
};

static struct integer_range range_of(unsigned bits, bool has_sign)
{
    uint64_t greatest = UINT64_MAX >> (64 - bits + has_sign);
    return (struct integer_range){bits, has_sign, has_sign ? ~greatest : 0, greatest};
}

static LLVMValueRef integer_to_integer(const struct builtin_call *call, struct integer_range to, bool saturates)
{
    struct integer_range from = range_of(call->types[0].bits, is_signed(call, 0));
    LLVMValueRef x = call->arguments[0];
    if (saturates && (int64_t)from.least < (int64_t)to.least)
        x = APPLY(call, INTRINSIC_SMAX, x, integer_like(x, to.least));
    if (saturates && from.greatest > to.greatest)
        x = APPLY(call, from.has_sign ? INTRINSIC_SMIN : INTRINSIC_UMIN, x, integer_like(x, to.greatest));
    return builtin_resize(call, x, to.bits, from.has_sign);
}

static LLVMValueRef truncate_to(const struct builtin_call *call, LLVMValueRef x, struct integer_range to)
{
    return LLVMBuildCast(call->builder, to.has_sign ? LLVMFPToSI : LLVMFPToUI, x, call->result, "");
}

static LLVMValueRef saturate_float(const struct builtin_call *call, LLVMValueRef x, struct integer_range to)
{
    // Half cannot hold the limits.
    if (call->types[0].bits == 16)
        x = builtin_resize_float(call, x, floats_like(call->result, 32));
    // This also turns NaN into the lower limit, which is already right for unsigned types.
    LLVMValueRef raised = APPLY(call, INTRINSIC_FMAX, x, real_like(x, (double)(int64_t)to.least));
    LLVMValueRef result = NULL;
    if (to.bits < scalar_bits(LLVMTypeOf(x))) {
        result = truncate_to(call, APPLY(call, INTRINSIC_FMIN, raised, real_like(x, (double)to.greatest)), to);
    } else {
        LLVMValueRef too_large = real_like(x, ldexp(1, (int)to.bits - to.has_sign));
        LLVMValueRef overflows = builtin_compare_floats(call, LLVMRealOGE, x, too_large);
        result = builtin_choose(call, overflows, constant_of(call->result, to.greatest), truncate_to(call, raised, to));
    }
    return to.has_sign ? builtin_choose(call, builtin_compare_floats(call, LLVMRealUNO, x, x),
                                        LLVMConstNull(call->result), result)
                       : result;
}

static LLVMValueRef float_to_integer(const struct builtin_call *call, struct integer_range to, bool saturates)
{
    static const enum intrinsic rounders[] = {
        [ROUND_TO_EVEN] = INTRINSIC_RINT, [ROUND_UP] = INTRINSIC_CEIL, [ROUND_DOWN] = INTRINSIC_FLOOR};
    enum intrinsic rounder = rounders[rounding_of(call)];
    LLVMValueRef x = rounder ? APPLY(call, rounder, call->arguments[0]) : call->arguments[0];
    return saturates ? saturate_float(call, x, to) : truncate_to(call, x, to);
}

static LLVMValueRef float_to_float(const struct builtin_call *call, LLVMValueRef x)
{
    enum rounding rounding = rounding_of(call);
    unsigned from = scalar_bits(LLVMTypeOf(x));
    unsigned to = scalar_bits(call->result);
    // Devices take double to half through float, which rounds twice.
    bool is_one_step = from == 2 * to;
    if (from <= to ||
        (is_one_step && (rounding == ROUND_DEFAULT || (to == 16 && rounds_halves_natively(call, rounding)))))
        return builtin_resize_float(call, x, call->result);
    return builtin_reinterpret(call, builtin_resize(call, narrow_float(call, x, to, rounding), to, false),
                               call->result);
}

static LLVMValueRef expand_conversion(struct builtin_call *call)
{
    bool is_from_float = call->types[0].kind == TYPE_FLOAT;
    unsigned bits = scalar_bits(call->result);
    if (is_integer_type(scalar_type(call->result))) {
        struct integer_range to = range_of(bits, call->variant == TYPE_SIGNED);
        return (is_from_float ? float_to_integer : integer_to_integer)(call, to, strstr(call->suffix, "_sat"));
    }
    LLVMValueRef x = call->arguments[0];
    // Going to half through float does not round twice: an integer that float cannot hold overflows half anyway.
    if (!is_from_float)
        x = integer_to_float(call, x, is_signed(call, 0), bits == 16 ? 32 : bits, rounding_of(call));
    return float_to_float(call, x);
}

const struct builtin conversion_builtins[] = {
    {"convert_char*", "j:T", expand_conversion, TYPE_SIGNED},
    {"convert_uchar*", "j:T", expand_conversion, TYPE_UNSIGNED},
    {"convert_short*", "j:T", expand_conversion, TYPE_SIGNED},
    {"convert_ushort*", "j:T", expand_conversion, TYPE_UNSIGNED},
    {"convert_int*", "j:T", expand_conversion, TYPE_SIGNED},
    {"convert_uint*", "j:T", expand_conversion, TYPE_UNSIGNED},
    {"convert_long*", "j:T", expand_conversion, TYPE_SIGNED},
    {"convert_ulong*", "j:T", expand_conversion, TYPE_UNSIGNED},
    {"convert_half*", "n:T", expand_conversion, TYPE_FLOAT},
    {"convert_float*", "n:T", expand_conversion, TYPE_FLOAT},
    {"convert_double*", "n:T", expand_conversion, TYPE_FLOAT},
    {0},
};
