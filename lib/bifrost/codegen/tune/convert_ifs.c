// Replaces short conditional code by selects, and chains of cheap tests by one branch.
// A warp whose threads disagree runs both sides anyway, and each branch ends a clause, so this goes much further than
// LLVM's own folding:
//
//     if (a < b)                    t = x * y + 1
//         r = x * y + 1       =>    r = a < b ? t : r
//
// Nothing that reads memory or could trap is moved.
#include "bifrost/codegen/tune/tune.h"

#include <string.h>

// In instructions, selects included. A branch with its test and its two clause boundaries costs about four tuples,
// which hold eight. With two sides there is also a jump.
enum { MOST_FOR_ONE_SIDE = 8, MOST_FOR_BOTH_SIDES = 14, TOO_DEAR = 1000 };

static unsigned cost_of(LLVMValueRef instruction)
{
    return bridge_can_speculate(instruction) && !LLVMIsALoadInst(instruction) ? estimate_size(instruction) : TOO_DEAR;
}

// What it costs to run `block` unconditionally. It must be reached only from one branch.
static unsigned speculation_cost(LLVMBasicBlockRef block)
{
    if (!has_one_use(LLVMBasicBlockAsValue(block)) || !LLVMIsABranchInst(LLVMGetBasicBlockTerminator(block)))
        return TOO_DEAR;
    unsigned cost = 0;
    for_each_instruction (instruction, block)
        if (!LLVMIsATerminatorInst(instruction) && (cost += cost_of(instruction)) >= TOO_DEAR)
            break;
    return cost;
}

static unsigned select_cost(LLVMBasicBlockRef join, LLVMBasicBlockRef first, LLVMBasicBlockRef second)
{
    enum { MOST_EDGES = 64 }; // finding an edge takes linear time
    unsigned cost = 0;
    for_each_phi (phi, join) {
        if (LLVMCountIncoming(phi) > MOST_EDGES)
            return TOO_DEAR;
        if (incoming_from(phi, first) != incoming_from(phi, second))
            cost += is_pointer_type(LLVMTypeOf(phi))
                        ? 1
                        : MAX(1, lane_count(LLVMTypeOf(phi)) * scalar_bits(LLVMTypeOf(phi)) / 32);
    }
    return cost;
}

static void hoist(LLVMBasicBlockRef block, LLVMValueRef branch)
{
    for_each_instruction (instruction, block)
        if (!LLVMIsATerminatorInst(instruction))
            bridge_speculate_before(instruction, branch);
}

// Makes the edges from `taken` and `other` carry the same values, so that it no longer matters which is followed.
static void merge_edges(LLVMBuilderRef builder, LLVMValueRef condition, LLVMBasicBlockRef join, LLVMBasicBlockRef taken,
                        LLVMBasicBlockRef other)
{
    for_each_phi (phi, join) {
        LLVMValueRef merged = build_select(builder, condition, incoming_from(phi, taken), incoming_from(phi, other));
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
            if (LLVMGetIncomingBlock(phi, i) == taken || LLVMGetIncomingBlock(phi, i) == other)
                LLVMSetOperand(phi, i, merged);
    }
}

static LLVMBasicBlockRef only_successor(LLVMBasicBlockRef block)
{
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    return LLVMGetNumSuccessors(terminator) == 1 ? LLVMGetSuccessor(terminator, 0) : NULL;
}

static bool convert_both_sides(struct lowering *lowering, LLVMValueRef branch)
{
    LLVMBasicBlockRef taken = LLVMGetSuccessor(branch, 0), other = LLVMGetSuccessor(branch, 1),
                      join = only_successor(taken);
    if (!join || join != only_successor(other) ||
        speculation_cost(taken) + speculation_cost(other) + select_cost(join, taken, other) > MOST_FOR_BOTH_SIDES)
        return false;
    hoist(taken, branch);
    hoist(other, branch);
    merge_edges(lowering->builder, LLVMGetCondition(branch), join, taken, other);
    LLVMSetCondition(branch, constant_of(lowering->i1, true));
    return true;
}

// Side `index` of the branch leads, perhaps after a test of its own, to where the other side goes directly.
static bool convert_one_side(struct lowering *lowering, LLVMValueRef branch, unsigned index)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMBasicBlockRef head = LLVMGetInstructionParent(branch), side = LLVMGetSuccessor(branch, index);
    LLVMBasicBlockRef join = LLVMGetSuccessor(branch, !index);
    LLVMValueRef next = LLVMGetBasicBlockTerminator(side), condition = LLVMGetCondition(branch);
    if (side == head || !LLVMIsABranchInst(next))
        return false;
    bool joins_when_true = LLVMGetSuccessor(next, 0) == join;
    if (!joins_when_true && !(LLVMIsConditional(next) && LLVMGetSuccessor(next, 1) == join))
        return false;
    if (speculation_cost(side) + select_cost(join, head, side) > MOST_FOR_ONE_SIDE)
        return false;
    hoist(side, branch);
    merge_edges(builder, condition, join, index ? head : side, index ? side : head);
    if (LLVMIsConditional(next)) {
        LLVMValueRef own = LLVMGetCondition(next), joins = constant_of(lowering->i1, joins_when_true);
        LLVMSetCondition(next, build_select(builder, condition, index ? joins : own, index ? own : joins));
    }
    LLVMSetCondition(branch, constant_of(lowering->i1, !index));
    return true;
}

static bool is_candidate(struct lowering *lowering, LLVMValueRef branch)
{
    // Weights mark a side that hardly ever runs.
    return LLVMIsABranchInst(branch) && LLVMIsConditional(branch) && !LLVMIsConstant(LLVMGetCondition(branch)) &&
           LLVMGetSuccessor(branch, 0) != LLVMGetSuccessor(branch, 1) &&
           !LLVMGetMetadata(branch, LLVMGetMDKindIDInContext(lowering->context, "prof", strlen("prof")));
}

// Each round leaves constant branches for LLVM to remove, which exposes the enclosing conditions to the next.
void convert_ifs(struct lowering *lowering, LLVMValueRef function)
{
    enum { MOST_ROUNDS = 6 }; // each undoes one level of nesting, and deeper nests are over the limits anyway
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        bool changed = false;
        for (LLVMBasicBlockRef block = LLVMGetLastBasicBlock(function); block;
             block = LLVMGetPreviousBasicBlock(block)) {
            LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
            if (!is_candidate(lowering, branch))
                continue;
            build_before(lowering->builder, branch);
            changed |= convert_both_sides(lowering, branch) || convert_one_side(lowering, branch, 0) ||
                       convert_one_side(lowering, branch, 1);
        }
        if (!changed)
            return;
        RUN_PASSES(lowering, function, PASS_SIMPLIFYCFG);
    }
}
