// What Clang is told: the dialect, the macros, and the kind of IR that the later stages expect.
#ifndef ACLC_FRONTEND_ARGUMENTS_H
#define ACLC_FRONTEND_ARGUMENTS_H

#include "frontend/frontend.h"

#define CLANG_PRELUDE_NAME "/<built-in>/opencl-c-base.h"

// The hidden extensions are those that Clang is to accept, though the source sees no macro for them.

// Clang's declarations of OpenCL C's types and macros, which the arguments include.
struct clang_file clang_prelude(struct arena *arena, const string_list *hidden_extensions);
string_list clang_arguments(const struct program *program, const struct frontend_options *options,
                            const string_list *hidden_extensions, bool only_preprocesses);

#endif
