// OpenCL C's library. Each stage returns false after reporting an error.
#ifndef ACLC_BUILTINS_BUILTINS_H
#define ACLC_BUILTINS_BUILTINS_H

#include "lower/program.h"

// Afterwards every call is of a defined function, an intrinsic or printf.
bool link_builtins(struct program *program);
// Replaces the arithmetic that the target lacks.
bool link_operations(struct program *program);

#endif
