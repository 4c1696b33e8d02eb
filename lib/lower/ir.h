// Short ways to ask and say common things in LLVM's C API.
#ifndef ACLC_LOWER_IR_H
#define ACLC_LOWER_IR_H

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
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
#define for_each_phi(phi, block)                                                                                       \
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi))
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

// Where element `index` of a struct, array or vector starts, in bytes.
uint64_t member_offset(LLVMTargetDataRef layout, LLVMTypeRef type, uint64_t index);
LLVMTypeRef member_type(LLVMTypeRef type, unsigned index);
unsigned member_count(LLVMTypeRef type); // 0 for a scalar
// The alignment that remains `offset` bytes past an address.
unsigned alignment_at(unsigned alignment, uint64_t offset);

unsigned value_bits(LLVMValueRef value); // scalar_bits of its type
LLVMValueRef splat_constant(LLVMTypeRef type, LLVMValueRef lane);
LLVMValueRef splat_value(LLVMValueRef value); // the constant integer in all its lanes, or null
// An integer constant in every lane, truncated to the lane's width.
LLVMValueRef constant_of(LLVMTypeRef type, uint64_t value);
unsigned operand_count(LLVMValueRef instruction); // without a call's callee
unsigned constant_operand(LLVMValueRef instruction, unsigned index);
LLVMValueRef called_function(LLVMValueRef value);        // null unless `value` is a direct call
LLVMValueRef accessed_pointer(LLVMValueRef instruction); // of a load, store or atomic; otherwise null
LLVMValueRef accessed_value(LLVMValueRef load_or_store);
uint64_t accessed_bytes(LLVMTargetDataRef layout, LLVMValueRef load_or_store);
LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block);
bool has_one_use(LLVMValueRef value);
unsigned count_instructions(LLVMValueRef function);
// Whether `instruction` is a barrier or subgroup operation, which work-items must reach together.
bool is_convergent(LLVMValueRef instruction);
const char *value_name(LLVMValueRef value);
// Clang moves a kernel's body to a function of another name. This gives the name that the user wrote.
const char *source_name(LLVMValueRef function);
bool is_kernel(LLVMValueRef function);
// Whether `value` calls the function `name`, with or without a suffix that starts with a dot.
bool calls_function_named(LLVMValueRef value, const char *name);
// Operand `index` of the metadata node `node`, which may be null; null if there is none.
LLVMValueRef metadata_operand(LLVMValueRef node, unsigned index);
// The node in which Clang lists the pragmas of the loop that `latch` closes, or null.
LLVMValueRef loop_hints(LLVMBasicBlockRef latch);
// The node among those that starts with `name`, or null.
LLVMValueRef find_loop_hint(LLVMBasicBlockRef latch, const char *name);
LLVMValueRef global_metadata(LLVMValueRef global, const char *kind);

unsigned attribute_kind(const char *name);
LLVMAttributeRef enum_attribute(LLVMValueRef owner, const char *name, uint64_t value);
unsigned argument_alignment(LLVMValueRef call, unsigned index); // of a pointer operand; at least 1
// Promises that a call's i32 result is at least `least` and below `limit`, for which 0 means 2^32.
void set_result_range(LLVMValueRef call, uint32_t least, uint32_t limit);
void add_function_attribute(LLVMValueRef function, const char *name, uint64_t value);
// Values of LLVM's memory attribute, which holds two bits, read and write, for each kind of location.
enum memory_effect { MEMORY_NONE = 0, MEMORY_HIDDEN_STATE = 3 << 2, MEMORY_READS = 0x555, MEMORY_ANY = 0xFFF };
void set_call_memory(LLVMValueRef call, enum memory_effect effect);
// Moves the blocks and source position of one function to another that has none.
void move_body(LLVMValueRef from, LLVMValueRef to);
// New instructions go before `instruction`, and take its source position.
void build_before(LLVMBuilderRef builder, LLVMValueRef instruction);
LLVMValueRef build_byte_offset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef bytes);
// Applies a binary operator to `value` and a constant.
LLVMValueRef build_with_constant(LLVMBuilderRef builder, LLVMOpcode opcode, LLVMValueRef value, uint64_t constant);
// A select that folds a constant condition.
LLVMValueRef build_select(LLVMBuilderRef builder, LLVMValueRef condition, LLVMValueRef chosen, LLVMValueRef other);
// The lanewise operation of `model`, with its fast-math flags, on other operands.
LLVMValueRef build_like(LLVMBuilderRef builder, LLVMValueRef model, LLVMTypeRef result, LLVMValueRef *operands);
// Erases `instruction`, after giving its users `replacement` unless that is null.
void replace_instruction(LLVMValueRef instruction, LLVMValueRef replacement);

#endif
