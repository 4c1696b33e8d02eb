// The part of the Itanium name mangling that builtins use. LLVM's types lack signedness and pointee types; names have
// them.
#ifndef ACLC_BUILTINS_MANGLING_H
#define ACLC_BUILTINS_MANGLING_H

#include "builtins/call.h"

// Sets the call's name, count and types. Returns false if no builtin could have this symbol.
bool demangle(const char *symbol, struct builtin_call *call);
// The symbol of the call's overload with private pointers, or null if it takes more than numbers and such pointers.
const char *mangle(const struct builtin_call *call);

#endif
