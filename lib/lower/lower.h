// What the driver and the builtin library see of the shared stages.
#ifndef ACLC_LOWER_LOWER_H
#define ACLC_LOWER_LOWER_H

#include "lower/program.h"

// Takes the module through the target's pass table, up to the back end's rows. The caller has set the program's arena,
// diagnostics, module, options and target. Returns false after reporting an error.
bool run_passes(struct program *program);

// Refuses a value of --print-after that the table lacks.
bool check_pass_name(const struct target *target, const char *name, struct diagnostics *diagnostics);
// --time-passes. The times go to the program's diagnostics.
void start_timing_passes(struct program *program);
void print_pass_times(const struct program *program);

// A function with this string attribute is already optimised, and may stay a function when the target has calls.
#define LIBRARY_ATTRIBUTE "acl.library"
bool is_library_function(LLVMValueRef function);
// The global that stands for OBJECT_PRINTF_BUFFER before lowering.
#define PRINTF_BUFFER_NAME "acl.printf_buffer"

#endif
