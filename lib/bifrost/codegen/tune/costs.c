// Bifrost's answers to LLVM's questions on unrolling and strength reduction.
#include "bifrost/codegen/tune/tune.h"

#include <stdlib.h>

// In instructions. No driver unrolls after us, so any short loop is worth it.
enum { FULL_SIZE = 600, PARTIAL_SIZE = 320, SMALL_BODY = 12, MIDDLING_BODY = 64 };

// Division and the like are sequences. An access ends its clause, which takes as much room as a few instructions.
enum { SEQUENCE_SIZE = 10, ACCESS_SIZE = 3 };

unsigned estimate_size(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    unsigned words = MAX(1, (lane_count(type) * scalar_bits(type) + 31) / 32);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMPHI:
    case LLVMBitCast:
    case LLVMTrunc:
    case LLVMFreeze:
    case LLVMFNeg:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector: return 0;
    case LLVMLoad:
    case LLVMStore: return ACCESS_SIZE;
    case LLVMFDiv:
    case LLVMFRem:
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem: return SEQUENCE_SIZE * words;
    case LLVMCall: {
        enum intrinsic intrinsic = called_intrinsic(instruction);
        bool is_sequence = !intrinsic || intrinsic == INTRINSIC_SQRT || intrinsic == INTRINSIC_UMUL_HIGH ||
                           intrinsic == INTRINSIC_SMUL_HIGH ||
                           (intrinsic >= INTRINSIC_NATIVE_EXP2 && intrinsic <= INTRINSIC_NATIVE_COS);
        return is_sequence ? SEQUENCE_SIZE * words : words;
    }
    default: return words;
    }
}

unsigned estimate_loop_size(const struct loop_summary *loop)
{
    unsigned size = 0;
    for (unsigned i = 0; i < loop->block_count; i++)
        for_each_instruction (instruction, loop->blocks[i])
            size += estimate_size(instruction);
    return size;
}

// Alignment is found later, by version-alignment. Where that fails, the lowering cuts the access up again.
static bool may_merge_access(const void *context, bool is_load, unsigned bytes, unsigned alignment, unsigned space)
{
    return space != ADDRESS_PRIVATE || can_merge_access(context, is_load, bytes, alignment, space);
}

static bool is_cheaper_induction(const void *context, const struct induction_cost *a, const struct induction_cost *b)
{
    (void)context;
    unsigned first[] = {a->instructions + a->multiplies, a->registers, a->recurrences, a->base_additions, a->setup};
    unsigned second[] = {b->instructions + b->multiplies, b->registers, b->recurrences, b->base_additions, b->setup};
    for (size_t i = 0; i < COUNT_OF(first); i++)
        if (first[i] != second[i])
            return first[i] < second[i];
    return false;
}

struct loop_body {
    unsigned size;
    bool has_adjoining_access; // the next iteration's access adjoins this one's
};

static bool adjoins_next_iteration(const struct program *program, const struct loop_summary *loop, LLVMValueRef access)
{
    uint64_t bytes = accessed_bytes(LLVMGetModuleDataLayout(program->module), access);
    int64_t stride = 0;
    return bytes < 16 &&
           may_merge_access(program, LLVMIsALoadInst(access), MIN(4 * (unsigned)bytes, 16), LLVMGetAlignment(access),
                            LLVMGetPointerAddressSpace(LLVMTypeOf(accessed_pointer(access)))) &&
           bridge_constant_stride(loop->runner, accessed_pointer(access), loop->blocks[0], &stride) &&
           (uint64_t)llabs(stride) == bytes;
}

static struct loop_body survey_loop(const struct program *program, const struct loop_summary *loop)
{
    struct loop_body body = {0};
    for (unsigned i = 0; i < loop->block_count; i++) {
        for_each_instruction (instruction, loop->blocks[i]) {
            LLVMValueRef pointer = accessed_pointer(instruction);
            body.size += LLVMIsAPHINode(instruction) || LLVMIsAShuffleVectorInst(instruction)
                             ? 0
                             : lane_count(LLVMTypeOf(instruction));
            if (!pointer)
                continue;
            body.has_adjoining_access |= loop->block_count == 1 && !LLVMIsAtomic(instruction) &&
                                         adjoins_next_iteration(program, loop, instruction);
        }
    }
    return body;
}

static struct unroll_limits unroll_limits(const void *context, const struct loop_summary *loop)
{
    const struct program *program = context;
    struct loop_body body = survey_loop(program, loop);
    struct unroll_limits limits = unroll_for_arrays(program, loop);
    limits.full_size = MAX(limits.full_size, FULL_SIZE);

    // Work-items rarely loop for long, so a remainder loop must buy wider accesses, save much of a small body, or let
    // two iterations of a middling one fill each other's idle slots.
    if (loop->block_count == 1 && (body.has_adjoining_access || body.size <= MIDDLING_BODY)) {
        limits.partial_size = PARTIAL_SIZE;
        limits.partial_count = body.has_adjoining_access || body.size <= SMALL_BODY ? 4 : 2;
        limits.allow_remainder_loop = true;
        limits.allow_costly_trip_count = body.has_adjoining_access;
    }
    return limits;
}

void tune_bifrost_costs(struct cost_model *costs)
{
    costs->unroll_limits = unroll_limits;
    costs->can_merge_access = may_merge_access;
    costs->is_cheaper_induction = is_cheaper_induction;
}
