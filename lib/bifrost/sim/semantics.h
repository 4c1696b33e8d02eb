// What each operation computes. Source modifiers, flushing and clamps are steps of their own, so the functions here
// see plain values. A lane that a swizzle picks arrives in the low bits of its place, with zeros above it.
#ifndef ACLC_BIFROST_SIM_SEMANTICS_H
#define ACLC_BIFROST_SIM_SEMANTICS_H

#include "bifrost/sim/machine.h"

#include <string.h>

struct sim_semantics {
    sim_function *run;     // null if the operation is not modelled here
    uint8_t bits;          // of each packed element
    bool is_signed;        // whether narrower integer sources are sign-extended
    uint8_t float_sources; // how many of the first sources are floats of that width
    uint8_t float_result;  // the width of a float result, or 0
};

extern const struct sim_semantics sim_integer_semantics[BI_OPCODE_COUNT], sim_float_semantics[BI_OPCODE_COUNT];

static inline const struct sim_semantics *sim_semantics_of(enum bi_opcode opcode)
{
    return sim_integer_semantics[opcode].run ? &sim_integer_semantics[opcode] : &sim_float_semantics[opcode];
}

// Steps that carry out modifiers. Their parameter is in brackets.
sim_function sim_move;
sim_function sim_permute;                    // [for each byte, the source byte to take, or 4 for zero]
sim_function sim_extend_8, sim_extend_16;    // sign-extend to 32 bits
sim_function sim_extend_bytes;               // sign-extend the low byte of each half
sim_function sim_clear_bits, sim_flip_bits;  // [which]
sim_function sim_widen_half;                 // to float
sim_function sim_flush_16, sim_flush_32;     // subnormals to zero
sim_function sim_clamp_16, sim_clamp_32;     // [modifiers]
sim_function sim_perturb_16, sim_perturb_32; // [ulp]
sim_function sim_negate_16, sim_negate_32;   // as integers

// One packed element of each source, zero-extended.
struct element {
    uint32_t a, b, c, d;
    unsigned bits;
    bool is_signed;
    uint32_t modifiers;
};

#define ELEMENT_FUNCTION static inline __attribute__((always_inline)) uint32_t

ELEMENT_FUNCTION all_ones(unsigned bits)
{
    return UINT32_MAX >> (32 - bits);
}

// Defines a step that applies `function` to each element of each lane.
#define ELEMENTWISE(name, function, width, signedness)                                                                 \
    void name(const struct sim_step *step, struct sim_machine *machine __attribute__((unused)))                        \
    {                                                                                                                  \
        const uint32_t *a = step->sources[0]->lanes, *b = step->sources[1]->lanes, *c = step->sources[2]->lanes,       \
                       *d = step->sources[3]->lanes, modifiers = step->parameter, mask = all_ones(width);              \
        uint32_t result[SIM_LANES];                                                                                    \
        for (unsigned i = 0; i < SIM_LANES; i++) {                                                                     \
            result[i] = 0;                                                                                             \
            for (unsigned at = 0; at < 32; at += (width)) {                                                            \
                struct element element = {                                                                             \
                    a[i] >> at & mask, b[i] >> at & mask, c[i] >> at & mask, d[i] >> at & mask, width,                 \
                    signedness,        modifiers};                                                                     \
                result[i] |= (function(element) & mask) << at;                                                         \
            }                                                                                                          \
        }                                                                                                              \
        memcpy(step->result->lanes, result, sizeof result);                                                            \
    }

static inline int32_t sign_extend(uint32_t value, unsigned bits)
{
    return (int32_t)(value << (32 - bits)) >> (32 - bits);
}

// An element as the number that its type makes it.
static inline int64_t number(struct element e, uint32_t value)
{
    return e.is_signed ? sign_extend(value, e.bits) : (int64_t)value;
}

ELEMENT_FUNCTION saturate(struct element e, int64_t value)
{
    int64_t highest = all_ones(e.bits) >> e.is_signed, lowest = e.is_signed ? -highest - 1 : 0;
    return (uint32_t)(value < lowest ? lowest : value > highest ? highest : value);
}

// All ones if the instruction's comparison holds, given how its operands relate. With a NaN, none of the three is true.
// It is all masks, so that a loop over lanes vectorises.
ELEMENT_FUNCTION comparison_mask(uint32_t modifiers, bool is_less, bool is_equal, bool is_greater)
{
#define WHEN(test) [BI_##test >> BI_COMPARE_SHIFT]
    static const struct {
        int32_t less, equal, greater, inverts;
    } tests[(BI_COMPARE_MASK >> BI_COMPARE_SHIFT) + 1] = {
        WHEN(EQ) = {0, -1, 0, 0}, WHEN(NE) = {0, -1, 0, -1}, WHEN(GT) = {0, 0, -1, 0},    WHEN(GE) = {0, -1, -1, 0},
        WHEN(LT) = {-1, 0, 0, 0}, WHEN(LE) = {-1, -1, 0, 0}, WHEN(GTLT) = {-1, 0, -1, 0},
    };
#undef WHEN
    __auto_type test = tests[(modifiers & BI_COMPARE_MASK) >> BI_COMPARE_SHIFT];
    return (uint32_t)(((-is_less & test.less) | (-is_equal & test.equal) | (-is_greater & test.greater)) ^
                      test.inverts);
}

#endif
