// The shared stages, in the order they run. Each returns false after reporting an error.
#ifndef ACLC_LOWER_LOWER_H
#define ACLC_LOWER_LOWER_H

#include "lower/program.h"

// Reads the kernels' signatures, drops what no kernel reaches, and refuses recursion. The caller has set the program's
// arena, diagnostics, module, options and target.
bool find_kernels(struct program *program);
// Inlines and optimises. The builtins must be linked.
bool optimise(struct program *program);
// Brings the module to the form of docs/lowered-form.md. The operations that the target lacks must be linked.
bool lower(struct program *program);

// Whether print_after asks for this pass.
bool wants_dump(const struct program *program, const char *name);
// Ends a pass: honours print_after and verify_each.
bool finish_pass(struct program *program, const char *name);
bool finish_function_pass(struct program *program, LLVMValueRef function, const char *name);

// A function with this string attribute is already optimised, and may stay a function when the target has calls.
#define LIBRARY_ATTRIBUTE "acl.library"
bool is_library_function(LLVMValueRef function);
// The global that stands for OBJECT_PRINTF_BUFFER before lowering.
#define PRINTF_BUFFER_NAME "acl.printf_buffer"

#endif
