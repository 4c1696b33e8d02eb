// Gives a loop whose vector accesses are not known to be aligned a second copy in which they are, chosen by one test
// before the loop. vload4 and its kin promise only their element's alignment, yet nearly always get more.
//
//     for (...) vload4(i, p + n)       =>       if (n % 4 == 0) for (...) load <4 x float>, align 16
//                                               else            for (...) load <4 x float>, align 4
#include "lower/lowering.h"

// Bounds on the code that one loop adds, in instructions and in terms of the test. They were not tuned.
enum { LARGEST_LOOP = 400, MOST_ACCESSES = 32 };

struct candidate {
    LLVMValueRef access;
    unsigned alignment;
};

struct versioned_loop {
    LLVMBasicBlockRef *blocks;
    unsigned block_count;
    LLVMBasicBlockRef preheader;
    LLVMValueRef misaligned_bits;
    VECTOR(struct candidate) candidates;
};

struct versioner {
    struct lowering *lowering;
    VECTOR(struct versioned_loop) loops;
};

// The alignment that would let `instruction` be done in fewer pieces, or 0.
static unsigned wanted_alignment(struct lowering *lowering, LLVMValueRef instruction)
{
    if ((!LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction)) || LLVMGetVolatile(instruction))
        return 0;
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(accessed_pointer(instruction)));
    if (space != ADDRESS_GLOBAL && space != ADDRESS_CONSTANT)
        return 0;
    unsigned wanted =
        alignment_at(lowering->target->wide_access_alignment, accessed_bytes(lowering->layout, instruction));
    return wanted > LLVMGetAlignment(instruction) ? wanted : 0;
}

static bool can_copy(const struct loop_summary *loop)
{
    unsigned size = 0;
    for (unsigned i = 0; i < loop->block_count; i++) {
        for_each_instruction (instruction, loop->blocks[i]) {
            // Work-items that chose different copies would never meet.
            if (is_convergent(instruction) || ++size > LARGEST_LOOP)
                return false;
        }
    }
    return loop->is_innermost && loop->preheader;
}

static void consider_access(struct lowering *lowering, struct versioned_loop *loop, LLVMValueRef access)
{
    unsigned wanted = wanted_alignment(lowering, access);
    struct recurrence address;
    if (!wanted || loop->candidates.count == MOST_ACCESSES ||
        !bridge_expand_recurrence(lowering->runner, accessed_pointer(access), loop->blocks[0], &address) ||
        ~bridge_known_bits(lowering->module, address.base).zeros & (wanted - 1))
        return;
    LLVMBuilderRef builder = lowering->builder;
    build_before(builder, LLVMGetBasicBlockTerminator(loop->preheader));
    LLVMValueRef bits =
        build_with_constant(builder, LLVMAnd, LLVMBuildOr(builder, address.start, address.step, ""), wanted - 1);
    if (bridge_known_bits(lowering->module, bits).ones)
        return;
    loop->misaligned_bits = loop->misaligned_bits ? LLVMBuildOr(builder, loop->misaligned_bits, bits, "") : bits;
    vector_push(&lowering->scratch, &loop->candidates, (struct candidate){access, wanted});
}

static void consider_loop(void *context, const struct loop_summary *summary)
{
    struct versioner *versioner = context;
    struct lowering *lowering = versioner->lowering;
    if (!can_copy(summary))
        return;
    struct versioned_loop loop = {
        .blocks = arena_copy(&lowering->scratch, summary->blocks, summary->block_count * sizeof(LLVMBasicBlockRef)),
        .block_count = summary->block_count,
        .preheader = summary->preheader,
    };
    for (unsigned i = 0; i < loop.block_count; i++)
        for_each_instruction (instruction, loop.blocks[i])
            consider_access(lowering, &loop, instruction);
    if (loop.candidates.count)
        vector_push(&lowering->scratch, &versioner->loops, loop);
}

static void version(struct lowering *lowering, const struct versioned_loop *loop)
{
    build_before(lowering->builder, LLVMGetBasicBlockTerminator(loop->preheader));
    if (~bridge_known_bits(lowering->module, loop->misaligned_bits).zeros & UINT32_MAX) {
        LLVMValueRef bits = LLVMBuildFreeze(lowering->builder, loop->misaligned_bits, "");
        version_blocks(lowering, &(block_list){loop->blocks, loop->block_count, loop->block_count}, loop->preheader,
                       LLVMBuildIsNull(lowering->builder, bits, ""));
    }
    vector_for_each (candidate, &loop->candidates)
        LLVMSetAlignment(candidate->access, candidate->alignment);
}

void version_loops(struct lowering *lowering, LLVMValueRef function)
{
    bool could_gain = false;
    for_each_instruction_in_function (instruction, function)
        could_gain |= wanted_alignment(lowering, instruction) != 0;
    if (!could_gain)
        return;
    RUN_PASSES(lowering, function, PASS_LOOP_SIMPLIFY, PASS_LCSSA);
    struct versioner versioner = {.lowering = lowering};
    bridge_visit_loops(lowering->runner, function, consider_loop, &versioner);
    bridge_forget_analyses(lowering->runner);
    vector_for_each (loop, &versioner.loops)
        version(lowering, loop);
}
