// What the files behind link_operations share.
//
// Fast-math flags carry the accuracy that an operation needs, because the optimiser keeps them and drops !fpmath:
//   fdiv, llvm.sqrt   `arcp`: whatever the device gives; `afn`: OpenCL's bound for float; neither: correctly rounded
//   llvm.fma          `afn`: good enough for libclc, which needs the errors of products but not correct rounding
#ifndef ACLC_BUILTINS_MATH_OPERATIONS_H
#define ACLC_BUILTINS_MATH_OPERATIONS_H

#include "lower/ir.h"
#include "lower/program.h"
#include "support/map.h"

// Sets `afn` where the source or the library allows it. This must precede the optimiser, which narrows divisions of
// doubles to divisions of floats that still have to be correctly rounded.
void mark_approximate_operations(struct program *program);

enum { MOST_OPERANDS = 3 };

// One lane of an instruction that is being replaced.
struct operation {
    struct program *program;
    LLVMBuilderRef builder;
    LLVMValueRef instruction; // the whole of it
    LLVMValueRef lane;        // its index, or null for a scalar
    LLVMTypeRef type;         // of the lane's result
    LLVMValueRef operands[MOST_OPERANDS];
    unsigned count;
    struct map *long_divisions; // from a dividend to its latest 64-bit division
};

typedef LLVMValueRef lane_expander(const struct operation *operation);

// Each returns what replaces the lanes of `instruction`, or null if the target takes it as it is.
lane_expander *choose_integer_expander(const struct program *program, LLVMValueRef instruction);
lane_expander *choose_float_expander(const struct program *program, LLVMValueRef instruction);

// Adds fast-math flags to `value`, unless it was folded to a constant.
LLVMValueRef with_flags(LLVMValueRef value, LLVMFastMathFlags flags);

#endif
