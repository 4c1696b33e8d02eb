// The passes on LLVM IR that only Vulkan needs. passes.c says when each runs.
#ifndef ACLC_SPIRV_TUNE_H
#define ACLC_SPIRV_TUNE_H

#include "lower/lowering.h"

function_pass unroll_counted_loops;
function_pass count_steps;
function_pass factor_sums;
function_pass guard_alignment;
function_pass patch_half_subnormals;

// counted_loops.c
// An innermost loop whose latch is its only way out, and repeats it while `next` has not reached `bound`.
struct counted_loop {
    LLVMBasicBlockRef *blocks; // the header first
    unsigned block_count;
    LLVMBasicBlockRef preheader, latch;
    LLVMValueRef counter, next; // a phi, and that plus or minus `step`
    LLVMValueRef step, bound;   // from outside the loop
    bool counts_down;
    LLVMIntPredicate repeats_if; // of `next` and `bound`
    LLVMIntPredicate is_before;  // strictly less or greater, which implies that
    bool includes_bound;         // it also repeats at the bound itself
    bool is_guarded;             // the counter's start passes the same test
};

bool find_counted_loop(struct lowering *lowering, const struct loop_summary *summary, struct counted_loop *loop);
// How many copies of the body a turn of the loop should run, or 1.
unsigned choose_unroll_count(const struct lowering *lowering, const struct counted_loop *loop);

#endif
