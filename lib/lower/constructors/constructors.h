// Runs C++ constructors of program-scope variables at compile time. Values are LLVM's constants.
#ifndef ACLC_LOWER_CONSTRUCTORS_H
#define ACLC_LOWER_CONSTRUCTORS_H

#include "lower/lowering.h"

struct evaluator {
    struct lowering lowering;
    struct map values;   // by instruction or parameter; without recursion, each has one value at a time
    struct map contents; // by global
    struct map storage;  // the global that stands for each private variable
    value_list temporaries, written;
    uint64_t steps, bytes_in_use;
    const char *failure; // why the running instruction cannot be done
};

// A pointer, taken apart. `base` is null for a null pointer.
struct constant_address {
    LLVMValueRef base;
    int64_t offset;
};

// memory.c. What fails sets `failure`.
struct constant_address split_constant_address(struct evaluator *evaluator, LLVMValueRef pointer);
LLVMValueRef join_constant_address(struct evaluator *evaluator, struct constant_address address, LLVMTypeRef type);
// The address of the private variable that `owner` makes, which is the same each time.
LLVMValueRef allocate_temporary(struct evaluator *evaluator, LLVMValueRef owner, LLVMTypeRef type);
LLVMValueRef evaluate_load(struct evaluator *evaluator, LLVMValueRef pointer, LLVMTypeRef type);
void evaluate_store(struct evaluator *evaluator, LLVMValueRef pointer, LLVMValueRef value);
void evaluate_copy(struct evaluator *evaluator, LLVMValueRef to, LLVMValueRef from, uint64_t size);
void evaluate_fill(struct evaluator *evaluator, LLVMValueRef to, uint8_t byte, uint64_t size);
// Makes what was stored the variables' initialisers, and deletes the temporaries.
void commit_contents(struct evaluator *evaluator);

// arithmetic.c: the result of an instruction that only computes, or null.
LLVMValueRef evaluate_arithmetic(struct evaluator *evaluator, LLVMValueRef instruction, LLVMValueRef *operands);

#endif
