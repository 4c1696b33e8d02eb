// Programs given as SPIR-V. Khronos' translator, llvm-spirv, turns them into bitcode, which is then linked like any
// object. It runs as a process: its library would bring a second LLVM, and it aborts on a module that it cannot read.
#ifndef ACLC_OPENCL_PROGRAM_IL_H
#define ACLC_OPENCL_PROGRAM_IL_H

#include "aclc/aclc.h"
#include "support/diagnostics.h"

// translator.c
// Null if none is installed. Devices then take no SPIR-V.
const char *il_translator(void);
// Replaces the module with its bitcode, in the arena of `log`. Returns false after reporting an error.
bool il_translate(struct aclc_file *module, struct diagnostics *log);

#endif
