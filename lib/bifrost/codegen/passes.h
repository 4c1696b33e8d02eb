// The passes on BIR. passes.c gives their order. Each file opens with what its pass assumes and guarantees.
#ifndef ACLC_BIFROST_CODEGEN_PASSES_H
#define ACLC_BIFROST_CODEGEN_PASSES_H

#include "bifrost/bir/bir.h"

// On SSA. Selection itself is in select.h.
bool lay_out_blocks(struct bir_function *function); // may fail on a graph that is not reducible
void bir_rewrite_instructions(struct bir_function *function);
void bir_remove_dead_code(struct bir_function *function); // also after SSA
void bir_balance_units(struct bir_function *function);
void bir_legalise_operands(struct bir_function *function);
void bir_hoist_invariants(struct bir_function *function);
void bir_hoist_reductions(struct bir_function *function);
void bir_order_for_pressure(struct bir_function *function);
void bir_rematerialise(struct bir_function *function);
void bir_leave_ssa(struct bir_function *function);

// Twice the threads are worth repeating this share of a kernel's instructions, many of which go into idle slots. Twice
// as much would bring only three more of the corpus's thousand kernels down to 32 registers.
#define BIR_MOST_WORK_FOR_32 0.15

struct register_plan {
    unsigned registers;      // 32 or 64. With 32, values may be computed again, but nothing goes to memory
    unsigned spill_limit;    // on the values live at once
    unsigned schedule_limit; // likewise, where the scheduler moves an instruction ahead of its turn
    bool copies_staging;     // a wide message has values of its own, which live only briefly
};

struct spill_counts {
    uint32_t stores, loads;
};

// One try at fitting the registers, on a copy of the function.
struct register_attempt {
    struct bir_function *function;
    const struct register_plan *plan;
    uint32_t pressure; // the most values live at once, before spilling
    unsigned effort;   // 0 for one try at scheduling each block
    struct spill_counts spills;
};

// These leave `function` to the caller. The second fails if no plan is left.
struct register_attempt bir_first_attempt(struct bir_function *function, unsigned effort);
bool bir_next_attempt(struct register_attempt *attempt);

// These run once for each attempt, and return whether it can go on.
bool bir_spill(struct register_attempt *attempt);
bool bir_group_staging(struct register_attempt *attempt);
void bir_finish_control_flow(struct bir_function *function);
bool bir_schedule(struct register_attempt *attempt);
bool bir_assign_registers(struct register_attempt *attempt);

// What a row of the pass table runs in the back end: one of the two.
struct bir_pass {
    void (*on_function)(struct bir_function *function);
    bool (*on_attempt)(struct register_attempt *attempt);
};

// How much more often a block is guessed to run than the entry.
static inline double bir_block_weight(const struct bir_block *block)
{
    return (double)(1u << 3 * (block->loop_depth < 6 ? block->loop_depth : 6));
}

#endif
