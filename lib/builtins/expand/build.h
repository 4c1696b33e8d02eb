// Short ways for expanders to build instructions. All but the last group take scalars and vectors alike.
#ifndef ACLC_BUILTINS_EXPAND_BUILD_H
#define ACLC_BUILTINS_EXPAND_BUILD_H

#include "builtins/call.h"

LLVMContextRef context_of(const struct builtin_call *call);
LLVMTypeRef word_type(const struct builtin_call *call);
LLVMTypeRef floats_like(LLVMTypeRef type, unsigned bits);
// Of a number, or of what a pointer points to.
LLVMTypeRef llvm_type(const struct builtin_call *call, struct source_type type);
bool is_signed(const struct builtin_call *call, unsigned argument);

LLVMValueRef builtin_word(const struct builtin_call *call, uint32_t value);
LLVMValueRef real_like(LLVMValueRef like, double value);
LLVMValueRef integer_like(LLVMValueRef like, uint64_t value);

LLVMValueRef builtin_operate(const struct builtin_call *call, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef builtin_operate_with(const struct builtin_call *call, LLVMOpcode opcode, LLVMValueRef a, uint64_t b);
LLVMValueRef builtin_compare(const struct builtin_call *call, LLVMIntPredicate predicate, LLVMValueRef a,
                             LLVMValueRef b);
LLVMValueRef builtin_compare_with(const struct builtin_call *call, LLVMIntPredicate predicate, LLVMValueRef a,
                                  uint64_t b);
LLVMValueRef builtin_compare_floats(const struct builtin_call *call, LLVMRealPredicate predicate, LLVMValueRef a,
                                    LLVMValueRef b);
LLVMValueRef builtin_choose(const struct builtin_call *call, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no);
LLVMValueRef is_nonzero(const struct builtin_call *call, LLVMValueRef value);
LLVMValueRef top_bit(const struct builtin_call *call, LLVMValueRef value);

// Calls an intrinsic whose result has its first operand's type.
#define APPLY(call, intrinsic, first, ...) builtin_apply(call, intrinsic, (LLVMValueRef[]){first, ##__VA_ARGS__, NULL})
LLVMValueRef builtin_apply(const struct builtin_call *call, enum intrinsic intrinsic, LLVMValueRef *operands_then_null);
// The expander for a row whose variant is an intrinsic that takes the call's own arguments.
expander expand_to_intrinsic;

LLVMValueRef builtin_resize(const struct builtin_call *call, LLVMValueRef value, unsigned bits, bool extends_sign);
// A value that already has `type` need not be a float.
LLVMValueRef builtin_resize_float(const struct builtin_call *call, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef builtin_reinterpret(const struct builtin_call *call, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef bits_of(const struct builtin_call *call, LLVMValueRef value);
// A scalar stands for itself in every lane.
LLVMValueRef get_lane(const struct builtin_call *call, LLVMValueRef value, unsigned lane);
LLVMValueRef set_lane(const struct builtin_call *call, LLVMValueRef value, unsigned lane, LLVMValueRef scalar);
// Combines all lanes with `opcode`.
LLVMValueRef fold_lanes(const struct builtin_call *call, LLVMOpcode opcode, LLVMValueRef value);

LLVMValueRef element_address(const struct builtin_call *call, LLVMTypeRef element, LLVMValueRef base,
                             LLVMValueRef index);

// Control flow, for use under expand_in_function. What is built between a begin and its end is the body.
LLVMBasicBlockRef begin_if(const struct builtin_call *call, LLVMValueRef condition);
void end_if(const struct builtin_call *call, LLVMBasicBlockRef after);

struct built_loop {
    LLVMValueRef index;
    LLVMBasicBlockRef after;
};

struct built_loop begin_loop(const struct builtin_call *call, LLVMValueRef start, LLVMValueRef limit);
void end_loop(const struct builtin_call *call, struct built_loop loop, LLVMValueRef step);

#endif
