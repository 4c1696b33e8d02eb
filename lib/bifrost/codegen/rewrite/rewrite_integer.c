// Rules for logic, comparison and selection.
#include "bifrost/codegen/rewrite/fau.h"
#include "bifrost/codegen/rewrite/rewrite.h"

#define ZERO bir_literal(0)
#define ONES bir_literal(UINT32_MAX)
#define AND BI_OP_LSHIFT_AND_I32
#define OR BI_OP_LSHIFT_OR_I32
#define XOR BI_OP_LSHIFT_XOR_I32

// Whether `instr` is NOT, and if so of what.
static bool is_inversion(const struct bir_instr *instr, struct bir_operand *inverted)
{
    if (!instr || instr->opcode != OR || instr->modifiers || !bir_is_literal(instr->sources[0], 0) ||
        !instr->sources[1].neg)
        return false;
    *inverted = bir_unmodified(instr->sources[1]);
    return true;
}

// The CSEL that makes the same test as a 32-bit comparison, or NOP.
static enum bi_opcode select_for(const struct bir_instr *comparison)
{
    switch (comparison ? comparison->opcode : BI_OP_NOP) {
    case BI_OP_ICMP_I32: return BI_OP_CSEL_I32;
    case BI_OP_ICMP_S32: return BI_OP_CSEL_S32;
    case BI_OP_ICMP_U32: return BI_OP_CSEL_U32;
    case BI_OP_FCMP_F32: return BI_OP_CSEL_F32;
    default: return BI_OP_NOP;
    }
}

// What fold_inversion() makes of a float ordering.
static bool is_reversed_comparison(const struct bir_instr *instr)
{
    return instr && instr->opcode == BI_OP_CSEL_F32 && bir_is_literal(instr->sources[2], 0) &&
           bir_is_literal(instr->sources[3], UINT32_MAX);
}

static bool drop_identity(struct rewriter *r, struct bir_instr *instr)
{
    if (instr->modifiers || (instr->opcode != BI_OP_IADD_S32 && !bir_is_plain_logic(instr, instr->opcode)))
        return false;
    for (unsigned i = 0; i < 2; i++) {
        struct bir_operand kept = instr->sources[i], other = instr->sources[!i];
        uint32_t cleared = other.kind == BIR_LITERAL ? ~other.index : UINT32_MAX;
        if (instr->opcode == AND ? !(cleared & ~rewrite_known_zeros(r, kept)) && other.kind == BIR_LITERAL
                                 : bir_is_literal(other, 0))
            return rewrite_to_copy(r, instr, kept);
    }
    return false;
}

// The loader adds a displacement to the address of the kernel's own data, as a linker would.
static bool relocate(struct rewriter *r, struct bir_instr *instr)
{
    struct bir_function *function = r->function;
    struct bir_operand base = instr->sources[0], displacement = instr->sources[1];
    if (instr->modifiers || base.kind != BIR_UNIFORM || displacement.kind != BIR_LITERAL ||
        (int32_t)displacement.index < 0)
        return false;
    struct bi_uniform address = function->uniforms.items[base.index];
    if ((address.source != BI_UNIFORM_CONSTANT_DATA && address.source != BI_UNIFORM_BLOCK) || address.index)
        return false;
    address.index = displacement.index;
    for (base.index = 0; base.index < function->uniforms.count; base.index++) {
        const struct bi_uniform *known = &function->uniforms.items[base.index];
        if (known->source == address.source && known->index == address.index)
            return rewrite_to_copy(r, instr, base);
    }
    if (function->uniforms.count >= FAU_MAX_UNIFORM_WORDS / 2)
        return false;
    vector_push(function->arena, &function->uniforms, address);
    return rewrite_to_copy(r, instr, base);
}

static bool xor_to_inversion(struct rewriter *r, struct bir_instr *instr)
{
    return bir_is_plain_logic(instr, XOR) && bir_is_literal(instr->sources[1], UINT32_MAX) &&
           rewrite_to(r, instr, OR, 0, BIR_SOURCES(ZERO, bir_negated(instr->sources[0])));
}

// Pushes NOT into what it inverts. With NaN an ordering has no opposite, but CSEL can give its answers the other way.
static bool fold_inversion(struct rewriter *r, struct bir_instr *instr)
{
    struct bir_operand inverted, twice;
    const struct bir_instr *source = is_inversion(instr, &inverted) ? rewrite_definition(r, inverted) : NULL;
    if (is_inversion(source, &twice))
        return rewrite_to_copy(r, instr, twice);
    if (!source || r->facts[inverted.index].block != r->block->index)
        return false;
    const struct bir_operand *s = source->sources;
    if (bir_is_plain_logic(source, XOR) && rewrite_is_boolean(r, inverted))
        return rewrite_to(r, instr, BI_OP_ICMP_I32, BI_EQ | BI_M1, BIR_SOURCES(s[0], s[1]));
    uint32_t condition = source->modifiers & BI_COMPARE_MASK;
    bool is_float = source->opcode == BI_OP_FCMP_F32 || source->opcode == BI_OP_FCMP_V2F16;
    if ((source->modifiers & BI_MODE_MASK) == BI_M1) {
        if (!is_float || condition == BI_EQ || condition == BI_NE)
            return rewrite_to(r, instr, source->opcode, bir_opposite_condition(condition) | BI_M1, s);
        return select_for(source) &&
               rewrite_to(r, instr, BI_OP_CSEL_F32, condition, BIR_SOURCES(s[0], s[1], ZERO, ONES));
    }
    return source->opcode == BI_OP_CSEL_F32 && s[2].kind == BIR_LITERAL && s[3].kind == BIR_LITERAL &&
           rewrite_to(r, instr, source->opcode, condition,
                      BIR_SOURCES(s[0], s[1], bir_literal(~s[2].index), bir_literal(~s[3].index)));
}

static bool absorb_inversion(struct rewriter *r, struct bir_instr *instr)
{
    struct bir_operand inverted;
    for (unsigned i = 0; i < 2 && bir_is_plain_logic(instr, instr->opcode); i++) {
        if (is_inversion(rewrite_definition(r, instr->sources[i]), &inverted))
            return rewrite_to(r, instr, instr->opcode, 0, BIR_SOURCES(instr->sources[!i], bir_negated(inverted)));
    }
    return false;
}

static bool count_truth_as_one(struct rewriter *r, struct bir_instr *instr)
{
    const struct bir_instr *test = rewrite_definition(r, instr->sources[0]);
    return bir_is_plain_logic(instr, AND) && bir_is_literal(instr->sources[1], 1) && select_for(test) &&
           rewrite_can_absorb(r, instr->sources[0]) &&
           rewrite_to(r, instr, test->opcode, test->modifiers & BI_COMPARE_MASK, test->sources);
}

// Only these two combinations are known to have run.
static bool fuse_shift(struct rewriter *r, struct bir_instr *instr)
{
    bool is_or = instr->opcode == OR;
    for (unsigned i = 0; i < 2 && bir_is_plain_logic(instr, instr->opcode); i++) {
        const struct bir_instr *shift = rewrite_definition(r, instr->sources[i]);
        if (bir_is_plain_shift(shift, is_or ? OR : BI_OP_RSHIFT_OR_I32) && rewrite_can_absorb(r, instr->sources[i]))
            return rewrite_to(r, instr, is_or ? OR : BI_OP_RSHIFT_AND_I32, 0,
                              BIR_SOURCES(shift->sources[0], instr->sources[!i], shift->sources[2]));
    }
    return false;
}

// Whether `logic` is this operation with `known` as one operand, and if so what the other is.
static bool has_operand(const struct bir_instr *logic, enum bi_opcode opcode, struct bir_operand known,
                        struct bir_operand *other)
{
    if (!bir_is_plain_logic(logic, opcode))
        return false;
    bool is_first = bir_equal(logic->sources[0], known);
    *other = logic->sources[is_first];
    return is_first || bir_equal(logic->sources[1], known);
}

// ((a ^ b) & mask) ^ b
static bool select_bits_by_xor(struct rewriter *r, struct bir_instr *instr)
{
    for (unsigned i = 0; i < 4 && bir_is_plain_logic(instr, XOR); i++) {
        struct bir_operand a, b = instr->sources[i % 2];
        const struct bir_instr *masked = rewrite_definition(r, instr->sources[!(i % 2)]);
        if (bir_is_plain_logic(masked, AND) && has_operand(rewrite_definition(r, masked->sources[i / 2]), XOR, b, &a))
            return rewrite_to(r, instr, BI_OP_MUX_I32, BI_MUX_BIT, BIR_SOURCES(a, b, masked->sources[!(i / 2)]));
    }
    return false;
}

// (a & mask) | (b & ~mask), which may also be written with ^ or +
static bool select_bits_by_masks(struct rewriter *r, struct bir_instr *instr)
{
    if (instr->modifiers || (instr->opcode != BI_OP_IADD_S32 && !bir_is_plain_logic(instr, instr->opcode)))
        return false;
    for (unsigned i = 0; i < 2; i++) {
        const struct bir_instr *clear = rewrite_defined_by(r, instr->sources[i], AND);
        if (!clear || clear->modifiers || (!clear->sources[1].neg && clear->sources[1].kind != BIR_LITERAL))
            continue;
        struct bir_operand a,
            mask = clear->sources[1].neg ? bir_unmodified(clear->sources[1]) : bir_literal(~clear->sources[1].index);
        if (has_operand(rewrite_definition(r, instr->sources[!i]), AND, mask, &a))
            return rewrite_to(r, instr, BI_OP_MUX_I32, BI_MUX_BIT, BIR_SOURCES(a, clear->sources[0], mask));
    }
    return false;
}

// (x ^ sign) - sign, as signed division starts
static bool form_absolute(struct rewriter *r, struct bir_instr *instr)
{
    const struct bir_instr *sign = rewrite_definition(r, instr->sources[1]);
    struct bir_operand x;
    return !instr->modifiers && bir_is_plain_shift(sign, BI_OP_ARSHIFT_I32) && bir_is_literal(sign->sources[2], 31) &&
           has_operand(rewrite_definition(r, instr->sources[0]), XOR, instr->sources[1], &x) &&
           bir_equal(x, sign->sources[0]) && rewrite_to(r, instr, BI_OP_IABS_S32, 0, BIR_SOURCES(x));
}

// MUX and BRANCHZ test for zero themselves.
static bool is_zero_test(const struct bir_instr *test, uint32_t condition)
{
    return test && test->opcode == BI_OP_ICMP_I32 && (test->modifiers & BI_COMPARE_MASK) == condition &&
           bir_is_literal(test->sources[1], 0);
}

static bool branch_on_half(struct rewriter *r, struct bir_instr *instr)
{
    const struct bir_instr *test = rewrite_definition(r, instr->sources[0]);
    return is_zero_test(test, BI_NE) && rewrite_known_zeros(r, test->sources[0]) >> 16 == 0xffff &&
           rewrite_source(r, instr, 0, bir_swizzled(test->sources[0], BI_H0));
}

static bool fuse_comparison(struct rewriter *r, struct bir_instr *instr)
{
    struct bir_operand if_false = instr->sources[0], if_true = instr->sources[1], condition = instr->sources[2],
                       inverted;
    const struct bir_instr *test = rewrite_definition(r, condition);
    if (instr->modifiers || !test)
        return false;
    if (is_zero_test(test, BI_NE))
        return rewrite_source(r, instr, 2, test->sources[0]);
    if (is_zero_test(test, BI_EQ))
        return rewrite_to(r, instr, BI_OP_MUX_I32, 0, BIR_SOURCES(if_true, if_false, test->sources[0]));
    if (is_inversion(test, &inverted) && rewrite_is_boolean(r, inverted))
        return rewrite_to(r, instr, BI_OP_MUX_I32, 0, BIR_SOURCES(if_true, if_false, inverted));
    const struct bir_operand *s = test->sources;
    if (!rewrite_can_absorb(r, condition))
        return false;
    if (is_reversed_comparison(test))
        return rewrite_to(r, instr, test->opcode, test->modifiers, BIR_SOURCES(s[0], s[1], if_false, if_true));
    return select_for(test) && rewrite_to(r, instr, select_for(test), test->modifiers & BI_COMPARE_MASK,
                                          BIR_SOURCES(s[0], s[1], if_true, if_false));
}

// A choice with a constant on one side may be plain logic, which can go on to absorb a comparison.
static bool choice_to_logic(struct rewriter *r, struct bir_instr *instr)
{
    const struct bir_operand *s = instr->sources;
    if (instr->modifiers || !rewrite_is_boolean(r, s[2]))
        return false;
    if (bir_is_literal(s[0], 0))
        return rewrite_to(r, instr, AND, 0, BIR_SOURCES(s[2], s[1]));
    return bir_is_literal(s[1], UINT32_MAX) && rewrite_to(r, instr, OR, 0, BIR_SOURCES(s[2], s[0]));
}

// a & (x < y) is x < y ? a : 0, and a | (x < y) is x < y ? ~0 : a.
static bool chain_comparison(struct rewriter *r, struct bir_instr *instr)
{
    for (unsigned i = 2; i-- > 0 && bir_is_plain_logic(instr, instr->opcode);) {
        const struct bir_instr *test = rewrite_definition(r, instr->sources[i]);
        bool is_reversed = is_reversed_comparison(test);
        if (!(select_for(test) || is_reversed) || !rewrite_is_boolean(r, instr->sources[i]) ||
            !rewrite_can_absorb(r, instr->sources[i]))
            continue;
        struct bir_operand other = instr->sources[!i];
        struct bir_operand outcomes[] = {instr->opcode == AND ? other : ONES, instr->opcode == AND ? ZERO : other};
        if (rewrite_to(r, instr, is_reversed ? test->opcode : select_for(test), test->modifiers & BI_COMPARE_MASK,
                       BIR_SOURCES(test->sources[0], test->sources[1], outcomes[is_reversed], outcomes[!is_reversed])))
            return true;
    }
    return false;
}

// A shift takes its count modulo 32 anyway.
static bool unmask_count(struct rewriter *r, struct bir_instr *instr)
{
    const struct bir_instr *mask = rewrite_definition(r, instr->sources[2]);
    return bir_is_plain_logic(mask, AND) && mask->sources[1].kind == BIR_LITERAL && mask->sources[1].index % 32 == 31 &&
           rewrite_source(r, instr, 2, mask->sources[0]);
}

const struct rewrite_rule rewrite_integer_rules[] = {
    {drop_identity, {BI_OP_IADD_S32, AND, OR, XOR}},
    {relocate, {BI_OP_IADD_S32}},
    {xor_to_inversion, {XOR}},
    {fold_inversion, {OR}},
    {absorb_inversion, {AND, OR}},
    {count_truth_as_one, {AND}},
    {select_bits_by_xor, {XOR}},
    {select_bits_by_masks, {OR, XOR, BI_OP_IADD_S32}},
    {fuse_shift, {AND, OR}},
    {form_absolute, {BI_OP_ISUB_S32}},
    {branch_on_half, {BI_OP_BRANCHZ_I16}},
    {fuse_comparison, {BI_OP_MUX_I32}},
    {choice_to_logic, {BI_OP_MUX_I32}},
    {chain_comparison, {AND, OR}},
    {unmask_count, {OR, BI_OP_RSHIFT_OR_I32, BI_OP_ARSHIFT_I32}},
    {0},
};
