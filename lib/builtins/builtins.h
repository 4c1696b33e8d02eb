// OpenCL C's library. Each stage returns false after reporting an error.
#ifndef ACLC_BUILTINS_BUILTINS_H
#define ACLC_BUILTINS_BUILTINS_H

#include "lower/program.h"

// Afterwards every call is of a defined function, an intrinsic or printf.
bool link_builtins(struct program *program);
// Replaces the arithmetic that the target lacks.
bool link_operations(struct program *program);

enum { MOST_FEATURES = 48 };

// Lists the extensions (cl_...) and OpenCL C 3.0 features (__opencl_c_...) that work on `target`, and returns how many
// there are. Clang knows all of them as extensions except cl_arm_... and __opencl_c_int64, which are plain macros.
unsigned list_features(const struct target *target, const char *names[MOST_FEATURES]);

#endif
