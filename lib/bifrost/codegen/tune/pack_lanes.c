// Does like operations on two halves, two shorts or four bytes as one. Libraries' tile macros are written in scalars:
//
//     c0 = fma(a, b.x, c0)
//     c1 = fma(a, b.y, c1)    =>    c = fma((half2)a, b, c)
//
// A pack starts where scalars are put into a vector, or where like values go round a loop, and grows towards their
// operands, through phis too. Operands that cannot be packed are gathered. That takes at most an instruction of either
// unit, and none for a constant, a repeated value or lanes of one word, so every pack is taken.
//
// LLVM's SLP vectoriser stops at a depth of 12 and schedules each tree anew. Here a pack simply goes where its last
// member was, provided that no member is needed before then. Vectors must have been split into words.
#include "bifrost/codegen/tune/tune.h"

#include <assert.h>
#include <stdlib.h>

enum { MOST_LANES = 4, MOST_OPERANDS = 3 };

struct pack {
    LLVMValueRef members[MOST_LANES], last, vector;
    unsigned count;
    uint32_t position; // of the last
};

struct packer {
    struct lowering *lowering;
    struct map positions; // of instructions, which grow along each path from the entry
    struct map packs;     // by member
    VECTOR(struct pack *) all;
    uint32_t grown; // how many of those have had their operands tried
};

// How many values of this type fill a word, if more than one does.
static unsigned lanes_for(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    unsigned bits = is_integer_type(type) || is_float_type(type) ? scalar_bits(type) : 0;
    return bits == 8 || bits == 16 ? 32 / bits : 0;
}

static bool is_flag(LLVMValueRef value)
{
    return value_bits(value) == 1;
}

// Whether it has a form on `count` lanes whose operands each fill a word.
static bool has_packed_form(LLVMValueRef value, unsigned count)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    enum intrinsic intrinsic = called_intrinsic(value);
    if (opcode == LLVMICmp || opcode == LLVMFCmp)
        return has_one_use(value) && lanes_for(LLVMGetOperand(value, 0)) == count;
    if (lanes_for(value) != count)
        return false;
    if (opcode == LLVMSelect)
        return true;
    if (opcode == LLVMBitCast || (opcode >= LLVMFPToUI && opcode <= LLVMSIToFP))
        return lanes_for(LLVMGetOperand(value, 0)) == count;
    if (opcode == LLVMCall)
        return (intrinsic >= INTRINSIC_FABS && intrinsic <= INTRINSIC_COPYSIGN) ||
               (intrinsic >= INTRINSIC_SMIN && intrinsic <= INTRINSIC_UMAX) ||
               (intrinsic >= INTRINSIC_SADD_SAT && intrinsic <= INTRINSIC_URHADD);
    return opcode == LLVMPHI || opcode == LLVMFNeg || LLVMIsABinaryOperator(value);
}

static bool are_alike(LLVMValueRef a, LLVMValueRef b)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(a);
    return opcode == LLVMGetInstructionOpcode(b) && LLVMTypeOf(a) == LLVMTypeOf(b) &&
           LLVMGetInstructionParent(a) == LLVMGetInstructionParent(b) && called_function(a) == called_function(b) &&
           LLVMTypeOf(LLVMGetOperand(a, 0)) == LLVMTypeOf(LLVMGetOperand(b, 0)) &&
           (opcode != LLVMICmp || LLVMGetICmpPredicate(a) == LLVMGetICmpPredicate(b)) &&
           (opcode != LLVMFCmp || LLVMGetFCmpPredicate(a) == LLVMGetFCmpPredicate(b));
}

static uint32_t final_position(const struct packer *packer, LLVMValueRef instruction)
{
    const struct pack *pack = map_get(&packer->packs, instruction);
    return pack ? pack->position : map_get_number(&packer->positions, instruction);
}

static bool can_wait_until(const struct packer *packer, LLVMValueRef member, uint32_t position)
{
    for_each_use (use, member)
        if (!LLVMIsAPHINode(LLVMGetUser(use)) && final_position(packer, LLVMGetUser(use)) <= position)
            return false;
    return true;
}

static bool are_all_same(const LLVMValueRef *values, unsigned count)
{
    return values[0] == values[1] && values[0] == values[count - 1] && values[0] == values[count / 2];
}

static void find_operands(const struct pack *pack, unsigned index, LLVMValueRef operands[MOST_LANES])
{
    LLVMValueRef model = pack->members[0];
    for (unsigned lane = 0; lane < pack->count; lane++)
        operands[lane] = LLVMIsAPHINode(model) &&
                                 LLVMGetIncomingBlock(pack->members[lane], index) != LLVMGetIncomingBlock(model, index)
                             ? incoming_from(pack->members[lane], LLVMGetIncomingBlock(model, index))
                             : LLVMGetOperand(pack->members[lane], index);
}

static void set_pack(struct packer *packer, const struct pack *pack, struct pack *entry)
{
    for (unsigned lane = 0; lane < pack->count; lane++)
        map_put(&packer->packs, pack->members[lane], entry);
}

static bool try_pack(struct packer *packer, const LLVMValueRef *values, unsigned count)
{
    struct pack candidate = {.count = count};
    for (unsigned lane = 0; lane < count; lane++) {
        LLVMValueRef value = candidate.members[lane] = values[lane];
        if (!value || !LLVMIsAInstruction(value) || map_get(&packer->packs, value) || !has_packed_form(value, count) ||
            !are_alike(value, values[0]))
            return false;
        for (unsigned earlier = 0; earlier < lane; earlier++)
            if (values[earlier] == value)
                return false;
        if (final_position(packer, value) > candidate.position)
            candidate.position = final_position(packer, candidate.last = value);
    }
    for (unsigned lane = 0; lane < count && !LLVMIsAPHINode(values[0]); lane++)
        if (!can_wait_until(packer, values[lane], candidate.position))
            return false;
    struct pack *pack = arena_copy(&packer->lowering->scratch, &candidate, sizeof candidate);
    set_pack(packer, pack, pack);
    if (LLVMIsASelectInst(values[0])) {
        // A mask made of scalars would cost more than the selects.
        LLVMValueRef conditions[MOST_LANES];
        find_operands(pack, 0, conditions);
        if (!are_all_same(conditions, count) && !try_pack(packer, conditions, count)) {
            set_pack(packer, pack, NULL);
            return false;
        }
    }
    vector_push(&packer->lowering->scratch, &packer->all, pack);
    return true;
}

static void grow_from(struct packer *packer, const LLVMValueRef *seeds, unsigned count)
{
    try_pack(packer, seeds, count);
    while (packer->grown < packer->all.count) {
        const struct pack *pack = packer->all.items[packer->grown++];
        for (unsigned i = LLVMIsASelectInst(pack->last) != NULL; i < operand_count(pack->last); i++) {
            LLVMValueRef operands[MOST_LANES];
            find_operands(pack, i, operands);
            try_pack(packer, operands, pack->count);
        }
    }
}

static void seed_from_vector(struct packer *packer, LLVMValueRef vector)
{
    LLVMValueRef lanes[MOST_LANES] = {0};
    unsigned count = lanes_for(LLVMGetOperand(vector, 1));
    if (count != lane_count(LLVMTypeOf(vector)))
        return;
    for (unsigned i = 0; i < count && LLVMIsAInsertElementInst(vector); i++, vector = LLVMGetOperand(vector, 0)) {
        if (!lanes[constant_operand(vector, 2)])
            lanes[constant_operand(vector, 2)] = LLVMGetOperand(vector, 1);
        // Each lane may have been inserted as soon as it was made, which would leave the pack no place.
        LLVMValueRef partial = LLVMGetOperand(vector, 0);
        if (LLVMIsAInsertElementInst(partial) && has_one_use(partial) &&
            LLVMGetInstructionParent(partial) == LLVMGetInstructionParent(vector)) {
            bridge_speculate_before(partial, vector);
            map_put_number(&packer->positions, partial, map_get_number(&packer->positions, vector));
        }
    }
    grow_from(packer, lanes, count);
}

// The value that a phi gets from later in the code, if that could be packed.
static LLVMValueRef next_value(const struct packer *packer, LLVMValueRef phi)
{
    for (unsigned i = 0; lanes_for(phi) && !map_get(&packer->packs, phi) && i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        if (LLVMIsAInstruction(value) && final_position(packer, value) > final_position(packer, phi))
            return has_packed_form(value, lanes_for(phi)) ? value : NULL;
    }
    return NULL;
}

// Neighbouring phis were neighbouring elements of an array.
static void seed_from_phis(struct packer *packer, LLVMBasicBlockRef block)
{
    LLVMValueRef phis[MOST_LANES], model = NULL;
    unsigned count = 0;
    for_each_phi (phi, block) {
        LLVMValueRef next = next_value(packer, phi);
        if (!next)
            continue;
        if (!count || !are_alike(next, model))
            count = 0, model = next;
        phis[count++] = phi;
        if (count == lanes_for(phi)) {
            grow_from(packer, phis, count);
            count = 0;
        }
    }
}

static LLVMValueRef gather(struct lowering *lowering, const struct pack *pack, unsigned index)
{
    LLVMValueRef operands[MOST_LANES];
    find_operands(pack, index, operands);
    if (is_flag(operands[0]) && are_all_same(operands, pack->count))
        return operands[0];
    LLVMValueRef whole = LLVMIsAExtractElementInst(operands[0]) ? LLVMGetOperand(operands[0], 0) : NULL;
    LLVMTypeRef type = vector_of(LLVMTypeOf(operands[0]), pack->count);
    for (unsigned lane = 0; lane < pack->count; lane++)
        if (!LLVMIsAExtractElementInst(operands[lane]) || LLVMGetOperand(operands[lane], 0) != whole ||
            constant_operand(operands[lane], 1) != lane)
            whole = NULL;
    if (whole && LLVMTypeOf(whole) == type)
        return whole;
    assert(!is_flag(operands[0]));
    whole = LLVMGetPoison(type);
    for (unsigned lane = 0; lane < pack->count; lane++)
        whole = LLVMBuildInsertElement(lowering->builder, whole, operands[lane], constant_i32(lowering, lane), "");
    return whole;
}

static void build_pack(struct lowering *lowering, struct pack *pack)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMTypeRef type = vector_of(LLVMTypeOf(pack->last), pack->count);
    build_before(builder, pack->last);
    if (LLVMIsAPHINode(pack->last)) {
        pack->vector = LLVMBuildPhi(builder, type, "");
        LLVMValueRef after = pack->last;
        while (LLVMIsAPHINode(after))
            after = LLVMGetNextInstruction(after);
        build_before(builder, after);
    } else {
        LLVMValueRef operands[MOST_OPERANDS];
        for (unsigned i = 0; i < operand_count(pack->last); i++)
            operands[i] = gather(lowering, pack, i);
        // The pack may take only the liberties that every member may.
        for (unsigned lane = 0; lane < pack->count && LLVMCanValueUseFastMathFlags(pack->last); lane++)
            LLVMSetFastMathFlags(pack->last,
                                 LLVMGetFastMathFlags(pack->last) & LLVMGetFastMathFlags(pack->members[lane]));
        pack->vector = build_like(builder, pack->last, type, operands);
    }
    for (unsigned lane = 0; lane < pack->count; lane++)
        LLVMReplaceAllUsesWith(pack->members[lane],
                               LLVMBuildExtractElement(builder, pack->vector, constant_i32(lowering, lane), ""));
}

static void fill_phi(struct lowering *lowering, const struct pack *pack)
{
    struct map gathered = {.arena = &lowering->scratch}; // edges from one block must bring one value
    for (unsigned i = 0; i < LLVMCountIncoming(pack->members[0]); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(pack->members[0], i);
        build_before(lowering->builder, LLVMGetBasicBlockTerminator(from));
        LLVMValueRef value = map_get(&gathered, from) ? map_get(&gathered, from) : gather(lowering, pack, i);
        map_put(&gathered, from, value);
        LLVMAddIncoming(pack->vector, &value, &from, 1);
    }
}

static int compare_packs(const void *first, const void *second)
{
    return (*(struct pack *const *)first)->position < (*(struct pack *const *)second)->position ? -1 : 1;
}

static bool has_narrow_arithmetic(LLVMValueRef function)
{
    for_each_instruction_in_function (instruction, function)
        if (lanes_for(instruction) && !LLVMIsACastInst(instruction) &&
            has_packed_form(instruction, lanes_for(instruction)))
            return true;
    return false;
}

void pack_lanes(struct lowering *lowering, LLVMValueRef function)
{
    if (!has_narrow_arithmetic(function))
        return;
    struct arena *arena = &lowering->scratch;
    struct packer packer = {.lowering = lowering, .positions.arena = arena, .packs.arena = arena};
    value_list instructions = order_instructions(arena, function);
    for (uint32_t i = 0; i < instructions.count; i++)
        map_put_number(&packer.positions, instructions.items[i], i + 1);
    for (uint32_t i = instructions.count; i-- > 0;)
        if (LLVMIsAInsertElementInst(instructions.items[i]))
            seed_from_vector(&packer, instructions.items[i]);
    for_each_block (block, function)
        seed_from_phis(&packer, block);
    if (!packer.all.count)
        return;

    qsort((void *)packer.all.items, packer.all.count, sizeof(struct pack *), compare_packs);
    vector_for_each (pack, &packer.all)
        build_pack(lowering, *pack);
    vector_for_each (pack, &packer.all)
        if (LLVMIsAPHINode((*pack)->last))
            fill_phi(lowering, *pack);
    vector_for_each (pack, &packer.all)
        for (unsigned lane = 0; lane < (*pack)->count; lane++)
            LLVMInstructionEraseFromParent((*pack)->members[lane]);
}
