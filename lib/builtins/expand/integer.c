// The integer functions and cl_khr_extended_bit_ops. Nothing here is computed in a type wider than its result.
#include "builtins/expand/build.h"
#include "builtins/expand/tables.h"

// The unsigned twin of a signed intrinsic, if the first argument is unsigned.
static enum intrinsic for_sign(const struct builtin_call *call, enum intrinsic intrinsic)
{
    static const enum intrinsic twins[INTRINSIC_COUNT] = {
        [INTRINSIC_SMIN] = INTRINSIC_UMIN,           [INTRINSIC_SMAX] = INTRINSIC_UMAX,
        [INTRINSIC_SADD_SAT] = INTRINSIC_UADD_SAT,   [INTRINSIC_SSUB_SAT] = INTRINSIC_USUB_SAT,
        [INTRINSIC_SHADD] = INTRINSIC_UHADD,         [INTRINSIC_SRHADD] = INTRINSIC_URHADD,
        [INTRINSIC_SMUL_HIGH] = INTRINSIC_UMUL_HIGH,
    };
    return is_signed(call, 0) ? intrinsic : twins[intrinsic];
}

static LLVMValueRef on_first_two(const struct builtin_call *call, enum intrinsic intrinsic)
{
    return APPLY(call, for_sign(call, intrinsic), call->arguments[0], call->arguments[1]);
}

static LLVMValueRef expand_binary(struct builtin_call *call)
{
    splat_arguments(call);
    return on_first_two(call, call->variant);
}

static LLVMValueRef expand_abs(struct builtin_call *call)
{
    return is_signed(call, 0) ? APPLY(call, INTRINSIC_ABS, call->arguments[0]) : call->arguments[0];
}

static LLVMValueRef expand_abs_diff(struct builtin_call *call)
{
    LLVMValueRef larger = on_first_two(call, INTRINSIC_SMAX);
    return builtin_operate(call, LLVMSub, larger, on_first_two(call, INTRINSIC_SMIN));
}

static LLVMValueRef expand_clamp(struct builtin_call *call)
{
    splat_arguments(call);
    return APPLY(call, for_sign(call, INTRINSIC_SMIN), on_first_two(call, INTRINSIC_SMAX), call->arguments[2]);
}

// mul24 and mad24 may do as they like with wider operands, and neither target has a faster narrow multiply.
static LLVMValueRef expand_mul(struct builtin_call *call)
{
    return builtin_operate(call, LLVMMul, call->arguments[0], call->arguments[1]);
}

static LLVMValueRef expand_mad(struct builtin_call *call)
{
    return builtin_operate(call, LLVMAdd, expand_mul(call), call->arguments[2]);
}

static LLVMValueRef expand_mad_hi(struct builtin_call *call)
{
    return builtin_operate(call, LLVMAdd, on_first_two(call, INTRINSIC_SMUL_HIGH), call->arguments[2]);
}

// The exact result has two halves, and fits if the high one only extends the low one.
static LLVMValueRef expand_mad_sat(struct builtin_call *call)
{
    unsigned bits = scalar_bits(call->result);
    LLVMValueRef addend = call->arguments[2];
    LLVMValueRef low = expand_mad(call);
    LLVMValueRef carry = builtin_resize(call, builtin_compare(call, LLVMIntULT, low, addend), bits, false);
    LLVMValueRef high = builtin_operate(call, LLVMAdd, on_first_two(call, INTRINSIC_SMUL_HIGH), carry);
    if (!is_signed(call, 0))
        return builtin_choose(call, is_nonzero(call, high), LLVMConstAllOnes(call->result), low);
    high = builtin_operate(call, LLVMAdd, high, builtin_operate_with(call, LLVMAShr, addend, bits - 1));
    LLVMValueRef fits = builtin_compare(call, LLVMIntEQ, high, builtin_operate_with(call, LLVMAShr, low, bits - 1));
    LLVMValueRef sign = builtin_operate_with(call, LLVMAShr, high, bits - 1);
    return builtin_choose(call, fits, low, builtin_operate_with(call, LLVMXor, sign, UINT64_MAX >> (65 - bits)));
}

static LLVMValueRef expand_rotate(struct builtin_call *call)
{
    return APPLY(call, INTRINSIC_FSHL, call->arguments[0], call->arguments[0], call->arguments[1]);
}

static LLVMValueRef expand_upsample(struct builtin_call *call)
{
    unsigned bits = call->types[0].bits;
    LLVMValueRef high =
        builtin_operate_with(call, LLVMShl, builtin_resize(call, call->arguments[0], 2 * bits, false), bits);
    return builtin_operate(call, LLVMOr, high, builtin_resize(call, call->arguments[1], 2 * bits, false));
}

// A field of no bits may start at the width, which is too far to shift, so the callers choose another value for it.
struct field {
    LLVMValueRef offset, bits_outside, is_empty;
};

static struct field field_at(struct builtin_call *call, unsigned argument)
{
    unsigned bits = scalar_bits(call->result);
    splat_arguments(call);
    LLVMValueRef count = builtin_resize(call, call->arguments[argument + 1], bits, false);
    struct field field = {.offset = builtin_resize(call, call->arguments[argument], bits, false)};
    field.bits_outside = builtin_operate(call, LLVMSub, integer_like(count, bits), count);
    field.is_empty = builtin_compare_with(call, LLVMIntEQ, count, 0);
    return field;
}

static LLVMValueRef expand_extract(struct builtin_call *call)
{
    struct field field = field_at(call, 1);
    LLVMValueRef bits_above = builtin_operate(call, LLVMSub, field.bits_outside, field.offset);
    LLVMValueRef at_top = builtin_operate(call, LLVMShl, call->arguments[0], bits_above);
    return builtin_choose(call, field.is_empty, LLVMConstNull(call->result),
                          builtin_operate(call, call->variant, at_top, field.bits_outside));
}

static LLVMValueRef expand_insert(struct builtin_call *call)
{
    struct field field = field_at(call, 2);
    LLVMValueRef base = call->arguments[0];
    LLVMValueRef ones = builtin_operate(call, LLVMLShr, LLVMConstAllOnes(call->result), field.bits_outside);
    LLVMValueRef mask = builtin_operate(call, LLVMShl, ones, field.offset);
    LLVMValueRef changes =
        builtin_operate(call, LLVMXor, base, builtin_operate(call, LLVMShl, call->arguments[1], field.offset));
    return builtin_choose(call, field.is_empty, base,
                          builtin_operate(call, LLVMXor, base, builtin_operate(call, LLVMAnd, changes, mask)));
}

const struct builtin integer_builtins[] = {
    {"min", "I:It", expand_binary, INTRINSIC_SMIN},
    {"max", "I:It", expand_binary, INTRINSIC_SMAX},
    {"clamp", "I:Itt", expand_clamp, 0},
    {"rotate", "I:II", expand_rotate, 0},
    {"abs", "I:I", expand_abs, 0},
    {"abs_diff", "I:II", expand_abs_diff, 0},
    {"add_sat", "I:II", expand_binary, INTRINSIC_SADD_SAT},
    {"sub_sat", "I:II", expand_binary, INTRINSIC_SSUB_SAT},
    {"hadd", "I:II", expand_binary, INTRINSIC_SHADD},
    {"rhadd", "I:II", expand_binary, INTRINSIC_SRHADD},
    {"mul_hi", "I:II", expand_binary, INTRINSIC_SMUL_HIGH},
    {"mad_hi", "I:III", expand_mad_hi, 0},
    {"mad_sat", "I:III", expand_mad_sat, 0},
    {"mul24", "I:II", expand_mul, 0},
    {"mad24", "I:III", expand_mad, 0},
    {"clz", "I:I", expand_to_intrinsic, INTRINSIC_CTLZ},
    {"ctz", "I:I", expand_to_intrinsic, INTRINSIC_CTTZ},
    {"popcount", "I:I", expand_to_intrinsic, INTRINSIC_CTPOP},
    {"upsample", "j:II", expand_upsample, 0},
    {"bit_reverse", "I:I", expand_to_intrinsic, INTRINSIC_BITREVERSE},
    {"bitfield_extract_signed", "I:Iww", expand_extract, LLVMAShr},
    {"bitfield_extract_unsigned", "I:Iww", expand_extract, LLVMLShr},
    {"bitfield_insert", "I:IIww", expand_insert, 0},
    {0},
};
