// OpenCL's memory_order and memory_scope arguments. One that is absent, or not yet known to be constant, is given the
// strongest meaning, which is right for every value.
#ifndef ACLC_BUILTINS_EXPAND_MEMORY_MODEL_H
#define ACLC_BUILTINS_EXPAND_MEMORY_MODEL_H

#include "builtins/call.h"

LLVMAtomicOrdering order_argument(const struct builtin_call *call, unsigned argument);
enum scope scope_argument(const struct builtin_call *call, unsigned argument);

LLVMValueRef build_barrier(const struct builtin_call *call, enum scope waiting, enum scope memory,
                           unsigned fence_flags);

#endif
