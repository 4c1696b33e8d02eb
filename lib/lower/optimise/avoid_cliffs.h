#ifndef ACLC_LOWER_OPTIMISE_AVOID_CLIFFS_H
#define ACLC_LOWER_OPTIMISE_AVOID_CLIFFS_H

#include "lower/lowering.h"

// Returns whether the pass changed the function.
bool run_llvm_pass(struct lowering *lowering, LLVMValueRef function, enum llvm_pass pass);

#endif
