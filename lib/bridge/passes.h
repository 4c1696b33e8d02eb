// Runs LLVM's passes one at a time, steered by costs that the caller supplies.
// LLVM's own pipeline builder would touch, and so page in, every pass it knows.
#ifndef ACLC_BRIDGE_PASSES_H
#define ACLC_BRIDGE_PASSES_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

enum llvm_pass {
    PASS_END,
#define FUNCTION_PASS(id, ...) PASS_##id,
#define LOOP_PASS(id, ...) PASS_##id,
#include "bridge/passes.def"
};

struct loop_summary {
    const LLVMBasicBlockRef *blocks; // the header first
    unsigned block_count;
    LLVMBasicBlockRef preheader; // or null
    bool is_innermost;
    struct pass_runner *runner;
};

// In iteration n, a pointer is `start` + n * `step` bytes past `base`.
struct recurrence {
    LLVMValueRef base, start, step;
};

// Sizes count instructions after unrolling. A pragma in the source outranks these.
struct unroll_limits {
    unsigned full_size;
    unsigned partial_size;
    unsigned partial_count; // a power of two; below 2, loops are unrolled fully or not at all
    bool allow_remainder_loop;
    bool allow_costly_trip_count;
};

// Strength reduction's tally for one way of computing a loop's addresses and counters.
struct induction_cost {
    unsigned instructions, registers, recurrences, multiplies, base_additions, setup;
};

struct cost_model {
    const void *context;
    unsigned register_count;
    unsigned branch_cost; // in instructions: what removing a branch is worth
    struct unroll_limits (*unroll_limits)(const void *context, const struct loop_summary *loop);
    bool (*can_merge_access)(const void *context, bool is_load, unsigned bytes, unsigned alignment,
                             unsigned address_space);
    bool (*is_free_address)(const void *context, bool has_base, int64_t offset, int64_t index_scale);
    bool (*is_cheaper_induction)(const void *context, const struct induction_cost *a, const struct induction_cost *b);
    bool (*is_worth_reducing)(const struct loop_summary *loop); // in strength; the summary has no runner
    bool (*spaces_may_alias)(unsigned first, unsigned second);
    unsigned constant_space;
};

// One of LLVM's command-line options, for the whole process. No compile may be running.
bool bridge_set_llvm_option(const char *name, const char *value);

struct pass_runner *bridge_create_pass_runner(LLVMModuleRef module, const struct cost_model *costs);
void bridge_dispose_pass_runner(struct pass_runner *runner);
// Returns whether the pass changed anything. Analyses are kept from one pass to the next.
bool bridge_run_pass(struct pass_runner *runner, LLVMValueRef function, enum llvm_pass pass);
// Must follow a run of passes, before anything else changes the function.
void bridge_forget_analyses(struct pass_runner *runner);
const char *bridge_pass_name(enum llvm_pass pass);

// These use the runner's analyses too.
void bridge_visit_loops(struct pass_runner *runner, LLVMValueRef function,
                        void (*visit)(void *context, const struct loop_summary *loop), void *context);
// 0 unless constant. With `may_leave_sooner`, a constant upper bound is enough.
unsigned bridge_trip_count(struct pass_runner *runner, LLVMBasicBlockRef header, bool may_leave_sooner);
unsigned bridge_loop_depth(struct pass_runner *runner, LLVMBasicBlockRef block);
bool bridge_dominates(struct pass_runner *runner, LLVMBasicBlockRef first, LLVMBasicBlockRef second);
// Whether a load or store may trade places with another instruction of its block, as far as memory goes.
bool bridge_can_reorder(struct pass_runner *runner, LLVMValueRef access, LLVMValueRef other);
// Gives each loop a preheader, and exit blocks of its own. Forgets the analyses.
void bridge_add_loop_entries_and_exits(struct pass_runner *runner, LLVMValueRef function);
// Whether `pointer` moves by a constant number of bytes in each iteration of the loop at `header`.
bool bridge_constant_stride(struct pass_runner *runner, LLVMValueRef pointer, LLVMBasicBlockRef header,
                            int64_t *stride);
// Computes, in the preheader, how `pointer` moves in the loop at `header`, if it moves evenly.
bool bridge_expand_recurrence(struct pass_runner *runner, LLVMValueRef pointer, LLVMBasicBlockRef header,
                              struct recurrence *recurrence);

LLVM_C_EXTERN_C_END

#endif
