// Selects integer and boolean operations. A narrow scalar uses the 32-bit operation where its low bits come out right,
// since more of those can run on either unit, and otherwise lane 0 of the packed one.
#include "bifrost/codegen/select/select.h"
#include "bridge/analysis.h"

// One operation on 8-, 16- and 32-bit lanes.
#define WIDTHS(name, sign)                                                                                             \
    ((const enum bi_opcode[]){BI_OP_##name##_V4##sign##8, BI_OP_##name##_V2##sign##16, BI_OP_##name##_##sign##32})
#define SIGNED_OR_NOT(name, is_signed) ((is_signed) ? WIDTHS(name, S) : WIDTHS(name, U))

struct operation {
    struct selector *s;
    struct bir_builder *builder;
    LLVMValueRef instruction;
    struct bir_operand a, b;
    unsigned bits; // of the first operand's lanes
    bool is_vector;
};

static enum bi_opcode by_width(const enum bi_opcode *opcodes, unsigned bits)
{
    return opcodes[bits / 16];
}

static struct bir_operand lanewise(const struct operation *op, const enum bi_opcode *opcodes, uint32_t modifiers)
{
    return bir_op(op->builder, by_width(opcodes, op->bits), modifiers, op->a, op->b);
}

static struct bir_operand wrapping(const struct operation *op, const enum bi_opcode *opcodes)
{
    return bir_op(op->builder, by_width(opcodes, op->is_vector ? op->bits : 32), 0, op->a, op->b);
}

static struct bir_operand shift(const struct operation *op, const enum bi_opcode *opcodes, unsigned bits)
{
    // Without a swizzle each lane has its own count.
    enum bi_swizzle count = op->is_vector || bits == 32 ? BI_WHOLE : bits == 16 ? BI_B00 : BI_B0000;
    return bir_op(op->builder, by_width(opcodes, bits), 0, op->a, bir_literal(0), bir_swizzled(op->b, count));
}

struct bir_operand isel_extend(struct selector *s, struct bir_operand word, unsigned bits, bool is_signed)
{
    if (bits == 32)
        return word;
    if (word.kind == BIR_LITERAL) {
        uint32_t sign = is_signed ? 1u << (bits - 1) : 0;
        return bir_literal(((word.index & ((1u << bits) - 1)) ^ sign) - sign);
    }
    if (bits == 8)
        return bir_op(s->builder, is_signed ? BI_OP_S8_TO_S32 : BI_OP_U8_TO_U32, 0, bir_swizzled(word, BI_B0));
    return bir_op(s->builder, is_signed ? BI_OP_S16_TO_S32 : BI_OP_U16_TO_U32, 0, bir_swizzled(word, BI_H0));
}

static struct bir_operand widen(const struct operation *op, bool is_signed)
{
    if (scalar_bits(LLVMTypeOf(LLVMGetOperand(op->instruction, 0))) != 1)
        return isel_extend(op->s, op->a, op->bits, is_signed);
    uint32_t ones = op->bits == 8 ? 0x01010101 : op->bits == 16 ? 0x00010001 : 1;
    return is_signed ? op->a : bir_and(op->builder, op->a, bir_literal(ones));
}

static struct bir_operand compare(struct operation op)
{
    static const uint32_t conditions[] = {BI_EQ, BI_NE, BI_GT, BI_GE, BI_LT, BI_LE, BI_GT, BI_GE, BI_LT, BI_LE};
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(op.instruction);
    bool is_signed = predicate >= LLVMIntSGT;
    if (!op.is_vector && op.bits == 16 && is_signed) {
        op.a.swizzle = op.b.swizzle = BI_H00;
    } else if (!op.is_vector) {
        op.a = isel_extend(op.s, op.a, op.bits, is_signed);
        op.b = isel_extend(op.s, op.b, op.bits, is_signed);
        op.bits = 32;
    }
    return lanewise(&op, predicate <= LLVMIntNE ? WIDTHS(ICMP, I) : SIGNED_OR_NOT(ICMP, is_signed),
                    conditions[predicate - LLVMIntEQ] | BI_M1);
}

static struct bir_operand choose(const struct operation *op)
{
    struct bir_operand if_false = isel_operand(op->s, op->instruction, 2);
    if (op->is_vector)
        return bir_op(op->builder, BI_OP_MUX_I32, BI_MUX_BIT, op->b, if_false, op->a);
    return bir_op(op->builder, BI_OP_MUX_I32, 0, if_false, op->b, op->a);
}

// Bytes have no CSEL. The minimum and maximum of one pair, as in a sorting network, share their first step.
static struct bir_operand extreme_bytes(const struct operation *op, bool is_signed, bool is_minimum)
{
    bool swaps = op->b.kind == op->a.kind && op->b.index < op->a.index;
    struct bir_operand a = swaps ? op->b : op->a, b = swaps ? op->a : op->b;
    if (is_signed) {
        struct bir_operand a_is_less = bir_op(op->builder, BI_OP_ICMP_V4S8, BI_LT | BI_M1, a, b);
        return bir_op(op->builder, BI_OP_MUX_I32, BI_MUX_BIT, is_minimum ? a : b, is_minimum ? b : a, a_is_less);
    }
    // No lane carries into the next, so the second step can be a whole word's.
    struct bir_operand excess = bir_op(op->builder, BI_OP_ISUB_V4U8, BI_SATURATE, a, b);
    return is_minimum ? bir_subtract(op->builder, a, excess) : bir_add(op->builder, b, excess);
}

static bool is_constant(LLVMValueRef call, uint32_t value)
{
    return LLVMIsAConstantInt(LLVMGetOperand(call, 1)) && constant_operand(call, 1) == value;
}

// Whether this minimum or maximum completes a clamp of a signed word to an unsigned byte or half, and if so of how many
// bits.
static unsigned saturated_bits(LLVMValueRef outer)
{
    LLVMValueRef inner = LLVMGetOperand(outer, 0);
    bool ends_with_maximum = called_intrinsic(outer) == INTRINSIC_SMAX;
    LLVMValueRef maximum = ends_with_maximum ? outer : inner, minimum = ends_with_maximum ? inner : outer;
    enum intrinsic kind = called_intrinsic(minimum);
    if (called_intrinsic(maximum) != INTRINSIC_SMAX || !is_constant(maximum, 0) || !has_one_use(inner) ||
        (kind != INTRINSIC_SMIN && (kind != INTRINSIC_UMIN || ends_with_maximum)))
        return 0;
    return is_constant(minimum, UINT8_MAX) ? 8 : is_constant(minimum, UINT16_MAX) ? 16 : 0;
}

// A saturating sum leaves the minimum in its low bits, and runs on the unit that the maximum leaves idle.
static struct bir_operand saturate(const struct operation *op, unsigned bits)
{
    struct bir_operand x = isel_operand(op->s, LLVMGetOperand(op->instruction, 0), 0);
    x = bir_op(op->builder, BI_OP_CSEL_S32, BI_GT, x, bir_literal(0), x, bir_literal(0));
    x = bir_op(op->builder, BI_OP_IADD_U32, BI_SATURATE, x, bir_literal(UINT32_MAX << bits));
    for_each_use (use, op->instruction)
        if (!LLVMIsATruncInst(LLVMGetUser(use)) || value_bits(LLVMGetUser(use)) > bits)
            return isel_extend(op->s, x, bits, false);
    return x;
}

static struct bir_operand extreme(const struct operation *op, bool is_signed, uint32_t condition)
{
    unsigned narrow_bits = op->bits == 32 ? saturated_bits(op->instruction) : 0;
    if (narrow_bits)
        return saturate(op, narrow_bits);
    if (op->bits == 8)
        return extreme_bytes(op, is_signed, condition == BI_LT);
    enum bi_opcode halves = is_signed ? BI_OP_CSEL_V2S16 : BI_OP_CSEL_V2U16,
                   word = is_signed ? BI_OP_CSEL_S32 : BI_OP_CSEL_U32;
    return bir_op(op->builder, op->bits == 16 ? halves : word, condition, op->a, op->b, op->a, op->b);
}

// The high word of a:b shifted left, or its low word shifted right. Counts are taken modulo 32.
static struct bir_operand funnel_shift(const struct operation *op, bool is_left)
{
    struct bir_builder *builder = op->builder;
    struct bir_operand count = isel_operand(op->s, op->instruction, 2), high = op->a, low = op->b, other;
    if (count.kind == BIR_LITERAL) {
        uint32_t left = (is_left ? count.index : 0 - count.index) % 32;
        if (left == 16)
            return bir_op(builder, BI_OP_MKVEC_V2I16, 0, bir_swizzled(low, BI_H1), bir_swizzled(high, BI_H0));
        if (!left)
            return is_left ? high : low;
        return bir_op(builder, BI_OP_LSHIFT_OR_I32, 0, high, bir_shift_right(builder, low, bir_literal(32 - left)),
                      bir_literal(left));
    }
    if (bir_equal(high, low)) {
        other = bir_subtract(builder, bir_literal(0), count);
    } else if (is_left) {
        // The mask leaves nothing when the count is zero, and serves every word that is shifted by this count.
        struct bir_operand mask = bir_shift_left(builder, bir_literal(UINT32_MAX), count);
        low = bir_op(builder, BI_OP_RSHIFT_AND_I32, 0, low, bir_not(builder, mask),
                     bir_subtract(builder, bir_literal(0), count));
        return bir_op(builder, BI_OP_LSHIFT_OR_I32, 0, high, low, count);
    } else {
        // Shifting by one and then by 31 less the count leaves nothing when the count is zero.
        other = bir_not(builder, count);
        high = bir_shift_left(builder, high, bir_literal(1));
    }
    return bir_op(builder, BI_OP_LSHIFT_OR_I32, 0, high, bir_shift_right(builder, low, is_left ? other : count),
                  is_left ? count : other);
}

static struct bir_operand high_half(struct selector *s, struct bir_operand word, bool is_signed)
{
    if (word.kind == BIR_LITERAL)
        return isel_extend(s, bir_literal(word.index >> 16), 16, is_signed);
    return bir_op(s->builder, is_signed ? BI_OP_S16_TO_S32 : BI_OP_U16_TO_U32, 0, bir_swizzled(word, BI_H1));
}

static bool fits_half(const struct operation *op, unsigned operand)
{
    return bridge_known_bits(op->s->program->module, LLVMGetOperand(op->instruction, operand)).zeros >> 16 == 0xffff;
}

// From products of halves. The two middle terms may overflow a sum, but never an average.
static struct bir_operand multiply_high(const struct operation *op, bool is_signed)
{
    struct selector *s = op->s;
    struct bir_builder *builder = op->builder;
    bool swaps = fits_half(op, 0), is_short = swaps || fits_half(op, 1);
    struct bir_operand a = swaps ? op->b : op->a, b = swaps ? op->a : op->b;
    struct bir_operand a_low = isel_extend(s, a, 16, false), a_high = high_half(s, a, is_signed);
    struct bir_operand b_low = is_short ? b : isel_extend(s, b, 16, false);
    struct bir_operand carried = high_half(s, bir_op(builder, BI_OP_IMUL_I32, 0, a_low, b_low), false);
    struct bir_operand middle = bir_add(builder, bir_op(builder, BI_OP_IMUL_I32, 0, a_high, b_low), carried);
    if (is_short)
        return high_half(s, middle, is_signed);
    struct bir_operand b_high = high_half(s, b, is_signed);
    struct bir_operand other_middle = bir_op(builder, BI_OP_IMUL_I32, 0, a_low, b_high);
    struct bir_operand top = bir_op(builder, BI_OP_IMUL_I32, 0, a_high, b_high);
    if (!is_signed && b.kind == BIR_LITERAL && b_low.index + b_high.index <= 0x10000)
        return bir_add(builder, top, high_half(s, bir_add(builder, middle, other_middle), false));
    struct bir_operand average = bir_op(builder, is_signed ? BI_OP_HADD_S32 : BI_OP_HADD_U32, 0, middle, other_middle);
    carried = bir_op(builder, is_signed ? BI_OP_ARSHIFT_I32 : BI_OP_RSHIFT_OR_I32, 0, average, bir_literal(0),
                     bir_literal(15));
    return bir_add(builder, top, carried);
}

// IDP has run only on signed bytes. Otherwise they are multiplied two at a time, since each product fits a half.
static struct bir_operand dot_product(const struct operation *op)
{
    struct bir_builder *builder = op->builder;
    bool a_signed = constant_operand(op->instruction, 2), b_signed = constant_operand(op->instruction, 3);
    if (a_signed && b_signed && bi_gpu_has(builder->function->gpu, BI_OP_IDP_V4I8))
        return bir_op(builder, BI_OP_IDP_V4I8, BI_SIGNED_0 | BI_SIGNED_1, op->a, op->b);
    struct bir_operand sums[2];
    for (unsigned i = 0; i < 2; i++) {
        enum bi_swizzle bytes = i ? BI_B13 : BI_B02;
        struct bir_operand a =
            bir_op(builder, a_signed ? BI_OP_V2S8_TO_V2S16 : BI_OP_V2U8_TO_V2U16, 0, bir_swizzled(op->a, bytes));
        struct bir_operand b =
            bir_op(builder, b_signed ? BI_OP_V2S8_TO_V2S16 : BI_OP_V2U8_TO_V2U16, 0, bir_swizzled(op->b, bytes));
        struct bir_operand products = bir_op(builder, BI_OP_IMUL_V2I16, 0, a, b);
        struct bir_operand low = isel_extend(op->s, products, 16, a_signed || b_signed);
        sums[i] = bir_add(builder, low, high_half(op->s, products, a_signed || b_signed));
    }
    return bir_add(builder, sums[0], sums[1]);
}

static struct bir_operand select_call(const struct operation *op, enum intrinsic intrinsic)
{
    struct bir_builder *builder = op->builder;
    switch (intrinsic) {
    case INTRINSIC_SMIN: return extreme(op, true, BI_LT);
    case INTRINSIC_SMAX: return extreme(op, true, BI_GT);
    case INTRINSIC_UMIN: return extreme(op, false, BI_LT);
    case INTRINSIC_UMAX: return extreme(op, false, BI_GT);
    case INTRINSIC_ABS: return lanewise(op, WIDTHS(IABS, S), 0);
    case INTRINSIC_CTLZ: return lanewise(op, WIDTHS(CLZ, U), 0);
    case INTRINSIC_CTTZ: return bir_op(builder, BI_OP_CLZ_U32, 0, bir_op(builder, BI_OP_BITREV_I32, 0, op->a));
    case INTRINSIC_CTPOP: return bir_op(builder, BI_OP_POPCOUNT_I32, 0, op->a);
    case INTRINSIC_BITREVERSE: return bir_op(builder, BI_OP_BITREV_I32, 0, op->a);
    case INTRINSIC_BSWAP:
        return bir_op(builder, BI_OP_SWZ_V4I8, 0, bir_swizzled(op->a, op->bits == 16 ? BI_B1032 : BI_B3210));
    case INTRINSIC_FSHL: return funnel_shift(op, true);
    case INTRINSIC_FSHR: return funnel_shift(op, false);
    case INTRINSIC_SADD_SAT: return lanewise(op, WIDTHS(IADD, S), BI_SATURATE);
    case INTRINSIC_UADD_SAT: return lanewise(op, WIDTHS(IADD, U), BI_SATURATE);
    case INTRINSIC_SSUB_SAT: return lanewise(op, WIDTHS(ISUB, S), BI_SATURATE);
    case INTRINSIC_USUB_SAT: return lanewise(op, WIDTHS(ISUB, U), BI_SATURATE);
    case INTRINSIC_SHADD: return lanewise(op, WIDTHS(HADD, S), 0);
    case INTRINSIC_UHADD: return lanewise(op, WIDTHS(HADD, U), 0);
    case INTRINSIC_SRHADD: return lanewise(op, WIDTHS(HADD, S), BI_RTP);
    case INTRINSIC_URHADD: return lanewise(op, WIDTHS(HADD, U), BI_RTP);
    case INTRINSIC_SMUL_HIGH: return multiply_high(op, true);
    case INTRINSIC_UMUL_HIGH: return multiply_high(op, false);
    default: return dot_product(op);
    }
}

static struct bir_operand select_operator(const struct operation *op, LLVMOpcode opcode)
{
    switch (opcode) {
    case LLVMAdd: return wrapping(op, WIDTHS(IADD, S));
    case LLVMSub: return wrapping(op, WIDTHS(ISUB, S));
    case LLVMMul: return wrapping(op, WIDTHS(IMUL, I));
    case LLVMAnd: return bir_and(op->builder, op->a, op->b);
    case LLVMOr: return bir_or(op->builder, op->a, op->b);
    case LLVMXor: return bir_xor(op->builder, op->a, op->b);
    case LLVMShl: return shift(op, WIDTHS(LSHIFT_OR, I), op->is_vector ? op->bits : 32);
    case LLVMLShr: return shift(op, WIDTHS(RSHIFT_OR, I), op->bits);
    case LLVMAShr: return shift(op, WIDTHS(ARSHIFT, I), op->bits);
    case LLVMZExt: return widen(op, false);
    case LLVMSExt: return widen(op, true);
    case LLVMICmp: return compare(*op);
    default: return choose(op);
    }
}

static bool is_integer_operator(LLVMOpcode opcode)
{
    return opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || (opcode >= LLVMShl && opcode <= LLVMXor) ||
           opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMICmp || opcode == LLVMSelect;
}

bool select_integer(struct selector *s, LLVMValueRef instruction, enum intrinsic intrinsic)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    bool is_call = intrinsic >= INTRINSIC_SMIN && intrinsic <= INTRINSIC_DOT4X8;
    if (!is_call && !is_integer_operator(opcode))
        return false;
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    struct operation op = {s,
                           s->builder,
                           instruction,
                           isel_word(s, first, 0),
                           {0},
                           isel_lane_bits(first),
                           is_vector_type(LLVMTypeOf(first))};
    if (operand_count(instruction) > 1)
        op.b = isel_operand(s, instruction, 1);
    return isel_define(s, instruction, is_call ? select_call(&op, intrinsic) : select_operator(&op, opcode));
}
