// A work-item's place in its group, as i32, for the functions in which work-items cooperate.
#ifndef ACLC_BUILTINS_EXPAND_WORK_ITEM_H
#define ACLC_BUILTINS_EXPAND_WORK_ITEM_H

#include "builtins/call.h"

LLVMValueRef launch_value(const struct builtin_call *call, enum intrinsic intrinsic, unsigned dimension);
LLVMValueRef local_linear_id(const struct builtin_call *call);
// `sizes` is INTRINSIC_LOCAL_SIZE or INTRINSIC_ENQUEUED_LOCAL_SIZE.
LLVMValueRef group_size(const struct builtin_call *call, enum intrinsic sizes);

#endif
