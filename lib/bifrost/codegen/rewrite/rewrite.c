// Offers every instruction to the rules until none applies, definitions before uses. On the way it propagates copies,
// tracks known bits, and shares equal instructions within a block. What becomes unused is left for
// bir_remove_dead_code().
//
//     %2 = RSHIFT_OR %1, #0, #24; %3 = U32_TO_F32 %2      =>      %3 = U8_TO_F32 %1.b3
//
// It works on SSA, with blocks in an order that puts each definition first, and leaves only legal instructions.
#include "bifrost/codegen/rewrite/rewrite.h"

#include "bifrost/codegen/passes.h"
#include "bifrost/codegen/rewrite/fau.h"
#include "support/numbers.h"

// Sharing a cheap instruction from further back would cost a register for too long.
#define RECENT_INSTRUCTIONS 256

const struct bir_instr *rewrite_definition(const struct rewriter *r, struct bir_operand operand)
{
    const struct bir_instr *instr = operand.kind == BIR_VALUE ? r->facts[operand.index].definition : NULL;
    return instr && bir_is_arithmetic(instr) ? instr : NULL;
}

const struct bir_instr *rewrite_defined_by(const struct rewriter *r, struct bir_operand operand, enum bi_opcode opcode)
{
    const struct bir_instr *instr = operand.kind == BIR_VALUE ? r->facts[operand.index].definition : NULL;
    return instr && instr->opcode == opcode ? instr : NULL;
}

bool rewrite_can_absorb(const struct rewriter *r, struct bir_operand operand)
{
    return operand.kind == BIR_VALUE && r->facts[operand.index].uses == 1 &&
           r->facts[operand.index].block == r->block->index;
}

uint32_t rewrite_known_zeros(const struct rewriter *r, struct bir_operand operand)
{
    if (operand.kind == BIR_UNIFORM && !bir_is_modified(operand))
        return (uint32_t)(UINT64_MAX << 8 * r->function->uniforms.items[operand.index].size);
    if (bir_is_modified(operand) || operand.kind == BIR_SPECIAL)
        return 0;
    return operand.kind == BIR_LITERAL ? ~operand.index : r->facts[operand.index].zeros;
}

bool rewrite_is_boolean(const struct rewriter *r, struct bir_operand operand)
{
    if (operand.kind == BIR_LITERAL)
        return !operand.index || operand.index == UINT32_MAX;
    return operand.kind == BIR_VALUE && r->facts[operand.index].is_boolean;
}

static uint32_t find_zeros(const struct rewriter *r, const struct bir_instr *instr)
{
    const struct bir_operand *s = instr->sources;
    bool has_count = !instr->modifiers && s[2].kind == BIR_LITERAL && !s[2].swizzle;
    unsigned count = s[2].index % 32;
    switch (instr->opcode) {
    case BI_OP_LOAD_I8:
    case BI_OP_U8_TO_U32: return 0xffffff00;
    case BI_OP_LOAD_I16:
    case BI_OP_U16_TO_U32: return 0xffff0000;
    case BI_OP_LSHIFT_AND_I32:
        return instr->modifiers ? 0 : rewrite_known_zeros(r, s[0]) | rewrite_known_zeros(r, s[1]);
    case BI_OP_RSHIFT_AND_I32: return instr->modifiers ? 0 : rewrite_known_zeros(r, s[1]);
    case BI_OP_LSHIFT_XOR_I32:
    case BI_OP_LSHIFT_OR_I32:
        return has_count ? ~(~rewrite_known_zeros(r, s[0]) << count) & rewrite_known_zeros(r, s[1]) : 0;
    case BI_OP_RSHIFT_OR_I32:
        return has_count ? ~(~rewrite_known_zeros(r, s[0]) >> count) & rewrite_known_zeros(r, s[1]) : 0;
    case BI_OP_MUX_I32: return rewrite_known_zeros(r, s[0]) & rewrite_known_zeros(r, s[1]);
    case BI_OP_CSEL_F32:
    case BI_OP_CSEL_I32:
    case BI_OP_CSEL_S32:
    case BI_OP_CSEL_U32: return rewrite_known_zeros(r, s[2]) & rewrite_known_zeros(r, s[3]);
    default: return 0;
    }
}

static bool makes_boolean(const struct rewriter *r, const struct bir_instr *instr)
{
    const struct bir_operand *s = instr->sources;
    switch (instr->opcode) {
    case BI_OP_FCMP_F32:
    case BI_OP_ICMP_I32:
    case BI_OP_ICMP_S32:
    case BI_OP_ICMP_U32: return (instr->modifiers & BI_MODE_MASK) == BI_M1;
    case BI_OP_LSHIFT_AND_I32:
    case BI_OP_LSHIFT_OR_I32:
    case BI_OP_LSHIFT_XOR_I32:
        return bir_is_literal(s[2], 0) && rewrite_is_boolean(r, s[0]) && rewrite_is_boolean(r, s[1]);
    case BI_OP_MUX_I32: return !instr->modifiers && rewrite_is_boolean(r, s[0]) && rewrite_is_boolean(r, s[1]);
    case BI_OP_CSEL_F32:
    case BI_OP_CSEL_I32:
    case BI_OP_CSEL_S32:
    case BI_OP_CSEL_U32: return rewrite_is_boolean(r, s[2]) && rewrite_is_boolean(r, s[3]);
    default: return false;
    }
}

static void release_sources(struct rewriter *r, const struct bir_instr *instr)
{
    while (instr) {
        bir_for_each_value_source (source, instr) {
            if (!--r->facts[source->index].uses && rewrite_definition(r, *source))
                vector_push(&r->scratch, &r->unused, source->index);
        }
        instr = r->unused.count ? r->facts[vector_pop(&r->unused)].definition : NULL;
    }
}

// A fourth different word needs a move, or a port that no tuple has.
static bool fits_ports(const struct bir_instr *instr)
{
    unsigned count = bir_port_source_count(instr), different = 0;
    for (unsigned i = 0; i < count; i++) {
        bool is_new = !bir_is_literal(bir_unmodified(instr->sources[i]), 0);
        for (unsigned j = 0; j < i; j++)
            is_new &= !bir_same_word(instr->sources[i], instr->sources[j]);
        different += is_new;
    }
    if (different < 4)
        return true;
    struct fau_use use = fau_use_of(instr, BI_FMA);
    return use.count && use.count <= 2;
}

static bool commit(struct rewriter *r, struct bir_instr *instr, const struct bir_instr *changed)
{
    // Packed operations keep the second abs in the order of their selectors, which must then differ.
    const struct bir_operand *s = changed->sources;
    bool needs_order = changed->source_count > 1 && s[0].abs && s[1].abs && bir_same_word(s[0], s[1]);
    if (needs_order || !fits_ports(changed) || !bir_is_legal(r->function->gpu, changed))
        return false;
    bir_for_each_value_source (source, changed)
        r->facts[source->index].uses++;
    release_sources(r, instr);
    *instr = *changed;
    return true;
}

bool rewrite_to(struct rewriter *r, struct bir_instr *instr, enum bi_opcode opcode, uint32_t modifiers,
                const struct bir_operand *sources)
{
    struct bir_instr changed = *instr;
    bir_become(&changed, opcode, modifiers, sources);
    return commit(r, instr, &changed);
}

bool rewrite_source(struct rewriter *r, struct bir_instr *instr, unsigned index, struct bir_operand source)
{
    struct bir_instr changed = *instr;
    changed.sources[index] = source;
    return commit(r, instr, &changed);
}

static bool apply_one(struct rewriter *r, struct bir_instr *instr, const struct rewrite_rule *rules)
{
    for (const struct rewrite_rule *rule = rules; rule->apply; rule++) {
        bool is_offered = !rule->opcodes[0];
        for (unsigned i = 0; i < COUNT_OF(rule->opcodes); i++)
            is_offered |= rule->opcodes[i] == instr->opcode;
        if (is_offered && rule->apply(r, instr))
            return true;
    }
    return false;
}

static void substitute(const struct rewriter *r, struct bir_operand *operand)
{
    if (operand->kind == BIR_VALUE && r->facts[operand->index].is_replaced) {
        struct bir_operand replacement = r->facts[operand->index].replacement;
        operand->kind = replacement.kind;
        operand->index = replacement.index;
    }
}

static void forward(struct rewriter *r, struct bir_instr *instr, struct bir_operand replacement)
{
    struct value_facts *facts = &r->facts[instr->results[0]];
    facts->is_replaced = true;
    facts->replacement = replacement;
    if (replacement.kind == BIR_VALUE)
        r->facts[replacement.index].uses += facts->uses;
    release_sources(r, instr);
    bir_remove(r->block, instr);
}

static bool computes_the_same(const struct bir_instr *a, const struct bir_instr *b)
{
    bool is_same = a->opcode == b->opcode && a->modifiers == b->modifiers && a->may_contract == b->may_contract;
    for (unsigned i = 0; is_same && i < a->source_count; i++)
        is_same = bir_equal(a->sources[i], b->sources[i]);
    return is_same;
}

struct recent {
    const struct bir_instr *instr;
    uint32_t position;
};

// `recent` is a cache by hash, which forgets on a collision.
static void share(struct rewriter *r, struct bir_instr *instr, struct recent *recent, uint32_t position)
{
    uint32_t hash = instr->opcode;
    bir_for_each_source (source, instr)
        hash = (hash + source->index + 61u * source->swizzle) * 0x9e3779b1;
    recent += (hash >> 16) % RECENT_INSTRUCTIONS;
    const struct value_facts *earlier = recent->instr ? &r->facts[recent->instr->results[0]] : NULL;
    if (earlier && earlier->uses && earlier->block == r->block->index &&
        position - recent->position < RECENT_INSTRUCTIONS && computes_the_same(recent->instr, instr))
        forward(r, instr, bir_value(recent->instr->results[0]));
    else
        *recent = (struct recent){instr, position};
}

static void rewrite(struct rewriter *r, struct bir_instr *instr)
{
    bir_for_each_source (source, instr)
        substitute(r, source);
    while (instr->opcode != BI_OP_MOV_I32 &&
           (apply_one(r, instr, rewrite_lane_rules) || apply_one(r, instr, rewrite_integer_rules) ||
            apply_one(r, instr, rewrite_float_rules))) {
    }
    bir_for_each_result (result, instr) {
        struct value_facts *facts = &r->facts[*result];
        facts->definition = instr;
        facts->block = r->block->index;
        facts->zeros = find_zeros(r, instr);
        facts->is_boolean = makes_boolean(r, instr);
    }
}

// A phi with one way in is a copy.
static void forward_phis(struct rewriter *r, struct bir_block *block)
{
    while (block->predecessors.count == 1 && block->phis.count) {
        struct bir_phi phi = vector_pop(&block->phis);
        substitute(r, phi.sources);
        r->facts[phi.result].is_replaced = true;
        r->facts[phi.result].replacement = phi.sources[0];
        if (phi.sources[0].kind == BIR_VALUE)
            r->facts[phi.sources[0].index].uses += r->facts[phi.result].uses - 1;
    }
}

// A branch is taken when its condition is zero, so that can stand for a zero which a phi takes along the same edge.
// In `x = inside ? p[i] : 0` the two then share a register, and nothing has to clear it.
static void reuse_condition(struct rewriter *r, struct bir_block *block)
{
    const struct bir_instr *branch = bir_branch_of(block);
    if (!branch || !block->successors[1] || !rewrite_is_boolean(r, branch->sources[0]) ||
        !rewrite_can_absorb(r, branch->sources[0]))
        return;
    vector_for_each (phi, &block->successors[1]->phis) {
        struct bir_operand *source = &phi->sources[block->edge_positions[1]];
        if (bir_is_literal(*source, 0)) {
            *source = bir_unmodified(branch->sources[0]);
            r->facts[source->index].uses++;
            return;
        }
    }
}

void bir_rewrite_instructions(struct bir_function *function)
{
    struct rewriter r = {.function = function};
    struct recent recent[RECENT_INSTRUCTIONS] = {0};
    uint32_t position = 0;
    r.facts = arena_array(&r.scratch, struct value_facts, function->value_count);
    const uint32_t *uses = bir_count_uses(function, &r.scratch);
    for (uint32_t value = 0; value < function->value_count; value++)
        r.facts[value].uses = uses[value];
    bir_for_each_block (block, function) {
        r.block = block;
        forward_phis(&r, block);
        bir_for_each_instr (instr, block) {
            rewrite(&r, instr);
            if (instr->opcode == BI_OP_MOV_I32 && instr->sources[0].kind != BIR_SPECIAL)
                forward(&r, instr, instr->sources[0]);
            else if (bir_is_arithmetic(instr))
                share(&r, instr, recent, position++);
        }
        reuse_condition(&r, block);
    }
    bir_for_each_block (block, function) {
        vector_for_each (phi, &block->phis) {
            BIR_FOR_EACH_ITEM (source, phi->sources, block->predecessors.count)
                substitute(&r, source);
        }
    }
    arena_free(&r.scratch);
}
