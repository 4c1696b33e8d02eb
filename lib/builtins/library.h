// The functions that were compiled from OpenCL C, optimised and embedded at build time, each in a piece of its own.
#ifndef ACLC_BUILTINS_LIBRARY_H
#define ACLC_BUILTINS_LIBRARY_H

#include "lower/program.h"

// Calls the library function with this symbol, or returns null if there is none. It is only declared until
// link_builtins runs.
LLVMValueRef build_library_call(struct program *program, LLVMBuilderRef builder, const char *symbol,
                                LLVMValueRef *arguments, unsigned count);

// Defines the functions that build_library_call has declared. What they call is left to resolve.
bool load_pieces(struct program *program);
// Makes what was loaded internal. The optimiser may then change it, so later calls load a fresh copy.
void seal_pieces(struct program *program);

#endif
