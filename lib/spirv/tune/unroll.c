// Puts an unrolled copy in front of a counted loop of unknown length, which drivers leave as it is. The original runs
// the turns that remain.
//
//     do sum += a[i];              if (i < n - 3)
//     while (++i < n);     =>          do p = &a[i], sum += p[0], sum += p[1], sum += p[2], sum += p[3];
//                                      while ((i += 4) < n - 3);
//                                  if (i < n) do sum += a[i]; while (++i < n);
//
// The step may be unknown too, and no trip count is computed, so there is no division as in LLVM's unroller.
#include "spirv/tune/tune.h"

#include <assert.h>

// An access that every turn makes, `stride` bytes further on.
struct strided_access {
    LLVMValueRef access, stride;
};

struct plan {
    struct counted_loop loop;
    unsigned count;
    VECTOR(struct strided_access) accesses;
};

struct unroller {
    struct lowering *lowering;
    VECTOR(struct plan) plans;
};

static void note_strides(struct lowering *lowering, struct plan *plan, LLVMBasicBlockRef block)
{
    for_each_instruction (instruction, block) {
        struct recurrence address;
        if ((LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
            bridge_expand_recurrence(lowering->runner, accessed_pointer(instruction), plan->loop.blocks[0], &address))
            vector_push(&lowering->scratch, &plan->accesses, (struct strided_access){instruction, address.step});
    }
}

static void plan_loop(void *context, const struct loop_summary *summary)
{
    struct unroller *unroller = context;
    struct lowering *lowering = unroller->lowering;
    struct plan plan = {0};
    if (!find_counted_loop(lowering, summary, &plan.loop))
        return;
    plan.count = choose_unroll_count(lowering, &plan.loop);
    if (plan.count == 1)
        return;
    note_strides(lowering, &plan, plan.loop.blocks[0]);
    if (plan.loop.latch != plan.loop.blocks[0])
        note_strides(lowering, &plan, plan.loop.latch);
    vector_push(&lowering->scratch, &unroller->plans, plan);
}

// One copy of the body. Its latch has no terminator yet.
struct turn {
    struct map copy_of;
    LLVMBasicBlockRef header, latch;
};

static LLVMValueRef in_turn(const struct turn *turn, LLVMValueRef value)
{
    LLVMValueRef copy = map_get(&turn->copy_of, value);
    return copy ? copy : value;
}

static LLVMValueRef carried_by(const struct counted_loop *loop, const struct turn *turn, LLVMValueRef phi)
{
    return in_turn(turn, incoming_from(phi, loop->latch));
}

// The header's phis become what `previous` carries over, or without one, new phis that are still empty.
static struct turn copy_turn(struct lowering *lowering, const struct counted_loop *loop, const struct turn *previous)
{
    struct turn turn = {.copy_of = copy_blocks(&lowering->scratch, loop->blocks, loop->block_count)};
    turn.header = map_get(&turn.copy_of, loop->blocks[0]);
    turn.latch = map_get(&turn.copy_of, loop->latch);
    for_each_phi (phi, loop->blocks[0]) {
        LLVMValueRef copy = in_turn(&turn, phi);
        build_before(lowering->builder, copy);
        LLVMValueRef value =
            previous ? carried_by(loop, previous, phi) : LLVMBuildPhi(lowering->builder, LLVMTypeOf(phi), "");
        replace_instruction(copy, value);
        map_put(&turn.copy_of, phi, value);
    }
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(turn.latch));
    if (previous) {
        LLVMPositionBuilderAtEnd(lowering->builder, previous->latch);
        LLVMBuildBr(lowering->builder, turn.header);
    }
    return turn;
}

// Each later address is the first turn's plus a distance from outside the loop: one addition, or none for a constant.
static void address_from_first(struct lowering *lowering, const struct plan *plan, const struct turn *first,
                               const struct turn *turn, unsigned turns, LLVMValueRef entry)
{
    LLVMBuilderRef builder = lowering->builder;
    vector_for_each (strided, &plan->accesses) {
        build_before(builder, entry);
        LLVMValueRef distance =
            LLVMBuildNSWMul(builder, strided->stride, constant_of(LLVMTypeOf(strided->stride), turns), "");
        LLVMValueRef access = in_turn(turn, strided->access), start = accessed_pointer(in_turn(first, strided->access));
        build_before(builder, access);
        LLVMSetOperand(access, LLVMIsAStoreInst(access) != NULL,
                       LLVMBuildInBoundsGEP2(builder, integer_type(lowering, 8), start, &distance, 1, ""));
    }
}

static LLVMValueRef advance(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef distance, bool goes_down)
{
    return LLVMBuildBinOp(builder, goes_down ? LLVMSub : LLVMAdd, value, distance, "");
}

static bool is_signed(const struct counted_loop *loop)
{
    return loop->is_before >= LLVMIntSGT;
}

// The bound, moved back by the steps that must still fit before it. Where that would wrap, it is the value that no
// counter comes before.
static LLVMValueRef build_limit(LLVMBuilderRef builder, const struct counted_loop *loop, unsigned steps)
{
    static const enum intrinsic clamps[2][2] = {{INTRINSIC_UMAX, INTRINSIC_UMIN}, {INTRINSIC_SMAX, INTRINSIC_SMIN}};
    LLVMTypeRef type = LLVMTypeOf(loop->step);
    uint64_t all = UINT64_MAX >> (64 - scalar_bits(type)), least = is_signed(loop) ? all / 2 + 1 : 0;
    LLVMValueRef span = build_with_constant(builder, LLVMMul, loop->step, steps);
    if (loop->includes_bound && LLVMIsAConstantInt(span) && !LLVMIsNull(span))
        span = build_with_constant(builder, LLVMSub, span, 1);
    LLVMValueRef fits = LLVMBuildICmp(builder, LLVMIntULE, loop->step, constant_of(type, all / steps), "");
    span = build_select(builder, fits, span, constant_of(type, all));
    LLVMValueRef nearest = advance(builder, constant_of(type, least - loop->counts_down), span, loop->counts_down);
    LLVMValueRef bound =
        BUILD_INTRINSIC(builder, clamps[is_signed(loop)][loop->counts_down], type, loop->bound, nearest);
    return advance(builder, bound, span, !loop->counts_down);
}

// Where the counter starts, or for work-items that start at their own ids, where the last of them does. They then
// agree on whether to enter, and a short loop is not run once unrolled for some and once plainly for the others.
static LLVMValueRef build_latest_start(LLVMBuilderRef builder, const struct counted_loop *loop)
{
    LLVMValueRef start = incoming_from(loop->counter, loop->preheader);
    if (loop->counts_down || called_intrinsic(start) != INTRINSIC_LOCAL_ID)
        return start;
    LLVMValueRef size = BUILD_INTRINSIC(builder, INTRINSIC_LOCAL_SIZE, LLVMTypeOf(start), LLVMGetOperand(start, 0));
    return build_with_constant(builder, LLVMSub, size, 1);
}

// The blocks around the unrolled loop. `before` either enters it or goes straight to `after`.
struct unrolled {
    LLVMBasicBlockRef before, after;
    struct turn first, last;
};

static LLVMValueRef build_join(LLVMBuilderRef builder, const struct unrolled *unrolled, LLVMValueRef skipped,
                               LLVMValueRef left)
{
    LLVMValueRef phi = LLVMBuildPhi(builder, LLVMTypeOf(left), "");
    LLVMAddIncoming(phi, (LLVMValueRef[]){skipped, left}, (LLVMBasicBlockRef[]){unrolled->before, unrolled->last.latch},
                    2);
    return phi;
}

// The original goes on from where the unrolled loop stopped, if anything is left for it.
static void build_remainder(struct lowering *lowering, const struct counted_loop *loop, const struct unrolled *unrolled)
{
    LLVMBuilderRef builder = lowering->builder;
    struct map joined = {.arena = &lowering->scratch};
    LLVMPositionBuilderAtEnd(builder, unrolled->after);
    for_each_phi (phi, loop->blocks[0]) {
        assert(LLVMCountIncoming(phi) == 2);
        LLVMValueRef start =
            build_join(builder, unrolled, incoming_from(phi, loop->preheader), carried_by(loop, &unrolled->last, phi));
        LLVMSetOperand(phi, LLVMGetIncomingBlock(phi, 1) == loop->preheader, start);
        map_put(&joined, incoming_from(phi, loop->latch), start);
    }
    if (!loop->is_guarded) {
        LLVMBuildBr(builder, loop->preheader);
        return;
    }
    // The exit may have been another loop's preheader, and so have been split since the plan was made.
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->latch);
    LLVMBasicBlockRef exit = LLVMGetSuccessor(branch, LLVMGetSuccessor(branch, 0) == loop->blocks[0]);
    for_each_phi (phi, exit) {
        LLVMValueRef result = incoming_from(phi, loop->latch), value = map_get(&joined, result);
        value = value ? value
                      : build_join(builder, unrolled, LLVMGetUndef(LLVMTypeOf(phi)), in_turn(&unrolled->last, result));
        LLVMAddIncoming(phi, &value, (LLVMBasicBlockRef[]){unrolled->after}, 1);
    }
    LLVMBuildCondBr(
        builder,
        LLVMBuildICmp(builder, loop->repeats_if, incoming_from(loop->counter, loop->preheader), loop->bound, ""),
        loop->preheader, exit);
}

static void unroll(struct lowering *lowering, const struct plan *plan)
{
    const struct counted_loop *loop = &plan->loop;
    LLVMBuilderRef builder = lowering->builder;
    struct unrolled unrolled = {
        .before = bridge_split_block_before(LLVMGetBasicBlockTerminator(loop->preheader)),
        .after = LLVMInsertBasicBlockInContext(lowering->context, loop->preheader, ""),
    };
    struct turn *first = &unrolled.first, *last = &unrolled.last;
    LLVMValueRef entry = LLVMGetBasicBlockTerminator(unrolled.before);
    *last = *first = copy_turn(lowering, loop, NULL);
    for (unsigned turns = 1; turns < plan->count; turns++) {
        *last = copy_turn(lowering, loop, last);
        address_from_first(lowering, plan, first, last, turns, entry);
    }

    // A loop that runs once whatever its test says cannot be skipped by that test, so it is always left a turn.
    build_before(builder, entry);
    LLVMValueRef limit = build_limit(builder, loop, plan->count - loop->is_guarded);
    LLVMValueRef whole_step = build_with_constant(builder, LLVMMul, loop->step, plan->count);
    LLVMValueRef has_room = LLVMBuildICmp(builder, loop->is_before, build_latest_start(builder, loop), limit, "");
    LLVMBuildCondBr(builder, LLVMBuildFreeze(builder, has_room, ""), first->header, unrolled.after);
    LLVMInstructionEraseFromParent(entry);

    build_before(builder, in_turn(last, loop->next));
    LLVMValueRef next = advance(builder, in_turn(first, loop->counter), whole_step, loop->counts_down);
    LLVMReplaceAllUsesWith(in_turn(last, loop->next), next);
    map_put(&last->copy_of, loop->next, next);
    LLVMPositionBuilderAtEnd(builder, last->latch);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, loop->is_before, next, limit, ""), first->header, unrolled.after);
    for_each_phi (phi, loop->blocks[0])
        LLVMAddIncoming(in_turn(first, phi),
                        (LLVMValueRef[]){incoming_from(phi, loop->preheader), carried_by(loop, last, phi)},
                        (LLVMBasicBlockRef[]){unrolled.before, last->latch}, 2);
    build_remainder(lowering, loop, &unrolled);
}

void unroll_counted_loops(struct lowering *lowering, LLVMValueRef function)
{
    // Each loop gets a preheader, and its values leave it only through phis in a block of its own.
    RUN_PASSES(lowering, function, PASS_LOOP_SIMPLIFY, PASS_LCSSA);
    struct unroller unroller = {.lowering = lowering};
    bridge_visit_loops(lowering->runner, function, plan_loop, &unroller);
    bridge_forget_analyses(lowering->runner);
    if (!unroller.plans.count)
        return;
    vector_for_each (plan, &unroller.plans)
        unroll(lowering, plan);
    RUN_PASSES(lowering, function, PASS_SIMPLIFYCFG, PASS_INFER_ALIGNMENT);
}
