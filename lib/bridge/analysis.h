// LLVM's analyses and IR surgery that its C API lacks.
#ifndef ACLC_BRIDGE_ANALYSIS_H
#define ACLC_BRIDGE_ANALYSIS_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

struct known_bits {
    uint64_t zeros, ones;
};

// What holds in every lane of an integer or pointer value, for its low 64 bits.
struct known_bits bridge_known_bits(LLVMModuleRef module, LLVMValueRef value);
// How many of the top bits equal the sign bit, which counts as one.
unsigned bridge_sign_bits(LLVMModuleRef module, LLVMValueRef value);
// The value that `pointer` is derived from by address arithmetic and casts alone.
LLVMValueRef bridge_underlying_object(LLVMValueRef pointer);
// Whether running `instruction` where the source would not can do no harm.
bool bridge_can_speculate(LLVMValueRef instruction);
// Whether two instructions have the same operation, flags and operands.
bool bridge_are_identical(LLVMValueRef first, LLVMValueRef second);
LLVMValueRef bridge_fold_constant(LLVMModuleRef module, LLVMValueRef constant);
// What `instruction` would give for these constant operands, a call's callee among them; or null.
LLVMValueRef bridge_fold_instruction(LLVMValueRef instruction, const LLVMValueRef *operands);
// The value that `pointer` is a constant number of bytes from, through casts.
LLVMValueRef bridge_strip_constant_offsets(LLVMModuleRef module, LLVMValueRef pointer, int64_t *offset);
// An integer constant of any width, to and from its bytes in memory.
void bridge_integer_bytes(LLVMValueRef constant, uint8_t *bytes, unsigned size);
LLVMValueRef bridge_integer_of_bytes(LLVMTypeRef type, const uint8_t *bytes, unsigned size);
// The variable takes the initialiser's type.
void bridge_replace_initialiser(LLVMValueRef variable, LLVMValueRef initialiser);

// Replaces a direct call with the callee's body. `found`, unless null, is given each call that this copies.
bool bridge_inline_call(LLVMValueRef call, void (*found)(void *context, LLVMValueRef call), void *context);
// Moves what precedes `instruction` in its block to a new predecessor, and returns that. Costs only what it moves.
LLVMBasicBlockRef bridge_split_block_before(LLVMValueRef instruction);
// Moves `instruction` to where it runs unconditionally, dropping the promises that held only under its condition.
void bridge_speculate_before(LLVMValueRef instruction, LLVMValueRef position);
// Appends copies of `blocks` to their function. The copies refer to one another wherever the originals do.
void bridge_copy_blocks(const LLVMBasicBlockRef *blocks, unsigned count, LLVMBasicBlockRef *copies);
// A new instruction, in no block, that computes a constant expression.
LLVMValueRef bridge_constant_as_instruction(LLVMValueRef expression);
// Replaces all the loads and stores of one variable with values and phis.
void bridge_promote_accesses(LLVMValueRef *accesses, unsigned count);
// Gives a wide access the promises about aliasing that hold for all of the accesses it replaces.
void bridge_merge_metadata(LLVMValueRef wide, LLVMValueRef *accesses, unsigned count);
// Erases stores and unused loads, and the arithmetic that only their addresses needed.
void bridge_erase_accesses(LLVMValueRef *accesses, unsigned count);
// A new function of the same module.
LLVMValueRef bridge_copy_function(LLVMValueRef function);
void bridge_take_name(LLVMValueRef value, LLVMValueRef from);
// Empties a function, leaving a declaration.
void bridge_delete_body(LLVMValueRef function);
void bridge_remove_unreachable_blocks(LLVMValueRef function);

LLVM_C_EXTERN_C_END

#endif
