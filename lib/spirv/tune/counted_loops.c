// Recognises counted loops, and decides how far to unroll each.
#include "spirv/tune/tune.h"

// Unrolling saves about four instructions a turn, and lets neighbouring loads merge. On RADV that was worth more than
// a twentieth for bodies up to these sizes, and little beyond.
enum { LARGEST_FOURFOLD_BODY = 40, LARGEST_TWOFOLD_BODY = 64 };
// Mesa unrolls a loop of up to this many turns itself, and other drivers do as much.
enum { MOST_TURNS_LEFT_TO_DRIVER = 32 };
// What a pragma may ask for, in instructions after unrolling. It only bounds the time that a driver takes.
enum { LARGEST_UNROLLED_BODY = 4096 };
// Roughly what a driver or our library makes of a division or a root, and of a call. On 64 bits those are calls.
enum { COSTLY_OPERATION = 12, CALL = 64 };

static const struct {
    LLVMIntPredicate inverse, swapped, strict;
} predicates[] = {
    [LLVMIntEQ] = {LLVMIntNE, LLVMIntEQ, LLVMIntEQ},     [LLVMIntNE] = {LLVMIntEQ, LLVMIntNE, LLVMIntNE},
    [LLVMIntUGT] = {LLVMIntULE, LLVMIntULT, LLVMIntUGT}, [LLVMIntUGE] = {LLVMIntULT, LLVMIntULE, LLVMIntUGT},
    [LLVMIntULT] = {LLVMIntUGE, LLVMIntUGT, LLVMIntULT}, [LLVMIntULE] = {LLVMIntUGT, LLVMIntUGE, LLVMIntULT},
    [LLVMIntSGT] = {LLVMIntSLE, LLVMIntSLT, LLVMIntSGT}, [LLVMIntSGE] = {LLVMIntSLT, LLVMIntSLE, LLVMIntSGT},
    [LLVMIntSLT] = {LLVMIntSGE, LLVMIntSGT, LLVMIntSLT}, [LLVMIntSLE] = {LLVMIntSGT, LLVMIntSGE, LLVMIntSLT},
};

static bool is_in_loop(const struct map *blocks, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && map_get_number(blocks, LLVMGetInstructionParent(value));
}

// The one block that leaves the loop, if it is also the one that goes back.
static LLVMBasicBlockRef find_exiting_latch(const struct loop_summary *summary, const struct map *blocks)
{
    LLVMBasicBlockRef latch = NULL;
    for (unsigned i = 0; i < summary->block_count; i++) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(summary->blocks[i]);
        unsigned leaving = 0, returning = 0;
        for (unsigned edge = 0; edge < LLVMGetNumSuccessors(branch); edge++) {
            leaving += !map_get_number(blocks, LLVMGetSuccessor(branch, edge));
            returning += LLVMGetSuccessor(branch, edge) == summary->blocks[0];
        }
        if (leaving != returning || (leaving && (latch || !LLVMIsABranchInst(branch))))
            return NULL;
        latch = leaving ? summary->blocks[i] : latch;
    }
    return latch;
}

static bool find_counter(const struct map *blocks, struct counted_loop *loop)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(loop->next);
    if (opcode != LLVMAdd && opcode != LLVMSub)
        return false;
    unsigned side = opcode == LLVMAdd && is_in_loop(blocks, LLVMGetOperand(loop->next, 1));
    loop->counter = LLVMGetOperand(loop->next, side);
    loop->step = LLVMGetOperand(loop->next, !side);
    loop->counts_down = opcode == LLVMSub;
    if (LLVMIsAConstantInt(loop->step) && value_bits(loop->step) <= 64 && LLVMConstIntGetSExtValue(loop->step) < 0) {
        loop->step = LLVMConstNeg(loop->step);
        loop->counts_down = !loop->counts_down;
    }
    return LLVMIsAPHINode(loop->counter) && LLVMGetInstructionParent(loop->counter) == loop->blocks[0] &&
           incoming_from(loop->counter, loop->latch) == loop->next && !is_in_loop(blocks, loop->step) &&
           (value_bits(loop->counter) == 32 || value_bits(loop->counter) == 64);
}

// A counter that is short of the bound is also unequal to it.
static bool find_ordering(struct counted_loop *loop)
{
    LLVMIntPredicate predicate = loop->repeats_if;
    if (predicate == LLVMIntNE)
        predicate = loop->counts_down ? LLVMIntSGT : LLVMIntSLT;
    loop->is_before = predicates[predicate].strict;
    loop->includes_bound = loop->is_before != predicate;
    bool is_above = loop->is_before == LLVMIntUGT || loop->is_before == LLVMIntSGT;
    return predicate != LLVMIntEQ && is_above == loop->counts_down;
}

// How `left` compares with the other operand of the branch's test when it goes to `target`.
static LLVMIntPredicate predicate_towards(LLVMValueRef branch, LLVMValueRef left, LLVMBasicBlockRef target)
{
    LLVMValueRef test = LLVMGetCondition(branch);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    predicate = LLVMGetOperand(test, 0) == left ? predicate : predicates[predicate].swapped;
    return LLVMGetSuccessor(branch, 0) == target ? predicate : predicates[predicate].inverse;
}

static LLVMValueRef test_of(LLVMValueRef branch)
{
    return LLVMIsABranchInst(branch) && LLVMIsConditional(branch) ? LLVMIsAICmpInst(LLVMGetCondition(branch)) : NULL;
}

// Rotating a for loop leaves a copy of its test before the preheader, unless that folds.
static bool is_guarded(LLVMBuilderRef builder, const struct counted_loop *loop)
{
    LLVMValueRef start = incoming_from(loop->counter, loop->preheader), entry = LLVMBasicBlockAsValue(loop->preheader);
    if (LLVMIsAConstantInt(start) && LLVMIsAConstantInt(loop->bound))
        return !LLVMIsNull(LLVMBuildICmp(builder, loop->repeats_if, start, loop->bound, ""));
    LLVMValueRef branch = has_one_use(entry) ? LLVMGetUser(LLVMGetFirstUse(entry)) : NULL,
                 test = branch ? test_of(branch) : NULL;
    if (!test)
        return false;
    unsigned side = LLVMGetOperand(test, 1) == start;
    LLVMIntPredicate predicate = predicate_towards(branch, start, loop->preheader);
    // InstCombine writes 0 < n as n != 0.
    bool is_above_zero = predicate == LLVMIntNE && loop->repeats_if == LLVMIntULT && LLVMIsNull(start);
    return LLVMGetOperand(test, side) == start && LLVMGetOperand(test, !side) == loop->bound &&
           (predicate == loop->repeats_if || is_above_zero);
}

bool find_counted_loop(struct lowering *lowering, const struct loop_summary *summary, struct counted_loop *loop)
{
    struct arena *arena = &lowering->scratch;
    if (!summary->is_innermost || !summary->preheader)
        return false;
    struct map blocks = {.arena = arena};
    for (unsigned i = 0; i < summary->block_count; i++)
        map_put_number(&blocks, summary->blocks[i], true);
    *loop = (struct counted_loop){
        .blocks = arena_copy(arena, summary->blocks, summary->block_count * sizeof(LLVMBasicBlockRef)),
        .block_count = summary->block_count,
        .preheader = summary->preheader,
        .latch = find_exiting_latch(summary, &blocks),
    };
    LLVMValueRef branch = loop->latch ? LLVMGetBasicBlockTerminator(loop->latch) : NULL;
    LLVMValueRef test = branch ? test_of(branch) : NULL;
    if (!test)
        return false;
    unsigned side = is_in_loop(&blocks, LLVMGetOperand(test, 1));
    loop->next = LLVMGetOperand(test, side);
    loop->bound = LLVMGetOperand(test, !side);
    loop->repeats_if = predicate_towards(branch, loop->next, loop->blocks[0]);
    if (is_in_loop(&blocks, loop->bound) || !find_counter(&blocks, loop) || !find_ordering(loop))
        return false;
    loop->is_guarded = is_guarded(lowering->builder, loop);
    return true;
}

// In a GPU's instructions, each of which does one lane.
static unsigned instruction_size(const struct lowering *lowering, LLVMValueRef instruction)
{
    unsigned lanes = lane_count(LLVMTypeOf(instruction)), bits = value_bits(instruction);
    unsigned costly = bits == 64 ? CALL : COSTLY_OPERATION;
    // Drivers widen bytes to compute on them, and pack them again.
    if (bits == 8 && lanes > 1)
        lanes *= 2;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMPHI:
    case LLVMFreeze:
    case LLVMBitCast:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector: return 0;
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem:
    case LLVMFDiv: return lanes * costly;
    case LLVMLoad:
    case LLVMStore: {
        // One that is not aligned to words goes in pieces, which must be put together.
        unsigned bytes = (unsigned)accessed_bytes(lowering->layout, instruction),
                 alignment = LLVMGetAlignment(instruction);
        return alignment < MIN(bytes, 4) ? 8 * bytes / alignment : (bytes + 15) / 16;
    }
    case LLVMCall:
        switch (called_intrinsic(instruction)) {
        case INTRINSIC_NONE: return LLVMIsAIntrinsicInst(instruction) ? lanes : CALL;
        case INTRINSIC_SQRT: return lanes * costly;
        case INTRINSIC_FMA: return lanes * (lowering->target->has_exact_fma ? 1 : CALL);
        default: return lanes;
        }
    default: return lanes;
    }
}

// A loop that starts at a work-item's own position and only maps elements often has one turn, which the test for a
// longer run would slow down. One that starts at a constant, or sums something up, is worth the bet.
static bool is_likely_long(const struct counted_loop *loop)
{
    for_each_phi (phi, loop->blocks[0])
        if (phi != loop->counter || LLVMIsConstant(incoming_from(phi, loop->preheader)))
            return true;
    return false;
}

// OpenCV gives each work-item a row or two by `y < min(rows, first + 1)`.
static bool has_few_turns(const struct counted_loop *loop)
{
    enum { FEW_TURNS = 4 };
    for (unsigned side = 0; called_intrinsic(loop->bound) == INTRINSIC_SMIN && side < 2; side++) {
        LLVMValueRef end = LLVMGetOperand(loop->bound, side);
        if (LLVMGetInstructionOpcode(end) == LLVMAdd && LLVMIsAConstantInt(LLVMGetOperand(end, 1)) &&
            LLVMGetOperand(end, 0) == incoming_from(loop->counter, loop->preheader))
            return constant_operand(end, 1) < FEW_TURNS;
    }
    return false;
}

unsigned choose_unroll_count(const struct lowering *lowering, const struct counted_loop *loop)
{
    unsigned size = 1;
    for (unsigned i = 0; i < loop->block_count; i++) {
        for_each_instruction (instruction, loop->blocks[i]) {
            // Work-items that ran different copies of a barrier or subgroup operation would never meet.
            if (is_convergent(instruction))
                return 1;
            size += instruction_size(lowering, instruction);
        }
    }
    LLVMValueRef wanted = find_loop_hint(loop->latch, "llvm.loop.unroll.count");
    if (wanted)
        return MAX(MIN(constant_operand(wanted, 1), LARGEST_UNROLLED_BODY / size), 1);
    if (size > LARGEST_TWOFOLD_BODY || find_loop_hint(loop->latch, "llvm.loop.unroll.disable") ||
        !is_likely_long(loop) || has_few_turns(loop))
        return 1;
    unsigned trip_count = bridge_trip_count(lowering->runner, loop->blocks[0], false);
    return trip_count && trip_count <= MOST_TURNS_LEFT_TO_DRIVER ? 1 : size <= LARGEST_FOURFOLD_BODY ? 4 : 2;
}
