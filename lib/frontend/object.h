// Objects: modules that are stored to be linked later. They are LLVM's bitcode, or its text.
#ifndef ACLC_FRONTEND_OBJECT_H
#define ACLC_FRONTEND_OBJECT_H

#include "frontend/frontend.h"

// Appends bitcode with a checksum.
void object_write(LLVMModuleRef module, struct bytes *out);
// Also reads text, and bitcode without a checksum. Returns false after reporting an error.
bool object_read(struct program *program, LLVMContextRef context, const struct clang_file *file, LLVMModuleRef *module);

#endif
