// What it takes to move a function from one LLVM context to another, and back, exactly as it is.
#ifndef ACLC_BRIDGE_TRANSFER_H
#define ACLC_BRIDGE_TRANSFER_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

// Bitcode that keeps the order of each value's uses, on which the results of LLVM's passes depend.
LLVMMemoryBufferRef bridge_write_exact_bitcode(LLVMModuleRef module);
// Reads the body of a function whose module was opened lazily.
void bridge_read_body(LLVMValueRef function);
// Gives `to` the parameters, blocks and attributes of `from`, which has its type and context.
void bridge_move_body(LLVMValueRef from, LLVMValueRef to);
// Moves a declaration to another module of its context.
void bridge_move_declaration(LLVMValueRef function, LLVMModuleRef module);

LLVM_C_EXTERN_C_END

#endif
