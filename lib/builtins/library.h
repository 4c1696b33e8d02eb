// The functions that were compiled from OpenCL C, optimised and embedded at build time, each in a piece of its own.
#ifndef ACLC_BUILTINS_LIBRARY_H
#define ACLC_BUILTINS_LIBRARY_H

#include "lower/program.h"

// Calls the library function with this symbol, loading it on first use. Returns null if there is none.
// Once all calls are built, link_builtins resolves what the loaded functions call in turn, and makes them internal.
LLVMValueRef build_library_call(struct program *program, LLVMBuilderRef builder, const char *symbol,
                                LLVMValueRef *arguments, unsigned count);

#endif
