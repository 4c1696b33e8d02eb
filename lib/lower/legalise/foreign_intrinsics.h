// What expand_operations.c needs of foreign_intrinsics.c. The builder must stand before `call`.
#ifndef ACLC_LOWER_LEGALISE_FOREIGN_INTRINSICS_H
#define ACLC_LOWER_LEGALISE_FOREIGN_INTRINSICS_H

#include "lower/lowering.h"

// Leaves any other call as it is.
void expand_foreign_intrinsic(struct lowering *lowering, LLVMValueRef call);
// One of our intrinsics, or what stands in for it, on the operands of `call`.
LLVMValueRef build_call_as(struct lowering *lowering, LLVMValueRef call, unsigned intrinsic);

#endif
