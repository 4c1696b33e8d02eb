// Recomputes the offsets of a function's accesses so that they share as much as they can. LLVM's reassociation sees one
// expression at a time, and cannot do this:
//
//     load p + ((y + 0) * w + x) * 4           a = p + (y * w + x) * 4;  load a
//     load p + ((y + 1) * w + x) * 4     =>    b = a + w * 4;            load b
//     load p + ((y + 1) * w + x + 1) * 4                                 load b + 4
//
// Each offset is expanded to a polynomial. Terms that always occur together are summed first, and these groups are
// added from the least often changing and most widely shared on, with the constant last. An offset that is close to an
// earlier one is made from that instead.
//
// It works on the lowered form's 32-bit offsets, in wrapping arithmetic. It leaves the old arithmetic for dead code
// elimination, and what is invariant for hoisting.
#include "bifrost/codegen/tune/polynomial.h"
#include "bifrost/codegen/tune/tune.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

// How many earlier offsets one may be made from: enough to reach the row above in a 5 x 5 window, twice over.
enum { RECENT_OFFSETS = 12 };
// What an operation costs in the access's own loop, and where it can be hoisted out of it but holds a register.
enum { COST_INSIDE = 4, COST_HOISTED = 1 };

// A value, or null for one that is only being costed. `depth` is that of the loop it changes in.
struct operand {
    LLVMValueRef value;
    unsigned depth;
};

struct offset {
    LLVMValueRef access;
    const struct polynomial *polynomial;
    struct operand built;
};

// Which offsets a term occurs in.
struct occurrences {
    uint32_t count;
    uint64_t fingerprint;
};

struct rebuilder {
    struct lowering *lowering;
    struct arena *arena;
    VECTOR(struct operand) variables; // in order of definition
    VECTOR(struct offset) offsets;
    struct map serves_only_offsets, polynomials, occurrences, operations;
    LLVMBasicBlockRef block;
    unsigned depth;
    bool is_costing;
    unsigned cost;
};

static uint64_t hash_combine(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}

static const void *key_of(uint64_t hash)
{
    return (const void *)(uintptr_t)(hash | 1); // NOLINT(performance-no-int-to-ptr): never dereferenced
}

static bool is_arithmetic(LLVMValueRef value)
{
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul: return true;
    case LLVMOr: return LLVMGetIsDisjoint(value);
    case LLVMShl: return LLVMIsAConstantInt(LLVMGetOperand(value, 1)) && constant_operand(value, 1) < 32;
    default: return false;
    }
}

// A value that is needed anyway is better reused than taken apart.
static void find_offset_arithmetic(struct rebuilder *rebuilder, const value_list *instructions)
{
    for (uint32_t i = instructions->count; i-- > 0;) {
        LLVMValueRef value = instructions->items[i];
        bool serves_only_offsets = LLVMTypeOf(value) == rebuilder->lowering->i32 && is_arithmetic(value);
        for (LLVMUseRef use = LLVMGetFirstUse(value); use && serves_only_offsets; use = LLVMGetNextUse(use)) {
            LLVMValueRef user = LLVMGetUser(use);
            serves_only_offsets = map_get_number(&rebuilder->serves_only_offsets, user) ||
                                  (is_lowered_access(user) && use == LLVMGetOperandUse(user, 1));
        }
        if (serves_only_offsets)
            map_put_number(&rebuilder->serves_only_offsets, value, true);
    }
}

static const struct polynomial *polynomial_of(struct rebuilder *rebuilder, LLVMValueRef value);

static bool expand(struct rebuilder *rebuilder, LLVMValueRef value, struct polynomial *result)
{
    const struct polynomial *a = polynomial_of(rebuilder, LLVMGetOperand(value, 0));
    const struct polynomial *b = polynomial_of(rebuilder, LLVMGetOperand(value, 1));
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMMul: return multiply_polynomials(result, a, b);
    case LLVMShl: return add_polynomial(result, a, 1U << b->constant);
    case LLVMSub: return add_polynomial(result, a, 1) && add_polynomial(result, b, -1U);
    default: return add_polynomial(result, a, 1) && add_polynomial(result, b, 1);
    }
}

static bool is_expanded(struct rebuilder *rebuilder, LLVMValueRef value)
{
    return map_get_number(&rebuilder->serves_only_offsets, value) ||
           (adds_constant(value) && !adds_constant(LLVMGetOperand(value, 0)));
}

// Offset arithmetic is visited in order, so this recurses only one level.
static const struct polynomial *polynomial_of(struct rebuilder *rebuilder, LLVMValueRef value)
{
    struct polynomial *result = map_get(&rebuilder->polynomials, value);
    if (result)
        return result;
    result = arena_new(rebuilder->arena, struct polynomial);
    if (LLVMIsAConstantInt(value)) {
        result->constant = (uint32_t)LLVMConstIntGetZExtValue(value);
    } else if (!is_expanded(rebuilder, value) || !expand(rebuilder, value, result)) {
        unsigned depth = LLVMIsAInstruction(value)
                             ? bridge_loop_depth(rebuilder->lowering->runner, LLVMGetInstructionParent(value))
                             : 0;
        vector_push(rebuilder->arena, &rebuilder->variables, (struct operand){value, depth});
        *result = (struct polynomial){.count = 1, .terms = {{1, {rebuilder->variables.count}}}};
    }
    map_put(&rebuilder->polynomials, value, result);
    return result;
}

static struct occurrences *occurrences_of(struct rebuilder *rebuilder, const struct term *term)
{
    uint64_t hash = hash_combine(0, term->coefficient);
    for (unsigned i = 0; i < MOST_FACTORS; i++)
        hash = hash_combine(hash, term->factors[i]);
    if (!map_get(&rebuilder->occurrences, key_of(hash)))
        map_put(&rebuilder->occurrences, key_of(hash), arena_new(rebuilder->arena, struct occurrences));
    return map_get(&rebuilder->occurrences, key_of(hash));
}

static void add_offset(struct rebuilder *rebuilder, LLVMValueRef access)
{
    const struct polynomial *polynomial = polynomial_of(rebuilder, LLVMGetOperand(access, 1));
    vector_push(rebuilder->arena, &rebuilder->offsets, (struct offset){.access = access, .polynomial = polynomial});
    for (unsigned i = 0; i < polynomial->count; i++) {
        struct occurrences *occurrences = occurrences_of(rebuilder, &polynomial->terms[i]);
        occurrences->count++;
        occurrences->fingerprint = hash_combine(occurrences->fingerprint, rebuilder->offsets.count);
    }
}

static bool is_available(struct rebuilder *rebuilder, LLVMValueRef value)
{
    return !LLVMIsAInstruction(value) ||
           bridge_dominates(rebuilder->lowering->runner, LLVMGetInstructionParent(value), rebuilder->block);
}

// What a conditional block just before has computed can be computed before its branch instead. Its operands are
// available here, so they are there too.
static bool make_available(struct rebuilder *rebuilder, LLVMValueRef value)
{
    if (is_available(rebuilder, value))
        return true;
    LLVMValueRef block = LLVMBasicBlockAsValue(LLVMGetInstructionParent(value));
    LLVMValueRef branch = has_one_use(block) ? LLVMGetUser(LLVMGetFirstUse(block)) : NULL;
    if (!branch || !is_available(rebuilder, branch) ||
        bridge_loop_depth(rebuilder->lowering->runner, LLVMGetInstructionParent(branch)) > rebuilder->depth)
        return false;
    if (!rebuilder->is_costing)
        bridge_speculate_before(value, branch);
    return true;
}

// Builds an operation, or finds it already built, or only adds to the cost.
static struct operand build_shared(struct rebuilder *rebuilder, LLVMOpcode opcode, struct operand a, struct operand b)
{
    struct operand result = {.depth = MAX(a.depth, b.depth)};
    const void *key =
        key_of(hash_combine(hash_combine(hash_combine(0, opcode), (uintptr_t)a.value), (uintptr_t)b.value));
    LLVMValueRef known = map_get(&rebuilder->operations, key);
    if (known && LLVMGetInstructionOpcode(known) == opcode && LLVMGetOperand(known, 0) == a.value &&
        LLVMGetOperand(known, 1) == b.value && make_available(rebuilder, known))
        result.value = known;
    else if (rebuilder->is_costing)
        rebuilder->cost += result.depth >= rebuilder->depth ? COST_INSIDE : COST_HOISTED;
    else
        map_put(&rebuilder->operations, key,
                result.value = LLVMBuildBinOp(rebuilder->lowering->builder, opcode, a.value, b.value, ""));
    return result;
}

static struct operand constant(struct rebuilder *rebuilder, uint32_t value)
{
    return (struct operand){constant_i32(rebuilder->lowering, value), 0};
}

static struct operand scale(struct rebuilder *rebuilder, struct operand operand, uint32_t factor)
{
    if (factor == 1)
        return operand;
    return is_power_of_two(factor) ? build_shared(rebuilder, LLVMShl, operand, constant(rebuilder, ceil_log2(factor)))
                                   : build_shared(rebuilder, LLVMMul, operand, constant(rebuilder, factor));
}

static struct operand variable(const struct rebuilder *rebuilder, uint32_t number)
{
    struct operand operand = rebuilder->variables.items[number - 1];
    operand.depth = MIN(operand.depth, rebuilder->depth);
    return operand;
}

// The factors that change least are multiplied first, so that their product can be hoisted.
static struct operand build_term(struct rebuilder *rebuilder, const struct term *term)
{
    struct operand product = constant(rebuilder, term->coefficient);
    bool is_started = false;
    for (unsigned depth = 0; depth <= rebuilder->depth; depth++) {
        for (unsigned i = 0; i < term_degree(term); i++) {
            struct operand factor = variable(rebuilder, term->factors[i]);
            if (factor.depth != depth)
                continue;
            product = is_started ? build_shared(rebuilder, LLVMMul, product, factor)
                                 : scale(rebuilder, factor, term->coefficient);
            is_started = true;
        }
    }
    return product;
}

// A sum in the making: subtracting saves negating a term.
struct sum {
    struct operand total;
    bool is_started;
};

static void add_to(struct rebuilder *rebuilder, struct sum *sum, struct operand addend, bool is_negative)
{
    if (sum->is_started || is_negative)
        addend = build_shared(rebuilder, is_negative ? LLVMSub : LLVMAdd,
                              sum->is_started ? sum->total : constant(rebuilder, 0), addend);
    *sum = (struct sum){addend, true};
}

static uint32_t magnitude(uint32_t coefficient)
{
    return MIN(coefficient, -coefficient);
}

static bool has_factor(const struct term *term, uint32_t factor)
{
    for (unsigned i = 0; i < MOST_FACTORS; i++)
        if (term->factors[i] == factor)
            return true;
    return false;
}

// The variable in the most terms, if that is more than one.
static uint32_t commonest_factor(const struct term *terms, unsigned count)
{
    uint32_t best = 0;
    unsigned most = 1;
    for (unsigned i = 0; i < count * MOST_FACTORS; i++) {
        uint32_t factor = terms[i / MOST_FACTORS].factors[i % MOST_FACTORS];
        unsigned users = 0;
        for (unsigned j = 0; factor && j < count; j++)
            users += has_factor(&terms[j], factor);
        if (users > most)
            best = factor, most = users;
    }
    return best;
}

static struct term divide_term(struct term term, uint32_t factor)
{
    assert(has_factor(&term, factor));
    unsigned position = 0;
    while (term.factors[position] != factor)
        position++;
    for (; position < MOST_FACTORS; position++)
        term.factors[position] = position + 1 < MOST_FACTORS ? term.factors[position + 1] : 0;
    return term;
}

// Adds terms to a sum by Horner's rule. They are changed in the process.
static void add_group(struct rebuilder *rebuilder, struct sum *sum, struct term *terms, unsigned count)
{
    assert(count > 0 && count <= MOST_TERMS);
    uint32_t all_bits = 0, common = magnitude(terms[0].coefficient);
    bool are_equal = true;
    for (unsigned i = 0; i < count; i++) {
        all_bits |= terms[i].coefficient;
        are_equal &= magnitude(terms[i].coefficient) == common;
    }
    common = count == 1 ? 1 : are_equal ? common : all_bits & -all_bits;
    for (unsigned i = 0; i < count; i++)
        terms[i].coefficient = (uint32_t)((int64_t)(int32_t)terms[i].coefficient / common);

    struct sum inner = {0};
    struct term multiples[MOST_TERMS];
    unsigned multiple_count = 0;
    uint32_t factor = commonest_factor(terms, count);
    for (unsigned i = 0; factor && i < count; i++)
        if (has_factor(&terms[i], factor))
            multiples[multiple_count++] = divide_term(terms[i], factor);
    if (factor) {
        add_group(rebuilder, &inner, multiples, multiple_count);
        inner.total = build_shared(rebuilder, LLVMMul, inner.total, variable(rebuilder, factor));
    }
    for (int is_negative = 0; is_negative < 2; is_negative++) {
        for (unsigned i = 0; i < count; i++) {
            struct term term = terms[i];
            if ((factor && has_factor(&term, factor)) || ((int32_t)term.coefficient < 0) != is_negative)
                continue;
            term.coefficient = is_negative ? -term.coefficient : term.coefficient;
            add_to(rebuilder, count == 1 ? sum : &inner, build_term(rebuilder, &term), is_negative);
        }
    }
    if (count > 1)
        add_to(rebuilder, sum, scale(rebuilder, inner.total, common), false);
}

struct ranked_term {
    struct term term;
    unsigned depth;
    struct occurrences occurrences;
};

static int compare_groups(const struct ranked_term *a, const struct ranked_term *b)
{
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    if (a->occurrences.count != b->occurrences.count)
        return a->occurrences.count > b->occurrences.count ? -1 : 1;
    if (a->occurrences.fingerprint != b->occurrences.fingerprint)
        return a->occurrences.fingerprint < b->occurrences.fingerprint ? -1 : 1;
    // An unscaled base among scaled indices would keep them from sharing one shift.
    return (b->term.coefficient & 1) - (int)(a->term.coefficient & 1);
}

static int compare_terms(const void *first, const void *second)
{
    const struct ranked_term *a = first, *b = second;
    int order = compare_groups(a, b);
    return order ? order : memcmp(a->term.factors, b->term.factors, sizeof a->term.factors);
}

static struct operand build_polynomial(struct rebuilder *rebuilder, struct sum sum, const struct polynomial *polynomial)
{
    struct ranked_term ranked[MOST_TERMS];
    for (unsigned i = 0; i < polynomial->count; i++) {
        const struct term *term = &polynomial->terms[i];
        ranked[i] = (struct ranked_term){.term = *term, .occurrences = *occurrences_of(rebuilder, term)};
        for (unsigned j = 0; j < term_degree(term); j++)
            ranked[i].depth = MAX(ranked[i].depth, variable(rebuilder, term->factors[j]).depth);
    }
    qsort(ranked, polynomial->count, sizeof *ranked, compare_terms);
    for (unsigned first = 0, count = 0; first < polynomial->count; first += count) {
        struct term group[MOST_TERMS];
        for (count = 0; first + count < polynomial->count && !compare_groups(&ranked[first], &ranked[first + count]);
             count++)
            group[count] = ranked[first + count].term;
        add_group(rebuilder, &sum, group, count);
    }
    if (polynomial->constant || !sum.is_started)
        add_to(rebuilder, &sum, constant(rebuilder, polynomial->constant), false);
    return sum.total;
}

// `difference` is added to `start`.
struct recipe {
    struct sum start;
    struct polynomial difference;
};

static unsigned cost_of(struct rebuilder *rebuilder, const struct recipe *recipe)
{
    rebuilder->is_costing = true;
    rebuilder->cost = 0;
    build_polynomial(rebuilder, recipe->start, &recipe->difference);
    rebuilder->is_costing = false;
    return rebuilder->cost;
}

// A single term may still be cheaper for another coefficient.
static bool is_simpler(const struct polynomial *difference, const struct polynomial *whole)
{
    return difference->count < whole->count || (difference->count == 1 && whole->count == 1);
}

static void rebuild(struct rebuilder *rebuilder, uint32_t index)
{
    struct offset *offset = &rebuilder->offsets.items[index];
    rebuilder->block = LLVMGetInstructionParent(offset->access);
    rebuilder->depth = bridge_loop_depth(rebuilder->lowering->runner, rebuilder->block);
    struct recipe best = {.difference = *offset->polynomial};
    unsigned least = cost_of(rebuilder, &best);
    for (uint32_t back = 1; back <= MIN(index, RECENT_OFFSETS) && least > COST_INSIDE; back++) {
        const struct offset *earlier = offset - back;
        struct recipe recipe = {{earlier->built, true}, *offset->polynomial};
        if (!is_available(rebuilder, earlier->built.value) ||
            !add_polynomial(&recipe.difference, earlier->polynomial, -1U) ||
            !is_simpler(&recipe.difference, offset->polynomial))
            continue;
        unsigned cost = cost_of(rebuilder, &recipe);
        if (cost < least)
            best = recipe, least = cost;
    }
    build_before(rebuilder->lowering->builder, offset->access);
    offset->built = build_polynomial(rebuilder, best.start, &best.difference);
    LLVMSetOperand(offset->access, 1, offset->built.value);
}

void rebuild_addresses(struct lowering *lowering, LLVMValueRef function)
{
    struct arena *arena = &lowering->scratch;
    struct rebuilder rebuilder = {.lowering = lowering,
                                  .arena = arena,
                                  .serves_only_offsets.arena = arena,
                                  .polynomials.arena = arena,
                                  .occurrences.arena = arena,
                                  .operations.arena = arena};
    value_list instructions = order_instructions(arena, function);
    find_offset_arithmetic(&rebuilder, &instructions);
    vector_for_each (instruction, &instructions) {
        if (map_get_number(&rebuilder.serves_only_offsets, *instruction))
            polynomial_of(&rebuilder, *instruction);
        else if (is_lowered_access(*instruction) && LLVMTypeOf(LLVMGetOperand(*instruction, 1)) == lowering->i32)
            add_offset(&rebuilder, *instruction);
    }
    for (uint32_t i = 0; i < rebuilder.offsets.count; i++)
        rebuild(&rebuilder, i);
    bridge_forget_analyses(lowering->runner);
}
