// What Clang is told: the dialect, the macros, and the kind of IR that the later stages expect.
#ifndef ACLC_FRONTEND_ARGUMENTS_H
#define ACLC_FRONTEND_ARGUMENTS_H

#include "frontend/frontend.h"

// Clang's declarations of OpenCL C's types and macros, which the arguments include under this file's name.
struct clang_file base_header(void);

string_list clang_arguments(const struct program *program, const struct frontend_options *options);

#endif
