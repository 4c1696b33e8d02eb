#ifndef ACLC_LOWER_OPTIMISE_AVOID_CLIFFS_H
#define ACLC_LOWER_OPTIMISE_AVOID_CLIFFS_H

#include "lower/lowering.h"

// Sets how far LLVM's passes search, for the whole process. Any thread may call it, any number of times.
void limit_llvm_searches(void);
bool is_worth_reducing(const struct loop_summary *loop); // for the cost_model
function_pass freeze_nulls;                              // freeze_nulls.c
// Returns whether the pass changed the function.
bool run_llvm_pass(struct lowering *lowering, LLVMValueRef function, enum llvm_pass pass);

#endif
