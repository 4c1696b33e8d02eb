// Libraries keep functions for features that a device may lack, and do not call them there. So source that Clang
// refuses is parsed again with those features declared, though without their macros, and each use is marked as an error
// that counts only if a kernel reaches it.
#ifndef ACLC_FRONTEND_MISSING_FEATURES_H
#define ACLC_FRONTEND_MISSING_FEATURES_H

#include "frontend/frontend.h"

// The extensions that can be treated so, and are not among those offered.
string_list list_missing_extensions(struct arena *arena, const string_list *offered);
// Before each use of one, calls a function with LLVM's "dontcall-error" attribute, which link_builtins reports.
void mark_missing_features(struct arena *arena, LLVMModuleRef module, const string_list *missing);

#endif
