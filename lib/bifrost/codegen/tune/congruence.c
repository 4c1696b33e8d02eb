// An optimistic data-flow analysis: a loop's counter keeps what its start has, until a step shows otherwise.
#include "bifrost/codegen/tune/congruence.h"

#include <assert.h>

enum { DEEPEST_UNIFORM = 5 }; // a test repeats the expression, as a tree

// How a value's low bits follow from its operands'.
enum rule {
    RULE_LEAF,
    RULE_SUM,     // of multiples of them
    RULE_CHOICE,  // it is one of them
    RULE_PRODUCT, // of two that are not constant
};

static unsigned trailing_zeros(uint64_t number)
{
    return (unsigned)__builtin_ctzll(number | 1U << CONGRUENCE_BITS);
}

static enum rule rule_of(LLVMValueRef value)
{
    enum intrinsic intrinsic = called_intrinsic(value);
    if (intrinsic >= INTRINSIC_SMIN && intrinsic <= INTRINSIC_UMAX)
        return RULE_CHOICE;
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMExtractElement:
    case LLVMAdd:
    case LLVMSub:
    case LLVMGetElementPtr:
    case LLVMFreeze: return RULE_SUM;
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt: return MIN(value_bits(value), value_bits(LLVMGetOperand(value, 0))) >= 8 ? RULE_SUM : RULE_LEAF;
    case LLVMOr: return LLVMGetIsDisjoint(value) ? RULE_SUM : RULE_LEAF;
    case LLVMShl: return LLVMIsAConstantInt(LLVMGetOperand(value, 1)) ? RULE_SUM : RULE_LEAF;
    case LLVMMul: return LLVMIsAConstantInt(LLVMGetOperand(value, 1)) ? RULE_SUM : RULE_PRODUCT;
    case LLVMInsertElement:
    case LLVMShuffleVector:
    case LLVMPHI:
    case LLVMSelect: return RULE_CHOICE;
    default: return RULE_LEAF;
    }
}

// Steps through the operands of a sum or a choice. Start with only `value` set.
struct addend {
    LLVMValueRef value, operand;
    unsigned next;
    uint64_t scale, constant; // the addend is scale * operand + constant
    LLVMTypeRef indexed;
};

static bool next_addend(struct lowering *lowering, struct addend *addend)
{
    LLVMValueRef value = addend->value;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    bool takes_first = opcode == LLVMShl || opcode == LLVMMul || opcode == LLVMExtractElement;
    unsigned end = takes_first ? 1 : opcode == LLVMInsertElement ? 2 : operand_count(value);
    addend->next += opcode == LLVMSelect && !addend->next;
    while (addend->next < end && is_vector_type(LLVMTypeOf(value)) && LLVMIsPoison(LLVMGetOperand(value, addend->next)))
        addend->next++; // the lanes that are yet to be filled
    if (addend->next == end)
        return false;
    addend->operand = LLVMGetOperand(value, addend->next);
    addend->constant = 0;
    addend->scale = opcode == LLVMSub && addend->next ? UINT64_MAX
                    : opcode == LLVMShl               ? 1U << MIN(constant_operand(value, 1), CONGRUENCE_BITS)
                    : opcode == LLVMMul               ? constant_operand(value, 1)
                                                      : 1;
    if (opcode == LLVMGetElementPtr && !addend->next) {
        addend->indexed = LLVMArrayType2(LLVMGetGEPSourceElementType(value), 0);
    } else if (opcode == LLVMGetElementPtr) {
        bool is_constant = LLVMIsAConstantInt(addend->operand);
        uint64_t member = is_constant ? (uint64_t)LLVMConstIntGetSExtValue(addend->operand) : 0;
        addend->constant = member_offset(lowering->layout, addend->indexed, member);
        addend->scale = is_constant ? 0 : member_offset(lowering->layout, addend->indexed, 1);
        addend->indexed = member_type(addend->indexed, (unsigned)member);
    }
    addend->next++;
    return true;
}

static struct congruence leaf(struct lowering *lowering, LLVMValueRef value)
{
    if (!is_integer_type(scalar_type(LLVMTypeOf(value))) && !is_pointer_type(LLVMTypeOf(value)))
        return (struct congruence){0};
    struct known_bits known = bridge_known_bits(lowering->module, value);
    uint8_t bits = (uint8_t)trailing_zeros(~(known.zeros | known.ones));
    return (struct congruence){(uint8_t)(known.ones % (1U << bits)), bits, bits, 0};
}

static struct congruence *record(struct congruences *congruences, LLVMValueRef value, struct congruence congruence)
{
    struct congruence *kept = arena_copy(&congruences->lowering->scratch, &congruence, sizeof congruence);
    map_put(&congruences->known, value, kept);
    return kept;
}

// Such a value is tested as it is. Taking a sum apart would find the constant in `width - 1`.
static bool is_tested_whole(LLVMValueRef value, struct congruence congruence)
{
    return congruence.uniform_depth && is_integer_type(LLVMTypeOf(value)) && !LLVMIsConstant(value) &&
           (rule_of(value) != RULE_SUM || LLVMIsAExtractElementInst(value));
}

static struct congruence uniform_leaf(struct lowering *lowering, LLVMValueRef value, unsigned depth)
{
    struct congruence congruence = leaf(lowering, value);
    congruence.uniform_depth = (uint8_t)depth;
    if (is_tested_whole(value, congruence) && !congruence.residue)
        congruence.possible_bits = CONGRUENCE_BITS;
    return congruence;
}

struct congruence congruence_of(struct congruences *congruences, LLVMValueRef value)
{
    struct congruence *known = map_get(&congruences->known, value);
    if (known || LLVMIsAInstruction(value))
        return known ? *known : (struct congruence){0};
    bool is_uniform = !LLVMIsAArgument(value) || is_kernel(LLVMGetParamParent(value));
    return *record(congruences, value, uniform_leaf(congruences->lowering, value, is_uniform));
}

// Whether it gives all work-items the same if its operands are the same, wherever it is put.
static bool keeps_uniform(LLVMValueRef instruction)
{
    enum intrinsic intrinsic = called_intrinsic(instruction);
    if (LLVMIsACallInst(instruction))
        return intrinsic == INTRINSIC_GLOBAL_SIZE || intrinsic == INTRINSIC_ENQUEUED_LOCAL_SIZE ||
               intrinsic == INTRINSIC_LOCAL_SIZE || intrinsic == INTRINSIC_NUM_GROUPS ||
               intrinsic == INTRINSIC_GLOBAL_OFFSET || intrinsic_is_arithmetic(intrinsic);
    if (LLVMIsALoadInst(instruction)) { // of a member of a by-value argument
        LLVMValueRef root = bridge_underlying_object(accessed_pointer(instruction));
        if (!LLVMIsAArgument(root) || LLVMGetPointerAddressSpace(LLVMTypeOf(root)) != ADDRESS_PRIVATE)
            return false;
    }
    return bridge_can_speculate(instruction);
}

static unsigned uniform_depth(struct congruences *congruences, LLVMValueRef instruction)
{
    unsigned deepest = 0;
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        unsigned depth = congruence_of(congruences, LLVMGetOperand(instruction, i)).uniform_depth;
        if (!depth || depth == DEEPEST_UNIFORM)
            return 0;
        deepest = MAX(deepest, depth);
    }
    return keeps_uniform(instruction) ? deepest + 1 : 0;
}

static void limit_bits(struct congruence *result, struct congruence part, unsigned spare)
{
    result->certain_bits = (uint8_t)MIN(result->certain_bits, part.certain_bits + spare);
    result->possible_bits = (uint8_t)MIN(result->possible_bits, part.possible_bits + spare);
}

// With x and y for what is unknown, (x + c) * (y + d) is x * y + x * d + y * c + c * d.
static struct congruence product_of(struct congruence a, struct congruence b)
{
    struct congruence result = {(uint8_t)(a.residue * b.residue), MIN(a.certain_bits + b.certain_bits, CONGRUENCE_BITS),
                                MIN(a.possible_bits + b.possible_bits, CONGRUENCE_BITS), 0};
    limit_bits(&result, a, trailing_zeros(b.residue));
    limit_bits(&result, b, trailing_zeros(a.residue));
    return result;
}

// `old` is null the first time, when a phi knows only of the edges that enter its loop. That fixes each residue, so
// later rounds can only lose bits.
static struct congruence evaluate(struct congruences *congruences, LLVMValueRef value, const struct congruence *old)
{
    enum rule rule = rule_of(value);
    if (rule == RULE_PRODUCT)
        return product_of(congruence_of(congruences, LLVMGetOperand(value, 0)),
                          congruence_of(congruences, LLVMGetOperand(value, 1)));
    struct congruence result = {old && rule == RULE_CHOICE ? old->residue : 0, CONGRUENCE_BITS, CONGRUENCE_BITS, 0};
    bool has_residue = old;
    for (struct addend addend = {.value = value}; next_addend(congruences->lowering, &addend);) {
        if (!old && LLVMIsAInstruction(addend.operand) && !map_get(&congruences->known, addend.operand))
            continue;
        struct congruence part = congruence_of(congruences, addend.operand);
        limit_bits(&result, part, trailing_zeros(addend.scale));
        if (rule == RULE_SUM || !has_residue)
            result.residue += (uint8_t)(addend.scale * part.residue + addend.constant);
        if (rule == RULE_CHOICE)
            limit_bits(&result, (struct congruence){0}, trailing_zeros(result.residue ^ part.residue));
        has_residue = true;
    }
    return result;
}

// The instructions that the pointers are made from, each after its operands unless it is a phi.
static value_list find_slice(struct lowering *lowering, LLVMValueRef function, const value_list *pointers)
{
    struct map is_needed = {.arena = &lowering->scratch};
    value_list pending = {0}, slice = order_instructions(&lowering->scratch, function);
    vector_for_each (pointer, pointers)
        vector_push(&lowering->scratch, &pending, *pointer);
    while (pending.count) {
        LLVMValueRef value = vector_pop(&pending);
        if (!LLVMIsAInstruction(value) || map_get_number(&is_needed, value))
            continue;
        map_put_number(&is_needed, value, true);
        for (unsigned i = 0; i < operand_count(value); i++)
            vector_push(&lowering->scratch, &pending, LLVMGetOperand(value, i));
    }
    uint32_t count = 0;
    vector_for_each (instruction, &slice)
        if (map_get_number(&is_needed, *instruction))
            slice.items[count++] = *instruction;
    slice.count = count;
    return slice;
}

struct congruences find_congruences(struct lowering *lowering, LLVMValueRef function, const value_list *pointers)
{
    struct congruences congruences = {.lowering = lowering, .known.arena = &lowering->scratch};
    value_list slice = find_slice(lowering, function, pointers), derived = {0};
    vector_for_each (value, &slice) {
        struct congruence result = {.uniform_depth = (uint8_t)uniform_depth(&congruences, *value)};
        unsigned depth = result.uniform_depth;
        if (rule_of(*value) == RULE_LEAF || is_tested_whole(*value, result)) {
            result = uniform_leaf(lowering, *value, depth);
        } else {
            result = evaluate(&congruences, *value, NULL);
            result.uniform_depth = (uint8_t)depth;
            vector_push(&lowering->scratch, &derived, *value);
        }
        record(&congruences, *value, result);
    }
    for (bool changed = true; changed;) {
        changed = false;
        vector_for_each (value, &derived) {
            struct congruence *old = map_get(&congruences.known, *value), new = evaluate(&congruences, *value, old);
            changed |= new.certain_bits < old->certain_bits || new.possible_bits < old->possible_bits;
            limit_bits(old, new, 0);
        }
    }
    return congruences;
}

struct requirement {
    LLVMValueRef value;
    int bits;
};

void require_congruence(struct congruences *congruences, struct congruence_conditions *conditions, LLVMValueRef value,
                        unsigned bits)
{
    struct arena *arena = conditions->bits.arena = &congruences->lowering->scratch;
    VECTOR(struct requirement) pending = {0};
    vector_push(arena, &pending, (struct requirement){value, (int)bits});
    while (pending.count) {
        struct requirement next = vector_pop(&pending);
        struct congruence congruence = congruence_of(congruences, next.value);
        int earlier = (int)map_get_number(&conditions->bits, next.value);
        if (next.bits <= MAX(congruence.certain_bits, earlier))
            continue;
        assert(next.bits <= congruence.possible_bits);
        map_put_number(&conditions->bits, next.value, (uint32_t)next.bits);
        if (is_tested_whole(next.value, congruence)) {
            if (!earlier)
                vector_push(arena, &conditions->values, next.value);
        } else if (rule_of(next.value) == RULE_PRODUCT) {
            LLVMValueRef x = LLVMGetOperand(next.value, 0), y = LLVMGetOperand(next.value, 1);
            struct congruence a = congruence_of(congruences, x), b = congruence_of(congruences, y);
            // A factor that the launch shares is the likelier to be a stride, so it gives all that it can.
            int from_a =
                a.uniform_depth ? MIN(a.possible_bits, next.bits - b.certain_bits) : next.bits - b.possible_bits;
            from_a = MAX(MAX(from_a, a.certain_bits), next.bits - (int)trailing_zeros(b.residue));
            vector_push(arena, &pending, (struct requirement){x, from_a});
            vector_push(arena, &pending,
                        (struct requirement){y, next.bits - MIN(from_a, (int)trailing_zeros(a.residue))});
        } else {
            for (struct addend addend = {.value = next.value}; next_addend(congruences->lowering, &addend);)
                vector_push(arena, &pending,
                            (struct requirement){addend.operand, next.bits - (int)trailing_zeros(addend.scale)});
        }
    }
}

static LLVMValueRef repeat_expression(LLVMBuilderRef builder, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value))
        return value;
    LLVMValueRef copy = LLVMInstructionClone(value);
    for (unsigned i = 0; i < operand_count(value); i++)
        LLVMSetOperand(copy, i, repeat_expression(builder, LLVMGetOperand(value, i)));
    LLVMInsertIntoBuilder(builder, copy);
    return copy;
}

LLVMValueRef build_congruence_test(struct lowering *lowering, const struct congruence_conditions *conditions)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef stray_bits = NULL;
    for (unsigned bits = 1; bits <= CONGRUENCE_BITS; bits++) {
        LLVMValueRef all = NULL;
        vector_for_each (value, &conditions->values) {
            if (map_get_number(&conditions->bits, *value) != bits)
                continue;
            LLVMValueRef word =
                LLVMBuildIntCast2(builder, repeat_expression(builder, *value), lowering->i32, false, "");
            all = all ? LLVMBuildOr(builder, all, word, "") : word;
        }
        all = all ? build_with_constant(builder, LLVMAnd, all, (1U << bits) - 1) : NULL;
        stray_bits = all && stray_bits ? LLVMBuildOr(builder, stray_bits, all, "") : all ? all : stray_bits;
    }
    return LLVMBuildIsNull(builder, LLVMBuildFreeze(builder, stray_bits, ""), "");
}
