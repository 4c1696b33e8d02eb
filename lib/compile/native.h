// -cl-native-math and -use-native-builtins.
#ifndef ACLC_COMPILE_NATIVE_H
#define ACLC_COMPILE_NATIVE_H

#include "compile/options.h"

bool is_math_builtin(const char *name);

// Makes calls of the chosen float functions call their native_ forms. A function that has none stays as it is.
void use_native_builtins(struct program *program, const struct options *options);

#endif
