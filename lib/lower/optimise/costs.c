// Answers the questions that LLVM's passes ask about the target.
#include "lower/lowering.h"

#include <stdlib.h>

// A private array that unrolling turns into registers is worth much code; so, less, is any loop that we alone compile.
enum {
    FULL_SIZE_FOR_ARRAYS = 3000,
    FULL_SIZE_FOR_MACHINE = 600,
    PARTIAL_SIZE = 320,
    SMALL_BODY = 12,
    MIDDLING_BODY = 64
};

static bool spaces_may_alias(unsigned first, unsigned second)
{
    return first == second || first == ADDRESS_GENERIC || second == ADDRESS_GENERIC;
}

static bool can_merge_access(const void *context, bool is_load, unsigned bytes, unsigned alignment,
                             unsigned address_space)
{
    const struct target *target = &((const struct program *)context)->target;
    // Logical addressing gives local and private objects one element type, which a mix of widths would only narrow.
    if (!target->flat_local_and_private && address_space != ADDRESS_GLOBAL && address_space != ADDRESS_CONSTANT)
        return false;
    // A misaligned load of any length is two loads of whole words.
    bool is_buffer = address_space == ADDRESS_GLOBAL || address_space == ADDRESS_CONSTANT;
    if (is_load && is_buffer && target->pads_buffers_to_words && bytes >= 4 * alignment)
        return true;
    return alignment >= MIN(1U << ceil_log2(bytes), target->wide_access_alignment);
}

static bool is_free_address(const void *context, bool has_base, int64_t offset, int64_t index_scale)
{
    (void)context;
    // One addition fits beside the access.
    return (index_scale == 0 || index_scale == 1) && has_base + (offset != 0) + index_scale <= 2;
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
    bool indexes_private_array;

    bool has_adjoining_access; // the next iteration's access adjoins this one's
};

static bool adjoins_next_iteration(const struct program *program, const struct loop_summary *loop, LLVMValueRef access)
{
    uint64_t bytes = accessed_bytes(LLVMGetModuleDataLayout(program->module), access);
    int64_t stride = 0;
    return bytes < 16 &&
           can_merge_access(program, LLVMIsALoadInst(access), MIN(4 * (unsigned)bytes, 16), LLVMGetAlignment(access),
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
            body.indexes_private_array |= LLVMIsAAllocaInst(bridge_underlying_object(pointer)) != NULL;
        }
    }
    return body;
}

static struct unroll_limits unroll_limits(const void *context, const struct loop_summary *loop)
{
    const struct program *program = context;
    struct loop_body body = survey_loop(program, loop);
    struct unroll_limits limits = {.full_size = 1}; // with 0, LLVM would ignore pragmas too
    if (body.indexes_private_array)
        limits.full_size = FULL_SIZE_FOR_ARRAYS;
    else if (program->target.emits_machine_code)
        limits.full_size = FULL_SIZE_FOR_MACHINE;

    // Work-items rarely loop for long, so a remainder loop must buy wider accesses, save much of a small body, or let
    // two iterations of a middling one fill each other's idle slots.
    if (program->target.emits_machine_code && loop->block_count == 1 &&
        (body.has_adjoining_access || body.size <= MIDDLING_BODY)) {
        limits.partial_size = PARTIAL_SIZE;
        limits.partial_count = body.has_adjoining_access || body.size <= SMALL_BODY ? 4 : 2;
        limits.allow_remainder_loop = true;
        limits.allow_costly_trip_count = body.has_adjoining_access;
    }
    return limits;
}

struct cost_model describe_costs(const struct program *program)
{
    return (struct cost_model){
        .context = program,
        .register_count = 28,
        .branch_cost = 4,
        .unroll_limits = unroll_limits,
        .can_merge_access = can_merge_access,
        .is_free_address = is_free_address,
        .is_cheaper_induction = is_cheaper_induction,
        .spaces_may_alias = spaces_may_alias,
        .constant_space = ADDRESS_CONSTANT,
    };
}
