// The static counts of --stats.
#include "bifrost/codegen/emit/describe.h"

// Mesa's model of a core: one load or store costs as much as this many tuples of arithmetic, and a texture read half.
#define TUPLES_PER_ACCESS 24

struct counts {
    unsigned instructions, tuples, clauses, messages;
    uint64_t registers;
    double arithmetic_work, memory_work; // in tuples, with loops guessed at
};

static void count_tuple(struct counts *counts, const struct bir_function *function, const struct bir_tuple *tuple,
                        double weight)
{
    counts->tuples++;
    counts->clauses += tuple->starts_clause;
    bool is_only_message = !tuple->slots[BI_FMA] && tuple->slots[BI_ADD] && bir_is_message(tuple->slots[BI_ADD]);
    counts->arithmetic_work += is_only_message ? 0 : weight;
    for (unsigned unit = 0; unit < BI_UNIT_COUNT; unit++) {
        const struct bir_instr *instr = tuple->slots[unit];
        if (!instr)
            continue;
        counts->instructions += 1 + bir_fills_tuple(instr);
        counts->messages += bir_is_message(instr);
        if (bir_is_message(instr) && instr->opcode != BI_OP_BARRIER)
            counts->memory_work += weight * TUPLES_PER_ACCESS / (instr->opcode == BI_OP_TEXC ? 2 : 1);
        bir_for_each_result (result, instr) {
            if (instr->writes_register || bir_is_message(instr))
                counts->registers |= (uint64_t)1 << function->registers[*result];
        }
    }
}

void describe_statistics(struct bytes *text, const struct bir_function *function, const struct bi_kernel *kernel,
                         const struct spill_counts *spills)
{
    struct counts counts = {.registers = kernel->preloads};
    bir_for_each_block (block, function) {
        vector_for_each (tuple, &block->tuples)
            count_tuple(&counts, function, tuple, bir_block_weight(block));
    }
    const struct bi_gpu *gpu = function->gpu;
    bool is_halved = gpu->has_32_register_mode && kernel->register_count == BI_REGISTER_COUNT;
    const uint32_t *required = kernel->required_local_size;
    bytes_printf(text, "kernel: %s\n", kernel->name);
    bytes_printf(text, "  instructions: %u\n  tuples: %u\n  clauses: %u\n  messages: %u\n  code bytes: %u\n",
                 counts.instructions, counts.tuples, counts.clauses, counts.messages, kernel->code_size);
    bytes_printf(text, "  registers: %d of %u\n  occupancy: %d%% (%d threads per core)\n",
                 __builtin_popcountll(counts.registers), kernel->register_count, 100 >> is_halved,
                 gpu->threads_per_core >> is_halved);
    bytes_printf(text, "  spills: %u stores, %u loads\n  local bytes: %u\n  private bytes: %u\n", spills->stores,
                 spills->loads, kernel->local_size, kernel->private_size);
    bytes_printf(text, "  largest work-group: %u\n  bound by: %s\n",
                 required[0] ? required[0] * required[1] * required[2] : BI_MAX_GROUP_SIZE,
                 counts.memory_work > counts.arithmetic_work ? "memory" : "arithmetic");
}
