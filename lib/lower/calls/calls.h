// The call graph, and the functions that stay functions.
#ifndef ACLC_LOWER_CALLS_H
#define ACLC_LOWER_CALLS_H

#include "lower/lowering.h"

// order.c: `root` and all that it reaches, each after its callees. Recursion has been refused.
value_list order_callees(struct arena *arena, LLVMValueRef root);

#endif
