// Short ways for expanders to build instructions. All but the last group take scalars and vectors alike.
#ifndef ACLC_BUILTINS_EXPAND_BUILD_H
#define ACLC_BUILTINS_EXPAND_BUILD_H

#include "builtins/call.h"

LLVMContextRef context_of(const struct call *call);
LLVMTypeRef word_type(const struct call *call);
LLVMTypeRef floats_like(LLVMTypeRef type, unsigned bits);
// Of a number, or of what a pointer points to.
LLVMTypeRef llvm_type(const struct call *call, struct source_type type);
bool is_signed(const struct call *call, unsigned argument);

LLVMValueRef word(const struct call *call, uint32_t value);
LLVMValueRef real_like(LLVMValueRef like, double value);
LLVMValueRef integer_like(LLVMValueRef like, uint64_t value);

LLVMValueRef operate(const struct call *call, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef operate_with(const struct call *call, LLVMOpcode opcode, LLVMValueRef a, uint64_t b);
LLVMValueRef compare(const struct call *call, LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef compare_with(const struct call *call, LLVMIntPredicate predicate, LLVMValueRef a, uint64_t b);
LLVMValueRef compare_floats(const struct call *call, LLVMRealPredicate predicate, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef choose(const struct call *call, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no);
LLVMValueRef is_nonzero(const struct call *call, LLVMValueRef value);
LLVMValueRef top_bit(const struct call *call, LLVMValueRef value);

// Calls an intrinsic whose result has its first operand's type.
#define APPLY(call, intrinsic, first, ...) apply(call, intrinsic, (LLVMValueRef[]){first, ##__VA_ARGS__, NULL})
LLVMValueRef apply(const struct call *call, enum intrinsic intrinsic, LLVMValueRef *operands_then_null);
// The expander for a row whose variant is an intrinsic that takes the call's own arguments.
expander expand_to_intrinsic;

LLVMValueRef resize(const struct call *call, LLVMValueRef value, unsigned bits, bool extends_sign);
// A value that already has `type` need not be a float.
LLVMValueRef resize_float(const struct call *call, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef reinterpret(const struct call *call, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef bits_of(const struct call *call, LLVMValueRef value);
// A scalar stands for itself in every lane.
LLVMValueRef get_lane(const struct call *call, LLVMValueRef value, unsigned lane);
LLVMValueRef set_lane(const struct call *call, LLVMValueRef value, unsigned lane, LLVMValueRef scalar);
// Combines all lanes with `opcode`.
LLVMValueRef fold_lanes(const struct call *call, LLVMOpcode opcode, LLVMValueRef value);

LLVMValueRef element_address(const struct call *call, LLVMTypeRef element, LLVMValueRef base, LLVMValueRef index);

// Control flow, for use under expand_in_function. What is built between a begin and its end is the body.
LLVMBasicBlockRef begin_if(const struct call *call, LLVMValueRef condition);
void end_if(const struct call *call, LLVMBasicBlockRef after);

struct counted_loop {
    LLVMValueRef index;
    LLVMBasicBlockRef after;
};

struct counted_loop begin_loop(const struct call *call, LLVMValueRef start, LLVMValueRef limit);
void end_loop(const struct call *call, struct counted_loop loop, LLVMValueRef step);

#endif
