// Shared libraries that are opened only by the runs that need them, and need not be installed for the others.
#ifndef ACLC_RUNTIME_LIBRARY_H
#define ACLC_RUNTIME_LIBRARY_H

#include "support/diagnostics.h"

// For a list macro that applies its argument to each function's name: the first declares a struct's members, and the
// second spells the names in the same order.
#define LIBRARY_MEMBER(name) __typeof__(name) *name;
#define LIBRARY_NAME(name) #name,

// Fills `functions`, a struct of function pointers, from the null-terminated `names`. The library stays loaded.
bool load_library(const char *file, const char *const *names, void *functions, struct diagnostics *diagnostics);

#endif
