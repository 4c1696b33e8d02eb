// Answers the questions that LLVM's passes ask about the target.
#include "lower/lowering.h"

// A private array that unrolling turns into registers is worth much code; so, less, is any loop that we alone compile.
enum { FULL_SIZE_FOR_ARRAYS = 3000, FULL_SIZE_FOR_MACHINE = 600, PARTIAL_SIZE = 160 };

static bool spaces_may_alias(unsigned first, unsigned second)
{
    return first == second || first == ADDRESS_GENERIC || second == ADDRESS_GENERIC;
}

static bool can_merge_access(const void *context, unsigned bytes, unsigned alignment, unsigned address_space)
{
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

static bool indexes_private_array(const struct loop_summary *loop)
{
    for (unsigned i = 0; i < loop->block_count; i++) {
        for_each_instruction (instruction, loop->blocks[i]) {
            LLVMValueRef pointer = accessed_pointer(instruction);
            if (pointer && LLVMIsAAllocaInst(bridge_underlying_object(pointer)))
                return true;
        }
    }
    return false;
}

static struct unroll_limits unroll_limits(const void *context, const struct loop_summary *loop)
{
    const struct program *program = context;
    struct unroll_limits limits = {0};
    if (indexes_private_array(loop))
        limits.full_size = FULL_SIZE_FOR_ARRAYS;
    else if (program->target.emits_machine_code)
        limits.full_size = FULL_SIZE_FOR_MACHINE;
    if (program->target.emits_machine_code && loop->is_innermost) {
        limits.partial_size = PARTIAL_SIZE;
        limits.partial_count = 4;
        limits.allow_remainder_loop = loop->block_count == 1;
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
