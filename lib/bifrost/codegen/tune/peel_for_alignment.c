// Makes a loop over part of a buffer start at a multiple of four elements, so that the accesses which unrolling will
// merge are aligned. Where each work-item has its own start, as in a sparse matrix, no test could choose a copy
// instead.
//
//                                          for (j = start; j < end && j % 4; j++)
//     for (j = start; j < end; j++)    =>      sum += p[j]
//         sum += p[j]                      for (k = 0; (j & ~3) + k < end; k++)
//                                              sum += p[(j & ~3) + k]
//
// The second loop counts from zero, because LLVM then puts its odd iterations last.
#include "bifrost/codegen/tune/tune.h"

struct peeled_loop {
    LLVMBasicBlockRef preheader, body;
    LLVMValueRef counter;
};

struct peeler {
    struct lowering *lowering;
    VECTOR(struct peeled_loop) loops;
};

// The counter of this loop that alone decides where in an aligned object `access` lies, or null.
static LLVMValueRef indexing_counter(struct lowering *lowering, const struct loop_summary *loop, LLVMValueRef access)
{
    LLVMValueRef pointer = accessed_pointer(access);
    if (!pointer || !LLVMIsAGetElementPtrInst(pointer) || operand_count(pointer) != 2)
        return NULL;
    LLVMValueRef object = LLVMGetOperand(pointer, 0), index = LLVMGetOperand(pointer, 1);
    bool is_counter = LLVMIsAPHINode(index) && LLVMGetInstructionParent(index) == loop->blocks[0];
    int64_t step = 0;
    return is_counter && (LLVMIsAArgument(object) || LLVMIsAGlobalVariable(object)) &&
                   bridge_constant_stride(loop->runner, index, loop->blocks[0], &step) && step == 1 &&
                   adjoins_next_iteration(lowering->program, loop, access)
               ? index
               : NULL;
}

static void consider_loop(void *context, const struct loop_summary *loop)
{
    struct peeler *peeler = context;
    LLVMBasicBlockRef body = loop->blocks[0];
    if (loop->block_count != 1 || !loop->preheader || find_loop_hint(body, "llvm.loop.unroll.disable") ||
        LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(body)) != 2 ||
        !LLVMIsABranchInst(LLVMGetBasicBlockTerminator(body)) || estimate_loop_size(loop) > LARGEST_MERGING_BODY)
        return;
    LLVMValueRef counter = NULL;
    for_each_instruction (instruction, body) {
        if (is_convergent(instruction))
            return;
        counter = counter ? counter : indexing_counter(peeler->lowering, loop, instruction);
    }
    LLVMValueRef start = counter ? incoming_from(counter, loop->preheader) : NULL;
    if (start && !LLVMIsConstant(start) && ~bridge_known_bits(peeler->lowering->module, start).zeros % MERGING_COUNT)
        vector_push(&peeler->lowering->scratch, &peeler->loops, (struct peeled_loop){loop->preheader, body, counter});
}

static LLVMValueRef build_is_aligned(LLVMBuilderRef builder, LLVMValueRef index)
{
    return LLVMBuildIsNull(builder, build_with_constant(builder, LLVMAnd, index, MERGING_COUNT - 1), "");
}

static void set_incoming(LLVMValueRef phi, LLVMBasicBlockRef from, LLVMValueRef value)
{
    LLVMSetOperand(phi, LLVMGetIncomingBlock(phi, 1) == from, value);
}

static void count_from_zero(struct lowering *lowering, struct peeled_loop loop)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(loop.counter)), first = LLVMGetFirstInstruction(loop.body);
    build_before(builder, LLVMGetBasicBlockTerminator(loop.preheader));
    LLVMValueRef start =
        build_with_constant(builder, LLVMAnd, incoming_from(loop.counter, loop.preheader), -(uint64_t)MERGING_COUNT);
    build_before(builder, first);
    LLVMValueRef count = LLVMBuildPhi(builder, LLVMTypeOf(zero), "");
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    build_before(builder, first);
    LLVMAddIncoming(count, (LLVMValueRef[]){zero, build_with_constant(builder, LLVMAdd, count, 1)},
                    (LLVMBasicBlockRef[]){loop.preheader, loop.body}, 2);
    replace_instruction(loop.counter, LLVMBuildAdd(builder, start, count, ""));
}

static void peel(struct lowering *lowering, struct peeled_loop loop)
{
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef way_in = LLVMGetBasicBlockTerminator(loop.preheader);
    LLVMBasicBlockRef entry = bridge_split_block_before(way_in);
    build_before(builder, LLVMGetBasicBlockTerminator(entry));
    LLVMValueRef start = LLVMBuildFreeze(builder, incoming_from(loop.counter, loop.preheader), "");
    set_incoming(loop.counter, loop.preheader, start);
    block_list blocks = {(LLVMBasicBlockRef[]){loop.preheader, loop.body}, 2, 2};
    struct map copy_of = version_blocks(lowering, &blocks, entry, build_is_aligned(builder, start));

    // The copy gets a latch that leaves for the original once the counter is aligned.
    LLVMBasicBlockRef copy = map_get(&copy_of, loop.body);
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(copy);
    LLVMBasicBlockRef latch = LLVMInsertBasicBlockInContext(lowering->context, loop.preheader, "");
    LLVMSetSuccessor(branch, LLVMGetSuccessor(branch, 1) == copy, latch);
    LLVMPositionBuilderAtEnd(builder, latch);
    LLVMValueRef is_aligned = build_is_aligned(builder, incoming_from(map_get(&copy_of, loop.counter), copy));
    LLVMBuildCondBr(builder, is_aligned, loop.preheader, copy);
    for_each_phi (phi, loop.body) {
        LLVMValueRef old = map_get(&copy_of, phi);
        LLVMValueRef values[] = {incoming_from(phi, loop.preheader), incoming_from(old, copy)};
        build_before(builder, old);
        LLVMValueRef peeled = LLVMBuildPhi(builder, LLVMTypeOf(phi), "");
        LLVMAddIncoming(peeled, values, (LLVMBasicBlockRef[]){map_get(&copy_of, loop.preheader), latch}, 2);
        build_before(builder, way_in);
        LLVMValueRef resumed = LLVMBuildPhi(builder, LLVMTypeOf(phi), "");
        LLVMAddIncoming(resumed, values, (LLVMBasicBlockRef[]){entry, latch}, 2);
        set_incoming(phi, loop.preheader, resumed);
        replace_instruction(old, peeled);
    }
    count_from_zero(lowering, loop);
}

void peel_for_alignment(struct lowering *lowering, LLVMValueRef function)
{
    struct peeler peeler = {.lowering = lowering};
    bridge_visit_loops(lowering->runner, function, consider_loop, &peeler);
    bridge_forget_analyses(lowering->runner);
    if (peeler.loops.count)
        RUN_PASSES(lowering, function, PASS_LCSSA);
    vector_for_each (loop, &peeler.loops)
        peel(lowering, *loop);
}
