// Floating-point operations. The tables inside the special functions are not public, so each gives its exact
// function, rounded; sim_perturb_32() then shows whether code depends on more than that.
#include "bifrost/sim/rounding.h"
#include "bifrost/sim/semantics.h"

#include <math.h>

#define MODE(e) ((e).modifiers & BI_MODE_MASK)
#define ROUNDING(e) ((e).modifiers & BI_ROUND_MASK)
#define REAL(e, source) sim_real((e).source, (e).bits)

ELEMENT_FUNCTION rounded(struct element e, double value)
{
    return sim_round(value, e.bits, ROUNDING(e));
}

// Past these exponents every result has overflowed or vanished, and within them a double does neither.
static double scale(double value, int32_t exponent)
{
    return ldexp(value, exponent < -600 ? -600 : exponent > 600 ? 600 : exponent);
}

ELEMENT_FUNCTION add(struct element e)
{
    if (e.bits == 32 && !ROUNDING(e))
        return sim_float_bits(sim_float(e.a) + sim_float(e.b));
    return rounded(e, sim_sticky_sum(REAL(e, a), REAL(e, b), ROUNDING(e)));
}

ELEMENT_FUNCTION multiply_add(struct element e)
{
    if (e.bits == 32 && !ROUNDING(e))
        return sim_float_bits(fmaf(sim_float(e.a), sim_float(e.b), sim_float(e.c)));
    return rounded(e, sim_sticky_sum(REAL(e, a) * REAL(e, b), REAL(e, c), ROUNDING(e)));
}

ELEMENT_FUNCTION multiply_add_scale(struct element e)
{
    double a = REAL(e, a), b = REAL(e, b), product = a * b;
    if ((a == 0 || b == 0) && MODE(e) == BI_ZERO_WINS)
        product = copysign(0, a) * copysign(1, b);
    if ((a == 0 || b == 0) && MODE(e) == BI_LEFT_WINS)
        product = a;
    int32_t exponent = sign_extend(e.d, MODE(e) == BI_SCALE16 ? 16 : e.bits);
    return rounded(e, scale(sim_sticky_sum(product, REAL(e, c), ROUNDING(e)), exponent));
}

ELEMENT_FUNCTION load_exponent(struct element e)
{
    return rounded(e, scale(REAL(e, a), sign_extend(e.b, e.bits)));
}

ELEMENT_FUNCTION extreme(struct element e, bool wants_greater)
{
    double a = REAL(e, a), b = REAL(e, b);
    bool a_wins = wants_greater ? a > b : a < b, b_wins = wants_greater ? a < b : a > b;
    if (MODE(e) == BI_LIKE_C)
        return a_wins ? e.a : e.b;
    if (MODE(e) == BI_INVERSE_C)
        return b_wins ? e.b : e.a;
    if (isnan(a) || isnan(b))
        return !isnan(a) == (MODE(e) == BI_NAN_PROPAGATE) ? e.b : e.a;
    return a_wins ? e.a : b_wins ? e.b : wants_greater ? e.a & e.b : e.a | e.b; // -0 is below +0
}

ELEMENT_FUNCTION maximum(struct element e)
{
    return extreme(e, true);
}

ELEMENT_FUNCTION minimum(struct element e)
{
    return extreme(e, false);
}

ELEMENT_FUNCTION holds(struct element e)
{
    float a = (float)REAL(e, a), b = (float)REAL(e, b);
    return comparison_mask(e.modifiers, a < b, a == b, b < a);
}

ELEMENT_FUNCTION compare(struct element e)
{
    uint32_t one = e.bits == 32 ? 0x3f800000 : 0x3c00;
    return holds(e) & (MODE(e) == BI_M1 ? UINT32_MAX : MODE(e) == BI_F1 ? one : 1);
}

ELEMENT_FUNCTION choose(struct element e)
{
    return e.d ^ ((e.c ^ e.d) & holds(e));
}

ELEMENT_FUNCTION round_to_integral(struct element e)
{
    return sim_round(sim_round_to_integer(REAL(e, a), ROUNDING(e)), e.bits, 0);
}

ELEMENT_FUNCTION to_integer(struct element e)
{
    double value =
        ROUNDING(e) == BI_RTZ ? REAL(e, a) : sim_round_to_integer(REAL(e, a), ROUNDING(e)); // a cast truncates
    return isnan(value) ? 0 : saturate(e, (int64_t)(value < -0x1p40 ? -0x1p40 : value > 0x1p40 ? 0x1p40 : value));
}

ELEMENT_FUNCTION from_integer(struct element e)
{
    return rounded(e, (double)number(e, e.a));
}

ELEMENT_FUNCTION same(struct element e)
{
    return e.a;
}

ELEMENT_FUNCTION narrow_pair(struct element e)
{
    return sim_round(REAL(e, a), 16, ROUNDING(e)) | sim_round(REAL(e, b), 16, ROUNDING(e)) << 16;
}

// Like frexp(), but the mantissa lies in [0.25, 1) for a square root, with half the exponent, or in [0.75, 1.5).
static double split(double value, uint32_t mode, int *exponent)
{
    *exponent = 0;
    if (value == 0 || !isfinite(value))
        return value;
    double mantissa = frexp(value, exponent);
    if (mode == BI_FOR_SQRT) {
        mantissa /= 1 + (*exponent & 1);
        *exponent = (*exponent + 1) >> 1;
    } else if (mode == BI_FOR_LOG && fabs(mantissa) < 0.75) {
        mantissa *= 2;
        --*exponent;
    }
    return mantissa;
}

static double mantissa_of(double value, uint32_t mode)
{
    int exponent;
    return split(value, mode, &exponent);
}

ELEMENT_FUNCTION mantissa(struct element e)
{
    return rounded(e, mantissa_of(REAL(e, a), MODE(e)));
}

ELEMENT_FUNCTION exponent(struct element e)
{
    int result;
    split(REAL(e, a), MODE(e), &result);
    return (uint32_t)result;
}

ELEMENT_FUNCTION add_log_mantissa(struct element e)
{
    return rounded(e, REAL(e, a) + mantissa_of(REAL(e, b), BI_FOR_LOG));
}

ELEMENT_FUNCTION reciprocal(struct element e)
{
    return rounded(e, 1 / REAL(e, a));
}

ELEMENT_FUNCTION reciprocal_root(struct element e)
{
    return rounded(e, 1 / sqrt(REAL(e, a)));
}

// Rounds a float to `bits` significant bits.
static uint32_t coarsen(double value, unsigned bits)
{
    uint32_t pattern = sim_round(value, 32, 0), unit = 1u << (24 - bits);
    return isfinite(value) ? (pattern + unit / 2) & -unit : pattern;
}

ELEMENT_FUNCTION rough_reciprocal(struct element e)
{
    return coarsen(1 / mantissa_of(REAL(e, a), 0), 14);
}

ELEMENT_FUNCTION rough_reciprocal_root(struct element e)
{
    return coarsen(1 / sqrt(mantissa_of(REAL(e, a), BI_FOR_SQRT)), 14);
}

// Source 0 is 8.24 fixed point, saturated by its conversion; source 1 is the same number as a float.
ELEMENT_FUNCTION exponential(struct element e)
{
    int32_t fixed = (int32_t)e.a;
    if (isnan(REAL(e, b)))
        return e.b;
    return rounded(e, fixed == INT32_MAX ? INFINITY : fixed == INT32_MIN ? 0 : exp2(fixed * 0x1p-24));
}

// The caller multiplies this by u - 1, which is -1 for zero.
ELEMENT_FUNCTION logarithm_slope(struct element e)
{
    double u = mantissa_of(REAL(e, a), BI_FOR_LOG);
    return rounded(e, u == 1 ? M_LOG2E : u == INFINITY ? u : log2(u) / (u - 1));
}

ELEMENT_FUNCTION logarithm_table(struct element e)
{
    double u = mantissa_of(REAL(e, a), BI_FOR_LOG);
    bool is_ordinary = isfinite(u) && u != 0;
    uint32_t factor = coarsen(is_ordinary ? 1 / u : 1, 6);
    if (!MODE(e))
        return factor;
    double logarithm = is_ordinary ? 0 - log2((double)sim_float(factor)) : log2(u);
    return rounded(e, MODE(e) == BI_NATURAL ? logarithm * M_LN2 : logarithm);
}

ELEMENT_FUNCTION exponential_table(struct element e)
{
    return rounded(e, exp2((e.a & 15) / 16.0));
}

ELEMENT_FUNCTION sine_table(struct element e)
{
    return rounded(e, e.a % 32 ? sin((e.a & 63) * (M_PI / 32)) : 0);
}

ELEMENT_FUNCTION cosine_table(struct element e)
{
    e.a += 16;
    return sine_table(e);
}

ELEMENT_FUNCTION widen(struct element e)
{
    return sim_float_bits(sim_half_value(e.a));
}

ELEMENT_FUNCTION exponent_field(unsigned bits)
{
    return bits == 32 ? 0x7f800000 : 0x7c00;
}

ELEMENT_FUNCTION flush(struct element e)
{
    return e.a & exponent_field(e.bits) ? e.a : e.a & 1u << (e.bits - 1);
}

ELEMENT_FUNCTION clamp(struct element e)
{
    uint32_t range = e.modifiers & BI_CLAMP_MASK;
    double value = REAL(e, a), lowest = range == BI_CLAMP_M1_1 ? -1 : 0;
    return sim_round(!(value > lowest) ? lowest : range != BI_CLAMP_0_INF && value > 1 ? 1 : value, e.bits, 0);
}

// The error depends only on the value, as a table's would. Zero, infinity and NaN stay exact.
ELEMENT_FUNCTION perturb(struct element e)
{
    uint32_t field = exponent_field(e.bits), hash = (e.a ^ e.a >> 15) * 0x9e3779b1;
    uint32_t moved = e.a + (hash >> 8) % (2 * e.modifiers + 1) - e.modifiers;
    bool are_normal = (e.a & field) && (e.a & field) != field && (moved & field) && (moved & field) != field;
    return are_normal ? moved : e.a;
}

ELEMENTWISE(sim_widen_half, widen, 32, false)
ELEMENTWISE(sim_flush_16, flush, 16, false)
ELEMENTWISE(sim_flush_32, flush, 32, false)
ELEMENTWISE(sim_clamp_16, clamp, 16, false)
ELEMENTWISE(sim_clamp_32, clamp, 32, false)
ELEMENTWISE(sim_perturb_16, perturb, 16, false)
ELEMENTWISE(sim_perturb_32, perturb, 32, false)

// clang-format off
enum { U = false, S = true };
#define BOTH(X, name, function, sources, is_float) \
    X(name##_F32, function, 32, U, sources, (is_float) * 32) X(name##_V2F16, function, 16, U, sources, (is_float) * 16)
#define SCALAR(X, name, function, sources, is_float) \
    X(name##_F32, function, 32, U, sources, (is_float) * 32) X(name##_F16, function, 16, U, sources, (is_float) * 16)
#define CONVERSIONS(X, sign) \
    X(F32_TO_##sign##32, to_integer, 32, sign, 1, 0) X(F16_TO_##sign##32, to_integer, 32, sign, 1, 0) \
    X(V2F16_TO_V2##sign##16, to_integer, 16, sign, 1, 0) X(sign##32_TO_F32, from_integer, 32, sign, 0, 32) \
    X(sign##16_TO_F32, from_integer, 32, sign, 0, 32) X(sign##8_TO_F32, from_integer, 32, sign, 0, 32) \
    X(V2##sign##16_TO_V2F16, from_integer, 16, sign, 0, 16) X(V2##sign##8_TO_V2F16, from_integer, 16, sign, 0, 16)

// X(opcode, function, bits in an element, sign of its integers, float sources, bits in a float result)
#define FLOAT_OPERATIONS(X) \
    BOTH(X, FADD, add, 2, true) BOTH(X, FMA, multiply_add, 3, true) BOTH(X, FMA_RSCALE, multiply_add_scale, 3, true) \
    BOTH(X, FMAX, maximum, 2, true) BOTH(X, FMIN, minimum, 2, true) BOTH(X, FROUND, round_to_integral, 1, true) \
    BOTH(X, FCMP, compare, 2, false) BOTH(X, CSEL, choose, 2, false) \
    SCALAR(X, BRANCH, holds, 2, false) SCALAR(X, BRANCHZ, holds, 1, false) \
    BOTH(X, LDEXP, load_exponent, 1, true) BOTH(X, FREXPM, mantissa, 1, true) BOTH(X, FREXPE, exponent, 1, false) \
    CONVERSIONS(X, S) CONVERSIONS(X, U) X(F16_TO_F32, same, 32, U, 1, 32) X(V2F32_TO_V2F16, narrow_pair, 32, U, 2, 16) \
    SCALAR(X, FRCP, reciprocal, 1, true) SCALAR(X, FRSQ, reciprocal_root, 1, true) \
    X(FEXP_F32, exponential, 32, U, 0, 32) X(FLOGD_F32, logarithm_slope, 32, U, 1, 32) \
    X(FADD_LSCALE_F32, add_log_mantissa, 32, U, 2, 32) \
    X(FSIN_TABLE_U6, sine_table, 32, U, 0, 32) X(FCOS_TABLE_U6, cosine_table, 32, U, 0, 32) \
    X(FRCP_APPROX_F32, rough_reciprocal, 32, U, 1, 32) X(FRSQ_APPROX_F32, rough_reciprocal_root, 32, U, 1, 32) \
    X(FEXP_TABLE_U4, exponential_table, 32, U, 0, 32) X(FLOG_TABLE_F32, logarithm_table, 32, U, 1, 32)

#define DEFINE(opcode, function, bits, sign, ...) static ELEMENTWISE(run_##opcode, function, bits, sign)
FLOAT_OPERATIONS(DEFINE)

#define ROW(opcode, function, ...) [BI_OP_##opcode] = {run_##opcode, __VA_ARGS__},
const struct sim_semantics sim_float_semantics[BI_OPCODE_COUNT] = {FLOAT_OPERATIONS(ROW)};
