// Answers the questions that LLVM's passes ask about the target, as far as both targets agree.
#include "lower/lowering.h"

// A private array that unrolling turns into registers is worth much code.
enum { FULL_SIZE_FOR_ARRAYS = 3000 };

static bool spaces_may_alias(unsigned first, unsigned second)
{
    return first == second || first == ADDRESS_GENERIC || second == ADDRESS_GENERIC;
}

bool can_merge_access(const void *context, bool is_load, unsigned bytes, unsigned alignment, unsigned address_space)
{
    (void)is_load;
    const struct target *target = &((const struct program *)context)->target;
    // Logical addressing gives local and private objects one element type, which a mix of widths would only narrow.
    if (!target->flat_local_and_private && address_space != ADDRESS_GLOBAL && address_space != ADDRESS_CONSTANT)
        return false;
    return alignment >= MIN(1U << ceil_log2(bytes), target->wide_access_alignment);
}

static bool is_free_address(const void *context, bool has_base, int64_t offset, int64_t index_scale)
{
    (void)context;
    // One addition fits beside the access.
    return (index_scale == 0 || index_scale == 1) && has_base + (offset != 0) + index_scale <= 2;
}

static struct unroll_limits unroll_for_arrays(const void *context, const struct loop_summary *loop)
{
    (void)context;
    for (unsigned i = 0; i < loop->block_count; i++)
        for_each_instruction (instruction, loop->blocks[i])
            if (accessed_pointer(instruction) &&
                LLVMIsAAllocaInst(bridge_underlying_object(accessed_pointer(instruction))))
                return (struct unroll_limits){.full_size = FULL_SIZE_FOR_ARRAYS};
    return (struct unroll_limits){.full_size = 1}; // with 0, LLVM would ignore pragmas too
}

struct cost_model describe_costs(const struct program *program)
{
    struct cost_model costs = {
        .context = program,
        .register_count = 28,
        .branch_cost = 4,
        .unroll_limits = unroll_for_arrays,
        .can_merge_access = can_merge_access,
        .is_free_address = is_free_address,
        .spaces_may_alias = spaces_may_alias,
        .constant_space = ADDRESS_CONSTANT,
    };
    if (program->target.tune_costs)
        program->target.tune_costs(&costs);
    return costs;
}
