// Integer, bitwise and cross-lane operations.
#include "bifrost/sim/semantics.h"

#define MODE(e) ((e).modifiers & BI_MODE_MASK)

ELEMENT_FUNCTION move(struct element e)
{
    return e.a;
}

ELEMENT_FUNCTION pack_halves(struct element e)
{
    return (e.a & 0xffff) | e.b << 16;
}

ELEMENT_FUNCTION pack_bytes(struct element e)
{
    return (e.a & 0xff) | (e.b & 0xff) << 8 | (e.c & 0xff) << 16 | e.d << 24;
}

ELEMENT_FUNCTION add(struct element e)
{
    return MODE(e) == BI_SATURATE ? saturate(e, number(e, e.a) + number(e, e.b)) : e.a + e.b;
}

ELEMENT_FUNCTION subtract(struct element e)
{
    return MODE(e) == BI_SATURATE ? saturate(e, number(e, e.a) - number(e, e.b)) : e.a - e.b;
}

// Only a carry of 0 or 1 has a known effect, so any other gives a result that no code could want.
ELEMENT_FUNCTION carry(struct element e)
{
    return e.c > 1 ? SIM_GARBAGE : e.c;
}

ELEMENT_FUNCTION add_with_carry(struct element e)
{
    return e.a + e.b + carry(e);
}

ELEMENT_FUNCTION subtract_with_borrow(struct element e)
{
    return e.a - e.b - carry(e);
}

ELEMENT_FUNCTION halving_add(struct element e)
{
    return (uint32_t)((number(e, e.a) + number(e, e.b) + ((e.modifiers & BI_ROUND_MASK) == BI_RTP)) >> 1);
}

ELEMENT_FUNCTION absolute(struct element e)
{
    return sign_extend(e.a, e.bits) < 0 ? -e.a : e.a;
}

ELEMENT_FUNCTION negate(struct element e)
{
    return -e.a;
}

ELEMENT_FUNCTION multiply(struct element e)
{
    return e.a * e.b;
}

ELEMENT_FUNCTION dot_product(struct element e)
{
    int32_t sum = 0;
    for (unsigned at = 0; at < 32; at += 8) {
        int32_t a = MODE(e) == BI_SIGNED_0 ? sign_extend(e.a >> at, 8) : (uint8_t)(e.a >> at);
        int32_t b = (e.modifiers & BI_VARIANT_MASK) == BI_SIGNED_1 ? sign_extend(e.b >> at, 8) : (uint8_t)(e.b >> at);
        sum += a * b;
    }
    return (uint32_t)sum;
}

#define SHIFT_THEN(name, shift, combine)                                                                               \
    ELEMENT_FUNCTION name(struct element e)                                                                            \
    {                                                                                                                  \
        return ((e.a shift e.c % e.bits) combine e.b) ^ (MODE(e) == BI_NOT_RESULT ? UINT32_MAX : 0);                   \
    }
SHIFT_THEN(left_and, <<, &)
SHIFT_THEN(left_or, <<, |)
SHIFT_THEN(left_xor, <<, ^)
SHIFT_THEN(right_and, >>, &)
SHIFT_THEN(right_or, >>, |)
SHIFT_THEN(right_xor, >>, ^)

ELEMENT_FUNCTION shift_arithmetic(struct element e)
{
    return (uint32_t)(sign_extend(e.a, e.bits) >> e.c % e.bits);
}

ELEMENT_FUNCTION leading_zeros(struct element e)
{
    if (!e.a)
        return MODE(e) == BI_CLZ_MASK ? UINT32_MAX : e.bits;
    return (uint32_t)__builtin_clz(e.a) - (32 - e.bits);
}

ELEMENT_FUNCTION count_ones(struct element e)
{
    return (uint32_t)__builtin_popcount(e.a);
}

ELEMENT_FUNCTION reverse_bits(struct element e)
{
    uint32_t bits = __builtin_bswap32(e.a);
    bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    return (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
}

ELEMENT_FUNCTION holds(struct element e)
{
    uint32_t bias = (uint32_t)e.is_signed << (e.bits - 1), a = e.a ^ bias, b = e.b ^ bias;
    return comparison_mask(e.modifiers, a < b, a == b, b < a);
}

ELEMENT_FUNCTION compare(struct element e)
{
    return holds(e) & (MODE(e) == BI_M1 ? UINT32_MAX : 1);
}

ELEMENT_FUNCTION choose(struct element e)
{
    return e.d ^ ((e.c ^ e.d) & holds(e));
}

ELEMENT_FUNCTION multiplex(struct element e)
{
    uint32_t sign = 1u << (e.bits - 1), tested = MODE(e) == BI_MUX_FP_ZERO ? ~sign : UINT32_MAX;
    uint32_t from_a = MODE(e) == BI_MUX_BIT   ? e.c
                      : MODE(e) == BI_MUX_NEG ? -(uint32_t)(e.c >= sign)
                                              : -(uint32_t)!(e.c & tested);
    return (e.a & from_a) | (e.b & ~from_a);
}

ELEMENT_FUNCTION permute(struct element e)
{
    uint32_t result = 0;
    for (unsigned at = 0; at < 32; at += 8) {
        uint32_t selector = e.modifiers >> at & 7;
        result |= (e.a >> selector % 4 * 8 & (selector < 4 ? 0xff : 0)) << at;
    }
    return result;
}

ELEMENT_FUNCTION extend_byte(struct element e)
{
    return (uint32_t)sign_extend(e.a, 8);
}

ELEMENT_FUNCTION extend_half(struct element e)
{
    return (uint32_t)sign_extend(e.a, 16);
}

ELEMENT_FUNCTION clear_bits(struct element e)
{
    return e.a & ~e.modifiers;
}

ELEMENT_FUNCTION flip_bits(struct element e)
{
    return e.a ^ e.modifiers;
}

ELEMENTWISE(sim_move, move, 32, false)
ELEMENTWISE(sim_permute, permute, 32, false)
ELEMENTWISE(sim_extend_8, extend_byte, 32, false)
ELEMENTWISE(sim_extend_16, extend_half, 32, false)
ELEMENTWISE(sim_extend_bytes, extend_byte, 16, false)
ELEMENTWISE(sim_clear_bits, clear_bits, 32, false)
ELEMENTWISE(sim_flip_bits, flip_bits, 32, false)
ELEMENTWISE(sim_negate_16, negate, 16, false)
ELEMENTWISE(sim_negate_32, negate, 32, false)

static unsigned subgroup_size(uint32_t modifiers)
{
    uint32_t variant = modifiers & BI_VARIANT_MASK;
    return variant == BI_SUBGROUP2 ? 2 : variant == BI_SUBGROUP8 ? 8 : 4;
}

static void read_other_lane(const struct sim_step *step, struct sim_machine *machine)
{
    unsigned last = subgroup_size(step->parameter) - 1;
    for (unsigned lane = 0; lane < SIM_LANES; lane++) {
        unsigned other = step->sources[1]->lanes[lane] ^ ((step->parameter & BI_MODE_MASK) == BI_LANE_XOR ? lane : 0);
        other = (lane & ~last) | (other & last);
        step->result->lanes[lane] = step->sources[0]->lanes[other] & machine->active_mask.lanes[other];
    }
}

static void ballot(const struct sim_step *step, struct sim_machine *machine)
{
    unsigned size = subgroup_size(step->parameter), votes = 0;
    for_each_lane (lane, machine->active)
        votes |= (unsigned)(step->sources[0]->lanes[lane] != 0) << lane;
    for (unsigned lane = 0; lane < SIM_LANES; lane++)
        step->result->lanes[lane] = votes >> (lane & -size) & all_ones(size);
}

// clang-format off
enum { U = false, S = true };
#define WIDTHS(X, name, letter, function, sign) \
    X(name##_##letter##32, function, 32, sign) X(name##_V2##letter##16, function, 16, sign) \
    X(name##_V4##letter##8, function, 8, sign)
#define SIGNS(X, name, function) WIDTHS(X, name, S, function, S) WIDTHS(X, name, U, function, U)
#define BRANCHES(X, name) \
    X(name##_I32, holds, 32, U) X(name##_S32, holds, 32, S) X(name##_U32, holds, 32, U) \
    X(name##_I16, holds, 16, U) X(name##_S16, holds, 16, S) X(name##_U16, holds, 16, U)

// X(opcode, function, bits in an element, sign). An extension is all done by its source's swizzle and the sign.
#define INTEGER_OPERATIONS(X) \
    X(MOV_I32, move, 32, U) X(DTSEL_IMM, move, 32, U) X(SWZ_V2I16, move, 32, U) X(SWZ_V4I8, move, 32, U) \
    X(MKVEC_V2I16, pack_halves, 32, U) X(MKVEC_V4I8, pack_bytes, 32, U) \
    X(S8_TO_S32, move, 32, S) X(S16_TO_S32, move, 32, S) X(V2S8_TO_V2S16, move, 16, S) \
    X(U8_TO_U32, move, 32, U) X(U16_TO_U32, move, 32, U) X(V2U8_TO_V2U16, move, 16, U) \
    SIGNS(X, IADD, add) SIGNS(X, ISUB, subtract) SIGNS(X, HADD, halving_add) WIDTHS(X, IABS, S, absolute, S) \
    X(IADDC_I32, add_with_carry, 32, U) X(ISUBB_I32, subtract_with_borrow, 32, U) \
    WIDTHS(X, IMUL, I, multiply, U) X(IDP_V4I8, dot_product, 32, U) \
    WIDTHS(X, LSHIFT_AND, I, left_and, U) WIDTHS(X, LSHIFT_OR, I, left_or, U) WIDTHS(X, LSHIFT_XOR, I, left_xor, U) \
    WIDTHS(X, RSHIFT_AND, I, right_and, U) WIDTHS(X, RSHIFT_OR, I, right_or, U) WIDTHS(X, RSHIFT_XOR, I, right_xor, U) \
    WIDTHS(X, ARSHIFT, I, shift_arithmetic, U) WIDTHS(X, CLZ, U, leading_zeros, U) \
    X(POPCOUNT_I32, count_ones, 32, U) X(BITREV_I32, reverse_bits, 32, U) \
    WIDTHS(X, ICMP, I, compare, U) SIGNS(X, ICMP, compare) WIDTHS(X, MUX, I, multiplex, U) \
    X(CSEL_I32, choose, 32, U) X(CSEL_S32, choose, 32, S) X(CSEL_U32, choose, 32, U) \
    X(CSEL_V2I16, choose, 16, U) X(CSEL_V2S16, choose, 16, S) X(CSEL_V2U16, choose, 16, U) \
    BRANCHES(X, BRANCH) BRANCHES(X, BRANCHZ)

#define DEFINE(opcode, function, bits, sign) static ELEMENTWISE(run_##opcode, function, bits, sign)
INTEGER_OPERATIONS(DEFINE)

#define ROW(opcode, function, width, sign) [BI_OP_##opcode] = {.run = run_##opcode, .bits = (width), .is_signed = (sign)},
const struct sim_semantics sim_integer_semantics[BI_OPCODE_COUNT] = {
    INTEGER_OPERATIONS(ROW)
    [BI_OP_CLPER_I32] = {.run = read_other_lane},
    [BI_OP_CLPER_OLD_I32] = {.run = read_other_lane},
    [BI_OP_WMASK] = {.run = ballot},
    [BI_OP_SEG_ADD] = {.run = sim_local_address},
    [BI_OP_ATOM_POST_I32] = {.run = sim_finish_atomic},
};
