// Bifrost's answers to LLVM's questions on unrolling and strength reduction.
#include "bifrost/codegen/tune/tune.h"

#include <stdlib.h>

// In machine instructions, of about 8 bytes each. The instruction cache is small, so a loop is unrolled whole only up
// to some 5 KB, which just holds a 3 x 3 convolution's window. An array that becomes registers saves accesses, and is
// worth much more. Counting and branching take a quarter of a small body; a middling one is a few short chains.
enum { FULL_SIZE = 600, FULL_SIZE_FOR_ARRAYS = 3000, SMALL_BODY = 12, MIDDLING_BODY = 64 };
// A threshold of LLVM's that no loop which passes ours can reach.
enum { ANY_SIZE = 4 * FULL_SIZE_FOR_ARRAYS };

// Division and the like are sequences. An access ends its clause, which takes as much room as a few instructions.
enum { SEQUENCE_SIZE = 10, ACCESS_SIZE = 3 };

unsigned estimate_size(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(
        LLVMIsAStoreInst(instruction) || LLVMIsACmpInst(instruction) ? LLVMGetOperand(instruction, 0) : instruction);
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
    case LLVMStore: return ACCESS_SIZE * ((words + 3) / 4);
    case LLVMSExt: // bytes are seldom widened one by one: most operations can pick theirs, or take four at once
    case LLVMZExt: return value_bits(LLVMGetOperand(instruction, 0)) == 8 ? (lane_count(type) + 3) / 4 : words;
    case LLVMMul: return scalar_bits(type) > 32 ? SEQUENCE_SIZE * lane_count(type) : words;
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

bool adjoins_next_iteration(const struct program *program, const struct loop_summary *loop, LLVMValueRef access)
{
    uint64_t bytes = accessed_bytes(LLVMGetModuleDataLayout(program->module), access);
    int64_t stride = 0;
    return bytes < 16 && !LLVMIsAtomic(access) &&
           may_merge_access(program, LLVMIsALoadInst(access), MIN(4 * (unsigned)bytes, 16), LLVMGetAlignment(access),
                            LLVMGetPointerAddressSpace(LLVMTypeOf(accessed_pointer(access)))) &&
           bridge_constant_stride(loop->runner, accessed_pointer(access), loop->blocks[0], &stride) &&
           (uint64_t)llabs(stride) == bytes;
}

static bool has_variable_index(LLVMValueRef pointer)
{
    for (; LLVMIsAGetElementPtrInst(pointer); pointer = LLVMGetOperand(pointer, 0))
        for (unsigned i = 1; i < operand_count(pointer); i++)
            if (!LLVMIsConstant(LLVMGetOperand(pointer, i)))
                return true;
    return !LLVMIsAAllocaInst(pointer) && !LLVMIsConstant(pointer);
}

// What unrolling could do for a loop.
struct prospects {
    bool merges_accesses;
    bool frees_array;     // a private array's indices may become constant, and so its elements registers
    bool has_wide_vector; // whose lanes already fill each other's idle slots
};

static struct prospects survey_loop(const struct program *program, const struct loop_summary *loop)
{
    struct prospects prospects = {0};
    for (unsigned i = 0; i < loop->block_count; i++) {
        for_each_instruction (instruction, loop->blocks[i]) {
            prospects.has_wide_vector |= lane_count(LLVMTypeOf(instruction)) > 4;
            LLVMValueRef pointer = accessed_pointer(instruction);
            if (!pointer || !has_variable_index(pointer))
                continue;
            prospects.frees_array |= LLVMIsAAllocaInst(bridge_underlying_object(pointer)) != NULL;
            if (loop->block_count == 1 && !prospects.merges_accesses)
                prospects.merges_accesses = adjoins_next_iteration(program, loop, instruction);
        }
    }
    return prospects;
}

// LLVM counts a vector as one instruction, so sizes are judged here, and it is told only yes or no.
static struct unroll_limits unroll_limits(const void *context, const struct loop_summary *loop)
{
    struct prospects prospects = survey_loop(context, loop);
    uint64_t size = estimate_loop_size(loop);
    unsigned trip_count = bridge_trip_count(loop->runner, loop->blocks[0], prospects.frees_array);
    bool fits = size * trip_count <= (prospects.frees_array ? FULL_SIZE_FOR_ARRAYS : FULL_SIZE);
    struct unroll_limits limits = {.full_size = trip_count && fits ? ANY_SIZE : 1}; // 0 would ignore pragmas

    // Work-items rarely loop for long, so a remainder loop must buy wider accesses, save much of a small body, or let
    // two iterations of a middling one fill each other's idle slots.
    bool merges = prospects.merges_accesses && size <= LARGEST_MERGING_BODY;
    if (loop->block_count == 1 && (merges || size <= (prospects.has_wide_vector ? SMALL_BODY : MIDDLING_BODY))) {
        limits.partial_size = MERGING_COUNT * LARGEST_MERGING_BODY * 2;
        limits.partial_count = merges || size <= SMALL_BODY ? MERGING_COUNT : 2;
        limits.allow_remainder_loop = true;
        limits.allow_costly_trip_count = merges;
    }
    return limits;
}

void tune_bifrost_costs(struct cost_model *costs)
{
    costs->unroll_limits = unroll_limits;
    costs->can_merge_access = may_merge_access;
    costs->is_cheaper_induction = is_cheaper_induction;
}
