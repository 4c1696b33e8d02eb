// Short ways to ask and say common things in LLVM's C API.
#ifndef ACLC_LOWER_IR_H
#define ACLC_LOWER_IR_H

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

// SPIR's numbers.
enum address_space { ADDRESS_PRIVATE, ADDRESS_GLOBAL, ADDRESS_CONSTANT, ADDRESS_LOCAL, ADDRESS_GENERIC };

// The loops over functions, instructions and uses allow the current item to be removed, and skip what is inserted
// right after it.
#define FOR_EACH_LINKED(type, item, first, next)                                                                       \
    for (type item = (first), item##_next; item && (item##_next = next(item), true); item = item##_next)
#define for_each_function(function, module)                                                                            \
    FOR_EACH_LINKED(LLVMValueRef, function, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define for_each_instruction(instruction, block)                                                                       \
    FOR_EACH_LINKED(LLVMValueRef, instruction, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define for_each_instruction_in_function(instruction, function)                                                        \
    FOR_EACH_LINKED(LLVMValueRef, instruction, first_in_function(function), next_in_function)
#define for_each_use(use, value) FOR_EACH_LINKED(LLVMUseRef, use, LLVMGetFirstUse(value), LLVMGetNextUse)
#define for_each_block(block, function)                                                                                \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))

LLVMValueRef first_in_function(LLVMValueRef function);
LLVMValueRef next_in_function(LLVMValueRef instruction);

bool is_vector_type(LLVMTypeRef type);
bool is_integer_type(LLVMTypeRef type); // scalar only
bool is_float_type(LLVMTypeRef type);   // scalar only: half, float or double
bool is_pointer_type(LLVMTypeRef type);
LLVMTypeRef scalar_type(LLVMTypeRef type);
unsigned lane_count(LLVMTypeRef type);                      // 1 for a scalar
unsigned scalar_bits(LLVMTypeRef type);                     // of one integer or floating-point lane
LLVMTypeRef vector_of(LLVMTypeRef scalar, unsigned lanes);  // the scalar itself for one lane
LLVMTypeRef integers_like(LLVMTypeRef type, unsigned bits); // as many lanes as `type`

LLVMValueRef splat_constant(LLVMTypeRef type, LLVMValueRef lane);
// An integer constant in every lane, truncated to the lane's width.
LLVMValueRef constant_of(LLVMTypeRef type, uint64_t value);
unsigned constant_operand(LLVMValueRef instruction, unsigned index);
LLVMValueRef called_function(LLVMValueRef value); // null unless `value` is a direct call
const char *value_name(LLVMValueRef value);
bool is_kernel(LLVMValueRef function);

void add_function_attribute(LLVMValueRef function, const char *name, uint64_t value);
// New instructions go before `instruction`, and take its source position.
void build_before(LLVMBuilderRef builder, LLVMValueRef instruction);
// Erases `instruction`, after giving its users `replacement` unless that is null.
void replace_instruction(LLVMValueRef instruction, LLVMValueRef replacement);

#endif
