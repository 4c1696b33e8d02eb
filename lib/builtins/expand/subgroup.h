// What the subgroup functions are built from.
#ifndef ACLC_BUILTINS_EXPAND_SUBGROUP_H
#define ACLC_BUILTINS_EXPAND_SUBGROUP_H

#include "builtins/call.h"

LLVMValueRef subgroup_lane(const struct builtin_call *call);
LLVMValueRef subgroup_max_size(const struct builtin_call *call);
// Of this subgroup, which may be the work-group's last and not full.
LLVMValueRef subgroup_size(const struct builtin_call *call);
// Any scalar or vector, as the lane `source` holds it.
LLVMValueRef read_from_lane(const struct builtin_call *call, LLVMValueRef value, LLVMValueRef source);

#endif
