// Integer code leans on one unit at a time: logic and shifts on FMA, sums and comparisons on ADD. These identities let
// most of it run on either.
//
//     + IADD a, b    <=>    * IADDC a, b, 0              * LSHIFT_AND a, b    <=>    + MUX.bit a, b, b
#include "bifrost/codegen/schedule/twins.h"

#include "bifrost/bir/build.h"

#define ZERO bir_literal(0)
#define ONES bir_literal(UINT32_MAX)

static bool become(struct bir_instr *instr, enum bi_opcode opcode, uint32_t modifiers,
                   const struct bir_operand *sources)
{
    bir_become(instr, opcode, modifiers, sources);
    return true;
}

// MUX.bit gives (a & c) | (b & ~c).
static bool logic_on_add(struct bir_instr *instr)
{
    struct bir_operand a = instr->sources[0], b = bir_unmodified(instr->sources[1]);
    bool inverts = instr->sources[1].neg;
    if (instr->opcode == BI_OP_LSHIFT_AND_I32)
        return become(instr, BI_OP_MUX_I32, BI_MUX_BIT, inverts ? BIR_SOURCES(ZERO, a, b) : BIR_SOURCES(a, b, b));
    if (inverts && bir_is_literal(a, 0))
        return become(instr, BI_OP_ISUB_S32, 0, BIR_SOURCES(ONES, b));
    return become(instr, BI_OP_MUX_I32, BI_MUX_BIT, inverts ? BIR_SOURCES(a, ONES, b) : BIR_SOURCES(b, a, b));
}

static bool shift_on_add(struct bir_instr *instr)
{
    struct bir_operand a = instr->sources[0], count = instr->sources[2];
    bool is_left = instr->opcode == BI_OP_LSHIFT_OR_I32;
    if (!bir_is_literal(instr->sources[1], 0))
        return false;
    if (is_left && bir_is_literal(count, 16))
        return become(instr, BI_OP_MKVEC_V2I16, 0, BIR_SOURCES(bir_swizzled(ZERO, BI_H0), bir_swizzled(a, BI_H0)));
    if (!bir_is_literal(count, 1))
        return false;
    if (is_left)
        return become(instr, BI_OP_IADD_S32, 0, BIR_SOURCES(a, a));
    return become(instr, instr->opcode == BI_OP_ARSHIFT_I32 ? BI_OP_HADD_S32 : BI_OP_HADD_U32, 0, BIR_SOURCES(a, ZERO));
}

// Flipping the top bit of each byte, as the unsigned dot products do, is adding it.
static bool flip_on_add(struct bir_instr *instr)
{
    struct bir_operand top_bits = bir_literal(0x80808080);
    return bir_equal(instr->sources[1], top_bits) && bir_is_literal(instr->sources[2], 0) &&
           become(instr, BI_OP_IADD_V4S8, 0, BIR_SOURCES(instr->sources[0], top_bits));
}

static bool comparison_on_fma(struct bir_instr *instr, enum bi_opcode select)
{
    struct bir_operand truth = (instr->modifiers & BI_MODE_MASK) == BI_M1 ? ONES : bir_literal(1);
    return become(instr, select, instr->modifiers & BI_COMPARE_MASK,
                  BIR_SOURCES(instr->sources[0], instr->sources[1], truth, ZERO));
}

static bool choice_on_add(struct bir_instr *instr)
{
    const struct bir_operand *s = instr->sources;
    bool is_equal = instr->modifiers == BI_EQ;
    return bir_is_literal(s[1], 0) &&
           become(instr, BI_OP_MUX_I32, 0, BIR_SOURCES(s[3 - is_equal], s[2 + is_equal], s[0]));
}

static bool halves_on_fma(struct bir_instr *instr)
{
    struct bir_operand a = instr->sources[0];
    return become(instr, BI_OP_MKVEC_V2I16, 0,
                  BIR_SOURCES(bir_swizzled(a, a.swizzle == BI_H00 ? BI_H0 : BI_H1),
                              bir_swizzled(a, a.swizzle == BI_H11 ? BI_H1 : BI_H0)));
}

// Multiplying by a power of two is exact in the same cases as adding to the exponent, and rounds alike otherwise.
static bool product_on_add(struct bir_instr *instr)
{
    struct bir_operand a = instr->sources[0], b = instr->sources[1];
    if (!bir_equal(instr->sources[2], BIR_NEGATIVE_ZERO) || b.kind != BIR_LITERAL || bir_is_modified(b))
        return false;
    uint32_t exponent = b.index >> 23;
    if (b.index == 0x40000000)
        return become(instr, BI_OP_FADD_F32, instr->modifiers, BIR_SOURCES(a, a));
    return b.index == exponent << 23 && exponent > 0 && exponent < 255 &&
           become(instr, BI_OP_LDEXP_F32, instr->modifiers, BIR_SOURCES(a, bir_literal(exponent - 127)));
}

bool bir_become_twin(struct bir_instr *instr)
{
    struct bir_operand a = instr->sources[0], b = instr->sources[1], c = instr->sources[2];
    bool is_plain = !instr->modifiers;
    switch (instr->opcode) {
    case BI_OP_IADD_S32: return is_plain && become(instr, BI_OP_IADDC_I32, 0, BIR_SOURCES(a, b, ZERO));
    case BI_OP_ISUB_S32: return is_plain && become(instr, BI_OP_ISUBB_I32, 0, BIR_SOURCES(a, b, ZERO));
    case BI_OP_ICMP_I32: return comparison_on_fma(instr, BI_OP_CSEL_I32);
    case BI_OP_ICMP_S32: return comparison_on_fma(instr, BI_OP_CSEL_S32);
    case BI_OP_ICMP_U32: return comparison_on_fma(instr, BI_OP_CSEL_U32);
    case BI_OP_MUX_I32: return is_plain && become(instr, BI_OP_CSEL_I32, BI_EQ, BIR_SOURCES(c, ZERO, a, b));
    case BI_OP_CSEL_I32: return choice_on_add(instr);
    case BI_OP_SWZ_V2I16: return halves_on_fma(instr);
    case BI_OP_LDEXP_F32: // by a * 1.0 + -0
        return become(instr, BI_OP_FMA_RSCALE_F32, 0, BIR_SOURCES(a, bir_literal(0x3f800000), BIR_NEGATIVE_ZERO, b));
    case BI_OP_FMA_F32: return product_on_add(instr);
    case BI_OP_LSHIFT_AND_I32: return is_plain && logic_on_add(instr);
    case BI_OP_LSHIFT_OR_I32: return is_plain && (bir_is_literal(c, 0) ? logic_on_add(instr) : shift_on_add(instr));
    case BI_OP_LSHIFT_XOR_I32: return is_plain && flip_on_add(instr);
    case BI_OP_RSHIFT_OR_I32:
    case BI_OP_ARSHIFT_I32: return is_plain && shift_on_add(instr);
    default: return false;
    }
}
