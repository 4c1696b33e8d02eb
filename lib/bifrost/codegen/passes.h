// The passes on BIR. passes.c gives their order. Each file opens with what its pass assumes and guarantees.
#ifndef ACLC_BIFROST_CODEGEN_PASSES_H
#define ACLC_BIFROST_CODEGEN_PASSES_H

#include "bifrost/bir/bir.h"

// On SSA. Selection itself is in select.h.
bool lay_out_blocks(struct bir_function *function); // may fail on a graph that is not reducible
void rewrite_instructions(struct bir_function *function);
void remove_dead_code(struct bir_function *function); // also after SSA
void balance_units(struct bir_function *function);
void legalise_operands(struct bir_function *function);
void hoist_invariants(struct bir_function *function);
void order_for_pressure(struct bir_function *function);
void leave_ssa(struct bir_function *function);

// These run once for each attempt at fitting the registers.
struct spill_counts {
    uint32_t stores, loads;
    double recomputed_share; // of the kernel's estimated work
};
// Fails, leaving the function unusable, if it needs memory and may not use it.
bool spill(struct bir_function *function, unsigned limit, bool may_use_memory, struct spill_counts *counts);
void assign_spill_slots(struct bir_function *function, uint32_t name_count, struct spill_counts *counts);
// With `copies_all`, a wide message has values of its own, which live only briefly.
void group_staging(struct bir_function *function, bool copies_all);
void finish_control_flow(struct bir_function *function);
// Keeps at most `limit` values live, or as many as the present order does. `effort` is 0 for one try at each block.
void schedule(struct bir_function *function, unsigned limit, unsigned effort);
bool assign_registers(struct bir_function *function, uint64_t available);

// One try at fitting the registers, and the passes above as its plan asks for them. Each returns whether to go on.
struct register_attempt {
    struct bir_function *function;
    const struct register_plan *plan;
    uint32_t pressure; // the most values live at once, before spilling
    unsigned effort;
    struct spill_counts spills;
};
bool spill_for_plan(struct register_attempt *attempt);
bool group_staging_for_plan(struct register_attempt *attempt);
bool schedule_for_plan(struct register_attempt *attempt);
bool assign_registers_for_plan(struct register_attempt *attempt);

// What a row of the pass table runs in the back end: one of the two.
struct bir_pass {
    void (*on_function)(struct bir_function *function);
    bool (*on_attempt)(struct register_attempt *attempt);
};

// How much more often a block is guessed to run than the entry.
static inline double block_weight(const struct bir_block *block)
{
    return (double)(1u << 3 * (block->loop_depth < 6 ? block->loop_depth : 6));
}

#endif
